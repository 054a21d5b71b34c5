/* What real Flecs writes of a script's world has the root that Cairn's interpreter gives. */
#include "support/support.h"
#include "support/sweep.h"

#include "cairn/ecs.h"
#include "cairn/flecs.h"
#include "cairn/flecs_json.h"
#include "cairn/script.h"

#include <flecs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of the others, Flecs writes nothing of 07, too few digits of 25 and 29, and not all of 27. Up to
 * 4.1.6 it writes no value for the exported constant of 28. */
static const char *const scripts[] = {"01_entities_and_names",
                                      "02_tags_pairs_traits",
                                      "03_primitives",
                                      "04_nested_structs",
                                      "05_partial_initialisers",
                                      "06_add_mul_assign",
                                      "08_arrays_vectors",
                                      "09_pair_values",
                                      "10_singletons",
                                      "11_kinds_and_defaults",
                                      "12_prefab_overrides",
                                      "13_prefab_children",
                                      "14_slots",
                                      "15_template_basics",
                                      "16_nested_templates",
                                      "17_with",
                                      "18_using_and_lookup",
                                      "19_modules",
                                      "20_for_loops",
                                      "21_if_else",
                                      "22_match",
                                      "23_interpolation",
                                      "24_precedence",
                                      "26_strings_comments_semicolons",
                                      "30_new_and_pair_scopes"};

static const char types[] = "struct Spot {\n x = f32\n to = entity\n}\n"
                            "enum Mood {\n Calm, Cross\n}\n"
                            "Tall {}\n";
static const char content[] = "a { Spot: {0.1}; Tall }\n"
                              "b { Spot: {2, a}; Mood: {Cross} }\n"
                              "a { _ { Spot: {3} } }\n";

static cairn_world *new_world(const char *prelude) {
    cairn_world *world = NULL;
    cairn_error error;
    assert_ok(cairn_world_new(NULL, &world, &error), &error);
    assert_ok(cairn_script_run(
                  world,
                  &CAIRN_DESC(cairn_script_desc, .code = prelude, .code_size = strlen(prelude)),
                  &error),
              &error);
    assert_int_equal(cairn_world_end_prelude(world), CAIRN_OK);
    return world;
}

/* Frees the world. */
static cairn_cid take_root(cairn_world *world) {
    cairn_cid root;
    cairn_error error;
    assert_ok(cairn_root(cairn_world_host(world), NULL, NULL, &root, &error), &error);
    cairn_world_free(world);
    return root;
}

static cairn_cid root_of_script(const char *prelude, const char *code) {
    cairn_world *world = new_world(prelude);
    cairn_error error;
    assert_ok(
        cairn_script_run(
            world, &CAIRN_DESC(cairn_script_desc, .code = code, .code_size = strlen(code)), &error),
        &error);
    return take_root(world);
}

/* Frees the text. */
static void assert_root(char *json, const char *prelude, const cairn_cid *expected) {
    assert_non_null(json);
    cairn_world *world = new_world(prelude);
    cairn_text_file file = {.contents = {(const uint8_t *)json, strlen(json)}};
    cairn_error error;
    assert_ok(cairn_flecs_json_load(cairn_world_host(world), &file, NULL, &error), &error);
    cairn_cid root = take_root(world);
    if (memcmp(&root, expected, sizeof root) != 0) {
        fail_msg("this has another root: %.4000s", json);
    }
    ecs_os_free(json);
}

static void worlds_have_the_roots_of_their_scripts(void **state) {
    (void)state;
    size_t count = sizeof scripts / sizeof *scripts;
    size_t compared = 0;
    for (size_t i = 0; i < count; i++) {
        char path[128];
        snprintf(path, sizeof path, "flecs-script/own/%s.flecs", scripts[i]);
        char *code = read_test_data(path, NULL);
        ecs_world_t *flecs = ecs_init();
        ECS_IMPORT(flecs, FlecsUnits);
        if (ecs_script_run(flecs, scripts[i], code, NULL) == 0) {
            cairn_cid expected = root_of_script("", code);
            for (int built_in = 0; built_in < 2; built_in++) {
                ecs_world_to_json_desc_t desc = {.serialize_builtin = built_in,
                                                 .serialize_modules = true};
                assert_root(ecs_world_to_json(flecs, &desc), "", &expected);
            }
            compared++;
        } else {
            print_message("%s is skipped: this Flecs does not run it\n", scripts[i]);
        }
        ecs_fini(flecs);
        free(code);
    }
    assert_true(compared > count / 2);
}

