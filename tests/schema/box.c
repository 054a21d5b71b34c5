/* A type that needs every hook: it keeps another value on the heap, and is saved as that. */
#include "box.h"

#include <stdlib.h>

typedef struct box_type {
    cairn_layout layout;
    cairn_hooks hooks;
    cairn_conversions conversions;
    const cairn_layout *contents;
    const cairn_allocator *allocator;
} box_type;

void *box_open(box *self, size_t size) {
    *self = (box){self, calloc(1, size)};
    return self->contents;
}

static void *contents_of(const box *self) {
    assert_ptr_equal(self->self, self);
    return self->contents;
}

static void construct(void *context, void *value) {
    const box_type *type = context;
    assert_null(((box *)value)->self);
    (void)cairn_value_construct(type->allocator, type->contents,
                                box_open(value, type->contents->size));
}

static void destroy(void *context, void *value) {
    const box_type *type = context;
    cairn_value_destroy(type->allocator, type->contents, contents_of(value));
    free(contents_of(value));
}

static bool copy(void *context, void *to, const void *from) {
    const box_type *type = context;
    void *contents = box_open(to, type->contents->size);
    if (!cairn_value_copy(type->allocator, type->contents, contents, contents_of(from))) {
        free(contents);
        return false;
    }
    return true;
}

static void move(void *context, void *to, void *from) {
    (void)context;
    *(box *)to = (box){to, contents_of(from)};
}

static const char *to_proxy(void *context, const void *value, void *proxy,
                            const cairn_allocator *scratch) {
    (void)scratch;
    const box_type *type = context;
    memcpy(proxy, ((const box *)value)->contents, type->contents->size);
    return NULL;
}

static const char *from_proxy(void *context, const void *proxy, void *value) {
    const box_type *type = context;
    void *contents = contents_of(value);
    cairn_value_destroy(type->allocator, type->contents, contents);
    assert_true(cairn_value_copy(type->allocator, type->contents, contents, proxy));
    return NULL;
}

const cairn_layout *box_layout(cairn_arena *arena, const cairn_layout *contents) {
    box_type *type = cairn_arena_allocate(arena, 1, sizeof *type);
    type->contents = contents;
    type->allocator = &arena->allocator;
    type->hooks = (cairn_hooks){
        .context = type, .construct = construct, .destroy = destroy, .copy = copy, .move = move};
    type->conversions =
        (cairn_conversions){.context = type, .to_proxy = to_proxy, .from_proxy = from_proxy};
    type->layout =
        *LAYOUT(PROXY, .id = contents->id, .size = sizeof(box), .alignment = _Alignof(box),
                .element = contents, .hooks = &type->hooks, .conversions = &type->conversions);
    return &type->layout;
}
