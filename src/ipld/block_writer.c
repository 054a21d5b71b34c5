/* Gathers encoded blocks until there are enough to hash side by side. */
#include "ipld/block_writer.h"

#include "ipld/store.h"

void cairn_block_writer_init(cairn_block_writer *writer, const cairn_allocator *allocator,
                             const cairn_store *store, cairn_error *error) {
    writer->pending = (cairn_buffer){.allocator = allocator ? *allocator : (cairn_allocator){0}};
    writer->kernel = cairn_sha256_select();
    writer->store = (cairn_store){0};
    writer->status = store ? cairn_store_for_writing(store, &writer->store, error) : CAIRN_OK;
    writer->error = error;
    writer->rewrites = 0;
    writer->count = 0;
}

void cairn_block_writer_free(cairn_block_writer *writer) {
    cairn_buffer_free(&writer->pending);
    writer->count = 0;
}

static cairn_status store_blocks(cairn_block_writer *writer, const cairn_bytes *messages,
                                 const cairn_digest *digests) {
    cairn_block blocks[CAIRN_BLOCK_BATCH];
    size_t count = 0;
    for (size_t i = 0; i < writer->count; i++) {
        if (!(writer->rewrites >> i & 1) ||
            memcmp(writer->targets[i], &digests[i], sizeof *digests) != 0) {
            blocks[count].cid.codec = CAIRN_CODEC_DAG_CBOR;
            memcpy(blocks[count].cid.digest, &digests[i], sizeof digests[i]);
            blocks[count++].bytes = messages[i];
        }
    }
    return count ? cairn_store_put(&writer->store, blocks, count, writer->error) : CAIRN_OK;
}

static cairn_status write_blocks(cairn_block_writer *writer) {
    CAIRN_TRY(cairn_buffer_status(&writer->pending, writer->error));
    if (writer->count == 0) {
        return CAIRN_OK;
    }
    cairn_bytes messages[CAIRN_BLOCK_BATCH];
    size_t start = 0;
    for (size_t i = 0; i < writer->count; i++) {
        messages[i] = cairn_bytes_at(writer->pending.data + start, writer->ends[i] - start);
        start = writer->ends[i];
        if (messages[i].size > CAIRN_MAX_BLOCK_SIZE) {
            return CAIRN_FAIL(writer->error, CAIRN_ERROR_LIMIT,
                              "a block of %zu bytes is past the limit of %u", messages[i].size,
                              CAIRN_MAX_BLOCK_SIZE);
        }
    }
    cairn_digest digests[CAIRN_BLOCK_BATCH];
    cairn_sha256_batch(writer->kernel, messages, writer->count, digests);
    cairn_status status = writer->store.put ? store_blocks(writer, messages, digests) : CAIRN_OK;
    for (size_t i = 0; i < writer->count; i++) {
        *writer->targets[i] = digests[i];
    }
    return status;
}

cairn_status cairn_block_writer_flush(cairn_block_writer *writer) {
    if (writer->status == CAIRN_OK) {
        writer->status = write_blocks(writer);
    }
    /* A block that has been begun but not ended moves to the front. */
    size_t used = writer->count ? writer->ends[writer->count - 1] : 0;
    if (used) {
        writer->pending.size -= used;
        memmove(writer->pending.data, writer->pending.data + used, writer->pending.size);
    }
    writer->count = 0;
    writer->rewrites = 0;
    return writer->status;
}

void cairn_block_writer_out_of_memory(cairn_block_writer *writer) {
    if (writer->status == CAIRN_OK) {
        writer->status = CAIRN_FAIL_MEMORY(writer->error);
    }
    (void)cairn_block_writer_flush(writer);
}
