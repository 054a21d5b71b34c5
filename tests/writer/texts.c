/* What the text of a written script is, with the syntax that Cairn adds for it. */
#include "support/sweep.h"
#include "writer/round_trip.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ID "000102030405060708090a0b0c0d0e0f"

/* Takes the world. */
static void assert_written_as(cairn_world *world, const char *expected) {
    char *text = written(world, NULL);
    assert_memory_equal(text, CAIRN_SCRIPT_HEADING, strlen(CAIRN_SCRIPT_HEADING));
    assert_string_equal(strchr(text, '\n') + 2, expected);
    free(text);
    cairn_world_free(world);
}

static void assert_unchanged(const char *code) {
    assert_written_as(world_of_script(code), code);
}

static void types_come_first_then_prefabs_then_the_rest_by_name(void **state) {
    (void)state;
    assert_written_as(world_of_script("b {}\nstruct Z(x: f32)\nZ { Sparse }\nprefab y { _ { Z } }\n"
                                      "a : y { (b, b) }\n_ { Z: {2} }\n_ { Z: {1} }\n_ { Z: {1} }"),
                      "struct Z {\n  x = f32\n  Sparse\n}\n\n"
                      "prefab y {\n  _ {\n    Z: {x: 0}\n  }\n}\n\n"
                      "b {}\na : y {\n  (b, b)\n}\n\n"
                      "_ {\n  Z: {x: 1}\n}\n\n_ {\n  Z: {x: 1}\n}\n\n_ {\n  Z: {x: 2}\n}\n");
}

static void a_changed_value_changes_one_line(void **state) {
    (void)state;
    cairn_world *world =
        world_of_script("struct P(x: f32)\nprefab p { P: {1} }\na : p {}\nb { P }");
    char *before = written(world, NULL);
    assert_done(world, cairn_set(world, at_path(world, "p"), at_path(world, "P"), &(float){7},
                                 sizeof(float)));
    char *after = written(world, NULL);
    *strchr(before, '1') = '7';
    assert_string_equal(after, before);
    free(before);
    free(after);
    cairn_world_free(world);
}

static void a_name_that_would_find_another_entity_gets_its_root(void **state) {
    (void)state;
    assert_unchanged("Tag {}\nmap {}\nz {\n  #0.Tag\n  #0.map\n  Tag {}\n  \"if\" {}\n}\n");
}

static void ids_are_stated_only_where_they_do_not_derive(void **state) {
    (void)state;
    assert_unchanged("a {\n  sync.Id: \"" ID "\"\n  b {}\n  _ {}\n}\n");
    assert_unchanged("#" ID " {}\na {\n  (a, #" ID ")\n}\n");
    assert_unchanged("_ {\n  b {}\n  a {\n    (b, b)\n  }\n}\n");
}

static void an_ordered_family_goes_before_what_refers_into_it(void **state) {
    (void)state;
    assert_unchanged("o {\n  OrderedChildren\n  _ {}\n  z {}\n}\n\na {\n  o.z\n}\n");
}

static void an_instance_may_lack_what_its_prefab_would_give_it(void **state) {
    (void)state;
    cairn_world *world = world_of_script("prefab p { c {} }\nx : p {}\ny : p {}");
    assert_done(world, cairn_entity_delete(world, at_path(world, "y.c")));
    assert_written_as(world, "prefab p {\n  c {}\n}\n\nx : p {\n  c {}\n}\n\n"
                             "y {\n  sync.Literal {\n    (IsA, p)\n  }\n}\n");
    assert_unchanged("R {\n  Symmetric\n}\n\na {}\nb {\n  sync.Literal {\n    (R, a)\n  }\n}\n");
    assert_unchanged("T {}\na {\n  T\n  sync.Off {\n    T\n  }\n}\n");
}

static void a_definition_stays_outside_unless_it_was_content_before(void **state) {
    (void)state;
    const char *code = "T {\n  sync.Outside\n}\n\na {\n  T\n}\n";
    cairn_world *world = world_of_script("T {}\nunused {}");
    assert_done(world, cairn_world_end_prelude(world));
    run_script(world, code);
    assert_written_as(world, code);

    world = world_of_script("T {}");
    run_script(world, code);
    assert_written_as(world, "T {}\na {\n  T\n}\n");
}

static void assert_value_unchanged(const char *layout, const char *value) {
    char code[512];
    (void)snprintf(code, sizeof code, "T { sync.Layout: %s }\na { T: %s\n}", layout, value);
    cairn_world *world = world_of_script(code);
    char *text = written(world, NULL);
    (void)snprintf(code, sizeof code, "a {\n  T: %s\n}\n", value);
    assert_non_null(strstr(text, "a {\n"));
    assert_string_equal(strstr(text, "a {\n"), code);
    free(text);
    cairn_world_free(world);
}

#define VECTOR_OF(element) "{kind: \"vector\", element: " element "}"

