/* Judges a change from the state at its parents. */
#include "history/access/trial.h"

void cairn_trial_refuse(cairn_trial *trial, const cairn_id *entity, const cairn_diff_part *part) {
    cairn_space *space = trial->space;
    cairn_error *reason = &trial->reason;
    trial->is_refused = true;
    if (trial->is_quiet) {
        return;
    }
    cairn_error_prefix(reason, "actor %.*s ", CAIRN_SHORT_KEY_SIZE, trial->author.key);
    cairn_error_in_entity(reason, cairn_text(entity ? cairn_trial_path(trial, entity) : ""));
    cairn_error_in_component(reason, cairn_text(part ? cairn_trial_path(trial, &part->first) : ""));
    if (space->run.error) {
        *space->run.error = *reason;
    }
    (void)cairn_space_check(space, CAIRN_ERROR_DENIED);
}

const char *cairn_trial_path(cairn_trial *trial, const cairn_id *id) {
    if (cairn_id_equal(id, &trial->space->run.known.is_a)) {
        return "flecs.core.IsA"; /* No snapshot mentions it. */
    }
    const cairn_overlay_entity *entity = cairn_policy_get(&trial->before, id);
    return entity->facts.standing
               ? cairn_policy_path(&trial->before, entity)
               : cairn_policy_describe(&trial->after, cairn_policy_get(&trial->after, id));
}

const cairn_overlay_entity *cairn_trial_anchor(cairn_trial *trial, const cairn_id *id) {
    const cairn_overlay_entity *entity = cairn_policy_get(&trial->before, id);
    while (!entity->facts.standing && entity != &trial->before.overlay.root) {
        entity = cairn_policy_get(&trial->before,
                                  &cairn_policy_get(&trial->after, &entity->id)->facts.parent);
    }
    return entity;
}

static void open_trial(cairn_trial *trial, cairn_space *space, const cairn_act *act,
                       cairn_held_grants lost) {
    *trial = (cairn_trial){.space = space, .act = act};
    cairn_policy_open(&trial->before, space, &act->before);
    cairn_policy_open(&trial->after, space, &act->after);
    trial->author = cairn_policy_subject(&trial->before, act->founder, act->author, lost);
    trial->judgement.rank = trial->author.rank;
}

static void hold_trial(cairn_trial *trial) {
    cairn_revisions revisions = trial->act->revisions;
    if (!cairn_trial_has(trial, CAIRN_GRANT_WRITE, NULL)) {
        CAIRN_TRIAL_REFUSE(trial, NULL, NULL, "has no grant to write anything");
    }
    cairn_trial_find_cascades(trial);
    for (size_t i = 0; i < revisions.count && cairn_trial_goes_on(trial); i++) {
        cairn_trial_judge_revision(trial, &revisions.items[i]);
    }
    if (trial->touches_access && cairn_trial_goes_on(trial)) {
        cairn_trial_judge_delegation(trial);
    }
    cairn_policy_close(&trial->before);
    cairn_policy_close(&trial->after);
}

cairn_judgement cairn_act_judge(cairn_space *space, const cairn_act *act,
                                const cairn_change_validator *validators, size_t validator_count) {
    cairn_trial trial;
    open_trial(&trial, space, act, (cairn_held_grants){0});
    trial.runs_validators = true;
    trial.validators = validators;
    trial.validator_count = validator_count;
    hold_trial(&trial);
    return trial.judgement;
}

cairn_judgement cairn_act_review(cairn_space *space, const cairn_act *act) {
    cairn_trial trial;
    open_trial(&trial, space, act, (cairn_held_grants){0});
    hold_trial(&trial);
    return trial.judgement;
}

bool cairn_act_stands_without(cairn_space *space, const cairn_act *act, cairn_held_grants lost) {
    cairn_trial trial;
    open_trial(&trial, space, act, lost);
    trial.is_quiet = true;
    hold_trial(&trial);
    return !trial.is_refused;
}
