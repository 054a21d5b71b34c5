/* Actors' Ed25519 keys and their signatures, in libcairn-store. docs/repository-format.md has the
 * bytes. */
#ifndef CAIRN_KEY_H
#define CAIRN_KEY_H

#include "cairn/history.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A secret key. No function gives out its bytes. Several threads may sign with one. */
typedef struct cairn_key cairn_key;

/* Reads a key file, which it first makes if there is none, for its owner alone. It refuses one that
 * others can read. A NULL path is $CAIRN_KEY, or else cairn/key.pem in the user's configuration. */
CAIRN_API cairn_status cairn_key_open(const char *path, cairn_key **key, cairn_error *error);

/* A key that is in no file: that of 32 secret bytes, or a random one if `seed` is NULL. */
CAIRN_API cairn_status cairn_key_new(const uint8_t *seed, cairn_key **key, cairn_error *error);
CAIRN_API void cairn_key_free(cairn_key *key);

CAIRN_API cairn_actor cairn_key_actor(const cairn_key *key);

/* ---- Signatures ----
 *
 * A signature is a DAG-CBOR block that says who signed which CID, and for what purpose: its domain.
 * It is worth nothing in another. To sign other bytes, sign their cairn_cid_of. */

#define CAIRN_DOMAIN_CHANGE "cairn/change/1"
#define CAIRN_DOMAIN_COUNTERSIGNATURE "cairn/countersignature/1"
#define CAIRN_MAX_DOMAIN_SIZE 64

CAIRN_API cairn_status cairn_key_sign(const cairn_key *key, const char *domain,
                                      const cairn_cid *subject, cairn_buffer *signature,
                                      cairn_error *error);

/* Takes one signature from the front of `signatures`, and gives who made it. Fails with
 * CAIRN_ERROR_DAMAGED unless it is a true signature of that subject in that domain. */
CAIRN_API cairn_status cairn_signature_read(cairn_bytes *signatures, const char *domain,
                                            const cairn_cid *subject, cairn_actor *signer,
                                            cairn_error *error);

/* The callbacks of a cairn_history_desc whose context is the key. A change has its actor's
 * signature, followed by any countersignatures. */
CAIRN_API cairn_status cairn_change_sign(void *key, const cairn_change *change,
                                         cairn_buffer *signature, cairn_error *error);
CAIRN_API cairn_status cairn_change_countersign(void *key, const cairn_change *change,
                                                cairn_buffer *signature, cairn_error *error);
CAIRN_API cairn_status cairn_change_verify_signatures(void *unused, const cairn_change *change,
                                                      cairn_error *error);
CAIRN_API bool cairn_change_is_countersigned(void *unused, const cairn_change *change,
                                             const cairn_actor *authority);

#ifdef __cplusplus
}
#endif

#endif
