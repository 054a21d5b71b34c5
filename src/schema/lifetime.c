/* Making, copying, moving and destroying values. */
#include "schema/lifetime.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "schema/default.h"
#include "schema/kind.h"
#include "schema/layout.h"

/* ---- What a layout needs ---- */

enum {
    OWNS = 1 << 4, /* It is not plain. */
    /* What a vector or option passes on from its items, which a new one does not have. */
    OF_ABSENT_ITEMS = OWNS | CAIRN_LIFETIME_UNCOPYABLE | CAIRN_LIFETIME_HOOKED
};

static unsigned needs_of(const cairn_layout *layout);

static unsigned needs_of_items(const cairn_layout *layout) {
    return (layout->element ? needs_of(layout->element) : 0) |
           (layout->key ? needs_of(layout->key) : 0);
}

static unsigned needs_of_contents(const cairn_layout *layout) {
    switch (layout->kind) {
    case CAIRN_KIND_STRING:
    case CAIRN_KIND_BYTES:
    case CAIRN_KIND_ANY:
    case CAIRN_KIND_VECTOR:
    case CAIRN_KIND_MAP:
        return OWNS | (needs_of_items(layout) & OF_ABSENT_ITEMS);
    case CAIRN_KIND_OPTION:
        return needs_of(layout->element) & (OF_ABSENT_ITEMS | CAIRN_LIFETIME_MOVES);
    case CAIRN_KIND_ARRAY:
        return needs_of(layout->element);
    default: {
        unsigned needs = 0;
        for (size_t i = 0; i < layout->member_count; i++) {
            needs |= needs_of(layout->members[i].layout);
        }
        return needs;
    }
    }
}

static unsigned needs_of(const cairn_layout *layout) {
    unsigned needs = needs_of_contents(layout);
    if (layout->default_value || layout->saved_default.size) {
        needs |= CAIRN_LIFETIME_CONSTRUCTS;
    }
    const cairn_hooks *hooks = layout->hooks;
    if (!hooks) {
        return needs;
    }
    if (hooks->copy) {
        needs = OWNS | (needs & ~(unsigned)CAIRN_LIFETIME_UNCOPYABLE);
    } else if (hooks->destroy) {
        needs |= OWNS | CAIRN_LIFETIME_UNCOPYABLE;
    }
    return needs | CAIRN_LIFETIME_HOOKED | (hooks->construct ? CAIRN_LIFETIME_CONSTRUCTS : 0U) |
           (hooks->move ? CAIRN_LIFETIME_MOVES : 0U);
}

bool cairn_layout_is_plain(const cairn_layout *layout) {
    return !(needs_of(layout) & OWNS);
}

unsigned cairn_layout_lifetime(const cairn_layout *layout) {
    return needs_of(layout) & ~(unsigned)OWNS;
}

unsigned cairn_layout_item_lifetime(const cairn_layout *layout) {
    return needs_of_items(layout) & ~(unsigned)OWNS;
}

/* ---- Walks ---- */

/* One job, done to each part of a value. For a copy or move, `to` starts as the bytes of `from`.
 * For the other jobs, the two are the same. */
typedef struct walk {
    void (*visit)(struct walk *self, const cairn_layout *layout, uint8_t *to, uint8_t *from);
    const cairn_allocator *allocator;
    unsigned need; /* Parts without it have nothing to be done. */
    bool failed;
} walk;

static void walk_each(walk *self, const cairn_layout *layout, uint8_t *to, uint8_t *from,
                      size_t count, size_t stride) {
    if (count > 1 && !(needs_of(layout) & self->need)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        self->visit(self, layout, to + i * stride, from + i * stride);
    }
}

/* Visits the items of a VECTOR or MAP from `first` up to `end`. */
static void walk_items(walk *self, const cairn_layout *layout, uint8_t *to, uint8_t *from,
                       size_t first, size_t end) {
    if (!layout->element || !to || first >= end) {
        return;
    }
    size_t stride = cairn_layout_item_size(layout);
    size_t offset = first * stride;
    if (layout->key) {
        walk_each(self, layout->key, to + offset, from + offset, end - first, stride);
        offset += cairn_layout_value_offset(layout);
    }
    walk_each(self, layout->element, to + offset, from + offset, end - first, stride);
}

static void walk_member(walk *self, const cairn_member *member, uint8_t *to, uint8_t *from) {
    self->visit(self, member->layout, to + member->offset, from + member->offset);
}

