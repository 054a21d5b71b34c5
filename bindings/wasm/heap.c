/* The module's malloc, which takes a fifth of the room of the C library's.
 *
 * Chunks lie end to end, and a freed one joins its free neighbours. Free chunks are listed in bins
 * by size, eight for each power of two, so no call searches a list. */
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PAGE_SIZE 65536U
#define GRAIN 16U /* Of sizes and of the addresses that are given out. */
#define MAX_SIZE 0xf0000000U
#define BIN_COUNT 256U

/* In the low bits of a chunk's size. */
#define IS_FREE 1U
#define FOLLOWS_FREE 2U

/* A free chunk ends with a copy of its size. One in use has its contents in place of the links. */
typedef struct chunk {
    size_t size;
    struct chunk *next;
    struct chunk **link; /* What points to it. */
} chunk;

#define HEADER_SIZE sizeof(size_t)

static chunk *bins[BIN_COUNT];
static uint32_t filled[BIN_COUNT / 32]; /* A bit is set for each bin that may have a chunk. */
static chunk *end;                      /* An empty chunk in use, in the memory's last word. */

static size_t size_of(const chunk *self) {
    return self->size & ~(size_t)(GRAIN - 1);
}

static chunk *beyond(void *start, size_t offset) {
    return (chunk *)((uintptr_t)start + offset);
}

static unsigned bin_of(size_t size) {
    unsigned shift = 28U - (unsigned)__builtin_clz(size | 8 * GRAIN);
    return 8 * (shift - 4) + (size >> shift);
}

static void unlist(chunk *self) {
    *self->link = self->next;
    if (self->next) {
        self->next->link = self->link;
    }
    beyond(self, size_of(self))->size &= ~FOLLOWS_FREE;
}

static void release(chunk *self) {
    size_t size = size_of(self);
    chunk *after = beyond(self, size);
    if (after->size & IS_FREE) {
        unlist(after);
        size += size_of(after);
    }
    if (self->size & FOLLOWS_FREE) {
        self = beyond(self, -((size_t *)self)[-1]);
        unlist(self);
        size += size_of(self);
    }
    unsigned bin = bin_of(size);
    *self = (chunk){size | IS_FREE, bins[bin], &bins[bin]};
    if (self->next) {
        self->next->link = &self->next;
    }
    bins[bin] = self;
    filled[bin / 32] |= 1U << bin % 32;
    after = beyond(self, size);
    ((size_t *)after)[-1] = size;
    after->size |= FOLLOWS_FREE;
}

/* Frees what a chunk in use has beyond `size`, and gives its contents. */
static void *trim(chunk *self, size_t size) {
    size_t rest = size_of(self) - size;
    if (rest) {
        self->size -= rest;
        beyond(self, size)->size = rest;
        release(beyond(self, size));
    }
    return beyond(self, HEADER_SIZE);
}

static bool add_pages(size_t size) {
    size_t count = size / PAGE_SIZE + 1;
    size_t first = __builtin_wasm_memory_grow(0, count);
    if (first == SIZE_MAX) {
        return false;
    }
    /* The host may have grown the memory too, and those pages are its own. */
    uintptr_t start = first * PAGE_SIZE;
    chunk *added = end;
    if ((uintptr_t)end + HEADER_SIZE != start) {
        added = beyond(NULL, start + GRAIN - HEADER_SIZE);
    }
    end = beyond(NULL, start + count * PAGE_SIZE - HEADER_SIZE);
    added->size |= (uintptr_t)end - (uintptr_t)added;
    release(added);
    return true;
}

/* Engines are slow to grow a memory, so it takes an eighth more if it can. */
static bool grow(size_t size) {
    size_t step = __builtin_wasm_memory_size(0) * (PAGE_SIZE / 8);
    return (size < step && add_pages(step)) || add_pages(size + GRAIN);
}

static chunk *find(size_t size) {
    unsigned bin = bin_of(size);
    if (bins[bin] && size_of(bins[bin]) >= size) {
        return bins[bin];
    }
    for (bin++; bin < BIN_COUNT;) {
        uint32_t later = filled[bin / 32] >> bin % 32;
        bin = later ? bin + (unsigned)__builtin_ctz(later) : (bin | 31) + 1;
        if (later && bins[bin]) {
            return bins[bin];
        }
        if (later) {
            filled[bin / 32] &= ~(1U << bin % 32);
        }
    }
    return NULL;
}

static size_t chunk_size_for(size_t size) {
    return (size + HEADER_SIZE + GRAIN - 1) & ~(size_t)(GRAIN - 1);
}

void *malloc(size_t size) {
    if (size > MAX_SIZE) {
        return NULL;
    }
    size = chunk_size_for(size);
    chunk *found;
    while (!(found = find(size))) {
        if (!grow(size)) {
            return NULL;
        }
    }
    unlist(found);
    found->size &= ~IS_FREE;
    return trim(found, size);
}

void free(void *memory) {
    if (memory) {
        release(beyond(memory, -HEADER_SIZE));
    }
}

void *calloc(size_t count, size_t size) {
    void *memory = (uint64_t)count * size <= MAX_SIZE ? malloc(count * size) : NULL;
    return memory ? __builtin_memset(memory, 0, count * size) : NULL;
}

size_t malloc_usable_size(void *memory) {
    return size_of(beyond(memory, -HEADER_SIZE)) - HEADER_SIZE;
}

void *realloc(void *memory, size_t size) {
    if (!memory || size > MAX_SIZE) {
        return malloc(size);
    }
    chunk *self = beyond(memory, -HEADER_SIZE);
    chunk *after = beyond(self, size_of(self));
    size_t wanted = chunk_size_for(size);
    size_t room = size_of(self) + (after->size & IS_FREE ? size_of(after) : 0);
    if (room < wanted && beyond(self, room) == end && grow(wanted - room)) {
        room = size_of(self) + (after->size & IS_FREE ? size_of(after) : 0);
    }
    if (room < wanted) {
        void *moved = malloc(size);
        if (moved) {
            __builtin_memcpy(moved, memory, malloc_usable_size(memory));
            free(memory);
        }
        return moved;
    }
    if (after->size & IS_FREE) {
        unlist(after);
        self->size += size_of(after);
    }
    return trim(self, wanted);
}
