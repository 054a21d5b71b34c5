/* What one change, or one side of a merge, does to each entity. */
#ifndef CAIRN_HISTORY_STATE_REVISION_H
#define CAIRN_HISTORY_STATE_REVISION_H

#include "history/sequence/sequence.h"
#include "history/state/overlay.h"

typedef struct cairn_splice_list {
    const cairn_splice *items;
    size_t count;
} cairn_splice_list;

/* The splices that are known to have made one string. */
typedef struct cairn_text_edit {
    cairn_diff_part key;
    cairn_bytes path;
    cairn_splice_list splices;
    const struct cairn_text_edit *next;
} cairn_text_edit;

/* A side that shows no parts has no layout, parts, conflicts or order. It all lives in the space's
 * arena. */
typedef struct cairn_revision {
    cairn_id id;
    cairn_facts before;
    cairn_facts after;
    const cairn_text_edit *texts;
    /* If the order changes: the ids on each side, end to end, and the splices between them. */
    cairn_bytes order_before;
    cairn_bytes order_after;
    cairn_splice_list reordering;
    /* The entity's blocks, once the revision has been written on its own. Otherwise the first is
     * NULL, as it is unless the entity is content on both sides. */
    const cairn_digest *block_before;
    cairn_digest block_after;
} cairn_revision;

/* By id. */
typedef struct cairn_revisions {
    cairn_revision *items;
    size_t count;
} cairn_revisions;

/* Opens a comparison of two of the space's roots, which has met all that differs. */
void cairn_comparison_open(cairn_space *space, const cairn_digest *before,
                           const cairn_digest *after, cairn_diff_run *run);

cairn_revisions cairn_revisions_between(cairn_space *space, const cairn_state *before,
                                        const cairn_digest *after);

/* Applies revisions to the state that they start from, refusing any that would need a repair. */
cairn_state cairn_revisions_apply(cairn_space *space, const cairn_state *before,
                                  cairn_revisions revisions);

/* The same on an overlay of that state. */
cairn_state cairn_revisions_write(cairn_overlay *overlay, cairn_revisions revisions);

/* Only edits the overlay. More revisions may follow once it has been settled. */
void cairn_revisions_assign(cairn_overlay *overlay, cairn_revisions revisions);

/* NULL if there is none for that entity. */
cairn_revision *cairn_revisions_find(cairn_revisions revisions, const cairn_id *id);

/* The splices of a string: those that the revision knows, or else those of a comparison. */
cairn_splice_list cairn_revision_splices(cairn_space *space, cairn_arena *arena,
                                         const cairn_revision *revision, const cairn_diff_part *key,
                                         cairn_bytes path, cairn_bytes before, cairn_bytes after);

#endif
