/* The three-way merge of snapshots. */
#include "history/rows.h"
#include "support/sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cairn_store *store;
static cairn_error error;

static int set_up(void **state) {
    (void)state;
    return cairn_memory_store_new(NULL, &store, NULL) != CAIRN_OK;
}

static int tear_down(void **state) {
    (void)state;
    cairn_memory_store_free(store);
    return 0;
}

static cairn_cid merge(cairn_cid base, cairn_cid ours, cairn_cid theirs,
                       const cairn_merge_desc *desc) {
    cairn_cid merged;
    assert_ok(cairn_merge(store, &base, &ours, &theirs, desc, &merged, &error), &error);
    return merged;
}

static cairn_cid script(const char *code) {
    return root_after(store, 1, code, "");
}

static cairn_merge_side choose_neither(void *context, const cairn_conflict *conflict,
                                       cairn_merge_side live) {
    (void)context, (void)conflict, (void)live;
    return CAIRN_SIDE_NEITHER;
}

static void a_row_holds(void **state) {
    const row *test = *state;
    cairn_migrations *migrations = NULL;
    const char *rules = test->migration ? test->migration : "";
    assert_ok(cairn_migrations_new(NULL, &migrations, &error), &error);
    assert_ok(cairn_migrations_add(migrations, "rules", rules, strlen(rules), &error), &error);
    cairn_cid base = row_root(test, store, "");
    cairn_cid first = row_root(test, store, test->first);
    cairn_cid second = row_root(test, store, test->second);
    cairn_merge_desc desc = CAIRN_DESC(cairn_merge_desc, .migrations = *rules ? migrations : NULL);
    cairn_cid merged = merge(base, first, second, &desc);
    cairn_cid swapped = merge(base, second, first, &desc);
    assert_same_root(&merged, &swapped);
    cairn_world_free(restored(store, &merged, 9));

    /* A winner is applied first, even where `choose` then leaves each conflict. */
    desc.choose = choose_neither;
    desc.winner = CAIRN_SIDE_OURS;
    merged = merge(base, first, second, &desc);
    row_check(test, store, &merged, false);
    desc.winner = CAIRN_SIDE_THEIRS;
    swapped = merge(base, first, second, &desc);
    if (!test->favours_first) {
        assert_same_content(store, &swapped, &merged);
    }
    cairn_migrations_free(migrations);
}

static void identical_text_and_order_edits_apply_once(void **state) {
    (void)state;
    const char *start = "struct T(s: string)\nT { s { (Merge, Text) } }\n"
                        "l { OrderedChildren\n T: {\"ac\"}\n a {} }";
    const char *edits = "l { T: {\"abc\"}\n b {} }";
    cairn_cid side = root_after(store, 1, start, edits);
    cairn_cid merged = merge(script(start), side, side, NULL);
    assert_same_content(store, &merged, &side);
}

#define TYPES "struct P(x: f32, y: f32)\nstruct Link(to: entity)\n"

static void ids_that_a_script_changed_are_paired(void **state) {
    (void)state;
    cairn_cid base = script(TYPES "_ { P: {1, 1} }\nold { P: {5, 5}\n c { P: {6, 6} } }");
    cairn_cid ours = script(TYPES "_ { P: {2, 1} }\nrenamed { P: {5, 5}\n c { P: {6, 6} } }");
    cairn_cid theirs =
        script(TYPES "_ { P: {1, 1} }\nold { P: {5, 5}\n c { P: {7, 6} } }\nr { Link: {old.c} }");
    cairn_cid expected = script(
        TYPES "_ { P: {2, 1} }\nrenamed { P: {5, 5}\n c { P: {7, 6} } }\nr { Link: {renamed.c} }");
    cairn_cid merged = merge(base, ours, theirs, NULL);
    assert_same_content(store, &merged, &expected);

    theirs = script(TYPES "_ { P: {3, 1} }\nold { P: {5, 5}\n c { P: {6, 6} } }");
    merged = merge(base, ours, theirs, NULL);
    assert_string_equal(spell_conflicts(store, &merged), "value # P x 3 2\n");
}

