/* Finds the entity, or the place in a value, that a user's text names. */
#include "base/suggest.h"
#include "history/change/operations.h"
#include "host/path.h"
#include "schema/migration/likeness.h"

cairn_overlay_entity *cairn_overlay_find_path(cairn_overlay *overlay, const char *path) {
    cairn_overlay_entity *parent = &overlay->root;
    const char *rest = path;
    do {
        char name[CAIRN_MAX_NAME_SIZE];
        size_t size = 0;
        cairn_id id;
        if (!cairn_path_take_step(&rest, name, &size, &id)) {
            CAIRN_SPACE_FAIL(overlay->space, CAIRN_ERROR_ARGUMENT, "'%s' is not a path", path);
            break;
        }
        cairn_overlay_entity *child =
            size ? cairn_overlay_find_child(overlay, parent, cairn_bytes_at(name, size), NULL)
                 : cairn_overlay_get(overlay, &id);
        if (!child || !child->facts.standing || child->parent != parent) {
            CAIRN_SPACE_FAIL(overlay->space, CAIRN_ERROR_NOT_FOUND, "no entity has the path '%s'",
                             path);
            break;
        }
        parent = child;
    } while (*rest);
    return parent;
}

/* Appends the step for what stands between brackets: an integer, a name or a path. */
static bool write_key(cairn_overlay *overlay, const cairn_layout *container, cairn_bytes text,
                      cairn_buffer *out) {
    cairn_kind kind = container->key ? container->key->kind : CAIRN_KIND_U64;
    if (text.size >= 2 && text.data[0] == '"' && text.data[text.size - 1] == '"') {
        text = cairn_bytes_at(text.data + 1, text.size - 2);
    }
    if (kind == CAIRN_KIND_STRING || kind == CAIRN_KIND_ENUM) {
        cairn_cbor_write_text(out, text);
        return true;
    }
    if (kind == CAIRN_KIND_ENTITY) {
        const uint8_t *path = cairn_space_copy(overlay->space, &overlay->arena, text).data;
        cairn_cbor_write_id(out,
                            &cairn_overlay_find_path(overlay, path ? (const char *)path : "")->id);
        return true;
    }
    return cairn_kind_is_integer(kind) && cairn_encoded_write_integer(text, out);
}

static void refuse_name(cairn_space *space, const cairn_layout *layout, cairn_bytes name) {
    cairn_error *error = space->run.error;
    cairn_suggestion nearest = {.typed = name};
    for (size_t i = 0; i < layout->member_count; i++) {
        cairn_suggestion_offer(&nearest, layout->members[i].name);
    }
    CAIRN_SPACE_FAIL(space, CAIRN_ERROR_NOT_FOUND, "there is no member '%.*s'", (int)name.size,
                     (const char *)name.data);
    cairn_suggestion_add_to(&nearest, error);
}

/* Appends the step that `*rest` starts with. False if the layout has none such. */
static bool take_step(cairn_overlay *overlay, const cairn_layout *layout, const char **rest,
                      cairn_buffer *out) {
    bool is_key = **rest == '[';
    cairn_bytes text = cairn_bytes_at(*rest + (is_key || **rest == '.'), 0);
    const char *start = (const char *)text.data;
    while (start[text.size] && start[text.size] != (is_key ? ']' : '[') &&
           (is_key || start[text.size] != '.')) {
        text.size++;
    }
    *rest = start + text.size;
    if (is_key) {
        return *(*rest)++ == ']' && layout->element && write_key(overlay, layout, text, out);
    }
    if (!cairn_layout_find_member(layout, text)) {
        refuse_name(overlay->space, layout, text);
        return false;
    }
    cairn_cbor_write_text(out, text);
    return true;
}

bool cairn_member_path(cairn_overlay *overlay, const char *member, cairn_rule_place *place,
                       cairn_bytes *path) {
    cairn_space *space = overlay->space;
    cairn_buffer steps = cairn_space_buffer(space);
    cairn_rule_place inner = *place;
    size_t kept = 0;
    for (const char *rest = member; cairn_space_ok(space) && rest && *rest;) {
        size_t start = steps.size;
        bool divides = kept == start && cairn_encoded_divides(inner.layout);
        if (!take_step(overlay, inner.layout, &rest, &steps)) {
            CAIRN_SPACE_FAIL(space, CAIRN_ERROR_NOT_FOUND, "there is no member '%s'", member);
        } else if (cairn_space_got_memory(space, !steps.failed)) {
            inner = cairn_rule_enter(&inner, cairn_encoded_since(&steps, start));
            *place = divides ? inner : *place;
            kept = divides ? steps.size : kept;
        }
    }
    bool is_whole = kept == steps.size;
    steps.size = kept;
    *path = cairn_space_keep(space, &space->run.arena, &steps);
    cairn_buffer_free(&steps);
    return is_whole;
}
