/* What scripts mean, mostly checked against plainer scripts that must mean the same. */
#include "scripts.h"
#include "support/sweep.h"

#include "script/tree.h"

#include <stdlib.h>
#include <string.h>

#define V "struct V(x: i32, y: i32)\n"

static void spellings_of_the_same_world_have_one_root(void **state) {
    (void)state;
    static const char *const twins[][2] = {
        {"struct P(x: f32, v: {i32, count: 2})", "struct P {\n x = f32\n v = i32, 2\n}"},
        {V "struct W : V (z: u8)", V "struct W(x: i32, y: i32, z: u8)"},
        {"enum E(A, B: 5, C)", "enum E { A {}; B { (constant, i32): {5} }; constant C(6) }"},
        {"bitmask M(A, B, C)\ne { M: A | C }", "bitmask M { A, B, C }\ne { M: 5 }"},
        {"const a: f32 = 1\ne { f32: a }", "const a = f32: 1\ne { f32: {$a} }"},
        {V "V a(1, 2)\nwith V { b = 3\n}", V "a { V: {1, 2} }\nb { V: {3, 0} }"},
        {V "a { V: {1, 2}; V: {y += 3} }\nb { V: {1, 2}; V: {7} }", V "V a(1, 5)\nV b(7, 0)"},
        {V "const v = V: {1, 2}\na { V: v.yx * 2 }\nb { V: {a[V].y} }", V "V a(4, 2)\nV b(2)"},
        {"T {}\nwith T { a.b { c {} } }", "T {}\na { b { T; c { T } } }"},
        {"m { T {} }\nusing m\ne { T }", "m.T {}\ne { m.T }"},
        {"(IsA, a) { (IsA, b) { c {} } }", "a {}\nb : a {}\nc : b {}"},
        {"R { OneOf; a {} }\na {}\ne { (R, a) }", "R { OneOf; a {} }\na {}\ne { (R, R.a) }"},
        {"struct Q {}\ne { (With, Q) }\nQ { member x(u8) }", "struct Q(x: u8)\ne { (With, Q) }"},
        {V "const v = V: {1, 2}\na { $v }\ntemplate T { prop p = V: {3}; k { $p } }\nT t",
         V "V a(1, 2)\ntemplate T { prop p = V: {3}; k { V: p } }\nT t"},
        {"prefab p\na : p\nb { _ : p }\nc : p, a",
         "prefab p\na : p {}\nb { _ : p {} }\nc : p, a {}"},
        {"prefab p\na : p\n{ k {} }", "prefab p\na : p { k {} }"},
        {"x.y {}\nconst s: \"k.j\"\nconst e: x.y\na { $s {}; $e {} }\nfor i in 3..4 { $i {} }",
         "x.y {}\na { k.j {}; x.y {} }\n\"3\" {}"},
        {"const e: new {}\na { $e { j {} }; \"$e\" { k {} } }", "{ j {}; k {} }\na {}"},
        {"T {}\nconst e = entity: 0\nif e && e.has(T) { a {} }\nif !e && T { b {} }", "T {}\nb {}"},
        {"const l = [1, 2, 0.5]\nfor (i, v) in l { \"e$i\" { f64: v } }",
         "e0 { f64: 1 }\ne1 { f64: 2 }\ne2 { f64: 0.5 }"},
        {"A {}\nconst n = [\"a\", \"b\"]\ntemplate T { string: n[1]; const t = [A]; entity: t[0] "
         "}\nT t",
         "A {}\ntemplate T { string: \"b\"; entity: A }\nT t"},
        {"enum E(A, B)\nbitmask M(R, W)\ne { E: \"B\"; M: \"R|W\" }",
         "enum E(A, B)\nbitmask M(R, W)\ne { E: B; M: R | W }"},
        {"R {}\ntemplate T { this {}; (R, this) { k {} } }\nT a",
         "R {}\ntemplate T {}\nT a { \"this\" {}; k { (R, a) } }"},
        {"A {}\nm { template T { A }; A {} }\nm.T a",
         "A {}\nm { template T {}; A {} }\nm.T a { A }"},
        {"const r = flecs.script.math.Rng: {}\ntemplate T { prop h: r.u(99); u64: r.u(99) }\nT a",
         "const r = flecs.script.math.Rng: {}\ntemplate T { prop h: r.u(99) }\nconst n: r.u(99)\nT "
         "a { u64: n }"},
        {"prefab p { slot s }", "p { Prefab; s { (SlotOf, p) } }"},
        {"map M(i32, u8)\ne { M: [1: 2, 3: 4, 1: 5] }", "map M(i32, u8)\ne { M: [3: 4, 1: 5] }"},
        {"if 1 > 2 { a {} } else if 2 == true { b {} } else { c {} }", "b {}"},
        {"@brief a b\ne { string: `x\ny` }",
         "\xef\xbb\xbf@brief a b \t\r\ne\t{ string: `x \r\ny` } \r"},
        {"@brief a\ne { string: `x\ny` } // c\nf {}", "@brief a\re { string: `x\ry` } // c\rf {}"},
    };
    for (size_t i = 0; i < CAIRN_COUNT(twins); i++) {
        if (!same_root(twins[i][0], twins[i][1])) {
            fail_msg("differs from its twin: %s", twins[i][0]);
        }
    }
    assert_false(same_root(V "V a(1, 2)", V "V a(2, 1)"));
}

