/* Choosing each type's layout: its reflection in the file, its outline there, the world's own, or
 * one that is inferred. */
#include "formats/flecs/dump.h"

#include "base/buffer.h"
#include "schema/kind.h"
#include "schema/layout.h"

/* ---- Whether the world's layout will do ---- */

/* An outline cannot tell a char from a string, nor one width from another. */
static cairn_kind outlined_kind(cairn_kind kind) {
    if (kind == CAIRN_KIND_CHAR) {
        return CAIRN_KIND_STRING;
    }
    if (cairn_kind_is_integer(kind)) {
        return CAIRN_KIND_I64;
    }
    return cairn_kind_is_real(kind) ? CAIRN_KIND_F64 : kind;
}

static bool agrees(const cairn_layout *own, const cairn_layout *given, bool is_outline);

static bool member_agrees(const cairn_layout *own, const cairn_member *given, bool is_outline) {
    const cairn_member *member = cairn_layout_find_member(own, cairn_text(given->name));
    cairn_layout array = {
        .kind = CAIRN_KIND_ARRAY, .element = given->layout, .count = given->count};
    return member && agrees(member->layout, given->count ? &array : given->layout, is_outline);
}

static bool agrees(const cairn_layout *own, const cairn_layout *given, bool is_outline) {
    own = cairn_layout_saved_as(own);
    given = cairn_layout_saved_as(given);
    if (own->kind == CAIRN_KIND_ANY || own->kind == CAIRN_KIND_CUSTOM ||
        given->kind == CAIRN_KIND_ANY) {
        return true;
    }
    bool ok = (is_outline ? outlined_kind(own->kind) == outlined_kind(given->kind)
                          : own->kind == given->kind) &&
              own->count == given->count && own->member_count == given->member_count &&
              own->constant_count == given->constant_count &&
              (!given->element || agrees(own->element, given->element, is_outline)) &&
              (!given->key || agrees(own->key, given->key, is_outline));
    for (size_t i = 0; ok && i < given->member_count; i++) {
        ok = member_agrees(own, &given->members[i], is_outline);
    }
    for (size_t i = 0; ok && i < given->constant_count; i++) {
        const cairn_constant *constant =
            cairn_layout_find_constant(own, cairn_text(given->constants[i].name));
        ok = constant && (is_outline || constant->value == given->constants[i].value);
    }
    return ok;
}

/* ---- Declaring ---- */

static const cairn_layout *layout_in_world(const cairn_dump *self, const cairn_dump_node *node) {
    return cairn_host_describe(&self->host, node->entity).layout;
}

static cairn_status declare(cairn_dump *self, cairn_dump_node *node, const cairn_layout *layout,
                            bool is_outline) {
    const cairn_layout *own = layout_in_world(self, node);
    node->type->is_decided = true;
    if (own && (node->is_built_in || agrees(own, layout, is_outline))) {
        return CAIRN_OK;
    }
    cairn_status status = cairn_dump_ensure(self, node);
    if (status == CAIRN_OK) {
        status = self->host.declare(self->host.world, node->entity, layout, self->error);
    }
    if (own && status == CAIRN_OK) {
        cairn_error warning;
        cairn_error_set(&warning, CAIRN_ERROR_LAYOUT,
                        "the file describes this type otherwise, and is followed");
        cairn_dump_warn(self, &warning, node);
    } else if (own) {
        cairn_error_prefix(self->error, "the file describes this type otherwise: ");
    }
    return cairn_dump_blame(self, self->error, status, node, NULL);
}

cairn_status cairn_dump_declare_reflected(cairn_dump *self, cairn_dump_node *node) {
    const cairn_layout *layout = NULL;
    if (node->is_built_in || (node->type && node->type->is_decided)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_dump_reflect(self, node, &layout));
    return layout ? declare(self, node, layout, false) : CAIRN_OK;
}

