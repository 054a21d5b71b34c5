/* Memory that is handed out piece by piece and freed all at once. */
#ifndef CAIRN_BASE_ARENA_H
#define CAIRN_BASE_ARENA_H

#include "cairn/core.h"

/* All zero is an empty arena on the default allocator. Pieces never move. */
typedef struct cairn_arena {
    cairn_allocator allocator;
    struct cairn_arena_chunk *chunks;
    uint8_t *next;
    size_t left;
} cairn_arena;

/* Zeroed memory, aligned for any standard type. NULL when there is none. */
void *cairn_arena_allocate(cairn_arena *arena, size_t count, size_t size);

/* An unaligned copy of `bytes` with a terminator after it. NULL when there is no memory. */
char *cairn_arena_copy(cairn_arena *arena, cairn_bytes bytes);

/* Forgets every piece but keeps some memory for the next. */
void cairn_arena_reset(cairn_arena *arena);
void cairn_arena_free(cairn_arena *arena);

#endif
