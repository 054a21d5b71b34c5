/* Keeps states in memory while they are recent, and some for good as checkpoints. */
#include "history/graph/history.h"

enum {
    /* A checkpoint is due after this much work, and half of what loading one costs. */
    LEAST_WORK = 20000,
    LONGEST_LOOK_BACK = 64,
    /* A collection is due when this many bytes were added, and as many as the last one kept. */
    LEAST_GROWTH = 32 << 20,
    RECENT_SIZE = 12 << 20 /* It keeps this much of the states that it does not have to. */
};

cairn_known_state *cairn_states_find(cairn_history *history, const cairn_digest *root) {
    cairn_cid cid = cairn_cid_from_digest(root);
    size_t at = cairn_cid_set_find(&history->roots, &cid);
    return at < history->states.count ? &history->states.items[at] : NULL;
}

void cairn_states_add(cairn_history *history, const cairn_state *state, bool is_checkpoint) {
    cairn_space *space = &history->space;
    cairn_cid cid = cairn_cid_from_digest(&state->root);
    if (cairn_space_ok(space) && !cairn_states_find(history, &state->root) &&
        cairn_space_got_memory(
            space, CAIRN_RESERVE(&space->run.allocator, &history->states, 1) &&
                       cairn_cid_set_add(&space->run.allocator, &history->roots, &cid))) {
        history->states.items[history->states.count++] =
            (cairn_known_state){*state, .is_checkpoint = is_checkpoint};
    }
}

/* ---- Checkpoints ---- */

bool cairn_states_fetch(cairn_history *history, const cairn_digest *root, const cairn_store *into) {
    const cairn_history_storage *storage = &history->storage;
    if (!storage->get_checkpoint || !cairn_space_ok(&history->space)) {
        return false;
    }
    cairn_cid cid = cairn_cid_from_digest(root);
    cairn_error cause;
    cause.status = CAIRN_OK;
    cairn_status status = storage->get_checkpoint(storage->context, &cid, into, &cause);
    return status != CAIRN_ERROR_NOT_FOUND &&
           cairn_history_heard(history, status, &cause, "the storage could not read a checkpoint");
}

bool cairn_states_load(cairn_history *history, const cairn_digest *root) {
    cairn_space *space = &history->space;
    size_t growth = space->growth;
    if (!cairn_states_fetch(history, root, &space->blocks)) {
        return false;
    }
    cairn_state state = cairn_state_survey(space, root);
    if (!history->states.count) {
        history->kept_size = space->growth - growth;
        space->growth = growth;
    }
    cairn_states_add(history, &state, true);
    return cairn_space_ok(space);
}

void cairn_states_check(cairn_history *history, const cairn_store *store,
                        const cairn_digest *root) {
    cairn_space *space = &history->space;
    cairn_cid cid = cairn_cid_from_digest(root);
    cairn_snapshot *snapshot = NULL;
    if (cairn_space_ok(space)) {
        (void)cairn_space_check(
            space,
            cairn_snapshot_new(store, &cid,
                               &CAIRN_DESC(cairn_snapshot_desc, .allocator = space->run.allocator),
                               &snapshot, space->run.error));
    }
    cairn_snapshot_free(snapshot);
}

void cairn_states_save(cairn_history *history, const cairn_vertex *vertex,
                       const cairn_digest *root) {
    cairn_change entry = cairn_vertex_entry(vertex);
    cairn_cid cid = cairn_cid_from_digest(root);
    CAIRN_HISTORY_CALL(history, "the storage could not keep a checkpoint",
                       history->storage.put_checkpoint, history->storage.context, &entry, &cid,
                       history->space.own);
    cairn_known_state *known = cairn_states_find(history, root);
    if (known && cairn_space_ok(&history->space)) {
        known->is_checkpoint = true;
    }
}

static bool needs_checkpoint(const cairn_history *history) {
    size_t count = history->states.count;
    uint64_t work = history->work + (history->heads.count == 1 ? history->fold_work : 0);
    return count && history->heads.count &&
           work > LEAST_WORK + history->states.items[count - 1].state.size / 2;
}

/* The one whose state was made last, which is on the branch that is growing. */
static cairn_vertex *freshest_head(cairn_history *history) {
    cairn_vertex *freshest = NULL;
    const cairn_known_state *newest = NULL;
    for (size_t i = 0; i < history->heads.count; i++) {
        cairn_vertex *head = cairn_graph_get(history, &history->heads.items[i]);
        const cairn_known_state *known =
            head ? cairn_states_find(history, head->change.root) : NULL;
        if (!newest || (known && known > newest)) {
            freshest = head;
            newest = known;
        }
    }
    return freshest;
}

/* Where actors take turns to merge each other's changes, a fold starts from a merge, and never from
 * the state after one change. So a recent merge makes the better checkpoint. */
