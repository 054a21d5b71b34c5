/* Restoring in place, with fresh ids, and over definitions that the world has. */
#include "restore/fixture.h"
#include "snapshot/scene.h"

#include <stdlib.h>
#include <string.h>

#define TYPES                                                                                      \
    "struct Vec(x: f32, y: f32)\n"                                                                 \
    "struct Ship(name: string, escort: entity)\n"
#define FLEET                                                                                      \
    TYPES "prefab Hull { OrderedChildren; stern {}; bow { Vec: {1, 0} } }\n"                       \
          "Likes {}; port {}\n"                                                                    \
          "fleet { OrderedChildren\n"                                                              \
          "  tug : Hull { Ship: {\"Tug\", port} }\n"                                               \
          "  ark { Ship: {escort: tug}; (Likes, tug); Vec: {5, 6} }\n"                             \
          "  _ { Vec: {3, 4} } }\n"
#define OTHER_FLEET                                                                                \
    TYPES "prefab Hull { keel {} }\n"                                                              \
          "struct Cargo(tons: u8)\n"                                                               \
          "fleet { OrderedChildren\n"                                                              \
          "  ark { Ship: {\"Ark\"}; Cargo: {3}; boat {} }\n"                                       \
          "  tug { Vec: {1, 1} }; raft : Hull {} }\n"

typedef struct vec {
    float x;
    float y;
} vec;

typedef struct ship {
    const char *name;
    cairn_entity escort;
} ship;

/* ---- In place ---- */

/* Things with one number have one name or none, so sharing ids across numbers swaps names. */
static void share_some_ids(const scene *from, scene *to, uint64_t *random) {
    int count = from->count < to->count ? from->count : to->count;
    int shift = (int)random_below(random, 3);
    for (int i = 0; i < count; i++) {
        if (random_below(random, 4)) {
            to->things[i].id = from->things[shift == 2 ? count - 1 - i : (i + shift) % count].id;
        }
    }
}

static void any_world_becomes_any_other_and_keeps_its_handles(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 40; seed++) {
        uint64_t random = seed;
        cairn_error error;
        scene *from = scene_random(&random, 12 + (int)random_below(&random, 90));
        scene *to = scene_random(&random, 12 + (int)random_below(&random, 90));
        share_some_ids(from, to, &random);
        cairn_entity handles[SCENE_MAX];
        cairn_world *target = scene_build(to, &random, handles);
        cairn_world *world = scene_build(from, &random, handles);
        cairn_snapshot *snapshot = snapshot_of(target, NULL);
        cairn_tracker *tracker = NULL;
        cairn_cid root;
        assert_ok(cairn_tracker_new(cairn_world_host(world), NULL, &tracker, &error), &error);
        assert_ok(cairn_tracker_root(tracker, NULL, &root, &error), &error);

        restore(world, snapshot, IN_PLACE(NULL));
        assert_same_root(root_of(world, NULL), cairn_snapshot_root(snapshot));
        assert_ok(cairn_tracker_root(tracker, NULL, &root, &error), &error);
        assert_same_root(root, cairn_snapshot_root(snapshot));
        scene_assert_held(to, world);
        assert_int_equal(count_entities(world), count_entities(target));
        for (int i = 0; i < from->count; i++) {
            bool survives = with_id(target, from->things[i].id) != 0;
            assert_int_equal(with_id(world, from->things[i].id), survives ? handles[i] : 0);
            assert_int_equal(cairn_entity_is_alive(world, handles[i]), survives);
        }
        cairn_tracker_free(tracker);
        cairn_snapshot_free(snapshot);
        cairn_world_free(world);
        cairn_world_free(target);
        free(to);
        free(from);
    }
}

typedef struct witness {
    cairn_entity expected;
    size_t changes;
    size_t sets;
} witness;

static cairn_status note_changes(void *context, const cairn_entity *entities, size_t count,
                                 bool values_only) {
    (void)values_only;
    witness *seen = context;
    for (size_t i = 0; i < count; i++) {
        assert_int_equal((uint32_t)entities[i], (uint32_t)seen->expected);
    }
    seen->changes += count;
    return CAIRN_OK;
}

static void note_set(void *context, cairn_entity entity, cairn_part part) {
    (void)part;
    witness *seen = context;
    assert_int_equal(entity, seen->expected);
    seen->sets++;
}

