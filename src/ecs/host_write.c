/* The host functions that change the built-in world. */
#include "ecs/call.h"
#include "ecs/cell.h"
#include "ecs/deletion.h"
#include "ecs/entity.h"
#include "ecs/failure.h"
#include "ecs/hierarchy.h"
#include "ecs/host.h"
#include "ecs/id_component.h"
#include "ecs/ids.h"
#include "ecs/side.h"
#include "ecs/store.h"
#include "ecs/traits.h"

static cairn_status begin(void *world, cairn_error *error) {
    return cairn_failure_export(world, cairn_world_begin(world), error);
}

static void end(void *world, bool keep) {
    cairn_world_end(world, keep);
}

static cairn_status start_call(cairn_world *world, const char *name) {
    CAIRN_TRY(cairn_call_begin(world, name));
    if (!world->journal.is_open) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_STATE,
                          "the host can write only between begin and end");
    }
    return CAIRN_OK;
}

/* ---- Entities ---- */

static cairn_status create_all(cairn_world *world, const cairn_entity_info *infos, size_t count,
                               cairn_entity *entities) {
    CAIRN_TRY(start_call(world, "the host's create"));
    for (size_t i = 0; i < count; i++) {
        const cairn_entity_info *info = &infos[i];
        CAIRN_TRY(cairn_require_parent(world, info->parent));
        cairn_id id = info->id;
        CAIRN_TRY(cairn_id_is_none(&id) ? cairn_ids_next_for(world, info->origin, &id) : CAIRN_OK);
        cairn_spawn_desc desc = {cairn_index_of(info->parent), cairn_text(info->name), &id,
                                 info->origin};
        uint32_t entity = 0;
        CAIRN_TRY(entities[i]
                      ? cairn_spawn_again(world, &desc, entities[i], info->layout != NULL, &entity)
                      : cairn_spawn(world, &desc, &entity));
        CAIRN_TRY(cairn_traits_tag_local(world, entity));
        entities[i] = cairn_handle_of(world, entity);
        CAIRN_TRY(world->ids.component ? cairn_id_component_fill(world, entity) : CAIRN_OK);
    }
    return CAIRN_OK;
}

static cairn_status create(void *world, const cairn_entity_info *infos, size_t count,
                           cairn_entity *entities, cairn_error *error) {
    return cairn_failure_export(world, create_all(world, infos, count, entities), error);
}

static cairn_status place_one(cairn_world *world, cairn_entity entity,
                              const cairn_entity_info *info) {
    CAIRN_TRY(start_call(world, "the host's place"));
    CAIRN_TRY(cairn_require_parent(world, info->parent));
    CAIRN_TRY(cairn_entity_set_id(world, entity, &info->id));
    uint32_t index = cairn_index_of(entity);
    CAIRN_TRY(cairn_hierarchy_place(world, index, cairn_index_of(info->parent), info->name));
    /* A save holds a program's type for its singleton, so the type is content no longer than that.
     */
    cairn_type *type = cairn_type_of(world, index);
    if (type && type->is_registered && cairn_origin_of(world, index) != CAIRN_ORIGIN_CONTENT) {
        type->was_outside = true;
    }
    CAIRN_TRY(cairn_set_origin(world, index, info->origin));
    return cairn_id_component_fill(world, index);
}

static cairn_status place(void *world, cairn_entity entity, const cairn_entity_info *info,
                          cairn_error *error) {
    return cairn_failure_export(world, place_one(world, entity, info), error);
}

/* Whether these are the parent's last children already, as they are when just made in order. */
static bool are_last_children(const cairn_world *world, uint32_t parent,
                              const cairn_entity *children, size_t count) {
    uint32_t next = 0;
    for (size_t i = count; i-- > 0;) {
        uint32_t child = cairn_index_of(children[i]);
        if (!cairn_is_alive(world, children[i]) || cairn_parent_of(world, child) != parent ||
            world->entities.nodes[child].next != next) {
            return false;
        }
        next = child;
    }
    return true;
}

