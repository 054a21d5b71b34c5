/* The root is a function of the content, and of nothing else. */
#include "snapshot/scene.h"

#include <stdlib.h>

static int random_size(uint64_t *random) {
    return SCENE_FIRST_PLAIN + 2 + (int)random_below(random, SCENE_MAX - SCENE_FIRST_PLAIN - 2);
}

static cairn_cid root_of_scene(const scene *content, uint64_t *random) {
    cairn_entity entities[SCENE_MAX];
    cairn_world *world = scene_build(content, random, entities);
    cairn_cid root = root_of(world, NULL);
    cairn_world_free(world);
    return root;
}

static void every_route_to_the_same_content_gives_one_root(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        uint64_t random = seed;
        scene *content = scene_random(&random, random_size(&random));
        cairn_cid root = root_of_scene(content, &random);
        for (int route = 0; route < 3; route++) {
            assert_same_root(root_of_scene(content, &random), root);
        }
        free(content);
    }
}

static void every_change_of_content_changes_the_root(void **state) {
    (void)state;
    uint64_t random = 2;
    for (int kind = 0; kind < SCENE_CHANGE_KINDS; kind++) {
        for (int changes = 0; changes < 4;) {
            scene *content = scene_random(&random, changes ? 24 : 90);
            scene changed = *content;
            if (scene_change(&changed, kind, &random)) {
                assert_false(
                    same_root(root_of_scene(content, &random), root_of_scene(&changed, &random)));
                changes++;
            }
            free(content);
        }
    }
}

static void a_restored_world_holds_the_content_and_has_the_root(void **state) {
    (void)state;
    for (uint64_t seed = 100; seed < 112; seed++) {
        uint64_t random = seed;
        cairn_entity entities[SCENE_MAX];
        scene *content = scene_random(&random, random_size(&random));
        cairn_world *world = scene_build(content, &random, entities);
        cairn_world *copy = copy_of(world, NULL, seed % 2 ? CAIRN_FORM_CAR : CAIRN_FORM_DOCUMENT);
        scene_assert_held(content, copy);
        assert_round_trips(world, NULL);
        cairn_world_free(copy);
        cairn_world_free(world);
        free(content);
    }
}

static void any_selection_restores_to_its_root(void **state) {
    (void)state;
    for (uint64_t seed = 200; seed < 230; seed++) {
        uint64_t random = seed;
        cairn_entity entities[SCENE_MAX];
        scene *content = scene_random(&random, random_size(&random));
        cairn_world *world = scene_build(content, &random, entities);
        cairn_buffer paths[3] = {{0}};
        const char *roots[3];
        for (size_t i = 0; i < 3; i++) {
            cairn_entity entity = entities[random_below(&random, (size_t)content->count)];
            assert_int_equal(cairn_path_write(cairn_world_host(world), entity, &paths[i], NULL), 0);
            roots[i] = (const char *)paths[i].data;
        }
        assert_round_trips(world, &CAIRN_DESC(cairn_selection, .roots = roots,
                                              .root_count = seed % 3 ? 3 : 0,
                                              .tag = seed % 3 == 1 ? 0 : entities[0]));
        for (size_t i = 0; i < 3; i++) {
            cairn_buffer_free(&paths[i]);
        }
        cairn_world_free(world);
        free(content);
    }
}

static void a_selection_ignores_what_it_does_not_use(void **state) {
    (void)state;
    const char *roots[] = {"level.room", "level.room.lamp", "level.room"};
    cairn_selection room = CAIRN_DESC(cairn_selection, .roots = roots, .root_count = 1);
    cairn_world *world = world_of_script("struct Glow(watts: f32)\n Near {}\n door { Glow: {1} }\n"
                                         "prefab Lamp { bulb { Glow: {40} } }\n"
                                         "level { room { lamp : Lamp { (Near, door) } } }");
    cairn_cid root = root_of(world, &room);
    run_script(world, "struct Unused(n: i32)\n door { Glow: {2} }\n level { Near; attic {} }");
    assert_same_root(root_of(world, &room), root);
    assert_same_root(root_of(world, &CAIRN_DESC(cairn_selection, .roots = roots, .root_count = 3)),
                     root);

    run_script(world, "Lamp { bulb { Glow: {60} } }");
    assert_false(same_root(root_of(world, &room), root));
    assert_round_trips(world, &room);
    cairn_world_free(world);
}