static void only_what_differs_is_touched(void **state) {
    (void)state;
    cairn_world *world = world_of_script(FLEET);
    const cairn_host *host = cairn_world_host(world);
    cairn_snapshot *snapshot = snapshot_of(world, NULL);
    run_script(world, "fleet { ark { Vec: {7, 7} } }");
    witness seen = {.expected = at_path(world, "fleet.ark")};
    cairn_watch *watch = NULL;
    assert_int_equal(host->watch(host->world, &watch, NULL), CAIRN_OK);
    assert_int_equal(host->observe(host->world, note_set, &seen, NULL), CAIRN_OK);
    for (size_t round = 0; round < 2; round++) {
        seen.changes = 0;
        restore(world, snapshot, IN_PLACE(NULL));
        assert_int_equal(host->changes(host->world, watch, note_changes, &seen, NULL), CAIRN_OK);
        assert_int_equal(seen.changes != 0, round == 0);
        assert_int_equal(seen.sets, 1);
    }
    host->unobserve(host->world, &seen);
    host->unwatch(host->world, watch);
    cairn_snapshot_free(snapshot);
    cairn_world_free(world);
}

static void survivors_keep_what_is_not_saved(void **state) {
    (void)state;
    typedef struct {
        int32_t hits;
        int32_t cache;
    } health;
    static const cairn_layout cache = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_RUNTIME, .size = 4,
                                       .alignment = 4};
    static const cairn_member members[] = {{.name = "hits", .kind = CAIRN_KIND_I32},
                                           {.name = "cache", .layout = &cache}};
    static const cairn_layout layout = {CAIRN_LAYOUT_SIZES, .path = "Health",
                                        .kind = CAIRN_KIND_STRUCT, .members = members,
                                        .member_count = 2};
    cairn_world *world = world_of_script("Hovered { (sync.Sync, sync.Ephemeral) }; Seen {}; a {}");
    cairn_entity type = 0;
    cairn_entity a = at_path(world, "a");
    assert_done(world, cairn_type_register(world, &layout, &type));
    assert_done(world, cairn_set(world, a, type, &(health){1, 10}, sizeof(health)));
    cairn_snapshot *snapshot = snapshot_of(world, NULL);
    run_script(world, "Seen { (sync.Sync, sync.Ephemeral) }; a { Hovered; Seen }");
    assert_done(world, cairn_set(world, a, type, &(health){2, 20}, sizeof(health)));

    restore(world, snapshot, IN_PLACE(NULL));
    assert_memory_equal(cairn_get(world, a, type), (&(health){1, 20}), sizeof(health));
    assert_true(cairn_has(world, a, at_path(world, "Hovered")));
    assert_same_root(root_of(world, NULL), cairn_snapshot_root(snapshot));
    cairn_snapshot_free(snapshot);
    cairn_world_free(world);
}

static void a_selection_takes_back_its_strays_and_leaves_the_rest(void **state) {
    (void)state;
    cairn_world *world = world_of_script(FLEET);
    cairn_snapshot *snapshot = snapshot_of(world, ROOTS("fleet"));
    cairn_entity ark = at_path(world, "fleet.ark");
    assert_done(world, cairn_entity_reparent(world, ark, at_path(world, "port")));
    assert_done(world, cairn_entity_rename(world, at_path(world, "fleet"), "navy"));
    run_script(world, "port { Vec: {9, 9}; ark { rat {} } }; gull {}");

    restore(world, snapshot, IN_PLACE(ROOTS("fleet")));
    assert_same_root(root_of(world, ROOTS("fleet")), cairn_snapshot_root(snapshot));
    assert_int_equal(at_path(world, "fleet.ark"), ark);
    assert_true(cairn_has(world, at_path(world, "port"), at_path(world, "Vec")));
    assert_int_equal(origin_of(world, at_path(world, "gull")), CAIRN_ORIGIN_CONTENT);
    cairn_snapshot_free(snapshot);
    cairn_world_free(world);
}

static void a_tagged_selection_deletes_as_a_delete_does(void **state) {
    (void)state;
    cairn_world *world = world_of_script("Saved {}; a { Saved; glow {} }");
    cairn_selection tagged = CAIRN_DESC(cairn_selection, .tag = at_path(world, "Saved"));
    cairn_cid whole = root_of(world, NULL);
    cairn_snapshot *snapshot = snapshot_of(world, &tagged);
    assert_done(world, cairn_remove(world, at_path(world, "a"), tagged.tag));
    run_script(world, "b { Saved; glow {} }");
    restore(world, snapshot, IN_PLACE(&tagged));
    assert_same_root(root_of(world, NULL), whole);
    assert_int_equal(cairn_lookup(world, "b"), 0);
    cairn_snapshot_free(snapshot);
    cairn_world_free(world);
}

