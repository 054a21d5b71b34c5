/* Undo and redo, one behaviour at a time. */
#include "fixture.h"
#include "support/sweep.h"

#include "ecs/authoring.h"

#include <stdlib.h>

/* Ends a group, then checks that it is one step which goes both ways. */
static void assert_step_from(cairn_cid before) {
    size_t count = cairn_undo_count(stack);
    end_group();
    assert_int_equal(cairn_undo_count(stack), count + 1);
    cairn_cid after = root();
    assert_memory_not_equal(&after, &before, sizeof after);
    undo();
    assert_root(before);
    redo();
    assert_root(after);
}

static cairn_cid start_step(void) {
    begin_group(NULL);
    return root();
}

static void each_edit_outside_a_group_is_a_step(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    cairn_entity dock = make(0, "dock");
    edit(cairn_entity_rename(world, ship, "boat"));
    edit(cairn_entity_rename(world, ship, "raft"));
    edit(cairn_entity_reparent(world, ship, dock));
    *(point *)cairn_ensure(world, ship, point_type) = (point){4, 0};
    edit(cairn_modified(world, ship, point_type));
    set_point(ship, point_type, 4);
    edit(cairn_entity_delete(world, dock));
    assert_int_equal(cairn_undo_count(stack), 7);
    undo();
    assert_int_equal(point_of(ship, point_type), 4);
    undo();
    assert_false(cairn_has(world, ship, point_type));
    undo();
    undo();
    assert_int_equal(cairn_lookup(world, "boat"), ship);
    assert_int_equal(cairn_redo_count(stack), 4);

    set_point(ship, point_type, 5);
    must_refuse(cairn_redo(stack, &error), CAIRN_ERROR_STATE, "nothing to redo");
}

static void a_loop_over_a_query_is_a_step(void **state) {
    (void)state;
    cairn_entity ships[3];
    edit(cairn_entity_new_many(world, 0, &(cairn_part){point_type, 0}, 1, 3, ships));
    cairn_query_desc desc = CAIRN_DESC(
        cairn_query_desc, .terms = {{.component = point_type, .flags = CAIRN_TERM_WRITE}});
    for (int pass = 0; pass < 2; pass++) {
        CAIRN_EACH(it, cairn_query_once(world, &desc)) {
            point *points = cairn_field_mutable(&it, 0, sizeof *points);
            for (size_t i = 0; i < it.count; i++) {
                points[i].x++;
                edit(pass ? cairn_modified(world, it.entities[i], point_type) : CAIRN_OK);
            }
        }
    }
    assert_int_equal(cairn_undo_count(stack), 3);
    undo();
    assert_int_equal(point_of(ships[0], point_type), 1);
    assert_int_equal(point_of(ships[2], point_type), 1);
}

static void a_drag_is_one_small_labelled_step(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    set_point(ship, point_type, 0);
    size_t size = cairn_undo_size(stack);
    begin_group("Move");
    for (int32_t x = 1; x <= 1000; x++) {
        begin_group("Nudge");
        set_point(ship, point_type, x);
        end_group();
        must(cairn_bus_next_frame(bus, &error));
    }
    must_refuse(cairn_undo(stack, &error), CAIRN_ERROR_STATE, "while a group is open");
    end_group();
    assert_in_range(cairn_undo_size(stack) - size, 1, 200);
    assert_string_equal(cairn_undo_label(stack, 0), "Move");
    assert_string_equal(cairn_undo_label(stack, 1), "");
    assert_null(cairn_undo_label(stack, 3));
    undo();
    assert_int_equal(point_of(ship, point_type), 0);
    assert_string_equal(cairn_redo_label(stack, 0), "Move");

    begin_group("Nothing");
    edit(cairn_entity_delete(world, make(0, NULL)));
    end_group();
    assert_int_equal(cairn_redo_count(stack), 1);
    must(cairn_undo_clear(stack, &error));
    assert_int_equal(cairn_undo_count(stack) + cairn_redo_count(stack), 0);
}

