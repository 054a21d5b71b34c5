/* What the routes do for programs that offer more, or less, than an editor on the built-in world.
 */
#include "fixture.h"

#include "base/compiler.h"

#include <stdio.h>
#include <string.h>

#define TUG "entity=harbour.tug"

static const cairn_host *built_in;

/* With a function of its own, a host is no longer known to be the built-in world's. */
static cairn_status spawn(void *world, cairn_entity parent, const char *name, cairn_entity *entity,
                          cairn_error *error) {
    return built_in->spawn(world, parent, name, entity, error);
}

static void reopen_on_another_host(fixture *self, cairn_host *host) {
    built_in = self->host;
    *host = *built_in;
    host->spawn = spawn;
    host->rewinding = NULL;
    host->watch = NULL;
    self->host = host;
    reopen(self, &CAIRN_DESC(cairn_inspector_desc, .allow_edits = true));
    self->host = built_in;
}

static void another_host_is_edited_through_its_own_functions(void **state) {
    fixture *self = *state;
    cairn_host host;
    reopen_on_another_host(self, &host);
    ask(self, "rename?" TUG "&name=tug", "");
    ask(self, "rename?" TUG "&name=towboat", "");
    ask(self, "move?entity=harbour.towboat&parent=harbour.pier", "");
    ask(self, "remove?entity=harbour.pier.towboat&component=Log", "");
    ask(self, "add?entity=harbour.pier.towboat&component=Spot", "");
    ask(self, "entity?entity=harbour.pier.towboat", "");
    expect(self, "parts/component=Log", NULL);
    expect(self, "parts/component=Spot/value", "{'x': 0, 'y': 0}");
    refused(self, "rename?entity=harbour.barge&name=pier", "", 409, "a sibling has the name");
    refused(self, "move?entity=harbour&parent=harbour.pier", "", 400, "its own ancestor");
    ask(self, "rename?entity=harbour.barge&name=", "");
    ask(self, "entities?parent=harbour", "");
    expect(self, "entities/name=barge", NULL);
    ask(self, "storage", "");
    assert_non_null(found_at(self, "tables/0"));
    ask(self, "delete?entity=harbour", "");
    assert_int_equal(cairn_lookup(self->world, "harbour"), 0);
    ask(self, "diff?before=now", "");
    expect(self, "total", "0");
}

static void without_an_editor_there_is_no_undo_mode_or_preset(void **state) {
    fixture *self = *state;
    reopen(self, &CAIRN_DESC(cairn_inspector_desc, .allow_edits = true, .failure = "it broke"));
    ask(self, "state", "");
    expect(self, "mode", NULL);
    expect(self, "undo", NULL);
    ask(self, "components", "");
    expect(self, "components/name=Spot/kind", "'struct'");
    ask(self, "release?discard=true", "");
    refused(self, "undo", "", 422, "no undo history");
    refused(self, "mode?mode=play", "", 422, "no Edit and Play modes");
    refused(self, "mode?mode=pause", "", 400, "\"edit\" or \"play\"");
    refused(self, "create?preset=Marker", "", 404, "no presets");
    refused(self, "nowhere", "", 404, "unknown route 'nowhere'");
}

static void an_entity_is_found_by_its_id(void **state) {
    fixture *self = *state;
    char route[96];
    ask(self, "create?parent=harbour", "");
    snprintf(route, sizeof route, "move?entity=%%23%s", found_at(self, "id")->valuestring);
    ask(self, route, "");
    snprintf(route, sizeof route, "entity?entity=%%23%032d", 7);
    refused(self, route, "", 404, "");
    snprintf(route, sizeof route, "entity?entity=%%23%032d", 0);
    refused(self, route, "", 404, "");
    ask(self, "entity?" TUG "&token=ignored", "");
    snprintf(route, sizeof route, "entity?entity=%%23%s", found_at(self, "id")->valuestring);
    ask(self, route, "");
    expect(self, "path", "'harbour.tug'");
}

