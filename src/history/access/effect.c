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
    size_t *voided_by;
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

static bool is_contested(const weighing *self, size_t change) {
    for (size_t i = 0; i < self->standing.count; i++) {
        if (are_concurrent(self, self->standing.items[i], change)) {
            return true;
        }
    }
    return false;
}

static bool stands_before(const weighing *self, size_t change, size_t later) {
    return !self->voided_by[change] && comes_before(self, change, later);
}

/* Whether `user` has the grant from a change that stands, beside or after the void `giver`. */
static bool is_given_again(weighing *self, const cairn_held_grant *grant, size_t giver,
                           size_t user) {
    for (size_t other = 0; other < user; other++) {
        bool gives = stands_before(self, other, user) && !comes_before(self, other, giver) &&
                     cairn_held_grants_have(judgement_of(self, other)->granted, grant);
        for (size_t taker = other + 1; gives && taker < user; taker++) {
            gives = !(self->acts->may_revoke(self->acts->context, taker) &&
                      stands_before(self, taker, user) && comes_before(self, other, taker) &&
                      cairn_held_grants_have(judgement_of(self, taker)->revoked, grant));
        }
        if (gives) {
            return true;
        }
    }
    return false;
}

/* Adds what a change loses by one revocation that is concurrent with it. */
static void add_lost(weighing *self, size_t change, size_t revocation) {
    cairn_held_grants revoked = judgement_of(self, revocation)->revoked;
    for (size_t i = 0; i < revoked.count; i++) {
        CAIRN_SPACE_PUSH(self->space, &self->lost, revoked.items[i]);
    }
    for (size_t i = 0; i < self->void_givers.count; i++) {
        size_t giver = self->void_givers.items[i];
        if (self->voided_by[giver] != revocation + 1 || !comes_before(self, giver, change)) {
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

/* Gives one more than the number of the revocation that tips it, or zero. */
static size_t find_voider(weighing *self, size_t change) {
    self->lost.count = 0;
    for (size_t i = 0; i < self->standing.count && cairn_space_ok(self->space); i++) {
        size_t revocation = self->standing.items[i];
        if (are_concurrent(self, revocation, change)) {
            add_lost(self, change, revocation);
            cairn_act act = self->acts->get(self->acts->context, change);
            if (cairn_space_ok(self->space) &&
                !cairn_act_stands_without(self->space, &act, self->lost)) {
                return revocation + 1;
            }
        }
    }
    return 0;
}

/* Weighs the changes below `end` against the revocations that stand so far. */
static void weigh(weighing *self, size_t end) {
    self->void_givers.count = 0;
    for (size_t change = 0; change < end; change++) {
        self->voided_by[change] = has(self->standing, change) ? 0 : find_voider(self, change);
        if (self->voided_by[change] && judgement_of(self, change)->granted.count) {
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

void cairn_acts_find_void(cairn_space *space, const cairn_act_list *acts, size_t *voided_by) {
    const cairn_allocator *allocator = &space->run.allocator;
    weighing self = {.space = space, .acts = acts, .voided_by = voided_by};
    for (size_t i = 0; i < acts->count; i++) {
        voided_by[i] = 0;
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
            if (is_contested(&self, revocation)) {
                weigh(&self, revocation + 1U);
            }
            if (!voided_by[revocation]) {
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
