/* The five peers again, with grants, revocations and back-dated changes.
 *
 * Peer 0 made the first change. It makes peer 1 an admin, and either of them lets the others write.
 * A model that knows only which change saw which says who is refused, and which changes are void.
 */
#include "network.h"

#include "cairn/access.h"

static seeds chosen;

/* ---- The model ---- */

typedef struct rulings {
    const model *model;
    change_set void_at[MAX_CHANGES]; /* Among the changes that each had seen. */
} rulings;

static bool saw(const model *all, size_t later, size_t earlier) {
    return has_change(all->changes[later].seen, earlier);
}

/* The grants to an actor, among changes that have effect, that nothing has followed. */
static change_set grants_in(const model *all, change_set effective, unsigned actor) {
    change_set grants = 0;
    for (size_t i = 0; i < all->change_count; i++) {
        if (has_change(effective, i) && all->changes[i].revokes == (int)actor) {
            grants &= ~all->changes[i].seen;
        } else if (has_change(effective, i) && all->changes[i].grants == (int)actor) {
            grants |= (change_set)1 << i;
        }
    }
    return grants;
}

static bool is_void(const rulings *self, size_t change, change_set among, change_set found) {
    const model *all = self->model;
    const model_change *made = &all->changes[change];
    for (size_t i = 0; i < all->change_count; i++) {
        if (has_change(among & ~found, i) && all->changes[i].revokes == (int)made->actor &&
            !saw(all, i, change) && !saw(all, change, i)) {
            return true;
        }
    }
    return !(grants_in(all, made->seen & ~self->void_at[change], made->actor) & ~found);
}

/* Whether the admin's changes are void depends on the founder alone, and so comes first. */
static change_set void_among(const rulings *self, change_set among) {
    change_set found = 0;
    for (unsigned actor = 1; actor < PEER_COUNT; actor++) {
        for (size_t i = 0; i < self->model->change_count; i++) {
            if (has_change(among, i) && self->model->changes[i].actor == actor &&
                is_void(self, i, among, found)) {
                found |= (change_set)1 << i;
            }
        }
    }
    return found;
}

static bool holds_a_grant(const rulings *self, change_set seen, unsigned actor) {
    return !actor || grants_in(self->model, seen & ~void_among(self, seen), actor);
}

/* ---- Playing ---- */

static void expect(const network *self, bool holds, const char *promise, size_t change) {
    if (!holds) {
        const model *all = &self->model;
        for (const edit *at = all->edits; at < all->edits + all->edit_count; at++) {
            if (at->change == change) {
                model_print(all, at->thing);
                break;
            }
        }
        fail_msg("seed %llu, change %zu: %s", (unsigned long long)self->model.seed, change,
                 promise);
    }
}

/* Gives a grant to a peer that seems to lack one, and sometimes takes one away. */
static void administer(network *self, const rulings *law, unsigned admin, unsigned holder) {
    change_set seen = network_applied(self, admin);
    bool revokes = holds_a_grant(law, seen, holder);
    if (revokes && random_below(&self->random, 2)) {
        return;
    }
    char key[CAIRN_ACTOR_TEXT_SIZE];
    cairn_actor actor = actor_of(holder);
    cairn_grant grant = {.holder = cairn_actor_format(&actor, key),
                         .level = holder == 1 ? CAIRN_GRANT_ADMIN : CAIRN_GRANT_WRITE};
    cairn_commit_desc desc = CAIRN_DESC(cairn_commit_desc, .time = network_time(self));
    cairn_error error;
    cairn_cid id;
    succeed(self, cairn_history_checkout(self->peers[admin].history, NULL, NULL, &error), &error);
    cairn_status status = (revokes ? cairn_history_revoke : cairn_history_grant)(
        self->peers[admin].history, &grant, &desc, &id, &error);
    if (!holds_a_grant(law, seen, admin)) {
        expect(self, status == CAIRN_ERROR_DENIED, "only an admin grants and revokes",
               self->model.change_count);
        return;
    }
    succeed(self, status, &error);
    network_publish(self, &id,
                    (model_change){seen, desc.time, admin, revokes ? 0 : (int)holder,
                                   revokes ? (int)holder : 0});
}

/* A back-dated change follows an old one, as if its author had seen nothing since. */
static void edit_now_or_earlier(network *self, const rulings *law, unsigned number) {
    change_set seen = network_applied(self, number);
    size_t old = random_below(&self->random, self->model.change_count);
    bool back_dates = has_change(seen, old) && random_below(&self->random, 3) == 0;
    seen = back_dates ? self->model.changes[old].seen | (change_set)1 << old : seen;
    bool may = holds_a_grant(law, seen, number);
    bool did = network_edit(self, number, back_dates ? &(cairn_heads){&self->ids[old], 1} : NULL,
                            seen, back_dates ? 1 : network_time(self));
    expect(self, did == may, "a change is valid if its author had a grant at its parents",
           self->model.change_count);
}

