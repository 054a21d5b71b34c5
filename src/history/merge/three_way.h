/* The stages of a three-way merge, and of resolving conflicts. */
#ifndef CAIRN_HISTORY_MERGE_THREE_WAY_H
#define CAIRN_HISTORY_MERGE_THREE_WAY_H

#include "history/state/overlay.h"
#include "history/state/walk.h"
#include "snapshot/diff/fields.h"

enum {
    CAIRN_OURS,
    CAIRN_THEIRS,
    CAIRN_BOTH_SIDES
};

/* How an id was derived, if it was. */
typedef struct cairn_derivation {
    bool is_derived;
    cairn_id_source source;
    uint64_t attempt;
    cairn_id original; /* The prefab's child, if that is the source. */
} cairn_derivation;

typedef struct cairn_derivations {
    cairn_id_set ids;
    CAIRN_ARRAY(cairn_derivation) list;
} cairn_derivations;

typedef struct cairn_three_way {
    cairn_state base;
    cairn_digest sides[CAIRN_BOTH_SIDES];
    cairn_merge_desc desc;
    bool skips_latest_only; /* What theirs does to LatestOnly values is left out. */
    /* Each side's new entities that may be edits of one that both sides lost. */
    cairn_id_set doubtful[CAIRN_BOTH_SIDES];
    cairn_derivations origins; /* Empty unless a script's edit replaced an id. */
} cairn_three_way;

/* ---- three_way.c ---- */

cairn_state cairn_three_way_merge(cairn_space *space, const cairn_three_way *job);

/* Puts the blocks under a root that the space has in a caller's store, and gives the root. */
void cairn_space_hand_over(cairn_space *space, const cairn_digest *root, const cairn_store *store,
                           cairn_cid *cid);

/* ---- renumber.c ---- */

/* Gives each entity whose id a script's edit replaced one id in all three, the newer if it can. */
void cairn_three_way_pair(cairn_space *space, cairn_three_way *job);

/* The root `after`, with the ids that such entities have in `before`. */
cairn_digest cairn_keep_paired_ids(cairn_space *space, const cairn_digest *before,
                                   const cairn_digest *after);

/* Maps every id of an overlay that has all its entities loaded. One that maps to none is deleted.
 */
void cairn_overlay_map_ids(cairn_overlay *overlay, cairn_id_mapping mapping);

/* The same for a whole state. */
cairn_state cairn_state_map_ids(cairn_space *space, const cairn_state *state,
                                cairn_id_mapping mapping);

/* ---- rederive.c ---- */

/* Adds the origins of one side's ids, under the ids that its entities have in the merge. */
void cairn_derivations_note(cairn_space *space, const cairn_digest *side, cairn_id_mapping common,
                            cairn_derivations *origins);
void cairn_derivations_free(cairn_space *space, cairn_derivations *origins);

/* Derives each derived id from what the merged state holds, unless that has conflicts. */
cairn_state cairn_derivations_apply(cairn_space *space, const cairn_derivations *origins,
                                    const cairn_state *merged);

/* ---- resolve.c ---- */

typedef struct cairn_decision {
    cairn_id entity;
    cairn_bytes conflict;
    bool takes_other;
} cairn_decision;

typedef CAIRN_ARRAY(cairn_decision) cairn_decisions;

/* A decision that leads to another conflict fails with `refusal`, unless that is CAIRN_OK. */
cairn_state cairn_decisions_apply(cairn_space *space, const cairn_state *state,
                                  const cairn_decisions *decisions, cairn_status refusal);

/* ---- spell.c ---- */

/* It points into itself, so it stays where it was opened. */
typedef struct cairn_speller {
    cairn_space *space;
    cairn_diff_run run;
    cairn_diff_fields fields;
} cairn_speller;

/* The text is made in `results`. */
void cairn_speller_open(cairn_speller *speller, cairn_space *space, const cairn_digest *root,
                        cairn_arena *results);
void cairn_speller_close(cairn_speller *speller);

cairn_conflict cairn_speller_spell(cairn_speller *speller, const cairn_id *id,
                                   const cairn_facts *facts, cairn_bytes conflict);

#endif
