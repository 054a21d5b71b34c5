/* The rules in a graph of changes, and what one does with a history from day to day. */
#include "history/peer.h"
#include "history/rows.h"

#include <stdio.h>
#include <string.h>

#define POINT "struct P(x: f32, y: f32)\n"
#define TEXT "struct T(s: string)\nT { s { (Merge, Text) } }\n"
#define COUNTER "struct C(n: i32)\nC { n { (Merge, Counter) } }\n"
#define SET "vector Ints(type: i32)\nstruct S(of: Ints)\nS { of { (Merge, AddWins) } }\n"

static void commit_row(const row *test, peer self, const char *edits, uint64_t time) {
    if (!test->migration) {
        (void)commit_at(self, edits, time);
        return;
    }
    const cairn_store *store = cairn_history_blocks(self.history);
    cairn_cid root = row_root(test, store, edits);
    must(cairn_history_commit(self.history,
                              &CAIRN_DESC(cairn_commit_desc, .time = time, .store = store,
                                          .root = &root, .migration = test->migration),
                              NULL, &failure));
}

static void a_row_holds(void **state) {
    const row *test = *state;
    peer first = peer_start(test->base);
    peer second = peer_clone(first, 2);
    commit_row(test, first, test->first, 10);
    commit_row(test, second, test->second, 20);
    cairn_cid merged = converge(first, second);
    row_check(test, cairn_history_blocks(first.history), &merged, true);

    /* A change on top states the merge's root, which a third replica must arrive at too. */
    (void)commit(second, "later {}");
    peer third = peer_clone(second, 3);
    (void)converge(first, third);
    must(cairn_history_verify(third.history, &failure));
    peer_free(first);
    peer_free(second);
    peer_free(third);
}

/* ---- What only a graph can show ---- */

static peer a;
static peer b;

static void start(const char *steps) {
    a = peer_start(steps);
    b = peer_clone(a, 2);
}

static int stop(void **state) {
    (void)state;
    peer_free(a);
    peer_free(b);
    a = b = (peer){0};
    return 0;
}

static void an_add_survives_a_remove_that_had_not_seen_it(void **state) {
    (void)state;
    const char *base = SET "X {}\ne { X\n S: {[1]} }";
    start(base);
    (void)commit_at(a, "!remove e X~e { S: {[]} }", 1);
    (void)commit_at(a, "e { X\n S: {[1]} }", 2);
    (void)commit_at(b, "!remove e X~e { S: {[]} }", 3);
    (void)converge(a, b);
    assert_state(a, base, "");
    assert_string_equal(conflicts_of(a), "");
}

static void the_clock_decides_and_three_values_are_all_kept(void **state) {
    (void)state;
    start(POINT "e { P: {0, 0} }");
    peer c = peer_clone(a, 3);
    (void)commit_at(a, "e { P: {3, 0} }", 1);
    (void)commit_at(b, "e { P: {1, 0} }", 9);
    (void)commit_at(c, "e { P: {2, 0} }", 5);
    pull(a, c);
    (void)converge(a, b);
    assert_string_equal(conflicts_of(b), "value e P x 1 2\nvalue e P x 1 3\n");
    peer_free(c);
}

static void identical_typing_is_kept_twice_and_counters_add_once(void **state) {
    (void)state;
    const char *base = TEXT COUNTER "e { T: {\"ac\"}\n C: {0} }";
    start(base);
    (void)commit(a, "e { T: {\"abc\"}\n C: {1} }");
    (void)commit(b, "e { T: {\"abc\"}\n C: {1} }");
    (void)converge(a, b);
    (void)commit(a, "e { C: {12} }");
    (void)commit(b, "e { C: {102} }");
    (void)converge(a, b);
    assert_state(a, base, "e { T: {\"abbc\"}\n C: {112} }");
}

