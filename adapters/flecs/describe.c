/* Writing a layout as Flecs's reflection, so that its explorer, scripts and JSON know the type.
 *
 * Flecs has fewer kinds. An option is shown as a struct, a map as a vector of entries and a union
 * as its tag. What it has no word for is left out. */
#include "ids.h"
#include "journal.h"
#include "type.h"

/* ---- Hooks ---- */

typedef struct lifetime {
    adapter *self;
    const cairn_layout *layout;
} lifetime;

enum {
    DESTROY_TARGET = 1 << 0,
    CONSTRUCT_TARGET = 1 << 1,
    COPY = 1 << 2,
    MOVE = 1 << 3,
    CONSTRUCT_SOURCE = 1 << 4
};

static void do_each(unsigned steps, void *targets, const void *sources, int32_t count,
                    const ecs_type_info_t *info) {
    const lifetime *of = info->hooks.lifecycle_ctx;
    const cairn_layout *layout = of->layout;
    const cairn_allocator *allocator = &cairn_flecs_sure_allocator;
    /* Only a move writes to its source. */
    union {
        const void *given;
        uint8_t *bytes;
    } source = {sources ? sources : targets};
    for (size_t i = 0; i < (size_t)count && targets != sources; i++) {
        uint8_t *to = (uint8_t *)targets + (i * layout->size);
        uint8_t *from = source.bytes + (i * layout->size);
        if (steps & DESTROY_TARGET) {
            cairn_layout_destroy(layout, allocator, to);
        }
        if ((steps & CONSTRUCT_TARGET) ||
            ((steps & COPY) && !cairn_layout_copy(layout, allocator, to, from))) {
            (void)cairn_layout_construct(layout, allocator, to);
        }
        if (steps & MOVE) {
            cairn_layout_move(layout, to, from);
        }
        if (steps & CONSTRUCT_SOURCE) {
            (void)cairn_layout_construct(layout, allocator, from);
        }
    }
}

static void construct(void *to, int32_t count, const ecs_type_info_t *info) {
    do_each(CONSTRUCT_TARGET, to, NULL, count, info);
}

static void destroy(void *to, int32_t count, const ecs_type_info_t *info) {
    do_each(DESTROY_TARGET, to, NULL, count, info);
}

static void copy_over(void *to, const void *from, int32_t count, const ecs_type_info_t *info) {
    do_each(DESTROY_TARGET | COPY, to, from, count, info);
}

static void copy_into(void *to, const void *from, int32_t count, const ecs_type_info_t *info) {
    do_each(COPY, to, from, count, info);
}

static void move_over(void *to, void *from, int32_t count, const ecs_type_info_t *info) {
    do_each(DESTROY_TARGET | MOVE | CONSTRUCT_SOURCE, to, from, count, info);
}

static void move_into(void *to, void *from, int32_t count, const ecs_type_info_t *info) {
    do_each(MOVE | CONSTRUCT_SOURCE, to, from, count, info);
}

static void relocate_over(void *to, void *from, int32_t count, const ecs_type_info_t *info) {
    do_each(DESTROY_TARGET | MOVE, to, from, count, info);
}

static void relocate_into(void *to, void *from, int32_t count, const ecs_type_info_t *info) {
    do_each(MOVE, to, from, count, info);
}

static void release(void *context) {
    cairn_flecs_release(((lifetime *)context)->self);
}

enum {
    NEEDS_CONSTRUCTING = 1 << 0,
    NEEDS_CARE = 1 << 1
};

static unsigned needs_of(const cairn_layout *layout) {
    const cairn_hooks *hooks = layout->hooks;
    cairn_kind kind = layout->kind;
    bool owns = kind == CAIRN_KIND_STRING || kind == CAIRN_KIND_BYTES || kind == CAIRN_KIND_ANY ||
                kind == CAIRN_KIND_VECTOR || kind == CAIRN_KIND_MAP ||
                (hooks && (hooks->destroy || hooks->copy || hooks->move));
    bool constructs =
        layout->default_value || layout->saved_default.size || (hooks && hooks->construct);
    unsigned needs = (owns ? NEEDS_CARE : 0U) | (constructs ? NEEDS_CONSTRUCTING : 0U);
    for (size_t i = 0; i < layout->member_count; i++) {
        needs |= needs_of(layout->members[i].layout);
    }
    return needs |
           (kind == CAIRN_KIND_ARRAY || kind == CAIRN_KIND_OPTION ? needs_of(layout->element) : 0);
}