static void an_undeleted_subtree_has_its_handles_and_referrers(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    cairn_entity mast = make(ship, "mast");
    cairn_entity gun = make(0, "gun");
    cairn_entity crew = make(0, "crew");
    cairn_entity serves = make(0, "Serves");
    edit(cairn_add_pair(world, serves, CAIRN_ON_DELETE_TARGET, CAIRN_CLEANUP_DELETE));
    edit(cairn_add_pair(world, crew, serves, ship));
    set_point(mast, point_type, 9);
    edit(cairn_set(world, gun, aim_type, &(aim){mast}, sizeof(aim)));
    cairn_ref ref = cairn_ref_to(mast, point_type);

    cairn_cid before = start_step();
    edit(cairn_entity_delete(world, ship));
    assert_null(cairn_ref_get(world, &ref));
    cairn_entity heir = make(0, "ship");
    assert_step_from(before);
    assert_true(cairn_entity_is_alive(world, heir));
    undo();
    assert_false(cairn_entity_is_alive(world, heir));
    assert_int_equal(point_of(mast, point_type), 9);
    assert_ptr_equal(cairn_ref_get(world, &ref), cairn_get(world, mast, point_type));
    assert_true(cairn_has_pair(world, crew, serves, ship));
    assert_memory_equal(cairn_get(world, gun, aim_type), &(aim){mast}, sizeof(aim));

    edit(cairn_entity_delete(world, ship));
    for (int i = 0; i < 4; i++) {
        assert_int_not_equal(make(0, NULL), heir);
    }
}

static cairn_status create_anew(void *context, const cairn_entity_info *infos, size_t count,
                                cairn_entity *entities, cairn_error *failure) {
    memset(entities, 0, count * sizeof *entities);
    return host->create(context, infos, count, entities, failure);
}

static void a_host_with_the_least_still_undoes(void **state) {
    (void)state;
    cairn_host plain = *host;
    plain.create = create_anew;
    plain.observe_edits = NULL;
    cairn_bus_free(bus);
    cairn_registry_free(registry);
    must(cairn_registry_new(&plain, &registry, &error));
    must(cairn_bus_new(&plain, registry, &bus, &error));
    cairn_entity gun = make(0, "gun");
    cairn_entity foe = make(0, "foe");
    start_history(0);

    edit(cairn_set(world, gun, aim_type, &(aim){foe}, sizeof(aim)));
    assert_int_equal(cairn_undo_count(stack), 1);
    edit(cairn_entity_delete(world, foe));
    undo();
    assert_int_not_equal(cairn_lookup(world, "foe"), foe);
    assert_memory_equal(cairn_get(world, gun, aim_type), &(aim){cairn_lookup(world, "foe")},
                        sizeof(aim));
}

static void names_and_parents_can_be_swapped(void **state) {
    (void)state;
    cairn_entity a = make(0, "a");
    cairn_entity b = make(a, "b");
    cairn_cid before = start_step();
    edit(cairn_entity_reparent(world, b, 0));
    edit(cairn_entity_reparent(world, a, b));
    edit(cairn_entity_rename(world, b, "a"));
    edit(cairn_entity_rename(world, a, "b"));
    assert_step_from(before);
}

static void one_change_to_a_long_order_is_a_small_step(void **state) {
    (void)state;
    enum {
        COUNT = 5000
    };
    cairn_entity list = make(0, "list");
    edit(cairn_add(world, list, CAIRN_ORDERED_CHILDREN));
    cairn_entity *items = calloc(COUNT, sizeof *items);
    edit(cairn_entity_new_many(world, list, NULL, 0, COUNT, items));
    start_history(0);
    cairn_cid before = start_step();
    edit(cairn_entity_reorder(world, make(list, NULL), items[COUNT / 2]));
    edit(cairn_entity_reorder(world, items[0], 0));
    edit(cairn_entity_delete(world, items[100]));
    assert_step_from(before);
    assert_in_range(cairn_undo_size(stack), 1, 512);
    free(items);
}

static void a_step_allocates_the_same_in_a_large_world(void **state) {
    (void)state;
    spare_calls(true);
    size_t requests[2];
    cairn_entity ship = make(0, "ship");
    set_point(ship, point_type, 0);
    for (size_t round = 0; round < 2; round++) {
        start_history(0);
        set_point(ship, point_type, 1);
        undo();
        heap.requests = 0;
        heap.largest = 0;
        set_point(ship, point_type, 2);
        undo();
        requests[round] = heap.requests;
        assert_in_range(heap.largest, 1, 8192);
        cairn_entity crowd[3000];
        edit(cairn_entity_new_many(world, 0, &(cairn_part){point_type, 0}, 1, 3000, crowd));
    }
    assert_int_equal(requests[0], requests[1]);
    spare_calls(false);
}

