/* A first world: components, entities, values and handles. */
#include "check.h"

#include <cairn/cairn.h>

#include <inttypes.h>

/* Each line declares a struct and tells Cairn what is in it. */
CAIRN_STRUCT(Position, (f32, x), (f32, y), (f32, z));
CAIRN_STRUCT(Health, (i32, points));

/* Entities are rows and components are columns. A component is an entity too. */
static void show_components(cairn_world *world) {
    cairn_entity position = CAIRN_TYPE(world, Position);
    cairn_entity health = CAIRN_TYPE(world, Health);
    printf("Position is entity %" PRIu64 ", and Health is %" PRIu64 "\n", position, health);
    CHECK(position && health && position != health);
}

static cairn_entity make_entities(cairn_world *world) {
    cairn_entity ship = 0;
    CHECK(cairn_entity_new(world, NULL, &ship) == CAIRN_OK);

    cairn_entity answer = 0;
    cairn_entity_desc chosen = CAIRN_DESC(cairn_entity_desc, .handle = 42);
    CHECK(cairn_entity_new(world, &chosen, &answer) == CAIRN_OK);
    CHECK(answer == 42);
    return ship;
}

/* A set adds the component or updates it. A value of another type would not compile. */
static void set_and_get(cairn_world *world, cairn_entity ship) {
    CHECK(CAIRN_SET(world, ship, Position, {10, 20, 30}) == CAIRN_OK);
    CHECK(CAIRN_SET(world, ship, Health, {100}) == CAIRN_OK);

    Position moved = {40, 50, 60};
    CHECK(CAIRN_SET(world, ship, Position, moved) == CAIRN_OK);
    CHECK(CAIRN_SET(world, ship, Health, {.points = 50}) == CAIRN_OK);

    const Position *position = CAIRN_GET(world, ship, Position);
    const Health *health = CAIRN_GET(world, ship, Health);
    CHECK(position && health);
    printf("The ship is at %g, %g, %g with %" PRId32 " health\n", position->x, position->y,
           position->z, health->points);
    CHECK(position->z == 60 && health->points == 50);
}

/* A get gives NULL for what is absent, and removing that does nothing. */
static void remove_health(cairn_world *world, cairn_entity ship) {
    CHECK(CAIRN_REMOVE(world, ship, Health) == CAIRN_OK);
    CHECK(CAIRN_REMOVE(world, ship, Health) == CAIRN_OK);
    CHECK(CAIRN_GET(world, ship, Health) == NULL);
    CHECK(CAIRN_GET(world, ship, Position) != NULL);
}

static void show_row(const cairn_world *world, cairn_entity ship) {
    cairn_location location = cairn_entity_location(world, ship);
    printf("It is in row %" PRIu32 " of table %" PRIu64 "\n", location.row, location.table);
    CHECK(location.row == 0 && location.row_count == 1);
}

/* A handle is an index and a generation, so a stale one never reaches the index's next entity. */
static void recycle(cairn_world *world, cairn_entity ship) {
    CHECK(cairn_entity_delete(world, ship) == CAIRN_OK);
    cairn_entity heir = 0;
    CHECK(cairn_entity_new(world, NULL, &heir) == CAIRN_OK);
    printf("Index %" PRIu32 " went from generation %" PRIu32 " to %" PRIu32 "\n",
           cairn_entity_index(heir), cairn_entity_generation(ship), cairn_entity_generation(heir));
    CHECK(cairn_entity_index(heir) == cairn_entity_index(ship));
    CHECK(cairn_entity_generation(heir) == cairn_entity_generation(ship) + 1);

    CHECK(!cairn_entity_is_alive(world, ship));
    CHECK(CAIRN_SET(world, ship, Health, {1}) == CAIRN_ERROR_ARGUMENT);
    printf("Using the old handle fails: %s\n", cairn_world_error(world)->message);
}

int main(void) {
    cairn_world *world = NULL;
    CHECK(cairn_world_new(NULL, &world, NULL) == CAIRN_OK);

    show_components(world);
    cairn_entity ship = make_entities(world);
    set_and_get(world, ship);
    remove_health(world, ship);
    show_row(world, ship);
    recycle(world, ship);

    cairn_world_free(world);
    return EXIT_SUCCESS;
}
