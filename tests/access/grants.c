/* Who may write where, and who may let others. */
#include "access/team.h"

#include <stdio.h>
#include <string.h>

#define LEVEL                                                                                      \
    "struct N(n: i32)\nstruct Link(to: entity)\nOwner { (OnDeleteTarget, Delete) }\nLikes {}\n"    \
    "level { OrderedChildren\n east { gate { N: {1} } }\n west { well { N: {2} } } }\n"

#define WRITE(who, where) ((cairn_grant){who, CAIRN_GRANT_WRITE, where, NULL})
#define ADMIN(who, where) ((cairn_grant){who, CAIRN_GRANT_ADMIN, where, NULL})
#define ROLE(who, role) ((cairn_grant){who, CAIRN_GRANT_NONE, NULL, role})

static team all;

static int open_level(void **state) {
    (void)state;
    team_open(&all, LEVEL, NULL);
    assert_allowed(&all, team_grant(&all, FOUNDER, WRITE("@1", "level.east")));
    team_sync(&all);
    return 0;
}

static int close_level(void **state) {
    (void)state;
    team_sync(&all);
    team_close(&all);
    return 0;
}

static void a_grant_covers_its_subtree_and_no_more(void **state) {
    (void)state;
    assert_allowed(&all, team_commit(&all, FIRST, "level.east { gate { N: {5} }\n tower {} }"));
    assert_allowed(&all, team_commit(&all, FIRST, "!move level.east.gate level.east.tower"));
    static const char *const outside[] = {"level.west.well { N: {5} }",
                                          "level.west.hut {}",
                                          "hut {}",
                                          "!delete level.west.well",
                                          "!rename level.west north",
                                          "!move level.east.tower level.west",
                                          "!move level.west.well level.east",
                                          "!before level.west level.east",
                                          "!add Likes flecs.core.Exclusive",
                                          "!add level Likes level.east"};
    for (size_t i = 0; i < sizeof outside / sizeof *outside; i++) {
        assert_denied(&all, team_commit(&all, FIRST, outside[i]), "has no grant to write");
    }
    assert_denied(&all, team_commit(&all, FIRST, outside[0]),
                  "entity level.west.well, component N: actor a1a1a1a1a1a1 has no grant to write "
                  "level.west.well");
    assert_denied(&all, team_commit(&all, SECOND, "level.east.hut {}"), "write anything");
    team_sync(&all);
    assert_int_equal(team_read(&all, THIRD, "level.east.tower.gate", "N"), 5);
}

static void reading_is_not_writing(void **state) {
    (void)state;
    assert_allowed(&all,
                   team_grant(&all, FOUNDER, (cairn_grant){"@1", CAIRN_GRANT_READ, NULL, NULL}));
    team_sync(&all);
    assert_denied(&all, team_commit(&all, FIRST, "level.west.hut {}"), "level.west");
}

static void what_a_delete_brings_about_needs_no_grant(void **state) {
    (void)state;
    assert_allowed(&all, team_commit(&all, FOUNDER,
                                     "level.west { sign { Link: {level.east.gate}\n N: {3} }\n"
                                     "well { (Likes, level.east) }\n"
                                     "key { (Owner, level.east.gate)\n tooth { N: {4} } }\n"
                                     "ring { (Owner, level.west.key.tooth)\n N: {5} } }"));
    team_sync(&all);
    assert_denied(&all, team_commit(&all, FIRST, "!delete level.east~level.west.sign { N: {0} }"),
                  "component N");
    assert_denied(&all, team_commit(&all, FIRST, "!delete level.east~!delete level.west.sign"),
                  "level.west.sign");
    assert_allowed(&all, team_commit(&all, FIRST, "!delete level.east"));
    team_sync(&all);
    assert_int_equal(team_read(&all, FOUNDER, "level.west.sign", "N"), 3);
    assert_int_equal(team_read(&all, FOUNDER, "level.west.ring", "N"), -1);
}

static void deletes_that_only_cause_each_other_need_one(void **state) {
    (void)state;
    assert_allowed(&all, team_commit(&all, FOUNDER, "a {}\nb { (Owner, a) }\na { (Owner, b) }"));
    team_sync(&all);
    assert_denied(&all, team_commit(&all, FIRST, "!delete a~!delete level.east.gate"), "grant");
}

static void roles_and_everyone_hold_grants(void **state) {
    (void)state;
    assert_allowed(&all, team_grant(&all, FOUNDER, WRITE("Digger", "level.west.well")));
    assert_allowed(&all, team_grant(&all, FOUNDER, WRITE("Lead", "level.east.gate")));
    assert_allowed(&all, team_grant(&all, FOUNDER, ROLE("Lead", "Digger")));
    assert_allowed(&all, team_grant(&all, FOUNDER, ROLE("@2", "Lead")));
    assert_refused(team_grant(&all, FOUNDER, ROLE("Digger", "Lead")), &all.error,
                   CAIRN_ERROR_ARGUMENT, "its own ancestor or base");
    team_sync(&all);
    assert_allowed(&all, team_commit(&all, SECOND, "level.west.well { N: {7} }"));
    assert_denied(&all, team_commit(&all, THIRD, "level.west.well { N: {8} }"), "grant");
    assert_allowed(&all, team_grant(&all, FOUNDER, WRITE("everyone", "level.west")));
    team_sync(&all);
    assert_allowed(&all, team_commit(&all, THIRD, "level.west.well { N: {8} }"));
}

