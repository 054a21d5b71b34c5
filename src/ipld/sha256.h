/* SHA-256 of one message or of many at once, by the fastest kernel that the CPU has. */
#ifndef CAIRN_IPLD_SHA256_H
#define CAIRN_IPLD_SHA256_H

#include "cairn/core.h"

typedef struct cairn_digest {
    uint8_t bytes[32];
} cairn_digest;

typedef struct cairn_sha256_kernel cairn_sha256_kernel;

/* The best kernel for this CPU. Ask once per job and pass it down. */
const cairn_sha256_kernel *cairn_sha256_select(void);

/* The kernels that this CPU can run, from the best to the portable one. NULL past the end. */
const cairn_sha256_kernel *cairn_sha256_kernel_at(size_t index);

const char *cairn_sha256_kernel_name(const cairn_sha256_kernel *kernel);

cairn_digest cairn_sha256(const cairn_sha256_kernel *kernel, cairn_bytes message);

/* Hashes messages of any mix of sizes side by side. A few dozen are enough for full speed. It reads
 * no byte outside a message. */
void cairn_sha256_batch(const cairn_sha256_kernel *kernel, const cairn_bytes *messages,
                        size_t count, cairn_digest *digests);

#endif
