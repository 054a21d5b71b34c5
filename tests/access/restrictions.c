/* WritableBy, ValidatedBy and Authority. */
#include "access/team.h"

#include <string.h>

static team all;

/* The value of these tests' types is a map of one small number, its last byte. */
static const char *only_rises(void *context, const cairn_changed_part *part) {
    (void)context;
    assert_string_equal(part->component, "Score");
    assert_string_equal(part->path, "hero");
    if (!part->after.size) {
        return "a score stays";
    }
    return part->before.size &&
                   part->after.data[part->after.size - 1] < part->before.data[part->before.size - 1]
               ? "a score only rises"
               : NULL;
}

static int open_level(void **state) {
    (void)state;
    static const cairn_change_validator validator = {.name = "rises_v1", .check = only_rises};
    team_open(&all,
              "access { everyone { (CanWrite, World) }\nprefab Medic {}\n\"@1\" : Medic {}\n"
              "rises_v1 {} }\n"
              "struct N(n: i32)\n"
              "struct Health(n: i32)\nHealth { (WritableBy, access.Medic) }\n"
              "Cursed { (WritableBy, access.Medic) }\n"
              "struct Score(n: i32)\nScore { (ValidatedBy, access.rises_v1) }\n"
              "struct Gold(n: i32)\nGold { (Authority, access.@1) }\n"
              "hero { N: {1}\n Health: {2}\n Score: {3}\n Gold: {4} }\n"
              "patient { Health: {5} }\n"
              "town { ward { (WritableBy, access.Medic)\n bed {} } }\n",
              &validator);
    return 0;
}

static int close_level(void **state) {
    (void)state;
    team_close(&all);
    return 0;
}

static void writable_by_narrows_a_type_to_a_role(void **state) {
    (void)state;
    assert_denied(&all, team_commit(&all, SECOND, "hero { Health: {9} }"),
                  "entity hero, component Health: actor a2a2a2a2a2a2 lacks the role access.Medic");
    static const char *const others[] = {"!remove hero Health", "twin { Health: {9} }",
                                         "!delete patient", "hero { Cursed }"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        assert_denied(&all, team_commit(&all, SECOND, others[i]), "lacks the role");
    }
    assert_allowed(&all, team_commit(&all, SECOND, "hero { N: {8} }"));
    assert_allowed(&all, team_commit(&all, FIRST, "hero { Health: {9}\n Cursed }"));
    assert_allowed(&all, team_commit(&all, FOUNDER, "!delete patient"));
    team_sync(&all);
    assert_int_equal(team_read(&all, THIRD, "hero", "Health"), 9);

    cairn_access_answer answer;
    assert_allowed(&all, cairn_history_access(all.members[THIRD].history,
                                              &CAIRN_DESC(cairn_access_question,
                                                          .actor = all.members[THIRD].actor,
                                                          .path = "hero", .component = "Health"),
                                              &answer, &all.error));
    assert_int_equal(answer.level, CAIRN_GRANT_READ);
    assert_non_null(strstr(answer.reason, "Health has (WritableBy, Medic)"));
}

static void a_restriction_on_an_entity_covers_all_under_it(void **state) {
    (void)state;
    static const char *const edits[] = {"town.ward.bed { N: {1} }", "town.ward.cot {}",
                                        "!move town.ward.bed town", "!move patient town.ward",
                                        "!delete town"};
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        assert_denied(&all, team_commit(&all, SECOND, edits[i]), "town.ward");
    }
    assert_allowed(&all, team_commit(&all, FIRST, edits[0]));
}

static void a_move_gives_a_restricted_entity_no_new_admin(void **state) {
    (void)state;
    assert_allowed(&all, team_commit(&all, FOUNDER, "den {}\nfield {}"));
    assert_allowed(&all,
                   team_grant(&all, FOUNDER, (cairn_grant){"@2", CAIRN_GRANT_ADMIN, "den", NULL}));
    team_sync(&all);
    static const char *const tricks[] = {"!move town den", "!move town field~!move field den"};
    for (size_t i = 0; i < sizeof tricks / sizeof *tricks; i++) {
        assert_denied(&all, team_commit(&all, SECOND, tricks[i]), "no admin of town.ward");
        assert_denied(&all, team_commit(&all, FIRST, tricks[i]), "no admin of town.ward");
    }
    assert_allowed(&all, team_commit(&all, SECOND, "!move town field~!move patient den"));
    assert_allowed(&all, team_commit(&all, FOUNDER, "!move town den"));
}

static const char *stays_small(void *context, const cairn_changed_part *part) {
    (void)context;
    if (!part->after.size) {
        return strcmp(part->component, "Nailed") == 0 ? "it is nailed down" : NULL;
    }
    return strcmp(part->component, "N") == 0 && part->after.data[part->after.size - 1] > 9
               ? "it is too large"
               : NULL;
}

