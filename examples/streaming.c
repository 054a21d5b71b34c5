/* Saves a game, loads it over the running one, and streams a level out and back in. */
#include "check.h"

#include <cairn/cairn.h>

CAIRN_STRUCT(Health, (i32, points, .min = CAIRN_BOUND(0)));
CAIRN_STRUCT(Quest, (entity, goal));

static cairn_entity spawn(cairn_world *world, cairn_entity parent, const char *name) {
    cairn_entity entity = 0;
    cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .parent = parent, .name = name);
    CHECK(cairn_entity_new(world, &desc, &entity) == CAIRN_OK);
    return entity;
}

static void load(const cairn_host *host, const cairn_buffer *file, cairn_restore_mode mode) {
    cairn_snapshot *snapshot = NULL;
    cairn_restore_desc desc = CAIRN_DESC(cairn_restore_desc, .mode = mode);
    cairn_bytes bytes = {file->data, file->size};
    CHECK(cairn_snapshot_open(bytes, NULL, &snapshot, NULL) == CAIRN_OK); /* On any thread. */
    CHECK(cairn_restore(host, snapshot, &desc, NULL) == CAIRN_OK);
    cairn_snapshot_free(snapshot);
}

int main(void) {
    cairn_error error;
    cairn_world *world = NULL;
    CHECK(cairn_world_new(NULL, &world, &error) == CAIRN_OK);
    const cairn_host *host = cairn_world_host(world);
    cairn_entity hero = spawn(world, 0, "hero");
    cairn_entity troll = spawn(world, spawn(world, 0, "cave"), "troll");
    CAIRN_SET(world, hero, Health, {100});
    CAIRN_SET(world, hero, Quest, {troll});
    CAIRN_SET(world, troll, Health, {300});

    cairn_buffer game = {0};
    CHECK(cairn_save(host, NULL, &game, NULL, &error) == CAIRN_OK);

    /* A value that breaks a rule is not saved. */
    char message[CAIRN_ERROR_TEXT_SIZE];
    CAIRN_SET(world, hero, Health, {-5});
    CHECK(cairn_save(host, NULL, &game, NULL, &error) == CAIRN_ERROR_RULE);
    puts(cairn_error_format(&error, message, sizeof message));

    /* Loading in place keeps the handles. */
    load(host, &game, CAIRN_RESTORE_IN_PLACE);
    CHECK(CAIRN_GET(world, hero, Health)->points == 100);

    /* So does streaming, for whatever the rest of the world refers to. */
    const char *roots[] = {"cave"};
    cairn_selection cave = CAIRN_DESC(cairn_selection, .roots = roots, .root_count = 1);
    cairn_save_desc just_cave = CAIRN_DESC(cairn_save_desc, .selection = &cave);
    cairn_buffer level = {0};
    CHECK(cairn_save(host, &just_cave, &level, NULL, &error) == CAIRN_OK);
    CHECK(cairn_unload(host, &cave, &error) == CAIRN_OK);
    CHECK(!CAIRN_HAS(world, troll, Health));
    load(host, &level, CAIRN_RESTORE_BESIDE);
    CHECK(CAIRN_GET(world, CAIRN_GET(world, hero, Quest)->goal, Health)->points == 300);

    cairn_buffer_free(&level);
    cairn_buffer_free(&game);
    cairn_world_free(world);
    return EXIT_SUCCESS;
}
