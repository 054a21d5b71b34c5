/* Histories of part of a world or of none, and questions that they must refuse. */
#include "history/peer.h"
#include "support/sweep.h"

#include "base/buffer.h"
#include "base/compiler.h"

#include <stdio.h>

#define COMMIT(...) (&CAIRN_DESC(cairn_commit_desc, __VA_ARGS__))
#define TYPES "struct P(x: i32)\nSaved {}\n"

static shelf kept;

static void assert_world(peer self, cairn_cid expected) {
    cairn_cid root = root_of(self.world, NULL);
    assert_same_root(&root, &expected);
}

static int32_t x_of(peer self, const char *path) {
    const int32_t *x =
        cairn_get(self.world, cairn_lookup(self.world, path), cairn_lookup(self.world, "P"));
    return x ? *x : -1;
}

static void a_history_with_no_world_takes_snapshots(void **state) {
    (void)state;
    cairn_history *history = NULL;
    cairn_store *store = NULL;
    cairn_cid root;
    must(cairn_memory_store_new(NULL, &store, &failure));
    must(cairn_history_new(NULL, &history, &failure));
    must_fail(cairn_history_root(history, NULL, &root, &failure), CAIRN_ERROR_STATE, "no changes");
    must_fail(cairn_history_commit(history, NULL, NULL, &failure), CAIRN_ERROR_STATE,
              "no live world");
    must_fail(cairn_history_checkout(history, NULL, NULL, &failure), CAIRN_ERROR_STATE,
              "no live world");
    cairn_cid roots[] = {root_after(store, 1, TYPES, "a { P: {1} }"),
                         root_after(store, 1, TYPES, "a { P: {2} }")};
    cairn_cid ids[2];
    for (size_t i = 0; i < 2; i++) {
        must(cairn_history_commit(history, COMMIT(.store = store, .root = &roots[i]), &ids[i],
                                  &failure));
    }
    must(cairn_history_commit(history, COMMIT(.store = store, .root = &roots[1]), &root, &failure));
    assert_int_equal(root.codec, 0);
    must(cairn_history_revert(history, &ids[1], NULL, NULL, &failure));
    must(cairn_history_root(history, NULL, &root, &failure));
    assert_same_root(&root, &roots[0]);
    must(cairn_history_commit(history,
                              COMMIT(.store = store, .root = &roots[1],
                                     .parents = &(cairn_heads){ids, 1}, .message = "again"),
                              NULL, &failure));
    assert_int_equal(cairn_history_heads(history).count, 2);
    cairn_history_free(history);
    cairn_memory_store_free(store);
}

static void a_snapshot_that_the_storage_refuses_leaves_the_world_as_it_was(void **state) {
    (void)state;
    cairn_store *store = NULL;
    must(cairn_memory_store_new(NULL, &store, &failure));
    for (int32_t x = 1; x <= 2; x++) {
        cairn_cid root = root_after(store, 1, TYPES, x == 1 ? "a { P: {1} }" : "a { P: {2} }");
        const cairn_commit_desc *desc = COMMIT(.store = store, .root = &root);
        cairn_history_desc opening = shelf_desc(&kept);
        peer self = peer_new(2, &opening);
        edit(self.world, "unsaved {}");
        cairn_cid before = root_of(self.world, NULL);
        spare_calls(kept.is_full = true);
        must_fail(cairn_history_commit(self.history, desc, NULL, &failure), CAIRN_ERROR_IO,
                  "could not keep");
        spare_calls(kept.is_full = false);
        assert_world(self, before);
        must(cairn_history_commit(self.history, desc, NULL, &failure));
        assert_world(self, root);
        peer_free(self);
    }
    shelf_empty(&kept);
    cairn_memory_store_free(store);
}

