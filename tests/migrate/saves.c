/* Saves of scripts: once migrated, each has the root of a script that says the new values. */
#include "fixture.h"
#include "support/sweep.h"

#include <stdio.h>
#include <string.h>

typedef struct story {
    const char *old_types;
    const char *old_scene;
    const char *rules;
    const char *new_types;
    const char *new_scene; /* Or, for a refusal, words of the error. */
    const char *dropped;
} story;

static void tell(story told) {
    cairn_world *old = world_of(told.old_types, told.old_scene, NULL);
    cairn_world *migrated = world_of(told.new_types, "", NULL);
    cairn_world *again = world_of(told.new_types, "", NULL);
    cairn_world *expected = world_of(told.new_types, told.new_scene, NULL);
    rule_set rules;
    cairn_error error;
    rule_set_open(&rules, told.rules, CAIRN_UNKNOWN_KEEP);
    assert_ok(carry_over(old, migrated, told.rules[0] ? rules.migrations : NULL, &error), &error);
    assert_same_root(migrated, root_of(expected));
    assert_ok(carry_over(migrated, again, rules.migrations, &error), &error);
    assert_same_root(again, root_of(expected));
    assert_string_equal(rules.dropped, told.dropped ? told.dropped : "");
    cairn_migrations_free(rules.migrations);
    cairn_world_free(expected);
    cairn_world_free(again);
    cairn_world_free(migrated);
    cairn_world_free(old);
}

static void refuse(story told, cairn_status status, cairn_unknown_types unknown_types) {
    cairn_world *old = world_of(told.old_types, told.old_scene, NULL);
    cairn_world *world = world_of(told.new_types, "", NULL);
    cairn_cid before = root_of(world);
    rule_set rules;
    cairn_error error;
    rule_set_open(&rules, told.rules, unknown_types);
    assert_refused(carry_over(old, world, rules.migrations, &error), &error, status,
                   told.new_scene);
    assert_same_root(world, before);
    assert_string_equal(rules.dropped, "");
    cairn_migrations_free(rules.migrations);
    cairn_world_free(world);
    cairn_world_free(old);
}

#define TELL(...) tell((story){.old_types = __VA_ARGS__})
#define REFUSE(...)                                                                                \
    refuse((story){.old_types = __VA_ARGS__}, CAIRN_ERROR_LAYOUT, CAIRN_UNKNOWN_KEEP)

static void safe_changes_need_no_rules(void **state) {
    (void)state;
    TELL("struct P(x: f32, n: u8)", "a { P: {0.5, 200} }", "",
         "struct P(n: i16, z: string, x: f64)", "a { P: {n: 200, x: 0.5} }");
    TELL("enum E { A, B }\nbitmask M(R, W)\nstruct P(e: E, m: M)", "a { P: {B, R|W} }", "",
         "enum E { C, B, A }\nbitmask M(X, W, R)\nstruct P(e: E, m: M)", "a { P: {B, R|W} }");
    TELL("array A(i8, 2)\nstruct P(a: A, b: A)", "a { P: {[1, 2], [3, 4]} }", "",
         "array A(i32, 3)\nvector V(i64)\nstruct P(a: A, b: V)", "a { P: {[1, 2, 0], [3, 4]} }");
    TELL("Boss {}", "a { Boss }", "", "struct Boss(level: i32)", "a { Boss: {0} }");
}

static void narrowed_members_load_if_every_value_fits(void **state) {
    (void)state;
    TELL("struct P(n: i32, x: f64)", "a { P: {255, 0.25} }", "", "struct P(n: u8, x: f32)",
         "a { P: {255, 0.25} }");
    REFUSE("struct P(n: i32)", "a { P: {1} }\nb { c { P: {-1} } }", "", "struct P(n: u8)",
           "entity b.c, component P, member n: -1 is out of range for u8");
    REFUSE("struct P(x: f64)", "a { P: {0.1} }", "", "struct P(x: f32)",
           "member x: f32 cannot hold 0.1 exactly");
    REFUSE("array A(i8, 2)\nstruct P(a: A)", "a { P: {[1, 2]} }", "",
           "array A(i8, 1)\nstruct P(a: A)", "member a[1]: there is room for only 1 of the 2");
    TELL("array A(i8, 2)\nstruct P(a: A)", "a { P: {[1, 0]} }", "",
         "array A(i8, 1)\nstruct P(a: A)", "a { P: {[1]} }");
}

