/* An attached Flecs world, and what the tests do with one. */
#include "fixture.h"

#include "host/stage.h"

#include <flecs.h>

ecs_world_t *flecs_open(const cairn_flecs_desc *desc) {
    ecs_world_t *world = ecs_init();
    const cairn_host *host = NULL;
    cairn_error error;
    ECS_IMPORT(world, FlecsUnits);
    assert_ok(cairn_flecs_attach(world, desc, &host, &error), &error);
    return world;
}

const cairn_host *flecs_host(ecs_world_t *world) {
    const cairn_host *host = NULL;
    cairn_error error;
    assert_ok(cairn_flecs_attach(world, NULL, &host, &error), &error);
    return host;
}

cairn_cid root_of(const cairn_host *host) {
    return stage_root(&(stage){.host = host});
}

cairn_buffer save_of(const cairn_host *host) {
    return stage_save(&(stage){.host = host});
}

void load_into(const cairn_host *host, const cairn_buffer *file, cairn_restore_mode mode) {
    cairn_error error;
    assert_ok(restore_file(host, file, &CAIRN_DESC(cairn_restore_desc, .mode = mode), &error), &error);
}

void assert_moves(const cairn_host *from, const cairn_host *to, cairn_restore_mode mode) {
    cairn_buffer file = save_of(from);
    load_into(to, &file, mode);
    cairn_buffer_free(&file);
    assert_same_root(root_of(from), root_of(to));
}
