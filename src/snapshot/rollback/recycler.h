/* Blocks of memory that are used again by size, so that a warm ring allocates nothing. */
#ifndef CAIRN_SNAPSHOT_ROLLBACK_RECYCLER_H
#define CAIRN_SNAPSHOT_ROLLBACK_RECYCLER_H

#include "base/arena.h"

enum {
    CAIRN_BLOCK_LINE = 64, /* A block whose size is a multiple of this is aligned to it. */
    CAIRN_BLOCK_CLASSES = 256
};

/* All zero but for the arena's allocator is empty. Freeing the arena frees every block. */
typedef struct cairn_recycler {
    cairn_arena arena;
    void *free_blocks[CAIRN_BLOCK_CLASSES];
} cairn_recycler;

/* Not zeroed, and aligned for any standard type. NULL when there is no memory. */
void *cairn_recycler_take(cairn_recycler *recycler, size_t size);
void cairn_recycler_give(cairn_recycler *recycler, void *block, size_t size);

/* The same blocks, for callers that do not keep sizes. */
cairn_allocator cairn_recycler_allocator(cairn_recycler *recycler);

/* `unit` is a power of two. */
static inline size_t cairn_round_up(size_t size, size_t unit) {
    return (size + unit - 1) & ~(unit - 1);
}

#endif
