/* Beginning a transaction, and keeping it or taking it back. */
#include "journal.h"

#include "ids.h"

cairn_status cairn_flecs_require_immediate(const ecs_world_t *world, cairn_error *error) {
    const char *state = NULL;
    if (ecs_get_world(world) != world || ecs_stage_is_readonly(world)) {
        state = "read-only";
    } else if (ecs_is_deferred(world) || ecs_is_defer_suspended(world)) {
        state = "deferred";
    } else if (ecs_is_fini(world)) {
        state = "being deleted";
    }
    return state ? FAIL(error, CAIRN_ERROR_STATE, NOWHERE,
                        "the Flecs world is %s, so Cairn cannot change it: call this outside "
                        "systems, observers and ecs_defer_begin",
                        state)
                 : CAIRN_OK;
}

cairn_status cairn_flecs_require_open(const adapter *self, cairn_error *error) {
    if (!self->open) {
        return FAIL(error, CAIRN_ERROR_STATE, NOWHERE,
                    "the host can write only between begin and end");
    }
    return cairn_flecs_require_immediate(self->world, error);
}

cairn_status cairn_flecs_require_changeable(adapter *self, ecs_entity_t entity,
                                            cairn_error *error) {
    const record *item = cairn_flecs_living(self, entity);
    if (!item) {
        return FAIL(error, CAIRN_ERROR_ARGUMENT, NOWHERE, "the entity is not alive");
    }
    if (item->natural == CAIRN_ORIGIN_BUILT_IN && item->origin == CAIRN_ORIGIN_BUILT_IN) {
        return FAIL(error, CAIRN_ERROR_ARGUMENT, at(self, entity, 0),
                    "it is built in, so it cannot be changed");
    }
    return CAIRN_OK;
}

/* ---- Entries ---- */

static void mute_observers(adapter *self) {
    entity_list all = {0};
    self->open->wants_silence = false;
    cairn_flecs_list_owners(self->world, EcsObserver, &all);
    for (size_t i = 0; i < all.count; i++) {
        ecs_entity_t observer = all.items[i];
        bool is_flecs = cairn_flecs_is_built_in(self, observer) &&
                        ecs_get_parent(self->world, observer) != self->known.module;
        if (!is_flecs && !ecs_owns_id(self->world, observer, EcsDisabled)) {
            ecs_add_id(self->world, observer, EcsDisabled);
            PUSH(&self->open->muted, observer);
        }
    }
    FREE_LIST(&all);
}

void cairn_flecs_touch(adapter *self, ecs_entity_t entity) {
    ecs_world_t *world = self->world;
    record *item = record_at(self, entity);
    if (self->open->wants_silence) {
        mute_observers(self);
    }
    if (!entity) {
        return;
    }
    cairn_flecs_note(self, entity, false);
    if (!(item->flags & RECORD_TOUCHED)) {
        set_flag(item, RECORD_TOUCHED, true);
        PUSH(&self->open->touched, entity);
        cairn_flecs_unpack_constant(self, entity);
    }
    /* Flecs keeps a plan of a prefab's children once it is used, and then forbids changing them. */
    for (; entity && ecs_owns_id(world, entity, EcsPrefab);
         entity = ecs_get_parent(world, entity)) {
        if (ecs_owns(world, entity, EcsTreeSpawner)) {
            ecs_remove(world, entity, EcsTreeSpawner);
        }
    }
}

void cairn_flecs_drop_part(adapter *self, kept_part *kept) {
    if (kept->value) {
        cairn_layout_destroy(kept->layout, &self->host.allocator, kept->value);
        ecs_os_free(kept->value);
        kept->value = NULL;
    }
}

static void free_entry(adapter *self, entry *done) {
    if (done->kind >= ENTRY_PLACED && done->kind <= ENTRY_DELETED) {
        ecs_os_free(done->as.position.name);
    } else if (done->kind >= ENTRY_ADDED && done->kind <= ENTRY_CHANGED) {
        cairn_flecs_drop_part(self, &done->as.part);
    }
}

void cairn_flecs_log(adapter *self, entry done) {
    if (self->open->is_undoing) {
        free_entry(self, &done);
    } else {
        PUSH(&self->open->entries, done);
    }
}

bool cairn_flecs_logs_parts(adapter *self, ecs_entity_t entity) {
    return !self->open->is_undoing && !(record_at(self, entity)->flags & RECORD_FRESH);
}

