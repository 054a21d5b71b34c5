/* Deciding which entity of a script's last run each one of its next run is. */
#ifndef CAIRN_SCRIPT_MANAGED_PAIRING_H
#define CAIRN_SCRIPT_MANAGED_PAIRING_H

#include "base/arena.h"
#include "cairn/ecs.h"

/* An entity as it was at one moment, to be compared when the world has moved on. */
typedef struct cairn_portrait {
    cairn_entity entity; /* Zero if it was dead, and then it is never paired. */
    cairn_entity parent;
    cairn_id id;
    const char *name;
    uint32_t depth;
    uint64_t outline;         /* A hash of its name or, without one, of which parts it has. */
    const uint64_t *features; /* Without a name: hashes of its parts, members and descendants. */
    size_t feature_count;
    struct cairn_portrait *partner;
} cairn_portrait;

typedef struct cairn_gallery {
    cairn_portrait *items;
    size_t count;
} cairn_gallery;

cairn_status cairn_portrait_take(cairn_world *world, cairn_arena *arena, cairn_entity entity,
                                 cairn_portrait *portrait, cairn_error *error);

/* Sets `partner` on both sides: by id, then among the children of partners by name or likeness.
 * False when there is no memory. */
bool cairn_portraits_pair(const cairn_allocator *allocator, cairn_gallery before,
                          cairn_gallery after);

#endif
