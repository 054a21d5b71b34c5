/* Patches on worlds that they were not made for, damaged patches, and a lack of memory. */
#include "patch/fixture.h"
#include "support/sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TYPES "struct P(x: i32, y: i32)\nT {}\nv { vector: {i32} }\nstruct V(v: v)\n"

static cairn_cid root_of_script(fixture *test, const char *code) {
    cairn_world *world = world_of_script(code);
    cairn_cid root = store_root(test, world, NULL);
    cairn_world_free(world);
    return root;
}

static const cairn_patch *patch_of_scripts(fixture *test, const char *before, const char *after) {
    return patch_between(test, root_of_script(test, before), root_of_script(test, after));
}

#define ID(n) " sync.Id: {\"0000000000000000000000000000000" #n "\"}\n"

static void what_fits_is_applied_and_the_rest_is_reported(void **state) {
    static const struct {
        const char *before, *after, *world, *result, *conflicts;
    } cases[] = {
        {TYPES "a { P: {1, 1} }", TYPES "a { P: {2, 1} }", TYPES "a { P: {1, 3} }",
         TYPES "a { P: {2, 3} }", ""},
        {TYPES "a { P: {1, 1} }", TYPES "a { P: {2, 2} }", TYPES "a { P: {3, 1} }",
         TYPES "a { P: {3, 2} }", "a P x: expected 1, found 3, wanted 2\n"},
        {TYPES "a { P: {1, 1} }", TYPES "a { P: {2, 1}\n T }", TYPES "a {}", TYPES "a { T }",
         "a P x: expected 1, found nothing, wanted 2\n"},
        {TYPES "a { V: {[1, 2, 3]} }", TYPES "a { V: {[2, 3]} }", TYPES "a { V: {[1, 9, 3]} }",
         TYPES "a { V: {[1, 9, 3]} }", "a V v[1]: expected 2, found 9, wanted 3\n"},
        {TYPES "a { V: {[1, 2]} }", TYPES "a { V: {[1, 2, 3]} }", TYPES "a { V: {[1]} }",
         TYPES "a { V: {[1]} }", "a V v[2]: what holds it is missing, or has another length\n"},
        {TYPES "a {}", TYPES "a { T }\nb {}", TYPES, TYPES "b {}",
         "a  : the patch changes it, but the world lacks it\n"},
        {TYPES "a { b {} }", TYPES, TYPES "a { b { T } }", TYPES "a { b { T } }",
         "a.b T : the patch deletes the entity, and does not know of this part\n"
         "a  : the patch deletes it, but not a.b\n"},
        {"a {}", "a { b {} }", "", "", "a.b parent : the world lacks a\n"},
        {TYPES "a {}\nb {" ID(1) "}", TYPES "b {" ID(1) "}\na { (T, b) }", TYPES "a {}",
         TYPES "a {}",
         "a (T,#00000000000000000000000000000001) : the world lacks "
         "#00000000000000000000000000000001\n"},
        {"a {" ID(1) "}", "b {" ID(1) "}", "c {" ID(1) "}", "c {" ID(1) "}",
         "c name : expected \"a\", found \"c\", wanted \"b\"\n"},
        {"a {" ID(1) "}", "b {" ID(1) "}", "a {" ID(1) "}\nb {}", "a {" ID(1) "}\nb {}",
         "a name : another entity has the path b\n"},
        {"a {" ID(1) "}\nb {" ID(2) "}", "a {" ID(1) "b {" ID(2) "} }",
         "b {" ID(2) "a {" ID(1) "} }", "b {" ID(2) "a {" ID(1) "} }",
         "b parent : it would be below itself, or too deep, under b.a\n"},
        {"struct P(x: i32)", "struct P(x: f32)", "struct P(x: i32)\na { P: {1} }",
         "struct P(x: i32)\na { P: {1} }",
         "P layout : the world has values of this type that the patch would not replace\n"},
        {"struct P(x: i32)\na {}", "struct P(x: i32)\na { P: {1} }", "struct P(x: f32)\na {}",
         "struct P(x: f32)\na {}", "a P : the world's layout of the type is not the patch's\n"},
        {"l { OrderedChildren\n a {}\n b {}\n c {} }",
         "l { OrderedChildren\n a {}\n n {}\n b {}\n c {} }",
         "l { OrderedChildren\n a {}\n b {}\n m {}\n c {} }",
         "l { OrderedChildren\n a {}\n n {}\n b {}\n m {}\n c {} }", ""}};
    fixture *test = *state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const cairn_patch *patch = patch_of_scripts(test, cases[i].before, cases[i].after);
        cairn_world *world = world_of_script(cases[i].world);
        if (cases[i].conflicts[0]) {
            assert_refused(try_apply(test, world, patch, false), &test->error, CAIRN_ERROR_STATE,
                           "does not fit");
            assert_same_root(root_of(world, NULL), root_of_script(test, cases[i].world));
        }
        assert_ok(try_apply(test, world, patch, true), &test->error);
        assert_string_equal(test->conflicts, cases[i].conflicts);
        assert_same_root(root_of(world, NULL), root_of_script(test, cases[i].result));
        cairn_world_free(world);
    }
}

