/* The application, as it would be without Cairn: boats that sail, and carry others. */
#ifndef HARBOUR_HPP
#define HARBOUR_HPP

#include <flecs.h>

#include <string>
#include <vector>

/* From the parent, if there is one. */
struct Position {
    float x;
    float y;
};

struct Velocity {
    float x;
    float y;
};

struct Cargo {
    std::vector<std::string> crates;
};

/* Where it is drawn, which a system works out in each frame. */
struct OnScreen {
    float x;
    float y;
};

/* Returns the system that is to run only in play. */
inline flecs::system add_systems(flecs::world &world) {
    world.component<Position>().add(flecs::With, world.component<OnScreen>());

    flecs::system sail = world.system<Position, const Velocity>("Sail").each(
        [](flecs::iter &it, size_t /*row*/, Position &position, const Velocity &velocity) {
            position.x += velocity.x * it.delta_time();
            position.y += velocity.y * it.delta_time();
        });

    world.system<OnScreen, const Position, const OnScreen *>("Project")
        .term_at(2)
        .parent()
        .cascade()
        .each([](OnScreen &place, const Position &position, const OnScreen *above) {
            place = {position.x + (above ? above->x : 0), position.y + (above ? above->y : 0)};
        });
    return sail;
}

#endif
