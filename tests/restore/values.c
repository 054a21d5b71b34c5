/* What is asked of the values in a world: rules, checked sets, Ephemeral data, blobs and ids. */
#include "restore/fixture.h"

#include "cairn/json.h"

#include <stdlib.h>
#include <string.h>

#define HULLS                                                                                      \
    "struct Hull(hits: {u8, range: {1, 100}}, speed: f32, escort: entity)\n"                       \
    "tug { Hull: {50} }; ark {}\n"

static cairn_status save(cairn_world *world, const cairn_save_desc *desc, cairn_error *error) {
    cairn_buffer file = {0};
    cairn_status status = cairn_save(cairn_world_host(world), desc, &file, NULL, error);
    assert_int_equal(file.size != 0, status == CAIRN_OK);
    cairn_buffer_free(&file);
    return status;
}

static cairn_buffer cbor_of(const char *json) {
    cairn_error error;
    cairn_buffer value = {0};
    assert_ok(
        cairn_json_to_cbor((cairn_bytes){(const uint8_t *)json, strlen(json)}, &value, &error),
        &error);
    return value;
}

static cairn_status set_with(cairn_world *world, cairn_set_desc desc, const char *json,
                             cairn_error *error) {
    cairn_buffer value = cbor_of(json);
    desc.value = bytes_of(&value);
    cairn_status status = cairn_set_checked(cairn_world_host(world), &desc, error);
    cairn_buffer_free(&value);
    return status;
}

static cairn_status set(cairn_world *world, const char *entity, const char *component,
                        const char *json, cairn_error *error) {
    return set_with(world, CAIRN_DESC(cairn_set_desc, .entity = entity, .component = component),
                    json, error);
}

/* ---- Rules ---- */

static void count_finding(void *count, const cairn_error *finding) {
    assert_int_equal(finding->status, CAIRN_ERROR_RULE);
    assert_string_equal(finding->component, "Hull");
    ++*(int *)count;
}

static void save_and_restore_name_the_broken_rule(void **state) {
    (void)state;
    static const char words[] =
        "entity Wreck, component Hull, member hits: the value 0 breaks the rule min = 1";
    cairn_error error;
    cairn_world *saved = world_of_script(
        HULLS "Hull { (OnInstantiate, Inherit) }; prefab Wreck { Hull: {0} }; ark : Wreck {}");
    assert_ok(save(saved, &CAIRN_DESC(cairn_save_desc, .selection = ROOTS("tug")), &error), &error);
    assert_refused(save(saved, &CAIRN_DESC(cairn_save_desc, .selection = ROOTS("ark")), &error),
                   &error, CAIRN_ERROR_RULE, words);

    cairn_snapshot *snapshot = snapshot_of(saved, NULL);
    cairn_world *world = new_world();
    assert_refused(cairn_restore(cairn_world_host(world), snapshot, NULL, &error), &error,
                   CAIRN_ERROR_RULE, words);
    assert_int_equal(cairn_lookup(world, "tug"), 0);

    int count = 0;
    cairn_rule_desc rules =
        CAIRN_DESC(cairn_rule_desc, .on_broken = count_finding, .context = &count);
    restore(world, snapshot, &CAIRN_DESC(cairn_restore_desc, .rules = &rules));
    assert_int_equal(count, 1);
    run_script(world, "tug { Hull: {101} }");
    assert_ok(save(world, &CAIRN_DESC(cairn_save_desc, .rules = &rules), &error), &error);
    assert_int_equal(count, 3);
    cairn_world_free(world);
    cairn_snapshot_free(snapshot);
    cairn_world_free(saved);
}

static const char *refuse_odd(void *context, const void *value) {
    (void)context;
    return *(const uint32_t *)value % 2 ? "it is odd" : NULL;
}

static void count_call(void *count, void *value) {
    (void)value;
    ++*(int *)count;
}

static bool lacks_key(void *context, const char *catalogue, const cairn_item *key) {
    (void)context;
    return strcmp(catalogue, "items") == 0 && key->as.integer > 10;
}

