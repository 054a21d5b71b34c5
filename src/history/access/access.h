/* What a guarded history asks about its changes: which are valid, and which have effect. */
#ifndef CAIRN_HISTORY_ACCESS_ACCESS_H
#define CAIRN_HISTORY_ACCESS_ACCESS_H

#include "cairn/access.h"
#include "cairn/validation.h"
#include "history/state/revision.h"

#define CAIRN_EVERYONE "everyone"

/* A change, and the state at its parents. */
typedef struct cairn_act {
    const cairn_actor *founder;
    const cairn_actor *author;
    cairn_state before;
    cairn_state after;
    cairn_revisions revisions;
} cairn_act;

/* One pair on an actor or a role. A role that it has is (IsA, role). */
typedef struct cairn_held_grant {
    cairn_id holder;
    cairn_id relationship;
    cairn_id target;
} cairn_held_grant;

typedef CAIRN_ARRAY(cairn_held_grant) cairn_held_grants;

/* What a valid change does to access, and needs. The arrays are in the space's arena. */
typedef struct cairn_judgement {
    cairn_held_grants granted;
    cairn_held_grants revoked;
    uint64_t rank;                        /* Its author's. The first actor's is 0. */
    CAIRN_ARRAY(cairn_actor) authorities; /* Each must countersign it. Its author is not there. */
} cairn_judgement;

/* Fails the space with CAIRN_ERROR_DENIED, naming the place, unless the author may make the change
 * and each validator accepts it. The first change needs no judging. */
cairn_judgement cairn_act_judge(cairn_space *space, const cairn_act *act,
                                const cairn_change_validator *validators, size_t validator_count);

/* Whether the author of a valid change could have made it without these grants. */
bool cairn_act_stands_without(cairn_space *space, const cairn_act *act, cairn_held_grants lost);

/* What a valid change grants and revokes. It runs no validator. */
cairn_judgement cairn_act_review(cairn_space *space, const cairn_act *act);

/* The valid changes of a fold, numbered from 0 in canonical order. */
typedef struct cairn_act_list {
    size_t count;
    void *context;
    bool (*may_revoke)(void *context, size_t change);
    bool (*is_ancestor)(void *context, size_t earlier, size_t later); /* Given earlier < later. */
    /* Asked only if a change that may revoke is concurrent with another. What it gives must last
     * for the call. */
    cairn_act (*get)(void *context, size_t change);
} cairn_act_list;

/* Sets `voided_by[change]` to zero if it has effect, and otherwise to one more than the number of
 * a revocation that voids it, directly or through a grant. The answer does not depend on how far
 * back the list starts. */
void cairn_acts_find_void(cairn_space *space, const cairn_act_list *acts, size_t *voided_by);

/* For a commit of a snapshot that may not have had all in view: gives its root with the actors and
 * roles that it lacks put back, and the conflicts that its author may not end. The act's revisions
 * lead to that snapshot, and are spent unless it returns false, as it quickly does if the snapshot
 * lacks none. */
bool cairn_access_carry(cairn_space *space, const cairn_act *act, cairn_state *carried);

/* The state with a grant added by `author`, or with it revoked. */
cairn_state cairn_access_amend(cairn_space *space, const cairn_act *act, const cairn_grant *grant,
                               bool revokes);

/* As cairn_history_grants and cairn_history_access. */
void cairn_access_list(cairn_space *space, const cairn_state *state, const cairn_actor *founder,
                       const cairn_actor *actor, cairn_grant_visit_fn *visit, void *context);
void cairn_access_explain(cairn_space *space, const cairn_state *state, const cairn_actor *founder,
                          const cairn_access_question *question, cairn_access_answer *answer);

#endif
