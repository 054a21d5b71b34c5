/* Sharing a server fairly. */
#include "net/server/fairness.h"

#include "base/hash.h"

enum {
    SECOND = 1000000,
    LONG_WAIT = 60000
};

int64_t cairn_debt_add(cairn_debt *debt, uint32_t per_second, size_t count) {
    int64_t now = cairn_net_now() * 1000;
    *debt = (*debt > now ? *debt : now) + (int64_t)count * SECOND / per_second;
    int64_t excess = *debt - now - 2 * SECOND;
    return excess > 0 ? (excess + 999) / 1000 : 0;
}

static size_t place_of(const cairn_fairness *fairness, cairn_bytes client) {
    return cairn_hash_bytes(fairness->seed, client) % CAIRN_CLIENT_PLACES;
}

bool cairn_fairness_allows(cairn_fairness *fairness, cairn_bytes client, uint32_t per_second) {
    cairn_lock_enter(fairness->lock);
    cairn_debt *debt = &fairness->debts[place_of(fairness, client)];
    cairn_debt after = *debt;
    bool is_allowed = !cairn_debt_add(&after, per_second, 1);
    *debt = is_allowed ? after : *debt;
    cairn_lock_leave(fairness->lock);
    return is_allowed;
}

void cairn_turn_take(cairn_fairness *fairness, cairn_bytes client) {
    bool *is_in_line = &fairness->is_in_line[place_of(fairness, client)];
    cairn_lock_enter(fairness->lock);
    while (*is_in_line) {
        cairn_lock_wait(fairness->lock, LONG_WAIT);
    }
    *is_in_line = true;
    uint64_t ticket = fairness->next_ticket++;
    while (fairness->now_serving != ticket) {
        cairn_lock_wait(fairness->lock, LONG_WAIT);
    }
    cairn_lock_leave(fairness->lock);
}

void cairn_turn_end(cairn_fairness *fairness, cairn_bytes client) {
    cairn_lock_enter(fairness->lock);
    fairness->is_in_line[place_of(fairness, client)] = false;
    fairness->now_serving++;
    cairn_lock_wake_all(fairness->lock);
    cairn_lock_leave(fairness->lock);
}