kept_part cairn_flecs_keep_part(adapter *self, ecs_entity_t entity, const cairn_column *column,
                                bool may_move) {
    const cairn_allocator *allocator = &cairn_flecs_sure_allocator;
    kept_part kept = {.column = {.part = column->part, .mark = column->mark, .type = column->type}};
    void *value = column->type ? cairn_flecs_value(self, entity, id_of_part(column->part)) : NULL;
    kept.layout = value ? cairn_flecs_last_layout(self, column->type) : NULL;
    if (!kept.layout) {
        return kept;
    }
    kept.value = cairn_flecs_allocate(1, kept.layout->size);
    if (cairn_layout_copy(kept.layout, allocator, kept.value, value)) {
        return kept;
    }
    if (may_move) {
        cairn_layout_move(kept.layout, kept.value, value);
        (void)cairn_layout_construct(kept.layout, allocator, value);
    } else {
        ecs_os_free(kept.value);
        kept.value = NULL;
    }
    return kept;
}

void cairn_flecs_put_back(adapter *self, ecs_entity_t entity, kept_part *kept) {
    void *value = kept->value && ecs_is_alive(self->world, entity)
                      ? cairn_flecs_value(self, entity, id_of_part(kept->column.part))
                      : NULL;
    if (value) {
        cairn_layout_destroy(kept->layout, &self->host.allocator, value);
        cairn_layout_move(kept->layout, value, kept->value);
        ecs_os_free(kept->value);
        kept->value = NULL;
    }
}

/* ---- Taking back ---- */

/* So that no type or trait is in use by them when its turn comes. */
static void empty_fresh_entities(adapter *self) {
    const entity_list *fresh = &self->open->fresh;
    column_list columns = {0};
    for (size_t i = 0; i < fresh->count; i++) {
        if (!ecs_is_alive(self->world, fresh->items[i])) {
            continue;
        }
        cairn_flecs_list_columns(self, fresh->items[i], &columns);
        for (size_t j = 0; j < columns.count; j++) {
            if (!cairn_flecs_is_trait(&columns.items[j])) {
                (void)cairn_flecs_remove_part(self, fresh->items[i], &columns.items[j], NULL);
            }
        }
    }
    FREE_LIST(&columns);
}

void cairn_flecs_delete(adapter *self, ecs_entity_t entity) {
    record *item = record_at(self, entity);
    if (ecs_is_alive(self->world, entity)) {
        cairn_flecs_remove_quietly(self, entity, ecs_pair(EcsOnDelete, EcsPanic));
        ecs_delete(self->world, entity);
    }
    if (item->entity == entity) {
        cairn_flecs_retire(self, item);
    }
}

static void undo(adapter *self, entry *done) {
    entity_list *fresh = &self->open->fresh;
    ecs_entity_t entity = done->entity;
    if (done->kind == ENTRY_MADE) {
        while (fresh->count > done->as.first_fresh) {
            cairn_flecs_delete(self, fresh->items[--fresh->count]);
        }
    } else if (done->kind == ENTRY_DELETED) {
        cairn_flecs_undelete(self, entity, &done->as.position);
    } else if (!ecs_is_alive(self->world, entity)) {
        return; /* One of the program's observers has deleted it. */
    } else if (done->kind == ENTRY_PLACED || done->kind == ENTRY_DOOMED) {
        record *item = record_at(self, entity);
        set_flag(item, RECORD_DOOMED, done->kind == ENTRY_PLACED && (item->flags & RECORD_DOOMED));
        cairn_flecs_move(self, entity, &done->as.position);
    } else if (done->kind == ENTRY_ADDED) {
        (void)cairn_flecs_remove_part(self, entity, &done->as.part.column, NULL);
    } else if (done->kind == ENTRY_DECLARED) {
        /* A new entity is about to be deleted, and Flecs needs its type to free sparse storage. */
        if (done->as.stated || !(record_at(self, entity)->flags & RECORD_FRESH)) {
            cairn_flecs_redeclare(self, entity, done->as.stated);
        }
    } else if (done->kind == ENTRY_STATED) {
        cairn_flecs_state(self, entity, done->as.stated);
    } else {
        if (done->kind == ENTRY_REMOVED) {
            (void)cairn_flecs_add_parts(self, &entity, 1, &done->as.part.column, 1, NULL);
        }
        cairn_flecs_put_back(self, entity, &done->as.part);
    }
}

static void take_back(adapter *self) {
    transaction *open = self->open;
    open->is_undoing = true;
    open->sets.count = 0;
    open->doomed.count = 0;
    while (open->replaced.count) {
        free_entry(self, &open->replaced.items[--open->replaced.count]);
    }
    empty_fresh_entities(self);
    while (open->entries.count) {
        entry *done = &open->entries.items[--open->entries.count];
        undo(self, done);
        free_entry(self, done);
    }
}

