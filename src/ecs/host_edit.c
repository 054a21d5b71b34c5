/* The host functions for editors, which deal in the built-in world's own calls. */
#include "ecs/call.h"
#include "ecs/host.h"

static cairn_status spawn(void *world, cairn_entity parent, const char *name, cairn_entity *entity,
                          cairn_error *error) {
    cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .name = name, .parent = parent);
    return cairn_failure_export(world, cairn_entity_new(world, &desc, entity), error);
}

static cairn_status add(void *world, cairn_entity entity, cairn_part part, cairn_error *error) {
    return cairn_failure_export(world, cairn_add_pair(world, entity, part.component, part.target),
                                error);
}

static cairn_status observe_edits(void *context, void (*on_edit)(void *context), void *edit_context,
                                  cairn_error *error) {
    cairn_edit_observer *observer = &((cairn_world *)context)->edits;
    if (observer->is_set && observer->context != edit_context) {
        return on_edit ? CAIRN_FAIL(error, CAIRN_ERROR_STATE, "the world has an editor already")
                       : CAIRN_OK;
    }
    *observer = (cairn_edit_observer){on_edit != NULL, on_edit, edit_context};
    return CAIRN_OK;
}

void cairn_call_report_edit(const cairn_world *world) {
    if (world->edits.is_set && !world->journal.is_open && !world->queue.is_delivering &&
        !world->dependents.open_loops && !world->readers) {
        world->edits.on_edit(world->edits.context);
    }
}

cairn_world *cairn_host_built_in_world(const cairn_host *host) {
    return host->spawn == spawn ? host->world : NULL;
}

void cairn_host_offer_editing(cairn_host *host) {
    host->spawn = spawn;
    host->add = add;
    host->observe_edits = observe_edits;
}