static void given_versions_are_listed_and_read(void **state) {
    fixture *self = *state;
    cairn_error error;
    cairn_store *store = NULL;
    cairn_inspector_version version = {.name = "release"};
    assert_ok(cairn_memory_store_new(NULL, &store, &error), &error);
    assert_ok(cairn_root(self->host, NULL, store, &version.root, &error), &error);
    cairn_inspector_desc desc = fixture_desc(self);
    desc.store = store;
    desc.versions = &version;
    desc.version_count = 1;
    reopen(self, &desc);
    ask(self, "delete?" TUG, "");
    ask(self, "versions", "");
    assert_non_null(found_at(self, "versions/name=release"));

    char route[128];
    char root[CAIRN_CID_TEXT_SIZE];
    snprintf(route, sizeof route, "entity?" TUG "&version=%s",
             cairn_cid_format(&version.root, root));
    ask(self, route, "");
    ask(self, "entity?" TUG "&version=release", "");
    expect(self, "parts/component=Engine/value/speed", "20");
    refused(self, "entity?" TUG "&version=now", "", 404, "harbour.tug");
    static const char *const taken[] = {"keep?name=now", "keep?name=baseline", "keep?name=release"};
    for (size_t i = 0; i < CAIRN_COUNT(taken); i++) {
        refused(self, taken[i], "", 409, "taken");
    }
    reopen(self, NULL);
    cairn_memory_store_free(store);
}

static void a_history_shows_its_heads_and_pages(void **state) {
    fixture *self = *state;
    cairn_error error;
    cairn_inspector_desc desc = fixture_desc(self);
    assert_ok(cairn_history_new(&CAIRN_DESC(cairn_history_desc, .host = self->host), &desc.history,
                                &error),
              &error);
    reopen(self, &desc);
    ask(self, "history", "");
    expect(self, "changes", "[]");
    for (int i = 0; i < 2; i++) {
        ask(self, "create", "");
        cairn_commit_desc commit = CAIRN_DESC(cairn_commit_desc, .message = i ? "last" : "first");
        assert_ok(cairn_history_commit(desc.history, &commit, NULL, &error), &error);
    }
    ask(self, "state", "");
    assert_int_equal(cJSON_GetArraySize(found_at(self, "heads")), 1);
    ask(self, "history?offset=1", "");
    expect(self, "changes/0/message", "'first'");
    refused(self, "blame?entity=nobody", "", 404, "nobody");
    refused(self, "diff?before=change:x", "", 404, "no version");
    reopen(self, NULL);
    cairn_history_free(desc.history);
}

static void a_prelude_supplies_types_to_the_scripts_after_it(void **state) {
    fixture *self = *state;
    const cairn_inspector_script scripts[] = {
        {"a", "struct A(x: i32)", true}, {"b", "struct B(x: i32)", true}, {"scene", "", false}};
    cairn_inspector_desc desc = fixture_desc(self);
    desc.scripts = scripts;
    desc.script_count = CAIRN_COUNT(scripts);
    reopen(self, &desc);
    ask(self, "scripts", "");
    expect(self, "scripts/1/name", "'b'");
    ask(self, "try", "{'texts': ['struct A(x: i32)', 'struct B(x: i32)', 'e { A: {1} }']}");
    expect(self, "changes/path=e/kind", "'added'");
    expect(self, "changes/path=B", NULL);
}

static void rules_and_marks_are_shown(void **state) {
    fixture *self = *state;
    static const char code[] = "struct Tally(n: i32, seen: f32, last: f32)\n"
                               "Tally { n { (Merge, Counter) }; seen { (Sync, Ephemeral) }; last { "
                               "(Sync, LatestOnly) } }\n"
                               "prefab Dinghy { auto_override | Paint }\nscore : Dinghy { Tally }";
    cairn_error error;
    assert_ok(cairn_script_run(self->world, &CAIRN_DESC(cairn_script_desc, .code = code), &error),
              &error);
    ask(self, "entity?entity=Tally", "");
    expect(self, "layout/members/name=n/merge", "'Counter'");
    expect(self, "layout/members/name=seen/sync", "'Ephemeral'");
    expect(self, "layout/members/name=last/sync", "'LatestOnly'");
    ask(self, "entity?entity=Dinghy", "");
    expect(self, "parts/mark=auto_override/component", "'Paint'");
    ask(self, "query?terms=Tally", "");
    expect(self, "total", "1");
    ask(self, "storage", "");
    ask(self, "entities?search=SCO", "");
    expect(self, "entities/0/name", "'score'");
}

