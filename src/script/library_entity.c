/* The methods of an entity. */
#include "base/buffer.h"
#include "base/memory.h"
#include "ecs/authoring.h"
#include "schema/layout.h"
#include "script/library.h"

static const char no_entity[] = "there is no entity to call it on";

static cairn_entity subject_of(const cairn_script_call *call) {
    return *(const cairn_entity *)call->arguments[0];
}

static bool has_subject(const cairn_script_call *call) {
    return cairn_entity_is_alive(call->world, subject_of(call));
}

static const char *return_text(const cairn_script_call *call, const char *text) {
    char *copy = text ? cairn_duplicate(call->allocator, cairn_text(text)) : NULL;
    *(char **)call->result = copy;
    return text && !copy ? cairn_script_no_memory : NULL;
}

static const char *get_name(const cairn_script_call *call) {
    return has_subject(call) ? return_text(call, cairn_entity_name(call->world, subject_of(call)))
                             : no_entity;
}

static const char *get_parent(const cairn_script_call *call) {
    *(cairn_entity *)call->result = cairn_entity_parent(call->world, subject_of(call));
    return has_subject(call) ? NULL : no_entity;
}

/* The handle of an unnamed entity differs between worlds, and its id is not settled. */
void cairn_library_write_path(const cairn_world *world, cairn_entity entity, cairn_buffer *path) {
    cairn_entity parent = cairn_entity_parent(world, entity);
    if (parent && parent != cairn_entity_parent(world, CAIRN_PREFAB)) {
        cairn_library_write_path(world, parent, path);
        cairn_buffer_append_byte(path, '.');
    }
    const char *name = cairn_entity_name(world, entity);
    for (const char *at = name ? name : "#"; *at; at++) {
        if (*at == '.') {
            cairn_buffer_append_byte(path, '\\');
        }
        cairn_buffer_append_byte(path, (uint8_t)*at);
    }
}

static const char *get_path(const cairn_script_call *call) {
    if (!has_subject(call)) {
        return return_text(call, "#0");
    }
    cairn_buffer path = {.allocator = *call->allocator};
    cairn_library_write_path(call->world, subject_of(call), &path);
    const char *text = cairn_buffer_terminate(&path);
    const char *failure = path.failed ? cairn_script_no_memory : return_text(call, text);
    cairn_buffer_free(&path);
    return failure;
}

/* Flecs stores as parts what the world keeps as a parent or a layout. */
static bool has_part(cairn_world *world, cairn_entity entity, cairn_part part) {
    if (part.target && part.component == cairn_lookup(world, "flecs.core.ChildOf")) {
        cairn_entity parent = cairn_entity_parent(world, entity);
        return parent && (part.target == parent || part.target == CAIRN_WILDCARD);
    }
    const cairn_layout *layout = part.target ? NULL : cairn_type_layout(world, entity);
    if (layout) {
        cairn_entity kind = cairn_entity_find_child(world, cairn_lookup(world, "flecs.meta"),
                                                    cairn_text(cairn_kind_name(layout->kind)));
        if (part.component == cairn_lookup(world, "flecs.core.Component") ||
            (part.component == kind && !cairn_type_layout(world, kind))) {
            return true;
        }
    }
    return cairn_has_pair(world, entity, part.component, part.target);
}

static const char *has(const cairn_script_call *call) {
    cairn_part part = *(const cairn_part *)call->arguments[1];
    *(bool *)call->result =
        part.component && has_subject(call) && has_part(call->world, subject_of(call), part);
    return NULL;
}

/* Of an entity, its child of that name. Of `#0`, what a path leads to. */
static const char *look_up(const cairn_script_call *call) {
    const char *text = *(const char *const *)call->arguments[1];
    cairn_entity parent = subject_of(call);
    cairn_entity found = 0;
    if (text && *text && !parent) {
        found = cairn_lookup(call->world, text);
        parent = cairn_entity_parent(call->world, CAIRN_PREFAB);
    }
    if (text && !found && parent) {
        found = cairn_entity_find_child(call->world, parent, cairn_text(text));
    }
    *(cairn_entity *)call->result = found;
    return NULL;
}

/* The entry's text is the path of the description's target. */
static const char *description_of(const cairn_script_call *call) {
    const cairn_built_in *entry = call->context;
    const char *const *text = (const char *const *)cairn_get_pair(
        call->world, subject_of(call), cairn_lookup(call->world, "flecs.doc.Description"),
        cairn_lookup(call->world, entry->as.text));
    return text ? *text : NULL;
}

static const char *get_doc(const cairn_script_call *call) {
    return has_subject(call) ? return_text(call, description_of(call)) : no_entity;
}

static const char *get_doc_name(const cairn_script_call *call) {
    return description_of(call) ? get_doc(call) : get_name(call);
}

#define DOC(name, callback, target)                                                                \
    {                                                                                              \
        name, CAIRN_KIND_STRING, {CAIRN_KIND_NONE}, callback, {                                    \
            .text = (target)                                                                       \
        }                                                                                          \
    }

static const cairn_built_in methods[] = {
    DOC("doc_brief", get_doc, "flecs.doc.Brief"),
    DOC("doc_color", get_doc, "flecs.doc.Color"),
    DOC("doc_detail", get_doc, "flecs.doc.Detail"),
    DOC("doc_link", get_doc, "flecs.doc.Link"),
    DOC("doc_name", get_doc_name, "flecs.core.Name"),
    DOC("doc_uuid", get_doc, "flecs.doc.Uuid"),
    {"has", CAIRN_KIND_BOOL, {CAIRN_KIND_ID}, has, {0}},
    {"lookup", CAIRN_KIND_ENTITY, {CAIRN_KIND_STRING}, look_up, {0}},
    {"name", CAIRN_KIND_STRING, {CAIRN_KIND_NONE}, get_name, {0}},
    {"parent", CAIRN_KIND_ENTITY, {CAIRN_KIND_NONE}, get_parent, {0}},
    {"path", CAIRN_KIND_STRING, {CAIRN_KIND_NONE}, get_path, {0}},
};

const cairn_built_in *cairn_library_entity_methods(size_t *count) {
    *count = CAIRN_COUNT(methods);
    return methods;
}
