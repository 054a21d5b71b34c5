/* Five peers make every kind of edit to one world, and a model checks that none is lost. */
#include "network.h"

static seeds chosen;

/* Returns the number of conflicts. */
static size_t run_seed(network *self) {
    while (self->model.change_count < CHANGE_COUNT) {
        unsigned number = (unsigned)random_below(&self->random, PEER_COUNT);
        assert_true(
            network_edit(self, number, NULL, network_applied(self, number), network_time(self)));
        network_run(self);
    }
    cairn_cid root = network_converge(self);
    const peer *latecomer = &self->peers[PEER_COUNT];
    cairn_error error;
    cairn_conflicts *conflicts = NULL;
    const cairn_store *blocks = cairn_history_blocks(latecomer->history);
    succeed(self, cairn_conflicts_new(blocks, &root, NULL, &conflicts, &error), &error);
    model_check(&self->model, latecomer->world, conflicts);
    size_t count = cairn_conflicts_count(conflicts);
    cairn_conflicts_free(conflicts);
    return count;
}

static void all_end_on_one_root_that_keeps_every_edit(void **state) {
    (void)state;
    static network self;
    size_t conflict_count = 0;
    unsigned kinds = 0;
    for (uint64_t seed = chosen.first; seed <= chosen.last; seed++) {
        network_open(&self, seed, false);
        conflict_count += run_seed(&self);
        for (size_t i = 0; i < self.model.edit_count; i++) {
            kinds |= 1U << self.model.edits[i].kind;
        }
        network_close(&self);
    }
    if (chosen.last - chosen.first >= 10) {
        assert_int_equal(kinds, (1U << EDIT_KIND_COUNT) - 1);
        assert_true(conflict_count > 0);
    }
}

int main(int count, char **words) {
    chosen = seeds_from(count, words, 24);
    const struct CMUnitTest tests[] = {cmocka_unit_test(all_end_on_one_root_that_keeps_every_edit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
