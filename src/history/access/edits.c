/* Decides whether the author of a change may do what one revision does to its entity. */
#include "history/access/trial.h"

static void require(cairn_trial *trial, const cairn_site *site, cairn_grant_level level,
                    const cairn_diff_part *part) {
    if (!cairn_trial_has(trial, level, site->anchor)) {
        CAIRN_TRIAL_REFUSE(trial, &site->revision->id, part, "has no grant to %s %s",
                           level == CAIRN_GRANT_ADMIN ? "administer" : "write",
                           cairn_policy_describe(&trial->before, site->anchor));
    }
}

/* Whether an entity with these facts is `access` or lies under it. */
static bool lies_in_access(cairn_policy *policy, const cairn_facts *facts) {
    if (!facts->standing) {
        return false;
    }
    for (const cairn_overlay_entity *above = cairn_overlay_get(&policy->overlay, &facts->parent);
         above != &policy->overlay.root; above = above->parent) {
        facts = &above->facts;
    }
    return cairn_bytes_equal(facts->name, cairn_text(CAIRN_ACCESS_ROOT));
}

static bool keeps_its_place(const cairn_revision *revision) {
    return !revision->before.standing || !revision->after.standing ||
           (cairn_id_equal(&revision->before.parent, &revision->after.parent) &&
            cairn_bytes_equal(revision->before.name, revision->after.name));
}

/* ---- Entities that are not content ---- */

static bool is_unselected_prefab(const cairn_policy *policy, const cairn_overlay_entity *entity) {
    return entity->facts.standing == CAIRN_STANDING_DEFINITION &&
           cairn_facts_have_tag(&entity->facts, &policy->space->run.known.prefab);
}

/* A definition or an outside entity comes and goes as the content uses it, which is no edit of its
 * own. That of a prefab's child is, if the prefab stays. */
static bool only_follows_use(cairn_trial *trial, const cairn_revision *revision) {
    cairn_standing before = revision->before.standing;
    cairn_standing after = revision->after.standing;
    if (before == after || before == CAIRN_STANDING_CONTENT || after == CAIRN_STANDING_CONTENT ||
        !keeps_its_place(revision)) {
        return false;
    }
    const cairn_id *parent = after ? &revision->after.parent : &revision->before.parent;
    return !is_unselected_prefab(&trial->before, cairn_policy_get(&trial->before, parent)) ||
           !is_unselected_prefab(&trial->after, cairn_policy_get(&trial->after, parent));
}

/* ---- What an entity is ---- */

/* Losing children is an effect of their own revisions, and so is gaining them. */
static bool is_reordered(const cairn_revision *revision) {
    cairn_bytes before = revision->order_before;
    cairn_bytes after = revision->order_after;
    size_t matched = 0;
    for (size_t at = 0; at < before.size && matched < after.size; at += sizeof(cairn_id)) {
        if (memcmp(before.data + at, after.data + matched, sizeof(cairn_id)) == 0) {
            matched += sizeof(cairn_id);
        }
    }
    return matched < after.size;
}

static bool changes_conflicts(const cairn_facts *before, const cairn_facts *after) {
    bool same = before->conflicts.count == after->conflicts.count;
    for (size_t i = 0; same && i < before->conflicts.count; i++) {
        same = cairn_bytes_equal(before->conflicts.items[i].bytes, after->conflicts.items[i].bytes);
    }
    return !same;
}

static void judge_head(cairn_trial *trial, const cairn_site *site, cairn_grant_level level) {
    const cairn_revision *revision = site->revision;
    const cairn_facts *before = &revision->before;
    const cairn_facts *after = &revision->after;
    if (before->standing != after->standing || !keeps_its_place(revision) ||
        before->layout != after->layout || is_reordered(revision) ||
        changes_conflicts(before, after)) {
        require(trial, site, level, NULL);
        cairn_trial_meet_restrictions(trial, site, NULL);
    }
    if (before->standing && after->standing && !cairn_id_equal(&before->parent, &after->parent)) {
        cairn_site destination = {revision, cairn_trial_anchor(trial, &after->parent)};
        require(trial, &destination, level, NULL);
        cairn_trial_meet_restrictions(trial, &destination, NULL);
        cairn_trial_meet_move(trial, site, &destination);
    }
}

