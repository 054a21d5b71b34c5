/* The difference between two roots as a value, to apply, invert, compose or send. docs/diffs.md
 * gives the rules and the bytes. */
#ifndef CAIRN_PATCH_H
#define CAIRN_PATCH_H

#include "cairn/diff.h"
#include "cairn/snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CAIRN_MAX_PATCH_SIZE (2047U << 20)

/* It never changes, and needs neither a store nor the bytes that it was read from. Two roots have
 * one patch, with the same bytes however it was arrived at. */
typedef struct cairn_patch cairn_patch;

/* Reads only the blocks that differ. What is made from a patch has that patch's allocator. */
CAIRN_API cairn_status cairn_patch_new(const cairn_store *store, const cairn_cid *before,
                                       const cairn_cid *after, const cairn_allocator *allocator,
                                       cairn_patch **patch, cairn_error *error);

/* Checks and copies what cairn_patch_bytes gave. */
CAIRN_API cairn_status cairn_patch_open(cairn_bytes bytes, const cairn_allocator *allocator,
                                        cairn_patch **patch, cairn_error *error);

CAIRN_API void cairn_patch_free(cairn_patch *patch);

CAIRN_API cairn_bytes cairn_patch_bytes(const cairn_patch *patch);
CAIRN_API cairn_cid cairn_patch_before(const cairn_patch *patch);
CAIRN_API cairn_cid cairn_patch_after(const cairn_patch *patch);

/* Each makes a new patch. `second` must start at the root where `first` ends. */
CAIRN_API cairn_status cairn_patch_invert(const cairn_patch *patch, cairn_patch **inverse,
                                          cairn_error *error);
CAIRN_API cairn_status cairn_patch_compose(const cairn_patch *first, const cairn_patch *second,
                                           cairn_patch **both, cairn_error *error);

/* Tells what the patch does, as a diff for cairn_diff_free. An entity that the patch knows only by
 * id is spelled '#' and that id. The part "order" gives the sibling that a child follows. */
CAIRN_API cairn_status cairn_patch_describe(const cairn_patch *patch, cairn_diff **diff,
                                            cairn_error *error);

/* ---- Applying ---- */

typedef enum cairn_patch_conflict_kind {
    CAIRN_PATCH_CONFLICT_VALUE,   /* The world has neither what the patch expects nor what it wants.
                                   */
    CAIRN_PATCH_CONFLICT_MISSING, /* It lacks the entity, or another that the change needs. */
    CAIRN_PATCH_CONFLICT_PLACE,   /* The name is taken, or the entity would be its own ancestor. */
    CAIRN_PATCH_CONFLICT_IN_USE,  /* A deletion or a new layout would lose what the patch knows not
                                     of. */
    CAIRN_PATCH_CONFLICT_LAYOUT   /* The world's layout of a type is not the patch's. */
} cairn_patch_conflict_kind;

/* One change that does not fit. Its text lasts for the call. */
typedef struct cairn_patch_conflict {
    cairn_patch_conflict_kind kind;
    cairn_id id;
    const char *path;
    /* As in cairn_field_difference. The part may also be "name", "parent" or "layout", or "" for
     * the whole entity. */
    const char *part;
    const char *member;
    /* JSON text. NULL for what is absent, and where the kind has no values. */
    const char *expected;
    const char *found;
    const char *wanted;
    const char *message; /* The cause, with those values. */
} cairn_patch_conflict;

typedef struct cairn_patch_apply_desc {
    size_t struct_size;
    /* It is told of each conflict before the world changes, and may only read the world. */
    void (*on_conflict)(void *context, const cairn_patch_conflict *conflict);
    void *context;
    /* Leaves out the changes that conflict, and succeeds. Otherwise a conflict fails the call with
     * CAIRN_ERROR_STATE, naming the first; a new layout for a registered type, with _LAYOUT. */
    bool apply_rest;
    const cairn_rule_desc *rules; /* For the values that it writes. */
} cairn_patch_apply_desc;

/* Changes a world, keeping the handles of the entities that stay: all, or on failure none. A world
 * with the patch's first root then has the second. A change that is there already is no conflict.
 *
 * One failure is not undone, and says so: if the patch changes the layout of a type in use, and
 * memory runs out both in applying it and in giving that type its old values back. */
CAIRN_API cairn_status cairn_patch_apply(const cairn_host *host, const cairn_patch *patch,
                                         const cairn_patch_apply_desc *desc, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
