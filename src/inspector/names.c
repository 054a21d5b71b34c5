/* How requests and answers name entities and parts. */
#include "inspector/names.h"

cairn_status cairn_ask_find(const cairn_ask *ask, const char *name, cairn_entity *entity) {
    const cairn_host *host = ask->host;
    cairn_id id;
    *entity = 0;
    if (!name) {
        return CAIRN_OK;
    }
    if (*name != '#' || !cairn_id_parse(name + 1, &id)) {
        return cairn_path_find(host, name, entity, ask->error);
    }
    CAIRN_TRY(cairn_id_is_none(&id) ? CAIRN_OK
                                    : host->find_ids(host->world, &id, 1, entity, ask->error));
    return *entity
               ? CAIRN_OK
               : CAIRN_FAIL(ask->error, CAIRN_ERROR_NOT_FOUND, "no entity has the id %s", name + 1);
}

cairn_entity cairn_ask_core(const cairn_ask *ask, const char *name) {
    const cairn_host *host = ask->host;
    cairn_entity core = 0;
    return cairn_path_find(host, "flecs.core", &core, NULL) == CAIRN_OK
               ? host->find_child(host->world, core, cairn_text(name))
               : 0;
}

cairn_status cairn_ask_find_part(const cairn_ask *ask, const char *name, cairn_entity *entity) {
    cairn_status status = cairn_ask_find(ask, name, entity);
    if (status == CAIRN_ERROR_NOT_FOUND) {
        *entity = cairn_ask_core(ask, name);
    }
    return *entity ? CAIRN_OK : status;
}

cairn_status cairn_ask_path(cairn_ask *ask, cairn_entity entity, const char **path) {
    *path = NULL;
    if (!entity) {
        return CAIRN_OK;
    }
    cairn_buffer written = {.allocator = ask->arena.allocator};
    cairn_status status = cairn_path_write(ask->host, entity, &written, ask->error);
    *path = cairn_arena_copy(&ask->arena, cairn_buffer_bytes(&written));
    cairn_buffer_free(&written);
    return status == CAIRN_OK && !*path ? CAIRN_FAIL_MEMORY(ask->error) : status;
}

cairn_status cairn_ask_reply_path(cairn_ask *ask, const char *key, cairn_entity entity) {
    const char *path = NULL;
    CAIRN_TRY(cairn_ask_path(ask, entity, &path));
    cairn_reply_text(ask->out, key, path);
    return CAIRN_OK;
}

cairn_status cairn_ask_reply_part(cairn_ask *ask, cairn_part part) {
    CAIRN_TRY(cairn_ask_reply_path(ask, "component", part.component));
    return part.target ? cairn_ask_reply_path(ask, "target", part.target) : CAIRN_OK;
}

typedef struct copier {
    cairn_ask *ask;
    cairn_owned *owned;
} copier;

static cairn_status copy_columns(void *context, const cairn_batch *batch) {
    const copier *self = context;
    size_t count = batch->column_count;
    cairn_column *columns = cairn_arena_allocate(&self->ask->arena, count + 1, sizeof *columns);
    if (!columns) {
        return CAIRN_FAIL_MEMORY(self->ask->error);
    }
    for (size_t i = 0; i < count; i++) {
        columns[i] = batch->columns[i];
        columns[i].values = columns[i].type ? cairn_column_value(&batch->columns[i], 0) : NULL;
        columns[i].is_indirect = false;
    }
    *self->owned = (cairn_owned){columns, count};
    return CAIRN_OK;
}

cairn_status cairn_ask_owned(cairn_ask *ask, cairn_entity entity, cairn_owned *owned) {
    *owned = (cairn_owned){0};
    return ask->host->read(ask->host->world, &entity, 1, copy_columns, &(copier){ask, owned},
                           ask->error);
}

const cairn_column *cairn_owned_find(cairn_owned owned, cairn_part part) {
    for (size_t i = 0; i < owned.count; i++) {
        const cairn_column *column = &owned.columns[i];
        if (column->part.component == part.component && column->part.target == part.target &&
            column->mark == CAIRN_MARK_NONE) {
            return column;
        }
    }
    return NULL;
}

cairn_status cairn_ask_everyone(cairn_ask *ask, cairn_entity **entities, size_t *count) {
    const cairn_host *host = ask->host;
    *count = host->entities(host->world, NULL, 0);
    *entities = cairn_arena_allocate(&ask->arena, *count + 1, sizeof **entities);
    if (!*entities) {
        return CAIRN_FAIL_MEMORY(ask->error);
    }
    (void)host->entities(host->world, *entities, *count);
    return CAIRN_OK;
}
