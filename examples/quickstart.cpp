/* A first world in C++: plain structs, a class with a destructor, and a query. */
#include "check.h"

#include <cairn/cairn.h>

#include <memory>
#include <vector>

CAIRN_STRUCT(Position, (f32, x), (f32, y));
CAIRN_STRUCT(Velocity, (f32, x), (f32, y));

/* The world runs its constructors and its destructor. Only `limit` is saved. */
struct Trail {
    uint32_t limit = 8;
    std::vector<Position> points;
};
CAIRN_DESCRIBE_STRUCT(Trail, (u32, limit));

static void move_all(cairn_world *world) {
    cairn_query_desc moving = CAIRN_DEFAULTS(cairn_query_desc);
    moving.terms[0] = {CAIRN_TYPE(world, Position), 0, 0, CAIRN_TERM_WRITE};
    moving.terms[1] = {CAIRN_TYPE(world, Trail), 0, 0, CAIRN_TERM_WRITE};
    moving.terms[2].component = CAIRN_TYPE(world, Velocity);
    CAIRN_EACH(it, cairn_query_once(world, &moving)) {
        Position *position = CAIRN_FIELD_MUTABLE(&it, 0, Position);
        Trail *trail = CAIRN_FIELD_MUTABLE(&it, 1, Trail);
        const Velocity *velocity = CAIRN_FIELD(&it, 2, Velocity);
        for (size_t i = 0; i < it.count; i++) {
            if (trail[i].points.size() < trail[i].limit) {
                trail[i].points.push_back(position[i]);
            }
            position[i].x += velocity[i].x;
            position[i].y += velocity[i].y;
        }
    }
}

int main() {
    cairn_world *world = nullptr;
    CHECK(cairn_world_new(nullptr, &world, nullptr) == CAIRN_OK);
    std::unique_ptr<cairn_world, void (*)(cairn_world *)> owner(world, cairn_world_free);

    cairn_entity ship = 0;
    CHECK(cairn_entity_new(world, nullptr, &ship) == CAIRN_OK);
    CHECK(CAIRN_SET(world, ship, Position, {10, 20}) == CAIRN_OK);
    CHECK(CAIRN_SET(world, ship, Velocity, {1, 2}) == CAIRN_OK);
    CHECK(CAIRN_ADD(world, ship, Trail) == CAIRN_OK);

    for (int frame = 0; frame < 10; frame++) {
        move_all(world);
    }
    const Position *position = CAIRN_GET(world, ship, Position);
    printf("The ship is at %g, %g\n", position->x, position->y);
    CHECK(position->x == 20 && position->y == 40);
    CHECK(CAIRN_GET(world, ship, Trail)->points.size() == 8);
    return EXIT_SUCCESS;
}
