/* Refs and the pointer debugger, against what cairn_get says after each change. */
#include "describe/fixture.h"
#include "support/sweep.h"

#include "base/compiler.h"
#include "cairn/debugger.h"
#include "ecs/authoring.h"

#include <string.h>

static cairn_entity make_at(const char *name, float x) {
    cairn_entity entity = make(name);
    must(CAIRN_SET(world, entity, Position, {x, 0}));
    return entity;
}

static void fill_table_past_its_room(cairn_entity entity) {
    uint32_t room = cairn_entity_location(world, entity).row_capacity;
    while (cairn_entity_location(world, entity).row_capacity == room) {
        make_at(NULL, 0);
    }
}

/* ---- Refs ---- */

static void a_ref_lasts_while_its_part_comes_and_goes(void **state) {
    (void)state;
    cairn_entity ship = make("ship");
    CAIRN_REF(Position) ref = CAIRN_REF_TO(world, ship, Position);
    for (int round = 0; round < 2; round++) {
        assert_null(CAIRN_REF_GET(world, &ref, Position));
        assert_null(CAIRN_REF_GET_MUTABLE(world, &ref, Position));
        must(CAIRN_SET(world, ship, Position, {1, 2}));
        CAIRN_REF_GET_MUTABLE(world, &ref, Position)->x = 5;
        assert_true(CAIRN_REF_GET(world, &ref, Position)->x == 5);
        must(CAIRN_REMOVE(world, ship, Position));
    }
    must(cairn_entity_delete(world, ship));
    assert_int_equal(cairn_entity_index(make_at("heir", 1)), cairn_entity_index(ship));
    assert_null(CAIRN_REF_GET(world, &ref, Position));

    cairn_ref nothing = {0};
    assert_null(cairn_ref_get(world, &nothing));
    assert_null(cairn_ref_get_mutable(world, &nothing));
}

static void a_ref_to_a_pair_ends_with_the_target(void **state) {
    (void)state;
    cairn_entity ship = make("ship");
    cairn_entity port = make("port");
    must(CAIRN_SET(world, ship, (Position, port), {3, 4}));
    CAIRN_REF(Position) ref = CAIRN_REF_TO(world, ship, (Position, port));
    assert_true(CAIRN_REF_GET(world, &ref, Position)->y == 4);
    must(cairn_entity_delete(world, port));
    assert_null(CAIRN_REF_GET(world, &ref, Position));
}

static void a_ref_reads_an_inherited_value_but_does_not_write_it(void **state) {
    (void)state;
    must(cairn_add_pair(world, CAIRN_TYPE(world, Position), CAIRN_ON_INSTANTIATE, CAIRN_INHERIT));
    cairn_entity base = make_at("base", 1);
    cairn_entity ship = make("ship");
    must(cairn_add_pair(world, ship, CAIRN_IS_A, base));
    CAIRN_REF(Position) ref = CAIRN_REF_TO(world, ship, Position);
    assert_true(CAIRN_REF_GET(world, &ref, Position)->x == 1);
    must(CAIRN_ADD(world, base, Velocity));
    assert_ptr_equal(CAIRN_REF_GET(world, &ref, Position), CAIRN_GET(world, base, Position));
    assert_null(CAIRN_REF_GET_MUTABLE(world, &ref, Position));
}

static void a_write_through_a_ref_is_taken_back_with_its_transaction(void **state) {
    (void)state;
    CAIRN_REF(Position) ref = CAIRN_REF_TO(world, make_at("ship", 1), Position);
    CAIRN_REF_GET_MUTABLE(world, &ref, Position)->x = 2;
    must(cairn_world_begin(world));
    CAIRN_REF_GET_MUTABLE(world, &ref, Position)->x = 3;
    cairn_world_end(world, false);
    assert_true(CAIRN_REF_GET(world, &ref, Position)->x == 2);
}

static cairn_status strike_off(void *context, const cairn_entity *entities, size_t count,
                               bool values_only) {
    (void)values_only;
    cairn_entity *sought = context;
    for (size_t i = 0; i < count; i++) {
        *sought = cairn_entity_index(entities[i]) == cairn_entity_index(*sought) ? 0 : *sought;
    }
    return CAIRN_OK;
}

