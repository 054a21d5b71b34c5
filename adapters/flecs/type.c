/* Keeping each component's layout in step with what it was made from. */
#include "type.h"

#include "survey.h"

/* ---- Integers ---- */

typedef union integer {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
} integer;

void cairn_flecs_store_integer(cairn_kind kind, uint64_t bits, void *value) {
    size_t size = cairn_layout_of_kind(kind)->size;
    integer held = size == 1   ? (integer){.u8 = (uint8_t)bits}
                   : size == 2 ? (integer){.u16 = (uint16_t)bits}
                   : size == 4 ? (integer){.u32 = (uint32_t)bits}
                               : (integer){.u64 = bits};
    memcpy(value, &held, size);
}

uint64_t cairn_flecs_load_integer(cairn_kind kind, const void *value) {
    integer held;
    size_t size = cairn_layout_of_kind(kind)->size;
    memcpy(&held, value, size);
    uint64_t bits = size == 1 ? held.u8 : size == 2 ? held.u16 : size == 4 ? held.u32 : held.u64;
    uint64_t sign = is_signed_kind(kind) ? (uint64_t)1 << ((8 * size) - 1) : 0;
    return (bits ^ sign) - sign;
}

/* ---- Signatures ---- */

static uint64_t sign_rules(const adapter *self, uint64_t hash, ecs_entity_t entity) {
    cairn_merge_rule merge;
    cairn_sync_mode sync;
    cairn_flecs_read_rules(self, entity, &merge, &sync);
    return hash_word(hash, ((uint64_t)merge << 8) | sync);
}

static uint64_t sign_member(adapter *self, uint64_t hash, ecs_entity_t type, const char *name) {
    ecs_entity_t child =
        record_at(self, type)->first_child ? ecs_lookup_child(self->world, type, name) : 0;
    return sign_rules(self, hash_text(hash, name), is_alive(self->world, child) ? child : 0);
}

static uint64_t sign_component(const adapter *self, uint64_t hash, ecs_entity_t entity,
                               ecs_entity_t component, size_t size) {
    const void *value = ecs_get_id(self->world, entity, component);
    return value ? cairn_flecs_hash(hash, value, size) : hash;
}

static uint64_t sign_reflection(adapter *self, uint64_t hash, ecs_entity_t entity) {
    const EcsType *type = ecs_get(self->world, entity, EcsType);
    const EcsStruct *structure = ecs_get(self->world, entity, EcsStruct);
    const EcsConstants *constants = ecs_get(self->world, entity, EcsConstants);
    hash = hash_word(hash, type ? 1 + (uint64_t)type->kind : 0);
    for (int32_t i = 0; structure && i < structure->members.count; i++) {
        const ecs_member_t *member = (const ecs_member_t *)structure->members.array + i;
        hash = hash_word(hash_word(hash, member->type), member->unit);
        hash = hash_word(hash_word(hash, (uint64_t)member->count), (uint64_t)member->offset);
        hash = cairn_flecs_hash(hash, &member->range, sizeof member->range);
        hash = sign_member(self, hash, entity, member->name);
    }
    for (int32_t i = 0; constants && i < constants->ordered_constants.count; i++) {
        const ecs_enum_constant_t *constant =
            (const ecs_enum_constant_t *)constants->ordered_constants.array + i;
        hash = hash_word(hash_text(hash, constant->name), (uint64_t)constant->value);
        hash = hash_word(hash, constant->value_unsigned);
    }
    if (structure || constants) {
        return hash;
    }
    hash = sign_component(self, hash, entity, ecs_id(EcsArray),
                          offsetof(EcsArray, count) + sizeof(int32_t));
    hash = sign_component(self, hash, entity, ecs_id(EcsVector), sizeof(EcsVector));
    hash = sign_component(self, hash, entity, ecs_id(EcsOpaque), sizeof(EcsOpaque));
    return hash_word(hash, ecs_owns_id(self->world, entity, self->known.optional));
}

/* Of one type, less those that it nests. */
static uint64_t sign_one(adapter *self, uint64_t hash, ecs_entity_t entity) {
    const record *item = cairn_flecs_living(self, entity);
    const ecs_type_info_t *info = item ? ecs_get_type_info(self->world, entity) : NULL;
    if (!info) {
        return ~hash;
    }
    hash = sign_rules(self, cairn_flecs_hash(hash, &item->id, sizeof item->id), entity);
    const statement *stated = cairn_flecs_statement(self, entity);
    if (!stated) {
        hash = hash_word(hash_word(hash, (uint64_t)info->size), item->flags & RECORD_NAMED);
        hash = cairn_flecs_hash(hash, &info->hooks, offsetof(ecs_type_hooks_t, cmp));
        return sign_reflection(self, hash_word(hash, info->hooks.on_remove != NULL), entity);
    }
    for (size_t i = 0; i < stated->layout->member_count; i++) {
        hash = sign_member(self, hash, entity, stated->layout->members[i].name);
    }
    return hash_word(hash, (uintptr_t)stated);
}

