/* Two peers finding where their worlds differ. */
#include "snapshot/scene.h"
#include "support/sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct peer {
    cairn_store *store;
    cairn_cid root;
} peer;

typedef struct traffic {
    size_t trips;
    size_t blocks;
} traffic;

static peer peer_of(cairn_world *world) {
    peer made;
    cairn_error error;
    assert_ok(cairn_memory_store_new(NULL, &made.store, &error), &error);
    assert_ok(cairn_root(cairn_world_host(world), NULL, made.store, &made.root, &error), &error);
    cairn_world_free(world);
    return made;
}

static cairn_bytes block_of(const peer *holder, const cairn_cid *cid) {
    cairn_bytes block;
    assert_int_equal(holder->store->get(holder->store->context, cid, &block, NULL), CAIRN_OK);
    return block;
}

static cairn_desync *start(const peer *ours, const peer *theirs, cairn_desync_desc desc) {
    cairn_desync *desync;
    cairn_error error;
    assert_ok(cairn_desync_new(ours->store, &ours->root, &theirs->root, &desc, &desync, &error),
              &error);
    return desync;
}

static traffic exchange(cairn_desync *desync, const peer *theirs) {
    traffic used = {0};
    const cairn_cid *cids;
    cairn_error error;
    for (size_t count; (count = cairn_desync_wanted(desync, &cids)) != 0; used.trips++) {
        assert_null(cairn_desync_result(desync));
        used.blocks += count;
        while (count--) {
            assert_ok(cairn_desync_give(desync, block_of(theirs, &cids[count]), &error), &error);
        }
    }
    return used;
}

static void finish(cairn_desync *desync, const peer *ours, const peer *theirs) {
    cairn_desync_free(desync);
    cairn_memory_store_free(ours->store);
    cairn_memory_store_free(theirs->store);
}

/* Squads of units. A unit whose number is `odd` modulo `period` has another health. */
static peer army(int squads, int units, int period, int odd) {
    cairn_world *world = world_of_script("struct Health(now: i32, most: i32)");
    size_t capacity = 64 * (size_t)(units + 1);
    char *code = malloc(capacity);
    assert_non_null(code);
    for (int squad = 0; squad < squads; squad++) {
        size_t size = (size_t)snprintf(code, capacity, "s%d {\n", squad);
        for (int unit = 0; unit < units; unit++) {
            size += (size_t)snprintf(code + size, capacity - size, "u%d { Health: {%d, 9} }\n",
                                     unit, ((squad * units) + unit) % period == odd ? 4 : 5);
        }
        (void)snprintf(code + size, capacity - size, "}\n");
        run_script(world, code);
    }
    free(code);
    return peer_of(world);
}

static void one_member_costs_a_block_for_each_level(void **state) {
    (void)state;
    peer ours = army(1, 4000, 4000, -1);
    peer theirs = army(1, 4000, 4000, 1234);
    cairn_desync *desync = start(&ours, &theirs, CAIRN_DEFAULTS(cairn_desync_desc));
    traffic used = exchange(desync, &theirs);
    print_message("one of 4000: %zu blocks, %zu trips\n", used.blocks, used.trips);
    assert_string_equal(cairn_desync_report(desync),
                        "s0.u1234 differs\n    Health.now: ours 5, theirs 4\n");
    assert_false(cairn_desync_is_partial(desync));
    assert_in_range(used.blocks, 4, 12);
    assert_int_equal(used.trips, used.blocks);
    finish(desync, &ours, &theirs);
}

static void a_wholly_diverged_world_costs_little(void **state) {
    (void)state;
    static const int shapes[][2] = {{1, 3000}, {50, 50}, {1000, 2}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        peer ours = army(shapes[i][0], shapes[i][1], 1, -1);
        peer theirs = army(shapes[i][0], shapes[i][1], 1, 0);
        cairn_desync *desync = start(&ours, &theirs, CAIRN_DEFAULTS(cairn_desync_desc));
        traffic used = exchange(desync, &theirs);
        print_message("all of %d by %d: %zu blocks, %zu trips\n", shapes[i][0], shapes[i][1],
                      used.blocks, used.trips);
        assert_int_equal(cairn_diff_count(cairn_desync_result(desync)), 8);
        assert_true(cairn_desync_is_partial(desync));
        assert_non_null(strstr(cairn_desync_report(desync), "stopped after 8"));
        assert_in_range(used.blocks, 9, 130);
        assert_in_range(used.trips, 3, 15);
        finish(desync, &ours, &theirs);
    }
}

static void assert_same_changes(const cairn_diff *found, const cairn_diff *expected) {
    assert_int_equal(cairn_diff_count(found), cairn_diff_count(expected));
    for (size_t i = 0; i < cairn_diff_count(found); i++) {
        const cairn_difference *a = cairn_diff_at(found, i);
        const cairn_difference *b = cairn_diff_at(expected, i);
        assert_string_equal(a->path, b->path);
        assert_int_equal(a->kind, b->kind);
    }
}

