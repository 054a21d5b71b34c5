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
    cairn_proposal proposal = cairn_proposal_open(history, desc, true);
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