bool cairn_flecs_lacks_hooks(const adapter *self, ecs_entity_t entity, const cairn_layout *layout) {
    const ecs_type_info_t *info = ecs_get_type_info(self->world, entity);
    bool has_own = info && (info->hooks.dtor || info->hooks.lifecycle_ctx ||
                            (info->hooks.ctor && info->hooks.ctor != flecs_default_ctor));
    return !has_own && needs_of(layout);
}

static void write_hooks(adapter *self, ecs_entity_t entity, const cairn_layout *layout) {
    ecs_type_hooks_t hooks = *ecs_get_hooks_id(self->world, entity);
    lifetime *of = cairn_flecs_take(&self->type_memory, 1, sizeof *of);
    *of = (lifetime){self, layout};
    self->users++;
    hooks.flags &= ECS_TYPE_HOOKS_ILLEGAL;
    hooks.lifecycle_ctx = of;
    hooks.lifecycle_ctx_free = release;
    hooks.ctor = construct;
    if (needs_of(layout) & NEEDS_CARE) {
        hooks.dtor = destroy;
        hooks.copy = copy_over;
        hooks.copy_ctor = copy_into;
        hooks.move = move_over;
        hooks.move_ctor = move_into;
        hooks.move_dtor = relocate_over;
        hooks.ctor_move_dtor = relocate_into;
    }
    ecs_set_hooks_id(self->world, entity, &hooks);
}

/* ---- Reflection ---- */

/* Zero for a kind that Flecs lacks. */
static ecs_entity_t primitive_for(cairn_kind kind) {
    const ecs_entity_t types[] = {
        [CAIRN_KIND_BOOL] = ecs_id(ecs_bool_t),    [CAIRN_KIND_CHAR] = ecs_id(ecs_char_t),
        [CAIRN_KIND_BYTE] = ecs_id(ecs_byte_t),    [CAIRN_KIND_U8] = ecs_id(ecs_u8_t),
        [CAIRN_KIND_U16] = ecs_id(ecs_u16_t),      [CAIRN_KIND_U32] = ecs_id(ecs_u32_t),
        [CAIRN_KIND_U64] = ecs_id(ecs_u64_t),      [CAIRN_KIND_UPTR] = ecs_id(ecs_uptr_t),
        [CAIRN_KIND_I8] = ecs_id(ecs_i8_t),        [CAIRN_KIND_I16] = ecs_id(ecs_i16_t),
        [CAIRN_KIND_I32] = ecs_id(ecs_i32_t),      [CAIRN_KIND_I64] = ecs_id(ecs_i64_t),
        [CAIRN_KIND_IPTR] = ecs_id(ecs_iptr_t),    [CAIRN_KIND_F16] = ecs_id(ecs_u16_t),
        [CAIRN_KIND_BF16] = ecs_id(ecs_u16_t),     [CAIRN_KIND_F32] = ecs_id(ecs_f32_t),
        [CAIRN_KIND_F64] = ecs_id(ecs_f64_t),      [CAIRN_KIND_STRING] = ecs_id(ecs_string_t),
        [CAIRN_KIND_ENTITY] = ecs_id(ecs_entity_t)};
    return (size_t)kind < COUNT(types) ? types[kind] : 0;
}

static void write_type(adapter *self, ecs_entity_t entity, ecs_entity_t owner,
                       const cairn_layout *layout);

/* A type that Flecs can read a nested layout by, or zero. One that is made goes below `owner`. */
static ecs_entity_t type_for(adapter *self, ecs_entity_t owner, const cairn_layout *layout) {
    ecs_entity_t type = is_no_id(&layout->id) ? 0 : cairn_flecs_find_id(self, &layout->id);
    if (!type && primitive_for(layout->kind)) {
        return primitive_for(layout->kind);
    }
    if (!type) {
        type = ecs_new_w_id(self->world, self->known.helper);
        ecs_add_pair(self->world, type, EcsChildOf, owner);
        write_type(self, type, owner, layout);
    }
    return ecs_owns(self->world, type, EcsType) ? type : 0;
}

static double bound_value(const cairn_bound *bound) {
    if (bound->kind == CAIRN_KIND_F64) {
        return bound->real;
    }
    return bound->kind == CAIRN_KIND_U64 ? (double)bound->integer : (double)(int64_t)bound->integer;
}

