/* Cairn in a Flecs world whose systems are running. */
#include "game.h"
#include "support/sweep.h"

#include "cairn/rollback.h"
#include "cairn/tracker.h"
#include "cairn/undo.h"
#include "host/stage.h"

static void move_right(ecs_iter_t *it) {
    for (int32_t i = 0; i < it->count; i++) {
        ecs_field(it, Position, 0)[i].x += 1;
    }
}

static void set_amounts(ecs_iter_t *it) {
    for (int32_t i = 0; i < it->count; i++) {
        ecs_set(it->world, it->entities[i], Amount, {(int32_t)ecs_field(it, Position, 0)[i].x});
    }
}

static void add_system(ecs_world_t *world, ecs_iter_action_t callback, void *context) {
    ecs_system(world, {.entity = ecs_entity(world, {.add = ecs_ids(ecs_dependson(EcsOnUpdate))}),
                       .query.terms = {{ecs_id(Position)}},
                       .callback = callback,
                       .ctx = context});
}

static cairn_tracker *track(ecs_world_t *world) {
    cairn_tracker *tracker = NULL;
    ok(cairn_tracker_new(flecs_host(world), NULL, &tracker, &last_error));
    return tracker;
}

static cairn_cid next_root(cairn_tracker *tracker) {
    cairn_cid root;
    ok(cairn_tracker_root(tracker, NULL, &root, &last_error));
    return root;
}

static void the_root_follows_writes_through_plain_pointers(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    const cairn_host *host = flecs_host(world);
    const ecs_entity_t types[] = {ecs_id(Amount), game_amount_type(world, "Pinned", EcsSparse),
                                  game_amount_type(world, "Apart", EcsDontFragment)};
    ecs_entity_t entities[1000];
    for (size_t i = 0; i < 1000; i++) {
        entities[i] = game_spawn(world, 0, NULL, 0);
        game_set_amount(world, entities[i], types[i % 3], 0);
    }
    cairn_tracker *tracker = track(world);
    uint64_t random = 1;
    for (size_t count = 1; count < 1000; count *= 3) {
        cairn_cid before = next_root(tracker);
        for (size_t i = 0; i < count; i++) {
            size_t chosen = random_below(&random, 1000);
            ((Amount *)ecs_get_mut_id(world, entities[chosen], types[chosen % 3]))->value++;
        }
        assert_root(host, next_root(tracker));
        assert_false(has_root(host, before));
    }
    add_system(world, move_right, NULL);
    for (size_t frame = 0; frame < 2; frame++) {
        (void)ecs_progress(world, 1);
        assert_root(host, next_root(tracker));
    }
    cairn_tracker_free(tracker);
    ecs_fini(world);
}

static void trusting_modified_misses_a_plain_write_and_verify_names_it(void **state) {
    (void)state;
    ecs_world_t *world = game_open(&CAIRN_DESC(cairn_flecs_desc, .trust_modified = true));
    ecs_entity_t ann = game_spawn(world, 0, "ann", 1);
    cairn_tracker *tracker = track(world);
    (void)next_root(tracker);
    ecs_get_mut(world, ann, Position)->x = 2;
    ecs_modified(world, ann, Position);
    cairn_cid root = next_root(tracker);
    assert_root(flecs_host(world), root);
    ecs_get_mut(world, ann, Position)->x = 3;
    assert_false(has_root(flecs_host(world), next_root(tracker)));
    refused(cairn_tracker_verify(tracker, NULL, NULL, NULL, &root, &last_error), CAIRN_ERROR_STATE,
            "ann");
    cairn_tracker_free(tracker);
    ecs_fini(world);
}

/* ---- Deferred and read-only worlds ---- */

typedef struct attempt {
    ecs_world_t *world;
    cairn_buffer file;
    cairn_cid root;
    const char *state;
    int count;
} attempt;

static void try_everything(attempt *job) {
    ecs_world_t *world = job->world;
    const cairn_host *host = flecs_host(world);
    const cairn_restore_desc in_place = {sizeof in_place, .mode = CAIRN_RESTORE_IN_PLACE};
    cairn_error *error = &last_error;
    refused(restore_file(host, &job->file, &in_place, error), CAIRN_ERROR_STATE, job->state);
    refused(cairn_flecs_register(world, CAIRN_LAYOUT(Point), NULL, error), CAIRN_ERROR_STATE,
            job->state);
    refused(cairn_flecs_exclude(world, Red, error), CAIRN_ERROR_STATE, job->state);
    refused(cairn_flecs_end_prelude(world, error), CAIRN_ERROR_STATE, job->state);
    ok(cairn_root(host, NULL, NULL, &job->root, error));
    job->count++;
}

static void try_in_system(ecs_iter_t *it) {
    try_everything(it->ctx);
}

