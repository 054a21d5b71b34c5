/* A case for each row of the table of rules, which both kinds of merge must pass. */
#include "history/rows.h"

#include <stdio.h>

#define POINT "struct P(x: f32, y: f32)\n"
#define HEALTH(members) "struct H(" members ")\n"
#define LINK "struct Link(to: entity, n: i32)\nLikes {}\n"
#define COUNTER(member) "struct C(" member ")\nC { n { (Merge, Counter) } }\n"
#define SET "vector Ints(type: i32)\nstruct S(of: Ints)\nS { of { (Merge, AddWins) } }\n"
#define TEXT "struct T(s: string)\nT { s { (Merge, Text) } }\n"
#define MAP "map M(key_type: i32, type: i32)\n"
#define LIST "l { OrderedChildren\n a {}\n b {}\n c {} }\nelsewhere {}"

static row rows[] = {
    {"neighbouring members", POINT "a { P: {1, 1} }", "a { P: {2, 1} }", "a { P: {1, 3} }",
     .live = "a { P: {2, 3} }"},
    {"two values", POINT "a { P: {1, 1} }", "a { P: {2, 1} }", "a { P: {3, 1} }",
     .conflicts = "value a P x 3 2\n", .other = "a { P: {2, 1} }"},
    {"equal values", POINT "a { P: {1, 1} }", "a { P: {2, 1} }", "a { P: {2, 5} }", .live = NULL},
    {"one entity declared twice", POINT, "a { P: {1, 2} }", "a { P: {1, 3} }",
     .conflicts = "value a P y 3 2\n", .other = "a { P: {1, 2} }"},
    {"KeepBoth covers a struct", POINT "P { (Merge, KeepBoth) }\na { P: {1, 1} }",
     "a { P: {1, 2} }", "a { P: {3, 1} }",
     .conflicts = "value a P {\"x\":3,\"y\":1} {\"x\":1,\"y\":2}\n", .other = "a { P: {1, 2} }"},
    {"LastWriter", POINT "P { x { (Merge, LastWriter) } }\na { P: {1, 1} }", "a { P: {2, 1} }",
     "a { P: {3, 1} }", .conflicts = "value a P x 3 2\n", .conflicts_with_clock = ""},
    {"LatestOnly", POINT "P { x { (Sync, LatestOnly) } }\na { P: {1, 1} }", "a { P: {2, 1} }",
     "a { P: {3, 1} }", .conflicts = "value a P x 3 2\n", .conflicts_with_clock = ""},
    {"a member's rule overrides",
     COUNTER("a: i32, b: i32, n: i32") "C { (Merge, KeepBoth) }\ne { C: {1, 1, 1} }",
     "e { C: {1, 2, 3} }", "e { C: {5, 1, 4} }", .live = "e { C: {5, 1, 6} }",
     .conflicts = "value e C {\"a\":5,\"b\":1,\"n\":6} {\"a\":1,\"b\":2}\n",
     .other = "e { C: {1, 2, 6} }"},
    {"a vector without a rule", "vector V(type: i32)\na { V: [1] }", "a { V: [1, 2] }",
     "a { V: [1, 3] }", .conflicts = "value a V [1,3] [1,2]\n", .other = "a { V: [1, 2] }"},
    {"entries of a map", MAP "a { M: [1: 1, 2: 2, 3: 3] }", "a { M: [1: 5, 3: 3, 4: 4] }",
     "a { M: [1: 1, 2: 7, 5: 5] }", .live = "!remove a M~a { M: [1: 5, 2: 7, 4: 4, 5: 5] }",
     .conflicts = "removed a M [2]\n", .other = "!remove a M~a { M: [1: 5, 4: 4, 5: 5] }"},

    {"Counter", COUNTER("n: i32") "a { C: {10} }", "a { C: {7} }", "a { C: {15} }",
     .live = "a { C: {12} }"},
    {"equal differences add up", COUNTER("n: f32") "a { C: {1} }", "a { C: {1.5} }",
     "a { C: {1.5} }", .live = "a { C: {2} }"},
    {"a lone float edit is exact", COUNTER("n: f64, m: i32") "a { C: {1e16, 0} }",
     "a { C: {0.1, 0} }", "a { C: {1e16, 1} }", .live = "a { C: {0.1, 1} }"},
    {"Counter covers a struct", POINT "P { (Merge, Counter) }\na { P: {1, 1} }", "a { P: {2, 2} }",
     "a { P: {3, 0} }", .live = "a { P: {4, 1} }"},
    {"Counter covers a map", MAP "M { (Merge, Counter) }\na { M: [1: 1] }", "a { M: [1: 2, 2: 2] }",
     "a { M: [1: 3, 2: 5] }", .live = "a { M: [1: 4, 2: 7] }"},
    {"overflow", COUNTER("n: u8") "a { C: {100} }", "a { C: {200} }", "a { C: {210} }",
     .live = "a { C: {255} }", .conflicts = "overflow a C n 255 210\n", .other = "a { C: {210} }"},
    {"underflow", COUNTER("n: i64") "a { C: {0} }", "a { C: {-9000000000000000000} }",
     "a { C: {-9000000000000000001} }", .live = "a { C: {-9223372036854775807 - 1} }",
     .conflicts = "overflow a C n -9223372036854775808 -9000000000000000001\n"},
    {"a broken range", COUNTER("n: {i32, range: {0, 10}}") "a { C: {5} }", "a { C: {8} }",
     "a { C: {9} }", .live = "a { C: {8} }", .conflicts = "rule a C n 8 9\n",
     .other = "a { C: {9} }"},

    {"AddWins", SET "a { S: {[1, 2, 3]} }", "a { S: {[2, 3, 4]} }", "a { S: {[1, 3, 5, 4]} }",
     .live = "a { S: {[3, 4, 5]} }", .favours_first = true},
    {"tags and pairs", LINK "X {}\nY {}\nb {}\na { X }", "!remove a X~!add a Likes b",
     "!add a Y~!add a Likes X", .live = NULL},
    {"Text", TEXT "a { T: {\"the café\"} }", "a { T: {\"the old café\"} }",
     "a { T: {\"the cafè!\"} }", .live = "a { T: {\"the old cafè!\"} }"},
    {"runs of text stay whole", TEXT "a { T: {\"<>\"} }", "a { T: {\"<abc>\"} }",
     "a { T: {\"<xyz>\"} }", .live = "a { T: {\"<abcxyz>\"} }"},

    {"two targets", "R { Exclusive }\nt {}\nu {}\nv {}\na { (R, t) }", "!add a R u", "!add a R v",
     .conflicts = "target a (R,*) \"v\" \"u\"\n", .other = "!add a R u"},
    {"two names", "a {}", "!rename a b", "!rename a c", .live = "!rename a c",
     .conflicts = "name c name \"c\" \"b\"\n", .other = "!rename a b"},
    {"two parents", "u {}\nv {}\na {}", "!move a u", "!move a v", .live = "!move a v",
     .conflicts = "parent v.a parent \"v\" \"u\"\n", .other = "!move a u"},
    {"a rename, a move and an edit", POINT "p {}\na { P: {1, 1} }", "!rename a b",
     "a { P: {2, 2} }~!move a p", .live = "a { P: {2, 2} }~!rename a b~!move b p"},
    {"a cycle of moves", "a {}\nb {}", "!move a b", "!move b a", .live = "!move a b",
     .conflicts = "cycle b parent null \"b.a\"\n", .favours_first = true},
    {"a cycle of bases", "prefab A {}\nprefab B {}", "!add A flecs.core.IsA B",
     "!add B flecs.core.IsA A", .live = "!add A flecs.core.IsA B",
     .conflicts = "cycle B (flecs.core.IsA,A) true\n", .favours_first = true},
    {"one name for two", "a {}\nb {}", "!rename a c", "!rename b c",
     .live = "!rename a c~!rename b c_9cd5a98f",
     .conflicts = "name-taken c_9cd5a98f name \"c_9cd5a98f\" \"c\"\n", .favours_first = true},

    {"delete against an edit",
     POINT LINK "p { a { P: {1, 1} }\n b {} }\n"
                "r { (Likes, p.a)\n (Likes, p.b)\n Link: {p.a, 1} }",
     "!delete p", "p.a { P: {2, 1} }", .live = "p.a { P: {2, 1} }~!delete p.b",
     .conflicts = "deleted p\ndeleted p.a\n", .other = "!delete p"},
    {"an edit against delete", POINT LINK "a { P: {1, 1} }\nr { Link: {a, 1} }", "a { P: {2, 1} }",
     "!delete a", .live = "a { P: {2, 1} }", .conflicts = "deleted a\n", .other = "!delete a"},
    {"delete against a new child", "p {}", "!delete p", "p { c {} }", .live = "p { c {} }",
     .conflicts = "deleted p\n", .other = "!delete p"},
    {"delete against a new reference", LINK "a {}\nr {}", "r { Link: {a, 1} }", "!delete a",
     .live = "r { Link: {a, 1} }", .conflicts = "deleted a\n",
     .other = "r { Link: {a, 1} }~!delete a"},
    {"a delete's effects are no edits", LINK "a {}\nb {}\nr { Link: {a, 1} }\ns { (Likes, a) }",
     "r { Link: {b, 2} }~!delete s", "!delete a", .live = NULL},
    {"a removed pair does not come back with its target",
     POINT LINK "a { P: {1, 1} }\nr { (Likes, a) }", "!delete a",
     "a { P: {2, 1} }~!remove r Likes a", .live = "a { P: {2, 1} }~!remove r Likes a",
     .conflicts = "deleted a\n"},
    {"a child leaves a deleted parent", "p { c {} }\nq {}", "!delete p", "!move p.c q",
     .live = "!move p.c q~!delete p", .conflicts = "deleted q.c\n", .other = "!delete p"},
    {"two deletes", "a {}\nb {}", "!delete a", "!delete a~!delete b",
     .live = "!delete a~!delete b"},
    {"removal against an edit", POINT "a { P: {1, 1} }", "!remove a P", "a { P: {2, 1} }",
     .conflicts = "removed a P\n", .other = "!remove a P"},
    {"an edit against removal", POINT "a { P: {1, 1} }", "a { P: {2, 1} }", "!remove a P",
     .live = "a { P: {2, 1} }", .conflicts = "removed a P\n", .other = "!remove a P"},
    {"a deleted type against a use", POINT "a { P: {1, 1} }\nb {}", "!delete P", "b { P: {2, 2} }",
     .live = "b { P: {2, 2} }", .conflicts = "deleted P\n", .other = "!delete P"},
    {"the last two uses of a built-in", "a { Disabled }\nb { Disabled }",
     "!remove a flecs.core.Disabled", "!remove b flecs.core.Disabled", .live = NULL},

    {"inserts among ordered children", LIST, "l { x {} }~!before l.x l.b", "l { y {} }~!delete l.a",
     .live = NULL},
    {"moves among ordered children", LIST, "!before l.c l.a", "!before l.c l.a~l { y {} }",
     .live = NULL},
    {"a revived child keeps its place", POINT LIST, "!delete l.b", "l.b { P: {1, 1} }",
     .live = "l.b { P: {1, 1} }", .conflicts = "deleted l.b\n", .other = "!delete l.b"},

    {"a new layout converts edits", HEALTH("hp: i16, max: i16") "a { H: {1, 9} }",
     HEALTH("points: i32, max: i32, armour: i32") "a { H: {1, 10, 0} }",
     HEALTH("hp: i16, max: i16") "a { H: {2, 9} }\nb { H: {3, 3} }",
     .live = HEALTH("points: i32, max: i32, armour: i32") "a { H: {2, 10, 0} }\nb { H: {3, 3, 0} }",
     .migration = "H: rename hp to points"},
    {"edits meet a new layout", HEALTH("hp: i16") "a { H: {1} }",
     HEALTH("hp: i16") "a { H: {2} }\nb { H: {3} }", HEALTH("points: i32") "a { H: {4} }",
     .live = HEALTH("points: i32") "a { H: {4} }\nb { H: {3} }",
     .conflicts = "value a H points 4 2\n", .migration = "H: rename hp to points"},
    {"a value that does not convert", HEALTH("hp: i32") "a { H: {1} }",
     HEALTH("hp: u8") "a { H: {1} }", HEALTH("hp: i32") "a { H: {1000} }",
     .live = HEALTH("hp: u8") "a { H: {1} }",
     .conflicts = "unconverted a H {\"hp\":1} {\"hp\":1000}\n", .migration = "",
     .favours_first = true},
    {"a new layout keeps its own value", HEALTH("hp: i32") "a { H: {1} }",
     HEALTH("hp: i32") "a { H: {1000} }", HEALTH("hp: u8") "a { H: {1} }",
     .live = HEALTH("hp: u8") "a { H: {1} }",
     .conflicts = "unconverted a H {\"hp\":1} {\"hp\":1000}\n", .migration = ""},
    {"each value has its layout", HEALTH("hp: i32") "A { H: {1} }",
     HEALTH("hp: i32, max: i32") "A { H: {1, 5} }",
     HEALTH("hp: i32, armour: i32") "A { H: {1, 7} }",
     .live = HEALTH("hp: i32, max: i32") "A { H: {1, 5} }",
     .conflicts = "unconverted A H {\"hp\":1,\"max\":5} {\"hp\":1,\"armour\":7}\nlayout H layout\n",
     .other = HEALTH("hp: i32, armour: i32") "A { H: {1, 7} }", .migration = "",
     .favours_first = true},
    {"an edit outlives the layout that lost", HEALTH("hp: i32") "a { H: {1} }",
     HEALTH("hp: i32, max: i32") "a { H: {1, 5} }",
     HEALTH("hp: i32, armour: i32") "a { H: {2, 0} }",
     .live = HEALTH("hp: i32, max: i32") "a { H: {2, 5} }", .conflicts = "layout H layout\n",
     .migration = "", .favours_first = true},
    {"two layouts", HEALTH("hp: i16") "a { H: {1} }", HEALTH("hp: i32") "a { H: {1} }",
     HEALTH("hp: i64") "a { H: {2} }", .live = HEALTH("hp: i32") "a { H: {2} }",
     .conflicts = "layout H layout\n", .other = HEALTH("hp: i64") "a { H: {2} }", .migration = "",
     .favours_first = true},
};

