/* The host functions that say what has changed. */
#include "ecs/box.h"
#include "ecs/call.h"
#include "ecs/failure.h"
#include "ecs/host.h"
#include "ecs/tracking.h"

enum {
    BATCH_SIZE = 256
};

/* A change is first noted once for all watches. Whichever asks next deals the notes out to the
 * others' backlogs, so neither a change nor a question costs more for a watch that lies idle. */
struct cairn_watch {
    cairn_watch *next;
    uint64_t asked_at; /* The tracking clock. */
    CAIRN_ARRAY(uint32_t) backlog;
    CAIRN_ARRAY(uint64_t) backlog_set;
};

/* ---- Dealing out ---- */

static bool reserve_backlog(cairn_world *world, cairn_watch *watch) {
    size_t had = watch->backlog_set.count;
    size_t words = cairn_set_words(world->tracking.capacity);
    if (words > had) {
        if (!CAIRN_RESERVE(&world->allocator, &watch->backlog_set, words - had)) {
            return false;
        }
        memset(watch->backlog_set.items + had, 0, (words - had) * sizeof(uint64_t));
        watch->backlog_set.count = words;
    }
    return CAIRN_RESERVE(&world->allocator, &watch->backlog, world->tracking.recent_count);
}

/* Adds the recent changes to each backlog but that of `asker`. Doing so twice does no harm. */
static cairn_status deal_out(cairn_world *world, const cairn_watch *asker) {
    const cairn_tracking *tracking = &world->tracking;
    for (cairn_watch *watch = tracking->watches; watch; watch = watch->next) {
        if (watch == asker || tracking->recent_count == 0) {
            continue;
        }
        if (!reserve_backlog(world, watch)) {
            return CAIRN_WORLD_FAIL_MEMORY(world);
        }
        for (uint32_t i = 0; i < tracking->recent_count; i++) {
            if (cairn_set_add(watch->backlog_set.items, tracking->recent[i])) {
                watch->backlog.items[watch->backlog.count++] = tracking->recent[i];
            }
        }
    }
    return CAIRN_OK;
}

static void empty_set(uint64_t *set, const uint32_t *members, size_t count) {
    for (size_t i = 0; i < count; i++) {
        set[members[i] / 64] = 0;
    }
}

/* Has the watch start from now. The others have been dealt the recent changes. */
static void catch_up(cairn_world *world, cairn_watch *watch) {
    cairn_tracking *tracking = &world->tracking;
    empty_set(watch->backlog_set.items, watch->backlog.items, watch->backlog.count);
    watch->backlog.count = 0;
    empty_set(tracking->recent_set, tracking->recent, tracking->recent_count);
    tracking->recent_count = 0;
    watch->asked_at = ++tracking->clock;

    /* A query that is under way can still write. */
    cairn_table *next = NULL;
    for (cairn_table *at = tracking->suspects; at && at->suspect_at == tracking->clock; at = next) {
        next = at->next_suspect;
        if (at->locks) {
            cairn_track_table(world, at);
        }
    }
}

/* ---- Reporting ---- */

typedef struct report {
    cairn_watch_fn *visit;
    void *context;
    size_t count;
    cairn_entity entities[BATCH_SIZE];
} report;

static cairn_status flush(report *self, bool values_only) {
    size_t count = self->count;
    self->count = 0;
    return count ? self->visit(self->context, self->entities, count, values_only) : CAIRN_OK;
}

static cairn_status add(report *self, const cairn_world *world, uint32_t entity, bool values_only) {
    if (entity) {
        self->entities[self->count++] = cairn_handle_of(world, entity);
    }
    return self->count == BATCH_SIZE ? flush(self, values_only) : CAIRN_OK;
}

static cairn_status report_entities(report *self, const cairn_world *world,
                                    const cairn_watch *watch) {
    for (size_t i = 0; i < watch->backlog.count; i++) {
        CAIRN_TRY(add(self, world, watch->backlog.items[i], false));
    }
    for (uint32_t i = 0; i < world->tracking.recent_count; i++) {
        CAIRN_TRY(add(self, world, world->tracking.recent[i], false));
    }
    return flush(self, false);
}

static cairn_status report_suspects(report *self, const cairn_world *world,
                                    const cairn_watch *watch) {
    const cairn_table *table = world->tracking.suspects;
    for (; table && table->suspect_at > watch->asked_at; table = table->next_suspect) {
        if (table->count) {
            CAIRN_TRY(self->visit(self->context, table->entities, table->count, true));
        }
    }
    for (const cairn_box *box = world->tracking.lent; box; box = box->next_lent) {
        CAIRN_TRY(add(self, world, box->entity, true));
    }
    return flush(self, true);
}

static cairn_status changes(void *world, cairn_watch *watch, cairn_watch_fn *visit, void *context,
                            cairn_error *error) {
    CAIRN_TRY(cairn_failure_export(world, cairn_call_begin(world, __func__), error));
    CAIRN_TRY(cairn_failure_export(world, deal_out(world, watch), error));
    report self;
    self.visit = visit;
    self.context = context;
    self.count = 0;
    CAIRN_TRY(report_entities(&self, world, watch));
    CAIRN_TRY(report_suspects(&self, world, watch));
    catch_up(world, watch);
    return CAIRN_OK;
}

/* ---- Starting and ending ---- */

static void end_watch(void *context, cairn_watch *watch) {
    cairn_world *world = context;
    if (!watch) {
        return;
    }
    cairn_watch **link = &world->tracking.watches;
    while (*link != watch) {
        link = &(*link)->next;
    }
    *link = watch->next;
    cairn_deallocate(&world->allocator, watch->backlog.items);
    cairn_deallocate(&world->allocator, watch->backlog_set.items);
    cairn_deallocate(&world->allocator, watch);
    if (!world->tracking.watches) {
        cairn_tracking_stop(world);
    }
}

static cairn_status make_watch(cairn_world *world, cairn_watch **made) {
    CAIRN_TRY(cairn_call_begin(world, "watch"));
    CAIRN_TRY(deal_out(world, NULL));
    cairn_watch *watch = cairn_allocate_zeroed(&world->allocator, 1, sizeof *watch);
    if (!watch) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    watch->next = world->tracking.watches;
    world->tracking.watches = watch;
    if (!cairn_tracking_reserve(world, world->entities.capacity)) {
        end_watch(world, watch);
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    catch_up(world, watch);
    *made = watch;
    return CAIRN_OK;
}

static cairn_status start_watch(void *world, cairn_watch **watch, cairn_error *error) {
    *watch = NULL;
    return cairn_failure_export(world, make_watch(world, watch), error);
}

void cairn_host_end_watches(cairn_world *world) {
    while (world->tracking.watches) {
        end_watch(world, world->tracking.watches);
    }
}

void cairn_host_offer_watching(cairn_host *host) {
    host->watch = start_watch;
    host->unwatch = end_watch;
    host->changes = changes;
}
