/* Finds actors, roles and grants among a state's entities. */
#include "history/access/policy.h"

#include "base/number.h"
#include "history/state/walk.h"
#include "host/path.h"

const char *cairn_term_name(cairn_term term) {
    static const char *const names[CAIRN_TERM_COUNT] = {
        "CanRead", "CanWrite", "CanAdmin", "WritableBy", "ValidatedBy", "Authority", "AdminRank"};
    return names[term];
}

/* Unlike cairn_overlay_find_child, it leaves the definitions unread. */
static cairn_overlay_entity *find_content(cairn_policy *policy, cairn_overlay_entity *parent,
                                          cairn_bytes name) {
    cairn_bytes key;
    cairn_tree *tree = cairn_overlay_listing(&policy->overlay, parent, name, NULL, true, &key);
    const cairn_digest *digest = cairn_tree_find(tree, key);
    cairn_entity_block block;
    return digest && cairn_walk_read_block(policy->space, digest, CAIRN_STANDING_CONTENT, &block)
               ? cairn_overlay_get(&policy->overlay, block.id)
               : NULL;
}

cairn_id cairn_policy_core_id(const cairn_policy *policy, const char *name) {
    return cairn_id_derive(&policy->core, cairn_text(name), 0);
}

void cairn_policy_open(cairn_policy *policy, cairn_space *space, const cairn_state *state) {
    *policy = (cairn_policy){.space = space, .text = cairn_space_buffer(space)};
    for (cairn_term term = 0; term < CAIRN_TERM_COUNT; term++) {
        policy->terms[term] =
            cairn_id_derive(&space->ids.sync, cairn_text(cairn_term_name(term)), 0);
    }
    policy->flecs = cairn_id_derive(NULL, cairn_text("flecs"), 0);
    policy->core = cairn_id_derive(&policy->flecs, cairn_text("core"), 0);
    policy->world = cairn_policy_core_id(policy, "World");
    cairn_overlay_open(&policy->overlay, space, state);
    policy->access = find_content(policy, &policy->overlay.root, cairn_text(CAIRN_ACCESS_ROOT));
}

void cairn_policy_close(cairn_policy *policy) {
    cairn_space_release(policy->space, &policy->text);
    cairn_overlay_close(&policy->overlay);
}

cairn_overlay_entity *cairn_policy_get(cairn_policy *policy, const cairn_id *id) {
    return cairn_id_equal(id, &policy->world) ? &policy->overlay.root
                                              : cairn_overlay_get(&policy->overlay, id);
}

cairn_overlay_entity *cairn_policy_follow(cairn_policy *policy, const char *path, bool *is_whole) {
    cairn_overlay *overlay = &policy->overlay;
    cairn_overlay_entity *entity = &overlay->root;
    *is_whole = false;
    for (const char *rest = path; rest && *rest;) {
        char name[CAIRN_MAX_NAME_SIZE];
        size_t size;
        cairn_id id;
        if (!cairn_path_take_step(&rest, name, &size, &id)) {
            CAIRN_SPACE_FAIL(policy->space, CAIRN_ERROR_ARGUMENT, "'%s' is not a path", path);
            return entity;
        }
        cairn_overlay_entity *child =
            size ? cairn_overlay_find_child(overlay, entity, cairn_bytes_at(name, size), NULL)
                 : cairn_overlay_get(overlay, &id);
        if (!child || !child->facts.standing) {
            return entity;
        }
        entity = child;
    }
    *is_whole = true;
    return cairn_policy_get(policy, &entity->id);
}

const char *cairn_policy_path(cairn_policy *policy, const cairn_overlay_entity *entity) {
    cairn_overlay_write_path(&policy->overlay, entity, &policy->text);
    cairn_bytes path = cairn_space_keep(policy->space, &policy->overlay.arena, &policy->text);
    return path.size ? (const char *)path.data : "";
}

const char *cairn_policy_describe(cairn_policy *policy, const cairn_overlay_entity *entity) {
    return entity == &policy->overlay.root ? "the whole world" : cairn_policy_path(policy, entity);
}

typedef struct gathering {
    cairn_policy *policy;
    cairn_overlay_entities found;
} gathering;

static void gather(void *context, const cairn_id *id) {
    gathering *self = context;
    cairn_overlay *overlay = &self->policy->overlay;
    cairn_overlay_entity *entity = cairn_overlay_get(overlay, id);
    cairn_overlay_entity **slot = CAIRN_ARENA_APPEND(overlay->space, &overlay->arena, &self->found);
    if (slot) {
        *slot = entity;
    }
}

