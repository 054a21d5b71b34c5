/* What a revocation makes void, and who may make one. */
#include "access/team.h"

#define WRITE(who, where) ((cairn_grant){who, CAIRN_GRANT_WRITE, where, NULL})
#define ADMIN(who) ((cairn_grant){who, CAIRN_GRANT_ADMIN, NULL, NULL})
#define EVERYTHING(who) ((cairn_grant){.holder = (who)})

static team all;

static int open_level(void **state) {
    (void)state;
    team_open(&all,
              "struct N(n: i32)\nstruct T(s: string)\nT { s { (Merge, Text) } }\n"
              "east { N: {1}\n T: {\"ad\"} }\nwest { N: {2} }\n"
              "access { \"@1\" { (CanAdmin, World)\n AdminRank: {1} }\n"
              "\"@2\" { (CanWrite, east)\n (CanWrite, west) } }",
              NULL);
    return 0;
}

static int close_level(void **state) {
    (void)state;
    team_close(&all);
    return 0;
}

static void a_concurrent_change_is_void_and_an_earlier_one_stays(void **state) {
    (void)state;
    assert_allowed(&all, team_commit(&all, SECOND, "east { N: {10} }"));
    team_sync(&all);
    assert_allowed(&all, team_commit(&all, SECOND, "east { N: {11}\n hut {} }"));
    cairn_cid late = all.last;
    assert_allowed(&all, team_revoke(&all, FIRST, EVERYTHING("@2")));
    team_sync(&all);
    assert_int_equal(team_read(&all, SECOND, "east", "N"), 10);
    assert_int_equal(cairn_lookup(all.members[SECOND].world, "east.hut"), 0);
    assert_allowed(&all,
                   cairn_history_find(all.members[THIRD].history, &late, NULL, NULL, &all.error));
    assert_denied(&all, team_commit(&all, SECOND, "east { N: {12} }"), "no grant");
}

typedef struct void_changes {
    size_t count;
    cairn_cid change;
    cairn_cid revocation;
} void_changes;

static bool note_void(void *context, const cairn_change *change, const cairn_change *revocation) {
    void_changes *found = context;
    *found = (void_changes){found->count + 1, change->id, revocation->id};
    return true;
}

static void_changes void_since(const cairn_cid *id) {
    void_changes found = {0};
    cairn_heads since = {id, 1};
    assert_allowed(&all,
                   cairn_history_void_changes(all.members[FOUNDER].history, id ? &since : NULL,
                                              note_void, &found, &all.error));
    return found;
}

static void void_changes_are_listed_with_their_revocations(void **state) {
    (void)state;
    assert_allowed(&all, team_commit(&all, SECOND, "east { N: {10} }"));
    cairn_cid late = all.last;
    assert_allowed(&all, team_commit(&all, SECOND, "west { N: {20} }"));
    assert_allowed(&all, team_revoke(&all, FIRST, WRITE("@2", "east")));
    cairn_cid revocation = all.last;
    team_sync(&all);
    assert_allowed(&all, team_commit(&all, FOUNDER, "hut {}"));
    cairn_cid merged = all.last;
    assert_allowed(&all, team_commit(&all, FOUNDER, "shed {}"));
    const cairn_cid *const unaware[] = {NULL, &late, &revocation};
    for (size_t i = 0; i < sizeof unaware / sizeof *unaware; i++) {
        void_changes found = void_since(unaware[i]);
        assert_int_equal(found.count, 1);
        assert_same_root(&found.change, &late);
        assert_same_root(&found.revocation, &revocation);
    }
    assert_int_equal(void_since(&merged).count, 0);
}

static void back_dating_does_not_help(void **state) {
    (void)state;
    cairn_cid first = all.last;
    assert_allowed(&all, team_revoke(&all, FOUNDER, EVERYTHING("@2")));
    assert_allowed(&all, team_commit(&all, FOUNDER, "west { N: {20} }"));
    team_sync(&all);
    assert_allowed(&all, cairn_history_checkout(all.members[SECOND].history,
                                                &(cairn_heads){&first, 1}, NULL, &all.error));
    all.time = 0;
    assert_allowed(&all, team_commit(&all, SECOND, "east { N: {13} }"));
    team_sync(&all);
    assert_int_equal(team_read(&all, FOUNDER, "east", "N"), 1);
}

static void a_change_that_another_grant_allows_stays(void **state) {
    (void)state;
    assert_allowed(&all, team_commit(&all, SECOND, "east { N: {10} }"));
    assert_allowed(&all, team_commit(&all, SECOND, "west { N: {20} }"));
    assert_allowed(&all, team_revoke(&all, FOUNDER, WRITE("@2", "east")));
    team_sync(&all);
    assert_int_equal(team_read(&all, FIRST, "east", "N"), 1);
    assert_int_equal(team_read(&all, FIRST, "west", "N"), 20);
}

static void the_grants_of_a_void_change_are_void(void **state) {
    (void)state;
    assert_allowed(&all, team_grant(&all, FIRST, WRITE("@3", "east")));
    assert_allowed(&all, team_grant(&all, FIRST, WRITE("@2", NULL)));
    assert_allowed(&all, team_send(&all, FIRST, THIRD));
    assert_allowed(&all, team_send(&all, FIRST, SECOND));
    assert_allowed(&all, team_commit(&all, THIRD, "east { N: {30} }"));
    assert_allowed(&all, team_commit(&all, SECOND, "west { N: {20} }"));
    assert_allowed(&all, team_revoke(&all, FOUNDER, EVERYTHING("@1")));
    team_sync(&all);
    assert_int_equal(team_read(&all, FIRST, "east", "N"), 1);
    assert_int_equal(team_read(&all, FIRST, "west", "N"), 20);
    assert_denied(&all, team_commit(&all, THIRD, "east { N: {31} }"), "no grant");
}

