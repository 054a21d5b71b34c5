/* An entity's rows in side tables, which hold its DontFragment parts. */
#ifndef CAIRN_ECS_SIDE_H
#define CAIRN_ECS_SIDE_H

#include "ecs/table.h"

/* These two keep the contract of ecs/row.h. The entity lacks the part, or has it. */
cairn_status cairn_side_add(cairn_world *world, uint32_t entity, cairn_typed_key part);
cairn_status cairn_side_remove(cairn_world *world, uint32_t entity, cairn_cell cell);

/* Makes room in the entity's list for one more. */
cairn_status cairn_side_reserve(cairn_world *world, uint32_t entity);

/* These add or take away a row, and neither see to its slot nor tell anyone. There is room. */
cairn_cell cairn_side_place(cairn_world *world, uint32_t entity, cairn_table *table);
void cairn_side_unplace(cairn_world *world, uint32_t entity, cairn_cell cell);

#endif