cairn_overlay_entities cairn_policy_subtree(cairn_policy *policy, const cairn_id *top) {
    gathering self = {.policy = policy};
    gather(&self, top);
    for (size_t i = 0; i < self.found.count; i++) {
        cairn_overlay_visit_stored_children(&policy->overlay, self.found.items[i], gather, &self);
    }
    return self.found;
}

cairn_pairs cairn_pairs_of(const cairn_facts *facts, const cairn_id *relationship) {
    cairn_diff_part key = {.first = *relationship};
    size_t start = cairn_facts_seek(facts, &key);
    size_t end = start;
    for (; end < facts->parts.count &&
           cairn_diff_order_relationships(&facts->parts.items[end], &key) == 0;
         end++) {
        start += !cairn_part_is_pair(&facts->parts.items[end]);
    }
    return end > start ? (cairn_pairs){&facts->parts.items[start], end - start} : (cairn_pairs){0};
}

/* ---- Actors and roles ---- */

bool cairn_name_is_key(cairn_bytes name, cairn_actor *actor) {
    cairn_actor parsed;
    char text[CAIRN_ACTOR_TEXT_SIZE] = {0};
    if (name.size != sizeof text - 1) {
        return false;
    }
    memcpy(text, name.data, name.size);
    actor = actor ? actor : &parsed;
    return cairn_actor_parse(text, actor) &&
           cairn_bytes_equal(name, cairn_text(cairn_actor_format(actor, text)));
}

bool cairn_policy_is_holder(const cairn_policy *policy, const cairn_overlay_entity *entity) {
    return cairn_overlay_is_content(entity) && entity->parent == policy->access &&
           entity->facts.name.size;
}

bool cairn_policy_is_role(const cairn_policy *policy, const cairn_overlay_entity *entity) {
    return cairn_policy_is_holder(policy, entity) && !cairn_name_is_key(entity->facts.name, NULL) &&
           !cairn_bytes_equal(entity->facts.name, cairn_text(CAIRN_EVERYONE));
}

cairn_overlay_entity *cairn_policy_find_holder(cairn_policy *policy, cairn_bytes name) {
    return policy->access ? find_content(policy, policy->access, name) : NULL;
}

cairn_overlay_entities cairn_policy_holders(cairn_policy *policy) {
    gathering self = {.policy = policy};
    if (policy->access) {
        cairn_overlay_visit_stored_children(&policy->overlay, policy->access, gather, &self);
    }
    cairn_overlay_entities holders = self.found;
    holders.count = 0;
    for (size_t i = 0; i < self.found.count; i++) {
        if (cairn_policy_is_holder(policy, self.found.items[i])) {
            holders.items[holders.count++] = self.found.items[i];
        }
    }
    return holders;
}

uint64_t cairn_policy_rank(const cairn_policy *policy, const cairn_overlay_entity *actor) {
    cairn_diff_part key = {.first = policy->terms[CAIRN_TERM_RANK]};
    const cairn_diff_part *part = actor ? cairn_facts_find(&actor->facts, &key) : NULL;
    cairn_cursor in = cairn_cursor_over(part ? part->value : (cairn_bytes){0}, NULL);
    uint64_t rank = cairn_cbor_read_unsigned(&in);
    if (in.status != CAIRN_OK || rank > UINT32_MAX) {
        return CAIRN_UNRANKED;
    }
    return rank ? rank : 1;
}

/* ---- Grants ---- */

cairn_grant_level cairn_policy_level_of(const cairn_policy *policy, const cairn_id *relationship) {
    for (cairn_term term = CAIRN_TERM_CAN_READ; term <= CAIRN_TERM_CAN_ADMIN; term++) {
        if (cairn_id_equal(relationship, &policy->terms[term])) {
            return (cairn_grant_level)(CAIRN_GRANT_READ + (int)term);
        }
    }
    return CAIRN_GRANT_NONE;
}

bool cairn_held_grants_have(cairn_held_grants grants, const cairn_held_grant *grant) {
    for (size_t i = 0; i < grants.count; i++) {
        if (memcmp(&grants.items[i], grant, sizeof *grant) == 0) {
            return true;
        }
    }
    return false;
}

static void add_own(cairn_policy *policy, const cairn_overlay_entity *holder,
                    cairn_held_grants lost, cairn_held_grants *grants) {
    for (size_t i = 0; holder && i < holder->facts.parts.count; i++) {
        const cairn_diff_part *part = &holder->facts.parts.items[i];
        cairn_held_grant grant = {holder->id, part->first, part->second};
        if (part->mark != CAIRN_MARK_NONE || !cairn_part_is_pair(part) ||
            cairn_held_grants_have(lost, &grant)) {
            continue;
        }
        bool counts = cairn_id_equal(&part->first, &policy->space->run.known.is_a)
                          ? cairn_policy_is_role(policy, cairn_policy_get(policy, &part->second))
                          : cairn_policy_level_of(policy, &part->first) != CAIRN_GRANT_NONE;
        cairn_held_grant *slot =
            counts ? CAIRN_ARENA_APPEND(policy->space, &policy->overlay.arena, grants) : NULL;
        if (slot) {
            *slot = grant;
        }
    }
}

