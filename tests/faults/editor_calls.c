/* Sweeps of the calls of the editor services and the inspector. */
#include "faults/injection.h"

STAND_IN(cairn_status, cairn_registry_new,
         (const cairn_host *host, cairn_registry **registry, cairn_error *error)) {
    cairn_status status;
    SWEEP_CALL(status, cairn_registry_new, REAL(cairn_registry_new)(host, registry, error),
               .host = host, .error = error);
    note_host(status == CAIRN_OK ? *registry : NULL, host);
    return status;
}

STAND_IN(cairn_status, cairn_bus_new,
         (const cairn_host *host, cairn_registry *registry, cairn_bus **bus, cairn_error *error)) {
    cairn_status status;
    SWEEP_CALL(status, cairn_bus_new, REAL(cairn_bus_new)(host, registry, bus, error), .host = host,
               .error = error);
    note_host(status == CAIRN_OK ? *bus : NULL, host);
    return status;
}

STAND_IN(cairn_status, cairn_undo_new,
         (cairn_bus * bus, const cairn_undo_desc *desc, cairn_undo_stack **stack,
          cairn_error *error)) {
    cairn_status status;
    SWEEP_CALL(status, cairn_undo_new, REAL(cairn_undo_new)(bus, desc, stack, error),
               .host = host_of(bus), .error = error);
    note_host(status == CAIRN_OK ? *stack : NULL, host_of(bus));
    return status;
}

STAND_IN(cairn_status, cairn_inspector_new,
         (const cairn_host *host, const cairn_inspector_desc *desc, cairn_inspector **inspector,
          cairn_error *error)) {
    cairn_status status;
    SWEEP_CALL(status, cairn_inspector_new, REAL(cairn_inspector_new)(host, desc, inspector, error),
               .host = host, .error = error);
    note_host(status == CAIRN_OK ? *inspector : NULL, host);
    return status;
}

SWEPT(cairn_registry_add,
      (cairn_registry * registry, const cairn_component_desc *desc, cairn_error *error),
      (registry, desc, error), .on_host_of = registry, .error = error)

SWEPT(cairn_preset_add,
      (cairn_registry * registry, const char *preset, const char *const *components, size_t count,
       cairn_error *error),
      (registry, preset, components, count, error), .on_host_of = registry, .error = error)

SWEPT(cairn_preset_spawn,
      (cairn_registry * registry, const char *preset, cairn_entity parent, const char *name,
       cairn_entity *entity, cairn_error *error),
      (registry, preset, parent, name, entity, error), .on_host_of = registry, .error = error)

SWEPT(cairn_bus_subscribe,
      (cairn_bus * bus, cairn_subscriber_fn *subscriber, void *context, cairn_error *error),
      (bus, subscriber, context, error), .on_host_of = bus, .error = error)

SWEPT(cairn_bus_begin_group, (cairn_bus * bus, const char *label, cairn_error *error),
      (bus, label, error), .on_host_of = bus, .error = error)

SWEPT(cairn_bus_set_mode, (cairn_bus * bus, cairn_mode mode, cairn_error *error),
      (bus, mode, error), .on_host_of = bus, .error = error)

SWEPT(cairn_undo, (cairn_undo_stack * stack, cairn_error *error), (stack, error),
      .on_host_of = stack, .error = error)

SWEPT(cairn_redo, (cairn_undo_stack * stack, cairn_error *error), (stack, error),
      .on_host_of = stack, .error = error)

SWEPT(cairn_undo_discard, (cairn_undo_stack * stack, cairn_error *error), (stack, error),
      .on_host_of = stack, .error = error)

SWEPT(cairn_undo_clear, (cairn_undo_stack * stack, cairn_error *error), (stack, error),
      .on_host_of = stack, .error = error)

STAND_IN(int, cairn_inspector_answer,
         (cairn_inspector * inspector, const cairn_inspector_request *request,
          cairn_buffer *json)) {
    static swept_function function = {.name = "cairn_inspector_answer"};
    swept_call call = {.function = &function, .on_host_of = inspector};
    size_t size = json->size;
    call_begin(&call, __builtin_frame_address(0));
    for (;;) {
        int http = REAL(cairn_inspector_answer)(inspector, request, json);
        cairn_status failure = http == 500 ? CAIRN_ERROR_MEMORY : CAIRN_ERROR_ARGUMENT;
        if (!call_again(&call, http == 200 ? CAIRN_OK : failure)) {
            return http;
        }
        json->size = size;
        json->failed = false;
    }
}
