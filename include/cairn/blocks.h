/* Content-addressed blocks: their CIDs, the stores that hold them, and CAR files. */
#ifndef CAIRN_BLOCKS_H
#define CAIRN_BLOCKS_H

#include "cairn/core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- CIDs ---- */

#define CAIRN_CODEC_RAW 0x55
#define CAIRN_CODEC_DAG_CBOR 0x71

/* A CIDv1 with a SHA-256 digest. It has no padding, so memcmp compares two. */
typedef struct cairn_cid {
    uint8_t codec;
    uint8_t digest[32];
} cairn_cid;

/* 59 characters of base32 ("bafyrei...") and a terminator. */
#define CAIRN_CID_TEXT_SIZE 60

CAIRN_API cairn_cid cairn_cid_of(uint8_t codec, cairn_bytes block);

/* Writes the CID in its usual spelling, and returns `text`. */
CAIRN_API char *cairn_cid_format(const cairn_cid *cid, char text[CAIRN_CID_TEXT_SIZE]);

/* Reads what cairn_cid_format writes. Returns false for any other text. */
CAIRN_API bool cairn_cid_parse(const char *text, cairn_cid *cid);

/* ---- Stores ---- */

typedef struct cairn_block {
    cairn_cid cid;
    cairn_bytes bytes;
} cairn_block;

/* A place for blocks. Fill one in to keep them wherever you like; a store that is only read needs
 * no `put`, and one that is only written no `get`. Readers check each block against its CID.
 *
 * A function that fails may say why in `error`, unless that is NULL. */
typedef struct cairn_store {
    size_t struct_size;
    void *context;

    /* Returns CAIRN_ERROR_NOT_FOUND for a block that the store lacks. The bytes must stay valid
     * until the next call on the store. */
    cairn_status (*get)(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                        cairn_error *error);

    /* Copies the blocks. The store may have some of them already. */
    cairn_status (*put)(void *context, const cairn_block *blocks, size_t count, cairn_error *error);
} cairn_store;

/* Makes a store that keeps each block once, in memory. */
CAIRN_API cairn_status cairn_memory_store_new(const cairn_allocator *allocator, cairn_store **store,
                                              cairn_error *error);
CAIRN_API void cairn_memory_store_free(cairn_store *store);

/* Puts in `target` what a holder of the root `before` needs to have the root `after`: the blocks
 * that only `after` leads to, and seldom a few more. The cost follows the difference. `allocator`
 * is for working memory. */
CAIRN_API cairn_status cairn_blocks_since(const cairn_store *store, const cairn_cid *before,
                                          const cairn_cid *after, const cairn_allocator *allocator,
                                          const cairn_store *target, cairn_error *error);

/* ---- CAR files ---- */

/* Checks every block of a CARv1 file with one root against its CID, then puts them in `store`. */
CAIRN_API cairn_status cairn_car_read(const cairn_store *store, cairn_bytes car, cairn_cid *root,
                                      cairn_error *error);

/* Appends a CARv1 file of `root` and every block that it leads to: depth first, each block once.
 * The same root always gives the same bytes. */
CAIRN_API cairn_status cairn_car_write(const cairn_store *store, const cairn_cid *root,
                                       cairn_buffer *car, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
