/* The layout of a type that the file lists with its components of flecs.meta. Each function here
 * leaves its layout NULL where the file leaves something open. */
#include "formats/flecs/dump.h"

#include "base/buffer.h"
#include "base/sort.h"
#include "formats/loose/read.h"
#include "host/path.h"
#include "schema/kind.h"
#include "schema/layout.h"

#include <math.h>

static double number_under(const cairn_loose *map, const char *key) {
    cairn_loose value = *cairn_loose_get(map, key);
    if (value.kind == CAIRN_LOOSE_TEXT && !cairn_loose_parse_number(value.as.text, &value)) {
        return 0;
    }
    if (value.kind == CAIRN_LOOSE_NEGATIVE) {
        return -1 - (double)value.as.integer;
    }
    if (value.kind == CAIRN_LOOSE_UNSIGNED) {
        return (double)value.as.integer;
    }
    return value.kind == CAIRN_LOOSE_REAL ? value.as.real : 0;
}

static cairn_status read_count(cairn_dump *self, const cairn_loose *map, uint32_t *count) {
    double given = number_under(map, "count");
    if (!(given >= 0 && given <= INT32_MAX)) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT, "a count is negative or too large");
    }
    *count = (uint32_t)given;
    return CAIRN_OK;
}

static cairn_status find_nested(cairn_dump *self, const cairn_loose *path,
                                const cairn_layout **layout) {
    cairn_dump_node *node = NULL;
    *layout = NULL;
    CAIRN_TRY(cairn_dump_find_value(self, path, &node));
    if (!node) {
        return CAIRN_OK;
    }
    if (!node->name.size) {
        return cairn_dump_reflect(self, node, layout);
    }
    CAIRN_TRY(cairn_dump_declare_reflected(self, node));
    *layout = cairn_host_describe(&self->host, node->entity).layout;
    return CAIRN_OK;
}

/* ---- Structs ---- */

/* Flecs's ranges are doubles, which an integer member may not be able to hold. */
static cairn_bound bound_of(cairn_kind kind, double bound, bool is_upper) {
    if (cairn_kind_is_real(kind)) {
        return (cairn_bound){bound, 0, CAIRN_KIND_F64};
    }
    double beyond = cairn_kind_is_integer(kind) ? (double)cairn_integer_saved_max(kind) + 1 : 0;
    double whole = is_upper ? floor(bound) : ceil(bound);
    bool fits = whole >= (cairn_kind_is_signed(kind) ? -beyond : 0) && whole < beyond;
    return (cairn_bound){whole, 0, fits ? CAIRN_KIND_F64 : CAIRN_KIND_NONE};
}

static cairn_status read_unit(cairn_dump *self, const cairn_loose *path, const char **unit) {
    cairn_dump_node *node = NULL;
    CAIRN_TRY(cairn_dump_find_value(self, path, &node));
    if (!node) {
        return CAIRN_OK;
    }
    self->text.size = 0;
    CAIRN_TRY(cairn_dump_ensure(self, node));
    CAIRN_TRY(cairn_path_write(&self->host, node->entity, &self->text, self->error));
    *unit = cairn_arena_copy(&self->arena, cairn_buffer_bytes(&self->text));
    return *unit ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error);
}

/* `spec` is an entry of the struct's list, or the component of a member's entity. */
static cairn_status read_member(cairn_dump *self, cairn_bytes name, const cairn_loose *spec,
                                cairn_member *member) {
    cairn_dump_node *entity = NULL;
    member->name = cairn_arena_copy(&self->arena, name);
    CAIRN_TRY(member->name ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error));
    CAIRN_TRY(find_nested(self, cairn_loose_get(spec, "type"), &member->layout));
    CAIRN_TRY(read_count(self, spec, &member->count));
    CAIRN_TRY(read_unit(self, cairn_loose_get(spec, "unit"), &member->unit));
    CAIRN_TRY(cairn_dump_find_value(self, cairn_loose_get(spec, "member"), &entity));
    double min = number_under(cairn_loose_get(spec, "range"), "min");
    double max = number_under(cairn_loose_get(spec, "range"), "max");
    /* A script's `member_ranges` stays a component, as it does when Cairn runs the script. */
    if (member->layout && min < max && !(entity && cairn_dump_has(entity, CAIRN_DUMP_RANGES))) {
        member->min = bound_of(member->layout->kind, min, false);
        member->max = bound_of(member->layout->kind, max, true);
    }
    return CAIRN_OK;
}

static size_t count_children(const cairn_dump_node *node, cairn_dump_word word) {
    size_t count = 0;
    for (const cairn_dump_node *child = node->first_child; child; child = child->next) {
        count += child->name.size && cairn_dump_has(child, word);
    }
    return count;
}

