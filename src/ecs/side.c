/* An entity's rows in side tables, which hold its DontFragment parts. */
#include "ecs/side.h"

#include "ecs/cell.h"
#include "ecs/column.h"
#include "ecs/failure.h"
#include "ecs/journal.h"
#include "ecs/store.h"

cairn_status cairn_side_reserve(cairn_world *world, uint32_t entity) {
    CAIRN_TRY(cairn_detail_ensure(world, entity));
    cairn_side_parts **parts = &cairn_detail_of(world, entity)->side_parts;
    uint32_t count = *parts ? (*parts)->count : 0;
    if (*parts && count < (*parts)->capacity) {
        return CAIRN_OK;
    }
    uint32_t capacity = count ? 2 * count : 1;
    cairn_side_parts *grown = cairn_reallocate(&world->allocator, *parts, 1,
                                               sizeof *grown + (capacity * sizeof *grown->cells));
    if (!grown) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    grown->count = count;
    grown->capacity = capacity;
    *parts = grown;
    return CAIRN_OK;
}

/* Where the part is in the entity's list, or belongs. */
static cairn_cell *listed(const cairn_world *world, uint32_t entity, cairn_part_key key) {
    cairn_side_parts *parts = cairn_detail_of(world, entity)->side_parts;
    return &parts->cells[cairn_side_parts_bound(parts, key)];
}

cairn_cell cairn_side_place(cairn_world *world, uint32_t entity, cairn_table *table) {
    cairn_side_parts *parts = cairn_detail_of(world, entity)->side_parts;
    cairn_cell *at = listed(world, entity, table->columns[0]->key);
    memmove(at + 1, at, (size_t)(parts->cells + parts->count - at) * sizeof *at);
    parts->count++;
    *at = (cairn_cell){table->columns[0], cairn_table_append(world, table, entity)};
    return *at;
}

void cairn_side_unplace(cairn_world *world, uint32_t entity, cairn_cell cell) {
    uint32_t moved = cairn_table_close_gap(cell.column->table, cell.row, true);
    listed(world, moved, cell.column->key)->row = cell.row;
    cairn_side_parts *parts = cairn_detail_of(world, entity)->side_parts;
    cairn_cell *at = listed(world, entity, cell.column->key);
    parts->count--;
    memmove(at, at + 1, (size_t)(parts->cells + parts->count - at) * sizeof *at);
    cairn_table_bump_version(world, cell.column->table);
}

/* Refs and watches know an entity by its own table, though it stays there. */
static void announce(cairn_world *world, uint32_t entity) {
    cairn_table_bump_version(world, cairn_table_of(world, entity));
    cairn_track_entity(world, entity);
}

cairn_status cairn_side_add(cairn_world *world, uint32_t entity, cairn_typed_key part) {
    cairn_table *table = cairn_side_table_of(world, part.key);
    if (!table) {
        CAIRN_TRY(cairn_table_make_side(world, part, &table));
    }
    CAIRN_TRY(cairn_require_unlocked(world, table, entity));
    CAIRN_TRY(cairn_rows_reserve(world, table, 1));
    CAIRN_TRY(cairn_side_reserve(world, entity));
    CAIRN_TRY(cairn_journal_touch_row(world, entity));
    size_t queued = world->queue.events.count;
    CAIRN_TRY(cairn_events_queue(world, CAIRN_EVENT_ADD, entity, table->columns[0]));
    cairn_status status =
        part.type ? cairn_cell_start(world, (cairn_cell){table->columns[0], table->count})
                  : CAIRN_OK;
    if (status != CAIRN_OK) {
        cairn_events_discard(world, queued);
        return status;
    }
    (void)cairn_side_place(world, entity, table);
    announce(world, entity);
    return CAIRN_OK;
}

cairn_status cairn_side_remove(cairn_world *world, uint32_t entity, cairn_cell cell) {
    CAIRN_TRY(cairn_require_unlocked(world, cell.column->table, entity));
    CAIRN_TRY(cairn_journal_touch_row(world, entity));
    size_t queued = world->queue.events.count;
    CAIRN_TRY(cairn_events_queue(world, CAIRN_EVENT_REMOVE, entity, cell.column));

    if (cell.column->type) {
        cairn_cell_end(world, entity, cell, cairn_events_find_removal(world, &queued, cell.column));
    }
    cairn_side_unplace(world, entity, cell);
    announce(world, entity);
    return CAIRN_OK;
}
