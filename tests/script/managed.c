/* Running a changed script again, against a fresh run of the new text. */
#include "scripts.h"
#include "support/sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

#define POINT "struct P(x: i32, y: i32)\n"

static cairn_status manage(cairn_world *world, const char *code, cairn_error *error) {
    return cairn_script_run(
        world, &CAIRN_DESC(cairn_script_desc, .name = "m", .code = code, .is_managed = true),
        error);
}

static void reload(cairn_world *world, const char *code) {
    cairn_error error;
    assert_ok(manage(world, code, &error), &error);
}

static cairn_world *managed_world(const char *code) {
    cairn_world *world = world_of("");
    reload(world, code);
    return world;
}

static size_t entity_count(cairn_world *world) {
    return cairn_world_host(world)->entities(world, NULL, 0);
}

static void assert_as_fresh(cairn_world *world, const char *code) {
    cairn_world *fresh = world_of(code);
    cairn_cid roots[] = {root_of_world(world), root_of_world(fresh)};
    if (memcmp(&roots[0], &roots[1], sizeof *roots) != 0 ||
        entity_count(world) != entity_count(fresh)) {
        fail_msg("the world differs from a fresh run of:\n%s", code);
    }
    cairn_world_free(fresh);
}

static size_t children_of(cairn_world *world, const char *path, cairn_entity children[8]) {
    return cairn_entity_children(world, cairn_lookup(world, path), children, 8);
}

static const char *const versions[] = {
    "",
    "a {}\nb { (a, a) }",
    POINT "a { P: {1, 2} }\nb { c { P: {x: 3} } }",
    POINT "a { P: {y: 5} }\nb { (ChildOf, a) }",
    "struct P(x: f64, y: f64, z: f64)\nstruct Line(from: P, to: P)\na { Line: {{1}, {2}} }",
    POINT
    "struct Line(from: P, to: P)\nstruct Q : P (z: i32)\na { Line: {{1}, {2}}; Q: {1, 2, 3} }",
    "P {}\na { P }\n_ { P }\n_ { P }\n_ { _ { b {} } }",
    POINT "P { Sparse; x { (Merge, Counter) } }\na { P: {1} }",
    "enum P(A, B: 5, C)\na { P: {C} }",
    "enum P(C, A)\na { (P, C) }",
    POINT "prefab b { P: {1}; slot c { P: {2} }\n_ { P: {3} } }\na : b {}\n_ : b {}",
    POINT "prefab b { auto_override | P; d {} }\na : b { d { P: {4} } }",
    POINT "template T {\nprop n: 2\nfor i in 0..n { _ { P: {i} } }\nc {}\n}\nT a(3)\nT b()",
    POINT "template T {\nprop n: 1\nmut m: 2\nc { P: {n, m} }\n}\nprefab b { T: {} }\na : b {}",
    "struct T(n: i64)\na { T: {1} }",
    POINT "fn b(n: i32) -> i32 { n + 1 }\nexport const c: 2\na { P: {b(c)} }",
    POINT "export const c: 3.5\nb { OrderedChildren; y {}; x {}; _ {} }",
    "b { OrderedChildren; x {}; _ {}; y {} }\nR { Symmetric }\na { (R, b) }",
    "module a.b\nc { sync.Id: \"000000000000000000000000000000aa\"; d {} }",
    "e { sync.Id: \"000000000000000000000000000000aa\"; d {} }\n@brief Hello\nb {}",
    "#000102030405060708090a0b0c0d0e0f { a {} }\nb { entity: #000102030405060708090a0b0c0d0e0f }",
    "b { #000102030405060708090a0b0c0d0e0f { i32: 1 } }",
};

static void any_version_after_any_other_is_a_fresh_run(void **state) {
    (void)state;
    for (size_t i = 0; i < CAIRN_COUNT(versions); i++) {
        cairn_world *world = world_of("");
        for (size_t k = 0; k < CAIRN_COUNT(versions); k++) {
            reload(world, versions[i]);
            reload(world, versions[k]);
            assert_as_fresh(world, versions[k]);
        }
        cairn_world_free(world);
    }
}

static void the_same_text_keeps_every_handle(void **state) {
    (void)state;
    for (size_t i = 0; i < CAIRN_COUNT(versions); i++) {
        cairn_world *world = managed_world(versions[i]);
        size_t count = entity_count(world);
        cairn_entity *entities = calloc(count, sizeof *entities);
        cairn_id *ids = calloc(count, sizeof *ids);
        cairn_world_host(world)->entities(world, entities, count);
        for (size_t k = 0; k < count; k++) {
            ids[k] = cairn_entity_id(world, entities[k]);
        }
        reload(world, versions[i]);
        for (size_t k = 0; k < count; k++) {
            cairn_id id = cairn_entity_id(world, entities[k]);
            assert_memory_equal(&id, &ids[k], sizeof id);
        }
        free(entities);
        free(ids);
        cairn_world_free(world);
    }
}

static void an_edited_unnamed_entity_keeps_its_handle(void **state) {
    (void)state;
    cairn_world *world = managed_world(
        POINT "T {}\ns { _ { P: {1, 2} }; _ { P: {3, 4} }; _ { c { P: {5, 6} } }; _ { T } }");
    cairn_entity old[8];
    cairn_entity now[8];
    cairn_entity old_child = 0;
    children_of(world, "s", old);
    cairn_entity_children(world, old[2], &old_child, 1);
    reload(
        world, POINT
        "T {}\ns { _ { c {P: {7, 7}} }; _ { P: {3, 9} }; _ { c { P: {5, 0} } }; _ { Disabled } }");
    assert_int_equal(children_of(world, "s", now), 4);
    assert_true(now[1] == old[1] && now[2] == old[2]);
    assert_true(cairn_entity_parent(world, old_child) == now[2]);
    assert_false(cairn_entity_is_alive(world, old[3]));
    assert_int_equal(((const int32_t *)cairn_get(world, old[1], cairn_lookup(world, "P")))[1], 9);
    cairn_world_free(world);
}