static void write_member(adapter *self, ecs_entity_t entity, ecs_entity_t owner,
                         const cairn_member *member) {
    const cairn_layout *held = member->layout;
    bool is_inline = held->kind == CAIRN_KIND_ARRAY && is_no_id(&held->id);
    held = is_inline ? held->element : held;
    ecs_member_t made = {.name = member->name,
                         .type = type_for(self, owner, held),
                         .count = is_inline ? (int32_t)member->layout->count : 0,
                         .offset = (int32_t)member->offset,
                         .use_offset = true};
    if (!made.type) {
        return;
    }
    ecs_entity_t unit = 0;
    if (member->unit && cairn_path_find(&self->host, member->unit, &unit, NULL) == CAIRN_OK &&
        ecs_has(self->world, unit, EcsUnit) && !ecs_has(self->world, made.type, EcsUnit)) {
        made.unit = unit;
    }
    cairn_kind kind = held->kind;
    bool takes_range = kind == CAIRN_KIND_F32 || kind == CAIRN_KIND_F64 ||
                       (kind >= CAIRN_KIND_U8 && kind <= CAIRN_KIND_I64 && kind != CAIRN_KIND_UPTR);
    if (takes_range && member->min.kind && member->max.kind) {
        made.range =
            (ecs_member_value_range_t){bound_value(&member->min), bound_value(&member->max)};
    }
    (void)ecs_struct_add_member(self->world, entity, &made);
}

static void write_two_members(adapter *self, ecs_entity_t entity, ecs_entity_t owner,
                              const char *first_name, const cairn_layout *first,
                              const char *second_name, const cairn_layout *second) {
    write_member(self, entity, owner, &(cairn_member){.name = first_name, .layout = first});
    write_member(self, entity, owner,
                 &(cairn_member){.name = second_name,
                                 .layout = second,
                                 .offset = aligned(first->size, second->alignment)});
}

static void write_constant(adapter *self, ecs_entity_t entity, const cairn_layout *layout,
                           const cairn_constant *constant) {
    ecs_entity_t child = 0;
    if (cairn_flecs_ensure_child(self, entity, constant->name,
                                 (cairn_origin)record_at(self, entity)->origin, &child,
                                 NULL) != CAIRN_OK) {
        return;
    }
    uint64_t value = 0;
    cairn_flecs_store_integer(layout->base, (uint64_t)constant->value, &value);
    ecs_set_id(self->world, child, ecs_pair(EcsConstant, primitive_for(layout->base)), layout->size,
               &value);
}

static void write_constants(adapter *self, ecs_entity_t entity, const cairn_layout *layout) {
    if (layout->kind == CAIRN_KIND_ENUM) {
        ecs_set(self->world, entity, EcsEnum, {primitive_for(layout->base)});
    } else {
        ecs_add(self->world, entity, EcsBitmask);
    }
    /* Flecs takes one name for each value. */
    ecs_map_t values;
    ecs_map_init(&values, NULL);
    for (size_t i = 0; i < layout->constant_count; i++) {
        if (!(*ecs_map_ensure(&values, (uint64_t)layout->constants[i].value))++) {
            write_constant(self, entity, layout, &layout->constants[i]);
        }
    }
    ecs_map_fini(&values);
}

static ecs_entity_t type_for_items(adapter *self, ecs_entity_t owner, const cairn_layout *layout) {
    if (!layout->key) {
        return layout->element ? type_for(self, owner, layout->element) : ecs_id(ecs_byte_t);
    }
    cairn_member *members = cairn_flecs_take(&self->type_memory, 2, sizeof *members);
    members[0] = (cairn_member){.name = "key", .layout = layout->key};
    members[1] =
        (cairn_member){.name = "value", .layout = layout->element, .offset = entry_offset(layout)};
    size_t alignment = layout->element->alignment;
    cairn_layout *item = cairn_flecs_take(&self->type_memory, 1, sizeof *item);
    *item = (cairn_layout){CAIRN_LAYOUT_SIZES,
                           .kind = CAIRN_KIND_STRUCT,
                           .size = entry_size(layout),
                           .alignment = layout->key->alignment > alignment ? layout->key->alignment
                                                                           : alignment,
                           .members = members,
                           .member_count = 2};
    return type_for(self, owner, item);
}

static void write_sequence(adapter *self, ecs_entity_t entity, ecs_entity_t owner,
                           const cairn_layout *layout) {
    ecs_entity_t element = type_for_items(self, owner, layout);
    if (element && layout->kind == CAIRN_KIND_ARRAY) {
        ecs_set(self->world, entity, EcsArray, {element, (int32_t)layout->count});
    } else if (element && layout->size == sizeof(ecs_vec_t)) {
        ecs_set(self->world, entity, EcsVector, {element});
    }
}

