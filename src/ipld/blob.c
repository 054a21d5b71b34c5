/* Blobs: a block that lists chunks, and the chunks. */
#include "cairn/blob.h"

#include "base/memory.h"
#include "ipld/cbor.h"
#include "ipld/chunker.h"
#include "ipld/store.h"

enum {
    CHUNK_BATCH = 16
};

/* ---- Writing ---- */

/* Takes up to a batch of chunks from the front of `data`, and appends their entries. */
static cairn_status write_chunks(const cairn_store *store, const cairn_chunker *chunker,
                                 cairn_bytes *data, cairn_buffer *entries, size_t *total,
                                 cairn_error *error) {
    cairn_bytes chunks[CHUNK_BATCH];
    cairn_digest digests[CHUNK_BATCH];
    cairn_block blocks[CHUNK_BATCH];
    size_t count = 0;
    for (; count < CHUNK_BATCH && data->size; count++) {
        size_t size = cairn_chunker_cut(chunker, *data);
        chunks[count] = cairn_bytes_at(data->data, size);
        *data = cairn_bytes_at(data->data + size, data->size - size);
    }
    cairn_sha256_batch(cairn_sha256_select(), chunks, count, digests);
    for (size_t i = 0; i < count; i++) {
        blocks[i] = (cairn_block){{.codec = CAIRN_CODEC_RAW}, chunks[i]};
        memcpy(blocks[i].cid.digest, &digests[i], sizeof digests[i]);
        cairn_cbor_write_head(entries, CAIRN_CBOR_LIST, 2);
        cairn_cbor_write_head(entries, CAIRN_CBOR_UNSIGNED, chunks[i].size);
        CAIRN_TRY(cairn_item_write(entries, &(cairn_item){CAIRN_ITEM_LINK, {.link = blocks[i].cid}},
                                   error));
    }
    *total += count;
    return cairn_store_put(store, blocks, count, error);
}

/* `list` starts with room for its head, which is known last. */
static cairn_status write_blob(const cairn_store *store, cairn_bytes data, cairn_buffer *list,
                               cairn_blob *blob, cairn_error *error) {
    uint8_t head[CAIRN_CBOR_MAX_HEAD_SIZE] = {0};
    cairn_chunker chunker;
    size_t count = 0;
    cairn_chunker_init(&chunker, cairn_sha256_select());
    cairn_buffer_append(list, head, sizeof head);
    while (data.size) {
        CAIRN_TRY(write_chunks(store, &chunker, &data, list, &count, error));
    }
    size_t unused =
        sizeof head - (size_t)(cairn_cbor_put_head(head, CAIRN_CBOR_LIST, count) - head);
    memcpy(list->data + unused, head, sizeof head - unused);
    cairn_bytes bytes = cairn_bytes_at(list->data + unused, list->size - unused);
    if (bytes.size > CAIRN_MAX_BLOCK_SIZE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "a blob of %zu chunks is past the limit",
                          count);
    }
    cairn_block block = {cairn_cid_of(CAIRN_CODEC_DAG_CBOR, bytes), bytes};
    CAIRN_TRY(cairn_store_put(store, &block, 1, error));
    blob->chunks = block.cid;
    return CAIRN_OK;
}

cairn_status cairn_blob_write(const cairn_store *store, cairn_bytes data,
                              const cairn_allocator *allocator, cairn_blob *blob,
                              cairn_error *error) {
    cairn_store blocks;
    CAIRN_TRY(cairn_store_for_writing(store, &blocks, error));
    if (!blob || (data.size && !data.data)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the data or the blob is NULL");
    }
    if (data.size == 0) {
        *blob = (cairn_blob){{0}};
        return CAIRN_OK;
    }
    cairn_buffer list = {.allocator = allocator ? *allocator : (cairn_allocator){0}};
    cairn_status status = write_blob(&blocks, data, &list, blob, error);
    cairn_buffer_free(&list);
    return status;
}

