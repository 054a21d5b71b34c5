/* The host functions that make, move and delete entities. */
#include "ids.h"
#include "journal.h"

/* ---- Moving ---- */

position cairn_flecs_position(adapter *self, ecs_entity_t entity) {
    const record *item = record_at(self, entity);
    const char *name = ecs_get_name(self->world, entity);
    return (position){.id = item->id,
                      .parent = ecs_get_parent(self->world, entity),
                      .name = name ? ecs_os_strdup(name) : NULL,
                      .previous =
                          item->flags & RECORD_LINKED ? cairn_flecs_previous(self, item) : 0,
                      .origin = item->origin,
                      .is_flat = ecs_owns(self->world, entity, EcsParent)};
}

static void log_position(adapter *self, entry_kind kind, ecs_entity_t entity) {
    cairn_flecs_log(self, (entry){kind, entity, .as.position = cairn_flecs_position(self, entity)});
}

static void touch_family(adapter *self, ecs_entity_t parent) {
    if (parent) {
        cairn_flecs_touch(self, parent);
        set_flag(record_at(self, parent), RECORD_DISORDERED, true);
    }
}

/* Flecs may leave an orphan in its old parent's order, but not a child that has a new parent. */
static void orphan(adapter *self, ecs_entity_t entity) {
    ecs_world_t *world = self->world;
    ecs_entity_t parent = ecs_get_parent(world, entity);
    if (parent && (ecs_id_get_flags(world, ecs_childof(parent)) & EcsIdOrderedChildren)) {
        ecs_add_pair(world, entity, EcsChildOf, self->keepers.home);
    }
    ecs_remove_pair(world, entity, EcsChildOf, EcsWildcard);
}

static void set_parent(adapter *self, ecs_entity_t entity, ecs_entity_t parent, bool is_flat) {
    ecs_world_t *world = self->world;
    entity_list plain = {0};
    if (is_flat) {
        cairn_flecs_prepare_order(self, parent);
    }
    if (parent && ecs_owns_id(world, parent, EcsPrefab) && !ecs_owns_id(world, entity, EcsPrefab)) {
        cairn_flecs_list_non_prefabs(self, entity, &plain);
    }
    if (!is_flat && ecs_owns(world, entity, EcsParent)) {
        ecs_remove(world, entity, EcsParent);
    } else if ((is_flat || !parent) && !ecs_owns(world, entity, EcsParent)) {
        orphan(self, entity);
    }
    if (is_flat) {
        ecs_set(world, entity, EcsParent, {parent});
    } else if (parent) {
        ecs_add_pair(world, entity, EcsChildOf, parent);
    }
    cairn_flecs_take_prefab_tags(self, &plain);
}

static void move_in_flecs(adapter *self, ecs_entity_t entity, const position *to) {
    ecs_world_t *world = self->world;
    const char *name = ecs_get_name(world, entity);
    ecs_entity_t parent = ecs_get_parent(world, entity);
    bool changes_storage = to->is_flat != ecs_owns(world, entity, EcsParent);
    if (parent != to->parent || changes_storage) {
        /* On its way it must not take a name that some other entity has. */
        if (name && (changes_storage || !is_same_text(name, to->name))) {
            (void)ecs_set_name(world, entity, NULL);
        }
        set_parent(self, entity, to->parent, to->is_flat);
    }
    if (ecs_is_alive(world, entity) && !is_same_text(ecs_get_name(world, entity), to->name)) {
        (void)ecs_set_name(world, entity, to->name);
    }
}

static void link_at(adapter *self, record *item, const position *to) {
    const record *previous = record_at(self, to->previous);
    cairn_flecs_unlink(self, item);
    set_flag(item, RECORD_FLAT, to->is_flat);
    set_flag(item, RECORD_NAMED, to->name != NULL);
    item->parent = (uint32_t)to->parent;
    if (item->flags & (RECORD_DOOMED | RECORD_HIDDEN)) {
        return;
    }
    if (!to->previous || (previous->parent == item->parent && (previous->flags & RECORD_LINKED))) {
        cairn_flecs_link_after(self, item, to->parent, to->previous);
    } else {
        cairn_flecs_link_last(self, item, to->parent);
    }
}

void cairn_flecs_move(adapter *self, ecs_entity_t entity, const position *to) {
    record *item = record_at(self, entity);
    if (to->parent && !ecs_is_alive(self->world, to->parent)) {
        return;
    }
    cairn_flecs_touch(self, entity);
    touch_family(self, ecs_get_parent(self->world, entity));
    touch_family(self, to->parent);
    self->type_epoch +=
        ((record_at(self, item->parent)->flags | record_at(self, to->parent)->flags | item->flags) &
         RECORD_COMPONENT) != 0;
    move_in_flecs(self, entity, to);
    link_at(self, item, to);
    item->origin = to->origin;
    item->table = NULL;
    if (!(item->flags & RECORD_DOOMED) && ecs_is_alive(self->world, entity)) {
        cairn_flecs_assign_id(self, item, &to->id);
        cairn_flecs_fill_id(self, item);
    }
}

