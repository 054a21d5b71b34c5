/* cairn_flecs_json_load on a file that is sound, damaged, or read without enough memory. */
#include "support/sweep.h"

#include "cairn/ecs.h"
#include "cairn/flecs_json.h"
#include "cairn/script.h"

#include <stdlib.h>
#include <string.h>

static const char script[] = "struct Spot(x: f32, to: entity)\n"
                             "enum Mood(Calm, Cross: 4)\n"
                             "vector Trail(Spot)\n"
                             "Likes {}\n"
                             "prefab Cart { _ { Spot: {1} } }\n"
                             "cart : Cart { Mood: {Cross}; Trail: [{2, cart}] }\n"
                             "_ { (Likes, cart); (Spot, Likes): {0.5}; lamp {} }\n";

/* With single quotes for double ones. */
static const char dump[] =
    "{'results': ["
    "{'name': 'Spot', 'components': {'flecs.meta.type': null, 'flecs.meta.struct': {'members': ["
    "  {'name': 'x', 'type': 'flecs.meta.f32'}, {'name': 'to', 'type': 'flecs.meta.entity'}]}}},"
    "{'name': 'Mood', 'tags': ['flecs.core.OneOf'], 'components': {'flecs.meta.type': null,"
    "  'flecs.meta.enum': {'underlying_type': 'flecs.meta.i32'}}},"
    "{'parent': 'Mood', 'name': 'Calm', 'components': {'(flecs.core.constant,flecs.meta.i32)': 0}},"
    "{'parent': 'Mood', 'name': 'Cross', 'components': {'(flecs.core.constant,flecs.meta.i32)': "
    "4}},"
    "{'name': 'Trail', 'components': {'flecs.meta.type': null, 'flecs.meta.vector': {'type': "
    "'Spot'}}},"
    "{'name': 'Likes'},"
    "{'name': 'Cart', 'tags': ['flecs.core.Prefab']},"
    "{'parent': 'Cart', 'name': '#7', 'tags': ['flecs.core.Prefab'],"
    "  'components': {'Spot': {'x': 1, 'to': '#0'}}},"
    "{'parent': 'cart', 'name': '#8', 'components': {'Spot': {'x': 1, 'to': '#0'}}},"
    "{'name': 'cart', 'pairs': {'flecs.core.IsA': 'Cart'},"
    "  'components': {'Mood': 'Cross', 'Trail': [{'x': 2, 'to': 'cart'}]}},"
    "{'parent': '#9', 'name': 'lamp'},"
    "{'name': '#9', 'pairs': {'Likes': ['cart']}, 'components': {'(Spot,Likes)': {'x': 0.5}}}]}";

static const char query[] =
    "{'type_info': {'Spot': {'x': ['float', {'unit': 'm'}], 'all': ['array', ['enum', 'A'], 1]}},"
    " 'field_info': [{'id': 'Spot', 'type': 'Spot'}, {'id': '(Likes,*)'}, {'id': 'Odd', 'type': "
    "'Odd'}],"
    " 'results': [{'parent': 'a.b', 'name': '#5', 'doc': {'brief': 'Short'}, 'tags': ['Prefab'],"
    "  'inherited': {'Base': {'tags': ['Tall']}},"
    "  'fields': {'ids': [0, ['Likes', 'c'], 0], 'sources': [0, 0, 'a'], 'is_set': [true, true, "
    "true],"
    "   'values': [{'x': 1, 'all': ['A']}, 0, {'list': [1, 'NaN']}]}}]}";

