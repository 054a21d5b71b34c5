/* A patch takes its first root to its second, and inverts and composes into the direct patch. */
#include "patch/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void change_some(scene *content, uint64_t *random) {
    for (size_t left = 1 + random_below(random, 12); left; left--) {
        (void)scene_change(content, (int)random_below(random, SCENE_CHANGE_KINDS), random);
    }
}

static void the_laws_hold_for_random_worlds(void **state) {
    fixture *test = *state;
    for (uint64_t seed = 0; seed < 46; seed++) {
        uint64_t random = seed;
        scene *content = scene_random(&random, seed % 15 ? 24 : 120);
        cairn_cid roots[3];
        cairn_world *start = NULL;
        for (size_t i = 0; i < 3; i++) {
            cairn_entity entities[SCENE_MAX];
            cairn_world *world = scene_build(content, &random, entities);
            cairn_selection tagged = CAIRN_DESC(cairn_selection, .tag = entities[0]);
            const cairn_selection *selection = seed % 2 ? &tagged : NULL;
            roots[i] = store_root(test, world, selection);
            start = start ? start : copy_of(world, selection, CAIRN_FORM_CAR);
            cairn_world_free(world);
            change_some(content, &random);
        }
        assert_laws(test, start, roots);
        free(content);
    }
}

static void survivors_keep_their_handles(void **state) {
    fixture *test = *state;
    for (uint64_t seed = 0; seed < 10; seed++) {
        uint64_t random = seed;
        cairn_entity handles[SCENE_MAX];
        cairn_entity others[SCENE_MAX];
        scene *content = scene_random(&random, 30);
        cairn_world *world = scene_build(content, &random, handles);
        for (int i = 0; i < 20; i++) {
            (void)scene_change(content, 1 + (int)random_below(&random, SCENE_CHANGE_KINDS - 1),
                               &random);
        }
        cairn_world *later = scene_build(content, &random, others);
        assert_arrives(
            test, world, NULL,
            patch_between(test, store_root(test, world, NULL), store_root(test, later, NULL)));
        scene_assert_held(content, world);
        for (int i = 0; i < content->count; i++) {
            cairn_entity found;
            const cairn_host *host = cairn_world_host(world);
            assert_ok(host->find_ids(host->world, &content->things[i].id, 1, &found, &test->error),
                      &test->error);
            assert_int_equal(found, handles[i]);
        }
        cairn_world_free(later);
        cairn_world_free(world);
        free(content);
    }
}

/* Takes each script with the next two, as content, and with `root` as the only one selected. */
static void assert_laws_of_scripts(fixture *test, const char *const *scripts, size_t count,
                                   const char *root) {
    cairn_selection below = CAIRN_DESC(cairn_selection, .roots = &root, .root_count = 1);
    for (size_t turn = 0; turn < 2 * count; turn++) {
        const cairn_selection *selection = turn < count ? NULL : &below;
        cairn_cid roots[3];
        cairn_world *start = NULL;
        for (size_t i = 0; i < 3; i++) {
            cairn_world *world = world_of_script(scripts[(turn + i) % count]);
            roots[i] = store_root(test, world, selection);
            start = start ? start : copy_of(world, selection, CAIRN_FORM_CAR);
            cairn_world_free(world);
        }
        assert_laws(test, start, roots);
    }
}

static void the_laws_hold_as_types_change(void **state) {
    static const char *const scripts[] = {
        "struct P(x: f32, y: f32)\nstruct L(a: P, b: P)\ne { P: {1, 2}\n L: {{1, 2}, {3, 4}} }",
        "struct P(x: f32, z: i8)\nstruct L(a: P, b: P)\ne { P: {1, 3}\n L: {{1, 2}, {3, 4}} }",
        "struct P(x: f32, y: f32)\nstruct L(a: P, b: P)\ne { P: {5, 2}\n L: {{1, 2}, {3, 7}} }",
        "struct P(x: f32, y: f32)\nP { (sync.Merge, sync.Counter) }\ne { P: {5, 2} }",
        "struct P(x: f32, y: f32)\nP { x { (sync.Merge, sync.Counter) } }\ne { P: {5, 2} }",
        "struct P(x: f32, y: f32)\nT {}\nP { x { T } }\ne { P: {5, 2} }",
        "struct P(x: f32, y: f32)\nenum C(Red, Blue)\ne { C: {Blue}\n (P, C): {1, 1} }",
        "enum C(Red, Green)\ne { C: {Green} }",
        "e {}"};
    assert_laws_of_scripts(*state, scripts, sizeof scripts / sizeof *scripts, "e");
}

static void the_laws_hold_as_prefabs_and_outside_entities_change(void **state) {
    static const char *const scripts[] = {
        "struct H(n: i32)\nprefab S { H: {1}\n prefab gun {} }\nR {}\nfar {}\n"
        "w { e { tags { T {} }\n s : S { (R, far) } } }",
        "struct H(n: i32)\nprefab S { H: {2}\n prefab fin { H: {3} } }\nR {}\nfar {}\n"
        "w { e { tags { T {} }\n s : S { w.e.tags.T } } }",
        "R {}\nnear {}\nw { e { tags { T {} }\n s { (R, near)\n (R, w) } } }",
        "struct H(n: i32)\nprefab S { H: {4} }\nw { e { tags { T {} }\n t : S { w.e.tags.T } } }"};
    assert_laws_of_scripts(*state, scripts, sizeof scripts / sizeof *scripts, "w.e");
}