void cairn_flecs_change_storage(adapter *self, ecs_entity_t entity, bool is_flat) {
    position to = cairn_flecs_position(self, entity);
    if (to.parent) {
        log_position(self, ENTRY_PLACED, entity);
        to.is_flat = is_flat;
        cairn_flecs_move(self, entity, &to);
    }
    ecs_os_free(to.name);
}

void cairn_flecs_move_after(adapter *self, ecs_entity_t entity, uint32_t previous) {
    record *item = record_at(self, entity);
    if (!(item->flags & RECORD_LINKED) || previous == (uint32_t)entity ||
        previous == cairn_flecs_previous(self, item)) {
        return;
    }
    ecs_entity_t parent = record_at(self, item->parent)->entity;
    log_position(self, ENTRY_PLACED, entity);
    cairn_flecs_note(self, entity, false);
    touch_family(self, parent);
    cairn_flecs_unlink(self, item);
    cairn_flecs_link_after(self, item, parent, previous);
}

static uint32_t last_child(adapter *self, ecs_entity_t parent) {
    uint32_t first = record_at(self, parent)->first_child;
    return first ? record_at(self, first)->previous : 0;
}

/* ---- Checking ---- */

static bool is_handle(const char *name) {
    return name[0] == '#' && name[1] && strspn(name + 1, "0123456789") == strlen(name + 1);
}

/* A doomed entity gives up its name. `entity` is zero for one that is yet to be made. */
static cairn_status make_room(adapter *self, ecs_entity_t entity, const cairn_entity_info *info,
                              cairn_error *error) {
    if (info->parent && !cairn_flecs_living(self, info->parent)) {
        return FAIL(error, CAIRN_ERROR_ARGUMENT, NOWHERE, "the parent is not alive");
    }
    size_t depth = 1;
    for (ecs_entity_t above = info->parent; above; above = ecs_get_parent(self->world, above)) {
        if (above == entity) {
            return FAIL(error, CAIRN_ERROR_ARGUMENT, at(self, entity, 0),
                        "it cannot be moved below itself");
        }
        if (++depth > FLECS_DAG_DEPTH_MAX) {
            return FAIL(error, CAIRN_ERROR_LIMIT, at(self, info->parent, 0),
                        "a hierarchy in Flecs is at most %d deep", FLECS_DAG_DEPTH_MAX);
        }
    }
    if (info->name && (!info->name[0] || is_handle(info->name))) {
        return FAIL(error, CAIRN_ERROR_ARGUMENT, at(self, info->parent, 0),
                    "Flecs does not take the name '%s'", info->name);
    }
    ecs_entity_t holder = cairn_flecs_child(self->world, info->parent, info->name);
    if (!holder || holder == entity) {
        return CAIRN_OK;
    }
    if (cairn_flecs_living(self, holder)) {
        return FAIL(error, CAIRN_ERROR_EXISTS, at(self, holder, 0), "the name is taken");
    }
    log_position(self, ENTRY_PLACED, holder);
    (void)ecs_set_name(self->world, holder, NULL);
    return CAIRN_OK;
}

/* Removes the parts that have made one of the program's entities content. */
static cairn_status remove_state(adapter *self, ecs_entity_t entity, cairn_error *error) {
    bool is_type = cairn_flecs_has_values(self, entity);
    column_list columns = {0};
    cairn_flecs_list_columns(self, entity, &columns);
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; status == CAIRN_OK && i < columns.count; i++) {
        ecs_entity_t first = columns.items[i].part.component;
        if (is_type ? first == entity : first == EcsIsA || !cairn_flecs_is_built_in(self, first)) {
            status = cairn_flecs_remove_part(self, entity, &columns.items[i], error);
        }
    }
    FREE_LIST(&columns);
    return status;
}

