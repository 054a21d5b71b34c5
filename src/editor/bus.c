/* Passing a host's sets on to subscribers, in groups that are also the steps of undo. */
#include "editor/bus.h"

#include "base/buffer.h"
#include "host/access.h"

/* ---- Steps ---- */

static bool is_in_callback(const cairn_bus *bus) {
    return bus->callback_depth || bus->is_replaying || bus->registry->construction_depth;
}

cairn_status cairn_bus_require_quiet(const cairn_bus *bus, const char *action, cairn_error *error) {
    if (is_in_callback(bus)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "cannot %s inside a callback", action);
    }
    return CAIRN_OK;
}

static cairn_status require_ungrouped(const cairn_bus *bus, const char *action,
                                      cairn_error *error) {
    CAIRN_TRY(cairn_bus_require_quiet(bus, action, error));
    if (bus->group_depth) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "cannot %s while a group is open", action);
    }
    return CAIRN_OK;
}

cairn_status cairn_bus_require_idle(const cairn_bus *bus, const char *action, cairn_error *error) {
    if (bus->mode == CAIRN_MODE_PLAY) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "cannot %s in Play mode", action);
    }
    return require_ungrouped(bus, action, error);
}

static bool is_between_steps(const cairn_bus *bus) {
    return bus->mode == CAIRN_MODE_EDIT && !bus->group_depth && !is_in_callback(bus);
}

cairn_status cairn_bus_end_step(cairn_bus *bus, cairn_error *error) {
    if (!is_between_steps(bus)) {
        return CAIRN_OK;
    }
    if (bus->recorder.end_step) {
        const char *label = bus->label.size ? (const char *)bus->label.data : "";
        CAIRN_TRY(bus->recorder.end_step(bus->recorder.context, label, error));
    }
    bus->label.size = 0;
    return CAIRN_OK;
}

/* Inside a callback or Play mode, the step that is under way goes on under its own label. */
static cairn_status start_step(cairn_bus *bus, const char *label, cairn_error *error) {
    if (!is_between_steps(bus)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_bus_end_step(bus, error));
    if (label) {
        cairn_buffer_append(&bus->label, label, strlen(label) + 1);
    }
    if (bus->label.failed) {
        cairn_buffer_free(&bus->label);
        return CAIRN_FAIL_MEMORY(error);
    }
    return CAIRN_OK;
}

cairn_status cairn_bus_begin_group(cairn_bus *bus, const char *label, cairn_error *error) {
    CAIRN_TRY(start_step(bus, label, error));
    bus->last_group += bus->group_depth == 0;
    bus->group_depth++;
    return CAIRN_OK;
}

cairn_status cairn_bus_end_group(cairn_bus *bus, cairn_error *error) {
    if (bus->group_depth == 0) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "no group is open");
    }
    bus->group_depth--;
    return cairn_bus_end_step(bus, error);
}

cairn_status cairn_bus_next_frame(cairn_bus *bus, cairn_error *error) {
    bus->frame++;
    return cairn_bus_end_step(bus, error);
}

cairn_status cairn_bus_set_mode(cairn_bus *bus, cairn_mode mode, cairn_error *error) {
    if (mode != CAIRN_MODE_EDIT && mode != CAIRN_MODE_PLAY) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "there is no mode %d", (int)mode);
    }
    if (mode == bus->mode) {
        return CAIRN_OK;
    }
    CAIRN_TRY(require_ungrouped(bus, "change the mode", error));
    if (mode == CAIRN_MODE_PLAY) {
        CAIRN_TRY(start_step(bus, "Play", error));
    }
    bus->mode = mode;
    cairn_status status = cairn_bus_end_step(bus, error);
    if (status != CAIRN_OK) {
        bus->mode = CAIRN_MODE_PLAY;
    }
    return status;
}

cairn_mode cairn_bus_mode(const cairn_bus *bus) {
    return bus->mode;
}

/* ---- Subscribers ---- */

static cairn_subscription *find_subscription(const cairn_bus *bus, cairn_subscriber_fn *subscriber,
                                             const void *context) {
    for (size_t i = 0; i < bus->subscriptions.count; i++) {
        cairn_subscription *subscription = &bus->subscriptions.items[i];
        if (subscription->subscriber == subscriber && subscription->context == context) {
            return subscription;
        }
    }
    return NULL;
}

/* Callbacks that are under way count on each subscription staying where it is. */
static void drop_ended_subscriptions(cairn_bus *bus) {
    if (bus->callback_depth) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < bus->subscriptions.count; i++) {
        if (bus->subscriptions.items[i].subscriber) {
            bus->subscriptions.items[kept++] = bus->subscriptions.items[i];
        }
    }
    bus->subscriptions.count = kept;
}

