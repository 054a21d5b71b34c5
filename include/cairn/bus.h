/* The change bus, which tells an editor's panels of each value that is set. */
#ifndef CAIRN_BUS_H
#define CAIRN_BUS_H

#include "cairn/registry.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cairn_bus cairn_bus;

/* Make at most one for a world. `registry` is the world's, or NULL if it has none. Free the bus
 * before both, and not from a callback. */
CAIRN_API cairn_status cairn_bus_new(const cairn_host *host, cairn_registry *registry,
                                     cairn_bus **bus, cairn_error *error);
CAIRN_API void cairn_bus_free(cairn_bus *bus);

/* ---- Subscribers ---- */

typedef enum cairn_cause {
    CAIRN_CAUSE_EDIT,
    CAIRN_CAUSE_UNDO, /* Also cairn_undo_discard. */
    CAIRN_CAUSE_REDO
} cairn_cause;

/* A set of a value that files hold, whether or not its type is in the registry. */
typedef struct cairn_bus_change {
    cairn_entity entity;
    cairn_entity component; /* For a pair, the relationship. */
    cairn_entity target;    /* Zero unless it is a pair. */
    uint64_t frame;
    uint64_t group; /* The outermost open one, or zero. Each undo or redo has its own. */
    cairn_cause cause;
} cairn_bus_change;

/* It may subscribe, unsubscribe and edit. Its edits join the step that it is being told of. */
typedef void cairn_subscriber_fn(void *context, const cairn_bus_change *change);

/* Subscribers are called in the order of subscribing, from the next change on. A function and a
 * context together name one, and cannot subscribe twice. */
CAIRN_API cairn_status cairn_bus_subscribe(cairn_bus *bus, cairn_subscriber_fn *subscriber,
                                           void *context, cairn_error *error);

/* It is not called again, even for a change that others are being told of. Harmless twice. */
CAIRN_API void cairn_bus_unsubscribe(cairn_bus *bus, cairn_subscriber_fn *subscriber,
                                     void *context);

/* ---- Groups, frames and modes ----
 *
 * With an undo stack, each of these first records what has changed, which can fail. No change is
 * then lost: it joins the next step. */

/* The edits until the matching end are one undo step. Groups nest, and only the outermost counts.
 * Its label, which may be NULL, is copied. */
CAIRN_API cairn_status cairn_bus_begin_group(cairn_bus *bus, const char *label, cairn_error *error);

/* The group ends even if recording it fails. */
CAIRN_API cairn_status cairn_bus_end_group(cairn_bus *bus, cairn_error *error);

/* Frames count from zero. The count goes up even if recording fails. */
CAIRN_API cairn_status cairn_bus_next_frame(cairn_bus *bus, cairn_error *error);

typedef enum cairn_mode {
    CAIRN_MODE_EDIT,
    CAIRN_MODE_PLAY /* The bus is silent, and nothing is recorded. */
} cairn_mode;

/* It is refused inside a group or a callback. What Play has changed stays, as one step labelled
 * "Play", unless cairn_undo_discard takes it back before the mode is left. */
CAIRN_API cairn_status cairn_bus_set_mode(cairn_bus *bus, cairn_mode mode, cairn_error *error);
CAIRN_API cairn_mode cairn_bus_mode(const cairn_bus *bus);

#ifdef __cplusplus
}
#endif

#endif
