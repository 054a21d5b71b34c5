/* Where a writer's pieces go, with the blocks that some of them hold. */
#include "snapshot/pieces/outlet.h"

#include "ipld/store.h"

void cairn_outlet_free(cairn_outlet *outlet) {
    cairn_cid_set_free(&outlet->pending.allocator, &outlet->linked);
    cairn_cid_set_free(&outlet->pending.allocator, &outlet->written);
    cairn_buffer_free(&outlet->pending);
}

cairn_status cairn_outlet_send(cairn_outlet *outlet, cairn_piece_kind kind, size_t width,
                               cairn_buffer *bytes) {
    CAIRN_TRY(cairn_buffer_status(bytes, outlet->error));
    if (bytes->size > CAIRN_MAX_PIECE_SIZE) {
        return CAIRN_FAIL(outlet->error, CAIRN_ERROR_LIMIT,
                          "an entity is past the limit of %u bytes", CAIRN_MAX_BLOCK_SIZE);
    }
    cairn_piece piece = {(uint8_t)kind, (uint32_t)width, (uint32_t)bytes->size};
    bytes->size = 0;
    return outlet->desc.write(outlet->desc.context, &piece, bytes->data, outlet->error);
}

static cairn_status include(cairn_outlet *outlet, cairn_cid_set *set, const cairn_cid *cid) {
    return cairn_cid_set_has(set, cid) || cairn_cid_set_add(&outlet->pending.allocator, set, cid)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(outlet->error);
}

cairn_status cairn_outlet_note_links(cairn_outlet *outlet, cairn_bytes values) {
    cairn_cursor in = cairn_cursor_over(values, NULL);
    for (cairn_cid link; outlet->desc.blobs && cairn_cbor_next_link(&in, &link);) {
        CAIRN_TRY(include(outlet, &outlet->linked, &link));
    }
    return CAIRN_OK;
}

static cairn_status add_block(cairn_outlet *outlet, cairn_piece_kind kind,
                              const cairn_block *block) {
    cairn_cbor_write_head(&outlet->pending, CAIRN_CBOR_UNSIGNED, block->cid.codec);
    cairn_cbor_write_bytes(&outlet->pending, block->bytes);
    if (outlet->desc.blobs && block->cid.codec == CAIRN_CODEC_DAG_CBOR) {
        CAIRN_TRY(include(outlet, &outlet->written, &block->cid));
        CAIRN_TRY(cairn_outlet_note_links(outlet, block->bytes));
    }
    return cairn_outlet_flush(outlet, kind, CAIRN_PIECE_FILL);
}

static cairn_status put_blocks(void *context, const cairn_block *blocks, size_t count,
                               cairn_error *error) {
    cairn_outlet *outlet = context;
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; i < count && status == CAIRN_OK; i++) {
        status = add_block(outlet, CAIRN_PIECE_BLOCKS, &blocks[i]);
    }
    if (status != CAIRN_OK && error && outlet->error) {
        *error = *outlet->error;
    }
    return status;
}

cairn_store cairn_outlet_store(cairn_outlet *outlet) {
    return CAIRN_DESC(cairn_store, .context = outlet, .put = put_blocks);
}

/* The set of links is the queue, which a blob's list adds its chunks to. */
cairn_status cairn_outlet_send_blobs(cairn_outlet *outlet) {
    cairn_store blobs;
    if (!outlet->desc.blobs) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_store_for_reading(outlet->desc.blobs, &blobs, outlet->error));
    for (size_t i = 0; i < outlet->linked.members.count; i++) {
        cairn_block block = {.cid = outlet->linked.members.items[i]};
        if (cairn_cid_set_has(&outlet->written, &block.cid)) {
            continue;
        }
        cairn_status status = cairn_store_fetch(&blobs, &block.cid, &block.bytes, outlet->error);
        if (status == CAIRN_ERROR_NOT_FOUND) {
            cairn_error_prefix(outlet->error, "the chunks of a blob are missing: ");
        }
        CAIRN_TRY(status);
        CAIRN_TRY(add_block(outlet, CAIRN_PIECE_CHUNKS, &block));
    }
    return cairn_outlet_flush(outlet, CAIRN_PIECE_CHUNKS, 1);
}