static void scripts_become_each_other(void **state) {
    (void)state;
    static const char *const scripts[] = {
        "",
        FLEET,
        OTHER_FLEET,
        TYPES "A {}; Vec { x { A } }; prefab a {}; prefab b : a {}",
        TYPES "prefab b {}; prefab a : b {}; Vec { Vec: {1, 2} }",
        "enum Hue(Red, Blue)\nstruct Paint(hue: Hue)\na { Paint: {Blue}; (Hue, Hue.Red) }",
        "enum Hue(Blue, Red)\nstruct Paint(hue: Hue)\na { Paint: {Blue}; (Hue, Hue.Red) }",
        "struct Vec(x: f64); Vec { \n@brief East\nx { (Merge, Counter) } }; a { Vec: {1} }",
        "Vec { x {} }; a { Vec }"};
    const size_t count = sizeof scripts / sizeof *scripts;
    for (size_t i = 0; i < count * count; i++) {
        cairn_world *world = world_of_script(scripts[i / count]);
        cairn_world *target = world_of_script(scripts[i % count]);
        cairn_snapshot *snapshot = snapshot_of(target, NULL);
        restore(world, snapshot, IN_PLACE(NULL));
        assert_same_root(root_of(world, NULL), cairn_snapshot_root(snapshot));
        assert_int_equal(count_entities(world), count_entities(target));
        cairn_snapshot_free(snapshot);
        cairn_world_free(target);
        cairn_world_free(world);
    }
}

/* ---- Definitions that the world has as outside ---- */

static cairn_world *world_with(const char *prelude) {
    cairn_world *world = world_of_script(prelude);
    assert_done(world, cairn_world_end_prelude(world));
    return world;
}

static void an_outside_definition_gains_the_parts_that_it_lacks(void **state) {
    (void)state;
    static const char prelude[] = "Likes { Symmetric }; Crew {}";
    cairn_world *saved = world_with(prelude);
    run_script(saved, "ann { Crew; (Likes, Crew) }");
    cairn_snapshot *snapshot = snapshot_of(saved, NULL);
    cairn_world *world = world_with(prelude);
    restore(world, snapshot, NULL);
    assert_same_root(root_of(world, NULL), cairn_snapshot_root(snapshot));
    cairn_world_free(world);
    cairn_snapshot_free(snapshot);
    cairn_world_free(saved);
}

static void an_outside_definition_keeps_its_own_values_except_in_place(void **state) {
    (void)state;
    cairn_world *saved =
        world_with(TYPES "Side { Exclusive }; l {}; r {}; prefab P { Vec: {1}; (Side, l) }");
    run_script(saved, "a : P {}");
    cairn_snapshot *snapshot = snapshot_of(saved, NULL);
    cairn_world *world =
        world_with(TYPES "Side { Exclusive }; l {}; r {}; prefab P { Vec: {2}; (Side, r); c {} }");
    cairn_entity prefab = at_path(world, "P");
    restore(world, snapshot, NULL);
    assert_true(((const vec *)cairn_get(world, prefab, at_path(world, "Vec")))->x == 2);
    assert_false(cairn_has_pair(world, prefab, at_path(world, "Side"), at_path(world, "l")));
    restore(world, snapshot, IN_PLACE(NULL));
    assert_same_root(root_of(world, NULL), cairn_snapshot_root(snapshot));
    cairn_world_free(world);
    cairn_snapshot_free(snapshot);
    cairn_world_free(saved);
}

/* ---- Fresh ids ---- */

typedef struct tops {
    cairn_entity items[4];
    size_t count;
} tops;

static void note_top(void *context, cairn_entity top) {
    tops *seen = context;
    assert_true(seen->count < 4);
    seen->items[seen->count++] = top;
}

static cairn_entity child_of(cairn_world *world, cairn_entity parent, const char *name) {
    const cairn_host *host = cairn_world_host(world);
    return host->find_child(host->world, parent,
                            (cairn_bytes){(const uint8_t *)name, strlen(name)});
}

