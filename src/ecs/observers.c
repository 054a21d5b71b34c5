/* A world's observers, by what they observe. */
#include "ecs/observers.h"

#include "base/descriptor.h"
#include "ecs/call.h"
#include "ecs/failure.h"
#include "ecs/host.h"
#include "ecs/row.h"

enum {
    ALL_EVENTS = CAIRN_EVENT_ADD | CAIRN_EVENT_SET | CAIRN_EVENT_REMOVE,
    MOST_PATTERNS = 4
};

struct cairn_observer {
    cairn_observer_desc desc; /* Its `events` are zero once it has ended. */
    cairn_set_fn *on_set;     /* Instead of the callback, for an observer of the host. */
    bool skips_authored;
    uint64_t serial;
    cairn_observer *next; /* In the ring of those with the same key, oldest first. */
    cairn_observer *previous;
    cairn_observer *next_ended;
};

/* ---- Matching ---- */

/* Writes the keys whose observers may want to hear of the part, and returns how many. */
static size_t patterns_of(cairn_part part, cairn_part_key patterns[MOST_PATTERNS]) {
    uint32_t first = cairn_index_of(part.component);
    uint32_t second = cairn_index_of(part.target);
    patterns[0] = cairn_key_of(first, second);
    patterns[1] = cairn_key_of(CAIRN_WILDCARD, second);
    patterns[2] = cairn_key_of(first, CAIRN_WILDCARD);
    patterns[3] = cairn_key_of(CAIRN_WILDCARD, CAIRN_WILDCARD);
    return second ? 4 : 2;
}

static cairn_observer *oldest(const cairn_world *world, cairn_part_key key) {
    return cairn_part_map_get(&world->observers.by_key, key);
}

static cairn_observer *newer(const cairn_observer *observer) {
    return observer->next->serial > observer->serial ? observer->next : NULL;
}

/* Keys hold no generations, so the handles decide. */
static bool wants(const cairn_observer *observer, const cairn_queued_event *event) {
    cairn_part part = observer->desc.part;
    return (observer->desc.events & event->kind) && observer->serial <= event->newest_observer &&
           !(observer->skips_authored && event->is_authored) &&
           (part.component == CAIRN_WILDCARD || part.component == event->part.component) &&
           (part.target == CAIRN_WILDCARD || part.target == event->part.target);
}

bool cairn_observers_want(const cairn_world *world, const cairn_queued_event *event) {
    cairn_part_key patterns[MOST_PATTERNS];
    for (size_t i = patterns_of(event->part, patterns); i-- > 0;) {
        for (const cairn_observer *at = oldest(world, patterns[i]); at; at = newer(at)) {
            if (wants(at, event)) {
                return true;
            }
        }
    }
    return false;
}

/* Each callback may move the value, so each has it looked up anew. */
static void call(cairn_world *world, const cairn_observer *observer,
                 const cairn_queued_event *queued) {
    cairn_event event = {queued->kind, queued->entity, queued->part, queued->value};
    if (event.kind != CAIRN_EVENT_REMOVE && cairn_is_alive(world, event.entity) &&
        cairn_part_is_alive(world, event.part)) {
        event.value = cairn_row_find_value(world, cairn_index_of(event.entity),
                                           cairn_key_of_part(event.part));
    }
    if (event.kind == CAIRN_EVENT_SET && !event.value) {
        return;
    }
    if (observer->on_set) {
        observer->on_set(observer->desc.context, event.entity, event.part);
    } else {
        observer->desc.callback(observer->desc.context, world, &event);
    }
}

void cairn_observers_notify(cairn_world *world, const cairn_queued_event *event) {
    cairn_part_key patterns[MOST_PATTERNS];
    size_t count = patterns_of(event->part, patterns);
    for (size_t i = 0; i < count; i++) {
        for (const cairn_observer *at = oldest(world, patterns[i]); at; at = newer(at)) {
            if (wants(at, event)) {
                call(world, at, event);
            }
        }
    }
}

/* ---- Starting and ending ---- */

static void count_events(cairn_world *world, unsigned events, int change) {
    world->queue.observed = 0;
    for (unsigned bit = 0; bit < CAIRN_COUNT(world->observers.counts); bit++) {
        world->observers.counts[bit] += (events >> bit & 1) ? change : 0;
        world->queue.observed |= (world->observers.counts[bit] ? 1U : 0U) << bit;
    }
}

