/* The memory that values own. */
#include "schema/lifetime.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "schema/kind.h"
#include "schema/layout.h"

/* A walk over the strings and vectors in a value, which frees each or gives it its own copy. */
typedef struct walk {
    const cairn_allocator *allocator;
    bool is_copying;
    /* After a copy fails, the rest of the walk clears the pointers that are still the source's. */
    bool failed;
} walk;

bool cairn_layout_is_plain(const cairn_layout *layout) {
    switch (layout->kind) {
    case CAIRN_KIND_STRING:
    case CAIRN_KIND_BYTES:
    case CAIRN_KIND_ANY:
    case CAIRN_KIND_VECTOR:
    case CAIRN_KIND_MAP:
        return false;
    case CAIRN_KIND_ARRAY:
    case CAIRN_KIND_OPTION:
        return cairn_layout_is_plain(layout->element);
    default:
        for (size_t i = 0; i < layout->member_count; i++) {
            if (!cairn_layout_is_plain(layout->members[i].layout)) {
                return false;
            }
        }
        return true;
    }
}

static void walk_value(walk *self, const cairn_layout *layout, uint8_t *value);

static void walk_each(walk *self, const cairn_layout *layout, uint8_t *first, size_t count,
                      size_t stride) {
    if (count > 1 && cairn_layout_is_plain(layout)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        walk_value(self, layout, first + i * stride);
    }
}

static void walk_items(walk *self, const cairn_layout *layout, const cairn_vector *vector,
                       size_t from) {
    if (!layout->element || !vector->items || from >= vector->count) {
        return;
    }
    size_t stride = cairn_layout_item_size(layout);
    size_t count = vector->count - from;
    uint8_t *first = (uint8_t *)vector->items + from * stride;
    if (layout->key) {
        walk_each(self, layout->key, first, count, stride);
        first += cairn_layout_value_offset(layout);
    }
    walk_each(self, layout->element, first, count, stride);
}

static void *copy_memory(walk *self, const void *from, size_t count, size_t size) {
    if (!from || !count || self->failed) {
        return NULL;
    }
    void *copy = cairn_allocate(self->allocator, count, size);
    self->failed = !copy;
    return copy ? memcpy(copy, from, count * size) : NULL;
}

static void walk_string(walk *self, uint8_t *value) {
    char *text;
    memcpy(&text, value, sizeof text);
    if (!text) {
        return;
    }
    if (self->is_copying) {
        text = copy_memory(self, text, strlen(text) + 1, 1);
        memcpy(value, &text, sizeof text);
    } else {
        cairn_deallocate(self->allocator, text);
    }
}

static void walk_vector(walk *self, const cairn_layout *layout, uint8_t *value) {
    cairn_vector vector;
    memcpy(&vector, value, sizeof vector);
    if (self->is_copying) {
        void *items = copy_memory(self, vector.items, vector.count, cairn_layout_item_size(layout));
        vector = items ? (cairn_vector){items, vector.count, vector.count} : (cairn_vector){0};
        memcpy(value, &vector, sizeof vector);
    }
    walk_items(self, layout, &vector, 0);
    if (!self->is_copying) {
        cairn_deallocate(self->allocator, vector.items);
    }
}

static void walk_member(walk *self, const cairn_member *member, uint8_t *value) {
    walk_value(self, member->layout, value + member->offset);
}

static void walk_value(walk *self, const cairn_layout *layout, uint8_t *value) {
    switch (layout->kind) {
    case CAIRN_KIND_STRING:
        walk_string(self, value);
        break;
    case CAIRN_KIND_BYTES:
    case CAIRN_KIND_ANY:
    case CAIRN_KIND_VECTOR:
    case CAIRN_KIND_MAP:
        walk_vector(self, layout, value);
        break;
    case CAIRN_KIND_STRUCT:
        for (size_t i = 0; i < layout->member_count; i++) {
            walk_member(self, &layout->members[i], value);
        }
        break;
    case CAIRN_KIND_UNION: {
        uint64_t tag = cairn_integer_load(layout->base, value);
        if (tag < layout->member_count) {
            walk_member(self, &layout->members[tag], value);
        }
        break;
    }
    case CAIRN_KIND_ARRAY:
        walk_each(self, layout->element, value, layout->count, layout->element->size);
        break;
    case CAIRN_KIND_OPTION:
        if (*value) {
            walk_value(self, layout->element, value + cairn_layout_value_offset(layout));
        }
        break;
    default:
        break;
    }
}

bool cairn_value_copy(const cairn_allocator *allocator, const cairn_layout *layout, void *to,
                      const void *from) {
    walk copying = {.allocator = allocator, .is_copying = true};
    memcpy(to, from, layout->size);
    walk_value(&copying, layout, to);
    if (copying.failed) {
        cairn_value_destroy(allocator, layout, to);
    }
    return !copying.failed;
}

void cairn_value_destroy(const cairn_allocator *allocator, const cairn_layout *layout,
                         void *value) {
    walk_value(&(walk){.allocator = allocator}, layout, value);
    memset(value, 0, layout->size);
}

void cairn_vector_truncate(const cairn_allocator *allocator, const cairn_layout *layout,
                           cairn_vector *vector, size_t count) {
    if (count < vector->count) {
        walk_items(&(walk){.allocator = allocator}, layout, vector, count);
        vector->count = (uint32_t)count;
    }
}

bool cairn_vector_resize(const cairn_allocator *allocator, cairn_vector *vector, size_t item_size,
                         size_t count) {
    if (count != (uint32_t)count) {
        return false;
    }
    if (count > vector->capacity) {
        /* Doubling keeps a run of appends linear, and the first allocation is exact. */
        uint32_t doubled = vector->capacity > UINT32_MAX / 2 ? UINT32_MAX : 2 * vector->capacity;
        uint32_t capacity = doubled > count ? doubled : (uint32_t)count;
        void *items = cairn_reallocate(allocator, vector->items, capacity, item_size);
        if (!items) {
            return false;
        }
        vector->items = items;
        vector->capacity = capacity;
    }
    if (count > vector->count) {
        memset((uint8_t *)vector->items + vector->count * item_size, 0,
               (count - vector->count) * item_size);
    }
    vector->count = (uint32_t)count;
    return true;
}