/* ---- Reading ---- */

typedef struct chunk_entry {
    uint64_t size;
    cairn_cid cid;
} chunk_entry;

static chunk_entry read_entry(cairn_cursor *in) {
    size_t length = cairn_cbor_read_list(in);
    chunk_entry entry = {.size = cairn_cbor_read_unsigned(in)};
    cairn_item link = cairn_cbor_read_item(in);
    if (length != 2 || entry.size == 0 || entry.size > CAIRN_CHUNK_MOST ||
        link.kind != CAIRN_ITEM_LINK || link.as.link.codec != CAIRN_CODEC_RAW) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "it is not a blob's list of chunks");
    } else {
        entry.cid = link.as.link;
    }
    return entry;
}

/* Checks the whole list. Its bytes last until the next call on the store. */
static cairn_status open_list(const cairn_store *given, const cairn_blob *blob, cairn_store *store,
                              cairn_bytes *list, uint64_t *size, cairn_error *error) {
    CAIRN_TRY(cairn_store_for_reading(given, store, error));
    if (!blob || !size) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the blob or the result is NULL");
    }
    *size = 0;
    *list = (cairn_bytes){0};
    if (blob->chunks.codec == 0) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_store_fetch(store, &blob->chunks, list, error));
    cairn_cursor in = cairn_cursor_over(*list, error);
    for (size_t left = cairn_cbor_read_list(&in); left && in.status == CAIRN_OK; left--) {
        *size += read_entry(&in).size;
    }
    if (cairn_cbor_finish(&in) != CAIRN_OK) {
        cairn_error_in_cid(error, &blob->chunks);
    }
    return in.status;
}

cairn_status cairn_blob_size(const cairn_store *store, const cairn_blob *blob, uint64_t *size,
                             cairn_error *error) {
    cairn_store blocks;
    cairn_bytes list;
    return open_list(store, blob, &blocks, &list, size, error);
}

static cairn_status read_range(const cairn_store *store, cairn_bytes list, uint64_t offset,
                               uint64_t size, cairn_buffer *data, cairn_error *error) {
    cairn_cursor in = cairn_cursor_over(list, NULL);
    for (size_t left = cairn_cbor_read_list(&in); left && size; left--) {
        chunk_entry entry = read_entry(&in);
        if (offset >= entry.size) {
            offset -= entry.size;
            continue;
        }
        cairn_bytes chunk;
        CAIRN_TRY(cairn_store_fetch(store, &entry.cid, &chunk, error));
        if (chunk.size != entry.size) {
            cairn_error_set(error, CAIRN_ERROR_FORMAT, "its blob lists it with another size");
            cairn_error_in_cid(error, &entry.cid);
            return CAIRN_ERROR_FORMAT;
        }
        uint64_t taken = entry.size - offset < size ? entry.size - offset : size;
        cairn_buffer_append(data, chunk.data + offset, (size_t)taken);
        CAIRN_TRY(cairn_buffer_status(data, error));
        size -= taken;
        offset = 0;
    }
    return CAIRN_OK;
}

cairn_status cairn_blob_read(const cairn_store *store, const cairn_blob *blob, uint64_t offset,
                             uint64_t size, cairn_buffer *data, cairn_error *error) {
    cairn_store blocks;
    cairn_bytes list;
    uint64_t whole = 0;
    CAIRN_TRY(open_list(store, blob, &blocks, &list, data ? &whole : NULL, error));
    if (offset >= whole) {
        return CAIRN_OK;
    }
    size_t start = data->size;
    char *kept = cairn_duplicate(&data->allocator, list);
    cairn_status status =
        kept ? read_range(&blocks, cairn_bytes_at(kept, list.size), offset, size, data, error)
             : CAIRN_FAIL_MEMORY(error);
    if (status != CAIRN_OK) {
        cairn_buffer_roll_back(data, start);
    }
    cairn_deallocate(&data->allocator, kept);
    return status;
}
