/* Stable ids in a Flecs world. */
#include "game.h"

#include <string.h>

typedef struct NetId {
    uint32_t value;
} NetId;

static bool is_same_id(cairn_id a, cairn_id b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

static ecs_entity_t use_net_ids(ecs_world_t *world) {
    ECS_COMPONENT(world, NetId);
    ok(cairn_flecs_use_id_component(world, ecs_id(NetId), &last_error));
    return ecs_id(NetId);
}

static void an_id_lives_in_a_component_and_outlasts_edits(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    ecs_entity_t ann = game_spawn(world, 0, "ann", 1);
    const ecs_table_t *table = ecs_get_table(world, ann);
    cairn_id id = cairn_flecs_entity_id(world, ann);
    assert_memory_equal(ecs_get_id(world, ann, game_find(world, "sync.Id")), &id, sizeof id);
    assert_ptr_equal(ecs_get_table(world, ann), table);

    ecs_set_name(world, ann, "anne");
    ecs_add_pair(world, ann, EcsChildOf, game_spawn(world, 0, NULL, 2));
    (void)root_of(flecs_host(world));
    assert_true(is_same_id(cairn_flecs_entity_id(world, ann), id));
    assert_int_equal(cairn_flecs_entity_find(world, &id), ann);
    ecs_delete(world, ann);
    assert_true(is_same_id(cairn_flecs_entity_id(world, ann), (cairn_id){{0}}));
    assert_int_equal(cairn_flecs_entity_find(world, &id), 0);
    ecs_fini(world);
}

static void a_clone_and_an_instance_get_ids_of_their_own(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    ecs_entity_t prefab = ecs_new_w_id(world, EcsPrefab);
    ecs_entity_t part = game_spawn(world, prefab, "part", 1);
    ecs_entity_t first = game_spawn(world, 0, NULL, 2);
    cairn_id before = cairn_flecs_entity_id(world, first);
    (void)root_of(flecs_host(world));
    ecs_entity_t instance = ecs_new_w_pair(world, EcsIsA, prefab);
    const ecs_entity_t all[] = {ecs_clone(world, 0, first, true),
                                instance,
                                ecs_lookup_child(world, instance, "part"),
                                prefab,
                                part,
                                first};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        cairn_id own = cairn_flecs_entity_id(world, all[i]);
        assert_int_equal(cairn_flecs_entity_find(world, &own), all[i]);
    }
    assert_true(is_same_id(cairn_flecs_entity_id(world, first), before));
    ecs_fini(world);
}

static void the_programs_component_can_hold_the_ids(void **state) {
    (void)state;
    ecs_world_t *worlds[] = {game_open(NULL), game_open(NULL), game_open(NULL)};
    ecs_entity_t net_id = 0;
    for (uint32_t i = 0; i < 3; i++) {
        net_id = use_net_ids(worlds[i]);
    }
    /* Made in opposite orders, and with other seeds. */
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t number = i % 2 ? 1 + (i / 2) : 2 - (i / 2);
        ecs_entity_t made = game_spawn(worlds[i % 2], 0, NULL, (float)number);
        ecs_set_id(worlds[i % 2], made, net_id, sizeof(NetId), &(NetId){number});
    }
    assert_root(flecs_host(worlds[0]), root_of(flecs_host(worlds[1])));

    assert_travels(worlds[0], worlds[2]);
    assert_int_equal(ecs_count_id(worlds[2], net_id), 2);
    for (ecs_iter_t it = ecs_each_id(worlds[2], net_id); ecs_each_next(&it);) {
        for (int32_t i = 0; i < it.count; i++) {
            assert_int_equal(ecs_field(&it, NetId, 0)[i].value,
                             ecs_get(worlds[2], it.entities[i], Position)->x);
        }
    }
    refused(cairn_flecs_use_id_component(worlds[2], ecs_id(Position), &last_error),
            CAIRN_ERROR_LAYOUT, "one integer");
    for (size_t i = 0; i < 3; i++) {
        ecs_fini(worlds[i]);
    }
}

static void a_copy_has_fresh_ids_and_its_references_follow(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    const cairn_host *host = flecs_host(world);
    ecs_entity_t squad = game_spawn(world, 0, "squad", 1);
    ecs_set(world, squad, Aim, {game_spawn(world, squad, "leader", 2)});
    cairn_buffer file = save_of(host);
    ecs_set_name(world, squad, "first");
    load_into(host, &file, CAIRN_RESTORE_FRESH_IDS);
    assert_int_equal(ecs_get(world, game_find(world, "squad"), Aim)->target,
                     game_find(world, "squad.leader"));
    assert_int_equal(ecs_get(world, squad, Aim)->target, game_find(world, "first.leader"));
    cairn_buffer_free(&file);
    ecs_fini(world);
}

static void a_world_is_attached_once(void **state) {
    (void)state;
    ecs_world_t *world = game_new();
    const cairn_host *host = NULL;
    refused(cairn_flecs_exclude(world, Red, &last_error), CAIRN_ERROR_STATE, "not attached");
    assert_ptr_equal(flecs_host(world), flecs_host(world));
    refused(cairn_flecs_attach(world, &CAIRN_DEFAULTS(cairn_flecs_desc), &host, &last_error),
            CAIRN_ERROR_STATE, "attached already");
    ecs_fini(world);

    world = ecs_mini();
    refused(cairn_flecs_attach(world, NULL, &host, &last_error), CAIRN_ERROR_ARGUMENT, "FlecsMeta");
    ecs_fini(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_lives_in_a_component_and_outlasts_edits),
        cmocka_unit_test(a_clone_and_an_instance_get_ids_of_their_own),
        cmocka_unit_test(the_programs_component_can_hold_the_ids),
        cmocka_unit_test(a_copy_has_fresh_ids_and_its_references_follow),
        cmocka_unit_test(a_world_is_attached_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
