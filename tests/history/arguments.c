/* The less usual things that a caller may give a history, and those that it refuses. */
#include "history/peer.h"
#include "support/sweep.h"

#include <stdio.h>
#include <string.h>

#define POINT "struct P(x: f32, y: f32)\n"
#define COMMIT(self, ...)                                                                          \
    cairn_history_commit((self).history, &CAIRN_DESC(cairn_commit_desc, __VA_ARGS__), NULL,        \
                         &failure)
#define BYTES(text)                                                                                \
    { (const uint8_t *)(text), sizeof(text) - 1 }

static cairn_id id_at(peer self, const char *path) {
    return cairn_entity_id(self.world, cairn_lookup(self.world, path));
}

static size_t count_heads(peer self) {
    return cairn_history_heads(self.history).count;
}

/* ---- Commits ---- */

static void a_commit_refuses_a_wrong_descriptor(void **state) {
    (void)state;
    peer a = peer_start(POINT "e { P: {1, 1} }");
    cairn_cid root = head_root(a);
    edit(a.world, "e { P: {2, 2} }");
    must_fail(COMMIT(a, .message = "\xff"), CAIRN_ERROR_ARGUMENT, "not UTF-8");
    must_fail(COMMIT(a, .time = UINT64_MAX), CAIRN_ERROR_ARGUMENT, "past the year 10000");
    must_fail(COMMIT(a, .root = &root), CAIRN_ERROR_ARGUMENT, "are NULL");
    must_fail(COMMIT(a, .splice_count = 1), CAIRN_ERROR_ARGUMENT, "are NULL");
    must_fail(COMMIT(a, .parents = &(cairn_heads){&root, 1}), CAIRN_ERROR_NOT_FOUND, "no change");
    must_fail(COMMIT(a, .parents = &(cairn_heads){0}), CAIRN_ERROR_STATE, "version has no changes");
    cairn_cid now = head_root(a);
    assert_same_root(&now, &root);
    peer_free(a);
}

static void a_commit_may_name_its_parents(void **state) {
    (void)state;
    peer a = peer_start(POINT "e { P: {1, 1} }");
    cairn_cid first = cairn_history_first(a.history);
    (void)commit(a, "e { P: {2, 1} }");
    edit(a.world, "e { P: {1, 3} }");
    must(COMMIT(a, .parents = &(cairn_heads){&first, 1}));
    assert_int_equal(count_heads(a), 2);
    assert_state(a, POINT, "e { P: {2, 3} }");
    peer_free(a);
}

static void a_first_change_may_be_a_snapshot(void **state) {
    (void)state;
    peer a = peer_new(1, NULL);
    cairn_history *bare = NULL;
    must(cairn_history_new(NULL, &bare, &failure));
    const cairn_store *store = cairn_history_blocks(a.history);
    cairn_cid root = root_after(store, 1, POINT "e { P: {1, 1} }", "");
    must(cairn_history_verify(bare, &failure));
    must_fail(cairn_history_commit(bare, NULL, NULL, &failure), CAIRN_ERROR_STATE, "no live world");
    must(COMMIT((peer){.history = bare}, .store = store, .root = &root));
    must_fail(cairn_history_checkout(bare, NULL, NULL, &failure), CAIRN_ERROR_STATE,
              "no live world");
    must(COMMIT(a, .store = store, .root = &root));
    cairn_cid roots[] = {root_of(a.world, NULL), head_root((peer){.history = bare})};
    assert_same_root(&roots[0], &root);
    assert_same_root(&roots[1], &root);
    cairn_history_free(bare);
    peer_free(a);
}

static void the_same_commit_twice_is_one_change(void **state) {
    (void)state;
    peer a = peer_start(POINT "e { P: {1, 1} }");
    cairn_cid first = cairn_history_first(a.history);
    cairn_cid once = commit(a, "e { P: {2, 1} }");
    must(cairn_history_checkout(a.history, &(cairn_heads){&first, 1}, NULL, &failure));
    cairn_cid twice = commit(a, "e { P: {2, 1} }");
    assert_same_root(&once, &twice);
    assert_int_equal(count_heads(a), 1);
    peer_free(a);
}

