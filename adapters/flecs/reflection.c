/* Reading Flecs's reflection as a layout. */
#include "form.h"
#include "type.h"

#include <stdalign.h>
#include <stdio.h>

typedef struct reader {
    adapter *self;
    type_record *type;
    bool owns_strings;
    size_t depth;
    size_t count;
    ecs_entity_t open[CAIRN_MAX_LAYOUT_DEPTH + 1];
} reader;

/* ---- Primitives ---- */

static const cairn_kind primitive_kinds[] = {
    [EcsBool] = CAIRN_KIND_BOOL,     [EcsChar] = CAIRN_KIND_CHAR,     [EcsByte] = CAIRN_KIND_BYTE,
    [EcsU8] = CAIRN_KIND_U8,         [EcsU16] = CAIRN_KIND_U16,       [EcsU32] = CAIRN_KIND_U32,
    [EcsU64] = CAIRN_KIND_U64,       [EcsI8] = CAIRN_KIND_I8,         [EcsI16] = CAIRN_KIND_I16,
    [EcsI32] = CAIRN_KIND_I32,       [EcsI64] = CAIRN_KIND_I64,       [EcsF32] = CAIRN_KIND_F32,
    [EcsF64] = CAIRN_KIND_F64,       [EcsUPtr] = CAIRN_KIND_UPTR,     [EcsIPtr] = CAIRN_KIND_IPTR,
    [EcsString] = CAIRN_KIND_STRING, [EcsEntity] = CAIRN_KIND_ENTITY, [EcsId] = CAIRN_KIND_ID};

cairn_kind cairn_flecs_kind_of(ecs_primitive_kind_t kind) {
    return (size_t)kind < COUNT(primitive_kinds) ? primitive_kinds[kind] : CAIRN_KIND_NONE;
}

static cairn_kind primitive_kind(const adapter *self, ecs_entity_t type) {
    const EcsPrimitive *primitive = type ? ecs_get(self->world, type, EcsPrimitive) : NULL;
    return primitive ? cairn_flecs_kind_of(primitive->kind) : CAIRN_KIND_NONE;
}

/* ---- Flecs's own structs, which have the layouts that Cairn's scripts give them ---- */

#define MEMBER(Type, member, KIND)                                                                 \
    { .name = #member, .kind = CAIRN_KIND_##KIND, .offset = offsetof(Type, member) }

static const cairn_member translation_members[] = {MEMBER(ecs_unit_translation_t, factor, I32),
                                                   MEMBER(ecs_unit_translation_t, power, I32)};
static const cairn_layout translation = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_STRUCT,
                                         .members = translation_members,
                                         .member_count = COUNT(translation_members)};
static const cairn_member unit_members[] = {
    MEMBER(EcsUnit, symbol, STRING),
    MEMBER(EcsUnit, prefix, ENTITY),
    MEMBER(EcsUnit, base, ENTITY),
    MEMBER(EcsUnit, over, ENTITY),
    {.name = "translation", .layout = &translation, .offset = offsetof(EcsUnit, translation)}};
static const cairn_member prefix_members[] = {MEMBER(EcsUnitPrefix, symbol, STRING),
                                              {.name = "translation",
                                               .layout = &translation,
                                               .offset = offsetof(EcsUnitPrefix, translation)}};
static const cairn_member child_member = MEMBER(EcsDefaultChildComponent, component, ENTITY);

/* Gives the members, or none. */
static cairn_layout own_struct(ecs_entity_t type) {
#ifdef FLECS_DOC
    static const cairn_member description_member = MEMBER(EcsDocDescription, value, STRING);
    if (type == ecs_id(EcsDocDescription)) {
        return (cairn_layout){.members = &description_member, .member_count = 1};
    }
#endif
    if (type == ecs_id(EcsUnit)) {
        return (cairn_layout){.members = unit_members, .member_count = COUNT(unit_members)};
    }
    if (type == ecs_id(EcsUnitPrefix)) {
        return (cairn_layout){.members = prefix_members, .member_count = COUNT(prefix_members)};
    }
    bool is_child = type == ecs_id(EcsDefaultChildComponent);
    return (cairn_layout){.members = is_child ? &child_member : NULL, .member_count = is_child};
}

bool cairn_flecs_is_saved_built_in(const adapter *self, ecs_entity_t type) {
    return primitive_kind(self, type) || own_struct(type).members ||
           cairn_flecs_statement(self, type);
}

/* ---- Hooks ---- */

static void construct(void *context, void *value) {
    const ecs_type_info_t *info = context;
    info->hooks.ctor(value, 1, info);
}

