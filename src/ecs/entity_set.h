/* A set of entities in the order of joining, which is also the work list of a search. */
#ifndef CAIRN_ECS_ENTITY_SET_H
#define CAIRN_ECS_ENTITY_SET_H

#include "ecs/world.h"

/* All zero is empty. */
typedef struct cairn_entity_set {
    CAIRN_ARRAY(uint32_t) members;
    cairn_index index;
} cairn_entity_set;

bool cairn_entity_set_has(const cairn_entity_set *set, uint32_t entity);

/* Does nothing for a member. */
cairn_status cairn_entity_set_add(cairn_world *world, cairn_entity_set *set, uint32_t entity);

void cairn_entity_set_free(cairn_world *world, cairn_entity_set *set);

#endif
