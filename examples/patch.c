/* Sends an edit to another world as a patch, and takes it back there. */
#include "check.h"

#include <cairn/cairn.h>

#include <string.h>

static void run(cairn_world *world, const char *code) {
    CHECK(cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .code = code), NULL) == CAIRN_OK);
}

static cairn_world *new_scene(void) {
    cairn_world *world;
    CHECK(cairn_world_new(NULL, &world, NULL) == CAIRN_OK);
    run(world, "struct Position(x: f32, y: f32)\nship { Position: {1, 1} }");
    return world;
}

static cairn_cid root_of(cairn_world *world, const cairn_store *store) {
    cairn_cid root;
    CHECK(cairn_root(cairn_world_host(world), NULL, store, &root, NULL) == CAIRN_OK);
    return root;
}

static bool has_root(cairn_world *world, cairn_cid wanted) {
    cairn_cid root = root_of(world, NULL);
    return memcmp(&root, &wanted, sizeof root) == 0;
}

int main(void) {
    cairn_store *store;
    CHECK(cairn_memory_store_new(NULL, &store, NULL) == CAIRN_OK);
    cairn_world *editor = new_scene();
    cairn_cid before = root_of(editor, store);
    run(editor, "ship { Position: {2, 1} }");
    cairn_cid after = root_of(editor, store);
    cairn_patch *sent;
    CHECK(cairn_patch_new(store, &before, &after, NULL, &sent, NULL) == CAIRN_OK);

    /* The other side needs only the bytes. */
    cairn_world *game = new_scene();
    const cairn_host *host = cairn_world_host(game);
    cairn_patch *received;
    CHECK(cairn_patch_open(cairn_patch_bytes(sent), NULL, &received, NULL) == CAIRN_OK);
    CHECK(cairn_patch_apply(host, received, NULL, NULL) == CAIRN_OK);
    CHECK(has_root(game, after));

    cairn_patch *undo;
    CHECK(cairn_patch_invert(received, &undo, NULL) == CAIRN_OK);
    CHECK(cairn_patch_apply(host, undo, NULL, NULL) == CAIRN_OK);
    CHECK(has_root(game, before));

    /* An edit to another member merges. One to the same member is a conflict. */
    run(game, "ship { Position: {1, 5} }");
    CHECK(cairn_patch_apply(host, received, NULL, NULL) == CAIRN_OK);
    run(game, "ship { Position: {3, 5} }");
    cairn_error error;
    char text[CAIRN_ERROR_TEXT_SIZE];
    CHECK(cairn_patch_apply(host, received, NULL, &error) == CAIRN_ERROR_STATE);
    puts(cairn_error_format(&error, text, sizeof text));

    cairn_patch_free(undo);
    cairn_patch_free(received);
    cairn_patch_free(sent);
    cairn_world_free(game);
    cairn_world_free(editor);
    cairn_memory_store_free(store);
    return EXIT_SUCCESS;
}