cairn_status cairn_bus_subscribe(cairn_bus *bus, cairn_subscriber_fn *subscriber, void *context,
                                 cairn_error *error) {
    if (!subscriber) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the subscriber is NULL");
    }
    if (find_subscription(bus, subscriber, context)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_EXISTS, "this function and context have subscribed");
    }
    return CAIRN_PUSH(&bus->registry->host.allocator, &bus->subscriptions,
                      (cairn_subscription){subscriber, context})
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(error);
}

void cairn_bus_unsubscribe(cairn_bus *bus, cairn_subscriber_fn *subscriber, void *context) {
    cairn_subscription *subscription = find_subscription(bus, subscriber, context);
    if (subscription) {
        subscription->subscriber = NULL;
        drop_ended_subscriptions(bus);
    }
}

void cairn_bus_publish(cairn_bus *bus, cairn_bus_change change) {
    size_t count = bus->mode == CAIRN_MODE_PLAY ? 0 : bus->subscriptions.count;
    change.frame = bus->frame;
    bus->callback_depth++;
    for (size_t i = 0; i < count; i++) {
        cairn_subscription subscription = bus->subscriptions.items[i];
        if (subscription.subscriber) {
            subscription.subscriber(subscription.context, &change);
        }
    }
    bus->callback_depth--;
    drop_ended_subscriptions(bus);
}

/* ---- What the host reports ---- */

/* A set whose mode cannot be read for lack of memory is better reported than missed. */
static bool is_ephemeral(const cairn_registry *registry, cairn_entity entity) {
    cairn_sync_mode mode = CAIRN_SYNC_SYNCED;
    (void)cairn_sync_mode_of(&registry->host, &registry->known, entity, &mode, NULL);
    return mode == CAIRN_SYNC_EPHEMERAL;
}

static bool is_serializable(const cairn_registry *registry, cairn_part part) {
    bool target_is_type = !cairn_host_describe(&registry->host, part.component).layout;
    return !is_ephemeral(registry, part.component) &&
           !(target_is_type && is_ephemeral(registry, part.target));
}

/* Nobody can be told of a failure here. The changes stay pending, and the next call reports it. */
static void on_edit(void *context) {
    (void)cairn_bus_end_step(context, NULL);
}

static void on_set(void *context, cairn_entity entity, cairn_part part) {
    cairn_bus *bus = context;
    if (bus->mode == CAIRN_MODE_PLAY || bus->is_replaying) {
        return;
    }
    if (bus->subscriptions.count && is_serializable(bus->registry, part)) {
        cairn_bus_publish(bus, (cairn_bus_change){.entity = entity,
                                                  .component = part.component,
                                                  .target = part.target,
                                                  .group = bus->group_depth ? bus->last_group : 0});
    }
    if (!bus->registry->host.observe_edits) {
        on_edit(bus);
    }
}

static cairn_status start_observing(cairn_bus *bus, cairn_error *error) {
    const cairn_host *host = &bus->registry->host;
    CAIRN_TRY(host->observe(host->world, on_set, bus, error));
    return host->observe_edits ? host->observe_edits(host->world, on_edit, bus, error) : CAIRN_OK;
}

static cairn_status make_bus(cairn_registry *registry, cairn_bus **bus, cairn_error *error) {
    const cairn_host *host = &registry->host;
    if (!host->observe || !host->unobserve) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the host cannot be observed");
    }
    if (registry->bus) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "the registry has a bus already");
    }
    cairn_bus *made = cairn_allocate(&host->allocator, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    *made = (cairn_bus){.registry = registry, .label = {.allocator = host->allocator}};
    cairn_status status = start_observing(made, error);
    if (status != CAIRN_OK) {
        cairn_bus_free(made);
        return status;
    }
    registry->bus = made;
    *bus = made;
    return CAIRN_OK;
}

cairn_status cairn_bus_new(const cairn_host *host, cairn_registry *registry, cairn_bus **bus,
                           cairn_error *error) {
    *bus = NULL;
    if (registry) {
        return host && host->world == registry->host.world
                   ? make_bus(registry, bus, error)
                   : CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the registry is another world's");
    }
    CAIRN_TRY(cairn_registry_new(host, &registry, error));
    cairn_status status = make_bus(registry, bus, error);
    if (status == CAIRN_OK) {
        (*bus)->own_registry = registry;
    } else {
        cairn_registry_free(registry);
    }
    return status;
}

void cairn_bus_free(cairn_bus *bus) {
    if (!bus) {
        return;
    }
    const cairn_host *host = &bus->registry->host;
    host->unobserve(host->world, bus);
    if (host->observe_edits) {
        (void)host->observe_edits(host->world, NULL, bus, NULL);
    }
    bus->registry->bus = NULL;
    cairn_buffer_free(&bus->label);
    cairn_deallocate(&host->allocator, bus->subscriptions.items);
    cairn_registry *own_registry = bus->own_registry;
    cairn_deallocate(&host->allocator, bus);
    cairn_registry_free(own_registry);
}