static void the_budget_drops_the_oldest_steps(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    start_history(2000);
    for (int32_t x = 1; x <= 100; x++) {
        set_point(ship, point_type, x);
        assert_in_range(cairn_undo_size(stack), 1, 2000);
    }
    size_t count = cairn_undo_count(stack);
    assert_in_range(count, 10, 20);
    for (size_t i = 0; i < count; i++) {
        undo();
    }
    assert_int_equal(point_of(ship, point_type), 100 - (int32_t)count);
    assert_int_equal(cairn_redo_count(stack), count);
    redo();

    char text[3000] = {0};
    memset(text, 'a', sizeof text - 1);
    edit(cairn_set(world, ship, label_type, &(label){text}, sizeof(label)));
    assert_int_equal(cairn_undo_count(stack) + cairn_redo_count(stack), 0);
    assert_int_equal(cairn_undo_size(stack), 0);
    set_point(ship, point_type, 0);
    undo();
    assert_true(cairn_has(world, ship, label_type));
}

static void latest_only_and_ephemeral_data_stay(void **state) {
    (void)state;
    cairn_entity latest = make_type(point_layout, "Camera", CAIRN_SYNC_LATEST_ONLY);
    cairn_entity ephemeral = make_type(point_layout, "Cursor", CAIRN_SYNC_EPHEMERAL);
    cairn_entity selected = make(0, "Selected");
    edit(cairn_add_pair(world, selected, CAIRN_SYNC, CAIRN_EPHEMERAL));
    cairn_entity ship = make(0, "ship");
    edit(cairn_set(world, ship, mixed_type, &(mixed){1, 1, 1, 1}, sizeof(mixed)));
    start_history(0);

    edit(cairn_set(world, ship, mixed_type, &(mixed){2, 2, 2, 2}, sizeof(mixed)));
    edit(cairn_set(world, ship, mixed_type, &(mixed){2, 3, 3, 3}, sizeof(mixed)));
    set_point(ship, latest, 4);
    set_point(ship, ephemeral, 5);
    edit(cairn_add(world, ship, selected));
    assert_int_equal(cairn_undo_count(stack), 1);
    undo();
    assert_memory_equal(cairn_get(world, ship, mixed_type), (&(mixed){1, 3, 3, 3}), sizeof(mixed));
    assert_int_equal(point_of(ship, ephemeral), 5);
    assert_true(cairn_has(world, ship, selected));
    set_point(ship, latest, 6);
    assert_int_equal(cairn_redo_count(stack), 1);

    edit(cairn_entity_delete(world, ship));
    undo();
    assert_memory_equal(cairn_get(world, ship, mixed_type), (&(mixed){1, 3, 0, 0}), sizeof(mixed));
    assert_int_equal(point_of(ship, latest), 6);
    assert_false(cairn_has(world, ship, ephemeral));
}

static void latest_only_members_stay_inside_lists(void **state) {
    (void)state;
    cairn_layout layout = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_VECTOR, .element = &mixed_layout};
    cairn_entity type = make_type(layout, "Crew", CAIRN_SYNC_SYNCED);
    cairn_entity ship = make(0, "ship");
    mixed crew[] = {{1, 1, 0, 0}, {2, 2, 0, 0}};
    edit(cairn_set(world, ship, type, &(cairn_vector){crew, 2, 2}, sizeof(cairn_vector)));
    crew[0] = (mixed){3, 3, 0, 0};
    edit(cairn_set(world, ship, type, &(cairn_vector){crew, 1, 2}, sizeof(cairn_vector)));
    undo();
    const cairn_vector *undone = cairn_get(world, ship, type);
    assert_int_equal(undone->count, 2);
    assert_memory_equal(undone->items, ((mixed[]){{1, 3, 0, 0}, {2, 2, 0, 0}}), sizeof crew);
}

static cairn_entity make_local(cairn_entity parent) {
    cairn_entity made = 0;
    edit(cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .parent = parent, .is_local = true),
                          &made));
    return made;
}

