/* A world's history: a graph of changes that replicas exchange in any order. Replicas that hold the
 * same changes have the same root. docs/history.md is the guide, and docs/change-format.md has the
 * bytes. */
#ifndef CAIRN_HISTORY_H
#define CAIRN_HISTORY_H

#include "cairn/merge.h"
#include "cairn/validation.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CAIRN_MAX_PARENTS 1024
#define CAIRN_MAX_MESSAGE_SIZE (1U << 20)
#define CAIRN_MAX_SIGNATURE_SIZE 4096
#define CAIRN_MAX_WAITING_CHANGES 65536     /* Those that lack a parent, */
#define CAIRN_MAX_WAITING_SIZE (256U << 20) /* and their bytes in all. */

typedef struct cairn_history cairn_history;

/* Who made a change: an Ed25519 public key, or any 32 bytes where nothing is signed. */
typedef struct cairn_actor {
    uint8_t bytes[32];
} cairn_actor;

/* Some changes, with all that came before them. Where a function takes a pointer to one, NULL
 * stands for the history's heads. */
typedef struct cairn_heads {
    const cairn_cid *ids;
    size_t count;
} cairn_heads;

/* A change. What it points to lasts for the call that it is given to. */
typedef struct cairn_change {
    cairn_cid id;
    cairn_cid first;     /* The first change, which names the repository. */
    cairn_heads parents; /* The first change has none. */
    cairn_actor actor;
    uint64_t clock; /* Its author's time, or one more than its parents' latest if that is later. */
    cairn_bytes message;
    cairn_cid root;
    cairn_bytes block;     /* DAG-CBOR. Its links to anything but changes and roots are blobs. */
    cairn_bytes signature; /* What `sign` wrote. */
} cairn_change;

/* Returns false to stop. It may not call the history. */
typedef bool cairn_change_visit_fn(void *context, const cairn_change *change);

/* Where a history keeps itself, if not in memory. It reads only what it needs, so opening costs the
 * last checkpoint and the changes since. A callback that fails may fill `error`, never NULL. */
typedef struct cairn_history_storage {
    size_t struct_size;
    void *context;

    /* CAIRN_ERROR_NOT_FOUND if there is no such change. The bytes last until the next call. */
    cairn_status (*get_change)(void *context, const cairn_cid *id, cairn_bytes *block,
                               cairn_bytes *signature, cairn_error *error);
    /* Keeps checked changes, parents first, with the heads that the history then has: all or none.
     * There may be no changes. In the first call the last one is the `base` to open the history
     * with, and any other is the first change, which a cut history also needs. A change that has
     * gained a countersignature is given again. */
    cairn_status (*put_changes)(void *context, const cairn_change *changes, size_t count,
                                cairn_heads heads, cairn_heads tentative, cairn_error *error);

    /* Puts the blocks of a root, less its blobs, in `blocks`; or CAIRN_ERROR_NOT_FOUND, quickly. */
    cairn_status (*get_checkpoint)(void *context, const cairn_cid *root, const cairn_store *blocks,
                                   cairn_error *error);
    /* Keeps the state after a change, or else the one that its parents merge to: `root` tells.
     * That of a base comes before its put_changes or cut, and is needed. Others come whenever
     * replaying has grown about as costly as loading, and a failure to keep one is passed over. */
    cairn_status (*put_checkpoint)(void *context, const cairn_change *change, const cairn_cid *root,
                                   const cairn_store *blocks, cairn_error *error);

    /* Makes a change the base. Those before it may go, with their checkpoints, but the first change
     * itself must stay. May be NULL. */
    cairn_status (*cut)(void *context, const cairn_change *base, cairn_error *error);
} cairn_history_storage;

typedef struct cairn_history_desc {
    size_t struct_size;
    cairn_allocator allocator;
    cairn_actor actor;

    /* The live world, if there is one. It must outlive the history. */
    const cairn_host *host;
    /* These two are for the first change, which fixes them. The selection is copied. */
    const cairn_selection *selection;
    bool is_guarded; /* Grants are enforced. See docs/access.md. */

    /* NULL to keep everything in memory. With storage that has changes, give its base and heads. */
    const cairn_history_storage *storage;
    cairn_cid base;
    cairn_heads heads;
    cairn_heads tentative;

    /* If set, exports carry the chunks of blobs from it, and imports put them there. */
    const cairn_store *blobs;

    /* Appends a signature of a change that is being committed. */
    cairn_status (*sign)(void *context, const cairn_change *change, cairn_buffer *signature,
                         cairn_error *error);
    /* May refuse an imported change before anything is done with it, even waiting. */
    cairn_status (*verify)(void *context, const cairn_change *change, cairn_error *error);
    /* May refuse a change, committed or imported, whose root has been checked. `blocks` has that
     * root, and `before`: the root at its parents, or for a base its own. */
    cairn_status (*admit)(void *context, const cairn_change *change, const cairn_cid *before,
                          const cairn_store *blocks, cairn_error *error);
    /* Appends the actor's countersignature: one DAG-CBOR value, as each signature then must be. */
    cairn_status (*countersign)(void *context, const cairn_change *change, cairn_buffer *signature,
                                cairn_error *error);
    /* Whether the signatures, which `verify` has passed, include one by this authority. */
    bool (*is_countersigned)(void *context, const cairn_change *change,
                             const cairn_actor *authority);

    /* These decide roots, so every replica must have the same. They must outlive the history. */
    cairn_merge_rejects_fn *rejects;
    const cairn_change_validator *validators;
    size_t validator_count;
    void *context;
} cairn_history_desc;

