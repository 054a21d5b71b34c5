/* What the store takes from libsodium. */
#include "store/ed25519.h"

#include "base/error.h"

#include <sodium.h>
#include <string.h>

/* In pages of its own, which are kept out of swap and core dumps and are wiped when freed. */
struct cairn_key {
    uint8_t secret[crypto_sign_SECRETKEYBYTES];
    cairn_actor actor;
};

static cairn_status start(cairn_error *error) {
    return sodium_init() < 0 ? CAIRN_FAIL(error, CAIRN_ERROR_STATE, "libsodium does not start")
                             : CAIRN_OK;
}

cairn_status cairn_key_new(const uint8_t *seed, cairn_key **key, cairn_error *error) {
    *key = NULL;
    CAIRN_TRY(start(error));
    cairn_key *made = sodium_malloc(sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    (void)(seed ? crypto_sign_seed_keypair(made->actor.bytes, made->secret, seed)
                : crypto_sign_keypair(made->actor.bytes, made->secret));
    *key = made;
    return CAIRN_OK;
}

void cairn_key_free(cairn_key *key) {
    sodium_free(key);
}

cairn_actor cairn_key_actor(const cairn_key *key) {
    return key->actor;
}

void cairn_ed25519_sign(const cairn_key *key, cairn_bytes message,
                        uint8_t signature[CAIRN_ED25519_SIZE]) {
    (void)crypto_sign_detached(signature, NULL, message.data, message.size, key->secret);
}

bool cairn_ed25519_is_true(const cairn_actor *signer, cairn_bytes message,
                           const uint8_t signature[CAIRN_ED25519_SIZE]) {
    return start(NULL) == CAIRN_OK &&
           crypto_sign_verify_detached(signature, message.data, message.size, signer->bytes) == 0;
}

cairn_status cairn_secret_random(uint8_t *bytes, size_t size, cairn_error *error) {
    CAIRN_TRY(start(error));
    randombytes_buf(bytes, size);
    return CAIRN_OK;
}

void cairn_secret_wipe(void *bytes, size_t size) {
    sodium_memzero(bytes, size);
}

void cairn_secret_encode(cairn_bytes bytes, char *text, size_t capacity) {
    (void)sodium_bin2base64(text, capacity, bytes.data, bytes.size, sodium_base64_VARIANT_ORIGINAL);
}

bool cairn_secret_decode(const char *text, uint8_t *bytes, size_t size) {
    size_t decoded = 0;
    return sodium_base642bin(bytes, size, text, strcspn(text, "-"), " \t\r\n", &decoded, NULL,
                             sodium_base64_VARIANT_ORIGINAL) == 0 &&
           decoded == size;
}
