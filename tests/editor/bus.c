/* The change bus. */
#include "fixture.h"
#include "support/sweep.h"

typedef struct listener {
    cairn_bus_change heard[8];
    size_t count;
    struct listener *other;
} listener;

static void note(void *context, const cairn_bus_change *change) {
    listener *self = context;
    assert_true(self->count < CAIRN_COUNT(self->heard));
    self->heard[self->count++] = *change;
}

#define subscribe(function, context) must(cairn_bus_subscribe(bus, (function), (context), &error))

static void a_set_is_told_with_its_frame_and_outermost_group(void **state) {
    (void)state;
    listener all = {0};
    subscribe(note, &all);
    cairn_entity ship = make(0, "ship");
    set_point(ship, point_type, 1);
    must(cairn_bus_next_frame(bus, &error));
    begin_group("outer");
    begin_group("inner");
    edit(cairn_set_pair(world, ship, point_type, ship, &(point){2, 0}, sizeof(point)));
    end_group();
    edit(cairn_modified(world, ship, point_type));
    end_group();
    begin_group(NULL);
    set_point(ship, point_type, 3);
    end_group();
    must_refuse(cairn_bus_end_group(bus, &error), CAIRN_ERROR_STATE, "no group is open");

    const uint64_t expected[][3] = {{0, 0, 0}, {ship, 1, 1}, {0, 1, 1}, {0, 1, 2}};
    assert_int_equal(all.count, CAIRN_COUNT(expected));
    for (size_t i = 0; i < all.count; i++) {
        assert_int_equal(all.heard[i].entity, ship);
        assert_int_equal(all.heard[i].component, point_type);
        assert_int_equal(all.heard[i].target, expected[i][0]);
        assert_int_equal(all.heard[i].frame, expected[i][1]);
        assert_int_equal(all.heard[i].group, expected[i][2]);
        assert_int_equal(all.heard[i].cause, CAIRN_CAUSE_EDIT);
    }
}

static void play_mode_and_unsaved_values_are_silent(void **state) {
    (void)state;
    listener all = {0};
    subscribe(note, &all);
    cairn_entity ship = make(0, "ship");
    set_point(ship, make_type(point_layout, "Cursor", CAIRN_SYNC_EPHEMERAL), 1);
    must(cairn_bus_set_mode(bus, CAIRN_MODE_PLAY, &error));
    assert_int_equal(cairn_bus_mode(bus), CAIRN_MODE_PLAY);
    set_point(ship, point_type, 1);
    must(cairn_bus_set_mode(bus, CAIRN_MODE_EDIT, &error));
    assert_int_equal(all.count, 0);
    set_point(ship, point_type, 2);
    assert_int_equal(all.count, 1);
}

static void hand_over(void *context, const cairn_bus_change *change) {
    listener *self = context;
    note(self, change);
    cairn_bus_unsubscribe(bus, hand_over, self);
    cairn_bus_unsubscribe(bus, note, self->other);
    subscribe(note, self);
}

static void a_callback_may_subscribe_and_unsubscribe(void **state) {
    (void)state;
    listener dropped = {0};
    listener last = {0};
    listener first = {.other = &dropped};
    subscribe(hand_over, &first);
    subscribe(note, &dropped);
    subscribe(note, &last);
    must_refuse(cairn_bus_subscribe(bus, note, &last, &error), CAIRN_ERROR_EXISTS, "subscribed");
    cairn_entity ship = make(0, "ship");
    set_point(ship, point_type, 1);
    assert_int_equal(first.count, 1);
    set_point(ship, point_type, 2);
    assert_int_equal(first.count, 2);
    assert_int_equal(dropped.count, 0);
    assert_int_equal(last.count, 2);
}

static void leave_a_marker(void *context, const cairn_bus_change *change) {
    (void)context;
    must_refuse(cairn_undo(stack, &error), CAIRN_ERROR_STATE, "inside a callback");
    if (change->component == point_type) {
        begin_group("marker");
        edit(cairn_set(world, make(0, NULL), aim_type, &(aim){change->entity}, sizeof(aim)));
        end_group();
    }
}

static void the_edits_of_a_callback_join_the_step_or_replay(void **state) {
    (void)state;
    spare_calls(true);
    cairn_entity ship = make(0, "ship");
    set_point(ship, point_type, 1);
    start_history(0);
    cairn_cid before = root();
    subscribe(leave_a_marker, NULL);
    set_point(ship, point_type, 2);
    cairn_cid after = root();
    assert_int_equal(cairn_undo_count(stack), 1);
    assert_string_equal(cairn_undo_label(stack, 0), "");

    undo();
    must(cairn_bus_next_frame(bus, &error));
    assert_int_equal(cairn_undo_count(stack), 0);
    cairn_bus_unsubscribe(bus, leave_a_marker, NULL);
    redo();
    assert_root(after);
    undo();
    assert_int_equal(point_of(ship, point_type), 1);
    cairn_cid with_marker = root();
    assert_memory_not_equal(&with_marker, &before, sizeof before);
    spare_calls(false);
}

static void replays_are_told_as_such(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    set_point(ship, point_type, 1);
    set_point(ship, point_type, 2);
    listener all = {0};
    subscribe(note, &all);
    undo();
    redo();
    assert_int_equal(all.count, 2);
    assert_int_equal(all.heard[0].entity, ship);
    assert_int_equal(all.heard[0].component, point_type);
    assert_int_equal(all.heard[0].cause, CAIRN_CAUSE_UNDO);
    assert_int_equal(all.heard[1].cause, CAIRN_CAUSE_REDO);
    assert_int_not_equal(all.heard[0].group, all.heard[1].group);
}

static void a_second_bus_or_stack_is_refused(void **state) {
    (void)state;
    cairn_bus *other_bus = NULL;
    cairn_undo_stack *other_stack = NULL;
    must_refuse(cairn_bus_new(host, registry, &other_bus, &error), CAIRN_ERROR_STATE, "already");
    cairn_world *other = NULL;
    must(cairn_world_new(NULL, &other, &error));
    must_refuse(cairn_bus_new(cairn_world_host(other), registry, &other_bus, &error),
                CAIRN_ERROR_ARGUMENT, "another world's");
    cairn_world_free(other);
    must_refuse(cairn_undo_new(bus, NULL, &other_stack, &error), CAIRN_ERROR_STATE, "already");
}

int run_bus_tests(void) {
    const struct CMUnitTest tests[] = {bus_test(a_set_is_told_with_its_frame_and_outermost_group),
                                       bus_test(play_mode_and_unsaved_values_are_silent),
                                       bus_test(a_callback_may_subscribe_and_unsubscribe),
                                       bus_test(the_edits_of_a_callback_join_the_step_or_replay),
                                       editor_test(replays_are_told_as_such),
                                       editor_test(a_second_bus_or_stack_is_refused)};
    return cmocka_run_group_tests_name("bus", tests, NULL, NULL);
}