static void write_shape(adapter *self, ecs_entity_t entity, ecs_entity_t owner,
                        const cairn_layout *layout) {
    const cairn_layout *reference = cairn_layout_of_kind(CAIRN_KIND_ENTITY);
    cairn_kind kind = layout->kind;
    /* Constants are named children, which only a type of the world's own can have. */
    bool has_constants = entity == owner && (kind == CAIRN_KIND_ENUM ||
                                             (kind == CAIRN_KIND_BITMASK && layout->size == 4));
    ecs_entity_t primitive =
        primitive_for(kind == CAIRN_KIND_UNION || !layout->base ? kind : layout->base);
    if (has_constants) {
        write_constants(self, entity, layout);
    } else if (primitive) {
        EcsPrimitive value = *ecs_get(self->world, primitive, EcsPrimitive);
        ecs_set_ptr(self->world, entity, EcsPrimitive, &value);
    } else if (kind == CAIRN_KIND_STRUCT) {
        for (size_t i = 0; i < layout->member_count; i++) {
            write_member(self, entity, owner, &layout->members[i]);
        }
    } else if (kind == CAIRN_KIND_ID) {
        write_two_members(self, entity, owner, "first", reference, "second", reference);
    } else if (kind == CAIRN_KIND_OPTION) {
        write_two_members(self, entity, owner, "present", cairn_layout_of_kind(CAIRN_KIND_BOOL),
                          "value", layout->element);
    } else if (kind == CAIRN_KIND_UNION) {
        write_member(self, entity, owner,
                     &(cairn_member){.name = "tag", .layout = cairn_layout_of_kind(layout->base)});
    } else if (kind != CAIRN_KIND_BLOB && kind < CAIRN_KIND_RUNTIME) {
        write_sequence(self, entity, owner, layout);
    }
}

/* Flecs 4.1.6 makes modules of the entities above a component. */
static void make_component(adapter *self, ecs_entity_t entity, const cairn_layout *layout) {
    ecs_world_t *world = self->world;
    entity_list plain = {0};
    for (ecs_entity_t above = entity; (above = ecs_get_parent(world, above)) != 0;) {
        if (!ecs_owns_id(world, above, EcsModule)) {
            PUSH(&plain, above);
            cairn_flecs_add_quietly(self, above, EcsModule);
        }
    }
    ecs_set(world, entity, EcsComponent, {(ecs_size_t)layout->size, (ecs_size_t)layout->alignment});
    ecs_set_hooks_id(world, entity, &(ecs_type_hooks_t){.ctor = flecs_default_ctor});
    for (size_t i = 0; i < plain.count; i++) {
        cairn_flecs_remove_quietly(self, plain.items[i], EcsModule);
    }
    FREE_LIST(&plain);
}

static void write_type(adapter *self, ecs_entity_t entity, ecs_entity_t owner,
                       const cairn_layout *layout) {
    ecs_world_t *world = self->world;
    const ecs_type_info_t *info = ecs_get_type_info(world, entity);
    if (!info || !info->size) {
        make_component(self, entity, layout);
    }
    if (cairn_flecs_lacks_hooks(self, entity, layout)) {
        write_hooks(self, entity, layout);
    }
    if (!ecs_owns(world, entity, EcsType) && !cairn_flecs_is_in_use(self, entity)) {
        write_shape(self, entity, owner, layout);
    }
}

void cairn_flecs_write_reflection(adapter *self, ecs_entity_t entity, const cairn_layout *layout) {
    write_type(self, entity, entity, layout);
}

void cairn_flecs_erase_reflection(adapter *self, ecs_entity_t entity) {
    ecs_world_t *world = self->world;
    const ecs_id_t of_type[] = {ecs_id(EcsStruct),    ecs_id(EcsEnum),           ecs_id(EcsBitmask),
                                ecs_id(EcsConstants), ecs_id(EcsArray),          ecs_id(EcsVector),
                                ecs_id(EcsPrimitive), ecs_id(EcsTypeSerializer), ecs_id(EcsType),
                                ecs_id(EcsComponent)};
    const ecs_id_t of_enum[] = {EcsExclusive, EcsOneOf, EcsPairIsTag};
    const ecs_id_t of_field[] = {ecs_id(EcsMember), ecs_id(EcsMemberRanges), EcsConstant,
                                 ecs_pair(EcsConstant, EcsWildcard)};
    for (size_t i = 0; ecs_owns(world, entity, EcsEnum) && i < COUNT(of_enum); i++) {
        ecs_remove_id(world, entity, of_enum[i]);
    }
    for (size_t i = 0; i < COUNT(of_type); i++) {
        ecs_remove_id(world, entity, of_type[i]);
    }
    entity_list children = {0};
    cairn_flecs_list_children(world, entity, &children);
    for (size_t i = children.count; i-- > 0;) {
        for (size_t id = 0; id < COUNT(of_field); id++) {
            ecs_remove_id(world, children.items[i], of_field[id]);
        }
        if (ecs_owns_id(world, children.items[i], self->known.helper)) {
            ecs_delete(world, children.items[i]);
        }
    }
    FREE_LIST(&children);
}
