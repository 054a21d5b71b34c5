/* Keeps what a committed snapshot says nothing of, and cannot have meant to end. */
#include "history/access/policy.h"

static bool is_dropped(const cairn_policy *policy, const cairn_revision *revision) {
    const cairn_facts *facts = &revision->before;
    if (facts->standing != CAIRN_STANDING_CONTENT ||
        revision->after.standing == CAIRN_STANDING_CONTENT || !policy->access ||
        !cairn_id_equal(&facts->parent, &policy->access->id)) {
        return false;
    }
    bool holds = cairn_name_is_key(facts->name, NULL) ||
                 cairn_bytes_equal(facts->name, cairn_text(CAIRN_EVERYONE)) ||
                 cairn_facts_have_tag(facts, &policy->space->run.known.prefab);
    for (size_t i = 0; i < facts->parts.count; i++) {
        holds |= cairn_policy_level_of(policy, &facts->parts.items[i].first) != CAIRN_GRANT_NONE;
    }
    return holds;
}

/* A scene file has no conflicts in it, and one in another's subtree must not block its commit. */
static bool ends_foreign_conflicts(cairn_policy *policy, const cairn_subject *author,
                                   const cairn_revision *revision) {
    if (!revision->before.conflicts.count || revision->after.conflicts.count ||
        revision->after.standing != CAIRN_STANDING_CONTENT) {
        return false;
    }
    const cairn_overlay_entity *entity = cairn_overlay_get(&policy->overlay, &revision->id);
    bool may_write = cairn_policy_level(policy, author->powers, entity) >= CAIRN_GRANT_WRITE;
    for (; may_write && entity != &policy->overlay.root; entity = entity->parent) {
        may_write = cairn_subject_is_admitted(policy, author, entity);
    }
    return !may_write;
}

static cairn_id unless_deleted(void *context, const cairn_id *id) {
    const cairn_overlay_entity *entity = cairn_overlay_get(context, id);
    return !entity->facts.standing && entity->stored_standing == CAIRN_STANDING_CONTENT
               ? (cairn_id){{0}}
               : *id;
}

/* A grant on what the snapshot deletes goes with it, as it would in a world. */
static void drop_references(cairn_overlay *overlay, const cairn_revision *revision) {
    cairn_overlay_entity *holder = cairn_overlay_get(overlay, &revision->id);
    for (size_t i = 0; i < revision->before.parts.count; i++) {
        cairn_diff_part part = revision->before.parts.items[i];
        if (cairn_part_map_ids(overlay->space, &overlay->arena,
                               (cairn_id_mapping){unless_deleted, overlay}, &part)) {
            cairn_overlay_put_part(overlay, holder, part);
        } else {
            cairn_overlay_remove_part(overlay, holder, revision->before.parts.items[i]);
        }
    }
}

static cairn_state carry(cairn_policy *policy, cairn_revisions revisions) {
    cairn_overlay *overlay = &policy->overlay;
    overlay->refusal = CAIRN_ERROR_STATE;
    for (size_t i = 0; i < revisions.count; i++) {
        const cairn_revision *revision = &revisions.items[i];
        cairn_overlay_entity *entity = cairn_overlay_get(overlay, &revision->id);
        if (is_dropped(policy, revision) ||
            (entity == policy->access && revision->after.standing != CAIRN_STANDING_CONTENT)) {
            continue;
        }
        cairn_overlay_assign(overlay, entity, &revision->after);
        if (revision->reordering.count) {
            cairn_overlay_set_order(overlay, entity, revision->order_after);
        }
    }
    for (size_t i = 0; i < revisions.count; i++) {
        if (is_dropped(policy, &revisions.items[i])) {
            drop_references(overlay, &revisions.items[i]);
        }
    }
    return cairn_overlay_write(overlay);
}

/* A commit that does nothing else is an attempt to resolve them, and is left to be refused. */
static bool keep_foreign_conflicts(cairn_policy *policy, const cairn_act *act) {
    cairn_subject author =
        cairn_policy_subject(policy, act->founder, act->author, (cairn_held_grants){0});
    cairn_revisions revisions = act->revisions;
    bool does_more = false;
    for (size_t i = 0; i < revisions.count && !does_more; i++) {
        const cairn_revision *revision = &revisions.items[i];
        does_more = (revision->before.standing == CAIRN_STANDING_CONTENT ||
                     revision->after.standing == CAIRN_STANDING_CONTENT) &&
                    !ends_foreign_conflicts(policy, &author, revision);
    }
    bool keeps_any = false;
    for (size_t i = 0; i < revisions.count && does_more; i++) {
        cairn_revision *revision = &revisions.items[i];
        if (ends_foreign_conflicts(policy, &author, revision)) {
            revision->after.conflicts = revision->before.conflicts;
            keeps_any = true;
        }
    }
    return keeps_any;
}

bool cairn_access_carry(cairn_space *space, const cairn_act *act, cairn_state *carried) {
    cairn_policy policy;
    cairn_policy_open(&policy, space, &act->before);
    bool lacks_any = keep_foreign_conflicts(&policy, act);
    for (size_t i = 0; i < act->revisions.count && !lacks_any; i++) {
        lacks_any = is_dropped(&policy, &act->revisions.items[i]);
    }
    if (lacks_any) {
        *carried = carry(&policy, act->revisions);
    }
    cairn_policy_close(&policy);
    return lacks_any;
}
