/* Taking pieces in their order, within the limits on their sizes. */
#include "snapshot/pieces/intake.h"

#include "ipld/store.h"

static const char *const kind_names[] = {"the end", "blocks", "the trees", "rows",
                                         "orders",  "a page", "a column",  "chunks"};

cairn_status cairn_intake_count(cairn_intake *intake, uint64_t size) {
    if (size > intake->size_left) {
        return CAIRN_FAIL(intake->error, CAIRN_ERROR_LIMIT,
                          "the archive unpacks to more than the limit of %llu bytes",
                          (unsigned long long)intake->desc.max_size);
    }
    intake->size_left -= size;
    return CAIRN_OK;
}

cairn_status cairn_intake_next(cairn_intake *intake) {
    cairn_piece *piece = &intake->piece;
    CAIRN_TRY(intake->desc.next(intake->desc.context, piece, intake->error));
    if (piece->kind >= CAIRN_COUNT(kind_names)) {
        return CAIRN_FAIL(intake->error, CAIRN_ERROR_FORMAT, "a piece is of the unknown kind %u",
                          (unsigned)piece->kind);
    }
    if ((piece->width && piece->kind != CAIRN_PIECE_COLUMN) ||
        (piece->size == 0) != (piece->kind == CAIRN_PIECE_END) ||
        piece->size > CAIRN_MAX_PIECE_SIZE) {
        return CAIRN_FAIL(intake->error, CAIRN_ERROR_FORMAT,
                          "%s cannot have %u bytes and a width of %u", kind_names[piece->kind],
                          (unsigned)piece->size, (unsigned)piece->width);
    }
    return cairn_intake_count(intake, piece->size);
}

cairn_status cairn_intake_expect(const cairn_intake *intake, cairn_piece_kind kind) {
    return intake->piece.kind == kind
               ? CAIRN_OK
               : CAIRN_FAIL(intake->error, CAIRN_ERROR_FORMAT, "expected %s, found %s",
                            kind_names[kind], kind_names[intake->piece.kind]);
}

cairn_status cairn_intake_take(cairn_intake *intake, cairn_piece_kind kind, cairn_buffer *bytes) {
    CAIRN_TRY(cairn_intake_expect(intake, kind));
    bytes->size = 0;
    uint8_t *room = cairn_buffer_reserve(bytes, intake->piece.size);
    if (!room) {
        return CAIRN_FAIL_MEMORY(intake->error);
    }
    bytes->size = intake->piece.size;
    return intake->desc.read(intake->desc.context, room, intake->error);
}

static cairn_status put_blocks(cairn_intake *intake, const cairn_store *store) {
    cairn_cursor in = cairn_cursor_over(cairn_buffer_bytes(&intake->bytes), intake->error);
    while (in.at != in.end) {
        uint64_t codec = cairn_cbor_read_unsigned(&in);
        cairn_bytes bytes = cairn_cbor_read_bytes(&in);
        if ((codec != CAIRN_CODEC_DAG_CBOR && codec != CAIRN_CODEC_RAW) ||
            bytes.size > CAIRN_MAX_BLOCK_SIZE) {
            cairn_cursor_fail(&in, CAIRN_ERROR_FORMAT, "a block has a codec or size that none can");
        }
        CAIRN_TRY(in.status);
        cairn_block block = {cairn_cid_of((uint8_t)codec, bytes), bytes};
        CAIRN_TRY(cairn_store_put(store, &block, 1, intake->error));
    }
    return CAIRN_OK;
}

cairn_status cairn_intake_blocks(cairn_intake *intake, cairn_piece_kind kind,
                                 const cairn_store *store) {
    cairn_store target;
    CAIRN_TRY(store ? cairn_store_for_writing(store, &target, intake->error) : CAIRN_OK);
    while (intake->piece.kind == kind) {
        CAIRN_TRY(store ? cairn_intake_take(intake, kind, &intake->bytes) : CAIRN_OK);
        CAIRN_TRY(store ? put_blocks(intake, &target) : CAIRN_OK);
        CAIRN_TRY(cairn_intake_next(intake));
    }
    return CAIRN_OK;
}
