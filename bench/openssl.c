/* OpenSSL as a peer. */
#include "openssl.h"

#include "measure.h"

#ifdef BENCH_HAS_OPENSSL

/* These calls are deprecated, but they are OpenSSL's quickest for short messages: the EVP interface
 * adds a dispatch to each. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

const char *bench_openssl_missing(void) {
    return NULL;
}

void bench_openssl_hash(const cairn_bytes *messages, size_t count, void *digests) {
    for (size_t i = 0; i < count; i++) {
        SHA256_CTX context;
        SHA256_Init(&context);
        SHA256_Update(&context, messages[i].data, messages[i].size);
        SHA256_Final((uint8_t *)digests + i * BENCH_DIGEST_SIZE, &context);
    }
}

#else

const char *bench_openssl_missing(void) {
    return "built without OpenSSL (libssl-dev)";
}

void bench_openssl_hash(const cairn_bytes *messages, size_t count, void *digests) {
    (void)messages;
    (void)count;
    (void)digests;
    bench_require(false, bench_openssl_missing());
}

#endif
