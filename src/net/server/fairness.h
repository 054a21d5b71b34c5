/* Sharing a server fairly: how often each client may ask, and whose turn it is at the repository.
 *
 * A client is an actor or an address. Clients are told apart by a keyed hash, so that memory is
 * fixed, and now and then two share an allowance. */
#ifndef CAIRN_NET_SERVER_FAIRNESS_H
#define CAIRN_NET_SERVER_FAIRNESS_H

#include "net/platform.h"

enum {
    CAIRN_CLIENT_PLACES = 16384
};

/* When a client will have paid for what it has done, in microseconds. It starts at zero. */
typedef int64_t cairn_debt;

/* Charges for `count` of something that is allowed so often a second, with two seconds' worth at
 * once. Returns how many milliseconds early it comes. */
int64_t cairn_debt_add(cairn_debt *debt, uint32_t per_second, size_t count);

/* Start from all zero with a `lock` and a random `seed`. */
typedef struct cairn_fairness {
    cairn_lock *lock;
    uint64_t seed;
    uint64_t next_ticket;
    uint64_t now_serving;
    cairn_debt debts[CAIRN_CLIENT_PLACES];
    bool is_in_line[CAIRN_CLIENT_PLACES];
} cairn_fairness;

/* Counts a request, unless the client has made too many. */
bool cairn_fairness_allows(cairn_fairness *fairness, cairn_bytes client, uint32_t per_second);

/* Turns go round the clients, however many requests each has waiting. */
void cairn_turn_take(cairn_fairness *fairness, cairn_bytes client);
void cairn_turn_end(cairn_fairness *fairness, cairn_bytes client);

#endif
