/* Reading the grants and the restrictions of one state. */
#ifndef CAIRN_HISTORY_ACCESS_POLICY_H
#define CAIRN_HISTORY_ACCESS_POLICY_H

#include "history/access/access.h"
#include "schema/scalar.h"

#define CAIRN_ACCESS_ROOT "access"
#define CAIRN_SHORT_KEY_SIZE 12 /* The digits by which a message names an actor. */

/* The rank of an actor that states none: junior to all that do. */
#define CAIRN_UNRANKED ((uint64_t)UINT32_MAX + 1)

/* The built-in entities under `sync` that access knows. The first three are in the order of their
 * levels. */
typedef enum cairn_term {
    CAIRN_TERM_CAN_READ,
    CAIRN_TERM_CAN_WRITE,
    CAIRN_TERM_CAN_ADMIN,
    CAIRN_TERM_WRITABLE_BY,
    CAIRN_TERM_VALIDATED_BY,
    CAIRN_TERM_AUTHORITY,
    CAIRN_TERM_RANK,
    CAIRN_TERM_COUNT
} cairn_term;

const char *cairn_term_name(cairn_term term);

/* It points into itself, so it stays where it was opened. All that it gives is in the overlay's
 * arena. */
typedef struct cairn_policy {
    cairn_overlay overlay;
    cairn_space *space;
    cairn_id terms[CAIRN_TERM_COUNT];
    cairn_id flecs;
    cairn_id core;
    cairn_id world;
    cairn_overlay_entity *access; /* NULL unless the content has it. */
    cairn_buffer text;
} cairn_policy;

void cairn_policy_open(cairn_policy *policy, cairn_space *space, const cairn_state *state);
void cairn_policy_close(cairn_policy *policy);

/* The id of a built-in entity under flecs.core. */
cairn_id cairn_policy_core_id(const cairn_policy *policy, const char *name);

/* The whole world's entity is the overlay's root. */
cairn_overlay_entity *cairn_policy_get(cairn_policy *policy, const cairn_id *id);

/* Follows a path as far as the state has it, and says whether that was to its end. */
cairn_overlay_entity *cairn_policy_follow(cairn_policy *policy, const char *path, bool *is_whole);

/* The root's path is "". */
const char *cairn_policy_path(cairn_policy *policy, const cairn_overlay_entity *entity);

/* The same, but "the whole world" for the root. */
const char *cairn_policy_describe(cairn_policy *policy, const cairn_overlay_entity *entity);

/* An entity, and the content under it. */
cairn_overlay_entities cairn_policy_subtree(cairn_policy *policy, const cairn_id *top);

/* The pairs of one relationship. */
typedef struct cairn_pairs {
    const cairn_diff_part *items;
    size_t count;
} cairn_pairs;

cairn_pairs cairn_pairs_of(const cairn_facts *facts, const cairn_id *relationship);

/* ---- Actors and roles ---- */

/* Whether a name is a key in lowercase hexadecimal, which it then gives if `actor` is not NULL. */
bool cairn_name_is_key(cairn_bytes name, cairn_actor *actor);

/* An actor or a role: named content that lies directly under `access`. */
bool cairn_policy_is_holder(const cairn_policy *policy, const cairn_overlay_entity *entity);
bool cairn_policy_is_role(const cairn_policy *policy, const cairn_overlay_entity *entity);

/* NULL if there is none. */
cairn_overlay_entity *cairn_policy_find_holder(cairn_policy *policy, cairn_bytes name);

/* In the order of their names. */
cairn_overlay_entities cairn_policy_holders(cairn_policy *policy);

uint64_t cairn_policy_rank(const cairn_policy *policy, const cairn_overlay_entity *actor);

/* ---- Grants ---- */

/* CAIRN_GRANT_NONE for a role, or for any other relationship. */
cairn_grant_level cairn_policy_level_of(const cairn_policy *policy, const cairn_id *relationship);

bool cairn_held_grants_have(cairn_held_grants grants, const cairn_held_grant *grant);

/* Appends a holder's own grants. */
void cairn_policy_add_own(cairn_policy *policy, const cairn_overlay_entity *holder,
                          cairn_held_grants *grants);

/* The grants that count for a holder, which may be NULL: its own, those of its roles, and those of
 * `everyone` unless it is a role. Those among `lost` do not count. */
cairn_held_grants cairn_policy_powers(cairn_policy *policy, const cairn_overlay_entity *holder,
                                      cairn_held_grants lost);

bool cairn_policy_covers(const cairn_policy *policy, const cairn_id *target,
                         const cairn_overlay_entity *entity);

/* The highest grant that covers an entity, or that covers anything if `entity` is NULL. NULL if
 * there is none. */
const cairn_held_grant *cairn_policy_best(const cairn_policy *policy, cairn_held_grants powers,
                                          const cairn_overlay_entity *entity);

static inline cairn_grant_level cairn_policy_level(const cairn_policy *policy,
                                                   cairn_held_grants powers,
                                                   const cairn_overlay_entity *entity) {
    const cairn_held_grant *best = cairn_policy_best(policy, powers, entity);
    return best ? cairn_policy_level_of(policy, &best->relationship) : CAIRN_GRANT_NONE;
}

/* One actor under a policy. */
typedef struct cairn_subject {
    char key[CAIRN_ACTOR_TEXT_SIZE];
    bool is_founder;
    const cairn_overlay_entity *entity; /* NULL if it has none. */
    cairn_held_grants powers;
    uint64_t rank;
} cairn_subject;

cairn_subject cairn_policy_subject(cairn_policy *policy, const cairn_actor *founder,
                                   const cairn_actor *actor, cairn_held_grants lost);

/* Whether it is that actor, or has that role. */
bool cairn_subject_acts_as(const cairn_policy *policy, const cairn_subject *subject,
                           const cairn_id *holder);

/* Whether the WritableBy pairs of an entity, if it has any, let the subject write. */
bool cairn_subject_is_admitted(const cairn_policy *policy, const cairn_subject *subject,
                               const cairn_overlay_entity *restricted);

#endif