static cairn_status reorder_all(cairn_world *world, cairn_entity parent,
                                const cairn_entity *children, size_t count) {
    CAIRN_TRY(start_call(world, "the host's reorder"));
    CAIRN_TRY(cairn_require_parent(world, parent));
    if (are_last_children(world, cairn_index_of(parent), children, count)) {
        return CAIRN_OK;
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(cairn_require_alive(world, children[i], "child"));
        uint32_t child = cairn_index_of(children[i]);
        if (cairn_parent_of(world, child) != cairn_index_of(parent)) {
            return CAIRN_WORLD_FAIL(world, child, 0, CAIRN_ERROR_ARGUMENT,
                                    "it is not a child of the entity whose children are ordered");
        }
        CAIRN_TRY(cairn_hierarchy_reorder(world, child, 0));
    }
    return CAIRN_OK;
}

static cairn_status reorder(void *world, cairn_entity parent, const cairn_entity *children,
                            size_t count, cairn_error *error) {
    return cairn_failure_export(world, reorder_all(world, parent, children, count), error);
}

static cairn_status declare(void *world, cairn_entity entity, const cairn_layout *layout,
                            cairn_error *error) {
    return cairn_failure_export(world, cairn_type_declare(world, entity, layout), error);
}

static cairn_status redescribe(void *world, cairn_entity type, const cairn_layout *layout,
                               cairn_error *error) {
    CAIRN_TRY(cairn_failure_export(world, start_call(world, "the host's redescribe"), error));
    return cairn_failure_export(world, cairn_type_redescribe(world, type, layout), error);
}

static cairn_status destroy(void *world, const cairn_entity *entities, size_t count,
                            cairn_error *error) {
    CAIRN_TRY(cairn_failure_export(world, start_call(world, "the host's destroy"), error));
    return cairn_failure_export(world, cairn_delete_literally(world, entities, count), error);
}

/* ---- Parts ---- */

static bool type_is_possible(const cairn_world *world, const cairn_column *column) {
    bool is_marked = column->mark != CAIRN_MARK_NONE;
    if (!column->type) {
        return is_marked || column->part.target ||
               !cairn_type_layout(world, column->part.component);
    }
    return !is_marked && cairn_type_layout(world, column->type) &&
           (column->type == column->part.component || column->type == column->part.target);
}

static cairn_status check_column(cairn_world *world, const cairn_column *column) {
    CAIRN_TRY(cairn_require_part(world, column->part));
    cairn_part_key key = cairn_key_of_column(column);
    if ((unsigned)column->mark > CAIRN_MARK_OFF || !type_is_possible(world, column)) {
        return CAIRN_WORLD_FAIL(world, 0, key, CAIRN_ERROR_LAYOUT, "%s",
                                column->type ? "it cannot have a value of that type"
                                             : "it is a type, so it cannot be a tag");
    }
    const cairn_part_use *use = cairn_part_map_get(&world->tables.uses, key);
    if (use && use->type != cairn_type_of(world, cairn_index_of(column->type)) &&
        cairn_tables_drop_part(world, key)) {
        return CAIRN_WORLD_FAIL(world, 0, key, CAIRN_ERROR_LAYOUT,
                                "the pair is in use with a different type");
    }
    return CAIRN_OK;
}

static cairn_typed_key typed_key_of(const cairn_world *world, const cairn_column *column) {
    return (cairn_typed_key){cairn_key_of_column(column),
                             cairn_type_of(world, cairn_index_of(column->type))};
}

static bool goes_in_side_table(const cairn_world *world, const cairn_column *column) {
    return cairn_key_storage(world, cairn_key_of_column(column)) == CAIRN_STORAGE_SIDE;
}

/* A request that names one pair twice, with two types, passes check_column. */
static cairn_status require_type(cairn_world *world, const cairn_table_column *stored,
                                 cairn_typed_key part) {
    if (stored->type != part.type) {
        return CAIRN_WORLD_FAIL(world, 0, part.key, CAIRN_ERROR_LAYOUT,
                                "the pair is given with two different types");
    }
    return CAIRN_OK;
}

