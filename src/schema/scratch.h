/* Values that borrow their memory from an arena, and so are never freed one by one. */
#ifndef CAIRN_SCHEMA_SCRATCH_H
#define CAIRN_SCHEMA_SCRATCH_H

#include "base/arena.h"
#include "cairn/layout.h"

/* Zeroed room for a value, however it is aligned. NULL when there is no memory. */
void *cairn_arena_allocate_value(cairn_arena *arena, const cairn_layout *layout);

typedef struct cairn_lender {
    cairn_arena *arena;
    bool failed; /* A request found no memory. */
} cairn_lender;

/* An allocator that takes from the lender's arena, and gives nothing back. */
cairn_allocator cairn_lender_allocator(cairn_lender *lender);

/* Room for one value, which allocates only if that is large. Give it to cairn_scratch_close. */
typedef struct cairn_scratch {
    cairn_arena arena;
    uint8_t room[4 * CAIRN_MAX_ALIGNMENT];
} cairn_scratch;

/* Returns the zeroed value, or NULL when there is no memory. */
void *cairn_scratch_open(cairn_scratch *scratch, const cairn_allocator *allocator,
                         const cairn_layout *layout);

static inline void cairn_scratch_close(cairn_scratch *scratch) {
    cairn_arena_free(&scratch->arena);
}

#endif
