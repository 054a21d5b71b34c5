/* Sorting numbered items, and comparing sorted lists. */
#ifndef CAIRN_BASE_SORT_H
#define CAIRN_BASE_SORT_H

#include "cairn/core.h"

/* The key need only last until the next call. */
typedef cairn_bytes cairn_sort_key_fn(void *context, uint32_t item);

/* A stable sort into byte order, in time linear in the keys. False when there is no memory. */
bool cairn_sort_by_key(const cairn_allocator *allocator, uint32_t *items, size_t count,
                       cairn_sort_key_fn *key_of, void *context);

/* The same for the numbers below `count`, which it puts in `items`. */
bool cairn_sort_numbers_by_key(const cairn_allocator *allocator, uint32_t *items, size_t count,
                               cairn_sort_key_fn *key_of, void *context);

/* Lists the numbers below `count` in `items` by their groups, which are below `group_count`. Group
 * g is then `items[starts[g]]` up to `items[starts[g + 1]]`, so `starts` has one entry more. The
 * group of number n is at `groups`, `n * stride` bytes on. */
void cairn_sort_into_groups(const uint32_t *groups, size_t stride, size_t count, uint32_t *items,
                            uint32_t *starts, size_t group_count);

/* How many numbers two ascending lists have in common. Each entry matches at most one other. */
static inline size_t cairn_count_shared(const uint64_t *a, size_t a_count, const uint64_t *b,
                                        size_t b_count) {
    size_t shared = 0;
    for (size_t i = 0, k = 0; i < a_count && k < b_count;) {
        uint64_t left = a[i];
        uint64_t right = b[k];
        shared += left == right;
        i += left <= right;
        k += right <= left;
    }
    return shared;
}

#endif