/* It leaves the world alone: see cairn_history_checkout. */
CAIRN_API cairn_status cairn_history_new(const cairn_history_desc *desc, cairn_history **history,
                                         cairn_error *error);
CAIRN_API void cairn_history_free(cairn_history *history);

/* The changes that no other comes after, in byte order, until the history next changes. */
CAIRN_API cairn_heads cairn_history_heads(const cairn_history *history);

/* The same of the changes that wait for a countersignature, or follow one that does. They are kept
 * and exported, and may be part of a version, but the heads do not have them. */
CAIRN_API cairn_heads cairn_history_tentative(const cairn_history *history);

/* Adds the actor's countersignature to a tentative change that waits for it. */
CAIRN_API cairn_status cairn_history_countersign(cairn_history *history, const cairn_cid *change,
                                                 cairn_error *error);

/* The id of the first change, which is known even after a cut. All zero while there is none. */
CAIRN_API cairn_cid cairn_history_first(const cairn_history *history);

/* Visits one change, or gives CAIRN_ERROR_NOT_FOUND if it is not kept. `visit` may be NULL. */
CAIRN_API cairn_status cairn_history_find(cairn_history *history, const cairn_cid *change,
                                          cairn_change_visit_fn *visit, void *context,
                                          cairn_error *error);

/* ---- States ---- */

/* Gives the root of a version. cairn_history_blocks has its blocks, less the blobs, until the
 * history next gains a change or checks one out. */
CAIRN_API cairn_status cairn_history_root(cairn_history *history, const cairn_heads *version,
                                          cairn_cid *root, cairn_error *error);

/* For cairn_diff_new, cairn_snapshot_new or cairn_conflicts_new. It lasts as the history does. */
CAIRN_API const cairn_store *cairn_history_blocks(cairn_history *history);

typedef struct cairn_checkout_desc {
    size_t struct_size;
    /* Otherwise edits that have not been committed fail the call with CAIRN_ERROR_STATE. A world's
     * first checkout always replaces the selection. If the history has a selection, a checkout that
     * fails may have discarded them. */
    bool discard_edits;
    const cairn_migrations *migrations; /* For a world's first checkout, as in a restore. */
} cairn_checkout_desc;

/* Brings the live world to a version, changing only what differs. Its next commit follows that
 * version. Call it with NULL after an import. */
CAIRN_API cairn_status cairn_history_checkout(cairn_history *history, const cairn_heads *version,
                                              const cairn_checkout_desc *desc, cairn_error *error);

/* ---- Making changes ---- */

/* An edit to a string with the rule Text, as it was typed. Places count code points, in the text as
 * the splices before it leave it. */
typedef struct cairn_text_splice {
    cairn_id entity;
    cairn_id component;
    cairn_id target;    /* None unless the part is a pair. */
    const char *member; /* "body", "pages[2].text"; NULL for a component that is a string. */
    size_t at;
    size_t removed;
    cairn_bytes inserted;
} cairn_text_splice;

typedef struct cairn_commit_desc {
    size_t struct_size;
    const char *message;
    uint64_t time; /* Milliseconds since 1970, or zero if there is no clock. */

    /* A snapshot to commit in place of the live world, which is then brought to it. */
    const cairn_store *store;
    const cairn_cid *root;
    /* Keeps the ids that editing a script has changed, so that the edit merges as an edit. The
     * change's root then differs from the snapshot's in those ids. */
    bool pair_ids;

    /* What the change follows. By default that is the version which the live world was last
     * committed or checked out at, or else the heads. */
    const cairn_heads *parents;

    /* The text must have been changed to match. Other text is compared to find its splices. */
    const cairn_text_splice *splices;
    size_t splice_count;

    /* Migration rules for the layouts that it changes, to convert concurrent edits with. */
    const char *migration;
    /* For the values of a live world. Whatever this says, only the first change may put a value out
     * of its range, or zero where it may not be: every replica refuses that. */
    const cairn_rule_desc *rules;
    bool allow_empty; /* Makes a change even if nothing differs. */
} cairn_commit_desc;

/* Each gives the id of its change, or all zero if there was nothing to change. `id` may be NULL.
 * Writing a member drops the conflicts on it, from the live world too. */
