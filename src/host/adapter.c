/* The library's layouts and values, offered to the authors of hosts. */
#include "cairn/adapter.h"

#include "base/descriptor.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/platform.h"
#include "schema/layout.h"
#include "schema/lifetime.h"

typedef struct owned_layout {
    cairn_layout layout;
    cairn_arena memory;
} owned_layout;

cairn_status cairn_layout_new(const cairn_layout *given, const cairn_layout_desc *desc,
                              cairn_layout **layout, cairn_error *error) {
    *layout = NULL;
    cairn_layout_desc local;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &local, error));
    if (!given) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the layout is NULL");
    }
    owned_layout *made = cairn_allocate_zeroed(&local.allocator, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    made->memory.allocator = local.allocator;
    cairn_status status = cairn_layout_normalize(&made->memory, given, local.resolve, local.context,
                                                 &made->layout, error);
    if (status == CAIRN_OK) {
        *layout = &made->layout;
    } else {
        cairn_layout_free(&made->layout);
    }
    return status;
}

void cairn_layout_free(cairn_layout *layout) {
    if (layout) {
        owned_layout *owned = (owned_layout *)layout;
        cairn_allocator allocator = owned->memory.allocator;
        cairn_arena_free(&owned->memory);
        cairn_deallocate(&allocator, owned);
    }
}

bool cairn_layout_construct(const cairn_layout *layout, const cairn_allocator *allocator,
                            void *value) {
    return cairn_value_construct(allocator, layout, memset(value, 0, layout->size));
}

bool cairn_layout_copy(const cairn_layout *layout, const cairn_allocator *allocator, void *to,
                       const void *from) {
    return cairn_value_copy(allocator, layout, to, from);
}

void cairn_layout_move(const cairn_layout *layout, void *to, void *from) {
    cairn_value_move(layout, to, from);
}

void cairn_layout_destroy(const cairn_layout *layout, const cairn_allocator *allocator,
                          void *value) {
    cairn_value_destroy(allocator, layout, value);
}

uint64_t cairn_id_random_seed(void) {
    uint64_t seed = 0;
    return cairn_platform_random(&seed) ? seed + !seed : 0;
}
