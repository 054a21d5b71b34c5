/* Quick hashes for in-memory indexes. Their values never reach a file or decide an order. */
#ifndef CAIRN_BASE_HASH_H
#define CAIRN_BASE_HASH_H

#include "cairn/core.h"

#include <string.h>

static inline uint64_t cairn_hash_mix(uint64_t value) {
    value = (value ^ value >> 32) * 0x9e3779b97f4a7c15U;
    return value ^ value >> 29;
}

static inline uint32_t cairn_hash_integer(uint64_t value) {
    return (uint32_t)(cairn_hash_mix(value) * 0xd6e8feb86659fd93U >> 32);
}

static inline uint32_t cairn_hash_pair(uint64_t first, uint64_t second) {
    return cairn_hash_integer(cairn_hash_mix(first) ^ second);
}

static inline uint32_t cairn_hash_id(const cairn_id *id) {
    uint64_t halves[2];
    memcpy(halves, id, sizeof halves);
    return cairn_hash_pair(halves[0], halves[1]);
}

uint32_t cairn_hash_bytes(uint64_t seed, cairn_bytes bytes);

#endif