static void a_deferred_or_read_only_world_is_read_but_not_changed(void **state) {
    (void)state;
    attempt job = {.world = game_open(NULL), .state = "deferred"};
    ecs_world_t *world = job.world;
    job.file = save_of(flecs_host(world));
    ecs_entity_t ann = game_spawn(world, 0, NULL, 1);
    (void)ecs_defer_begin(world);
    try_everything(&job);
    (void)ecs_defer_end(world);
    assert_root(flecs_host(world), job.root);

    /* It has no id until the system asks for a root. */
    ecs_delete(world, ann);
    (void)game_spawn(world, 0, NULL, 2);
    job.state = "read-only";
    add_system(world, try_in_system, &job);
    (void)ecs_progress(world, 1);
    assert_int_equal(job.count, 2);
    assert_root(flecs_host(world), job.root);
    cairn_buffer_free(&job.file);
    ecs_fini(world);
}

static void a_world_whose_stages_may_be_writing_is_not_read(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    cairn_cid root;
    ecs_set_stage_count(world, 2);
    (void)ecs_readonly_begin(world, true);
    refused(cairn_root(flecs_host(world), NULL, NULL, &root, &last_error), CAIRN_ERROR_STATE,
            "read-only");
    ecs_readonly_end(world);
    ok(cairn_root(flecs_host(world), NULL, NULL, &root, &last_error));
    ecs_fini(world);
}

/* ---- Rollback ---- */

static void rewind_with_observers(bool is_observed) {
    ecs_world_t *world = game_open(NULL);
    cairn_rollback *ring = NULL;
    ok(cairn_rollback_new(flecs_host(world),
                          &CAIRN_DESC(cairn_rollback_desc, .is_observed = is_observed), &ring,
                          &last_error));
    ecs_entity_t ann = game_spawn(world, 0, NULL, 1);
    ecs_entity_t bob = game_spawn(world, ann, "bob", 2);
    ecs_entity_t mover = game_spawn(world, 0, "mover", 3);
    ok(cairn_rollback_checkpoint(ring, 0, &last_error));
    cairn_id id = cairn_flecs_entity_id(world, ann);
    cairn_cid root = root_of(flecs_host(world));
    ecs_delete(world, ann);
    ecs_entity_t lost = game_spawn(world, 0, NULL, 4);
    ecs_entity_t spark = game_spawn(world, 0, "spark", 5);
    ecs_add_id(world, spark, game_find(world, CAIRN_FLECS_LOCAL));
    ecs_get_mut(world, mover, Position)->x = 6;
    int heard[3];
    game_count_events(world, ecs_id(Position), EcsOnAdd, &heard[0]);
    game_count_events(world, ecs_id(Position), EcsOnSet, &heard[1]);
    game_count_events(world, ecs_id(Position), EcsOnRemove, &heard[2]);

    ok(cairn_rollback_rewind(ring, 0, &last_error));
    assert_root(flecs_host(world), root);
    assert_false(ecs_is_alive(world, lost));
    assert_int_equal(ecs_get_parent(world, bob), ann);
    assert_int_equal(cairn_flecs_entity_find(world, &id), ann);
    assert_int_equal(game_x(world, "mover"), 3);
    assert_int_equal(game_x(world, "spark"), 5);
    assert_memory_equal(heard, (is_observed ? (int[]){2, 3, 1} : (int[]){0, 0, 0}), sizeof heard);

    heard[1] = 0;
    ecs_set(world, mover, Position, {7, 0});
    assert_int_equal(heard[1], 1);
    cairn_rollback_free(ring);
    ecs_fini(world);
}

static void a_rewind_restores_handles_and_ids_in_silence(void **state) {
    (void)state;
    rewind_with_observers(false);
}

static void a_rewind_can_be_observed(void **state) {
    (void)state;
    spare_calls(true); /* They would hear of each attempt. */
    rewind_with_observers(true);
    spare_calls(false);
}

static void the_handles_of_the_dead_are_held_only_while_a_checkpoint_has_them(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    ecs_entity_t local = game_find(world, CAIRN_FLECS_LOCAL);
    cairn_rollback *ring = NULL;
    ok(cairn_rollback_new(flecs_host(world), &CAIRN_DESC(cairn_rollback_desc, .capacity = 4), &ring,
                          &last_error));
    int32_t count = ecs_get_entities(world).alive_count;
    ecs_entity_t shots[40];
    for (uint64_t frame = 0; frame < 40; frame++) {
        shots[frame] = game_spawn(world, 0, NULL, (float)frame);
        (void)game_spawn(world, shots[frame], NULL, 0);
        ok(cairn_rollback_checkpoint(ring, frame, &last_error));
        (void)ecs_defer_begin(world);
        ecs_delete(world, shots[frame]);
        (void)ecs_defer_end(world);
        (void)ecs_new_w_id(world, local);
        (void)ecs_new_w_id(world, local);
    }
    assert_in_range(ecs_get_entities(world).alive_count - count, 80, 80 + 10);
    ok(cairn_rollback_rewind(ring, 36, &last_error));
    assert_true(ecs_get(world, shots[36], Position)->x == 36);
    cairn_rollback_free(ring);
    assert_int_equal(ecs_get_entities(world).alive_count - count, 80 + 2);
    ecs_fini(world);
}

