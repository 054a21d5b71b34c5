/* The routes that change the world. */
#include "fixture.h"
#include "support/sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TUG "'entity': 'harbour.tug'"
#define SET_SPEED(rest) "{" TUG ", 'component': 'Engine', 'at': ['speed'], 'value': " rest "}"

static const char *const edits[][2] = {
    {"set", SET_SPEED("7.5")},
    {"set", "{" TUG ", 'component': 'Paint', 'at': ['shade', 1], 'value': 9}"},
    {"set", "{" TUG ", 'component': 'Log', 'at': ['fares'], 'value': [[9, 1], [2, 'NaN']]}"},
    {"add", "{" TUG ", 'component': 'Mast'}"},
    {"add", "{" TUG ", 'component': 'Moored', 'target': 'harbour.barge'}"},
    {"remove", "{" TUG ", 'component': 'Log'}"},
    {"create", "{'parent': 'harbour', 'name': 'buoy'}"},
    {"rename", "{" TUG ", 'name': 'towboat'}"},
    {"move", "{" TUG ", 'parent': 'harbour.pier'}"},
    {"delete", "{'entity': 'harbour'}"},
    {"apply", "{'texts': ['struct Spot(x: f64) \\n alone { Spot: {1} }']}"}};

static void each_edit_is_one_step(void **state) {
    fixture *self = *state;
    cairn_cid start = root_of(self);
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        ask(self, edits[i][0], edits[i][1]);
        cairn_cid edited = root_of(self);
        assert_memory_not_equal(&edited, &start, sizeof start);
        ask(self, "undo", "");
        assert_root(self, start);
        ask(self, "redo", "");
        assert_int_equal(cairn_undo_count(self->undo), 1);
        assert_root(self, edited);
        ask(self, "undo", "");
    }
}

static void edits_need_both_leave_and_trust(void **state) {
    fixture *self = *state;
    cairn_cid start = root_of(self);
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        assert_int_equal(send_request(self, edits[i][0], edits[i][1], false), 403);
    }
    assert_int_equal(send_request(self, "try", "{'texts': ['']}", false), 403);
    assert_int_equal(send_request(self, "entities", "", false), 200);
    reopen(self, NULL);
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        refused(self, edits[i][0], edits[i][1], 403, "does not allow edits");
    }
    assert_root(self, start);
}

static void a_value_that_is_sent_back_changes_nothing(void **state) {
    fixture *self = *state;
    cairn_cid start = root_of(self);
    static const char *const types[] = {"Log", "Extras", "Engine"};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        char text[1024];
        ask(self, "entity", "{" TUG "}");
        snprintf(text, sizeof text, "parts/component=%s/value", types[i]);
        char *value = cJSON_PrintUnformatted(found_at(self, text));
        snprintf(text, sizeof text, "{" TUG ", 'component': '%s', 'value': %s}", types[i], value);
        cJSON_free(value);
        ask(self, "set", text);
    }
    assert_root(self, start);
}

static void a_member_of_an_inherited_value_makes_a_copy(void **state) {
    fixture *self = *state;
    ask(self, edits[1][0], edits[1][1]);
    ask(self, "entity", "{" TUG "}");
    expect(self, "parts/component=Paint/value", "{'shade': [255, 9, 255], 'gloss': true}");
    expect(self, "parts/component=Paint/overrides/value/shade", "[255, 255, 255]");
}

static void a_bad_edit_says_where_and_changes_nothing(void **state) {
    fixture *self = *state;
    cairn_cid start = root_of(self);
    refused(self, "set", SET_SPEED("31"), 422, "30");
    expect(self, "error/member", "'speed'");
    refused(self, "set", SET_SPEED("'fast'"), 400, "expected a number");
    refused(self, "set", "{" TUG ", 'component': 'Log', 'at': ['crew', 2], 'value': ''}", 404,
            "step 2");
    refused(self, "set", "{" TUG ", 'component': 'Log', 'at': 'note', 'value': ''}", 400, "a list");
    refused(self, "add", "{" TUG ", 'component': 'Log'}", 409, "already");
    refused(self, "rename", "{" TUG ", 'name': 'pier'}", 409, "pier");
    refused(self, "move", "{'entity': 'harbour', 'parent': 'harbour.tug'}", 400, "");
    refused(self, "delete", "{'entity': 'flecs.core'}", 422, "built in");
    refused(self, "apply", "{'texts': ['a { B }']}", 422, "unresolved");
    refused(self, "undo", "", 422, "");
    assert_root(self, start);
}