static void destroy(void *context, void *value) {
    const ecs_type_info_t *info = context;
    info->hooks.dtor(value, 1, info);
}

static bool copy(void *context, void *to, const void *from) {
    const ecs_type_info_t *info = context;
    (info->hooks.copy_ctor ? info->hooks.copy_ctor : info->hooks.copy)(to, from, 1, info);
    return true;
}

static void move(void *context, void *to, void *from) {
    const ecs_type_info_t *info = context;
    info->hooks.ctor_move_dtor(to, from, 1, info);
}

static void take_hooks(form *made) {
    const ecs_type_hooks_t *given = &made->info.hooks;
    ecs_flags32_t flags = given->flags;
    bool constructs = given->ctor && given->ctor != flecs_default_ctor;
    bool copies = given->copy_ctor || given->copy;
    made->hooks = CAIRN_DESC(
        cairn_hooks, .context = &made->info,
        .construct = constructs && !(flags & ECS_TYPE_HOOK_CTOR_ILLEGAL) ? construct : NULL,
        .destroy = given->dtor && !(flags & ECS_TYPE_HOOK_DTOR_ILLEGAL) ? destroy : NULL,
        .copy = copies && !(flags & ECS_TYPE_HOOK_COPY_CTOR_ILLEGAL) ? copy : NULL,
        .move =
            given->ctor_move_dtor && !(flags & ECS_TYPE_HOOK_CTOR_MOVE_DTOR_ILLEGAL) ? move : NULL);
    const cairn_hooks *hooks = &made->hooks;
    made->memory.hooks =
        hooks->construct || hooks->destroy || hooks->copy || hooks->move ? hooks : NULL;
}

/* ---- Forms ---- */

static const form *read_type(reader *job, ecs_entity_t type);

static form *new_form(adapter *self, ecs_entity_t type, form_kind kind) {
    form *made = cairn_flecs_take(&self->type_memory, 1, sizeof *made);
    *made = (form){.kind = kind, .self = self, .type = type, .plain = {CAIRN_LAYOUT_SIZES}};
    made->memory = made->plain;
    if (type) {
        made->info = *ecs_get_type_info(self->world, type);
        made->memory.size = (size_t)made->info.size;
        made->memory.alignment = (size_t)made->info.alignment;
    }
    return made;
}

static void make_foreign(form *made) {
    made->conversions =
        CAIRN_DESC(cairn_conversions, .context = made, .to_proxy = cairn_flecs_export,
                   .from_proxy = cairn_flecs_import);
    made->memory = (cairn_layout){CAIRN_LAYOUT_SIZES,        .kind = CAIRN_KIND_PROXY,
                                  .size = made->memory.size, .alignment = made->memory.alignment,
                                  .element = &made->plain,   .conversions = &made->conversions};
}

static bool refuse(reader *job, ecs_entity_t type, const char *fault) {
    if (!job->type->fault) {
        char *path = is_alive(job->self->world, type) ? ecs_get_path(job->self->world, type) : NULL;
        size_t size = (path ? strlen(path) : 0) + strlen(fault) + 16;
        char *text = cairn_flecs_take(&job->self->type_memory, 1, size);
        snprintf(text, size, "the type %s %s", path ? path : "?", fault);
        job->type->fault = text;
        ecs_os_free(path);
    }
    return false;
}

static bool read_primitive(const reader *job, form *made) {
    cairn_kind kind = primitive_kind(job->self, made->type);
    made->plain = made->memory = *cairn_layout_of_kind(kind);
    made->memory.size = (size_t)made->info.size;
    if (kind == CAIRN_KIND_STRING) {
        made->kind = job->owns_strings ? FORM_STRING : FORM_BORROWED_STRING;
    } else if (kind == CAIRN_KIND_ID) {
        made->kind = FORM_ID;
    }
    if (made->kind == FORM_BORROWED_STRING || made->kind == FORM_ID) {
        make_foreign(made);
    }
    return true;
}

