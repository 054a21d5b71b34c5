/* What the parts of judging a change share.
 *
 *     trial.c       the course of it, and refusing    deletes.c       which are only cascades
 *     edits.c       who may write an entity           delegation.c    who may grant and revoke
 *     restriction.c WritableBy, ValidatedBy and Authority */
#ifndef CAIRN_HISTORY_ACCESS_TRIAL_H
#define CAIRN_HISTORY_ACCESS_TRIAL_H

#include "history/access/policy.h"

/* It points into itself, so it stays where it was opened. */
typedef struct cairn_trial {
    cairn_space *space;
    const cairn_act *act;
    cairn_policy before;
    cairn_policy after;
    cairn_subject author;
    cairn_judgement judgement;

    bool runs_validators;
    const cairn_change_validator *validators;
    size_t validator_count;

    bool is_quiet; /* A refusal does not fail the space. */
    bool is_refused;
    cairn_error reason; /* Apart from the space's error, since spelling it may fail. */
    bool touches_access;
    bool *is_cascade; /* For each revision, or NULL if none deletes. */
    bool has_listed_grants;
    cairn_held_grants grants; /* All that `before` has, once a move has needed them. */
} cairn_trial;

/* One entity that a change writes. */
typedef struct cairn_site {
    const cairn_revision *revision;
    /* The entity as it was. If it is new, its nearest ancestor that is not. It is in `before`. */
    const cairn_overlay_entity *anchor;
} cairn_site;

/* ---- trial.c ---- */

static inline bool cairn_trial_goes_on(const cairn_trial *trial) {
    return !trial->is_refused && cairn_space_ok(trial->space);
}

/* Refuses the change because of `entity`, which may be NULL, and `part`, which may be too. The
 * format is that of cairn_error_set, and follows the author's name. */
#define CAIRN_TRIAL_REFUSE(trial, entity, part, ...)                                               \
    (cairn_error_set(&(trial)->reason, CAIRN_ERROR_DENIED, __VA_ARGS__),                           \
     cairn_trial_refuse((trial), (entity), (part)))
CAIRN_COLD void cairn_trial_refuse(cairn_trial *trial, const cairn_id *entity,
                                   const cairn_diff_part *part);

/* The path that an entity had, or else the one that it gets. */
const char *cairn_trial_path(cairn_trial *trial, const cairn_id *id);

/* As in cairn_site. */
const cairn_overlay_entity *cairn_trial_anchor(cairn_trial *trial, const cairn_id *id);

static inline bool cairn_trial_has(const cairn_trial *trial, cairn_grant_level level,
                                   const cairn_overlay_entity *anchor) {
    return cairn_policy_level(&trial->before, trial->author.powers, anchor) >= level;
}

/* ---- deletes.c ---- */

/* The revision that deletes an entity, or NULL. */
const cairn_revision *cairn_trial_deletion(const cairn_trial *trial, const cairn_id *id);

void cairn_trial_find_cascades(cairn_trial *trial);

/* Whether a part changes only by losing references to what the change deletes. */
bool cairn_trial_is_effect(cairn_trial *trial, const cairn_part_changes *part);

/* ---- edits.c, delegation.c ---- */

void cairn_trial_judge_revision(cairn_trial *trial, const cairn_revision *revision);
void cairn_trial_judge_delegation(cairn_trial *trial);

/* ---- restriction.c ---- */

/* Meets the restrictions on a site and its ancestors, and on the type of `part` unless that is
 * NULL. */
void cairn_trial_meet_restrictions(cairn_trial *trial, const cairn_site *site,
                                   const cairn_part_changes *part);

/* Meets those that a new parent would otherwise take an entity's subtree past. */
void cairn_trial_meet_move(cairn_trial *trial, const cairn_site *origin,
                           const cairn_site *destination);

#endif
