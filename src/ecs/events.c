/* The events that wait for their call or transaction to succeed. */
#include "ecs/events.h"

#include "ecs/box.h"
#include "ecs/failure.h"
#include "ecs/observers.h"

enum {
    CASCADE_PER_EVENT = 16,
    KEPT_CAPACITY = 4096 /* A longer queue is freed once it is empty. */
};

cairn_status cairn_events_queue_if_heard(cairn_world *world, cairn_event_kind kind, uint32_t entity,
                                         const cairn_table_column *column) {
    if (kind == CAIRN_EVENT_SET && world->journal.is_authored &&
        world->observers.counts[1] == world->observers.program_count) {
        return CAIRN_OK;
    }
    cairn_event_queue *queue = &world->queue;
    cairn_queued_event event = {.entity = cairn_handle_of(world, entity),
                                .part = cairn_part_of_key(world, column->key),
                                .newest_observer = world->observers.last_serial,
                                .kind = kind,
                                .is_authored = world->journal.is_authored,
                                .is_boxed = column->is_indirect};
    if (cairn_key_mark(column->key) != CAIRN_MARK_NONE || !cairn_observers_want(world, &event)) {
        return CAIRN_OK;
    }
    if (queue->is_delivering && queue->events.count >= queue->limit) {
        return CAIRN_WORLD_FAIL(world, entity, column->key, CAIRN_ERROR_LIMIT,
                                "observers have caused more than %d events, which looks endless",
                                CAIRN_MAX_CASCADE);
    }
    queue->is_pending = true;
    if (kind == CAIRN_EVENT_REMOVE && column->type && !column->is_indirect) {
        event.value = cairn_type_room(column->type, &queue->values);
        if (!event.value) {
            return CAIRN_WORLD_FAIL_MEMORY(world);
        }
    }
    return CAIRN_PUSH(&world->allocator, &queue->events, event) ? CAIRN_OK
                                                                : CAIRN_WORLD_FAIL_MEMORY(world);
}

cairn_queued_event *cairn_events_find_removal(cairn_world *world, size_t *next,
                                              const cairn_table_column *column) {
    for (; *next < world->queue.events.count; ++*next) {
        cairn_queued_event *event = &world->queue.events.items[*next];
        if (event->kind == CAIRN_EVENT_REMOVE && cairn_key_of_part(event->part) >= column->key) {
            return cairn_key_of_part(event->part) == column->key ? event : NULL;
        }
    }
    return NULL;
}

static void end_value(cairn_world *world, const cairn_queued_event *event) {
    if (event->type) {
        cairn_type_destroy(world, event->type, event->value);
        if (event->is_boxed) {
            cairn_box_free(world, event->value);
        }
    }
}

void cairn_events_discard(cairn_world *world, size_t count) {
    while (world->queue.events.count > count) {
        const cairn_queued_event *event = &world->queue.events.items[--world->queue.events.count];
        if (!event->is_kept) {
            end_value(world, event);
        }
    }
}

bool cairn_events_need_type(const cairn_world *world, const cairn_type *type) {
    const cairn_event_queue *queue = &world->queue;
    for (size_t i = queue->delivered; i < queue->events.count; i++) {
        if (queue->events.items[i].type == type) {
            return true;
        }
    }
    return queue->dead_types != NULL; /* One of those may nest it. */
}

static void empty_queue(cairn_world *world) {
    cairn_event_queue *queue = &world->queue;
    queue->is_pending = false;
    queue->delivered = 0;
    queue->events.count = 0;
    if (queue->events.capacity > KEPT_CAPACITY) {
        cairn_deallocate(&world->allocator, queue->events.items);
        queue->events.items = NULL;
        queue->events.capacity = 0;
    }
    cairn_arena_reset(&queue->values);
    while (queue->dead_types) {
        cairn_type *type = queue->dead_types;
        queue->dead_types = type->next_dead;
        cairn_type_free(world, type);
    }
}

void cairn_events_deliver(cairn_world *world) {
    cairn_event_queue *queue = &world->queue;
    queue->is_delivering = true;
    queue->limit = (queue->events.count * (CASCADE_PER_EVENT + 1)) + CAIRN_MAX_CASCADE;
    /* A callback that leaves a transaction open puts off the rest until that ends. */
    while (queue->delivered < queue->events.count && !world->journal.is_open) {
        cairn_queued_event event = queue->events.items[queue->delivered];
        cairn_observers_notify(world, &event);
        end_value(world, &event);
        queue->delivered++;
    }
    queue->is_delivering = false;
    cairn_observers_sweep(world);
    if (!world->journal.is_open) {
        empty_queue(world);
    }
}

void cairn_events_free(cairn_world *world) {
    cairn_event_queue *queue = &world->queue;
    for (size_t i = queue->delivered; i < queue->events.count; i++) {
        end_value(world, &queue->events.items[i]);
    }
    empty_queue(world);
    cairn_deallocate(&world->allocator, queue->events.items);
    cairn_arena_free(&queue->values);
}
