/* Finds a change that a fold may start after, though it is no critical version.
 *
 * Replicas that all commit faster than they hear from each other never reach a critical version, so
 * each fold would be longer than the last. But a fold needs the past only for its notes of who
 * wrote what, and a note counts only against a change that had not seen it. So it may start after
 * any change, if wherever one before that line is concurrent with one after it, the two only edit
 * values, and of different entities. */
#include "history/fold/fold.h"
#include "history/graph/history.h"
#include "history/sequence/ancestry.h"

enum {
    /* Changes looked at. Beyond that the whole fold is likely to be quicker. */
    MOST_WORK = 1 << 16,
    GROWTH = 8 /* Each try goes back by this fraction of the way so far. */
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

/* A history may have been cut at any critical version, so no window may reach past one. */
static bool is_shorter_than_whole(cairn_history *history, cairn_heads version,
                                  const cairn_window *window) {
    cairn_vertices whole = cairn_graph_short_region(history, version, window->changes.count + 1);
    CAIRN_HISTORY_FREE(history, &whole);
    return !whole.count;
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
    return holds && is_shorter_than_whole(history, version, window) &&
           cairn_space_ok(&history->space);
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

static bool revises(const cairn_vertex *vertex, const cairn_id *id) {
    size_t low = 0;
    for (size_t high = vertex->revisions.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = cairn_id_compare(&vertex->revisions.items[middle].id, id);
        if (!order) {
            return true;
        }
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
    }
    return false;
}

/* Whether a change that is concurrent with the one of that number, from 1, revises the entity. */
static bool has_rival(const cairn_window *window, const cairn_fold *fold, uint32_t number,
                      const cairn_id *id) {
    for (uint32_t other = 1; other <= window->changes.count; other++) {
        if (!cairn_ancestry_saw(&fold->ancestry, number, other) &&
            !cairn_ancestry_saw(&fold->ancestry, other, number) &&
            revises(window->changes.items[other - 1], id)) {
            return true;
        }
    }
    return false;
}

/* The whole fold would also know of earlier migration rules, of what was deleted from a text or an
 * order, and of entities and parts that are gone. None of that counts while concurrent changes meet
 * only in plain values. */
bool cairn_window_was_enough(const cairn_window *window, const cairn_fold *fold) {
    const unsigned of_values =
        1U << CAIRN_CONFLICT_VALUE | 1U << CAIRN_CONFLICT_OVERFLOW | 1U << CAIRN_CONFLICT_RULE;
    bool holds = !fold->has_interwoven && !fold->has_new_layouts && !fold->overlay.conversions &&
                 !(fold->overlay.kinds_flagged & ~of_values);
    for (uint32_t number = 1; holds && number <= window->changes.count; number++) {
        cairn_revisions revisions = window->changes.items[number - 1]->revisions;
        for (size_t i = 0; holds && i < revisions.count; i++) {
            cairn_revision *revision = &revisions.items[i];
            holds = !cairn_id_set_has(&fold->contested, &revision->id) ||
                    cairn_revisions_are_plain((cairn_revisions){revision, 1}) ||
                    !has_rival(window, fold, number, &revision->id);
        }
    }
    return holds;
}

void cairn_window_free(cairn_history *history, cairn_window *window) {
    CAIRN_HISTORY_FREE(history, &window->changes);
    CAIRN_HISTORY_FREE(history, &window->laggards);
}
