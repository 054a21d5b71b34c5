/* Giving a script's entities their final ids, once all their content is known.
 *
 * Stated ids come first. Then come the derived ids that rest on no digest, then all the digests, so
 * that none of them sees an id that another one led to, and then the other ids. */
#include "script/settle.h"

#include "script/deriver.h"
#include "script/digest.h"

typedef enum progress {
    UNRANKED,
    VISITING,
    RANKED,
    SETTLED
} progress;

/* An entity that the script made, and whose id may be wrong. */
typedef struct record {
    cairn_creation made;
    const cairn_digest *digest;
    uint32_t next; /* In its bucket, from one. */
    uint32_t rank; /* Above those that its id derives from: its parent's and its prefab child's. */
    uint8_t progress;
    bool is_from_content;
    bool needs_digest; /* Its own, or that of an entity that its id derives from. */
} record;

typedef struct settler {
    cairn_run *run;
    cairn_deriver deriver;
    bool derives_all; /* A stated id or a move can change the id of any new entity. */
    CAIRN_ARRAY(record) records;
    /* By the low bits of an entity's index, since new entities mostly have indices in a row. */
    uint32_t *buckets;
    uint32_t bucket_mask;
    cairn_digest *digests;
    uint32_t *order; /* The records by rank, and within one in the order that they were made. */
} settler;

static uint32_t *bucket_of(const settler *self, cairn_entity entity) {
    return &self->buckets[cairn_entity_index(entity) & self->bucket_mask];
}

static record *find_record(const settler *self, cairn_entity entity) {
    uint32_t at = *bucket_of(self, entity);
    while (at && self->records.items[at - 1].made.entity != entity) {
        at = self->records.items[at - 1].next;
    }
    return at ? &self->records.items[at - 1] : NULL;
}

/* There is room for a record. */
static cairn_status note_creation(void *context, cairn_creation made) {
    settler *self = context;
    cairn_run *run = self->run;
    bool is_named = cairn_entity_name(run->world, made.entity) != NULL;
    if (!self->derives_all && is_named &&
        !find_record(self, cairn_entity_parent(run->world, made.entity))) {
        return CAIRN_OK;
    }
    made.prefab_child = is_named ? 0 : made.prefab_child;
    uint32_t *bucket = bucket_of(self, made.entity);
    self->records.items[self->records.count++] =
        (record){.made = made, .next = *bucket, .is_from_content = !is_named && !made.prefab_child};
    *bucket = (uint32_t)self->records.count;
    return CAIRN_OK;
}

/* ---- The order ---- */

/* Ranks a record after one that its id derives from. Returns that if it has no rank yet. */
static record *follow(const settler *self, record *at, cairn_entity entity) {
    record *source = entity ? find_record(self, entity) : NULL;
    if (source && source->progress == RANKED) {
        at->rank = source->rank >= at->rank ? source->rank + 1 : at->rank;
        at->needs_digest |= source->needs_digest;
    }
    return source && source->progress < RANKED ? source : NULL;
}

/* Ranks a record after its sources. `order` serves as the stack. */
static cairn_status rank_record(settler *self, uint32_t start) {
    size_t depth = 0;
    self->order[depth++] = start;
    while (depth) {
        record *at = &self->records.items[self->order[depth - 1]];
        at->progress = VISITING;
        const record *source =
            follow(self, at, cairn_entity_parent(self->run->world, at->made.entity));
        source = source ? source : follow(self, at, at->made.prefab_child);
        if (!source) {
            at->needs_digest |= at->is_from_content;
            at->progress = RANKED;
            depth--;
        } else if (source->progress == VISITING) {
            return CAIRN_RUN_FAIL(self->run, "an unnamed child of a prefab was moved below its own "
                                             "copy, so it needs a sync.Id");
        } else {
            self->order[depth++] = (uint32_t)(source - self->records.items);
        }
    }
    return CAIRN_OK;
}

static cairn_status order_records(settler *self) {
    const cairn_allocator *allocator = self->run->allocator;
    const record *records = self->records.items;
    uint32_t count = (uint32_t)self->records.count;
    size_t rank_count = 0;
    self->order = cairn_allocate(allocator, count, sizeof *self->order);
    if (!self->order) {
        return CAIRN_FAIL_MEMORY(self->run->error);
    }
    for (uint32_t i = 0; i < count; i++) {
        CAIRN_TRY(records[i].progress == UNRANKED ? rank_record(self, i) : CAIRN_OK);
        rank_count = records[i].rank < rank_count ? rank_count : (size_t)records[i].rank + 1;
    }
    uint32_t *starts = cairn_allocate_zeroed(allocator, rank_count + 1, sizeof *starts);
    if (!starts) {
        return CAIRN_FAIL_MEMORY(self->run->error);
    }
    for (uint32_t i = 0; i < count; i++) {
        starts[records[i].rank + 1]++;
    }
    for (size_t rank = 1; rank < rank_count; rank++) {
        starts[rank] += starts[rank - 1];
    }
    for (uint32_t i = 0; i < count; i++) {
        self->order[starts[records[i].rank]++] = i;
    }
    cairn_deallocate(allocator, starts);
    return CAIRN_OK;
}

/* ---- Derived ids ---- */

static cairn_status derive(settler *self, const record *at) {
    cairn_world *world = self->run->world;
    cairn_entity entity = at->made.entity;
    if (at->is_from_content) {
        return cairn_deriver_add(&self->deriver, entity, CAIRN_ID_FROM_CONTENT,
                                 cairn_bytes_at(at->digest, sizeof *at->digest));
    }
    if (!at->made.prefab_child) {
        return cairn_deriver_add(&self->deriver, entity, CAIRN_ID_FROM_NAME,
                                 cairn_text(cairn_entity_name(world, entity)));
    }
    cairn_id original = cairn_entity_id(world, at->made.prefab_child);
    return cairn_deriver_add(&self->deriver, entity, CAIRN_ID_FROM_PREFAB,
                             cairn_bytes_at(&original, sizeof original));
}