static uint64_t sign(adapter *self, ecs_entity_t entity, const type_record *type) {
    uint64_t hash = sign_one(self, 0, entity);
    for (size_t i = 0; i < type->nested.count; i++) {
        hash = sign_one(self, hash, type->nested.items[i]);
    }
    return hash;
}

/* ---- Building ---- */

cairn_status cairn_flecs_keep_layout(adapter *self, const cairn_layout *given,
                                     const cairn_layout_desc *resolving, cairn_layout **kept,
                                     cairn_error *error) {
    cairn_layout_desc desc = resolving ? *resolving : CAIRN_DEFAULTS(cairn_layout_desc);
    desc.allocator = cairn_flecs_sure_allocator;
    TRY(cairn_layout_new(given, &desc, kept, error));
    PUSH(&self->layouts, *kept);
    return CAIRN_OK;
}

typedef struct restating {
    adapter *self;
    type_record *type;
} restating;

static cairn_status find_present_layout(void *context, const cairn_layout *nested,
                                        const cairn_layout **complete, cairn_error *error) {
    (void)error;
    const restating *job = context;
    const statement *stated = job->type->stated;
    *complete = nested;
    for (size_t i = 0; i < stated->nested_count; i++) {
        ecs_entity_t entity = stated->nested[i].entity;
        const type_record *inner =
            stated->nested[i].layout == nested ? cairn_flecs_type(job->self, entity) : NULL;
        if (inner && inner->layout && inner->layout->size == nested->size) {
            *complete = inner->layout;
            cairn_flecs_note_nested(job->type, entity, inner);
            break;
        }
    }
    return CAIRN_OK;
}

void cairn_flecs_note_nested(type_record *type, ecs_entity_t entity, const type_record *inner) {
    for (size_t i = 0; i < type->nested.count; i++) {
        if (type->nested.items[i] == entity) {
            return;
        }
    }
    PUSH(&type->nested, entity);
    for (size_t i = 0; inner && i < inner->nested.count; i++) {
        cairn_flecs_note_nested(type, inner->nested.items[i], NULL);
    }
}

/* The stated layout, with the rules and the nested types as they are now. */
static cairn_status restate(adapter *self, ecs_entity_t entity, type_record *type,
                            cairn_layout **made, cairn_error *error) {
    cairn_layout layout = *type->stated->layout;
    cairn_member *members = cairn_flecs_allocate(layout.member_count, sizeof *members);
    for (size_t i = 0; i < layout.member_count; i++) {
        members[i] = layout.members[i];
        cairn_flecs_read_rules(self, cairn_flecs_child(self->world, entity, members[i].name),
                               &members[i].merge, &members[i].sync);
    }
    layout.members = layout.member_count ? members : NULL;
    cairn_status status =
        cairn_flecs_keep_layout(self, &layout,
                                &CAIRN_DESC(cairn_layout_desc, .resolve = find_present_layout,
                                            .context = &(restating){self, type}),
                                made, error);
    ecs_os_free(members);
    return status;
}

static void learn_needs(type_record *type, const cairn_layout *layout) {
    if (!layout) {
        return;
    }
    cairn_kind kind = layout->kind;
    type->has_hooks |= layout->hooks && (layout->hooks->copy || layout->hooks->destroy);
    type->has_callbacks |= kind == CAIRN_KIND_CUSTOM;
    type->has_pointers |= kind == CAIRN_KIND_STRING || kind == CAIRN_KIND_BYTES ||
                          kind == CAIRN_KIND_ANY || kind == CAIRN_KIND_VECTOR ||
                          kind == CAIRN_KIND_MAP || kind == CAIRN_KIND_PROXY;
    learn_needs(type, layout->key);
    learn_needs(type, layout->element);
    for (size_t i = 0; i < layout->member_count; i++) {
        learn_needs(type, layout->members[i].layout);
    }
}

static void keep_fault(adapter *self, type_record *type, const cairn_error *error) {
    char *text = cairn_flecs_take(&self->type_memory, 1, CAIRN_ERROR_TEXT_SIZE);
    type->fault = cairn_error_format(error, text, CAIRN_ERROR_TEXT_SIZE);
}

