/* Requests to the inspector. Each part is one: a line with the route and any query, then the body.
 * Every answer must be JSON, and the world must stay as it was unless an edit has succeeded.
 *
 * Words: "history" gives the inspector a history, and "bare" no editor. */
#include "fuzz.h"
#include "outer/parts.h"
#include "outer/worlds.h"

#include "base/utf8.h"
#include "formats/loose/value.h"

#include <stdlib.h>

static bool is_edit(const char *route) {
    static const char *const edits[] = {"set",    "release", "add",   "remove", "create",
                                        "delete", "rename",  "move",  "undo",   "redo",
                                        "mode",   "apply",   "merge", "resolve"};
    bool is_found = false;
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        is_found |= strcmp(route, edits[i]) == 0;
    }
    return is_found;
}

static void require_json(cairn_bytes answer, bool is_refusal) {
    cairn_arena arena = {0};
    cairn_loose value;
    cairn_error error;
    fuzz_require(cairn_utf8_is_valid(answer));
    cairn_status status = cairn_loose_parse_json(&arena, answer, &value, &error);
    /* An answer puts a few levels around a value that may be as deep as any. */
    if (status != CAIRN_ERROR_LIMIT) {
        fuzz_require_ok(status, &error);
        fuzz_require(is_refusal == (cairn_loose_get(&value, "error")->kind == CAIRN_LOOSE_MAP));
    }
    cairn_arena_free(&arena);
}

/* Returns whether it was an edit that succeeded. */
static bool ask(cairn_inspector *inspector, cairn_world *world, cairn_bytes part, cairn_cid *root) {
    cairn_bytes line = take_until(&part, "\n");
    char *route = fuzz_string(take_until(&line, "?"));
    char *query = fuzz_string(line);
    cairn_buffer answer = {0};
    int status =
        cairn_inspector_answer(inspector,
                               &CAIRN_DESC(cairn_inspector_request, .route = route, .query = query,
                                           .body = part, .is_trusted = true),
                               &answer);
    fuzz_require(status < 500);
    require_json(fuzz_bytes(&answer), status != 200);
    bool is_edited = status == 200 && is_edit(route);
    if (is_edited) {
        /* Edits may pass through a world that cannot be saved, which then has no root. */
        *root = (cairn_cid){0};
        (void)cairn_root(cairn_world_host(world), NULL, NULL, root, NULL);
    } else if (root->codec) {
        fuzz_require(fuzz_same_cid(fuzz_root(world), *root));
    }
    cairn_buffer_free(&answer);
    free(query);
    free(route);
    return is_edited;
}

static cairn_status save(void *context, const cairn_inspector_saving *saving, cairn_error *error) {
    (void)context;
    (void)error;
    fuzz_require(!saving->file || !strpbrk(saving->file, "/\\"));
    return CAIRN_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    parts input = parts_split(cairn_bytes_at(data, size));
    /* An editor needs transactions of its own, so the world is kept only until it is edited. */
    static cairn_world *world;
    static cairn_cid root;
    if (!world) {
        world = fuzz_world(harbour_script);
        root = fuzz_root(world);
    }
    const cairn_host *host = cairn_world_host(world);
    cairn_store *blobs = NULL;
    cairn_error error;
    fuzz_require_ok(cairn_memory_store_new(NULL, &blobs, &error), &error);
    cairn_inspector_script script = {.name = "scene.flecs", .code = harbour_script};
    cairn_inspector_desc desc =
        CAIRN_DESC(cairn_inspector_desc, .allow_edits = true, .blobs = blobs, .save = save);
    if (!parts_say(&input, "bare")) {
        desc.scripts = &script;
        desc.script_count = 1;
        fuzz_require_ok(cairn_registry_new(host, &desc.registry, &error), &error);
        fuzz_require_ok(cairn_bus_new(host, desc.registry, &desc.bus, &error), &error);
        fuzz_require_ok(cairn_undo_new(desc.bus, NULL, &desc.undo, &error), &error);
    }
    if (parts_say(&input, "history")) {
        fuzz_require_ok(
            cairn_history_new(&CAIRN_DESC(cairn_history_desc, .host = host), &desc.history, &error),
            &error);
        fuzz_require_ok(cairn_history_commit(desc.history, NULL, NULL, &error), &error);
    }
    cairn_inspector *inspector = NULL;
    fuzz_require_ok(cairn_inspector_new(host, &desc, &inspector, &error), &error);

    bool is_edited = false;
    for (size_t i = 0; i < input.count; i++) {
        is_edited |= ask(inspector, world, input.items[i], &root);
    }

    cairn_inspector_free(inspector);
    cairn_history_free(desc.history);
    cairn_undo_free(desc.undo);
    cairn_bus_free(desc.bus);
    cairn_registry_free(desc.registry);
    cairn_memory_store_free(blobs);
    if (is_edited) {
        cairn_world_free(world);
        world = NULL;
    }
    parts_free(&input);
    return 0;
}

void fuzz_seeds(void) {
    seed_each_in("tests/fuzz/outer/inspector.seeds");
}