static cairn_status declare_inferred(cairn_dump *self, cairn_dump_node *node) {
    cairn_guess_prefer_floats(&node->type->guess);
    const cairn_layout *layout = cairn_guess_layout(&self->arena, &node->type->guess);
    CAIRN_TRY(layout ? declare(self, node, layout, false) : CAIRN_FAIL_MEMORY(self->error));
    cairn_error warning;
    self->text.size = 0;
    cairn_guess_describe(layout, &self->text);
    cairn_error_set(&warning, CAIRN_ERROR_LAYOUT, "no type is given, so it is inferred as %s",
                    cairn_buffer_terminate(&self->text));
    cairn_dump_warn(self, &warning, node);
    return CAIRN_OK;
}

static cairn_status declare_studied(cairn_dump *self, cairn_dump_node *node) {
    const cairn_dump_type *type = node->type;
    if (type->is_decided || node->is_built_in) {
        return CAIRN_OK;
    }
    if (type->outline) {
        return declare(self, node, type->outline, true);
    }
    return !layout_in_world(self, node) && cairn_guess_has_values(&type->guess)
               ? declare_inferred(self, node)
               : CAIRN_OK;
}

/* ---- Studying the values ---- */

static bool is_component(const cairn_dump_node *node) {
    const cairn_loose *size = cairn_loose_get(cairn_dump_value(node, CAIRN_DUMP_COMPONENT), "size");
    return node->type || (size->kind == CAIRN_LOOSE_UNSIGNED && size->as.integer);
}

/* As in Flecs, a pair's value is the relationship's unless only the target is a component. */
static cairn_dump_node *type_of(const cairn_dump_part *part) {
    bool is_second = part->second && !is_component(part->first) && is_component(part->second);
    return is_second ? part->second : part->first;
}

static cairn_status study(cairn_dump *self, cairn_dump_part *part) {
    cairn_dump_node *node = part->type = type_of(part);
    CAIRN_TRY(cairn_dump_add_type(self, node));
    CAIRN_TRY(cairn_dump_declare_reflected(self, node));
    cairn_dump_type *type = node->type;
    if (type->is_decided || node->is_built_in) {
        return CAIRN_OK;
    }
    if (type->schema && !type->outline) {
        CAIRN_TRY(cairn_dump_outline(self, type->schema, &type->outline));
    }
    if (type->outline) {
        cairn_dump_refine(type->outline, part->value);
    } else if (!cairn_loose_is_nothing(part->value) && !layout_in_world(self, node) &&
               !cairn_guess_add(&self->arena, &type->guess, part->value)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    return CAIRN_OK;
}

static cairn_status study_all(cairn_dump *self, bool pairs) {
    for (size_t i = 0; i < self->parts.count; i++) {
        cairn_dump_part *part = self->parts.items[i];
        if (part->value && (part->second != NULL) == pairs && cairn_dump_is_kept(part)) {
            CAIRN_TRY(study(self, part));
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_dump_declare_types(cairn_dump *self) {
    for (size_t i = 0; i < self->listed.count; i++) {
        cairn_dump_node *node = self->listed.items[i];
        CAIRN_TRY(node->is_hidden ? CAIRN_OK : cairn_dump_declare_reflected(self, node));
    }
    /* The components show which end of a pair is a type. */
    CAIRN_TRY(study_all(self, false));
    CAIRN_TRY(study_all(self, true));
    for (size_t i = 0; i < self->nodes.count; i++) {
        cairn_dump_node *node = self->nodes.items[i];
        CAIRN_TRY(node->type ? declare_studied(self, node) : CAIRN_OK);
    }
    return CAIRN_OK;
}

cairn_status cairn_dump_compile(cairn_dump *self, cairn_dump_node *node) {
    CAIRN_TRY(cairn_dump_add_type(self, node));
    cairn_dump_type *type = node->type;
    if (type->layout) {
        return CAIRN_OK;
    }
    type->layout = layout_in_world(self, node);
    if (!type->layout) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_codec_compile(&self->arena, type->layout, &type->codec, self->error));
    return cairn_validation_compile(&self->arena, type->layout, &type->validation, self->error);
}
