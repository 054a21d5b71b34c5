/* The state that the stages of applying a patch share.
 *
 * Planning only reads the world, and lists the conflicts and what is to be done despite them:
 *
 *     entities.c   finds each record's entity, and judges its name, parent and layout
 *     places.c     withdraws what would take a name, make a cycle, or delete a stranger
 *     parts.c      judges the parts, and merges their values
 *     orders.c     judges the orders
 *
 * conflicts.c spells the conflicts, and carry_out.c then changes the world. */
#ifndef CAIRN_SNAPSHOT_PATCH_APPLY_PLAN_H
#define CAIRN_SNAPSHOT_PATCH_APPLY_PLAN_H

#include "host/access.h"
#include "snapshot/patch/rewrite.h"
#include "snapshot/rules.h"
#include "snapshot/scope.h"

/* What becomes of the entity of one record. */
typedef struct cairn_subject {
    const cairn_delta_record *record;
    cairn_entity entity; /* Zero while the world lacks it. */

    /* What it is to have. */
    cairn_id parent;
    cairn_bytes name;
    cairn_origin origin;
    const cairn_stored_layout *declares;

    bool is_made;
    bool is_deleted;
    bool is_retired; /* A registered type or its member: it stays, but not as content. */
    bool moves;
    bool is_renamed;
    bool changes_origin;
    bool takes_edits;
    bool is_overwritten; /* A placeholder of which the first root showed no parts. */
    bool is_placed;      /* Carrying out has come to it. */

    cairn_entity evicted;         /* It must give up the name that this one wants. */
    struct cairn_subject *waiter; /* It wants the name that this one gives up. */

    size_t depth;       /* In the planned hierarchy, or zero, */
    size_t measured_at; /* after so many withdrawals. */

    /* As a type of the world. */
    bool is_type;
    cairn_digest layout_hash;
    const cairn_codec *codec;
    const cairn_validation *validation;
    size_t values_held;
    size_t values_given_up;
} cairn_subject;

typedef enum cairn_action_kind {
    CAIRN_ACTION_GIVE,
    CAIRN_ACTION_TAKE,
    /* A host gives a type no new layout in the transaction that took its values away, since it
     * keeps those for undoing. So they go in one before, and are given back if the rest fails. */
    CAIRN_ACTION_TAKE_FIRST
} cairn_action_kind;

typedef struct cairn_action {
    cairn_action_kind kind;
    const cairn_subject *subject;
    cairn_delta_key key;
    const cairn_subject *type; /* NULL unless there is a value to give, or to give back. */
    cairn_bytes value;
} cairn_action;

typedef enum cairn_trouble {
    CAIRN_TROUBLE_VALUE,
    CAIRN_TROUBLE_NO_ROOM,
    CAIRN_TROUBLE_NAME,
    CAIRN_TROUBLE_PARENT,
    CAIRN_TROUBLE_NO_ENTITY,
    CAIRN_TROUBLE_NO_PARENT,
    CAIRN_TROUBLE_NO_REFERENT,
    CAIRN_TROUBLE_NAME_TAKEN,
    CAIRN_TROUBLE_CYCLE,
    CAIRN_TROUBLE_OTHER_PART,
    CAIRN_TROUBLE_OTHER_CHILD,
    CAIRN_TROUBLE_OTHER_VALUES,
    CAIRN_TROUBLE_LAYOUT,
    CAIRN_TROUBLE_REGISTERED,
    CAIRN_TROUBLE_STAYS_TYPE
} cairn_trouble;

/* A conflict before it is spelled. */
typedef struct cairn_misfit {
    cairn_trouble trouble;
    const cairn_subject *subject;
    cairn_delta_edit edit; /* Its first id is none unless the trouble is with a part or an order. */
    cairn_bytes found;
    cairn_diff_side found_as; /* The side whose layout that has. */
    cairn_id other;           /* The entity that is missing or in the way, if any. */
} cairn_misfit;