/* Visits the parts that lie within the value's own bytes. */
static void walk_inside(walk *self, const cairn_layout *layout, uint8_t *to, uint8_t *from) {
    if (layout->kind == CAIRN_KIND_STRUCT) {
        for (size_t i = 0; i < layout->member_count; i++) {
            walk_member(self, &layout->members[i], to, from);
        }
    } else if (layout->kind == CAIRN_KIND_UNION) {
        uint64_t tag = cairn_integer_load(layout->base, to);
        if (tag < layout->member_count) {
            walk_member(self, &layout->members[tag], to, from);
        }
    } else if (layout->kind == CAIRN_KIND_ARRAY) {
        walk_each(self, layout->element, to, from, layout->count, layout->element->size);
    } else if (layout->kind == CAIRN_KIND_OPTION && *to) {
        size_t offset = cairn_layout_value_offset(layout);
        self->visit(self, layout->element, to + offset, from + offset);
    }
}

static bool is_in_vector(cairn_kind kind) {
    return kind == CAIRN_KIND_BYTES || kind == CAIRN_KIND_ANY || kind == CAIRN_KIND_VECTOR ||
           kind == CAIRN_KIND_MAP;
}

/* ---- Constructing ---- */

static void prepare_part(walk *self, const cairn_layout *layout, uint8_t *to, uint8_t *from) {
    if (layout->default_value) {
        self->failed |= !cairn_value_copy(self->allocator, layout, to, layout->default_value);
    } else if (layout->hooks && layout->hooks->construct) {
        layout->hooks->construct(layout->hooks->context, to);
    } else {
        walk_inside(self, layout, to, from);
    }
}

static walk preparing(const cairn_allocator *allocator) {
    return (walk){prepare_part, allocator, CAIRN_LIFETIME_CONSTRUCTS, false};
}

bool cairn_value_prepare(const cairn_allocator *allocator, const cairn_layout *layout,
                         void *value) {
    walk self = preparing(allocator);
    prepare_part(&self, layout, value, value);
    return !self.failed;
}

static void construct_part(walk *self, const cairn_layout *layout, uint8_t *to, uint8_t *from) {
    if (layout->default_value || !layout->saved_default.size) {
        prepare_part(self, layout, to, from);
    } else if (!cairn_value_prepare(self->allocator, layout, to) ||
               cairn_default_decode(self->allocator, layout, to, NULL) != CAIRN_OK) {
        self->failed = true;
    }
}

bool cairn_value_construct(const cairn_allocator *allocator, const cairn_layout *layout,
                           void *value) {
    walk self = {construct_part, allocator, CAIRN_LIFETIME_CONSTRUCTS, false};
    construct_part(&self, layout, value, value);
    return !self.failed;
}

/* ---- Moving ---- */

static void move_part(walk *self, const cairn_layout *layout, uint8_t *to, uint8_t *from) {
    if (layout->hooks && layout->hooks->move) {
        layout->hooks->move(layout->hooks->context, memset(to, 0, layout->size), from);
    } else {
        walk_inside(self, layout, to, from);
    }
}

static walk moving(void) {
    return (walk){move_part, NULL, CAIRN_LIFETIME_MOVES, false};
}

void cairn_value_move(const cairn_layout *layout, void *to, void *from) {
    walk self = moving();
    move_part(&self, layout, memcpy(to, from, layout->size), from);
}

/* ---- Copying ----
 *
 * After a failure, the rest of the walk empties the parts that are still the source's, so that the
 * whole can be destroyed. */

static void *copy_memory(walk *self, const void *from, size_t count, size_t size) {
    if (!from || !count || self->failed) {
        return NULL;
    }
    void *copy = cairn_allocate(self->allocator, count, size);
    self->failed = !copy;
    return copy ? memcpy(copy, from, count * size) : NULL;
}

static void copy_string(walk *self, uint8_t *to) {
    char *text;
    memcpy((void *)&text, to, sizeof text);
    text = text ? copy_memory(self, text, strlen(text) + 1, 1) : NULL;
    memcpy(to, (const void *)&text, sizeof text);
}

static void copy_vector(walk *self, const cairn_layout *layout, uint8_t *to) {
    cairn_vector source;
    memcpy(&source, to, sizeof source);
    void *items = copy_memory(self, source.items, source.count, cairn_layout_item_size(layout));
    uint32_t count = items ? source.count : 0;
    memcpy(to, &(cairn_vector){items, count, count}, sizeof source);
    walk_items(self, layout, items, source.items, 0, count);
}

static void copy_by_hook(walk *self, const cairn_layout *layout, uint8_t *to, const uint8_t *from) {
    const cairn_hooks *hooks = layout->hooks;
    if (self->failed || !hooks->copy ||
        !hooks->copy(hooks->context, memset(to, 0, layout->size), from)) {
        self->failed = true;
        (void)cairn_value_prepare(self->allocator, layout, memset(to, 0, layout->size));
    }
}

