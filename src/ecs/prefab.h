/* Giving an instance what its base has. */
#ifndef CAIRN_ECS_PREFAB_H
#define CAIRN_ECS_PREFAB_H

#include "ecs/world.h"

/* The base whose value an entity starts from when it gains the part, or zero. */
uint32_t cairn_prefab_supplier(const cairn_world *world, uint32_t entity, cairn_part_key key);

/* Copies parts from a base that the instance has just gained, and children too if it is a prefab.
 * The instance keeps what it has, and a child of its own stands for the base's of the same name.
 * Only cairn_traits_add calls this. */
cairn_status cairn_prefab_instantiate(cairn_world *world, uint32_t instance, uint32_t base);

#endif
