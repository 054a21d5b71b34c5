/* Finds a change that a fold may start after, though it is no critical version.
 *
 * Replicas that all commit faster than they hear from each other never reach a critical version, so
 * each fold would be longer than the last. But a fold needs the past only for its notes of who
 * wrote what, and a note counts only against a change that had not seen it. So it may start after
 * any change, if wherever one before that line is concurrent with one after it, the two only edit
 * values, and of different entities. */
#include "history/fold/fold.h"
#include "history/graph/history.h"

enum {
    MOST_WORK =
        1 << 16, /* Changes looked at. Beyond that the whole fold is likely to be quicker. */
    GROWTH = 8   /* Each try goes back by this fraction of the way so far. */
};

static bool has_wide_effect(const cairn_vertex *vertex) {
    return vertex->change.revokes || vertex->change.migration.size;
}

static bool meets(cairn_history *history, const cairn_vertex *vertex, cairn_id_set *edited,
                  bool adds) {
    return has_wide_effect(vertex) ||
           cairn_operations_meet(&history->space, vertex->change.operations, edited, adds);
}

/* Whether a laggard has nothing to do with the changes that it lacks. */
static bool is_apart(cairn_history *history, cairn_window *window, const cairn_vertex *laggard) {
    cairn_id_set edited = {0};
    cairn_vertices unseen = {0};
    bool holds = !meets(history, laggard, &edited, true);
    if (holds) {
        unseen = cairn_graph_since(history, (cairn_heads){&window->start->id, 1},
                                   laggard->change.parents);
    }
    window->work += unseen.count;
    for (size_t i = 0; holds && i < unseen.count; i++) {
        holds = !meets(history, unseen.items[i], &edited, false);
    }
    CAIRN_HISTORY_FREE(history, &unseen);
    cairn_id_set_free(&history->space, &edited);
    return holds;
}

/* It follows the listing of the changes, and uses `is_excluded` to mark those that it finds. */
static void list_laggards(cairn_history *history, cairn_window *window) {
    for (size_t i = 0; i < window->changes.count; i++) {
        cairn_vertex *vertex = window->changes.items[i];
        bool lags = true;
        for (size_t k = 0; k < cairn_graph_parent_count(history, vertex); k++) {
            const cairn_vertex *parent = vertex->parents[k];
            lags &= parent->visit == history->visit ? parent->is_excluded : parent != window->start;
        }
        vertex->is_excluded = lags;
        if (lags) {
            CAIRN_SPACE_PUSH(&history->space, &window->laggards, vertex);
        }
        window->work += has_wide_effect(vertex) ? MOST_WORK : 1;
    }
}

static bool move_start(cairn_history *history, cairn_heads version, cairn_window *window) {
    for (size_t left = 1 + window->steps / GROWTH; left; left--, window->steps++) {
        window->start =
            cairn_graph_latest(history, window->start ? window->start->change.parents : version);
        if (!window->start || window->start == history->base) {
            return false;
        }
    }
    return true;
}

bool cairn_window_widen(cairn_history *history, cairn_heads version, cairn_window *window) {
    bool holds = false;
    while (!holds && window->work < MOST_WORK && move_start(history, version, window)) {
        CAIRN_HISTORY_FREE(history, &window->changes);
        window->changes = cairn_graph_since(history, version, (cairn_heads){&window->start->id, 1});
        window->laggards.count = 0;
        list_laggards(history, window);
        holds = window->work < MOST_WORK;
        for (size_t i = 0; holds && i < window->laggards.count; i++) {
            window->work += i;
            holds =
                window->work < MOST_WORK && is_apart(history, window, window->laggards.items[i]);
        }
    }
    return holds && cairn_space_ok(&history->space);
}

bool cairn_window_is_sound(cairn_history *history, const cairn_window *window,
                           const cairn_state *start) {
    cairn_overlay overlay;
    cairn_overlay_open(&overlay, &history->space, start);
    bool holds = true;
    for (size_t i = 0; holds && i < window->laggards.count; i++) {
        cairn_revisions revisions = cairn_history_revisions(history, window->laggards.items[i]);
        holds = cairn_revisions_are_plain(revisions);
        for (size_t k = 0; holds && k < revisions.count; k++) {
            holds = cairn_overlay_is_content(cairn_overlay_get(&overlay, &revisions.items[k].id));
        }
    }
    cairn_overlay_close(&overlay);
    return holds;
}

void cairn_window_free(cairn_history *history, cairn_window *window) {
    CAIRN_HISTORY_FREE(history, &window->changes);
    CAIRN_HISTORY_FREE(history, &window->laggards);
}
