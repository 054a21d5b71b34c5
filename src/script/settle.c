/* Giving a script's entities their final ids, once all their content is known.
 *
 * Stated ids come first. Then come the derived ids that rest on no digest, then all the digests, so
 * that none of them sees an id that another one led to, and then the other ids. */
#include "script/settle.h"

#include "base/hash.h"
#include "host/identity.h"
#include "script/digest.h"

typedef enum progress {
    UNSETTLED,
    VISITING,
    NEEDS_DIGEST, /* Its own, or that of an entity that its id derives from. */
    SETTLED
} progress;

/* An entity that the script made, and whose id may be wrong. */
typedef struct record {
    cairn_creation made;
    progress progress;
    bool has_digest;
    cairn_digest digest;
} record;

/* Where the search for a free attempt goes on, for the siblings that start from the same id. */
typedef struct rivalry {
    cairn_id first_id;
    uint64_t next_attempt;
} rivalry;

typedef struct settler {
    cairn_run *run;
    const cairn_sha256_kernel *kernel;
    bool derives_all; /* A stated id or a move can change the id of any new entity. */
    CAIRN_ARRAY(record) records;
    cairn_index records_by_entity;
    CAIRN_ARRAY(record *) path;
    CAIRN_ARRAY(rivalry) rivalries;
    cairn_index rivalries_by_id;
} settler;

static record *find_record(const settler *self, cairn_entity entity) {
    cairn_index_search search =
        cairn_index_find(&self->records_by_entity, cairn_hash_integer(entity));
    for (uint32_t item; cairn_index_next(&self->records_by_entity, &search, &item);) {
        if (self->records.items[item].made.entity == entity) {
            return &self->records.items[item];
        }
    }
    return NULL;
}

static record *find_parent_record(const settler *self, cairn_entity entity) {
    return find_record(self, cairn_entity_parent(self->run->world, entity));
}

static cairn_status note_creation(void *context, cairn_creation made) {
    settler *self = context;
    cairn_run *run = self->run;
    if (!self->derives_all && cairn_entity_name(run->world, made.entity) &&
        !find_parent_record(self, made.entity)) {
        return CAIRN_OK;
    }
    uint32_t item = (uint32_t)self->records.count;
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &self->records, (record){.made = made}));
    return cairn_index_add(run->allocator, &self->records_by_entity,
                           cairn_hash_integer(made.entity), item)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

/* ---- Deriving one id ---- */

static cairn_status find_holder(const settler *self, const cairn_id *id, cairn_entity *holder) {
    const cairn_host *host = self->run->host;
    return host->find_ids(host->world, id, 1, holder, self->run->error);
}

static cairn_status find_rivalry(settler *self, const cairn_id *first_id, rivalry **found) {
    cairn_run *run = self->run;
    uint32_t hash = cairn_hash_id(first_id);
    cairn_index_search search = cairn_index_find(&self->rivalries_by_id, hash);
    for (uint32_t item; cairn_index_next(&self->rivalries_by_id, &search, &item);) {
        *found = &self->rivalries.items[item];
        if (cairn_id_equal(&(*found)->first_id, first_id)) {
            return CAIRN_OK;
        }
    }
    uint32_t item = (uint32_t)self->rivalries.count;
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &self->rivalries, (rivalry){*first_id, 1}));
    *found = &self->rivalries.items[item];
    return cairn_index_add(run->allocator, &self->rivalries_by_id, hash, item)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

static cairn_status take_free_id(settler *self, cairn_entity entity, cairn_id_source source,
                                 cairn_bytes material) {
    cairn_world *world = self->run->world;
    cairn_id parent = cairn_entity_id(world, cairn_entity_parent(world, entity));
    cairn_id id = cairn_id_derive_from(self->kernel, &parent, source, material, 0);
    cairn_entity holder = 0;
    rivalry *rivals = NULL;
    CAIRN_TRY(find_holder(self, &id, &holder));
    while (holder && holder != entity) {
        if (!rivals) {
            CAIRN_TRY(find_rivalry(self, &id, &rivals));
        }
        id = cairn_id_derive_from(self->kernel, &parent, source, material, rivals->next_attempt++);
        CAIRN_TRY(find_holder(self, &id, &holder));
    }
    if (!holder) {
        CAIRN_TRY_WORLD(self->run, cairn_entity_set_id(world, entity, &id));
    }
    return CAIRN_OK;
}

static bool derives_from_content(const settler *self, const record *at) {
    return !at->made.prefab_child && !cairn_entity_name(self->run->world, at->made.entity);
}

static cairn_status derive(settler *self, const record *at) {
    cairn_world *world = self->run->world;
    cairn_entity entity = at->made.entity;
    const char *name = cairn_entity_name(world, entity);
    if (name) {
        return take_free_id(self, entity, CAIRN_ID_FROM_NAME, cairn_text(name));
    }
    if (!at->made.prefab_child) {
        return take_free_id(self, entity, CAIRN_ID_FROM_CONTENT,
                            cairn_bytes_at(&at->digest, sizeof at->digest));
    }
    cairn_id original = cairn_entity_id(world, at->made.prefab_child);
    return take_free_id(self, entity, CAIRN_ID_FROM_PREFAB,
                        cairn_bytes_at(&original, sizeof original));
}

