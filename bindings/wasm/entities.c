/* The exports that read and edit one entity, which they know by its path. */
#include "session.h"

#include "cairn/script.h"
#include "cairn/snapshot.h"

cairn_status session_find_place(const session *self, const char *entity, const char *component,
                                const char *target, place *found) {
    TRY(session_find(self, entity, &found->entity));
    TRY(session_find(self, component, &found->part.component));
    return session_find(self, target, &found->part.target);
}

static void reply_root(void *context, const char *path) {
    (void)context;
    reply_text(path);
}

EXPORT(js_roots, const session *self) {
    return cairn_path_roots(self->host, reply_root, NULL, &call_error);
}

EXPORT(js_children, const session *self, const char *path) {
    cairn_entity parent;
    TRY(session_find(self, path, &parent));
    size_t count = cairn_entity_children(self->world, parent, NULL, 0);
    cairn_entity *children = call_allocate(count, sizeof *children);
    if (!children) {
        return CAIRN_ERROR_MEMORY;
    }
    (void)cairn_entity_children(self->world, parent, children, count);
    for (size_t i = 0; i < count; i++) {
        TRY(session_reply_path(self, children[i]));
    }
    return CAIRN_OK;
}

EXPORT(js_id, const session *self, const char *path) {
    cairn_entity entity;
    TRY(session_find(self, path, &entity));
    cairn_id id = cairn_entity_id(self->world, entity);
    reply_bytes(&id, sizeof id);
    return CAIRN_OK;
}

/* The reply is empty if no entity has the id. */
EXPORT(js_path, const session *self, const cairn_id *id, size_t size) {
    cairn_entity entity = 0;
    if (size != sizeof *id) {
        return call_fail(CAIRN_ERROR_ARGUMENT, "an id has 16 bytes");
    }
    TRY(self->host->find_ids(self->host->world, id, 1, &entity, &call_error));
    return entity ? session_reply_path(self, entity) : CAIRN_OK;
}

EXPORT(js_create, const session *self, const char *parent, const char *name) {
    cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .name = name);
    cairn_entity entity;
    TRY(session_find(self, parent, &desc.parent));
    TRY(session_check(self, cairn_entity_new(self->world, &desc, &entity)));
    return session_reply_path(self, entity);
}

EXPORT(js_delete, const session *self, const char *path) {
    cairn_entity entity;
    TRY(session_find(self, path, &entity));
    return session_check(self, cairn_entity_delete(self->world, entity));
}

EXPORT(js_rename, const session *self, const char *path, const char *name) {
    cairn_entity entity;
    TRY(session_find(self, path, &entity));
    TRY(session_check(self, cairn_entity_rename(self->world, entity, name)));
    return session_reply_path(self, entity);
}

EXPORT(js_move, const session *self, const char *path, const char *parent) {
    place at;
    TRY(session_find_place(self, path, parent, NULL, &at));
    TRY(session_check(self, cairn_entity_reparent(self->world, at.entity, at.part.component)));
    return session_reply_path(self, at.entity);
}

EXPORT(js_reorder, const session *self, const char *path, const char *before) {
    place at;
    TRY(session_find_place(self, path, before, NULL, &at));
    return session_check(self, cairn_entity_reorder(self->world, at.entity, at.part.component));
}

/* With no component, it asks whether there is such an entity. */
EXPORT(js_has, const session *self, const char *path, const char *component, const char *target) {
    place at;
    if (!component) {
        reply_number(cairn_lookup(self->world, path) != 0);
        return CAIRN_OK;
    }
    TRY(session_find_place(self, path, component, target, &at));
    reply_number(cairn_has_pair(self->world, at.entity, at.part.component, at.part.target));
    return CAIRN_OK;
}

EXPORT(js_add, const session *self, const char *path, const char *component, const char *target) {
    place at;
    TRY(session_find_place(self, path, component, target, &at));
    return session_check_edit(
        self, cairn_add_pair(self->world, at.entity, at.part.component, at.part.target));
}

EXPORT(js_remove, const session *self, const char *path, const char *component,
       const char *target) {
    place at;
    TRY(session_find_place(self, path, component, target, &at));
    return session_check_edit(
        self, cairn_remove_pair(self->world, at.entity, at.part.component, at.part.target));
}

cairn_status session_get(const session *self, place at) {
    const void *value = cairn_get_pair(self->world, at.entity, at.part.component, at.part.target);
    cairn_entity type =
        cairn_type_layout(self->world, at.part.component) ? at.part.component : at.part.target;
    return value ? cairn_value_encode(self->host, type, value, at.entity, &call_output, &call_error)
                 : CAIRN_OK;
}

EXPORT(js_get, const session *self, const char *path, const char *component, const char *target) {
    place at;
    TRY(session_find_place(self, path, component, target, &at));
    return session_get(self, at);
}

cairn_status session_set(const session *self, const char *path, const char *component,
                         const char *target, cairn_bytes value) {
    cairn_set_desc desc = CAIRN_DESC(cairn_set_desc, .entity = path, .component = component,
                                     .target = target, .value = value, .blobs = self->blobs);
    TRY(session_begin_step(self, NULL));
    cairn_status status = cairn_set_checked(self->host, &desc, &call_error);
    cairn_entity type = status == CAIRN_OK && !target ? cairn_lookup(self->world, component) : 0;
    /* That write is literal, so a template has yet to run. */
    if (type && cairn_script_defaults(self->world, type)) {
        cairn_entity entity = cairn_lookup(self->world, path);
        status = session_check_edit(self, cairn_modified(self->world, entity, type));
    }
    return session_end_step(self, status);
}

EXPORT(js_set, const session *self, const char *path, const char *component, const char *target,
       const uint8_t *value, size_t size) {
    return session_set(self, path, component, target, (cairn_bytes){value, size});
}

EXPORT(js_blob_add, const session *self, const uint8_t *data, size_t size) {
    cairn_blob blob;
    TRY(cairn_blob_write(self->blobs, (cairn_bytes){data, size}, NULL, &blob, &call_error));
    reply_cid(&blob.chunks);
    return CAIRN_OK;
}

EXPORT(js_blob_get, const session *self, const cairn_cid *link) {
    return cairn_blob_read(self->blobs, &(cairn_blob){*link}, 0, UINT64_MAX, &call_output,
                           &call_error);
}
