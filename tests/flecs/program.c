/* Entities that the program's code holds: their state is saved, and they outlive every load. */
#include "game.h"

#include "cairn/rollback.h"

static ecs_entity_t named(ecs_world_t *world, const char *name) {
    return ecs_entity(world, {.name = name});
}

static void add_singletons(ecs_world_t *world, int32_t value) {
    game_set_amount(world, ecs_id(Amount), ecs_pair(ecs_id(Amount), Red), value);
    ecs_add_id(world, Red, Red);
}

static int32_t singleton_amount(const ecs_world_t *world) {
    return game_amount(world, "Amount", ecs_pair(ecs_id(Amount), Red));
}

static void singleton_pairs_and_tags_are_saved(void **state) {
    (void)state;
    ecs_world_t *from = game_open(NULL);
    ecs_world_t *to = game_open(NULL);
    cairn_buffer empty = save_of(flecs_host(to));
    add_singletons(from, 3);
    assert_travels(from, to);
    assert_int_equal(singleton_amount(to), 3);
    assert_true(ecs_has_id(to, Red, Red));

    load_into(flecs_host(to), &empty, CAIRN_RESTORE_IN_PLACE);
    assert_false(ecs_has_pair(to, ecs_id(Amount), ecs_id(Amount), Red));
    assert_false(ecs_has_id(to, Red, Red));
    cairn_buffer_free(&empty);
    ecs_fini(from);
    ecs_fini(to);
}

static void a_prelude_holds_back_no_singleton(void **state) {
    (void)state;
    ecs_world_t *worlds[] = {game_open(NULL), game_open(NULL)};
    for (int32_t i = 0; i < 2; i++) {
        add_singletons(worlds[i], i);
        ecs_add_id(worlds[i], Likes, Persists);
        ok(cairn_flecs_end_prelude(worlds[i], &last_error));
    }
    add_singletons(worlds[0], 7);
    ecs_remove_id(worlds[0], Red, Red);
    ecs_add_id(worlds[0], Likes, Likes);
    assert_travels(worlds[0], worlds[1]);
    assert_int_equal(singleton_amount(worlds[1]), 7);
    assert_false(ecs_has_id(worlds[1], Red, Red));
    assert_true(ecs_has_id(worlds[1], Likes, Likes));
    ecs_fini(worlds[0]);
    ecs_fini(worlds[1]);
}

/* A merge can give a singleton to a type that is no longer content. */
static void a_stated_origin_holds_for_a_type_with_a_singleton(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    const cairn_host *host = flecs_host(world);
    cairn_cid root = root_of(host);
    ecs_singleton_set(world, Amount, {1});
    cairn_entity_info info;
    ok(host->begin(host->world, &last_error));
    host->describe(host->world, &ecs_id(Amount), 1, &info);
    info.origin = CAIRN_ORIGIN_OUTSIDE;
    ok(host->place(host->world, ecs_id(Amount), &info, &last_error));
    ok(host->add(host->world, ecs_id(Amount), (cairn_part){Red, 0}, &last_error));
    host->end(host->world, true);
    assert_root(host, root);
    ecs_fini(world);
}

static void a_rewind_removes_later_singletons_and_keeps_their_types(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    ecs_entity_t paused = ecs_entity(world, {.name = "Paused", .symbol = "Paused"});
    cairn_cid root = root_of(flecs_host(world));
    cairn_rollback *ring = NULL;
    ok(cairn_rollback_new(flecs_host(world), NULL, &ring, &last_error));
    ok(cairn_rollback_checkpoint(ring, 0, &last_error));
    for (int32_t i = 0; i < 2; i++) {
        add_singletons(world, i);
        ecs_add_id(world, paused, paused);
        assert_false(has_root(flecs_host(world), root));
        ok(cairn_rollback_rewind(ring, 0, &last_error));
        assert_true(ecs_is_alive(world, paused));
        assert_false(ecs_has_id(world, paused, paused));
        assert_false(ecs_has_pair(world, ecs_id(Amount), ecs_id(Amount), Red));
        assert_root(flecs_host(world), root);
    }
    cairn_rollback_free(ring);
    ecs_fini(world);
}

