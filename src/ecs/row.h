/* Moving entities between the rows of tables. Nothing here knows of traits. */
#ifndef CAIRN_ECS_ROW_H
#define CAIRN_ECS_ROW_H

#include "ecs/table.h"

/* As memmove, but inline for the sizes that most components have. */
static inline void cairn_row_copy_bytes(void *to, const void *from, size_t size) {
    if (size - 8 <= 8) {
        uint64_t ends[2];
        memcpy(&ends[0], from, 8);
        memcpy(&ends[1], (const uint8_t *)from + size - 8, 8);
        memcpy(to, &ends[0], 8);
        memcpy((uint8_t *)to + size - 8, &ends[1], 8);
    } else if (size == 4) {
        memmove(to, from, 4);
    } else {
        memmove(to, from, size);
    }
}

static inline void *cairn_row_value(const cairn_table_column *column, uint32_t row) {
    return column->values + ((size_t)row * column->size);
}

/* The value that an entity owns, or NULL. */
static inline void *cairn_row_find_value(const cairn_world *world, uint32_t entity,
                                         cairn_part_key key) {
    const cairn_entity_record *record = &world->entities.records[entity];
    const cairn_table_column *column = cairn_table_find(record->table, key);
    return column && column->type ? cairn_row_value(column, record->row) : NULL;
}

/* Makes room for `extra` more rows. */
cairn_status cairn_rows_reserve(cairn_world *world, cairn_table *table, size_t extra);

/* Moves an entity to another table, which has room. Values that it lacks are destroyed and new ones
 * are zero. The journal is not told. */
void cairn_row_transfer(cairn_world *world, uint32_t entity, cairn_table *to);

/* The same, making room, and telling the journal and the types whose rules change. The table that
 * the entity leaves may be freed unless it is pinned. */
cairn_status cairn_row_move(cairn_world *world, uint32_t entity, cairn_table *to);

/* Adds the part if the entity lacks it, and otherwise removes it. */
static inline cairn_status cairn_row_toggle(cairn_world *world, uint32_t entity,
                                            cairn_part_key key) {
    cairn_table *to = NULL;
    CAIRN_TRY(cairn_table_toggle(world, cairn_table_of(world, entity), key, &to));
    return cairn_row_move(world, entity, to);
}

#endif