static char *with_double_quotes(const char *text) {
    char *copy = malloc(strlen(text) + 1);
    assert_non_null(copy);
    for (size_t i = 0; i <= strlen(text); i++) {
        copy[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    }
    return copy;
}

static void on_warning(void *count, const cairn_error *warning) {
    assert_string_equal(warning->file, "world.json");
    ++*(size_t *)count;
}

/* This is the example of docs/flecs-json.md. */
static cairn_status load(cairn_world *world, const char *json, void *context, cairn_error *error) {
    cairn_text_file file = {.name = "world.json",
                            .contents = {(const uint8_t *)json, strlen(json)}};
    cairn_flecs_json_desc desc =
        CAIRN_DESC(cairn_flecs_json_desc, .on_warning = on_warning, .context = context);
    return cairn_flecs_json_load(cairn_world_host(world), &file, &desc, error);
}

static cairn_world *new_world(test_heap *heap) {
    cairn_world *world = NULL;
    cairn_error error;
    assert_ok(cairn_world_new(&CAIRN_DESC(cairn_world_desc, .allocator = test_heap_allocator(heap)),
                              &world, &error),
              &error);
    return world;
}

static cairn_cid root_of(cairn_world *world) {
    cairn_cid root;
    cairn_error error;
    assert_ok(cairn_root(cairn_world_host(world), NULL, NULL, &root, &error), &error);
    return root;
}

static size_t count_entities(cairn_world *world) {
    const cairn_host *host = cairn_world_host(world);
    return host->entities(host->world, NULL, 0);
}

static void a_dump_has_the_root_of_its_script(void **state) {
    (void)state;
    test_heap heap = {0};
    cairn_world *loaded = new_world(&heap);
    cairn_world *run = new_world(&heap);
    char *json = with_double_quotes(dump);
    cairn_error error;
    size_t warnings = 0;
    assert_ok(load(loaded, json, &warnings, &error), &error);
    assert_int_equal(warnings, 0);
    assert_ok(cairn_script_run(
                  run, &CAIRN_DESC(cairn_script_desc, .code = script, .code_size = strlen(script)),
                  &error),
              &error);
    cairn_cid roots[] = {root_of(loaded), root_of(run)};
    assert_memory_equal(&roots[0], &roots[1], sizeof *roots);
    free(json);
    cairn_world_free(loaded);
    cairn_world_free(run);
}

static void the_object_of_a_module_is_no_part(void **state) {
    (void)state;
    test_heap heap = {0};
    cairn_world *world = new_world(&heap);
    char *json = with_double_quotes(
        "{'results': [{'name': 'game', 'tags': ['flecs.core.Module'], 'components': {"
        "'flecs.core.Component': {'size': 1, 'alignment': 1}, 'game': null}}]}");
    cairn_error error;
    size_t warnings = 0;
    assert_ok(load(world, json, &warnings, &error), &error);
    assert_int_equal(warnings, 0);
    cairn_entity module = cairn_lookup(world, "game");
    assert_true(module && !cairn_has(world, module, module));
    free(json);
    cairn_world_free(world);
}

static void a_lack_of_memory_changes_nothing(void **state) {
    (void)state;
    const char *const texts[] = {dump, query};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        test_heap heap = {0};
        cairn_world *world = new_world(&heap);
        char *json = with_double_quotes(texts[i]);
        size_t before = count_entities(world);
        size_t warnings = 0;
        cairn_error error;
        for (sweep turns = SWEEP_OF(&heap);
             !sweep_try(&turns, load(world, json, &warnings, &error), &error);) {
            assert_int_equal(count_entities(world), before);
        }
        free(json);
        cairn_world_free(world);
        assert_int_equal(heap.live, 0);
    }
}

/* Puts another value, or the text of another string, in the place of a string. */
static void mutate(char *json, uint64_t *seed) {
    static const char *const others[] = {"0",    "-1",     "[]",  "{}", "null",
                                         "\"\"", "\"#9\"", "[0]", "1e9"};
    size_t starts[256];
    size_t count = 0;
    bool is_inside = false;
    for (size_t i = 0; json[i] && count < 256; i++) {
        starts[count] = i;
        count += json[i] == '"' && !is_inside;
        is_inside ^= json[i] == '"';
    }
    char *target = json + starts[random_below(seed, count)];
    size_t room = strcspn(target + 1, "\"") + 2;
    const char *source = json + starts[random_below(seed, count)];
    size_t size = strcspn(source + 1, "\"") + 2;
    if (random_below(seed, 3) == 0) {
        source = others[random_below(seed, sizeof others / sizeof *others)];
        size = strlen(source);
    }
    if (size <= room) {
        memmove(target, source, size);
        memset(target + size, ' ', room - size);
    }
}

static void a_damaged_file_loads_whole_or_not_at_all(void **state) {
    (void)state;
    test_heap heap = {0};
    uint64_t seed = 6;
    size_t refused = 0;
    size_t rounds = 600;
    for (size_t round = 0; round < rounds; round++) {
        cairn_world *world = new_world(&heap);
        char *json = with_double_quotes(round % 2 ? dump : query);
        for (size_t left = 1 + (round % 5); left; left--) {
            mutate(json, &seed);
        }
        size_t before = count_entities(world);
        size_t warnings = 0;
        cairn_error error;
        if (load(world, json, &warnings, &error) == CAIRN_OK) {
            (void)root_of(world);
        } else {
            assert_string_equal(error.file, "world.json");
            assert_int_equal(count_entities(world), before);
            refused++;
        }
        free(json);
        cairn_world_free(world);
    }
    assert_in_range(refused, rounds / 10, rounds - (rounds / 10));
    assert_int_equal(heap.live, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_dump_has_the_root_of_its_script),
                                       cmocka_unit_test(the_object_of_a_module_is_no_part),
                                       cmocka_unit_test(a_lack_of_memory_changes_nothing),
                                       cmocka_unit_test(a_damaged_file_loads_whole_or_not_at_all)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