static bool has_changed(cairn_watch *watch, cairn_entity entity) {
    const cairn_host *host = cairn_world_host(world);
    cairn_error error;
    assert_ok(host->changes(host->world, watch, strike_off, &entity, &error), &error);
    return !entity;
}

static void each_write_through_a_ref_reaches_the_watches(void **state) {
    (void)state;
    cairn_entity ship = make_at("ship", 1);
    CAIRN_REF(Position) ref = CAIRN_REF_TO(world, ship, Position);
    const cairn_host *host = cairn_world_host(world);
    cairn_watch *watch = NULL;
    cairn_error error;
    assert_ok(host->watch(host->world, &watch, &error), &error);
    for (int round = 0; round < 3; round++) {
        assert_non_null(CAIRN_REF_GET(world, &ref, Position));
        assert_false(has_changed(watch, ship));
        CAIRN_REF_GET_MUTABLE(world, &ref, Position)->x++;
        assert_true(has_changed(watch, ship));
    }
    host->unwatch(host->world, watch);
}

/* ---- The debugger ---- */

static cairn_pin_report heard;
static uint64_t frame;

static void hear(void *context, const cairn_pin_report *report) {
    *(cairn_pin_report *)context = *report;
}

static uint64_t read_frame(void *context) {
    (void)context;
    return frame;
}

static cairn_pin *pin_y(cairn_entity entity) {
    must(cairn_debugger_start(world, &CAIRN_DESC(cairn_debugger_desc, .context = &heard,
                                                 .on_bad = hear, .clock = read_frame)));
    heard = (cairn_pin_report){0};
    cairn_pin *pin = NULL;
    must(cairn_pin_new(world, &CAIRN_GET(world, entity, Position)->y, &pin));
    assert_true(cairn_pin_check(pin, NULL));
    return pin;
}

/* The callback and a later question must agree. */
static cairn_pin_report expect(const cairn_pin *pin, cairn_pin_state state, const char *call) {
    cairn_pin_report report;
    assert_false(cairn_pin_check(pin, &report));
    assert_int_equal(report.state, state);
    assert_string_equal(report.call, call);
    assert_string_equal(report.text, heard.text);
    assert_int_equal(report.now.entity, heard.now.entity);
    return report;
}

static void a_pin_tells_that_its_entity_changed_table(void **state) {
    (void)state;
    cairn_entity ship = make_at("Ship", 1);
    cairn_entity tree = make_at("Tree", 2);
    cairn_pin *pin = pin_y(ship);
    frame = 12;
    must(cairn_add(world, ship, CAIRN_DISABLED));
    frame = 13;
    cairn_pin_report report = expect(pin, CAIRN_PIN_CHANGED_TABLE, "cairn_add");
    assert_true(report.pinned.entity == ship && report.pinned.offset == offsetof(Position, y));
    assert_true(report.now.entity == tree &&
                report.now.part.component == CAIRN_TYPE(world, Position));
    assert_string_equal(report.text, "The pointer to Ship's Position at byte 4 went bad in "
                                     "cairn_add at time 12: the entity changed table. It now "
                                     "points at Tree's Position at byte 4.");
}

static void a_pin_tells_that_a_neighbour_left(void **state) {
    (void)state;
    cairn_entity tree = make_at("Tree", 2);
    cairn_pin *pin = pin_y(make_at("Ship", 1));
    must(cairn_entity_delete(world, tree));
    cairn_pin_report report = expect(pin, CAIRN_PIN_NEIGHBOUR_LEFT, "cairn_entity_delete");
    assert_true(report.neighbour == tree && report.now.entity == 0);
    assert_non_null(strstr(report.text, "Tree left the table"));

    cairn_entity rock = make_at("Rock", 3);
    cairn_pin_check(pin, &report);
    assert_int_equal(report.now.entity, rock);
}

