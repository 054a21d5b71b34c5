/* The contract between the SHA-256 kernels. The algorithm is that of FIPS 180-4. */
#ifndef CAIRN_IPLD_SHA256_KERNEL_H
#define CAIRN_IPLD_SHA256_KERNEL_H

#include "base/compiler.h"
#include "ipld/sha256.h"
#include "ipld/sha256_order.h"

#include <stdalign.h>
#include <string.h>

#if defined(__GNUC__) && defined(__x86_64__)
#define CAIRN_SHA256_X86
#define CAIRN_TARGET(features) __attribute__((target(features)))
#elif defined(_M_X64) && !defined(_M_ARM64EC) && !defined(__clang__)
#define CAIRN_SHA256_X86
#define CAIRN_TARGET(features)
#elif (defined(__ARM_FEATURE_CRYPTO) && defined(__AARCH64EL__)) ||                                 \
    (defined(_M_ARM64) && !defined(__clang__))
#define CAIRN_SHA256_ARMV8
#define CAIRN_SHA2
#elif defined(__AARCH64EL__) && (!defined(__clang__) || __clang_major__ >= 16)
#define CAIRN_SHA256_ARMV8
#define CAIRN_SHA2 __attribute__((target("+crypto")))
#endif

/* Kernels index small arrays by loop counters. Only a loop that is unrolled in full lets those
 * arrays live in registers. */
#if defined(__clang__) && defined(__OPTIMIZE__)
#define CAIRN_UNROLL _Pragma("clang loop unroll(full)")
#elif defined(__GNUC__) && defined(__OPTIMIZE__)
#define CAIRN_UNROLL _Pragma("GCC unroll 16")
#else
#define CAIRN_UNROLL
#endif

#define CAIRN_SHA256_BLOCK_SIZE ((size_t)64)

extern const uint32_t cairn_sha256_initial_state[8];
extern const uint32_t cairn_sha256_round_constants[64];

/* ---- Jobs ---- */

/* A message that is being hashed. Its whole blocks are read in place. */
typedef struct cairn_sha256_job {
    alignas(16) uint8_t tail[2 * CAIRN_SHA256_BLOCK_SIZE]; /* The rest of it, padded. */
    uint32_t state[8];
    const uint8_t *data;
    size_t whole_count;
    size_t block_count; /* With the one or two of the tail. */
    cairn_digest *digest;
} cairn_sha256_job;

/* Padding adds at least a marker byte and eight bytes of length. */
CAIRN_INLINE size_t cairn_sha256_block_count(size_t size) {
    return (size + 8) / CAIRN_SHA256_BLOCK_SIZE + 1;
}

/* Fills in all but the tail. */
CAIRN_INLINE void cairn_sha256_job_describe(cairn_sha256_job *job, cairn_bytes message,
                                            cairn_digest *digest) {
    memcpy(job->state, cairn_sha256_initial_state, sizeof job->state);
    job->data = message.data;
    job->whole_count = message.size / CAIRN_SHA256_BLOCK_SIZE;
    job->block_count = cairn_sha256_block_count(message.size);
    job->digest = digest;
}

/* Where the padding ends. */
CAIRN_INLINE uint8_t *cairn_sha256_job_end(cairn_sha256_job *job) {
    return job->tail + (job->block_count - job->whole_count) * CAIRN_SHA256_BLOCK_SIZE;
}

CAIRN_INLINE const uint8_t *cairn_sha256_job_block(const cairn_sha256_job *job, size_t block) {
    bool in_place = block < job->whole_count;
    const uint8_t *base = in_place ? job->data : job->tail;
    return base + (in_place ? block : block - job->whole_count) * CAIRN_SHA256_BLOCK_SIZE;
}

/* ---- Kernels ---- */

typedef void cairn_sha256_hash(const cairn_sha256_kernel *kernel, const cairn_bytes *messages,
                               size_t count, cairn_digest *digests);

/* Takes jobs, longest first, from `done` blocks in to their digests. Each has a block left. */
typedef void cairn_sha256_finish(cairn_sha256_job *jobs, size_t count, size_t done);

struct cairn_sha256_kernel {
    const char *name;
    unsigned needs; /* CPU features. */
    cairn_sha256_hash *hash;

    /* A vector kernel takes as long over one lane as over all. With fewer than `fewest_lanes` jobs
     * left, it hands them to `finish`. */
    size_t fewest_lanes;
    cairn_sha256_finish *finish;
};

void cairn_sha256_portable_start(cairn_sha256_job *job, cairn_bytes message, cairn_digest *digest);
cairn_sha256_hash cairn_sha256_portable;
cairn_sha256_finish cairn_sha256_portable_finish;

/* Hashes a batch in groups of up to `width` jobs of like length, each of which is longest first. */
CAIRN_INLINE void
cairn_sha256_run_groups(const cairn_sha256_kernel *kernel, const cairn_bytes *messages,
                        size_t count, cairn_digest *digests, cairn_sha256_job *jobs, size_t width,
                        void (*run)(const cairn_sha256_kernel *, cairn_sha256_job *, size_t)) {
    for (size_t start = 0; start < count; start += CAIRN_SHA256_WINDOW) {
        size_t size = count - start < CAIRN_SHA256_WINDOW ? count - start : CAIRN_SHA256_WINDOW;
        uint8_t order[CAIRN_SHA256_WINDOW];
        cairn_sha256_order(messages + start, size, order);
        for (size_t i = 0; i < size; i++) {
            size_t index = start + order[i];
            cairn_sha256_portable_start(&jobs[i % width], messages[index], &digests[index]);
            if (i % width == width - 1 || i == size - 1) {
                run(kernel, jobs, i % width + 1);
            }
        }
    }
}

#ifdef CAIRN_SHA256_ARMV8
cairn_sha256_hash cairn_sha256_armv8;
#endif

#ifdef CAIRN_SHA256_X86
cairn_sha256_hash cairn_sha256_shani;
cairn_sha256_finish cairn_sha256_shani_finish;
cairn_sha256_hash cairn_sha256_avx2;
cairn_sha256_hash cairn_sha256_avx512;
#endif

#ifdef __wasm_simd128__
cairn_sha256_hash cairn_sha256_wasm;
#endif

#endif
