/* Probes of the limits on the inspector's routes. */
#include "limits/probe.h"

#include "cairn/inspector.h"

static cairn_inspector_script script = {.name = "scene.flecs"};
static cairn_inspector *inspector;
static const char *answer;

static cairn_status ask(const char *route, const char *body) {
    if (!inspector) {
        cairn_inspector_desc desc =
            CAIRN_DESC(cairn_inspector_desc, .allow_edits = true, .scripts = &script,
                       .script_count = script.code != NULL);
        must(cairn_inspector_new(host, &desc, &inspector, &failure));
    }
    cairn_inspector_request request = CAIRN_DESC(cairn_inspector_request, .route = route,
                                                 .body = cairn_text(body), .is_trusted = true);
    cairn_buffer json = {0};
    int status = cairn_inspector_answer(inspector, &request, &json);
    answer = memcpy(zeroed(json.size), json.data, json.size);
    cairn_buffer_free(&json);
    (void)snprintf(failure.message, sizeof failure.message, "%s", answer);
    if (status == 200) {
        return CAIRN_OK;
    }
    return status == 413 ? CAIRN_ERROR_LIMIT : CAIRN_ERROR_ARGUMENT;
}

static size_t count_in_answer(const char *words) {
    size_t count = 0;
    for (const char *at = strstr(answer, words); at; at = strstr(at + 1, words)) {
        count++;
    }
    return count;
}

static cairn_status ask_last(const char *route, const char *body) {
    cairn_status status = ask(route, body);
    cairn_inspector_free(inspector);
    return status;
}

static cairn_status body_size(size_t size) {
    char *body = filled(' ', size);
    body[0] = '{';
    body[size - 1] = '}';
    CAIRN_TRY(ask_last("root", body));
    assert_int_equal(count_in_answer("bafy"), 1);
    return CAIRN_OK;
}

/* No parameter takes so deep a value, so it fails later. */
static cairn_status body_depth(size_t size) {
    char *lists = nested("{\"value\": ", size - 1, "[", "", "]");
    return passed_on_to(CAIRN_ERROR_ARGUMENT, ask_last("set", nested(lists, 0, "", "}", "")));
}

static cairn_status page(size_t size) {
    run_script(world, nested("", size + 1, "listed@ {}\n", "", ""));
    settle();
    char body[32];
    (void)snprintf(body, sizeof body, "{\"limit\": %zu}", size);
    CAIRN_TRY(ask_last("entities", body));
    assert_int_equal(count_in_answer("\"id\""), size);
    return CAIRN_OK;
}

static cairn_status terms(size_t size) {
    run_script(world, "Tag {}\nfound { Tag }");
    settle();
    CAIRN_TRY(ask_last("query", nested("{\"terms\": \"", size - 1, "Tag,", "Tag\"}", "")));
    assert_true(count_in_answer("found"));
    return CAIRN_OK;
}

static cairn_status versions(size_t size) {
    for (size_t i = 1; i < size; i++) {
        must(ask("keep", nested("{\"name\": \"", i, "v", "\"}", "")));
    }
    return ask_last("keep", "{\"name\": \"last\"}");
}

static cairn_status written_entities(size_t size) {
    must(in_world(cairn_entity_new_many(world, 0, NULL, 0, size - count_entities(world), NULL)));
    settle();
    CAIRN_TRY(ask_last("scripts", ""));
    assert_int_equal(count_in_answer(CAIRN_SCRIPT_HEADING), 1);
    return CAIRN_OK;
}

static cairn_status findings(size_t size) {
    script.code = "";
    must(ask_last("try", nested("{\"texts\": [\"", size, "_ {}\\n", "\"]}", "")));
    failure.message[0] = '\0';
    return count_in_answer("\"line\"") == size ? CAIRN_OK : CAIRN_ERROR_STATE;
}

static cairn_status steps(size_t size) {
    return ask_last("references", nested("{\"steps\": [\"spawn a 1\", \"ref r a\"", size - 2,
                                         ", \"read r\"", "]}", ""));
}

static cairn_status holders(size_t size) {
    return ask_last("references",
                    nested("{\"steps\": [\"spawn a 1\"", size, ", \"ref r@ a\"", "]}", ""));
}

const probe inspector_probes[] = {
    {"A body", body_size, true},
    {"Lists and maps within each other", body_depth, false},
    {"Entities or changes in a page", page, false},
    {"Terms in a query", terms, false},
    {"Kept versions", versions, false},
    {"Entities in a world that is shown as a script", written_entities, true},
    {"Lint findings for each script", findings, false},
    {"Steps of `references`", steps, false},
    {"Pointers and refs in those steps", holders, false},
    {0},
};
