/* The public calls that read and change a history's grants. */
#include "base/descriptor.h"
#include "history/access/access.h"
#include "history/graph/history.h"

static bool is_guarded(const cairn_history *history) {
    return history->first && history->first->change.is_guarded;
}

static cairn_status amend(cairn_history *history, const cairn_grant *grant, bool revokes,
                          const cairn_commit_desc *desc, cairn_cid *id, cairn_error *error) {
    if (id) {
        *id = (cairn_cid){0};
    }
    if (!is_guarded(history)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "the history %s, so a grant would not count",
                          history->first ? "is not guarded" : "has no change yet");
    }
    cairn_space *space = cairn_history_begin(history, error);
    cairn_proposal proposal = cairn_proposal_open(history, desc);
    proposal.desc =
        CAIRN_DESC(cairn_commit_desc, .message = proposal.desc.message, .time = proposal.desc.time);
    cairn_live_demand_clean(history);
    if (cairn_space_ok(space)) {
        cairn_act act = {&history->first->change.actor, &history->desc.actor,
                         .before = proposal.before};
        cairn_state amended = cairn_access_amend(space, &act, grant, revokes);
        cairn_proposal_commit(history, &proposal, &amended.root, id);
    }
    CAIRN_HISTORY_FREE(history, &proposal.parents);
    return cairn_history_end(history);
}

cairn_status cairn_history_grant(cairn_history *history, const cairn_grant *grant,
                                 const cairn_commit_desc *desc, cairn_cid *id, cairn_error *error) {
    return amend(history, grant, false, desc, id, error);
}

cairn_status cairn_history_revoke(cairn_history *history, const cairn_grant *grant,
                                  const cairn_commit_desc *desc, cairn_cid *id,
                                  cairn_error *error) {
    return amend(history, grant, true, desc, id, error);
}

/* The changes since a critical version that `earliest` comes after, or else since the base. */
static cairn_vertices region_back_to(cairn_history *history, const cairn_vertex *earliest) {
    for (size_t skipped = 0;; skipped = 2 * skipped + 1) {
        cairn_vertices starts = {0};
        cairn_vertices region =
            cairn_graph_region(history, cairn_cids_view(&history->heads), skipped, &starts);
        bool is_enough = starts.count < skipped || !cairn_space_ok(&history->space);
        CAIRN_HISTORY_FREE(history, &starts);
        for (size_t i = 0; i < region.count; i++) {
            is_enough |= region.items[i] == earliest;
        }
        if (is_enough) {
            return region;
        }
        CAIRN_HISTORY_FREE(history, &region);
    }
}

static void visit_void(cairn_history *history, const cairn_vertices *news,
                       cairn_void_visit_fn *visit, void *context) {
    cairn_vertices region = region_back_to(history, news->items[0]);
    size_t *voided_by = cairn_guard_find_void(history, &region);
    cairn_graph_number(history, news);
    bool goes_on = voided_by && cairn_space_ok(&history->space);
    for (size_t i = 0; goes_on && i < region.count; i++) {
        const cairn_vertex *voider = voided_by[i] ? region.items[voided_by[i] - 1] : NULL;
        if (voider &&
            (voider->visit == history->visit || region.items[i]->visit == history->visit)) {
            cairn_change change = cairn_vertex_entry(region.items[i]);
            cairn_change revocation = cairn_vertex_entry(voider);
            goes_on = visit(context, &change, &revocation);
        }
    }
    cairn_deallocate(&history->space.run.allocator, voided_by);
    CAIRN_HISTORY_FREE(history, &region);
}

cairn_status cairn_history_void_changes(cairn_history *history, const cairn_heads *since,
                                        cairn_void_visit_fn *visit, void *context,
                                        cairn_error *error) {
    cairn_space *space = cairn_history_begin(history, error);
    cairn_vertices news = cairn_graph_since(history, cairn_cids_view(&history->heads),
                                            since ? *since : (cairn_heads){0});
    if (news.count && cairn_space_ok(space)) {
        visit_void(history, &news, visit, context);
    }
    CAIRN_HISTORY_FREE(history, &news);
    return cairn_history_end(history);
}

cairn_status cairn_history_grants(cairn_history *history, const cairn_actor *actor,
                                  cairn_grant_visit_fn *visit, void *context, cairn_error *error) {
    if (!is_guarded(history)) {
        (void)visit(context, &(cairn_grant){CAIRN_EVERYONE, CAIRN_GRANT_ADMIN, "", NULL});
        return CAIRN_OK;
    }
    cairn_space *space = cairn_history_begin(history, error);
    cairn_state state = cairn_history_state(history, NULL);
    if (cairn_space_ok(space)) {
        cairn_access_list(space, &state, &history->first->change.actor, actor, visit, context);
    }
    return cairn_history_end(history);
}

cairn_status cairn_history_access(cairn_history *history, const cairn_access_question *question,
                                  cairn_access_answer *answer, cairn_error *error) {
    cairn_access_question asked;
    CAIRN_TRY(CAIRN_READ_DESC(question, &asked, error));
    if (!is_guarded(history)) {
        *answer = (cairn_access_answer){CAIRN_GRANT_ADMIN, CAIRN_GRANT_ADMIN, false,
                                        "The history is not guarded, or has no change yet."};
        return CAIRN_OK;
    }
    cairn_space *space = cairn_history_begin(history, error);
    cairn_state state = cairn_history_state(history, NULL);
    if (cairn_space_ok(space)) {
        cairn_access_explain(space, &state, &history->first->change.actor, &asked, answer);
    }
    return cairn_history_end(history);
}