static void a_drag_is_one_step(void **state) {
    fixture *self = *state;
    cairn_cid start = root_of(self);
    ask(self, "set", SET_SPEED("1, 'gesture': 5"));
    ask(self, "set", SET_SPEED("2, 'gesture': 5"));
    ask(self, "release", "{'discard': true}");
    assert_root(self, start);

    ask(self, "set", SET_SPEED("1, 'gesture': 6"));
    refused(self, "set", SET_SPEED("99, 'gesture': 6"), 422, "");
    ask(self, "set", SET_SPEED("2, 'gesture': 6"));
    ask(self, "set", SET_SPEED("3, 'gesture': 7"));
    ask(self, "undo", "");
    ask(self, "state", "");
    expect(self, "undo", "'Set Engine'");
    assert_int_equal(cairn_undo_count(self->undo), 1);
    ask(self, "undo", "");
    assert_root(self, start);
}

static void play_is_discarded_or_kept(void **state) {
    fixture *self = *state;
    cairn_cid start = root_of(self);
    ask(self, "mode", "{'mode': 'play'}");
    ask(self, "set", SET_SPEED("1"));
    ask(self, "mode", "{'mode': 'edit', 'discard': true}");
    assert_root(self, start);
    ask(self, "mode", "{'mode': 'play'}");
    ask(self, "set", SET_SPEED("1"));
    ask(self, "mode", "{'mode': 'edit'}");
    ask(self, "state", "");
    expect(self, "undo", "'Play'");
}

static cairn_status place_at_nine(void *world, cairn_entity entity, cairn_entity component) {
    float spot[] = {9, 9};
    return cairn_set(world, entity, component, spot, sizeof spot);
}

static void a_new_component_has_its_default(void **state) {
    fixture *self = *state;
    ask(self, "components", "");
    expect(self, "components/name=Berth/kind", "'enum'");
    ask(self, "add", "{'entity': 'harbour', 'component': 'Extras'}");
    spare_calls(true); /* A template that lacks memory is only a warning. */
    ask(self, "add", "{'entity': 'harbour', 'component': 'Mast'}");
    ask(self, "set", "{'entity': 'harbour', 'component': 'Mast', 'at': ['height'], 'value': 8}");
    spare_calls(false);
    ask(self, "entity?entity=harbour", "");
    expect(self, "parts/component=Extras/value/cargo", "{'crates': 7}");
    ask(self, "entity?entity=harbour.top", "");
    expect(self, "parts/component=Spot/value/y", "8");

    cairn_component_desc entry =
        CAIRN_DESC(cairn_component_desc, .component = cairn_lookup(self->world, "Spot"),
                   .name = "Place", .context = self->world, .set_default = place_at_nine);
    assert_int_equal(cairn_registry_add(self->registry, &entry, NULL), CAIRN_OK);
    assert_int_equal(cairn_preset_add(self->registry, "Marker", &entry.name, 1, NULL), CAIRN_OK);
    ask(self, "components", "");
    expect(self, "",
           "{'components': [{'name': 'Place', 'component': 'Spot', 'kind': 'struct'}],"
           " 'presets': ['Marker']}");
    ask(self, "add", "{'entity': 'harbour', 'component': 'Spot'}");
    ask(self, "create", "{'name': 'flag', 'preset': 'Marker'}");
    ask(self, "query?terms=Spot", "");
    expect(self, "entities/name=harbour/parts/0/value/x", "9");
    expect(self, "entities/name=flag/parts/0/value/x", "9");
}

static void a_script_is_tried_without_effect(void **state) {
    fixture *self = *state;
    cairn_cid start = root_of(self);
    ask(self, "try", "{'texts': ['harbour {\\n  Nope\\n}']}");
    expect(self, "failure/line", "2");
    expect(self, "failure/column", "3");
    ask(self, "try", "{'texts': ['for i in 0..1 { buoy {} }']}");
    expect(self, "findings/0/line", "1");
    expect(self, "changes/path=buoy/kind", "'added'");
    expect(self, "changes/path=harbour/kind", "'removed'");
    refused(self, "try", "{'texts': []}", 400, "one text for each");
    assert_root(self, start);
}