static void registering_over_a_restored_type_adopts_its_callbacks(void **state) {
    (void)state;
    for (int is_named = 0; is_named < 2; is_named++) {
        int destroyed = 0;
        cairn_error error;
        cairn_hooks hooks = CAIRN_DESC(cairn_hooks, .context = &destroyed, .destroy = count_call);
        cairn_member key = {
            .name = "key", .kind = CAIRN_KIND_U32, .validator.name = "even", .catalogue = "items"};
        cairn_layout inner = {CAIRN_LAYOUT_SIZES, .path = is_named ? "Slot" : NULL,
                              .kind = CAIRN_KIND_STRUCT, .members = &key, .member_count = 1};
        cairn_layout outer = {CAIRN_LAYOUT_SIZES, .path = "Bag", .kind = CAIRN_KIND_ARRAY,
                              .element = &inner, .count = 1};
        cairn_world *saved = world_of_script("a {}");
        assert_done(saved, cairn_type_register(saved, &outer, NULL));
        assert_ok(set(saved, "a", "Bag", "[{\"key\": 11}]", &error), &error);
        cairn_world *world = copy_of(saved, NULL, CAIRN_FORM_CAR);
        cairn_rule_desc rules = CAIRN_DESC(cairn_rule_desc, .lacks_key = lacks_key);
        assert_refused(cairn_validate(cairn_world_host(world), NULL, &rules, NULL, &error), &error,
                       CAIRN_ERROR_RULE, "catalogue = items");

        key.validator.check = refuse_odd;
        inner.hooks = &hooks;
        hooks.construct = count_call;
        assert_refused(cairn_type_register(world, &outer, NULL), cairn_world_error(world),
                       CAIRN_ERROR_STATE, "register it before");
        hooks.construct = NULL;
        assert_done(world, cairn_type_register(world, &outer, NULL));
        assert_refused(save(world, NULL, &error), &error, CAIRN_ERROR_RULE, "it is odd");
        assert_same_root(root_of(world, NULL), root_of(saved, NULL));
        cairn_world_free(world);
        assert_int_equal(destroyed, 1);
        cairn_world_free(saved);
    }
}

/* ---- The checked set ---- */

#define KINDS                                                                                      \
    HULLS "enum Hue(Red, Blue); bitmask Side(Port, Bow)\n"                                         \
          "Stock { map: {key_type: i32, type: f16} }; Route { vector: {type: entity} }\n"          \
          "struct Rig(hue: Hue, side: Side, stock: Stock, route: Route, part: id)\n"               \
          "Hull { Exclusive }; ark { (Hull, ark): {9} }\n"

static void a_checked_set_gives_what_a_script_does(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *world = world_of_script(KINDS);
    cairn_world *expected =
        world_of_script(KINDS "ark { Hull: {7, 0.1, tug}; (Hull, tug): {8, -3}\n"
                              "  Rig: {Blue, Port|Bow, [2: 0.3, 30: 1], [tug, ark], Hue} }");
    assert_ok(
        set(world, "ark", "Hull", "{\"hits\": 7.0, \"speed\": 0.1, \"escort\": \"tug\"}", &error),
        &error);
    assert_ok(
        set_with(world,
                 CAIRN_DESC(cairn_set_desc, .entity = "ark", .component = "Hull", .target = "tug"),
                 "{\"hits\": 8, \"speed\": -3, \"escort\": null}", &error),
        &error);
    assert_ok(set(world, "ark", "Rig",
                  "{\"hue\": 1, \"side\": [\"Bow\", \"Port\"], \"stock\": [[30, 1], [2, 0.3]],"
                  " \"route\": [\"tug\", \"ark\"], \"part\": \"Hue\"}",
                  &error),
              &error);
    assert_same_root(root_of(world, NULL), root_of(expected, NULL));
    cairn_world_free(expected);
    cairn_world_free(world);
}

