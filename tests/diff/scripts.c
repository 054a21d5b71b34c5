/* Differences between scripts, whose edits change derived ids. */
#include "diff/harness.h"

#include "base/buffer.h"

#include <stdio.h>

#define TYPES                                                                                      \
    "struct Position(x: f32, y: f32)\n"                                                            \
    "struct Aim(at: entity)\n"                                                                     \
    "Likes {}\nEnemy {}\n"

static void load(harness *test, const char *prelude, const char *code) {
    harness_new_world(test);
    harness_run(test, prelude);
    assert_done(test, cairn_world_end_prelude(test->world));
    harness_run(test, code);
    harness_take_root(test);
}

static const char *diff_scripts(harness *test, const char *before, const char *after) {
    load(test, TYPES, before);
    load(test, TYPES, after);
    test->desc.find_all_paths = true;
    return harness_spell(test);
}

#define assert_edit(state, before, after, expected)                                                \
    assert_string_equal(diff_scripts(*(state), before, after), expected)

static void an_edit_below_a_root_names_only_that_entity(void **state) {
    harness *test = *state;
    test->selection =
        CAIRN_DESC(cairn_selection, .roots = (const char *[]){"site"}, .root_count = 1);
    harness_run(test, "struct Title(text: string)\n"
                      "Title { text { (Merge, Text) } }\n"
                      "site {\n OrderedChildren\n intro { Title: {text: \"Hello\"} }\n}\n");
    harness_take_root(test);
    harness_run(test, "site { intro { Title: {text: \"Hi\"} } }");
    assert_changes(test, "changed site.intro\n  Title text: \"Hello\" > \"Hi\"\n");
}

static void tags_marks_bases_and_targets_are_fields(void **state) {
    assert_edit(state, "a {}\nb {}\ne { (Likes, a) }", "a {}\nb {}\ne { (Likes, b)\n Enemy }",
                "changed e\n  (Likes,*): \"a\" > \"b\"\n  Enemy: - > true\n");
    assert_edit(state, "a {}\nb {}\ne { (Likes, a) }", "a {}\nb {}\ne { (Likes, a)\n (Likes, b) }",
                "changed e\n  (Likes,b): - > true\n");
    assert_edit(state, "prefab P {}\ne {}", "prefab P {}\ne : P {}",
                "changed e\n  (flecs.core.IsA,P): - > true\n");
    assert_edit(state, "prefab P { Position: {1, 2} }",
                "prefab P { auto_override | Position: {1, 2} }",
                "changed P\n  auto_override|Position: - > true\n");
}

static void a_layout_change_that_keeps_the_values_is_reported_on_the_type(void **state) {
    assert_edit(state, "struct S(a: f32, b: i32)\ne { S: {0.1, 2} }",
                "struct S(a: f64, b: i32, c: u8)\ne { S: {0.1, 2} }",
                "changed S\n"
                "  layout members.a.layout.kind: \"f32\" > \"f64\"\n"
                "  layout members.c: - > {\"name\":\"c\",\"layout\":{\"kind\":\"u8\"}}\n");
    assert_edit(state, "struct S(a: i32, b: i32)\ne { S: {a: 1, b: 2} }",
                "struct S(b: i32, a: i32)\ne { S: {a: 1, b: 3} }",
                "changed S\n  layout members: [\"a\",\"b\"] > [\"b\",\"a\"]\n"
                "changed e\n  S b: 2 > 3\n");
    assert_edit(state, "struct S(a: i32)", "struct S(a: i32)\nS { a { (Merge, Counter) } }",
                "changed S\n  layout members.a.merge: - > \"Counter\"\n");
}

static void a_value_in_a_dropped_member_is_reported(void **state) {
    assert_edit(
        state, "struct S(a: i32, b: i32)\ne { S: {1, 2} }\nf { S: {1, 0} }",
        "struct S(a: i32)\ne { S: {1} }\nf { S: {1} }",
        "changed S\n  layout members.b: {\"name\":\"b\",\"layout\":{\"kind\":\"i32\"}} > -\n"
        "changed e\n  S b: 2 > -\n");
}

