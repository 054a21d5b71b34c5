/* Goes a tile at a time, four planes of some hundred values, in loops that compilers vectorise. */
#include "archive/planes.h"

#include "archive/little_endian.h"
#include "base/memory.h"

enum {
    TILE = 256,
    WORD = sizeof(uint32_t)
};

static void split_words(const uint8_t *values, size_t width, uint8_t *planes, size_t count) {
    uint32_t words[TILE];
    uint8_t bytes[WORD][TILE];
    for (size_t i = 0; i < TILE; i++) {
        words[i] = cairn_load_32(values + i * width);
    }
    for (size_t i = 0; i < TILE; i++) {
        bytes[0][i] = (uint8_t)words[i];
        bytes[1][i] = (uint8_t)(words[i] >> 8);
        bytes[2][i] = (uint8_t)(words[i] >> 16);
        bytes[3][i] = (uint8_t)(words[i] >> 24);
    }
    for (size_t plane = 0; plane < WORD; plane++) {
        memcpy(planes + plane * count, bytes[plane], TILE);
    }
}

static void join_words(const uint8_t *planes, size_t count, uint8_t *values, size_t width) {
    uint32_t words[TILE];
    for (size_t i = 0; i < TILE; i++) {
        words[i] = (uint32_t)planes[i] | (uint32_t)planes[count + i] << 8 |
                   (uint32_t)planes[2 * count + i] << 16 | (uint32_t)planes[3 * count + i] << 24;
    }
    for (size_t i = 0; i < TILE; i++) {
        cairn_store_32(values + i * width, words[i]);
    }
}

void cairn_planes_split(const uint8_t *values, size_t width, size_t count, uint8_t *planes) {
    for (size_t first = 0; first < count; first += TILE) {
        size_t end = cairn_smaller(first + TILE, count);
        size_t plane = 0;
        for (; end - first == TILE && width - plane >= WORD; plane += WORD) {
            split_words(values + first * width + plane, width, planes + plane * count + first,
                        count);
        }
        for (; plane < width; plane++) {
            for (size_t i = first; i < end; i++) {
                planes[plane * count + i] = values[i * width + plane];
            }
        }
    }
}

void cairn_planes_join(const uint8_t *planes, size_t width, size_t count, uint8_t *values) {
    for (size_t first = 0; first < count; first += TILE) {
        size_t end = cairn_smaller(first + TILE, count);
        size_t plane = 0;
        for (; end - first == TILE && width - plane >= WORD; plane += WORD) {
            join_words(planes + plane * count + first, count, values + first * width + plane,
                       width);
        }
        for (; plane < width; plane++) {
            for (size_t i = first; i < end; i++) {
                values[i * width + plane] = planes[plane * count + i];
            }
        }
    }
}