static void discarding_edits_leaves_what_is_not_selected(void **state) {
    (void)state;
    peer self = {new_world(1), NULL};
    edit(self.world, TYPES "a { Saved; P: {1} }\nother { P: {5} }");
    cairn_selection tagged = CAIRN_DESC(cairn_selection, .tag = cairn_lookup(self.world, "Saved"));
    must(cairn_history_new(
        &CAIRN_DESC(cairn_history_desc, .host = cairn_world_host(self.world), .selection = &tagged),
        &self.history, &failure));
    cairn_cid first = commit(self, "");
    assert_int_equal(commit(self, "other { P: {6} }").codec, 0);
    (void)commit(self, "a { P: {2} }");
    edit(self.world, "a { P: {3} }");
    must_fail(cairn_history_checkout(self.history, &(cairn_heads){&first, 1}, NULL, &failure),
              CAIRN_ERROR_STATE, "not been committed");
    cairn_checkout_desc discarding = CAIRN_DESC(cairn_checkout_desc, .discard_edits = true);
    must(cairn_history_checkout(self.history, NULL, &discarding, &failure));
    assert_int_equal(x_of(self, "a"), 2);
    must(cairn_history_checkout(self.history, &(cairn_heads){&first, 1}, NULL, &failure));
    assert_int_equal(x_of(self, "a"), 1);
    assert_int_equal(x_of(self, "other"), 6);

    peer clone = peer_clone(self, 2);
    assert_int_equal(x_of(clone, "a"), 2);
    assert_int_equal(cairn_lookup(clone.world, "other"), 0);
    (void)commit(clone, "a { P: {4} }");
    pull(self, clone);
    assert_int_equal(x_of(self, "a"), 4);
    peer_free(clone);
    peer_free(self);
}

static bool count_grant(void *count, const cairn_grant *grant) {
    (void)grant;
    ++*(size_t *)count;
    return true;
}

static void where_nothing_is_guarded_everyone_is_admin(void **state) {
    (void)state;
    peer self = peer_start(TYPES);
    cairn_access_answer answer;
    cairn_cid first = cairn_history_first(self.history);
    size_t count = 0;
    must(cairn_history_access(self.history, NULL, &answer, &failure));
    assert_int_equal(answer.level, CAIRN_GRANT_ADMIN);
    must(cairn_history_grants(self.history, NULL, count_grant, &count, &failure));
    assert_int_equal(count, 1);
    must_fail(cairn_history_grant(self.history,
                                  &(cairn_grant){.holder = "everyone", .level = CAIRN_GRANT_READ},
                                  NULL, NULL, &failure),
              CAIRN_ERROR_STATE, "would not count");
    assert_int_not_equal(cairn_history_countersign(self.history, &first, &failure), CAIRN_OK);
    peer_free(self);
}

static void a_commit_or_a_grant_that_makes_no_sense_is_refused(void **state) {
    (void)state;
    peer self = peer_new(1, &CAIRN_DESC(cairn_history_desc, .is_guarded = true));
    cairn_cid first = commit(self, TYPES);
    assert_int_not_equal(cairn_history_commit(self.history,
                                              COMMIT(.message = "\xff", .allow_empty = true), NULL,
                                              &failure),
                         CAIRN_OK);
    assert_int_not_equal(cairn_history_commit(self.history,
                                              COMMIT(.time = UINT64_MAX, .allow_empty = true), NULL,
                                              &failure),
                         CAIRN_OK);
    static const cairn_grant grants[] = {
        {.level = CAIRN_GRANT_READ},
        {.holder = "", .level = CAIRN_GRANT_READ},
        {.holder = "everyone", .level = 9},
        {.holder = "everyone"},
        {.holder = "everyone", .level = CAIRN_GRANT_READ, .role = "Crew"},
        {.holder = "everyone", .path = "P", .role = "Crew"},
        {.holder = "everyone", .role = ""},
        {.holder = "everyone", .role = "Crew"},
        {.holder = "everyone", .level = CAIRN_GRANT_READ, .path = "nowhere"}};
    for (size_t i = 0; i < CAIRN_COUNT(grants); i++) {
        assert_int_not_equal(cairn_history_grant(self.history, &grants[i], NULL, NULL, &failure),
                             CAIRN_OK);
    }
    assert_same_root(cairn_history_heads(self.history).ids, &first);
    peer_free(self);
}

static cairn_status admit_small(void *context, const cairn_change *change, const cairn_cid *before,
                                const cairn_store *blocks, cairn_error *error) {
    (void)context, (void)before, (void)blocks, (void)error;
    return change->message.size > 8 ? CAIRN_ERROR_DENIED : CAIRN_OK;
}