static void a_renamed_type_keeps_its_values(void **state) {
    (void)state;
    cairn_cid base =
        script("ns { struct P(x: f32, y: f32)\n k { P: {1, 2} } }\na { ns.P: {1, 1} }");
    cairn_cid ours =
        script("to { struct P(x: f32, y: f32)\n k { P: {1, 2} } }\na { to.P: {1, 1} }");
    cairn_cid theirs =
        script("ns { struct P(x: f32, y: f32)\n k { P: {1, 2} } }\na { ns.P: {2, 1} }");
    cairn_cid expected =
        script("to { struct P(x: f32, y: f32)\n k { P: {1, 2} } }\na { to.P: {2, 1} }");
    cairn_cid merged = merge(base, ours, theirs, NULL);
    assert_same_content(store, &merged, &expected);
}

static void a_doubtful_pairing_is_a_conflict(void **state) {
    (void)state;
    cairn_cid merged =
        merge(script(TYPES "X {}\nY {}\n_ { P: {1, 1} }"), script(TYPES "X {}\nY {}\n_ { X }"),
              script(TYPES "X {}\nY {}\n_ { Y }"), NULL);
    assert_string_equal(spell_conflicts(store, &merged), "duplicate #\nduplicate #\n");
}

static void a_type_that_nests_an_outdated_layout_still_loads(void **state) {
    (void)state;
    cairn_cid merged =
        merge(script("struct In(a: i32)"), script("struct In(a: i32, b: i32)"),
              script("struct In(a: i32)\nstruct Out(in: In)\ne { Out: {{4}} }"), NULL);
    assert_string_equal(spell_conflicts(store, &merged), "layout Out layout\n");
    cairn_world *world = restored(store, &merged, 2);
    const int32_t *value = cairn_get(world, cairn_lookup(world, "e"), cairn_lookup(world, "Out"));
    assert_true(value && *value == 4);
    cairn_world_free(world);
}

/* ---- Validators ---- */

typedef struct span {
    int32_t low;
    int32_t high;
} span;

static cairn_cid span_root(span value) {
    static const cairn_member members[] = {{.name = "low", .kind = CAIRN_KIND_I32},
                                           {.name = "high", .kind = CAIRN_KIND_I32}};
    static const cairn_layout layout = {CAIRN_LAYOUT_SIZES,        .path = "Span",
                                        .kind = CAIRN_KIND_STRUCT, .members = members,
                                        .member_count = 2,         .validator.name = "ascends"};
    cairn_world *world = new_world(1);
    cairn_entity type = cairn_type_for(world, &layout);
    edit(world, "a {}");
    assert_done(world, cairn_set(world, cairn_lookup(world, "a"), type, &value, sizeof value));
    cairn_cid root = root_of(world, store);
    cairn_world_free(world);
    return root;
}

static bool rejects_descent(void *context, const char *validator, cairn_bytes value) {
    (void)context;
    assert_string_equal(validator, "ascends");
    cairn_item items[5];
    for (size_t i = 0; i < 5; i++) {
        assert_ok(cairn_item_read(&value, &items[i], &error), &error);
    }
    return items[2].as.integer > items[4].as.integer;
}

static void a_value_that_a_validator_rejects_is_a_conflict(void **state) {
    (void)state;
    cairn_merge_desc desc = CAIRN_DESC(cairn_merge_desc, .rejects = rejects_descent);
    cairn_cid base = span_root((span){1, 9});
    cairn_cid merged = merge(base, span_root((span){6, 9}), span_root((span){1, 4}), &desc);
    assert_string_equal(spell_conflicts(store, &merged),
                        "rule a Span {\"low\":1,\"high\":4} {\"low\":6,\"high\":9}\n");
    merged = merge(base, span_root((span){3, 9}), span_root((span){1, 4}), &desc);
    cairn_cid expected = span_root((span){3, 4});
    assert_same_content(store, &merged, &expected);
}

/* ---- Saved games ---- */

#define GAME "struct P(x: f32, y: f32)\nstruct Hp(n: i32)\nOpen {}\n"
#define RELEASE_1                                                                                  \
    GAME "prefab Guard { Hp: {10}\n sword { P: {0, 1} }\n cape { P: {0, 2} } }\n"                  \
         "yard { gate { P: {1, 1}\n Hp: {50} }\n rat { Hp: {1} }\n well { P: {3, 3} }\n"           \
         " bob : Guard { P: {4, 4} } }\nkeep {}"
