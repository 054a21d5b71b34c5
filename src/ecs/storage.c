/* Keeping each part stored as its Sparse and DontFragment traits say. */
#include "ecs/storage.h"

#include "ecs/box.h"
#include "ecs/column.h"
#include "ecs/failure.h"
#include "ecs/pin_board.h"
#include "ecs/side.h"
#include "ecs/tracking.h"

static size_t holder_count(const cairn_part_use *use) {
    size_t count = 0;
    for (const cairn_table_column *column = use->columns; column; column = column->next) {
        count += column->table->count;
    }
    return count;
}

cairn_status cairn_storage_require_unused(cairn_world *world, uint32_t entity, cairn_part_key key) {
    cairn_tables_drop_unused(world, entity);
    const cairn_entity_detail *detail = cairn_detail_of(world, entity);
    for (int side = 0; side < 2; side++) {
        for (const cairn_part_use *use = detail->uses[side]; use; use = use->next[side]) {
            bool is_governed = side == 0 || (use->type && use->type == detail->type);
            if (is_governed && cairn_key_mark(use->key) == CAIRN_MARK_NONE && holder_count(use)) {
                return CAIRN_WORLD_FAIL(world, entity, key, CAIRN_ERROR_STATE,
                                        "how it is stored cannot change while an entity has it");
            }
        }
    }
    return CAIRN_OK;
}

/* Each step below leaves a part wholly in one storage or the other, and says whether it moved. */

/* ---- Between Dense and Sparse ---- */

/* Frees a column's memory, with the first `box_count` of its boxes, which are empty. */
static void release(cairn_world *world, const cairn_table_column *column, uint32_t box_count) {
    for (uint32_t row = 0; column->is_indirect && row < box_count; row++) {
        cairn_box_free(world, cairn_row_value(column, row));
    }
    cairn_column_release(world, column);
}

/* Makes a column for the same rows in the other storage, with no values in it. */
static bool make_twin(cairn_world *world, const cairn_table_column *column,
                      cairn_table_column *twin) {
    *twin = *column;
    twin->values = NULL;
    twin->allocation = NULL;
    twin->allocated = 0;
    cairn_column_set_shape(twin, !column->is_indirect);
    if (!cairn_column_allocate(world, twin)) {
        return false;
    }
    for (uint32_t row = 0; twin->is_indirect && row < twin->table->count; row++) {
        void *box = cairn_box_new(world, twin->type);
        if (!box) {
            release(world, twin, row);
            return false;
        }
        *(void **)cairn_row_slot(twin, row) = box;
    }
    return true;
}

static void replace_column(cairn_world *world, cairn_table_column *column,
                           const cairn_table_column *twin) {
    cairn_table *table = column->table;
    if (world->pins) {
        cairn_pins_storage_changes(world, column);
    }
    for (uint32_t row = 0; row < table->count; row++) {
        cairn_type_move(column->type, cairn_row_value(twin, row), cairn_row_value(column, row));
        cairn_track_entity(world, cairn_index_of(table->entities[row]));
    }
    release(world, column, table->count);
    *column = *twin;
    table->is_lent = false;
    cairn_table_summarize(table);
    cairn_table_bump_version(world, table);
}

static bool swap_boxing(cairn_world *world, cairn_part_use *use) {
    CAIRN_ARRAY(cairn_table_column) twins = {0};
    cairn_table_column *column = use->type ? use->columns : NULL;
    while (column && CAIRN_RESERVE(&world->allocator, &twins, 1) &&
           make_twin(world, column, &twins.items[twins.count])) {
        twins.count++;
        column = column->next;
    }
    bool has_all = !column;
    for (size_t i = 0; i < twins.count; i++) {
        const cairn_table_column *twin = &twins.items[i];
        if (has_all) {
            replace_column(world, cairn_table_find(twin->table, twin->key), twin);
        } else {
            release(world, twin, twin->table->count);
        }
    }
    cairn_deallocate(&world->allocator, twins.items);
    if (has_all) {
        use->storage =
            use->storage == CAIRN_STORAGE_DENSE ? CAIRN_STORAGE_SPARSE : CAIRN_STORAGE_DENSE;
        world->tables.freed_count++; /* To a cached query, its columns are new ones. */
    }
    return has_all;
}

/* ---- Between Sparse and a side table ---- */

static void *box_in(cairn_cell cell) {
    return cell.column->type ? cairn_row_value(cell.column, cell.row) : NULL;
}

static void put_box(cairn_cell cell, void *box) {
    if (box) {
        *(void **)cairn_row_slot(cell.column, cell.row) = box;
    }
}

/* Makes sure that all of a table's entities can cross its edge for the part. */
static cairn_status prepare_edge(cairn_world *world, cairn_table *from, cairn_part_key key,
                                 size_t count) {
    cairn_table *to = NULL;
    CAIRN_TRY(cairn_require_unlocked(world, from, 0));
    CAIRN_TRY(cairn_table_toggle(world, from, key, &to));
    return cairn_rows_reserve(world, to, count);
}

