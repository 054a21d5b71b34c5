/* The three-way merge of snapshots, and the conflicts that any merge leaves in its result.
 * docs/merging.md gives the rules. */
#ifndef CAIRN_MERGE_H
#define CAIRN_MERGE_H

#include "cairn/snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Conflicts ----
 *
 * A conflict is content: an entry in its entity's component sync.Conflicts. So a snapshot with
 * conflicts is saved, loaded and sent like any other. Each has a value that is live, and another.
 */

typedef enum cairn_conflict_kind {
    CAIRN_CONFLICT_VALUE,       /* Two values of a member. */
    CAIRN_CONFLICT_OVERFLOW,    /* A counter saturated. */
    CAIRN_CONFLICT_RULE,        /* The merged value would break a logical rule. */
    CAIRN_CONFLICT_TARGET,      /* Two targets of an exclusive relationship. */
    CAIRN_CONFLICT_NAME,        /* Two names. */
    CAIRN_CONFLICT_PARENT,      /* Two parents. */
    CAIRN_CONFLICT_CYCLE,       /* A move or a base was skipped. */
    CAIRN_CONFLICT_NAME_TAKEN,  /* A sibling has the name, so this one has a derived one. */
    CAIRN_CONFLICT_DELETED,     /* The entity was deleted, but also edited or used. */
    CAIRN_CONFLICT_REMOVED,     /* The part was removed, but also edited. */
    CAIRN_CONFLICT_LAYOUT,      /* Two layouts of a type. */
    CAIRN_CONFLICT_UNCONVERTED, /* A value does not convert to its type's new layout. */
    CAIRN_CONFLICT_DUPLICATE    /* It may be a second edit of one unnamed entity. */
} cairn_conflict_kind;

typedef struct cairn_conflict {
    cairn_conflict_kind kind;
    const char *kind_name; /* "value", "name-taken" */
    cairn_id id;
    const char *path;
    /* As in cairn_field_difference. The part may also be "name", "parent" or "layout", or "" for
     * the whole entity. */
    const char *part;
    const char *member;
    const char *live; /* JSON text, or NULL for what is absent. */
    const char *other;
    const char *message; /* The cause, with those values. */
} cairn_conflict;

typedef struct cairn_conflicts cairn_conflicts;

/* Lists the conflicts under a root, in the order of their paths. It reads the whole snapshot only
 * if there are any. */
CAIRN_API cairn_status cairn_conflicts_new(const cairn_store *store, const cairn_cid *root,
                                           const cairn_allocator *allocator,
                                           cairn_conflicts **conflicts, cairn_error *error);
CAIRN_API void cairn_conflicts_free(cairn_conflicts *conflicts);
CAIRN_API size_t cairn_conflicts_count(const cairn_conflicts *conflicts);

/* NULL past the end. */
CAIRN_API const cairn_conflict *cairn_conflicts_at(const cairn_conflicts *conflicts, size_t index);

typedef enum cairn_resolution {
    CAIRN_RESOLVE_LATER,
    CAIRN_RESOLVE_KEEP_LIVE,
    CAIRN_RESOLVE_TAKE_OTHER /* Where the other is absent, this removes or deletes. */
} cairn_resolution;

/* Gives the root that has these resolutions, one for each conflict, and puts its new blocks in
 * `store`, which has the root that was listed. Fails with CAIRN_ERROR_STATE, naming the entity, if
 * an other value cannot be live, as a name that a sibling still has cannot. */
CAIRN_API cairn_status cairn_conflicts_resolve(const cairn_conflicts *conflicts,
                                               const cairn_store *store,
                                               const cairn_resolution *resolutions, cairn_cid *root,
                                               cairn_error *error);

/* ---- Merging ---- */

typedef enum cairn_merge_side {
    CAIRN_SIDE_NEITHER,
    CAIRN_SIDE_OURS,
    CAIRN_SIDE_THEIRS
} cairn_merge_side;

/* True only if the program has the validator that a layout names, and it refuses the value, which
 * is DAG-CBOR as a snapshot has it. */
typedef bool cairn_merge_rejects_fn(void *context, const char *validator, cairn_bytes value);

typedef struct cairn_merge_desc {
    size_t struct_size;
    cairn_allocator allocator;
    /* Convert one side's values where the other changed their type. */
    const cairn_migrations *migrations;
    cairn_merge_rejects_fn *rejects;

    /* Who wins each conflict of this merge. With neither, it stays in the result. */
    cairn_merge_side winner;
    /* If set, it decides in place of `winner`. `live` is the side whose value is live. */
    cairn_merge_side (*choose)(void *context, const cairn_conflict *conflict,
                               cairn_merge_side live);
    void *context;
} cairn_merge_desc;

/* Merges what `ours` and `theirs` each changed since `base`. `store` has the three, and gets the
 * blocks of `merged`. Conflicts are no failure: list them with cairn_conflicts_new. Unless a side
 * is to win, swapping the two gives the same root.
 *
 * To carry a saved game onto a level's next release, `base` is the release that it was played on,
 * `ours` the save and `theirs` the new release. */
CAIRN_API cairn_status cairn_merge(const cairn_store *store, const cairn_cid *base,
                                   const cairn_cid *ours, const cairn_cid *theirs,
                                   const cairn_merge_desc *desc, cairn_cid *merged,
                                   cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
