/* Comparing borrowed bytes and ids. */
#ifndef CAIRN_BASE_BYTES_H
#define CAIRN_BASE_BYTES_H

#include "cairn/core.h"

#include <string.h>

static inline cairn_bytes cairn_bytes_at(const void *data, size_t size) {
    return (cairn_bytes){data, size};
}

/* The bytes of a C string. NULL has none. */
static inline cairn_bytes cairn_text(const char *text) {
    return cairn_bytes_at(text, text ? strlen(text) : 0);
}

static inline bool cairn_bytes_equal(cairn_bytes a, cairn_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* Byte order, in which a prefix comes first. */
static inline int cairn_bytes_compare(cairn_bytes a, cairn_bytes b) {
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Compilers turn this into one load and a byte swap. */
static inline uint64_t cairn_load_big_endian(const uint8_t *at) {
    return (uint64_t)at[0] << 56 | (uint64_t)at[1] << 48 | (uint64_t)at[2] << 40 |
           (uint64_t)at[3] << 32 | (uint64_t)at[4] << 24 | (uint64_t)at[5] << 16 |
           (uint64_t)at[6] << 8 | (uint64_t)at[7];
}

static inline void cairn_store_big_endian(uint8_t *at, uint64_t value) {
    uint8_t bytes[8] = {(uint8_t)(value >> 56), (uint8_t)(value >> 48), (uint8_t)(value >> 40),
                        (uint8_t)(value >> 32), (uint8_t)(value >> 24), (uint8_t)(value >> 16),
                        (uint8_t)(value >> 8),  (uint8_t)value};
    memcpy(at, bytes, sizeof bytes);
}

static inline bool cairn_id_equal(const cairn_id *a, const cairn_id *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static inline int cairn_id_compare(const cairn_id *a, const cairn_id *b) {
    return memcmp(a, b, sizeof *a);
}

static inline bool cairn_id_is_none(const cairn_id *id) {
    return cairn_id_equal(id, &(cairn_id){{0}});
}

#endif