static ecs_world_t *new_scene(void) {
    ecs_world_t *flecs = ecs_init();
    assert_int_equal(ecs_script_run(flecs, "types", types, NULL), 0);
    assert_int_equal(ecs_script_run(flecs, "content", content, NULL), 0);
    return flecs;
}

static void no_option_of_a_query_changes_the_root(void **state) {
    (void)state;
    ecs_world_t *flecs = new_scene();
    ecs_query_t *query = ecs_query(flecs, {.expr = "Spot, ?Mood, ?Tall"});
    cairn_cid expected = root_of_script(types, content);
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        ecs_iter_to_json_desc_t desc = {
            .serialize_values = true, .serialize_fields = true, .query = query};
        bool *options[] = {
            &desc.serialize_entity_ids, &desc.serialize_builtin,    &desc.serialize_doc,
            &desc.serialize_full_paths, &desc.serialize_inherited,  &desc.serialize_table,
            &desc.serialize_type_info,  &desc.serialize_field_info, &desc.serialize_query_info,
            &desc.serialize_query_plan, &desc.serialize_matches};
        for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
            *options[i] = random_below(&seed, 2);
        }
        /* One of these three must say what the fields are. */
        desc.serialize_table |= !desc.serialize_field_info && !desc.serialize_query_info;
        ecs_iter_t results = ecs_query_iter(flecs, query);
        assert_root(ecs_iter_to_json(&results, &desc), types, &expected);
    }
    ecs_query_fini(query);
    ecs_fini(flecs);
}

static void no_option_of_an_entity_changes_the_root(void **state) {
    (void)state;
    ecs_world_t *flecs = new_scene();
    cairn_cid expected = root_of_script(types, "a { Spot: {0.1}; Tall }");
    for (unsigned bits = 0; bits < 1U << 7; bits++) {
        ecs_entity_to_json_desc_t desc = {.serialize_values = true,
                                          .serialize_entity_id = bits & 1,
                                          .serialize_doc = bits & 2,
                                          .serialize_full_paths = bits & 4,
                                          .serialize_inherited = bits & 8,
                                          .serialize_builtin = bits & 16,
                                          .serialize_type_info = bits & 32,
                                          .serialize_matches = bits & 64,
                                          .serialize_refs = bits & 64 ? EcsWildcard : 0};
        assert_root(ecs_entity_to_json(flecs, ecs_lookup(flecs, "a"), &desc), types, &expected);
    }
    ecs_fini(flecs);
}

static void it_loads_into_flecs_too(void **state) {
    (void)state;
    ecs_world_t *source = new_scene();
    ecs_world_t *target = ecs_init();
    char *json = ecs_world_to_json(source, NULL);
    cairn_text_file file = {.contents = {(const uint8_t *)json, strlen(json)}};
    const cairn_host *host = NULL;
    cairn_cid root;
    cairn_error error;
    assert_ok(cairn_flecs_attach(target, NULL, &host, &error), &error);
    assert_ok(cairn_flecs_json_load(host, &file, NULL, &error), &error);
    assert_ok(cairn_root(host, NULL, NULL, &root, &error), &error);
    assert_root(json, "", &root);
    ecs_fini(target);
    ecs_fini(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(worlds_have_the_roots_of_their_scripts),
                                       cmocka_unit_test(no_option_of_a_query_changes_the_root),
                                       cmocka_unit_test(no_option_of_an_entity_changes_the_root),
                                       cmocka_unit_test(it_loads_into_flecs_too)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
