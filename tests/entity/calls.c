/* What watches, observers and running queries make of each call on an entity. */
#include "ecs/fixture.h"

#include "cairn/observer.h"

/* A list with ordered children, and an entity that cannot do without the first of them. */
static cairn_entity list;
static cairn_entity first;
static cairn_entity second;
static cairn_entity dependant;
static cairn_entity made[2];

static void set_scene(void) {
    list = make(0, "list");
    must(cairn_add(world, list, CAIRN_ORDERED_CHILDREN));
    first = make(list, "first");
    second = make(list, "second");
    cairn_entity needs = make(0, "Needs");
    must(cairn_add_pair(world, needs, CAIRN_ON_DELETE_TARGET, CAIRN_CLEANUP_DELETE));
    dependant = make(0, "dependant");
    must(cairn_add_pair(world, dependant, needs, first));
    set_point(dependant, 1);
    set_point(second, 2);
}

typedef enum call {
    NEW,
    NEW_CHILD,
    RENAME,
    REPARENT,
    REORDER,
    NEW_MANY, /* This and the rest change a table of points. */
    CLEAR,
    DELETE_ONE,
    DELETE_CASCADE,
    DELETE_SUBTREE,
    CALL_COUNT
} call;

static cairn_status perform(call which) {
    switch (which) {
    case NEW:
        return cairn_entity_new(world, NULL, &made[0]);
    case NEW_CHILD:
        return cairn_entity_new(world, &(cairn_entity_desc){.parent = list, .handle = 42}, made);
    case RENAME:
        return cairn_entity_rename(world, first, NULL);
    case REPARENT:
        return cairn_entity_reparent(world, first, 0);
    case REORDER:
        return cairn_entity_reorder(world, second, first);
    case NEW_MANY:
        return cairn_entity_new_many(world, list, &(cairn_part){point_type, 0}, 1, 2, made);
    case CLEAR:
        return cairn_entity_clear(world, second);
    case DELETE_ONE:
        return cairn_entity_delete(world, second);
    case DELETE_CASCADE:
        return cairn_entity_delete(world, first);
    default:
        return cairn_entity_delete(world, list);
    }
}

static cairn_status note_changes(void *context, const cairn_entity *entities, size_t count,
                                 bool values_only) {
    for (size_t i = 0; i < count && !values_only; i++) {
        ((bool *)context)[cairn_entity_index(entities[i])] = true;
    }
    return CAIRN_OK;
}

static void a_watch_hears_of_every_entity_that_a_call_changes(void **state) {
    const cairn_entity *const changed[CALL_COUNT][5] = {
        [NEW] = {&made[0]},
        [NEW_CHILD] = {&made[0], &list},
        [RENAME] = {&first},
        [REPARENT] = {&first, &list},
        [REORDER] = {&list},
        [NEW_MANY] = {&made[0], &made[1], &list},
        [CLEAR] = {&second},
        [DELETE_ONE] = {&second, &list},
        [DELETE_CASCADE] = {&first, &dependant, &list},
        [DELETE_SUBTREE] = {&first, &second, &dependant, &list},
    };
    for (call which = 0; which < CALL_COUNT; which++) {
        open_world(state);
        set_scene();
        const cairn_host *host = cairn_world_host(world);
        cairn_watch *watch = NULL;
        must(host->watch(world, &watch, NULL));
        must(perform(which));
        bool is_reported[1024] = {0};
        must(host->changes(world, watch, note_changes, is_reported, NULL));
        for (size_t i = 0; changed[which][i]; i++) {
            assert_true(is_reported[cairn_entity_index(*changed[which][i])]);
        }
        assert_false(is_reported[cairn_entity_index(point_type)]);
        host->unwatch(world, watch);
        close_world(state);
    }
}

