/* Blocks of memory that are used again by size. */
#include "snapshot/rollback/recycler.h"

#include "base/memory.h"

#include <string.h>

enum {
    GRAIN = 16
};

/* Rounds `*size` up to that of its class, which wastes less than a quarter. */
static size_t classify(size_t *size) {
    size_t step = GRAIN;
    size_t doublings = 0;
    for (; *size > 8 * step; step *= 2) {
        doublings++;
    }
    *size = cairn_round_up(*size ? *size : 1, step);
    return (4 * doublings) + (*size / step);
}

void *cairn_recycler_take(cairn_recycler *recycler, size_t size) {
    if (size > SIZE_MAX / 16) {
        return NULL;
    }
    void **list = &recycler->free_blocks[classify(&size)];
    uint8_t *block = *list;
    if (block) {
        *list = *(void **)*list;
        return block;
    }
    if (size % CAIRN_BLOCK_LINE) {
        return cairn_arena_allocate(&recycler->arena, 1, size);
    }
    block = cairn_arena_allocate(&recycler->arena, 1, size + CAIRN_BLOCK_LINE);
    return block ? block + ((0 - (uintptr_t)block) % CAIRN_BLOCK_LINE) : NULL;
}

void cairn_recycler_give(cairn_recycler *recycler, void *block, size_t size) {
    void **list = &recycler->free_blocks[classify(&size)];
    *(void **)block = *list;
    *list = block;
}

/* The size lies one grain before the memory. */
static void *resize(void *context, void *memory, size_t size) {
    size_t *old = memory ? (size_t *)memory - (GRAIN / sizeof(size_t)) : NULL;
    size_t *block = NULL;
    if (size) {
        block = size < SIZE_MAX - GRAIN ? cairn_recycler_take(context, GRAIN + size) : NULL;
        if (!block) {
            return NULL;
        }
        *block = size;
        block += GRAIN / sizeof(size_t);
    }
    if (old && block) {
        memcpy(block, memory, cairn_smaller(size, *old));
    }
    if (old) {
        cairn_recycler_give(context, old, GRAIN + *old);
    }
    return block;
}

cairn_allocator cairn_recycler_allocator(cairn_recycler *recycler) {
    return (cairn_allocator){resize, recycler};
}
