/* A reference to one entity's value that never dangles.
 *
 *     cairn_ref target = cairn_ref_to(ship, position);
 *     const Position *p = cairn_ref_get(world, &target);
 *
 * It remembers the value's address and the version of its table. While no row there moves, a use
 * compares that one number; otherwise it looks the entity up again. A ref is plain data that owns
 * nothing, and all zero refers to nothing. It must always be used with the same world. */
#ifndef CAIRN_REF_H
#define CAIRN_REF_H

#include "cairn/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cairn_ref {
    /* The library's. */
    void *value;
    const uint64_t *version;
    uint64_t stamp; /* Twice the version that was seen, plus one if the value has been lent. */

    cairn_entity entity;
    cairn_part part;
} cairn_ref;

/* The entity need not have the part yet. */
static inline cairn_ref cairn_ref_to_pair(cairn_entity entity, cairn_entity relationship,
                                          cairn_entity target) {
    cairn_ref ref = {0, 0, 0, entity, {relationship, target}};
    return ref;
}

static inline cairn_ref cairn_ref_to(cairn_entity entity, cairn_entity component) {
    return cairn_ref_to_pair(entity, component, 0);
}

/* The slow half of cairn_ref_get. */
CAIRN_API const void *cairn_ref_look_up(const cairn_world *world, cairn_ref *ref);

/* What cairn_get would give, and as short-lived: keep the ref, not the pointer. NULL while the
 * entity lacks the part, and once it is dead. An inherited value is looked up each time. */
static inline const void *cairn_ref_get(const cairn_world *world, cairn_ref *ref) {
    if (ref->value && *ref->version == ref->stamp >> 1) {
        return ref->value;
    }
    return cairn_ref_look_up(world, ref);
}

/* What cairn_get_mutable would give. The value counts as changed in the same way. */
CAIRN_API void *cairn_ref_get_mutable(cairn_world *world, cairn_ref *ref);

#ifdef __cplusplus
}
#endif

#endif
