/* The layouts that cairn/describe.h makes, against scripts and through a save. */
#include "describe/fixture.h"

#include "base/compiler.h"
#include "cairn/script.h"

#include <stdlib.h>

#define RELOAD(...)                                                                                \
    reload((const cairn_layout *[]){__VA_ARGS__},                                                  \
           CAIRN_COUNT(((const cairn_layout *[]){__VA_ARGS__})))

static const char declarations[] =
    "struct Position(x: f32, y: f32)\n"
    "struct Patrol(home: Position, stops: {Position, 4}, leader: entity, motto: string)\n"
    "struct Numbers(a: bool, b: char, c: byte, d: u8, e: u16, f: u32, g: u64, h: uptr, i: i8,\n"
    "               j: i16, k: i32, l: i64, m: iptr, n: f16, o: bf16, p: f64, q: id)\n"
    "enum Colour(Red, Green: 5, Blue)\n"
    "enum Size(Small, Large, u8)\n"
    "bitmask Layers(Ground, Air, Space: 16, Beyond: 32)\n"
    "array Corners(Position, 3)\n"
    "vector Words(string)\n"
    "map Prices(i32, f64)\n"
    "game {\n"
    "  struct Cargo(mass: {f32, unit: flecs.units.Mass.KiloGrams}, crates: i32, glow: f32)\n"
    "  Cargo {\n"
    "    (Sync, LatestOnly)\n"
    "    crates { (Merge, Counter) }\n"
    "    glow { (Sync, Ephemeral) }\n"
    "  }\n"
    "}\n"
    "struct Attachment(thumbnail: sync.Bytes)\n"
    "math {\n"
    "  struct Vector3(x: f32, y: f32, z: f32)\n"
    "  struct Vector4(x: f32, y: f32, z: f32, w: f32)\n"
    "  struct Quaternion(x: f32, y: f32, z: f32, w: f32)\n"
    "  struct Matrix4(columns: {Vector4, 4})\n"
    "}\n"
    "struct Pose(place: math.Vector3, turn: math.Quaternion, world: math.Matrix4)\n"
    "enum Gear(Low: 1, GEAR_HIGH)\n"
    "struct Engine(maker: string, gear: Gear, power: {f32, 2})\n";

static void run(cairn_world *where, const char *code) {
    cairn_error error;
    assert_ok(cairn_script_run(where, &CAIRN_DESC(cairn_script_desc, .code = code), &error),
              &error);
}

static void a_script_and_the_macros_give_one_layout_hash(void **state) {
    (void)state;
    const cairn_layout *layouts[] = {
        CAIRN_LAYOUT(Position), CAIRN_LAYOUT(Patrol), CAIRN_LAYOUT(Numbers),
        CAIRN_LAYOUT(Colour),   CAIRN_LAYOUT(Size),   CAIRN_LAYOUT(Layers),
        CAIRN_LAYOUT(Corners),  CAIRN_LAYOUT(Words),  CAIRN_LAYOUT(Prices),
        CAIRN_LAYOUT(Cargo),    CAIRN_LAYOUT(Pose),   CAIRN_LAYOUT(Attachment),
        CAIRN_LAYOUT(Gear),     CAIRN_LAYOUT(Engine)};
    cairn_world *scripted = new_world();
    run(scripted, declarations);
    for (size_t i = 0; i < CAIRN_COUNT(layouts); i++) {
        cairn_entity declared = cairn_lookup(scripted, layouts[i]->path);
        assert_same_record(world, type_in(world, layouts[i]), scripted, declared);
        assert_int_equal(type_in(scripted, layouts[i]), declared);
    }

    run(world, declarations);
    for (size_t i = 0; i < CAIRN_COUNT(layouts); i++) {
        assert_same_record(world, type_in(world, layouts[i]), scripted,
                           type_in(scripted, layouts[i]));
    }
    cairn_world_free(scripted);
}

static void a_script_fills_in_the_structs_of_the_program(void **state) {
    (void)state;
    type_in(world, CAIRN_LAYOUT(Patrol));
    type_in(world, CAIRN_LAYOUT(Prices));
    type_in(world, CAIRN_LAYOUT(Engine));
    run(world, "chief {}\n"
               "ship {\n"
               "  Patrol: {stops: [{1, 2}, {3, 4}], leader: chief, motto: \"Onward\"}\n"
               "  Prices: [3: 0.5]\n"
               "  Engine: {gear: Low, power: [7, 8]}\n"
               "}\n");
    cairn_entity ship = cairn_lookup(world, "ship");
    const Patrol *patrol = CAIRN_GET(world, ship, Patrol);
    assert_true(patrol->stops[1].y == 4);
    assert_int_equal(patrol->leader, cairn_lookup(world, "chief"));
    assert_string_equal(patrol->motto, "Onward");
    const Prices *prices = CAIRN_GET(world, ship, Prices);
    assert_true(prices->count == 1 && prices->items[0].key == 3 && prices->items[0].value == 0.5);
    const Engine *engine = CAIRN_GET(world, ship, Engine);
    assert_true(engine->gear == GEAR_LOW && engine->power[1] == 8);
}

static void constants_count_on_from_the_last(void **state) {
    (void)state;
    assert_true(Colour_Red == 0 && Colour_Green == 5 && Colour_Blue == 6);
    assert_true(Layers_Ground == 1 && Layers_Air == 2 && Layers_Beyond == 32);
    assert_true(Shape_radius == 0 && Shape_mesh == 2);
    assert_int_equal(sizeof(Size), 1);
    assert_true((uint64_t)CAIRN_LAYOUT(Rights)->constants[1].value == UINT64_C(1) << 63);
}

