/* Loading chosen roots or components. */
#include "archive/fixture.h"
#include "snapshot/scene.h"

#include <stdlib.h>

static cairn_error error;

static void assert_loads_as_selected(cairn_world *world, const cairn_buffer *file,
                                     const char *first, const char *second) {
    cairn_world *part = new_world();
    cairn_world *expected = copy_of(world, ROOTS(first, second), CAIRN_FORM_CAR);
    load(part, file, LOADING(WITH_ROOTS(first, second)));
    assert_same_root(root_of(part, NULL), root_of(expected, NULL));
    assert_int_equal(count_entities(part), count_entities(expected));
    cairn_world_free(expected);
    cairn_world_free(part);
}

static void chosen_roots_load_as_a_save_of_them_alone_would(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++) {
        uint64_t random = seed;
        cairn_entity entities[SCENE_MAX];
        scene *content = scene_random(&random, 80);
        cairn_world *world = scene_build(content, &random, entities);
        cairn_buffer file = archive_of(world, NULL);
        for (int round = 0; round < 4; round++) {
            cairn_buffer paths[2] = {{0}};
            for (size_t i = 0; i < 2; i++) {
                cairn_entity top = entities[random_below(&random, (size_t)content->count)];
                assert_ok(cairn_path_write(cairn_world_host(world), top, &paths[i], &error),
                          &error);
            }
            assert_loads_as_selected(world, &file, (char *)paths[0].data, (char *)paths[1].data);
            cairn_buffer_free(&paths[0]);
            cairn_buffer_free(&paths[1]);
        }
        cairn_buffer_free(&file);
        cairn_world_free(world);
        free(content);
    }
    cairn_world *world = world_of_script(harbour);
    cairn_buffer file = archive_of(world, NULL);
    const char *paths[] = {"town", "harbour", "harbour.tug", "harbour.ferry", "Boat.mast", "Hull"};
    for (size_t i = 0; i < CAIRN_COUNT(paths); i++) {
        assert_loads_as_selected(world, &file, paths[i], paths[i]);
    }
    cairn_buffer_free(&file);
    cairn_world_free(world);
}

static void in_place_the_chosen_roots_are_all_that_is_replaced(void **state) {
    (void)state;
    cairn_world *world = world_of_script(harbour);
    cairn_buffer file = archive_of(world, NULL);
    cairn_cid town = root_of(world, ROOTS("town"));
    run_script(world, "town { eve {}\n bob { Place: {0, 0} } }\nharbour.ferry { Place: {0, 0} }");
    cairn_cid edited = root_of(world, ROOTS("harbour"));
    load(world, &file, LOADING(.restore = IN_PLACE(NULL), WITH_ROOTS("town")));
    assert_same_root(root_of(world, ROOTS("town")), town);
    assert_same_root(root_of(world, ROOTS("harbour")), edited);
    cairn_buffer_free(&file);
    cairn_world_free(world);
}

static void chosen_components_are_the_only_values_that_come_or_change(void **state) {
    (void)state;
    static const char types[] = "struct A(v: i32)\nstruct B(v: string)\nTag {}\n";
    cairn_world *worlds[4];
    const char *scripts[] = {
        "a { A: {1}\n B: {\"b\"}\n Tag\n (B, Tag): {\"p\"} }\nb { B: {\"c\"} }",
        "a { A: {1}\n Tag }\nb {}", "a { A: {2}\n B: {\"kept\"} }\nb { A: {3} }",
        "a { A: {1}\n B: {\"kept\"}\n Tag }\nb {}"};
    for (size_t i = 0; i < 4; i++) {
        worlds[i] = world_of_script(types);
        assert_done(worlds[i], cairn_world_end_prelude(worlds[i]));
        run_script(worlds[i], scripts[i]);
    }
    cairn_buffer file = archive_of(worlds[0], NULL);
    cairn_world *empty = new_world();
    load(empty, &file, LOADING(WITH_COMPONENTS("A")));
    assert_same_root(root_of(empty, NULL), root_of(worlds[1], NULL));
    assert_int_equal(cairn_lookup(empty, "B"), 0);
    load(worlds[2], &file, LOADING(.restore = IN_PLACE(NULL), WITH_COMPONENTS("A")));
    assert_same_root(root_of(worlds[2], NULL), root_of(worlds[3], NULL));
    for (size_t i = 0; i < 4; i++) {
        cairn_world_free(worlds[i]);
    }
    cairn_world_free(empty);
    cairn_buffer_free(&file);
}

static size_t columns_read(piece_list *pieces, const cairn_pieces_restore_desc *desc) {
    cairn_world *world = new_world();
    assert_ok(pieces_restore(pieces, world, desc, &error), &error);
    cairn_world_free(world);
    return pieces->columns_read;
}

static void columns_that_are_not_needed_are_not_decoded(void **state) {
    (void)state;
    cairn_world *world = world_of_script(harbour);
    piece_list pieces;
    pieces_take(&pieces, world);
    assert_int_equal(columns_read(&pieces, NULL), 3);
    assert_int_equal(
        columns_read(&pieces, &CAIRN_DESC(cairn_pieces_restore_desc, WITH_COMPONENTS("Crew"))), 1);
    assert_int_equal(
        columns_read(&pieces, &CAIRN_DESC(cairn_pieces_restore_desc, WITH_ROOTS("town"))), 1);
    assert_int_equal(
        columns_read(&pieces, &CAIRN_DESC(cairn_pieces_restore_desc, WITH_ROOTS("town"),
                                          WITH_COMPONENTS("Hull"))),
        0);
    pieces_free(&pieces);
    cairn_world_free(world);
}

static void a_mistyped_choice_gets_a_hint(void **state) {
    (void)state;
    cairn_world *world = world_of_script(harbour);
    cairn_world *target = world_of_script("struct Unsaved(v: u8)");
    cairn_buffer file = archive_of(world, NULL);
    assert_refused(try_load(target, bytes_of(&file), LOADING(WITH_ROOTS("harbour.fery")), &error),
                   &error, CAIRN_ERROR_NOT_FOUND,
                   "no entity 'harbour.fery'; did you mean 'ferry'?");
    assert_refused(try_load(target, bytes_of(&file), LOADING(WITH_COMPONENTS("Plac")), &error),
                   &error, CAIRN_ERROR_NOT_FOUND, "did you mean 'Place'?");
    assert_refused(try_load(target, bytes_of(&file), LOADING(WITH_COMPONENTS("town")), &error),
                   &error, CAIRN_ERROR_ARGUMENT, "'town' is not a type");
    assert_refused(try_load(target, bytes_of(&file), LOADING(WITH_ROOTS("town..ada")), &error),
                   &error, CAIRN_ERROR_ARGUMENT, "is not a path");
    load(target, &file, LOADING(WITH_COMPONENTS("Unsaved")));
    cairn_buffer_free(&file);
    cairn_world_free(target);
    cairn_world_free(world);
}

int run_partial_loads(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chosen_roots_load_as_a_save_of_them_alone_would),
        cmocka_unit_test(in_place_the_chosen_roots_are_all_that_is_replaced),
        cmocka_unit_test(chosen_components_are_the_only_values_that_come_or_change),
        cmocka_unit_test(columns_that_are_not_needed_are_not_decoded),
        cmocka_unit_test(a_mistyped_choice_gets_a_hint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
