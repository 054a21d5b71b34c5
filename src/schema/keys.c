/* Sorted tables of names or numbers, which take O(n log n) to build whatever the input. */
#include "schema/keys.h"

#include "base/bytes.h"

static inline int compare(const cairn_key *a, const cairn_key *b) {
    if (a->number != b->number) {
        return a->number < b->number ? -1 : 1;
    }
    return cairn_bytes_compare(a->bytes, b->bytes);
}

static bool precedes(const cairn_key *a, const cairn_key *b) {
    int order = compare(a, b);
    return order ? order < 0 : a->item < b->item;
}

static bool is_sorted(const cairn_key *keys, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (precedes(&keys[i], &keys[i - 1])) {
            return false;
        }
    }
    return true;
}

/* Puts `key` into the heap, whose place `hole` is vacant. */
static void sift_down(cairn_key *heap, size_t count, size_t hole, cairn_key key) {
    for (size_t child = 2 * hole + 1; child < count; child = 2 * hole + 1) {
        child += child + 1 < count && precedes(&heap[child], &heap[child + 1]);
        if (!precedes(&key, &heap[child])) {
            break;
        }
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = key;
}

void cairn_keys_sort(cairn_key *keys, size_t count) {
    if (is_sorted(keys, count)) {
        return;
    }
    for (size_t parent = count / 2; parent-- > 0;) {
        sift_down(keys, count, parent, keys[parent]);
    }
    for (size_t last = count - 1; last > 0; last--) {
        cairn_key displaced = keys[last];
        keys[last] = keys[0];
        sift_down(keys, last, 0, displaced);
    }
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
