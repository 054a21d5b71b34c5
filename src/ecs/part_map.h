/* A hash map from the key of a part to a pointer. */
#ifndef CAIRN_ECS_PART_MAP_H
#define CAIRN_ECS_PART_MAP_H

#include "base/compiler.h"
#include "cairn/host.h"

/* A part and a mark in one number, which is never zero: the mark, then the indexes of the two
 * entities. In sorted order the pairs of one relationship are therefore next to each other. */
typedef uint64_t cairn_part_key;

#define CAIRN_MAX_ENTITY_INDEX 0x7fffffffU

static inline cairn_part_key cairn_key_of(uint32_t first, uint32_t second) {
    return (uint64_t)first << 31 | second;
}

static inline cairn_part_key cairn_key_with_mark(cairn_part_key key, cairn_mark mark) {
    return (key & UINT64_MAX >> 2) | (uint64_t)mark << 62;
}

static inline uint32_t cairn_key_first(cairn_part_key key) {
    return (uint32_t)(key >> 31) & CAIRN_MAX_ENTITY_INDEX;
}

static inline uint32_t cairn_key_second(cairn_part_key key) {
    return (uint32_t)key & CAIRN_MAX_ENTITY_INDEX;
}

static inline cairn_mark cairn_key_mark(cairn_part_key key) {
    return (cairn_mark)(key >> 62);
}

typedef struct cairn_part_map_slot {
    cairn_part_key key;
    void *value;
} cairn_part_map_slot;

/* Open addressing with linear probing, at most half full. All zero is empty. */
typedef struct cairn_part_map {
    cairn_part_map_slot *slots;
    uint32_t mask;
    uint32_t count;
} cairn_part_map;

static inline uint32_t cairn_part_map_home(const cairn_part_map *map, cairn_part_key key) {
    return (uint32_t)((key ^ key >> 31) * 0x9e3779b97f4a7c15U >> 32) & map->mask;
}

/* Of a key that is there. */
static inline uint32_t cairn_part_map_position(const cairn_part_map *map, cairn_part_key key) {
    uint32_t at = cairn_part_map_home(map, key);
    while (map->slots[at].key != key) {
        at = (at + 1) & map->mask;
    }
    return at;
}

/* NULL if the key is not there. */
static inline void *cairn_part_map_get(const cairn_part_map *map, cairn_part_key key) {
    if (!map->slots) {
        return NULL;
    }
    for (uint32_t at = cairn_part_map_home(map, key);; at = (at + 1) & map->mask) {
        if (CAIRN_LIKELY(map->slots[at].key == key)) {
            return map->slots[at].value;
        }
        if (!map->slots[at].key) {
            return NULL;
        }
    }
}

/* Makes room for `extra` more keys. False when there is no memory. */
bool cairn_part_map_reserve(const cairn_allocator *allocator, cairn_part_map *map, size_t extra);

/* Adds a new key, for which there is room. */
void cairn_part_map_add(cairn_part_map *map, cairn_part_key key, void *value);

/* Removes a key that is there. */
void cairn_part_map_remove(cairn_part_map *map, cairn_part_key key);

#endif
