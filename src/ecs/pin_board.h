/* What the storage tells the pointer debugger. Each is called only while `world->pins` is not NULL,
 * just before the event, and neither fails nor changes the world. `world->call` names the public
 * function that is running. */
#ifndef CAIRN_ECS_PIN_BOARD_H
#define CAIRN_ECS_PIN_BOARD_H

#include "ecs/table.h"

/* The values that go until the next call do so because this entity dies. Zero for none. */
void cairn_pins_expect_death(cairn_world *world, uint32_t entity);

/* The entity in `row` leaves the table, and the last row takes its place. `to` is NULL if it dies
 * or a rollback lifts it out. */
void cairn_pins_row_leaves(cairn_world *world, const cairn_table *table, uint32_t row,
                           const cairn_table *to);

/* The entities in two rows change places. */
void cairn_pins_rows_swap(cairn_world *world, const cairn_table *table, uint32_t a, uint32_t b);

/* The table's columns move to more room. */
void cairn_pins_table_grows(cairn_world *world, const cairn_table *table);

/* The column's values move into boxes, or out of them. */
void cairn_pins_storage_changes(cairn_world *world, const cairn_table_column *column);

/* A Sparse or DontFragment value goes away. */
void cairn_pins_value_ends(cairn_world *world, const void *value);

/* The world is being freed. */
void cairn_pins_free(cairn_world *world);

#endif
