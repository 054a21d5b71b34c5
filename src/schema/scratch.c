/* Values that borrow their memory from an arena, and so are never freed one by one. */
#include "schema/scratch.h"

#include "base/memory.h"

#include <string.h>

/* Before each lent piece, for its size. It keeps the arena's alignment. */
#define HEAD_SIZE ((size_t)CAIRN_MAX_ITEM_ALIGNMENT)

static void *align(uint8_t *room, size_t alignment) {
    return room + ((0 - (uintptr_t)room) & (alignment - 1));
}

void *cairn_arena_allocate_value(cairn_arena *arena, const cairn_layout *layout) {
    uint8_t *room = cairn_arena_allocate(arena, layout->size + layout->alignment - 1, 1);
    return room ? align(room, layout->alignment) : NULL;
}

static void *lend(void *context, void *memory, size_t size) {
    cairn_lender *lender = context;
    size_t old_size = 0;
    if (memory) {
        memcpy(&old_size, (uint8_t *)memory - HEAD_SIZE, sizeof old_size);
    }
    if (size <= old_size) {
        return size ? memory : NULL;
    }
    /* Doubling keeps a run of small extensions linear. */
    size = size / 2 < old_size ? 2 * old_size : size;
    uint8_t *head =
        size < SIZE_MAX / 2 ? cairn_arena_allocate(lender->arena, HEAD_SIZE + size, 1) : NULL;
    if (!head) {
        lender->failed = true;
        return NULL;
    }
    memcpy(head, &size, sizeof size);
    return memory ? memcpy(head + HEAD_SIZE, memory, old_size) : head + HEAD_SIZE;
}

cairn_allocator cairn_lender_allocator(cairn_lender *lender) {
    return (cairn_allocator){lend, lender};
}

void *cairn_scratch_open(cairn_scratch *scratch, const cairn_allocator *allocator,
                         const cairn_layout *layout) {
    scratch->arena = (cairn_arena){.allocator = allocator ? *allocator : (cairn_allocator){0}};
    if (layout->size + layout->alignment > sizeof scratch->room) {
        return cairn_arena_allocate_value(&scratch->arena, layout);
    }
    return memset(align(scratch->room, layout->alignment), 0, layout->size);
}