/* ---- Selections ---- */

static void a_history_may_select_by_tag(void **state) {
    (void)state;
    peer a = {.world = new_world(1)};
    edit(a.world, POINT "Saved {}\nkept { Saved\n P: {1, 1} }\nother { P: {2, 2} }");
    cairn_selection selection = CAIRN_DESC(cairn_selection, .tag = cairn_lookup(a.world, "Saved"));
    cairn_history_desc desc = CAIRN_DESC(cairn_history_desc, .selection = &selection);
    must_fail(cairn_history_new(&desc, &a.history, &failure), CAIRN_ERROR_ARGUMENT,
              "needs a live world");
    desc.host = cairn_world_host(a.world);
    must(cairn_history_new(&desc, &a.history, &failure));
    (void)commit(a, "");
    assert_int_equal(commit(a, "other { P: {3, 3} }").codec, 0);
    assert_int_not_equal(commit(a, "kept { P: {4, 4} }").codec, 0);

    peer b = peer_new(2, NULL);
    cairn_buffer pack = export_since(a, NULL);
    must(import(b, &pack));
    must_fail(COMMIT(b, .message = ""), CAIRN_ERROR_NOT_FOUND, "lacks the tag");
    must(cairn_history_checkout(b.history, NULL, NULL, &failure));
    assert_int_equal(cairn_lookup(b.world, "other"), 0);
    edit(b.world, "kept { P: {5, 5} }\nlocal {}");
    must(cairn_history_checkout(b.history, NULL,
                                &CAIRN_DESC(cairn_checkout_desc, .discard_edits = true), &failure));
    const float *point =
        cairn_get(b.world, cairn_lookup(b.world, "kept"), cairn_lookup(b.world, "P"));
    assert_true(point[0] == 4);
    assert_int_not_equal(cairn_lookup(b.world, "local"), 0);
    cairn_buffer_free(&pack);
    peer_free(a);
    peer_free(b);
}

static void a_selection_with_a_missing_root_is_refused(void **state) {
    (void)state;
    cairn_history *history = NULL;
    const char *const roots[] = {NULL};
    for (int is_listed = 0; is_listed < 2; is_listed++) {
        cairn_selection selection =
            CAIRN_DESC(cairn_selection, .roots = is_listed ? roots : NULL, .root_count = 1);
        must_fail(cairn_history_new(&CAIRN_DESC(cairn_history_desc, .selection = &selection),
                                    &history, &failure),
                  CAIRN_ERROR_ARGUMENT, "a root of the selection is NULL");
    }
}

/* ---- Splices ---- */

#define NOTES                                                                                      \
    "struct N(s: string, t: string, plain: string)\nstruct M(s: string)\n"                         \
    "N { s { (Merge, Text) }\n t { (Merge, Text) } }\nM { s { (Merge, Text) } }\nX {}\n"

static cairn_text_splice typed(peer self, const char *entity, const char *component,
                               const char *member, size_t at) {
    return (cairn_text_splice){id_at(self, entity), id_at(self, component), .member = member,
                               .at = at, .removed = 1};
}