/* The expected values are those that Flecs 4.1.6 gives. */
static void arithmetic_has_the_types_of_flecs(void **state) {
    (void)state;
    static const struct {
        const char *code;
        double value;
    } cases[] = {
        {"e { f64: 2 + 3 * 4 - (1 << 2 + 1) + 7 / 2 }", 9.5},
        {"const a = u8: 200\ne { f64: a + a }", 144},
        {"const a = i8: 100\nconst b: a + 100\ne { f64: b }", -56},
        {"const a = f32: 0.1\ne { f64: a * 3 }", 0.30000000447034836},
        {"const a = f32: 0.1\ne { f64: a / 3 }", 0.03333333507180214},
        {"const j = i8: 100\nconst l: 3\ne { f64: (l + 100) * (-j * 100) }", -1030000},
        {"const a = f32: 0.1\nconst b = i32: 2000000011\ne { f64: (b * 2.5) * (a * 3) }",
         1500000067.854645},
        {"m { export const a = u8: -7 % 3 + 2 }\ne { f64: m.a }", 1},
    };
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        cairn_world *world = world_of(cases[i].code);
        assert_memory_equal(
            cairn_get(world, cairn_lookup(world, "e"), cairn_lookup(world, "flecs.meta.f64")),
            &cases[i].value, sizeof(double));
        cairn_world_free(world);
    }
}

static void a_later_script_can_give_a_member_a_merge_rule(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *world = world_of("struct Title(text: string)\nText {}\na { Title: {\"x\"} }");
    assert_ok(run_script(world, "Title { text { (Merge, Text) } }", &error), &error);
    assert_ok(run_script(world, "struct Title(text: string)", &error), &error);
    const cairn_layout *layout = cairn_type_layout(world, cairn_lookup(world, "Title"));
    assert_int_equal(layout->members[0].merge, CAIRN_MERGE_TEXT);
    cairn_world_free(world);
}

static void errors_name_their_place_and_change_nothing(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"Bob {}\r\na {\r\n (V, bob) }", "t:3:6: unresolved identifier 'bob'; did you mean 'Bob'?"},
        {"\"\xc3\xa9\" { V: {z: 1} }", "t:1:11: unknown member 'z'"},
        {"a { V: {1, 2, 3} }", "t:1:15: too many values"},
        {"a { u8: 256 }", "t:1:9: the value 256 is out of range for u8"},
        {"a { f32: 1 / 0 }", "division by zero"},
        {"a { bool: 0.5 == 1 }", "floats cannot be compared"},
        {"const a: 1\nconst a: 2", "t:2:1: the variable 'a' is declared twice"},
        {"struct flecs.core.DefaultChildComponent(component: u8)", "part of the language"},
        {"struct Q(a: Q)", "contains itself"},
        {"struct V(z: f32)", "cannot change"},
        {"struct Q(a: u8)\nconst q = Q: {}\nstruct Q(b: string)\ne { Q }",
         "while a variable has it"},
        {"a {\n b {}", "t:1:3: this '{' is never closed"},
        {"a {}\n}", "t:2:1: this '}' closes no scope"},
        {"a { string: \"x }", "t:1:13: this quote is never closed"},
        {"sync { V }", "t:1:8: 'sync' is built in"},
        {"a\xc2\xa0{}", "t:1:2: unexpected character '\xc2\xa0' (U+00A0)"},
        {"enum E(A)\na { E: \"B\" }", "t:2:8: E has no constant 'B'"},
        {"const v = V: {}\nconst l = [v]", "a list of V needs a type"},
        {"b {}\na { Targt: b }", "t:2:5: unresolved identifier 'Targt'"},
        {"a { - Tag }", "Flecs 3"},
        {"\xff\xfe", "UTF-16"},
        {"a {}\n// \xe9 ", "t:2:4: the byte 0xe9 is not valid UTF-8"},
        {"a { sync.Id: \"12\" }", "32 hexadecimal digits"},
    };
    cairn_world *world = world_of(V "a { V: {1, 2} }");
    cairn_cid before = root_of_world(world);
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        cairn_error error;
        assert_refused(run_script(world, cases[i][0], &error), &error, CAIRN_ERROR_SCRIPT,
                       cases[i][1]);
        cairn_cid after = root_of_world(world);
        assert_memory_equal(&before, &after, sizeof before);
    }
    cairn_world_free(world);
}

