/* The host functions that a ring of checkpoints needs. */
#include "ecs/call.h"
#include "ecs/column.h"
#include "ecs/failure.h"
#include "ecs/hierarchy.h"
#include "ecs/host.h"
#include "ecs/pin_board.h"
#include "ecs/sharing.h"

static cairn_status start(void *world, cairn_error *error) {
    CAIRN_TRY(cairn_failure_export(world, cairn_call_begin(world, "cairn_rollback_new"), error));
    return cairn_failure_export(world, cairn_sharing_start(world), error);
}

static void stop(void *world) {
    cairn_sharing_stop(world);
}

static bool is_shared(void *world, cairn_entity entity) {
    return cairn_sharing_has(world, cairn_index_of(entity));
}

static void get_allocation(void *context, cairn_allocation *allocation) {
    const cairn_world *world = context;
    *allocation =
        (cairn_allocation){world->ids.seed, world->ids.counter, world->sharing.generation};
}

static void set_allocation(void *context, const cairn_allocation *allocation) {
    cairn_world *world = context;
    world->ids.seed = allocation->id_prefix;
    world->ids.counter = allocation->id_counter;
    world->sharing.generation = (uint32_t)allocation->handle_state;
}

/* ---- Finding ---- */

static cairn_entity first_from(const cairn_world *world, uint32_t sibling) {
    while (cairn_is_local(world, sibling)) {
        sibling = world->entities.nodes[sibling].next;
    }
    return cairn_handle_of(world, sibling);
}

static cairn_entity last_before(const cairn_world *world, uint32_t sibling) {
    uint32_t first = cairn_detail_of(world, cairn_parent_of(world, sibling))->first_child;
    do {
        sibling = sibling == first ? 0 : world->entities.nodes[sibling].previous;
    } while (cairn_is_local(world, sibling));
    return cairn_handle_of(world, sibling);
}

static void locate(void *context, cairn_entity handle, cairn_position *position) {
    const cairn_world *world = context;
    uint32_t entity = cairn_index_of(handle);
    *position = (cairn_position){0};
    const cairn_table *table = cairn_table_of(world, entity);
    if (table && table->column_count) {
        *position = (cairn_position){.table = table->serial,
                                     .rows = table->entities,
                                     .row_count = table->count,
                                     .row_capacity = table->capacity,
                                     .row = world->entities.records[entity].row};
    }
    if (cairn_is_local(world, entity)) {
        return;
    }
    position->first_child = first_from(world, cairn_detail_of(world, entity)->first_child);
    if (entity) {
        position->previous = last_before(world, entity);
        position->next = first_from(world, world->entities.nodes[entity].next);
    }
}

static bool find_value(void *context, cairn_entity entity, cairn_column *column) {
    const cairn_world *world = context;
    if (!cairn_is_alive(world, entity) || !cairn_part_is_alive(world, column->part)) {
        return false;
    }
    cairn_cell cell = cairn_cell_find(world, cairn_index_of(entity), cairn_key_of_column(column));
    if (!cell.column || !cell.column->type ||
        cell.column->type->entity != cairn_index_of(column->type)) {
        return false;
    }
    column->values = cairn_row_slot(cell.column, cell.row);
    column->stride = cell.column->size;
    column->is_indirect = cell.column->is_indirect;
    return true;
}

/* ---- Writing ---- */

static void touch(void *context, const cairn_entity *entities, size_t count) {
    cairn_world *world = context;
    cairn_table *table = count ? cairn_table_of(world, cairn_index_of(entities[0])) : NULL;
    if (table && table->entities == entities && table->count == count) {
        cairn_track_table(world, table);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        cairn_track_entity(world, cairn_index_of(entities[i]));
    }
}

static cairn_status prepare(void *context, bool is_silent, cairn_error *error) {
    cairn_world *world = context;
    if (world->dependents.open_loops) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE,
                          "rows cannot be put back while a query's loop is open");
    }
    world->sharing.is_rewinding = true;
    if (is_silent) {
        world->sharing.muted_events = world->queue.observed;
        world->queue.observed = 0;
    }
    return CAIRN_OK;
}

static cairn_status insert(void *world, cairn_entity entity, cairn_entity before,
                           cairn_error *error) {
    cairn_status status =
        cairn_hierarchy_reorder(world, cairn_index_of(entity), cairn_index_of(before));
    return cairn_failure_export(world, status, error);
}

static void swap_slots(cairn_world *world, const cairn_table_column *column, uint8_t *a,
                       uint8_t *b) {
    if (column->has_move_hook) {
        uint8_t *room = cairn_type_align(column->type, world->tables.swap_room.items);
        cairn_type_move(column->type, room, a);
        cairn_type_move(column->type, a, b);
        cairn_type_move(column->type, b, room);
        return;
    }
    uint8_t room[64];
    for (size_t done = 0; done < column->size; done += sizeof room) {
        size_t size = cairn_smaller(column->size - done, sizeof room);
        cairn_copy_value(room, a + done, size);
        cairn_copy_value(a + done, b + done, size);
        cairn_copy_value(b + done, room, size);
    }
}

static void swap_rows(cairn_world *world, cairn_table *table, uint32_t a, uint32_t b) {
    if (world->pins) {
        cairn_pins_rows_swap(world, table, a, b);
    }
    for (uint32_t i = 0; i < table->valued_count; i++) {
        const cairn_table_column *column = table->valued[i];
        swap_slots(world, column, cairn_row_slot(column, a), cairn_row_slot(column, b));
    }
    cairn_entity displaced = table->entities[a];
    table->entities[a] = table->entities[b];
    table->entities[b] = displaced;
    world->entities.records[cairn_index_of(table->entities[a])].row = a;
    world->entities.records[cairn_index_of(displaced)].row = b;
    cairn_table_bump_version(world, table);
}

static size_t arrange(void *context, uint64_t table, size_t row, const cairn_entity *entities,
                      size_t count) {
    cairn_world *world = context;
    for (size_t i = 0; i < count; i++) {
        const cairn_entity_record *record =
            cairn_is_alive(world, entities[i])
                ? &world->entities.records[cairn_index_of(entities[i])]
                : NULL;
        if (!record || record->table->serial != table || row >= record->table->count) {
            continue;
        }
        if (record->row != row) {
            swap_rows(world, record->table, record->row, (uint32_t)row);
        }
        row++;
    }
    return row;
}

void cairn_host_offer_rewinding(cairn_host *host) {
    static const cairn_rewinding rewinding = {.struct_size = sizeof rewinding,
                                              .start = start,
                                              .stop = stop,
                                              .get_allocation = get_allocation,
                                              .set_allocation = set_allocation,
                                              .locate = locate,
                                              .find_value = find_value,
                                              .touch = touch,
                                              .prepare = prepare,
                                              .insert = insert,
                                              .arrange = arrange,
                                              .is_shared = is_shared};
    host->rewinding = &rewinding;
}
