/* Scripts that real Flecs runs have the root that Cairn's interpreter gives them. */
#include "fixture.h"

#include "cairn/script.h"
#include "host/stage.h"

#include <flecs.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cairn_world *new_world(void) {
    cairn_world *world = NULL;
    cairn_error error;
    assert_ok(cairn_world_new(NULL, &world, &error), &error);
    return world;
}

static void assert_moves_to_built_in(const cairn_host *host) {
    cairn_world *copy = new_world();
    assert_moves(host, cairn_world_host(copy), CAIRN_RESTORE_BESIDE);
    cairn_world_free(copy);
}

/* An unnamed entity's id comes from its content in one, and from a counter in the other. */
static void check(const char *code, bool is_all_named) {
    cairn_world *built_in = new_world();
    cairn_error error;
    assert_ok(cairn_script_run(built_in, &CAIRN_DESC(cairn_script_desc, .code = code), &error),
              &error);
    ecs_world_t *world = flecs_open(NULL);
    assert_int_equal(ecs_script_run(world, "script", code, NULL), 0);
    if (is_all_named) {
        assert_same_root(root_of(cairn_world_host(built_in)), root_of(flecs_host(world)));
    }
    assert_moves_to_built_in(flecs_host(world));
    assert_moves(cairn_world_host(built_in), flecs_host(world), CAIRN_RESTORE_IN_PLACE);
    ecs_fini(world);

    world = flecs_open(NULL);
    assert_moves(cairn_world_host(built_in), flecs_host(world), CAIRN_RESTORE_BESIDE);
    ecs_fini(world);
    cairn_world_free(built_in);
}

static void check_file(void **state) {
    char path[256];
    snprintf(path, sizeof path, "flecs-script/own/%s.expected.json", (const char *)*state);
    char *listing = read_test_data(path, NULL);
    bool is_all_named = !strstr(listing, "#\", \"tags\"") && !strstr(listing, "#.");
    free(listing);
    snprintf(path, sizeof path, "flecs-script/own/%s.flecs", (const char *)*state);
    char *code = read_test_data(path, NULL);
#ifndef ecs_map_type
    /* The listings are of a Flecs whose language has grown since this one. */
    ecs_world_t *trial = flecs_open(NULL);
    int level = ecs_log_set_level(-4);
    bool runs = ecs_script_run(trial, "script", code, NULL) == 0;
    ecs_log_set_level(level);
    ecs_fini(trial);
    if (!runs) {
        free(code);
        skip();
    }
#endif
    check(code, is_all_named);
    free(code);
}

static void traits_units_ranges_and_rules_are_content(void **state) {
    (void)state;
    check("using flecs.meta\n"
          "struct Empty {}\n"
          "struct Mass {\n"
          "  kilograms { member: {type: f32, unit: flecs.units.Mass.KiloGrams} }\n"
          "  metres { member: {type: flecs.units.Length.Meters} }\n"
          "  count { member: {type: i32}; (sync.Merge, sync.Counter) }\n"
          "  target { member: {type: id} }\n"
          "}\n"
          "struct Cache { hits { member: {type: u32} }; (sync.Sync, sync.Ephemeral) }\n"
          "struct Heat { degrees { member: {type: f64} }; Sparse; (OnInstantiate, Inherit) }\n"
          "Far { DontFragment }\n"
          "prefab Stove { Heat: {300}; auto_override | Heat; }\n"
          "stove : Stove { Mass: {1, 2, 3, Far}; Cache: {4}; Empty }\n"
          "kettle { (Far, stove) }\n",
          true);
}

static void modules_and_both_hierarchies_have_one_root(void **state) {
    (void)state;
    check("module farm.yard\n"
          "list { OrderedChildren; zeta {}; alpha {} }\n"
          "@tree Parent\n"
          "flat { b { leaf {} }; a {} }\n",
          true);
}

#define FILE_TEST(name)                                                                            \
    {                                                                                              \
        name, check_file, NULL, NULL, (char[]) {                                                   \
            name                                                                                   \
        }                                                                                          \
    }

int main(void) {
    /* The others define templates or functions. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(traits_units_ranges_and_rules_are_content),
        cmocka_unit_test(modules_and_both_hierarchies_have_one_root),
        FILE_TEST("01_entities_and_names"),
        FILE_TEST("02_tags_pairs_traits"),
        FILE_TEST("03_primitives"),
        FILE_TEST("04_nested_structs"),
        FILE_TEST("05_partial_initialisers"),
        FILE_TEST("07_enum_bitmask"),
        FILE_TEST("08_arrays_vectors"),
        FILE_TEST("09_pair_values"),
        FILE_TEST("10_singletons"),
        FILE_TEST("11_kinds_and_defaults"),
        FILE_TEST("12_prefab_overrides"),
        FILE_TEST("13_prefab_children"),
        FILE_TEST("14_slots"),
        FILE_TEST("17_with"),
        FILE_TEST("18_using_and_lookup"),
        FILE_TEST("20_for_loops"),
        FILE_TEST("21_if_else"),
        FILE_TEST("22_match"),
        FILE_TEST("23_interpolation"),
        FILE_TEST("24_precedence"),
        FILE_TEST("25_promotion"),
        FILE_TEST("26_strings_comments_semicolons"),
        FILE_TEST("27_reopen_and_order"),
        FILE_TEST("28_variables_and_reads"),
        FILE_TEST("30_new_and_pair_scopes"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
