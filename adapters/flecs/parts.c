/* The host functions that add and remove parts. */
#include "ids.h"
#include "journal.h"

static ecs_id_t stored_id(const cairn_column *column) {
    return id_of_part(column->part) | (column->mark == CAIRN_MARK_OVERRIDE ? ECS_AUTO_OVERRIDE : 0);
}

static bool is_tag(const cairn_column *column, ecs_entity_t tag) {
    return column->part.component == tag && !column->part.target && column->mark == CAIRN_MARK_NONE;
}

static bool is_in_side_storage(const adapter *self, const cairn_column *column) {
    return column->mark == CAIRN_MARK_NONE &&
           ecs_owns_id(self->world, column->part.component, EcsDontFragment);
}

static bool has_part(adapter *self, ecs_entity_t entity, const cairn_column *column) {
    const ecs_world_t *world = self->world;
    ecs_id_t id = stored_id(column);
    if (column->mark == CAIRN_MARK_OFF) {
        return ecs_owns_id(world, entity, id | ECS_TOGGLE) && !ecs_is_enabled_id(world, entity, id);
    }
    if (is_tag(column, ecs_id(EcsComponent))) {
        return ecs_owns(world, entity, EcsStruct) && !ecs_owns(world, entity, EcsType);
    }
    return ecs_owns_id(world, entity, id);
}

/* A part that can change how some type is saved. */
static void notice_rule(adapter *self, const cairn_column *column) {
    self->type_epoch +=
        column->part.component == self->known.merge || column->part.component == self->known.sync;
}

static void log_part(adapter *self, entry_kind kind, ecs_entity_t entity,
                     const cairn_column *column) {
    if (cairn_flecs_logs_parts(self, entity)) {
        entry done = {kind, entity, .as.part.column = *column};
        if (kind != ENTRY_ADDED) {
            done.as.part = cairn_flecs_keep_part(self, entity, column, kind == ENTRY_CHANGED);
        }
        cairn_flecs_log(self, done);
    }
}

/* ---- Traits ---- */

static cairn_status put_mentions_back(adapter *self, entry_list *lifted, cairn_status status,
                                      cairn_error *error) {
    for (size_t i = 0; i < lifted->count; i++) {
        entry *item = &lifted->items[i];
        const cairn_column *column = &item->as.part.column;
        if (status == CAIRN_OK && !self->open->is_undoing) {
            status = cairn_flecs_check_part(self, &item->entity, 1, column, error);
        }
        if (status == CAIRN_OK) {
            status = cairn_flecs_add_parts(self, &item->entity, 1, column, 1, error);
            cairn_flecs_put_back(self, item->entity, &item->as.part);
        }
        cairn_flecs_drop_part(self, &item->as.part);
    }
    FREE_LIST(lifted);
    return status;
}

static void switch_trait(adapter *self, ecs_entity_t entity, const cairn_column *column,
                         bool is_added) {
    ecs_id_t id = stored_id(column);
    log_part(self, is_added ? ENTRY_ADDED : ENTRY_REMOVED, entity, column);
    if (is_added && id == EcsDontFragment) {
        ecs_add_id(self->world, entity, id); /* It needs the Sparse that this brings. */
    } else if (is_added) {
        cairn_flecs_add_literally(self, &entity, 1, &(entity_list){&id, 1, 1});
    } else {
        ecs_remove_id(self->world, entity, id);
    }
    /* Flecs serves these two with observers below the entity. */
    entity_list children = {0};
    if (!is_added && (id == EcsSymmetric || id == EcsSingleton)) {
        cairn_flecs_list_children(self->world, entity, &children);
    }
    for (size_t i = 0; i < children.count; i++) {
        if (ecs_owns_id(self->world, children.items[i], EcsObserver) &&
            (id == EcsSingleton) == (ecs_get_name(self->world, children.items[i]) != NULL)) {
            ecs_delete(self->world, children.items[i]);
        }
    }
    FREE_LIST(&children);
    cairn_flecs_find_side_traits(self);
}

/* Flecs takes a trait only for an entity that is not in use, so the uses are lifted meanwhile. */
static cairn_status change_trait(adapter *self, ecs_entity_t entity, const cairn_column *column,
                                 bool is_added, cairn_error *error) {
    entry_list lifted = {0};
    cairn_status status = CAIRN_OK;
    if (ecs_owns_id(self->world, entity, EcsDontFragment) || !cairn_flecs_drop_uses(self, entity)) {
        status = cairn_flecs_remove_mentions(self, entity, &lifted, error);
    }
    if (status == CAIRN_OK && !cairn_flecs_drop_uses(self, entity)) {
        status = FAIL(error, CAIRN_ERROR_STATE, at(self, entity, stored_id(column)),
                      "Flecs cannot change a trait of an entity that is in use");
    }
    if (status == CAIRN_OK) {
        switch_trait(self, entity, column, is_added);
    }
    return put_mentions_back(self, &lifted, status, error);
}

