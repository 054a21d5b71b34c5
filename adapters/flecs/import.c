/* Assigning plain Cairn data to a value in Flecs's memory. */
#include "form.h"
#include "type.h"

static const char *import_value(const form *of, const uint8_t *plain, uint8_t *value);

/* One copy of each text, which lasts as long as the world. */
static const char *intern(adapter *self, const char *text) {
    for (uint64_t hash = hash_text(0, text); text; hash++) {
        ecs_map_val_t *kept = ecs_map_ensure(&self->strings, hash);
        *kept = *kept ? *kept : (uintptr_t)ecs_os_strdup(text);
        const char *found = ecs_map_get_ptr(&self->strings, hash);
        if (strcmp(found, text) == 0) {
            return found;
        }
    }
    return NULL;
}

static const char *import_same(const form *of, const uint8_t *plain, uint8_t *value) {
    const cairn_allocator *allocator = &of->self->host.allocator;
    if (!cairn_flecs_statement(of->self, of->type)) {
        memcpy(value, plain, of->plain.size);
        return NULL;
    }
    cairn_layout_destroy(&of->plain, allocator, value);
    if (cairn_layout_copy(&of->plain, allocator, value, plain)) {
        return NULL;
    }
    (void)cairn_layout_construct(&of->plain, allocator, value);
    return "a value in it cannot be copied";
}

static const char *import_id(const uint8_t *plain, void *value) {
    *(ecs_id_t *)value = id_of_part(*(const cairn_part *)(const void *)plain);
    return NULL;
}

static bool is_imported(const form *of, size_t member) {
    return of->members[member]->kind != FORM_OMITTED &&
           of->plain.members[member].sync != CAIRN_SYNC_EPHEMERAL;
}

/* ---- Opaque types ---- */

static cairn_kind scalar_kind(const form *opaque) {
    const cairn_layout *plain = &opaque->plain;
    if (plain->kind == CAIRN_KIND_BITMASK && !plain->base) {
        return CAIRN_KIND_U32;
    }
    return plain->kind == CAIRN_KIND_ENUM || plain->kind == CAIRN_KIND_BITMASK ? plain->base
                                                                               : plain->kind;
}

bool cairn_flecs_can_assign(const form *opaque) {
    const EcsOpaque *calls = &opaque->opaque;
    cairn_kind kind = scalar_kind(opaque);
    switch (opaque->element->kind == FORM_SAME && kind > CAIRN_KIND_ENTITY ? CAIRN_KIND_NONE
                                                                           : kind) {
    case CAIRN_KIND_BOOL:
        return calls->assign_bool != NULL;
    case CAIRN_KIND_F32:
    case CAIRN_KIND_F64:
        return calls->assign_float != NULL;
    case CAIRN_KIND_STRING:
        return calls->assign_string != NULL;
    case CAIRN_KIND_ENTITY:
        return calls->assign_entity != NULL;
    case CAIRN_KIND_ID:
        return calls->assign_id != NULL;
    case CAIRN_KIND_STRUCT:
        return calls->ensure_member != NULL;
    case CAIRN_KIND_ARRAY:
        return calls->ensure_element != NULL;
    case CAIRN_KIND_VECTOR:
    case CAIRN_KIND_OPTION:
        return calls->ensure_element && (calls->resize || calls->clear);
    default:
        return is_integer_kind(kind) && (calls->assign_int || calls->assign_uint ||
                                         (kind == CAIRN_KIND_CHAR && calls->assign_char));
    }
}

static void assign_integer(const form *of, const uint8_t *plain, void *value) {
    const EcsOpaque *calls = &of->opaque;
    cairn_kind kind = scalar_kind(of);
    uint64_t bits = cairn_flecs_load_integer(kind, plain);
    if (kind == CAIRN_KIND_CHAR && calls->assign_char) {
        calls->assign_char(value, (char)bits);
    } else if (calls->assign_int && (is_signed_kind(kind) || !calls->assign_uint)) {
        calls->assign_int(value, (int64_t)bits);
    } else {
        calls->assign_uint(value, bits);
    }
}

static void assign_scalar(const form *of, const void *plain, void *value) {
    const EcsOpaque *calls = &of->opaque;
    cairn_kind kind = scalar_kind(of);
    const char *text = kind == CAIRN_KIND_STRING ? *(const char *const *)plain : NULL;
    if (kind == CAIRN_KIND_BOOL) {
        calls->assign_bool(value, *(const bool *)plain);
    } else if (kind == CAIRN_KIND_F32 || kind == CAIRN_KIND_F64) {
        calls->assign_float(value, kind == CAIRN_KIND_F32 ? *(const float *)plain
                                                          : *(const double *)plain);
    } else if (kind == CAIRN_KIND_STRING && !text && calls->assign_null) {
        calls->assign_null(value);
    } else if (kind == CAIRN_KIND_STRING) {
        calls->assign_string(value, text ? text : "");
    } else if (kind == CAIRN_KIND_ENTITY) {
        calls->assign_entity(value, of->self->world, *(const ecs_entity_t *)plain);
    } else if (kind == CAIRN_KIND_ID) {
        calls->assign_id(value, of->self->world, id_of_part(*(const cairn_part *)plain));
    } else {
        assign_integer(of, plain, value);
    }
}

static const char *const has_no_room = "an opaque type has no room for a member or an element";