static void writing_a_member_drops_its_conflict(void **state) {
    (void)state;
    const char *base = POINT "e { P: {0, 0} }";
    start(base);
    (void)commit(a, "e { P: {1, 1} }");
    (void)commit(b, "e { P: {2, 2} }");
    (void)converge(a, b);
    (void)commit(a, "e { P: {3, 2} }");
    (void)converge(a, b);
    assert_string_equal(conflicts_of(b), "value e P y 2 1\n");

    const cairn_store *store = cairn_history_blocks(b.history);
    cairn_cid root = head_root(b);
    root = resolve_all(store, &root, CAIRN_RESOLVE_TAKE_OTHER);
    must(cairn_history_commit(
        b.history, &CAIRN_DESC(cairn_commit_desc, .store = store, .root = &root), NULL, &failure));
    root = converge(a, b);
    cairn_cid expected = root_after(NULL, 1, base, "e { P: {3, 1} }");
    assert_same_root(&root, &expected);
}

static void a_delete_drops_no_conflict_on_what_referred_to_it(void **state) {
    (void)state;
    start("struct Link(to: entity)\nu {}\nv {}\ne { Link }");
    (void)commit(a, "e { Link: {u} }");
    (void)commit(b, "e { Link: {v} }");
    (void)converge(a, b);
    (void)commit(a, "!delete v");
    (void)converge(a, b);
    assert_string_equal(conflicts_of(b), "value e Link to null \"u\"\n");
}

/* Makes a line of entities under one, and returns its end. */
static cairn_entity dig(peer self, const char *top, size_t depth) {
    cairn_entity end = cairn_lookup(self.world, top);
    while (depth--) {
        assert_done(
            self.world,
            cairn_entity_new(self.world, &CAIRN_DESC(cairn_entity_desc, .parent = end), &end));
    }
    return end;
}

static void a_move_that_would_go_too_deep_is_skipped(void **state) {
    (void)state;
    start("u {}\nv {}");
    (void)dig(a, "u", 600);
    (void)commit_at(a, "", 1);
    assert_done(b.world,
                cairn_entity_reparent(b.world, cairn_lookup(b.world, "u"), dig(b, "v", 600)));
    (void)commit_at(b, "", 2);
    (void)converge(a, b);
    assert_true(strncmp(conflicts_of(a), "cycle u parent null ", 20) == 0);
}

static void a_checkout_keeps_handles_and_guards_edits(void **state) {
    (void)state;
    start(POINT "e { P: {0, 0} }");
    cairn_entity handle = cairn_lookup(a.world, "e");
    cairn_cid first = commit(a, "e { P: {1, 0} }");
    cairn_cid old_root = head_root(a);
    (void)commit(a, "e { P: {2, 0} }\nf {}");
    assert_int_equal(commit(a, "").codec, 0);

    edit(a.world, "g {}");
    cairn_heads version = {&first, 1};
    must_fail(cairn_history_checkout(a.history, &version, NULL, &failure), CAIRN_ERROR_STATE,
              "edits that have not been committed");
    must(cairn_history_checkout(a.history, &version,
                                &CAIRN_DESC(cairn_checkout_desc, .discard_edits = true), &failure));
    cairn_cid root = root_of(a.world, NULL);
    assert_same_root(&root, &old_root);
    assert_int_equal(cairn_lookup(a.world, "e"), handle);

    (void)commit(a, "e { P: {1, 5} }");
    assert_int_equal(cairn_history_heads(a.history).count, 2);
    assert_state(a, POINT, "e { P: {2, 5} }\nf {}");
}

static void a_checkout_makes_a_tag_of_a_type(void **state) {
    (void)state;
    start("struct X(n: i32)\ne { X: {1} }");
    cairn_entity handle = cairn_lookup(b.world, "e");
    (void)commit(a, "!delete X~X {}\ne { X }");
    (void)converge(a, b);
    assert_int_equal(cairn_lookup(b.world, "e"), handle);
}

