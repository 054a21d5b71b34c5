/* C++ types in a flecs::world: saved, tracked and rolled back. */
#include "cairn/flecs.hpp"
#include "cairn/rollback.h"
#include "cairn/script.h"
#include "cairn/tracker.h"

#include <cstring>

extern "C" {
#include "fixture.h"
}

enum class Rank : uint8_t {
    Cadet,
    Captain = 5
};

struct Point {
    int32_t x;
    int32_t y;
};

struct Named {
    std::string name;
};

struct Crew : Named {
    Rank rank = Rank::Cadet;
    std::optional<std::string> motto;
    std::optional<Point> home;
    std::vector<std::vector<std::string>> log;
    std::array<Point, 2> bounds{};
    int16_t ages[2] = {};
    flecs::entity ship;
    flecs::entity_t rival = 0;
};

struct Trail {
    std::vector<Point> points;
};

struct Burning {};

namespace town {

struct Rent {
    int32_t coins;
};

struct Landlord {};

struct House {
    struct Door {};
};

struct housing {
    explicit housing(flecs::world &world) {
        world.module<housing>();
        cairn::reflect<Rent>(world).member(&Rent::coins, "coins");
        world.component<Landlord>().add(flecs::Exclusive);
        world.system<Rent>("Raise").each([](Rent &rent) { rent.coins++; });
    }
};

struct weather {
    explicit weather(flecs::world &world) {
        world.module<weather>();
    }

    int32_t wind = 0;
};

} // namespace town

