/* Searching what an entity is an instance of.
 *
 * Bases are taken breadth first, each entity's own in order of their stable ids, and each once. So
 * the base that supplies a value depends on content alone. */
#ifndef CAIRN_ECS_BASES_H
#define CAIRN_ECS_BASES_H

#include "ecs/table.h"

/* Chains all bases of an entity through their details, which needs no memory, and returns the first
 * or zero. The chain lasts until the next call of any function here. */
uint32_t cairn_bases_chain(const cairn_world *world, uint32_t entity);

static inline uint32_t cairn_bases_next(const cairn_world *world, uint32_t base) {
    return cairn_detail_of(world, base)->next_base;
}

/* The first base that owns the part, or zero. For a key with a wildcard, it owns one that fits and
 * that instances inherit. While threads are reading this writes nothing, and past the first entity
 * with several bases it searches only CAIRN_MAX_BASES of them. */
uint32_t cairn_bases_find_owner(const cairn_world *world, uint32_t entity, cairn_part_key key);

/* Whether `base` is a base of the entity, directly or not. */
bool cairn_bases_include(const cairn_world *world, uint32_t entity, uint32_t base);

/* Refuses a new base that is the entity or an instance of it. */
cairn_status cairn_bases_check(cairn_world *world, uint32_t entity, uint32_t base);

static inline bool cairn_is_inherited(const cairn_world *world, cairn_part_key key) {
    uint32_t first = cairn_key_first(key);
    return first == CAIRN_IS_A || (cairn_traits_of(world, first) & CAIRN_TRAIT_INHERIT);
}

#endif