static void a_checked_set_names_the_fault_and_changes_nothing(void **state) {
    (void)state;
    static const struct {
        const char *component;
        const char *json;
        cairn_status status;
        const char *words;
    } cases[] = {
        {"Hull", "{\"hits\": 101, \"speed\": 1, \"escort\": null}", CAIRN_ERROR_RULE,
         "entity tug, component Hull, member hits: the value 101 breaks the rule max = 100"},
        {"Hull", "{\"hits\": 1.5, \"speed\": 1, \"escort\": null}", CAIRN_ERROR_FORMAT,
         "member hits"},
        {"Hull", "{\"hits\": 1, \"speed\": 1e39, \"escort\": null}", CAIRN_ERROR_LAYOUT,
         "member speed: the number is out of range for f32"},
        {"Hull", "{\"hits\": 1, \"speed\": 1}", CAIRN_ERROR_LAYOUT, "missing member 'escort'"},
        {"Hull", "{\"hit\": 1}", CAIRN_ERROR_LAYOUT, "unknown member 'hit'"},
        {"Route", "[\"ark\", \"arc\"]", CAIRN_ERROR_NOT_FOUND, "[1]: no entity has the path 'arc'"},
        {"Route", "[{\"/\": {\"bytes\": \"AQEBAQEBAQEBAQEBAQEBAQ\"}}]", CAIRN_ERROR_NOT_FOUND,
         "no entity has the id 0101"},
        {"Stock", "[[1, 1], [1, 2]]", CAIRN_ERROR_FORMAT, "keys repeat"},
        {"Side", "[\"Aft\"]", CAIRN_ERROR_LAYOUT, "unknown constant 'Aft'"},
        {"sync.Blob", "{\"/\": {\"bytes\": \"AQ\"}}", CAIRN_ERROR_ARGUMENT, "cairn_set_desc.blobs"},
        {"ark", "1", CAIRN_ERROR_ARGUMENT, "it has no type"},
        {"Hul", "1", CAIRN_ERROR_NOT_FOUND, "the path 'Hul'"}};
    cairn_world *world = world_of_script(KINDS);
    cairn_cid before = root_of(world, NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cairn_error error;
        assert_refused(set(world, "tug", cases[i].component, cases[i].json, &error), &error,
                       cases[i].status, cases[i].words);
        assert_same_root(root_of(world, NULL), before);
    }
    cairn_world_free(world);
}

/* ---- Ephemeral data ---- */

#define CURSORS                                                                                    \
    "struct Cursor(at: u8); Cursor { (Sync, Ephemeral) }; Sees { (Sync, Ephemeral) }\n"            \
    "struct Step(cost: u8, heat: u8); Step { heat { (Sync, Ephemeral) } }\n"                       \
    "Steps { vector: {type: Step} }; struct Plan(goal: u8, steps: Steps)\n"                        \
    "b { sync.Id: \"02020202020202020202020202020202\"; Plan: {1, [{2, 3}]} }\n"                   \
    "a { sync.Id: \"01010101010101010101010101010101\"; Cursor: {4}; (Sees, b) }; c {}\n"

/* The value as JSON without its ids or any space. */
static void assert_ephemeral(cairn_world *world, const cairn_selection *selection,
                             const char *expected) {
    cairn_error error;
    cairn_buffer value = {0};
    cairn_buffer json = {0};
    assert_ok(cairn_ephemeral_read(cairn_world_host(world), selection, &value, &error), &error);
    assert_ok(cairn_json_from_cbor(bytes_of(&value), &json, &error), &error);
    static const char id_start[] = "{'/':{'bytes':'";
    const size_t id_size = sizeof id_start - 1 + 22 + 3;
    char text[1024] = {0};
    size_t size = 0;
    for (size_t i = 0; i < json.size && size < sizeof text - 1; i++) {
        text[size] = (char)(json.data[i] == '"' ? '\'' : json.data[i]);
        size += json.data[i] > ' ';
        if (size >= id_size && memcmp(text + size - id_size, id_start, sizeof id_start - 1) == 0) {
            size -= id_size;
            text[size++] = '#';
        }
    }
    text[size] = '\0';
    assert_string_equal(text, expected);
    cairn_buffer_free(&json);
    cairn_buffer_free(&value);
}

static void ephemeral_parts_and_members_have_their_own_value(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *world = world_of_script(CURSORS);
    assert_ok(
        set(world, "b", "Plan", "{\"goal\": 1, \"steps\": [{\"cost\": 2, \"heat\": 5}]}", &error),
        &error);
    assert_ephemeral(world, NULL,
                     "{'version':1,'entities':[{'id':#,'path':'a','parts':["
                     "{'part':[#,#],'paths':['Sees','b']},"
                     "{'part':[#],'paths':['Cursor'],'value':{'at':4}}]},"
                     "{'id':#,'path':'b','parts':["
                     "{'part':[#],'paths':['Plan'],'members':{'steps':[{'heat':5}]}}]}]}");
    assert_ephemeral(world, ROOTS("c"), "{'version':1,'entities':[]}");
    cairn_world_free(world);
}

/* ---- Layouts and blobs ---- */

