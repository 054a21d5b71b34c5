/* Adding a pack to a bucket: first what never changes, and then the head that points to it. */
#include "base/buffer.h"
#include "ipld/cid.h"
#include "net/pack.h"
#include "net/s3/remote.h"

enum {
    REQUEST_WEIGHT = 16 << 10, /* A round trip costs about as much as this many bytes. */
    MIN_CHECKPOINT_GAP = 64 * REQUEST_WEIGHT
};

static uint64_t add_weights(uint64_t a, uint64_t b) {
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static bool has_id(cairn_heads ids, const cairn_cid *id) {
    for (size_t i = 0; i < ids.count; i++) {
        if (cairn_cid_equal(&ids.ids[i], id)) {
            return true;
        }
    }
    return false;
}

static bool has_ids(cairn_heads ids, cairn_heads part) {
    size_t found = 0;
    while (found < part.count && has_id(ids, &part.ids[found])) {
        found++;
    }
    return found == part.count;
}

/* ---- Records ---- */

static cairn_status put_record(cairn_s3 *self, cairn_s3_record record, cairn_buffer *packed,
                               cairn_buffer *encoded, cairn_cid *cid, cairn_error *error) {
    if (record.pack.size > CAIRN_S3_MAX_PACK_SIZE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "a bucket takes no change over 2 GiB");
    }
    cairn_method method;
    record.size = record.pack.size;
    CAIRN_TRY(cairn_compress(&self->compressor, &(cairn_piece){.size = (uint32_t)record.size},
                             record.pack.data, &method, packed, error));
    record.pack = cairn_buffer_bytes(packed);
    if (record.pack.size > CAIRN_S3_MAX_INLINE_SIZE) {
        record.pack_object = cairn_cid_of(CAIRN_CODEC_RAW, record.pack);
        CAIRN_TRY(cairn_s3_put(self, CAIRN_S3_PACKS,
                               &(cairn_block){record.pack_object, record.pack}, error));
    }
    cairn_s3_record_write(&record, encoded);
    CAIRN_TRY(cairn_buffer_status(encoded, error));
    *cid = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, cairn_buffer_bytes(encoded));
    return cairn_s3_put(self, CAIRN_S3_RECORDS, &(cairn_block){*cid, cairn_buffer_bytes(encoded)},
                        error);
}

static cairn_status write_record(cairn_s3 *self, cairn_s3_record record, cairn_cid *cid,
                                 cairn_error *error) {
    cairn_buffer packed = {.allocator = *self->allocator};
    cairn_buffer encoded = packed;
    cairn_status status = put_record(self, record, &packed, &encoded, cid, error);
    cairn_buffer_free(&packed);
    cairn_buffer_free(&encoded);
    return status;
}

/* Fills in all but the record and the weight. */
static cairn_status point_at(cairn_s3 *self, cairn_repo *repo, cairn_heads ids,
                             cairn_s3_pointer *pointer, cairn_error *error) {
    cairn_cid *copy = cairn_arena_allocate(&self->survey.arena, ids.count, sizeof *copy);
    if (!copy) {
        return CAIRN_FAIL_MEMORY(error);
    }
    *pointer = (cairn_s3_pointer){.reached = {copy, ids.count}};
    for (size_t i = 0; i < ids.count; i++) {
        cairn_change change;
        CAIRN_TRY(cairn_repo_get_change(repo, &ids.ids[i], &change, error));
        copy[i] = change.id;
        pointer->clock = change.clock > pointer->clock ? change.clock : pointer->clock;
    }
    return CAIRN_OK;
}

/* Whether an id is the first change's, which a cut history keeps without building on it. */
static bool is_cut_off(cairn_repo *repo, const cairn_cid *id) {
    cairn_cid first = cairn_history_first(cairn_repo_history(repo));
    return cairn_cid_equal(id, &first) && !cairn_cid_equal(id, &cairn_repo_describe(repo)->base);
}

/* A record whose changes were refused here is not built on, so deleting its head is the end of it.
 */
static bool is_built_on(cairn_repo *repo, const cairn_s3_pointer *pointer, cairn_heads since) {
    for (size_t i = 0; i < pointer->reached.count; i++) {
        const cairn_cid *id = &pointer->reached.ids[i];
        if (has_id(since, id) && !is_cut_off(repo, id) &&
            cairn_repo_get_change(repo, id, NULL, NULL) != CAIRN_ERROR_NOT_FOUND) {
            return true;
        }
    }
    return false;
}

static bool add_parent(cairn_s3 *self, cairn_s3_pointers *parents, const cairn_s3_pointer *parent) {
    for (size_t i = 0; i < parents->count; i++) {
        if (has_ids(parents->items[i].reached, parent->reached)) {
            return true;
        }
    }
    return CAIRN_PUSH(self->allocator, parents, *parent);
}

