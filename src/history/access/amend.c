/* Adds a grant to a state, or takes one away. Whether its author may is judged as for any change.
 */
#include "base/number.h"
#include "base/utf8.h"
#include "history/access/policy.h"
#include "schema/record.h"

/* ---- The entities that a grant needs ---- */

/* Leaves a built-in entity hidden, for settling to bring out if it is needed. */
static cairn_overlay_entity *supply(cairn_policy *policy, const cairn_id *parent,
                                    const char *name) {
    cairn_id id = cairn_id_derive(parent, cairn_text(name), 0);
    cairn_overlay_entity *entity = cairn_overlay_get(&policy->overlay, &id);
    if (!entity->facts.standing && entity != &policy->overlay.root) {
        cairn_overlay_set_parent(&policy->overlay, entity, parent ? parent : &(cairn_id){{0}});
        cairn_overlay_set_name(&policy->overlay, entity, cairn_text(name));
        entity->last_standing = entity->last_shown = CAIRN_STANDING_DEFINITION;
    }
    return entity;
}

static void supply_built_ins(cairn_policy *policy) {
    (void)supply(policy, NULL, "sync");
    for (cairn_term term = CAIRN_TERM_CAN_READ; term <= CAIRN_TERM_CAN_ADMIN; term++) {
        (void)supply(policy, &policy->space->ids.sync, cairn_term_name(term));
    }
    (void)supply(policy, NULL, "flecs");
    (void)supply(policy, &policy->flecs, "core");
    (void)supply(policy, &policy->core, "World");
    (void)supply(policy, &policy->core, "Prefab");
}

/* Finds or makes the content with this place, under the id that a script would give it. */
static cairn_overlay_entity *ensure_content(cairn_overlay *overlay, cairn_overlay_entity *parent,
                                            cairn_bytes name) {
    cairn_overlay_entity *entity = cairn_overlay_find_child(overlay, parent, name, NULL);
    for (uint64_t attempt = 0; !entity; attempt++) {
        cairn_id id = cairn_id_derive(&parent->id, name, attempt);
        entity = cairn_overlay_get(overlay, &id);
        entity = entity->facts.standing ? NULL : entity;
    }
    cairn_overlay_set_parent(overlay, entity, &parent->id);
    cairn_overlay_set_name(overlay, entity, name);
    cairn_overlay_set_standing(overlay, entity, CAIRN_STANDING_CONTENT);
    return entity;
}

static cairn_overlay_entity *ensure_holder(cairn_policy *policy, cairn_bytes name) {
    cairn_overlay *overlay = &policy->overlay;
    supply_built_ins(policy);
    policy->access = ensure_content(overlay, &overlay->root, cairn_text(CAIRN_ACCESS_ROOT));
    cairn_overlay_entity *holder = ensure_content(overlay, policy->access, name);
    if (cairn_policy_is_role(policy, holder)) {
        cairn_overlay_put_part(overlay, holder,
                               (cairn_diff_part){.first = policy->space->run.known.prefab});
    }
    return holder;
}

/* ---- Ranks ---- */

static void set_rank(cairn_policy *policy, cairn_overlay_entity *admin, uint64_t rank) {
    cairn_space *space = policy->space;
    cairn_layout layout = *cairn_layout_of_kind(CAIRN_KIND_U32);
    layout.id = policy->terms[CAIRN_TERM_RANK];
    cairn_buffer_roll_back(&policy->text, 0);
    cairn_layout_write_record(&layout, &policy->text);
    cairn_diff_part part = {.first = layout.id};
    part.layout = cairn_space_layout_of(
        space, cairn_space_keep(space, &policy->overlay.arena, &policy->text));
    cairn_buffer_roll_back(&policy->text, 0);
    cairn_cbor_write_head(&policy->text, CAIRN_CBOR_UNSIGNED, rank);
    part.value = cairn_space_keep(space, &policy->overlay.arena, &policy->text);
    if (rank >= CAIRN_UNRANKED) {
        cairn_overlay_remove_part(&policy->overlay, admin, part);
    } else if (cairn_space_ok(space)) {
        cairn_overlay_entity *type = supply(policy, &space->ids.sync, "AdminRank");
        type->facts.layout = type->stored_layout = part.layout;
        cairn_overlay_put_part(&policy->overlay, admin, part);
    }
}

static bool is_admin(cairn_policy *policy, const cairn_overlay_entity *holder) {
    return holder && !cairn_policy_is_role(policy, holder) &&
           cairn_policy_level(policy, cairn_policy_powers(policy, holder, (cairn_held_grants){0}),
                              NULL) == CAIRN_GRANT_ADMIN;
}

/* Each actor that has become an admin ranks next below the author. */
static cairn_state rank_new_admins(cairn_space *space, const cairn_act *act,
                                   const cairn_state *granted) {
    cairn_policy before;
    cairn_policy after;
    cairn_policy_open(&before, space, &act->before);
    cairn_policy_open(&after, space, granted);
    uint64_t rank =
        cairn_policy_subject(&before, act->founder, act->author, (cairn_held_grants){0}).rank;
    cairn_overlay_entities holders = cairn_policy_holders(&after);
    for (size_t i = 0; i < holders.count; i++) {
        cairn_overlay_entity *holder = holders.items[i];
        if (is_admin(&after, holder) &&
            !is_admin(&before, cairn_policy_find_holder(&before, holder->facts.name))) {
            set_rank(&after, holder, rank + 1);
        }
    }
    cairn_state ranked = cairn_overlay_write(&after.overlay);
    cairn_policy_close(&after);
    cairn_policy_close(&before);
    return ranked;
}

