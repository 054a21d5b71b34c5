/* Calls on a caller's store, with an error for each failure that it does not explain. */
#ifndef CAIRN_IPLD_STORE_H
#define CAIRN_IPLD_STORE_H

#include "base/error.h"
#include "cairn/blocks.h"
#include "ipld/sha256.h"

/* Each reads the caller's store as a descriptor, and refuses one that lacks `get` or `put`. */
cairn_status cairn_store_for_reading(const cairn_store *given, cairn_store *store,
                                     cairn_error *error);
cairn_status cairn_store_for_writing(const cairn_store *given, cairn_store *store,
                                     cairn_error *error);

/* True for what cairn_memory_store_new makes, whose blocks never move. */
bool cairn_store_is_in_memory(const cairn_store *store);

/* Starts to bring DAG-CBOR blocks of such a store into the cache, so that their misses overlap. */
void cairn_memory_store_prefetch(const cairn_store *store, const cairn_digest *const *digests,
                                 size_t count);

/* Refuses a block over CAIRN_MAX_BLOCK_SIZE, but does not hash it. */
cairn_status cairn_store_get(const cairn_store *store, const cairn_cid *cid, cairn_bytes *bytes,
                             cairn_error *error);

/* The same, checking the block against its CID. */
cairn_status cairn_store_fetch(const cairn_store *store, const cairn_cid *cid, cairn_bytes *bytes,
                               cairn_error *error);

cairn_status cairn_store_put(const cairn_store *store, const cairn_block *blocks, size_t count,
                             cairn_error *error);

/* These set CAIRN_ERROR_NOT_FOUND, which the first returns, and CAIRN_ERROR_DAMAGED. */
CAIRN_COLD cairn_status cairn_fail_missing(cairn_error *error, const cairn_cid *cid);
CAIRN_COLD void cairn_error_set_damaged(cairn_error *error, const cairn_cid *cid);

/* Puts "block CID: " in front of the error's cause. */
CAIRN_COLD void cairn_error_in_cid(cairn_error *error, const cairn_cid *cid);

#endif