static void without_a_limit_it_finds_what_a_diff_does(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 30; seed++) {
        uint64_t random = seed;
        cairn_entity entities[SCENE_MAX];
        scene *content = scene_random(&random, 30);
        peer ours = peer_of(scene_build(content, &random, entities));
        for (int i = 0; i < 4; i++) {
            /* Not kind zero, a new id, which only a diff pairs with the old. */
            (void)scene_change(content, 1 + (int)random_below(&random, SCENE_CHANGE_KINDS - 1),
                               &random);
        }
        peer theirs = peer_of(scene_build(content, &random, entities));
        cairn_desync *desync =
            start(&ours, &theirs, CAIRN_DESC(cairn_desync_desc, .max_differences = SIZE_MAX));
        (void)exchange(desync, &theirs);

        cairn_error error;
        cairn_buffer car = {0};
        cairn_diff *diff;
        assert_ok(cairn_car_write(theirs.store, &theirs.root, &car, &error), &error);
        assert_ok(cairn_car_read(ours.store, bytes_of(&car), &theirs.root, &error), &error);
        assert_ok(cairn_diff_new(ours.store, &ours.root, &theirs.root, NULL, &diff, &error),
                  &error);
        assert_same_changes(cairn_desync_result(desync), diff);
        cairn_diff_free(diff);
        cairn_buffer_free(&car);
        finish(desync, &ours, &theirs);
        free(content);
    }
}

static void the_report_tells_what_one_side_lacks(void **state) {
    (void)state;
    peer ours = peer_of(world_of_script("Hot {}\na { Hot }\nb {}"));
    peer theirs = peer_of(world_of_script("Hot {}\na {}\nc { Hot }"));
    cairn_desync *desync = start(&ours, &theirs, CAIRN_DEFAULTS(cairn_desync_desc));
    (void)exchange(desync, &theirs);
    assert_string_equal(cairn_desync_report(desync),
                        "a differs\n    Hot: ours true, theirs absent\n"
                        "b is only ours\n"
                        "c is only theirs\n    Hot: true\n");
    cairn_desync_free(desync);
    desync = start(&ours, &ours, CAIRN_DEFAULTS(cairn_desync_desc));
    assert_string_equal(cairn_desync_report(desync), "The worlds are the same.\n");
    finish(desync, &ours, &theirs);
}

static void a_lying_or_silent_peer_changes_nothing(void **state) {
    (void)state;
    peer ours = army(2, 40, 80, -1);
    peer theirs = army(2, 40, 80, 7);
    cairn_desync *desync = start(&ours, &theirs, CAIRN_DEFAULTS(cairn_desync_desc));
    cairn_error error;
    for (const cairn_cid *cids; cairn_desync_wanted(desync, &cids);) {
        cairn_cid asked = cids[0];
        cairn_bytes block = block_of(&theirs, &asked);
        assert_refused(cairn_desync_give(desync, (cairn_bytes){block.data, block.size - 1}, &error),
                       &error, CAIRN_ERROR_DAMAGED, "not asked for");
        assert_null(cairn_desync_report(desync));
        assert_true(cairn_desync_wanted(desync, &cids) && same_root(cids[0], asked));
        assert_ok(cairn_desync_give(desync, block, &error), &error);
        assert_ok(cairn_desync_give(desync, block, &error), &error);
    }
    assert_string_equal(cairn_diff_at(cairn_desync_result(desync), 0)->path, "s0.u7");
    cairn_desync_free(desync);

    desync = start(&ours, &theirs, CAIRN_DESC(cairn_desync_desc, .max_bytes = 10));
    assert_refused(cairn_desync_give(desync, block_of(&theirs, &theirs.root), &error), &error,
                   CAIRN_ERROR_LIMIT, "10 bytes");
    cairn_desync_free(desync);

    cairn_bytes nonsense = {(const uint8_t *)"\x80", 1};
    theirs.root = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, nonsense);
    desync = start(&ours, &theirs, CAIRN_DEFAULTS(cairn_desync_desc));
    assert_refused(cairn_desync_give(desync, nonsense, &error), &error, CAIRN_ERROR_FORMAT, "map");
    finish(desync, &ours, &theirs);
}

static void a_search_goes_on_after_a_lack_of_memory(void **state) {
    (void)state;
    peer ours = army(2, 3, 6, -1);
    peer theirs = army(2, 3, 3, 1);
    test_heap heap = {0};
    for (sweep turns = SWEEP_OF(&heap, .is_brief = true); !turns.is_over;) {
        sweep_arm(&turns);
        cairn_desync_desc desc =
            CAIRN_DESC(cairn_desync_desc, .allocator = test_heap_allocator(&heap));
        cairn_desync *desync;
        cairn_status status =
            cairn_desync_new(ours.store, &ours.root, &theirs.root, &desc, &desync, NULL);
        for (const cairn_cid *cids; desync && cairn_desync_wanted(desync, &cids);) {
            status = cairn_desync_give(desync, block_of(&theirs, cids), NULL);
            assert_true(status == CAIRN_OK || status == CAIRN_ERROR_MEMORY);
        }
        if (sweep_judge(&turns, status, NULL)) {
            assert_int_equal(cairn_diff_count(cairn_desync_result(desync)), 2);
        }
        cairn_desync_free(desync);
        assert_int_equal(heap.live, 0);
    }
    finish(NULL, &ours, &theirs);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_member_costs_a_block_for_each_level),
                                       cmocka_unit_test(a_wholly_diverged_world_costs_little),
                                       cmocka_unit_test(without_a_limit_it_finds_what_a_diff_does),
                                       cmocka_unit_test(the_report_tells_what_one_side_lacks),
                                       cmocka_unit_test(a_lying_or_silent_peer_changes_nothing),
                                       cmocka_unit_test(a_search_goes_on_after_a_lack_of_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