static void a_pin_tells_that_the_table_grew(void **state) {
    (void)state;
    cairn_entity ship = make_at("Ship", 1);
    cairn_pin *pin = pin_y(ship);
    fill_table_past_its_room(ship);
    cairn_pin_report report;
    assert_false(cairn_pin_check(pin, &report));
    assert_true(report.state == CAIRN_PIN_TABLE_GREW && heard.state == CAIRN_PIN_TABLE_GREW);
}

static void a_pin_tells_removal_from_deletion_in_any_storage(void **state) {
    const cairn_entity traits[] = {0, CAIRN_SPARSE, CAIRN_DONT_FRAGMENT};
    for (size_t i = 0; i < CAIRN_COUNT(traits); i++) {
        open_world(state);
        if (traits[i]) {
            must(cairn_add(world, CAIRN_TYPE(world, Position), traits[i]));
        }
        cairn_entity ship = make_at("Ship", 1);
        cairn_pin *pin = pin_y(ship);
        must(cairn_remove(world, ship, CAIRN_TYPE(world, Position)));
        expect(pin, CAIRN_PIN_REMOVED, "cairn_remove");

        must(CAIRN_ADD(world, ship, Position));
        pin = pin_y(ship);
        must(cairn_entity_clear(world, ship));
        expect(pin, CAIRN_PIN_REMOVED, "cairn_entity_clear");

        must(CAIRN_ADD(world, ship, Position));
        pin = pin_y(ship);
        must(cairn_entity_delete(world, ship));
        expect(pin, CAIRN_PIN_DELETED, "cairn_entity_delete");
        close_world(state);
    }
}

static void a_pin_tells_that_its_part_ceased_to_be_sparse(void **state) {
    (void)state;
    spare_calls(true);
    must(cairn_add(world, CAIRN_TYPE(world, Position), CAIRN_SPARSE));
    cairn_pin *pin = pin_y(make_at("Ship", 1));
    must(cairn_entity_clear(world, CAIRN_TYPE(world, Position)));
    assert_false(cairn_pin_check(pin, NULL));
    assert_int_equal(heard.state, CAIRN_PIN_STORAGE_CHANGED);
    spare_calls(false);
}

static void pins_in_one_value_are_freed_in_any_order(void **state) {
    (void)state;
    cairn_entity ship = make_at("Ship", 1);
    cairn_pin *pins[] = {pin_y(ship), pin_y(ship), pin_y(ship), pin_y(ship)};
    cairn_pin_free(pins[3]);
    cairn_pin_free(pins[1]);
    must(CAIRN_ADD(world, ship, Enemy));
    assert_false(cairn_pin_check(pins[0], NULL) || cairn_pin_check(pins[2], NULL));
    cairn_pin_free(pins[2]);
    cairn_pin_free(NULL);
    cairn_debugger_stop(world);
    cairn_debugger_stop(world);
}

static void only_a_pointer_into_a_value_can_be_pinned(void **state) {
    (void)state;
    const Position *position = CAIRN_GET(world, make_at("Ship", 1), Position);
    cairn_pin *pin = NULL;
    must_refuse(cairn_pin_new(world, position, &pin), CAIRN_ERROR_STATE, "is off");
    must(cairn_debugger_start(world, NULL));
    must_refuse(cairn_pin_new(world, NULL, &pin), CAIRN_ERROR_ARGUMENT, "in no value");
    must_refuse(cairn_pin_new(world, &pin, &pin), CAIRN_ERROR_ARGUMENT, "in no value");
    must_refuse(cairn_pin_new(world, position + 1, &pin), CAIRN_ERROR_ARGUMENT, "in no value");
}

static void the_debugger_survives_any_failed_allocation(void **state) {
    (void)state;
    const Position *position = CAIRN_GET(world, make_at("Ship", 1), Position);
    cairn_pin *pin = NULL;
    sweep turns = SWEEP_OF(&heap);
    while (!pin) {
        cairn_debugger_stop(world);
        sweep_arm(&turns);
        cairn_status status = cairn_debugger_start(world, NULL);
        status = status == CAIRN_OK ? cairn_pin_new(world, position, &pin) : status;
        assert_int_equal(sweep_judge(&turns, status, NULL), pin != NULL);
    }
    assert_true(turns.failures > 2);
}