static cairn_status start(cairn_world *world, const cairn_observer_desc *desc, cairn_set_fn *on_set,
                          cairn_observer **made) {
    if (!cairn_part_map_reserve(&world->allocator, &world->observers.by_key, 1)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    cairn_observer *observer = cairn_allocate(&world->allocator, 1, sizeof *observer);
    if (!observer) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    cairn_part_key key = cairn_key_of_part(desc->part);
    cairn_observer *first = oldest(world, key);
    *observer = (cairn_observer){.desc = *desc,
                                 .on_set = on_set,
                                 .serial = ++world->observers.last_serial,
                                 .next = first ? first : observer,
                                 .previous = first ? first->previous : observer};
    observer->previous->next = observer;
    observer->next->previous = observer;
    if (!first) {
        cairn_part_map_add(&world->observers.by_key, key, observer);
    }
    count_events(world, desc->events, 1);
    *made = observer;
    return CAIRN_OK;
}

void cairn_observers_sweep(cairn_world *world) {
    while (world->observers.ended && !world->queue.is_delivering) {
        cairn_observer *observer = world->observers.ended;
        world->observers.ended = observer->next_ended;
        cairn_part_key key = cairn_key_of_part(observer->desc.part);
        if (oldest(world, key) == observer) {
            cairn_part_map_remove(&world->observers.by_key, key);
            if (observer->next != observer) {
                cairn_part_map_add(&world->observers.by_key, key, observer->next);
            }
        }
        observer->previous->next = observer->next;
        observer->next->previous = observer->previous;
        cairn_deallocate(&world->allocator, observer);
    }
}

/* It stays in its ring until the next sweep. */
static void end(cairn_world *world, cairn_observer *observer) {
    if (observer && observer->desc.events) {
        count_events(world, observer->desc.events, -1);
        world->observers.program_count -= observer->skips_authored;
        observer->desc.events = 0;
        observer->next_ended = world->observers.ended;
        world->observers.ended = observer;
    }
}

void cairn_observers_free(cairn_world *world) {
    const cairn_part_map *map = &world->observers.by_key;
    for (size_t i = 0; map->slots && i <= map->mask; i++) {
        for (cairn_observer *at = map->slots[i].value; at; at = newer(at)) {
            end(world, at);
        }
    }
    cairn_observers_sweep(world);
    cairn_deallocate(&world->allocator, map->slots);
}

cairn_status cairn_observe(cairn_world *world, const cairn_observer_desc *desc,
                           cairn_observer **observer) {
    cairn_observer *unwanted = NULL;
    observer = observer ? observer : &unwanted;
    *observer = NULL;
    CAIRN_TRY(cairn_call_begin(world, __func__));
    cairn_observer_desc local;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &local, &world->error));
    CAIRN_TRY(cairn_require_part(world, local.part));
    if (!local.callback) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT, "an observer needs a callback");
    }
    if (local.events & ~(unsigned)ALL_EVENTS) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT, "%u is not a sum of kinds of event",
                          local.events);
    }
    local.events = local.events ? local.events : ALL_EVENTS;
    return start(world, &local, NULL, observer);
}

cairn_status cairn_observe_program(cairn_world *world, const cairn_observer_desc *desc,
                                   cairn_observer **observer) {
    CAIRN_TRY(cairn_observe(world, desc, observer));
    (*observer)->skips_authored = true;
    world->observers.program_count++;
    return CAIRN_OK;
}

cairn_status cairn_unobserve(cairn_world *world, cairn_observer *observer) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    end(world, observer);
    cairn_observers_sweep(world);
    return CAIRN_OK;
}

/* ---- For the host: one observer of all components, and one of all pairs ---- */

static cairn_status start_both(cairn_world *world, cairn_set_fn *on_set, void *context) {
    CAIRN_TRY(cairn_call_begin(world, "observe"));
    if (!on_set) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT, "an observer needs a callback");
    }
    cairn_observer_desc desc = {
        .part = {CAIRN_WILDCARD, 0}, .events = CAIRN_EVENT_SET, .context = context};
    cairn_observer *of_components = NULL;
    cairn_observer *of_pairs = NULL;
    CAIRN_TRY(start(world, &desc, on_set, &of_components));
    desc.part.target = CAIRN_WILDCARD;
    cairn_status status = start(world, &desc, on_set, &of_pairs);
    if (status != CAIRN_OK) {
        (void)cairn_unobserve(world, of_components);
    }
    return status;
}

static cairn_status observe_sets(void *world, cairn_set_fn *on_set, void *context,
                                 cairn_error *error) {
    return cairn_failure_export(world, start_both(world, on_set, context), error);
}

static void unobserve_sets(void *world, void *context) {
    const cairn_part_key keys[] = {cairn_key_of(CAIRN_WILDCARD, 0),
                                   cairn_key_of(CAIRN_WILDCARD, CAIRN_WILDCARD)};
    for (size_t i = 0; i < CAIRN_COUNT(keys); i++) {
        for (cairn_observer *at = oldest(world, keys[i]); at; at = newer(at)) {
            if (at->on_set && at->desc.context == context) {
                end(world, at);
            }
        }
    }
    cairn_observers_sweep(world);
}

void cairn_host_offer_observing(cairn_host *host) {
    host->observe = observe_sets;
    host->unobserve = unobserve_sets;
}