static void a_missing_rule_is_shown(void **state) {
    (void)state;
    REFUSE("struct H(hp: i32)", "a { H: {1} }", "", "struct H(points: i32)",
           "`H: rename hp to points` or `H: drop hp`");
    REFUSE("struct H(n: i32)", "a { H: {1} }", "", "struct H(n: string)",
           "`H: convert n from i32 to string`");
    REFUSE("enum E { A, Grey }\nstruct H(e: E)", "a { H: {A} }", "",
           "enum E { A, Gray }\nstruct H(e: E)", "`E: rename Grey to Gray`");
    REFUSE("struct H(to: i32)", "a { H: {1} }", "", "struct H(s: string)", "`H: drop \"to\"`");
    REFUSE("struct H(n: i32)", "a { H: {1} }", "", "struct H(n: i32)\nH { (Sync, Ephemeral) }",
           "`H: drop`");
}

static void slips_in_rules_are_pointed_at(void **state) {
    (void)state;
    static const char old[] = "struct Health(amount: i32)";
    static const char scene[] = "a { Health: {1} }";
    static const char types[] = "struct Health(points: i32)";
    REFUSE(old, scene, "\nHealth: rename amuont to points", types, "rules:2:16");
    REFUSE(old, scene, "Helth: rename amount to points", types, "did you mean 'Health'?");
    REFUSE(old, scene, "Health: rename amount to pionts", types, "did you mean 'points'?");
    REFUSE(old, scene, "Health: drop amount\nHealth: default pints = 1", types, "rules:2:17");
    refuse((story){old, scene, "Health: rename to Vitalty", "struct Vitality(amount: i32)",
                   "did you mean 'Vitality'?", NULL},
           CAIRN_ERROR_NOT_FOUND, CAIRN_UNKNOWN_KEEP);
}

static void members_are_converted(void **state) {
    (void)state;
    TELL("struct P(a: f32, b: string, c: i32, d: f32, e: bool)",
         "x { P: {2.5, \"-12\", 7, 0.1, true} }",
         "P: convert a from f32 to i8\nP: convert b from string to f32\nP: convert c from i32 to "
         "string\n"
         "P: convert d from f32 to string\nP: convert e from bool to u8",
         "struct P(a: i8, b: f32, c: string, d: string, e: u8)",
         "x { P: {3, -12, \"7\", \"0.1\", 1} }");
    TELL("enum E { A, B }\nstruct P(a: E, b: E, c: string, d: i32)", "x { P: {B, B, \"B\", 1} }",
         "P: convert a from enum to string\nP: convert b from enum to i32\n"
         "P: convert c from string to enum\nP: convert d from i32 to enum",
         "enum E { A, B }\nstruct P(a: string, b: i32, c: E, d: E)", "x { P: {\"B\", 1, B, B} }");
    TELL("vector V(i32)\nstruct P(a: i32, b: V, c: V)", "x { P: {1, [2], [3, 4]} }",
         "P: convert a from i32 to vector\nP: convert b from vector to i64\nP: convert c from i32 "
         "to string",
         "vector V(i32)\nvector S(string)\nstruct P(a: V, b: i64, c: S)",
         "x { P: {[1], 2, [\"3\", \"4\"]} }");
    TELL("struct P(f: i32)", "x { P: {100} }", "P: scale f by 9/5 plus 32 if f is i32",
         "struct P(f: f32)", "x { P: {212} }");
    TELL("map M(i32, i32)\nstruct P(m: M)", "x { P: {[2: 1, 10: 2, 100: 3]} }",
         "P: convert m from map to map if lacks n\n", "map M(i64, f64)\nstruct P(m: M, n: u8)",
         "x { P: {[2: 1, 10: 2, 100: 3]} }");
    REFUSE("struct P(b: string)", "x { P: {\"12 kg\"} }", "P: convert b to i32", "struct P(b: i32)",
           "entity x, component P, member b: '12 kg' is not a number");
}

static void defaults_fill_what_a_save_lacks(void **state) {
    (void)state;
    static const char rules[] =
        "P: default v = {y: 2.5}\nP: default e = B\nP: default s = \"a \\\"b\"\n"
        "P: default big = 18446744073709551615\nP: default l = [1, -2]";
    TELL("struct P(s: string)", "x { P: {\"own\"} }", rules,
         "enum E { A, B }\nstruct V(x: f32, y: f32)\nvector L(i8)\nstruct P(s: string, v: V, e: E, "
         "big: u64, l: L)",
         "x { P: {\"own\", {0, 2.5}, B, 18446744073709551615, [1, -2]} }");
    REFUSE("struct P(a: u8)", "x { P: {1} }", "P: default n = 1.5", "struct P(a: u8, n: u8)",
           "member n: 1.5 is not a whole number");
}

