/* Steps of the undo history, and the routes that act on them. */
#include "inspector/steps.h"

#include "inspector/routes.h"
#include "inspector/versions.h"

/* Changes that cannot be recorded now join the next step, so that is no failure of the edit. */
static void end_gesture(cairn_inspector *self) {
    if (self->gesture) {
        self->gesture = 0;
        (void)cairn_bus_end_group(self->desc.bus, NULL);
    }
}

cairn_status cairn_steps_prepare(cairn_ask *ask) {
    cairn_inspector *self = ask->inspector;
    if (self->gesture != ask->given.gesture) {
        end_gesture(self);
    }
    /* A world that has no root must still be open to the edit that mends it. */
    cairn_status status = self->desc.save ? cairn_versions_need_baseline(ask) : CAIRN_OK;
    return status == CAIRN_ERROR_MEMORY ? status : CAIRN_OK;
}

cairn_status cairn_step_begin(cairn_ask *ask, const char *verb, cairn_entity subject) {
    cairn_inspector *self = ask->inspector;
    if (!self->desc.bus || self->gesture) {
        return CAIRN_OK;
    }
    const char *name = cairn_host_describe(ask->host, subject).name;
    cairn_buffer label = {.allocator = ask->arena.allocator};
    cairn_buffer_append_text(&label, verb);
    if (subject) {
        cairn_buffer_append_byte(&label, ' ');
        cairn_buffer_append_text(&label, name ? name : "an entity");
    }
    cairn_status status =
        cairn_bus_begin_group(self->desc.bus, cairn_buffer_terminate(&label), ask->error);
    cairn_buffer_free(&label);
    self->gesture = status == CAIRN_OK ? ask->given.gesture : 0;
    return status;
}

cairn_status cairn_step_end(const cairn_ask *ask, cairn_status status) {
    if (ask->inspector->desc.bus && !ask->inspector->gesture) {
        (void)cairn_bus_end_group(ask->inspector->desc.bus, NULL);
    }
    return status;
}

void cairn_steps_reply(const cairn_ask *ask) {
    const cairn_inspector_desc *desc = &ask->inspector->desc;
    if (desc->bus) {
        bool is_playing = cairn_bus_mode(desc->bus) == CAIRN_MODE_PLAY;
        cairn_reply_text(ask->out, "mode", is_playing ? "play" : "edit");
    }
    if (desc->undo) {
        cairn_reply_text(ask->out, "undo", cairn_undo_label(desc->undo, 0));
        cairn_reply_text(ask->out, "redo", cairn_redo_label(desc->undo, 0));
    }
}

static cairn_status act_on_stack(const cairn_ask *ask,
                                 cairn_status (*act)(cairn_undo_stack *, cairn_error *)) {
    cairn_undo_stack *stack = ask->inspector->desc.undo;
    return stack ? act(stack, ask->error)
                 : CAIRN_FAIL(ask->error, CAIRN_ERROR_STATE, "the program keeps no undo history");
}

cairn_status cairn_route_undo(cairn_ask *ask) {
    return act_on_stack(ask, cairn_undo);
}

cairn_status cairn_route_redo(cairn_ask *ask) {
    return act_on_stack(ask, cairn_redo);
}

cairn_status cairn_route_release(cairn_ask *ask) {
    cairn_inspector *self = ask->inspector;
    /* In Play mode, to discard would take back all of the play. */
    bool discards = self->gesture && ask->given.discard && self->desc.undo &&
                    cairn_bus_mode(self->desc.bus) == CAIRN_MODE_EDIT;
    CAIRN_TRY(discards ? cairn_undo_discard(self->desc.undo, ask->error) : CAIRN_OK);
    end_gesture(self);
    return CAIRN_OK;
}

cairn_status cairn_route_mode(cairn_ask *ask) {
    cairn_bus *bus = ask->inspector->desc.bus;
    bool plays = strcmp(ask->given.mode, "play") == 0;
    if (!plays && strcmp(ask->given.mode, "edit") != 0) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_ARGUMENT, "'mode' is \"edit\" or \"play\"");
    }
    if (!bus) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_STATE, "the program has no Edit and Play modes");
    }
    if (ask->given.discard && cairn_bus_mode(bus) == CAIRN_MODE_PLAY) {
        CAIRN_TRY(act_on_stack(ask, cairn_undo_discard));
    }
    return cairn_bus_set_mode(bus, plays ? CAIRN_MODE_PLAY : CAIRN_MODE_EDIT, ask->error);
}
