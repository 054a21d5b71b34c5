/* Little-endian integers, each of which compilers turn into one load or store. */
#ifndef CAIRN_ARCHIVE_LITTLE_ENDIAN_H
#define CAIRN_ARCHIVE_LITTLE_ENDIAN_H

#include <stdint.h>
#include <string.h>

static inline uint32_t cairn_load_32(const uint8_t *at) {
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t cairn_load_64(const uint8_t *at) {
    return (uint64_t)cairn_load_32(at + 4) << 32 | cairn_load_32(at);
}

static inline void cairn_store_32(uint8_t *at, uint32_t value) {
    uint8_t bytes[] = {(uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16),
                       (uint8_t)(value >> 24)};
    memcpy(at, bytes, sizeof bytes);
}

static inline void cairn_store_64(uint8_t *at, uint64_t value) {
    cairn_store_32(at, (uint32_t)value);
    cairn_store_32(at + 4, (uint32_t)(value >> 32));
}

#endif
