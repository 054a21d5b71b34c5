/* What the SHA-256 kernels share. The algorithm is that of FIPS 180-4. */
#ifndef CAIRN_IPLD_SHA256_KERNEL_H
#define CAIRN_IPLD_SHA256_KERNEL_H

#include "ipld/sha256.h"

/* Kernels index small arrays by loop counters. Only a loop that is unrolled in full lets those
 * arrays live in registers. */
#if defined(__clang__)
#define CAIRN_UNROLL _Pragma("unroll")
#elif defined(__GNUC__)
#define CAIRN_UNROLL _Pragma("GCC unroll 16")
#else
#define CAIRN_UNROLL
#endif

enum {
    CAIRN_SHA256_BLOCK_SIZE = 64,
    CAIRN_SHA256_LENGTH_AT = 56 /* Where the last block holds the message's length in bits. */
};

struct cairn_sha256_kernel {
    const char *name;
    void (*hash)(const cairn_bytes *messages, size_t count, cairn_digest *digests);
};

extern const uint32_t cairn_sha256_initial_state[8];
extern const uint32_t cairn_sha256_round_constants[64];

void cairn_sha256_portable(const cairn_bytes *messages, size_t count, cairn_digest *digests);

#endif