static void each_copy_refers_to_itself_and_shares_the_definitions(void **state) {
    (void)state;
    cairn_world *saved =
        world_of_script("game { " TYPES "}\nusing game\n"
                        "camp { OrderedChildren; prefab Tent { pole {} }; Near {}\n"
                        "  z : Tent {}; a { Ship: {escort: z}; (Near, z) } }");
    cairn_snapshot *snapshot = snapshot_of(saved, NULL);
    cairn_world *world = world_of_script("hill {}");
    tops seen = {0};
    cairn_restore_desc desc =
        CAIRN_DESC(cairn_restore_desc, .mode = CAIRN_RESTORE_FRESH_IDS,
                   .parent = at_path(world, "hill"), .on_copy = note_top, .context = &seen);
    for (size_t i = 0; i < 3; i++) {
        restore(world, snapshot, &desc);
        assert_int_equal(seen.count, i + 1);
        cairn_entity children[3];
        assert_int_equal(cairn_entity_children(world, seen.items[i], children, 3), 2);
        assert_int_equal(cairn_entity_parent(world, seen.items[i]), desc.parent);
        assert_int_equal(children[0], child_of(world, seen.items[i], "z"));
        assert_int_not_equal(child_of(world, children[0], "pole"), 0);
        assert_true(cairn_has_pair(world, children[0], CAIRN_IS_A, at_path(world, "camp.Tent")));
        assert_true(cairn_has_pair(world, children[1], at_path(world, "camp.Near"), children[0]));
        const ship *held = cairn_get(world, children[1], at_path(world, "game.Ship"));
        assert_int_equal(held->escort, children[0]);
    }
    assert_int_equal(at_path(world, "hill.camp"), seen.items[0]);
    assert_null(cairn_entity_name(world, seen.items[1]));
    assert_round_trips(world, NULL);

    /* No copy took a saved id, so the original still fits. */
    restore(world, snapshot, NULL);
    assert_same_root(root_of(world, ROOTS("game", "camp")), cairn_snapshot_root(snapshot));
    cairn_world_free(world);
    cairn_snapshot_free(snapshot);
    cairn_world_free(saved);
}

/* ---- Failure ---- */

static void options_of_another_mode_are_refused(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *world = world_of_script("a {}");
    const cairn_host *host = cairn_world_host(world);
    cairn_snapshot *snapshot = snapshot_of(world, NULL);
    cairn_restore_desc desc = CAIRN_DESC(cairn_restore_desc, .selection = ROOTS("a"));
    assert_refused(cairn_restore(host, snapshot, &desc, &error), &error, CAIRN_ERROR_ARGUMENT,
                   "CAIRN_RESTORE_IN_PLACE");
    desc = CAIRN_DESC(cairn_restore_desc, .parent = at_path(world, "a"));
    assert_refused(cairn_restore(host, snapshot, &desc, &error), &error, CAIRN_ERROR_ARGUMENT,
                   "CAIRN_RESTORE_FRESH_IDS");
    desc.mode = CAIRN_RESTORE_FRESH_IDS;
    assert_done(world, cairn_entity_delete(world, desc.parent));
    assert_refused(cairn_restore(host, snapshot, &desc, &error), &error, CAIRN_ERROR_ARGUMENT,
                   "the parent is not alive");
    cairn_snapshot_free(snapshot);
    cairn_world_free(world);
}

static cairn_status try_in_place(cairn_world *world, const void *snapshot, cairn_error *error) {
    return cairn_restore(cairn_world_host(world), snapshot, IN_PLACE(NULL), error);
}

static cairn_status try_fresh_ids(cairn_world *world, const void *snapshot, cairn_error *error) {
    return cairn_restore(cairn_world_host(world), snapshot,
                         &CAIRN_DESC(cairn_restore_desc, .mode = CAIRN_RESTORE_FRESH_IDS), error);
}

static void each_mode_survives_each_failed_allocation(void **state) {
    (void)state;
    cairn_world *saved = world_of_script(FLEET);
    cairn_snapshot *snapshot = snapshot_of(saved, NULL);
    sweep_allocations(OTHER_FLEET, try_in_place, snapshot);
    sweep_allocations("port {}", try_fresh_ids, snapshot);
    cairn_snapshot_free(snapshot);
    cairn_world_free(saved);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_world_becomes_any_other_and_keeps_its_handles),
        cmocka_unit_test(only_what_differs_is_touched),
        cmocka_unit_test(survivors_keep_what_is_not_saved),
        cmocka_unit_test(a_selection_takes_back_its_strays_and_leaves_the_rest),
        cmocka_unit_test(a_tagged_selection_deletes_as_a_delete_does),
        cmocka_unit_test(scripts_become_each_other),
        cmocka_unit_test(an_outside_definition_gains_the_parts_that_it_lacks),
        cmocka_unit_test(an_outside_definition_keeps_its_own_values_except_in_place),
        cmocka_unit_test(each_copy_refers_to_itself_and_shares_the_definitions),
        cmocka_unit_test(options_of_another_mode_are_refused),
        cmocka_unit_test(each_mode_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
