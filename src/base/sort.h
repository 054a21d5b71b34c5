/* Sorting numbered items by keys that are byte strings. */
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

#endif
