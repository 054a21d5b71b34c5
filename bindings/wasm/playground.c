/* The module of the inspector's playground: one world, its history in memory, and the routes. */
#include "call.h"

#include "cairn/inspector.h"

#include <stdlib.h>
#include <string.h>

/* Nothing here is freed: it lasts as the page does. */
static struct {
    cairn_world *world;
    cairn_history *history;
    cairn_inspector *inspector;
    uint64_t time;
    cairn_buffer answer;
} playground;

EXPORTED(playground_room) void *playground_room(size_t size);
EXPORTED(playground_open) bool playground_open(uint64_t seed);
EXPORTED(playground_commit)
bool playground_commit(char *code, char *message, uint32_t back, uint64_t time);
EXPORTED(playground_start) bool playground_start(char *name, char *code);
EXPORTED(playground_ask) int playground_ask(char *route, char *body, uint64_t time);
EXPORTED(playground_answer) const cairn_buffer *playground_answer(void);

/* Zeroed memory for a text that an export is given, and then frees. */
void *playground_room(size_t size) {
    return calloc(size + 1, 1);
}

bool playground_open(uint64_t seed) {
    cairn_world_desc world = CAIRN_DESC(cairn_world_desc, .id_seed = seed);
    if (cairn_world_new(&world, &playground.world, NULL) != CAIRN_OK) {
        return false;
    }
    cairn_history_desc history =
        CAIRN_DESC(cairn_history_desc, .host = cairn_world_host(playground.world));
    memcpy(history.actor.bytes, &seed, sizeof seed);
    return cairn_history_new(&history, &playground.history, NULL) == CAIRN_OK;
}

static bool run(const char *code, const cairn_store *store, cairn_cid *root) {
    cairn_world *world = NULL;
    bool ok =
        cairn_world_new(&CAIRN_DESC(cairn_world_desc, .id_seed = 1), &world, NULL) == CAIRN_OK &&
        cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .code = code), NULL) == CAIRN_OK &&
        cairn_root(cairn_world_host(world), NULL, store, root, NULL) == CAIRN_OK;
    cairn_world_free(world);
    return ok;
}

/* Commits what a script gives, after the change that was made `back` changes ago, or if that is
 * zero after all of them. */
bool playground_commit(char *code, char *message, uint32_t back, uint64_t time) {
    static cairn_cid made[16];
    static size_t count;
    cairn_history *history = playground.history;
    cairn_store *store = NULL;
    cairn_cid root;
    bool ok = back <= count && count < sizeof made / sizeof *made &&
              cairn_memory_store_new(NULL, &store, NULL) == CAIRN_OK && run(code, store, &root);
    if (ok) {
        cairn_heads parents =
            back ? (cairn_heads){&made[count - back], 1} : cairn_history_heads(history);
        cairn_commit_desc desc =
            CAIRN_DESC(cairn_commit_desc, .message = message, .time = time, .store = store,
                       .root = &root, .parents = count ? &parents : NULL);
        ok = cairn_history_commit(history, &desc, &made[count++], NULL) == CAIRN_OK;
    }
    cairn_memory_store_free(store);
    free(code);
    free(message);
    return ok;
}

static cairn_status commit(void *context, const cairn_inspector_saving *saving,
                           cairn_error *error) {
    (void)context;
    cairn_commit_desc desc =
        CAIRN_DESC(cairn_commit_desc, .message = saving->message, .time = playground.time);
    return cairn_history_commit(playground.history, &desc, NULL, error);
}

/* The script is the one that was committed last. */
bool playground_start(char *name, char *code) {
    const cairn_host *host = cairn_world_host(playground.world);
    cairn_inspector_script script = {name, code, false};
    cairn_inspector_desc desc = CAIRN_DESC(cairn_inspector_desc, .title = "Playground",
                                           .allow_edits = true, .history = playground.history,
                                           .scripts = &script, .script_count = 1, .save = commit);
    bool ok = cairn_history_checkout(desc.history, NULL, NULL, NULL) == CAIRN_OK &&
              cairn_registry_new(host, &desc.registry, NULL) == CAIRN_OK &&
              cairn_bus_new(host, desc.registry, &desc.bus, NULL) == CAIRN_OK &&
              cairn_undo_new(desc.bus, NULL, &desc.undo, NULL) == CAIRN_OK &&
              cairn_inspector_new(host, &desc, &playground.inspector, NULL) == CAIRN_OK;
    free(name);
    free(code);
    return ok;
}

int playground_ask(char *route, char *body, uint64_t time) {
    cairn_inspector_request request =
        CAIRN_DESC(cairn_inspector_request, .route = route,
                   .body = {(const uint8_t *)body, strlen(body)}, .is_trusted = true);
    playground.time = time;
    cairn_buffer_free(&playground.answer);
    int status = cairn_inspector_answer(playground.inspector, &request, &playground.answer);
    free(route);
    free(body);
    return status;
}

/* It starts with the address and the size of the last answer. */
const cairn_buffer *playground_answer(void) {
    return &playground.answer;
}
