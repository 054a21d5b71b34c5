/* Finding the records that a replica lacks, and giving it their packs in order. */
#include "base/buffer.h"
#include "net/ids.h"
#include "net/s3/lineage.h"
#include "net/s3/remote.h"

#include <stdio.h>

#define MAX_SURVEY_SIZE ((uint64_t)1 << 30) /* Bytes of heads and records in one sync. */

enum {
    MAX_HEAD_PAGES = 100,
    BRANCH_PART_SIZE = CAIRN_ID_TEXT_SIZE, /* Of a head's name, with the hyphen. */
    HEAD_NAME_SIZE = 2 * CAIRN_ID_TEXT_SIZE - 1
};

/* One bad object keeps nothing else from landing. */
static cairn_status put_off(cairn_s3_survey *survey, cairn_status status,
                            const cairn_error *error) {
    if (status != CAIRN_ERROR_DAMAGED && status != CAIRN_ERROR_FORMAT &&
        status != CAIRN_ERROR_NOT_FOUND && status != CAIRN_ERROR_LIMIT) {
        return status;
    }
    if (survey->damage.status == CAIRN_OK) {
        survey->damage = *error;
        survey->damage.status = CAIRN_ERROR_DAMAGED;
    }
    return CAIRN_OK;
}

static cairn_status count_bytes(cairn_s3_survey *survey, size_t size, cairn_error *error) {
    survey->size += size;
    return survey->size <= MAX_SURVEY_SIZE
               ? CAIRN_OK
               : CAIRN_FAIL(error, CAIRN_ERROR_LIMIT,
                            "its heads and records come to over 1 GiB; start from a checkpoint");
}

static cairn_status name_malformed(cairn_status status, const char *key, cairn_error *error) {
    if (status != CAIRN_OK && status != CAIRN_ERROR_MEMORY) {
        cairn_error_prefix(error, "the object %s cannot be read: ", key);
    }
    return status;
}

/* ---- Heads ---- */

static cairn_status read_head(cairn_s3 *self, const char *name, cairn_error *error) {
    cairn_s3_survey *survey = &self->survey;
    char key[CAIRN_S3_KEY_SIZE];
    (void)snprintf(key, sizeof key, CAIRN_S3_HEADS "%s", name);
    cairn_bytes bytes;
    cairn_s3_head head;
    cairn_status status =
        cairn_bucket_get(&self->bucket, key, CAIRN_S3_MAX_OBJECT_SIZE, &bytes, error);
    if (status == CAIRN_OK) {
        CAIRN_TRY(count_bytes(survey, bytes.size, error));
        status =
            name_malformed(cairn_s3_head_read(bytes, &survey->arena, &head, error), key, error);
    }
    if (status != CAIRN_OK) {
        return put_off(survey, status, error);
    }
    if (cairn_check_related(&survey->first, &head.first, error) != CAIRN_OK) {
        cairn_error_prefix(error, "%s: ", key);
        return put_off(survey, CAIRN_ERROR_DAMAGED, error);
    }
    survey->first = head.first;
    if (head.checkpoint.due > survey->checkpoint.due) {
        survey->checkpoint.due = head.checkpoint.due;
        survey->checkpoint.pointer =
            survey->has_branch ? head.checkpoint.pointer : (cairn_s3_pointer){0};
    }
    return CAIRN_PUSH(self->allocator, &survey->heads, head) ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}

/* Other objects, such as those that stand for folders, are passed over. */
static bool is_head_name(const char *name) {
    return strlen(name) == HEAD_NAME_SIZE && strspn(name, "0123456789abcdef-") == HEAD_NAME_SIZE;
}

static cairn_status read_listed_heads(cairn_s3 *self, const char *branch, cairn_bytes names,
                                      cairn_error *error) {
    char key[CAIRN_S3_KEY_SIZE];
    const char *own = cairn_s3_key_of_head(branch, &(cairn_id){{0}}, key) + strlen(CAIRN_S3_HEADS);
    const char *start = (const char *)names.data;
    for (size_t at = 0; at < names.size; at += strlen(start + at) + 1) {
        self->survey.has_branch |=
            is_head_name(start + at) && strncmp(start + at, own, BRANCH_PART_SIZE) == 0;
    }
    for (size_t at = 0; at < names.size; at += strlen(start + at) + 1) {
        if (is_head_name(start + at) &&
            (!self->survey.has_branch || strncmp(start + at, own, BRANCH_PART_SIZE) == 0)) {
            CAIRN_TRY(read_head(self, start + at, error));
        }
    }
    return CAIRN_OK;
}

