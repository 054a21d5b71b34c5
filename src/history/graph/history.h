/* The inside of a history. Failure is sticky, as in state/space.h.
 *
 * A change in the graph has been checked, so the roots that it states are true. States are known by
 * those roots, and are only a cache: any can be made again from a checkpoint.
 *
 *     vertices.c  the changes at hand       states.c   the cache, and checkpoints
 *     descent.c   walks from late to early  replay.c   the state of a version
 *     check.c     a change's validity       guard.c    what access asks and answers
 *     heads.c     keeping changes           live.c     the live world
 *     commit.c    making changes            typing.c   a caller's splices
 *     revert.c    revert, pick, undo        blame.c    who wrote a member
 *     export.c    writing packs             import.c   reading them, with waiting.c
 *     upkeep.c    verifying and cutting     history.c  opening, and the simple questions
 *     window.c    shortening a long fold    grants.c   the public calls of access */
#ifndef CAIRN_HISTORY_GRAPH_HISTORY_H
#define CAIRN_HISTORY_GRAPH_HISTORY_H

#include "cairn/tracker.h"
#include "history/change/block.h"
#include "history/change/operations.h"

/* A change in memory. */
typedef struct cairn_vertex {
    cairn_cid id;
    cairn_change_block change;
    cairn_bytes block;
    cairn_bytes signature;
    uint8_t *bytes;                /* Of those two. */
    uint8_t *later_signature;      /* Which `signature` points at, once it has grown. */
    struct cairn_vertex **parents; /* Each is NULL until it has been asked for. */

    cairn_revisions revisions; /* Until the space is next collected. */
    bool has_revisions;
    bool is_stored;   /* As it is now. One that is not was left by a call that failed. */
    bool is_included; /* It is known to be among the heads' changes. */
    bool is_tentative;

    /* For whichever pass is under way. */
    bool is_excluded;
    uint32_t number;
    uint32_t closes;
    uint64_t visit;
} cairn_vertex;

typedef CAIRN_ARRAY(cairn_vertex *) cairn_vertices;
typedef CAIRN_ARRAY(cairn_cid) cairn_cids;

typedef struct cairn_known_state {
    cairn_state state;
    bool is_checkpoint;  /* Without storage, that keeps it in memory. */
    uint64_t fold_start; /* If a long fold made it, one more than the clock of its first change. */
} cairn_known_state;

typedef struct cairn_live_world {
    cairn_tracker *tracker;
    cairn_selection selection;
    cairn_arena arena;
    bool is_bound;
    cairn_cids version;
    cairn_digest shown;   /* The state that it was last brought to, or committed as. */
    cairn_digest clean;   /* Its own root then. Only a selection makes the two differ. */
    cairn_digest tracked; /* The tracker's last. */
} cairn_live_world;

/* Imported changes that lack a parent. */
typedef struct cairn_waiting_room {
    cairn_cid_set ids;                            /* Of those, and of what they lack. */
    CAIRN_ARRAY(struct cairn_waiting_seat) seats; /* One for each id. */
    CAIRN_ARRAY(struct cairn_waiting_link) links;
    size_t count;
    size_t size;
} cairn_waiting_room;

enum {
    CAIRN_REMEMBERED_MERGES = 8,
    CAIRN_LONG_FOLD = 128 /* Changes. */
};

struct cairn_history {
    cairn_space space;
    cairn_history_desc desc;
    cairn_history_storage storage; /* All zero if there is none. */

    cairn_vertices vertices;
    cairn_index by_id;
    cairn_vertex *first; /* Both are NULL while there are no changes. */
    cairn_vertex *base;
    cairn_cids heads;
    cairn_cids tentative;
    uint64_t visit;

    cairn_cid_set roots;
    CAIRN_ARRAY(cairn_known_state) states; /* One for each of those. */
    struct {
        cairn_digest version; /* The hash of its ids. */
        cairn_digest root;
    } merges[CAIRN_REMEMBERED_MERGES];
    size_t merge_count;
    uint64_t fold_start; /* As a known state has it, of the latest fold. */
    size_t fold_size;
    uint64_t fold_work; /* Which no checkpoint can spare until a change rests on the merge. */
    size_t kept_size;   /* Of what the last collection kept. */
    uint64_t work;      /* Since the last checkpoint, in what loading one entity costs. */

    cairn_live_world world;
    cairn_waiting_room waiting;
};

static inline cairn_heads cairn_cids_view(const cairn_cids *ids) {
    return (cairn_heads){ids->items, ids->count};
}