static void a_checkout_gives_no_registered_type_another_layout(void **state) {
    (void)state;
    static const cairn_member member = {.name = "n", .kind = CAIRN_KIND_I32};
    static const cairn_layout layout = {CAIRN_LAYOUT_SIZES, .path = "N", .kind = CAIRN_KIND_STRUCT,
                                        .members = &member, .member_count = 1};
    a = peer_start("struct N(n: i32)\ne { N: {1} }");
    b = peer_new(2, NULL);
    assert_true(cairn_type_for(b.world, &layout) != 0);
    pull(b, a);
    cairn_cid before = root_of(b.world, NULL);
    (void)commit(a, "!delete N~struct N(n: f64, m: f64)\ne { N: {1, 2} }");
    cairn_buffer pack = export_since(a, NULL);
    must(import(b, &pack));
    cairn_buffer_free(&pack);
    must_fail(cairn_history_checkout(b.history, NULL, NULL, &failure), CAIRN_ERROR_LAYOUT,
              "the program registered the type");
    cairn_cid after = root_of(b.world, NULL);
    assert_same_root(&before, &after);
}

static void the_first_change_fixes_the_selection(void **state) {
    (void)state;
    const char *roots[] = {"level"};
    cairn_selection selection = CAIRN_DESC(cairn_selection, .roots = roots, .root_count = 1);
    a = peer_new(1, &CAIRN_DESC(cairn_history_desc, .selection = &selection));
    b = peer_new(2, NULL);
    (void)commit(a, POINT "level { e { P: {1, 1} } }\ncamera {}");
    edit(b.world, "menu {}");
    pull(b, a);
    assert_int_equal(commit(b, "cursor {}").codec, 0);
    (void)commit(b, "level { f {} }");
    pull(a, b);
    assert_true(cairn_lookup(a.world, "level.f") && cairn_lookup(a.world, "camera") &&
                cairn_lookup(b.world, "menu"));
    assert_false(cairn_lookup(a.world, "cursor") || cairn_lookup(b.world, "camera"));
}

static void a_commit_pairs_the_ids_that_a_script_changed(void **state) {
    (void)state;
    start(POINT "old { P: {5, 5}\n c { P: {6, 6} } }");
    const cairn_store *store = cairn_history_blocks(a.history);
    cairn_cid root = root_after(store, 1, POINT "new { P: {5, 5}\n c { P: {6, 6} } }", "");
    must(cairn_history_commit(
        a.history, &CAIRN_DESC(cairn_commit_desc, .store = store, .root = &root, .pair_ids = true),
        NULL, &failure));
    (void)commit(b, "old.c { P: {7, 6} }");
    (void)converge(a, b);
    assert_state(a, POINT "old { P: {5, 5}\n c { P: {7, 6} } }", "!rename old new");
    assert_string_equal(conflicts_of(a), "");
}

static cairn_status type(peer self, const char *text, cairn_text_splice *splices, size_t count) {
    char script[128];
    snprintf(script, sizeof script, "e { T: {\"%s\"} }", text);
    edit(self.world, script);
    for (size_t i = 0; i < count; i++) {
        splices[i].entity = cairn_entity_id(self.world, cairn_lookup(self.world, "e"));
        splices[i].component = cairn_entity_id(self.world, cairn_lookup(self.world, "T"));
        splices[i].member = "s";
    }
    return cairn_history_commit(
        self.history, &CAIRN_DESC(cairn_commit_desc, .splices = splices, .splice_count = count),
        NULL, &failure);
}

#define BYTES(text)                                                                                \
    { (const uint8_t *)(text), sizeof(text) - 1 }

static void a_caller_may_say_what_was_typed(void **state) {
    (void)state;
    start(TEXT "e { T: {\"éaaa\"} }");
    /* A comparison cannot tell which of the three went. Two that took different ones leave one. */
    must(type(a, "éaa", &(cairn_text_splice){.at = 1, .removed = 1}, 1));
    cairn_text_splice splices[] = {{.at = 3, .removed = 1, .inserted = BYTES("xyz")},
                                   {.at = 0, .inserted = BYTES("ü")},
                                   {.at = 5, .removed = 1}};
    must_fail(type(b, "üéaaxyz", splices, 3), CAIRN_ERROR_ARGUMENT,
              "entity e: the splices do not give the text");
    must(type(b, "üéaaxz", splices, 3));
    (void)converge(a, b);
    assert_state(a, TEXT, "e { T: {\"üéaxz\"} }");
    must_fail(type(a, "x", &(cairn_text_splice){.at = 6}, 1), CAIRN_ERROR_ARGUMENT, "past the end");
}