/* The table that has the request's columns besides those of `from`, except the DontFragment ones.
 */
static cairn_status find_destination(cairn_world *world, const cairn_table *from,
                                     const cairn_batch *request, cairn_table **to) {
    CAIRN_TRY(cairn_table_start_draft(world, from, request->column_count));
    for (size_t i = 0; i < request->column_count; i++) {
        if (!goes_in_side_table(world, &request->columns[i])) {
            world->tables.draft.items[world->tables.draft.count++] =
                typed_key_of(world, &request->columns[i]);
        }
    }
    cairn_table_sort_draft(world);
    CAIRN_TRY(cairn_table_from_draft(world, to));
    for (size_t i = 0; i < request->column_count; i++) {
        cairn_typed_key part = typed_key_of(world, &request->columns[i]);
        const cairn_table_column *stored = cairn_table_find(*to, part.key);
        CAIRN_TRY(stored ? require_type(world, stored, part) : CAIRN_OK);
    }
    return CAIRN_OK;
}

/* Adds a DontFragment part if need be, and readies the value for `fill`. One that cannot be copied
 * is kept whole by the journal, and `fill` gets a new one. */
static cairn_status offer_part(cairn_world *world, uint32_t entity, cairn_typed_key part) {
    if (!cairn_owns(world, entity, part.key)) {
        CAIRN_TRY(cairn_side_add(world, entity, part));
    }
    cairn_cell cell = cairn_cell_find(world, entity, part.key);
    CAIRN_TRY(require_type(world, cell.column, part));
    if (!part.type) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_events_queue(world, CAIRN_EVENT_SET, entity, cell.column));
    if (!(part.type->lifetime & CAIRN_LIFETIME_UNCOPYABLE)) {
        return cairn_cell_save(world, entity, cell);
    }
    (void)cairn_cell_vacate(world, entity, cell);
    return cairn_cell_renew(world, cell);
}

static cairn_status offer_parts(cairn_world *world, uint32_t entity, const cairn_batch *request) {
    for (size_t i = 0; i < request->column_count; i++) {
        CAIRN_TRY(offer_part(world, entity, typed_key_of(world, &request->columns[i])));
    }
    return CAIRN_OK;
}

static cairn_status check_entity(cairn_world *world, uint32_t entity, const cairn_batch *request) {
    for (size_t i = 0; i < request->column_count; i++) {
        CAIRN_TRY(cairn_traits_check(world, entity, cairn_key_of_column(&request->columns[i])));
    }
    return CAIRN_OK;
}

static cairn_status add_to_each(cairn_world *world, const cairn_batch *request,
                                bool has_built_in_pair, bool needs_each_part) {
    uint64_t from_serial = 0;
    cairn_table *to = NULL;
    for (size_t i = 0; i < request->count; i++) {
        CAIRN_TRY(cairn_require_alive(world, request->entities[i], "entity"));
        uint32_t entity = cairn_index_of(request->entities[i]);
        if (has_built_in_pair) {
            CAIRN_TRY(check_entity(world, entity, request));
        }
        const cairn_table *from = cairn_table_of(world, entity);
        if (!to || from->serial != from_serial) {
            from_serial = from->serial;
            CAIRN_TRY(find_destination(world, from, request, &to));
        }
        CAIRN_TRY(cairn_journal_touch_row(world, entity));
        CAIRN_TRY(cairn_row_move(world, entity, to));
        cairn_track_entity(world, entity);
        if (needs_each_part || to->needs_care) {
            CAIRN_TRY(offer_parts(world, entity, request));
        }
    }
    return CAIRN_OK;
}

