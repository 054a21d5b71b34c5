/* Spelling paths, and following them through a host. */
#include "host/path.h"

#include "base/buffer.h"
#include "base/suggest.h"
#include "host/access.h"

static void append_step(cairn_buffer *path, cairn_bytes name, const cairn_id *id) {
    if (name.size == 0) {
        char digits[CAIRN_ID_TEXT_SIZE];
        cairn_buffer_append_byte(path, '#');
        cairn_buffer_append_text(path, cairn_id_format(id, digits));
        return;
    }
    for (size_t i = 0; i < name.size; i++) {
        uint8_t byte = name.data[i];
        if (byte == '.' || byte == '\\' || (byte == '#' && i == 0)) {
            cairn_buffer_append_byte(path, '\\');
        }
        cairn_buffer_append_byte(path, byte);
    }
}

void cairn_path_append(cairn_buffer *path, cairn_bytes name, const cairn_id *id) {
    if (path->size) {
        cairn_buffer_append_byte(path, '.');
    }
    append_step(path, name, id);
}

bool cairn_path_take_step(const char **path, char name[CAIRN_MAX_NAME_SIZE], size_t *size,
                          cairn_id *id) {
    const char *at = *path;
    bool is_id = *at == '#';
    size_t used = 0;
    for (at += is_id; *at && *at != '.'; at++) {
        at += *at == '\\';
        if (!*at || used == CAIRN_MAX_NAME_SIZE) {
            return false;
        }
        name[used++] = *at;
    }
    if (used == 0 || (*at == '.' && !at[1])) {
        return false;
    }
    *path = at + (*at == '.');
    *size = is_id ? 0 : used;
    if (!is_id) {
        return true;
    }
    if (used != CAIRN_ID_TEXT_SIZE - 1) {
        return false;
    }
    name[used] = '\0';
    return cairn_id_parse(name, id);
}

/* Completes the error that no entity was found. */
static cairn_status suggest_child(const cairn_host *host, cairn_entity parent, cairn_bytes typed,
                                  cairn_error *error) {
    cairn_suggestion suggestion = {.typed = typed};
    cairn_entity_list children = {0};
    CAIRN_TRY(cairn_host_append_children(host, parent, &children, error));
    for (size_t i = 0; i < children.count; i++) {
        const char *name = cairn_host_describe(host, children.items[i]).name;
        if (name) {
            cairn_suggestion_offer(&suggestion, name);
        }
    }
    cairn_suggestion_add_to(&suggestion, error);
    cairn_deallocate(&host->allocator, children.items);
    return CAIRN_ERROR_NOT_FOUND;
}

cairn_status cairn_path_find(const cairn_host *host, const char *path, cairn_entity *entity,
                             cairn_error *error) {
    cairn_host local;
    CAIRN_TRY(cairn_host_read_desc(host, &local, error));
    if (!path || !entity) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the path or its result is NULL");
    }
    *entity = 0;
    cairn_entity parent = 0;
    const char *rest = path;
    do {
        char name[CAIRN_MAX_NAME_SIZE];
        size_t size = 0;
        cairn_id id;
        cairn_entity child = 0;
        if (!cairn_path_take_step(&rest, name, &size, &id)) {
            return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "'%s' is not a path", path);
        }
        if (size) {
            child = local.find_child(local.world, parent, cairn_bytes_at(name, size));
        } else {
            CAIRN_TRY(local.find_ids(local.world, &id, 1, &child, error));
        }
        if (!child || cairn_host_describe(&local, child).parent != parent) {
            cairn_error_set(error, CAIRN_ERROR_NOT_FOUND, "no entity has the path '%s'", path);
            return error && size ? suggest_child(&local, parent, cairn_bytes_at(name, size), error)
                                 : CAIRN_ERROR_NOT_FOUND;
        }
        parent = child;
    } while (*rest);
    *entity = parent;
    return CAIRN_OK;
}

cairn_status cairn_path_write(const cairn_host *host, cairn_entity entity, cairn_buffer *path,
                              cairn_error *error) {
    cairn_host local;
    CAIRN_TRY(cairn_host_read_desc(host, &local, error));
    if (!path) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the buffer is NULL");
    }
    cairn_entity chain[CAIRN_MAX_HIERARCHY_DEPTH];
    size_t depth = 0;
    do {
        cairn_entity_info info = cairn_host_describe(&local, entity);
        if (cairn_id_is_none(&info.id)) {
            return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the entity is not alive");
        }
        if (depth == CAIRN_MAX_HIERARCHY_DEPTH) {
            return cairn_fail_too_deep(error);
        }
        chain[depth++] = entity;
        entity = info.parent;
    } while (entity);

    size_t start = path->size;
    while (depth--) {
        cairn_entity_info info = cairn_host_describe(&local, chain[depth]);
        append_step(path, cairn_text(info.name), &info.id);
        cairn_buffer_append_text(path, depth ? "." : "");
    }
    (void)cairn_buffer_terminate(path);
    path->size = path->failed ? start : path->size;
    return cairn_buffer_status(path, error);
}

void cairn_error_in_host_entity(cairn_error *error, const cairn_host *host, cairn_entity entity) {
    cairn_buffer path = {.allocator = host->allocator};
    if (error && cairn_path_write(host, entity, &path, NULL) == CAIRN_OK) {
        cairn_error_in_entity(error, cairn_buffer_bytes(&path));
    }
    cairn_buffer_free(&path);
}

void cairn_error_in_host_part(cairn_error *error, const cairn_host *host, cairn_part part) {
    if (!error) {
        return;
    }
    cairn_buffer text = {.allocator = host->allocator};
    cairn_buffer_append_text(&text, part.target ? "(" : "");
    (void)cairn_path_write(host, part.component, &text, NULL);
    if (part.target) {
        cairn_buffer_append_byte(&text, ',');
        (void)cairn_path_write(host, part.target, &text, NULL);
        cairn_buffer_append_byte(&text, ')');
    }
    if (!text.failed) {
        cairn_error_in_component(error, cairn_buffer_bytes(&text));
    }
    cairn_buffer_free(&text);
}