static void a_layout_that_the_reader_does_not_know_is_refused(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *reader = world_of_script(HULLS "struct Flag(hue: u8)");
    cairn_world *later = world_of_script(HULLS "struct Flag(hue: u16)");
    const char *const paths[] = {"Flag", "Hull"};
    cairn_cid known[2];
    for (size_t i = 0; i < 2; i++) {
        assert_ok(cairn_layout_hash(cairn_type_layout(reader, at_path(reader, paths[i])), NULL,
                                    &known[i], &error),
                  &error);
    }
    cairn_snapshot *own = snapshot_of(reader, NULL);
    cairn_snapshot *other = snapshot_of(later, NULL);
    assert_ok(cairn_snapshot_check_layouts(own, known, 2, &error), &error);
    assert_refused(cairn_snapshot_check_layouts(other, known, 2, &error), &error,
                   CAIRN_ERROR_LAYOUT, "component Flag: its layout, bafy");
    cairn_snapshot_free(other);
    cairn_snapshot_free(own);
    cairn_world_free(later);
    cairn_world_free(reader);
}

static void note_blob(void *found, const cairn_blob *blob, const char *entity,
                      const char *component) {
    assert_int_equal(((cairn_blob *)found)->chunks.codec, 0);
    assert_string_equal(entity, "a");
    assert_string_equal(component, "sync.Blob");
    *(cairn_blob *)found = *blob;
}

static void a_car_carries_the_chunks_of_its_blobs(void **state) {
    (void)state;
    cairn_error error;
    cairn_store *stores[2];
    assert_ok(cairn_memory_store_new(NULL, &stores[0], &error), &error);
    assert_ok(cairn_memory_store_new(NULL, &stores[1], &error), &error);
    cairn_world *world = world_of_script("a {}; b {}; c { sync.Blob }");
    cairn_set_desc desc = CAIRN_DESC(cairn_set_desc, .component = "sync.Blob", .blobs = stores[0]);
    for (int i = 0; i < 2; i++) {
        desc.entity = i ? "b" : "a";
        assert_ok(set_with(world, desc, "{\"/\": {\"bytes\": \"Y2Fpcm4\"}}", &error), &error);
    }
    assert_refused(save(world, NULL, &error), &error, CAIRN_ERROR_ARGUMENT,
                   "cairn_save_desc.blobs");
    assert_refused(save(world, &CAIRN_DESC(cairn_save_desc, .blobs = stores[1]), &error), &error,
                   CAIRN_ERROR_NOT_FOUND, "the chunks of a blob are missing");
    assert_ok(save(world, &CAIRN_DESC(cairn_save_desc, .form = CAIRN_FORM_DOCUMENT), &error),
              &error);

    cairn_buffer file = {0};
    cairn_buffer data = {0};
    cairn_snapshot *snapshot = NULL;
    cairn_blob blob = {{0}};
    cairn_cid root;
    assert_ok(cairn_save(cairn_world_host(world), &CAIRN_DESC(cairn_save_desc, .blobs = stores[0]),
                         &file, NULL, &error),
              &error);
    assert_ok(cairn_snapshot_open(bytes_of(&file), NULL, &snapshot, &error), &error);
    assert_ok(cairn_snapshot_blobs(snapshot, note_blob, &blob, &error), &error);
    assert_ok(cairn_car_read(stores[1], bytes_of(&file), &root, &error), &error);
    assert_ok(cairn_blob_read(stores[1], &blob, 0, UINT64_MAX, &data, &error), &error);
    assert_int_equal(data.size, 5);
    assert_memory_equal(data.data, "cairn", 5);
    cairn_buffer_free(&data);
    cairn_snapshot_free(snapshot);
    cairn_buffer_free(&file);
    cairn_world_free(world);
    cairn_memory_store_free(stores[1]);
    cairn_memory_store_free(stores[0]);
}

/* ---- The program's own ids ---- */

static cairn_world *world_with_ids(const char *type) {
    cairn_world *world = world_of_script(type);
    assert_done(world, cairn_world_end_prelude(world));
    assert_done(world, cairn_world_use_id_component(world, at_path(world, "Uid")));
    return world;
}