/* Whether the entities have no parts, and ascend, so that none comes twice. */
static bool are_all_bare(const cairn_world *world, const cairn_batch *request) {
    for (size_t i = 0; i < request->count; i++) {
        cairn_entity entity = request->entities[i];
        if (!cairn_is_alive(world, entity) ||
            cairn_table_of(world, cairn_index_of(entity)) != world->tables.empty ||
            (i && cairn_index_of(entity) <= cairn_index_of(request->entities[i - 1]))) {
            return false;
        }
    }
    return true;
}

static cairn_status add_columns(cairn_world *world, const cairn_batch *request) {
    CAIRN_TRY(start_call(world, "the host's write"));
    bool has_built_in_pair = false;
    bool needs_each_part = world->queue.observed & CAIRN_EVENT_SET;
    for (size_t i = 0; i < request->column_count; i++) {
        const cairn_column *column = &request->columns[i];
        CAIRN_TRY(check_column(world, column));
        needs_each_part |= goes_in_side_table(world, column);
        has_built_in_pair |= column->part.target && column->part.component <= CAIRN_EPHEMERAL;
    }
    if (request->count > 1 && !has_built_in_pair && !needs_each_part &&
        are_all_bare(world, request)) {
        cairn_table *to = NULL;
        CAIRN_TRY(find_destination(world, world->tables.empty, request, &to));
        if (!to->needs_care && !world->tables.empty->locks) {
            return cairn_rows_fill(world, to, request->entities, request->count);
        }
    }
    return add_to_each(world, request, has_built_in_pair, needs_each_part);
}

/* No snapshot holds an Ephemeral part, so one that `With` promises has to come with its owner. */
static cairn_status add_companions(cairn_world *world, const cairn_batch *request,
                                   const cairn_column *column) {
    if (column->mark != CAIRN_MARK_NONE || column->part.target || world->sharing.is_rewinding ||
        !cairn_is_alive(world, column->part.component)) {
        return CAIRN_OK;
    }
    uint32_t owner = cairn_index_of(column->part.component);
    uint32_t with = 0;
    while ((with = cairn_table_next_target(cairn_table_of(world, owner), CAIRN_WITH, with)) != 0) {
        cairn_entity handle = cairn_handle_of(world, with);
        cairn_column companion = {.part.component = handle,
                                  .type = cairn_type_of(world, with) ? handle : 0};
        bool is_ephemeral = cairn_owns(world, with, cairn_key_of(CAIRN_SYNC, CAIRN_EPHEMERAL));
        for (size_t i = 0; is_ephemeral && i < request->count; i++) {
            const cairn_entity *entity = &request->entities[i];
            if (cairn_is_alive(world, *entity) &&
                !cairn_owns(world, cairn_index_of(*entity), cairn_key_of(owner, 0)) &&
                !cairn_owns(world, cairn_index_of(*entity), cairn_key_of(with, 0))) {
                CAIRN_TRY(add_columns(world, &(cairn_batch){entity, 1, &companion, 1, 0}));
            }
        }
    }
    return CAIRN_OK;
}

static cairn_status apply_ids(cairn_world *world, const cairn_batch *request) {
    bool has_ids = false;
    for (size_t i = 0; i < request->column_count; i++) {
        has_ids |= cairn_is_id_key(world, cairn_key_of_column(&request->columns[i]));
    }
    for (size_t i = 0; has_ids && i < request->count; i++) {
        CAIRN_TRY(cairn_id_component_apply(world, cairn_index_of(request->entities[i])));
    }
    return CAIRN_OK;
}

static cairn_status write_parts(void *world, const cairn_entity *entities, size_t count,
                                const cairn_column *columns, size_t column_count,
                                cairn_batch_fn *fill, void *context, cairn_error *error) {
    cairn_batch request = {entities, count, columns, column_count, 0};
    for (size_t i = 0; i < column_count; i++) {
        CAIRN_TRY(cairn_failure_export(world, add_companions(world, &request, &columns[i]), error));
    }
    CAIRN_TRY(cairn_failure_export(world, add_columns(world, &request), error));
    CAIRN_TRY(fill ? cairn_host_visit_runs(world, &request, entities, count, fill, context, error)
                   : CAIRN_OK);
    return cairn_failure_export(world, apply_ids(world, &request), error);
}

