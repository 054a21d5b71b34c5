/* A quick hash of bytes, for in-memory indexes. */
#include "base/hash.h"

static uint64_t load_word(const uint8_t *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static uint64_t load_half_word(const uint8_t *at) {
    uint32_t half;
    memcpy(&half, at, sizeof half);
    return half;
}

/* A word that holds the last eight bytes, or all of fewer. Loads overlap to avoid a loop. */
static uint64_t load_tail(cairn_bytes bytes) {
    const uint8_t *data = bytes.data;
    size_t size = bytes.size;
    if (size >= 8) {
        return load_word(data + size - 8);
    }
    if (size >= 4) {
        return load_half_word(data) << 32 | load_half_word(data + size - 4);
    }
    return size ? (uint64_t)data[0] << 16 | (uint64_t)data[size / 2] << 8 | data[size - 1] : 0;
}

uint32_t cairn_hash_bytes(uint64_t seed, cairn_bytes bytes) {
    uint64_t state = cairn_hash_mix(cairn_hash_mix(seed) + bytes.size);
    for (size_t at = 0; bytes.size - at > 8; at += 8) {
        state = cairn_hash_mix(state ^ load_word(bytes.data + at));
    }
    return cairn_hash_integer(state ^ load_tail(bytes));
}
