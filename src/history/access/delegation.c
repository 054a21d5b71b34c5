/* Decides whether the author of a change may grant and revoke what it does.
 *
 * It compares who holds what before and after, and not the revisions, so that moving, renaming or
 * deleting an actor or a role is judged by what it does to the grants. */
#include "history/access/trial.h"

/* The holder in `to` that is the same one: it has the id, and the name. NULL if there is none. */
static const cairn_overlay_entity *counterpart(cairn_policy *to,
                                               const cairn_overlay_entity *holder) {
    const cairn_overlay_entity *found = cairn_policy_get(to, &holder->id);
    return cairn_policy_is_holder(to, found) &&
                   cairn_bytes_equal(found->facts.name, holder->facts.name)
               ? found
               : NULL;
}

/* Appends the grants that `from` has and `without` lacks, but for those on what was deleted. */
static void find_difference(cairn_trial *trial, cairn_policy *from, cairn_policy *without,
                            cairn_held_grants *difference) {
    cairn_overlay_entities holders = cairn_policy_holders(from);
    cairn_held_grants own = {0};
    cairn_held_grants other = {0};
    for (size_t i = 0; i < holders.count; i++) {
        own.count = other.count = 0;
        cairn_policy_add_own(from, holders.items[i], &own);
        cairn_policy_add_own(without, counterpart(without, holders.items[i]), &other);
        for (size_t k = 0; k < own.count; k++) {
            const cairn_held_grant *grant = &own.items[k];
            bool is_effect = cairn_policy_level_of(from, &grant->relationship) &&
                             cairn_trial_deletion(trial, &grant->target);
            cairn_held_grant *slot =
                is_effect || cairn_held_grants_have(other, grant)
                    ? NULL
                    : CAIRN_ARENA_APPEND(trial->space, &trial->space->run.arena, difference);
            if (slot) {
                *slot = *grant;
            }
        }
    }
}

/* ---- Delegation only narrows ---- */

static bool administers(cairn_trial *trial, const cairn_id *target) {
    return cairn_trial_has(trial, CAIRN_GRANT_ADMIN, cairn_trial_anchor(trial, target));
}

static void require_admin(cairn_trial *trial, const cairn_id *holder, const cairn_id *target,
                          const char *verb) {
    if (!administers(trial, target)) {
        CAIRN_TRIAL_REFUSE(trial, holder, NULL, "may not %s access to %s, being no admin of it",
                           verb, cairn_trial_path(trial, target));
    }
}

static void judge_grant(cairn_trial *trial, cairn_policy *policy, const cairn_held_grant *grant,
                        const char *verb) {
    if (cairn_policy_level_of(policy, &grant->relationship)) {
        require_admin(trial, &grant->holder, &grant->target, verb);
        return;
    }
    /* A role is worth more than its grants, since types may be WritableBy it. */
    if (!administers(trial, &grant->target) &&
        !(cairn_subject_acts_as(&trial->before, &trial->author, &grant->target) &&
          cairn_trial_has(trial, CAIRN_GRANT_ADMIN, NULL))) {
        CAIRN_TRIAL_REFUSE(trial, &grant->holder, NULL,
                           "may not %s the role %s: only its admins, and admins who have it, may",
                           verb, cairn_trial_path(trial, &grant->target));
    }
    cairn_held_grants powers = cairn_policy_powers(policy, cairn_policy_get(policy, &grant->target),
                                                   (cairn_held_grants){0});
    for (size_t i = 0; i < powers.count; i++) {
        if (cairn_policy_level_of(policy, &powers.items[i].relationship)) {
            require_admin(trial, &grant->holder, &powers.items[i].target, verb);
        }
    }
}

/* ---- Seniority ---- */

/* Gives the powers of an actor that is an admin of anything, and otherwise none. */
static cairn_held_grants powers_if_admin(cairn_policy *policy, const cairn_overlay_entity *holder) {
    cairn_held_grants none = {0};
    if (!holder || cairn_policy_is_role(policy, holder)) {
        return none;
    }
    cairn_held_grants powers = cairn_policy_powers(policy, holder, none);
    return cairn_policy_level(policy, powers, NULL) == CAIRN_GRANT_ADMIN ? powers : none;
}