static cairn_status place_entity(void *world, cairn_entity entity, const cairn_entity_info *info,
                                 cairn_error *error) {
    adapter *self = world;
    TRY(cairn_flecs_require_open(self, error));
    TRY(cairn_flecs_require_changeable(self, entity, error));
    ecs_entity_t holder = cairn_flecs_find_id(self, &info->id);
    if (is_no_id(&info->id) || (holder && holder != entity)) {
        return FAIL(error, holder ? CAIRN_ERROR_EXISTS : CAIRN_ERROR_ARGUMENT, at(self, entity, 0),
                    "its new id is %s", holder ? "taken" : "all zero");
    }
    TRY(make_room(self, entity, info, error));
    position from = cairn_flecs_position(self, entity);
    position to = {.id = info->id,
                   .parent = info->parent,
                   .name = info->name ? ecs_os_strdup(info->name) : NULL,
                   .previous =
                       from.parent == info->parent ? from.previous : last_child(self, info->parent),
                   .origin = (uint8_t)info->origin};
    to.is_flat = to.parent &&
                 (from.parent ? from.is_flat : cairn_flecs_should_be_flat(self, &to.id, to.parent));
    cairn_flecs_log(self, (entry){ENTRY_PLACED, entity, .as.position = from});
    cairn_flecs_move(self, entity, &to);
    ecs_os_free(to.name);
    record *item = record_at(self, entity);
    if (from.origin != CAIRN_ORIGIN_CONTENT || to.origin == CAIRN_ORIGIN_CONTENT ||
        !cairn_flecs_is_registered(self, item)) {
        return CAIRN_OK;
    }
    /* It is spared for the program's sake, and is content again once that gives it some state. */
    set_flag(item, RECORD_PROGRAMS, true);
    return self->open->is_rewinding && to.origin == CAIRN_ORIGIN_OUTSIDE
               ? remove_state(self, entity, error)
               : CAIRN_OK;
}

static cairn_status reorder(void *world, cairn_entity parent, const cairn_entity *children,
                            size_t count, cairn_error *error) {
    adapter *self = world;
    TRY(cairn_flecs_require_open(self, error));
    for (size_t i = 0; i < count; i++) {
        if (!cairn_flecs_living(self, children[i]) ||
            ecs_get_parent(self->world, children[i]) != parent) {
            return FAIL(error, CAIRN_ERROR_ARGUMENT, at(self, children[i], 0),
                        "it is not a child of the entity whose children are ordered");
        }
        cairn_flecs_move_after(self, children[i], last_child(self, parent));
    }
    return CAIRN_OK;
}

/* ---- Deleting ---- */

static cairn_status doom(adapter *self, ecs_entity_t entity, cairn_error *error) {
    TRY(cairn_flecs_require_changeable(self, entity, error));
    record *item = record_at(self, entity);
    if (item->first_child) {
        return FAIL(error, CAIRN_ERROR_ARGUMENT, at(self, entity, 0),
                    "it has children, so it cannot be deleted yet");
    }
    if (cairn_flecs_is_queried(self, entity)) {
        return FAIL(error, CAIRN_ERROR_STATE, at(self, entity, 0),
                    "a query, a system or an observer names it, so Flecs cannot delete it");
    }
    cairn_flecs_touch(self, entity);
    cairn_flecs_touch(self, ecs_get_parent(self->world, entity));
    TRY(cairn_flecs_remove_mentions(self, entity, NULL, error));
    if (!ecs_is_alive(self->world, entity)) {
        return CAIRN_OK;
    }
    log_position(self, ENTRY_DOOMED, entity);
    self->type_epoch +=
        ((record_at(self, item->parent)->flags | item->flags) & RECORD_COMPONENT) != 0;
    cairn_flecs_unlink(self, item);
    cairn_flecs_withdraw_id(self, item);
    set_flag(item, RECORD_DOOMED, true);
    PUSH(&self->open->doomed, entity);
    return CAIRN_OK;
}

static cairn_status destroy(void *world, const cairn_entity *entities, size_t count,
                            cairn_error *error) {
    TRY(cairn_flecs_require_open(world, error));
    for (size_t i = 0; i < count; i++) {
        TRY(doom(world, entities[i], error));
    }
    return CAIRN_OK;
}

void cairn_flecs_delete_doomed(adapter *self, ecs_entity_t entity) {
    entity_list children = {0};
    cairn_flecs_list_children(self->world, entity, &children);
    for (size_t i = 0; i < children.count; i++) {
        if (record_at(self, children.items[i])->flags & RECORD_DOOMED) {
            cairn_flecs_delete_doomed(self, children.items[i]);
        }
    }
    FREE_LIST(&children);
    column_list columns = {0};
    if (cairn_flecs_logs_parts(self, entity)) {
        cairn_flecs_list_columns(self, entity, &columns);
    }
    for (size_t i = 0; i < columns.count; i++) {
        cairn_flecs_log(self, (entry){ENTRY_REMOVED, entity,
                                      .as.part = cairn_flecs_keep_part(self, entity,
                                                                       &columns.items[i], false)});
    }
    FREE_LIST(&columns);
    log_position(self, ENTRY_DELETED, entity);
    cairn_flecs_delete(self, entity);
}

void cairn_flecs_undelete(adapter *self, ecs_entity_t entity, const position *was) {
    if (!cairn_flecs_reclaim_index(self, entity)) {
        ecs_make_alive(self->world, entity);
        *record_at(self, entity) =
            (record){.entity = entity, .id = was->id, .flags = RECORD_DOOMED};
        cairn_flecs_move(self, entity, was);
    }
}

/* ---- Making ---- */