static void local_entities_are_in_no_step(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    cairn_entity camera = make_local(0);
    cairn_entity wake = make_local(ship);
    set_point(camera, point_type, 1);
    edit(cairn_entity_delete(world, make_local(0)));
    assert_int_equal(cairn_undo_count(stack), 1);

    begin_group(NULL);
    edit(cairn_entity_delete(world, ship));
    set_point(camera, point_type, 2);
    end_group();
    undo();
    assert_true(cairn_entity_is_alive(world, ship));
    assert_false(cairn_entity_is_alive(world, wake));
    assert_int_equal(point_of(camera, point_type), 2);

    must(cairn_bus_set_mode(bus, CAIRN_MODE_PLAY, &error));
    set_point(camera, point_type, 3);
    must(cairn_undo_discard(stack, &error));
    must(cairn_bus_set_mode(bus, CAIRN_MODE_EDIT, &error));
    assert_int_equal(point_of(camera, point_type), 3);
    assert_int_equal(cairn_redo_count(stack), 1);

    wake = make_local(ship);
    undo();
    assert_false(cairn_entity_is_alive(world, wake));
}

static void registering_a_type_is_not_undone(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    cairn_cid before = start_step();
    cairn_entity type = make_type(point_layout, "game.Speed", CAIRN_SYNC_SYNCED);
    set_point(ship, type, 1);
    assert_step_from(before);
    undo();
    assert_non_null(cairn_type_layout(world, type));
}

static void types_are_made_reshaped_and_deleted(void **state) {
    (void)state;
    cairn_layout text = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_STRING};
    cairn_entity ship = make(0, "ship");
    cairn_entity outer = make(0, "Outer");
    cairn_entity inner = make(0, "Inner");
    cairn_cid before = start_step();
    edit(cairn_type_declare(world, inner, &point_layout));
    cairn_layout list = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_ARRAY, .count = 1,
                         .element = cairn_type_layout(world, inner)};
    edit(cairn_type_declare(world, outer, &list));
    set_point(ship, outer, 3);
    assert_step_from(before);

    before = start_step();
    outer = cairn_lookup(world, "Outer");
    edit(cairn_remove(world, ship, outer));
    edit(cairn_type_declare(world, outer, &text));
    edit(cairn_add(world, ship, outer));
    assert_step_from(before);

    before = start_step();
    edit(cairn_entity_delete(world, cairn_lookup(world, "Outer")));
    edit(cairn_entity_delete(world, cairn_lookup(world, "Inner")));
    assert_step_from(before);
    undo();
    undo();
    assert_int_equal(point_of(ship, cairn_lookup(world, "Outer")), 3);
}

static void sync_modes_and_ids_can_change(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    cairn_entity gun = make(ship, "gun");
    set_point(ship, point_type, 1);
    edit(cairn_set(world, gun, aim_type, &(aim){ship}, sizeof(aim)));
    const char *const paths[] = {"Point.x", "Point"};
    for (size_t i = 0; i < CAIRN_COUNT(paths); i++) {
        cairn_cid before = start_step();
        edit(cairn_add_pair(world, cairn_lookup(world, paths[i]), CAIRN_SYNC, CAIRN_EPHEMERAL));
        assert_step_from(before);
        undo();
    }
    cairn_cid before = start_step();
    edit(cairn_entity_set_id(world, ship, &(cairn_id){{1}}));
    assert_step_from(before);
}

static void a_step_that_the_world_refuses_changes_nothing(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    cairn_entity near = make(0, "Near");
    edit(cairn_set_pair(world, ship, near, point_type, &(point){1, 0}, sizeof(point)));
    begin_group(NULL);
    edit(cairn_entity_rename(world, ship, "boat"));
    edit(cairn_remove_pair(world, ship, near, point_type));
    edit(cairn_add(world, near, CAIRN_PAIR_IS_TAG));
    edit(cairn_add_pair(world, ship, near, point_type));
    end_group();
    cairn_cid after = root();
    must_refuse(cairn_undo(stack, &error), CAIRN_ERROR_LAYOUT, "a different type");
    assert_root(after);
    assert_int_equal(cairn_undo_count(stack), 4);
}

