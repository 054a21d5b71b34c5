/* Allocation through a caller's allocator, with checked sizes. */
#include "base/memory.h"

#include "base/platform.h"

#include <string.h>

/* No object may be larger, or the difference of two pointers into it would overflow. */
#define MAX_ALLOCATION_SIZE ((size_t)PTRDIFF_MAX)
#define MIN_ARRAY_CAPACITY 4

static void *resize(const cairn_allocator *allocator, void *memory, size_t size) {
    if (allocator && allocator->resize) {
        return allocator->resize(allocator->context, memory, size);
    }
    return cairn_platform_resize(memory, size);
}

void *cairn_reallocate(const cairn_allocator *allocator, void *memory, size_t count, size_t size) {
    if (size && count > MAX_ALLOCATION_SIZE / size) {
        return NULL;
    }
    size_t total = count * size;
    return resize(allocator, memory, total ? total : 1);
}

void *cairn_allocate(const cairn_allocator *allocator, size_t count, size_t size) {
    return cairn_reallocate(allocator, NULL, count, size);
}

void *cairn_allocate_zeroed(const cairn_allocator *allocator, size_t count, size_t size) {
    void *memory = cairn_allocate(allocator, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void cairn_deallocate(const cairn_allocator *allocator, void *memory) {
    if (memory) {
        resize(allocator, memory, 0);
    }
}

char *cairn_duplicate(const cairn_allocator *allocator, cairn_bytes text) {
    char *copy = text.size < SIZE_MAX ? cairn_allocate(allocator, text.size + 1, 1) : NULL;
    if (!copy) {
        return NULL;
    }
    if (text.size) {
        memcpy(copy, text.data, text.size);
    }
    copy[text.size] = '\0';
    return copy;
}

bool cairn_array_grow(const cairn_allocator *allocator, void *items, size_t *capacity, size_t count,
                      size_t extra, size_t item_size) {
    if (extra > SIZE_MAX - count) {
        return false;
    }
    size_t wanted = *capacity < MIN_ARRAY_CAPACITY ? MIN_ARRAY_CAPACITY : *capacity * 2;
    if (wanted < count + extra) {
        wanted = count + extra;
    }
    /* The pointer at `items` is not a `void *`, so it may only be reached as bytes. */
    void *memory;
    memcpy((void *)&memory, items, sizeof memory);
    memory = cairn_reallocate(allocator, memory, wanted, item_size);
    if (!memory) {
        return false;
    }
    memcpy(items, (const void *)&memory, sizeof memory);
    *capacity = wanted;
    return true;
}
