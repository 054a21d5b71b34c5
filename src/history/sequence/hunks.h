/* Comparing two sequences. What it finds decides merges of files, so it must not vary by machine.
 */
#ifndef CAIRN_HISTORY_SEQUENCE_HUNKS_H
#define CAIRN_HISTORY_SEQUENCE_HUNKS_H

#include "base/bytes.h"
#include "history/sequence/sequence.h"

/* The bytes from `old_start` to `old_end` became those from `new_start` to `new_end`. */
typedef struct cairn_hunk {
    size_t old_start;
    size_t old_end;
    size_t new_start;
    size_t new_end;
} cairn_hunk;

/* Start with the first four fields, and free the hunks, which ascend and never touch. */
typedef struct cairn_hunks {
    const cairn_allocator *allocator;
    cairn_splice_unit unit;
    cairn_bytes before;
    cairn_bytes after;
    CAIRN_ARRAY(cairn_hunk) list;
} cairn_hunks;

/* A place that the two sequences are taken to share. */
typedef struct cairn_anchor {
    uint32_t old_at;
    uint32_t new_at;
} cairn_anchor;

typedef CAIRN_ARRAY(cairn_anchor) cairn_anchors;

/* Whether the sequence may be cut at `at`, which is no more than its size. */
static inline bool cairn_splice_may_cut(cairn_splice_unit unit, cairn_bytes sequence, size_t at) {
    if (unit == CAIRN_SPLICE_ORDER) {
        return at % sizeof(cairn_id) == 0;
    }
    return at == 0 || at == sequence.size || (sequence.data[at] & 0xc0) != 0x80;
}

static inline cairn_bytes cairn_bytes_between(cairn_bytes bytes, size_t start, size_t end) {
    return start < end ? cairn_bytes_at(bytes.data + start, end - start) : cairn_bytes_at("", 0);
}

static inline cairn_splice cairn_hunk_splice(const cairn_hunks *hunks, cairn_hunk hunk) {
    return (cairn_splice){hunk.old_start, hunk.old_end - hunk.old_start,
                          cairn_bytes_between(hunks->after, hunk.new_start, hunk.new_end)};
}

/* Refuses a sequence that is too long, or an order with part of an id. */
cairn_status cairn_splice_check_size(cairn_splice_unit unit, size_t size, cairn_error *error);

cairn_status cairn_hunks_find(cairn_hunks *hunks, cairn_error *error);

/* The steps of that follow. Those that allocate return false when there is no memory. */

/* Appends a hunk, joining it to the last if they touch. */
bool cairn_hunks_add(cairn_hunks *hunks, cairn_hunk hunk);

/* Adds the fewest insertions and deletions of characters that explain `region`, if they are few. */
bool cairn_hunks_add_shortest(cairn_hunks *hunks, cairn_hunk region, bool *found);

/* Gives the most places, ascending on both sides, whose bytes each side of `region` has once. */
bool cairn_anchors_find(const cairn_hunks *hunks, cairn_hunk region, cairn_anchors *anchors);

/* Where repeated text lets a hunk lie in several places, joins it to a neighbour or else puts it at
 * the edge of a line or word. */
void cairn_hunks_slide(cairn_hunks *hunks);

/* A passage that was written anew keeps a few letters by chance. Gives the hunk that starts with
 * number `first` and covers such a passage, if there is one, and returns the number after it.
 * `examined` starts as zero, and saves later calls from looking at the same hunks again. */
size_t cairn_hunks_passage(const cairn_hunks *hunks, size_t first, size_t *examined,
                           cairn_hunk *passage);

#endif
