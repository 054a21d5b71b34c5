/* The parts that describe types: struct, member, enum, bitmask, constant, array, vector and map. */
#include "script/meta.h"

#include "script/draft.h"
#include "script/expression.h"
#include "script/initializer.h"

/* ---- The values of these parts, which have Flecs's member names ---- */

typedef struct collection_spec {
    cairn_entity key_type;
    cairn_entity type;
    int32_t count;
} collection_spec;

#define SCALAR(name, type)                                                                         \
    { CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_##name, .size = sizeof(type) }

static const cairn_layout entity_layout = SCALAR(ENTITY, cairn_entity);
static const cairn_layout i32_layout = SCALAR(I32, int32_t);
static const cairn_layout f64_layout = SCALAR(F64, double);
static const cairn_layout bool_layout = SCALAR(BOOL, bool);

#define FIELD(spec, field, type)                                                                   \
    { .name = #field, .layout = &type##_layout, .offset = offsetof(spec, field) }

#define SPEC(name, spec, fields, field_count)                                                      \
    {                                                                                              \
        CAIRN_LAYOUT_SIZES, .path = (name), .kind = CAIRN_KIND_STRUCT, .size = sizeof(spec),       \
                            .members = (fields), .member_count = (field_count)                     \
    }

static const cairn_member range_fields[] = {FIELD(cairn_range_spec, min, f64),
                                            FIELD(cairn_range_spec, max, f64)};
static const cairn_layout range_layout = SPEC("range", cairn_range_spec, range_fields, 2);

static const cairn_member member_fields[] = {FIELD(cairn_member_spec, type, entity),
                                             FIELD(cairn_member_spec, count, i32),
                                             FIELD(cairn_member_spec, unit, entity),
                                             FIELD(cairn_member_spec, offset, i32),
                                             {.name = "use_offset",
                                              .layout = &bool_layout,
                                              .offset = offsetof(cairn_member_spec, use_offset)},
                                             FIELD(cairn_member_spec, range, range)};

static const cairn_member collection_fields[] = {FIELD(collection_spec, key_type, entity),
                                                 FIELD(collection_spec, type, entity),
                                                 FIELD(collection_spec, count, i32)};

static const cairn_member enum_field = {.name = "underlying_type", .layout = &entity_layout};

static const cairn_constant primitive_kinds[] = {
    {"Bool", CAIRN_KIND_BOOL},     {"Char", CAIRN_KIND_CHAR},     {"Byte", CAIRN_KIND_BYTE},
    {"U8", CAIRN_KIND_U8},         {"U16", CAIRN_KIND_U16},       {"U32", CAIRN_KIND_U32},
    {"U64", CAIRN_KIND_U64},       {"I8", CAIRN_KIND_I8},         {"I16", CAIRN_KIND_I16},
    {"I32", CAIRN_KIND_I32},       {"I64", CAIRN_KIND_I64},       {"F32", CAIRN_KIND_F32},
    {"F64", CAIRN_KIND_F64},       {"UPtr", CAIRN_KIND_UPTR},     {"IPtr", CAIRN_KIND_IPTR},
    {"String", CAIRN_KIND_STRING}, {"Entity", CAIRN_KIND_ENTITY}, {"Id", CAIRN_KIND_ID}};

static const cairn_layout kind_layout = {CAIRN_LAYOUT_SIZES,
                                         .path = "PrimitiveKind",
                                         .kind = CAIRN_KIND_ENUM,
                                         .base = CAIRN_KIND_I32,
                                         .size = sizeof(int32_t),
                                         .constants = primitive_kinds,
                                         .constant_count = CAIRN_COUNT(primitive_kinds)};
static const cairn_member primitive_field = {.name = "kind", .layout = &kind_layout};

static const cairn_layout primitive_spec = SPEC("primitive", int32_t, &primitive_field, 1);
static const cairn_layout member_spec = SPEC("member", cairn_member_spec, member_fields, 6);
static const cairn_layout enum_spec = SPEC("enum", cairn_entity, &enum_field, 1);
static const cairn_layout map_spec = SPEC("map", collection_spec, collection_fields, 2);
static const cairn_layout array_spec = SPEC("array", collection_spec, collection_fields + 1, 2);
static const cairn_layout vector_spec = SPEC("vector", collection_spec, collection_fields + 1, 1);

static cairn_status ensure_field(cairn_run *run, cairn_draft *draft, const cairn_expression *name,
                                 cairn_drafted_field **field) {
    if (name->kind != CAIRN_EXPRESSION_NAME || !name->as.name || name->as.name->rest) {
        return CAIRN_RUN_FAIL(run, "expected the name of a member or constant");
    }
    cairn_entity child = 0;
    CAIRN_TRY_WORLD(
        run, cairn_entity_ensure_child(run->world, draft->type, name->as.name->word, &child));
    CAIRN_TRY_WORLD(run, cairn_entity_claim(run->world, child));
    return cairn_draft_field(run, draft, child, field);
}

/* ---- Structs ---- */

/* Evaluation may declare the draft, so it is opened only afterwards. */
static cairn_status describe_member(cairn_run *run, cairn_entity entity,
                                    const cairn_expression *value, uint32_t offset) {
    cairn_entity type = cairn_entity_parent(run->world, entity);
    if (!type) {
        return CAIRN_RUN_FAIL(run, "a member must be inside a struct");
    }
    cairn_member_spec spec = {0};
    if (value) {
        bool is_whole = value->kind == CAIRN_EXPRESSION_OBJECT;
        CAIRN_TRY(cairn_assign(run, value,
                               is_whole ? (cairn_typed){&member_spec, &spec}
                                        : (cairn_typed){&entity_layout, &spec.type}));
    }
    cairn_draft *draft = NULL;
    cairn_drafted_field *field = NULL;
    CAIRN_TRY(cairn_draft_open(run, type, CAIRN_KIND_STRUCT, offset, &draft));
    CAIRN_TRY(cairn_draft_field(run, draft, entity, &field));
    if (value) {
        field->spec = spec;
        field->member.layout = NULL;
        field->offset = offset;
    }
    return CAIRN_OK;
}

/* One `name: type` or `name: {type, count, unit}` in `struct Name(...)`. */
static cairn_status list_member(cairn_run *run, cairn_draft *draft,
                                const cairn_expression *element) {
    if (element->kind != CAIRN_EXPRESSION_KEYED || element->operation != ':') {
        return CAIRN_RUN_FAIL(run, "a member is written 'name: type'");
    }
    cairn_drafted_field *field = NULL;
    CAIRN_TRY(ensure_field(run, draft, element->as.first, &field));
    return describe_member(run, field->entity, element->as.first->next, element->offset);
}

cairn_status cairn_meta_inherit(cairn_run *run, cairn_entity type, const cairn_expression *base) {
    cairn_entity entity = 0;
    const cairn_layout *layout = NULL;
    CAIRN_TRY(cairn_evaluate_type(run, base, &entity, &layout));
    if (layout->kind != CAIRN_KIND_STRUCT) {
        return CAIRN_RUN_FAIL(run, "the base of a struct must be a struct");
    }
    cairn_draft *draft = NULL;
    CAIRN_TRY(cairn_draft_open(run, type, CAIRN_KIND_STRUCT, base->offset, &draft));
    return cairn_draft_adopt(run, draft, layout);
}

/* ---- Enums and bitmasks ---- */

static cairn_status describe_constant(cairn_run *run, cairn_entity entity,
                                      const cairn_expression *value, uint32_t offset) {
    cairn_entity type = cairn_entity_parent(run->world, entity);
    cairn_draft *draft = NULL;
    cairn_drafted_field *field = NULL;
    CAIRN_TRY(cairn_draft_open(run, type, CAIRN_KIND_NONE, offset, &draft));
    cairn_kind base = draft->kind == CAIRN_KIND_ENUM ? CAIRN_KIND_I32 : CAIRN_KIND_U32;
    base = draft->base ? draft->base : base;
    uint64_t room = 0;
    if (value) {
        CAIRN_TRY(cairn_assign(run, value, (cairn_typed){cairn_layout_of_kind(base), &room}));
        CAIRN_TRY(cairn_draft_open(run, type, CAIRN_KIND_NONE, offset, &draft));
    }
    CAIRN_TRY(cairn_draft_field(run, draft, entity, &field));
    if (value) {
        field->value = (int64_t)cairn_integer_load(base, &room);
        field->has_value = true;
    }
    return CAIRN_OK;
}

/* What an element of `enum Name(...)` gives as the underlying type: `u8`, `underlying_type: u8` or
 * either in braces. NULL if it is a constant. */
static const cairn_expression *underlying_type_in(const cairn_expression *element) {
    if (element->kind == CAIRN_EXPRESSION_KEYED) {
        const cairn_expression *key = element->as.first;
        return cairn_bytes_equal(key->as.name->word, cairn_text(enum_field.name)) ? key->next
                                                                                  : NULL;
    }
    if (element->kind != CAIRN_EXPRESSION_NAME || !element->as.name) {
        return element;
    }
    const cairn_name *name = element->as.name;
    return name->rest || cairn_kind_is_integer(cairn_kind_named(name->word)) ? element : NULL;
}

static cairn_status describe_base(cairn_run *run, cairn_draft *draft,
                                  const cairn_expression *value) {
    cairn_entity base = 0;
    const cairn_layout *layout = NULL;
    bool is_whole = value->kind == CAIRN_EXPRESSION_OBJECT;
    CAIRN_TRY(
        cairn_assign(run, value, (cairn_typed){is_whole ? &enum_spec : &entity_layout, &base}));
    if (!base) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_draft_layout(run, base, &layout));
    if (!cairn_kind_is_integer(layout->kind)) {
        return CAIRN_RUN_FAIL(run, "the underlying type must be an integer type");
    }
    draft->base = layout->kind;
    return CAIRN_OK;
}

static cairn_status list_constant(cairn_run *run, cairn_draft *draft,
                                  const cairn_expression *element) {
    bool has_value = element->kind == CAIRN_EXPRESSION_KEYED;
    const cairn_expression *name = has_value ? element->as.first : element;
    cairn_drafted_field *field = NULL;
    CAIRN_TRY(ensure_field(run, draft, name, &field));
    return describe_constant(run, field->entity, has_value ? name->next : NULL, element->offset);
}

/* The underlying type may come last, and decides which values fit. */
static cairn_status list_constants(cairn_run *run, cairn_draft *draft,
                                   const cairn_expression *first) {
    for (const cairn_expression *element = first; element; element = element->next) {
        const cairn_expression *base = underlying_type_in(element);
        if (base) {
            CAIRN_TRY_AT(run, base->offset, describe_base(run, draft, base));
        }
    }
    for (const cairn_expression *element = first; element; element = element->next) {
        if (!underlying_type_in(element)) {
            CAIRN_TRY_AT(run, element->offset, list_constant(run, draft, element));
        }
    }
    return CAIRN_OK;
}

/* ---- Any type ---- */

static cairn_status describe_listed(cairn_run *run, cairn_entity type, cairn_kind kind,
                                    const cairn_expression *list, uint32_t offset) {
    cairn_draft *draft = NULL;
    CAIRN_TRY(cairn_draft_open(run, type, kind, offset, &draft));
    if (!list) {
        return CAIRN_OK;
    }
    if (list->kind != CAIRN_EXPRESSION_OBJECT) {
        return CAIRN_RUN_FAIL(run, "expected a list in braces");
    }
    if (kind != CAIRN_KIND_STRUCT) {
        return list_constants(run, draft, list->as.first);
    }
    for (const cairn_expression *element = list->as.first; element; element = element->next) {
        CAIRN_TRY_AT(run, element->offset, list_member(run, draft, element));
    }
    return CAIRN_OK;
}

static cairn_status describe_collection(cairn_run *run, cairn_entity type, cairn_kind kind,
                                        const cairn_layout *layout, const cairn_expression *value,
                                        uint32_t offset) {
    collection_spec spec = {0};
    cairn_draft *draft = NULL;
    if (value) {
        CAIRN_TRY(cairn_assign(run, value, (cairn_typed){layout, &spec}));
    }
    CAIRN_TRY(cairn_draft_open(run, type, kind, offset, &draft));
    if (spec.count < 0) {
        return CAIRN_RUN_FAIL(run, "an array's count cannot be negative");
    }
    if (value) {
        draft->key = spec.key_type;
        draft->element = spec.type;
        draft->count = (uint32_t)spec.count;
    }
    return CAIRN_OK;
}

static cairn_status describe_primitive(cairn_run *run, cairn_entity type,
                                       const cairn_expression *value, uint32_t offset) {
    int32_t kind = 0;
    cairn_draft *draft = NULL;
    if (!value) {
        return CAIRN_OK;
    }
    bool is_whole = value->kind == CAIRN_EXPRESSION_OBJECT;
    CAIRN_TRY(
        cairn_assign(run, value, (cairn_typed){is_whole ? &primitive_spec : &kind_layout, &kind}));
    for (size_t i = 0; i < CAIRN_COUNT(primitive_kinds); i++) {
        if (primitive_kinds[i].value == kind) {
            return cairn_draft_open(run, type, (cairn_kind)kind, offset, &draft);
        }
    }
    return CAIRN_RUN_FAIL(run, "a primitive needs a kind, such as F32");
}

cairn_status cairn_meta_apply(cairn_run *run, cairn_entity entity, cairn_word word,
                              const cairn_expression *value, uint32_t offset) {
    switch (word) {
    case CAIRN_WORD_STRUCT:
        return describe_listed(run, entity, CAIRN_KIND_STRUCT, value, offset);
    case CAIRN_WORD_ENUM:
        return describe_listed(run, entity, CAIRN_KIND_ENUM, value, offset);
    case CAIRN_WORD_BITMASK:
        return describe_listed(run, entity, CAIRN_KIND_BITMASK, value, offset);
    case CAIRN_WORD_MEMBER:
        return describe_member(run, entity, value, offset);
    case CAIRN_WORD_CONSTANT:
        return describe_constant(run, entity, value, offset);
    case CAIRN_WORD_PRIMITIVE:
        return describe_primitive(run, entity, value, offset);
    case CAIRN_WORD_ARRAY:
        return describe_collection(run, entity, CAIRN_KIND_ARRAY, &array_spec, value, offset);
    case CAIRN_WORD_VECTOR:
        return describe_collection(run, entity, CAIRN_KIND_VECTOR, &vector_spec, value, offset);
    default:
        return describe_collection(run, entity, CAIRN_KIND_MAP, &map_spec, value, offset);
    }
}
