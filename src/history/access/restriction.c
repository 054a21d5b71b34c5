/* Enforces WritableBy and ValidatedBy, and notes whose Authority a change comes under. */
#include "history/access/trial.h"
#include "ipld/block_reader.h"

/* An entity that may have restrictions, and the state that it is in. */
typedef struct restricted {
    cairn_policy *policy;
    const cairn_overlay_entity *entity;
} restricted;

static cairn_pairs pairs_of(restricted source, cairn_term term) {
    return cairn_pairs_of(&source.entity->facts, &source.policy->terms[term]);
}

static const cairn_overlay_entity *target_of(restricted source, const cairn_diff_part *pair) {
    return cairn_policy_get(source.policy, &pair->second);
}

static cairn_bytes value_of(const cairn_diff_part *part) {
    static const uint8_t present = CAIRN_CBOR_TRUE;
    if (!part) {
        return (cairn_bytes){0};
    }
    return part->layout ? part->value : cairn_bytes_at(&present, 1);
}

static void validate(cairn_trial *trial, const cairn_id *id, const cairn_part_changes *part,
                     cairn_bytes name) {
    size_t at = 0;
    while (at < trial->validator_count &&
           !cairn_bytes_equal(cairn_text(trial->validators[at].name), name)) {
        at++;
    }
    if (at == trial->validator_count) {
        CAIRN_TRIAL_REFUSE(trial, id, part->key,
                           "has written what needs the validator '%.*s', which this program lacks",
                           CAIRN_QUOTE(name));
        return;
    }
    cairn_changed_part asked = {.actor = trial->author.key,
                                .entity = *id,
                                .path = cairn_trial_path(trial, id),
                                .component = cairn_trial_path(trial, &part->key->first),
                                .target = part->key->second,
                                .before = value_of(part->before),
                                .after = value_of(part->after),
                                .blocks = &trial->space->blocks,
                                .root_before = cairn_cid_from_digest(&trial->act->before.root),
                                .root_after = cairn_cid_from_digest(&trial->act->after.root)};
    const cairn_change_validator *validator = &trial->validators[at];
    const char *fault =
        cairn_trial_goes_on(trial) ? validator->check(validator->context, &asked) : NULL;
    if (fault) {
        CAIRN_TRIAL_REFUSE(trial, id, part->key, "has written what the validator '%s' refuses: %s",
                           validator->name, fault);
    }
}

static void run_validators(cairn_trial *trial, const cairn_id *id, const cairn_part_changes *part,
                           restricted source) {
    cairn_pairs validators = pairs_of(source, CAIRN_TERM_VALIDATED_BY);
    for (size_t i = 0; trial->runs_validators && i < validators.count; i++) {
        validate(trial, id, part, target_of(source, &validators.items[i])->facts.name);
    }
}

static void note_authority(cairn_trial *trial, const cairn_site *site, restricted source,
                           const cairn_overlay_entity *authority) {
    cairn_actor actor;
    if (!cairn_name_is_key(authority->facts.name, &actor)) {
        CAIRN_TRIAL_REFUSE(trial, &site->revision->id, NULL,
                           "has written under the Authority of %s, which is no actor",
                           cairn_policy_describe(source.policy, authority));
        return;
    }
    cairn_judgement *judgement = &trial->judgement;
    bool is_known = memcmp(&actor, trial->act->author, sizeof actor) == 0;
    for (size_t i = 0; i < judgement->authorities.count; i++) {
        is_known |= memcmp(&actor, &judgement->authorities.items[i], sizeof actor) == 0;
    }
    cairn_actor *slot = is_known ? NULL
                                 : CAIRN_ARENA_APPEND(trial->space, &trial->space->run.arena,
                                                      &judgement->authorities);
    if (slot) {
        *slot = actor;
    }
}

/* An admin may always change the restrictions themselves, or one that is wrong, or whose actor has
 * left, could never be lifted. */
static bool is_restriction(const cairn_policy *policy, const cairn_part_changes *part) {
    for (cairn_term term = CAIRN_TERM_WRITABLE_BY; part && term <= CAIRN_TERM_AUTHORITY; term++) {
        if (cairn_id_equal(&part->key->first, &policy->terms[term])) {
            return true;
        }
    }
    return false;
}

static void meet(cairn_trial *trial, const cairn_site *site, const cairn_part_changes *part,
                 restricted source) {
    if (!cairn_subject_is_admitted(source.policy, &trial->author, source.entity)) {
        const cairn_diff_part *role = pairs_of(source, CAIRN_TERM_WRITABLE_BY).items;
        CAIRN_TRIAL_REFUSE(trial, &site->revision->id, part ? part->key : NULL,
                           "lacks the role %s, which %s is WritableBy",
                           cairn_policy_describe(source.policy, target_of(source, role)),
                           cairn_policy_path(source.policy, source.entity));
    }
    if (part) {
        run_validators(trial, &site->revision->id, part, source);
    }
    cairn_pairs authorities = pairs_of(source, CAIRN_TERM_AUTHORITY);
    for (size_t i = 0; i < authorities.count; i++) {
        note_authority(trial, site, source, target_of(source, &authorities.items[i]));
    }
}