static void play(cairn_entity ship, cairn_entity latest) {
    must(cairn_bus_set_mode(bus, CAIRN_MODE_PLAY, &error));
    set_point(ship, latest, 8);
    set_point(ship, point_type, 8);
    edit(cairn_entity_delete(world, cairn_lookup(world, "rock")));
    make(0, "bullet");
    must(cairn_bus_next_frame(bus, &error));
    must_refuse(cairn_undo(stack, &error), CAIRN_ERROR_STATE, "in Play mode");
}

static void leaving_play_puts_the_world_back_or_keeps_one_step(void **state) {
    (void)state;
    cairn_entity latest = make_type(point_layout, "Camera", CAIRN_SYNC_LATEST_ONLY);
    cairn_entity ship = make(0, "ship");
    cairn_entity rock = make(0, "rock");
    set_point(ship, point_type, 1);
    undo();
    cairn_cid entered = root();

    play(ship, latest);
    must(cairn_undo_discard(stack, &error));
    must(cairn_bus_set_mode(bus, CAIRN_MODE_EDIT, &error));
    assert_root(entered);
    assert_true(cairn_entity_is_alive(world, rock));
    assert_int_equal(cairn_undo_count(stack), 2);
    redo();

    play(ship, latest);
    must(cairn_bus_set_mode(bus, CAIRN_MODE_EDIT, &error));
    assert_int_equal(cairn_undo_count(stack), 4);
    assert_string_equal(cairn_undo_label(stack, 0), "Play");
    undo();
    assert_int_equal(point_of(ship, point_type), 1);
    assert_int_equal(cairn_lookup(world, "rock"), rock);
}

static void a_drag_can_be_cancelled(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    cairn_cid before = start_step();
    set_point(ship, point_type, 1);
    must(cairn_undo_discard(stack, &error));
    end_group();
    assert_root(before);
    assert_int_equal(cairn_undo_count(stack), 1);
}

static cairn_status meddle_and_fail(void *context, cairn_entity entity, cairn_entity component) {
    (void)context;
    begin_group("Default");
    set_point(entity, component, 5);
    end_group();
    must_refuse(cairn_undo(stack, &error), CAIRN_ERROR_STATE, "inside a callback");
    return CAIRN_ERROR_IO;
}

static void a_default_that_fails_leaves_the_history_alone(void **state) {
    (void)state;
    must(cairn_registry_add(registry,
                            &CAIRN_DESC(cairn_component_desc, .component = point_type,
                                        .name = "Point", .set_default = meddle_and_fail),
                            &error));
    cairn_entity entity = make(0, "a");
    edit(cairn_entity_rename(world, entity, "b"));
    undo();
    assert_false(cairn_registry_construct(registry, entity, "Point", &error));
    must(cairn_bus_next_frame(bus, &error));
    assert_int_equal(cairn_undo_count(stack), 1);
    assert_int_equal(cairn_redo_count(stack), 1);
}

int run_undo_tests(void) {
    const struct CMUnitTest tests[] = {
        editor_test(each_edit_outside_a_group_is_a_step),
        editor_test(a_loop_over_a_query_is_a_step),
        editor_test(a_drag_is_one_small_labelled_step),
        editor_test(an_undeleted_subtree_has_its_handles_and_referrers),
        bus_test(a_host_with_the_least_still_undoes),
        editor_test(names_and_parents_can_be_swapped),
        bus_test(one_change_to_a_long_order_is_a_small_step),
        bus_test(a_step_allocates_the_same_in_a_large_world),
        bus_test(the_budget_drops_the_oldest_steps),
        bus_test(latest_only_and_ephemeral_data_stay),
        editor_test(latest_only_members_stay_inside_lists),
        editor_test(registering_a_type_is_not_undone),
        editor_test(local_entities_are_in_no_step),
        editor_test(types_are_made_reshaped_and_deleted),
        editor_test(sync_modes_and_ids_can_change),
        editor_test(a_step_that_the_world_refuses_changes_nothing),
        editor_test(leaving_play_puts_the_world_back_or_keeps_one_step),
        editor_test(a_default_that_fails_leaves_the_history_alone),
        editor_test(a_drag_can_be_cancelled)};
    return cmocka_run_group_tests_name("undo", tests, NULL, NULL);
}
