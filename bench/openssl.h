/* OpenSSL as a peer. */
#ifndef CAIRN_BENCH_OPENSSL_H
#define CAIRN_BENCH_OPENSSL_H

#include "cairn/core.h"

#define BENCH_DIGEST_SIZE 32

/* Why OpenSSL cannot be used, or NULL. */
const char *bench_openssl_missing(void);

/* Hashes each message, and writes the digests end to end. */
void bench_openssl_hash(const cairn_bytes *messages, size_t count, void *digests);

#endif
