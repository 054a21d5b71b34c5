/* Sorted tables of names or numbers, which take O(n log n) to build whatever the input. */
#ifndef CAIRN_SCHEMA_KEYS_H
#define CAIRN_SCHEMA_KEYS_H

#include "cairn/core.h"

/* Stands for an item that lives elsewhere. */
typedef struct cairn_key {
    uint64_t number;
    cairn_bytes bytes;
    size_t item;
} cairn_key;

/* A name in the order of DAG-CBOR's map keys. */
static inline cairn_key cairn_key_of_name(cairn_bytes name, size_t item) {
    return (cairn_key){name.size, name, item};
}

/* Sorts by `number`, then `bytes`, then `item`. */
void cairn_keys_sort(cairn_key *keys, size_t count);

/* The first of the sorted keys that differs from the one before it only in `item`, or NULL. */
const cairn_key *cairn_keys_find_repeat(const cairn_key *keys, size_t count);

/* The first of the sorted keys that differs from `wanted` only in `item`, or NULL. */
const cairn_key *cairn_keys_find(const cairn_key *keys, size_t count, cairn_key wanted);

#endif
