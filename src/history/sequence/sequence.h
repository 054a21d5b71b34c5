/* Merging sequences: the characters of a text, or the children of an ordered parent.
 *
 * Both are flat bytes, and every position and size counts bytes. A text is cut only between
 * characters. An order is 16-byte ids, each at most once. Outputs are appended to. */
#ifndef CAIRN_HISTORY_SEQUENCE_SEQUENCE_H
#define CAIRN_HISTORY_SEQUENCE_SEQUENCE_H

#include "base/memory.h"

typedef enum cairn_splice_unit {
    CAIRN_SPLICE_TEXT,
    CAIRN_SPLICE_ORDER
} cairn_splice_unit;

/* Bytes in one sequence, and in a weave all that was ever in it. */
#define CAIRN_MAX_SEQUENCE_SIZE (1U << 30)

/* ---- Splices ---- */

/* The splices of one edit ascend without overlap, and all count from the sequence before it. */
typedef struct cairn_splice {
    size_t at;
    size_t removed;
    cairn_bytes inserted;
} cairn_splice;

typedef CAIRN_ARRAY(cairn_splice) cairn_splices;

/* Gives splices that make `after` of `before`, and point into `after`. In a text they are what a
 * person is likely to have typed; in an order they move the fewest children. */
cairn_status cairn_splices_find(const cairn_allocator *allocator, cairn_splice_unit unit,
                                cairn_bytes before, cairn_bytes after, cairn_splices *splices,
                                cairn_error *error);

/* Fails with CAIRN_ERROR_FORMAT for splices that are out of order, past the end, or cut a character
 * or an id. `after` may be NULL, to check only that. It does not look for a child listed twice. */
cairn_status cairn_splices_apply(cairn_splice_unit unit, cairn_bytes before,
                                 const cairn_splice *splices, size_t count, cairn_buffer *after,
                                 cairn_error *error);

/* ---- Three-way merges ----
 *
 * The sides may be swapped, an unchanged side gives the other, and identical edits apply once.
 * Two insertions at one place go in byte order. Working memory comes from `merged`'s allocator. */

cairn_status cairn_text_merge(cairn_bytes base, cairn_bytes ours, cairn_bytes theirs,
                              cairn_buffer *merged, cairn_error *error);

/* Lists every child that any of the three has, once. Follow it with cairn_order_keep. */
cairn_status cairn_order_merge(cairn_bytes base, cairn_bytes ours, cairn_bytes theirs,
                               cairn_buffer *merged, cairn_error *error);

/* An order says where children go, never which there are: the rules for deletes and moves decide
 * that. This lists exactly `children`, which come in any order: first those that `order` has, as it
 * has them, and then the others by id. */
cairn_status cairn_order_keep(cairn_bytes order, cairn_bytes children, cairn_buffer *kept,
                              cairn_error *error);

/* ---- Who saw what ---- */

/* The changes of one fold, numbered from 1 in the order in which it takes them. Number 0 is the
 * version that it starts from, which every change saw. All zero, with an allocator if there is one,
 * holds that version alone. */
typedef struct cairn_ancestry {
    cairn_allocator allocator;
    CAIRN_ARRAY(struct cairn_ancestry_change) changes;
    CAIRN_ARRAY(uint32_t) chain_ends;
    CAIRN_ARRAY(uint32_t) horizons;
} cairn_ancestry;

/* Adds the next change; ancestry.h tells who saw it. Its parents are earlier numbers; 0 may be left
 * out or repeated. */
cairn_status cairn_ancestry_add(cairn_ancestry *ancestry, const uint32_t *parents, size_t count,
                                uint32_t *change, cairn_error *error);

void cairn_ancestry_free(cairn_ancestry *ancestry);

/* ---- Replay ---- */

/* One sequence during one fold, with all that was ever in it. Runs that were typed at one place at
 * once, forwards or backwards, stay whole, and the earlier change's comes first. Of two concurrent
 * moves of a child the later counts. */
typedef struct cairn_weave cairn_weave;

typedef struct cairn_weave_edit {
    uint32_t change;    /* No less than that of the weave's last edit. */
    cairn_bytes before; /* The sequence in the state at the change's parents. */
    const cairn_splice *splices;
    size_t splice_count;
    /* The revocation that voids the change, which may come later in the fold, or 0. A void edit is
     * no part of the result, but keeps its positions for those who saw it and not the revocation.
     */
    uint32_t voided_by;
} cairn_weave_edit;

/* Copies `base`, the sequence at version 0, and borrows `ancestry`, which may go on growing. */
cairn_status cairn_weave_new(const cairn_ancestry *ancestry, cairn_splice_unit unit,
                             cairn_bytes base, cairn_weave **weave, cairn_error *error);
void cairn_weave_free(cairn_weave *weave);

/* Refuses what cairn_splices_apply does, and changes nothing then. After any other failure the
 * weave can only be freed.
 *
 * Where another rule has made `before` differ from what the weave holds for the change's parents,
 * the edit is taken to have made that difference too. The result is then the same from every
 * starting version only if the fold starts new weaves at each version that all changes are before
 * or after. */
cairn_status cairn_weave_apply(cairn_weave *weave, const cairn_weave_edit *edit,
                               cairn_error *error);

/* The sequence after all edits so far. An order also lists the children that have left, so follow
 * this with cairn_order_keep. */
cairn_status cairn_weave_read(const cairn_weave *weave, cairn_buffer *merged, cairn_error *error);

/* The same, of the edits that `change` saw or made. */
cairn_status cairn_weave_read_at(const cairn_weave *weave, uint32_t change, cairn_buffer *merged,
                                 cairn_error *error);

#endif