static void an_unselected_prefab_is_compared(void **state) {
    harness *test = *state;
    load(test, TYPES "prefab P { Position: {1, 2} }", "e { (Likes, Enemy)\n P }");
    load(test, TYPES "prefab P { Position: {1, 3}\n arm {} }", "e { (Likes, Enemy)\n P }");
    assert_string_equal(harness_spell(test), "changed P\n  Position y: 2 > 3\n"
                                             "added P.arm\n  flecs.core.Prefab: - > true\n");
}

static void an_edited_unnamed_entity_is_changed(void **state) {
    assert_edit(state, "{ Position: {1, 2} }\n{ Position: {3, 4} }",
                "{ Position: {1, 2} }\n{ Position: {3, 5} }", "changed #\n  Position y: 4 > 5\n");
    assert_edit(state, "{ Position: {1, 2} }", "{ Position: {3, 4} }",
                "changed #\n  Position x: 1 > 3\n  Position y: 2 > 4\n");
    assert_edit(state, "{ Position: {1, 2}\n arm { { Enemy } }\n { Position: {7, 8} } }",
                "{ Position: {1, 3}\n arm { { Enemy } }\n { Position: {7, 8} } }",
                "changed #\n  Position y: 2 > 3\n");
    assert_edit(state, "{ { arm { Position: {1, 2} } } }", "{ { arm { Position: {1, 3} } } }",
                "changed #.#.arm\n  Position y: 2 > 3\n");
}

static void unlike_or_doubtful_entities_are_removed_and_added(void **state) {
    assert_edit(state, "a { Enemy }", "b { Enemy }",
                "removed a\n  Enemy: true > -\nadded b\n  Enemy: - > true\n");
    assert_edit(state, "a { Position: {1, 2} }", "b { Position: {1, 2} }\nc { Position: {1, 2} }",
                "removed a\n  Position: {\"x\":1,\"y\":2} > -\n"
                "added b\n  Position: - > {\"x\":1,\"y\":2}\n"
                "added c\n  Position: - > {\"x\":1,\"y\":2}\n");
    harness *test = *state;
    diff_scripts(test, "{ Enemy }", "{ Position: {1, 2} }");
    assert_int_equal(cairn_diff_count(test->diff), 2);
}

static void a_slight_entity_is_known_by_its_name(void **state) {
    assert_edit(state, "a { x { Enemy } }\nb {}", "a {}\nb { x { Enemy } }",
                "moved b.x from a.x\n");
    assert_edit(state, "x {}\nb {}", "b { x {} }", "moved b.x from x\n");
    assert_edit(state, "a { x {} }", "b { x {}; y {}; z {} }",
                "removed a\nremoved a.x\nadded b\nadded b.x\nadded b.y\nadded b.z\n");
    assert_edit(state, "x {}\na {}\nb {}", "a { x {} }\nb { x {} }",
                "added a.x\nadded b.x\nremoved x\n");
}

static void a_renamed_or_moved_entity_is_known_by_its_content(void **state) {
    assert_edit(state, "a { Position: {1, 2} }", "b { Position: {1, 2} }", "renamed b from a\n");
    assert_edit(state, "a { x { Position: {1, 2} } }\nb {}", "a {}\nb { x { Position: {1, 2} } }",
                "moved b.x from a.x\n");
    assert_edit(state, "a { x { Position: {1, 2} }\n y { Enemy } }",
                "b { x { Position: {1, 3} }\n y { Enemy } }",
                "renamed b from a\nchanged b.x\n  Position y: 2 > 3\n");
}

#define SHIP(name)                                                                                 \
    name " {\n OrderedChildren\n hull { Aim: {" name "} }\n gun { (Likes, " name ".hull) }\n"      \
         " { Enemy }\n { Enemy }\n { Enemy }\n { Aim: {" name ".gun} }\n}\n"                       \
         "pilot { (Likes, " name ")\n Aim: {" name ".gun} }\n"                                     \
         "{ Aim: {" name ".hull} }\n"