/* A type that the change brings with it has the restrictions that it comes with. */
static void meet_type(cairn_trial *trial, const cairn_site *site, const cairn_part_changes *part,
                      const cairn_id *type) {
    restricted source = {&trial->before, cairn_policy_get(&trial->before, type)};
    if (!cairn_overlay_shows_parts(source.entity)) {
        source = (restricted){&trial->after, cairn_policy_get(&trial->after, type)};
    }
    meet(trial, site, part, source);
}

void cairn_trial_meet_restrictions(cairn_trial *trial, const cairn_site *site,
                                   const cairn_part_changes *part) {
    if (is_restriction(&trial->before, part)) {
        return;
    }
    for (const cairn_overlay_entity *entity = site->anchor; entity != &trial->before.overlay.root;
         entity = entity->parent) {
        meet(trial, site, part, (restricted){&trial->before, entity});
    }
    if (part) {
        const cairn_id *type = cairn_part_type_id(part->key);
        meet_type(trial, site, part, &part->key->first);
        if (type && !cairn_id_equal(type, &part->key->first)) {
            meet_type(trial, site, part, type);
        }
    }
}

/* ---- Moves ---- */

/* Shows the validators of `fence` the parts of a subtree as added, or else as removed. */
static void validate_crossing(cairn_trial *trial, const cairn_id *moved,
                              const cairn_overlay_entity *fence, bool enters) {
    cairn_overlay_entities subtree =
        cairn_policy_subtree(enters ? &trial->after : &trial->before, moved);
    for (size_t i = 0; i < subtree.count && cairn_trial_goes_on(trial); i++) {
        const cairn_overlay_entity *entity = subtree.items[i];
        for (size_t k = 0; k < entity->facts.parts.count; k++) {
            const cairn_diff_part *held = &entity->facts.parts.items[k];
            cairn_part_changes part = {
                .key = held, .before = enters ? NULL : held, .after = enters ? held : NULL};
            if (!is_restriction(&trial->before, &part)) {
                run_validators(trial, &entity->id, &part, (restricted){&trial->before, fence});
            }
        }
    }
}

/* Else a value could be taken out, written, and put back with no validator seeing it. */
static void cross_fences(cairn_trial *trial, const cairn_id *moved,
                         const cairn_overlay_entity *start, bool enters) {
    cairn_policy *other = enters ? &trial->before : &trial->after;
    for (const cairn_overlay_entity *fence = start; fence != &trial->before.overlay.root;
         fence = fence->parent) {
        if (pairs_of((restricted){&trial->before, fence}, CAIRN_TERM_VALIDATED_BY).count &&
            !cairn_policy_covers(other, &fence->id, cairn_policy_get(other, moved))) {
            validate_crossing(trial, moved, fence, enters);
        }
    }
}

static bool gains_admin(cairn_trial *trial, const cairn_id *moved) {
    cairn_policy *before = &trial->before;
    if (!trial->has_listed_grants) {
        cairn_overlay_entities holders = cairn_policy_holders(before);
        for (size_t i = 0; i < holders.count; i++) {
            cairn_policy_add_own(before, holders.items[i], &trial->grants);
        }
        trial->has_listed_grants = true;
    }
    for (size_t i = 0; i < trial->grants.count; i++) {
        const cairn_held_grant *grant = &trial->grants.items[i];
        if (cairn_policy_level_of(before, &grant->relationship) == CAIRN_GRANT_ADMIN &&
            cairn_policy_covers(&trial->after, &grant->target,
                                cairn_policy_get(&trial->after, moved)) &&
            !cairn_policy_covers(before, &grant->target, cairn_policy_get(before, moved))) {
            return true;
        }
    }
    return false;
}

/* Whoever gains a restricted entity to administer can lift its restrictions. */
static void keep_admins(cairn_trial *trial, const cairn_id *moved) {
    cairn_overlay_entities subtree = cairn_policy_subtree(&trial->before, moved);
    for (size_t i = 0; i < subtree.count && cairn_trial_goes_on(trial); i++) {
        restricted source = {&trial->before, subtree.items[i]};
        for (cairn_term term = CAIRN_TERM_WRITABLE_BY; term <= CAIRN_TERM_AUTHORITY; term++) {
            if (pairs_of(source, term).count &&
                !cairn_trial_has(trial, CAIRN_GRANT_ADMIN, source.entity)) {
                CAIRN_TRIAL_REFUSE(trial, moved, NULL,
                                   "is no admin of %s, which has a restriction, so may not move it "
                                   "to where it has other admins",
                                   cairn_policy_path(source.policy, source.entity));
            }
        }
    }
}

void cairn_trial_meet_move(cairn_trial *trial, const cairn_site *origin,
                           const cairn_site *destination) {
    const cairn_id *moved = &origin->revision->id;
    if (trial->runs_validators) {
        cross_fences(trial, moved, origin->anchor, false);
        cross_fences(trial, moved, destination->anchor, true);
    }
    if (!cairn_trial_has(trial, CAIRN_GRANT_ADMIN, origin->anchor) && gains_admin(trial, moved)) {
        keep_admins(trial, moved);
    }
}
