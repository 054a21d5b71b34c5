/* Callbacks for the parts that entities gain, have set, and lose.
 *
 * Observers hear of a change once the call that made it, or the transaction around that, has
 * succeeded, so never of one that is taken back. Events come in the order of the changes.
 *
 * A callback may do anything but free the world. The events of its own changes wait their turn. To
 * end a cascade that never would, the callbacks that follow from one call may cause at most
 * CAIRN_MAX_CASCADE events, and 16 more for each that the call caused itself. A change past that
 * fails with CAIRN_ERROR_LIMIT. */
#ifndef CAIRN_OBSERVER_H
#define CAIRN_OBSERVER_H

#include "cairn/world.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CAIRN_MAX_CASCADE 1000000

typedef enum cairn_event_kind {
    CAIRN_EVENT_ADD = 1 << 0,
    CAIRN_EVENT_SET =
        1 << 1, /* By a set, cairn_modified, a prefab's copy, a script or a restore. */
    CAIRN_EVENT_REMOVE = 1 << 2 /* By deleting the entity too, but not by freeing the world. */
} cairn_event_kind;

typedef struct cairn_event {
    cairn_event_kind kind;
    cairn_entity entity; /* It may be dead by now, as may the entities of the part. */
    cairn_part part;
    /* NULL if the part has none. On remove it is the value that went, which is destroyed after the
     * last callback. Otherwise it is the one that the entity owns now, as from cairn_get; if that
     * has gone since, an add has NULL and a set is not reported. */
    const void *value;
} cairn_event;

typedef void cairn_observer_fn(void *context, cairn_world *world, const cairn_event *event);

typedef struct cairn_observer_desc {
    size_t struct_size;
    /* CAIRN_WILDCARD may be on either side of a pair. Alone, it is every part that is no pair. */
    cairn_part part;
    unsigned events; /* A sum of cairn_event_kind. All three if zero. */
    cairn_observer_fn *callback;
    void *context;
} cairn_observer_desc;

typedef struct cairn_observer cairn_observer;

/* The observer hears of later changes, after the older observers of the same `part`, until it is
 * given to cairn_unobserve or the world is freed. `observer` may be NULL. */
CAIRN_API cairn_status cairn_observe(cairn_world *world, const cairn_observer_desc *desc,
                                     cairn_observer **observer);

/* The callback is not called again, even for events that are waiting. NULL does nothing. */
CAIRN_API cairn_status cairn_unobserve(cairn_world *world, cairn_observer *observer);

#ifdef __cplusplus
}
#endif

#endif
