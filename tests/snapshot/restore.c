/* Restoring into a world: binding to what it has, and all or nothing. */
#include "snapshot/worlds.h"
#include "support/sweep.h"

static const char types[] = "struct Vec(x: f32, y: f32)\n"
                            "struct Ship(at: Vec, name: string, escort: entity)\n";
static const char fleet[] = "Likes { Symmetric }\n"
                            "prefab Hull { OrderedChildren; stern {}; bow { Vec: {1, 0} } }\n"
                            "port {}\n"
                            "fleet { OrderedChildren\n"
                            "  tug : Hull { Ship: {{1, 2}, \"Tug\", port} }\n"
                            "  ark { Ship: {escort: tug}; (Likes, tug) }\n"
                            "  tug { Ship: {escort: ark} }\n"
                            "  _ { Vec: {3, 4} } }\n";

static cairn_world *fleet_world(void) {
    cairn_world *world = world_of_script(types);
    run_script(world, fleet);
    return world;
}

static cairn_origin origin_at(cairn_world *world, const char *path) {
    const cairn_host *host = cairn_world_host(world);
    cairn_entity entity = at_path(world, path);
    cairn_entity_info info;
    host->describe(host->world, &entity, 1, &info);
    return info.origin;
}

static void values_arrive_in_the_programs_own_memory_layout(void **state) {
    (void)state;
    typedef struct {
        float y;
        int32_t spare;
        float x;
    } swapped;
    static const cairn_member members[] = {
        {.name = "x", .kind = CAIRN_KIND_F32, .offset = offsetof(swapped, x)},
        {.name = "y", .kind = CAIRN_KIND_F32, .offset = offsetof(swapped, y)}};
    static const cairn_layout layout = {
        CAIRN_LAYOUT_SIZES, .path = "Vec",      .kind = CAIRN_KIND_STRUCT, .size = sizeof(swapped),
        .alignment = 4,     .members = members, .member_count = 2};
    cairn_error error;
    cairn_world *saved = fleet_world();
    cairn_buffer file = file_of(saved, NULL, CAIRN_FORM_CAR);
    cairn_world *world = new_world();
    cairn_entity vec = 0;
    assert_done(world, cairn_type_register(world, &layout, &vec));
    assert_ok(restore_file(world, bytes_of(&file), &error), &error);

    const swapped *bow = cairn_get(world, at_path(world, "fleet.tug.bow"), vec);
    assert_true(bow->x == 1 && bow->y == 0);
    assert_same_root(root_of(world, NULL), root_of(saved, NULL));
    cairn_world_free(world);
    cairn_buffer_free(&file);
    cairn_world_free(saved);
}

static void what_a_selection_refers_to_stays_outside(void **state) {
    (void)state;
    const char *roots[] = {"fleet.tug"};
    cairn_world *saved = fleet_world();
    cairn_world *world = copy_of(
        saved, &CAIRN_DESC(cairn_selection, .roots = roots, .root_count = 1), CAIRN_FORM_CAR);
    assert_int_equal(origin_at(world, "fleet.tug.bow"), CAIRN_ORIGIN_CONTENT);
    assert_int_equal(origin_at(world, "fleet.ark"), CAIRN_ORIGIN_PLACEHOLDER);
    assert_int_equal(origin_at(world, "Hull.bow"), CAIRN_ORIGIN_PLACEHOLDER);
    assert_false(cairn_has(world, at_path(world, "fleet.ark"), at_path(world, "Ship")));
    assert_true(cairn_has(world, at_path(world, "Likes"), CAIRN_SYMMETRIC));
    assert_int_equal(cairn_lookup(world, "port"), 0);

    /* The restored prefab is whole, and no second copy of its children was made. */
    assert_int_equal(cairn_entity_children(world, at_path(world, "fleet.tug"), NULL, 0), 2);
    run_script(world, "skiff : Hull {}");
    assert_non_null(cairn_get(world, at_path(world, "skiff.bow"), at_path(world, "Vec")));
    cairn_world_free(world);
    cairn_world_free(saved);
}

static void a_clash_is_refused_and_changes_nothing(void **state) {
    (void)state;
    static const struct {
        const char *prelude;
        const char *content;
        cairn_status status;
        const char *words;
    } cases[] = {
        {"", "port {}", CAIRN_ERROR_EXISTS, "entity port: the world has an entity with this id"},
        {"", "port { sync.Id: \"00000000000000000000000000000001\" }", CAIRN_ERROR_EXISTS,
         "entity port: the world has an entity with this path"},
        {"struct Vec(x: f64, z: f64)", "other { Vec: {1} }", CAIRN_ERROR_LAYOUT, "component Vec"},
    };
    cairn_world *saved = fleet_world();
    cairn_buffer file = file_of(saved, NULL, CAIRN_FORM_CAR);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cairn_error error;
        cairn_world *world = world_of_script(cases[i].prelude);
        assert_done(world, cairn_world_end_prelude(world));
        run_script(world, cases[i].content);
        cairn_cid before = root_of(world, NULL);
        assert_refused(restore_file(world, bytes_of(&file), &error), &error, cases[i].status,
                       cases[i].words);
        assert_same_root(root_of(world, NULL), before);
        assert_int_equal(cairn_lookup(world, "fleet"), 0);
        cairn_world_free(world);
    }
    cairn_buffer_free(&file);
    cairn_world_free(saved);
}