/* The gate moves to the keep, the well goes, the rat is tougher, and guards lose their capes. */
#define RELEASE_2                                                                                  \
    GAME "prefab Guard { Hp: {10}\n sword { P: {0, 1} }\n helm { Hp: {3} } }\n"                    \
         "yard { rat { Hp: {2} }\n bob : Guard { P: {4, 5} } }\n"                                  \
         "keep { gate { P: {1, 1}\n Hp: {50} }\n chest { P: {9, 9} } }"
/* The gate shifts, the chest goes, and the sword moves within the prefab. */
#define RELEASE_3                                                                                  \
    GAME "prefab Guard { Hp: {10}\n helm { Hp: {3} }\n belt { sword { P: {0, 1} } } }\n"           \
         "yard { rat { Hp: {2} }\n bob : Guard { P: {4, 5} }\n cart {} }\n"                        \
         "keep { gate { P: {2, 1}\n Hp: {50} } }"

static cairn_cid play(cairn_cid save, uint64_t seed, const char *moves) {
    cairn_world *world = restored(store, &save, seed);
    edit(world, moves);
    save = root_of(world, store);
    cairn_world_free(world);
    return save;
}

static cairn_cid carry_twice(const cairn_merge_desc *desc, const char *later_moves) {
    cairn_cid save = play(script(RELEASE_1), 5,
                          "yard.gate { Hp: {20} }\nyard.bob { P: {7, 6} }\nyard.well { Open }\n"
                          "yard.bob.sword { Open }~!delete yard.rat~!new yard loot");
    save = merge(script(RELEASE_1), save, script(RELEASE_2), desc);
    save = play(save, 6, later_moves);
    save = merge(script(RELEASE_2), save, script(RELEASE_3), desc);
    assert_string_equal(spell_conflicts(store, &save), "");
    return save;
}

#define PLAYED "keep.gate { Hp: {20} }\nyard.bob.belt.sword { Open }~!new yard loot~"

static void a_save_survives_two_level_updates(void **state) {
    (void)state;
    const char *later = "keep.chest { Open }\nyard.bob.helm { Hp: {1} }";
    cairn_cid save = carry_twice(&CAIRN_DESC(cairn_merge_desc, .winner = CAIRN_SIDE_THEIRS), later);
    cairn_cid expected =
        root_after(store, 5, RELEASE_3, PLAYED "yard.bob { P: {7, 5}\n helm { Hp: {1} } }");
    assert_same_content(store, &save, &expected);

    save = carry_twice(&CAIRN_DESC(cairn_merge_desc, .winner = CAIRN_SIDE_OURS), later);
    expected = root_after(store, 5, RELEASE_3,
                          PLAYED "yard.bob { P: {7, 6}\n helm { Hp: {1} } }~!delete yard.rat~"
                                 "yard.well { P: {3, 3}\n Open }\nkeep.chest { P: {9, 9}\n Open }");
    assert_same_content(store, &save, &expected);
}

static cairn_merge_side player_wins_values(void *context, const cairn_conflict *conflict,
                                           cairn_merge_side live) {
    (void)live;
    ++*(size_t *)context;
    return strcmp(conflict->part, "P") == 0 ? CAIRN_SIDE_OURS : CAIRN_SIDE_THEIRS;
}

static void the_caller_chooses_conflict_by_conflict(void **state) {
    (void)state;
    size_t asked = 0;
    cairn_cid save = carry_twice(
        &CAIRN_DESC(cairn_merge_desc, .choose = player_wins_values, .context = &asked), "");
    cairn_cid expected = root_after(store, 5, RELEASE_3, PLAYED "yard.bob { P: {7, 6} }");
    assert_same_content(store, &save, &expected);
    assert_int_equal(asked, 3);
}

/* ---- Bad input ---- */

