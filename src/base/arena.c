/* Memory that is handed out piece by piece from chunks of growing size. */
#include "base/arena.h"

#include "base/memory.h"

#include <string.h>

#define ALIGNMENT ((size_t)16)
#define FIRST_CHUNK_SIZE ((size_t)1 << 10)
#define LAST_CHUNK_SIZE ((size_t)4 << 20)
#define MAX_PIECE_SIZE (SIZE_MAX / 2)

/* The head of a chunk, whose pieces start ALIGNMENT bytes in. */
typedef struct cairn_arena_chunk {
    struct cairn_arena_chunk *older;
    size_t size;
} cairn_arena_chunk;

_Static_assert(sizeof(cairn_arena_chunk) <= ALIGNMENT, "pieces would overlap the head");

static uint8_t *pieces_of(cairn_arena_chunk *chunk) {
    return (uint8_t *)chunk + ALIGNMENT;
}

static void start_filling(cairn_arena *arena, cairn_arena_chunk *chunk) {
    arena->chunks = chunk;
    arena->next = pieces_of(chunk);
    arena->left = chunk->size;
}

static uint8_t *take_from_new_chunk(cairn_arena *arena, size_t size) {
    cairn_arena_chunk *current = arena->chunks;
    size_t usual = FIRST_CHUNK_SIZE;
    if (current) {
        usual = current->size < LAST_CHUNK_SIZE / 2 ? current->size * 2 : LAST_CHUNK_SIZE;
    }
    size_t chunk_size = size > usual ? (size + ALIGNMENT - 1) & ~(ALIGNMENT - 1) : usual;
    cairn_arena_chunk *chunk = cairn_allocate(&arena->allocator, ALIGNMENT + chunk_size, 1);
    if (!chunk) {
        return NULL;
    }
    if (current && chunk_size - size < arena->left) {
        /* The current chunk has more room than this one will, so it stays in front. */
        *chunk = (cairn_arena_chunk){current->older, chunk_size};
        current->older = chunk;
    } else {
        *chunk = (cairn_arena_chunk){current, chunk_size};
        start_filling(arena, chunk);
        arena->next += size;
        arena->left -= size;
    }
    return pieces_of(chunk);
}

/* Chunks end on a multiple of ALIGNMENT, so the room that is left also gives the padding. */
static uint8_t *take(cairn_arena *arena, size_t size, size_t alignment) {
    size_t padding = arena->left & (alignment - 1);
    if (CAIRN_UNLIKELY(!arena->next || size > arena->left - padding)) {
        return take_from_new_chunk(arena, size);
    }
    uint8_t *piece = arena->next + padding;
    arena->next = piece + size;
    arena->left -= padding + size;
    return piece;
}

void *cairn_arena_allocate(cairn_arena *arena, size_t count, size_t size) {
    if (size && count > MAX_PIECE_SIZE / size) {
        return NULL;
    }
    uint8_t *piece = take(arena, count * size, ALIGNMENT);
    return piece ? memset(piece, 0, count * size) : NULL;
}

char *cairn_arena_copy(cairn_arena *arena, cairn_bytes bytes) {
    uint8_t *copy = bytes.size < MAX_PIECE_SIZE ? take(arena, bytes.size + 1, 1) : NULL;
    if (!copy) {
        return NULL;
    }
    if (bytes.size) {
        memcpy(copy, bytes.data, bytes.size);
    }
    copy[bytes.size] = '\0';
    return (char *)copy;
}

static void free_chunks(const cairn_allocator *allocator, cairn_arena_chunk *chunk) {
    while (chunk) {
        cairn_arena_chunk *older = chunk->older;
        cairn_deallocate(allocator, chunk);
        chunk = older;
    }
}

void cairn_arena_reset(cairn_arena *arena) {
    cairn_arena_chunk *kept = arena->chunks;
    if (kept) {
        free_chunks(&arena->allocator, kept->older);
        kept->older = NULL;
        start_filling(arena, kept);
    }
}

void cairn_arena_free(cairn_arena *arena) {
    free_chunks(&arena->allocator, arena->chunks);
    *arena = (cairn_arena){.allocator = arena->allocator};
}
