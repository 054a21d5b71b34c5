/* A set of entities in the order of joining. */
#include "ecs/entity_set.h"

#include "base/hash.h"
#include "ecs/failure.h"

static uint32_t hash_of(uint32_t entity) {
    return (uint32_t)cairn_hash_mix(entity);
}

bool cairn_entity_set_has(const cairn_entity_set *set, uint32_t entity) {
    cairn_index_search search = cairn_index_find(&set->index, hash_of(entity));
    for (uint32_t member = 0; cairn_index_next(&set->index, &search, &member);) {
        if (member == entity) {
            return true;
        }
    }
    return false;
}

cairn_status cairn_entity_set_add(cairn_world *world, cairn_entity_set *set, uint32_t entity) {
    if (cairn_entity_set_has(set, entity)) {
        return CAIRN_OK;
    }
    if (!CAIRN_RESERVE(&world->allocator, &set->members, 1) ||
        !cairn_index_add(&world->allocator, &set->index, hash_of(entity), entity)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    set->members.items[set->members.count++] = entity;
    return CAIRN_OK;
}

void cairn_entity_set_free(cairn_world *world, cairn_entity_set *set) {
    cairn_deallocate(&world->allocator, set->members.items);
    cairn_index_free(&world->allocator, &set->index);
}