static void a_grant_by_call_is_the_grant_by_script(void **state) {
    (void)state;
    assert_allowed(&all, team_grant(&all, FOUNDER, ADMIN("Boss", NULL)));
    assert_allowed(&all, team_grant(&all, FOUNDER, ROLE("@2", "Boss")));
    cairn_cid called = root_of(all.members[FOUNDER].world, NULL);
    cairn_cid written = root_after(NULL, 1, LEVEL,
                                   with_keys("access { \"@1\" { (CanWrite, level.east) }\n"
                                             "prefab Boss { (CanAdmin, World) }\n"
                                             "\"@2\" : Boss { AdminRank: {1} } }"));
    assert_same_root(&called, &written);
    assert_allowed(&all, team_grant(&all, FOUNDER, ROLE("@2", "Boss")));
    assert_same_root(&all.last, &(cairn_cid){0});
}

static void a_writer_of_everything_is_no_admin(void **state) {
    (void)state;
    assert_allowed(&all, team_grant(&all, FOUNDER, WRITE("@2", NULL)));
    assert_allowed(&all, team_grant(&all, FOUNDER, ADMIN("Boss", NULL)));
    team_sync(&all);
    static const char *const tricks[] = {"access.@2 { (CanAdmin, World) }",
                                         "!add access.@2 flecs.core.IsA access.Boss",
                                         "!rename access.@1 @3",
                                         "!delete access.@1",
                                         "!rename access other",
                                         "!delete access",
                                         "!move level access",
                                         "!move access.@1 level",
                                         "access.@2 { AdminRank: {1} }",
                                         "N { (WritableBy, access.Boss) }"};
    for (size_t i = 0; i < sizeof tricks / sizeof *tricks; i++) {
        assert_denied(&all, team_commit(&all, SECOND, tricks[i]), "admin");
    }
    assert_denied(&all, team_grant(&all, SECOND, WRITE("@3", "level")), "admin");
    assert_denied(&all, team_commit(&all, SECOND, "level { (CanWrite, World) }"), "not count");
    assert_allowed(&all, team_commit(&all, SECOND, "hut {}"));
}

static void delegation_only_narrows(void **state) {
    (void)state;
    assert_allowed(&all, team_grant(&all, FOUNDER, ADMIN("@2", "level.west")));
    assert_allowed(&all, team_grant(&all, FOUNDER, WRITE("Wide", "level")));
    assert_allowed(&all, team_grant(&all, FOUNDER, WRITE("Narrow", "level.west.well")));
    team_sync(&all);
    assert_denied(&all, team_grant(&all, SECOND, WRITE("@3", "level")), "no admin of it");
    assert_denied(&all, team_grant(&all, SECOND, WRITE("@2", NULL)), "the whole world");
    assert_denied(&all, team_grant(&all, SECOND, ROLE("@3", "Narrow")), "the role access.Narrow");
    assert_denied(&all, team_revoke(&all, SECOND, WRITE("@1", "level.east")), "no admin of it");
    assert_allowed(&all, team_grant(&all, SECOND, WRITE("@3", "level.west.well")));
    assert_allowed(&all, team_grant(&all, FOUNDER, ROLE("@2", "Wide")));
    assert_allowed(&all, team_grant(&all, FOUNDER, ROLE("@2", "Narrow")));
    team_sync(&all);
    assert_allowed(&all, team_commit(&all, THIRD, "level.west.well { N: {9} }"));
    assert_denied(&all, team_grant(&all, SECOND, ROLE("@3", "Wide")), "access to level,");
    assert_allowed(&all, team_grant(&all, SECOND, ROLE("@3", "Narrow")));
}

static void a_snapshot_without_the_grants_revokes_none(void **state) {
    (void)state;
    assert_allowed(&all, team_grant(&all, FOUNDER, WRITE("Digger", "level.west.well")));
    assert_allowed(&all, team_grant(&all, FOUNDER, ROLE("@1", "Digger")));
    team_sync(&all);
    cairn_store *store = NULL;
    assert_allowed(&all, cairn_memory_store_new(NULL, &store, &all.error));
    cairn_cid root = root_after(store, 9, LEVEL, "!delete level.west.well~level.east { N: {6} }");
    assert_allowed(
        &all, cairn_history_commit(all.members[FIRST].history,
                                   &CAIRN_DESC(cairn_commit_desc, .store = store, .root = &root),
                                   NULL, &all.error));
    cairn_memory_store_free(store);
    team_sync(&all);
    assert_int_equal(team_read(&all, THIRD, "level.east", "N"), 6);
    assert_allowed(&all, team_commit(&all, FIRST, "level.east.hut {}"));
}