/* ---- Deriving in order ---- */

/* An entity that this one's id derives from, and that has come so far. NULL if there is none. */
static record *find_source(const settler *self, const record *at, progress wanted) {
    record *parent = find_parent_record(self, at->made.entity);
    if (parent && parent->progress == wanted) {
        return parent;
    }
    bool is_copy = at->made.prefab_child && !cairn_entity_name(self->run->world, at->made.entity);
    record *original = is_copy ? find_record(self, at->made.prefab_child) : NULL;
    return original && original->progress == wanted ? original : NULL;
}

/* Settles an entity after those that its id derives from, or finds that it must wait. */
static cairn_status settle_record(settler *self, record *start) {
    cairn_run *run = self->run;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &self->path, start));
    while (self->path.count) {
        record *at = self->path.items[self->path.count - 1];
        at->progress = VISITING;
        record *source = find_source(self, at, UNSETTLED);
        if (source) {
            /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
            CAIRN_TRY(CAIRN_RUN_PUSH(run, &self->path, source));
            continue;
        }
        if (find_source(self, at, VISITING)) {
            return CAIRN_RUN_FAIL(run, "an unnamed child of a prefab was moved below its own copy, "
                                       "so it needs a sync.Id");
        }
        bool waits = find_source(self, at, NEEDS_DIGEST) ||
                     (derives_from_content(self, at) && !at->has_digest);
        CAIRN_TRY(waits ? CAIRN_OK : derive(self, at));
        at->progress = waits ? NEEDS_DIGEST : SETTLED;
        self->path.count--;
    }
    return CAIRN_OK;
}

static cairn_status settle_records(settler *self) {
    for (size_t i = 0; i < self->records.count; i++) {
        if (self->records.items[i].progress == UNSETTLED) {
            CAIRN_TRY(settle_record(self, &self->records.items[i]));
        }
    }
    return CAIRN_OK;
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
        at->digest = *digest;
        at->has_digest = true;
    }
}

/* Leaves the records that waited ready to be settled. */
static cairn_status digest_records(settler *self) {
    cairn_digester digester = {
        .run = self->run,
        .kernel = self->kernel,
        .env = {.id_of = settled_id_of, .context = self, .allocator = self->run->allocator},
        .note = note_digest};
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; i < self->records.count && status == CAIRN_OK; i++) {
        record *at = &self->records.items[i];
        if (at->progress == SETTLED) {
            continue;
        }
        at->progress = UNSETTLED;
        if (!at->has_digest && derives_from_content(self, at)) {
            status = cairn_digest_entity(&digester, at->made.entity, &at->digest);
        }
    }
    cairn_digester_free(&digester);
    return status;
}

/* ---- Stated ids ---- */

/* Moves an entity to an id that no script states or derives, to free the one that it holds. */
static cairn_status park(settler *self, cairn_entity entity) {
    return take_free_id(self, entity, CAIRN_ID_FROM_CONTENT,
                        cairn_bytes_at(&entity, sizeof entity));
}

static cairn_status apply_stated(settler *self, const cairn_stated_id *stated) {
    cairn_run *run = self->run;
    cairn_entity holder = 0;
    CAIRN_TRY(find_holder(self, &stated->id, &holder));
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
    CAIRN_TRY(cairn_world_visit_created(run->world, note_creation, self));
    for (size_t i = 0; self->derives_all && i < self->records.count; i++) {
        CAIRN_TRY(park(self, self->records.items[i].made.entity));
    }
    for (size_t i = 0; i < run->stated_ids.count; i++) {
        const cairn_stated_id *stated = &run->stated_ids.items[i];
        run->source = stated->source;
        CAIRN_TRY_AT(run, stated->offset, apply_stated(self, stated));
    }
    CAIRN_TRY(settle_records(self));
    CAIRN_TRY(digest_records(self));
    return settle_records(self);
}

cairn_status cairn_ids_settle(cairn_run *run) {
    bool derives_all = run->stated_ids.count || run->moved_entity;
    if (!derives_all && !run->made_unnamed) {
        return CAIRN_OK;
    }
    settler self = {.run = run, .kernel = cairn_sha256_select(), .derives_all = derives_all};
    cairn_status status = settle(&self);
    cairn_deallocate(run->allocator, self.records.items);
    cairn_index_free(run->allocator, &self.records_by_entity);
    cairn_deallocate(run->allocator, (void *)self.path.items);
    cairn_deallocate(run->allocator, self.rivalries.items);
    cairn_index_free(run->allocator, &self.rivalries_by_id);
    return status;
}
