/* How a request proves its key, once: see "Proving a key" in docs/protocol.md. */
#ifndef CAIRN_NET_PROOF_H
#define CAIRN_NET_PROOF_H

#include "cairn/key.h"
#include "net/address.h"

typedef struct cairn_challenge {
    uint8_t serial[8];
    uint8_t issued[8];
    uint8_t seal[16]; /* Only the server can make it, which so need not keep the challenge. */
} cairn_challenge;

typedef struct cairn_claim {
    cairn_cid body;
    const char *host;
    uint64_t count;
    const char *route;
    cairn_challenge challenge;
} cairn_claim;

/* Appends the proof, in hexadecimal. */
cairn_status cairn_proof_write(const cairn_key *key, const cairn_claim *claim, cairn_buffer *text,
                               cairn_error *error);

/* Checks that a proof is signed, and for the host and route in `claim`, whose other fields it
 * fills.
 */
cairn_status cairn_proof_read(cairn_bytes text, cairn_claim *claim, cairn_actor *actor,
                              cairn_error *error);

/* ---- The server's side, for one thread at a time ---- */

enum {
    CAIRN_CHALLENGE_LIFE = 3600 * 1000,
    CAIRN_CHALLENGES_IN_USE = 16384
};

typedef struct cairn_challenger {
    uint8_t secret[32];
    uint64_t last_serial;
    /* A challenge's place is its serial. A later one takes it over, and so ends the earlier. */
    struct cairn_challenge_use {
        uint64_t serial;
        uint64_t count;  /* The highest so far. */
        uint64_t recent; /* Bit N says that `count - N` has been used. */
    } uses[CAIRN_CHALLENGES_IN_USE];
} cairn_challenger;

/* It must be all zero. */
cairn_status cairn_challenger_start(cairn_challenger *challenger, cairn_error *error);

cairn_challenge cairn_challenger_issue(cairn_challenger *challenger, int64_t now);

/* Uses up a claim's count, or fails if it cannot be told from a replay. */
cairn_status cairn_challenger_spend(cairn_challenger *challenger, const cairn_claim *claim,
                                    int64_t now, cairn_error *error);

#endif