static bool read_constants(reader *job, form *made, cairn_kind kind) {
    adapter *self = job->self;
    const EcsEnum *enumeration = ecs_get(self->world, made->type, EcsEnum);
    const EcsConstants *given = ecs_get(self->world, made->type, EcsConstants);
    size_t count = given ? (size_t)given->ordered_constants.count : 0;
    cairn_constant *constants = cairn_flecs_take(&self->type_memory, count, sizeof *constants);
    for (size_t i = 0; i < count; i++) {
        /* A bitmask's constants have the same fields, and each sets only one of the two values. */
        const ecs_enum_constant_t *constant =
            (const ecs_enum_constant_t *)given->ordered_constants.array + i;
        uint64_t bits = (uint64_t)constant->value | (enumeration ? constant->value_unsigned : 0);
        constants[i] = (cairn_constant){constant->name, (int64_t)bits};
    }
    made->memory.kind = kind;
    made->memory.base = enumeration ? primitive_kind(self, enumeration->underlying_type) : 0;
    made->memory.constants = constants;
    made->memory.constant_count = count;
    made->plain = made->memory;
    return true;
}

static void shape_array(form *made, const form *element, int32_t count) {
    made->kind = FORM_ARRAY;
    made->element = element;
    made->memory.kind = made->plain.kind = CAIRN_KIND_ARRAY;
    made->memory.count = made->plain.count = (uint32_t)count;
    made->memory.element = &element->memory;
    made->plain.element = &element->plain;
    made->plain.size = element->plain.size * (size_t)count;
    made->plain.alignment = element->plain.alignment;
}

static void shape_plain_vector(form *made, cairn_kind kind) {
    made->plain.kind = kind;
    made->plain.element = &made->element->plain;
    made->plain.key = made->key ? &made->key->plain : NULL;
    made->plain.size = sizeof(cairn_vector);
    made->plain.alignment = alignof(cairn_vector);
}

static bool read_vector(reader *job, form *made) {
    made->kind = FORM_VECTOR;
    made->element = read_type(job, ecs_get(job->self->world, made->type, EcsVector)->type);
    if (!made->element) {
        return false;
    }
    shape_plain_vector(made, CAIRN_KIND_VECTOR);
    made->memory.kind = CAIRN_KIND_VECTOR;
    made->memory.element = &made->element->memory;
#ifdef FLECS_SANITIZE
    make_foreign(made); /* Its vectors have more fields than a cairn_vector. */
#endif
    return true;
}

#ifdef ecs_map_type
static bool read_map(reader *job, form *made) {
    EcsMap map = *ecs_get(job->self->world, made->type, EcsMap);
    made->kind = FORM_MAP;
    made->key = read_type(job, map.key_type);
    made->element = made->key ? read_type(job, map.type) : NULL;
    if (made->element) {
        shape_plain_vector(made, CAIRN_KIND_MAP);
        make_foreign(made);
    }
    return made->element != NULL;
}
#endif

static bool read_opaque(reader *job, form *made) {
    made->kind = FORM_OPAQUE;
    made->opaque = *ecs_get(job->self->world, made->type, EcsOpaque);
    const form *as = read_type(job, made->opaque.as_type);
    if (!as || !made->opaque.serialize) {
        return refuse(job, made->type, "is opaque, and has no serialize callback");
    }
    made->element = as->kind == FORM_OPAQUE ? as->element : as;
    made->plain = as->plain;
    made->plain.id = (cairn_id){{0}};
    if (as->kind == FORM_VECTOR &&
        ecs_owns_id(job->self->world, made->type, job->self->known.optional)) {
        size_t alignment = as->element->plain.alignment;
        made->plain.kind = CAIRN_KIND_OPTION;
        made->plain.alignment = alignment;
        made->plain.size = aligned(alignment + as->element->plain.size, alignment);
    }
    if (!cairn_flecs_can_assign(made)) {
        return refuse(job, made->type, "is opaque, and lacks the callbacks that assign it");
    }
    make_foreign(made);
    return true;
}

/* ---- Structs ---- */

/* Flecs's ranges are doubles, which an integer member may not be able to hold. */
static cairn_bound bound_of(const cairn_layout *subject, double bound, bool is_upper) {
    if (!is_integer_kind(subject->kind)) {
        return (cairn_bound){bound, 0, CAIRN_KIND_F64};
    }
    double half = (double)((uint64_t)1 << ((8 * subject->size) - 1));
    bool is_signed = is_signed_kind(subject->kind);
    if (!(bound >= (is_signed ? -half : 0) && bound < (is_signed ? half : 2 * half))) {
        return (cairn_bound){0};
    }
    double whole = bound < 0 ? (double)(int64_t)bound : (double)(uint64_t)bound;
    whole += is_upper ? -(double)(whole > bound) : (double)(whole < bound);
    return (cairn_bound){whole, 0, CAIRN_KIND_F64};
}