typedef struct placed_member {
    const cairn_dump_node *node;
    uint8_t offset[sizeof(uint64_t)];
} placed_member;

static cairn_bytes offset_of(void *members, uint32_t item) {
    return cairn_bytes_at(((const placed_member *)members)[item].offset, sizeof(uint64_t));
}

/* Up to 4.1.6, Flecs writes no list, and only a script's members have entities. */
static cairn_status read_member_entities(cairn_dump *self, const cairn_dump_node *node,
                                         cairn_member *members, size_t count) {
    placed_member *placed = cairn_arena_allocate(&self->arena, count, sizeof *placed);
    uint32_t *order = cairn_arena_allocate(&self->arena, count, sizeof *order);
    size_t found = 0;
    for (const cairn_dump_node *child = node->first_child; placed && child; child = child->next) {
        if (child->name.size && cairn_dump_has(child, CAIRN_DUMP_MEMBER)) {
            const cairn_loose *offset =
                cairn_loose_get(cairn_dump_value(child, CAIRN_DUMP_MEMBER), "offset");
            placed[found].node = child;
            cairn_store_big_endian(placed[found++].offset,
                                   offset->kind == CAIRN_LOOSE_UNSIGNED ? offset->as.integer : 0);
        }
    }
    if (!placed || !order ||
        !cairn_sort_numbers_by_key(&self->host.allocator, order, count, offset_of, placed)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < count; i++) {
        const cairn_dump_node *child = placed[order[i]].node;
        CAIRN_TRY(read_member(self, child->name, cairn_dump_value(child, CAIRN_DUMP_MEMBER),
                              &members[i]));
    }
    return CAIRN_OK;
}

static cairn_status read_struct(cairn_dump *self, const cairn_dump_node *node, cairn_layout *layout,
                                bool *is_complete) {
    const cairn_loose *list = cairn_loose_get(cairn_dump_value(node, CAIRN_DUMP_STRUCT), "members");
    bool has_list = list->kind == CAIRN_LOOSE_LIST;
    size_t count = has_list ? list->as.list.count : count_children(node, CAIRN_DUMP_MEMBER);
    cairn_member *members = cairn_arena_allocate(&self->arena, count, sizeof *members);
    CAIRN_TRY(members ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error));
    CAIRN_TRY(has_list ? CAIRN_OK : read_member_entities(self, node, members, count));
    *is_complete = count || cairn_dump_is_template(node);
    for (size_t i = 0; i < count; i++) {
        if (has_list) {
            const cairn_loose *name = cairn_loose_get(&list->as.list.items[i], "name");
            CAIRN_TRY(name->kind == CAIRN_LOOSE_TEXT
                          ? read_member(self, name->as.text, &list->as.list.items[i], &members[i])
                          : cairn_loose_refuse(name, "a member's name", self->error));
        }
        *is_complete &= members[i].layout != NULL;
    }
    layout->kind = CAIRN_KIND_STRUCT;
    layout->members = members;
    layout->member_count = count;
    return CAIRN_OK;
}

/* ---- Other kinds ---- */

static bool read_constant(const cairn_dump_node *node, cairn_constant *constant) {
    cairn_loose value = *cairn_dump_value(node, CAIRN_DUMP_CONSTANT);
    if (value.kind == CAIRN_LOOSE_TEXT && !cairn_loose_parse_number(value.as.text, &value)) {
        return false;
    }
    bool is_negative = value.kind == CAIRN_LOOSE_NEGATIVE;
    constant->name = (const char *)node->name.data;
    constant->value = (int64_t)(is_negative ? ~value.as.integer : value.as.integer);
    return is_negative || value.kind == CAIRN_LOOSE_UNSIGNED;
}

static cairn_status read_constants(cairn_dump *self, const cairn_dump_node *node,
                                   cairn_layout *layout, bool *is_complete) {
    const cairn_layout *base = NULL;
    size_t count = count_children(node, CAIRN_DUMP_CONSTANT);
    cairn_constant *next = cairn_arena_allocate(&self->arena, count, sizeof *next);
    CAIRN_TRY(next ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error));
    CAIRN_TRY(find_nested(
        self, cairn_loose_get(cairn_dump_value(node, CAIRN_DUMP_ENUM), "underlying_type"), &base));
    layout->kind = cairn_dump_has(node, CAIRN_DUMP_ENUM) ? CAIRN_KIND_ENUM : CAIRN_KIND_BITMASK;
    layout->base = base ? base->kind : CAIRN_KIND_NONE;
    layout->constants = next;
    layout->constant_count = count;
    *is_complete = count != 0;
    for (const cairn_dump_node *child = node->first_child; child; child = child->next) {
        if (child->name.size && cairn_dump_has(child, CAIRN_DUMP_CONSTANT)) {
            *is_complete &= read_constant(child, next++);
        }
    }
    return CAIRN_OK;
}

