/* Turning a value in Flecs's memory into plain Cairn data. */
#include "form.h"

static const char *const out_of_memory = "out of memory";

static const char *export_value(const form *of, const uint8_t *value, uint8_t *to,
                                const cairn_allocator *scratch);

/* The new item is zero. NULL without memory. */
static uint8_t *append_item(uint8_t *to, size_t size, const cairn_allocator *scratch) {
    cairn_vector *vector = (cairn_vector *)(void *)to;
    if (vector->count == vector->capacity) {
        uint32_t capacity = vector->capacity ? 2 * vector->capacity : 8;
        void *items = capacity > vector->capacity
                          ? scratch->resize(scratch->context, vector->items, capacity * size)
                          : NULL;
        if (!items) {
            return NULL;
        }
        vector->items = items;
        vector->capacity = capacity;
    }
    return memset((uint8_t *)vector->items + (vector->count++ * size), 0, size);
}

/* It is copied because an opaque type may give one that lasts only for the call. */
static const char *export_string(const uint8_t *value, uint8_t *to,
                                 const cairn_allocator *scratch) {
    const char *text = *(const char *const *)(const void *)value;
    size_t size = text ? strlen(text) + 1 : 0;
    char *copy = text ? scratch->resize(scratch->context, NULL, size) : NULL;
    *(char **)(void *)to = copy ? memcpy(copy, text, size) : NULL;
    return text && !copy ? out_of_memory : NULL;
}

static const char *export_id(const form *of, const uint8_t *value, uint8_t *to) {
    ecs_id_t id = *(const ecs_id_t *)(const void *)value;
    if (id & ECS_ID_FLAGS_MASK & ~ECS_PAIR) {
        return "the id has a flag other than that of a pair";
    }
    cairn_part part = cairn_flecs_part_of(of->self->world, id);
    bool is_whole = part.component && (part.target || !(id & ECS_PAIR));
    *(cairn_part *)(void *)to = is_whole ? part : (cairn_part){0};
    return NULL;
}

/* ---- Opaque types ---- */

/* Receives what an opaque type serializes. */
typedef struct sink {
    const form *as;
    bool is_option;
    uint8_t *to;
    const cairn_allocator *scratch;
    size_t next; /* An element, or one more than the member that was named. */
    const char *failure;
} sink;

static const char *export_opaque(const EcsOpaque *opaque, const form *of, const uint8_t *value,
                                 uint8_t *to, const cairn_allocator *scratch);

/* A callback may give a value of another type than the one that it is serialized as. */
static const char *export_given(const form *of, ecs_entity_t type, const void *value, uint8_t *to,
                                const cairn_allocator *scratch) {
    const ecs_world_t *world = of->self->world;
    if (type == of->type) {
        return export_value(of, value, to, scratch);
    }
    const EcsOpaque *opaque = ecs_get(world, type, EcsOpaque);
    const EcsPrimitive *primitive = ecs_get(world, type, EcsPrimitive);
    const form *wanted = of->kind == FORM_OPAQUE ? of->element : of;
    if (opaque && opaque->serialize) {
        return export_opaque(opaque, of, value, to, scratch);
    }
    if (primitive && primitive->kind == EcsString && wanted->plain.kind == CAIRN_KIND_STRING) {
        return export_string(value, to, scratch);
    }
    if (primitive && wanted->kind == FORM_SAME && wanted->plain.size <= sizeof(uint64_t)) {
        uint64_t copy = 0;
        memcpy(&copy, value, (size_t)ecs_get_type_info(world, type)->size);
        ecs_meta_cursor_t cursor = ecs_meta_cursor(world, wanted->type, to);
        if (ecs_meta_set_value(&cursor, &(ecs_value_t){type, &copy}) == 0) {
            return NULL;
        }
    }
    return "an opaque type gave a value of another type than it is described as";
}

static const char *receive_element(sink *job, ecs_entity_t type, const void *value) {
    const form *element = job->as->element;
    size_t size = element->plain.size;
    size_t most = job->is_option ? 1 : job->as->plain.count;
    uint8_t *item = NULL;
    if (most && job->next++ >= most) {
        return "an opaque type gave too many elements";
    }
    if (job->is_option) {
        *(bool *)job->to = true;
        item = job->to + element->plain.alignment;
    } else {
        item = most ? job->to + ((job->next - 1) * size) : append_item(job->to, size, job->scratch);
    }
    return item ? export_given(element, type, value, item, job->scratch) : out_of_memory;
}

