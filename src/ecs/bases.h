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

/* The first base that owns the part, or zero. */
uint32_t cairn_bases_find_owner(const cairn_world *world, uint32_t entity, cairn_part_key key);

/* Whether `base` is a base of the entity, directly or not. */
bool cairn_bases_include(const cairn_world *world, uint32_t entity, uint32_t base);

/* Refuses a new base that is the entity or an instance of it. */
cairn_status cairn_bases_check(cairn_world *world, uint32_t entity, uint32_t base);

#endif
