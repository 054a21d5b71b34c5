/* Serializers, proxies, defaults and rules on their way through scripts, files and diffs. */
#include "support/support.h"

#include "cairn/cairn.h"

#include <string.h>

/* Saved by callbacks. */
typedef struct goal {
    cairn_entity target;
} goal;

static void serialize_goal(void *context, const void *value, cairn_value_writer *out) {
    (void)context;
    cairn_write_map(out, NULL);
    cairn_write_entity(out, "target", ((const goal *)value)->target);
    cairn_write_end(out);
}

static void deserialize_goal(void *context, const cairn_value_node *in, void *value) {
    (void)context;
    ((goal *)value)->target = cairn_read_entity(cairn_read_member(in, "target"));
}

static const cairn_serializer goal_serializer = {.serialize = serialize_goal,
                                                 .deserialize = deserialize_goal};
static const cairn_layout goal_layout = {
    CAIRN_LAYOUT_SIZES,          .path = "Goal",
    .kind = CAIRN_KIND_CUSTOM,   .size = sizeof(goal),
    .alignment = _Alignof(goal), .serializer = &goal_serializer};

/* An index into this list, saved as the name. */
static const char *const textures[] = {"none", "hull.png", "sail.png"};

static const char *texture_to_name(void *context, const void *value, void *proxy,
                                   const cairn_allocator *scratch) {
    (void)context;
    (void)scratch;
    *(const char **)proxy = textures[*(const uint8_t *)value];
    return NULL;
}

static const char *texture_from_name(void *context, const void *proxy, void *value) {
    (void)context;
    const char *name = *(const char *const *)proxy;
    for (uint8_t i = 0; name && i < sizeof textures / sizeof *textures; i++) {
        if (strcmp(name, textures[i]) == 0) {
            *(uint8_t *)value = i;
            return NULL;
        }
    }
    return "there is no such texture";
}

static const cairn_conversions texture_conversions = {.to_proxy = texture_to_name,
                                                      .from_proxy = texture_from_name};
static const cairn_layout name_layout = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_STRING};
static const cairn_layout texture_layout = {
    CAIRN_LAYOUT_SIZES, .path = "Texture",       .kind = CAIRN_KIND_PROXY,
    .size = 1,          .element = &name_layout, .conversions = &texture_conversions};

typedef struct ship {
    uint8_t texture;
    float speed;
} ship;

static const cairn_member ship_members[] = {
    {.name = "texture", .layout = &texture_layout, .offset = offsetof(ship, texture)},
    {.name = "speed",
     .kind = CAIRN_KIND_F32,
     .offset = offsetof(ship, speed),
     .min = CAIRN_BOUND(0)}};
static const ship new_ship = {1, 2.5F};
static const cairn_layout ship_layout = {
    CAIRN_LAYOUT_SIZES,      .path = "Ship",    .kind = CAIRN_KIND_STRUCT, .size = sizeof(ship),
    .members = ship_members, .member_count = 2, .default_value = &new_ship};

static cairn_error error;

static cairn_world *world_with(const cairn_layout *first, const cairn_layout *second) {
    cairn_world *world;
    assert_ok(cairn_world_new(NULL, &world, &error), &error);
    const cairn_layout *layouts[] = {first, second};
    for (size_t i = 0; i < 2 && layouts[i]; i++) {
        assert_ok(cairn_type_register(world, layouts[i], NULL), cairn_world_error(world));
    }
    return world;
}

static cairn_status run(cairn_world *world, const char *code) {
    return cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .code = code), &error);
}

static const void *value_of(cairn_world *world, const char *path, const char *type) {
    const void *value = cairn_get(world, cairn_lookup(world, path), cairn_lookup(world, type));
    assert_non_null(value);
    return value;
}

static void assert_ship(cairn_world *world, const char *path, uint8_t texture, float speed) {
    const ship *value = value_of(world, path, "Ship");
    assert_int_equal(value->texture, texture);
    assert_true(value->speed == speed);
}

static void aim(cairn_world *world, const char *target) {
    assert_ok(cairn_set(world, cairn_lookup(world, "a"), cairn_lookup(world, "Goal"),
                        &(goal){cairn_lookup(world, target)}, sizeof(goal)),
              cairn_world_error(world));
}

static cairn_world *scene(void) {
    cairn_world *world = world_with(&ship_layout, &goal_layout);
    assert_ok(run(world, "a { Ship: {texture: \"sail.png\"} }\nb { Ship: {speed: 4} }\nc {}"),
              &error);
    aim(world, "b");
    return world;
}

static cairn_cid root_of(cairn_world *world, const cairn_store *store) {
    cairn_cid root;
    assert_ok(cairn_root(cairn_world_host(world), NULL, store, &root, &error), &error);
    return root;
}

/* Restores the first world's snapshot into the second, which must then have its root. */
static void carry(cairn_world *from, cairn_world *to, cairn_form form) {
    cairn_buffer file = {0};
    cairn_cid saved;
    cairn_snapshot *snapshot;
    assert_ok(cairn_save(cairn_world_host(from), &CAIRN_DESC(cairn_save_desc, .form = form), &file,
                         &saved, &error),
              &error);
    assert_ok(cairn_snapshot_open((cairn_bytes){file.data, file.size}, NULL, &snapshot, &error),
              &error);
    assert_ok(cairn_restore(cairn_world_host(to), snapshot, NULL, &error), &error);
    cairn_cid restored = root_of(to, NULL);
    assert_memory_equal(&restored, &saved, sizeof saved);
    cairn_snapshot_free(snapshot);
    cairn_buffer_free(&file);
}