static void what_was_built_on_a_void_change_is_kept(void **state) {
    (void)state;
    assert_allowed(&all, team_commit(&all, SECOND, "east { T: {\"abd\"}\n hut { N: {5} } }"));
    assert_allowed(&all, team_send(&all, SECOND, FIRST));
    assert_allowed(&all, team_commit(&all, FIRST, "east { T: {\"abcd\"}\n hut { N: {6} } }"));
    assert_allowed(&all, team_revoke(&all, FOUNDER, EVERYTHING("@2")));
    team_sync(&all);
    cairn_world *world = all.members[THIRD].world;
    const char *const *text =
        cairn_get(world, cairn_lookup(world, "east"), cairn_lookup(world, "T"));
    assert_string_equal(*text, "acd");
    assert_int_equal(team_read(&all, THIRD, "east.hut", "N"), 6);
    cairn_cid root = root_of(world, NULL);
    assert_string_equal(spell_conflicts(cairn_history_blocks(all.members[THIRD].history), &root),
                        "deleted east.hut\nremoved east.hut N\n");
}

static void only_a_senior_revokes_an_admin(void **state) {
    (void)state;
    assert_allowed(&all, team_grant(&all, FOUNDER, ADMIN("@2")));
    assert_allowed(&all, team_grant(&all, FIRST, ADMIN("@3")));
    team_sync(&all);
    assert_int_equal(team_read(&all, FIRST, "access.@2", "sync.AdminRank"), 1);
    assert_int_equal(team_read(&all, FIRST, "access.@3", "sync.AdminRank"), 2);
    assert_denied(&all, team_revoke(&all, SECOND, EVERYTHING("@1")), "not senior");
    assert_denied(&all, team_revoke(&all, THIRD, EVERYTHING("@1")), "not senior");
    assert_denied(&all, team_commit(&all, THIRD, "!delete access.@1"), "not senior");
    assert_denied(&all, team_commit(&all, THIRD, "!rename access elsewhere"), "not senior");
    assert_denied(&all, team_commit(&all, THIRD, "access.@1 { AdminRank: {3} }"), "not senior");
    assert_denied(&all, team_commit(&all, THIRD, "access.@3 { AdminRank: {1} }"), "not senior");
    assert_denied(&all, team_commit(&all, FIRST, "access.@3 { AdminRank: {1} }"), "junior");
    assert_allowed(&all, team_revoke(&all, SECOND, EVERYTHING("@3")));
}

static void a_role_is_no_way_round_seniority(void **state) {
    (void)state;
    assert_allowed(&all, team_grant(&all, FOUNDER, ADMIN("Boss")));
    assert_allowed(&all, team_grant(&all, FOUNDER, (cairn_grant){.holder = "@2", .role = "Boss"}));
    team_sync(&all);
    assert_denied(&all, team_revoke(&all, FIRST, EVERYTHING("Boss")), "not senior");
    assert_denied(&all, team_commit(&all, FIRST, "!delete access.Boss"), "not senior");
    assert_allowed(&all, team_commit(&all, SECOND, "hut {}"));
    assert_allowed(&all, team_revoke(&all, FOUNDER, EVERYTHING("Boss")));
    team_sync(&all);
    assert_int_equal(cairn_lookup(all.members[FIRST].world, "hut"), 0);
}

static void an_admin_ends_a_common_grant_that_no_peer_needs(void **state) {
    (void)state;
    assert_allowed(&all, team_grant(&all, FOUNDER, WRITE("everyone", "east")));
    assert_allowed(&all, team_grant(&all, FOUNDER, WRITE("everyone", "west")));
    assert_allowed(&all,
                   team_grant(&all, FOUNDER, (cairn_grant){"@3", CAIRN_GRANT_ADMIN, "east", NULL}));
    team_sync(&all);
    assert_allowed(&all, team_revoke(&all, FIRST, WRITE("everyone", "east")));
    assert_denied(&all, team_revoke(&all, FIRST, WRITE("everyone", "west")), "not senior");
}

static void a_void_revocation_voids_nothing(void **state) {
    (void)state;
    assert_allowed(&all, team_revoke(&all, FIRST, EVERYTHING("@2")));
    assert_allowed(&all, team_commit(&all, SECOND, "east { N: {10} }"));
    assert_allowed(&all, team_revoke(&all, FOUNDER, EVERYTHING("@1")));
    assert_allowed(&all, team_send(&all, FIRST, SECOND));
    assert_int_equal(team_read(&all, SECOND, "east", "N"), 1);
    team_sync(&all);
    assert_int_equal(team_read(&all, SECOND, "east", "N"), 10);
    assert_allowed(&all, team_commit(&all, SECOND, "east { N: {11} }"));
}

#define LEVEL_TEST(test) cmocka_unit_test_setup_teardown(test, open_level, close_level)

int main(void) {
    const struct CMUnitTest tests[] = {
        LEVEL_TEST(a_concurrent_change_is_void_and_an_earlier_one_stays),
        LEVEL_TEST(void_changes_are_listed_with_their_revocations),
        LEVEL_TEST(back_dating_does_not_help),
        LEVEL_TEST(a_change_that_another_grant_allows_stays),
        LEVEL_TEST(the_grants_of_a_void_change_are_void),
        LEVEL_TEST(what_was_built_on_a_void_change_is_kept),
        LEVEL_TEST(only_a_senior_revokes_an_admin),
        LEVEL_TEST(a_role_is_no_way_round_seniority),
        LEVEL_TEST(an_admin_ends_a_common_grant_that_no_peer_needs),
        LEVEL_TEST(a_void_revocation_voids_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
