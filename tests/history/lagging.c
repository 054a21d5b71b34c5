/* Replicas that are never both up to date, for longer than a fold is taken whole. */
#include "history/peer.h"

#include "history/graph/history.h"

#include <stdio.h>

enum {
    TURNS = CAIRN_LONG_FOLD / 2 + 6
};

static const char start[] = "struct P(x: f32)\nstruct Q(x: f32)\nstruct Link(to: entity, n: i32)\n"
                            "t {}\nu {}\na { P: {0} }\nb { P: {0} }\n"
                            "e { Link: {t, 0}\n Q: {1} }\nf { Q: {1} }";

static void move(peer self, const char *entity, size_t turn, const char *also) {
    char steps[128];
    snprintf(steps, sizeof steps, "%s { P: {%zu} }%s", entity, turn, also ? also : "");
    (void)commit_at(self, steps, 10 * turn);
}

/* Each moves its own entity, and hears of the other a turn late. The first also takes these steps.
 */
static void lag(const peer peers[2], const char *const also[TURNS + 1]) {
    cairn_buffer packs[2] = {{0}};
    for (size_t turn = 1; turn <= TURNS; turn++) {
        move(peers[0], "a", turn, also[turn]);
        move(peers[1], "b", turn, NULL);
        cairn_buffer latest[] = {export_since(peers[0], NULL), export_since(peers[1], NULL)};
        for (size_t i = 0; i < 2; i++) {
            if (turn > 1) {
                must(import(peers[!i], &packs[i]));
                must(cairn_history_checkout(peers[!i].history, NULL, NULL, &failure));
            }
            cairn_buffer_free(&packs[i]);
            packs[i] = latest[i];
        }
    }
    cairn_buffer_free(&packs[0]);
    cairn_buffer_free(&packs[1]);
}

/* Returns the heads' root, having checked that it is the whole fold's. */
static cairn_cid finish(const peer peers[2], bool takes_whole_fold) {
    cairn_history *history = peers[0].history;
    pull(peers[0], peers[1]);
    cairn_cid root = head_root(peers[0]);
    assert_int_equal(cairn_states_find(history, cairn_digest_in(&root))->fold_start != 0,
                     takes_whole_fold);
    (void)cairn_history_begin(history, &failure);
    cairn_vertices region = cairn_graph_region(history, cairn_history_heads(history), 0, NULL);
    assert_true(region.count > CAIRN_LONG_FOLD);
    cairn_state whole = cairn_history_fold(history, &region, NULL);
    CAIRN_HISTORY_FREE(history, &region);
    must(cairn_history_end(history));
    assert_memory_equal(&whole.root, cairn_digest_in(&root), sizeof whole.root);
    return root;
}

static int open_peers(void **state) {
    static peer peers[2];
    peers[0] = peer_start(start);
    peers[1] = peer_clone(peers[0], 2);
    *state = peers;
    return 0;
}

static int close_peers(void **state) {
    const peer *peers = *state;
    peer_free(peers[0]);
    peer_free(peers[1]);
    return 0;
}

static void spawns_deletes_and_clashing_values_take_a_short_fold(void **state) {
    const peer *peers = *state;
    lag(peers, (const char * [TURNS + 1]){[TURNS - 1] = "~!delete u"});
    (void)commit_at(peers[0], "shot { P: {1} }\nf { Q: {2} }", 1000);
    (void)commit_at(peers[1], "spark { P: {2} }\nf { Q: {3} }", 1010);
    (void)finish(peers, false);
    assert_string_equal(conflicts_of(peers[0]), "value f Q x 3 2\n");
}

static void a_removal_that_was_undone_long_ago_is_no_conflict(void **state) {
    const peer *peers = *state;
    lag(peers, (const char * [TURNS + 1]){[3] = "~!remove e Q", [5] = "~e { Q: {1} }"});
    (void)commit_at(peers[0], "!delete e", 1000);
    (void)commit_at(peers[0], "e { P: {1} }", 1005);
    (void)commit_at(peers[1], "e { Q: {9} }", 1010);
    (void)finish(peers, true);
    assert_string_equal(conflicts_of(peers[0]), "");
}

static void a_layout_that_all_have_seen_makes_no_conflict(void **state) {
    const peer *peers = *state;
    lag(peers, (const char * [TURNS + 1]){[3] = "~!delete Q~struct Q(x: f64)"});
    (void)commit_at(peers[0], "e { Link: {t, 5} }~!delete t", 1000);
    (void)commit_at(peers[1], "e { Link: {u, 0} }", 1010);
    (void)finish(peers, true);
    assert_string_equal(conflicts_of(peers[0]), "");
}

/* Another replica may have been cut at the fork, and must choose the same. */
static void no_window_reaches_past_a_critical_version(void **state) {
    const peer *peers = *state;
    for (size_t turn = 1; turn <= 40; turn++) {
        move(peers[0], "a", turn, NULL);
    }
    pull(peers[1], peers[0]);
    move(peers[1], "b", 41, "~shot {}");
    for (size_t turn = 41; turn <= 41 + CAIRN_LONG_FOLD; turn++) {
        move(peers[0], "a", turn, NULL);
    }
    (void)finish(peers, true);
}

#define peers_test(name) cmocka_unit_test_setup_teardown(name, open_peers, close_peers)

int main(void) {
    const struct CMUnitTest tests[] = {
        peers_test(spawns_deletes_and_clashing_values_take_a_short_fold),
        peers_test(a_removal_that_was_undone_long_ago_is_no_conflict),
        peers_test(a_layout_that_all_have_seen_makes_no_conflict),
        peers_test(no_window_reaches_past_a_critical_version)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