static void a_validator_sees_what_is_moved_past_it(void **state) {
    (void)state;
    static const cairn_change_validator validator = {.name = "small_v1", .check = stays_small};
    team_open(
        &all,
        "access { everyone { (CanWrite, World) }\nsmall_v1 {} }\nstruct N(n: i32)\nNailed {}\n"
        "bag { (ValidatedBy, access.small_v1)\n pocket {}\n lining { Nailed } }\n"
        "ground { coin { N: {1} }\n chest { anvil { N: {20} } } }\n",
        &validator);
    assert_denied(&all, team_commit(&all, FIRST, "!move ground.chest bag.pocket"), "too large");
    assert_denied(&all, team_commit(&all, FIRST, "!move ground.coin bag~bag.coin { N: {20} }"),
                  "too large");
    assert_denied(&all, team_commit(&all, FIRST, "!move bag.lining ground"), "nailed down");
    assert_allowed(&all, team_commit(&all, FIRST, "!move ground.coin bag"));
    assert_allowed(&all, team_commit(&all, FIRST, "!move bag.lining bag.pocket"));
    assert_allowed(&all, team_commit(&all, FIRST, "!move bag ground.chest"));
}

static void only_an_admin_lifts_a_restriction(void **state) {
    (void)state;
    static const char *const tricks[] = {"!remove Health sync.WritableBy access.Medic",
                                         "!delete access.Medic", "!delete Health",
                                         "!rename access.rises_v1 lenient"};
    for (size_t i = 0; i < sizeof tricks / sizeof *tricks; i++) {
        assert_denied(&all, team_commit(&all, FIRST, tricks[i]), "admin");
    }
    assert_allowed(&all, team_commit(&all, FOUNDER, "!remove Gold sync.Authority access.@1"));
    assert_allowed(&all, team_commit(&all, FOUNDER, tricks[0]));
    team_sync(&all);
    assert_allowed(&all, team_commit(&all, SECOND, "hero { Health: {9}\n Gold: {9} }"));
    team_sync(&all);
    assert_int_equal(team_read(&all, THIRD, "hero", "Gold"), 9);
}

static void every_replica_runs_a_validator_or_refuses(void **state) {
    (void)state;
    assert_denied(&all, team_commit(&all, FOUNDER, "hero { Score: {2} }"),
                  "the validator 'rises_v1' refuses: a score only rises");
    assert_denied(&all, team_commit(&all, FIRST, "!remove hero Score"), "a score stays");
    assert_allowed(&all, team_commit(&all, FIRST, "hero { N: {7} }"));
    assert_allowed(&all, team_commit(&all, FIRST, "hero { Score: {7} }"));
    assert_allowed(&all, team_send(&all, FIRST, SECOND));
    assert_int_equal(team_read(&all, SECOND, "hero", "Score"), 7);
    assert_denied(&all, team_send(&all, FIRST, THIRD), "'rises_v1', which this program lacks");
    assert_int_equal(team_read(&all, THIRD, "hero", "Score"), 3);
    assert_int_equal(team_read(&all, THIRD, "hero", "N"), 7);
}

static void a_change_is_tentative_until_its_authority_countersigns(void **state) {
    (void)state;
    assert_allowed(&all, team_commit(&all, SECOND, "hero { Gold: {20} }"));
    cairn_cid claim = all.last;
    assert_allowed(&all, team_commit(&all, SECOND, "hero { N: {21} }"));
    team_sync(&all);
    assert_int_equal(team_read(&all, SECOND, "hero", "Gold"), 4);
    assert_int_equal(team_read(&all, SECOND, "hero", "N"), 1);
    assert_int_equal(cairn_history_tentative(all.members[THIRD].history).count, 1);
    assert_int_not_equal(cairn_history_countersign(all.members[FOUNDER].history, &claim, NULL),
                         CAIRN_OK);

    assert_allowed(&all, cairn_history_countersign(all.members[FIRST].history, &claim, &all.error));
    team_sync(&all);
    assert_int_equal(team_read(&all, THIRD, "hero", "Gold"), 20);
    assert_int_equal(team_read(&all, THIRD, "hero", "N"), 21);
    assert_int_equal(cairn_history_tentative(all.members[THIRD].history).count, 0);

    assert_allowed(&all, team_commit(&all, FIRST, "hero { Gold: {22} }"));
    team_sync(&all);
    assert_int_equal(team_read(&all, THIRD, "hero", "Gold"), 22);
}

#define LEVEL_TEST(test) cmocka_unit_test_setup_teardown(test, open_level, close_level)

int main(void) {
    const struct CMUnitTest tests[] = {
        LEVEL_TEST(writable_by_narrows_a_type_to_a_role),
        LEVEL_TEST(a_restriction_on_an_entity_covers_all_under_it),
        LEVEL_TEST(a_move_gives_a_restricted_entity_no_new_admin),
        cmocka_unit_test_teardown(a_validator_sees_what_is_moved_past_it, close_level),
        LEVEL_TEST(only_an_admin_lifts_a_restriction),
        LEVEL_TEST(every_replica_runs_a_validator_or_refuses),
        LEVEL_TEST(a_change_is_tentative_until_its_authority_countersigns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
