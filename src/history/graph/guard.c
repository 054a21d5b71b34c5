/* Puts the questions of access to the changes of a guarded history. */
#include "history/access/access.h"
#include "history/graph/history.h"
#include "history/sequence/ancestry.h"

void cairn_guard_judge(cairn_history *history, cairn_change_block *change,
                       const cairn_state *before, const cairn_state *after,
                       cairn_revisions revisions) {
    cairn_judgement judgement = {0};
    if (history->first->change.is_guarded && cairn_space_ok(&history->space)) {
        cairn_act act = {&history->first->change.actor, &change->actor, *before, *after, revisions};
        judgement = cairn_act_judge(&history->space, &act, history->desc.validators,
                                    history->desc.validator_count);
    }
    change->revokes = judgement.revoked.count != 0;
    change->awaits = cairn_bytes_at(judgement.authorities.items,
                                    judgement.authorities.count * sizeof(cairn_actor));
}

typedef struct listing {
    cairn_history *history;
    const cairn_vertices *list;
    cairn_ancestry ancestry;
} listing;

static bool may_revoke(void *context, size_t change) {
    const listing *self = context;
    return self->list->items[change]->change.revokes;
}

static bool is_ancestor(void *context, size_t earlier, size_t later) {
    const listing *self = context;
    return cairn_ancestry_saw(&self->ancestry, (uint32_t)later + 1, (uint32_t)earlier + 1);
}

static cairn_act act_of(void *context, size_t change) {
    const listing *self = context;
    cairn_history *history = self->history;
    cairn_vertex *vertex = self->list->items[change];
    cairn_act act = {&history->first->change.actor, .author = &vertex->change.actor};
    act.before = cairn_history_state_before(history, vertex);
    act.after = cairn_history_state_after(history, vertex);
    act.revisions = cairn_history_revisions(history, vertex);
    return act;
}

size_t *cairn_guard_find_void(cairn_history *history, const cairn_vertices *list) {
    cairn_space *space = &history->space;
    bool has_revocation = false;
    for (size_t i = 0; i < list->count; i++) {
        has_revocation |= list->items[i]->change.revokes;
    }
    size_t *voided_by =
        has_revocation ? cairn_allocate_zeroed(&space->run.allocator, list->count, sizeof(size_t))
                       : NULL;
    if (!has_revocation || !cairn_space_got_memory(space, voided_by != NULL)) {
        return NULL;
    }
    listing self = {history, list, .ancestry.allocator = space->run.allocator};
    cairn_graph_number(history, list);
    for (size_t i = 0; i < list->count && cairn_space_ok(space); i++) {
        uint32_t parents[CAIRN_MAX_PARENTS];
        uint32_t number;
        size_t count = cairn_graph_parent_numbers(history, list->items[i], parents);
        (void)cairn_space_check(
            space, cairn_ancestry_add(&self.ancestry, parents, count, &number, space->run.error));
    }
    if (cairn_space_ok(space)) {
        cairn_acts_find_void(space,
                             &(cairn_act_list){list->count, &self, may_revoke, is_ancestor, act_of},
                             voided_by);
    }
    cairn_ancestry_free(&self.ancestry);
    return voided_by;
}
