/* Three ways for a pointer to a component to go bad, and two ways to be safe: a ref, and Sparse. */
#include "check.h"

#include <cairn/cairn.h>

CAIRN_STRUCT(Position, (f32, x), (f32, y));
CAIRN_STRUCT(Velocity, (f32, x), (f32, y));

typedef struct lesson {
    cairn_world *world;
    bool is_sparse;
    cairn_entity ship;
    cairn_entity tree;
} lesson;

static cairn_entity spawn(cairn_world *world, const char *name, float x) {
    cairn_entity entity = 0;
    cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .name = name);
    CHECK(cairn_entity_new(world, &desc, &entity) == CAIRN_OK);
    CHECK(CAIRN_SET(world, entity, Position, {x, 0}) == CAIRN_OK);
    return entity;
}

static cairn_pin *pin_position(cairn_world *world, cairn_entity entity) {
    cairn_pin *pin = NULL;
    CHECK(cairn_pin_new(world, CAIRN_ENSURE(world, entity, Position), &pin) == CAIRN_OK);
    return pin;
}

/* Prints what the debugger says, which must be `in_a_table` unless Position is Sparse. */
static cairn_pin_report ask(const lesson *at, cairn_pin *pin, cairn_pin_state in_a_table) {
    cairn_pin_report report;
    cairn_pin_check(pin, &report);
    printf("    %s\n", report.text);
    CHECK(report.state == (at->is_sparse ? CAIRN_PIN_GOOD : in_a_table));
    cairn_pin_free(pin);
    return report;
}

static void change_table(const lesson *at) {
    cairn_pin *to_ship = pin_position(at->world, at->ship);
    cairn_pin *to_tree = pin_position(at->world, at->tree);
    puts("  Ship gains Velocity, and Tree fills the row that it leaves.");
    CHECK(CAIRN_SET(at->world, at->ship, Velocity, {1, 0}) == CAIRN_OK);

    /* In a table, a write through the pointer to Ship's Position would now silently move Tree. */
    cairn_pin_report report = ask(at, to_ship, CAIRN_PIN_CHANGED_TABLE);
    CHECK(report.now.entity == (at->is_sparse ? at->ship : at->tree));
    ask(at, to_tree, CAIRN_PIN_NEIGHBOUR_LEFT);
}

static void grow_table(const lesson *at) {
    cairn_pin *to_ship = pin_position(at->world, at->ship);
    uint32_t room = cairn_entity_location(at->world, at->ship).row_capacity;
    for (int i = 0; i < 4; i++) {
        CHECK(CAIRN_ADD(at->world, spawn(at->world, NULL, 0), Velocity) == CAIRN_OK);
    }
    printf("  Four more arrive in Ship's table, whose room goes from %u to %u.\n", (unsigned)room,
           (unsigned)cairn_entity_location(at->world, at->ship).row_capacity);
    ask(at, to_ship, CAIRN_PIN_TABLE_GREW);
}

/* Not even a Sparse value outlives its entity. */
static void delete_ship(const lesson *at) {
    cairn_pin *pin = pin_position(at->world, at->ship);
    puts("  Ship is deleted.");
    CHECK(cairn_entity_delete(at->world, at->ship) == CAIRN_OK);
    cairn_pin_report report;
    if (!cairn_pin_check(pin, &report)) {
        printf("    %s\n", report.text);
    }
    CHECK(report.state == CAIRN_PIN_DELETED);
}

static void walk_through(bool is_sparse) {
    puts(is_sparse ? "With Position Sparse:" : "With Position in the tables:");
    cairn_world *world = NULL;
    CHECK(cairn_world_new(NULL, &world, NULL) == CAIRN_OK);
    CHECK(cairn_debugger_start(world, NULL) == CAIRN_OK);
    if (is_sparse) {
        CHECK(cairn_add(world, CAIRN_TYPE(world, Position), CAIRN_SPARSE) == CAIRN_OK);
    }
    cairn_entity ship = spawn(world, "Ship", 1);
    lesson at = {world, is_sparse, ship, spawn(world, "Tree", 10)};

    CAIRN_REF(Position) target = CAIRN_REF_TO(world, ship, Position);
    CAIRN_REF_GET_MUTABLE(world, &target, Position)->x = 2;
    change_table(&at);
    grow_table(&at);
    printf("  The ref has followed Ship: x is %g.\n", CAIRN_REF_GET(world, &target, Position)->x);
    CHECK(CAIRN_REF_GET(world, &target, Position)->x == 2);

    delete_ship(&at);
    CHECK(CAIRN_REF_GET(world, &target, Position) == NULL);
    puts("  The ref gives NULL.");
    cairn_world_free(world);
}

int main(void) {
    walk_through(false);
    walk_through(true);
    return EXIT_SUCCESS;
}