static cairn_status read_heads(cairn_s3 *self, const cairn_session *session, cairn_error *error) {
    cairn_s3_survey *survey = &self->survey;
    cairn_s3_survey_free(self);
    survey->first = session->first;
    survey->needs_plan = true;
    cairn_buffer names = {.allocator = *self->allocator};
    cairn_status status =
        cairn_bucket_list(&self->bucket, CAIRN_S3_HEADS, MAX_HEAD_PAGES, &names, error);
    if (status == CAIRN_OK) {
        status = read_listed_heads(self, session->branch, cairn_buffer_bytes(&names), error);
    }
    cairn_buffer_free(&names);
    return status;
}

/* ---- Records ---- */

static cairn_status read_record(cairn_s3 *self, const cairn_cid *cid, cairn_s3_record *record,
                                cairn_error *error) {
    cairn_bytes bytes;
    char key[CAIRN_S3_KEY_SIZE];
    CAIRN_TRY(cairn_s3_get(self, CAIRN_S3_RECORDS, cid, CAIRN_S3_MAX_OBJECT_SIZE, &bytes, error));
    self->survey.size += bytes.size;
    return name_malformed(cairn_s3_record_read(bytes, &self->survey.arena, record, error),
                          cairn_s3_key_of(CAIRN_S3_RECORDS, cid, key), error);
}

typedef struct open_record {
    cairn_s3_record record;
    size_t next_parent;
} open_record;

typedef struct planner {
    cairn_s3 *self;
    const cairn_session *session;
    cairn_lineage lineage;
    cairn_cid_set met;
    CAIRN_ARRAY(open_record) path;
    cairn_error *error;
} planner;

/* Puts a record at the end of the path, if it is needed. */
static cairn_status enter(planner *plan, const cairn_s3_pointer *pointer, bool is_needed_anyway) {
    cairn_s3 *self = plan->self;
    cairn_error *error = plan->error;
    if (cairn_cid_set_has(&plan->met, &pointer->record)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_ids_add_one(self->allocator, &plan->met, &pointer->record, error));
    bool is_had = false;
    CAIRN_TRY(cairn_lineage_has(&plan->lineage, pointer->reached, &is_had, error));
    if (is_had && !CAIRN_PUSH(self->allocator, &self->survey.shared, *pointer)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    bool is_before_cut = plan->lineage.cut_clock && pointer->clock <= plan->lineage.cut_clock;
    if ((is_had && !is_needed_anyway) || (!is_had && is_before_cut)) {
        return CAIRN_OK;
    }
    open_record opened = {0};
    cairn_status status = read_record(self, &pointer->record, &opened.record, error);
    if (status != CAIRN_OK) {
        return put_off(&self->survey, status, error);
    }
    CAIRN_TRY(count_bytes(&self->survey, 0, error));
    CAIRN_TRY(plan->session->on_bytes ? plan->session->on_bytes(plan->session->context, 0, 0, error)
                                      : CAIRN_OK);
    return CAIRN_PUSH(self->allocator, &plan->path, opened) ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}

static cairn_status follow(planner *plan, const cairn_s3_head *head) {
    CAIRN_TRY(enter(plan, &head->latest, head->has_tentative));
    while (plan->path.count) {
        open_record *last = &plan->path.items[plan->path.count - 1];
        if (last->next_parent < last->record.parent_count) {
            CAIRN_TRY(enter(plan, &last->record.parents[last->next_parent++], false));
        } else if (CAIRN_PUSH(plan->self->allocator, &plan->self->survey.wanted, last->record)) {
            plan->path.count--;
        } else {
            return CAIRN_FAIL_MEMORY(plan->error);
        }
    }
    return CAIRN_OK;
}

static cairn_status follow_heads(planner *plan, bool have_tentative) {
    const cairn_s3_survey *survey = &plan->self->survey;
    for (size_t i = 0; i < survey->heads.count; i++) {
        const cairn_s3_head *head = &survey->heads.items[i];
        CAIRN_TRY(head->has_tentative == have_tentative ? follow(plan, head) : CAIRN_OK);
    }
    return CAIRN_OK;
}

static cairn_status make_plan(cairn_s3 *self, const cairn_session *session, cairn_error *error) {
    cairn_s3_survey *survey = &self->survey;
    planner plan = {.self = self, .session = session, .error = error};
    cairn_status status = cairn_lineage_start(&plan.lineage, self->allocator, session->repo, error);
    /* Heads with tentative changes go first, or another's walk could pass their records over. */
    status = status == CAIRN_OK ? follow_heads(&plan, true) : status;
    status = status == CAIRN_OK ? follow_heads(&plan, false) : status;
    survey->needs_plan = false;
    cairn_lineage_free(&plan.lineage);
    cairn_cid_set_free(self->allocator, &plan.met);
    cairn_deallocate(self->allocator, plan.path.items);
    return status;
}

/* ---- Packs ---- */

static cairn_status unpack(cairn_s3 *self, cairn_bytes stored, uint64_t size, cairn_buffer *pack,
                           cairn_error *error) {
    cairn_piece piece = {.size = (uint32_t)size};
    cairn_method method = stored.size == size ? CAIRN_METHOD_PLAIN : CAIRN_METHOD_ZSTD;
    if (size > CAIRN_S3_MAX_PACK_SIZE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "it states a size of over 2 GiB");
    }
    if (!cairn_method_fits(method, stored.size, &piece)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "it cannot have the size that it states");
    }
    uint8_t *room = cairn_buffer_reserve(pack, piece.size);
    CAIRN_TRY(room ? CAIRN_OK : CAIRN_FAIL_MEMORY(error));
    CAIRN_TRY(cairn_decompress(&self->compressor, method, stored, &piece, room, error));
    pack->size += piece.size;
    return CAIRN_OK;
}

