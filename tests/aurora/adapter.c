/* Manifests and sheets pass between a Flecs world and the built-in one. */
#include "flecs/game.h"
#include "support/sweep.h"

#include "cairn/ecs.h"
#include "cairn/sheet.h"

#include <string.h>

static ecs_world_t *open_fleet(void) {
    ecs_world_t *world = game_open(NULL);
    ecs_entity_t rare = game_amount_type(world, "Rare", EcsSparse);
    ecs_entity_t fleet = game_spawn(world, 0, "fleet", 1);
    ecs_entity_t tug = game_spawn(world, fleet, "tug", 2);
    ecs_entity_t unnamed = game_spawn(world, fleet, NULL, 3);
    ecs_add(world, tug, Red);
    ecs_add_pair(world, tug, Likes, unnamed);
    ecs_set(world, unnamed, Aim, {tug});
    game_set_amount(world, tug, rare, 7);
    game_set_amount(world, tug, ecs_pair(ecs_id(Amount), fleet), 8);
    ecs_singleton_set(world, Amount, {9});
    return world;
}

static void move_by_manifest(const cairn_host *from, const cairn_host *to, bool is_json) {
    cairn_buffer manifest = {0};
    cairn_cid root;
    ok(cairn_aurora_save(
        from, NULL,
        &CAIRN_DESC(cairn_aurora_save_desc, .is_json = is_json, .has_json_tables = is_json),
        &manifest, &root, &last_error));
    ok(cairn_aurora_load(to, &(cairn_text_file){"fleet", {manifest.data, manifest.size}, NULL}, 1,
                         NULL, &last_error));
    assert_root(from, root);
    assert_root(to, root);
    cairn_buffer_free(&manifest);
}

static void a_manifest_loads_into_the_built_in_world_and_back(void **state) {
    (void)state;
    for (int is_json = 0; is_json < 2; is_json++) {
        ecs_world_t *first = open_fleet();
        ecs_world_t *last = game_open(NULL);
        cairn_world *between = NULL;
        ok(cairn_flecs_end_prelude(last, &last_error));
        ok(cairn_world_new(NULL, &between, &last_error));
        move_by_manifest(flecs_host(first), cairn_world_host(between), is_json);
        move_by_manifest(cairn_world_host(between), flecs_host(last), is_json);
        assert_int_equal(game_x(last, "fleet.tug"), 2);
        assert_int_equal(game_amount(last, "fleet.tug", game_find(last, "Rare")), 7);
        cairn_world_free(between);
        ecs_fini(last);
        ecs_fini(first);
    }
}

static cairn_status import(ecs_world_t *world, const char *sheet) {
    cairn_text_file file = {"edit.csv", {(const uint8_t *)sheet, strlen(sheet)}, NULL};
    return cairn_sheet_import(flecs_host(world), &file, NULL, &last_error);
}

static void a_sheet_edits_a_flecs_world_wholly_or_not_at_all(void **state) {
    (void)state;
    ecs_world_t *world = open_fleet();
    cairn_cid root = root_of(flecs_host(world));
    refused(import(world, "path,Position.x\nfleet.skiff,6\nfleet.tug,5\nfleet,far\n"),
            CAIRN_ERROR_LAYOUT, "row 4, column 'Position.x'");
    assert_root(flecs_host(world), root);
    ok(import(world, "path,Position.x\nfleet.skiff,6\nfleet.tug,5\n"));
    assert_int_equal(game_x(world, "fleet.tug"), 5);
    assert_int_equal(game_x(world, "fleet.skiff"), 6);
    ecs_fini(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_manifest_loads_into_the_built_in_world_and_back),
        cmocka_unit_test(a_sheet_edits_a_flecs_world_wholly_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
