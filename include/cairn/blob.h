/* Large binary data, such as a height map, that a world refers to but does not hold.
 *
 * A blob is cut into chunks where its content says, so two versions share all but the chunks
 * around an edit. The chunks live in a store of the caller's, and are read only when asked for. */
#ifndef CAIRN_BLOB_H
#define CAIRN_BLOB_H

#include "cairn/blocks.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The value of a member of CAIRN_KIND_BLOB. */
typedef struct cairn_blob {
    cairn_cid chunks; /* The block that lists them. All zero for an empty blob. */
} cairn_blob;

/* Puts the chunks of `data` in the store. `allocator` is for working memory. */
CAIRN_API cairn_status cairn_blob_write(const cairn_store *store, cairn_bytes data,
                                        const cairn_allocator *allocator, cairn_blob *blob,
                                        cairn_error *error);

/* Fetches no chunk. */
CAIRN_API cairn_status cairn_blob_size(const cairn_store *store, const cairn_blob *blob,
                                       uint64_t *size, cairn_error *error);

/* Appends `size` bytes from `offset` on, or as many as there are, fetching only their chunks. */
CAIRN_API cairn_status cairn_blob_read(const cairn_store *store, const cairn_blob *blob,
                                       uint64_t offset, uint64_t size, cairn_buffer *data,
                                       cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