static void a_program_may_refuse_to_admit_a_change(void **state) {
    (void)state;
    peer author = peer_start(TYPES);
    peer strict = peer_new(2, &CAIRN_DESC(cairn_history_desc, .admit = admit_small));
    pull(strict, author);
    cairn_cid small = commit(author, "a {}");
    (void)commit(author, "large { P: {1} }");
    (void)commit(author, "b {}");
    cairn_cid first = cairn_history_first(author.history);
    cairn_buffer pack = export_since(author, &first);
    must_fail(import(strict, &pack), CAIRN_ERROR_DENIED, "not admitted");
    assert_same_root(cairn_history_heads(strict.history).ids, &small);
    cairn_buffer_free(&pack);
    peer_free(strict);
    peer_free(author);
}

/* Two sides make the same entities, so that only the derived ids tell them apart. */
static void unnamed_families_that_both_sides_add_are_all_kept(void **state) {
    (void)state;
    static const char *const additions[] = {
        "l { _ { P: {1}; (Saved, l); kid { P: {2} }; _ { Saved } } }",
        "l { _ { OrderedChildren; _ { P: {1} }; _ { P: {2} } } }",
        "l { _ : Hull {}\n _ : Hull {} }"};
    static const char start[] = TYPES "prefab Hull { mast { _ { P: {9} } } }\nl {}\n";
    cairn_store *store = NULL;
    must(cairn_memory_store_new(NULL, &store, &failure));
    cairn_cid base = root_after(store, 1, start, "");
    for (size_t i = 0; i < CAIRN_COUNT(additions); i++) {
        const char *other = additions[(i + 1) % CAIRN_COUNT(additions)];
        char both[512];
        (void)snprintf(both, sizeof both, "%s\n%s", additions[i], other);
        cairn_cid ours = root_after(store, 1, start, additions[i]);
        cairn_cid theirs = root_after(store, 1, start, other);
        cairn_cid expected = root_after(store, 1, start, both);
        cairn_cid merged;
        must(cairn_merge(store, &base, &ours, &theirs, NULL, &merged, &failure));
        assert_same_content(store, &merged, &expected);
    }
    cairn_memory_store_free(store);
}

static void a_new_member_that_is_zero_is_no_difference(void **state) {
    (void)state;
    static const char wider[] =
        "enum E(A, B)\nenum F(C: 1)\nstruct Q(n: i32, e: E)\n"
        "struct P(x: i32, q: Q, row: {i32, count: 2}, f: F, on: bool, s: string)";
    static const char *const values[] = {
        "{1}", "{1, {1}}", "{1, {0, B}}", "{1, row: [0, 1]}", "{1, f: C}", "{1, s: \"x\"}"};
    cairn_store *store = NULL;
    must(cairn_memory_store_new(NULL, &store, &failure));
    cairn_cid before = root_after(store, 1, "struct P(x: i32)", "e { P: {1} }");
    for (size_t i = 0; i < CAIRN_COUNT(values); i++) {
        char scene[64];
        cairn_diff *diff = NULL;
        (void)snprintf(scene, sizeof scene, "e { P: %s }", values[i]);
        cairn_cid after = root_after(store, 1, wider, scene);
        must(cairn_diff_new(store, &before, &after, NULL, &diff, &failure));
        bool differs = false;
        for (size_t k = 0; k < cairn_diff_count(diff); k++) {
            differs |= strcmp(cairn_diff_at(diff, k)->path, "e") == 0;
        }
        assert_int_equal(differs, i > 0);
        cairn_diff_free(diff);
    }
    cairn_memory_store_free(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_history_with_no_world_takes_snapshots),
        cmocka_unit_test(a_snapshot_that_the_storage_refuses_leaves_the_world_as_it_was),
        cmocka_unit_test(discarding_edits_leaves_what_is_not_selected),
        cmocka_unit_test(where_nothing_is_guarded_everyone_is_admin),
        cmocka_unit_test(a_commit_or_a_grant_that_makes_no_sense_is_refused),
        cmocka_unit_test(a_program_may_refuse_to_admit_a_change),
        cmocka_unit_test(unnamed_families_that_both_sides_add_are_all_kept),
        cmocka_unit_test(a_new_member_that_is_zero_is_no_difference)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
