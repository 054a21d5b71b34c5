/* A hash map from the key of a part to a pointer. */
#include "ecs/part_map.h"

#include "base/memory.h"

bool cairn_part_map_reserve(const cairn_allocator *allocator, cairn_part_map *map, size_t extra) {
    if (extra > (1U << 30) - map->count) {
        return false;
    }
    size_t needed = (map->count + extra) * 2;
    size_t old_size = map->slots ? (size_t)map->mask + 1 : 0;
    if (needed <= old_size) {
        return true;
    }
    size_t size = 4;
    while (size < needed) {
        size *= 2;
    }
    cairn_part_map grown = {cairn_allocate_zeroed(allocator, size, sizeof *grown.slots),
                            (uint32_t)(size - 1), 0};
    if (!grown.slots) {
        return false;
    }
    for (size_t i = 0; i < old_size; i++) {
        if (map->slots[i].key) {
            cairn_part_map_add(&grown, map->slots[i].key, map->slots[i].value);
        }
    }
    cairn_deallocate(allocator, map->slots);
    *map = grown;
    return true;
}

void cairn_part_map_add(cairn_part_map *map, cairn_part_key key, void *value) {
    uint32_t at = cairn_part_map_home(map, key);
    while (map->slots[at].key) {
        at = (at + 1) & map->mask;
    }
    map->slots[at] = (cairn_part_map_slot){key, value};
    map->count++;
}

void cairn_part_map_remove(cairn_part_map *map, cairn_part_key key) {
    uint32_t hole = cairn_part_map_position(map, key);
    /* Later keys of the run move back, so that no search ends early at the hole. */
    for (uint32_t at = (hole + 1) & map->mask; map->slots[at].key; at = (at + 1) & map->mask) {
        uint32_t home = cairn_part_map_home(map, map->slots[at].key);
        if (((at - home) & map->mask) >= ((at - hole) & map->mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole] = (cairn_part_map_slot){0};
    map->count--;
}
