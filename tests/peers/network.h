/* Five peers on a network that delays, reorders and repeats their changes. */
#ifndef CAIRN_TESTS_PEERS_NETWORK_H
#define CAIRN_TESTS_PEERS_NETWORK_H

#include "editor.h"

#include "cairn/history.h"

enum {
    PEER_COUNT = 5,
    CHANGE_COUNT = 48
};

typedef struct peer {
    cairn_world *world;
    cairn_history *history;
    change_set received;
} peer;

typedef struct network {
    model model;
    uint64_t random;
    size_t traffic;
    peer peers[PEER_COUNT + 1]; /* The last comes only at the end. */
    cairn_cid ids[MAX_CHANGES];
    cairn_buffer packets[MAX_CHANGES];
} network;

/* The seeds to run: 1 to `usual_last`, or those from the program's first argument to its second. */
typedef struct seeds {
    uint64_t first;
    uint64_t last;
} seeds;
seeds seeds_from(int count, char **words, uint64_t usual_last);

cairn_actor actor_of(unsigned number);
void succeed(const network *self, cairn_status status, const cairn_error *error);

/* Peer 0 commits a level, and all receive it. */
void network_open(network *self, uint64_t seed, bool is_guarded);
void network_close(network *self);

/* Those that the peer has received, and that wait for no other. */
change_set network_applied(const network *self, unsigned number);

/* The peers' clocks are coarse, and go back and forth. */
uint64_t network_time(network *self);

/* Notes a change that a peer has just committed, and makes its packet. */
void network_publish(network *self, const cairn_cid *id, model_change made);

/* Checks out a version, which is `seen`, makes random edits and commits them. Returns false, with
 * the edits forgotten, if the history denies that. */
bool network_edit(network *self, unsigned number, const cairn_heads *version, change_set seen,
                  uint64_t time);

/* Delivers a few packets. */
void network_run(network *self);

/* Delivers all to all, fails unless every history and world then has one root, and gives it. */
cairn_cid network_converge(network *self);

#endif