static void a_conflict_over_a_place_or_a_target_has_its_base(void **state) {
    fixture *self = *state;
    ask(self, "keep?name=base", "");
    static const char *const sides[][4] = {
        {"add?" TUG "&component=Moored&target=harbour", "rename?entity=harbour.barge&name=ark",
         "move?entity=harbour.pier&parent=Afloat", "keep?name=ours"},
        {"add?" TUG "&component=Moored&target=Boat", "rename?entity=harbour.barge&name=raft",
         "move?entity=harbour.pier&parent=Moored", "keep?name=theirs"}};
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < CAIRN_COUNT(sides[side]); i++) {
            ask(self, sides[side][i], "");
        }
        ask(self, "merge?base=base&ours=base&theirs=base", "");
    }
    ask(self, "merge?base=base&ours=ours&theirs=theirs", "");
    ask(self, "conflicts", "");
    expect(self, "total", "3");
    expect(self, "conflicts/kind=name/base/0/part", "'name'");
    expect(self, "conflicts/kind=parent/base/0/part", "'parent'");
    assert_non_null(found_at(self, "conflicts/kind=target/base/0"));

    reopen(self, NULL);
    ask(self, "conflicts", "");
    expect(self, "total", "3");
    expect(self, "conflicts/0/liveSide", NULL);
}

static cairn_status refuse_save(void *status, const cairn_inspector_saving *saving,
                                cairn_error *error) {
    (void)saving, (void)error;
    return *(cairn_status *)status;
}

static void a_save_needs_a_plain_name_and_passes_on_refusals(void **state) {
    fixture *self = *state;
    cairn_status answer = CAIRN_OK;
    reopen(self, &CAIRN_DESC(cairn_inspector_desc, .allow_edits = true, .save = refuse_save,
                             .context = &answer));
    ask(self, "save?file=a.car", "");
    ask(self, "save", "");
    refused(self, "save?file=-a", "", 400, "");
    refused(self, "save?file=a%09b", "", 400, "");
    answer = CAIRN_ERROR_DENIED;
    refused(self, "save", "", 403, "could not save");
}

static void malformed_parameters_are_refused(void **state) {
    fixture *self = *state;
    static const char *const bodies[] = {"{'search': '\\udc00'}",
                                         "{'search': '\\ud800\\u0041'}",
                                         "{'search': '\\ud800\\uzz'}",
                                         "{'search': '\\",
                                         "{'all': 3}",
                                         "{'limit': -1}",
                                         "{'open': [1]}"};
    for (size_t i = 0; i < CAIRN_COUNT(bodies); i++) {
        refused(self, "entities", bodies[i], 400, "");
    }
    static const char *const values[] = {"{'$integer': ''}", "{'$integer': '1x'}",
                                         "{'$integer': '99999999999999999999'}",
                                         "{'$link': 'bafy'}"};
    for (size_t i = 0; i < CAIRN_COUNT(values); i++) {
        char body[160];
        snprintf(body, sizeof body, "{'at': ['tonnes'], 'value': %s}", values[i]);
        refused(self, "set?" TUG "&component=Log", body, 400, "");
    }
    refused(self, "set?entity=harbour&component=Log", "{'at': ['note'], 'value': ''}", 404,
            "no value");
    refused(self, "set?" TUG "&component=Afloat", "{'at': ['x'], 'value': 1}", 404, "no value");
    refused(self, "query?terms=%22Log", "", 400, "");
    refused(self, "query?terms=(Moored,*)Log", "", 400, "");
    refused(self, "references?steps=read+p", "", 404, "no pointer or ref");
    refused(self, "references?steps=spawn+A+x", "", 400, "not a number");
    refused(self, "references?steps=spawn+A+-1e99", "", 400, "not a number");
    refused(self, "references?steps=dance+A", "", 400, "not an operation");
    refused(self, "references?steps=remove+A", "", 404, "no entity 'A'");
    ask(self, "references?steps=launch+A+1,point+p+A,point+p+A,remove+A,read+p", "");
    ask(self, "entities?all=false&open=nobody&locate=nobody&search=", "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        INSPECTOR_TEST(another_host_is_edited_through_its_own_functions),
        INSPECTOR_TEST(without_an_editor_there_is_no_undo_mode_or_preset),
        INSPECTOR_TEST(an_entity_is_found_by_its_id),
        INSPECTOR_TEST(given_versions_are_listed_and_read),
        INSPECTOR_TEST(a_history_shows_its_heads_and_pages),
        INSPECTOR_TEST(a_prelude_supplies_types_to_the_scripts_after_it),
        INSPECTOR_TEST(rules_and_marks_are_shown),
        INSPECTOR_TEST(a_conflict_over_a_place_or_a_target_has_its_base),
        INSPECTOR_TEST(a_save_needs_a_plain_name_and_passes_on_refusals),
        INSPECTOR_TEST(malformed_parameters_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
