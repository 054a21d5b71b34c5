/* The rows of a table as memory: making room, adding one, closing a gap. Nothing here knows of
 * locks, of the journal or of events. */
#ifndef CAIRN_ECS_COLUMN_H
#define CAIRN_ECS_COLUMN_H

#include "ecs/poison.h"
#include "ecs/row.h"
#include "ecs/type.h"

/* Sets what follows from a column's type and storage. */
void cairn_column_set_shape(cairn_table_column *column, bool is_indirect);

/* Gives a column that has no memory as much room as its table has. */
bool cairn_column_allocate(cairn_world *world, cairn_table_column *column);

/* Frees the memory of a column whose rows hold nothing. */
void cairn_column_release(cairn_world *world, const cairn_table_column *column);

/* Below, `is_plain` promises that no column has a move hook. As a constant it saves the test. */

CAIRN_INLINE void cairn_slot_move(const cairn_table_column *column, void *to, void *from,
                                  bool is_plain) {
    if (!is_plain && column->has_move_hook) {
        cairn_value_move(&column->type->layout, to, from);
    } else {
        cairn_copy_value(to, from, column->size);
    }
}

/* Adds a row without writing to its slots, and returns it. There is room. */
static inline uint32_t cairn_table_append(cairn_world *world, cairn_table *table, uint32_t entity) {
    uint32_t row = table->count;
    if (table->column_count) {
        for (uint32_t i = 0; i < table->valued_count; i++) {
            CAIRN_UNPOISON(cairn_row_slot(table->valued[i], row), table->valued[i]->size);
        }
        table->entities[row] = cairn_handle_of(world, entity);
        table->count = row + 1;
        table->is_lent = false;
    }
    return row;
}

/* Fills a row whose slots hold nothing from the last, and returns the entity that had the last. Its
 * place is for the caller to update. The table has columns. */
CAIRN_INLINE uint32_t cairn_table_close_gap(cairn_table *table, uint32_t row, bool is_plain) {
    uint32_t last = --table->count;
    cairn_table_column *const *end = table->valued + table->valued_count;
    for (cairn_table_column *const *at = table->valued; row != last && at != end; at++) {
        cairn_slot_move(*at, cairn_row_slot(*at, row), cairn_row_slot(*at, last), is_plain);
    }
    for (cairn_table_column *const *at = table->valued; at != end; at++) {
        CAIRN_POISON(cairn_row_slot(*at, last), (*at)->size);
    }
    table->entities[row] = table->entities[last];
    return cairn_index_of(table->entities[row]);
}

#endif