static void ephemeral_parts_are_not_content(void **state) {
    (void)state;
    cairn_world *world = world_of_script("struct Cursor(x: f32)\n Cursor { (Sync, Ephemeral) }\n"
                                         "struct Body(mass: f32, cache: f32)\n"
                                         "Body.cache { (Sync, Ephemeral) }\n"
                                         "Selected { (Sync, Ephemeral) }\n At {}\n"
                                         "ship { Body: {1, 2} }");
    cairn_cid root = root_of(world, NULL);
    run_script(world, "ship { Cursor: {5}; (At, Cursor): {6}; Selected; (Selected, At)\n"
                      "Body: {cache: 9} }");
    assert_same_root(root_of(world, NULL), root);
    assert_round_trips(world, NULL);
    cairn_world_free(world);
}

static void a_type_from_c_or_a_prelude_gives_the_same_root(void **state) {
    (void)state;
    static const cairn_member text = {
        .name = "text", .kind = CAIRN_KIND_STRING, .merge = CAIRN_MERGE_TEXT};
    static const cairn_layout title = {CAIRN_LAYOUT_SIZES, .path = "ui.Title",
                                       .kind = CAIRN_KIND_STRUCT, .members = &text,
                                       .member_count = 1};
    cairn_world *declared =
        world_of_script("ui { struct Title(text: string)\n Title { text { (Merge, Text) } } }\n"
                        "unused {}");
    cairn_world *registered = new_world();
    cairn_entity type = 0;
    assert_done(declared, cairn_world_end_prelude(declared));
    assert_done(registered, cairn_type_register(registered, &title, &type));
    run_script(declared, "page { ui.Title: {\"Hello\"} }");
    run_script(registered, "page { ui.Title: {\"Hello\"} }");
    assert_same_root(root_of(declared, NULL), root_of(registered, NULL));
    assert_round_trips(declared, NULL);
    cairn_world_free(registered);
    cairn_world_free(declared);
}

static void a_singleton_is_content_only_while_it_is_there(void **state) {
    (void)state;
    cairn_world *world = world_of_script("struct Clock(hour: i32)\n struct Mouse(x: i32)\n"
                                         "Mouse { (Sync, Ephemeral) }");
    assert_done(world, cairn_world_end_prelude(world));
    cairn_entity clock = at_path(world, "Clock");
    cairn_entity mouse = at_path(world, "Mouse");
    cairn_cid empty = root_of(world, NULL);
    assert_done(world, cairn_set(world, mouse, mouse, &(int32_t){5}, sizeof(int32_t)));
    assert_same_root(root_of(world, NULL), empty);

    assert_done(world, cairn_add(world, clock, clock));
    cairn_cid added = root_of(world, NULL);
    assert_false(same_root(added, empty));
    assert_done(world, cairn_set(world, clock, clock, &(int32_t){0}, sizeof(int32_t)));
    assert_same_root(root_of(world, NULL), added);
    assert_done(world, cairn_remove(world, clock, clock));
    assert_same_root(root_of(world, NULL), empty);
    cairn_world_free(world);
}

