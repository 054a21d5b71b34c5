/* Finding the cycle that a new pair would close. */
#ifndef CAIRN_ECS_ACYCLIC_H
#define CAIRN_ECS_ACYCLIC_H

#include "ecs/world.h"

/* Refuses a pair whose target is the entity, or leads to it by pairs of the same relationship. */
cairn_status cairn_acyclic_check(cairn_world *world, uint32_t entity, cairn_part_key key);

#endif
