/* An attached Flecs world, and what the tests do with one. */
#include "fixture.h"

#include "cairn/world.h"
#include "host/stage.h"

#include <flecs.h>

cairn_error last_error;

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
    assert_ok(restore_file(host, file, &CAIRN_DESC(cairn_restore_desc, .mode = mode), &error),
              &error);
}

void assert_moves(const cairn_host *from, const cairn_host *to, cairn_restore_mode mode) {
    cairn_buffer file = save_of(from);
    load_into(to, &file, mode);
    cairn_buffer_free(&file);
    assert_same_root(root_of(from), root_of(to));
}

void assert_root(const cairn_host *host, cairn_cid root) {
    assert_same_root(root_of(host), root);
}

bool has_root(const cairn_host *host, cairn_cid root) {
    cairn_cid found = root_of(host);
    return memcmp(&found, &root, sizeof root) == 0;
}

void assert_travels(ecs_world_t *from, ecs_world_t *to) {
    cairn_world *between = NULL;
    ok(cairn_world_new(NULL, &between, &last_error));
    assert_moves(flecs_host(from), cairn_world_host(between), CAIRN_RESTORE_BESIDE);
    assert_moves(cairn_world_host(between), flecs_host(to), CAIRN_RESTORE_IN_PLACE);
    cairn_world_free(between);
}