static const char *assign_elements(const form *of, const uint8_t *items, size_t count,
                                   void *value) {
    const EcsOpaque *calls = &of->opaque;
    const form *element = of->element->element;
    const char *failure = NULL;
    if (of->plain.kind != CAIRN_KIND_ARRAY && calls->resize) {
        calls->resize(value, count);
    } else if (of->plain.kind != CAIRN_KIND_ARRAY) {
        calls->clear(value);
    }
    for (size_t i = 0; !failure && i < count; i++) {
        uint8_t *item = calls->ensure_element(value, i);
        failure =
            item ? import_value(element, items + (i * element->plain.size), item) : has_no_room;
    }
    return failure;
}

static const char *import_opaque(const form *of, const uint8_t *plain, uint8_t *value) {
    const form *as = of->element;
    const cairn_vector *vector = (const void *)plain;
    const char *failure = NULL;
    switch (of->plain.kind) {
    case CAIRN_KIND_STRUCT:
        for (size_t i = 0; !failure && i < as->plain.member_count; i++) {
            const cairn_member *member = &as->plain.members[i];
            if (is_imported(as, i)) {
                uint8_t *held = of->opaque.ensure_member(value, member->name);
                failure =
                    held ? import_value(as->members[i], plain + member->offset, held) : has_no_room;
            }
        }
        return failure;
    case CAIRN_KIND_ARRAY:
        return assign_elements(of, plain, of->plain.count, value);
    case CAIRN_KIND_VECTOR:
        return assign_elements(of, vector->items, vector->count, value);
    case CAIRN_KIND_OPTION:
        return assign_elements(of, plain + of->plain.alignment, plain[0] != 0, value);
    default:
        assign_scalar(of, plain, value);
        return NULL;
    }
}

/* ---- Any type ---- */

static void construct_items(const ecs_type_info_t *info, void *items, int32_t count) {
    memset(items, 0, (size_t)count * (size_t)info->size);
    if (info->hooks.ctor) {
        info->hooks.ctor(items, count, info);
    }
}

static const char *import_items(const form *element, const uint8_t *plain, size_t count,
                                uint8_t *items) {
    const char *failure = NULL;
    for (size_t i = 0; !failure && i < count; i++) {
        failure = import_value(element, plain + (i * element->plain.size),
                               items + (i * (size_t)element->info.size));
    }
    return failure;
}

static const char *import_vector(const form *of, const cairn_vector *plain, ecs_vec_t *vector) {
    const ecs_type_info_t *info = &of->element->info;
    if (plain->count > (uint32_t)(INT32_MAX / 2 / info->size)) {
        return "a vector is too long for Flecs";
    }
    if (vector->count && info->hooks.dtor) {
        info->hooks.dtor(vector->array, vector->count, info);
    }
    ecs_vec_init_if(vector, info->size);
    ecs_vec_clear(vector);
    ecs_vec_set_count(NULL, vector, info->size, (int32_t)plain->count);
    if (plain->count) {
        construct_items(info, vector->array, vector->count);
    }
    return import_items(of->element, plain->items, plain->count, vector->array);
}

#ifdef ecs_map_type
static const char *import_map(const form *of, const cairn_vector *plain, void *map) {
    if (of->info.hooks.dtor) {
        of->info.hooks.dtor(map, 1, &of->info);
    }
    construct_items(&of->info, map, 1);
    ecs_meta_cursor_t cursor = ecs_meta_cursor(of->self->world, of->type, map);
    const char *failure = ecs_meta_push(&cursor) == 0 ? NULL : "Flecs cannot open a map";
    for (size_t i = 0; !failure && i < plain->count; i++) {
        const uint8_t *entry = (const uint8_t *)plain->items + (i * entry_size(&of->plain));
        uint64_t key = 0;
        failure = of->key->kind == FORM_ID ? import_id(entry, &key)
                                           : import_same(of->key, entry, (uint8_t *)&key);
        if (!failure && ecs_meta_key(&cursor, &(ecs_value_t){of->key->type, &key}) != 0) {
            failure = "Flecs refuses a key of a map";
        }
        failure = failure ? failure
                          : import_value(of->element, entry + entry_offset(&of->plain),
                                         ecs_meta_get_ptr(&cursor));
    }
    return failure;
}
#endif

static const char *import_value(const form *of, const uint8_t *plain, uint8_t *value) {
    const char *const *text = (const char *const *)(const void *)plain;
    const char *failure = NULL;
    switch (of->kind) {
    case FORM_SAME:
        return import_same(of, plain, value);
    case FORM_STRING:
        ecs_os_strset((char **)(void *)value, *text);
        return NULL;
    case FORM_BORROWED_STRING:
        *(const char **)(void *)value = intern(of->self, *text);
        return NULL;
    case FORM_ID:
        return import_id(plain, value);
    case FORM_STRUCT:
        for (size_t i = 0; !failure && i < of->plain.member_count; i++) {
            if (is_imported(of, i)) {
                failure = import_value(of->members[i], plain + of->plain.members[i].offset,
                                       value + of->memory.members[i].offset);
            }
        }
        return failure;
    case FORM_ARRAY:
        return import_items(of->element, plain, of->plain.count, value);
    case FORM_VECTOR:
        return import_vector(of, (const void *)plain, (void *)value);
#ifdef ecs_map_type
    case FORM_MAP:
        return import_map(of, (const void *)plain, value);
#endif
    case FORM_OPAQUE:
        return import_opaque(of, plain, value);
    default:
        return NULL;
    }
}

const char *cairn_flecs_import(void *context, const void *proxy, void *value) {
    return import_value(context, proxy, value);
}