/* ---- What it holds ---- */

static cairn_term term_of(const cairn_trial *trial, const cairn_diff_part *part) {
    cairn_term term = 0;
    while (term < CAIRN_TERM_COUNT && !cairn_id_equal(&part->first, &trial->before.terms[term])) {
        term++;
    }
    return term;
}

static bool is_holder(cairn_policy *policy, const cairn_id *id) {
    return cairn_policy_is_holder(policy, cairn_policy_get(policy, id));
}

/* Whether it is for the judging of delegation to allow. */
static bool is_delegation(cairn_trial *trial, const cairn_revision *revision,
                          const cairn_part_changes *part) {
    cairn_policy *policy = part->after ? &trial->after : &trial->before;
    cairn_term term = term_of(trial, part->key);
    bool is_base = cairn_id_equal(&part->key->first, &trial->space->run.known.is_a);
    if (part->key->mark != CAIRN_MARK_NONE || !(is_base || term <= CAIRN_TERM_CAN_ADMIN)) {
        return term == CAIRN_TERM_RANK && is_holder(policy, &revision->id) &&
               cairn_trial_has(trial, CAIRN_GRANT_ADMIN, NULL);
    }
    if (!is_holder(policy, &revision->id)) {
        if (part->after && !is_base && revision->after.standing == CAIRN_STANDING_CONTENT) {
            CAIRN_TRIAL_REFUSE(trial, &revision->id, part->key,
                               "has put a grant where it would not count: only actors and roles, "
                               "the children of `" CAIRN_ACCESS_ROOT "`, hold grants");
        }
        return false;
    }
    return cairn_part_is_pair(part->key) &&
           (!is_base || cairn_policy_is_role(policy, cairn_policy_get(policy, &part->key->second)));
}

static void judge_part(cairn_trial *trial, const cairn_site *site, cairn_grant_level level,
                       const cairn_part_changes *part) {
    cairn_term term = term_of(trial, part->key);
    /* Deleting a role or a validator must not be a way to lift a restriction. */
    if (term >= CAIRN_TERM_WRITABLE_BY && term <= CAIRN_TERM_AUTHORITY) {
        level = CAIRN_GRANT_ADMIN;
    } else if (cairn_trial_is_effect(trial, part) || is_delegation(trial, site->revision, part)) {
        return;
    }
    require(trial, site, level, part->key);
    cairn_trial_meet_restrictions(trial, site, part);
}

/* Any admin may add an actor, which by itself can do nothing. */
static bool introduces_actor(cairn_trial *trial, const cairn_revision *revision) {
    return revision->before.standing != CAIRN_STANDING_CONTENT && keeps_its_place(revision) &&
           !revision->after.layout && is_holder(&trial->after, &revision->id) &&
           !cairn_policy_is_role(&trial->after, cairn_policy_get(&trial->after, &revision->id)) &&
           cairn_trial_has(trial, CAIRN_GRANT_ADMIN, NULL);
}

void cairn_trial_judge_revision(cairn_trial *trial, const cairn_revision *revision) {
    if (only_follows_use(trial, revision)) {
        return;
    }
    bool is_in_access = lies_in_access(&trial->before, &revision->before) ||
                        lies_in_access(&trial->after, &revision->after);
    trial->touches_access |= is_in_access;
    if (!is_in_access && trial->is_cascade &&
        trial->is_cascade[revision - trial->act->revisions.items]) {
        return;
    }
    const cairn_id *id = revision->before.standing ? &revision->id : &revision->after.parent;
    cairn_site site = {revision, cairn_trial_anchor(trial, id)};
    cairn_grant_level level = is_in_access ? CAIRN_GRANT_ADMIN : CAIRN_GRANT_WRITE;
    bool is_introduction = is_in_access && introduces_actor(trial, revision);
    judge_head(trial, &site, is_introduction ? CAIRN_GRANT_NONE : level);
    for (cairn_part_changes part = {.earlier = &revision->before, .later = &revision->after};
         cairn_trial_goes_on(trial) && cairn_part_changes_next(&part);) {
        judge_part(trial, &site, is_introduction ? CAIRN_GRANT_NONE : level, &part);
    }
}
