/* XXH64, as its specification gives it. */
#include "archive/checksum.h"

#include "archive/little_endian.h"

#define PRIME_1 UINT64_C(0x9e3779b185ebca87)
#define PRIME_2 UINT64_C(0xc2b2ae3d27d4eb4f)
#define PRIME_3 UINT64_C(0x165667b19e3779f9)
#define PRIME_4 UINT64_C(0x85ebca77c2b2ae63)
#define PRIME_5 UINT64_C(0x27d4eb2f165667c5)

enum {
    STRIPE = 32
};

static inline uint64_t rotate(uint64_t value, int bits) {
    return value << bits | value >> (64 - bits);
}

static inline uint64_t absorb(uint64_t lane, uint64_t word) {
    return rotate(lane + word * PRIME_2, 31) * PRIME_1;
}

static inline uint64_t merge(uint64_t hash, uint64_t lane) {
    return (hash ^ absorb(0, lane)) * PRIME_1 + PRIME_4;
}

static uint64_t hash_stripes(uint64_t seed, const uint8_t *data, size_t count) {
    uint64_t a = seed + PRIME_1 + PRIME_2;
    uint64_t b = seed + PRIME_2;
    uint64_t c = seed;
    uint64_t d = seed - PRIME_1;
    for (; count; count--, data += STRIPE) {
        a = absorb(a, cairn_load_64(data));
        b = absorb(b, cairn_load_64(data + 8));
        c = absorb(c, cairn_load_64(data + 16));
        d = absorb(d, cairn_load_64(data + 24));
    }
    uint64_t hash = rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18);
    return merge(merge(merge(merge(hash, a), b), c), d);
}

uint64_t cairn_checksum(uint64_t seed, const uint8_t *data, size_t size) {
    uint64_t hash =
        (size < STRIPE ? seed + PRIME_5 : hash_stripes(seed, data, size / STRIPE)) + size;
    size_t at = size - size % STRIPE;
    for (; size - at >= 8; at += 8) {
        hash = rotate(hash ^ absorb(0, cairn_load_64(data + at)), 27) * PRIME_1 + PRIME_4;
    }
    for (; size - at >= 4; at += 4) {
        hash = rotate(hash ^ cairn_load_32(data + at) * PRIME_1, 23) * PRIME_2 + PRIME_3;
    }
    for (; at < size; at++) {
        hash = rotate(hash ^ data[at] * PRIME_5, 11) * PRIME_1;
    }
    hash = (hash ^ hash >> 33) * PRIME_2;
    hash = (hash ^ hash >> 29) * PRIME_3;
    return hash ^ hash >> 32;
}
