/* Unloading selections and loading them again. */
#include "restore/fixture.h"
#include "snapshot/scene.h"

#include <pthread.h>
#include <stdlib.h>

#define LEVELS                                                                                     \
    "kit { struct Vec(x: f32, y: f32); struct Door(at: Vec, to: entity); struct Spare(n: u8)\n"    \
    "  Locked {}; Vec { (OnInstantiate, Inherit) }\n"                                              \
    "  prefab Lamp { OrderedChildren; Vec: {1, 2}; stand {}; bulb { Vec: {0, 1} } } }\n"           \
    "using kit\n"                                                                                  \
    "cave { mouth { Vec: {3, 4} }; rubble { stone {} } }\n"                                        \
    "town { OrderedChildren; well : Lamp {}; gate { Door: {to: cave.mouth}; Locked }; inn {} }\n"

typedef struct door {
    float at[2];
    cairn_entity to;
} door;

static void references_keep_their_ids_and_bind_again(void **state) {
    (void)state;
    cairn_world *world = world_of_script(LEVELS);
    cairn_cid whole = root_of(world, NULL);
    cairn_cid town = root_of(world, ROOTS("town"));
    cairn_snapshot *cave = snapshot_of(world, ROOTS("cave"));
    cairn_entity mouth = at_path(world, "cave.mouth");
    cairn_entity vec = at_path(world, "kit.Vec");

    unload(world, ROOTS("cave"));
    assert_int_equal(origin_of(world, mouth), CAIRN_ORIGIN_PLACEHOLDER);
    assert_false(cairn_has(world, mouth, vec));
    assert_int_equal(cairn_lookup(world, "cave.rubble"), 0);
    assert_same_root(root_of(world, ROOTS("town")), town);

    /* The reference also survives a save that is made meanwhile. */
    cairn_world *later = copy_of(world, NULL, CAIRN_FORM_CAR);
    cairn_world *const worlds[] = {world, later};
    for (size_t i = 0; i < 2; i++) {
        restore(worlds[i], cave, NULL);
        assert_same_root(root_of(worlds[i], NULL), whole);
    }
    const door *gate = cairn_get(world, at_path(world, "town.gate"), at_path(world, "kit.Door"));
    assert_int_equal(gate->to, mouth);
    assert_true(cairn_has(world, mouth, vec));
    cairn_world_free(later);
    cairn_snapshot_free(cave);
    cairn_world_free(world);
}

static void unloaded_definitions_go_on_working(void **state) {
    (void)state;
    cairn_world *world = world_of_script(LEVELS);
    cairn_cid whole = root_of(world, NULL);
    cairn_cid town = root_of(world, ROOTS("town"));
    cairn_snapshot *kit = snapshot_of(world, ROOTS("kit"));
    unload(world, ROOTS("kit"));
    assert_same_root(root_of(world, ROOTS("town")), town);
    assert_non_null(cairn_get(world, at_path(world, "town.well"), at_path(world, "kit.Vec")));
    assert_int_equal(cairn_lookup(world, "kit.Spare"), 0);
    restore(world, kit, NULL);
    assert_same_root(root_of(world, NULL), whole);
    cairn_snapshot_free(kit);
    cairn_world_free(world);
}

static void a_child_keeps_its_place_under_a_loaded_parent(void **state) {
    (void)state;
    cairn_world *world = world_of_script(LEVELS);
    cairn_cid whole = root_of(world, NULL);
    cairn_snapshot *well = snapshot_of(world, ROOTS("town.well"));
    unload(world, ROOTS("town.well"));
    assert_int_equal(cairn_lookup(world, "town.well.bulb"), 0);
    restore(world, well, NULL);
    assert_same_root(root_of(world, NULL), whole);
    cairn_snapshot_free(well);
    cairn_world_free(world);
}

/* Loads and unloads the pieces at random, then loads the rest, and at last unloads them all. */
static void stream(cairn_world *world, const char *const *paths, size_t count, size_t left_over,
                   uint64_t *random) {
    cairn_cid whole = root_of(world, NULL);
    cairn_snapshot *pieces[SCENE_MAX];
    bool is_away[SCENE_MAX] = {false};
    for (size_t i = 0; i < count; i++) {
        pieces[i] = snapshot_of(world, ROOTS(paths[i]));
    }
    for (size_t step = 0; step < 4 * count; step++) {
        size_t i = step < 3 * count ? random_below(random, count) : step % count;
        if (is_away[i]) {
            restore(world, pieces[i], NULL);
            assert_same_root(root_of(world, ROOTS(paths[i])), cairn_snapshot_root(pieces[i]));
        } else if (step < 3 * count) {
            unload(world, ROOTS(paths[i]));
        }
        is_away[i] = !is_away[i] && step < 3 * count;
    }
    assert_same_root(root_of(world, NULL), whole);
    for (size_t i = 0; i < count; i++) {
        unload(world, ROOTS(paths[i]));
        cairn_snapshot_free(pieces[i]);
    }
    assert_int_equal(count_entities(world), left_over);
}