static void what_fits_a_random_world_leaves_a_sound_one(void **state) {
    fixture *test = *state;
    size_t conflicted = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        uint64_t random = seed;
        scene *base = scene_random(&random, 16);
        cairn_cid roots[3];
        cairn_world *world = NULL;
        for (size_t side = 0; side < 3; side++) {
            scene content = *base;
            cairn_entity entities[SCENE_MAX];
            for (int i = 0; side && i < 8; i++) {
                (void)scene_change(&content, (int)random_below(&random, SCENE_CHANGE_KINDS),
                                   &random);
            }
            cairn_world_free(world);
            world = scene_build(&content, &random, entities);
            roots[side] = store_root(test, world, NULL);
        }
        assert_ok(try_apply(test, world, patch_between(test, roots[0], roots[1]), true),
                  &test->error);
        conflicted += test->conflicts[0] != 0;
        assert_round_trips(world, NULL);
        cairn_world_free(world);
        free(base);
    }
    assert_in_range(conflicted, 10, 40);
}

static const char earlier[] =
    TYPES "l { OrderedChildren\n a { P: {1, 2}\n V: {[1]} }\n b { T } }\nold {}";
static const char later[] = TYPES "struct N(n: u8)\nl { OrderedChildren\n b { (T, l)\n N: {1} }\n "
                                  "a { P: {1, 3}\n V: {[1, 2]} } }";

static void the_bytes_are_those_of_the_golden_file(void **state) {
    cairn_bytes bytes = cairn_patch_bytes(patch_of_scripts(*state, earlier, later));
    size_t size;
    char *golden = read_whole_file(CAIRN_SOURCE_DIR "/tests/golden/edit.patch", &size);
    assert_int_equal(bytes.size, size);
    assert_memory_equal(bytes.data, golden, size);
    free(golden);
}

static void use_in_every_way(fixture *test, const cairn_patch *patch, cairn_world *world) {
    cairn_diff *diff;
    cairn_patch *both;
    (void)cairn_patch_describe(patch, &diff, NULL);
    cairn_diff_free(diff);
    assert_ok(cairn_patch_compose(patch, inverse_of(test, patch), &both, &test->error),
              &test->error);
    cairn_patch_free(both);
    cairn_cid before = root_of(world, NULL);
    if (try_apply(test, world, patch, true) != CAIRN_OK) {
        assert_same_root(root_of(world, NULL), before);
    }
    (void)root_of(world, NULL);
}

