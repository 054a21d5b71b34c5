/* Choosing a SHA-256 kernel. */
#include "ipld/sha256_kernel.h"

const cairn_sha256_kernel *cairn_sha256_select(void) {
    static const cairn_sha256_kernel portable = {"portable", cairn_sha256_portable};
    return &portable;
}

cairn_digest cairn_sha256(const cairn_sha256_kernel *kernel, cairn_bytes message) {
    cairn_digest digest;
    kernel->hash(&message, 1, &digest);
    return digest;
}

void cairn_sha256_batch(const cairn_sha256_kernel *kernel, const cairn_bytes *messages,
                        size_t count, cairn_digest *digests) {
    kernel->hash(messages, count, digests);
}