/* Its code relies on them, and Flecs aborts if they change under a query. */
static bool is_programs_trait(adapter *self, ecs_entity_t entity, const cairn_column *column) {
    unsigned flags = record_at(self, entity)->flags;
    return (flags & (RECORD_PROGRAMS | RECORD_FRESH)) == RECORD_PROGRAMS &&
           (cairn_flecs_is_trait(column) ||
            ((flags & RECORD_COMPONENT) && is_tag(column, EcsModule)));
}

/* ---- Removing ---- */

cairn_status cairn_flecs_remove_part(adapter *self, ecs_entity_t entity, const cairn_column *column,
                                     cairn_error *error) {
    ecs_world_t *world = self->world;
    if (!ecs_is_alive(world, entity)) {
        return CAIRN_OK;
    }
    cairn_flecs_touch(self, entity);
    if (is_tag(column, EcsOrderedChildren) || is_tag(column, self->known.implied_order)) {
        cairn_flecs_unpack_order(self, entity);
    }
    if (!has_part(self, entity, column)) {
        return CAIRN_OK;
    }
    notice_rule(self, column);
    if (ecs_id_get_flags(world, ecs_isa(entity))) {
        ecs_map_clear(&self->open->refreshed);
    }
    if (cairn_flecs_is_trait(column)) {
        return change_trait(self, entity, column, false, error);
    }
    if (is_tag(column, ecs_id(EcsParent))) {
        cairn_flecs_change_storage(self, entity, false);
        return CAIRN_OK;
    }
    log_part(self, ENTRY_REMOVED, entity, column);
    if (column->mark == CAIRN_MARK_OFF) {
        ecs_enable_id(world, entity, stored_id(column), true);
    } else if (is_tag(column, EcsOrderedChildren)) {
        cairn_flecs_remove_order(self, entity);
    } else if (is_tag(column, ecs_id(EcsComponent))) {
        ecs_remove(world, entity, EcsStruct);
    } else if (is_tag(column, EcsModule)) {
        ecs_remove_id(world, entity, EcsModule);
        cairn_flecs_remove_quietly(self, entity, EcsSingleton);
    } else {
        ecs_remove_id(world, entity, stored_id(column));
    }
    return CAIRN_OK;
}

/* Lifting is for the uses that Flecs minds, which a pair's target is not. */
static bool is_mention(const cairn_column *column, ecs_entity_t named, bool is_lifting) {
    return column->part.component == named || (!is_lifting && column->part.target == named);
}

cairn_status cairn_flecs_remove_mentions(adapter *self, ecs_entity_t named, entry_list *lifted,
                                         cairn_error *error) {
    const ecs_id_t patterns[] = {named, ecs_pair(named, EcsWildcard),
                                 ecs_pair(self->known.flag, named), ecs_pair(EcsWildcard, named)};
    entity_list owners = {0};
    column_list columns = {0};
    for (size_t i = 0; i < COUNT(patterns); i++) {
        cairn_flecs_list_owners(self->world, patterns[i], &owners);
    }
    cairn_flecs_list_side_owners(self, named, &owners);
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; i < owners.count; i++) {
        ecs_entity_t owner = owners.items[i];
        columns.count = 0;
        if (is_alive(self->world, owner) && (lifted || owner != named) &&
            !(record_at(self, owner)->flags & RECORD_HIDDEN)) {
            cairn_flecs_list_columns(self, owner, &columns);
        }
        for (size_t j = 0; status == CAIRN_OK && j < columns.count; j++) {
            const cairn_column *column = &columns.items[j];
            if (!is_mention(column, named, lifted != NULL)) {
                continue;
            }
            if (lifted) {
                PUSH(lifted, (entry){ENTRY_REMOVED, owner,
                                     .as.part = cairn_flecs_keep_part(self, owner, column, false)});
            }
            status = cairn_flecs_remove_part(self, owner, column, error);
        }
    }
    FREE_LIST(&owners);
    FREE_LIST(&columns);
    return status;
}