/* ---- Granting and revoking ---- */

/* Taken for the name of a role, it would silently grant nobody anything. */
static bool is_mistyped_key(const char *holder) {
    size_t digits = 0;
    while (cairn_hex_value(holder[digits]) >= 0) {
        digits++;
    }
    return digits >= CAIRN_SHORT_KEY_SIZE && !cairn_actor_parse(holder, &(cairn_actor){{0}});
}

static void check_grant(cairn_space *space, const cairn_grant *grant, bool revokes) {
    bool has_level = grant->level != CAIRN_GRANT_NONE;
    if (!grant->holder || !*grant->holder) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_ARGUMENT, "a grant needs a holder");
    } else if (grant->level > CAIRN_GRANT_ADMIN ||
               (grant->role ? has_level || (grant->path && *grant->path)
                            : !has_level && !revokes)) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_ARGUMENT,
                         "a grant is either a level on a path, or a role");
    } else if (is_mistyped_key(grant->holder)) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_ARGUMENT,
                         "'%s' looks like a key, but has %zu characters where a key has 64 digits",
                         grant->holder, strlen(grant->holder));
    } else {
        (void)cairn_space_check(space, cairn_name_check(cairn_text(grant->holder),
                                                        CAIRN_ERROR_ARGUMENT, space->run.error));
    }
}

/* The pair that a grant is. Its `first` is none if the grant has neither a level nor a role. */
static cairn_diff_part pair_for(cairn_policy *policy, const cairn_grant *grant) {
    if (grant->role) {
        const cairn_overlay_entity *role =
            *grant->role ? cairn_policy_find_holder(policy, cairn_text(grant->role)) : NULL;
        if (!role || !cairn_policy_is_role(policy, role)) {
            CAIRN_SPACE_FAIL(policy->space, CAIRN_ERROR_NOT_FOUND,
                             "there is no role '%s': granting it something makes it", grant->role);
            return (cairn_diff_part){0};
        }
        return (cairn_diff_part){.first = policy->space->run.known.is_a, .second = role->id};
    }
    bool is_whole;
    const cairn_overlay_entity *target = cairn_policy_follow(policy, grant->path, &is_whole);
    if (!is_whole) {
        CAIRN_SPACE_FAIL(policy->space, CAIRN_ERROR_NOT_FOUND, "there is no entity '%s'",
                         grant->path);
    }
    return (cairn_diff_part){
        .first = grant->level ? policy->terms[grant->level - CAIRN_GRANT_READ] : (cairn_id){{0}},
        .second = target == &policy->overlay.root ? policy->world : target->id};
}

static bool is_named_by(cairn_policy *policy, const cairn_held_grant *held,
                        const cairn_diff_part *pair) {
    if (!cairn_id_is_none(&pair->first)) {
        return cairn_id_equal(&held->relationship, &pair->first) &&
               cairn_id_equal(&held->target, &pair->second);
    }
    return cairn_policy_level_of(policy, &held->relationship)
               ? cairn_policy_covers(policy, &pair->second, cairn_policy_get(policy, &held->target))
               : cairn_id_equal(&pair->second, &policy->world);
}

static void revoke(cairn_policy *policy, cairn_bytes name, const cairn_diff_part *pair) {
    cairn_overlay_entity *holder = cairn_policy_find_holder(policy, name);
    cairn_held_grants own = {0};
    cairn_policy_add_own(policy, holder, &own);
    bool has_found = false;
    for (size_t i = 0; i < own.count; i++) {
        const cairn_held_grant *held = &own.items[i];
        if (is_named_by(policy, held, pair)) {
            has_found = true;
            cairn_overlay_remove_part(
                &policy->overlay, holder,
                (cairn_diff_part){.first = held->relationship, .second = held->target});
        }
    }
    if (!has_found) {
        CAIRN_SPACE_FAIL(policy->space, CAIRN_ERROR_NOT_FOUND,
                         "%.*s holds no such grant of its own", CAIRN_QUOTE(name));
    }
}

cairn_state cairn_access_amend(cairn_space *space, const cairn_act *act, const cairn_grant *grant,
                               bool revokes) {
    check_grant(space, grant, revokes);
    if (!cairn_space_ok(space)) {
        return act->before;
    }
    cairn_actor actor;
    char key[CAIRN_ACTOR_TEXT_SIZE];
    cairn_bytes name = cairn_text(
        cairn_actor_parse(grant->holder, &actor) ? cairn_actor_format(&actor, key) : grant->holder);
    cairn_policy policy;
    cairn_policy_open(&policy, space, &act->before);
    policy.overlay.refusal = CAIRN_ERROR_ARGUMENT;
    cairn_diff_part pair = pair_for(&policy, grant);
    if (revokes) {
        revoke(&policy, name, &pair);
    } else if (cairn_space_ok(space)) {
        cairn_overlay_put_part(&policy.overlay, ensure_holder(&policy, name), pair);
    }
    cairn_state state = cairn_overlay_write(&policy.overlay);
    cairn_policy_close(&policy);
    return revokes || !cairn_space_ok(space) ? state : rank_new_admins(space, act, &state);
}
