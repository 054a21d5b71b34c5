/* What the store takes from libsodium. */
#ifndef CAIRN_STORE_ED25519_H
#define CAIRN_STORE_ED25519_H

#include "cairn/key.h"

enum {
    CAIRN_SEED_SIZE = 32,
    CAIRN_ED25519_SIZE = 64
};

void cairn_ed25519_sign(const cairn_key *key, cairn_bytes message,
                        uint8_t signature[CAIRN_ED25519_SIZE]);
bool cairn_ed25519_is_true(const cairn_actor *signer, cairn_bytes message,
                           const uint8_t signature[CAIRN_ED25519_SIZE]);

cairn_status cairn_secret_random(uint8_t *bytes, size_t size, cairn_error *error);
void cairn_secret_wipe(void *bytes, size_t size);

/* Base64, in a time that does not depend on the bytes. The text gets a terminator. Decoding passes
 * over white space, and is false unless the text before any "-" has exactly `size` bytes. */
void cairn_secret_encode(cairn_bytes bytes, char *text, size_t capacity);
bool cairn_secret_decode(const char *text, uint8_t *bytes, size_t size);

#endif