static cairn_status remove_parts(void *world, const cairn_entity *entities, size_t count,
                                 const cairn_column *columns, size_t column_count,
                                 cairn_error *error) {
    adapter *self = world;
    TRY(cairn_flecs_require_open(self, error));
    for (size_t i = 0; i < count; i++) {
        TRY(cairn_flecs_require_changeable(self, entities[i], error));
        for (size_t j = 0; j < column_count; j++) {
            cairn_column column = columns[j];
            cairn_part part = column.part;
            if (!is_alive(self->world, part.component) ||
                (part.target && !is_alive(self->world, part.target))) {
                return FAIL(error, CAIRN_ERROR_ARGUMENT, NOWHERE, "the part is not alive");
            }
            /* The caller need not know the type, but the entry does. */
            cairn_column found;
            if (column.mark == CAIRN_MARK_NONE &&
                cairn_flecs_column_of(self, id_of_part(part), &found)) {
                column.type = found.type;
            }
            TRY(is_programs_trait(self, entities[i], &column)
                    ? CAIRN_OK
                    : cairn_flecs_remove_part(self, entities[i], &column, error));
        }
    }
    return CAIRN_OK;
}

/* ---- Adding ---- */

static cairn_status remove_rival(adapter *self, ecs_entity_t entity, const cairn_column *column,
                                 cairn_error *error) {
    ecs_entity_t first = column->part.component;
    ecs_entity_t rival = ecs_id_get_flags(self->world, ecs_pair(first, EcsWildcard))
                             ? ecs_get_target(self->world, entity, first, 0)
                             : 0;
    cairn_column held;
    if (!rival || rival == column->part.target) {
        return CAIRN_OK;
    }
    (void)cairn_flecs_column_of(self, ecs_pair(first, rival), &held);
    return cairn_flecs_remove_part(self, entity, &held, error);
}

static bool has_rivals(const adapter *self, const cairn_column *column) {
    return column->part.target && column->mark == CAIRN_MARK_NONE &&
           ecs_owns_id(self->world, column->part.component, EcsExclusive);
}

/* Whether it is added with others, by a move to another table. */
static bool goes_in_table(const adapter *self, const cairn_column *column) {
    return column->mark != CAIRN_MARK_OFF && !cairn_flecs_is_trait(column) &&
           !is_in_side_storage(self, column) && !is_tag(column, ecs_id(EcsParent)) &&
           !is_tag(column, ecs_id(EcsComponent)) && !is_tag(column, EcsOrderedChildren);
}

static void add_by_itself(adapter *self, ecs_entity_t entity, const cairn_column *column) {
    ecs_world_t *world = self->world;
    record *item = record_at(self, entity);
    if (is_tag(column, ecs_id(EcsParent))) {
        cairn_flecs_change_storage(self, entity, true);
    } else if (column->mark == CAIRN_MARK_OFF) {
        ecs_enable_id(world, entity, stored_id(column), false);
    } else if (is_tag(column, ecs_id(EcsComponent))) {
        (void)ecs_struct_init(world, &(ecs_struct_desc_t){.entity = entity});
    } else if (is_tag(column, EcsOrderedChildren)) {
        set_flag(item, RECORD_DISORDERED, true);
        cairn_flecs_prepare_order(self, entity);
        ecs_add_id(world, entity, EcsOrderedChildren);
    } else {
        set_flag(item, RECORD_SIDE_PARTS, true);
        ecs_add_id(world, entity, stored_id(column));
    }
}

/* Does all that comes before the entities move. */
static cairn_status prepare_column(adapter *self, const ecs_entity_t *entities, size_t count,
                                   const cairn_column *column, cairn_error *error) {
    bool is_exclusive = has_rivals(self, column);
    bool is_trait = cairn_flecs_is_trait(column);
    notice_rule(self, column);
    for (size_t i = 0; i < count; i++) {
        ecs_entity_t entity = entities[i];
        if ((!is_exclusive && !is_trait && !cairn_flecs_logs_parts(self, entity)) ||
            !ecs_is_alive(self->world, entity) || is_tag(column, ecs_id(EcsParent))) {
            continue;
        }
        TRY(is_exclusive ? remove_rival(self, entity, column, error) : CAIRN_OK);
        bool is_there = has_part(self, entity, column);
        if (is_trait) {
            TRY(is_there ? CAIRN_OK : change_trait(self, entity, column, true, error));
        } else if (!is_there || column->type) {
            log_part(self, is_there ? ENTRY_CHANGED : ENTRY_ADDED, entity, column);
        }
    }
    return CAIRN_OK;
}