static void rules_chain_from_every_version(void **state) {
    (void)state;
    static const char rules[] =
        "M: scale grams by 1/1000\nM: rename grams to kilos\nM: default most = 9\n"
        "M: rename to Mass\nMass: rename most to limit\n"
        "Mass: scale kilos by 1/1000\nMass: rename kilos to tonnes\n";
    static const char types[] = "struct Mass(tonnes: f32, limit: i32, extra: u8)";
    TELL("struct M(grams: i32)", "a { M: {2500000} }", rules, types, "a { Mass: {2.5, 9} }");
    TELL("struct M(kilos: f32, most: i32)", "a { M: {2500, 3} }", rules, types,
         "a { Mass: {2.5, 3} }");
    TELL("struct Mass(tonnes: f32, limit: i32)", "a { Mass: {2.5, 3} }", rules, types,
         "a { Mass: {2.5, 3} }");
}

static void a_rule_that_could_apply_twice_is_refused(void **state) {
    (void)state;
    static const char scene[] = "a { S: {3} }";
    REFUSE("struct S(v: i32)", scene, "S: scale v by 2", "struct S(v: f64)",
           "end it with `if v is i32`");
    REFUSE("struct S(v: i32)", scene, "S: scale v by 2", "struct S(v: i32, w: i32)",
           "`if lacks w`");
    REFUSE("struct S(v: i32)", scene, "S: scale v by 2", "struct S(v: i32)", "could apply twice");
    TELL("struct S(v: i32)", scene, "S: scale v by 2 if lacks w", "struct S(v: i32, w: i32)",
         "a { S: {6} }");
}

static void a_layout_condition_tells_swapped_members_apart(void **state) {
    (void)state;
    static const char old_types[] = "struct S(a: i32, b: i32)";
    cairn_world *old = world_of(old_types, "", NULL);
    cairn_cid cid;
    cairn_error error;
    char text[CAIRN_CID_TEXT_SIZE];
    char rules[512];
    assert_ok(cairn_layout_hash(cairn_type_layout(old, cairn_lookup(old, "S")), NULL, &cid, &error),
              &error);
    cairn_cid_format(&cid, text);
    (void)snprintf(
        rules, sizeof rules,
        "S: rename a to t if layout %s\nS: rename b to a if layout %.14s\nS: rename t to b", text,
        text);
    TELL(old_types, "x { S: {a: 1, b: 2} }", rules, "struct S(b: i32, a: i32)",
         "x { S: {a: 2, b: 1} }");
    cairn_world_free(old);
}

static void what_is_dropped_is_reported(void **state) {
    (void)state;
    spare_calls(true);
    TELL("enum E { A, B }\nstruct H(n: i32, s: string, e: E)\nstruct D(n: i32)\nOld {}",
         "a {\nH: {1, \"x\", B}\nD: {1}\nOld\n}\nb {\nH: {2, \"y\", A}\n(D, a): {2}\n}",
         "H: drop s\nE: drop B\nD: drop\nOld: drop", "enum E(A)\nstruct H(n: i32, e: E)",
         "a { H: {1, A} }\nb { H: {2, A} }", "H.s 2; E.B 1; D 2; Old 1; ");
    spare_calls(false);
}