static void a_script_starts_from_defaults_and_writes_proxies(void **state) {
    (void)state;
    cairn_world *world = scene();
    assert_ship(world, "a", 2, 2.5F);
    assert_ship(world, "b", 1, 4);
    assert_ok(run(world, "d { Ship: {texture: a[Ship].texture} }"), &error);
    assert_ship(world, "d", 2, 2.5F);
    assert_refused(run(world, "e { Ship: {texture: \"x\"} }"), &error, CAIRN_ERROR_SCRIPT,
                   "1:21: the value cannot be converted from its proxy: there is no such texture");
    cairn_world_free(world);
}

static void a_program_without_the_types_carries_their_values_unchanged(void **state) {
    (void)state;
    for (int form = CAIRN_FORM_CAR; form <= CAIRN_FORM_DOCUMENT; form++) {
        cairn_world *first = scene();
        cairn_world *stranger = world_with(NULL, NULL);
        cairn_world *last = world_with(&goal_layout, &ship_layout);
        carry(first, stranger, (cairn_form)form);
        assert_ok(run(stranger, "new { Ship: {speed: 1} }"), &error);
        carry(stranger, last, (cairn_form)form);
        assert_ship(last, "a", 2, 2.5F);
        assert_ship(last, "new", 1, 1);
        assert_int_equal(((const goal *)value_of(last, "a", "Goal"))->target,
                         cairn_lookup(last, "b"));

        /* A deleted target is null, whether callbacks or plain bytes hold the reference. */
        assert_ok(cairn_entity_delete(stranger, cairn_lookup(stranger, "b")), &error);
        assert_ok(cairn_entity_delete(last, cairn_lookup(last, "b")), &error);
        aim(last, "nobody");
        cairn_cid roots[] = {root_of(stranger, NULL), root_of(last, NULL)};
        assert_memory_equal(&roots[0], &roots[1], sizeof *roots);
        cairn_world_free(first);
        cairn_world_free(stranger);
        cairn_world_free(last);
    }
}

/* The two worlds, which it frees, differ in one field of one entity. */
static void assert_differ(cairn_world *before, cairn_world *after, const char *member,
                          const char *old_text, const char *new_text) {
    cairn_store *store;
    cairn_diff *diff;
    assert_ok(cairn_memory_store_new(NULL, &store, &error), &error);
    cairn_cid roots[] = {root_of(before, store), root_of(after, store)};
    assert_ok(cairn_diff_new(store, &roots[0], &roots[1],
                             &CAIRN_DESC(cairn_diff_desc, .find_all_paths = true), &diff, &error),
              &error);
    assert_int_equal(cairn_diff_count(diff), 1);
    const cairn_difference *change = cairn_diff_at(diff, 0);
    assert_int_equal(change->field_count, 1);
    assert_string_equal(change->fields->member, member);
    assert_string_equal(change->fields->before, old_text);
    assert_string_equal(change->fields->after, new_text);
    cairn_diff_free(diff);
    cairn_memory_store_free(store);
    cairn_world_free(before);
    cairn_world_free(after);
}

static cairn_world *world_with_value(cairn_layout layout, const void *value, size_t size) {
    layout.path = "Value";
    cairn_world *world = world_with(&layout, NULL);
    assert_ok(run(world, "a {}"), &error);
    assert_ok(cairn_set(world, cairn_lookup(world, "a"), cairn_lookup(world, "Value"), value, size),
              cairn_world_error(world));
    return world;
}

static void a_diff_spells_references_defaults_and_blobs(void **state) {
    (void)state;
    cairn_world *aimed = scene();
    aim(aimed, "c");
    assert_differ(scene(), aimed, "", "{\"target\":{\"$entity\":\"b\"}}",
                  "{\"target\":{\"$entity\":\"c\"}}");

    cairn_layout pair = {.kind = CAIRN_KIND_ARRAY,
                         .count = 2,
                         .element = cairn_layout_of_kind(CAIRN_KIND_U8),
                         .default_value = "\1\2"};
    cairn_world *before = world_with_value(pair, "ab", 2);
    pair.default_value = "\1\3";
    assert_differ(before, world_with_value(pair, "ab", 2), "default", "[1,2]", "[1,3]");

    cairn_layout layout = {.kind = CAIRN_KIND_BLOB};
    cairn_blob blob = {
        cairn_cid_of(CAIRN_CODEC_DAG_CBOR, (cairn_bytes){(const uint8_t *)"\x80", 1})};
    char link[CAIRN_CID_TEXT_SIZE + 2] = "\"";
    cairn_cid_format(&blob.chunks, link + 1);
    link[CAIRN_CID_TEXT_SIZE] = '"';
    assert_differ(world_with_value(layout, &(cairn_blob){0}, sizeof blob),
                  world_with_value(layout, &blob, sizeof blob), "", "null", link);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_script_starts_from_defaults_and_writes_proxies),
        cmocka_unit_test(a_program_without_the_types_carries_their_values_unchanged),
        cmocka_unit_test(a_diff_spells_references_defaults_and_blobs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
