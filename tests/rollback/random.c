/* Random edits of every kind and random rewinds, against the states that were recorded. */
#include "peer.h"

#include <stdlib.h>
#include <string.h>

enum {
    CAPACITY = 6,
    FRAMES = 60,
    EDITS = 12,
    LOCAL_EDITS = 5
};

/* Set CAIRN_TEST_SEEDS for a longer run. */
static uint64_t seed_count(void) {
    const char *text = getenv("CAIRN_TEST_SEEDS");
    return text ? strtoull(text, NULL, 10) : 2;
}

static void check_tracker(test_peer *peer, cairn_tracker *tracker, const test_state *expected) {
    cairn_cid root;
    assert_ok(cairn_tracker_root(tracker, NULL, &root, &peer->error), &peer->error);
    assert_memory_equal(&root, &expected->root, sizeof root);
}

static void check_view(test_peer *peer, uint64_t frame, const test_state *expected) {
    cairn_cid root;
    assert_ok(cairn_rollback_root(peer->ring, frame, NULL, &root, &peer->error), &peer->error);
    assert_memory_equal(&root, &expected->root, sizeof root);
}

static uint64_t pick_checkpoint(const test_peer *peer, uint64_t *random, uint64_t newest) {
    uint64_t frame = newest;
    for (size_t back = random_below(random, CAPACITY);
         back && frame && cairn_rollback_has(peer->ring, frame - 1); back--) {
        frame--;
    }
    return frame;
}

static void replay(test_peer *peer, const uint64_t *inputs, const test_state *states, uint64_t from,
                   uint64_t to) {
    for (uint64_t frame = from; frame < to; frame++) {
        peer_simulate(peer, inputs[frame], EDITS, false);
        peer_simulate(peer, frame + to, LOCAL_EDITS, true);
        peer_checkpoint(peer, frame + 1);
        assert_same(peer_state(peer), states[frame + 1]);
    }
}

static void rewind_at_random(uint64_t random, const cairn_rollback_desc *desc) {
    test_peer peer;
    peer_start(&peer, 7, desc);
    cairn_tracker *tracker = NULL;
    assert_ok(cairn_tracker_new(peer.host, NULL, &tracker, &peer.error), &peer.error);
    test_state states[FRAMES];
    uint64_t inputs[FRAMES] = {0};
    peer_simulate(&peer, random_next(&random), 40, false);
    for (uint64_t step = 0, frame = 0; step < FRAMES; step++, frame++) {
        peer_checkpoint(&peer, frame);
        states[frame] = peer_state(&peer);
        check_tracker(&peer, tracker, &states[frame]);
        uint64_t earlier = pick_checkpoint(&peer, &random, frame);
        check_view(&peer, earlier, &states[earlier]);
        if (random_below(&random, 3) == 0) {
            peer_simulate(&peer, random_next(&random), random_below(&random, EDITS), false);
            uint64_t locals = peer_local_state(&peer);
            earlier = pick_checkpoint(&peer, &random, frame);
            peer_rewind(&peer, earlier);
            assert_same(peer_state(&peer), states[earlier]);
            assert_int_equal(peer_local_state(&peer), locals);
            check_tracker(&peer, tracker, &states[earlier]);
            frame = earlier + random_below(&random, frame - earlier + 1);
            replay(&peer, inputs, states, earlier, frame);
        }
        inputs[frame] = random_next(&random);
        peer_simulate(&peer, inputs[frame], EDITS, false);
        peer_simulate(&peer, random_next(&random), LOCAL_EDITS, true);
    }
    cairn_tracker_free(tracker);
    peer_stop(&peer);
}

static void a_rewind_gives_the_recorded_state_and_the_same_future(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= seed_count(); seed++) {
        rewind_at_random(
            seed, &CAIRN_DESC(cairn_rollback_desc, .capacity = CAPACITY, .is_observed = seed % 2));
    }
}

static cairn_cid root_of(test_peer *peer, const cairn_selection *selection) {
    cairn_cid root;
    assert_ok(cairn_root(peer->host, selection, NULL, &root, &peer->error), &peer->error);
    return root;
}

