/* The component whose values are their entities' stable ids. */
#ifndef CAIRN_ECS_ID_COMPONENT_H
#define CAIRN_ECS_ID_COMPONENT_H

#include "ecs/world.h"

/* True also of a later type that has the index of a deleted one, which the functions below ignore.
 */
static inline bool cairn_is_id_key(const cairn_world *world, cairn_part_key key) {
    return key == cairn_key_of(cairn_index_of(world->ids.component), 0);
}

/* Gives an entity the id that its value stands for, unless that is zero. If it cannot, the value
 * goes back to what the id says. */
cairn_status cairn_id_component_apply(cairn_world *world, uint32_t entity);

/* Gives content the value that stands for its id, if any does. A transaction is open. */
cairn_status cairn_id_component_fill(cairn_world *world, uint32_t entity);

#endif
