/* Stands in for src/store/ed25519.c, so that signatures are written and judged by the same code as
 * natively, and only the arithmetic is left to libsodium's JavaScript build. */
#include "keys.h"

#include "ask.h"
#include "store/ed25519.h"

#include "cairn/access.h"

cairn_actor cairn_key_actor(const cairn_key *key) {
    return key->actor;
}

void cairn_ed25519_sign(const cairn_key *key, cairn_bytes message,
                        uint8_t signature[CAIRN_ED25519_SIZE]) {
    (void)key;
    (void)ask(ASK_SIGN, &message, 1, signature, CAIRN_ED25519_SIZE);
}

bool cairn_ed25519_is_true(const cairn_actor *signer, cairn_bytes message,
                           const uint8_t signature[CAIRN_ED25519_SIZE]) {
    cairn_bytes parts[] = {
        {signer->bytes, sizeof signer->bytes}, message, {signature, CAIRN_ED25519_SIZE}};
    return ask(ASK_VERIFY, parts, COUNT(parts), NULL, 0) != 0;
}

cairn_status read_actor(const char *text, cairn_actor *actor) {
    return cairn_actor_parse(text, actor)
               ? CAIRN_OK
               : call_fail(CAIRN_ERROR_ARGUMENT, "an actor is 64 hexadecimal digits");
}

EXPORT(js_sign, const char *actor, const char *domain, const cairn_cid *subject) {
    cairn_key key;
    TRY(read_actor(actor, &key.actor));
    return cairn_key_sign(&key, domain, subject, &call_output, &call_error);
}
