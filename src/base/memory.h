/* Allocation through a caller's allocator, with checked sizes. A NULL allocator is the default. */
#ifndef CAIRN_BASE_MEMORY_H
#define CAIRN_BASE_MEMORY_H

#include "base/compiler.h"
#include "cairn/core.h"

/* Each returns NULL only when there is no memory or `count * size` overflows; a request for zero
 * bytes succeeds. A failed cairn_reallocate leaves `memory` as it was. */
void *cairn_allocate(const cairn_allocator *allocator, size_t count, size_t size);
void *cairn_allocate_zeroed(const cairn_allocator *allocator, size_t count, size_t size);
void *cairn_reallocate(const cairn_allocator *allocator, void *memory, size_t count, size_t size);
void cairn_deallocate(const cairn_allocator *allocator, void *memory);

/* A copy of `text` with a terminator. */
char *cairn_duplicate(const cairn_allocator *allocator, cairn_bytes text);

static inline size_t cairn_smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* An array that grows. All zero is empty. */
#define CAIRN_ARRAY(type)                                                                          \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Grows the array whose pointer is at `items` to hold `count + extra`, at least doubling it. */
bool cairn_array_grow(const cairn_allocator *allocator, void *items, size_t *capacity, size_t count,
                      size_t extra, size_t item_size);

/* Makes room for `extra` more items. False when there is no memory. */
#define CAIRN_RESERVE(allocator, array, extra)                                                     \
    (CAIRN_LIKELY((array)->capacity - (array)->count >= (size_t)(extra)) ||                        \
     cairn_array_grow((allocator), &(array)->items, &(array)->capacity, (array)->count, (extra),   \
                      sizeof *(array)->items))

/* Appends a value. False when there is no memory. */
#define CAIRN_PUSH(allocator, array, ...)                                                          \
    (CAIRN_RESERVE(allocator, array, 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

#endif
