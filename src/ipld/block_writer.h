/* Gathers encoded blocks until there are enough to hash side by side. */
#ifndef CAIRN_IPLD_BLOCK_WRITER_H
#define CAIRN_IPLD_BLOCK_WRITER_H

#include "base/buffer.h"
#include "cairn/blocks.h"
#include "ipld/sha256.h"

/* Few enough that the blocks are still in the nearest cache when they are hashed. */
enum {
    CAIRN_BLOCK_BATCH = 64
};

/* Append a DAG-CBOR block's bytes to `pending`, then end the block. Failure is sticky. */
typedef struct cairn_block_writer {
    cairn_buffer pending;
    const cairn_sha256_kernel *kernel;
    cairn_store store; /* Has no `put` when only the digests are wanted. */
    cairn_status status;
    cairn_error *error;
    size_t count;
    uint64_t rewrites; /* A bit for each block whose target holds the digest that it had. */
    size_t ends[CAIRN_BLOCK_BATCH];
    cairn_digest *targets[CAIRN_BLOCK_BATCH];
} cairn_block_writer;

/* `store` is the caller's descriptor, or NULL when only the digests are wanted. */
void cairn_block_writer_init(cairn_block_writer *writer, const cairn_allocator *allocator,
                             const cairn_store *store, cairn_error *error);
void cairn_block_writer_free(cairn_block_writer *writer);

/* Hashes and stores every ended block, refusing one over CAIRN_MAX_BLOCK_SIZE. */
cairn_status cairn_block_writer_flush(cairn_block_writer *writer);

/* Fails the writer for want of memory elsewhere, and forgets the blocks that wait. */
void cairn_block_writer_out_of_memory(cairn_block_writer *writer);

/* Ends a block. Its digest is in `*target` after the next flush, which may be this call. */
static inline void cairn_block_writer_end(cairn_block_writer *writer, cairn_digest *target) {
    writer->ends[writer->count] = writer->pending.size;
    writer->targets[writer->count] = target;
    if (++writer->count == CAIRN_BLOCK_BATCH || writer->pending.size > ((size_t)1 << 20)) {
        (void)cairn_block_writer_flush(writer);
    }
}

/* The same where `*target` is the block's earlier digest, or zero. If that is still its digest, the
 * block is not stored again. */
static inline void cairn_block_writer_end_rewrite(cairn_block_writer *writer,
                                                  cairn_digest *target) {
    writer->rewrites |= (uint64_t)1 << writer->count;
    cairn_block_writer_end(writer, target);
}

#endif
