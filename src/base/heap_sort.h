/* Sorting an array in place, for callers that must not fail: qsort may allocate by itself. */
#ifndef CAIRN_BASE_HEAP_SORT_H
#define CAIRN_BASE_HEAP_SORT_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* These are inlined, so that each caller gets a sort for its own size and order. */
typedef struct cairn_heap_order {
    size_t size;
    bool (*precedes)(const void *a, const void *b);
    void *spare; /* Room for one item. */
} cairn_heap_order;

/* Puts the spare item into the heap, whose place `hole` is vacant. */
CAIRN_INLINE void cairn_heap_sift(cairn_heap_order order, uint8_t *heap, size_t count,
                                  size_t hole) {
    for (size_t child; (child = (2 * hole) + 1) < count; hole = child) {
        const uint8_t *left = heap + (child * order.size);
        child += child + 1 < count && order.precedes(left, left + order.size);
        if (!order.precedes(order.spare, heap + (child * order.size))) {
            break;
        }
        memcpy(heap + (hole * order.size), heap + (child * order.size), order.size);
    }
    memcpy(heap + (hole * order.size), order.spare, order.size);
}

/* It is not stable. Items that are in order already take linear time. */
CAIRN_INLINE void cairn_heap_sort(cairn_heap_order order, void *items, size_t count) {
    uint8_t *heap = items;
    size_t sorted = 1;
    while (sorted < count &&
           !order.precedes(heap + (sorted * order.size), heap + ((sorted - 1) * order.size))) {
        sorted++;
    }
    if (sorted >= count) {
        return;
    }
    for (size_t parent = count / 2; parent-- > 0;) {
        memcpy(order.spare, heap + (parent * order.size), order.size);
        cairn_heap_sift(order, heap, count, parent);
    }
    for (size_t last = count - 1; last > 0; last--) {
        memcpy(order.spare, heap + (last * order.size), order.size);
        memcpy(heap + (last * order.size), heap, order.size);
        cairn_heap_sift(order, heap, last, 0);
    }
}

#endif
