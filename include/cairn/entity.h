/* The entities of the built-in world: their lives, names and places. */
#ifndef CAIRN_ENTITY_H
#define CAIRN_ENTITY_H

#include "cairn/world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The indexes above CAIRN_WILDCARD and below this go only to chosen handles. */
#define CAIRN_FIRST_AUTOMATIC_INDEX 256

/* How far a chosen index may lie beyond all earlier ones. Each that it skips takes some 50 bytes.
 */
#define CAIRN_MAX_INDEX_GAP (1 << 22)

typedef struct cairn_entity_desc {
    size_t struct_size;
    const char *name; /* One name, not a path. Siblings' names differ. */
    cairn_entity parent;
    /* A chosen handle, such as 42. Its index is free, and its generation above any that the index
     * has had, so that dead handles stay dead. Any if zero. */
    cairn_entity handle;
    cairn_id id; /* The next from the world's seed and counter if none. */
    /* It is this peer's own, as is all that is made below it: in no snapshot and no checkpoint, and
     * without effect on the ids, handles and order of the others. */
    bool is_local;
} cairn_entity_desc;

CAIRN_API cairn_status cairn_entity_new(cairn_world *world, const cairn_entity_desc *desc,
                                        cairn_entity *entity);

/* Makes `count` unnamed entities with these parts, all or none. Traits and prefabs act as if
 * each entity got each part in turn. `parent` may be zero, and `entities` NULL. */
CAIRN_API cairn_status cairn_entity_new_many(cairn_world *world, cairn_entity parent,
                                             const cairn_part *parts, size_t part_count,
                                             size_t count, cairn_entity *entities);

/* Removes every part. The name, the parent and the children stay. */
CAIRN_API cairn_status cairn_entity_clear(cairn_world *world, cairn_entity entity);

/* Deletes the entity and all below it, and removes every part that names one of them. Where such
 * a part's action is CAIRN_CLEANUP_DELETE, its holder is deleted in the same way. Where it is
 * CAIRN_CLEANUP_PANIC and the holder would stay, the call fails with CAIRN_ERROR_STATE and deletes
 * nothing. */
CAIRN_API cairn_status cairn_entity_delete(cairn_world *world, cairn_entity entity);

CAIRN_API bool cairn_entity_is_alive(const cairn_world *world, cairn_entity entity);

static inline uint32_t cairn_entity_index(cairn_entity entity) {
    return (uint32_t)entity;
}

/* It goes up each time that the index is used again. */
static inline uint32_t cairn_entity_generation(cairn_entity entity) {
    return (uint32_t)(entity >> 32);
}

/* Where an entity's values are. The table of the entities without parts has no rows. */
typedef struct cairn_location {
    uint64_t table; /* A number that no other table of the world ever has. Zero if it is dead. */
    uint32_t row;
    uint32_t row_count;    /* The rows that the table uses, */
    uint32_t row_capacity; /* and those that it has room for. */
} cairn_location;

CAIRN_API cairn_location cairn_entity_location(const cairn_world *world, cairn_entity entity);

/* These give none, zero or NULL for a dead entity. */
CAIRN_API cairn_id cairn_entity_id(const cairn_world *world, cairn_entity entity);
CAIRN_API cairn_entity cairn_entity_parent(const cairn_world *world, cairn_entity entity);
CAIRN_API const char *cairn_entity_name(const cairn_world *world, cairn_entity entity);

/* Returns how many children there are, and writes as many as fit, in order. */
CAIRN_API size_t cairn_entity_children(const cairn_world *world, cairn_entity parent,
                                       cairn_entity *children, size_t capacity);

/* Both keep the stable id. A NULL name or a zero parent takes the old one away. */
CAIRN_API cairn_status cairn_entity_rename(cairn_world *world, cairn_entity entity,
                                           const char *name);
CAIRN_API cairn_status cairn_entity_reparent(cairn_world *world, cairn_entity entity,
                                             cairn_entity parent);

/* Moves a child in front of its sibling `before`, or to the end if that is zero. */
CAIRN_API cairn_status cairn_entity_reorder(cairn_world *world, cairn_entity entity,
                                            cairn_entity before);

/* The entity with a stable id, such as a diff or a conflict gives, or zero. The first call indexes
 * the ids, so it also gives zero without memory for that, or while a query is split. */
CAIRN_API cairn_entity cairn_entity_find(cairn_world *world, const cairn_id *id);

/* The entity at a path (see cairn/host.h), or zero. */
CAIRN_API cairn_entity cairn_lookup(cairn_world *world, const char *path);

#ifdef __cplusplus
}
#endif

#endif