static void an_instance_gets_back_a_value_that_its_prefab_has_lost(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    ecs_entity_t prefab = ecs_new_w_id(world, EcsPrefab);
    ecs_entity_t instance = ecs_new_w_pair(world, EcsIsA, prefab);
    ecs_set(world, prefab, Position, {1, 0});
    cairn_rollback *ring = NULL;
    ok(cairn_rollback_new(flecs_host(world), NULL, &ring, &last_error));
    (void)root_of(flecs_host(world));
    ecs_set(world, instance, Position, {2, 0});
    ecs_remove(world, prefab, Position);
    ok(cairn_rollback_checkpoint(ring, 0, &last_error));
    ecs_remove(world, instance, Position);
    ok(cairn_rollback_rewind(ring, 0, &last_error));
    assert_true(ecs_get(world, instance, Position)->x == 2);
    cairn_rollback_free(ring);
    ecs_fini(world);
}

static void a_rewind_leaves_each_child_once_in_flecs_order(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    ecs_entity_t list = game_spawn(world, 0, "list", 0);
    ecs_entity_t item = game_spawn(world, list, NULL, 1);
    /* Flecs remembers this way out of the table, from before there was an order to leave. */
    ecs_remove_pair(world, game_spawn(world, list, NULL, 2), EcsChildOf, EcsWildcard);
    ecs_delete(world, ecs_new_w_parent(world, list, NULL));
    ecs_add_id(world, list, EcsOrderedChildren);
    cairn_rollback *ring = NULL;
    ok(cairn_rollback_new(flecs_host(world), NULL, &ring, &last_error));
    ecs_entity_t stray = game_spawn(world, 0, NULL, 3);
    ok(cairn_rollback_checkpoint(ring, 0, &last_error));
    ecs_add_pair(world, stray, EcsChildOf, list);
    ok(cairn_rollback_rewind(ring, 0, &last_error));
    ecs_entities_t children = ecs_get_ordered_children(world, list);
    assert_int_equal(children.count, 1);
    assert_int_equal(children.ids[0], item);
    cairn_rollback_free(ring);
    ecs_fini(world);
}

/* ---- Editing ---- */

static void count_change(void *context, const cairn_bus_change *change) {
    *(int *)context += change->component == ecs_id(Amount);
}

static void a_set_is_a_step_and_so_is_a_frame(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    ecs_entity_t ann = game_spawn(world, 0, "ann", 1);
    (void)game_spawn(world, 0, "bob", 2);
    add_system(world, set_amounts, NULL);
    cairn_registry *registry = NULL;
    cairn_bus *bus = NULL;
    cairn_undo_stack *stack = NULL;
    int changes = 0;
    ok(cairn_registry_new(flecs_host(world), &registry, &last_error));
    ok(cairn_bus_new(flecs_host(world), registry, &bus, &last_error));
    ok(cairn_bus_subscribe(bus, count_change, &changes, &last_error));
    ok(cairn_undo_new(bus, NULL, &stack, &last_error));
    ecs_set(world, ann, Amount, {8});
    ecs_set(world, ann, Amount, {9});
    assert_int_equal(cairn_undo_count(stack), 2);
    (void)ecs_progress(world, 1);
    ok(cairn_bus_next_frame(bus, &last_error));
    assert_int_equal(cairn_undo_count(stack), 3);
    assert_int_equal(changes, 4);

    ok(cairn_undo(stack, &last_error));
    assert_int_equal(game_amount(world, "ann", ecs_id(Amount)), 9);
    assert_false(ecs_has(world, game_find(world, "bob"), Amount));
    ok(cairn_undo(stack, &last_error));
    assert_int_equal(game_amount(world, "ann", ecs_id(Amount)), 8);
    cairn_undo_free(stack);
    cairn_bus_free(bus);
    cairn_registry_free(registry);
    ecs_fini(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_root_follows_writes_through_plain_pointers),
        cmocka_unit_test(trusting_modified_misses_a_plain_write_and_verify_names_it),
        cmocka_unit_test(a_deferred_or_read_only_world_is_read_but_not_changed),
        cmocka_unit_test(a_world_whose_stages_may_be_writing_is_not_read),
        cmocka_unit_test(a_rewind_restores_handles_and_ids_in_silence),
        cmocka_unit_test(a_rewind_can_be_observed),
        cmocka_unit_test(the_handles_of_the_dead_are_held_only_while_a_checkpoint_has_them),
        cmocka_unit_test(an_instance_gets_back_a_value_that_its_prefab_has_lost),
        cmocka_unit_test(a_rewind_leaves_each_child_once_in_flecs_order),
        cmocka_unit_test(a_set_is_a_step_and_so_is_a_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