static void announce_later(adapter *self, const ecs_entity_t *entities, size_t count,
                           const cairn_column *column) {
    transaction *open = self->open;
    /* Setting a template's props would make its children again. */
    if (is_template(self, column->type)) {
        return;
    }
    bool is_replaced =
        ecs_get_type_info(self->world, column->type)->hooks.on_replace && !open->is_undoing;
    for (size_t i = 0; i < count; i++) {
        entry old = {ENTRY_CHANGED, entities[i], .as.part = {{{0}}}};
        if (is_replaced && ecs_is_alive(self->world, entities[i])) {
            old.as.part = cairn_flecs_keep_part(self, entities[i], column, false);
        }
        if (old.as.part.value) {
            PUSH(&open->replaced, old);
        } else {
            PUSH(&open->sets, (announcement){entities[i], stored_id(column)});
        }
    }
}

cairn_status cairn_flecs_add_parts(adapter *self, const ecs_entity_t *entities, size_t count,
                                   const cairn_column *columns, size_t column_count,
                                   cairn_error *error) {
    for (size_t i = 0; i < count; i++) {
        cairn_flecs_touch(self, entities[i]);
    }
    for (size_t i = 0; i < column_count; i++) {
        TRY(prepare_column(self, entities, count, &columns[i], error));
    }
    entity_list ids = {0};
    for (size_t i = 0; i < column_count; i++) {
        if (goes_in_table(self, &columns[i])) {
            PUSH(&ids, stored_id(&columns[i]));
        }
    }
    cairn_flecs_sort_ids(&ids);
    cairn_flecs_add_literally(self, entities, count, &ids);
    FREE_LIST(&ids);
    for (const cairn_column *column = columns; column < columns + column_count; column++) {
        bool is_alone = !goes_in_table(self, column) && !cairn_flecs_is_trait(column);
        for (size_t i = 0; is_alone && i < count; i++) {
            if (ecs_is_alive(self->world, entities[i]) && !has_part(self, entities[i], column)) {
                add_by_itself(self, entities[i], column);
            }
        }
        if (column->type) {
            announce_later(self, entities, count, column);
        }
    }
    return CAIRN_OK;
}

/* ---- Writing ---- */

static cairn_status fill_runs(adapter *self, cairn_batch request, cairn_batch_fn *fill,
                              void *context, column_list *columns, cairn_error *error) {
    for (size_t done = 0; done < request.count;) {
        const ecs_entity_t *entities = request.entities + done;
        bool is_even = true;
        bool is_whole = ecs_is_alive(self->world, *entities);
        columns->count = 0;
        for (size_t i = 0; is_whole && i < request.column_count; i++) {
            cairn_column column = request.columns[i];
            column = (cairn_column){.part = column.part, .mark = column.mark, .type = column.type};
            is_whole = !column.type || cairn_flecs_find_value(self, *entities, &column);
            is_even &= !column.is_indirect;
            PUSH(columns, column);
        }
        if (!is_whole) {
            return FAIL(error, CAIRN_ERROR_STATE, at(self, *entities, 0),
                        "a hook or an observer has deleted the entity, or removed a part, while "
                        "it was being written");
        }
        size_t count = is_even ? cairn_flecs_run_length(self, entities, request.count - done) : 1;
        TRY(fill(context, &(cairn_batch){entities, count, columns->items, columns->count, 0}));
        done += count;
    }
    return CAIRN_OK;
}

/* No snapshot holds an excluded part, so one that `With` promises has to come with its owner. */
static cairn_status add_companions(adapter *self, const cairn_entity *entities, size_t count,
                                   const cairn_column *column, cairn_error *error) {
    const ecs_world_t *world = self->world;
    if (column->mark != CAIRN_MARK_NONE || column->part.target || self->open->is_rewinding) {
        return CAIRN_OK;
    }
    ecs_entity_t owner = column->part.component;
    ecs_entity_t with = 0;
    entity_list lacking = {0};
    cairn_status status = CAIRN_OK;
    for (int32_t i = 0; status == CAIRN_OK && (with = ecs_get_target(world, owner, EcsWith, i));
         i++) {
        bool is_excluded =
            ecs_owns_pair(world, with, self->known.sync, self->known.modes[CAIRN_SYNC_EPHEMERAL]);
        lacking.count = 0;
        for (size_t j = 0; is_excluded && j < count; j++) {
            if (ecs_is_alive(world, entities[j]) && !ecs_owns_id(world, entities[j], owner) &&
                !ecs_owns_id(world, entities[j], with)) {
                PUSH(&lacking, entities[j]);
            }
        }
        /* It has no type here, since it is added and not set. */
        cairn_column companion = {.part = {with, 0}};
        if (lacking.count) {
            status =
                cairn_flecs_add_parts(self, lacking.items, lacking.count, &companion, 1, error);
        }
    }
    FREE_LIST(&lacking);
    return status;
}