static cairn_status derive_records(settler *self, bool has_digests) {
    uint32_t rank = 0;
    for (size_t i = 0; i < self->records.count; i++) {
        record *at = &self->records.items[self->order[i]];
        if (at->progress == SETTLED || (at->needs_digest && !has_digests)) {
            continue;
        }
        CAIRN_TRY(at->rank != rank ? cairn_deriver_flush(&self->deriver) : CAIRN_OK);
        rank = at->rank;
        at->progress = SETTLED;
        CAIRN_TRY(derive(self, at));
    }
    return cairn_deriver_flush(&self->deriver);
}

/* ---- Digests ---- */

static bool settled_id_of(void *context, cairn_entity entity, cairn_id *id) {
    const settler *self = context;
    const record *at = find_record(self, entity);
    *id = cairn_entity_id(self->run->world, entity);
    return (!at || at->progress == SETTLED) && !cairn_id_is_none(id);
}

static void note_digest(void *context, cairn_entity entity, const cairn_digest *digest) {
    record *at = find_record(context, entity);
    if (at) {
        at->digest = digest;
    }
}

static bool wants_digest(const record *at) {
    return at && at->is_from_content && at->progress != SETTLED;
}

/* Whether the digest of an ancestor takes this one's in. */
static bool is_covered(const settler *self, const record *at) {
    cairn_entity above = cairn_entity_parent(self->run->world, at->made.entity);
    while (above && !wants_digest(find_record(self, above))) {
        above = cairn_entity_parent(self->run->world, above);
    }
    return above != 0;
}

static cairn_status digest_records(settler *self) {
    cairn_run *run = self->run;
    CAIRN_ARRAY(cairn_entity) tops = {0};
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; i < self->records.count && status == CAIRN_OK; i++) {
        const record *at = &self->records.items[i];
        if (wants_digest(at) && !is_covered(self, at)) {
            status = CAIRN_RUN_PUSH(run, &tops, at->made.entity);
        }
    }
    cairn_digest_job job = {self->deriver.kernel, settled_id_of, note_digest, self};
    if (status == CAIRN_OK) {
        status = cairn_digest_trees(run, &job, tops.items, tops.count, &self->digests);
    }
    cairn_deallocate(run->allocator, tops.items);
    return status;
}

/* ---- Stated ids ---- */

/* Moves the new entities to ids that no script states or derives, to free those that they hold. */
static cairn_status park_records(settler *self) {
    for (size_t i = 0; i < self->records.count; i++) {
        cairn_entity entity = self->records.items[i].made.entity;
        CAIRN_TRY(cairn_deriver_add(&self->deriver, entity, CAIRN_ID_FROM_CONTENT,
                                    cairn_bytes_at(&entity, sizeof entity)));
    }
    return cairn_deriver_flush(&self->deriver);
}

static cairn_status apply_stated(settler *self, const cairn_stated_id *stated) {
    cairn_run *run = self->run;
    cairn_entity holder = 0;
    /* A template that ran again has deleted it. */
    if (!cairn_entity_is_alive(run->world, stated->entity)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(run->host->find_ids(run->host->world, &stated->id, 1, &holder, run->error));
    if (holder && holder != stated->entity) {
        char text[CAIRN_ID_TEXT_SIZE];
        return CAIRN_RUN_FAIL(run, "the id %s belongs to the entity '%s' already",
                              cairn_id_format(&stated->id, text), cairn_run_name_of(run, holder));
    }
    CAIRN_TRY_WORLD(run, cairn_entity_set_id(run->world, stated->entity, &stated->id));
    record *at = find_record(self, stated->entity);
    if (at) {
        at->progress = SETTLED;
    }
    return CAIRN_OK;
}

static cairn_status settle(settler *self) {
    cairn_run *run = self->run;
    size_t most = cairn_world_created_count(run->world);
    while (self->bucket_mask < most) {
        self->bucket_mask = (self->bucket_mask * 2) + 1;
    }
    self->buckets =
        cairn_allocate_zeroed(run->allocator, (size_t)self->bucket_mask + 1, sizeof *self->buckets);
    if (!self->buckets || !CAIRN_RESERVE(run->allocator, &self->records, most)) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    CAIRN_TRY(cairn_world_visit_created(run->world, note_creation, self));
    CAIRN_TRY(self->derives_all ? park_records(self) : CAIRN_OK);
    for (size_t i = 0; i < run->stated_ids.count; i++) {
        const cairn_stated_id *stated = &run->stated_ids.items[i];
        run->source = stated->source;
        CAIRN_TRY_AT(run, stated->offset, apply_stated(self, stated));
    }
    CAIRN_TRY(order_records(self));
    CAIRN_TRY(derive_records(self, false));
    CAIRN_TRY(digest_records(self));
    return derive_records(self, true);
}

cairn_status cairn_ids_settle(cairn_run *run) {
    bool derives_all = run->stated_ids.count || run->moved_entity;
    if (!derives_all && !run->made_unnamed) {
        return CAIRN_OK;
    }
    settler self = {.run = run,
                    .deriver = {.run = run, .kernel = cairn_sha256_select()},
                    .derives_all = derives_all};
    cairn_status status = settle(&self);
    cairn_deallocate(run->allocator, self.records.items);
    cairn_deallocate(run->allocator, self.buckets);
    cairn_deallocate(run->allocator, self.digests);
    cairn_deallocate(run->allocator, self.order);
    cairn_deriver_free(&self.deriver);
    return status;
}
