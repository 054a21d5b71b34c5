/* Sorted tables of names or numbers, which take O(n log n) to build whatever the input. */
#include "schema/keys.h"

#include "base/bytes.h"
#include "base/heap_sort.h"

static inline int compare(const cairn_key *a, const cairn_key *b) {
    if (a->number != b->number) {
        return a->number < b->number ? -1 : 1;
    }
    return cairn_bytes_compare(a->bytes, b->bytes);
}

static inline bool precedes(const void *first, const void *second) {
    const cairn_key *a = first;
    const cairn_key *b = second;
    int order = compare(a, b);
    return order ? order < 0 : a->item < b->item;
}

void cairn_keys_sort(cairn_key *keys, size_t count) {
    cairn_key spare;
    cairn_heap_sort((cairn_heap_order){sizeof spare, precedes, &spare}, keys, count);
}

const cairn_key *cairn_keys_find_repeat(const cairn_key *keys, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (compare(&keys[i - 1], &keys[i]) == 0) {
            return &keys[i];
        }
    }
    return NULL;
}

const cairn_key *cairn_keys_find(const cairn_key *keys, size_t count, cairn_key wanted) {
    const cairn_key *found = NULL;
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = compare(&keys[middle], &wanted);
        if (order < 0) {
            low = middle + 1;
        } else {
            high = middle;
            found = order == 0 ? &keys[middle] : NULL;
        }
    }
    return found;
}