static bool holds_type(adapter *self, ecs_entity_t entity) {
    entity_list children = {0};
    cairn_flecs_list_children(self->world, entity, &children);
    bool holds = (record_at(self, entity)->flags & RECORD_COMPONENT) != 0;
    for (size_t i = 0; !holds && i < children.count; i++) {
        holds = holds_type(self, children.items[i]);
    }
    FREE_LIST(&children);
    return holds;
}

static ecs_entity_t take_handle(adapter *self, ecs_entity_t wanted) {
    ecs_world_t *world = self->world;
    bool is_possible = (uint32_t)wanted && wanted >> 32 <= UINT16_MAX;
    ecs_entity_t holder = is_possible ? cairn_flecs_reclaim_index(self, wanted) : 0;
    if (holder && (record_at(self, holder)->flags & RECORD_DOOMED) && !holds_type(self, holder)) {
        cairn_flecs_delete_doomed(self, holder);
        holder = cairn_flecs_reclaim_index(self, wanted);
    }
    if (holder || !is_possible) {
        return ecs_new(world);
    }
    ecs_make_alive(world, wanted);
    return wanted;
}

static cairn_status make(adapter *self, const cairn_entity_info *info, ecs_entity_t *entity,
                         cairn_error *error) {
    transaction *open = self->open;
    TRY(make_room(self, 0, info, error));
    cairn_flecs_touch(self, 0);
    *entity = take_handle(self, *entity);
    if (!open->entries.count || open->entries.items[open->entries.count - 1].kind != ENTRY_MADE) {
        cairn_flecs_log(self, (entry){ENTRY_MADE, 0, .as.first_fresh = open->fresh.count});
    }
    PUSH(&open->fresh, *entity);
    record *item = record_at(self, *entity);
    if (item->entity) {
        cairn_flecs_retire(self, item);
    }
    *item = (record){.entity = *entity, .flags = RECORD_FRESH};
    position to = {.id = is_no_id(&info->id) ? cairn_flecs_next_id(self, info->origin) : info->id,
                   .parent = info->parent,
                   .name = info->name ? ecs_os_strdup(info->name) : NULL,
                   .previous = last_child(self, info->parent),
                   .origin = (uint8_t)info->origin};
    to.is_flat = to.parent && cairn_flecs_should_be_flat(self, &to.id, to.parent);
    /* So that an observer which asks finds it, and it gets no second id. */
    item->id = to.id;
    cairn_flecs_move(self, *entity, &to);
    ecs_os_free(to.name);
    if (info->origin == CAIRN_ORIGIN_LOCAL) {
        ecs_add_id(self->world, *entity, self->known.local);
    }
    return CAIRN_OK;
}

static cairn_status create(void *world, const cairn_entity_info *infos, size_t count,
                           cairn_entity *entities, cairn_error *error) {
    TRY(cairn_flecs_require_open(world, error));
    for (size_t i = 0; i < count; i++) {
        TRY(make(world, &infos[i], &entities[i], error));
    }
    return CAIRN_OK;
}

cairn_status cairn_flecs_ensure_child(adapter *self, ecs_entity_t parent, const char *name,
                                      cairn_origin origin, ecs_entity_t *child,
                                      cairn_error *error) {
    *child = cairn_flecs_child(self->world, parent, name);
    if (cairn_flecs_living(self, *child) || (*child && self->open->is_undoing)) {
        return CAIRN_OK;
    }
    *child = 0;
    cairn_entity_info info = {cairn_flecs_derive_id(self, parent, name), parent, name,
                              .origin = origin};
    return make(self, &info, child, error);
}

static cairn_status spawn(void *world, cairn_entity parent, const char *name, cairn_entity *entity,
                          cairn_error *error) {
    adapter *self = world;
    TRY(cairn_flecs_require_open(self, error));
    const record *above = cairn_flecs_living(self, parent);
    bool is_local = above && above->origin == CAIRN_ORIGIN_LOCAL;
    cairn_entity_info info = {.parent = parent,
                              .name = name,
                              .origin = is_local ? CAIRN_ORIGIN_LOCAL : CAIRN_ORIGIN_CONTENT};
    *entity = 0;
    TRY(make(self, &info, entity, error));
    if (above && ecs_owns_id(self->world, parent, EcsPrefab)) {
        ecs_add_id(self->world, *entity, EcsPrefab);
    }
    /* It is content, and must still be so in the world that loads it. */
    if (self->desc.tag && !is_local && !(above && (above->flags & RECORD_TAGGED))) {
        ecs_add_id(self->world, *entity, self->desc.tag);
    }
    return CAIRN_OK;
}

void cairn_flecs_offer_entities(cairn_host *host) {
    host->create = create;
    host->place = place_entity;
    host->reorder = reorder;
    host->destroy = destroy;
    host->spawn = spawn;
}
