/* The work in progress of reading pieces, shared by its stages.
 *
 *   read_outline.c  makes an image of everything but the rows' values;
 *   choose.c        finds which rows and columns are wanted, and prune.c drops the other records;
 *   read_pages.c    supplies the values to cairn_restore, a page at a time. */
#ifndef CAIRN_SNAPSHOT_PIECES_INTAKE_H
#define CAIRN_SNAPSHOT_PIECES_INTAKE_H

#include "snapshot/pieces/format.h"
#include "snapshot/read/slice.h"

/* The values of one saved type. */
typedef struct cairn_saved_column {
    const cairn_stored_layout *layout;
    cairn_packing packing;
    bool is_chosen;

    /* In the page at hand. */
    size_t needed_on; /* The last page in which a wanted row has such a value, from 1. */
    size_t read_on;
    bool is_packed;
    cairn_buffer bytes;
    size_t taken;
    size_t row_size; /* While a slice is cut: how much each of its rows takes. */
    size_t cut_size;
} cairn_saved_column;

/* A chosen value of a row. */
typedef struct cairn_slot {
    cairn_saved_column *column;
    size_t part; /* In the shape of its record. */
} cairn_slot;

/* Consecutive rows with one shape. */
typedef struct cairn_row_run {
    uint32_t end; /* The row after its last. */
    uint32_t shape;
    size_t part_count;
    const cairn_slot *slots;
    size_t slot_count;
} cairn_row_run;

typedef struct cairn_intake {
    cairn_pieces_restore_desc desc;
    cairn_error *error;
    cairn_snapshot *image;
    cairn_value_supply supply;

    cairn_piece piece; /* The first that has not been dealt with. */
    cairn_buffer bytes;
    uint64_t size_left;

    CAIRN_ARRAY(cairn_row_run) runs;
    uint32_t row_count;
    uint32_t first_record;
    uint32_t *records; /* By row, with zero for an unwanted one. NULL if they are all there. */

    cairn_saved_column *columns; /* As the image numbers its types at first. */
    size_t column_count;
    cairn_index columns_by_id;

    /* How far the pages have been read. */
    size_t page;
    uint32_t row;
    uint32_t page_end;
    size_t run;
    CAIRN_ARRAY(cairn_saved_column *) held;
    CAIRN_ARRAY(cairn_cells) cells;
    CAIRN_ARRAY(cairn_bytes) encoded;
} cairn_intake;

/* ---- intake.c ---- */

/* Moves on from the piece at hand, whether or not it was taken. */
cairn_status cairn_intake_next(cairn_intake *intake);

/* Replaces the contents of `bytes` with those of the piece at hand, which must be of this kind. */
cairn_status cairn_intake_take(cairn_intake *intake, cairn_piece_kind kind, cairn_buffer *bytes);
cairn_status cairn_intake_expect(const cairn_intake *intake, cairn_piece_kind kind);

/* Puts in `store` the blocks of all the pieces of this kind that come next, unless it is NULL. */
cairn_status cairn_intake_blocks(cairn_intake *intake, cairn_piece_kind kind,
                                 const cairn_store *store);

/* Counts bytes against the limit on the whole. */
cairn_status cairn_intake_count(cairn_intake *intake, uint64_t size);

static inline uint32_t cairn_intake_record(const cairn_intake *intake, uint32_t row) {
    return intake->records ? intake->records[row] : intake->first_record + row;
}

/* ---- The stages ---- */

cairn_status cairn_intake_read_outline(cairn_intake *intake);

/* `host` has been opened. */
cairn_status cairn_intake_choose(cairn_intake *intake, const cairn_host *host);

/* `is_root` is by record, and NULL if all the content is wanted. */
cairn_status cairn_intake_prune(cairn_intake *intake, const bool *is_root);

/* The functions of the supply, whose context is the intake. */
cairn_status cairn_intake_next_slice(void *context, cairn_slice *slice);
cairn_status cairn_intake_gather(void *context);

#endif