static void an_id_component_is_the_id_and_comes_back(void **state) {
    (void)state;
    static const char *const types[] = {"struct Uid(value: i32)", "Uid { array: {u8, 16} }"};
    for (size_t i = 0; i < 2; i++) {
        cairn_world *world = world_with_ids(types[i]);
        cairn_entity uid = at_path(world, "Uid");
        size_t size = cairn_type_layout(world, uid)->size;
        const int32_t value[4] = {-2, 1, 2, 3};
        cairn_id id = {{0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 255, 255, 255, 254}};
        if (i) {
            memcpy(&id, value, sizeof id);
        }
        run_script(world, "a {}; b {}");
        cairn_entity b = at_path(world, "b");
        assert_done(world, cairn_set(world, at_path(world, "a"), uid, value, size));
        assert_int_equal(with_id(world, id), at_path(world, "a"));
        assert_refused(cairn_set(world, b, uid, value, size), cairn_world_error(world),
                       CAIRN_ERROR_EXISTS, "is taken");
        assert_false(cairn_has(world, b, uid));
        memcpy(cairn_ensure(world, b, uid), value, size);
        assert_int_equal(cairn_modified(world, b, uid), CAIRN_ERROR_EXISTS);
        assert_memory_not_equal(cairn_get(world, b, uid), value, size);

        cairn_error error;
        cairn_snapshot *snapshot = snapshot_of(world, NULL);
        assert_ok(cairn_snapshot_check_layouts(snapshot, NULL, 0, &error), &error);
        cairn_world *copy = world_with_ids(types[i]);
        restore(copy, snapshot, NULL);
        assert_memory_equal(cairn_get(copy, at_path(copy, "a"), at_path(copy, "Uid")), value, size);
        assert_int_equal(cairn_has(copy, at_path(copy, "b"), at_path(copy, "Uid")), i == 1);
        assert_same_root(root_of(copy, NULL), cairn_snapshot_root(snapshot));
        cairn_world_free(copy);
        cairn_snapshot_free(snapshot);
        cairn_world_free(world);
    }
}

static void only_an_unused_integer_type_can_hold_ids(void **state) {
    (void)state;
    cairn_world *world =
        world_of_script("struct Real(x: f64); struct Used(x: u8); a { Used: {1} }");
    const cairn_error *error = cairn_world_error(world);
    assert_refused(cairn_world_use_id_component(world, at_path(world, "Real")), error,
                   CAIRN_ERROR_LAYOUT, "one integer");
    assert_refused(cairn_world_use_id_component(world, at_path(world, "Used")), error,
                   CAIRN_ERROR_STATE, "before any entity has it");
    cairn_world_free(world);
}

/* ---- Failed allocations ---- */

static cairn_status try_set(cairn_world *world, const void *json, cairn_error *error) {
    return set(world, "tug", "Rig", json, error);
}

static cairn_status try_reading(cairn_world *world, const void *context, cairn_error *error) {
    (void)context;
    const cairn_host *host = cairn_world_host(world);
    cairn_buffer value = {.allocator = host->allocator};
    cairn_status status = cairn_ephemeral_read(host, NULL, &value, error);
    assert_int_equal(status == CAIRN_OK ? cairn_value_check(bytes_of(&value), NULL) : value.size,
                     0);
    cairn_buffer_free(&value);
    return status == CAIRN_OK ? cairn_validate(host, NULL, NULL, NULL, error) : status;
}

static void each_call_survives_each_failed_allocation(void **state) {
    (void)state;
    sweep_allocations(KINDS, try_set,
                      "{\"hue\": 1, \"side\": 1, \"stock\": [[3, 1], [2, 0.3]],"
                      " \"route\": [\"tug\"], \"part\": [\"Hull\", \"ark\"]}");
    sweep_allocations(CURSORS HULLS, try_reading, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(save_and_restore_name_the_broken_rule),
        cmocka_unit_test(registering_over_a_restored_type_adopts_its_callbacks),
        cmocka_unit_test(a_checked_set_gives_what_a_script_does),
        cmocka_unit_test(a_checked_set_names_the_fault_and_changes_nothing),
        cmocka_unit_test(ephemeral_parts_and_members_have_their_own_value),
        cmocka_unit_test(a_layout_that_the_reader_does_not_know_is_refused),
        cmocka_unit_test(a_car_carries_the_chunks_of_its_blobs),
        cmocka_unit_test(an_id_component_is_the_id_and_comes_back),
        cmocka_unit_test(only_an_unused_integer_type_can_hold_ids),
        cmocka_unit_test(each_call_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
