/* Recording commands in stages and merging them. */
#include "ecs/fixture.h"
#include "support/sweep.h"

static cairn_stage *stage;

static int open_stage(void **state) {
    open_world(state);
    must(cairn_stage_new(world, &stage));
    return 0;
}

static int close_stage(void **state) {
    cairn_stage_free(stage);
    return close_world(state);
}

#define stage_test(test) cmocka_unit_test_setup_teardown(test, open_stage, close_stage)

static cairn_entity spawn(cairn_entity parent, const char *name) {
    return cairn_stage_spawn(stage, &(cairn_entity_desc){.name = name, .parent = parent});
}

static cairn_status stage_point(cairn_entity entity, int32_t x) {
    return cairn_stage_set(stage, entity, point_type, &(point){x, -x}, sizeof(point));
}

static cairn_status stage_label(cairn_entity entity, const char *text) {
    return cairn_stage_set(stage, entity, label_type, &(label){(char *)text}, sizeof(label));
}

/* ---- Against direct calls ---- */

enum {
    CAST = 24
};

/* Makes one random change through the stage, or directly if `is_direct`. A parent is always an
 * earlier member of the cast, and a name is used once, so that none is refused. */
static void change(uint64_t *random, cairn_entity *cast, size_t *count, int32_t serial,
                   bool is_direct) {
    size_t index = random_below(random, *count);
    cairn_entity entity = cast[index];
    cairn_entity other = cast[random_below(random, index + 1)];
    char name[] = {(char)('a' + (serial % 26)), (char)('a' + (serial / 26)), 0};
    cairn_entity_desc desc = {.name = name, .parent = serial % 2 ? entity : 0};
    point place = {serial, -serial};
    label text = {name};
#define BOTH(direct, staged, ...)                                                                  \
    (void)(is_direct ? direct(world, __VA_ARGS__) : staged(stage, __VA_ARGS__))
    switch (random_below(random, 12)) {
    case 0:
        BOTH(cairn_entity_delete, cairn_stage_delete, entity);
        break;
    case 1:
        BOTH(cairn_entity_clear, cairn_stage_clear, entity);
        break;
    case 2:
        BOTH(cairn_entity_rename, cairn_stage_rename, entity, serial % 3 ? name : NULL);
        break;
    case 3:
        BOTH(cairn_entity_reparent, cairn_stage_reparent, entity, other == entity ? 0 : other);
        break;
    case 4:
        BOTH(cairn_add, cairn_stage_add, entity, other);
        break;
    case 5:
        BOTH(cairn_remove_pair, cairn_stage_remove_pair, entity, point_type, CAIRN_WILDCARD);
        break;
    case 6:
        BOTH(cairn_remove, cairn_stage_remove, entity, label_type);
        break;
    case 7:
        BOTH(cairn_set, cairn_stage_set, entity, label_type, &text, sizeof text);
        break;
    case 8:
        BOTH(cairn_set_pair, cairn_stage_set_pair, entity, point_type, other, &place, sizeof place);
        break;
    default:
        if (*count < CAST) {
            /* A direct spawn fails only under a dead parent, which then stands in for it. */
            cairn_entity made = is_direct ? 0 : cairn_stage_spawn(stage, &desc);
            if (is_direct && cairn_entity_new(world, &desc, &made) != CAIRN_OK) {
                made = entity;
            }
            cast[(*count)++] = made;
        }
    }
#undef BOTH
}

static cairn_status play(uint64_t seed, bool is_direct) {
    cairn_entity cast[CAST] = {find("a0"), find("a1"), find("a2")};
    size_t count = 3;
    for (int32_t serial = 0; serial < 120; serial++) {
        change(&seed, cast, &count, serial, is_direct);
    }
    return is_direct ? CAIRN_OK : cairn_stage_merge(stage);
}

static void open_scene(void **state) {
    open_stage(state);
    set_point(make(0, "a0"), 1);
    set_label(make(0, "a1"), "one");
    make(0, "a2");
}

static void a_merge_does_what_the_direct_calls_do(void **state) {
    for (uint64_t seed = 1; seed <= 100; seed++) {
        uint64_t results[2];
        for (int is_direct = 0; is_direct < 2; is_direct++) {
            open_scene(state);
            /* A merge is one transaction, in which no index is used twice. */
            must(is_direct ? cairn_world_begin(world) : CAIRN_OK);
            must(play(seed, is_direct));
            cairn_world_end(world, true);
            results[is_direct] = fingerprint();
            close_stage(state);
        }
        assert_int_equal(results[0], results[1]);
    }
}

static void running_out_of_memory_changes_nothing(void **state) {
    for (uint64_t seed = 1; seed <= 3; seed++) {
        sweep turns = SWEEP_OF(&heap);
        while (!turns.is_over) {
            open_scene(state);
            uint64_t before = fingerprint();
            if (!sweep_try(&turns, play(seed, false), cairn_stage_error(stage))) {
                assert_int_equal(fingerprint(), before);
            }
            close_stage(state);
        }
        assert_true(turns.failures > 9);
    }
}

