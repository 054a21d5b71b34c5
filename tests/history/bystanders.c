/* Merges in which some change or entity that has no part in a clash must have no say in it. */
#include "history/peer.h"

#define POINT "struct P(x: i32)\n"

static void commit_script(peer self, const char *script, const char *migration, uint64_t time) {
    const cairn_store *store = cairn_history_blocks(self.history);
    cairn_cid root = root_after(store, 1, "", script);
    must(cairn_history_commit(self.history,
                              &CAIRN_DESC(cairn_commit_desc, .time = time, .store = store,
                                          .root = &root, .migration = migration),
                              NULL, &failure));
}

static void a_later_edit_does_not_hide_one_from_before_a_migration(void **state) {
    (void)state;
    peer a = peer_start("struct H(hp: i32, max: i32)\na { H: {1, 9} }");
    peer b = peer_clone(a, 2);
    (void)commit_at(b, "a { H: {2, 9} }", 10);
    commit_script(a, "struct H(points: i32, max: i32)\na { H: {1, 9} }", "H: rename hp to points",
                  20);
    pull(b, a);
    (void)commit_at(b, "a { H: {2, 10} }", 30);
    (void)commit_at(a, "a { H: {4, 9} }", 40);
    (void)converge(a, b);
    assert_string_equal(conflicts_of(a), "value a H points 4 2\n");
    peer_free(a);
    peer_free(b);
}

/* A history that is opened anew loads other entities than one that has just checked the changes. */
static void a_cycle_that_is_older_than_its_trait_is_left_alone(void **state) {
    (void)state;
    static shelf kept;
    cairn_history_desc desc = shelf_desc(&kept);
    peer a = peer_new(1, &desc);
    (void)commit(a, POINT "R {}\na { P: {0} }\nb {}");
    peer b = peer_clone(a, 2);
    (void)commit_at(b, "!add a R b~!add b R a", 10);
    (void)commit_at(a, "R { Acyclic }", 20);
    (void)converge(a, b);
    (void)commit_at(a, "level {}", 30);
    (void)converge(a, b);
    (void)commit_at(a, "b { P: {0} }", 40);
    (void)commit_at(a, "a { P: {1} }", 41);
    (void)commit_at(b, "struct N(x: i32)", 50);
    cairn_cid live = converge(a, b);
    assert_string_equal(conflicts_of(a), "");
    peer_free(a);
    desc = shelf_desc(&kept);
    a = peer_new(1, &desc);
    cairn_cid reopened = head_root(a);
    assert_same_root(&reopened, &live);
    peer_free(a);
    peer_free(b);
    shelf_empty(&kept);
}

static void a_reference_to_the_type_of_conflicts_does_not_spoil_one(void **state) {
    (void)state;
    peer a = peer_start(POINT "struct L(to: entity)\nl { L: {sync.Conflicts} }\na { P: {0} }");
    peer b = peer_clone(a, 2);
    (void)commit_at(a, "a { P: {1} }", 10);
    (void)commit_at(b, "a { P: {2} }", 20);
    cairn_cid root = converge(a, b);
    assert_string_equal(conflicts_of(a), "value a P x 2 1\n");
    cairn_world_free(restored(cairn_history_blocks(a.history), &root, 3));
    peer_free(a);
    peer_free(b);
}

static void a_definition_that_is_used_again_lacks_the_child_that_it_lost_meanwhile(void **state) {
    (void)state;
    const char *const roots[] = {"level"};
    cairn_selection selection = CAIRN_DESC(cairn_selection, .roots = roots, .root_count = 1);
    peer a = peer_new(1, &CAIRN_DESC(cairn_history_desc, .selection = &selection));
    (void)commit(a, POINT "prefab Tree { leaf {} }\nlevel { b { P: {0} }\n t : Tree {} }");
    peer b = peer_clone(a, 2);
    (void)commit_at(a, "!delete level.t", 10);
    (void)commit_at(a, "!delete Tree.leaf~level { u : Tree {} }", 20);
    (void)commit_at(b, "level.b { P: {1} }", 30);
    pull(b, a);
    cairn_cid merged = head_root(b);
    (void)commit_at(a, "level.b { P: {1} }", 40);
    cairn_cid in_turn = head_root(a);
    assert_same_root(&merged, &in_turn);
    peer_free(a);
    peer_free(b);
}

static void making_an_entity_anew_ends_an_old_conflict_over_its_deletion(void **state) {
    (void)state;
    peer a = peer_start("X {}\nu {}\nv {}");
    peer b = peer_clone(a, 2);
    (void)commit_at(a, "!delete X", 10);
    (void)commit_at(b, "u { X }", 20);
    (void)converge(a, b);
    (void)commit_at(a, "level {}", 30);
    (void)converge(a, b);
    assert_string_equal(conflicts_of(a), "deleted X\n");
    (void)commit_at(b, "v { X }", 40);
    (void)commit_at(a, "!delete X", 50);
    (void)commit_at(a, "X {}", 60);
    (void)converge(a, b);
    assert_string_equal(conflicts_of(a), "");
    peer_free(a);
    peer_free(b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_later_edit_does_not_hide_one_from_before_a_migration),
        cmocka_unit_test(a_cycle_that_is_older_than_its_trait_is_left_alone),
        cmocka_unit_test(a_reference_to_the_type_of_conflicts_does_not_spoil_one),
        cmocka_unit_test(a_definition_that_is_used_again_lacks_the_child_that_it_lost_meanwhile),
        cmocka_unit_test(making_an_entity_anew_ends_an_old_conflict_over_its_deletion)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
