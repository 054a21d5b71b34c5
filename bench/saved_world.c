/* W(n) with its snapshot, whose blocks OpenSSL hashes as the baseline of several rows. */
#include "saved_world.h"

#include "openssl.h"

#include "cairn/snapshot.h"

#include <stdlib.h>
#include <string.h>

static cairn_status count_blocks(void *context, const cairn_block *blocks, size_t count,
                                 cairn_error *error) {
    (void)blocks;
    (void)error;
    *(size_t *)context += count;
    return CAIRN_OK;
}

static cairn_status copy_blocks(void *context, const cairn_block *blocks, size_t count,
                                cairn_error *error) {
    (void)error;
    bench_saved_world *saved = context;
    for (const cairn_block *block = blocks; block < blocks + count; block++) {
        uint8_t *copy = memcpy(saved->bytes + saved->size, block->bytes.data, block->bytes.size);
        saved->size += block->bytes.size;
        saved->blocks[saved->block_count] = (cairn_bytes){copy, block->bytes.size};
        saved->cids[saved->block_count++] = block->cid;
    }
    return CAIRN_OK;
}

static void read_car(const cairn_buffer *car, cairn_store store) {
    cairn_cid root;
    cairn_error error;
    bench_require_ok(cairn_car_read(&store, (cairn_bytes){car->data, car->size}, &root, &error),
                     &error);
}

bench_saved_world bench_saved_world_new(size_t count) {
    bench_saved_world saved = {.source = bench_world_new(count)};
    cairn_error error;
    bench_require_ok(
        cairn_save(cairn_world_host(saved.source.world), NULL, &saved.car, &saved.root, &error),
        &error);
    size_t block_count = 0;
    read_car(&saved.car, CAIRN_DESC(cairn_store, .context = &block_count, .put = count_blocks));
    bench_require(block_count > count, "the CAR has fewer blocks than the world has entities");

    saved.bytes = bench_allocate(saved.car.size, 1);
    saved.blocks = bench_allocate(block_count, sizeof *saved.blocks);
    saved.cids = bench_allocate(block_count, sizeof *saved.cids);
    read_car(&saved.car, CAIRN_DESC(cairn_store, .context = &saved, .put = copy_blocks));
    return saved;
}

void bench_saved_world_free(bench_saved_world *saved) {
    bench_world_free(&saved->source);
    cairn_buffer_free(&saved->car);
    free(saved->bytes);
    free(saved->blocks);
    free(saved->cids);
}

/* The digests go to one small buffer, so that OpenSSL is charged for no fresh pages. */
static double time_hashing(void *context) {
    enum {
        SLICE = 4096
    };
    const bench_saved_world *saved = context;
    uint8_t(*digests)[BENCH_DIGEST_SIZE] = bench_allocate(SLICE, sizeof *digests);
    double elapsed = 0;
    for (size_t first = 0; first < saved->block_count; first += SLICE) {
        size_t count = saved->block_count - first < SLICE ? saved->block_count - first : SLICE;
        double start = bench_milliseconds();
        bench_openssl_hash(saved->blocks + first, count, digests);
        elapsed += bench_milliseconds() - start;
        for (size_t i = 0; i < count; i++) {
            bench_require(memcmp(digests[i], saved->cids[first + i].digest, sizeof *digests) == 0,
                          "a block's CID differs from OpenSSL's digest");
        }
    }
    free(digests);
    return elapsed;
}

bench_side bench_saved_world_hashing(bench_saved_world *saved) {
    return (bench_side){time_hashing, saved};
}
