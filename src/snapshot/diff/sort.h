/* Sorting an array in place with base/sort.h. */
#ifndef CAIRN_SNAPSHOT_DIFF_SORT_H
#define CAIRN_SNAPSHOT_DIFF_SORT_H

#include "base/bytes.h"

/* Room for a key that an item does not hold as it is: at most a byte and two ids. */
typedef struct cairn_diff_key {
    uint8_t bytes[1 + 2 * sizeof(cairn_id)];
} cairn_diff_key;

typedef cairn_bytes cairn_diff_sort_key_fn(const void *item, cairn_diff_key *room);

/* A stable sort into the byte order of the keys. Items that are in order already cost no memory. */
cairn_status cairn_diff_sort(const cairn_allocator *allocator, void *items, size_t count,
                             size_t size, cairn_diff_sort_key_fn *key_of, cairn_error *error);

/* Sorts a CAIRN_ARRAY. */
#define CAIRN_DIFF_SORT(run, array, key_of)                                                        \
    cairn_diff_sort(&(run)->allocator, (void *)(array)->items, (array)->count,                     \
                    sizeof *(array)->items, (key_of), (run)->error)

static inline cairn_bytes cairn_diff_number_key(uint64_t number, cairn_diff_key *room) {
    cairn_store_big_endian(room->bytes, number);
    return cairn_bytes_at(room->bytes, sizeof number);
}

#endif