static void many_edits_at_once_pair_in_order(void **state) {
    (void)state;
    cairn_world *world = managed_world(POINT "s { for i in 0..3000 { _ { P: {i % 2, 0} } } }");
    cairn_entity old[8];
    cairn_entity now[8];
    children_of(world, "s", old);
    reload(world, POINT "s { for i in 0..3000 { _ { P: {5, 1} } } }");
    assert_int_equal(children_of(world, "s", now), 3000);
    assert_memory_equal(old, now, sizeof old);
    cairn_world_free(world);
}

static void a_stated_id_keeps_the_handle_through_a_rename(void **state) {
    (void)state;
    cairn_world *world = managed_world(versions[18]);
    cairn_entity child = cairn_lookup(world, "a.b.c.d");
    reload(world, versions[19]);
    assert_true(child && cairn_lookup(world, "e.d") == child);
    cairn_world_free(world);
}

static void what_others_added_stays(void **state) {
    (void)state;
    const char *first = "Mine {}\nTheirs {}\nshared { Theirs }\n";
    const char *later =
        "a { Theirs; P: {1}; guest {} }\nb { c { guest {} } }\nfan { (Theirs, a) }\n";
    cairn_error error;
    cairn_world *world = world_of(first);
    reload(world, POINT "a { Mine; OrderedChildren; x {} }\nb { Mine; c {}; d {} }\n"
                        "shared { Mine; Theirs; e {} }");
    assert_ok(run_script(world, later, &error), &error);
    reload(world, POINT "a { OrderedChildren; y {} }\nz { (Mine, a.guest) }");

    char expected[512];
    (void)snprintf(expected, sizeof expected, "%s" POINT "a { OrderedChildren; y {} }\n%s%s", first,
                   later, "z { (Mine, a.guest) }");
    assert_as_fresh(world, expected);
    assert_int_equal(cairn_entity_delete(world, cairn_lookup(world, "b.c.guest")), CAIRN_OK);
    reload(world, POINT "a {}");
    assert_false(cairn_lookup(world, "b"));
    cairn_world_free(world);
}

static void children_from_a_prop_that_the_program_set_go_too(void **state) {
    (void)state;
    cairn_world *world = managed_world(versions[12]);
    int64_t count = 5;
    cairn_entity children[8];
    assert_int_equal(
        cairn_set(world, cairn_lookup(world, "a"), cairn_lookup(world, "T"), &count, sizeof count),
        CAIRN_OK);
    assert_int_equal(children_of(world, "a", children), 6);
    reload(world, "b {}");
    assert_as_fresh(world, "b {}");
    cairn_world_free(world);
}

static void a_failure_leaves_the_world_as_it_was(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *world = managed_world(POINT "a { P: {1} }\nb {}");
    cairn_entity a = cairn_lookup(world, "a");
    assert_ok(run_script(world, "c { P: {2} }", &error), &error);
    assert_refused(manage(world, POINT "a { b }", &error), &error, CAIRN_ERROR_SCRIPT, "'b'");
    assert_refused(manage(world, "struct P(x: f32)", &error), &error, CAIRN_ERROR_SCRIPT,
                   "'P' cannot change while 'c' has it");
    assert_refused(manage(world, "", &error), &error, CAIRN_ERROR_SCRIPT, "'P' cannot go");
    assert_as_fresh(world, POINT "a { P: {1} }\nb {}\nc { P: {2} }");
    reload(world, POINT "a {}");
    assert_as_fresh(world, POINT "a {}\nc { P: {2} }");
    assert_true(cairn_lookup(world, "a") == a);
    cairn_world_free(world);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    test_heap heap = {0};
    cairn_error error;
    cairn_world *world = NULL;
    assert_ok(
        cairn_world_new(&CAIRN_DESC(cairn_world_desc, .allocator = test_heap_allocator(&heap)),
                        &world, &error),
        &error);
    const char *const steps[] = {versions[10], versions[12], versions[4]};
    for (size_t i = 0; i < CAIRN_COUNT(steps); i++) {
        cairn_cid before = root_of_world(world);
        for (sweep turns = SWEEP_OF(&heap);
             !sweep_try(&turns, manage(world, steps[i], &error), &error);) {
            cairn_cid after = root_of_world(world);
            assert_memory_equal(&before, &after, sizeof before);
        }
        assert_as_fresh(world, steps[i]);
    }
    cairn_world_free(world);
    assert_int_equal(heap.live, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_version_after_any_other_is_a_fresh_run),
        cmocka_unit_test(the_same_text_keeps_every_handle),
        cmocka_unit_test(an_edited_unnamed_entity_keeps_its_handle),
        cmocka_unit_test(many_edits_at_once_pair_in_order),
        cmocka_unit_test(a_stated_id_keeps_the_handle_through_a_rename),
        cmocka_unit_test(what_others_added_stays),
        cmocka_unit_test(children_from_a_prop_that_the_program_set_go_too),
        cmocka_unit_test(a_failure_leaves_the_world_as_it_was),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