static void a_world_without_scripts_is_written_as_one(void **state) {
    fixture *self = *state;
    reopen(self, NULL);
    ask(self, "scripts", "");
    expect(self, "written", "true");
    const char *code = found_at(self, "scripts/0/code")->valuestring;
    cJSON *body = cJSON_CreateObject();
    cJSON_AddItemToObject(body, "texts", cJSON_CreateStringArray(&code, 1));
    char *text = cJSON_Print(body);
    ask(self, "try", text);
    expect(self, "total", "0");
    cJSON_free(text);
    cJSON_Delete(body);
}

typedef struct saver {
    cairn_status answer;
    char script[64];
} saver;

static cairn_status save(void *context, const cairn_inspector_saving *saving, cairn_error *error) {
    (void)error;
    saver *self = context;
    snprintf(self->script, sizeof self->script, "%s",
             saving->scripts ? saving->scripts->code : "-");
    return self->answer;
}

static void a_save_has_the_scripts_only_while_they_give_the_world(void **state) {
    fixture *self = *state;
    saver saved = {0};
    refused(self, "save", "", 422, "does not save");
    cairn_inspector_desc desc = fixture_desc(self);
    desc.save = save;
    desc.context = &saved;
    reopen(self, &desc);
    ask(self, "apply", "{'texts': ['alone {}']}");
    ask(self, "diff", "");
    expect(self, "changes/path=alone/kind", "'added'");
    ask(self, "save", "");
    assert_string_equal(saved.script, "alone {}");
    ask(self, "diff", "");
    expect(self, "total", "0");

    ask(self, "create", "");
    saved.answer = CAIRN_ERROR_EXISTS;
    refused(self, "save", "", 409, "could not save");
    assert_string_equal(saved.script, "-");
    ask(self, "diff", "");
    expect(self, "total", "1");
    refused(self, "save", "{'file': '../a.car'}", 400, "no folder");
    refused(self, "save", "{'file': '.profile'}", 400, "no dot");
}

static void resolve(fixture *self, const char *path, const char *side) {
    char text[160];
    ask(self, "conflicts", "");
    snprintf(text, sizeof text, "conflicts/path=%s", path);
    const cJSON *conflict = found_at(self, text);
    assert_non_null(conflict);
    int index = 0;
    while (cJSON_GetArrayItem(found_at(self, "conflicts"), index) != conflict) {
        index++;
    }
    const char *live = cJSON_GetStringValue(cJSON_GetObjectItem(conflict, "liveSide"));
    snprintf(text, sizeof text, "{'version': '%s', 'index': %d, 'take': '%s'}",
             found_at(self, "root")->valuestring, index,
             strcmp(live, side) == 0 ? "live" : "other");
    ask(self, "resolve", text);
    refused(self, "resolve", text, 422, "has changed since");
}

static void conflicts_have_their_base_and_are_resolved_by_side(void **state) {
    fixture *self = *state;
    ask(self, "keep?name=base", "");
    ask(self, "set", SET_SPEED("1"));
    ask(self, "delete?entity=harbour.barge", "");
    ask(self, "keep?name=ours", "");
    ask(self, "undo", "");
    ask(self, "set", SET_SPEED("2"));
    ask(self, "add?entity=harbour.barge&component=Spot", "");
    ask(self, "keep?name=theirs", "");
    refused(self, "keep?name=ours", "", 409, "taken");
    ask(self, "diff?before=ours&after=theirs", "");
    expect(self, "changes/path=harbour.tug/fields",
           "[{'part': 'Engine', 'member': 'speed', 'before': '1', 'after': '2'}]");

    static const char *const sides[] = {"ours", "theirs"};
    for (size_t i = 0; i < 2; i++) {
        char route[64];
        ask(self, "merge?base=base&ours=ours&theirs=theirs", "");
        ask(self, "conflicts", "");
        expect(self, "total", "2");
        expect(self, "conflicts/path=harbour.tug/base",
               "[{'part': 'Engine', 'member': 'speed', 'value': '20'}]");
        resolve(self, "harbour.tug", sides[i]);
        resolve(self, "harbour.barge", sides[i]);
        snprintf(route, sizeof route, "diff?before=%s", sides[i]);
        ask(self, route, "");
        expect(self, "total", "0");
    }
}