static void copy_part(walk *self, const cairn_layout *layout, uint8_t *to, uint8_t *from) {
    if (layout->hooks && (layout->hooks->copy || layout->hooks->destroy)) {
        copy_by_hook(self, layout, to, from);
    } else if (layout->kind == CAIRN_KIND_STRING) {
        copy_string(self, to);
    } else if (is_in_vector(layout->kind)) {
        copy_vector(self, layout, to);
    } else {
        walk_inside(self, layout, to, from);
    }
}

bool cairn_value_copy(const cairn_allocator *allocator, const cairn_layout *layout, void *to,
                      const void *from) {
    walk self = {copy_part, allocator, OWNS, false};
    /* Only a move writes through `from`. */
    union {
        const void *given;
        uint8_t *walked;
    } source = {from};
    copy_part(&self, layout, memcpy(to, from, layout->size), source.walked);
    if (self.failed) {
        cairn_value_destroy(allocator, layout, to);
    }
    return !self.failed;
}

/* ---- Destroying ---- */

static void destroy_part(walk *self, const cairn_layout *layout, uint8_t *to, uint8_t *from) {
    if (layout->hooks && layout->hooks->destroy) {
        layout->hooks->destroy(layout->hooks->context, to);
    } else if (layout->kind == CAIRN_KIND_STRING) {
        char *text;
        memcpy((void *)&text, to, sizeof text);
        cairn_deallocate(self->allocator, text);
    } else if (is_in_vector(layout->kind)) {
        cairn_vector vector;
        memcpy(&vector, to, sizeof vector);
        walk_items(self, layout, vector.items, vector.items, 0, vector.count);
        cairn_deallocate(self->allocator, vector.items);
    } else {
        walk_inside(self, layout, to, from);
    }
}

static walk destroying(const cairn_allocator *allocator) {
    return (walk){destroy_part, allocator, OWNS, false};
}

void cairn_value_destroy(const cairn_allocator *allocator, const cairn_layout *layout,
                         void *value) {
    walk self = destroying(allocator);
    destroy_part(&self, layout, value, value);
    memset(value, 0, layout->size);
}

/* ---- Vectors ---- */

void cairn_vector_truncate(const cairn_allocator *allocator, const cairn_layout *layout,
                           cairn_vector *vector, size_t count) {
    if (count < vector->count) {
        walk self = destroying(allocator);
        walk_items(&self, layout, vector->items, vector->items, count, vector->count);
        vector->count = (uint32_t)count;
    }
}

/* Doubling keeps a run of appends linear, and the first allocation is exact. */
static uint32_t capacity_for(const cairn_vector *vector, uint32_t count) {
    uint32_t doubled = vector->capacity > UINT32_MAX / 2 ? UINT32_MAX : 2 * vector->capacity;
    return doubled > count ? doubled : count;
}

bool cairn_vector_resize(const cairn_allocator *allocator, cairn_vector *vector, size_t item_size,
                         size_t count) {
    if (count != (uint32_t)count) {
        return false;
    }
    if (count > vector->capacity) {
        uint32_t capacity = capacity_for(vector, (uint32_t)count);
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

static bool move_items(const cairn_allocator *allocator, const cairn_layout *layout,
                       cairn_vector *vector, uint32_t capacity) {
    size_t item_size = cairn_layout_item_size(layout);
    uint8_t *items = cairn_allocate(allocator, capacity, item_size);
    if (!items) {
        return false;
    }
    memcpy(items, vector->items, vector->count * item_size);
    walk self = moving();
    walk_items(&self, layout, items, vector->items, 0, vector->count);
    cairn_deallocate(allocator, vector->items);
    vector->items = items;
    vector->capacity = capacity;
    return true;
}

bool cairn_vector_extend(const cairn_allocator *allocator, const cairn_layout *layout,
                         unsigned lifetime, cairn_vector *vector, size_t count) {
    size_t old_count = vector->count;
    bool must_move = (lifetime & CAIRN_LIFETIME_MOVES) && old_count && count > vector->capacity;
    if (must_move &&
        (count != (uint32_t)count ||
         !move_items(allocator, layout, vector, capacity_for(vector, (uint32_t)count)))) {
        return false;
    }
    if (!cairn_vector_resize(allocator, vector, cairn_layout_item_size(layout), count)) {
        return false;
    }
    walk self = preparing(allocator);
    if (lifetime & CAIRN_LIFETIME_CONSTRUCTS) {
        walk_items(&self, layout, vector->items, vector->items, old_count, count);
    }
    return !self.failed;
}
