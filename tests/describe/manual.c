/* The code of docs/world.md and docs/editor.md. It checks outcomes rather than statuses, to be
 * short on the page. */
#include "describe/fixture.h"

#include "cairn/cairn.h"

#include <stdlib.h>

CAIRN_TAG(Likes);
CAIRN_STRUCT(Owes, (i32, coins));
CAIRN_STRUCT(Gravity, (f32, pull));

static void entities(void **state) {
    (void)state;
    cairn_entity ship = 0;
    cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .name = "ship"), &ship);

    cairn_entity rocks[100];
    cairn_part parts[] = {{CAIRN_TYPE(world, Position), 0}};
    cairn_entity_new_many(world, 0, parts, 1, 100, rocks);

    cairn_entity_delete(world, rocks[0]);
    assert_int_equal(cairn_lookup(world, "ship"), ship);
    assert_false(cairn_entity_is_alive(world, rocks[0]));
    assert_true(CAIRN_HAS(world, rocks[99], Position));
}

static void parts(void **state) {
    (void)state;
    cairn_entity ship = make("ship");
    CAIRN_ADD(world, ship, Enemy);
    CAIRN_SET(world, ship, Position, {1, 2});
    const Position *position = CAIRN_GET(world, ship, Position);
    assert_true(position->y == 2);

    CAIRN_ENSURE(world, ship, Velocity)->x += 5;
    CAIRN_MODIFIED(world, ship, Velocity);
    CAIRN_SET_SINGLETON(world, Gravity, {9.8F});
    assert_true(CAIRN_HAS(world, ship, Enemy) && CAIRN_GET(world, ship, Velocity)->x == 5);
    assert_true(CAIRN_GET_SINGLETON(world, Gravity)->pull == 9.8F);
}

typedef struct Sound {
    float *samples;
} Sound;

static void free_sound(void *context, void *value) {
    (void)context;
    free(((Sound *)value)->samples);
}

static const cairn_hooks sound_hooks = {.destroy = free_sound};
CAIRN_DESCRIBE_AS(Sound, .kind = CAIRN_KIND_RUNTIME, .sync = CAIRN_SYNC_EPHEMERAL,
                  .hooks = &sound_hooks);

static void hooks(void **state) {
    (void)state;
    cairn_entity ship = make("ship");
    CAIRN_ENSURE(world, ship, Sound)->samples = calloc(8, sizeof(float));
    assert_int_not_equal(CAIRN_SET(world, ship, Sound, {NULL}), CAIRN_OK);
    assert_non_null(CAIRN_GET(world, ship, Sound)->samples);
}

static void pairs(void **state) {
    (void)state;
    cairn_entity alice = make("alice");
    cairn_entity bob = make("bob");
    cairn_add(world, CAIRN_TYPE(world, Likes), CAIRN_SYMMETRIC);
    CAIRN_ADD(world, alice, (Likes, bob));
    CAIRN_SET(world, alice, (Owes, bob), {.coins = 3});
    bool is_in_debt = CAIRN_HAS(world, alice, (Owes, CAIRN_WILDCARD));
    assert_true(is_in_debt && CAIRN_HAS(world, bob, (Likes, alice)));
}

static void hierarchy(void **state) {
    (void)state;
    cairn_entity ship = make("ship");
    cairn_entity gun = make("gun");
    cairn_entity_reparent(world, gun, ship);
    cairn_entity_rename(world, gun, "cannon");
    cairn_entity found = cairn_lookup(world, "ship.cannon");
    assert_int_equal(found, gun);
}

static void prefabs(void **state) {
    (void)state;
    cairn_entity frigate = make("Frigate");
    cairn_entity ship = make("ship");
    cairn_add(world, frigate, CAIRN_PREFAB);
    cairn_add_pair(world, CAIRN_TYPE(world, Owes), CAIRN_ON_INSTANTIATE, CAIRN_INHERIT);
    CAIRN_SET(world, frigate, Owes, {40});
    CAIRN_SET(world, frigate, Position, {1, 2});
    cairn_add_pair(world, ship, CAIRN_IS_A, frigate);
    assert_ptr_equal(CAIRN_GET(world, ship, Owes), CAIRN_GET(world, frigate, Owes));
    assert_true(CAIRN_GET_MUTABLE(world, ship, Position)->y == 2);
}

static void note_height(void *context, cairn_world *where, const cairn_event *event) {
    (void)where;
    *(float *)context = ((const Position *)event->value)->y;
}

static void observers(void **state) {
    (void)state;
    float height = 0;
    cairn_observer_desc desc =
        CAIRN_DESC(cairn_observer_desc, .part = {CAIRN_TYPE(world, Position), 0},
                   .events = CAIRN_EVENT_SET, .callback = note_height, .context = &height);
    cairn_observe(world, &desc, NULL);
    CAIRN_SET(world, make("ship"), Position, {1, 2});
    assert_true(height == 2);
}

static void editing(void **state) {
    (void)state;
    cairn_entity position = CAIRN_TYPE(world, Position);
    cairn_entity lamp = make("lamp");
    const cairn_host *host = cairn_world_host(world);
    cairn_registry *registry = NULL;
    cairn_bus *bus = NULL;
    cairn_undo_stack *history = NULL;
    cairn_registry_new(host, &registry, NULL);
    cairn_registry_add(registry, &CAIRN_DESC(cairn_component_desc, .component = position), NULL);
    cairn_bus_new(host, registry, &bus, NULL);
    cairn_undo_new(bus, NULL, &history, NULL);

    cairn_registry_construct(registry, lamp, "Position", NULL);
    cairn_bus_begin_group(bus, "Drag", NULL);
    CAIRN_SET(world, lamp, Position, {1, 0});
    CAIRN_SET(world, lamp, Position, {2, 0});
    cairn_bus_end_group(bus, NULL);
    cairn_undo(history, NULL);
    assert_true(CAIRN_GET(world, lamp, Position)->x == 0);
    assert_string_equal(cairn_redo_label(history, 0), "Drag");
    cairn_undo_free(history);
    cairn_bus_free(bus);
    cairn_registry_free(registry);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(entities),  world_test(parts),   world_test(hooks),     world_test(pairs),
        world_test(hierarchy), world_test(prefabs), world_test(observers), world_test(editing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
