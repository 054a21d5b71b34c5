/* Giving entities parts and taking them away. No trait acts here.
 *
 * Each call that returns a status does all or nothing. It refuses a locked table, runs hooks,
 * queues events, and tells the journal, the watches and the pointer debugger. Its caller must:
 *
 *   - be inside cairn_call_begin and cairn_call_end (ecs/call.h);
 *   - have a transaction open if it makes several of these calls, as a lock, an observer or a hook
 *     can make any of them fail. cairn_row_clear_is_sure tells of the one exception;
 *   - never give a side table to cairn_row_move, nor put a DontFragment part in a draft;
 *   - call cairn_track_entity for what it changes besides parts and values. */
#ifndef CAIRN_ECS_ROW_H
#define CAIRN_ECS_ROW_H

#include "base/copy.h"
#include "ecs/table.h"

/* What the column itself holds for a row: the value, or a pointer to it. */
static inline void *cairn_row_slot(const cairn_table_column *column, uint32_t row) {
    return column->values + ((size_t)row * column->size);
}

/* The column has a type. */
static inline void *cairn_row_value(const cairn_table_column *column, uint32_t row) {
    void *slot = cairn_row_slot(column, row);
    return CAIRN_UNLIKELY(column->is_indirect) ? *(void **)slot : slot;
}

/* The value that an entity owns, or NULL. */
static inline void *cairn_row_find_value(const cairn_world *world, uint32_t entity,
                                         cairn_part_key key) {
    cairn_cell cell = cairn_cell_find(world, entity, key);
    return cell.column && cell.column->type ? cairn_row_value(cell.column, cell.row) : NULL;
}

/* Makes room for `extra` more rows. */
cairn_status cairn_rows_reserve(cairn_world *world, cairn_table *table, size_t extra);

/* Moves an entity to another table. The one that it leaves may be freed unless it is pinned. */
cairn_status cairn_row_move(cairn_world *world, uint32_t entity, cairn_table *to);

/* Moves an entity to the table of `column`, which has that part besides its own, and gives it the
 * value. The caller has written those of any further parts into the row that is next. Where the
 * move would take more than copying bytes, it does nothing and returns false. */
bool cairn_row_try_gain(cairn_world *world, uint32_t entity, const cairn_table_column *column,
                        const void *value);

cairn_status cairn_row_toggle_any(cairn_world *world, uint32_t entity, cairn_part_key key);

/* Adds the part if the entity lacks it, and otherwise removes it, however it is stored. A storage
 * trait is refused while a part that it governs is in use. */
static inline cairn_status cairn_row_toggle(cairn_world *world, uint32_t entity,
                                            cairn_part_key key) {
    cairn_table *to = cairn_part_map_get(&cairn_table_of(world, entity)->edges, key);
    return CAIRN_LIKELY(to && cairn_key_first(key) > CAIRN_DONT_FRAGMENT)
               ? cairn_row_move(world, entity, to)
               : cairn_row_toggle_any(world, entity, key);
}

/* Removes all of the entity's parts, however they are stored. */
cairn_status cairn_row_clear(cairn_world *world, uint32_t entity);

/* The same, for an entity that is being deleted. */
cairn_status cairn_row_clear_dying(cairn_world *world, uint32_t entity);

/* True if cairn_row_clear cannot fail for the entity outside a transaction. */
bool cairn_row_clear_is_sure(const cairn_world *world, uint32_t entity);

/* Gives a part that the entity has just gained a copy of the value that `source` owns, if any. */
cairn_status cairn_row_copy_value(cairn_world *world, uint32_t entity, cairn_part_key key,
                                  uint32_t source);

/* Moves entities that have no parts to a table, as cairn_row_move does. A failure may leave the
 * first of them moved. */
cairn_status cairn_rows_fill(cairn_world *world, cairn_table *to, const cairn_entity *entities,
                             size_t count);

/* ---- For the journal and for changes of storage: these cannot fail, and queue no event ---- */

/* Takes away a row whose slots hold nothing. The entity is bound for `next`, or NULL to die. */
void cairn_row_unplace(cairn_world *world, uint32_t entity, const cairn_table *next);

/* Gives an entity that has no row one whose slots hold nothing. There is room. */
void cairn_row_place(cairn_world *world, uint32_t entity, cairn_table *table);

/* Moves an entity to a table that has room, and differs by one part whose slot the caller tends. */
void cairn_row_carry(cairn_world *world, uint32_t entity, cairn_table *to, cairn_part_key key);

#endif