/* ---- Both, under random changes ---- */

enum {
    CROWD = 24,
    PARTS = 4
};

typedef struct holder {
    cairn_ref ref;
    const void *pointer;
    cairn_pin *pin;
} holder;

static void change_at_random(uint64_t *seed, cairn_entity *entity, const cairn_entity *parts) {
    cairn_entity part = parts[random_below(seed, PARTS)];
    size_t choice = random_below(seed, 16);
    if (!cairn_entity_is_alive(world, *entity)) {
        *entity = make(NULL);
    } else if (choice == 0) {
        must(cairn_entity_delete(world, *entity));
    } else if (choice == 1) {
        must(cairn_entity_clear(world, *entity));
    } else if (choice == 2) {
        must(cairn_world_begin(world));
        must(cairn_entity_delete(world, *entity));
        cairn_world_end(world, false);
    } else {
        must((choice < 7 ? cairn_remove : cairn_add)(world, *entity, part));
    }
}

/* Returns whether the pin was good. A bad one may be right by luck, but never a good one wrong. */
static bool check_holder(holder *held) {
    const void *truth = cairn_get(world, held->ref.entity, held->ref.part.component);
    assert_ptr_equal(cairn_ref_get(world, &held->ref), truth);
    if (held->pin && cairn_pin_check(held->pin, NULL)) {
        assert_ptr_equal(held->pointer, truth);
        return true;
    }
    cairn_pin_report report;
    if (held->pin && !cairn_pin_check(held->pin, &report) && report.now.entity) {
        const uint8_t *found = cairn_get(world, report.now.entity, report.now.part.component);
        assert_ptr_equal(found + report.now.offset, held->pointer);
    }
    cairn_pin_free(held->pin);
    held->pin = NULL;
    held->pointer = truth;
    if (truth) {
        must(cairn_pin_new(world, truth, &held->pin));
    }
    return false;
}

static void refs_and_pins_agree_with_a_lookup_after_every_change(void **state) {
    (void)state;
    const cairn_entity parts[PARTS] = {CAIRN_TYPE(world, Position), CAIRN_TYPE(world, Patrol),
                                       CAIRN_TYPE(world, Velocity), CAIRN_TYPE(world, Engine)};
    must(cairn_add(world, parts[2], CAIRN_SPARSE));
    must(cairn_add(world, parts[3], CAIRN_DONT_FRAGMENT));
    must(cairn_debugger_start(world, NULL));
    cairn_entity entities[CROWD] = {0};
    holder holders[CROWD * PARTS] = {0};
    uint64_t seed = 3;
    size_t good_count = 0;
    for (int step = 0; step < 2000; step++) {
        change_at_random(&seed, &entities[random_below(&seed, CROWD)], parts);
        for (size_t i = 0; i < CAIRN_COUNT(holders); i++) {
            good_count += check_holder(&holders[i]);
            if (holders[i].ref.entity != entities[i / PARTS]) {
                holders[i].ref = cairn_ref_to(entities[i / PARTS], parts[i % PARTS]);
            }
        }
    }
    assert_true(good_count > 2000 * CROWD);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(a_ref_lasts_while_its_part_comes_and_goes),
        world_test(a_ref_to_a_pair_ends_with_the_target),
        world_test(a_ref_reads_an_inherited_value_but_does_not_write_it),
        world_test(a_write_through_a_ref_is_taken_back_with_its_transaction),
        world_test(each_write_through_a_ref_reaches_the_watches),
        world_test(a_pin_tells_that_its_entity_changed_table),
        world_test(a_pin_tells_that_a_neighbour_left),
        world_test(a_pin_tells_that_the_table_grew),
        cmocka_unit_test(a_pin_tells_removal_from_deletion_in_any_storage),
        world_test(a_pin_tells_that_its_part_ceased_to_be_sparse),
        world_test(pins_in_one_value_are_freed_in_any_order),
        world_test(only_a_pointer_into_a_value_can_be_pinned),
        world_test(the_debugger_survives_any_failed_allocation),
        world_test(refs_and_pins_agree_with_a_lookup_after_every_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