static void build(adapter *self, ecs_entity_t entity, type_record *type) {
    const ecs_type_info_t *info = ecs_get_type_info(self->world, entity);
    type->layout = NULL;
    type->fault = NULL;
    type->nested.count = 0;
    type->has_hooks = type->has_callbacks = type->has_pointers = false;
    if (!info || !info->size || cairn_flecs_is_module_object(self, entity) ||
        (type->is_built_in && !cairn_flecs_is_saved_built_in(self, entity))) {
        return;
    }
    cairn_layout *made = NULL;
    cairn_error error;
    cairn_status status =
        type->stated
            ? restate(self, entity, type, &made, &error)
            : cairn_flecs_keep_layout(self, cairn_flecs_read_reflection(self, entity, type), NULL,
                                      &made, &error);
    if (status != CAIRN_OK) {
        keep_fault(self, type, &error);
        made = cairn_flecs_undescribed(self, entity);
    }
    made->path = NULL;
    made->id = record_at(self, entity)->id;
    cairn_flecs_read_rules(self, entity, &made->merge, &made->sync);
    learn_needs(type, made);
    type->layout = made;
}

static void check(adapter *self, ecs_entity_t entity, type_record *type) {
    bool is_new = type->checked_in == 0;
    type->checked_in = self->type_epoch;
    if (!is_new && (type->is_built_in || type->signature == sign(self, entity, type))) {
        return;
    }
    type->is_built_in = cairn_flecs_is_built_in(self, entity);
    build(self, entity, type);
    for (size_t i = 0; (record_at(self, entity)->flags & RECORD_PROGRAMS) && i < type->nested.count;
         i++) {
        cairn_flecs_claim_for_program(self, type->nested.items[i]);
    }
    type->signature = sign(self, entity, type);
    type->checked_in = self->type_epoch;
    cairn_flecs_note(self, entity, false);
}

/* ---- Finding ---- */

static type_record *find(const adapter *self, ecs_entity_t entity) {
    return ecs_map_get_ptr(&self->types, entity);
}

type_record *cairn_flecs_type(adapter *self, ecs_entity_t entity) {
    type_record *type = cairn_flecs_living(self, entity) ? find(self, entity) : NULL;
    if (type && type->checked_in != self->type_epoch) {
        check(self, entity, type);
    }
    return type;
}

const cairn_layout *cairn_flecs_layout(adapter *self, ecs_entity_t entity) {
    const type_record *type = cairn_flecs_type(self, entity);
    return type ? type->layout : NULL;
}

const cairn_layout *cairn_flecs_last_layout(adapter *self, ecs_entity_t entity) {
    const type_record *type = cairn_flecs_type(self, entity);
    type = type ? type : find(self, entity);
    return type ? type->layout : NULL;
}

comparison cairn_flecs_comparison(adapter *self, ecs_entity_t type) {
    const type_record *known = cairn_flecs_type(self, type);
    /* A ring copies what hooks own, described or not. */
    if (!known || !known->layout || known->has_callbacks || (known->has_hooks && self->has_ring)) {
        return NOT_AT_ALL;
    }
    return known->has_pointers ? BY_HASH : BY_BYTES;
}

const statement *cairn_flecs_statement(const adapter *self, ecs_entity_t entity) {
    const type_record *type = find(self, entity);
    return type ? type->stated : NULL;
}

void cairn_flecs_state(adapter *self, ecs_entity_t entity, const statement *stated) {
    cairn_flecs_follow_type(self, entity, true);
    find(self, entity)->stated = stated;
    self->type_epoch++;
}

static void free_type(type_record *type) {
    FREE_LIST(&type->nested);
    ecs_os_free(type);
}

void cairn_flecs_follow_type(adapter *self, ecs_entity_t entity, bool is_component) {
    type_record *type = find(self, entity);
    if (is_component && !type) {
        ecs_map_insert_ptr(&self->types, entity, cairn_flecs_allocate(1, sizeof *type));
    } else if (type && !is_component) {
        (void)ecs_map_remove(&self->types, entity);
        free_type(type);
        self->type_epoch++;
    }
}

void cairn_flecs_check_types(adapter *self) {
    entity_list all = {0};
    for (ecs_map_iter_t found = ecs_map_iter(&self->types); ecs_map_next(&found);) {
        if (!((const type_record *)ecs_map_ptr(&found))->is_built_in) {
            PUSH(&all, ecs_map_key(&found));
        }
    }
    for (size_t i = 0; i < all.count; i++) {
        (void)cairn_flecs_type(self, all.items[i]);
    }
    FREE_LIST(&all);
}

void cairn_flecs_free_types(adapter *self) {
    for (ecs_map_iter_t found = ecs_map_iter(&self->types); ecs_map_next(&found);) {
        free_type(ecs_map_ptr(&found));
    }
    for (size_t i = 0; i < self->layouts.count; i++) {
        cairn_layout_free(self->layouts.items[i]);
    }
    for (ecs_map_iter_t found = ecs_map_iter(&self->strings); ecs_map_next(&found);) {
        ecs_os_free(ecs_map_ptr(&found));
    }
    ecs_map_fini(&self->types);
    ecs_map_fini(&self->strings);
    FREE_LIST(&self->layouts);
    cairn_flecs_free_all(&self->type_memory.chunks);
}
