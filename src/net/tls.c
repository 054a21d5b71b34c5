/* A server's end of TLS, as a filter of bytes. */
#include "net/tls.h"

#include "base/buffer.h"

#include <openssl/err.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

enum {
    RECORD_SIZE = 16384
};

static cairn_status refuse_file(const char *file, const char *what, cairn_error *error) {
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    cairn_error_set(error, CAIRN_ERROR_IO, "cannot use it as %s: %s", what,
                    reason ? reason : "it cannot be read");
    cairn_error_in_file(error, file, 0, 0);
    ERR_clear_error();
    return CAIRN_ERROR_IO;
}

static cairn_status read_files(SSL_CTX *context, const char *file, const char *key_file,
                               cairn_error *error) {
    /* With an empty passphrase a locked key fails, where OpenSSL would ask at the terminal. */
    SSL_CTX_set_default_passwd_cb_userdata(context, (void *)"");
    if (SSL_CTX_use_certificate_chain_file(context, file) != 1) {
        return refuse_file(file, "a PEM certificate", error);
    }
    if (SSL_CTX_use_PrivateKey_file(context, key_file, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1) {
        return refuse_file(key_file, "the certificate's private key, in PEM with no passphrase",
                           error);
    }
    return CAIRN_OK;
}

cairn_status cairn_certificate_load(const char *file, const char *key_file,
                                    cairn_certificate **certificate, cairn_error *error) {
    ERR_clear_error();
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context) {
        return CAIRN_FAIL_MEMORY(error);
    }
    (void)SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    (void)SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    cairn_status status = read_files(context, file, key_file ? key_file : file, error);
    if (status != CAIRN_OK) {
        SSL_CTX_free(context);
        context = NULL;
    }
    *certificate = context;
    return status;
}

void cairn_certificate_free(cairn_certificate *certificate) {
    SSL_CTX_free(certificate);
}

bool cairn_certificate_covers(const cairn_certificate *certificate, const char *host) {
    X509 *leaf = SSL_CTX_get0_certificate(certificate);
    return X509_check_host(leaf, host, 0, 0, NULL) == 1 || X509_check_ip_asc(leaf, host, 0) == 1;
}

cairn_tls *cairn_tls_new(cairn_certificate *certificate) {
    SSL *tls = SSL_new(certificate);
    BIO *in = BIO_new(BIO_s_mem());
    BIO *out = BIO_new(BIO_s_mem());
    if (!tls || !in || !out) {
        SSL_free(tls);
        BIO_free(in);
        BIO_free(out);
        return NULL;
    }
    SSL_set_bio(tls, in, out);
    SSL_set_accept_state(tls);
    return tls;
}

void cairn_tls_free(cairn_tls *tls) {
    SSL_free(tls);
}

static bool take_output(cairn_tls *tls, cairn_buffer *wire) {
    char *bytes = NULL;
    long size = BIO_get_mem_data(SSL_get_wbio(tls), &bytes);
    cairn_buffer_append(wire, bytes, (size_t)size);
    (void)BIO_reset(SSL_get_wbio(tls));
    return !wire->failed;
}

bool cairn_tls_decrypt(cairn_tls *tls, cairn_bytes received, cairn_buffer *plain,
                       cairn_buffer *wire) {
    ERR_clear_error();
    if (BIO_write(SSL_get_rbio(tls), received.data, (int)received.size) != (int)received.size) {
        return false;
    }
    for (uint8_t *room; (room = cairn_buffer_reserve(plain, RECORD_SIZE)) != NULL;) {
        int size = SSL_read(tls, room, RECORD_SIZE);
        if (size <= 0) {
            bool goes_on = SSL_get_error(tls, size) == SSL_ERROR_WANT_READ;
            return take_output(tls, wire) && goes_on;
        }
        plain->size += (size_t)size;
    }
    return false;
}

bool cairn_tls_encrypt(cairn_tls *tls, cairn_bytes plain, cairn_buffer *wire) {
    return SSL_write(tls, plain.data, (int)plain.size) == (int)plain.size && take_output(tls, wire);
}

void cairn_tls_finish(cairn_tls *tls, cairn_buffer *wire) {
    (void)SSL_shutdown(tls);
    (void)take_output(tls, wire);
}

cairn_status cairn_random_bytes(void *bytes, size_t size, cairn_error *error) {
    return RAND_bytes(bytes, (int)size) == 1
               ? CAIRN_OK
               : CAIRN_FAIL(error, CAIRN_ERROR_IO, "the system gives no random numbers");
}