int run_rows(CMUnitTestFunction test, CMFixtureFunction set_up, CMFixtureFunction tear_down) {
    struct CMUnitTest tests[sizeof rows / sizeof *rows];
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        tests[i] = (struct CMUnitTest){rows[i].name, test, .initial_state = &rows[i]};
    }
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

cairn_cid row_root(const row *test, const cairn_store *store, const char *edits) {
    return root_after(store, 1, test->migration && *edits ? "" : test->base, edits);
}

void row_check(const row *test, const cairn_store *store, const cairn_cid *merged, bool has_clock) {
    const char *conflicts =
        has_clock && test->conflicts_with_clock ? test->conflicts_with_clock : test->conflicts;
    cairn_world_free(restored(store, merged, 9));
    assert_string_equal(spell_conflicts(store, merged), conflicts ? conflicts : "");

    char both[512];
    snprintf(both, sizeof both, "%s~%s", test->first, test->second);
    cairn_cid expected = row_root(test, store, test->live ? test->live : both);
    cairn_cid found = resolve_all(store, merged, CAIRN_RESOLVE_KEEP_LIVE);
    assert_same_content(store, &found, &expected);
    if (test->other) {
        expected = row_root(test, store, test->other);
        found = resolve_all(store, merged, CAIRN_RESOLVE_TAKE_OTHER);
        assert_same_content(store, &found, &expected);
    }
}