static const char *path_of_unit(adapter *self, ecs_entity_t unit) {
    cairn_buffer path = {.allocator = cairn_flecs_sure_allocator};
    char *text = NULL;
    if (cairn_path_write(&self->host, unit, &path, NULL) == CAIRN_OK) {
        text = memcpy(cairn_flecs_take(&self->type_memory, 1, path.size + 1), path.data, path.size);
    }
    cairn_buffer_free(&path);
    return text;
}

/* A member whose type is excluded needs no reflection. */
static const form *read_member_type(reader *job, const ecs_member_t *given) {
    adapter *self = job->self;
    ecs_entity_t type = given->type;
    cairn_merge_rule merge;
    cairn_sync_mode sync;
    cairn_flecs_read_rules(self, is_alive(self->world, type) ? type : 0, &merge, &sync);
    if (sync == CAIRN_SYNC_EPHEMERAL && !ecs_owns(self->world, type, EcsType) &&
        ecs_get_type_info(self->world, type)) {
        form *omitted = new_form(self, type, FORM_OMITTED);
        cairn_flecs_note_nested(job->type, type, NULL);
        omitted->memory.kind = CAIRN_KIND_RUNTIME;
        omitted->memory.size *= given->count > 1 ? (size_t)given->count : 1;
        omitted->plain = omitted->memory;
        take_hooks(omitted);
        return omitted;
    }
    const form *element = read_type(job, type);
    if (!element || given->count <= 0) {
        return element;
    }
    form *array = new_form(self, 0, FORM_ARRAY);
    shape_array(array, element, given->count);
    return array;
}

static cairn_member read_member(adapter *self, ecs_entity_t type, const ecs_member_t *given,
                                const form *held) {
    size_t size = strlen(given->name) + 1;
    cairn_member member = {
        .name = memcpy(cairn_flecs_take(&self->type_memory, 1, size), given->name, size),
        .layout = &held->memory,
        .offset = (size_t)given->offset};
    /* Flecs takes a type that is a unit for the member's unit. */
    if (given->unit != given->type && is_alive(self->world, given->unit)) {
        member.unit = path_of_unit(self, given->unit);
    }
    if (given->range.min < given->range.max) {
        const cairn_layout *subject = held->type ? &held->plain : held->plain.element;
        member.min = bound_of(subject, given->range.min, false);
        member.max = bound_of(subject, given->range.max, true);
    }
    cairn_flecs_read_rules(self, cairn_flecs_child(self->world, type, given->name), &member.merge,
                           &member.sync);
    return member;
}

static bool read_struct(reader *job, form *made) {
    adapter *self = job->self;
    ecs_vec_t given = ecs_get(self->world, made->type, EcsStruct)->members;
    size_t count = (size_t)given.count;
    cairn_member *members = cairn_flecs_take(&self->type_memory, 2 * count, sizeof *members);
    cairn_member *plain = members + count;
    made->kind = FORM_STRUCT;
    made->members = (const form **)cairn_flecs_take(&self->type_memory, count, sizeof(form *));
    made->memory.kind = made->plain.kind = CAIRN_KIND_STRUCT;
    made->memory.member_count = made->plain.member_count = count;
    made->memory.members = members;
    made->plain.members = plain;
    made->plain.alignment = 1;
    for (size_t i = 0; i < count; i++) {
        const ecs_member_t *member = (const ecs_member_t *)given.array + i;
        const form *held = made->members[i] = read_member_type(job, member);
        if (!held) {
            return false;
        }
        plain[i] = members[i] = read_member(self, made->type, member, held);
        plain[i].layout = &held->plain;
        plain[i].offset = aligned(made->plain.size, held->plain.alignment);
        made->plain.size = plain[i].offset + held->plain.size;
        if (held->plain.alignment > made->plain.alignment) {
            made->plain.alignment = held->plain.alignment;
        }
    }
    made->plain.size = aligned(made->plain.size, made->plain.alignment);
    return true;
}

/* ---- Any type ---- */

static bool read_kind(reader *job, form *made, ecs_type_kind_t kind) {
    switch (kind) {
    case EcsPrimitiveType:
        return read_primitive(job, made);
    case EcsEnumType:
        return read_constants(job, made, CAIRN_KIND_ENUM);
    case EcsBitmaskType:
        return read_constants(job, made, CAIRN_KIND_BITMASK);
    case EcsStructType:
        return read_struct(job, made);
    case EcsArrayType: {
        EcsArray array = *ecs_get(job->self->world, made->type, EcsArray);
        const form *element = read_type(job, array.type);
        if (element) {
            shape_array(made, element, array.count);
        }
        return element != NULL;
    }
    case EcsVectorType:
        return read_vector(job, made);
    case EcsOpaqueType:
        return read_opaque(job, made);
#ifdef ecs_map_type
    case EcsMapType:
        return read_map(job, made);
#endif
    default:
        return refuse(job, made->type, "is of a kind that cannot be saved");
    }
}