static void a_commit_may_not_break_a_range(void **state) {
    (void)state;
    start("struct H(hp: {i32, range: {0, 10}})\ne { H: {5} }");
    int32_t *points =
        cairn_get_mutable(a.world, cairn_lookup(a.world, "e"), cairn_lookup(a.world, "H"));
    assert_non_null(points);
    *points = 11;
    must_fail(cairn_history_commit(a.history, NULL, NULL, &failure), CAIRN_ERROR_RULE,
              "entity e, component H, member hp");
    const cairn_store *store = cairn_history_blocks(b.history);
    cairn_cid root = root_of(a.world, store);
    must_fail(cairn_history_commit(b.history,
                                   &CAIRN_DESC(cairn_commit_desc, .store = store, .root = &root),
                                   NULL, &failure),
              CAIRN_ERROR_RULE, "entity e, component H: a member is out of its range");
}

/* ---- Looking back ---- */

static const char *blamed(const char *entity, const char *component, const char *member) {
    static messages found;
    found.text[0] = '\0';
    cairn_blame_desc desc =
        CAIRN_DESC(cairn_blame_desc, .entity = entity, .component = component, .member = member);
    cairn_status status = cairn_history_blame(a.history, &desc, note_message, &found, &failure);
    return status == CAIRN_OK ? found.text : failure.message;
}

static void log_and_blame_go_latest_first(void **state) {
    (void)state;
    start(POINT "map M(key_type: i32, type: P)\ne { P: {0, 0}\n M: [1: {0, 0}] }");
    (void)commit_at(a, "e { P: {1, 0} }", 10);
    (void)commit_at(b, "e { P: {0, 2} }", 20);
    (void)commit_at(a, "e { M: [1: {0, 4}, -2: {0, 0}] }", 30);
    (void)commit_at(b, "f { P: {3, 3} }", 40);
    (void)converge(a, b);
    messages log = {""};
    must(cairn_history_log(a.history, NULL, note_message, &log, &failure));
    assert_string_equal(log.text, "f { P: {3, 3} };e { M: [1: {0, 4}, -2: {0, 0}] };"
                                  "e { P: {0, 2} };e { P: {1, 0} };start;");

    assert_string_equal(blamed("e", "P", "x"), "e { P: {1, 0} };start;");
    assert_string_equal(blamed("e", "P", NULL), "e { P: {0, 2} };e { P: {1, 0} };start;");
    assert_string_equal(blamed("e", "M", "[1].x"), "start;");
    assert_string_equal(blamed("e", "M", "[1].y"), "e { M: [1: {0, 4}, -2: {0, 0}] };start;");
    assert_string_equal(blamed("e", "M", "[-2]"), "e { M: [1: {0, 4}, -2: {0, 0}] };");
    assert_string_equal(blamed("f", NULL, NULL), "f { P: {3, 3} };");
    assert_string_equal(blamed("g", NULL, NULL), "no entity has the path 'g'");
    assert_non_null(strstr(blamed("e", "P", "z"), "there is no member 'z'"));
    assert_string_equal(blamed("e", "M", "[1"), "there is no member '[1'");
}

static void a_change_is_reverted_or_picked(void **state) {
    (void)state;
    const char *base = POINT COUNTER "e { P: {0, 0}\n C: {0} }\ngone {}";
    start(base);
    cairn_cid first = cairn_history_first(a.history);
    cairn_cid change = commit(a, "e { P: {1, 0}\n C: {5} }\nf {}~!delete gone");
    cairn_cid later = commit(a, "e { P: {1, 2}\n C: {7} }");
    must(cairn_history_revert(a.history, &change, NULL, NULL, &failure));
    (void)converge(a, b);
    assert_state(b, base, "e { P: {0, 2}\n C: {2} }");

    cairn_cid picked;
    must(cairn_history_checkout(b.history, &(cairn_heads){&first, 1}, NULL, &failure));
    must(cairn_history_cherry_pick(b.history, &later, NULL, &picked, &failure));
    cairn_cid roots[] = {root_of(b.world, NULL),
                         root_after(NULL, 1, base, "e { P: {0, 2}\n C: {2} }")};
    assert_same_root(&roots[0], &roots[1]);

    (void)commit(a, "e { P: {0, 9} }");
    must(cairn_history_revert(a.history, &later, NULL, NULL, &failure));
    assert_string_equal(conflicts_of(a), "value e P y 9 0\n");
    must_fail(cairn_history_revert(a.history, &first, NULL, NULL, &failure), CAIRN_ERROR_STATE,
              "the history starts there");
}

