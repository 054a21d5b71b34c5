/* Hashing values by their layouts. */
#include "survey.h"

#include "type.h"

typedef struct hasher {
    adapter *self;
    bool is_content; /* References count by their ids, and what is not saved does not count. */
} hasher;

static uint64_t hash_reference(const hasher *job, uint64_t hash, ecs_entity_t entity) {
    if (!job->is_content) {
        return hash_word(hash, entity);
    }
    const cairn_id *id =
        is_alive(job->self->world, entity) ? &record_at(job->self, entity)->id : &(cairn_id){{0}};
    return cairn_flecs_hash(hash, id, sizeof *id);
}

static uint64_t walk(const hasher *job, uint64_t hash, const cairn_layout *layout,
                     const uint8_t *value);

static uint64_t walk_items(const hasher *job, uint64_t hash, const cairn_layout *element,
                           const uint8_t *items, size_t count) {
    if (element->kind < CAIRN_KIND_STRING) {
        return cairn_flecs_hash(hash, items, count * element->size);
    }
    for (size_t i = 0; i < count; i++) {
        hash = walk(job, hash, element, items + (i * element->size));
    }
    return hash_word(hash, count);
}

/* Its entries may be in any order. */
static uint64_t walk_map(const hasher *job, const cairn_layout *layout, const cairn_vector *map) {
    const cairn_layout *key = layout->key;
    const cairn_layout *element = layout->element;
    uint64_t sum = 0;
    for (size_t i = 0; i < map->count; i++) {
        const uint8_t *entry = (const uint8_t *)map->items + (i * entry_size(layout));
        sum += walk(job, walk(job, 0, key, entry), element, entry + entry_offset(layout));
    }
    return sum;
}

static uint64_t walk_union(const hasher *job, uint64_t hash, const cairn_layout *layout,
                           const uint8_t *value) {
    uint64_t tag = cairn_flecs_load_integer(layout->base, value);
    hash = hash_word(hash, tag);
    return tag < layout->member_count
               ? walk(job, hash, layout->members[tag].layout, value + layout->members[tag].offset)
               : hash;
}

static uint64_t walk_struct(const hasher *job, uint64_t hash, const cairn_layout *layout,
                            const uint8_t *value) {
    for (size_t i = 0; i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        if (!job->is_content || member->sync != CAIRN_SYNC_EPHEMERAL) {
            hash = walk(job, hash, member->layout, value + member->offset);
        }
    }
    return hash;
}

static uint64_t walk_proxy(const hasher *job, uint64_t hash, const cairn_layout *layout,
                           const uint8_t *value) {
    cairn_allocator scratch = cairn_flecs_arena_allocator(&job->self->scratch);
    uint8_t *proxy = cairn_flecs_take(&job->self->scratch, 1, layout->element->size);
    const cairn_conversions *conversions = layout->conversions;
    return conversions->to_proxy(conversions->context, value, proxy, &scratch)
               ? ~hash
               : walk(job, hash, layout->element, proxy);
}

static uint64_t walk(const hasher *job, uint64_t hash, const cairn_layout *layout,
                     const uint8_t *value) {
    union {
        const char *text;
        cairn_vector vector;
        cairn_part part;
    } held = {0};
    memcpy(&held, value, layout->size < sizeof held ? layout->size : sizeof held);
    switch (layout->kind) {
    case CAIRN_KIND_STRING:
        return hash_text(hash, held.text);
    case CAIRN_KIND_ENTITY:
        return hash_reference(job, hash, held.part.component);
    case CAIRN_KIND_ID:
        return hash_reference(job, hash_reference(job, hash, held.part.component),
                              held.part.target);
    case CAIRN_KIND_ANY: /* It may hold handles. */
        return job->is_content ? hash
                               : cairn_flecs_hash(hash, held.vector.items, held.vector.count);
    case CAIRN_KIND_BYTES:
        return cairn_flecs_hash(hash, held.vector.items, held.vector.count);
    case CAIRN_KIND_STRUCT:
        return walk_struct(job, hash, layout, value);
    case CAIRN_KIND_ARRAY:
        return walk_items(job, hash, layout->element, value, layout->count);
    case CAIRN_KIND_VECTOR:
        return walk_items(job, hash, layout->element, held.vector.items, held.vector.count);
    case CAIRN_KIND_OPTION:
        return walk_items(job, hash, layout->element, value + layout->element->alignment,
                          value[0] != 0);
    case CAIRN_KIND_UNION:
        return walk_union(job, hash, layout, value);
    case CAIRN_KIND_MAP:
        return hash_word(hash, walk_map(job, layout, &held.vector));
    case CAIRN_KIND_PROXY:
        return walk_proxy(job, hash, layout, value);
    case CAIRN_KIND_RUNTIME:
    case CAIRN_KIND_CUSTOM:
        return hash;
    default:
        return cairn_flecs_hash(hash, value, layout->size);
    }
}

uint64_t cairn_flecs_hash_value(adapter *self, const cairn_layout *layout, const void *value) {
    uint64_t hash =
        walk(&(hasher){self, false}, cairn_flecs_hash(0, value, layout->size), layout, value);
    cairn_flecs_reset_arena(&self->scratch);
    return hash;
}

static bool is_ephemeral(const adapter *self, ecs_entity_t entity) {
    return entity && ecs_owns_pair(self->world, entity, self->known.sync,
                                   self->known.modes[CAIRN_SYNC_EPHEMERAL]);
}

uint64_t cairn_flecs_hash_content(adapter *self, ecs_entity_t entity) {
    hasher job = {self, true};
    column_list columns = {0};
    cairn_flecs_list_columns(self, entity, &columns);
    uint64_t sum = hash_reference(&job, hash_text(0, ecs_get_name(self->world, entity)),
                                  ecs_get_parent(self->world, entity));
    for (size_t i = 0; i < columns.count; i++) {
        const cairn_column *column = &columns.items[i];
        if (is_ephemeral(self, column->part.component) || is_ephemeral(self, column->type)) {
            continue;
        }
        uint64_t hash = hash_reference(&job, column->mark, column->part.component);
        hash = hash_reference(&job, hash, column->part.target);
        sum += column->type ? walk(&job, hash, cairn_flecs_layout(self, column->type),
                                   cairn_column_value(column, 0))
                            : hash;
    }
    cairn_flecs_reset_arena(&self->scratch);
    FREE_LIST(&columns);
    return sum;
}