static void mutated_bytes_are_refused_or_harmless(void **state) {
    fixture *test = *state;
    cairn_bytes sound = cairn_patch_bytes(patch_of_scripts(test, earlier, later));
    size_t size = sound.size;
    uint8_t *bytes = malloc(size);
    assert_non_null(bytes);
    memcpy(bytes, sound.data, size);
    uint64_t random = 1;
    size_t accepted = 0;
    for (size_t at = 0; at < size; at++) {
        cairn_patch *patch;
        assert_int_not_equal(cairn_patch_open((cairn_bytes){bytes, at}, NULL, &patch, NULL),
                             CAIRN_OK);
        uint8_t flip = (uint8_t)(1U << random_below(&random, 8));
        bytes[at] ^= flip;
        if (cairn_patch_open((cairn_bytes){bytes, size}, NULL, &patch, NULL) == CAIRN_OK) {
            cairn_world *world = world_of_script(earlier);
            use_in_every_way(test, keep_patch(test, patch), world);
            cairn_world_free(world);
            accepted++;
        }
        bytes[at] ^= flip;
    }
    assert_in_range(accepted, 64, size / 2);
    free(bytes);
}

static void local_entities_go_with_a_deleted_parent(void **state) {
    fixture *test = *state;
    cairn_world *world = world_of_script("a { b {} }");
    cairn_entity spark = 0;
    assert_ok(cairn_entity_new(world,
                               &CAIRN_DESC(cairn_entity_desc, .parent = cairn_lookup(world, "a.b"),
                                           .is_local = true),
                               &spark),
              cairn_world_error(world));
    assert_arrives(test, world, NULL, patch_of_scripts(test, "a { b {} }", ""));
    assert_false(cairn_entity_is_alive(world, spark));
    cairn_world_free(world);
}

static const cairn_member points = {.name = "points", .kind = CAIRN_KIND_I32};
static const cairn_layout score = {CAIRN_LAYOUT_SIZES, .path = "Score", .kind = CAIRN_KIND_STRUCT,
                                   .members = &points, .member_count = 1};

static void a_registered_type_keeps_its_layout(void **state) {
    fixture *test = *state;
    cairn_world *world = world_of_script("struct Score(points: i32)\nhero { Score: {7} }");
    cairn_entity type = cairn_type_for(world, &score);
    cairn_cid before = store_root(test, world, NULL);
    cairn_cid after = root_of_script(test, "struct Score(points: u8)\nhero { Score: {7} }");
    assert_refused(try_apply(test, world, patch_between(test, before, after), false), &test->error,
                   CAIRN_ERROR_LAYOUT, "the program registered the type");
    assert_int_equal(*(const int32_t *)cairn_get(world, cairn_lookup(world, "hero"), type), 7);
    cairn_cid now = store_root(test, world, NULL);
    assert_memory_equal(&now, &before, sizeof now);
    cairn_world_free(world);
}

static void a_registered_type_outlives_its_singleton(void **state) {
    const char *const scripts[] = {"", "struct Score(points: i32)"};
    fixture *test = *state;
    for (size_t i = 0; i < 2; i++) {
        cairn_world *world = world_of_script(scripts[i]);
        cairn_entity type = cairn_type_for(world, &score);
        assert_ok(cairn_add(world, type, CAIRN_SPARSE), cairn_world_error(world));
        assert_ok(cairn_add(world, type, type), cairn_world_error(world));
        cairn_cid before = store_root(test, world, NULL);
        const cairn_patch *patch = patch_between(test, before, root_of_script(test, ""));
        assert_arrives(test, world, NULL, patch);
        assert_true(cairn_has(world, type, CAIRN_SPARSE));
        assert_false(cairn_has(world, type, type));
        assert_true(cairn_lookup(world, "Score.points"));
        assert_arrives(test, world, NULL, inverse_of(test, patch));
        cairn_world_free(world);
    }
}

static void patches_that_do_not_meet_are_not_composed(void **state) {
    fixture *test = *state;
    const cairn_patch *patch = patch_of_scripts(test, earlier, later);
    cairn_patch *both;
    assert_refused(cairn_patch_compose(patch, patch, &both, &test->error), &test->error,
                   CAIRN_ERROR_ARGUMENT, "the second starts at");
}

