/* Boiling an entity down to hashes, of which a small edit changes few. */
#include "script/managed_pairing.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"
#include "schema/kind.h"

/* So that a portrait costs the same however much is in or below the entity. */
enum {
    MAX_FEATURES = 64,
    MAX_CHILDREN = 8,
    MAX_LEVELS = 3
};

typedef struct painter {
    cairn_world *world;
    uint64_t place; /* A hash of the names that lead down to the entity that is being read. */
    uint64_t outline;
    uint64_t features[MAX_FEATURES];
    size_t count;
} painter;

static uint64_t combine(uint64_t hash, uint64_t more) {
    return cairn_hash_mix(cairn_hash_mix(hash + 1) ^ more);
}

static uint64_t combine_bytes(uint64_t hash, cairn_bytes bytes) {
    return combine(hash, cairn_hash_bytes(hash, bytes));
}

/* Handles differ between two runs, and so may the id of an entity without a name. */
static uint64_t combine_entity(const painter *self, uint64_t hash, cairn_entity entity) {
    return combine_bytes(hash, cairn_text(cairn_entity_name(self->world, entity)));
}

static void add_feature(painter *self, uint64_t feature) {
    if (self->count < MAX_FEATURES) {
        self->features[self->count++] = feature;
    }
}

static void add_value(painter *self, uint64_t hash, const cairn_layout *layout, const void *value);

static void add_items(painter *self, uint64_t hash, const cairn_layout *element, const void *items,
                      size_t count) {
    for (size_t i = 0; i < count && i < MAX_CHILDREN; i++) {
        add_value(self, combine(hash, i), element, (const uint8_t *)items + (i * element->size));
    }
}

static void add_value(painter *self, uint64_t hash, const cairn_layout *layout, const void *value) {
    cairn_kind kind = layout->kind;
    if (kind == CAIRN_KIND_STRUCT) {
        for (size_t i = 0; i < layout->member_count && self->count < MAX_FEATURES; i++) {
            const cairn_member *member = &layout->members[i];
            add_value(self, combine_bytes(hash, cairn_text(member->name)), member->layout,
                      (const uint8_t *)value + member->offset);
        }
    } else if (kind == CAIRN_KIND_ARRAY && self->count < MAX_FEATURES) {
        add_items(self, hash, layout->element, value, layout->count);
    } else if (kind == CAIRN_KIND_VECTOR && self->count < MAX_FEATURES) {
        const cairn_vector *vector = value;
        add_items(self, hash, layout->element, vector->items, vector->count);
    } else if (kind == CAIRN_KIND_STRING) {
        add_feature(self, combine_bytes(hash, cairn_text(*(const char *const *)value)));
    } else if (kind == CAIRN_KIND_ENTITY) {
        add_feature(self, combine_entity(self, hash, *(const cairn_entity *)value));
    } else if (kind == CAIRN_KIND_BOOL || kind == CAIRN_KIND_ENUM || kind == CAIRN_KIND_BITMASK ||
               cairn_kind_is_integer(kind) || cairn_kind_is_real(kind)) {
        add_feature(self, combine_bytes(hash, cairn_bytes_at(value, layout->size)));
    }
}

static cairn_status add_parts(void *context, const cairn_batch *batch) {
    painter *self = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        uint64_t hash = combine_entity(self, self->place + column->mark, column->part.component);
        if (!self->place) {
            self->outline += hash;
        }
        hash = combine_entity(self, hash, column->part.target);
        add_feature(self, hash);
        if (column->type) {
            add_value(self, hash, cairn_type_layout(self->world, column->type),
                      cairn_column_value(column, 0));
        }
    }
    return CAIRN_OK;
}

static cairn_status add_entity(painter *self, cairn_entity entity, uint64_t place, unsigned level,
                               cairn_error *error) {
    const cairn_host *host = cairn_world_host(self->world);
    self->place = place;
    CAIRN_TRY(host->read(host->world, &entity, 1, add_parts, self, error));
    cairn_entity children[MAX_CHILDREN];
    size_t count =
        level < MAX_LEVELS ? cairn_entity_children(self->world, entity, children, MAX_CHILDREN) : 0;
    for (size_t i = 0; i < count && i < MAX_CHILDREN && self->count < MAX_FEATURES; i++) {
        uint64_t below = combine_entity(self, place, children[i]) | 1;
        add_feature(self, below);
        CAIRN_TRY(add_entity(self, children[i], below, level + 1, error));
    }
    return CAIRN_OK;
}

/* Sorts them, and returns how many differ. */
static size_t sort_features(uint64_t *features, size_t count) {
    size_t sorted = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t feature = features[i];
        size_t at = sorted;
        while (at > 0 && features[at - 1] > feature) {
            at--;
        }
        if (at == 0 || features[at - 1] != feature) {
            memmove(features + at + 1, features + at, (sorted++ - at) * sizeof feature);
            features[at] = feature;
        }
    }
    return sorted;
}

cairn_status cairn_portrait_take(cairn_world *world, cairn_arena *arena, cairn_entity entity,
                                 cairn_portrait *portrait, cairn_error *error) {
    *portrait = (cairn_portrait){0};
    if (!cairn_entity_is_alive(world, entity)) {
        return CAIRN_OK;
    }
    portrait->entity = entity;
    portrait->parent = cairn_entity_parent(world, entity);
    portrait->id = cairn_entity_id(world, entity);
    for (cairn_entity at = portrait->parent; at; at = cairn_entity_parent(world, at)) {
        portrait->depth++;
    }
    const char *name = cairn_entity_name(world, entity);
    if (name) {
        portrait->outline = combine_bytes(0, cairn_text(name));
        portrait->name = cairn_arena_copy(arena, cairn_text(name));
        return portrait->name ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
    }
    painter self = {.world = world};
    CAIRN_TRY(add_entity(&self, entity, 0, 0, error));
    size_t count = sort_features(self.features, self.count);
    uint64_t *features = cairn_arena_allocate(arena, count + 1, sizeof *features);
    if (!features) {
        return CAIRN_FAIL_MEMORY(error);
    }
    portrait->outline = combine(self.outline, 0);
    portrait->features = memcpy(features, self.features, count * sizeof *features);
    portrait->feature_count = count;
    return CAIRN_OK;
}