static void plain_sets_and_deletes_merge_without_memory(void **state) {
    (void)state;
    cairn_entity entities[100];
    must(cairn_entity_new_many(world, 0, &(cairn_part){point_type, 0}, 1, 100, entities));
    for (int32_t i = 0; i < 100; i++) {
        must(i % 2 ? cairn_stage_delete(stage, entities[i]) : CAIRN_OK);
        must(stage_point(entities[i], i));
    }
    size_t requests = heap.requests;
    must(cairn_stage_merge(stage));
    assert_int_equal(heap.requests, requests);
    for (int32_t i = 0; i < 100; i += 2) {
        assert_int_equal(point_of(entities[i]), i);
        assert_false(cairn_entity_is_alive(world, entities[i + 1]));
    }

    must(stage_point(entities[0], 5));
    must(cairn_stage_delete(stage, CAIRN_PREFAB));
    must_refuse(cairn_stage_merge(stage), CAIRN_ERROR_ARGUMENT, "built-in");
    assert_int_equal(point_of(entities[0]), 0);
}

/* ---- Staged handles ---- */

typedef struct crew {
    cairn_entity captain;
    cairn_part duty;
    cairn_vector hands;
} crew;

static cairn_entity register_crew(void) {
    cairn_layout hands = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_VECTOR,
                          .element = cairn_layout_of_kind(CAIRN_KIND_ENTITY)};
    cairn_member members[] = {{.name = "captain", .kind = CAIRN_KIND_ENTITY},
                              {.name = "duty", .kind = CAIRN_KIND_ID},
                              {.name = "hands", .layout = &hands}};
    cairn_layout layout = {CAIRN_LAYOUT_SIZES, .path = "Crew", .kind = CAIRN_KIND_STRUCT,
                           .members = members, .member_count = CAIRN_COUNT(members)};
    cairn_entity type = 0;
    must(cairn_type_register(world, &layout, &type));
    return type;
}

static void a_staged_handle_stands_for_its_entity_everywhere(void **state) {
    (void)state;
    cairn_entity type = register_crew();
    cairn_entity ship = spawn(0, "ship");
    cairn_entity mate = spawn(ship, "mate");
    cairn_entity hands[] = {point_type, mate};
    crew value = {mate, {ship, mate}, {hands, 2, 2}};
    must(cairn_stage_set(stage, ship, type, &value, sizeof value));
    must(cairn_stage_add_pair(stage, mate, label_type, ship));
    assert_false(cairn_entity_is_alive(world, ship));
    assert_int_equal(cairn_stage_resolve(stage, ship), 0);
    must(cairn_stage_merge(stage));

    assert_int_equal(hands[1], mate);
    ship = cairn_stage_resolve(stage, ship);
    mate = cairn_stage_resolve(stage, mate);
    assert_int_equal(mate, find("ship.mate"));
    assert_int_equal(cairn_stage_resolve(stage, mate), mate);
    assert_true(owns(mate, label_type, ship));
    const crew *merged = cairn_get(world, ship, type);
    assert_true(merged->captain == mate && merged->duty.component == ship &&
                merged->duty.target == mate);
    assert_memory_equal(merged->hands.items, ((cairn_entity[]){point_type, mate}), sizeof hands);
}

static void a_staged_handle_is_refused_elsewhere(void **state) {
    (void)state;
    cairn_entity type = register_crew();
    cairn_entity earlier = spawn(0, NULL);
    must(cairn_stage_merge(stage));
    spawn(0, NULL);
    assert_refused(stage_point(earlier, 1), cairn_stage_error(stage), CAIRN_ERROR_ARGUMENT,
                   "earlier merge");
    cairn_stage_discard(stage);

    cairn_stage *other = NULL;
    must(cairn_stage_new(world, &other));
    crew value = {.captain = cairn_stage_spawn(other, NULL)};
    must(cairn_stage_set(stage, spawn(0, NULL), type, &value, sizeof value));
    must_refuse(cairn_stage_merge(stage), CAIRN_ERROR_ARGUMENT, "another stage");
    cairn_stage_free(other);
}

/* ---- Failures ---- */

static void commands_for_the_dead_are_skipped(void **state) {
    (void)state;
    cairn_entity victim = make(0, NULL);
    cairn_entity survivor = make(0, NULL);
    cairn_entity orphan = spawn(victim, NULL);
    must(stage_label(orphan, "a"));
    must(cairn_stage_delete(stage, victim));
    must(cairn_stage_add_pair(stage, survivor, point_type, victim));
    must(cairn_entity_delete(world, victim));
    assert_refused(stage_point(victim, 1), cairn_stage_error(stage), CAIRN_ERROR_ARGUMENT,
                   "not alive");
    must(stage_point(survivor, 2));
    spawn(spawn(victim, NULL), "grandchild");
    must(cairn_stage_merge(stage));
    assert_int_equal(cairn_stage_resolve(stage, orphan), 0);
    assert_int_equal(cairn_lookup(world, "grandchild"), 0);
    assert_false(cairn_has_pair(world, survivor, point_type, CAIRN_WILDCARD));
    assert_int_equal(point_of(survivor), 2);
}

