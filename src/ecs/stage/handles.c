/* Finding the entity handles inside a value. */
#include "ecs/stage/handles.h"

#include "base/bytes.h"
#include "schema/kind.h"
#include "schema/layout.h"

typedef struct mapping {
    cairn_handle_map_fn *map;
    void *context;
} mapping;

bool cairn_layout_holds_handles(const cairn_layout *layout) {
    for (size_t i = 0; i < layout->member_count; i++) {
        if (cairn_layout_holds_handles(layout->members[i].layout)) {
            return true;
        }
    }
    return layout->kind == CAIRN_KIND_ENTITY || layout->kind == CAIRN_KIND_ID ||
           (layout->key && cairn_layout_holds_handles(layout->key)) ||
           (layout->element && cairn_layout_holds_handles(layout->element));
}

static void map_value(const mapping *self, const cairn_layout *layout, uint8_t *value);

/* A handle in a packed struct is not aligned. */
static void map_handle(const mapping *self, uint8_t *place) {
    cairn_entity entity;
    memcpy(&entity, place, sizeof entity);
    entity = self->map(self->context, entity);
    memcpy(place, &entity, sizeof entity);
}

static void map_each(const mapping *self, const cairn_layout *layout, uint8_t *first, size_t count,
                     size_t stride) {
    if (count > 1 && !cairn_layout_holds_handles(layout)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        map_value(self, layout, first + (i * stride));
    }
}

static void map_items(const mapping *self, const cairn_layout *layout, const uint8_t *value) {
    cairn_vector vector;
    memcpy(&vector, value, sizeof vector);
    uint8_t *first = vector.items;
    if (!first) {
        return;
    }
    size_t stride = cairn_layout_item_size(layout);
    if (layout->key) {
        map_each(self, layout->key, first, vector.count, stride);
        first += cairn_layout_value_offset(layout);
    }
    map_each(self, layout->element, first, vector.count, stride);
}

static void map_member(const mapping *self, const cairn_member *member, uint8_t *value) {
    map_value(self, member->layout, value + member->offset);
}

static void map_value(const mapping *self, const cairn_layout *layout, uint8_t *value) {
    switch (layout->kind) {
    case CAIRN_KIND_ENTITY:
        map_handle(self, value);
        break;
    case CAIRN_KIND_ID:
        map_handle(self, value + offsetof(cairn_part, component));
        map_handle(self, value + offsetof(cairn_part, target));
        break;
    case CAIRN_KIND_STRUCT:
        for (size_t i = 0; i < layout->member_count; i++) {
            map_member(self, &layout->members[i], value);
        }
        break;
    case CAIRN_KIND_UNION: {
        uint64_t tag = cairn_integer_load(layout->base, value);
        if (tag < layout->member_count) {
            map_member(self, &layout->members[tag], value);
        }
        break;
    }
    case CAIRN_KIND_ARRAY:
        map_each(self, layout->element, value, layout->count, layout->element->size);
        break;
    case CAIRN_KIND_OPTION:
        if (*value) {
            map_value(self, layout->element, value + cairn_layout_value_offset(layout));
        }
        break;
    case CAIRN_KIND_VECTOR:
    case CAIRN_KIND_MAP:
        map_items(self, layout, value);
        break;
    default:
        break;
    }
}

void cairn_value_map_handles(const cairn_layout *layout, void *value, cairn_handle_map_fn *map,
                             void *context) {
    map_value(&(mapping){map, context}, layout, value);
}
