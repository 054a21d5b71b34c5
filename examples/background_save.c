/* Saves a game to a .cairn file without holding up a frame, loads it, and loads only a part of it.
 */
#include "check.h"

#include <cairn/archive.h>
#include <cairn/cairn.h>

CAIRN_STRUCT(Health, (i32, points));

static const char path[] = "background.cairn";

static int32_t health_of(cairn_world *world, cairn_entity entity) {
    return CAIRN_GET(world, entity, Health)->points;
}

int main(void) {
    cairn_world *world = NULL;
    cairn_entity hero = 0;
    CHECK(cairn_world_new(NULL, &world, NULL) == CAIRN_OK);
    CHECK(cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .name = "hero"), &hero) ==
          CAIRN_OK);
    CHECK(CAIRN_SET(world, hero, Health, {100}) == CAIRN_OK);
    const cairn_host *host = cairn_world_host(world);

    /* The game waits only for this copy. */
    cairn_archive_capture *capture = NULL;
    CHECK(cairn_archive_capture_new(host, NULL, &capture, NULL) == CAIRN_OK);
    CHECK(CAIRN_SET(world, hero, Health, {5}) == CAIRN_OK);

    /* Hashing, compressing and writing may happen on any thread. */
    CHECK(cairn_archive_capture_write_file(capture, path, NULL, NULL) == CAIRN_OK);
    cairn_archive_capture_free(capture);

    /* Over the running game, in which `hero` stays a good handle. */
    cairn_restore_desc in_place = CAIRN_DESC(cairn_restore_desc, .mode = CAIRN_RESTORE_IN_PLACE);
    cairn_archive_load_desc load = CAIRN_DESC(cairn_archive_load_desc, .restore = &in_place);
    CHECK(cairn_archive_load_file(host, path, &load, NULL, NULL) == CAIRN_OK);
    CHECK(health_of(world, hero) == 100);

    /* Just enough for a menu to show. */
    cairn_world *preview = NULL;
    CHECK(cairn_world_new(NULL, &preview, NULL) == CAIRN_OK);
    load = CAIRN_DESC(cairn_archive_load_desc, .roots = (const char *[]){"hero"}, .root_count = 1,
                      .components = (const char *[]){"Health"}, .component_count = 1);
    CHECK(cairn_archive_load_file(cairn_world_host(preview), path, &load, NULL, NULL) == CAIRN_OK);
    CHECK(health_of(preview, cairn_lookup(preview, "hero")) == 100);

    CHECK(remove(path) == 0);
    cairn_world_free(preview);
    cairn_world_free(world);
    return 0;
}