static void a_snapshot_from_a_store_outlives_it(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *saved = fleet_world();
    cairn_world *world = new_world();
    cairn_store *store = NULL;
    cairn_snapshot *snapshot = NULL;
    cairn_cid root;
    assert_ok(cairn_memory_store_new(NULL, &store, &error), &error);
    assert_ok(cairn_root(cairn_world_host(saved), NULL, store, &root, &error), &error);
    assert_ok(cairn_snapshot_new(store, &root, NULL, &snapshot, &error), &error);
    cairn_memory_store_free(store);
    assert_ok(cairn_restore(cairn_world_host(world), snapshot, NULL, &error), &error);
    assert_same_root(root_of(world, NULL), root);
    cairn_snapshot_free(snapshot);
    cairn_world_free(world);
    cairn_world_free(saved);
}

static cairn_world *world_on(test_heap *heap) {
    cairn_error error;
    cairn_world *world = NULL;
    cairn_world_desc desc = CAIRN_DESC(cairn_world_desc, .allocator = test_heap_allocator(heap));
    assert_ok(cairn_world_new(&desc, &world, &error), &error);
    return world;
}

static void add_many_children(cairn_world *world) {
    cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .parent = at_path(world, "fleet"));
    for (int i = 0; i < 60; i++) {
        cairn_entity child = 0;
        assert_done(world, cairn_entity_new(world, &desc, &child));
    }
}

static void saving_survives_each_failed_allocation(void **state) {
    (void)state;
    test_heap heap = {0};
    cairn_world *world = world_on(&heap);
    run_script(world, types);
    run_script(world, fleet);
    add_many_children(world);
    const char *roots[] = {"fleet"};
    cairn_selection selection = CAIRN_DESC(cairn_selection, .roots = roots, .root_count = 1);
    for (int form = CAIRN_FORM_CAR; form <= CAIRN_FORM_DOCUMENT; form++) {
        cairn_buffer expected = file_of(world, &selection, (cairn_form)form);
        size_t live = heap.live;
        for (sweep turns = SWEEP_OF(&heap); !turns.is_over;) {
            cairn_error error;
            cairn_buffer file = {.allocator = test_heap_allocator(&heap)};
            sweep_arm(&turns);
            cairn_status status = cairn_save(
                cairn_world_host(world),
                &CAIRN_DESC(cairn_save_desc, .selection = &selection, .form = (cairn_form)form),
                &file, NULL, &error);
            if (sweep_judge(&turns, status, &error)) {
                assert_int_equal(file.size, expected.size);
                assert_memory_equal(file.data, expected.data, file.size);
            } else {
                assert_int_equal(file.size, 0);
            }
            cairn_buffer_free(&file);
            assert_int_equal(heap.live, live);
        }
        cairn_buffer_free(&expected);
    }
    cairn_world_free(world);
}

static void restoring_survives_each_failed_allocation(void **state) {
    (void)state;
    cairn_world *saved = fleet_world();
    cairn_world *empty = new_world();
    add_many_children(saved);
    cairn_cid roots[] = {root_of(empty, NULL), root_of(saved, NULL)};
    for (int form = CAIRN_FORM_CAR; form <= CAIRN_FORM_DOCUMENT; form++) {
        cairn_buffer file = file_of(saved, NULL, (cairn_form)form);
        test_heap heap = {0};
        for (sweep turns = SWEEP_OF(&heap); !turns.is_over;) {
            cairn_error error;
            cairn_world *world = world_on(&heap);
            bool passed = sweep_try(&turns, restore_file(world, bytes_of(&file), &error), &error);
            assert_int_equal(cairn_lookup(world, "Vec") != 0, passed);
            assert_same_root(root_of(world, NULL), roots[passed]);
            cairn_world_free(world);
            assert_int_equal(heap.live, 0);
        }
        cairn_buffer_free(&file);
    }
    cairn_world_free(empty);
    cairn_world_free(saved);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_arrive_in_the_programs_own_memory_layout),
        cmocka_unit_test(what_a_selection_refers_to_stays_outside),
        cmocka_unit_test(a_clash_is_refused_and_changes_nothing),
        cmocka_unit_test(a_snapshot_from_a_store_outlives_it),
        cmocka_unit_test(saving_survives_each_failed_allocation),
        cmocka_unit_test(restoring_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
