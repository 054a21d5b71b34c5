/* A server's end of TLS, as a filter of bytes. No other file calls OpenSSL. */
#ifndef CAIRN_NET_TLS_H
#define CAIRN_NET_TLS_H

#include "cairn/core.h"

typedef struct ssl_ctx_st cairn_certificate;
typedef struct ssl_st cairn_tls;

/* Reads PEM files. With no `key_file`, the key is in the certificate's. */
cairn_status cairn_certificate_load(const char *file, const char *key_file,
                                    cairn_certificate **certificate, cairn_error *error);
void cairn_certificate_free(cairn_certificate *certificate);

/* Whether it is for a name or an address. */
bool cairn_certificate_covers(const cairn_certificate *certificate, const char *host);

/* NULL without memory. */
cairn_tls *cairn_tls_new(cairn_certificate *certificate);
void cairn_tls_free(cairn_tls *tls);

/* Each appends what must go to the peer to `wire`, and returns false once the session is over. */
bool cairn_tls_decrypt(cairn_tls *tls, cairn_bytes received, cairn_buffer *plain,
                       cairn_buffer *wire);
bool cairn_tls_encrypt(cairn_tls *tls, cairn_bytes plain, cairn_buffer *wire);
void cairn_tls_finish(cairn_tls *tls, cairn_buffer *wire);

/* Bytes that are fit for secrets. */
cairn_status cairn_random_bytes(void *bytes, size_t size, cairn_error *error);

#endif
