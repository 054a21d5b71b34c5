/* The built-in world: an archetype ECS with names, hierarchy, pairs and prefabs. */
#ifndef CAIRN_ECS_H
#define CAIRN_ECS_H

#include "cairn/debugger.h"
#include "cairn/entity.h"
#include "cairn/observer.h"
#include "cairn/part.h"
#include "cairn/query.h"
#include "cairn/ref.h"
#include "cairn/stage.h"
#include "cairn/world.h"

#endif