/* An opaque string or container is known by its shape alone, since its name, such as that of a
 * std::vector, differs between compilers. */
static void name_form(adapter *self, form *made) {
    const record *item = cairn_flecs_living(self, made->type);
    cairn_kind kind = made->plain.kind;
    if (!item || !(item->flags & RECORD_NAMED) ||
        (made->kind == FORM_OPAQUE && !has_fields(kind)) ||
        (item->natural == CAIRN_ORIGIN_BUILT_IN && kind <= CAIRN_KIND_ANY)) {
        return;
    }
    cairn_flecs_read_rules(self, made->type, &made->plain.merge, &made->plain.sync);
    made->memory.id = made->plain.id = item->id;
    made->memory.merge = made->plain.merge;
    made->memory.sync = made->plain.sync;
}

static const form *read_stated(reader *job, ecs_entity_t type) {
    const type_record *inner = cairn_flecs_type(job->self, type);
    if (!inner || !inner->layout) {
        (void)refuse(job, type, "contains itself");
        return NULL;
    }
    form *made = new_form(job->self, type, FORM_SAME);
    made->memory = *inner->layout;
    if (inner->is_built_in) {
        made->memory.id = (cairn_id){{0}};
    } else {
        cairn_flecs_note_nested(job->type, type, inner);
    }
    made->plain = made->memory;
    return made;
}

static bool may_enter(reader *job, ecs_entity_t type) {
    const ecs_world_t *world = job->self->world;
    if (!is_alive(world, type)) {
        return refuse(job, type, "has been deleted");
    }
    if (job->depth && !cairn_flecs_is_built_in(job->self, type)) {
        cairn_flecs_note_nested(job->type, type, NULL);
    }
    for (size_t i = 0; i < job->depth; i++) {
        if (job->open[i] == type) {
            return refuse(job, type, "contains itself");
        }
    }
    if (job->depth == COUNT(job->open) || ++job->count > CAIRN_MAX_LAYOUT_PARTS) {
        return refuse(job, type, "is nested too deeply or too often");
    }
    return (ecs_owns(world, type, EcsType) && ecs_get_type_info(world, type)) ||
           refuse(job, type, "has no reflection");
}

static const form *read_type(reader *job, ecs_entity_t type) {
    adapter *self = job->self;
    if (cairn_flecs_statement(self, type)) {
        return read_stated(job, type);
    }
    if (!may_enter(job, type)) {
        return NULL;
    }
    EcsType reflected = *ecs_get(self->world, type, EcsType);
    form *made = new_form(self, type, FORM_SAME);
    job->open[job->depth++] = type;
    bool is_read = read_kind(job, made, reflected.kind);
    job->depth--;
    if (!is_read) {
        return NULL;
    }
    /* The hooks that Flecs derives from reflection do what Cairn does from the layout. Without them
     * a ring can compare values, and need not copy them all. */
    bool are_derived = !reflected.existing && made->info.hooks.lifecycle_ctx &&
                       made->memory.kind != CAIRN_KIND_PROXY;
    if (reflected.kind != EcsPrimitiveType && !are_derived) {
        take_hooks(made);
    }
    name_form(self, made);
    return made;
}

cairn_layout *cairn_flecs_undescribed(adapter *self, ecs_entity_t entity) {
    form *made = new_form(self, entity, FORM_OMITTED);
    made->memory.kind = CAIRN_KIND_RUNTIME;
    take_hooks(made);
    return &made->memory;
}

const cairn_layout *cairn_flecs_read_reflection(adapter *self, ecs_entity_t entity,
                                                type_record *type) {
    cairn_layout own = own_struct(entity);
    if (own.members) {
        cairn_layout *layout = cairn_flecs_undescribed(self, entity);
        layout->kind = CAIRN_KIND_STRUCT;
        layout->members = own.members;
        layout->member_count = own.member_count;
        return layout;
    }
    const ecs_type_hooks_t *hooks = &ecs_get_type_info(self->world, entity)->hooks;
    reader job = {.self = self, .type = type, .owns_strings = hooks->dtor || hooks->on_remove};
    const form *read = ecs_owns(self->world, entity, EcsType) ? read_type(&job, entity) : NULL;
    return read ? &read->memory : cairn_flecs_undescribed(self, entity);
}