static void make_checkpoint(cairn_history *history) {
    cairn_vertices region = {0};
    cairn_vertex *head = freshest_head(history);
    if (history->heads.count > 1) {
        region = cairn_graph_short_region(history, cairn_history_heads(history), CAIRN_LONG_FOLD);
    }
    cairn_vertex *merge = region.count ? region.items[0] : head;
    CAIRN_HISTORY_FREE(history, &region);
    for (size_t i = 0;
         merge && cairn_graph_parent_count(history, merge) == 1 && i < LONGEST_LOOK_BACK; i++) {
        merge = cairn_graph_parent(history, merge, 0);
    }
    const cairn_known_state *merged =
        merge && merge->change.merged ? cairn_states_find(history, merge->change.merged) : NULL;
    if (merged && !merged->is_checkpoint) {
        cairn_states_save(history, merge, merge->change.merged);
    } else if (head) {
        (void)cairn_history_state_after(history, head);
        merged = cairn_states_find(history, head->change.root);
        if (merged && !merged->is_checkpoint) {
            cairn_states_save(history, head, head->change.root);
        }
    }
    history->work = 0;
    history->fold_work = history->heads.count == 1 ? 0 : history->fold_work;
}

/* ---- Collecting ---- */

typedef struct collector {
    cairn_space *space;
    cairn_store *kept;
    cairn_cid_set seen;
    size_t size;
} collector;

static void keep_blocks(collector *self, const cairn_digest *top) {
    cairn_cid cid = cairn_cid_from_digest(top);
    self->size += cairn_space_send(self->space, self->space->own, &cid, &self->seen, self->kept);
}

static void keep_state(collector *self, const cairn_state *state) {
    keep_blocks(self, &state->root);
    keep_blocks(self, &state->outline);
}

static bool is_kept(const collector *self, const cairn_digest *top) {
    cairn_cid cid = cairn_cid_from_digest(top);
    return cairn_cid_set_has(&self->seen, &cid);
}

static void keep_root(cairn_history *history, collector *self, const cairn_digest *root) {
    const cairn_known_state *known = cairn_states_find(history, root);
    if (known) {
        keep_state(self, &known->state);
    } else {
        keep_blocks(self, root);
    }
}

static void keep_all(cairn_history *history, collector *self) {
    for (size_t i = 0; i < history->states.count; i++) {
        /* A long fold needs the merges within it, each of which would take a long fold again. */
        const cairn_known_state *known = &history->states.items[i];
        if ((known->is_checkpoint && !history->storage.get_checkpoint) ||
            (known->fold_start && known->fold_start == history->fold_start)) {
            keep_state(self, &known->state);
        }
    }
    for (size_t i = 0; i < history->heads.count; i++) {
        const cairn_vertex *head = cairn_graph_get(history, &history->heads.items[i]);
        if (head && cairn_states_find(history, head->change.root)) {
            keep_root(history, self, head->change.root);
        }
    }
    keep_root(history, self, &history->world.shown);
    keep_root(history, self, &history->world.clean);
    keep_root(history, self, &history->world.tracked);
    size_t most = self->size + RECENT_SIZE;
    for (size_t i = history->states.count; i-- && self->size < most;) {
        keep_state(self, &history->states.items[i].state);
    }
}

static void collect(cairn_history *history, bool forgets_changes) {
    cairn_space *space = &history->space;
    collector self = {.space = space};
    if (cairn_space_check(space, cairn_memory_store_new(&space->run.allocator, &self.kept, NULL))) {
        keep_all(history, &self);
    }
    if (cairn_space_ok(space)) {
        size_t count = history->states.count;
        history->states.count = history->roots.members.count = 0;
        cairn_index_clear(&history->roots.index);
        for (size_t i = 0; i < count; i++) {
            cairn_known_state known = history->states.items[i];
            if (is_kept(&self, &known.state.root) && is_kept(&self, &known.state.outline)) {
                cairn_states_add(history, &known.state, known.is_checkpoint);
                history->states.items[history->states.count - 1] = known;
            }
        }
        if (forgets_changes && history->storage.get_change) {
            cairn_graph_forget(history, ++history->visit);
        }
        for (size_t i = 0; i < history->vertices.count; i++) {
            history->vertices.items[i]->has_revisions = false;
        }
        cairn_space_replace(space, self.kept);
        history->kept_size = self.size;
    } else {
        cairn_memory_store_free(self.kept);
    }
    cairn_cid_set_free(&space->run.allocator, &self.seen);
}

static bool needs_collection(const cairn_history *history) {
    return history->space.growth > LEAST_GROWTH + history->kept_size;
}

bool cairn_states_need_tidying(const cairn_history *history) {
    return needs_checkpoint(history) || needs_collection(history);
}

void cairn_states_tidy(cairn_history *history, bool forgets_changes) {
    cairn_space *space = &history->space;
    cairn_error *error = space->run.error;
    if (!cairn_space_ok(space)) {
        return;
    }
    cairn_space_begin(space, NULL);
    if (needs_checkpoint(history)) {
        make_checkpoint(history);
    }
    cairn_space_begin(space, NULL);
    if (needs_collection(history)) {
        collect(history, forgets_changes);
    }
    cairn_space_begin(space, error);
}