static void making_survives_a_lack_of_memory(void **state) {
    fixture *test = *state;
    cairn_cid roots[] = {root_of_script(test, earlier), root_of_script(test, later)};
    test_heap heap = {0};
    for (sweep turns = SWEEP_OF(&heap, .is_strict = true); !turns.is_over;) {
        cairn_allocator allocator = test_heap_allocator(&heap);
        cairn_patch *made[4] = {0};
        cairn_diff *diff = NULL;
        sweep_arm(&turns);
        cairn_status status =
            cairn_patch_new(test->store, &roots[0], &roots[1], &allocator, &made[0], NULL);
        status = status ? status
                        : cairn_patch_open(cairn_patch_bytes(made[0]), &allocator, &made[1], NULL);
        status = status ? status : cairn_patch_invert(made[1], &made[2], NULL);
        status = status ? status : cairn_patch_compose(made[1], made[2], &made[3], NULL);
        status = status ? status : cairn_patch_describe(made[1], &diff, NULL);
        (void)sweep_judge(&turns, status, NULL);
        cairn_diff_free(diff);
        for (size_t i = 0; i < 4; i++) {
            cairn_patch_free(made[i]);
        }
        assert_int_equal(heap.live, 0);
    }
}

static cairn_world *world_on(test_heap *heap, const char *code) {
    cairn_world_desc desc = CAIRN_DESC(cairn_world_desc, .allocator = test_heap_allocator(heap));
    cairn_world *world;
    cairn_error error;
    assert_ok(cairn_world_new(&desc, &world, &error), &error);
    run_script(world, code);
    return world;
}

static void applying_is_all_or_nothing_when_memory_runs_out(void **state) {
    fixture *test = *state;
    const cairn_patch *patch = patch_of_scripts(test, earlier, later);
    test_heap heap = {0};
    for (sweep turns = SWEEP_OF(&heap); !turns.is_over;) {
        cairn_world *world = world_on(&heap, earlier);
        run_script(world, "old { T }");
        cairn_cid before = root_of(world, NULL);
        bool passed = sweep_try(&turns, try_apply(test, world, patch, true), NULL);
        assert_int_equal(same_root(root_of(world, NULL), before), !passed);
        cairn_world_free(world);
        assert_int_equal(heap.live, 0);
    }
}

static void a_failed_change_of_layout_gives_the_values_back(void **state) {
    fixture *test = *state;
    static const char narrow[] = "struct P(x: i8)\na { P: {1} }\nb { P: {2} }";
    const cairn_patch *patch =
        patch_of_scripts(test, narrow, "struct P(x: i64, y: string)\na { P: {1, \"y\"} }");
    test_heap heap = {0};
    for (sweep turns = SWEEP_OF(&heap, .is_brief = true); !turns.is_over;) {
        cairn_world *world = world_on(&heap, narrow);
        bool passed = sweep_try(&turns, try_apply(test, world, patch, false), NULL);
        assert_same_root(root_of(world, NULL),
                         passed ? cairn_patch_after(patch) : cairn_patch_before(patch));
        cairn_world_free(world);
        assert_int_equal(heap.live, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(what_fits_is_applied_and_the_rest_is_reported),
        FIXTURE_TEST(what_fits_a_random_world_leaves_a_sound_one),
        FIXTURE_TEST(the_bytes_are_those_of_the_golden_file),
        FIXTURE_TEST(mutated_bytes_are_refused_or_harmless),
        FIXTURE_TEST(local_entities_go_with_a_deleted_parent),
        FIXTURE_TEST(a_registered_type_keeps_its_layout),
        FIXTURE_TEST(a_registered_type_outlives_its_singleton),
        FIXTURE_TEST(patches_that_do_not_meet_are_not_composed),
        FIXTURE_TEST(a_failed_change_of_layout_gives_the_values_back),
        FIXTURE_TEST(making_survives_a_lack_of_memory),
        FIXTURE_TEST(applying_is_all_or_nothing_when_memory_runs_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
