/* The events that wait for their call or transaction to succeed.
 *
 * An event is queued before its change, which cannot fail after that, or else discards it. */
#ifndef CAIRN_ECS_EVENTS_H
#define CAIRN_ECS_EVENTS_H

#include "cairn/observer.h"
#include "ecs/table.h"

typedef struct cairn_queued_event {
    cairn_entity entity;
    cairn_part part;
    uint64_t newest_observer; /* Those that come later do not hear of it. */
    void *value;              /* A removed value: room for it, or its box. */
    cairn_type *type;         /* NULL until such a value is there. */
    cairn_event_kind kind;
    bool is_authored; /* As the journal was. */
    bool is_boxed;
    bool is_kept; /* The journal takes the value back if the event is discarded. */
} cairn_queued_event;

cairn_status cairn_events_queue_if_heard(cairn_world *world, cairn_event_kind kind, uint32_t entity,
                                         const cairn_table_column *column);

/* Does nothing unless an observer wants the event. */
static inline cairn_status cairn_events_queue(cairn_world *world, cairn_event_kind kind,
                                              uint32_t entity, const cairn_table_column *column) {
    return CAIRN_UNLIKELY(world->queue.observed & kind)
               ? cairn_events_queue_if_heard(world, kind, entity, column)
               : CAIRN_OK;
}

/* The removal of the column among the events of one entity from `*next` on, which are in order of
 * keys, or NULL. It moves `*next` past those of lower keys. */
cairn_queued_event *cairn_events_find_removal(cairn_world *world, size_t *next,
                                              const cairn_table_column *column);

/* Forgets all but the first `count`. Values that the journal keeps stay where they are. */
void cairn_events_discard(cairn_world *world, size_t count);

/* Whether an event may need the type to stay as it is. */
bool cairn_events_need_type(const cairn_world *world, const cairn_type *type);

/* Runs the observers. No transaction is open. */
void cairn_events_deliver(cairn_world *world);

void cairn_events_free(cairn_world *world);

#endif