static bool undo(peer self) {
    cairn_cid id;
    must(cairn_history_undo(self.history, NULL, &id, &failure));
    return id.codec != 0;
}

static bool redo(peer self) {
    cairn_cid id;
    must(cairn_history_redo(self.history, NULL, &id, &failure));
    return id.codec != 0;
}

static void undo_takes_back_only_ones_own_edits(void **state) {
    (void)state;
    const char *base = POINT TEXT "struct Look(at: i32)\nLook { (Sync, LatestOnly) }\n"
                                  "e { P: {0, 0}\n T: {\"a c\"}\n Look: {0} }";
    start(base);
    (void)commit(a, "e { P: {1, 1} }");
    (void)commit(a, "e { T: {\"a b c\"} }\nmine {}");
    (void)commit(a, "e { Look: {4} }");
    pull(b, a);
    (void)commit(b, "e { P: {1, 7}\n T: {\"a b c d\"} }");
    pull(a, b);

    assert_false(redo(a));
    assert_true(undo(a));
    assert_state(a, base, "e { P: {1, 7}\n T: {\"a c d\"}\n Look: {4} }");
    assert_true(undo(a));
    assert_state(a, base, "e { P: {0, 7}\n T: {\"a c d\"}\n Look: {4} }");
    assert_false(undo(a));
    assert_true(redo(a) && redo(a) && undo(a) && redo(a));
    assert_false(redo(a));
    (void)converge(a, b);
    assert_state(b, base, "e { P: {1, 7}\n T: {\"a b c d\"}\n Look: {4} }\nmine {}");
    assert_string_equal(conflicts_of(b), "");
    assert_true(undo(a));
    (void)commit(a, "other {}");
    assert_false(redo(a));
}

static void undoing_one_side_of_a_conflict_leaves_the_other(void **state) {
    (void)state;
    for (uint64_t time = 1; time <= 3; time += 2) {
        (void)stop(NULL);
        start(POINT "e { P: {0, 0} }");
        (void)commit_at(a, "e { P: {1, 0} }", time);
        (void)commit_at(b, "e { P: {2, 0} }", 2);
        (void)converge(a, b);
        assert_true(undo(a));
        assert_string_equal(conflicts_of(a), "");
        assert_state(a, POINT, "e { P: {2, 0} }");
    }
}

int main(void) {
#define TEST(name) cmocka_unit_test_teardown(name, stop)
    const struct CMUnitTest tests[] = {
        TEST(an_add_survives_a_remove_that_had_not_seen_it),
        TEST(the_clock_decides_and_three_values_are_all_kept),
        TEST(identical_typing_is_kept_twice_and_counters_add_once),
        TEST(writing_a_member_drops_its_conflict),
        TEST(a_delete_drops_no_conflict_on_what_referred_to_it),
        TEST(a_move_that_would_go_too_deep_is_skipped),
        TEST(a_checkout_keeps_handles_and_guards_edits),
        TEST(a_checkout_makes_a_tag_of_a_type),
        TEST(a_checkout_gives_no_registered_type_another_layout),
        TEST(the_first_change_fixes_the_selection),
        TEST(a_commit_pairs_the_ids_that_a_script_changed),
        TEST(a_caller_may_say_what_was_typed),
        TEST(a_commit_may_not_break_a_range),
        TEST(log_and_blame_go_latest_first),
        TEST(a_change_is_reverted_or_picked),
        TEST(undo_takes_back_only_ones_own_edits),
        TEST(undoing_one_side_of_a_conflict_leaves_the_other),
    };
    int failures = run_rows(a_row_holds, NULL, NULL);
    return failures + cmocka_run_group_tests(tests, NULL, NULL);
}
