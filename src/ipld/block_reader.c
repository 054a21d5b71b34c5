/* Fetches DAG-CBOR blocks that have been checked against their digests. */
#include "ipld/block_reader.h"

#include "ipld/store.h"

#include <string.h>

cairn_cid cairn_cid_from_digest(const cairn_digest *digest) {
    cairn_cid cid;
    cid.codec = CAIRN_CODEC_DAG_CBOR;
    memcpy(cid.digest, digest, sizeof cid.digest);
    return cid;
}

void cairn_error_in_block(cairn_error *error, const cairn_digest *digest) {
    cairn_cid cid = cairn_cid_from_digest(digest);
    cairn_error_in_cid(error, &cid);
}

cairn_status cairn_block_reader_init(cairn_block_reader *reader, const cairn_store *store,
                                     cairn_arena *copies, cairn_error *error) {
    reader->kernel = cairn_sha256_select();
    reader->copies = copies;
    CAIRN_TRY(cairn_store_for_reading(store, &reader->store, error));
    reader->reads_in_place = !copies || cairn_store_is_in_memory(&reader->store);
    return CAIRN_OK;
}

static cairn_status get_block(cairn_block_reader *reader, const cairn_digest *digest,
                              cairn_bytes *bytes, cairn_error *error) {
    /* Filled in place, since a copy of one that was just written would stall. */
    cairn_cid cid;
    cid.codec = CAIRN_CODEC_DAG_CBOR;
    memcpy(cid.digest, digest, sizeof cid.digest);
    CAIRN_TRY(cairn_store_get(&reader->store, &cid, bytes, error));
    if (reader->reads_in_place) {
        return CAIRN_OK;
    }
    bytes->data = (const uint8_t *)cairn_arena_copy(reader->copies, *bytes);
    return bytes->data ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}

static cairn_status verify(const cairn_block_reader *reader, const cairn_digest *const *digests,
                           size_t count, const cairn_bytes *blocks, cairn_error *error) {
    cairn_digest found[CAIRN_FETCH_BATCH];
    cairn_sha256_batch(reader->kernel, blocks, count, found);
    for (size_t i = 0; i < count; i++) {
        if (memcmp(&found[i], digests[i], sizeof found[i]) != 0) {
            cairn_cid cid = cairn_cid_from_digest(digests[i]);
            cairn_error_set_damaged(error, &cid);
            return CAIRN_ERROR_DAMAGED;
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_block_fetch(cairn_block_reader *reader, const cairn_digest *digest,
                               cairn_bytes *bytes, cairn_error *error) {
    CAIRN_TRY(get_block(reader, digest, bytes, error));
    return reader->copies ? verify(reader, &digest, 1, bytes, error) : CAIRN_OK;
}

cairn_status cairn_block_fetch_batch(cairn_block_reader *reader, const cairn_digest *const *digests,
                                     size_t count, cairn_bytes *blocks, cairn_error *error) {
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(get_block(reader, digests[i], &blocks[i], error));
    }
    return reader->copies ? verify(reader, digests, count, blocks, error) : CAIRN_OK;
}
