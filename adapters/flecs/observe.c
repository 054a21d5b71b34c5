/* Hearing of the values that are set. */
#include "survey.h"

ecs_entity_t cairn_flecs_observe_sets(adapter *self, ecs_id_t id, ecs_iter_action_t callback) {
    ecs_entity_t entity = ecs_new_w_pair(self->world, EcsChildOf, self->known.module);
    return ecs_observer_init(
        self->world, &(ecs_observer_desc_t){
                         .entity = entity,
                         .query = {.terms = {{.id = id, .src.id = EcsSelf, .inout = EcsInOutNone}},
                                   .flags = EcsQueryMatchPrefab | EcsQueryMatchDisabled},
                         .events = {EcsOnSet},
                         .callback = callback,
                         .ctx = self});
}

static void tell_listeners(adapter *self, const ecs_iter_t *event) {
    cairn_column column;
    if (!cairn_flecs_column_of(self, event->event_id, &column) || !column.type ||
        cairn_flecs_mirror(self, event->table)->is_field) {
        return;
    }
    for (int32_t row = 0; row < event->count; row++) {
        for (size_t i = 0; i < self->listeners.count; i++) {
            listener told = self->listeners.items[i];
            told.on_set(told.context, event->entities[row], column.part);
        }
    }
    /* An edit costs a survey, so the sets of a frame count as one. */
    bool is_in_frame =
        ecs_world_get_flags(self->world) & (EcsWorldFrameInProgress | EcsWorldReadonly);
    if (self->on_edit && !self->open && !self->is_announcing && !is_in_frame) {
        self->on_edit(self->edit_context);
    }
}

static void on_set(ecs_iter_t *event) {
    adapter *self = event->ctx;
    /* A wildcard for components hears of pairs too. */
    if (ECS_IS_PAIR(event->event_id) != (event->system == self->set_observers[1])) {
        return;
    }
    for (int32_t row = 0; self->desc.trust_modified && row < event->count; row++) {
        cairn_flecs_note(self, event->entities[row], true);
    }
    if (self->listeners.count) {
        tell_listeners(self, event);
    }
}

cairn_status cairn_flecs_follow_listeners(adapter *self, cairn_error *error) {
    bool is_needed = self->listeners.count || (self->desc.trust_modified && self->watches.count);
    if (is_needed == (self->set_observers[0] != 0) || ecs_is_fini(self->world)) {
        return CAIRN_OK;
    }
    TRY(cairn_flecs_require_immediate(self->world, error));
    const ecs_id_t patterns[] = {EcsWildcard, ecs_pair(EcsWildcard, EcsWildcard)};
    for (size_t i = 0; i < COUNT(patterns); i++) {
        if (!is_needed) {
            ecs_delete(self->world, self->set_observers[i]);
        }
        self->set_observers[i] =
            is_needed ? cairn_flecs_observe_sets(self, patterns[i], on_set) : 0;
    }
    return CAIRN_OK;
}

static cairn_status observe(void *world, cairn_set_fn *callback, void *context,
                            cairn_error *error) {
    adapter *self = world;
    PUSH(&self->listeners, (listener){callback, context});
    cairn_status status = cairn_flecs_follow_listeners(self, error);
    self->listeners.count -= status != CAIRN_OK;
    return status;
}

static void unobserve(void *world, void *context) {
    adapter *self = world;
    size_t kept = 0;
    for (size_t i = 0; i < self->listeners.count; i++) {
        self->listeners.items[kept] = self->listeners.items[i];
        kept += self->listeners.items[i].context != context;
    }
    self->listeners.count = kept;
    (void)cairn_flecs_follow_listeners(self, NULL);
}

/* Of the program's own calls, Flecs tells only of sets. */
static cairn_status observe_edits(void *world, void (*on_edit)(void *context), void *context,
                                  cairn_error *error) {
    adapter *self = world;
    if (self->on_edit && self->edit_context != context) {
        return on_edit ? FAIL(error, CAIRN_ERROR_STATE, NOWHERE, "the world has an editor already")
                       : CAIRN_OK;
    }
    self->on_edit = on_edit;
    self->edit_context = context;
    return CAIRN_OK;
}

void cairn_flecs_offer_observing(cairn_host *host) {
    host->observe = observe;
    host->unobserve = unobserve;
    host->observe_edits = observe_edits;
}