#define CAIRN_HISTORY_FREE(history, array)                                                         \
    cairn_deallocate(&(history)->space.run.allocator, (void *)(array)->items)

/* ---- history.c ---- */

/* Each public call lies between these two. The second gives its status. */
cairn_space *cairn_history_begin(cairn_history *history, cairn_error *error);
cairn_status cairn_history_end(cairn_history *history);

/* Notes the status of a caller's callback, which was given `cause` with that status cleared. */
bool cairn_history_heard(cairn_history *history, cairn_status status, const cairn_error *cause,
                         const char *otherwise);

/* Calls one, giving it an error as its last argument. */
#define CAIRN_HISTORY_CALL(history, otherwise, function, ...)                                      \
    do {                                                                                           \
        cairn_error cause_;                                                                        \
        cause_.status = CAIRN_OK;                                                                  \
        if ((function) && cairn_space_ok(&(history)->space)) {                                     \
            (void)cairn_history_heard((history), (function)(__VA_ARGS__, &cause_), &cause_,        \
                                      (otherwise));                                                \
        }                                                                                          \
    } while (0)

/* Puts "change CID: " in front of the cause, if the space has failed. */
void cairn_history_name(const cairn_history *history, const cairn_cid *change, cairn_error *error);

/* ---- vertices.c ---- */

/* Copies and reads a change. NULL on failure. It is not yet in the graph. */
cairn_vertex *cairn_vertex_new(cairn_history *history, const cairn_cid *id, cairn_bytes block,
                               cairn_bytes signature);
void cairn_vertex_free(cairn_history *history, cairn_vertex *vertex);
cairn_change cairn_vertex_entry(const cairn_vertex *vertex);

/* The graph takes it over, even on failure. */
bool cairn_graph_add(cairn_history *history, cairn_vertex *vertex);

/* Reads a change from the storage, whether or not it is before the base. NULL if there is none. */
cairn_vertex *cairn_graph_load(cairn_history *history, const cairn_cid *id);

/* NULL if there is no such change. The second then fails. */
cairn_vertex *cairn_graph_find(cairn_history *history, const cairn_cid *id);
cairn_vertex *cairn_graph_get(cairn_history *history, const cairn_cid *id);

/* The base has none. */
static inline size_t cairn_graph_parent_count(const cairn_history *history,
                                              const cairn_vertex *vertex) {
    return vertex == history->base ? 0 : vertex->change.parents.count;
}

/* NULL on failure. */
cairn_vertex *cairn_graph_parent(cairn_history *history, cairn_vertex *vertex, size_t index);

/* Frees the changes but for the first, the base and those with this `visit`. */
void cairn_graph_forget(cairn_history *history, uint64_t kept_visit);

/* Sorts ids into byte order. */
void cairn_cids_sort(cairn_history *history, cairn_cids *ids);
void cairn_cids_append(cairn_history *history, cairn_cids *ids, cairn_heads more);

/* ---- descent.c ---- */

/* Goes through changes in the reverse of canonical order: clock, actor, id. One at a time may be
 * under way. Start from the first field, and free `queue`. */
typedef struct cairn_descent {
    cairn_history *history;
    cairn_vertices queue; /* A heap. */
    size_t wanted;        /* Those in it that are not excluded. */
    uint64_t visit;
    bool stops_at_included;
} cairn_descent;

/* What is excluded is passed over, with all that came before it. */
void cairn_descent_add(cairn_descent *descent, cairn_heads version, bool is_excluded);

/* NULL at the end. */
cairn_vertex *cairn_descent_next(cairn_descent *descent);

/* Lists, in canonical order, the changes of `version` that `had` lacks. They alone then have the
 * history's `visit`. */
cairn_vertices cairn_graph_since(cairn_history *history, cairn_heads version, cairn_heads had);

/* The same for those that the heads lack. */
cairn_vertices cairn_graph_news(cairn_history *history, cairn_heads version);

/* The ids of a version that no other comes after, in byte order. */
cairn_cids cairn_graph_reduce(cairn_history *history, cairn_heads version);

/* Lists in the same way the changes of a reduced version since the latest critical one: that which
 * every other change is before or after. A fold may as well start from an earlier one: with
 * `starts`, it goes back over `skipped` of them, and lists there the first change after each,
 * latest first. */
cairn_vertices cairn_graph_region(cairn_history *history, cairn_heads version, size_t skipped,
                                  cairn_vertices *starts);