static cairn_status add_checked(adapter *self, const cairn_entity *entities, size_t count,
                                const cairn_column *columns, size_t column_count,
                                cairn_error *error) {
    TRY(cairn_flecs_require_open(self, error));
    for (size_t i = 0; i < count; i++) {
        TRY(cairn_flecs_require_changeable(self, entities[i], error));
    }
    column_list others = {0};
    cairn_status status = CAIRN_OK;
    /* Traits come first, since they decide what the other parts are. */
    for (size_t i = 0; status == CAIRN_OK && i < column_count; i++) {
        bool is_trait = cairn_flecs_is_trait(&columns[i]);
        for (size_t j = 0; status == CAIRN_OK && is_trait && j < count; j++) {
            status = cairn_flecs_check_part(self, &entities[j], 1, &columns[i], error);
            if (status == CAIRN_OK && !is_programs_trait(self, entities[j], &columns[i])) {
                status = cairn_flecs_add_parts(self, &entities[j], 1, &columns[i], 1, error);
            }
        }
        if (!is_trait) {
            PUSH(&others, columns[i]);
        }
    }
    for (size_t i = 0; status == CAIRN_OK && i < others.count; i++) {
        status = cairn_flecs_check_part(self, entities, count, &others.items[i], error);
    }
    for (size_t i = 0; status == CAIRN_OK && i < others.count; i++) {
        status = add_companions(self, entities, count, &others.items[i], error);
    }
    if (status == CAIRN_OK && others.count) {
        status = cairn_flecs_add_parts(self, entities, count, others.items, others.count, error);
    }
    FREE_LIST(&others);
    return status;
}

static cairn_status write_parts(void *world, const cairn_entity *entities, size_t count,
                                const cairn_column *columns, size_t column_count,
                                cairn_batch_fn *fill, void *context, cairn_error *error) {
    adapter *self = world;
    TRY(add_checked(self, entities, count, columns, column_count, error));
    if (!fill) {
        return CAIRN_OK;
    }
    column_list found = {0};
    self->visit_depth++;
    cairn_status status = fill_runs(self, (cairn_batch){entities, count, columns, column_count, 0},
                                    fill, context, &found, error);
    self->visit_depth--;
    FREE_LIST(&found);
    return status;
}

/* ---- Editing ---- */

static bool is_listed(const column_list *columns, const cairn_column *wanted) {
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->items[i].mark == wanted->mark &&
            id_of_part(columns->items[i].part) == id_of_part(wanted->part)) {
            return true;
        }
    }
    return false;
}

static cairn_status add(void *world, cairn_entity entity, cairn_part part, cairn_error *error) {
    adapter *self = world;
    cairn_column column = {.part = part};
    TRY(cairn_flecs_require_open(self, error));
    TRY(cairn_flecs_require_changeable(self, entity, error));
    if (is_alive(self->world, part.component) &&
        (!part.target || is_alive(self->world, part.target))) {
        (void)cairn_flecs_column_of(self, id_of_part(part), &column);
    }
    if (cairn_flecs_is_trait(&column)) {
        return add_checked(self, &entity, 1, &column, 1, error);
    }
    TRY(cairn_flecs_check_part(self, &entity, 1, &column, error));
    cairn_flecs_touch(self, entity);
    notice_rule(self, &column);
    TRY(has_rivals(self, &column) ? remove_rival(self, entity, &column, error) : CAIRN_OK);
    if (column.type && has_part(self, entity, &column)) {
        entry old = {ENTRY_CHANGED, entity,
                     .as.part = cairn_flecs_keep_part(self, entity, &column, false)};
        cairn_flecs_log(self, old);
    }
    column_list before = {0};
    column_list after = {0};
    set_flag(record_at(self, entity), RECORD_SIDE_PARTS, self->side_traits.count != 0);
    cairn_flecs_list_columns(self, entity, &before);
    ecs_add_id(self->world, entity, id_of_part(part));
    if (ecs_is_alive(self->world, entity)) {
        cairn_flecs_list_columns(self, entity, &after);
    }
    for (size_t i = 0; i < after.count; i++) {
        if (!is_listed(&before, &after.items[i])) {
            log_part(self, ENTRY_ADDED, entity, &after.items[i]);
        }
    }
    FREE_LIST(&before);
    FREE_LIST(&after);
    return CAIRN_OK;
}

void cairn_flecs_offer_parts(cairn_host *host) {
    host->write = write_parts;
    host->remove = remove_parts;
    host->add = add;
}