/* Both tables of points are in use: by two loops, or by the two shares of one. */
static void check_calls_during_a_loop(void **state, bool is_split) {
    for (call which = 0; which < CALL_COUNT; which++) {
        open_world(state);
        set_scene();
        uint64_t before = fingerprint();
        cairn_query *query = NULL;
        must(cairn_query_new(world, &(cairn_query_desc){.terms = {{.component = point_type}}},
                             &query));
        cairn_iterator loops[2];
        if (is_split) {
            must(cairn_query_split(query, 2, loops));
        } else {
            loops[0] = cairn_query_iterate(query);
            loops[1] = cairn_query_iterate(query);
            assert_true(cairn_iterator_next(&loops[0]));
            assert_true(cairn_iterator_next(&loops[1]) && cairn_iterator_next(&loops[1]));
        }
        bool is_refused = is_split || which >= NEW_MANY;
        assert_int_equal(perform(which), is_refused ? CAIRN_ERROR_STATE : CAIRN_OK);
        cairn_query_free(query);
        if (is_refused) {
            assert_int_equal(fingerprint(), before);
            must(perform(which));
        }
        close_world(state);
    }
}

static void a_call_that_would_change_an_iterated_table_does_nothing(void **state) {
    check_calls_during_a_loop(state, false);
}

static void no_call_changes_a_world_that_threads_are_reading(void **state) {
    check_calls_during_a_loop(state, true);
}

typedef struct hearing {
    cairn_entity entities[4];
    size_t count;
} hearing;

static void note_event(void *context, cairn_world *changed, const cairn_event *event) {
    (void)changed;
    hearing *heard = context;
    assert_true(heard->count < CAIRN_COUNT(heard->entities));
    heard->entities[heard->count++] = event->entity;
}

static void observers_hear_of_the_points_that_a_call_adds_or_removes(void **state) {
    const cairn_entity *const expected[CALL_COUNT][4] = {
        [NEW_MANY] = {&made[0], &made[1]},
        [CLEAR] = {&second},
        [DELETE_ONE] = {&second},
        [DELETE_CASCADE] = {&dependant},
        [DELETE_SUBTREE] = {&dependant, &second},
    };
    for (call which = 0; which < CALL_COUNT; which++) {
        open_world(state);
        set_scene();
        hearing heard = {0};
        cairn_observer_desc desc = {
            .part = {point_type, 0}, .callback = note_event, .context = &heard};
        must(cairn_observe(world, &desc, NULL));
        must(perform(which));
        for (size_t i = 0; i < CAIRN_COUNT(heard.entities); i++) {
            assert_int_equal(heard.entities[i], expected[which][i] ? *expected[which][i] : 0);
        }
        close_world(state);
    }
}

static void a_list_that_is_null_is_left_alone_or_refused(void **state) {
    (void)state;
    cairn_entity parent = make(0, NULL);
    must(cairn_add_pair(world, parent, point_type, make(parent, NULL)));
    assert_int_equal(cairn_entity_children(world, parent, NULL, 4), 1);
    assert_int_equal(cairn_targets(world, parent, point_type, NULL, 4), 1);

    cairn_query *query = NULL;
    must(cairn_query_new(world, &(cairn_query_desc){.terms = {{.component = point_type}}}, &query));
    must_refuse(cairn_query_split(query, 2, NULL), CAIRN_ERROR_ARGUMENT, "shares is NULL");
    cairn_query_free(query);

    cairn_stage *stages[2] = {NULL};
    assert_int_equal(cairn_stage_merge_all(NULL, 1), CAIRN_ERROR_ARGUMENT);
    assert_int_equal(cairn_stage_merge_all(stages, 2), CAIRN_ERROR_ARGUMENT);
    must(cairn_stage_new(world, &stages[0]));
    must(cairn_stage_delete(stages[0], parent));
    must_refuse(cairn_stage_merge_all(stages, 2), CAIRN_ERROR_ARGUMENT, "a stage is NULL");
    must(cairn_stage_merge(stages[0]));
    assert_false(cairn_entity_is_alive(world, parent));
    cairn_stage_free(stages[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(a_list_that_is_null_is_left_alone_or_refused),
        cmocka_unit_test(a_watch_hears_of_every_entity_that_a_call_changes),
        cmocka_unit_test(a_call_that_would_change_an_iterated_table_does_nothing),
        cmocka_unit_test(no_call_changes_a_world_that_threads_are_reading),
        cmocka_unit_test(observers_hear_of_the_points_that_a_call_adds_or_removes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
