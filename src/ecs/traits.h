/* Adding and removing parts, with all that their traits bring about. */
#ifndef CAIRN_ECS_TRAITS_H
#define CAIRN_ECS_TRAITS_H

#include "ecs/row.h"
#include "ecs/type.h"

static inline bool cairn_is_prefab(const cairn_world *world, uint32_t entity) {
    return entity && (cairn_traits_of(world, entity) & CAIRN_TRAIT_PREFAB);
}

static inline bool cairn_is_exclusive(const cairn_world *world, uint32_t relationship) {
    return (cairn_traits_of(world, relationship) & (CAIRN_TRAIT_EXCLUSIVE | CAIRN_TRAIT_SLOT)) ||
           cairn_is_enum(world, relationship);
}

/* True if adding or removing the part is sure to move the entity and do nothing else. */
static inline bool cairn_traits_are_idle(const cairn_world *world, uint32_t entity,
                                         cairn_part_key key) {
    uint32_t first = cairn_key_first(key);
    uint32_t traits = cairn_traits_of(world, first);
    if (first <= CAIRN_WILDCARD || (traits & CAIRN_TRAIT_WITH)) {
        return false;
    }
    if (cairn_key_second(key) && ((traits & (CAIRN_TRAIT_SYMMETRIC | CAIRN_TRAIT_ACYCLIC)) ||
                                  cairn_is_exclusive(world, first))) {
        return false;
    }
    return !(cairn_traits_of(world, entity) & CAIRN_TRAIT_BASES) || !cairn_key_type(world, key);
}

/* Each does all or nothing, and nothing if the entity is as asked already. The key has no mark. */
cairn_status cairn_traits_add(cairn_world *world, uint32_t entity, cairn_part_key key);
cairn_status cairn_traits_remove(cairn_world *world, uint32_t entity, cairn_part_key key);

/* Gives a local entity the tag that keeps it out of the tables of others. */
static inline cairn_status cairn_traits_tag_local(cairn_world *world, uint32_t entity) {
    cairn_part_key key = cairn_key_of(CAIRN_LOCAL, 0);
    return cairn_is_local(world, entity) && !cairn_owns(world, entity, key)
               ? cairn_row_toggle(world, entity, key)
               : CAIRN_OK;
}

/* Gives a new child its tags: it is a prefab if its parent is one. */
static inline cairn_status cairn_traits_adopt(cairn_world *world, uint32_t child) {
    CAIRN_TRY(cairn_traits_tag_local(world, child));
    return cairn_is_prefab(world, cairn_parent_of(world, child))
               ? cairn_traits_add(world, child, cairn_key_of(CAIRN_PREFAB, 0))
               : CAIRN_OK;
}

/* Removes all of an entity's parts, or none. */
cairn_status cairn_traits_clear(cairn_world *world, uint32_t entity);

/* For use while cairn_traits_add is at work. Adds a part that the entity lacks, with a copy of the
 * value that `source` has if that is not zero, and leaves what follows from it for later. A base
 * that is added so is not instantiated. */
cairn_status cairn_traits_apply(cairn_world *world, uint32_t entity, cairn_part_key key,
                                uint32_t source);

/* Refuses a part that no entity may have: a base that makes a cycle, a rule or an action that is
 * none. */
cairn_status cairn_traits_check(cairn_world *world, uint32_t entity, cairn_part_key key);

#endif
