/* What encloses each public function that changes a world:
 *
 *     CAIRN_TRY(cairn_call_begin(world, __func__));
 *     return cairn_call_end(world, operate(world));
 *
 * The end may run observers, which may change anything, so no index or pointer outlives it. */
#ifndef CAIRN_ECS_CALL_H
#define CAIRN_ECS_CALL_H

#include "ecs/world.h"

/* The refusal writes nothing, as other threads are at work: cairn_world_error explains it. */
static inline cairn_status cairn_call_begin(cairn_world *world, const char *name) {
    if (CAIRN_UNLIKELY(world->readers)) {
        return CAIRN_ERROR_STATE;
    }
    world->call = name;
    return CAIRN_OK;
}

/* Returns `status`. Inside a transaction or an observer it does nothing else. */
static inline cairn_status cairn_call_end(cairn_world *world, cairn_status status) {
    (void)world;
    return status;
}

#endif
