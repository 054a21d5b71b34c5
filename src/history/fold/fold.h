/* The one engine of the merge rules: it applies concurrent changes to an overlay, one after
 * another.
 *
 * The overlay is a whole state after each change, with its conflicts and repairs. Beside it the
 * fold notes who wrote each place. A note counts only against a change that had not seen it, so a
 * change that saw everything is applied literally, and the result does not depend on how far back
 * the fold started. A three-way merge is a fold of two changes that have no clock.
 *
 *     fold.c     entities: standing, name, parent, layout, order      notes.c  who wrote what
 *     parts.c    their parts, and the references that a delete took   value.c  within a value
 *     void.c     a change that has no effect                        lone.c   edits that meet none
 */
#ifndef CAIRN_HISTORY_FOLD_FOLD_H
#define CAIRN_HISTORY_FOLD_FOLD_H

#include "history/state/revision.h"
#include "history/state/walk.h"

/* It points into itself, so it stays where it was opened. */
typedef struct cairn_fold {
    cairn_overlay overlay;
    cairn_space *space;

    /* The caller's, which it may set between changes. */
    bool has_clock;
    bool skips_latest_only;
    cairn_merge_rejects_fn *rejects;
    void *context;
    /* The base is the state after the first change, whose revisions are all plain. That spares
     * writing again what only that change edits. */
    bool starts_after_first;
    bool has_revocations; /* Some change of the fold is one. */
    uint32_t voided_by;   /* The number of one that voids the next change, or zero. */

    cairn_ancestry ancestry;
    CAIRN_ARRAY(struct cairn_cell *) cells;
    cairn_index cells_by_key;
    CAIRN_ARRAY(struct cairn_cell *) woven; /* Those that have had a weave. */
    cairn_buffer key;                       /* Of the place that is being merged. */
    cairn_buffer out;
    bool has_new_layouts;
    bool has_interwoven; /* A weave has had a say, and what it says depends on where it began. */
    CAIRN_ARRAY(struct cairn_voiding) voidings;
    cairn_id_set expected;  /* The entities that its changes revise, if it was told. */
    cairn_id_set contested; /* Those that several do. */
    CAIRN_ARRAY(const cairn_revision *) lone;

    /* Of the change under way. */
    CAIRN_ARRAY(struct cairn_meeting) meetings;
    bool deletes;       /* It deletes content. */
    uint32_t misled_by; /* A revocation that it has not seen, of a change that it has; or zero. */
} cairn_fold;

void cairn_fold_open(cairn_fold *fold, cairn_space *space, const cairn_state *base);
void cairn_fold_close(cairn_fold *fold);

/* A fold that is first told the revisions of all its changes is quicker. */
void cairn_fold_expect(cairn_fold *fold, cairn_revisions revisions);

/* Whether revisions only replace values that refer to no entity. */
bool cairn_revisions_are_plain(cairn_revisions revisions);

/* Applies the next change, and returns its number. Its parents are earlier numbers, and 0 is the
 * base. */
uint32_t cairn_fold_apply(cairn_fold *fold, cairn_revisions revisions, const uint32_t *parents,
                          size_t parent_count);

/* Says that every change to come has seen all those so far, so the weaves may start anew. */
void cairn_fold_unweave(cairn_fold *fold);

/* The fold can then only be closed. */
cairn_state cairn_fold_write(cairn_fold *fold);

#endif
