/* W(n) with its snapshot, whose blocks OpenSSL hashes as the baseline of several rows. */
#ifndef CAIRN_BENCH_SAVED_WORLD_H
#define CAIRN_BENCH_SAVED_WORLD_H

#include "measure.h"
#include "workload.h"

#include "cairn/blocks.h"

typedef struct bench_saved_world {
    bench_world source;
    cairn_cid root;
    cairn_buffer car;

    /* Each block of the CAR once. They lie end to end in `bytes`, with nothing between them. */
    uint8_t *bytes;
    size_t size;
    cairn_bytes *blocks;
    cairn_cid *cids;
    size_t block_count;
} bench_saved_world;

bench_saved_world bench_saved_world_new(size_t count);
void bench_saved_world_free(bench_saved_world *saved);

/* Milliseconds for OpenSSL to hash the blocks. Each digest is then checked against its CID. */
bench_side bench_saved_world_hashing(bench_saved_world *saved);

#endif