static void any_order_ends_at_the_first_root_and_leaves_nothing(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++) {
        uint64_t random = seed;
        scene *content = scene_random(&random, 12 + (int)random_below(&random, 30));
        cairn_entity handles[SCENE_MAX];
        cairn_world *world = scene_build(content, &random, handles);
        cairn_buffer spelled[SCENE_MAX] = {{0}};
        const char *paths[SCENE_MAX];
        size_t count = 0;
        for (int i = 0; i < content->count; i++) {
            if (content->things[i].parent == SCENE_NONE) {
                assert_int_equal(
                    cairn_path_write(cairn_world_host(world), handles[i], &spelled[count], NULL),
                    CAIRN_OK);
                paths[count] = (const char *)spelled[count].data;
                count++;
            }
        }
        stream(world, paths, count, count_entities(world) - (size_t)content->count, &random);
        while (count) {
            cairn_buffer_free(&spelled[--count]);
        }
        cairn_world_free(world);
        free(content);
    }
}

static void a_tagged_selection_goes_back_among_the_rest(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++) {
        uint64_t random = seed;
        scene *content = scene_random(&random, 60);
        cairn_entity handles[SCENE_MAX];
        cairn_world *world = scene_build(content, &random, handles);
        cairn_cid whole = root_of(world, NULL);
        for (int tag = 0; tag < SCENE_TAGS; tag++) {
            cairn_selection tagged = CAIRN_DESC(cairn_selection, .tag = handles[tag]);
            cairn_snapshot *snapshot = snapshot_of(world, &tagged);
            unload(world, &tagged);
            restore(world, snapshot, tag % 2 ? IN_PLACE(&tagged) : NULL);
            assert_same_root(root_of(world, NULL), whole);
            cairn_snapshot_free(snapshot);
        }
        cairn_world_free(world);
        free(content);
    }
}

static void types_and_prefabs_stream_like_the_rest(void **state) {
    (void)state;
    cairn_world *empty = new_world();
    for (uint64_t seed = 0; seed < 20; seed++) {
        uint64_t random = seed;
        cairn_world *world = world_of_script(LEVELS "kit.Vec.x { (Merge, Counter) }");
        stream(world, (const char *[]){"town", "kit", "cave"}, 3, count_entities(empty), &random);
        cairn_world_free(world);
    }
    cairn_world_free(empty);
}

static void a_registered_type_is_never_deleted(void **state) {
    (void)state;
    static const cairn_layout layout = {CAIRN_LAYOUT_SIZES, .path = "game.Score",
                                        .kind = CAIRN_KIND_U32, .merge = CAIRN_MERGE_COUNTER};
    cairn_world *world = new_world();
    cairn_snapshot *nothing = snapshot_of(world, NULL);
    cairn_entity type = 0;
    assert_done(world, cairn_type_register(world, &layout, &type));
    for (int round = 0; round < 2; round++) {
        assert_done(world, cairn_set(world, type, type, &(uint32_t){7}, sizeof(uint32_t)));
        if (round) {
            unload(world, NULL);
        } else {
            restore(world, nothing, IN_PLACE(NULL));
            assert_null(cairn_get(world, type, type));
        }
        assert_same_root(root_of(world, NULL), cairn_snapshot_root(nothing));
        assert_int_equal(cairn_type_layout(world, type)->merge, CAIRN_MERGE_COUNTER);
    }
    cairn_snapshot_free(nothing);
    cairn_world_free(world);
}

typedef struct reading {
    cairn_bytes file;
    cairn_snapshot *snapshot;
    cairn_status status;
} reading;

static void *open_file(void *context) {
    reading *job = context;
    job->status = cairn_snapshot_open(job->file, NULL, &job->snapshot, NULL);
    return NULL;
}

static void a_file_is_opened_on_another_thread_while_the_world_changes(void **state) {
    (void)state;
    cairn_world *world = world_of_script(LEVELS);
    cairn_cid whole = root_of(world, NULL);
    cairn_buffer file = file_of(world, ROOTS("cave"), CAIRN_FORM_CAR);
    reading job = {.file = bytes_of(&file)};
    pthread_t reader;
    assert_int_equal(pthread_create(&reader, NULL, open_file, &job), 0);
    unload(world, ROOTS("cave"));
    assert_int_equal(pthread_join(reader, NULL), 0);
    assert_int_equal(job.status, CAIRN_OK);
    restore(world, job.snapshot, NULL);
    assert_same_root(root_of(world, NULL), whole);
    cairn_snapshot_free(job.snapshot);
    cairn_buffer_free(&file);
    cairn_world_free(world);
}

static cairn_status try_unload(cairn_world *world, const void *selection, cairn_error *error) {
    return cairn_unload(cairn_world_host(world), selection, error);
}

static void unloading_fails_cleanly(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *world = world_of_script(LEVELS);
    assert_refused(try_unload(world, ROOTS("cav"), &error), &error, CAIRN_ERROR_NOT_FOUND, "cave");
    cairn_world_free(world);
    sweep_allocations(LEVELS, try_unload, ROOTS("kit", "cave"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(references_keep_their_ids_and_bind_again),
        cmocka_unit_test(unloaded_definitions_go_on_working),
        cmocka_unit_test(a_child_keeps_its_place_under_a_loaded_parent),
        cmocka_unit_test(any_order_ends_at_the_first_root_and_leaves_nothing),
        cmocka_unit_test(a_tagged_selection_goes_back_among_the_rest),
        cmocka_unit_test(types_and_prefabs_stream_like_the_rest),
        cmocka_unit_test(a_registered_type_is_never_deleted),
        cmocka_unit_test(a_file_is_opened_on_another_thread_while_the_world_changes),
        cmocka_unit_test(unloading_fails_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
