/* What encloses each public function that changes a world:
 *
 *     CAIRN_TRY(cairn_call_begin(world, __func__));
 *     return cairn_call_end(world, operate(world));
 *
 * The end may run observers, which may change anything, so no index or pointer outlives it. */
#ifndef CAIRN_ECS_CALL_H
#define CAIRN_ECS_CALL_H

#include "ecs/failure.h"

/* The refusal writes nothing, as other threads are at work: cairn_world_error explains it. */
static inline cairn_status cairn_call_begin(cairn_world *world, const char *name) {
    if (CAIRN_UNLIKELY(world->readers)) {
        return CAIRN_ERROR_STATE;
    }
    world->call = name;
    return CAIRN_OK;
}

/* The same for a call about one part of one entity, whose handles it checks. */
CAIRN_INLINE cairn_status cairn_call_begin_on(cairn_world *world, const char *name,
                                              cairn_entity entity, cairn_part part) {
    CAIRN_TRY(cairn_call_begin(world, name));
    CAIRN_TRY(cairn_require_alive(world, entity, "entity"));
    return cairn_require_part(world, part);
}

/* Runs the observers, and whatever else waits for the end of a call. */
void cairn_call_settle(cairn_world *world, cairn_status status);

/* Tells an editor that an edit is complete, unless a transaction, an observer or a loop goes on. */
void cairn_call_report_edit(const cairn_world *world);

/* Does both. */
void cairn_call_follow_up(cairn_world *world, cairn_status status);

/* Returns `status`. Inside a transaction it does nothing else. */
static inline cairn_status cairn_call_end(cairn_world *world, cairn_status status) {
    if (CAIRN_UNLIKELY(world->queue.is_pending | world->tables.has_stale_storage |
                       world->edits.is_set)) {
        cairn_call_follow_up(world, status);
    }
    return status;
}

#endif