/* The same with none skipped, but it lists nothing unless there are under `limit`. */
cairn_vertices cairn_graph_short_region(cairn_history *history, cairn_heads version, size_t limit);

/* The last of a version's ids in canonical order. NULL on failure. */
cairn_vertex *cairn_graph_latest(cairn_history *history, cairn_heads version);

/* Numbers listed changes from 1, and gives all others that are their parents 0. */
void cairn_graph_number(cairn_history *history, const cairn_vertices *list);

/* The numbers of a listed change's parents. `room` has CAIRN_MAX_PARENTS. Returns their count. */
size_t cairn_graph_parent_numbers(const cairn_history *history, const cairn_vertex *vertex,
                                  uint32_t *room);

/* ---- states.c ---- */

/* NULL if it is not in the cache. It lasts until the cache next changes. */
cairn_known_state *cairn_states_find(cairn_history *history, const cairn_digest *root);
void cairn_states_add(cairn_history *history, const cairn_state *state, bool is_checkpoint);

/* Puts a checkpoint's blocks in a store. False if the storage has none for this root. */
bool cairn_states_fetch(cairn_history *history, const cairn_digest *root, const cairn_store *into);

/* The same, into the cache. */
bool cairn_states_load(cairn_history *history, const cairn_digest *root);

/* Fails unless `store` has a sound snapshot under the root. */
void cairn_states_check(cairn_history *history, const cairn_store *store, const cairn_digest *root);

/* Makes a state of the cache a checkpoint. */
void cairn_states_save(cairn_history *history, const cairn_vertex *vertex,
                       const cairn_digest *root);

/* Whether a checkpoint or a collection is due. */
bool cairn_states_need_tidying(const cairn_history *history);

/* Does what is due, and passes over any failure to. Nothing that points into the space survives it,
 * nor, with `forgets_changes`, any vertex that the storage has. */
void cairn_states_tidy(cairn_history *history, bool forgets_changes);

/* ---- replay.c ---- */

/* A NULL version is the heads. */
cairn_state cairn_history_state(cairn_history *history, const cairn_heads *version);

cairn_state cairn_history_state_before(cairn_history *history, cairn_vertex *vertex);
cairn_state cairn_history_state_after(cairn_history *history, cairn_vertex *vertex);
cairn_revisions cairn_history_revisions(cairn_history *history, cairn_vertex *vertex);

/* Folds the changes that cairn_graph_region listed. It empties `starts`, which may be NULL. */
cairn_state cairn_history_fold(cairn_history *history, const cairn_vertices *region,
                               cairn_vertices *starts);

/* Adds the cost of applying revisions to the history's work. */
void cairn_history_count_work(cairn_history *history, cairn_revisions revisions);

/* Adds the rules of a change, making the migrations if they are NULL. */
cairn_status cairn_history_add_migration(const cairn_history *history, cairn_bytes rules,
                                         cairn_migrations **migrations, cairn_error *error);

/* ---- window.c ---- */

/* The last changes of a version. Start from all zero. */
typedef struct cairn_window {
    cairn_vertex *start;
    cairn_vertices changes;  /* Those that `start` lacks, in canonical order. */
    cairn_vertices laggards; /* Those of them that have not seen it. */
    size_t steps;
    size_t work;
} cairn_window;

/* Moves `start` back, until the changes' operations show nothing against a fold from there. False
 * once that is not worth trying. It depends on the reduced version alone: not on what is cached,
 * nor on where the history was cut. */
bool cairn_window_widen(cairn_history *history, cairn_heads version, cairn_window *window);

/* Whether their revisions, and the state after `start`, show nothing either. */
bool cairn_window_is_sound(cairn_history *history, const cairn_window *window,
                           const cairn_state *start);

/* Whether the fold of its changes, now done, met nothing that the past could bear on. */
struct cairn_fold;
bool cairn_window_was_enough(const cairn_window *window, const struct cairn_fold *fold);

void cairn_window_free(cairn_history *history, cairn_window *window);

/* ---- check.c ---- */

/* Applies a change's operations to the state at its parents, and checks all that follows from them.
 * A change that `is_new` is given the `revokes` and `awaits` that any other must have. */
cairn_revisions cairn_change_try(cairn_history *history, cairn_change_block *change,
                                 const cairn_state *before, bool is_new);

/* Checks a change whose parents are all in the graph. */
void cairn_change_check(cairn_history *history, cairn_vertex *vertex);

/* These ask the caller's callbacks. */
void cairn_change_verify(cairn_history *history, const cairn_vertex *vertex);
void cairn_change_admit(cairn_history *history, const cairn_vertex *vertex,
                        const cairn_digest *before);