static void a_struct_can_have_64_members(void **state) {
    (void)state;
    const cairn_layout *layout = cairn_type_layout(world, type_in(world, CAIRN_LAYOUT(Wide)));
    assert_int_equal(layout->member_count, 64);
    assert_string_equal(layout->members[63].name, "h7");
    assert_int_equal(layout->members[63].offset, 63);
}

static void two_files_that_include_a_type_share_it(void **state) {
    (void)state;
    const cairn_layout *here[] = {ALL_KINDS};
    for (size_t i = 0; i < CAIRN_COUNT(here); i++) {
        assert_ptr_not_equal(here[i], kinds_in_c[i]);
        cairn_entity type = type_in(world, kinds_in_c[i]);
        assert_int_equal(cairn_type_find(world, here[i]), type);
        assert_int_equal(type_in(world, here[i]), type);
    }
}

static void unions_and_options_survive_a_save_and_pointers_do_not(void **state) {
    (void)state;
    cairn_entity ship = make("ship");
    must(CAIRN_SET(
        world, ship, Sensor,
        {.contact = {true, {1, 2}}, .range = {Shape_mesh, .mesh = "cone"}, .cache = &heap}));
    must(CAIRN_SET(world, ship, Reading, {1, .real = 0.25}));
    RELOAD(CAIRN_LAYOUT(Sensor), CAIRN_LAYOUT(Reading));

    ship = cairn_lookup(world, "ship");
    const Sensor *sensor = CAIRN_GET(world, ship, Sensor);
    assert_true(sensor->contact.present && sensor->contact.value.y == 2);
    assert_int_equal(sensor->range.tag, Shape_mesh);
    assert_string_equal(sensor->range.mesh, "cone");
    assert_null(sensor->cache);
    assert_true(CAIRN_GET(world, ship, Reading)->real == 0.25);
}

static void a_default_and_rules_reach_the_world(void **state) {
    (void)state;
    cairn_entity ship = make("ship");
    must(CAIRN_ADD(world, ship, Health));
    assert_int_equal(CAIRN_GET(world, ship, Health)->points, 100);

    const cairn_member *members =
        cairn_type_layout(world, type_in(world, CAIRN_LAYOUT(Health)))->members;
    assert_true(members[0].min.kind != CAIRN_KIND_NONE && members[0].min.integer == 0);
    assert_int_equal(members[0].max.integer, 100);
    assert_true(members[1].non_zero);
}

/* ---- Types with callbacks ---- */

typedef struct Angle {
    int32_t tenths;
} Angle;

static const char *to_degrees(void *context, const void *value, void *proxy,
                              const cairn_allocator *scratch) {
    (void)context, (void)scratch;
    *(double *)proxy = ((const Angle *)value)->tenths / 10.0;
    return NULL;
}

static const char *from_degrees(void *context, const void *proxy, void *value) {
    (void)context;
    ((Angle *)value)->tenths = (int32_t)(*(const double *)proxy * 10);
    return NULL;
}

static const cairn_conversions degrees = {.to_proxy = to_degrees, .from_proxy = from_degrees};

CAIRN_DESCRIBE_AS(Angle, .kind = CAIRN_KIND_PROXY, .element = CAIRN_LAYOUT(f64),
                  .conversions = &degrees);

typedef struct Score {
    int64_t *total;
} Score;

static void make_score(void *context, void *value) {
    (void)context;
    ((Score *)value)->total = calloc(1, sizeof(int64_t));
}

static void end_score(void *context, void *value) {
    (void)context;
    free(((Score *)value)->total);
}

static void save_score(void *context, const void *value, cairn_value_writer *out) {
    (void)context;
    cairn_write_signed(out, NULL, *((const Score *)value)->total);
}

static void load_score(void *context, const cairn_value_node *in, void *value) {
    (void)context;
    *((Score *)value)->total = cairn_read_signed(in, 0);
}

static const cairn_hooks score_hooks = {.construct = make_score, .destroy = end_score};
static const cairn_serializer score_saver = {.serialize = save_score, .deserialize = load_score};

CAIRN_DESCRIBE_AS(Score, .kind = CAIRN_KIND_CUSTOM, .serializer = &score_saver,
                  .hooks = &score_hooks);

typedef struct Texture {
    unsigned handle;
} Texture;

CAIRN_DESCRIBE_AS((Texture, NULL), .kind = CAIRN_KIND_RUNTIME);
CAIRN_STRUCT(Turret, (Angle, aim), (Texture, skin));

static void proxies_and_serializers_save_what_layouts_cannot(void **state) {
    (void)state;
    cairn_entity ship = make("ship");
    must(CAIRN_SET(world, ship, Turret, {{905}, {3}}));
    *CAIRN_ENSURE(world, ship, Score)->total = -12;
    RELOAD(CAIRN_LAYOUT(Turret), CAIRN_LAYOUT(Score));

    ship = cairn_lookup(world, "ship");
    assert_int_equal(CAIRN_GET(world, ship, Turret)->aim.tenths, 905);
    assert_int_equal(CAIRN_GET(world, ship, Turret)->skin.handle, 0);
    assert_true(*CAIRN_GET(world, ship, Score)->total == -12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(a_script_and_the_macros_give_one_layout_hash),
        world_test(a_script_fills_in_the_structs_of_the_program),
        cmocka_unit_test(constants_count_on_from_the_last),
        world_test(a_struct_can_have_64_members),
        world_test(two_files_that_include_a_type_share_it),
        world_test(unions_and_options_survive_a_save_and_pointers_do_not),
        world_test(a_default_and_rules_reach_the_world),
        world_test(proxies_and_serializers_save_what_layouts_cannot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
