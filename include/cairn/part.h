/* The parts of an entity in the built-in world: tags, components and pairs.
 *
 * The hooks of a type (see cairn/layout.h) run in the middle of a change, so they must not call the
 * world. Observers may: see cairn/observer.h. */
#ifndef CAIRN_PART_H
#define CAIRN_PART_H

#include "cairn/world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A pair has the type of its relationship, or else of its target, or else no value. Each `_pair`
 * function given a zero target acts as its plain twin. */

/* A new value is constructed, or a copy of the inherited one. Adding what is there does nothing. */
CAIRN_API cairn_status cairn_add(cairn_world *world, cairn_entity entity, cairn_entity component);
CAIRN_API cairn_status cairn_add_pair(cairn_world *world, cairn_entity entity,
                                      cairn_entity relationship, cairn_entity target);

/* Removing what is not there does nothing. A pair may have CAIRN_WILDCARD on either side. */
CAIRN_API cairn_status cairn_remove(cairn_world *world, cairn_entity entity,
                                    cairn_entity component);
CAIRN_API cairn_status cairn_remove_pair(cairn_world *world, cairn_entity entity,
                                         cairn_entity relationship, cairn_entity target);

/* Adds the part if need be, and copies `value` with its strings and vectors. `size` must be the
 * type's. A type's value on its own entity is its singleton. A type that cannot be copied is
 * refused: use cairn_ensure. */
CAIRN_API cairn_status cairn_set(cairn_world *world, cairn_entity entity, cairn_entity component,
                                 const void *value, size_t size);
CAIRN_API cairn_status cairn_set_pair(cairn_world *world, cairn_entity entity,
                                      cairn_entity relationship, cairn_entity target,
                                      const void *value, size_t size);

/* The value, owned or inherited, or NULL. It stays in place until an entity is next created or
 * deleted, or gains or loses a part. A Sparse or DontFragment one stays until it is removed. */
CAIRN_API const void *cairn_get(const cairn_world *world, cairn_entity entity,
                                cairn_entity component);
CAIRN_API const void *cairn_get_pair(const cairn_world *world, cairn_entity entity,
                                     cairn_entity relationship, cairn_entity target);

/* An owned value to write to, or NULL. It counts as changed now, so write before the next root is
 * taken; a Sparse or DontFragment one counts so for as long as it lasts. Observers hear of it only
 * through cairn_modified. */
CAIRN_API void *cairn_get_mutable(cairn_world *world, cairn_entity entity, cairn_entity component);
CAIRN_API void *cairn_get_mutable_pair(cairn_world *world, cairn_entity entity,
                                       cairn_entity relationship, cairn_entity target);

/* The same, after adding the part if need be and running its observers. NULL on failure. */
CAIRN_API void *cairn_ensure(cairn_world *world, cairn_entity entity, cairn_entity component);
CAIRN_API void *cairn_ensure_pair(cairn_world *world, cairn_entity entity,
                                  cairn_entity relationship, cairn_entity target);

/* Says that an owned value was written through a pointer, which then counts as a set. */
CAIRN_API cairn_status cairn_modified(cairn_world *world, cairn_entity entity,
                                      cairn_entity component);
CAIRN_API cairn_status cairn_modified_pair(cairn_world *world, cairn_entity entity,
                                           cairn_entity relationship, cairn_entity target);

/* Returns how many targets the entity owns for a relationship, and writes as many as fit. */
CAIRN_API size_t cairn_targets(const cairn_world *world, cairn_entity entity,
                               cairn_entity relationship, cairn_entity *targets, size_t capacity);

/* Whether the entity owns or inherits the part. A pair may have CAIRN_WILDCARD on either side. */
CAIRN_API bool cairn_has(const cairn_world *world, cairn_entity entity, cairn_entity component);
CAIRN_API bool cairn_has_pair(const cairn_world *world, cairn_entity entity,
                              cairn_entity relationship, cairn_entity target);

/* Has later instances of `prefab` get their own copy of a part, whatever its OnInstantiate trait.
 */
CAIRN_API cairn_status cairn_auto_override(cairn_world *world, cairn_entity prefab,
                                           cairn_part part);

#ifdef __cplusplus
}
#endif

#endif