static void values_have_their_shortest_exact_spellings(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {VECTOR_OF("f32"), "[0.1, -0.0, 1e-45, 3.4028235e+38, sync.NaN, -sync.Infinity]"},
        {VECTOR_OF("f64"), "[5e-324, 100000000000000000000.0, 0.30000000000000004]"},
        {VECTOR_OF("f16"), "[0.1, 65500, 6e-8]"},
        {VECTOR_OF("i64"), "[-9223372036854775808, 9223372036854775807]"},
        {VECTOR_OF("u64"), "[18446744073709551615]"},
        {VECTOR_OF("string"),
         "[\"\\$x \\{y} \\\"\\\\ \\r\\n\", \"\", sync.Null, sync.Hex(\"ff\")]"},
        {VECTOR_OF("id"), "[0, T, [IsA, T]]"},
        {VECTOR_OF("{kind: \"option\", element: u8}"), "[[], [7]]"},
        {"{kind: \"map\", key: string, element: bool}", "[\"\": true, sync.Null: false]"},
        {"{kind: \"vector\", element: u8, default: [1]}", "sync.Null"},
        {"{kind: \"union\", members: [{name: \"a b\", layout: u8}]}", "[\"a b\": 1]"},
        {"{kind: \"any\"}", "{k: [1, 1.0, T, {}, sync.Not(18446744073709551615)]}"},
        {"{kind: \"any\"}", "[sync.HexText(\"00\"): sync.Hex(\"\")]"},
        {"{kind: \"any\"}", "{{}}"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_value_unchanged(cases[i][0], cases[i][1]);
    }
}

static void bad_added_syntax_is_refused_with_its_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"sync.Outside", "between the braces of an entity"},
        {"a { sync.Literal }", "write 'sync.Literal { parts }'"},
        {"a { sync.Literal { b {} } }", "only the entity's parts"},
        {"a { sync.Off { f32: 1 } }", "a mark takes no value"},
        {"a { #" ID "\n}", "no entity has the id"},
        {"a { f32: sync.Null }", "sync.Null is no value"},
        {"a { string: sync.Hex(\"f\") }", "two hexadecimal digits"},
        {"a { string: sync.Hex(\"00\") }", "cannot hold the byte 00"},
        {"a { id: [a] }", "a pair is written"},
        {"a { sync.Layout: {kind: \"blub\"} }", "unknown kind 'blub'"},
        {"a { sync.Layout: {kind: \"vector\", element: a} }", "'a' is not a type"},
        {"struct a(x: f32)\na { sync.Layout: {kind: \"u8\"} }", "a different layout"},
        {"a { sync.Layout: {kind: \"blob\"}; a: \"x\" }", "a blob is written as"},
        {"a { sync.Layout: {kind: \"any\"}; a: {k: 1, k: 2} }", "key"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cairn_world *world = new_world();
        cairn_error error;
        assert_refused(
            cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .code = cases[i][0]), &error),
            &error, CAIRN_ERROR_SCRIPT, cases[i][1]);
        cairn_world_free(world);
    }
}

static void the_deepest_hierarchy_takes_short_lines(void **state) {
    (void)state;
    cairn_world *world = world_of_script("Link {}\nn {}");
    cairn_entity parent = at_path(world, "n");
    for (int depth = 2; depth <= CAIRN_MAX_HIERARCHY_DEPTH; depth++) {
        cairn_entity_desc desc =
            CAIRN_DESC(cairn_entity_desc, .parent = parent, .name = depth % 300 ? "n" : NULL);
        cairn_entity child = 0;
        assert_done(world, cairn_entity_new(world, &desc, &child));
        assert_done(world, cairn_add_pair(world, child, at_path(world, "Link"), parent));
        assert_done(world, cairn_add_pair(world, parent, at_path(world, "Link"), child));
        parent = child;
    }
    char *text = written(world, NULL);
    for (const char *line = text; *line; line += strcspn(line, "\n") + 1) {
        assert_true(strcspn(line, "\n") < 512);
    }
    free(text);
    cairn_world_free(world);
}

/* The scratch worlds take most of the requests, and have sweeps of their own. */
static void a_lack_of_memory_is_reported_and_leaks_nothing(void **state) {
    (void)state;
    test_heap heap = {0};
    cairn_world *world = world_of_script(
        "T { sync.Layout: {kind: \"any\"}; sync.Outside }\nprefab p { T: {k: p}; _ {} }\n"
        "a : p { OrderedChildren }\nb { sync.Literal { (IsA, p) } }\n_ { a }\n_ { #" ID " {} }");
    cairn_host host = *cairn_world_host(world);
    host.allocator = test_heap_allocator(&heap);
    for (sweep turns = SWEEP_OF(&heap, .is_slow = true); !turns.is_over;) {
        cairn_buffer script = {0};
        bool passed = sweep_try(&turns, cairn_script_write(&host, NULL, &script, NULL), NULL);
        assert_int_equal(passed, script.size != 0);
        assert_int_equal(heap.live, 0);
        cairn_buffer_free(&script);
    }
    cairn_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_come_first_then_prefabs_then_the_rest_by_name),
        cmocka_unit_test(a_changed_value_changes_one_line),
        cmocka_unit_test(a_name_that_would_find_another_entity_gets_its_root),
        cmocka_unit_test(ids_are_stated_only_where_they_do_not_derive),
        cmocka_unit_test(an_ordered_family_goes_before_what_refers_into_it),
        cmocka_unit_test(an_instance_may_lack_what_its_prefab_would_give_it),
        cmocka_unit_test(a_definition_stays_outside_unless_it_was_content_before),
        cmocka_unit_test(values_have_their_shortest_exact_spellings),
        cmocka_unit_test(bad_added_syntax_is_refused_with_its_cause),
        cmocka_unit_test(the_deepest_hierarchy_takes_short_lines),
        cmocka_unit_test(a_lack_of_memory_is_reported_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