static cairn_status give_pack(cairn_s3 *self, const cairn_s3_record *record, cairn_buffer *pack,
                              cairn_error *error) {
    cairn_bytes bytes = record->pack;
    if (record->pack_object.codec) {
        CAIRN_TRY(cairn_s3_get(
            self, CAIRN_S3_PACKS, &record->pack_object,
            (size_t)(record->size < CAIRN_S3_MAX_PACK_SIZE ? record->size : CAIRN_S3_MAX_PACK_SIZE),
            &bytes, error));
    }
    CAIRN_TRY(name_malformed(unpack(self, bytes, record->size, pack, error), "with a pack", error));
    cairn_cid hash = cairn_cid_of(CAIRN_CODEC_RAW, cairn_buffer_bytes(pack));
    return cairn_ids_add_one(self->allocator, &self->survey.packs, &hash, error);
}

static cairn_status give_checkpoint(cairn_s3 *self, cairn_fetched *fetched, cairn_error *error) {
    cairn_s3_record record;
    fetched->has_more = true;
    CAIRN_TRY(read_record(self, &self->survey.checkpoint.pointer.record, &record, error));
    return give_pack(self, &record, &fetched->pack, error);
}

static cairn_status give_next(cairn_s3 *self, cairn_fetched *fetched, cairn_error *error) {
    cairn_s3_survey *survey = &self->survey;
    if (survey->given == survey->wanted.count) {
        *error = survey->damage;
        return error->status;
    }
    cairn_status status =
        give_pack(self, &survey->wanted.items[survey->given++], &fetched->pack, error);
    if (status != CAIRN_OK) {
        cairn_buffer_roll_back(&fetched->pack, 0);
        CAIRN_TRY(put_off(survey, status, error));
    }
    fetched->left = survey->wanted.count - survey->given;
    fetched->has_more = fetched->left || survey->damage.status != CAIRN_OK;
    return CAIRN_OK;
}

static cairn_status describe(cairn_s3 *self, cairn_fetched *fetched, cairn_error *error) {
    const cairn_s3_survey *survey = &self->survey;
    for (size_t i = 0; i < survey->shared.count; i++) {
        CAIRN_TRY(cairn_ids_add(self->allocator, &fetched->known, survey->shared.items[i].reached,
                                error));
    }
    for (size_t i = 0; survey->has_branch && i < survey->heads.count; i++) {
        CAIRN_TRY(cairn_ids_add(self->allocator, &fetched->heads,
                                survey->heads.items[i].latest.reached, error));
    }
    /* A new branch that can build on no record starts with a snapshot, as in an empty bucket. */
    if (fetched->known.members.count || fetched->heads.members.count) {
        fetched->first = survey->first;
    }
    return CAIRN_OK;
}

cairn_status cairn_s3_fetch(cairn_remote *remote, const cairn_session *session,
                            const cairn_fetch *fetch, cairn_fetched *fetched, cairn_error *error) {
    cairn_s3 *self = (cairn_s3 *)remote;
    cairn_s3_survey *survey = &self->survey;
    CAIRN_TRY(fetch->is_sequel ? CAIRN_OK : read_heads(self, session, error));
    bool is_empty = !session->first.codec;
    if (is_empty && fetch->is_shallow && !fetch->is_sequel &&
        survey->checkpoint.pointer.record.codec) {
        CAIRN_TRY(describe(self, fetched, error));
        return give_checkpoint(self, fetched, error);
    }
    if (survey->needs_plan && (survey->has_branch || !is_empty)) {
        CAIRN_TRY(make_plan(self, session, error));
    }
    if (fetch->wants_no_pack || !survey->has_branch) {
        survey->given = survey->wanted.count;
    }
    CAIRN_TRY(describe(self, fetched, error));
    return give_next(self, fetched, error);
}
