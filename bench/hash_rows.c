/* The row that times the SHA-256 kernel. */
#include "openssl.h"
#include "rows.h"
#include "workload.h"

#include "ipld/sha256.h"

#include <stdlib.h>
#include <string.h>

/* The blocks stay in the cache, as ones that were just encoded do. Rounds are short and many, so
 * that each side gets some which nothing interrupts. */
enum {
    BLOCK_SIZE = 256,
    BLOCK_COUNT = 1024,
    BATCH_SIZE = 64,
    ROUNDS = 2000
};

typedef struct hash_blocks {
    uint8_t bytes[BLOCK_COUNT][BLOCK_SIZE];
    cairn_bytes messages[BLOCK_COUNT];
    cairn_digest from_cairn[BLOCK_COUNT];
    cairn_digest from_openssl[BLOCK_COUNT];
} hash_blocks;

static double time_cairn(void *context) {
    hash_blocks *blocks = context;
    const cairn_sha256_kernel *kernel = cairn_sha256_select();
    double start = bench_nanoseconds();
    for (size_t i = 0; i < BLOCK_COUNT; i += BATCH_SIZE) {
        cairn_sha256_batch(kernel, &blocks->messages[i], BATCH_SIZE, &blocks->from_cairn[i]);
    }
    return (bench_nanoseconds() - start) / BLOCK_COUNT;
}

static double time_openssl(void *context) {
    hash_blocks *blocks = context;
    double start = bench_nanoseconds();
    bench_openssl_hash(blocks->messages, BLOCK_COUNT, blocks->from_openssl);
    return (bench_nanoseconds() - start) / BLOCK_COUNT;
}

bench_result bench_hash(void) {
    hash_blocks *blocks = bench_allocate(1, sizeof *blocks);
    uint64_t random = 1;
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        for (size_t at = 0; at < BLOCK_SIZE; at++) {
            blocks->bytes[i][at] = (uint8_t)bench_random(&random);
        }
        blocks->messages[i] = (cairn_bytes){blocks->bytes[i], BLOCK_SIZE};
    }
    bench_result result = bench_compare((bench_side){time_cairn, blocks},
                                        (bench_side){time_openssl, blocks}, ROUNDS, "ns/block");
    bench_require(memcmp(blocks->from_cairn, blocks->from_openssl, sizeof blocks->from_cairn) == 0,
                  "the digests differ from OpenSSL's");
    free(blocks);
    return result;
}