static void ids_that_changed_with_a_rename_are_not_reported(void **state) {
    assert_edit(state, SHIP("ship"), SHIP("boat"), "renamed boat from ship\n");
    assert_edit(state, "struct A(v: i32)\ne { A: {1} }\n{ A: {2} }\n{ A: {3} }",
                "struct B(v: i32)\ne { B: {1} }\n{ B: {2} }\n{ B: {3} }", "renamed B from A\n");
}

static void a_replaced_id_alone_is_a_change(void **state) {
    harness *test = *state;
    load(test, TYPES, "a {}");
    cairn_id id = {{0xaa, [8] = 0xbb}};
    cairn_entity entity;
    harness_new_world(test);
    assert_done(test,
                cairn_entity_new(test->world, &CAIRN_DESC(cairn_entity_desc, .name = "a", .id = id),
                                 &entity));
    cairn_id derived = cairn_id_derive(NULL, cairn_text("a"), 0);
    char text[CAIRN_ID_TEXT_SIZE];
    char expected[128];
    snprintf(expected, sizeof expected,
             "changed a\n  id: \"%s\" > \"aa00000000000000bb00000000000000\"\n",
             cairn_id_format(&derived, text));
    assert_changes(test, expected);
}

enum {
    GRID = 60
};

/* Every `step`th cell is raised. No single value tells one cell from the others. */
static void load_grid(harness *test, const char *name, int step) {
    cairn_buffer code = {0};
    cairn_buffer_append_text(&code, name);
    cairn_buffer_append_text(&code, " {\n");
    for (int cell = 0; cell < GRID * GRID; cell++) {
        char line[64];
        snprintf(line, sizeof line, "{ Cell: {%d, %d, %d} }\n", cell % GRID, cell / GRID,
                 step && cell % step == 0);
        cairn_buffer_append_text(&code, line);
    }
    cairn_buffer_append_text(&code, "}\n");
    load(test, "struct Cell(x: i32, y: i32, z: i32)", cairn_buffer_terminate(&code));
    cairn_buffer_free(&code);
}

static void edits_among_many_like_siblings_are_each_one_change(void **state) {
    harness *test = *state;
    load_grid(test, "grid", 0);
    load_grid(test, "grid", GRID * GRID);
    assert_string_equal(harness_spell(test), "changed grid.#\n  Cell z: 0 > 1\n");
    assert_in_range(test->reads, 1, 60);
    load_grid(test, "board", GRID * GRID);
    assert_string_equal(harness_spell(test), "renamed board from grid\n");

    load_grid(test, "board", 1);
    assert_ok(harness_compare(test), &test->error);
    assert_int_equal(cairn_diff_count(test->diff), GRID * GRID - 1);
    for (size_t i = 0; i < GRID * GRID - 1; i++) {
        const cairn_difference *change = cairn_diff_at(test->diff, i);
        assert_int_equal(change->field_count, 1);
        assert_string_equal(change->fields[0].member, "z");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(an_edit_below_a_root_names_only_that_entity),
        HARNESS_TEST(tags_marks_bases_and_targets_are_fields),
        HARNESS_TEST(a_layout_change_that_keeps_the_values_is_reported_on_the_type),
        HARNESS_TEST(a_value_in_a_dropped_member_is_reported),
        HARNESS_TEST(an_unselected_prefab_is_compared),
        HARNESS_TEST(an_edited_unnamed_entity_is_changed),
        HARNESS_TEST(unlike_or_doubtful_entities_are_removed_and_added),
        HARNESS_TEST(a_slight_entity_is_known_by_its_name),
        HARNESS_TEST(a_renamed_or_moved_entity_is_known_by_its_content),
        HARNESS_TEST(ids_that_changed_with_a_rename_are_not_reported),
        HARNESS_TEST(a_replaced_id_alone_is_a_change),
        HARNESS_TEST(edits_among_many_like_siblings_are_each_one_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