/* A saved part that an entity of the world has. */
typedef struct cairn_found_part {
    cairn_delta_key key;
    cairn_subject *type; /* NULL if it has no value, or the patch does not know its type. */
    const void *value;
} cairn_found_part;

/* It points into itself, so it stays where it was opened. */
typedef struct cairn_applier {
    cairn_diff_run run;
    cairn_host host;
    cairn_scope scope;
    cairn_judge judge;
    const cairn_delta *delta;
    cairn_subject *subjects; /* One for each record. */
    CAIRN_ARRAY(cairn_misfit) misfits;
    CAIRN_ARRAY(cairn_action) actions; /* Those of a subject are together. */
    bool *is_left_out;                 /* For each edit of an order. */
    size_t withdrawals;

    /* Working memory. */
    cairn_diff_members members;
    cairn_rewriter rewriter;
    CAIRN_ARRAY(cairn_found_part) found;
    cairn_entity_list entities;
    cairn_buffer text;
} cairn_applier;

#define CAIRN_EACH_SUBJECT(applier, subject)                                                       \
    for (cairn_subject * (subject) = (applier)->subjects;                                          \
         (subject) != (applier)->subjects + (applier)->delta->records.count; (subject)++)

/* ---- entities.c ---- */

/* NULL if the patch has no record of the id. */
cairn_subject *cairn_applier_subject(const cairn_applier *applier, const cairn_id *id);

/* The world's entity with an id, or zero. None gives zero. */
cairn_status cairn_applier_find(const cairn_applier *applier, const cairn_id *id,
                                cairn_entity *entity);

/* Whether the world will have an entity with this id. */
cairn_status cairn_applier_will_have(const cairn_applier *applier, const cairn_id *id, bool *will);

cairn_status cairn_applier_add_misfit(cairn_applier *applier, cairn_misfit misfit);

/* Whether only the first root mentions the entity, which is not content. */
bool cairn_subject_is_leaving(const cairn_subject *subject);

cairn_status cairn_plan_entities(cairn_applier *applier);

/* ---- places.c ---- */

cairn_status cairn_plan_places(cairn_applier *applier);

/* ---- parts.c ---- */

/* Spares the entities whose parts are not those that the patch deletes. */
cairn_status cairn_plan_deletions(cairn_applier *applier);
cairn_status cairn_plan_parts(cairn_applier *applier);

/* ---- types.c ---- */

/* Notes the hash of the world's layout of a subject, and compiles it. */
cairn_status cairn_applier_learn_type(cairn_applier *applier, cairn_subject *subject);

/* Withdraws the new layouts and deletions of types whose values would not all be gone by then.
 * It adds their misfits in place of those from number `first_misfit` on. */
cairn_status cairn_plan_types(cairn_applier *applier, size_t first_misfit, bool *has_withdrawn);
cairn_status cairn_carry_out_types(cairn_applier *applier);

/* ---- orders.c ---- */

cairn_status cairn_plan_orders(cairn_applier *applier);
cairn_status cairn_carry_out_orders(cairn_applier *applier);

/* ---- writes.c ---- */

cairn_status cairn_carry_out_first_removals(cairn_applier *applier);
cairn_status cairn_undo_first_removals(cairn_applier *applier);
cairn_status cairn_carry_out_removals(cairn_applier *applier);
cairn_status cairn_carry_out_writes(cairn_applier *applier);

/* ---- carry_out.c ---- */

cairn_status cairn_carry_out(cairn_applier *applier);

/* Destroys the entities in `applier->entities`, with all below them. */
cairn_status cairn_applier_destroy_listed(cairn_applier *applier);

/* ---- conflicts.c ---- */

/* Tells of each misfit, and fails over the first unless the rest is to be applied. */
cairn_status cairn_applier_report(cairn_applier *applier, const cairn_patch_apply_desc *desc);

#endif
