/* What the writer and the reader of pieces both know of docs/archive.md. */
#ifndef CAIRN_SNAPSHOT_PIECES_FORMAT_H
#define CAIRN_SNAPSHOT_PIECES_FORMAT_H

#include "cairn/detail/pieces.h"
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

/* The last id of a sequence, as two big-endian halves. */
typedef struct cairn_last_id {
    uint64_t high;
    uint64_t low;
} cairn_last_id;

static inline cairn_last_id cairn_last_id_of(const cairn_id *id) {
    return (cairn_last_id){cairn_load_big_endian(id->bytes), cairn_load_big_endian(id->bytes + 8)};
}

/* Writes an id as its distance from the last if they share their first half, as the ids that one
 * world hands out do. It needs CAIRN_CBOR_ID_SIZE bytes. */
static inline uint8_t *cairn_put_near_id(uint8_t *at, const cairn_id *id, cairn_last_id *last) {
    cairn_last_id next = cairn_last_id_of(id);
    uint64_t step = next.low - last->low;
    bool is_near = next.high == last->high;
    *last = next;
    if (!is_near) {
        return cairn_cbor_put_id(at, id);
    }
    return step >> 63 ? cairn_cbor_put_head(at, CAIRN_CBOR_NEGATIVE, ~step)
                      : cairn_cbor_put_head(at, CAIRN_CBOR_UNSIGNED, step);
}

CAIRN_INLINE void cairn_read_near_id(cairn_cursor *in, cairn_last_id *last, cairn_id *id) {
    if (cairn_cbor_next_is(in, CAIRN_CBOR_BYTES)) {
        *last = cairn_last_id_of(cairn_cbor_read_id(in));
    } else if (cairn_cbor_next_is(in, CAIRN_CBOR_NEGATIVE)) {
        last->low += ~cairn_cbor_read_any_head(in, CAIRN_CBOR_NEGATIVE);
    } else {
        last->low += cairn_cbor_read_unsigned(in);
    }
    uint64_t high = last->high;
    uint64_t low = last->low;
    cairn_store_big_endian(id->bytes, high);
    cairn_store_big_endian(id->bytes + 8, low);
    if (CAIRN_UNLIKELY(!high && !low)) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "an id cannot be all zero");
    }
}

#endif
