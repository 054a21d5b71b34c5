/* The built-in world, with its types.
 *
 * So that game code stays short, calls on a world take no `cairn_error`. The world keeps the
 * details of its last failure, which cairn_world_error returns. */
#ifndef CAIRN_WORLD_H
#define CAIRN_WORLD_H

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
    CAIRN_EPHEMERAL,

    CAIRN_LOCAL, /* A tag that local entities have for life, and no others: see cairn_entity_desc.
                  */

    /* Storage traits, which go on a type or tag before any entity has it. */
    CAIRN_SPARSE,        /* Each value keeps its address until it is removed. */
    CAIRN_DONT_FRAGMENT, /* The same, and adding or removing it changes no entity's table. */

    CAIRN_ACYCLIC,          /* A trait: a pair that would close a cycle is refused. */
    CAIRN_ON_DELETE,        /* (OnDelete, action): for the entities that have a deleted part. */
    CAIRN_ON_DELETE_TARGET, /* (OnDeleteTarget, action): for those whose pair's target is deleted.
                             */
    CAIRN_CLEANUP_REMOVE,   /* They lose the part. The default. */
    CAIRN_CLEANUP_DELETE,   /* They are deleted too. */
    CAIRN_CLEANUP_PANIC,    /* The delete is refused. */

    CAIRN_WILDCARD /* Stands for any entity on either side of a pair, where a function says so. */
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
 * entity becomes content again when a script declares it, and a type while it has a singleton. */
CAIRN_API cairn_status cairn_world_end_prelude(cairn_world *world);

/* ---- Types ---- */

/* Makes the type at `layout->path`, with any missing parents and nested types, and a child for each
 * member or constant. They are CAIRN_ORIGIN_OUTSIDE. Registering the same layout again, or one that
 * a script or a restore has declared, finds the type and gives it the validators and hooks that it
 * lacks; a different one is refused, and so is a `construct` hook for values that exist. */
CAIRN_API cairn_status cairn_type_register(cairn_world *world, const cairn_layout *layout,
                                           cairn_entity *type);

/* For a layout that never moves or changes, such as those of cairn/describe.h: the world remembers
 * its address, so both are quick. The first registers it if need be. Both give zero for none.
 * A layout with a path and no kind stands for the entity at that path, as a tag. */
CAIRN_API cairn_entity cairn_type_for(cairn_world *world, const cairn_layout *layout);
CAIRN_API cairn_entity cairn_type_find(const cairn_world *world, const cairn_layout *layout);

/* Has the values of a type, which is one integer or 16 bytes of them, be their entities' stable
 * ids. cairn_set and cairn_modified then change the id, and refuse one that is taken; zero changes
 * none. The type becomes Ephemeral, and a restore fills it in wherever a value can stand for the
 * id. */
CAIRN_API cairn_status cairn_world_use_id_component(cairn_world *world, cairn_entity type);

/* NULL unless the entity is a type. */
CAIRN_API const cairn_layout *cairn_type_layout(const cairn_world *world, cairn_entity type);

#ifdef __cplusplus
}
#endif

#endif
