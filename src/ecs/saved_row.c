/* What the journal keeps of an entity's parts. */
#include "ecs/saved_row.h"

#include "ecs/box.h"
#include "ecs/cell.h"
#include "ecs/failure.h"
#include "ecs/journal.h"
#include "ecs/row.h"
#include "ecs/side.h"

enum {
    KEPT_SLOTS = 128
};

typedef struct kept_list {
    size_t count;
    cairn_kept_part parts[]; /* In order of keys. */
} kept_list;

typedef struct cairn_saved_row {
    uint32_t entity;
    bool stays;         /* In a rollback: it is in `table` already. */
    cairn_table *table; /* Pinned. */
    uint8_t *bytes;     /* The values that are mere bytes, one after another. */
    kept_list *kept;    /* May be NULL. */
} saved_row;

static bool is_kept(const cairn_table_column *column) {
    return !cairn_column_is_plain(column) || column->table->is_side;
}

static size_t kept_count(const saved_row *saved) {
    return saved->kept ? saved->kept->count : 0;
}

cairn_kept_part *cairn_kept_find(const cairn_world *world, uint32_t entity,
                                 const cairn_table_column *column) {
    kept_list *list = cairn_part_map_get(&world->journal.kept, entity);
    size_t low = 0;
    for (size_t high = list ? list->count : 0; low < high;) {
        size_t middle = low + ((high - low) / 2);
        cairn_part_key key = list->parts[middle].column->key;
        if (key == column->key) {
            return &list->parts[middle];
        }
        if (key < column->key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NULL;
}

const cairn_table *cairn_saved_row_table(const cairn_world *world, size_t row, uint32_t *entity) {
    *entity = world->journal.rows.items[row].entity;
    return world->journal.rows.items[row].table;
}

/* ---- Saving ---- */

static bool save_bytes(cairn_world *world, saved_row *saved) {
    const cairn_table *table = saved->table;
    if (table->plain_size == 0) {
        return true;
    }
    saved->bytes = cairn_arena_allocate(&world->journal.values, 1, table->plain_size);
    uint8_t *copy = saved->bytes;
    uint32_t row = world->entities.records[saved->entity].row;
    for (uint32_t i = 0; copy && i < table->valued_count; i++) {
        const cairn_table_column *column = table->valued[i];
        if (cairn_column_is_plain(column)) {
            cairn_copy_value(copy, cairn_row_slot(column, row), column->size);
            copy += column->size;
        }
    }
    return copy != NULL;
}

static bool list_kept_parts(cairn_world *world, saved_row *saved) {
    const cairn_side_parts *side = cairn_side_parts_of(world, saved->entity);
    if (!side && !saved->table->needs_care) {
        return true;
    }
    cairn_arena *arena = &world->journal.values;
    size_t most = (size_t)saved->table->valued_count + (side ? side->count : 0);
    kept_list *list = cairn_arena_allocate(arena, 1, sizeof *list + (most * sizeof *list->parts));
    if (!list || !cairn_part_map_reserve(&world->allocator, &world->journal.kept, 1)) {
        return false;
    }
    cairn_table_column *column = cairn_cell_after(world, saved->entity, 0).column;
    for (; column; column = cairn_cell_after(world, saved->entity, column->key).column) {
        if (!is_kept(column)) {
            continue;
        }
        void *room = column->type ? cairn_type_room(column->type, arena) : NULL;
        if (column->type && !room) {
            return false;
        }
        list->parts[list->count++] = (cairn_kept_part){.column = column, .room = room};
    }
    cairn_part_map_add(&world->journal.kept, saved->entity, list);
    saved->kept = list;
    return true;
}

cairn_status cairn_journal_save_row(cairn_world *world, uint32_t entity) {
    cairn_journal *journal = &world->journal;
    CAIRN_TRY(cairn_journal_reserve(world));
    saved_row saved = {.entity = entity, .table = cairn_table_of(world, entity)};
    if (!CAIRN_RESERVE(&world->allocator, &journal->rows, 1) || !save_bytes(world, &saved) ||
        !list_kept_parts(world, &saved)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    cairn_journal_touch(world, entity);
    journal->rows.items[journal->rows.count++] = saved;
    saved.table->pins++;
    for (size_t i = 0; i < kept_count(&saved); i++) {
        saved.kept->parts[i].column->table->pins++;
    }
    world->entities.flags[entity] |= CAIRN_FLAG_ROW_SAVED;
    return CAIRN_OK;
}

/* ---- Committing ---- */

static void let_go(cairn_world *world, const cairn_kept_part *kept) {
    if (kept->original && kept->original == kept->room) {
        cairn_type_destroy(world, kept->column->type, kept->room);
    }
    if (kept->box && !kept->is_shared) {
        cairn_type_destroy(world, kept->column->type, kept->box);
        cairn_box_free(world, kept->box);
    }
    kept->column->table->pins--;
}

/* A small map is kept, so that small transactions allocate nothing. */
static void forget_kept_parts(cairn_world *world) {
    cairn_part_map *kept = &world->journal.kept;
    if (kept->mask >= KEPT_SLOTS) {
        cairn_deallocate(&world->allocator, kept->slots);
        *kept = (cairn_part_map){0};
    } else if (kept->count) {
        memset(kept->slots, 0, ((size_t)kept->mask + 1) * sizeof *kept->slots);
        kept->count = 0;
    }
}

void cairn_saved_rows_commit(cairn_world *world) {
    for (size_t i = 0; i < world->journal.rows.count; i++) {
        const saved_row *saved = &world->journal.rows.items[i];
        for (size_t k = 0; k < kept_count(saved); k++) {
            let_go(world, &saved->kept->parts[k]);
        }
        cairn_table_unpin(world, saved->table);
    }
    forget_kept_parts(world);
}

/* ---- Rolling back ---- */

/* Tables list handles, so none of the rows of an entity that took over an index can stay. */
static bool is_replaced(const cairn_world *world, uint32_t entity) {
    return (world->entities.flags[entity] & CAIRN_FLAG_REPLACED) != 0;
}

/* Ends all of the entity's values, and takes it out of each table that it is not to stay in. */
static void take_out(cairn_world *world, uint32_t entity, const cairn_table *first_table) {
    const cairn_entity_record *record = &world->entities.records[entity];
    if (!record->table) {
        return;
    }
    for (uint32_t i = 0; record->table->needs_care && i < record->table->valued_count; i++) {
        cairn_cell_end(world, entity, (cairn_cell){record->table->valued[i], record->row}, NULL);
    }
    const cairn_side_parts *side = cairn_side_parts_of(world, entity);
    for (uint32_t i = side ? side->count : 0; i-- > 0;) {
        cairn_cell cell = side->cells[i];
        if (cell.column->type) {
            cairn_cell_end(world, entity, cell, NULL);
        }
        if (is_replaced(world, entity) || !cairn_kept_find(world, entity, cell.column)) {
            cairn_side_unplace(world, entity, cell);
        }
    }
    cairn_table_bump_version(world, record->table);
    if (record->table != first_table) {
        cairn_row_unplace(world, entity, first_table);
    }
}

/* A slot that holds nothing must not be moved, so those who stay in a table are emptied last. */
void cairn_saved_rows_take_out(cairn_world *world) {
    const cairn_journal *journal = &world->journal;
    for (size_t i = journal->created.count; i-- > 0;) {
        take_out(world, journal->created.items[i], NULL);
    }
    for (size_t i = journal->rows.count; i-- > 0;) {
        saved_row *saved = &journal->rows.items[i];
        saved->stays = cairn_table_of(world, saved->entity) == saved->table &&
                       !is_replaced(world, saved->entity);
        if (!saved->stays) {
            take_out(world, saved->entity, is_replaced(world, saved->entity) ? NULL : saved->table);
        }
    }
    for (size_t i = journal->rows.count; i-- > 0;) {
        const saved_row *saved = &journal->rows.items[i];
        if (saved->stays) {
            take_out(world, saved->entity, saved->table);
        }
    }
}

static void restore_value(cairn_world *world, cairn_cell cell, const cairn_kept_part *kept) {
    if (kept->box) {
        *(void **)cairn_row_slot(cell.column, cell.row) = kept->box;
        if (!kept->original) {
            return;
        }
        cairn_type_destroy(world, cell.column->type, kept->box);
    }
    cairn_type_move(cell.column->type, cairn_row_value(cell.column, cell.row), kept->original);
}

static void restore_part(cairn_world *world, uint32_t entity, const cairn_kept_part *kept) {
    cairn_cell cell = cairn_cell_find(world, entity, kept->column->key);
    if (!cell.column) {
        cell = cairn_side_place(world, entity, kept->column->table);
    }
    if (cell.column->type) {
        restore_value(world, cell, kept);
    }
    cell.column->table->is_lent = false;
    cell.column->table->pins--;
}

static void restore(cairn_world *world, const saved_row *saved) {
    cairn_table *table = saved->table;
    if (!saved->stays) {
        cairn_row_place(world, saved->entity, table);
    }
    uint32_t row = world->entities.records[saved->entity].row;
    const uint8_t *bytes = saved->bytes;
    for (uint32_t i = 0; bytes && i < table->valued_count; i++) {
        const cairn_table_column *column = table->valued[i];
        if (cairn_column_is_plain(column)) {
            memcpy(cairn_row_slot(column, row), bytes, column->size);
            bytes += column->size;
        }
    }
    for (size_t i = 0; i < kept_count(saved); i++) {
        restore_part(world, saved->entity, &saved->kept->parts[i]);
    }
    table->pins--;
}

void cairn_saved_rows_restore(cairn_world *world) {
    for (size_t i = 0; i < world->journal.rows.count; i++) {
        restore(world, &world->journal.rows.items[i]);
    }
    forget_kept_parts(world);
}
