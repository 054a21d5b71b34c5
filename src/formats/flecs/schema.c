/* The layout that an entry of `type_info` outlines.
 *
 * An entry is a map of members or a list that starts with a kind. It gives neither the widths of
 * numbers nor the values of constants. */
#include "formats/flecs/dump.h"

#include "base/bytes.h"
#include "schema/scalar.h"

static cairn_kind kind_named(const cairn_loose *name) {
    static const struct {
        const char *name;
        cairn_kind kind;
    } kinds[] = {
        {"bool", CAIRN_KIND_BOOL},   {"byte", CAIRN_KIND_BYTE},     {"int", CAIRN_KIND_I64},
        {"float", CAIRN_KIND_F64},   {"text", CAIRN_KIND_STRING},   {"entity", CAIRN_KIND_ENTITY},
        {"id", CAIRN_KIND_ID},       {"enum", CAIRN_KIND_ENUM},     {"bitmask", CAIRN_KIND_BITMASK},
        {"array", CAIRN_KIND_ARRAY}, {"vector", CAIRN_KIND_VECTOR}, {"map", CAIRN_KIND_MAP}};
    for (size_t i = 0; name->kind == CAIRN_LOOSE_TEXT && i < CAIRN_COUNT(kinds); i++) {
        if (cairn_bytes_equal(name->as.text, cairn_text(kinds[i].name))) {
            return kinds[i].kind;
        }
    }
    return CAIRN_KIND_ANY;
}

static cairn_layout *outline(cairn_arena *arena, const cairn_loose *schema);

static bool add_members(cairn_arena *arena, const cairn_loose *schema, cairn_layout *layout) {
    cairn_member *members = cairn_arena_allocate(arena, schema->as.list.count, sizeof *members);
    layout->members = members;
    layout->member_count = schema->as.list.count;
    for (size_t i = 0; members && i < layout->member_count; i++) {
        const cairn_loose *entry = &schema->as.list.items[i];
        size_t count = entry->kind == CAIRN_LOOSE_LIST ? entry->as.list.count : 0;
        const cairn_loose *unit =
            cairn_loose_get(count > 1 ? &entry->as.list.items[count - 1] : entry, "unit");
        members[i].name = cairn_arena_copy(arena, entry->key);
        members[i].layout = outline(arena, entry);
        bool has_unit = unit->kind == CAIRN_LOOSE_TEXT;
        members[i].unit = has_unit ? cairn_arena_copy(arena, unit->as.text) : NULL;
        if (!members[i].name || !members[i].layout || (has_unit && !members[i].unit)) {
            return false;
        }
    }
    return members != NULL;
}

static bool add_constants(cairn_arena *arena, const cairn_loose *names, size_t count,
                          cairn_layout *layout) {
    cairn_constant *constants = cairn_arena_allocate(arena, count, sizeof *constants);
    bool is_bitmask = layout->kind == CAIRN_KIND_BITMASK;
    layout->constants = constants;
    layout->base = is_bitmask && count > 32 ? CAIRN_KIND_U64 : CAIRN_KIND_NONE;
    for (size_t i = 0; constants && i < count && names[i].kind == CAIRN_LOOSE_TEXT; i++) {
        constants[i].name = cairn_arena_copy(arena, names[i].as.text);
        constants[i].value = (int64_t)(is_bitmask ? (uint64_t)1 << (i % 64) : i);
        layout->constant_count++;
        if (!constants[i].name) {
            return false;
        }
    }
    return constants != NULL;
}

/* `rest` follows the kind. What is malformed holds any value. */
static bool add_details(cairn_arena *arena, const cairn_loose *rest, size_t count,
                        cairn_layout *layout) {
    switch (layout->kind) {
    case CAIRN_KIND_ENUM:
    case CAIRN_KIND_BITMASK:
        return add_constants(arena, rest, count, layout);
    case CAIRN_KIND_ARRAY:
        if (count < 2 || rest[1].kind != CAIRN_LOOSE_UNSIGNED || rest[1].as.integer > INT32_MAX) {
            break;
        }
        layout->count = (uint32_t)rest[1].as.integer;
        layout->element = outline(arena, rest);
        return layout->element != NULL;
    case CAIRN_KIND_VECTOR:
        if (!count) {
            break;
        }
        layout->element = outline(arena, rest);
        return layout->element != NULL;
    case CAIRN_KIND_MAP:
        if (count < 2) {
            break;
        }
        layout->key = outline(arena, rest);
        layout->element = outline(arena, rest + 1);
        return layout->key && layout->element;
    default:
        return true;
    }
    layout->kind = CAIRN_KIND_ANY;
    return true;
}

/* NULL when there is no memory. */
static cairn_layout *outline(cairn_arena *arena, const cairn_loose *schema) {
    cairn_layout *layout = cairn_arena_allocate(arena, 1, sizeof *layout);
    if (!layout) {
        return NULL;
    }
    *layout = (cairn_layout){CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_ANY};
    if (!cairn_dump_count(schema)) {
        return layout;
    }
    if (schema->kind == CAIRN_LOOSE_MAP) {
        layout->kind = CAIRN_KIND_STRUCT;
        return add_members(arena, schema, layout) ? layout : NULL;
    }
    layout->kind = kind_named(schema->as.list.items);
    return add_details(arena, schema->as.list.items + 1, schema->as.list.count - 1, layout) ? layout
                                                                                            : NULL;
}

cairn_status cairn_dump_outline(cairn_dump *self, const cairn_loose *schema,
                                cairn_layout **layout) {
    *layout = cairn_dump_count(schema) ? outline(&self->arena, schema) : NULL;
    return *layout || !cairn_dump_count(schema) ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error);
}

/* All of an outline lies in the arena, so its parts may be changed. */
void cairn_dump_refine(cairn_layout *outline, const cairn_loose *value) {
    cairn_loose number = *value;
    if (outline->kind == CAIRN_KIND_I64 && value->kind == CAIRN_LOOSE_TEXT) {
        (void)cairn_loose_parse_number(value->as.text, &number);
    }
    /* A char is outlined as text, and is a number only when it is not ASCII or is zero. */
    if (outline->kind == CAIRN_KIND_STRING && cairn_loose_is_number(value)) {
        outline->kind = CAIRN_KIND_CHAR;
    }
    if (number.kind == CAIRN_LOOSE_UNSIGNED) {
        bool is_large = outline->kind == CAIRN_KIND_I64 && number.as.integer > INT64_MAX;
        outline->kind = is_large ? CAIRN_KIND_U64 : outline->kind;
    }
    for (size_t i = 0; outline->element && i < cairn_dump_count(value); i++) {
        cairn_dump_refine((cairn_layout *)outline->element, &value->as.list.items[i]);
    }
    for (size_t i = 0; value->kind == CAIRN_LOOSE_MAP && i < outline->member_count; i++) {
        const cairn_member *member = &outline->members[i];
        cairn_bytes name = cairn_text(member->name);
        bool is_in_order =
            i < value->as.list.count && cairn_bytes_equal(value->as.list.items[i].key, name);
        cairn_dump_refine((cairn_layout *)member->layout,
                          is_in_order ? &value->as.list.items[i] : cairn_loose_find(value, name));
    }
}