static cairn_status choose_parents(cairn_s3 *self, cairn_repo *repo, cairn_heads since,
                                   cairn_s3_pointers *parents, cairn_error *error) {
    const cairn_s3_survey *survey = &self->survey;
    size_t head_count = survey->has_branch ? survey->heads.count : 0;
    bool ok = true;
    for (size_t i = 0; i < head_count + survey->shared.count; i++) {
        const cairn_s3_pointer *pointer =
            i < head_count ? &survey->heads.items[i].latest : &survey->shared.items[i - head_count];
        ok = ok && (!is_built_on(repo, pointer, since) || add_parent(self, parents, pointer));
    }
    /* Having nothing of the branch's, the pack builds on the start that all of it shares. */
    bool is_adrift = since.count && !parents->count;
    if (ok && is_adrift && is_cut_off(repo, &survey->first)) {
        char spelled[CAIRN_CID_TEXT_SIZE];
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE,
                          "this history was cut at %s, and the bucket is behind that point; sync "
                          "it with a replica that has the older changes, or use a new prefix",
                          cairn_cid_format(&cairn_repo_describe(repo)->base, spelled));
    }
    for (size_t i = 0; is_adrift && i < head_count; i++) {
        ok = ok && add_parent(self, parents, &survey->heads.items[i].latest);
    }
    return ok ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}

static cairn_status write_latest(cairn_s3 *self, cairn_repo *repo, const cairn_delivery *delivery,
                                 cairn_s3_pointer *latest, cairn_error *error) {
    CAIRN_TRY(point_at(self, repo, delivery->heads.count ? delivery->heads : delivery->reached,
                       latest, error));
    cairn_s3_pointers parents = {0};
    cairn_status status = choose_parents(self, repo, delivery->since, &parents, error);
    for (size_t i = 0; i < parents.count; i++) {
        uint64_t weight = parents.items[i].weight;
        latest->weight = weight > latest->weight ? weight : latest->weight;
    }
    latest->weight = add_weights(latest->weight, delivery->pack.size + REQUEST_WEIGHT);
    if (status == CAIRN_OK) {
        cairn_s3_record record = {
            .pack = delivery->pack, .parents = parents.items, .parent_count = parents.count};
        status = write_record(self, record, &latest->record, error);
    }
    cairn_deallocate(self->allocator, parents.items);
    CAIRN_TRY(status);
    return CAIRN_PUSH(self->allocator, &self->survey.shared, *latest) ? CAIRN_OK
                                                                      : CAIRN_FAIL_MEMORY(error);
}

/* ---- Checkpoints: one is due when the records since the last cost as much as that did ---- */

static uint64_t due_after(const cairn_s3_pointer *pointer, size_t size) {
    return add_weights(pointer->weight, size > MIN_CHECKPOINT_GAP ? size : MIN_CHECKPOINT_GAP);
}

static cairn_status write_checkpoint(cairn_s3 *self, const cairn_session *session,
                                     const cairn_s3_pointer *latest, cairn_error *error) {
    cairn_pack pack = {.bytes.allocator = *self->allocator};
    cairn_s3_checkpoint made = {.pointer = *latest};
    cairn_status status =
        cairn_pack_make(&pack, cairn_repo_history(session->repo), (cairn_heads){0}, true, 0, error);
    if (status == CAIRN_OK) {
        made.due = due_after(latest, pack.bytes.size);
        status = write_record(self, (cairn_s3_record){.pack = cairn_buffer_bytes(&pack.bytes)},
                              &made.pointer.record, error);
    }
    if (status == CAIRN_OK) {
        self->survey.checkpoint = made;
    }
    cairn_pack_free(&pack);
    return status == CAIRN_ERROR_LIMIT ? CAIRN_OK : status;
}

/* ---- Heads ---- */

static cairn_status write_head(cairn_s3 *self, const cairn_session *session,
                               const cairn_s3_head *head, cairn_error *error) {
    cairn_buffer encoded = {.allocator = *self->allocator};
    char key[CAIRN_S3_KEY_SIZE];
    cairn_s3_head_write(head, &encoded);
    cairn_status status = cairn_buffer_status(&encoded, error);
    if (status == CAIRN_OK) {
        const cairn_id *replica = &cairn_repo_describe(session->repo)->replica;
        status =
            cairn_bucket_put(&self->bucket, cairn_s3_key_of_head(session->branch, replica, key),
                             cairn_buffer_bytes(&encoded), error);
    }
    cairn_buffer_free(&encoded);
    return status;
}

/* Tentative changes are in every sync's pack, and need not be written each time. */
static bool is_there_already(const cairn_s3_survey *survey, const cairn_delivery *delivery) {
    cairn_cid hash = cairn_cid_of(CAIRN_CODEC_RAW, delivery->pack);
    return delivery->pack.size && delivery->heads.count &&
           has_ids(delivery->since, delivery->heads) && cairn_cid_set_has(&survey->packs, &hash);
}

cairn_status cairn_s3_deliver(cairn_remote *remote, const cairn_session *session,
                              const cairn_delivery *delivery, cairn_error *error) {
    cairn_s3 *self = (cairn_s3 *)remote;
    cairn_s3_survey *survey = &self->survey;
    if (is_there_already(survey, delivery)) {
        return CAIRN_OK;
    }
    bool is_last = delivery->heads.count != 0;
    cairn_s3_head head = {
        .first = session->first,
        .has_tentative = cairn_history_tentative(cairn_repo_history(session->repo)).count != 0};
    CAIRN_TRY(write_latest(self, session->repo, delivery, &head.latest, error));
    if (!delivery->since.count) {
        survey->checkpoint.due = due_after(&head.latest, delivery->pack.size);
    } else if (is_last && head.latest.weight >= survey->checkpoint.due) {
        CAIRN_TRY(write_checkpoint(self, session, &head.latest, error));
    }
    head.checkpoint = survey->checkpoint;
    return write_head(self, session, &head, error);
}