static void a_renamed_type_is_followed_everywhere(void **state) {
    (void)state;
    TELL("",
         "struct V(x: f32)\nV {\n@brief Along\nx {}\n}\nenum E(Grey)\nFoe {}\nstruct L(to: "
         "entity)\n"
         "map M(entity, i32)\nprefab P {\nauto_override | V\nV: {1}\n}\n$ { V: {2} }\n"
         "a {\nFoe\n(E, Grey)\n(V, P): {3}\n(Foe, V)\nL: {V.x}\nM: [V: 1, Foe: 2, P: 3, L: 4]\n}",
         "V: rename x to u\nV: rename to W\nE: rename Grey to Gray\nFoe: rename to Enemy",
         "struct W(u: f32)\nenum E(Gray)",
         "struct W(u: f32)\nW {\n@brief Along\nu {}\n}\nenum E(Gray)\nEnemy {}\nstruct L(to: "
         "entity)\n"
         "map M(entity, i32)\nprefab P {\nauto_override | W\nW: {1}\n}\n$ { W: {2} }\n"
         "a {\nEnemy\n(E, Gray)\n(W, P): {3}\n(Enemy, W)\nL: {W.u}\nM: [W: 1, Enemy: 2, P: 3, L: "
         "4]\n}");
    TELL("old {\nstruct V(x: f32)\nTag {}\n}", "a {\nold.V: {1}\nold.Tag\n}",
         "old: rename to game.core\ngame.core.V: rename x to u",
         "game { core {\nstruct V(u: f32)\nTag {}\n} }", "a {\ngame.core.V: {1}\ngame.core.Tag\n}");
}

static void prefabs_and_orders_survive(void **state) {
    (void)state;
    static const char scene[] = "list {\nOrderedChildren\nz : P {}\n_ { H: {3} }\nm {}\n}";
    TELL("struct H(n: i8)\nprefab P {\nOrderedChildren\nb { H: {1} }\na { H: {2} }\n}", scene, "",
         "struct H(n: i64)\nprefab P {\nOrderedChildren\nb { H: {1} }\na { H: {2} }\n}", scene);
}

static void a_type_is_split(void **state) {
    (void)state;
    TELL("struct V(x: f32)\nstruct B(at: V, vx: f32, m: i32)",
         "$ { B: {{1}, 2, 3} }\na { B: {{4}, 5, 6} }\nb { (B, a): {{7}, 8, 9} }",
         "V: rename x to u\nB: split at to V\nB: split vx as x into S\nS: rename x to speed",
         "struct V(u: f32)\nstruct S(speed: f64)\nstruct B(m: i32)",
         "$ {\nV: {1}\nS: {2}\nB: {3}\n}\na {\nV: {4}\nS: {5}\nB: {6}\n}\n"
         "b {\n(V, a): {7}\n(S, a): {8}\n(B, a): {9}\n}");
    TELL("struct B(x: f32, m: i32)", "a { B: {1, 2} }", "B: split x into X\nB: split m into M",
         "struct X(x: f32)\nstruct M(m: i32)", "a {\nX: {1}\nM: {2}\n}");
    refuse((story){"struct B(x: f32)\nstruct X(x: f32)", "a {\nB: {1}\nX: {2}\n}", "B: rename to X",
                   "struct X(x: f32)",
                   "entity a: the rules would give it two different values of 'X'", NULL},
           CAIRN_ERROR_EXISTS, CAIRN_UNKNOWN_KEEP);
    REFUSE("struct B(x: f32, m: i32)\nstruct O(b: B)", "a { O: {{1, 2}} }", "B: split x into X",
           "struct X(x: f32)\nstruct B(m: i32)\nstruct O(b: B)", "inside another cannot be split");
}

static void unknown_types_are_kept_refused_or_dropped(void **state) {
    (void)state;
    static const char old_types[] = "struct V(x: i8)\nstruct Mod(v: V, s: string)";
    static const char scene[] = "a {\nMod: {{1}, \"kept\"}\nV: {2}\n}";
    static const char types[] = "struct V(x: i32, y: i32)";
    cairn_world *old = world_of(old_types, scene, NULL);
    cairn_world *expected[] = {
        world_of("struct V(x: i32, y: i32)\nstruct Mod(v: V, s: string)", scene, NULL),
        world_of(types, "a { V: {2} }", NULL)};
    for (size_t drops = 0; drops < 2; drops++) {
        cairn_world *world = world_of(types, "", NULL);
        rule_set rules;
        cairn_error error;
        rule_set_open(&rules, "Mod: rename to Extension",
                      drops ? CAIRN_UNKNOWN_DROP : CAIRN_UNKNOWN_KEEP);
        assert_ok(carry_over(old, world, rules.migrations, &error), &error);
        assert_same_root(world, root_of(expected[drops]));
        assert_string_equal(rules.dropped, drops ? "Mod 1; " : "");
        cairn_migrations_free(rules.migrations);
        cairn_world_free(world);
        cairn_world_free(expected[drops]);
    }
    cairn_world_free(old);
    refuse((story){old_types, scene, "", types,
                   "entity a, component Mod: the program does not know", NULL},
           CAIRN_ERROR_LAYOUT, CAIRN_UNKNOWN_REFUSE);
}

