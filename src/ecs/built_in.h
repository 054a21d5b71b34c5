/* The entities that every world starts with. */
#ifndef CAIRN_ECS_BUILT_IN_H
#define CAIRN_ECS_BUILT_IN_H

#include "ecs/world.h"

/* Makes them in a world that has no entities yet. */
cairn_status cairn_built_ins_make(cairn_world *world);

#endif