/* ---- guard.c ---- */

/* Judges a change in a guarded history, and gives it its `revokes` and `awaits`. */
void cairn_guard_judge(cairn_history *history, cairn_change_block *change,
                       const cairn_state *before, const cairn_state *after,
                       cairn_revisions revisions);

/* Gives for each listed change the number, from 1, of the one that voids it, or 0. The caller frees
 * the array, which is NULL if none can be void. */
size_t *cairn_guard_find_void(cairn_history *history, const cairn_vertices *list);

/* ---- heads.c ---- */

bool cairn_history_is_countersigned(const cairn_history *history, const cairn_vertex *vertex);

/* Work that may fail, for the moment when only the storage still can. */
typedef struct cairn_last_step {
    void (*take)(void *context);
    void *context;
} cairn_last_step;

/* Starts an empty history from checked changes, which it takes over, and the blocks of the base's
 * root. `first` may be the base. `last` may be NULL, here and below. */
void cairn_history_found(cairn_history *history, cairn_vertex *first, cairn_vertex *base,
                         const cairn_last_step *last);

/* Adds changes of the graph to the heads or the tentative ones, and to the storage: all or none.
 * `desc`, which may be NULL, is told of those that are new. */
void cairn_history_extend(cairn_history *history, cairn_heads ids,
                          const cairn_history_import_desc *desc, const cairn_last_step *last);

/* Adds to a change's signatures those values of `more` that it lacks. */
void cairn_history_add_signatures(cairn_history *history, cairn_vertex *vertex, cairn_bytes more);

/* ---- live.c ---- */

/* Copies the selection that a first change is to have. */
void cairn_live_open(cairn_history *history);
void cairn_live_close(cairn_history *history);

/* Gives a first change that selection. */
void cairn_live_describe(cairn_history *history, cairn_change_block *change);

/* The world's root, with its blocks in the space. */
cairn_digest cairn_live_root(cairn_history *history);

/* The same, but false for a world that has no root. Only a lack of memory is a failure. */
bool cairn_live_try_root(cairn_history *history, cairn_digest *root);

/* Fails unless the world has no edits to commit. */
void cairn_live_demand_clean(cairn_history *history);

/* Judges the values that revisions write, or all if that is NULL. */
void cairn_live_judge(cairn_history *history, const cairn_revisions *revisions,
                      const cairn_rule_desc *rules);

/* Changes a world that shows the state `from`. One that is not bound is replaced if that is NULL.
 */
void cairn_live_bring(cairn_history *history, const cairn_digest *from, const cairn_digest *to,
                      const cairn_migrations *migrations);

/* Notes that the world shows a version. Its `version` has room for the ids. */
void cairn_live_bind(cairn_history *history, cairn_heads version, const cairn_digest *root);

/* ---- commit.c ---- */

/* What a commit is of. */
typedef struct cairn_proposal {
    cairn_commit_desc desc;
    cairn_cids parents;
    cairn_state before;
    const cairn_digest *undoes;
    const cairn_digest *redoes;
    bool moves_world;
} cairn_proposal;

/* Reads the descriptor, and finds the parents and their state. Free `parents` even on failure. */
cairn_proposal cairn_proposal_open(cairn_history *history, const cairn_commit_desc *desc);

/* Commits a root of the space, or the live world if that is NULL. `id` may be NULL. No vertex, and
 * nothing that points into the space, survives it. */
void cairn_proposal_commit(cairn_history *history, cairn_proposal *proposal,
                           const cairn_digest *root, cairn_cid *id);

/* ---- typing.c ---- */

/* Gives revisions the texts that a caller's splices tell of. */
void cairn_revisions_add_typing(cairn_space *space, const cairn_state *before,
                                cairn_revisions revisions, const cairn_text_splice *splices,
                                size_t count);

/* ---- waiting.c ---- */

/* Takes over a change that lacks a parent, or fails at the limit. */
void cairn_waiting_add(cairn_history *history, cairn_vertex *vertex);

/* Appends the ids of the changes that waited for this one. */
void cairn_waiting_wake(cairn_history *history, const cairn_cid *id, cairn_cids *woken);

/* The first leaves it waiting, and the second hands it over. NULL if it does not wait. */
cairn_vertex *cairn_waiting_peek(const cairn_history *history, const cairn_cid *id);
cairn_vertex *cairn_waiting_take(cairn_history *history, const cairn_cid *id);

#endif