static void nesting_is_limited_but_chains_are_not(void **state) {
    (void)state;
    static const char *const deep[] = {"(", "-", "[", "{", "new { i32: ", "a[0]."};
    cairn_error error;
    cairn_world *world = world_of("");
    for (size_t i = 0; i < CAIRN_COUNT(deep); i++) {
        char *code = repeat("const a: ", deep[i], 20000, "a");
        assert_refused(run_script(world, code, &error), &error, CAIRN_ERROR_LIMIT, "nested");
        free(code);
    }
    cairn_world_free(world);
    char *sum = repeat("e { i32: 0", " + 1", 20000, " }");
    char *branches = repeat("", "if false {} else ", 20000, "{ e { i32: 20000 } }");
    assert_true(same_root(sum, branches));
    free(sum);
    free(branches);
}

static const char every_feature[] =
    V "enum E(A, B)\nvector S(string)\nmap M(i32, string)\nusing flecs.*\nconst v = V: {1, 2}\n"
      "export const k: \"k\"\nconst l = [k, k]\n@brief b\nprefab p { _ { S: [k, `b`] }; slot s }\n"
      "with V(v.y), (E, B) { _ : p { M: [1: \"a\"] } }\n"
      "n { sync.Id: \"000102030405060708090a0b0c0d0e0f\"; {}; {} }\n";

static void running_out_of_memory_changes_nothing(void **state) {
    (void)state;
    test_heap heap = {0};
    cairn_error error;
    cairn_world *world = NULL;
    assert_ok(
        cairn_world_new(&CAIRN_DESC(cairn_world_desc, .allocator = test_heap_allocator(&heap)),
                        &world, &error),
        &error);
    cairn_cid empty = root_of_world(world);
    for (sweep turns = SWEEP_OF(&heap);
         !sweep_try(&turns, run_script(world, every_feature, &error), &error);) {
        cairn_cid root = root_of_world(world);
        assert_memory_equal(&empty, &root, sizeof root);
    }
    cairn_world_free(world);
    assert_int_equal(heap.live, 0);
}

static void damaged_scripts_run_or_name_a_place(void **state) {
    (void)state;
    static const char marks[] = "{}()[]:,;=\"`'$.@\\#_ \n1-";
    uint64_t seed = 1;
    cairn_world *world = world_of("");
    for (size_t round = 0; round < 1500; round++) {
        char *code =
            repeat(every_feature, "fn f(a: u8) -> u8 { match a { 1: \"{a:*<4.1e}$b\" } }", 1, "");
        for (size_t i = 0; i < 2; i++) {
            code[random_below(&seed, strlen(code))] = marks[random_below(&seed, sizeof marks)];
            if (!*code) {
                break;
            }
        }
        cairn_error error;
        if (run_script(world, code, &error) == CAIRN_OK) {
            cairn_world_free(world);
            world = world_of("");
        } else {
            assert_true(error.line > 0 && error.column > 0 && error.message[0]);
        }
        free(code);
    }
    cairn_world_free(world);
}

static void public_scenes_with_templates_parse(void **state) {
    (void)state;
    static const char *const paths[] = {
        "flecs-script/bench/flecs-hub_explorer/scene.flecs",
        "flecs-script/public/flecs-hub_explorer/scene_2024_12_13.flecs",
        "flecs-script/public/SanderMertens_tower_defense/tree.flecs"};
    for (size_t i = 0; i < CAIRN_COUNT(paths); i++) {
        size_t size = 0;
        char *code = read_test_data(paths[i], &size);
        cairn_error error;
        cairn_source source = {paths[i], {(const uint8_t *)code, size}, &error};
        cairn_arena arena = {0};
        cairn_tree tree;
        assert_ok(cairn_tree_parse(&source, &arena, &tree), &error);
        assert_non_null(tree.statements);
        cairn_arena_free(&arena);
        free(code);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_of_the_same_world_have_one_root),
        cmocka_unit_test(arithmetic_has_the_types_of_flecs),
        cmocka_unit_test(a_later_script_can_give_a_member_a_merge_rule),
        cmocka_unit_test(errors_name_their_place_and_change_nothing),
        cmocka_unit_test(nesting_is_limited_but_chains_are_not),
        cmocka_unit_test(running_out_of_memory_changes_nothing),
        cmocka_unit_test(damaged_scripts_run_or_name_a_place),
        cmocka_unit_test(public_scenes_with_templates_parse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