static void a_runtime_member_needs_no_description(void **state) {
    (void)state;
    static const cairn_layout handle = {CAIRN_LAYOUT_SIZES, .path = "Texture",
                                        .kind = CAIRN_KIND_RUNTIME, .size = 8, .alignment = 8};
    static const cairn_member members[] = {{.name = "frame", .kind = CAIRN_KIND_I32},
                                           {.name = "texture", .layout = &handle}};
    static const cairn_layout sprite = {CAIRN_LAYOUT_SIZES, .path = "Sprite",
                                        .kind = CAIRN_KIND_STRUCT, .members = members,
                                        .member_count = 2};
    cairn_error error;
    cairn_cid root;
    cairn_entity type = 0;
    cairn_world *world = new_world();
    assert_done(world, cairn_type_register(world, &sprite, &type));
    run_script(world, "hero { Sprite }");
    assert_round_trips(world, NULL);

    assert_done(world, cairn_add(world, at_path(world, "hero"), at_path(world, "Texture")));
    assert_refused(cairn_root(cairn_world_host(world), NULL, NULL, &root, &error), &error,
                   CAIRN_ERROR_LAYOUT, "entity hero, component Texture");
    cairn_world_free(world);
}

static void a_reference_to_a_deleted_entity_is_null(void **state) {
    (void)state;
    cairn_world *world = world_of_script("struct Link(to: entity)\n b {}\n a { Link: {b} }");
    cairn_world *expected = world_of_script("struct Link(to: entity)\n a { Link: {} }\n c {}");
    assert_done(world, cairn_entity_delete(world, at_path(world, "b")));
    run_script(world, "c {}");
    assert_same_root(root_of(world, NULL), root_of(expected, NULL));
    cairn_world_free(expected);
    cairn_world_free(world);
}

static void types_keep_their_docs_constants_and_singletons(void **state) {
    (void)state;
    const char *roots[] = {"field"};
    cairn_world *world = world_of_script("enum Season { Spring, Autumn }\n"
                                         "struct Line {\n @brief Where it starts\n"
                                         "from { x = f32 }\n @brief When\n season = Season\n }\n"
                                         "Line.season { (Merge, LastWriter); note {} }\n"
                                         "$ { Line: {{1}, Autumn} }\n"
                                         "field { (Season, Autumn); Line: {} }");
    assert_round_trips(world, NULL);
    assert_round_trips(world, &CAIRN_DESC(cairn_selection, .roots = roots, .root_count = 1));
    cairn_world_free(world);
}

static void the_empty_world_and_the_deepest_one_round_trip(void **state) {
    (void)state;
    cairn_world *world = new_world();
    assert_round_trips(world, NULL);
    cairn_entity entity = 0;
    for (int depth = 0; depth < CAIRN_MAX_HIERARCHY_DEPTH; depth++) {
        cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .name = "a", .parent = entity);
        assert_done(world, cairn_entity_new(world, &desc, &entity));
    }
    assert_round_trips(world, NULL);
    cairn_world_free(world);
}

static void a_large_ordered_family_round_trips(void **state) {
    (void)state;
    uint64_t random = 7;
    cairn_world *world = world_of_script("list { OrderedChildren }");
    cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .parent = at_path(world, "list"));
    cairn_entity last = 0;
    for (int i = 0; i < 5000; i++) {
        cairn_entity child = 0;
        assert_done(world, cairn_entity_new(world, &desc, &child));
        assert_done(world, cairn_entity_reorder(world, child, random_below(&random, 2) ? last : 0));
        last = child;
    }
    assert_round_trips(world, NULL);
    cairn_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_route_to_the_same_content_gives_one_root),
        cmocka_unit_test(every_change_of_content_changes_the_root),
        cmocka_unit_test(a_restored_world_holds_the_content_and_has_the_root),
        cmocka_unit_test(any_selection_restores_to_its_root),
        cmocka_unit_test(a_selection_ignores_what_it_does_not_use),
        cmocka_unit_test(ephemeral_parts_are_not_content),
        cmocka_unit_test(a_type_from_c_or_a_prelude_gives_the_same_root),
        cmocka_unit_test(a_singleton_is_content_only_while_it_is_there),
        cmocka_unit_test(a_runtime_member_needs_no_description),
        cmocka_unit_test(a_reference_to_a_deleted_entity_is_null),
        cmocka_unit_test(types_keep_their_docs_constants_and_singletons),
        cmocka_unit_test(the_empty_world_and_the_deepest_one_round_trip),
        cmocka_unit_test(a_large_ordered_family_round_trips),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
