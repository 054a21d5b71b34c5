/* The data of a bus, with what it offers to an undo stack. */
#ifndef CAIRN_EDITOR_BUS_H
#define CAIRN_EDITOR_BUS_H

#include "editor/registry.h"

/* Told each time that a step ends. If it fails, it is given the same label the next time. */
typedef struct cairn_recorder {
    cairn_status (*end_step)(void *context, const char *label, cairn_error *error);
    void *context;
} cairn_recorder;

typedef struct cairn_subscription {
    cairn_subscriber_fn *subscriber; /* NULL for one that ended during a callback. */
    void *context;
} cairn_subscription;

struct cairn_bus {
    cairn_registry *registry;
    cairn_registry *own_registry; /* The same, if the program has none. */
    CAIRN_ARRAY(cairn_subscription) subscriptions;
    cairn_recorder recorder;
    cairn_mode mode;
    uint64_t frame;
    uint64_t last_group;
    size_t group_depth;
    cairn_buffer label; /* Of the step that is under way. */
    size_t callback_depth;
    bool is_replaying; /* No step ends, and the host's reports of sets are not passed on. */
};

/* Fails with "cannot `action` ..." inside a callback or a replay. */
cairn_status cairn_bus_require_quiet(const cairn_bus *bus, const char *action, cairn_error *error);

/* The same, and also inside a group or Play mode. */
cairn_status cairn_bus_require_idle(const cairn_bus *bus, const char *action, cairn_error *error);

/* Tells the recorder, unless the step must go on. */
cairn_status cairn_bus_end_step(cairn_bus *bus, cairn_error *error);

/* Calls the subscribers, unless in Play mode. It fills in the frame. */
void cairn_bus_publish(cairn_bus *bus, cairn_bus_change change);

#endif