/* Edits reach what is not selected, so some rewinds are refused. The view is right either way. */
static size_t rewind_a_tag(uint64_t random) {
    test_peer peer;
    peer_start_world(&peer, 7);
    cairn_selection selection = CAIRN_DESC(cairn_selection, .tag = peer.wide);
    cairn_rollback_desc desc = CAIRN_DESC(cairn_rollback_desc, .selection = &selection);
    assert_ok(cairn_rollback_new(peer.host, &desc, &peer.ring, &peer.error), &peer.error);
    for (int i = 0; i < 4; i++) {
        peer_simulate(&peer, random_next(&random), 40, false);
    }
    size_t rewind_count = 0;
    for (uint64_t frame = 0; frame < FRAMES; frame++) {
        peer_checkpoint(&peer, frame);
        check_view(&peer, frame, &(test_state){.root = root_of(&peer, &selection)});
        peer_simulate(&peer, random_next(&random), 4, false);
        cairn_cid before = root_of(&peer, NULL);
        cairn_status status =
            cairn_rollback_rewind(peer.ring, pick_checkpoint(&peer, &random, frame), &peer.error);
        cairn_cid after = root_of(&peer, NULL);
        rewind_count += status == CAIRN_OK;
        if (status != CAIRN_OK) {
            assert_true(status == CAIRN_ERROR_STATE || status == CAIRN_ERROR_EXISTS);
            assert_memory_equal(&before, &after, sizeof before);
        }
    }
    peer_stop(&peer);
    return rewind_count;
}

static void checkpoints_stay_right_when_only_a_part_is_rewound(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= seed_count(); seed++) {
        assert_true(rewind_a_tag(seed) > 0);
    }
}

/* Goes some frames ahead on wrong inputs, with local entities coming and going. */
static void mispredict(test_peer *peer, uint64_t *random, uint64_t frame) {
    peer_checkpoint(peer, frame);
    for (size_t ahead = 1, last = random_below(random, 5); ahead <= last; ahead++) {
        peer_simulate(peer, random_next(random), EDITS, false);
        peer_simulate(peer, random_next(random), LOCAL_EDITS, true);
        peer_checkpoint(peer, frame + ((ahead + 1) / 2)); /* Every other one replaces the last. */
    }
    peer_simulate(peer, random_next(random), LOCAL_EDITS, true);
}

static void join(test_peer *late, test_peer *sender, uint64_t frame) {
    cairn_buffer bytes = {0};
    uint64_t joined = 0;
    assert_ok(cairn_rollback_export(sender->ring, frame, &bytes, &sender->error), &sender->error);
    assert_ok(cairn_rollback_import(late->ring, (cairn_bytes){bytes.data, bytes.size}, &joined,
                                    &late->error),
              &late->error);
    assert_int_equal(joined, frame);
    cairn_buffer_free(&bytes);
}

static void play_together(uint64_t random) {
    const cairn_rollback_desc desc = CAIRN_DESC(cairn_rollback_desc, .capacity = CAPACITY);
    test_peer peers[3]; /* The first never mispredicts, and the last joins late. */
    for (size_t i = 0; i < 3; i++) {
        peer_start(&peers[i], i < 2 ? 7 : 99, &desc);
    }
    peer_simulate(&peers[2], random_next(&random), 20, true);
    for (uint64_t frame = 0; frame < FRAMES / 2; frame++) {
        size_t count = frame < FRAMES / 4 ? 2 : 3;
        mispredict(&peers[1], &random, frame);
        if (frame == FRAMES / 4) {
            join(&peers[2], &peers[1], frame);
        }
        if (count == 3) {
            mispredict(&peers[2], &random, frame);
        }
        uint64_t input = random_next(&random);
        peer_simulate(&peers[0], input, 2 * EDITS, false);
        test_state expected = peer_state(&peers[0]);
        for (size_t i = 1; i < count; i++) {
            peer_rewind(&peers[i], frame);
            peer_simulate(&peers[i], input, 2 * EDITS, false);
            assert_in_step(peer_state(&peers[i]), expected);
        }
    }
    for (size_t i = 0; i < 3; i++) {
        peer_stop(&peers[i]);
    }
}

static void peers_with_other_pasts_and_local_entities_stay_in_step(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= seed_count(); seed++) {
        play_together(seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rewind_gives_the_recorded_state_and_the_same_future),
        cmocka_unit_test(checkpoints_stay_right_when_only_a_part_is_rewound),
        cmocka_unit_test(peers_with_other_pasts_and_local_entities_stay_in_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