/* ---- Ending ---- */

static void settle_touched(adapter *self, const entity_list *touched) {
    for (size_t i = 0; i < touched->count; i++) {
        ecs_entity_t entity = touched->items[i];
        record *item = record_at(self, entity);
        if (item->entity != entity || !ecs_is_alive(self->world, entity)) {
            continue;
        }
        bool is_disordered = (item->flags & RECORD_DISORDERED) != 0;
        set_flag(item, RECORD_TOUCHED | RECORD_FRESH | RECORD_DISORDERED, false);
        cairn_flecs_pack_constant(self, entity);
        cairn_flecs_pack_order(self, entity);
        (void)cairn_flecs_settle(self, entity);
        if (is_disordered) {
            cairn_flecs_impose_order(self, entity);
        }
    }
}

/* The hook gets both values only from ecs_set_id, so the old one goes back for that call. */
static void announce_replacement(adapter *self, entry *old) {
    kept_part *kept = &old->as.part;
    if (!kept->value || !ecs_is_alive(self->world, old->entity)) {
        return;
    }
    kept_part wanted = cairn_flecs_keep_part(self, old->entity, &kept->column, false);
    if (wanted.value) {
        cairn_flecs_put_back(self, old->entity, kept);
        ecs_set_id(self->world, old->entity, id_of_part(kept->column.part), wanted.layout->size,
                   wanted.value);
    }
    cairn_flecs_drop_part(self, &wanted);
}

static void announce(adapter *self, transaction *ended) {
    ecs_world_t *world = self->world;
    bool was_announcing = self->is_announcing;
    self->is_announcing = true;
    for (size_t i = 0; i < ended->replaced.count; i++) {
        announce_replacement(self, &ended->replaced.items[i]);
        free_entry(self, &ended->replaced.items[i]);
    }
    for (size_t i = 0; i < ended->sets.count; i++) {
        announcement set = ended->sets.items[i];
        if (ecs_is_alive(world, set.entity) && ecs_owns_id(world, set.entity, set.id)) {
            ecs_modified_id(world, set.entity, set.id);
        }
    }
    self->is_announcing = was_announcing;
}

static void end(void *world, bool keep) {
    adapter *self = world;
    transaction *ended = self->open;
    if (!ended) {
        return;
    }
    if (!keep) {
        take_back(self);
    }
    for (size_t i = 0; i < ended->entries.count; i++) {
        free_entry(self, &ended->entries.items[i]);
    }
    for (size_t i = 0; i < ended->doomed.count; i++) {
        if (record_at(self, ended->doomed.items[i])->flags & RECORD_DOOMED) {
            cairn_flecs_delete(self, ended->doomed.items[i]);
        }
    }
    settle_touched(self, &ended->touched);
    for (size_t i = 0; i < ended->touched.count; i++) {
        PUSH(&self->strays, ended->touched.items[i]);
    }
    self->open = NULL;
    self->type_epoch++;
    cairn_flecs_publish_ids(self);
    announce(self, ended);
    for (size_t i = 0; i < ended->muted.count; i++) {
        if (ecs_is_alive(self->world, ended->muted.items[i])) {
            ecs_remove_id(self->world, ended->muted.items[i], EcsDisabled);
        }
    }
    FREE_LIST(&ended->entries);
    FREE_LIST(&ended->replaced);
    FREE_LIST(&ended->sets);
    FREE_LIST(&ended->fresh);
    FREE_LIST(&ended->touched);
    FREE_LIST(&ended->doomed);
    FREE_LIST(&ended->muted);
    ecs_map_fini(&ended->refreshed);
    ecs_os_free(ended);
    if (self->on_edit && !self->is_announcing) {
        self->on_edit(self->edit_context);
    }
}

static cairn_status begin(void *world, cairn_error *error) {
    adapter *self = world;
    TRY(cairn_flecs_require_immediate(self->world, error));
    if (self->open || self->visit_depth) {
        return FAIL(error, CAIRN_ERROR_STATE, NOWHERE, "the world is being %s already",
                    self->open ? "changed" : "read");
    }
    TRY(cairn_flecs_survey(self, false, error));
    self->open = cairn_flecs_allocate(1, sizeof *self->open);
    ecs_map_init(&self->open->refreshed, NULL);
    return CAIRN_OK;
}

void cairn_flecs_offer_transactions(cairn_host *host) {
    host->begin = begin;
    host->end = end;
}
