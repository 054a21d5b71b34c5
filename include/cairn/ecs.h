/* The built-in world: an archetype ECS with names, hierarchy, pairs and prefabs.
 *
 * So that game code stays short, calls on a world take no `cairn_error`. The world keeps the
 * details of its last failure, which cairn_world_error returns. */
#ifndef CAIRN_ECS_H
#define CAIRN_ECS_H

#include "cairn/host.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cairn_world cairn_world;

/* Entities that every world has, under the same handles. cairn_lookup finds the others. */
enum {
    CAIRN_PREFAB = 1, /* A tag: the entity is a pattern for others. Its children get it too. */
    CAIRN_IS_A,       /* (IsA, base): the entity is an instance of `base`. */
    CAIRN_SLOT_OF,    /* (SlotOf, prefab): instances get a pair to their copy of this child. */
    CAIRN_DISABLED,   /* A tag: the entity is out of play. */
    CAIRN_MODULE,     /* A tag: the entity is a namespace. */
    CAIRN_ORDERED_CHILDREN, /* A tag: the order of the entity's children is content. */

    /* Traits, which go on a tag, type or relationship. */
    CAIRN_EXCLUSIVE,      /* A new target replaces the old one. */
    CAIRN_SYMMETRIC,      /* Adding (R, b) to a adds (R, a) to b. */
    CAIRN_WITH,           /* (With, other): adding this adds `other`. */
    CAIRN_PAIR_IS_TAG,    /* Its pairs never have values. */
    CAIRN_ON_INSTANTIATE, /* (OnInstantiate, one of the next three) */
    CAIRN_OVERRIDE,       /* Instances get a copy. The default. */
    CAIRN_INHERIT,        /* Instances read the base's. */
    CAIRN_DONT_INHERIT,   /* Instances do not have it. */

    /* (Merge, rule) and (Sync, mode), on a type or its member, are part of the layout. */
    CAIRN_MERGE,
    CAIRN_KEEP_BOTH,
    CAIRN_LAST_WRITER,
    CAIRN_COUNTER,
    CAIRN_ADD_WINS,
    CAIRN_TEXT,
    CAIRN_SYNC,
    CAIRN_SYNCED,
    CAIRN_LATEST_ONLY,
    CAIRN_EPHEMERAL
};

#define CAIRN_MAX_BASES 1024 /* A new base and all of its own bases, direct or not. */

/* ---- Worlds ---- */

typedef struct cairn_world_desc {
    size_t struct_size;
    cairn_allocator allocator;
    /* The first half of each stable id that the world hands out. Random if zero. Two worlds whose
     * entities may ever meet need different seeds, unless they run in lockstep. */
    uint64_t id_seed;
} cairn_world_desc;

CAIRN_API cairn_status cairn_world_new(const cairn_world_desc *desc, cairn_world **world,
                                       cairn_error *error);
CAIRN_API void cairn_world_free(cairn_world *world);

/* Why the last failed call on the world failed. */
CAIRN_API const cairn_error *cairn_world_error(const cairn_world *world);

/* The world as the snapshot functions take it. It lives as long as the world. */
CAIRN_API const cairn_host *cairn_world_host(cairn_world *world);

/* Makes every entity so far CAIRN_ORIGIN_OUTSIDE: call it after the scripts that supply types. An
 * entity becomes content again when a script declares it or it is given a singleton value. */
CAIRN_API cairn_status cairn_world_end_prelude(cairn_world *world);

/* ---- Types ---- */

/* Makes the type at `layout->path`, with any missing parents and nested types, and a child for each
 * member or constant. They are CAIRN_ORIGIN_OUTSIDE. Registering the same layout again, or one that
 * a script has declared, finds the type; a different one is refused. */
CAIRN_API cairn_status cairn_type_register(cairn_world *world, const cairn_layout *layout,
                                           cairn_entity *type);

/* NULL unless the entity is a type. */
CAIRN_API const cairn_layout *cairn_type_layout(const cairn_world *world, cairn_entity type);

/* ---- Entities ---- */

typedef struct cairn_entity_desc {
    size_t struct_size;
    const char *name; /* One name, not a path. Siblings' names differ. */
    cairn_entity parent;
    cairn_id id; /* The next from the world's seed and counter if none. */
} cairn_entity_desc;

CAIRN_API cairn_status cairn_entity_new(cairn_world *world, const cairn_entity_desc *desc,
                                        cairn_entity *entity);

/* Deletes the entity and all below it, and removes every part that names one of them. */
CAIRN_API cairn_status cairn_entity_delete(cairn_world *world, cairn_entity entity);

CAIRN_API bool cairn_entity_is_alive(const cairn_world *world, cairn_entity entity);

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

/* The entity at a path (see cairn/host.h), or zero. */
CAIRN_API cairn_entity cairn_lookup(cairn_world *world, const char *path);

/* ---- Parts ----
 *
 * A pair has the type of its relationship, or else of its target, or else no value. Each `_pair`
 * function given a zero target acts as its plain twin. */

/* A new value is zero, or a copy of the inherited one. Adding what is there does nothing. */
CAIRN_API cairn_status cairn_add(cairn_world *world, cairn_entity entity, cairn_entity component);
CAIRN_API cairn_status cairn_add_pair(cairn_world *world, cairn_entity entity,
                                      cairn_entity relationship, cairn_entity target);

/* Removing what is not there does nothing. */
CAIRN_API cairn_status cairn_remove(cairn_world *world, cairn_entity entity,
                                    cairn_entity component);
CAIRN_API cairn_status cairn_remove_pair(cairn_world *world, cairn_entity entity,
                                         cairn_entity relationship, cairn_entity target);

/* Adds the part if need be, and copies `value` with its strings and vectors. `size` must be the
 * type's. A type's value on its own entity is its singleton. */
CAIRN_API cairn_status cairn_set(cairn_world *world, cairn_entity entity, cairn_entity component,
                                 const void *value, size_t size);
CAIRN_API cairn_status cairn_set_pair(cairn_world *world, cairn_entity entity,
                                      cairn_entity relationship, cairn_entity target,
                                      const void *value, size_t size);

/* The value, owned or inherited, or NULL. It stays in place until an entity is next created or
 * deleted, or gains or loses a part. */
CAIRN_API const void *cairn_get(const cairn_world *world, cairn_entity entity,
                                cairn_entity component);
CAIRN_API const void *cairn_get_pair(const cairn_world *world, cairn_entity entity,
                                     cairn_entity relationship, cairn_entity target);

/* Whether the entity owns or inherits the part. */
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
