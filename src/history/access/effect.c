/* Finds the changes that revocations make void.
 *
 * A change is void if its author could not have made it without the grants that it has lost: those
 * that a revocation concurrent with it takes, and those that it owes to changes which such a
 * revocation voids. Revocations are weighed the most senior first, and one that stands is never
 * weighed again, so no two can void each other. */
#include "base/sort.h"
#include "history/access/policy.h"

typedef CAIRN_ARRAY(uint32_t) change_list;

typedef struct weighing {
    cairn_space *space;
    const cairn_act_list *acts;
    bool *is_void;
    cairn_judgement **reviews; /* Each is made when it is first needed. */
    change_list standing;      /* Revocations. */
    change_list void_givers;   /* The void changes so far that grant something. */
    cairn_held_grants lost;
    uint8_t rank[8];
} weighing;

static const cairn_judgement *judgement_of(weighing *self, size_t change) {
    static const cairn_judgement none;
    if (!self->reviews[change] && cairn_space_ok(self->space)) {
        cairn_act act = self->acts->get(self->acts->context, change);
        cairn_judgement judgement =
            cairn_space_ok(self->space) ? cairn_act_review(self->space, &act) : none;
        self->reviews[change] =
            cairn_space_allocate(self->space, &self->space->run.arena, 1, sizeof judgement);
        if (self->reviews[change]) {
            *self->reviews[change] = judgement;
        }
    }
    return self->reviews[change] ? self->reviews[change] : &none;
}

static bool comes_before(const weighing *self, size_t earlier, size_t later) {
    return earlier < later && self->acts->is_ancestor(self->acts->context, earlier, later);
}

static bool are_concurrent(const weighing *self, size_t a, size_t b) {
    return a != b && !comes_before(self, a, b) && !comes_before(self, b, a);
}

static bool neither_has_seen_a_revocation(const weighing *self, size_t a, size_t b) {
    for (size_t i = 0; i < self->standing.count; i++) {
        size_t revocation = self->standing.items[i];
        if (are_concurrent(self, revocation, a) && are_concurrent(self, revocation, b)) {
            return true;
        }
    }
    return false;
}

/* Whether a change that stands gave the grant too, beside or after the void `giver`. */
static bool is_given_again(weighing *self, const cairn_held_grant *grant, size_t giver,
                           size_t user) {
    for (size_t other = 0; other < user; other++) {
        if (!self->is_void[other] && comes_before(self, other, user) &&
            !comes_before(self, other, giver) &&
            cairn_held_grants_have(judgement_of(self, other)->granted, grant)) {
            return true;
        }
    }
    return false;
}

static void find_lost(weighing *self, size_t change) {
    self->lost.count = 0;
    for (size_t i = 0; i < self->standing.count; i++) {
        size_t revocation = self->standing.items[i];
        cairn_held_grants revoked = judgement_of(self, revocation)->revoked;
        for (size_t k = are_concurrent(self, revocation, change) ? revoked.count : 0; k--;) {
            CAIRN_SPACE_PUSH(self->space, &self->lost, revoked.items[k]);
        }
    }
    for (size_t i = 0; self->lost.count && i < self->void_givers.count; i++) {
        size_t giver = self->void_givers.items[i];
        if (!comes_before(self, giver, change) ||
            !neither_has_seen_a_revocation(self, giver, change)) {
            continue;
        }
        cairn_held_grants granted = judgement_of(self, giver)->granted;
        for (size_t k = 0; k < granted.count; k++) {
            if (!is_given_again(self, &granted.items[k], giver, change)) {
                CAIRN_SPACE_PUSH(self->space, &self->lost, granted.items[k]);
            }
        }
    }
}

static bool has(change_list list, size_t change) {
    for (size_t i = 0; i < list.count; i++) {
        if (list.items[i] == change) {
            return true;
        }
    }
    return false;
}

/* Weighs the changes below `end` against the revocations that stand so far. */
static void weigh(weighing *self, size_t end) {
    self->void_givers.count = 0;
    for (size_t change = 0; change < end && cairn_space_ok(self->space); change++) {
        find_lost(self, change);
        self->is_void[change] = false;
        if (self->lost.count && !has(self->standing, change)) {
            cairn_act act = self->acts->get(self->acts->context, change);
            self->is_void[change] = cairn_space_ok(self->space) &&
                                    !cairn_act_stands_without(self->space, &act, self->lost);
        }
        if (self->is_void[change] && judgement_of(self, change)->granted.count) {
            CAIRN_SPACE_PUSH(self->space, &self->void_givers, (uint32_t)change);
        }
    }
}

static cairn_bytes rank_of(void *context, uint32_t change) {
    weighing *self = context;
    cairn_store_big_endian(self->rank, judgement_of(self, change)->rank);
    return cairn_bytes_at(self->rank, sizeof self->rank);
}

/* The revocations that are concurrent with anything, the most senior first. */
static change_list find_revocations(weighing *self) {
    const cairn_act_list *acts = self->acts;
    change_list found = {0};
    for (size_t change = 0; change < acts->count; change++) {
        size_t other = acts->may_revoke(acts->context, change) ? 0 : acts->count;
        while (other < acts->count && !are_concurrent(self, change, other)) {
            other++;
        }
        if (other < acts->count) {
            CAIRN_SPACE_PUSH(self->space, &found, (uint32_t)change);
        }
    }
    return found;
}

void cairn_acts_find_void(cairn_space *space, const cairn_act_list *acts, bool *is_void) {
    const cairn_allocator *allocator = &space->run.allocator;
    weighing self = {.space = space, .acts = acts, .is_void = is_void};
    for (size_t i = 0; i < acts->count; i++) {
        is_void[i] = false;
    }
    change_list revocations = find_revocations(&self);
    self.reviews =
        revocations.count ? cairn_allocate_zeroed(allocator, acts->count, sizeof(void *)) : NULL;
    if (revocations.count &&
        cairn_space_got_memory(space, self.reviews &&
                                          cairn_sort_by_key(allocator, revocations.items,
                                                            revocations.count, rank_of, &self))) {
        for (size_t i = 0; i < revocations.count; i++) {
            uint32_t revocation = revocations.items[i];
            if (neither_has_seen_a_revocation(&self, revocation, revocation)) {
                weigh(&self, revocation + 1U);
            }
            if (!is_void[revocation]) {
                CAIRN_SPACE_PUSH(space, &self.standing, revocation);
            }
        }
        weigh(&self, acts->count);
    }
    cairn_deallocate(allocator, (void *)self.reviews);
    cairn_deallocate(allocator, revocations.items);
    cairn_deallocate(allocator, self.standing.items);
    cairn_deallocate(allocator, self.void_givers.items);
    cairn_deallocate(allocator, self.lost.items);
}