namespace {

const cairn_host *prepare(flecs::world &world, uint64_t id_seed = 0) {
    cairn::reflect<Point>(world).member(&Point::x, "x").member(&Point::y, "y");
    cairn::reflect<Trail>(world).member(&Trail::points, "points");
    cairn::reflect<Crew>(world)
        .member(&Crew::name, "name")
        .member(&Crew::rank, "rank")
        .member(&Crew::motto, "motto")
        .member(&Crew::home, "home")
        .member(&Crew::log, "log")
        .member(&Crew::bounds, "bounds")
        .member(&Crew::ages, "ages")
        .member(&Crew::ship, "ship")
        .reference(&Crew::rival, "rival");
    world.component<Burning>();
    auto desc = CAIRN_DEFAULTS(cairn_flecs_desc);
    desc.id_seed = id_seed;
    const cairn_host *host = nullptr;
    ok(cairn_flecs_attach(world, &desc, &host, &last_error));
    return host;
}

void standard_members_come_back(void ** /*state*/) {
    flecs::world from;
    flecs::world to;
    prepare(from);
    prepare(to);
    Crew crew;
    crew.name = "Ann, whose name is too long for a small string";
    crew.rank = Rank::Captain;
    crew.motto = "";
    crew.log = {{"a", "b"}, {}};
    crew.bounds[1] = {3, 4};
    crew.ages[1] = 40;
    crew.ship = from.entity("ship");
    crew.rival = from.entity("bob");
    from.entity("ann").set(crew);
    Crew other;
    other.home = Point{1, 2};
    other.log = {{"x"}, {"y"}, {"z"}};
    to.entity("ann").set(other);
    assert_travels(from, to);

    const Crew &got = to.lookup("ann").get<Crew>();
    assert_true(got.name == crew.name && got.rank == crew.rank && got.log == crew.log);
    assert_true(got.motto == std::string() && !got.home);
    assert_true(got.bounds[1].y == 4 && got.ages[1] == 40);
    assert_string_equal(got.ship.name().c_str(), "ship");
    assert_int_equal(got.rival, to.lookup("bob").id());
}

void the_script_of_types_has_no_name_of_the_compilers(void ** /*state*/) {
    flecs::world world;
    prepare(world);
    cairn_buffer script{};
    ok(cairn_flecs_write_types(world, &script, &last_error));
    std::string text(reinterpret_cast<const char *>(script.data));
    cairn_buffer_free(&script);
    assert_true(text.find("Captain") != std::string::npos);
    assert_true(text.find("Burning") != std::string::npos);
    assert_true(text.find("option") != std::string::npos);
    assert_true(text.find("std") == std::string::npos);
}

void a_scene_of_a_modules_types_has_one_root_with_and_without_the_program(void ** /*state*/) {
    const char *scene = "using town.housing\nann { Rent: {3}; (Landlord, ann); Burning }";
    flecs::world world;
    world.import <town::housing>();
    const cairn_host *host = prepare(world);
    cairn_buffer types{};
    ok(cairn_flecs_write_types(world, &types, &last_error));
    assert_int_equal(ecs_script_run(world, "scene", scene, nullptr), 0);

    cairn_world *tool = nullptr;
    auto script = CAIRN_DEFAULTS(cairn_script_desc);
    ok(cairn_world_new(nullptr, &tool, &last_error));
    script.code = reinterpret_cast<const char *>(types.data);
    ok(cairn_script_run(tool, &script, &last_error));
    assert_int_equal(cairn_world_end_prelude(tool), CAIRN_OK);
    script.code = scene;
    ok(cairn_script_run(tool, &script, &last_error));
    assert_root(host, root_of(cairn_world_host(tool)));
    cairn_world_free(tool);
    cairn_buffer_free(&types);
}

void typed_prefabs_slots_and_enum_states_come_back(void ** /*state*/) {
    flecs::world from;
    flecs::world to;
    for (flecs::world *world : {&from, &to}) {
        world->import <town::housing>();
        world->component<town::House>();
        prepare(*world);
    }
    from.prefab<town::House>().set(town::Rent{5});
    from.prefab<town::House::Door>().slot_of<town::House>().set(Point{1, 2});
    from.entity("home").is_a<town::House>().add(Rank::Captain);
    assert_travels(from, to);
    to.progress();
    flecs::entity home = to.lookup("home");
    assert_true(home.has(Rank::Captain) && home.get<town::Rent>().coins == 6);
    assert_int_equal(home.target<town::House::Door>().get<Point>().y, 2);
    flecs::entity next = to.entity().is_a<town::House>();
    assert_true(next.target<town::House::Door>().parent() == next);
}

void enum_singletons_and_the_parts_of_a_module_come_back(void ** /*state*/) {
    flecs::world from;
    flecs::world to;
    for (flecs::world *world : {&from, &to}) {
        world->import <town::housing>();
        prepare(*world);
    }
    cairn_buffer empty = save_of(flecs_host(to));
    flecs::entity module = to.entity<town::housing>();
    from.add(Rank::Captain);
    from.entity<town::housing>().set(Point{1, 2});
    assert_travels(from, to);
    assert_true(to.has(Rank::Captain));
    assert_int_equal(module.get<Point>().y, 2);

    load_into(flecs_host(to), &empty, CAIRN_RESTORE_IN_PLACE);
    assert_false(to.has(Rank::Captain) || module.has<Point>());
    assert_true(module.has(flecs::Module));
    cairn_buffer_free(&empty);
}

void the_audit_lists_a_modules_own_members(void ** /*state*/) {
    flecs::world world;
    world.import <town::housing>();
    world.import <town::weather>();
    prepare(world);
    std::string found;
    auto note = [](void *text, const cairn_flecs_finding *finding) {
        *static_cast<std::string *>(text) += finding->text;
    };
    ok(cairn_flecs_audit(world, nullptr, note, &found, &last_error));
    assert_string_equal(
        found.c_str(),
        "town.weather: the module's own members are not described, so they are not saved");
}

void a_string_with_a_nul_in_it_is_refused(void ** /*state*/) {
    flecs::world world;
    const cairn_host *host = prepare(world);
    world.entity("ann").ensure<Crew>().name.assign("a\0b", 3);
    cairn_cid root;
    refused(cairn_root(host, nullptr, nullptr, &root, &last_error), CAIRN_ERROR_LAYOUT, "name");
}

void a_tracker_sees_a_write_inside_a_vector(void ** /*state*/) {
    flecs::world world;
    const cairn_host *host = prepare(world);
    flecs::entity snail = world.entity().set(Trail{{{1, 2}, {3, 4}}});
    cairn_tracker *tracker = nullptr;
    cairn_cid before;
    cairn_cid after;
    ok(cairn_tracker_new(host, nullptr, &tracker, &last_error));
    ok(cairn_tracker_root(tracker, nullptr, &before, &last_error));
    snail.get_mut<Trail>().points[1].y = 5;
    ok(cairn_tracker_root(tracker, nullptr, &after, &last_error));
    assert_root(host, after);
    assert_false(has_root(host, before));
    cairn_tracker_free(tracker);
}

/* ---- Two peers ---- */

constexpr uint64_t frame_count = 60;

/* What a player presses in a frame. */
uint64_t input_of(size_t player, uint64_t frame) {
    uint64_t seed = (frame / 2 * 2) + player;
    return random_below(&seed, 4);
}

class peer {
  public:
    peer() : host_(prepare(world_, 7)) {
        ok(cairn_rollback_new(host_, nullptr, &ring_, &last_error));
        world_.system<Point, Trail>().each([](flecs::entity shot, Point &at, Trail &trail) {
            trail.points.push_back(at);
            at.y += shot.has<Burning>() ? 3 : 1;
            if (trail.points.size() == 3 && at.x % 2 == 0) {
                shot.add<Burning>();
                shot.world().entity().child_of(shot).set(at);
            } else if (at.y > 9) {
                shot.destruct();
            }
        });
    }
    peer(const peer &) = delete;
    peer &operator=(const peer &) = delete;
    ~peer() {
        cairn_rollback_free(ring_);
    }