static void a_failure_in_any_stage_takes_all_back(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    set_label(ship, "before");
    uint64_t before = fingerprint();
    cairn_stage *stages[2] = {stage};
    must(cairn_stage_new(world, &stages[1]));
    must(stage_label(ship, "after"));
    cairn_entity twin = spawn(0, "twin");
    cairn_stage_spawn(stages[1], &(cairn_entity_desc){.name = "twin"});
    must_refuse(cairn_stage_merge_all(stages, 2), CAIRN_ERROR_EXISTS, "twin");
    assert_int_equal(cairn_stage_resolve(stage, twin), 0);
    must(cairn_stage_merge_all(stages, 2));
    assert_int_equal(fingerprint(), before);
    cairn_stage_free(stages[1]);
    stages[1] = stage;
    must_refuse(cairn_stage_merge_all(stages, 2), CAIRN_ERROR_STATE, "merged already");
    must(cairn_stage_merge(stage));
}

static void a_mistake_in_recording_fails_the_merge(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    must(stage_point(ship, 1));
    assert_int_equal(cairn_stage_set(stage, ship, point_type, "abc", 4), CAIRN_ERROR_ARGUMENT);
    assert_int_equal(cairn_world_error(world)->status, CAIRN_OK);
    assert_int_equal(spawn(0, NULL), 0);
    must_refuse(cairn_stage_merge(stage), CAIRN_ERROR_ARGUMENT,
                "entity ship, component Point: the value's size is 4 bytes");
    assert_false(owns(ship, point_type, 0));
    must(stage_point(ship, 1));
}

static void a_merge_waits_for_the_loop_to_end(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    set_point(ship, 1);
    cairn_query_desc desc = {.terms = {{.component = point_type}}};
    CAIRN_EACH(it, cairn_query_once(world, &desc)) {
        must(cairn_stage_delete(stage, it.entities[0]));
        must_refuse(cairn_stage_merge(stage), CAIRN_ERROR_STATE, "loop is open");
    }
    must(cairn_stage_merge(stage));
    assert_false(cairn_entity_is_alive(world, ship));
}

/* ---- Observers ---- */

static void count_down(void *context, cairn_world *observed, const cairn_event *event) {
    (void)observed;
    int32_t left = ((const point *)event->value)->x;
    ++*(int *)context;
    if (left > 0) {
        must(stage_point(spawn(event->entity, NULL), left - 1));
        must(cairn_stage_merge(stage));
    }
}

static void an_observer_may_use_the_stage_whose_merge_it_hears_of(void **state) {
    (void)state;
    int calls = 0;
    cairn_observer_desc desc = {.part = {point_type, 0},
                                .events = CAIRN_EVENT_SET,
                                .callback = count_down,
                                .context = &calls};
    must(cairn_observe(world, &desc, NULL));
    must(stage_point(spawn(0, NULL), 9));
    must(cairn_stage_delete(stage, CAIRN_PREFAB));
    must_refuse(cairn_stage_merge(stage), CAIRN_ERROR_ARGUMENT, "built-in");
    assert_int_equal(calls, 0);
    cairn_entity first = spawn(0, "first");
    must(stage_point(first, 9));
    must(cairn_stage_merge(stage));
    assert_int_equal(calls, 10);
}

/* ---- Lifetimes ---- */

static void a_value_may_outlive_its_type(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    cairn_entity type = register_crew();
    crew value = {.hands = {&ship, 1, 1}};
    must(cairn_stage_set(stage, ship, type, &value, sizeof value));
    must(cairn_entity_delete(world, type));
    must(cairn_stage_merge(stage));

    must(stage_label(ship, "text"));
    must(cairn_type_declare(world, label_type, cairn_layout_of_kind(CAIRN_KIND_U64)));
    must_refuse(cairn_stage_merge(stage), CAIRN_ERROR_STATE, "staged for");
}

static void the_world_may_be_freed_first(void **state) {
    (void)state;
    must(stage_label(make(0, NULL), "text"));
    cairn_world_free(world);
    world = NULL;
    assert_null(cairn_stage_world(stage));
    assert_int_equal(spawn(0, NULL), 0);
    assert_refused(cairn_stage_merge(stage), cairn_stage_error(stage), CAIRN_ERROR_STATE, "freed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_merge_does_what_the_direct_calls_do),
        cmocka_unit_test(running_out_of_memory_changes_nothing),
        stage_test(plain_sets_and_deletes_merge_without_memory),
        stage_test(a_staged_handle_stands_for_its_entity_everywhere),
        stage_test(a_staged_handle_is_refused_elsewhere),
        stage_test(commands_for_the_dead_are_skipped),
        stage_test(a_failure_in_any_stage_takes_all_back),
        stage_test(a_mistake_in_recording_fails_the_merge),
        stage_test(a_merge_waits_for_the_loop_to_end),
        stage_test(an_observer_may_use_the_stage_whose_merge_it_hears_of),
        stage_test(a_value_may_outlive_its_type),
        stage_test(the_world_may_be_freed_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