static void cross_edge(cairn_world *world, uint32_t entity, cairn_part_key key) {
    cairn_table *to = cairn_part_map_get(&cairn_table_of(world, entity)->edges, key);
    cairn_row_carry(world, entity, to, key);
}

static cairn_status prepare_for_side(cairn_world *world, const cairn_part_use *use,
                                     cairn_table **side) {
    for (const cairn_table_column *column = use->columns; column; column = column->next) {
        cairn_table *table = column->table;
        CAIRN_TRY(prepare_edge(world, table, use->key, table->count));
        for (uint32_t row = 0; row < table->count; row++) {
            CAIRN_TRY(cairn_side_reserve(world, cairn_index_of(table->entities[row])));
        }
    }
    CAIRN_TRY(cairn_table_make_side(world, (cairn_typed_key){use->key, use->type}, side));
    return cairn_rows_reserve(world, *side, holder_count(use));
}

static bool move_to_side(cairn_world *world, cairn_part_use *use) {
    cairn_table *side = NULL;
    bool is_prepared = prepare_for_side(world, use, &side) == CAIRN_OK;
    for (cairn_table_column *column = use->columns; is_prepared && column; column = column->next) {
        while (column->table != side && column->table->count) {
            cairn_cell cell = {column, column->table->count - 1};
            uint32_t entity = cairn_index_of(column->table->entities[cell.row]);
            put_box(cairn_side_place(world, entity, side), box_in(cell));
            cross_edge(world, entity, use->key);
        }
        use->storage = CAIRN_STORAGE_SIDE;
    }
    (void)cairn_tables_drop_part(world, use->key);
    return is_prepared;
}

static bool move_from_side(cairn_world *world, cairn_part_use *use) {
    cairn_table *side = use->columns->table;
    use->storage = CAIRN_STORAGE_SPARSE;
    for (uint32_t row = 0; row < side->count && use->storage != CAIRN_STORAGE_SIDE; row++) {
        cairn_table *from = cairn_table_of(world, cairn_index_of(side->entities[row]));
        size_t most = from->count && from->count < side->count ? from->count : side->count;
        if (prepare_edge(world, from, use->key, most) != CAIRN_OK) {
            use->storage = CAIRN_STORAGE_SIDE;
        }
    }
    bool is_prepared = use->storage != CAIRN_STORAGE_SIDE;
    while (is_prepared && side->count) {
        cairn_cell cell = {side->columns[0], side->count - 1};
        uint32_t entity = cairn_index_of(side->entities[cell.row]);
        void *box = box_in(cell);
        cairn_side_unplace(world, entity, cell);
        cross_edge(world, entity, use->key);
        put_box(cairn_cell_find(world, entity, use->key), box);
    }
    (void)cairn_tables_drop_part(world, use->key);
    return is_prepared;
}

/* ---- Finding what is stale ---- */

static cairn_storage due_storage(const cairn_world *world, const cairn_part_use *use) {
    return cairn_storage_by_traits(world, (cairn_typed_key){use->key, use->type});
}

static bool step(cairn_world *world, cairn_part_use *use, cairn_storage due) {
    const cairn_table_column *column = use->columns;
    do {
        if (column->table->locks || column->table->pins) {
            return false;
        }
        column = column->next;
    } while (column);
    if (use->storage == CAIRN_STORAGE_SIDE) {
        return move_from_side(world, use);
    }
    return use->storage == CAIRN_STORAGE_SPARSE && due == CAIRN_STORAGE_SIDE
               ? move_to_side(world, use)
               : swap_boxing(world, use);
}

static bool settle_part(cairn_world *world, cairn_part_key key) {
    if (!cairn_tables_drop_part(world, key)) {
        return true;
    }
    cairn_part_use *use = cairn_part_map_get(&world->tables.uses, key);
    cairn_storage due = due_storage(world, use);
    while (use->storage != due) {
        if (!step(world, use, due)) {
            return false;
        }
    }
    return true;
}

void cairn_storage_settle(cairn_world *world) {
    const cairn_part_map *uses = &world->tables.uses;
    CAIRN_ARRAY(cairn_part_key) stale = {0};
    bool is_done = true;
    for (size_t i = 0; i <= uses->mask; i++) {
        const cairn_part_use *use = uses->slots[i].value;
        if (use && use->storage != due_storage(world, use)) {
            is_done &= CAIRN_PUSH(&world->allocator, &stale, use->key);
        }
    }
    for (size_t i = 0; i < stale.count; i++) {
        is_done &= settle_part(world, stale.items[i]);
    }
    cairn_deallocate(&world->allocator, stale.items);
    world->tables.has_stale_storage = !is_done;
}