static bool spell_grant(void *context, const cairn_grant *grant) {
    char *text = context;
    size_t size = strlen(text);
    (void)snprintf(text + size, 256 - size, "%.6s %d %s;", grant->holder, (int)grant->level,
                   grant->role ? grant->role : grant->path);
    return true;
}

static cairn_access_answer ask(int who, const char *path) {
    cairn_access_answer answer;
    assert_allowed(&all,
                   cairn_history_access(all.members[FOUNDER].history,
                                        &CAIRN_DESC(cairn_access_question,
                                                    .actor = all.members[who].actor, .path = path),
                                        &answer, &all.error));
    return answer;
}

static void grants_are_listed_and_explained(void **state) {
    (void)state;
    assert_allowed(&all, team_grant(&all, FOUNDER, ADMIN("Digger", "level.west")));
    assert_allowed(&all, team_grant(&all, FOUNDER, ROLE("@2", "Digger")));
    cairn_history *history = all.members[FOUNDER].history;
    char listed[256] = "";
    assert_allowed(&all, cairn_history_grants(history, NULL, spell_grant, listed, &all.error));
    assert_string_equal(listed,
                        "a0a0a0 3 ;Digger 3 level.west;a1a1a1 2 level.east;a2a2a2 0 Digger;");
    listed[0] = '\0';
    assert_allowed(&all, cairn_history_grants(history, &all.members[SECOND].actor, spell_grant,
                                              listed, &all.error));
    assert_string_equal(listed, "a2a2a2 0 Digger;Digger 3 level.west;");

    assert_int_equal(ask(FIRST, "level.east.not.yet").level, CAIRN_GRANT_WRITE);
    assert_string_equal(ask(FIRST, "level.east.gate").reason,
                        "The actor has CanWrite on level.east.");
    assert_string_equal(ask(SECOND, "level.west").reason,
                        "Its role Digger has CanAdmin on level.west.");
    assert_int_equal(ask(FIRST, NULL).level, CAIRN_GRANT_NONE);
    assert_int_equal(ask(FIRST, NULL).anywhere, CAIRN_GRANT_WRITE);
    assert_int_equal(ask(THIRD, "level").anywhere, CAIRN_GRANT_NONE);
    assert_int_equal(ask(FOUNDER, NULL).level, CAIRN_GRANT_ADMIN);
}

static void senseless_grants_are_refused(void **state) {
    (void)state;
    assert_refused(team_grant(&all, FOUNDER, WRITE("@2", "level.north")), &all.error,
                   CAIRN_ERROR_NOT_FOUND, "no entity 'level.north'");
    assert_refused(team_grant(&all, FOUNDER, WRITE("@2", "level..east")), &all.error,
                   CAIRN_ERROR_ARGUMENT, "not a path");
    assert_refused(team_grant(&all, FOUNDER, ROLE("@2", "Nobody")), &all.error,
                   CAIRN_ERROR_NOT_FOUND, "no role 'Nobody'");
    assert_refused(team_grant(&all, FOUNDER, ROLE("@2", NULL)), &all.error, CAIRN_ERROR_ARGUMENT,
                   "either");
    assert_refused(team_grant(&all, FOUNDER, WRITE("", NULL)), &all.error, CAIRN_ERROR_ARGUMENT,
                   "holder");
    assert_refused(team_grant(&all, FOUNDER, WRITE("a2a2a2a2a2a2", NULL)), &all.error,
                   CAIRN_ERROR_ARGUMENT, "64");
    assert_refused(team_revoke(&all, FOUNDER, WRITE("@1", "level")), &all.error,
                   CAIRN_ERROR_NOT_FOUND, "no such grant");
}

#define LEVEL_TEST(test) cmocka_unit_test_setup_teardown(test, open_level, close_level)

int main(void) {
    const struct CMUnitTest tests[] = {
        LEVEL_TEST(a_grant_covers_its_subtree_and_no_more),
        LEVEL_TEST(reading_is_not_writing),
        LEVEL_TEST(what_a_delete_brings_about_needs_no_grant),
        LEVEL_TEST(deletes_that_only_cause_each_other_need_one),
        LEVEL_TEST(roles_and_everyone_hold_grants),
        LEVEL_TEST(a_grant_by_call_is_the_grant_by_script),
        LEVEL_TEST(a_writer_of_everything_is_no_admin),
        LEVEL_TEST(delegation_only_narrows),
        LEVEL_TEST(a_snapshot_without_the_grants_revokes_none),
        LEVEL_TEST(grants_are_listed_and_explained),
        LEVEL_TEST(senseless_grants_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
