/* The editor services when memory runs out. */
#include "fixture.h"
#include "support/sweep.h"

/* Runs `attempt` with each request failing in turn, until it makes none that fails. After each
 * failure the root and the history must be as they were, and the next attempt starts from there. */
static void sweep_attempt(cairn_status (*attempt)(void)) {
    cairn_cid before = root();
    size_t count = stack ? cairn_undo_count(stack) : 0;
    sweep turns = SWEEP_OF(&heap);
    while (!sweep_try(&turns, attempt(), &error)) {
        assert_root(before);
        assert_int_equal(stack ? cairn_undo_count(stack) : 0, count);
    }
    assert_true(turns.failures > 0);
}

static cairn_status try_undo(void) {
    return cairn_undo(stack, &error);
}

static cairn_status try_redo(void) {
    return cairn_redo(stack, &error);
}

static cairn_status try_discard(void) {
    return cairn_undo_discard(stack, &error);
}

static cairn_status try_leaving_play(void) {
    return cairn_bus_set_mode(bus, CAIRN_MODE_EDIT, &error);
}

static void build_scene(void) {
    char text[] = "flag";
    cairn_entity fleet = make(0, "fleet");
    edit(cairn_add(world, fleet, CAIRN_ORDERED_CHILDREN));
    cairn_entity ship = make(fleet, "ship");
    edit(cairn_set(world, make(ship, "mast"), label_type, &(label){text}, sizeof(label)));
    cairn_entity boat = make(fleet, "boat");
    edit(cairn_set(world, boat, aim_type, &(aim){ship}, sizeof(aim)));
    edit(cairn_set(world, boat, mixed_type, &(mixed){1, 1, 1, 1}, sizeof(mixed)));
    start_history(0);
}

static void change_scene(void) {
    cairn_entity boat = cairn_lookup(world, "fleet.boat");
    edit(cairn_entity_delete(world, cairn_lookup(world, "fleet.ship")));
    edit(cairn_entity_delete(world, label_type));
    set_point(make(boat, "oar"), point_type, 1);
    edit(cairn_entity_rename(world, boat, "ship"));
    edit(cairn_set(world, boat, mixed_type, &(mixed){2, 1, 1, 1}, sizeof(mixed)));
}

static void recording_and_replaying_are_all_or_nothing(void **state) {
    (void)state;
    build_scene();
    cairn_cid first = root();
    must(cairn_bus_set_mode(bus, CAIRN_MODE_PLAY, &error));
    change_scene();
    sweep_attempt(try_leaving_play);
    cairn_cid last = root();
    sweep_attempt(try_undo);
    assert_root(first);
    sweep_attempt(try_redo);
    assert_root(last);
    undo();
    assert_root(first);
    assert_true(cairn_has(world, cairn_lookup(world, "fleet.ship.mast"), label_type));
}

static void discarding_is_all_or_nothing(void **state) {
    (void)state;
    build_scene();
    cairn_cid first = root();
    begin_group(NULL);
    change_scene();
    sweep_attempt(try_discard);
    end_group();
    assert_root(first);
    assert_int_equal(cairn_undo_count(stack), 0);
}

static void a_step_that_cannot_be_recorded_is_recorded_later(void **state) {
    (void)state;
    build_scene();
    cairn_cid first = root();
    begin_group("Wreck");
    change_scene();
    heap.fail_at = heap.requests + 1;
    must_refuse(cairn_bus_end_group(bus, &error), CAIRN_ERROR_MEMORY, "out of memory");
    undo();
    assert_root(first);
    assert_string_equal(cairn_redo_label(stack, 0), "Wreck");
}

static cairn_status try_registering(void) {
    return cairn_registry_add(
        registry,
        &CAIRN_DESC(cairn_component_desc, .component = aim_type, .not_serializable = true), &error);
}

static cairn_status try_preset(void) {
    return cairn_preset_add(registry, "Gun", (const char *[]){"Aim"}, 1, &error);
}

static cairn_status try_spawning(void) {
    return cairn_preset_spawn(registry, "Gun", 0, "gun", NULL, &error);
}

static cairn_status try_bus(void) {
    return cairn_bus_new(host, registry, &bus, &error);
}

static void the_registry_and_the_bus_survive(void **state) {
    (void)state;
    edit(cairn_add(world, make(0, "turret"), aim_type));
    cairn_bus_free(bus);
    sweep_attempt(try_bus);
    sweep_attempt(try_registering);
    sweep_attempt(try_preset);
    sweep_attempt(try_spawning);
    assert_int_equal(cairn_registry_count(registry), 1);
    assert_int_equal(cairn_preset_count(registry), 1);
}

/* The built-in entities take most of its requests, so the sweep is a slow one. */
static void a_stack_that_cannot_be_made_leaks_nothing(void **state) {
    (void)state;
    for (sweep turns = SWEEP_OF(&heap, .is_slow = true);
         !sweep_try(&turns, cairn_undo_new(bus, NULL, &stack, &error), &error);) {
        assert_null(stack);
    }
}

int run_failure_tests(void) {
    const struct CMUnitTest tests[] = {bus_test(recording_and_replaying_are_all_or_nothing),
                                       bus_test(discarding_is_all_or_nothing),
                                       bus_test(a_step_that_cannot_be_recorded_is_recorded_later),
                                       bus_test(the_registry_and_the_bus_survive),
                                       bus_test(a_stack_that_cannot_be_made_leaks_nothing)};
    return cmocka_run_group_tests_name("failures", tests, NULL, NULL);
}
