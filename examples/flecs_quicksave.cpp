/* Quick-save, quick-load and undo in a running flecs::world. */
#include "check.h"

#include <cairn/flecs.hpp>
#include <cairn/snapshot.h>
#include <cairn/undo.h>

struct Position {
    float x;
};

enum class Stance {
    Peaceful,
    Hostile
};

struct Captain {
    std::string name;
    Stance stance;
    std::vector<std::string> cargo;
    std::optional<int32_t> bounty;
};

namespace {

cairn_error error;

void must(cairn_status status) {
    char text[CAIRN_ERROR_TEXT_SIZE];
    if (status != CAIRN_OK) {
        fprintf(stderr, "%s\n", cairn_error_format(&error, text, sizeof text));
        exit(EXIT_FAILURE);
    }
}

void quick_save(const cairn_host *host, cairn_buffer &slot) {
    slot.size = 0;
    must(cairn_save(host, nullptr, &slot, nullptr, &error));
}

void quick_load(const cairn_host *host, const cairn_buffer &slot) {
    auto in_place = CAIRN_DEFAULTS(cairn_restore_desc);
    in_place.mode = CAIRN_RESTORE_IN_PLACE;
    cairn_snapshot *saved = nullptr;
    must(cairn_snapshot_open({slot.data, slot.size}, nullptr, &saved, &error));
    must(cairn_restore(host, saved, &in_place, &error));
    cairn_snapshot_free(saved);
}

void print_finding(void * /*context*/, const cairn_flecs_finding *finding) {
    puts(finding->text);
}

} // namespace

int main() {
    flecs::world world;
    world.system<Position>().each([](Position &position) { position.x += 1; });

    cairn::reflect<Position>(world).member(&Position::x, "x");
    cairn::reflect<Captain>(world)
        .member(&Captain::name, "name")
        .member(&Captain::stance, "stance")
        .member(&Captain::cargo, "cargo")
        .member(&Captain::bounty, "bounty");

    flecs::entity ship =
        world.entity().set(Position{0}).set(Captain{"Ann", Stance::Peaceful, {"tea"}, {}});

    const cairn_host *host = nullptr;
    must(cairn_flecs_attach(world, nullptr, &host, &error));
    must(cairn_flecs_audit(world, nullptr, print_finding, nullptr, &error));

    /* Positions are saved, but are in no undo step, so undo takes back only what the player did. */
    must(cairn_flecs_set_rules(world, world.id<Position>(), nullptr, CAIRN_MERGE_UNSTATED,
                               CAIRN_SYNC_LATEST_ONLY, &error));
    cairn_registry *registry = nullptr;
    cairn_bus *bus = nullptr;
    cairn_undo_stack *steps = nullptr;
    must(cairn_registry_new(host, &registry, &error));
    must(cairn_bus_new(registry, &bus, &error));
    must(cairn_undo_new(bus, nullptr, &steps, &error));

    cairn_buffer slot{};
    world.progress();
    quick_save(host, slot);
    ship.get_mut<Captain>().cargo.emplace_back("powder");
    world.progress();

    must(cairn_undo(steps, &error));
    CHECK(ship.get<Captain>().cargo.size() == 1 && ship.get<Position>().x == 2);

    ship.get_mut<Captain>().bounty = 500;
    quick_load(host, slot);
    CHECK(!ship.get<Captain>().bounty && ship.get<Position>().x == 1);

    cairn_buffer_free(&slot);
    cairn_undo_free(steps);
    cairn_bus_free(bus);
    cairn_registry_free(registry);
    return 0;
}