static void rules_do_not_judge_a_type_that_was_only_kept(void **state) {
    (void)state;
    static const char types[] = "struct Mod(old: i32)";
    static const char *const scenes[] = {"a { Mod: {1} }", "b { Mod: {2} }"};
    cairn_world *world = world_of("", "", NULL);
    rule_set rules;
    cairn_error error;
    rule_set_open(&rules, "Mod: rename old to new", CAIRN_UNKNOWN_KEEP);
    for (size_t i = 0; i < 2; i++) {
        cairn_world *level = world_of(types, scenes[i], NULL);
        assert_ok(carry_over(level, world, rules.migrations, &error), &error);
        cairn_world_free(level);
    }
    cairn_world *expected = world_of(types, "a { Mod: {1} }\nb { Mod: {2} }", NULL);
    assert_same_root(world, root_of(expected));
    cairn_migrations_free(rules.migrations);
    cairn_world_free(expected);
    cairn_world_free(world);
}

static void any_spelling_of_a_rules_file_reads_alike(void **state) {
    (void)state;
    TELL("struct H(hp: i32, s: u8)", "a { H: {1} }",
         "\xef\xbb\xbf# \xff\r\n\r\n\tH\t:rename \"hp\"\tto points // why\rH: drop\xc2\xa0s",
         "struct H(points: i32)", "a { H: {1} }", "H.s 1; ");
}

static void bad_rules_are_refused_with_their_place(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"H rename a to b", "f:1:3: expected ':'"},
        {"\r\nH: renmae a to b", "f:2:4: expected rename, drop, default, convert, scale, split or "
                                 "call, found 'renmae'; did you mean 'rename'?"},
        {"H: rename a b", "f:1:13: expected 'to'"},
        {"H: convert a to strng", "did you mean 'string'?"},
        {"H: scale a by 1/0", "f:1:15: expected a number or a fraction"},
        {"H: scale a by 0,5", "f:1:16: expected 'if' or the end"},
        {"H: default a = [1, 2", "expected ',' or ']', found the end of the line"},
        {"H: default a = {x: 1, x: 2}", "f:1:16: the key 'x' is written twice"},
        {"H: default a = \"x", "f:1:16: this quote is never closed"},
        {"H: drop a if layout bafy", "14 characters"},
        {"H: drop a if a", "expected 'is'"},
        {"H..x: drop", "f:1:1: expected the path of a type"},
        {"\xc3\xa9: drop \xff", "f:1:9: rules must be text in UTF-8"}};
    rule_set rules;
    cairn_error error;
    rule_set_open(&rules, "", CAIRN_UNKNOWN_KEEP);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(
            cairn_migrations_add(rules.migrations, "f", cases[i][0], strlen(cases[i][0]), &error),
            &error, CAIRN_ERROR_FORMAT, cases[i][1]);
    }
    static char deep[100000] = "H: default a = ";
    memset(deep + strlen(deep), '[', sizeof deep - strlen(deep));
    assert_refused(cairn_migrations_add(rules.migrations, "f", deep, sizeof deep, &error), &error,
                   CAIRN_ERROR_LIMIT, "nested more than 24 deep");
    cairn_migrations_free(rules.migrations);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(safe_changes_need_no_rules),
        cmocka_unit_test(narrowed_members_load_if_every_value_fits),
        cmocka_unit_test(a_missing_rule_is_shown),
        cmocka_unit_test(slips_in_rules_are_pointed_at),
        cmocka_unit_test(members_are_converted),
        cmocka_unit_test(defaults_fill_what_a_save_lacks),
        cmocka_unit_test(rules_chain_from_every_version),
        cmocka_unit_test(a_rule_that_could_apply_twice_is_refused),
        cmocka_unit_test(a_layout_condition_tells_swapped_members_apart),
        cmocka_unit_test(what_is_dropped_is_reported),
        cmocka_unit_test(a_renamed_type_is_followed_everywhere),
        cmocka_unit_test(prefabs_and_orders_survive),
        cmocka_unit_test(a_type_is_split),
        cmocka_unit_test(unknown_types_are_kept_refused_or_dropped),
        cmocka_unit_test(rules_do_not_judge_a_type_that_was_only_kept),
        cmocka_unit_test(any_spelling_of_a_rules_file_reads_alike),
        cmocka_unit_test(bad_rules_are_refused_with_their_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