    /* Runs to the end of `now`, knowing the other player's inputs before `known`. */
    void catch_up(size_t player, uint64_t known, uint64_t now) {
        if (now != 0) {
            ok(cairn_rollback_rewind(ring_, confirmed_, &last_error));
        }
        for (uint64_t frame = confirmed_; frame <= now; frame++) {
            std::array<uint64_t, 2> inputs = {input_of(0, frame), input_of(1, frame)};
            inputs[1 - player] = frame < known ? inputs[1 - player] : 1;
            step(frame, inputs);
        }
        confirmed_ = known;
    }

    void step(uint64_t frame, const std::array<uint64_t, 2> &inputs) {
        ok(cairn_rollback_checkpoint(ring_, frame, &last_error));
        for (size_t player = 0; player < 2; player++) {
            for (uint64_t shot = 0; shot < inputs[player]; shot++) {
                world_.entity().set(Point{static_cast<int32_t>(player + shot), 0}).add<Trail>();
            }
        }
        world_.progress(1);
    }

    cairn_cid root_at(uint64_t frame) {
        cairn_cid root;
        ok(cairn_rollback_root(ring_, frame, nullptr, &root, &last_error));
        return root;
    }

    const cairn_host *host() const {
        return host_;
    }

    int count() const {
        return world_.count<Trail>();
    }

  private:
    flecs::world world_;
    const cairn_host *host_;
    cairn_rollback *ring_ = nullptr;
    uint64_t confirmed_ = 0;
};

/* Each agrees with a third world that never guesses. */
void two_peers_with_late_inputs_agree(void ** /*state*/) {
    std::array<peer, 2> peers;
    peer truth;
    std::vector<cairn_cid> roots;
    size_t wrong_guesses = 0;
    for (uint64_t now = 0; now < frame_count; now++) {
        roots.push_back(root_of(truth.host()));
        truth.step(now, {input_of(0, now), input_of(1, now)});
        for (size_t player = 0; player < 2; player++) {
            uint64_t delay = 2 + (3 * player);
            uint64_t known = now > delay ? now - delay : 0;
            peers[player].catch_up(player, known, now);
            cairn_cid root = peers[player].root_at(known);
            assert_memory_equal(&root, &roots[known], sizeof root);
            root = peers[player].root_at(now);
            wrong_guesses += std::memcmp(&root, &roots[now], sizeof root) != 0 ? 1 : 0;
        }
    }
    assert_true(wrong_guesses > frame_count);
    assert_in_range(truth.count(), 5, 60);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(standard_members_come_back),
        cmocka_unit_test(the_script_of_types_has_no_name_of_the_compilers),
        cmocka_unit_test(a_scene_of_a_modules_types_has_one_root_with_and_without_the_program),
        cmocka_unit_test(typed_prefabs_slots_and_enum_states_come_back),
        cmocka_unit_test(enum_singletons_and_the_parts_of_a_module_come_back),
        cmocka_unit_test(the_audit_lists_a_modules_own_members),
        cmocka_unit_test(a_string_with_a_nul_in_it_is_refused),
        cmocka_unit_test(a_tracker_sees_a_write_inside_a_vector),
        cmocka_unit_test(two_peers_with_late_inputs_agree),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