static int receive_value(const ecs_serializer_t *serializer, ecs_entity_t type, const void *value) {
    sink *job = serializer->ctx;
    const form *as = job->as;
    const char *failure = NULL;
    if (as->kind == FORM_STRUCT && job->next) {
        failure = export_given(as->members[job->next - 1], type, value,
                               job->to + as->plain.members[job->next - 1].offset, job->scratch);
    } else if ((as->kind == FORM_ARRAY || as->kind == FORM_VECTOR) &&
               (type != as->type || job->is_option)) {
        failure = receive_element(job, type, value);
    } else {
        failure = export_given(as, type, value, job->to, job->scratch);
    }
    job->failure = job->failure ? job->failure : failure;
    return failure ? -1 : 0;
}

static int receive_member(const ecs_serializer_t *serializer, const char *name) {
    sink *job = serializer->ctx;
    const cairn_layout *plain = &job->as->plain;
    for (size_t i = 0; job->as->kind == FORM_STRUCT && i < plain->member_count; i++) {
        if (strcmp(plain->members[i].name, name) == 0) {
            job->next = i + 1;
            return 0;
        }
    }
    job->failure = "an opaque type named a member that it is not described with";
    return -1;
}

static const char *export_opaque(const EcsOpaque *opaque, const form *of, const uint8_t *value,
                                 uint8_t *to, const cairn_allocator *scratch) {
    sink job = {.as = of->kind == FORM_OPAQUE ? of->element : of,
                .is_option = of->kind == FORM_OPAQUE && of->plain.kind == CAIRN_KIND_OPTION,
                .scratch = scratch};
    job.to = to;
    ecs_serializer_t serializer = {receive_value, receive_member, of->self->world, &job};
    bool has_failed = opaque->serialize(&serializer, value) != 0;
    return has_failed && !job.failure ? "an opaque type's serialize callback failed" : job.failure;
}

/* ---- Any type ---- */

static const char *export_map(const form *of, const ecs_map_t *map, uint8_t *to,
                              const cairn_allocator *scratch) {
    const char *failure = NULL;
    for (ecs_map_iter_t found = ecs_map_iter(map); !failure && ecs_map_next(&found);) {
        uint8_t *entry = append_item(to, entry_size(&of->plain), scratch);
        if (!entry) {
            return out_of_memory;
        }
        /* A value that fits in a slot lies there. */
        bool is_in_slot = (size_t)of->element->info.size <= sizeof(ecs_map_val_t);
        const void *value = is_in_slot ? (const void *)&ecs_map_value(&found) : ecs_map_ptr(&found);
        failure = export_value(of->key, (const uint8_t *)&ecs_map_key(&found), entry, scratch);
        failure = failure
                      ? failure
                      : export_value(of->element, value, entry + entry_offset(&of->plain), scratch);
    }
    return failure;
}

static const char *export_items(const form *of, const uint8_t *items, size_t count, uint8_t *to,
                                const cairn_allocator *scratch) {
    const form *element = of->element;
    size_t size = element->plain.size;
    const char *failure = NULL;
    for (size_t i = 0; !failure && i < count; i++) {
        uint8_t *item = of->kind == FORM_ARRAY ? to + (i * size) : append_item(to, size, scratch);
        failure =
            item ? export_value(element, items + (i * (size_t)element->info.size), item, scratch)
                 : out_of_memory;
    }
    return failure;
}

static const char *export_value(const form *of, const uint8_t *value, uint8_t *to,
                                const cairn_allocator *scratch) {
    const ecs_vec_t *vector = (const void *)value;
    const char *failure = NULL;
    switch (of->kind) {
    case FORM_SAME:
        memcpy(to, value, of->plain.size);
        return NULL;
    case FORM_STRING:
    case FORM_BORROWED_STRING:
        return export_string(value, to, scratch);
    case FORM_ID:
        return export_id(of, value, to);
    case FORM_STRUCT:
        for (size_t i = 0; !failure && i < of->plain.member_count; i++) {
            failure = export_value(of->members[i], value + of->memory.members[i].offset,
                                   to + of->plain.members[i].offset, scratch);
        }
        return failure;
    case FORM_ARRAY:
        return export_items(of, value, of->plain.count, to, scratch);
    case FORM_VECTOR:
        return export_items(of, vector->array, (size_t)vector->count, to, scratch);
    case FORM_MAP:
        return export_map(of, (const void *)value, to, scratch);
    case FORM_OPAQUE:
        return export_opaque(&of->opaque, of, value, to, scratch);
    default:
        return NULL;
    }
}

const char *cairn_flecs_export(void *context, const void *value, void *proxy,
                               const cairn_allocator *scratch) {
    return export_value(context, value, proxy, scratch);
}
