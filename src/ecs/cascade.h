/* Working out all that a delete takes with it. Nothing here changes the world. */
#ifndef CAIRN_ECS_CASCADE_H
#define CAIRN_ECS_CASCADE_H

#include "ecs/entity_set.h"

/* Adds to `doomed` its members' children and the entities that (OnDelete, Delete) or
 * (OnDeleteTarget, Delete) condemns, then theirs, and so on. Fails if one is built in, or if an
 * entity that stays would lose a part whose action is Panic. */
cairn_status cairn_cascade_spread(cairn_world *world, cairn_entity_set *doomed);

/* Fails if a type that stays nests one that is doomed. */
cairn_status cairn_cascade_check_types(cairn_world *world, const cairn_entity_set *doomed);

#endif
