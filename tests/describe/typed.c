/* The macros of cairn/typed.h, against the functions that they stand for. */
#include "describe/fixture.h"

#include "cairn/script.h"
#include "ecs/authoring.h"

CAIRN_STRUCT(Docked, (i32, berth));

typedef float Fuel;
CAIRN_DESCRIBE_AS(Fuel, .kind = CAIRN_KIND_F32);

static void a_value_is_set_from_braces_or_an_expression(void **state) {
    (void)state;
    cairn_entity ship = make("ship");
    assert_null(CAIRN_GET(world, ship, Position));
    assert_false(CAIRN_HAS(world, ship, Position));
    assert_int_equal(cairn_lookup(world, "Position"), 0);

    must(CAIRN_SET(world, ship, Position, {1, 2}));
    const Position *position = cairn_get(world, ship, cairn_lookup(world, "Position"));
    assert_true(position->x == 1 && position->y == 2);

    const Position others[] = {{3, 4}, {5, 6}};
    const Position *next = others;
    must(CAIRN_SET(world, ship, Position, *next++));
    assert_ptr_equal(next, others + 1);
    assert_true(CAIRN_GET(world, ship, Position)->y == 4);

    must(CAIRN_SET(world, ship, Colour, Colour_Blue));
    assert_int_equal(*CAIRN_GET(world, ship, Colour), 6);
    must(CAIRN_SET(world, ship, Fuel, 100));
    assert_true(*CAIRN_GET(world, ship, Fuel) == 100);
}

static void values_are_ensured_written_and_removed(void **state) {
    (void)state;
    cairn_entity ship = make("ship");
    assert_null(CAIRN_GET_MUTABLE(world, ship, Position));
    CAIRN_ENSURE(world, ship, Position)->x = 1;
    CAIRN_GET_MUTABLE(world, ship, Position)->x += 2;
    must(CAIRN_MODIFIED(world, ship, Position));
    assert_true(CAIRN_GET(world, ship, Position)->x == 3);

    must(CAIRN_REMOVE(world, ship, Position));
    must(CAIRN_REMOVE(world, ship, Position));
    assert_false(CAIRN_HAS(world, ship, Position));
}

static void tags_and_pairs_use_the_same_macros(void **state) {
    (void)state;
    cairn_entity ship = make("ship");
    cairn_entity harbour = make("harbour");
    must(CAIRN_ADD(world, ship, Enemy));
    must(CAIRN_ADD(world, ship, (Enemy, harbour)));
    cairn_entity enemy = cairn_lookup(world, "Enemy");
    assert_true(cairn_has(world, ship, enemy) && cairn_has_pair(world, ship, enemy, harbour));
    assert_null(cairn_type_layout(world, enemy));

    must(CAIRN_SET(world, ship, (Docked, harbour), {.berth = 4}));
    assert_false(CAIRN_HAS(world, ship, Docked));
    assert_true(CAIRN_HAS(world, ship, (Docked, CAIRN_WILDCARD)));
    assert_int_equal(CAIRN_GET(world, ship, (Docked, harbour))->berth, 4);
    must(CAIRN_REMOVE(world, ship, (Docked, harbour)));
    assert_null(CAIRN_GET(world, ship, (Docked, harbour)));
}

static void a_tag_finds_the_entity_that_a_script_made(void **state) {
    (void)state;
    cairn_error error;
    cairn_script_desc script = CAIRN_DESC(cairn_script_desc, .code = "Enemy {}\nship { Enemy }");
    assert_ok(cairn_script_run(world, &script, &error), &error);
    assert_true(CAIRN_HAS(world, cairn_lookup(world, "ship"), Enemy));
}

static void a_tag_that_is_deleted_or_taken_back_is_made_again(void **state) {
    (void)state;
    must(cairn_world_begin(world));
    cairn_entity handle = CAIRN_TYPE(world, Enemy);
    cairn_world_end(world, false);
    assert_int_equal(make("ship"), handle);
    assert_int_equal(cairn_type_find(world, CAIRN_LAYOUT(Enemy)), 0);

    must(cairn_entity_delete(world, CAIRN_TYPE(world, Enemy)));
    assert_string_equal(cairn_entity_name(world, CAIRN_TYPE(world, Enemy)), "Enemy");
}

