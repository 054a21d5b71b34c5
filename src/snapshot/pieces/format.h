/* What the writer and the reader of pieces both know of docs/archive.md. */
#ifndef CAIRN_SNAPSHOT_PIECES_FORMAT_H
#define CAIRN_SNAPSHOT_PIECES_FORMAT_H

#include "cairn/pieces.h"
#include "ipld/cbor.h"

/* In the order in which they come, but for the end. */
typedef enum cairn_piece_kind {
    CAIRN_PIECE_END,
    CAIRN_PIECE_BLOCKS,
    CAIRN_PIECE_TREES,
    CAIRN_PIECE_ROWS,
    CAIRN_PIECE_ORDERS,
    CAIRN_PIECE_PAGE,
    CAIRN_PIECE_COLUMN,
    CAIRN_PIECE_CHUNKS
} cairn_piece_kind;

/* Writes an id as its distance from `*last` if they share their first half, as the ids that one
 * world hands out do, and makes it the last. It needs CAIRN_CBOR_ID_SIZE bytes. */
static inline uint8_t *cairn_put_near_id(uint8_t *at, const cairn_id *id, cairn_id *last) {
    uint64_t step = cairn_load_big_endian(id->bytes + 8) - cairn_load_big_endian(last->bytes + 8);
    bool is_near = memcmp(id, last, 8) == 0;
    *last = *id;
    if (!is_near) {
        return cairn_cbor_put_id(at, id);
    }
    return step >> 63 ? cairn_cbor_put_head(at, CAIRN_CBOR_NEGATIVE, ~step)
                      : cairn_cbor_put_head(at, CAIRN_CBOR_UNSIGNED, step);
}

/* Reads one into `*last`. */
CAIRN_INLINE void cairn_read_near_id(cairn_cursor *in, cairn_id *last) {
    if (cairn_cbor_next_is(in, CAIRN_CBOR_BYTES)) {
        *last = *cairn_cbor_read_id(in);
        return;
    }
    uint64_t step = cairn_cbor_next_is(in, CAIRN_CBOR_NEGATIVE)
                        ? ~cairn_cbor_read_any_head(in, CAIRN_CBOR_NEGATIVE)
                        : cairn_cbor_read_unsigned(in);
    uint64_t count = cairn_load_big_endian(last->bytes + 8) + step;
    cairn_store_big_endian(last->bytes + 8, count);
    if (CAIRN_UNLIKELY(!count && !cairn_load_big_endian(last->bytes))) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "an id cannot be all zero");
    }
}

#endif