static void an_other_value_that_cannot_be_live_is_refused(void **state) {
    (void)state;
    const char *start = "a {}\nb {}";
    cairn_cid merged = merge(script(start), root_after(store, 1, start, "!rename a c"),
                             root_after(store, 1, start, "!rename b c"), NULL);
    cairn_conflicts *conflicts = NULL;
    assert_ok(cairn_conflicts_new(store, &merged, NULL, &conflicts, &error), &error);
    cairn_resolution take = CAIRN_RESOLVE_TAKE_OTHER;
    assert_refused(cairn_conflicts_resolve(conflicts, store, &take, &merged, &error), &error,
                   CAIRN_ERROR_STATE, "entity c: a sibling has that name");
    assert_null(cairn_conflicts_at(conflicts, 1));
    cairn_conflicts_free(conflicts);
}

static void bad_roots_and_conflicts_are_refused(void **state) {
    (void)state;
    cairn_cid base = script("a {}");
    cairn_cid ours = script("a {}\nb {}");
    cairn_cid theirs =
        cairn_cid_of(CAIRN_CODEC_DAG_CBOR, (cairn_bytes){(const uint8_t *)"\x01", 1});
    cairn_cid merged;
    assert_refused(cairn_merge(store, &base, &ours, &theirs, NULL, &merged, &error), &error,
                   CAIRN_ERROR_NOT_FOUND, "missing block");
    theirs = root_after(store, 1, "a {}", "!add a sync.Conflicts");
    assert_refused(cairn_merge(store, &base, &ours, &theirs, NULL, &merged, &error), &error,
                   CAIRN_ERROR_FORMAT, "entity a: its sync.Conflicts is not as a merge left it");
}

static void merge_short_of_memory(cairn_cid base, cairn_cid ours, cairn_cid theirs) {
    test_heap heap = {0};
    cairn_merge_desc desc = CAIRN_DESC(cairn_merge_desc, .allocator = test_heap_allocator(&heap),
                                       .winner = CAIRN_SIDE_OURS);
    cairn_cid expected = merge(base, ours, theirs, &desc);
    for (sweep turns = SWEEP_OF(&heap); !turns.is_over;) {
        cairn_cid merged;
        if (sweep_try(&turns, cairn_merge(store, &base, &ours, &theirs, &desc, &merged, &error),
                      &error)) {
            assert_same_root(&merged, &expected);
        }
        assert_int_equal(heap.live, 0);
    }
}

static void a_lack_of_memory_is_an_error(void **state) {
    (void)state;
    const char *start =
        GAME "struct T(s: string)\nT { s { (Merge, Text) } }\n_ { P: {1, 1} }\n"
             "l { OrderedChildren\n T: {\"ab\"}\n a { Hp: {1} } }\nr { (Open, l.a) }";
    cairn_cid base = script(start);
    cairn_cid ours = root_after(store, 1, start, "!delete l.a~l { T: {\"xab\"}\n b {} }");
    cairn_cid theirs = root_after(store, 1, start, "l { T: {\"aby\"}\n a { Hp: {2} } }");
    merge_short_of_memory(base, ours, theirs);
    merge_short_of_memory(script(GAME "_ { P: {1, 1} }"), script(GAME "_ { P: {2, 1} }"),
                          script(GAME "_ { P: {1, 2} }"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_text_and_order_edits_apply_once),
        cmocka_unit_test(ids_that_a_script_changed_are_paired),
        cmocka_unit_test(a_renamed_type_keeps_its_values),
        cmocka_unit_test(a_doubtful_pairing_is_a_conflict),
        cmocka_unit_test(a_type_that_nests_an_outdated_layout_still_loads),
        cmocka_unit_test(a_value_that_a_validator_rejects_is_a_conflict),
        cmocka_unit_test(a_save_survives_two_level_updates),
        cmocka_unit_test(the_caller_chooses_conflict_by_conflict),
        cmocka_unit_test(an_other_value_that_cannot_be_live_is_refused),
        cmocka_unit_test(bad_roots_and_conflicts_are_refused),
        cmocka_unit_test(a_lack_of_memory_is_an_error),
    };
    int failures = run_rows(a_row_holds, set_up, tear_down);
    return failures + cmocka_run_group_tests(tests, set_up, tear_down);
}
