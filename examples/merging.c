/* Carries a saved game onto a level's next release, then has two replicas merge their edits. */
#include "check.h"

#include <cairn/cairn.h>

#include <string.h>

#define TYPES                                                                                      \
    "struct Door(open: bool, width: f32, uses: i32)\n"                                             \
    "Door { uses { (Merge, Counter) } }\n"

static void run(cairn_world *world, const char *code) {
    CHECK(cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .code = code), NULL) == CAIRN_OK);
}

static cairn_cid root_of(const char *code, const cairn_store *store) {
    cairn_world *world;
    cairn_cid root;
    CHECK(cairn_world_new(NULL, &world, NULL) == CAIRN_OK);
    run(world, code);
    CHECK(cairn_root(cairn_world_host(world), NULL, store, &root, NULL) == CAIRN_OK);
    cairn_world_free(world);
    return root;
}

static void carry_a_save(void) {
    cairn_store *store;
    CHECK(cairn_memory_store_new(NULL, &store, NULL) == CAIRN_OK);
    cairn_cid release = root_of(TYPES "gate { Door: {false, 1, 0} }\nrat {}", store);
    cairn_cid save = root_of(TYPES "gate { Door: {true, 3, 4} }", store);
    cairn_cid update = root_of(TYPES "gate { Door: {false, 2, 0} }\nrat {}\nwell {}", store);

    cairn_cid carried;
    cairn_merge_desc desc = CAIRN_DESC(cairn_merge_desc, .winner = CAIRN_SIDE_THEIRS);
    CHECK(cairn_merge(store, &release, &save, &update, &desc, &carried, NULL) == CAIRN_OK);

    cairn_cid expected = root_of(TYPES "gate { Door: {true, 2, 4} }\nwell {}", NULL);
    CHECK(memcmp(&carried, &expected, sizeof expected) == 0);
    cairn_memory_store_free(store);
}

typedef struct replica {
    cairn_world *world;
    cairn_history *history;
} replica;

static replica replica_new(uint8_t actor) {
    replica self;
    CHECK(cairn_world_new(NULL, &self.world, NULL) == CAIRN_OK);
    cairn_history_desc desc =
        CAIRN_DESC(cairn_history_desc, .actor = {{actor}}, .host = cairn_world_host(self.world));
    CHECK(cairn_history_new(&desc, &self.history, NULL) == CAIRN_OK);
    return self;
}

static void commit(replica self, const char *code) {
    run(self.world, code);
    CHECK(cairn_history_commit(self.history, NULL, NULL, NULL) == CAIRN_OK);
}

static void send(replica from, replica to) {
    cairn_buffer pack = {0};
    cairn_history_export_desc desc =
        CAIRN_DESC(cairn_history_export_desc, .since = cairn_history_heads(to.history));
    CHECK(cairn_history_export(from.history, &desc, &pack, NULL, NULL) == CAIRN_OK);
    cairn_bytes bytes = {pack.data, pack.size};
    CHECK(cairn_history_import(to.history, bytes, NULL, NULL) == CAIRN_OK);
    CHECK(cairn_history_checkout(to.history, NULL, NULL, NULL) == CAIRN_OK);
    cairn_buffer_free(&pack);
}

static void resolve(cairn_history *history) {
    cairn_cid root;
    cairn_conflicts *conflicts;
    const cairn_store *blocks = cairn_history_blocks(history);
    CHECK(cairn_history_root(history, NULL, &root, NULL) == CAIRN_OK);
    CHECK(cairn_conflicts_new(blocks, &root, NULL, &conflicts, NULL) == CAIRN_OK);
    CHECK(cairn_conflicts_count(conflicts) == 1);
    puts(cairn_conflicts_at(conflicts, 0)->message);

    cairn_resolution choice = CAIRN_RESOLVE_TAKE_OTHER;
    CHECK(cairn_conflicts_resolve(conflicts, blocks, &choice, &root, NULL) == CAIRN_OK);
    cairn_commit_desc desc = CAIRN_DESC(cairn_commit_desc, .store = blocks, .root = &root);
    CHECK(cairn_history_commit(history, &desc, NULL, NULL) == CAIRN_OK);
    cairn_conflicts_free(conflicts);
}

static void edit_at_once(void) {
    replica both[] = {replica_new(1), replica_new(2)};
    commit(both[0], TYPES "gate { Door: {false, 1, 0} }");
    send(both[0], both[1]);
    commit(both[0], "gate { Door: {true, 2, 1} }");
    commit(both[1], "gate { Door: {false, 3, 1} }");
    send(both[0], both[1]);
    resolve(both[1].history);
    send(both[1], both[0]);

    cairn_cid expected = root_of(TYPES "gate { Door: {true, 2, 2} }", NULL);
    for (size_t i = 0; i < 2; i++) {
        cairn_cid root;
        CHECK(cairn_root(cairn_world_host(both[i].world), NULL, NULL, &root, NULL) == CAIRN_OK);
        CHECK(memcmp(&root, &expected, sizeof root) == 0);
        cairn_history_free(both[i].history);
        cairn_world_free(both[i].world);
    }
}

int main(void) {
    carry_a_save();
    edit_at_once();
    return EXIT_SUCCESS;
}