static void one_commit_may_splice_several_texts(void **state) {
    (void)state;
    peer a = peer_start(NOTES "e { N: {\"aaaaaaaaaaaa\", \"aaa\", \"\"}\n M: {\"aaa\"} }\n"
                              "f { M: {\"aaa\"} }");
    peer b = peer_clone(a, 2);
    /* Each takes another letter of each text, which only the splices can tell. */
    for (size_t side = 0; side < 2; side++) {
        peer self = side ? b : a;
        cairn_text_splice splices[] = {
            typed(self, "e", "N", "s", 10 + side), typed(self, "e", "N", "t", side),
            typed(self, "e", "M", "s", side), typed(self, "f", "M", "s", side)};
        edit(self.world,
             "e { N: {\"aaaaaaaaaaa\", \"aa\", \"\"}\n M: {\"aa\"} }\nf { M: {\"aa\"} }");
        must(COMMIT(self, .splices = splices, .splice_count = 4));
    }
    (void)converge(a, b);
    assert_state(a, NOTES, "e { N: {\"aaaaaaaaaa\", \"a\", \"\"}\n M: {\"a\"} }\nf { M: {\"a\"} }");
    peer_free(a);
    peer_free(b);
}

static void splices_of_what_is_new_or_gone_are_passed_over(void **state) {
    (void)state;
    peer a = peer_start(NOTES "same { M: {\"a\"} }\ngains { X }\nloses { M: {\"a\"} }");
    edit(a.world, "gains { M: {\"b\"} }~!remove loses M");
    cairn_text_splice splices[] = {typed(a, "same", "M", "s", 9), typed(a, "gains", "M", "s", 9),
                                   typed(a, "loses", "M", "s", 9), typed(a, "gains", "X", "s", 9)};
    must(COMMIT(a, .splices = splices, .splice_count = 4));
    assert_state(a, NOTES, "same { M: {\"a\"} }\ngains { X\n M: {\"b\"} }\nloses {}");
    peer_free(a);
}

static void a_splice_must_be_text_and_of_a_text(void **state) {
    (void)state;
    peer a = peer_start(NOTES "e { N: {\"ab\", \"\", \"ab\"} }");
    edit(a.world, "e { N: {\"a\", \"\", \"a\"} }");
    cairn_text_splice splice = typed(a, "e", "N", "plain", 1);
    must_fail(COMMIT(a, .splices = &splice, .splice_count = 1), CAIRN_ERROR_ARGUMENT,
              "no string with the rule Text");
    splice.member = "absent";
    must_fail(COMMIT(a, .splices = &splice, .splice_count = 1), CAIRN_ERROR_NOT_FOUND, "no member");
    splice.member = "s";
    splice.inserted = (cairn_bytes)BYTES("\xff");
    must_fail(COMMIT(a, .splices = &splice, .splice_count = 1), CAIRN_ERROR_ARGUMENT, "not UTF-8");
    peer_free(a);
}

/* ---- Blame ---- */

static messages blamed;

#define BLAME(self, ...)                                                                           \
    (blamed = (messages){""},                                                                      \
     cairn_history_blame((self).history, &CAIRN_DESC(cairn_blame_desc, __VA_ARGS__), note_message, \
                         &blamed, &failure))

static void say(peer self, const char *message, const char *steps) {
    edit(self.world, steps);
    must(COMMIT(self, .message = message));
}

