/* The host functions that say what has changed. */
#include "survey.h"

enum {
    BATCH_SIZE = 256,
    /* What a watch holds against an index. */
    VALUES_CHANGED = 1,
    ALL_CHANGED = 2
};

struct cairn_watch {
    uint64_t asked_at;
    LIST(uint32_t) backlog;
    pointer_list states;
};

static uint8_t *state_of(cairn_watch *watch, uint32_t index) {
    return paged_item(&watch->states, index, 1);
}

void cairn_flecs_note_for_watches(adapter *self, ecs_entity_t entity, bool values_only) {
    for (size_t i = 0; entity && i < self->watches.count; i++) {
        cairn_watch *watch = self->watches.items[i];
        uint8_t *state = state_of(watch, (uint32_t)entity);
        if (!*state) {
            PUSH(&watch->backlog, (uint32_t)entity);
        }
        *state = values_only && *state != ALL_CHANGED ? VALUES_CHANGED : ALL_CHANGED;
    }
}

static cairn_status report_backlog(adapter *self, cairn_watch *watch, uint8_t state,
                                   cairn_watch_fn *visit, void *context) {
    for (size_t next = 0; next < watch->backlog.count;) {
        cairn_entity entities[BATCH_SIZE];
        size_t count = 0;
        for (; next < watch->backlog.count && count < BATCH_SIZE; next++) {
            uint32_t index = watch->backlog.items[next];
            ecs_entity_t entity = record_at(self, index)->entity;
            entities[count] = entity ? entity : index;
            count += *state_of(watch, index) == state;
        }
        TRY(count ? visit(context, entities, count, state == VALUES_CHANGED) : CAIRN_OK);
    }
    return CAIRN_OK;
}

static cairn_status report(adapter *self, cairn_watch *watch, cairn_watch_fn *visit,
                           void *context) {
    TRY(report_backlog(self, watch, ALL_CHANGED, visit, context));
    TRY(report_backlog(self, watch, VALUES_CHANGED, visit, context));
    for (size_t i = 0; i < self->mirrors.count; i++) {
        const mirror *table = self->mirrors.items[i];
        if (table->suspect_at > watch->asked_at && table->table && table->rows.count) {
            TRY(visit(context, ecs_table_entities(table->table), table->rows.count, true));
        }
    }
    return CAIRN_OK;
}

static cairn_status changes(void *world, cairn_watch *watch, cairn_watch_fn *visit, void *context,
                            cairn_error *error) {
    adapter *self = world;
    TRY(cairn_flecs_survey(self, !self->desc.trust_modified, error));
    self->visit_depth++;
    cairn_status status = report(self, watch, visit, context);
    self->visit_depth--;
    TRY(status);
    for (; watch->backlog.count; watch->backlog.count--) {
        *state_of(watch, watch->backlog.items[watch->backlog.count - 1]) = 0;
    }
    watch->asked_at = self->clock++;
    return CAIRN_OK;
}

static void end_watch(void *world, cairn_watch *watch) {
    adapter *self = world;
    for (size_t i = 0; i < self->watches.count; i++) {
        if (self->watches.items[i] == watch) {
            self->watches.items[i] = self->watches.items[--self->watches.count];
            FREE_LIST(&watch->backlog);
            cairn_flecs_free_all(&watch->states);
            ecs_os_free(watch);
            break;
        }
    }
    (void)cairn_flecs_follow_listeners(self, NULL);
}

static cairn_status start_watch(void *world, cairn_watch **watch, cairn_error *error) {
    adapter *self = world;
    *watch = NULL;
    TRY(cairn_flecs_survey(self, !self->desc.trust_modified, error));
    cairn_watch *made = cairn_flecs_allocate(1, sizeof *made);
    made->asked_at = self->clock++;
    PUSH(&self->watches, made);
    cairn_status status = cairn_flecs_follow_listeners(self, error);
    if (status == CAIRN_OK) {
        *watch = made;
    } else {
        end_watch(self, made);
    }
    return status;
}

void cairn_flecs_offer_watching(cairn_host *host) {
    host->watch = start_watch;
    host->unwatch = end_watch;
    host->changes = changes;
}
