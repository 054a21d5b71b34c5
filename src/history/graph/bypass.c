/* Merges without a fold where nothing that one head lacks meets a concurrent edit.
 *
 * Replicas that all commit faster than they hear from each other never reach a critical version, so
 * each fold would be longer than the last. But where a change and all that is concurrent with it
 * only edit values, and of different entities, a fold would apply it literally. It can then be
 * applied to any state that has those others. */
#include "history/fold/fold.h"
#include "history/graph/history.h"

enum {
    MOST_PAIRS = 1 << 16 /* Of changes to compare. Beyond that a fold is likely to be quicker. */
};

static bool meets(cairn_history *history, const cairn_vertex *vertex, cairn_id_set *edited,
                  bool adds) {
    const cairn_change_block *change = &vertex->change;
    return change->revokes || change->migration.size ||
           cairn_operations_meet(&history->space, change->operations, edited, adds);
}

/* Whether a change may follow a version that has its parents. */
static bool is_apart(cairn_history *history, const cairn_vertex *vertex, const cairn_cids *version,
                     size_t *pairs) {
    cairn_id_set edited = {0};
    cairn_vertices rivals = {0};
    bool holds = !meets(history, vertex, &edited, true);
    if (holds) {
        rivals = cairn_graph_since(history, cairn_cids_view(version), vertex->change.parents);
    }
    *pairs += version->count + rivals.count;
    for (size_t i = 0; holds && i < rivals.count; i++) {
        holds = !meets(history, rivals.items[i], &edited, false);
    }
    CAIRN_HISTORY_FREE(history, &rivals);
    cairn_id_set_free(&history->space, &edited);
    return holds && *pairs <= MOST_PAIRS;
}

cairn_vertices cairn_bypass_find(cairn_history *history, cairn_vertex *head, cairn_heads version) {
    cairn_vertices rest = cairn_graph_since(history, version, (cairn_heads){&head->id, 1});
    cairn_cids reached = {0};
    size_t pairs = 0;
    for (size_t i = 0; i < rest.count; i++) {
        CAIRN_SPACE_PUSH(&history->space, &reached, (i ? rest.items[i - 1] : head)->id);
        if (!is_apart(history, rest.items[i], &reached, &pairs) ||
            !cairn_space_ok(&history->space)) {
            rest.count = 0;
        }
    }
    CAIRN_HISTORY_FREE(history, &reached);
    return rest;
}

/* False unless each value is still the one that the author edited. */
static bool apply(cairn_overlay *overlay, const cairn_revision *revision) {
    cairn_overlay_entity *entity = cairn_overlay_get(overlay, &revision->id);
    bool holds = cairn_overlay_is_content(entity);
    for (cairn_part_changes part = {.earlier = &revision->before, .later = &revision->after};
         holds && cairn_part_changes_next(&part);) {
        holds = cairn_part_same(cairn_facts_find(&entity->facts, part.key), part.before);
        cairn_overlay_put_part(overlay, entity, *part.after);
    }
    return holds;
}

bool cairn_bypass_take(cairn_history *history, const cairn_vertices *rest, cairn_state *state) {
    cairn_overlay overlay;
    cairn_overlay_open(&overlay, &history->space, state);
    bool holds = true;
    for (size_t i = 0; holds && i < rest->count; i++) {
        cairn_revisions revisions = cairn_history_revisions(history, rest->items[i]);
        holds = cairn_revisions_are_plain(revisions);
        for (size_t k = 0; holds && k < revisions.count; k++) {
            holds = apply(&overlay, &revisions.items[k]);
        }
        cairn_history_count_work(history, revisions);
    }
    if (holds) {
        *state = cairn_overlay_write(&overlay);
        cairn_states_add(history, state, false);
    }
    cairn_overlay_close(&overlay);
    return holds;
}