static cairn_status make_room(cairn_world *world, const cairn_batch *request) {
    CAIRN_TRY(start_call(world, "the host's reserve"));
    if (!request->column_count) {
        return cairn_store_reserve_many(world, request->count);
    }
    for (size_t i = 0; i < request->column_count; i++) {
        CAIRN_TRY(check_column(world, &request->columns[i]));
    }
    cairn_table *to = NULL;
    CAIRN_TRY(find_destination(world, world->tables.empty, request, &to));
    return to->column_count && !to->locks ? cairn_rows_reserve(world, to, request->count)
                                          : CAIRN_OK;
}

static cairn_status reserve(void *world, size_t count, const cairn_column *columns,
                            size_t column_count, cairn_error *error) {
    cairn_batch request = {NULL, count, columns, column_count, 0};
    return cairn_failure_export(world, make_room(world, &request), error);
}

/* The table that has the columns of `from` except the request's. */
static cairn_status find_remainder(cairn_world *world, const cairn_table *from,
                                   const cairn_batch *request, cairn_table **to) {
    CAIRN_TRY(cairn_table_start_draft(world, from, 0));
    cairn_typed_key *parts = world->tables.draft.items;
    for (size_t i = 0; i < request->column_count; i++) {
        const cairn_table_column *column =
            cairn_table_find(from, cairn_key_of_column(&request->columns[i]));
        if (column) {
            parts[cairn_table_bound(from, column->key)].key = 0;
        }
    }
    world->tables.draft.count = 0;
    for (uint32_t i = 0; i < from->column_count; i++) {
        if (parts[i].key) {
            parts[world->tables.draft.count++] = parts[i];
        }
    }
    return cairn_table_from_draft(world, to);
}

static cairn_status remove_side_parts(cairn_world *world, uint32_t entity,
                                      const cairn_batch *request) {
    for (size_t i = 0; cairn_side_parts_of(world, entity) && i < request->column_count; i++) {
        cairn_cell cell = cairn_side_find(world, entity, cairn_key_of_column(&request->columns[i]));
        CAIRN_TRY(cell.column ? cairn_side_remove(world, entity, cell) : CAIRN_OK);
    }
    return CAIRN_OK;
}

static cairn_status remove_columns(cairn_world *world, const cairn_batch *request) {
    CAIRN_TRY(start_call(world, "the host's remove"));
    for (size_t i = 0; i < request->column_count; i++) {
        CAIRN_TRY(cairn_require_part(world, request->columns[i].part));
    }
    uint64_t from_serial = 0;
    cairn_table *to = NULL;
    for (size_t i = 0; i < request->count; i++) {
        CAIRN_TRY(cairn_require_alive(world, request->entities[i], "entity"));
        uint32_t entity = cairn_index_of(request->entities[i]);
        const cairn_table *from = cairn_table_of(world, entity);
        if (!to || from->serial != from_serial) {
            from_serial = from->serial;
            CAIRN_TRY(find_remainder(world, from, request, &to));
        }
        CAIRN_TRY(cairn_row_move(world, entity, to));
        CAIRN_TRY(remove_side_parts(world, entity, request));
    }
    return CAIRN_OK;
}

static cairn_status remove_parts(void *world, const cairn_entity *entities, size_t count,
                                 const cairn_column *columns, size_t column_count,
                                 cairn_error *error) {
    cairn_batch request = {entities, count, columns, column_count, 0};
    return cairn_failure_export(world, remove_columns(world, &request), error);
}

void cairn_host_offer_writing(cairn_host *host) {
    host->begin = begin;
    host->end = end;
    host->create = create;
    host->place = place;
    host->reorder = reorder;
    host->declare = declare;
    host->write = write_parts;
    host->remove = remove_parts;
    host->destroy = destroy;
    host->redescribe = redescribe;
    host->reserve = reserve;
}