static void history_leads_to_the_world_as_it_was(void **state) {
    fixture *self = *state;
    cairn_error error;
    refused(self, "history", "", 404, "no history");
    cairn_inspector_desc desc = fixture_desc(self);
    assert_ok(cairn_history_new(&CAIRN_DESC(cairn_history_desc, .host = self->host), &desc.history,
                                &error),
              &error);
    reopen(self, &desc);
    static const char *const messages[] = {"first", "slow", "new"};
    for (size_t i = 0; i < 3; i++) {
        ask(self, i == 2 ? "create" : "set", i == 2 ? "" : i ? SET_SPEED("1") : SET_SPEED("20"));
        cairn_commit_desc commit = CAIRN_DESC(cairn_commit_desc, .message = messages[i]);
        assert_ok(cairn_history_commit(desc.history, &commit, NULL, &error), &error);
    }
    ask(self, "history?limit=2", "");
    expect(self, "changes/1/message", "'slow'");
    expect(self, "more", "true");
    ask(self, "blame?entity=harbour.tug&component=Engine&member=speed", "");
    expect(self, "changes/0/message", "'slow'");
    expect(self, "more", "false");

    char route[160];
    snprintf(route, sizeof route, "entity?entity=harbour.tug&version=change:%s",
             found_at(self, "changes/1/id")->valuestring);
    ask(self, route, "");
    expect(self, "parts/component=Engine/value/speed", "20");
    ask(self, "entity?entity=harbour.tug", "");
    expect(self, "parts/component=Engine/value/speed", "1");
    refused(self, "entities?version=then", "", 404, "no version 'then'");
    reopen(self, NULL);
    cairn_history_free(desc.history);
}

/* Refuses one allocation after another, ever further apart, until the request needs no more. */
static void starve(fixture *self, const char *route, const char *body) {
    cairn_cid start = root_of(self);
    for (sweep turns = SWEEP_OF(&self->heap, .is_slow = true);;) {
        sweep_arm(&turns);
        int status = send_request(self, route, body, true);
        if (sweep_judge(&turns, status == 200 ? CAIRN_OK : CAIRN_ERROR_MEMORY, NULL)) {
            return;
        }
        assert_int_equal(status, 500);
        assert_root(self, start);
    }
}

static void a_lack_of_memory_changes_nothing(void **state) {
    fixture *self = *state;
    static const char *const reads[] = {"state",
                                        "entities?open=harbour",
                                        "query?terms=Log",
                                        "entity?entity=harbour.tug",
                                        "components",
                                        "storage",
                                        "root",
                                        "keep?name=a",
                                        "diff?before=a",
                                        "entities?version=a",
                                        "conflicts",
                                        "references?steps=spawn+A+1,point+p+A",
                                        "merge?base=a&ours=a&theirs=now"};
    for (size_t i = 0; i < sizeof reads / sizeof *reads; i++) {
        starve(self, reads[i], "");
    }
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        starve(self, edits[i][0], edits[i][1]);
        ask(self, "undo", "");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        INSPECTOR_TEST(each_edit_is_one_step),
        INSPECTOR_TEST(edits_need_both_leave_and_trust),
        INSPECTOR_TEST(a_value_that_is_sent_back_changes_nothing),
        INSPECTOR_TEST(a_member_of_an_inherited_value_makes_a_copy),
        INSPECTOR_TEST(a_bad_edit_says_where_and_changes_nothing),
        INSPECTOR_TEST(a_drag_is_one_step),
        INSPECTOR_TEST(play_is_discarded_or_kept),
        INSPECTOR_TEST(a_new_component_has_its_default),
        INSPECTOR_TEST(a_script_is_tried_without_effect),
        INSPECTOR_TEST(a_world_without_scripts_is_written_as_one),
        INSPECTOR_TEST(a_save_has_the_scripts_only_while_they_give_the_world),
        INSPECTOR_TEST(conflicts_have_their_base_and_are_resolved_by_side),
        INSPECTOR_TEST(history_leads_to_the_world_as_it_was),
        INSPECTOR_TEST(a_lack_of_memory_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