static void a_singleton_is_the_value_on_its_type(void **state) {
    (void)state;
    assert_null(CAIRN_GET_SINGLETON(world, Docked));
    must(CAIRN_SET_SINGLETON(world, Docked, {9}));
    cairn_entity type = CAIRN_TYPE(world, Docked);
    assert_ptr_equal(CAIRN_GET_SINGLETON(world, Docked), cairn_get(world, type, type));
    assert_int_equal(CAIRN_GET_SINGLETON(world, Docked)->berth, 9);
}

static void a_type_serves_worlds_in_which_its_handle_differs(void **state) {
    (void)state;
    cairn_world *other = new_world();
    type_in(other, CAIRN_LAYOUT(Patrol));
    must(CAIRN_SET_SINGLETON(other, Velocity, {1, 1}));
    must(CAIRN_SET_SINGLETON(world, Velocity, {2, 2}));
    assert_int_not_equal(CAIRN_TYPE(world, Velocity), CAIRN_TYPE(other, Velocity));
    assert_true(CAIRN_GET_SINGLETON(other, Velocity)->x == 1);
    cairn_world_free(other);
    assert_true(CAIRN_GET_SINGLETON(world, Velocity)->x == 2);
}

static void a_type_that_differs_from_the_worlds_is_refused(void **state) {
    (void)state;
    cairn_error error;
    cairn_script_desc script = CAIRN_DESC(
        cairn_script_desc, .code = "struct Position(y: i32, x: i32)\nship { Position: {1, 2} }");
    assert_ok(cairn_script_run(world, &script, &error), &error);
    cairn_entity ship = cairn_lookup(world, "ship");
    must_refuse(CAIRN_SET(world, ship, Position, {1, 2}), CAIRN_ERROR_LAYOUT, "Position");
    assert_null(CAIRN_GET(world, ship, Position));
    assert_null(CAIRN_ENSURE(world, ship, Position));
}

static void a_query_changes_structure_through_a_stage(void **state) {
    (void)state;
    cairn_entity ship = make("ship");
    must(CAIRN_SET(world, ship, Position, {1, 2}));
    must(CAIRN_SET(world, ship, Velocity, {10, 20}));
    type_in(world, CAIRN_LAYOUT(Docked));
    type_in(world, CAIRN_LAYOUT(Enemy));
    cairn_stage *stage = NULL;
    must(cairn_stage_new(world, &stage));

    cairn_query_desc moving =
        CAIRN_DESC(cairn_query_desc,
                   .terms = {{.component = CAIRN_TYPE(world, Position), .flags = CAIRN_TERM_WRITE},
                             {.component = CAIRN_TYPE(world, Velocity)}});
    CAIRN_EACH(it, cairn_query_once(world, &moving)) {
        Position *position = CAIRN_FIELD_MUTABLE(&it, 0, Position);
        const Velocity *velocity = CAIRN_FIELD(&it, 1, Velocity);
        for (size_t i = 0; i < it.count; i++) {
            position[i].x += velocity[i].x;
            CAIRN_REMOVE(stage, it.entities[i], Velocity);
            CAIRN_SET(stage, it.entities[i], Docked, {.berth = 4});
            CAIRN_ADD(stage, it.entities[i], Enemy);
        }
    }
    assert_false(CAIRN_HAS(world, ship, Docked));
    must(cairn_stage_merge(stage));
    cairn_stage_free(stage);

    assert_true(CAIRN_GET(world, ship, Position)->x == 11);
    assert_int_equal(CAIRN_GET(world, ship, Docked)->berth, 4);
    assert_true(CAIRN_HAS(world, ship, Enemy) && !CAIRN_HAS(world, ship, Velocity));
}

static void a_stage_fails_on_a_type_that_its_world_lacks(void **state) {
    (void)state;
    cairn_stage *stage = NULL;
    must(cairn_stage_new(world, &stage));
    CAIRN_SET(stage, make("ship"), Docked, {4});
    assert_int_equal(cairn_stage_merge(stage), CAIRN_ERROR_ARGUMENT);
    cairn_stage_free(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(a_value_is_set_from_braces_or_an_expression),
        world_test(values_are_ensured_written_and_removed),
        world_test(tags_and_pairs_use_the_same_macros),
        world_test(a_tag_finds_the_entity_that_a_script_made),
        world_test(a_tag_that_is_deleted_or_taken_back_is_made_again),
        world_test(a_singleton_is_the_value_on_its_type),
        world_test(a_type_serves_worlds_in_which_its_handle_differs),
        world_test(a_type_that_differs_from_the_worlds_is_refused),
        world_test(a_query_changes_structure_through_a_stage),
        world_test(a_stage_fails_on_a_type_that_its_world_lacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
