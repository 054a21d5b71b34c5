/* The life of an inspector. */
#include "inspector/inspector.h"

#include "base/descriptor.h"
#include "inspector/merge.h"
#include "inspector/scripts.h"
#include "inspector/versions.h"

static bool keep_text(cairn_inspector *self, const char **text) {
    return !*text || (*text = cairn_arena_copy(&self->arena, cairn_text(*text))) != NULL;
}

static cairn_status check_desc(const cairn_inspector_desc *desc, cairn_error *error) {
    if (desc->undo && !desc->bus) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "an undo stack needs its bus");
    }
    if (desc->version_count && (!desc->versions || !desc->store || !desc->store->get)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "versions need a store that can be read");
    }
    for (size_t i = 0; i < desc->script_count; i++) {
        if (!desc->scripts || !desc->scripts[i].name || !desc->scripts[i].code) {
            return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "a script needs a name and code");
        }
    }
    return CAIRN_OK;
}

static cairn_status set_up(cairn_inspector *self, cairn_error *error) {
    cairn_inspector_desc *desc = &self->desc;
    CAIRN_TRY(check_desc(desc, error));
    CAIRN_TRY(desc->allow_edits ? cairn_host_check_writable(&self->host, error) : CAIRN_OK);
    if (!keep_text(self, &desc->title) || !keep_text(self, &desc->failure)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    CAIRN_TRY(cairn_versions_open(self, error));
    return cairn_scripts_open(self, error);
}

cairn_status cairn_inspector_new(const cairn_host *host, const cairn_inspector_desc *desc,
                                 cairn_inspector **inspector, cairn_error *error) {
    cairn_inspector made = {0};
    *inspector = NULL;
    CAIRN_TRY(cairn_host_read_desc(host, &made.host, error));
    CAIRN_TRY(CAIRN_READ_DESC(desc, &made.desc, error));
    cairn_allocator allocator = made.host.allocator;
    made.arena.allocator = allocator;
    made.listing.key.allocator = allocator;
    cairn_inspector *self = cairn_allocate(&allocator, 1, sizeof *self);
    if (!self) {
        return CAIRN_FAIL_MEMORY(error);
    }
    *self = made;
    cairn_status status = set_up(self, error);
    if (status != CAIRN_OK) {
        cairn_inspector_free(self);
        return status;
    }
    *inspector = self;
    return CAIRN_OK;
}

void cairn_inspector_free(cairn_inspector *inspector) {
    if (!inspector) {
        return;
    }
    cairn_allocator allocator = inspector->host.allocator;
    if (inspector->gesture) {
        (void)cairn_bus_end_group(inspector->desc.bus, NULL);
    }
    if (inspector->watch) {
        inspector->host.unwatch(inspector->host.world, inspector->watch);
    }
    cairn_last_merge_free(&inspector->merge);
    cairn_versions_close(inspector);
    cairn_buffer_free(&inspector->listing.key);
    cairn_deallocate(&allocator, inspector->listing.entities.items);
    cairn_deallocate(&allocator, inspector->listing.depths.items);
    cairn_arena_free(&inspector->script_arena);
    cairn_arena_free(&inspector->arena);
    cairn_deallocate(&allocator, inspector);
}

typedef struct news {
    bool of_values;
    bool of_structure;
} news;

static cairn_status hear(void *context, const cairn_entity *entities, size_t count,
                         bool values_only) {
    (void)entities;
    news *heard = context;
    heard->of_values |= count != 0;
    heard->of_structure |= count && !values_only;
    return CAIRN_OK;
}

cairn_status cairn_inspector_catch_up(cairn_inspector *inspector, cairn_error *error) {
    const cairn_host *host = &inspector->host;
    news heard = {!inspector->watch, !inspector->watch};
    if (inspector->watch) {
        CAIRN_TRY(host->changes(host->world, inspector->watch, hear, &heard, error));
    } else if (host->watch && host->unwatch && host->changes) {
        CAIRN_TRY(host->watch(host->world, &inspector->watch, error));
    }
    inspector->revision += heard.of_values;
    inspector->structure += heard.of_structure;
    return CAIRN_OK;
}