static cairn_status read_collection(cairn_dump *self, const cairn_loose *spec, cairn_kind kind,
                                    cairn_layout *layout, bool *is_complete) {
    layout->kind = kind;
    CAIRN_TRY(kind == CAIRN_KIND_ARRAY ? read_count(self, spec, &layout->count) : CAIRN_OK);
    CAIRN_TRY(kind == CAIRN_KIND_MAP
                  ? find_nested(self, cairn_loose_get(spec, "key_type"), &layout->key)
                  : CAIRN_OK);
    CAIRN_TRY(find_nested(self, cairn_loose_get(spec, "type"), &layout->element));
    *is_complete = layout->element && (kind != CAIRN_KIND_MAP || layout->key);
    return CAIRN_OK;
}

static cairn_kind primitive_named(const cairn_loose *name) {
    for (cairn_kind kind = CAIRN_KIND_BOOL; name->kind == CAIRN_LOOSE_TEXT && kind <= CAIRN_KIND_ID;
         kind++) {
        if (cairn_text_is_like(name->as.text, cairn_text(cairn_kind_name(kind)))) {
            return kind;
        }
    }
    return CAIRN_KIND_NONE;
}

static cairn_status read_opaque(cairn_dump *self, const cairn_loose *spec, cairn_layout *layout,
                                bool *is_complete) {
    const cairn_layout *shown = NULL;
    CAIRN_TRY(find_nested(self, cairn_loose_get(spec, "as_type"), &shown));
    *is_complete = shown != NULL;
    if (shown) {
        *layout = *cairn_layout_saved_as(shown);
        layout->path = NULL;
        layout->id = (cairn_id){{0}};
    }
    return CAIRN_OK;
}

static cairn_status read_type(cairn_dump *self, const cairn_dump_node *node, cairn_layout *layout,
                              bool *is_complete) {
    static const struct {
        cairn_dump_word word;
        cairn_kind kind;
    } collections[] = {{CAIRN_DUMP_ARRAY, CAIRN_KIND_ARRAY},
                       {CAIRN_DUMP_VECTOR, CAIRN_KIND_VECTOR},
                       {CAIRN_DUMP_MAP, CAIRN_KIND_MAP}};
    if (cairn_dump_has(node, CAIRN_DUMP_OPAQUE)) {
        return read_opaque(self, cairn_dump_value(node, CAIRN_DUMP_OPAQUE), layout, is_complete);
    }
    if (cairn_dump_has(node, CAIRN_DUMP_STRUCT) || cairn_dump_is_template(node)) {
        return read_struct(self, node, layout, is_complete);
    }
    if (cairn_dump_has(node, CAIRN_DUMP_ENUM) || cairn_dump_has(node, CAIRN_DUMP_BITMASK)) {
        return read_constants(self, node, layout, is_complete);
    }
    for (size_t i = 0; i < CAIRN_COUNT(collections); i++) {
        if (cairn_dump_has(node, collections[i].word)) {
            return read_collection(self, cairn_dump_value(node, collections[i].word),
                                   collections[i].kind, layout, is_complete);
        }
    }
    layout->kind =
        primitive_named(cairn_loose_get(cairn_dump_value(node, CAIRN_DUMP_PRIMITIVE), "kind"));
    *is_complete = layout->kind != CAIRN_KIND_NONE;
    return CAIRN_OK;
}

cairn_status cairn_dump_reflect(cairn_dump *self, cairn_dump_node *node,
                                const cairn_layout **layout) {
    *layout = NULL;
    if (!cairn_dump_has(node, CAIRN_DUMP_TYPE) && !cairn_dump_is_template(node)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_dump_add_type(self, node));
    /* A type that holds itself, in a vector, finds nothing here, and so is not complete. */
    if (node->type->is_visited) {
        *layout = node->type->reflected;
        return CAIRN_OK;
    }
    if (self->nesting > CAIRN_MAX_LAYOUT_DEPTH) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LIMIT, "types are nested more than %d deep",
                          CAIRN_MAX_LAYOUT_DEPTH);
    }
    cairn_layout *made = cairn_arena_allocate(&self->arena, 1, sizeof *made);
    CAIRN_TRY(made ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error));
    *made = (cairn_layout){CAIRN_LAYOUT_SIZES};
    bool is_complete = false;
    node->type->is_visited = true;
    self->nesting++;
    cairn_status status = read_type(self, node, made, &is_complete);
    self->nesting--;
    *layout = node->type->reflected = is_complete ? made : NULL;
    return cairn_dump_blame(self, self->error, status, node, NULL);
}
