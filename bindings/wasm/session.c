/* The life of a session. */
#include "session.h"

#include "cairn/script.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static void *resize_within_limit(void *context, void *memory, size_t size) {
    session *self = context;
    size_t before = memory ? malloc_usable_size(memory) : 0;
    size_t others = self->memory_used - before;
    if (size == 0) {
        free(memory);
        self->memory_used = others;
        return NULL;
    }
    bool fits = size <= before || (uint64_t)others + size <= self->memory_limit;
    void *resized = fits ? realloc(memory, size) : NULL;
    if (resized) {
        self->memory_used = others + malloc_usable_size(resized);
    }
    return resized;
}

void session_stop_undo(session *self) {
    cairn_undo_free(self->undo);
    cairn_bus_free(self->bus);
    self->undo = NULL;
    self->bus = NULL;
}

EXPORT(js_world_free, session *self) {
    while (self->attachments) {
        attachment *first = self->attachments;
        self->attachments = first->next;
        first->free(first);
    }
    session_stop_undo(self);
    cairn_tracker_free(self->tracker);
    cairn_memory_store_free(self->blobs);
    cairn_world_free(self->world);
    free(self);
    return CAIRN_OK;
}

EXPORT(js_world_new, uint64_t seed, size_t memory_limit) {
    session *self = malloc(sizeof *self);
    if (!self) {
        return call_fail_memory();
    }
    *self = (session){.allocator = {resize_within_limit, self}, .memory_limit = memory_limit};
    cairn_world_desc desc =
        CAIRN_DESC(cairn_world_desc, .allocator = self->allocator, .id_seed = seed);
    reply_number((uintptr_t)self);
    cairn_status status = reply_status();
    status = status == CAIRN_OK ? cairn_world_new(&desc, &self->world, &call_error) : status;
    if (status == CAIRN_OK) {
        self->host = cairn_world_host(self->world);
        status = cairn_memory_store_new(&self->allocator, &self->blobs, &call_error);
    }
    if (status != CAIRN_OK) {
        (void)js_world_free(self);
    }
    return status;
}

EXPORT(js_world_memory, const session *self) {
    reply_number(self->memory_used);
    return CAIRN_OK;
}

cairn_status session_check(const session *self, cairn_status status) {
    if (status != CAIRN_OK) {
        call_error = *cairn_world_error(self->world);
    }
    return status;
}

cairn_status session_check_edit(const session *self, cairn_status status) {
    TRY(session_check(self, status));
    return cairn_script_take_error(self->world, &call_error);
}

cairn_status session_find(const session *self, const char *path, cairn_entity *entity) {
    *entity = 0;
    return path ? cairn_path_find(self->host, path, entity, &call_error) : CAIRN_OK;
}

cairn_status session_select(const session *self, const char *paths, size_t size, const char *tag,
                            cairn_selection *selection) {
    const char **roots = (const char **)call_allocate(size, sizeof *roots);
    if (!roots) {
        return CAIRN_ERROR_MEMORY;
    }
    *selection = CAIRN_DESC(cairn_selection, .roots = roots);
    for (size_t at = 0; at < size; at += strlen(paths + at) + 1) {
        roots[selection->root_count++] = paths + at;
    }
    return session_find(self, tag, &selection->tag);
}

cairn_status session_list_entities(const session *self, cairn_entity **entities, size_t *count) {
    const cairn_host *host = self->host;
    *count = host->entities(host->world, NULL, 0);
    *entities = call_allocate(*count, sizeof **entities);
    if (!*entities) {
        return CAIRN_ERROR_MEMORY;
    }
    (void)host->entities(host->world, *entities, *count);
    return CAIRN_OK;
}

cairn_status session_reply_path(const session *self, cairn_entity entity) {
    call_output.size = 0;
    TRY(cairn_path_write(self->host, entity, &call_output, &call_error));
    reply_bytes(call_output.data, call_output.size);
    return CAIRN_OK;
}