static void what_a_query_names_outlives_a_load(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    const cairn_host *host = flecs_host(world);
    cairn_cid root = root_of(host);
    cairn_buffer empty = save_of(host);
    ecs_entity_t enemy = named(world, "Enemy");
    ecs_entity_t leader = game_spawn(world, 0, NULL, 1);
    ecs_query_t *query = ecs_query(
        world, {.terms = {{enemy}, {ecs_pair(Likes, leader)}}, .cache_kind = EcsQueryCacheAuto});

    ok(host->begin(host->world, &last_error));
    refused(host->destroy(host->world, &enemy, 1, &last_error), CAIRN_ERROR_STATE, "a query");
    host->end(host->world, false);

    load_into(host, &empty, CAIRN_RESTORE_IN_PLACE);
    assert_root(host, root);
    assert_false(ecs_has(world, leader, Position));
    ecs_add_pair(world, ecs_new_w_id(world, enemy), Likes, leader);
    assert_int_equal(ecs_query_count(query).entities, 1);
    cairn_buffer_free(&empty);
    ecs_fini(world);
}

static void what_a_load_has_spared_is_saved_once_it_is_used_again(void **state) {
    (void)state;
    ecs_world_t *from = game_open(NULL);
    ecs_world_t *to = game_new();
    ecs_entity_t player = named(to, "player");
    const cairn_host *host = flecs_host(to);
    ecs_entity_t leader = game_spawn(to, 0, "leader", 1);
    (void)ecs_query(to, {.terms = {{ecs_pair(Likes, leader)}}, .cache_kind = EcsQueryCacheAuto});
    assert_moves(flecs_host(from), host, CAIRN_RESTORE_IN_PLACE);

    ecs_set(to, player, Position, {2, 0});
    ecs_set(to, leader, Position, {3, 0});
    assert_travels(to, from);
    assert_int_equal(game_x(from, "player"), 2);
    assert_int_equal(game_x(from, "leader"), 3);
    ecs_fini(from);
    ecs_fini(to);
}

static void add_health_bars(ecs_iter_t *it) {
    if (cairn_flecs_is_writing(it->world)) {
        return;
    }
    for (int32_t i = 0; i < it->count; i++) {
        ecs_set(it->world, ecs_new_w_pair(it->world, EcsChildOf, it->entities[i]), Amount, {100});
    }
}

static void an_observer_can_tell_a_load_from_play(void **state) {
    (void)state;
    ecs_world_t *worlds[] = {game_open(NULL), game_open(NULL)};
    for (size_t i = 0; i < 2; i++) {
        ecs_observer(worlds[i], {.query.terms = {{ecs_id(Position)}},
                                 .events = {EcsOnAdd, EcsOnSet},
                                 .callback = add_health_bars});
    }
    (void)game_spawn(worlds[0], 0, "ann", 1);
    assert_travels(worlds[0], worlds[1]);
    assert_int_equal(ecs_count(worlds[1], Amount), 2);
    (void)game_spawn(worlds[1], 0, "bob", 1);
    assert_int_equal(ecs_count(worlds[1], Amount), 4);
    ecs_fini(worlds[0]);
    ecs_fini(worlds[1]);
}

static void note_unsaved(void *context, const cairn_flecs_finding *finding) {
    assert_int_equal(finding->kind, CAIRN_FLECS_UNSAVED);
    ((int *)context)[finding->type == ecs_id(EcsTimer)]++;
}

static void the_audit_lists_state_that_is_not_content(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    ecs_entity_t system = ecs_system(world, {.callback = add_health_bars, .interval = 1});
    ecs_entity_t ann = game_spawn(world, 0, "ann", 1);
    add_singletons(world, 1);
    int counts[2] = {0};
    ok(cairn_flecs_audit(world, NULL, note_unsaved, counts, &last_error));
    assert_int_equal(counts[0] + counts[1], 0);

    ecs_set(world, system, Amount, {1});
    ecs_set(world, EcsWorld, Amount, {2});
    ecs_set(world, ecs_id(Position), Amount, {3});
    (void)ecs_set_timeout(world, ann, 5);
    ok(cairn_flecs_audit(world, NULL, note_unsaved, counts, &last_error));
    assert_int_equal(counts[0], 3);
    assert_int_equal(counts[1], 1);
    ecs_fini(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(singleton_pairs_and_tags_are_saved),
        cmocka_unit_test(a_prelude_holds_back_no_singleton),
        cmocka_unit_test(a_stated_origin_holds_for_a_type_with_a_singleton),
        cmocka_unit_test(a_rewind_removes_later_singletons_and_keeps_their_types),
        cmocka_unit_test(what_a_query_names_outlives_a_load),
        cmocka_unit_test(what_a_load_has_spared_is_saved_once_it_is_used_again),
        cmocka_unit_test(an_observer_can_tell_a_load_from_play),
        cmocka_unit_test(the_audit_lists_state_that_is_not_content),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
