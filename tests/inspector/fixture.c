/* An inspector on a small world. */
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cairn_inspector_desc fixture_desc(const fixture *self) {
    return CAIRN_DESC(cairn_inspector_desc, .title = "kinds", .allow_edits = true,
                      .registry = self->registry, .bus = self->bus, .undo = self->undo,
                      .scripts = &self->script, .script_count = 1);
}

void reopen(fixture *self, const cairn_inspector_desc *desc) {
    cairn_error error;
    cairn_inspector_free(self->inspector);
    assert_ok(cairn_inspector_new(self->host, desc, &self->inspector, &error), &error);
}

int open_fixture(void **state) {
    fixture *self = calloc(1, sizeof *self);
    cairn_error error;
    assert_non_null(self);
    self->script.name = "kinds.flecs";
    self->script.code = read_whole_file(CAIRN_SOURCE_DIR "/tests/inspector/kinds.flecs", NULL);
    cairn_world_desc world =
        CAIRN_DESC(cairn_world_desc, .allocator = test_heap_allocator(&self->heap), .id_seed = 7);
    cairn_script_desc script =
        CAIRN_DESC(cairn_script_desc, .name = self->script.name, .code = self->script.code);
    assert_ok(cairn_world_new(&world, &self->world, &error), &error);
    assert_ok(cairn_script_run(self->world, &script, &error), &error);
    self->host = cairn_world_host(self->world);
    assert_ok(cairn_registry_new(self->host, &self->registry, &error), &error);
    assert_ok(cairn_bus_new(self->host, self->registry, &self->bus, &error), &error);
    assert_ok(cairn_undo_new(self->bus, NULL, &self->undo, &error), &error);
    cairn_inspector_desc desc = fixture_desc(self);
    reopen(self, &desc);
    *state = self;
    return 0;
}

void close_editor(fixture *self) {
    cJSON_Delete(self->answer);
    cairn_inspector_free(self->inspector);
    cairn_undo_free(self->undo);
    cairn_bus_free(self->bus);
    cairn_registry_free(self->registry);
}

int close_fixture(void **state) {
    fixture *self = *state;
    close_editor(self);
    cairn_world_free(self->world);
    size_t leaked = self->heap.live;
    free((void *)self->script.code);
    free(self);
    return leaked != 0;
}

cairn_cid root_of(const fixture *self) {
    cairn_cid root;
    cairn_error error;
    assert_ok(cairn_root(self->host, NULL, NULL, &root, &error), &error);
    return root;
}

static char *with_double_quotes(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = malloc(size);
    assert_non_null(copy);
    for (size_t i = 0; copy && i < size; i++) {
        copy[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    }
    return copy;
}

int send_request(fixture *self, const char *route, const char *body, bool is_trusted) {
    char name[64];
    const char *query = strchr(route, '?');
    snprintf(name, sizeof name, "%.*s", (int)strcspn(route, "?"), route);
    char *json = with_double_quotes(body);
    cairn_inspector_request request =
        CAIRN_DESC(cairn_inspector_request, .route = name, .query = query ? query + 1 : NULL,
                   .body = {(const uint8_t *)json, strlen(json)}, .is_trusted = is_trusted);
    cairn_buffer answer = {0};
    int status = cairn_inspector_answer(self->inspector, &request, &answer);
    cJSON_Delete(self->answer);
    self->answer = cJSON_ParseWithLength((const char *)answer.data, answer.size);
    if (!self->answer && !answer.failed) {
        fail_msg("the answer is no JSON: %.*s", (int)answer.size, (const char *)answer.data);
    }
    cairn_buffer_free(&answer);
    free(json);
    return status;
}

void check_status(fixture *self, const char *route, const char *body, int status, const char *words,
                  const char *file, int line) {
    int got = send_request(self, route, body, true);
    const char *message = cJSON_GetStringValue(found_at(self, "error/message"));
    if (got != status || !strstr(message ? message : "", words)) {
        print_error("%s gave %d: %s\n", route, got, message ? message : "no error");
        _fail(file, line);
    }
}

static const cJSON *take_step(const cJSON *from, char *step) {
    char *equals = strchr(step, '=');
    if (!equals) {
        return cJSON_IsArray(from) ? cJSON_GetArrayItem(from, (int)strtol(step, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(from, step);
    }
    *equals = '\0';
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, from) {
        const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(item, step));
        if (text && strcmp(text, equals + 1) == 0) {
            break;
        }
    }
    return item;
}

const cJSON *found_at(const fixture *self, const char *path) {
    const cJSON *at = self->answer;
    while (at && *path) {
        char step[128];
        size_t size = strcspn(path, "/");
        snprintf(step, sizeof step, "%.*s", (int)size, path);
        at = take_step(at, step);
        path += size + (path[size] != '\0');
    }
    return at;
}

void check_json(const fixture *self, const char *path, const char *json, const char *file,
                int line) {
    const cJSON *got = found_at(self, path);
    char *text = with_double_quotes(json ? json : "");
    cJSON *wanted = cJSON_Parse(text);
    bool is_same = json ? cJSON_Compare(got, wanted, true) : !got;
    cJSON_Delete(wanted);
    free(text);
    if (!is_same) {
        char *printed = cJSON_PrintUnformatted(got ? got : self->answer);
        print_error("%s is not %s%s %s\n", path, json ? json : "absent", got ? " but" : " in",
                    printed);
        cJSON_free(printed);
        _fail(file, line);
    }
}
