/* Giving a type that a script or a save declared the callbacks that only the program has. */
#ifndef CAIRN_ECS_CALLBACKS_H
#define CAIRN_ECS_CALLBACKS_H

#include "ecs/type.h"

/* Takes each validator and set of hooks that `given`, a normal layout of the type's shape, has and
 * the type lacks. It is not taken back with a transaction, since every value stays valid. */
cairn_status cairn_type_adopt_callbacks(cairn_world *world, cairn_type *type,
                                        const cairn_layout *given);

#endif