static void a_patch_of_a_selection_leaves_the_rest_of_the_world(void **state) {
    fixture *test = *state;
    const char *root = "w.e";
    cairn_selection below = CAIRN_DESC(cairn_selection, .roots = &root, .root_count = 1);
    cairn_world *world = world_of_script("R {}\nfar {}\nidle { R }\nw { e { a { (R, far) } } }");
    cairn_world *later = world_of_script("R {}\nfar {}\nidle { R }\nw { e { b { (R, idle) } } }");
    assert_arrives(
        test, world, &below,
        patch_between(test, store_root(test, world, &below), store_root(test, later, &below)));
    assert_same_root(root_of(world, NULL), root_of(later, NULL));
    cairn_world_free(later);
    cairn_world_free(world);
}

typedef struct counting_store {
    const cairn_store *blocks;
    size_t reads;
} counting_store;

static cairn_status count_read(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                               cairn_error *error) {
    counting_store *counter = context;
    counter->reads++;
    return counter->blocks->get(counter->blocks->context, cid, bytes, error);
}

static cairn_world *long_list(int count, int moved) {
    char *code = malloc((size_t)count * 16);
    assert_non_null(code);
    int size = sprintf(code, "list {\nOrderedChildren\n");
    for (int i = 0; i < count; i++) {
        size += i == moved ? 0 : sprintf(code + size, "c%d {}\n", i);
        size += i == count / 4 && moved >= 0 ? sprintf(code + size, "c%d {}\n", moved) : 0;
    }
    (void)sprintf(code + size, "}");
    cairn_world *world = world_of_script(code);
    free(code);
    return world;
}

static void a_move_in_a_long_order_is_small(void **state) {
    fixture *test = *state;
    cairn_world *worlds[] = {long_list(3000, -1), long_list(3000, 2500), long_list(2900, 17)};
    cairn_cid roots[3];
    for (size_t i = 0; i < 3; i++) {
        roots[i] = store_root(test, worlds[i], NULL);
    }
    counting_store counter = {test->store, 0};
    cairn_store store = CAIRN_DESC(cairn_store, .context = &counter, .get = count_read);
    cairn_patch *patch;
    assert_ok(cairn_patch_new(&store, &roots[0], &roots[1], NULL, &patch, &test->error),
              &test->error);
    assert_in_range(counter.reads, 1, 50);
    assert_in_range(cairn_patch_bytes(patch).size, 1, 400);
    cairn_patch_free(patch);
    assert_laws(test, worlds[0], roots);
    cairn_world_free(worlds[1]);
    cairn_world_free(worlds[2]);
}

typedef struct entry {
    uint8_t key;
    uint8_t value;
} entry;

typedef struct containers {
    uint8_t pair[2];
    entry maybe; /* The key says whether there is a value. */
    cairn_vector list;
    cairn_vector table;
} containers;

static cairn_world *random_containers(uint64_t *random) {
    static const cairn_layout byte = {.kind = CAIRN_KIND_U8};
    static const cairn_layout option = {.kind = CAIRN_KIND_OPTION, .element = &byte};
    static const cairn_layout vector = {.kind = CAIRN_KIND_VECTOR, .element = &option};
    static const cairn_layout map = {.kind = CAIRN_KIND_MAP, .key = &byte, .element = &byte};
    static const cairn_member members[] = {{.name = "pair", .kind = CAIRN_KIND_U8, .count = 2},
                                           {.name = "maybe", .layout = &option},
                                           {.name = "list", .layout = &vector},
                                           {.name = "table", .layout = &map}};
    static const cairn_layout layout = {
        .path = "Box", .kind = CAIRN_KIND_STRUCT, .members = members, .member_count = 4};
    entry list[30];
    entry table[4];
    for (size_t i = 0; i < 30; i++) {
        list[i] = (entry){(uint8_t)random_below(random, 2), (uint8_t)random_below(random, 2)};
        table[i % 4] = (entry){(uint8_t)((2 * (i % 4)) + list[i].key), list[i].value};
    }
    containers value = {{list[29].key, list[29].value},
                        list[28],
                        {.items = list, .count = (uint32_t)random_below(random, 28)},
                        {.items = table, .count = (uint32_t)random_below(random, 5)}};
    cairn_world *world = world_of_script("e {}");
    cairn_entity type;
    assert_done(world, cairn_type_register(world, &layout, &type));
    if (random_below(random, 4)) {
        assert_done(world, cairn_set(world, at_path(world, "e"), type, &value, sizeof value));
    }
    return world;
}

static void the_laws_hold_for_containers(void **state) {
    fixture *test = *state;
    for (uint64_t seed = 0; seed < 25; seed++) {
        uint64_t random = seed;
        cairn_cid roots[3];
        cairn_world *world = NULL;
        for (size_t i = 3; i-- > 0;) {
            cairn_world_free(world);
            world = random_containers(&random);
            roots[i] = store_root(test, world, NULL);
        }
        assert_laws(test, world, roots);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_laws_hold_for_random_worlds),
        FIXTURE_TEST(survivors_keep_their_handles),
        FIXTURE_TEST(the_laws_hold_as_types_change),
        FIXTURE_TEST(the_laws_hold_as_prefabs_and_outside_entities_change),
        FIXTURE_TEST(a_patch_of_a_selection_leaves_the_rest_of_the_world),
        FIXTURE_TEST(a_move_in_a_long_order_is_small),
        FIXTURE_TEST(the_laws_hold_for_containers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
