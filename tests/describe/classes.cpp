/* The macros in C++: the same layouts as in C, and hooks from constructors and destructors. */
#include "describe/fixture.h"

#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>

namespace game {

/* It counts its instances, and knows if it was moved as bytes. */
struct Guest {
    static inline int living = 0;
    static inline bool refuses_copies = false;

    int32_t room = 7;
    std::string name = "a name that is too long to lie inside the string";
    const Guest *self = this;

    Guest() {
        living++;
    }
    Guest(const Guest &other) : room(other.room), name(other.name) {
        if (refuses_copies) {
            throw std::runtime_error("no copies");
        }
        living++;
    }
    Guest(Guest &&other) noexcept : room(other.room), name(std::move(other.name)) {
        living++;
    }
    ~Guest() {
        living--;
    }
};

struct Owner {
    std::unique_ptr<int> thing;
    int32_t age;
};

struct Lamp {
    float brightness = 0.5F;
};

enum class Mood : uint8_t {
    Calm,
    Cross = 9
};

CAIRN_DESCRIBE_STRUCT((Guest, "game.Guest"), (i32, room));
CAIRN_DESCRIBE_STRUCT(Owner, (i32, age));
CAIRN_DESCRIBE_STRUCT(Lamp, (f32, brightness));
CAIRN_DESCRIBE_ENUM(Mood, u8, Calm, Cross);
CAIRN_STRUCT(Hotel, (string, name), (Guest, manager));

} // namespace game

namespace {

void both_languages_give_the_same_layouts(void **) {
    const cairn_layout *here[] = {ALL_KINDS};
    cairn_world *in_c = new_world();
    for (size_t i = 0; i < std::size(here); i++) {
        assert_int_equal(here[i]->size, kinds_in_c[i]->size);
        assert_null(here[i]->hooks);
        cairn_entity type = type_in(in_c, kinds_in_c[i]);
        assert_same_record(world, type_in(world, here[i]), in_c, type);
        assert_int_equal(type_in(in_c, here[i]), type);
    }
    cairn_world_free(in_c);
}

void objects_are_made_moved_and_destroyed_as_objects(void **) {
    cairn_entity guests[20];
    for (cairn_entity &guest : guests) {
        guest = make(nullptr);
        must(CAIRN_ADD(world, guest, game::Guest));
    }
    must(CAIRN_SET(world, guests[0], Position, {1, 2}));
    must(CAIRN_SET(world, guests[1], game::Guest, game::Guest()));
    must(CAIRN_SET(world, guests[2], game::Hotel, {"Grand", {}}));
    assert_int_equal(game::Guest::living, 21);
    for (cairn_entity entity : guests) {
        const game::Guest *guest = CAIRN_GET(world, entity, game::Guest);
        assert_ptr_equal(guest->self, guest);
        assert_int_equal(guest->room, 7);
    }
    for (cairn_entity guest : guests) {
        must(cairn_entity_delete(world, guest));
    }
    assert_int_equal(game::Guest::living, 0);
}

void a_copy_that_throws_fails_the_call(void **) {
    cairn_entity ship = make("ship");
    game::Guest::refuses_copies = true;
    cairn_status status = CAIRN_SET(world, ship, game::Guest, game::Guest());
    game::Guest::refuses_copies = false;
    assert_int_not_equal(status, CAIRN_OK);
    assert_false(CAIRN_HAS(world, ship, game::Guest));
    assert_int_equal(game::Guest::living, 0);
}

void a_class_that_only_moves_is_made_in_place(void **) {
    cairn_entity ship = make("ship");
    CAIRN_ENSURE(world, ship, game::Owner)->thing = std::make_unique<int>(5);
    must(CAIRN_ADD(world, ship, Enemy));
    assert_int_equal(*CAIRN_GET(world, ship, game::Owner)->thing, 5);
    assert_int_not_equal(CAIRN_SET(world, ship, game::Owner, game::Owner()), CAIRN_OK);
}

void member_initialisers_and_scoped_enums_are_kept(void **) {
    cairn_entity ship = make("ship");
    assert_true(CAIRN_ENSURE(world, ship, game::Lamp)->brightness == 0.5F);
    assert_null(CAIRN_LAYOUT(game::Lamp)->hooks->destroy);
    assert_int_equal(CAIRN_LAYOUT(game::Mood)->constants[1].value, 9);

    CAIRN_REF(game::Mood) mood = CAIRN_REF_TO(world, ship, game::Mood);
    cairn_stage *stage = nullptr;
    must(cairn_stage_new(world, &stage));
    CAIRN_SET(stage, ship, game::Mood, game::Mood::Cross);
    must(cairn_stage_merge(stage));
    cairn_stage_free(stage);
    assert_true(*CAIRN_REF_GET(world, &mood, game::Mood) == game::Mood::Cross);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        world_test(both_languages_give_the_same_layouts),
        world_test(objects_are_made_moved_and_destroyed_as_objects),
        world_test(a_copy_that_throws_fails_the_call),
        world_test(a_class_that_only_moves_is_made_in_place),
        world_test(member_initialisers_and_scoped_enums_are_kept),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