CAIRN_API cairn_status cairn_history_commit(cairn_history *history, const cairn_commit_desc *desc,
                                            cairn_cid *id, cairn_error *error);

/* These commit the opposite of a change, or its edits anew, by a three-way merge that may leave
 * conflicts. The live world must have no edits to commit, and is brought to the result. Of `desc`,
 * they use the message, the time and the parents. */
CAIRN_API cairn_status cairn_history_revert(cairn_history *history, const cairn_cid *change,
                                            const cairn_commit_desc *desc, cairn_cid *id,
                                            cairn_error *error);
CAIRN_API cairn_status cairn_history_cherry_pick(cairn_history *history, const cairn_cid *change,
                                                 const cairn_commit_desc *desc, cairn_cid *id,
                                                 cairn_error *error);

/* The same for the actor's own latest change that is not undone, or latest undo. What others have
 * written since stays, and so does what is LatestOnly. */
CAIRN_API cairn_status cairn_history_undo(cairn_history *history, const cairn_commit_desc *desc,
                                          cairn_cid *id, cairn_error *error);
CAIRN_API cairn_status cairn_history_redo(cairn_history *history, const cairn_commit_desc *desc,
                                          cairn_cid *id, cairn_error *error);

/* ---- Exchanging changes ---- */

typedef struct cairn_history_export_desc {
    size_t struct_size;
    /* What the other replica has. Ids that this history does not know are passed over. With no ids
     * at all it has nothing, and gets a snapshot to start from. */
    cairn_heads since;
    const cairn_heads *version; /* If set, only its changes go. */
    /* Takes that snapshot at the latest change that every other is before or after, not the base.
     * It has no effect with a `version`. */
    bool is_shallow;
    size_t max_size; /* If not zero, no change is added once there are this many bytes. */
    bool omit_blobs;

    /* These may not call the history. They are told of each change, and of each link to a blob. */
    void (*on_change)(void *context, const cairn_change *change);
    void (*on_blob)(void *context, const cairn_blob *blob);
    void *context;
} cairn_history_export_desc;

/* Appends the changes that another replica lacks, parents first. `left`, which may be NULL, is how
 * many did not fit. */
CAIRN_API cairn_status cairn_history_export(cairn_history *history,
                                            const cairn_history_export_desc *desc,
                                            cairn_buffer *bytes, size_t *left, cairn_error *error);

typedef struct cairn_history_import_desc {
    size_t struct_size;
    bool refuse_orphans;    /* A change that lacks a parent is refused, and does not wait. */
    size_t max_change_size; /* If not zero, a change with a larger block is refused. */
    /* These may not call the history. */
    void (*on_added)(void *context, const cairn_change *change);
    void (*on_refused)(void *context, const cairn_cid *change, const cairn_error *reason);
    void *context;
} cairn_history_import_desc;

/* Takes what cairn_history_export gave, in any order and any number of times. A change that lacks a
 * parent waits, in memory. One that is refused changes nothing; the others still land, and the call
 * then fails with the first reason. The live world is left alone. */
CAIRN_API cairn_status cairn_history_import(cairn_history *history, cairn_bytes bytes,
                                            const cairn_history_import_desc *desc,
                                            cairn_error *error);

/* Returns how many changes the waiting ones lack, and writes as many as fit. */
CAIRN_API size_t cairn_history_missing(const cairn_history *history, cairn_cid *ids,
                                       size_t capacity);
CAIRN_API void cairn_history_drop_waiting(cairn_history *history);

/* Adds changes that the storage has already, such as another branch's, to the heads or to the
 * tentative ones. */
CAIRN_API cairn_status cairn_history_join(cairn_history *history, const cairn_heads *version,
                                          cairn_error *error);

/* ---- Looking back ---- */

/* Visits the changes of a version, latest first, back to the base. */
CAIRN_API cairn_status cairn_history_log(cairn_history *history, const cairn_heads *version,
                                         cairn_change_visit_fn *visit, void *context,
                                         cairn_error *error);

typedef struct cairn_blame_desc {
    size_t struct_size;
    const cairn_heads *version;
    const char *entity;    /* Paths. With a target, `component` is the pair's relationship. */
    const char *component; /* NULL for anything about the entity. */
    const char *target;
    const char *member; /* "route[2].x"; NULL for the whole part. */
} cairn_blame_desc;

/* Visits the changes that wrote a member, latest first. The last is the base, if it is as old. */
CAIRN_API cairn_status cairn_history_blame(cairn_history *history, const cairn_blame_desc *desc,
                                           cairn_change_visit_fn *visit, void *context,
                                           cairn_error *error);

/* Replays every change from the base, and checks each root and each checkpoint on the way. */
CAIRN_API cairn_status cairn_history_verify(cairn_history *history, cairn_error *error);

/* Forgets what came before a change, which every other must be before or after. A change that does
 * not come after it is refused from then on. */
CAIRN_API cairn_status cairn_history_cut(cairn_history *history, const cairn_cid *change,
                                         cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