static void blame_finds_entries_by_each_kind_of_key(void **state) {
    (void)state;
    peer a = peer_start("map Numbered(key_type: i32, type: i32)\nvector Ints(type: i32)\n"
                        "map Named(key_type: string, type: i32)\n"
                        "map Owned(key_type: entity, type: i32)\nship {}\n"
                        "struct B(numbered: Numbered, named: Named, owned: Owned, list: Ints)\n"
                        "e { B: {list: [1, 2]} }");
    say(a, "number", "e { B: {numbered: [-3: 1]} }");
    say(a, "name", "e { B: {named: [\"gold\": 1]} }");
    say(a, "owner", "e { B: {owned: [ship: 1]} }");
    say(a, "list", "e { B: {list: [1, 3]} }");
    const char *const cases[][2] = {{"numbered[-3]", "number;"}, {"numbered[3]", ""},
                                    {"named[gold]", "name;"},    {"named[\"gold\"]", "name;"},
                                    {"owned[ship]", "owner;"},   {"list[0]", "list;start;"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        must(BLAME(a, .entity = "e", .component = "B", .member = cases[i][0]));
        assert_string_equal(blamed.text, cases[i][1]);
    }
    const char *const wrong[] = {
        "numbered[x]", "numbered[]", "numbered[-]", "numbered[-0]",
        "numbered[3",  "[3]",        "list[0][0]",  "numbered[18446744073709551616]"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        must_fail(BLAME(a, .entity = "e", .component = "B", .member = wrong[i]),
                  CAIRN_ERROR_NOT_FOUND, "no member");
    }
    peer_free(a);
}

static bool note_one(void *context, const cairn_change *change) {
    return !note_message(context, change);
}

static void blame_takes_pairs_versions_and_ids(void **state) {
    (void)state;
    peer a = peer_start("struct Likes(n: i32)\nX {}\nship {}\ne { X\n (Likes, ship): {1} }");
    cairn_cid first = cairn_history_first(a.history);
    say(a, "more", "e { (Likes, ship): {2} }");
    must(BLAME(a, .entity = "e", .component = "Likes", .target = "ship", .member = "n"));
    assert_string_equal(blamed.text, "more;start;");
    must(BLAME(a, .entity = "e", .component = "X", .member = ""));
    assert_string_equal(blamed.text, "start;");
    must(BLAME(a, .entity = "e", .version = &(cairn_heads){&first, 1}));
    assert_string_equal(blamed.text, "start;");

    blamed = (messages){""};
    cairn_blame_desc desc = CAIRN_DESC(cairn_blame_desc, .entity = "e");
    must(cairn_history_blame(a.history, &desc, note_one, &blamed, &failure));
    assert_string_equal(blamed.text, "more;");
    must_fail(cairn_history_blame(a.history, &desc, NULL, NULL, &failure), CAIRN_ERROR_ARGUMENT,
              "needs a visitor");
    must_fail(BLAME(a, .component = "X"), CAIRN_ERROR_ARGUMENT, "an entity");
    must_fail(BLAME(a, .entity = "e", .target = "ship"), CAIRN_ERROR_ARGUMENT, "relationship");
    must_fail(BLAME(a, .entity = "#x"), CAIRN_ERROR_ARGUMENT, "is not a path");

    char path[64] = "ship.#";
    cairn_id id = id_at(a, "e");
    (void)cairn_id_format(&id, path + strlen(path));
    must_fail(BLAME(a, .entity = path), CAIRN_ERROR_NOT_FOUND, "no entity has the path");
    must_fail(BLAME(a, .entity = "#0123456789abcdef0123456789abcdef"), CAIRN_ERROR_NOT_FOUND,
              "no entity has the path");
    peer_free(a);
}

/* ---- Imports, cuts and undoing ---- */

static void a_waiting_change_lands_once_the_storage_has_its_parent(void **state) {
    (void)state;
    spare_calls(true);
    static shelf kept;
    cairn_history_desc desc = shelf_desc(&kept);
    peer a = peer_new(1, &desc);
    (void)commit(a, POINT "e { P: {1, 1} }");
    desc = shelf_desc(&kept);
    peer late = peer_new(2, &desc);
    cairn_cid parent = commit(a, "e { P: {2, 1} }");
    peer other = peer_clone(a, 3);
    size_t count = kept.change_count;
    (void)commit(other, "e { P: {2, 3} }");

    cairn_buffer pack = export_since(other, &parent);
    kept.change_count = count - 1;
    must(import(late, &pack));
    assert_int_equal(cairn_history_missing(late.history, NULL, 0), 1);
    kept.change_count = count;
    must(cairn_history_join(late.history, NULL, &failure));
    assert_int_equal(cairn_history_missing(late.history, NULL, 0), 0);
    assert_state(late, POINT, "e { P: {2, 3} }");
    cairn_buffer_free(&pack);
    peer_free(a);
    peer_free(late);
    peer_free(other);
    shelf_empty(&kept);
    spare_calls(false);
}

static void a_cut_history_passes_over_what_came_before_it(void **state) {
    (void)state;
    peer a = peer_start(POINT "e { P: {0, 0} }");
    cairn_cid early = commit(a, "e { P: {1, 0} }");
    (void)commit(a, "e { P: {2, 0} }");
    cairn_cid base = commit(a, "e { P: {3, 0} }");
    peer b = peer_clone(a, 2);
    must(cairn_history_checkout(b.history, &(cairn_heads){&early, 1}, NULL, &failure));
    must_fail(cairn_history_cut(b.history, &base, &failure), CAIRN_ERROR_STATE, "the live world");
    must(cairn_history_checkout(b.history, NULL, NULL, &failure));
    must(cairn_history_cut(b.history, &base, &failure));
    must(cairn_history_cut(b.history, &base, &failure));
    must_fail(cairn_history_cut(b.history, &early, &failure), CAIRN_ERROR_NOT_FOUND, "was cut");

    (void)commit(a, "e { P: {4, 0} }");
    cairn_buffer pack = export_since(a, NULL);
    must(import(b, &pack));
    assert_state(b, POINT, "e { P: {4, 0} }");
    cairn_buffer_free(&pack);
    peer_free(a);
    peer_free(b);
}

static void undo_passes_over_a_change_that_edits_nothing(void **state) {
    (void)state;
    peer a = peer_start(POINT "e { P: {1, 1} }");
    (void)commit(a, "e { P: {2, 2} }");
    must(COMMIT(a, .allow_empty = true));
    must(cairn_history_undo(a.history, NULL, NULL, &failure));
    assert_state(a, POINT, "e { P: {1, 1} }");
    peer_free(a);
}

/* ---- A world that is large enough for its trees to be searched side by side ---- */

static void forks_of_a_large_world_merge(void **state) {
    (void)state;
    const char *const sides[] = {"for i in 0..40 { crowd { \"e$i\" { P: {1, 0} } } }",
                                 "for i in 20..60 { crowd { \"e$i\" { P: {y: 2} } } }"};
    peer a = peer_start(POINT "crowd { for i in 0..20100 { \"e$i\" { P: {0, 0} } } }");
    cairn_cid first = cairn_history_first(a.history);
    for (size_t i = 0; i < 2; i++) {
        must(cairn_history_checkout(a.history, &(cairn_heads){&first, 1}, NULL, &failure));
        (void)commit(a, sides[i]);
    }
    edit(a.world, "for i in 0..40 { crowd { \"e$i\" { P: {x: 1} } } }");
    cairn_cid roots[] = {head_root(a), root_of(a.world, NULL)};
    assert_int_equal(count_heads(a), 2);
    assert_same_root(&roots[0], &roots[1]);
    peer_free(a);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_commit_refuses_a_wrong_descriptor),
        cmocka_unit_test(a_commit_may_name_its_parents),
        cmocka_unit_test(a_first_change_may_be_a_snapshot),
        cmocka_unit_test(the_same_commit_twice_is_one_change),
        cmocka_unit_test(a_history_may_select_by_tag),
        cmocka_unit_test(a_selection_with_a_missing_root_is_refused),
        cmocka_unit_test(one_commit_may_splice_several_texts),
        cmocka_unit_test(splices_of_what_is_new_or_gone_are_passed_over),
        cmocka_unit_test(a_splice_must_be_text_and_of_a_text),
        cmocka_unit_test(blame_finds_entries_by_each_kind_of_key),
        cmocka_unit_test(blame_takes_pairs_versions_and_ids),
        cmocka_unit_test(a_waiting_change_lands_once_the_storage_has_its_parent),
        cmocka_unit_test(a_cut_history_passes_over_what_came_before_it),
        cmocka_unit_test(undo_passes_over_a_change_that_edits_nothing),
        cmocka_unit_test(forks_of_a_large_world_merge)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