void cairn_policy_add_own(cairn_policy *policy, const cairn_overlay_entity *holder,
                          cairn_held_grants *grants) {
    add_own(policy, holder, (cairn_held_grants){0}, grants);
}

cairn_held_grants cairn_policy_powers(cairn_policy *policy, const cairn_overlay_entity *holder,
                                      cairn_held_grants lost) {
    cairn_held_grants powers = {0};
    add_own(policy, holder, lost, &powers);
    if (!holder || !cairn_policy_is_role(policy, holder)) {
        const cairn_overlay_entity *all =
            cairn_policy_find_holder(policy, cairn_text(CAIRN_EVERYONE));
        add_own(policy, all == holder ? NULL : all, lost, &powers);
    }
    uint32_t visit = ++policy->overlay.visit;
    for (size_t i = 0; i < powers.count; i++) {
        if (!cairn_policy_level_of(policy, &powers.items[i].relationship)) {
            cairn_overlay_entity *role = cairn_policy_get(policy, &powers.items[i].target);
            add_own(policy, role->visit == visit ? NULL : role, lost, &powers);
            role->visit = visit;
        }
    }
    return powers;
}

bool cairn_policy_covers(const cairn_policy *policy, const cairn_id *target,
                         const cairn_overlay_entity *entity) {
    while (entity != &policy->overlay.root && !cairn_id_equal(&entity->id, target)) {
        entity = entity->parent;
    }
    return entity != &policy->overlay.root || cairn_id_equal(target, &policy->world);
}

const cairn_held_grant *cairn_policy_best(const cairn_policy *policy, cairn_held_grants powers,
                                          const cairn_overlay_entity *entity) {
    const cairn_held_grant *best = NULL;
    cairn_grant_level highest = CAIRN_GRANT_NONE;
    for (size_t i = 0; i < powers.count; i++) {
        cairn_grant_level level = cairn_policy_level_of(policy, &powers.items[i].relationship);
        if (level > highest &&
            (!entity || cairn_policy_covers(policy, &powers.items[i].target, entity))) {
            best = &powers.items[i];
            highest = level;
        }
    }
    return best;
}

cairn_subject cairn_policy_subject(cairn_policy *policy, const cairn_actor *founder,
                                   const cairn_actor *actor, cairn_held_grants lost) {
    cairn_subject subject = {.is_founder = memcmp(founder, actor, sizeof *actor) == 0};
    subject.entity =
        cairn_policy_find_holder(policy, cairn_text(cairn_actor_format(actor, subject.key)));
    if (!subject.is_founder) {
        subject.powers = cairn_policy_powers(policy, subject.entity, lost);
        subject.rank = cairn_policy_rank(policy, subject.entity);
        return subject;
    }
    cairn_held_grant *all =
        CAIRN_ARENA_APPEND(policy->space, &policy->overlay.arena, &subject.powers);
    if (all) {
        *all = (cairn_held_grant){.relationship = policy->terms[CAIRN_TERM_CAN_ADMIN],
                                  .target = policy->world};
    }
    return subject;
}

bool cairn_subject_acts_as(const cairn_policy *policy, const cairn_subject *subject,
                           const cairn_id *holder) {
    for (size_t i = 0; i < subject->powers.count; i++) {
        const cairn_held_grant *grant = &subject->powers.items[i];
        if (cairn_id_equal(&grant->target, holder) &&
            !cairn_policy_level_of(policy, &grant->relationship)) {
            return true;
        }
    }
    return subject->entity && cairn_id_equal(&subject->entity->id, holder);
}

bool cairn_subject_is_admitted(const cairn_policy *policy, const cairn_subject *subject,
                               const cairn_overlay_entity *restricted) {
    cairn_pairs roles = cairn_pairs_of(&restricted->facts, &policy->terms[CAIRN_TERM_WRITABLE_BY]);
    for (size_t i = 0; i < roles.count; i++) {
        if (cairn_subject_acts_as(policy, subject, &roles.items[i].second)) {
            return true;
        }
    }
    /* An admin of it could lift the restriction anyway. */
    return !roles.count ||
           cairn_policy_level(policy, subject->powers, restricted) == CAIRN_GRANT_ADMIN;
}
