/* Fetches DAG-CBOR blocks that have been checked against their digests. */
#ifndef CAIRN_IPLD_BLOCK_READER_H
#define CAIRN_IPLD_BLOCK_READER_H

#include "base/arena.h"
#include "cairn/blocks.h"
#include "ipld/sha256.h"

typedef struct cairn_block_reader {
    cairn_store store;
    const cairn_sha256_kernel *kernel;
    /* Where the store's blocks are copied, unless they may stay in place. NULL for a store of the
     * library's own whose blocks are checked already and never move, such as a cairn_car_index. */
    cairn_arena *copies;
    bool
        reads_in_place; /* True for a memory store. Clear it if the bytes must outlive the store. */
} cairn_block_reader;

/* Reads the caller's store as a descriptor. */
cairn_status cairn_block_reader_init(cairn_block_reader *reader, const cairn_store *store,
                                     cairn_arena *copies, cairn_error *error);

/* The bytes live as long as both the arena and the store do. A block that is missing, damaged or
 * too large is refused by its CID. */
cairn_status cairn_block_fetch(cairn_block_reader *reader, const cairn_digest *digest,
                               cairn_bytes *bytes, cairn_error *error);

/* The same for up to CAIRN_FETCH_BATCH blocks, which it hashes side by side. */
cairn_status cairn_block_fetch_batch(cairn_block_reader *reader, const cairn_digest *const *digests,
                                     size_t count, cairn_bytes *blocks, cairn_error *error);
enum {
    CAIRN_FETCH_BATCH = 16
};

/* Puts "block CID: " in front of the error's cause. */
void cairn_error_in_block(cairn_error *error, const cairn_digest *digest);

cairn_cid cairn_cid_from_digest(const cairn_digest *digest);

#endif