/* Whether an admin has a grant only as one of many, and has no use for it. One that makes admins
 * never counts as such, or two concurrent revocations could each rely on what the other takes. */
static bool is_spare(cairn_policy *policy, const cairn_overlay_entity *admin,
                     cairn_held_grants powers, const cairn_held_grant *grant) {
    cairn_grant_level level = cairn_policy_level_of(policy, &grant->relationship);
    return (level == CAIRN_GRANT_READ || level == CAIRN_GRANT_WRITE) &&
           !cairn_id_equal(&grant->holder, &admin->id) &&
           cairn_policy_level(policy, powers, cairn_policy_get(policy, &grant->target)) ==
               CAIRN_GRANT_ADMIN;
}

static void protect_admin(cairn_trial *trial, const cairn_overlay_entity *admin) {
    uint64_t rank = cairn_policy_rank(&trial->before, admin);
    if (trial->author.rank < rank) {
        return;
    }
    cairn_held_grants powers = powers_if_admin(&trial->before, admin);
    bool is_harmed =
        powers.count && rank != cairn_policy_rank(&trial->after, counterpart(&trial->after, admin));
    for (size_t i = 0; i < powers.count; i++) {
        is_harmed |= cairn_held_grants_have(trial->judgement.revoked, &powers.items[i]) &&
                     !is_spare(&trial->before, admin, powers, &powers.items[i]);
    }
    if (is_harmed) {
        CAIRN_TRIAL_REFUSE(trial, &admin->id, NULL,
                           "is not senior to this admin, so may take neither a grant nor its rank");
    }
}

static void keep_junior(cairn_trial *trial, const cairn_overlay_entity *admin) {
    const cairn_overlay_entity *earlier = counterpart(&trial->before, admin);
    uint64_t rank = cairn_policy_rank(&trial->after, admin);
    if (rank > trial->author.rank || rank == CAIRN_UNRANKED ||
        (rank == cairn_policy_rank(&trial->before, earlier) &&
         powers_if_admin(&trial->before, earlier).count)) {
        return;
    }
    /* Even on an actor that is no admin, or a concurrent grant would make it a senior one. */
    if (rank != cairn_policy_rank(&trial->before, earlier) ||
        powers_if_admin(&trial->after, admin).count) {
        CAIRN_TRIAL_REFUSE(
            trial, &admin->id, NULL,
            "may make only admins that are junior to it, with a greater sync.AdminRank");
    }
}

static void check_name(cairn_trial *trial, const cairn_overlay_entity *holder) {
    cairn_actor actor;
    if (!cairn_policy_is_role(&trial->after, holder) || counterpart(&trial->before, holder)) {
        return;
    }
    const char *path = cairn_policy_path(&trial->after, holder);
    if (cairn_space_ok(trial->space) &&
        cairn_actor_parse(path + sizeof CAIRN_ACCESS_ROOT, &actor)) {
        CAIRN_TRIAL_REFUSE(trial, &holder->id, NULL, "must write an actor's key in lower case");
    }
}

void cairn_trial_judge_delegation(cairn_trial *trial) {
    cairn_judgement *judgement = &trial->judgement;
    find_difference(trial, &trial->after, &trial->before, &judgement->granted);
    find_difference(trial, &trial->before, &trial->after, &judgement->revoked);
    for (size_t i = 0; i < judgement->granted.count; i++) {
        judge_grant(trial, &trial->after, &judgement->granted.items[i], "grant");
    }
    for (size_t i = 0; i < judgement->revoked.count; i++) {
        judge_grant(trial, &trial->before, &judgement->revoked.items[i], "revoke");
    }
    cairn_overlay_entities holders = cairn_policy_holders(&trial->before);
    for (size_t i = 0; i < holders.count; i++) {
        protect_admin(trial, holders.items[i]);
    }
    holders = cairn_policy_holders(&trial->after);
    for (size_t i = 0; i < holders.count && cairn_trial_goes_on(trial); i++) {
        keep_junior(trial, holders.items[i]);
        check_name(trial, holders.items[i]);
    }
}
