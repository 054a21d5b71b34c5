/* The inside of a weave: every byte that was ever in a sequence, in merged order.
 *
 * A byte is known by its offset in `content`, which only grows. A viewer is a change, and sees the
 * bytes that were inserted and not deleted by itself and its ancestors. Eg-walker moves one such
 * view from version to version; here a view is worked out block by block when asked for, so that
 * branches whose changes alternate in the fold cost no more than others. */
#ifndef CAIRN_HISTORY_SEQUENCE_WEAVE_H
#define CAIRN_HISTORY_SEQUENCE_WEAVE_H

#include "history/sequence/sequence.h"

enum {
    CAIRN_WEAVE_BLOCK_PIECES = 32,
    CAIRN_WEAVE_BLOCK_VIEWS = 4
};

/* As a byte, the start or end of the sequence. As a viewer, one who saw every change. */
#define CAIRN_WEAVE_EDGE UINT32_MAX
#define CAIRN_WEAVE_ALL UINT32_MAX

typedef struct cairn_weave_author {
    uint32_t change;
    uint32_t voided_by;
} cairn_weave_author;

typedef struct cairn_weave_insertion {
    cairn_weave_author author;
    uint32_t start;
    uint32_t
        open_end; /* Its last byte until something is inserted after that, and then the edge. */
    /* Its neighbours when it was made: the last visible byte, and the next known one. */
    uint32_t left;
    uint32_t left_change;
    uint32_t right;
    uint32_t right_insertion;
    uint32_t contested_by; /* The last insertion that was made, unaware of it, at its place. */
} cairn_weave_insertion;

/* Lists share their tails, so cutting a piece copies nothing. */
typedef struct cairn_weave_deletion {
    cairn_weave_author author;
    uint32_t next_plus_one;
} cairn_weave_deletion;

/* Bytes of one insertion that have had the same fate. */
typedef struct cairn_weave_piece {
    uint32_t start;
    uint32_t size;
    uint32_t insertion;
    uint32_t deletion_plus_one;
} cairn_weave_piece;

typedef struct cairn_weave_block {
    uint32_t count;
    uint32_t newest;       /* The last change that bears on the block. */
    uint32_t settled_size; /* For a viewer who saw all those. */
    bool has_void;
    /* The size that a strand sees, which only its own edits alter. */
    struct {
        uint32_t strand;
        uint32_t size;
    } views[CAIRN_WEAVE_BLOCK_VIEWS];
    cairn_weave_piece pieces[CAIRN_WEAVE_BLOCK_PIECES];
} cairn_weave_block;

struct cairn_weave {
    cairn_allocator allocator;
    const cairn_ancestry *ancestry;
    cairn_splice_unit unit;
    uint32_t last_change;
    cairn_buffer content;
    CAIRN_ARRAY(cairn_weave_insertion) insertions;
    CAIRN_ARRAY(cairn_weave_deletion) deletions;
    CAIRN_ARRAY(cairn_weave_block *) blocks; /* At least one. */
};

/* One edit's way through the blocks. The positions that it is given are in the author's view, its
 * own edits included, and must not descend. */
typedef struct cairn_weave_pass {
    cairn_weave *weave;
    cairn_weave_author author;
    size_t block;
    size_t block_start;
} cairn_weave_pass;

/* Those that return a bool return false when there is no memory. */

bool cairn_weave_start(cairn_weave *weave, cairn_bytes base);

bool cairn_weave_is_visible(const cairn_weave *weave, const cairn_weave_piece *piece,
                            uint32_t viewer);

size_t cairn_weave_size(cairn_weave_pass pass);

/* `at` is below the size. */
uint8_t cairn_weave_byte(cairn_weave_pass *pass, size_t at);

bool cairn_weave_splice(cairn_weave_pass *pass, cairn_splice splice);

/* A weave of an order deletes nothing. Each insertion or move gives a child one more slot, and the
 * child is in the latest that the viewer sees. */

/* Gives the insertions of slots that the edit comes to. They point into `after`, which it fills. */
cairn_status cairn_weave_find_slots(const cairn_weave *weave, const cairn_weave_edit *edit,
                                    cairn_buffer *after, cairn_splices *slots, cairn_error *error);

cairn_status cairn_weave_read_order(const cairn_weave *weave, uint32_t viewer, cairn_buffer *order,
                                    cairn_error *error);

#endif
