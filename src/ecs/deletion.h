/* Deleting entities. */
#ifndef CAIRN_ECS_DELETION_H
#define CAIRN_ECS_DELETION_H

#include "ecs/world.h"

/* Deletes these entities in order, and removes the parts that name them. No cleanup trait acts.
 * Refuses one that is dead, is built in or has a child by its turn. A transaction is open. */
cairn_status cairn_delete_literally(cairn_world *world, const cairn_entity *entities, size_t count);

#endif
