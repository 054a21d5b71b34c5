/* What the storage tells the pointer debugger. Each is called only while `world->pins` is not NULL,
 * just before the event, and neither fails nor changes the world. `world->call` names the public
 * function that is running. */
#ifndef CAIRN_ECS_PIN_BOARD_H
#define CAIRN_ECS_PIN_BOARD_H

#include "ecs/table.h"

/* The entity in `row` leaves the table, and the last row takes its place. `to` is NULL if it dies.
 */
void cairn_pins_row_leaves(cairn_world *world, const cairn_table *table, uint32_t row,
                           const cairn_table *to);

/* The table's columns move to room for `capacity` rows, or are freed if that is zero. */
void cairn_pins_table_moves(cairn_world *world, const cairn_table *table, size_t capacity);

/* A Sparse or DontFragment value goes away. */
void cairn_pins_value_ends(cairn_world *world, const void *value);

/* The world is being freed. */
void cairn_pins_free(cairn_world *world);

#endif
