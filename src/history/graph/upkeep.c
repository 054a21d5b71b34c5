/* Goes over a whole history: to check it again, or to cut off its past. */
#include "history/graph/history.h"

/* The changes after `start`, tentative ones too. */
static cairn_vertices list_after(cairn_history *history, const cairn_vertex *start) {
    cairn_cids all = {0};
    cairn_cids_append(history, &all, cairn_history_heads(history));
    cairn_cids_append(history, &all, cairn_history_tentative(history));
    cairn_vertices list =
        cairn_graph_since(history, cairn_cids_view(&all), (cairn_heads){&start->id, 1});
    CAIRN_HISTORY_FREE(history, &all);
    return list;
}

/* Reads it into a store of its own, so that no other's blocks can hide a gap. True if there is one.
 */
static bool check_checkpoint(cairn_history *history, const cairn_digest *root) {
    cairn_space *space = &history->space;
    cairn_store *blocks = NULL;
    bool is_there = root && history->storage.get_checkpoint &&
                    cairn_space_check(space, cairn_memory_store_new(&space->run.allocator, &blocks,
                                                                    space->run.error)) &&
                    cairn_states_fetch(history, root, blocks);
    if (is_there) {
        cairn_error *error = space->run.error;
        cairn_states_check(history, blocks, root);
        cairn_error_prefix(cairn_space_ok(space) ? NULL : error, "its checkpoint: ");
    }
    cairn_memory_store_free(blocks);
    return is_there;
}

static void verify(cairn_history *history, cairn_vertex *vertex) {
    cairn_error *error = history->space.run.error;
    cairn_vertex *stored = vertex->is_stored ? cairn_graph_load(history, &vertex->id) : NULL;
    if (!cairn_space_ok(&history->space)) {
        return;
    }
    if (!stored && history->storage.get_change) {
        CAIRN_SPACE_FAIL(&history->space, CAIRN_ERROR_DAMAGED, "the storage lacks it");
    }
    cairn_change_verify(history, stored ? stored : vertex);
    cairn_vertex_free(history, stored);
    if (vertex != history->first && vertex != history->base) {
        cairn_change_check(history, vertex);
        (void)check_checkpoint(history, vertex->change.merged);
    }
    if ((vertex != history->first || vertex == history->base) &&
        !check_checkpoint(history, vertex->change.root) && vertex == history->base &&
        history->storage.get_checkpoint) {
        CAIRN_SPACE_FAIL(&history->space, CAIRN_ERROR_DAMAGED, "the storage lacks its checkpoint");
    }
    cairn_history_name(history, &vertex->id, error);
}

cairn_status cairn_history_verify(cairn_history *history, cairn_error *error) {
    cairn_space *space = cairn_history_begin(history, error);
    if (history->base) {
        cairn_vertices list = list_after(history, history->base);
        uint64_t work = history->work;
        if (history->first != history->base) {
            verify(history, history->first);
        }
        for (size_t i = 0; i <= list.count && cairn_space_ok(space); i++) {
            verify(history, i ? list.items[i - 1] : history->base);
            history->work = history->fold_work = 0;
            cairn_states_tidy(history, false);
        }
        history->work = work;
        CAIRN_HISTORY_FREE(history, &list);
    }
    return cairn_history_end(history);
}

/* ---- Cutting ---- */

static bool is_listed(const cairn_history *history, const cairn_vertex *vertex,
                      const cairn_vertex *base) {
    return vertex && (vertex == base || vertex->visit == history->visit);
}

/* Whether the listed changes, the heads and the live world all come after `base`, or are it. */
static bool all_follow(cairn_history *history, const cairn_vertices *list,
                       const cairn_vertex *base) {
    for (size_t i = 0; i < list->count; i++) {
        for (size_t k = 0; k < cairn_graph_parent_count(history, list->items[i]); k++) {
            if (!is_listed(history, list->items[i]->parents[k], base)) {
                return false;
            }
        }
    }
    const cairn_cids *versions[] = {&history->heads, &history->tentative, &history->world.version};
    for (size_t i = 0; i < CAIRN_COUNT(versions); i++) {
        for (size_t k = 0; k < versions[i]->count; k++) {
            if (!is_listed(history, cairn_graph_get(history, &versions[i]->items[k]), base)) {
                return false;
            }
        }
    }
    return true;
}

static void cut(cairn_history *history, cairn_vertex *base) {
    cairn_space *space = &history->space;
    (void)cairn_history_state_after(history, base);
    cairn_vertices list = list_after(history, base);
    if (!all_follow(history, &list, base)) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_STATE,
                         "the history cannot be cut there: some change, or the live world, is "
                         "neither before nor after it");
    }
    CAIRN_HISTORY_FREE(history, &list);
    cairn_change entry = cairn_vertex_entry(base);
    cairn_states_save(history, base, base->change.root);
    CAIRN_HISTORY_CALL(history, "the storage could not be cut", history->storage.cut,
                       history->storage.context, &entry);
    if (!cairn_space_ok(space)) {
        return;
    }
    history->base = base;
    cairn_graph_forget(history, history->visit);
    const cairn_known_state *kept = cairn_states_find(history, base->change.root);
    for (cairn_known_state *older = history->states.items; older < kept; older++) {
        older->is_checkpoint = false;
    }
}

cairn_status cairn_history_cut(cairn_history *history, const cairn_cid *change,
                               cairn_error *error) {
    (void)cairn_history_begin(history, error);
    cairn_vertex *base = cairn_graph_get(history, change);
    if (base && base != history->base) {
        cut(history, base);
        cairn_history_name(history, &base->id, error);
    }
    return cairn_history_end(history);
}