static void play(network *self, rulings *law) {
    const model *all = &self->model;
    while (all->change_count < CHANGE_COUNT) {
        size_t next = all->change_count;
        unsigned number = (unsigned)random_below(&self->random, PEER_COUNT);
        if (next < PEER_COUNT) {
            administer(self, law, 0, (unsigned)next);
        } else if (number < 2 && random_below(&self->random, 3)) {
            administer(self, law, number,
                       number + 1 + (unsigned)random_below(&self->random, PEER_COUNT - 1 - number));
        } else {
            edit_now_or_earlier(self, law, number);
        }
        if (next < all->change_count) {
            law->void_at[next] = void_among(law, all->changes[next].seen);
        }
        network_run(self);
    }
}

/* ---- Checking ---- */

static bool has_letter(cairn_world *world, cairn_entity entity, int letter) {
    int letters[MAX_LETTERS];
    size_t count = letters_of(world, entity, letters);
    while (count && letters[count - 1] != letter) {
        count--;
    }
    return count != 0;
}

static bool is_erased(const model *all, const edit *typed, change_set voids) {
    for (const edit *at = all->edits; at < all->edits + all->edit_count; at++) {
        if (at->kind == EDIT_LETTER && at->key == typed->key && !at->value &&
            !has_change(voids, at->change)) {
            return true;
        }
    }
    return false;
}

static void check_values(const network *self, int thing, cairn_entity entity, change_set voids) {
    const model *all = &self->model;
    cairn_world *world = self->peers[PEER_COUNT].world;
    const stats *live = cairn_get(world, entity, cairn_lookup(world, "Stats"));
    const int32_t *mood = cairn_get(world, entity, cairn_lookup(world, "Mood"));
    int sum = 0;
    size_t last = 0;
    for (const edit *at = all->edits; at < all->edits + all->edit_count; at++) {
        bool stands = !has_change(voids, at->change);
        if (at->thing == thing && at->kind == EDIT_COUNT) {
            sum += stands ? at->value : 0;
            last = at->change;
        } else if (at->thing == thing && at->kind == EDIT_LETTER && at->value) {
            expect(self,
                   has_letter(world, entity, at->key) == (stands && !is_erased(all, at, voids)),
                   "a letter is there if only changes with effect count", at->change);
        } else if (at->thing == thing && at->kind <= EDIT_MOOD && at->value && !stands) {
            expect(self,
                   at->value != live->kept && at->value != live->latest &&
                       !(mood && at->value == *mood),
                   "a void change's value is not live", at->change);
        }
    }
    expect(self, live->count == sum, "a counter adds up the changes with effect", last);
}

static bool is_built_on(const model *all, size_t change, change_set voids) {
    for (size_t i = 0; i < all->change_count; i++) {
        if (!has_change(voids, i) && saw(all, i, change)) {
            return true;
        }
    }
    return false;
}

static void check_effects(const network *self, change_set voids) {
    const model *all = &self->model;
    cairn_world *world = self->peers[PEER_COUNT].world;
    for (const edit *made = all->edits; made < all->edits + all->edit_count; made++) {
        if (made->kind != EDIT_CREATE) {
            continue;
        }
        cairn_entity entity = model_find(all, world, made->thing);
        bool is_deleted = false;
        for (const edit *at = all->edits; at < all->edits + all->edit_count; at++) {
            is_deleted |= at->kind == EDIT_DELETE && at->thing == made->thing &&
                          !has_change(voids, at->change);
        }
        if (has_change(voids, made->change)) {
            expect(self, !entity || is_built_on(all, made->change, voids),
                   "what a void change made is there only if one with effect built on it",
                   made->change);
        } else if (entity) {
            check_values(self, made->thing, entity, voids);
        } else {
            expect(self, is_deleted, "a void delete deletes nothing", made->change);
        }
    }
}

static void check_grants(const network *self, const rulings *law, change_set every) {
    for (unsigned number = 0; number < PEER_COUNT; number++) {
        cairn_error error;
        cairn_access_answer answer;
        succeed(self,
                cairn_history_access(self->peers[PEER_COUNT].history,
                                     &CAIRN_DESC(cairn_access_question, .actor = actor_of(number)),
                                     &answer, &error),
                &error);
        expect(self, (answer.level != CAIRN_GRANT_NONE) == holds_a_grant(law, every, number),
               "the grants that are left are those with effect", number);
    }
}

static void all_end_on_one_root_without_the_void_edits(void **state) {
    (void)state;
    static network self;
    size_t seeds_with_void_changes = 0;
    for (uint64_t seed = chosen.first; seed <= chosen.last; seed++) {
        rulings law = {.model = &self.model};
        change_set every = ((change_set)1 << CHANGE_COUNT) - 1;
        network_open(&self, seed, true);
        play(&self, &law);
        (void)network_converge(&self);
        change_set voids = void_among(&law, every);
        seeds_with_void_changes += voids != 0;
        check_grants(&self, &law, every);
        check_effects(&self, voids);
        network_close(&self);
    }
    assert_true(chosen.last - chosen.first < 10 ||
                seeds_with_void_changes > (chosen.last - chosen.first) / 2);
}

int main(int count, char **words) {
    chosen = seeds_from(count, words, 24);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_end_on_one_root_without_the_void_edits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
