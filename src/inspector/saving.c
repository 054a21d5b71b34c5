/* The route that has the program save the world. */
#include "inspector/routes.h"
#include "inspector/scripts.h"
#include "inspector/versions.h"

static bool is_plain_name(const char *file) {
    for (const char *at = file; *at; at++) {
        if ((uint8_t)*at < ' ' || strchr("/\\:", *at)) {
            return false;
        }
    }
    return *file && *file != '.' && *file != '-';
}

cairn_status cairn_route_save(cairn_ask *ask) {
    cairn_inspector *self = ask->inspector;
    const cairn_parameters *given = &ask->given;
    if (!self->desc.save) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_STATE, "the program does not save");
    }
    if (given->file && !is_plain_name(given->file)) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_ARGUMENT,
                          "a file's name here has no folder, and starts with no dot or dash");
    }
    bool is_scripted = false;
    CAIRN_TRY(given->file ? CAIRN_OK : cairn_scripts_give_world(ask, &is_scripted));
    cairn_inspector_saving saving = {given->file, given->message, given->overwrite,
                                     is_scripted ? self->scripts : NULL};
    cairn_error_set(ask->error, CAIRN_ERROR_IO, "the program could not save");
    CAIRN_TRY(self->desc.save(self->desc.context, &saving, ask->error));
    /* The save has happened, so a lack of memory now costs only the comparison with it. */
    self->has_baseline = cairn_versions_set_baseline(ask) == CAIRN_OK;
    self->desc.failure = NULL;
    return CAIRN_OK;
}
