/* Differences between states of a live world, whose ids are stable. */
#include "diff/harness.h"
#include "support/sweep.h"

#include "base/bytes.h"
#include "base/compiler.h"

#include <math.h>
#include <stdio.h>

static cairn_entity spawn(harness *test, cairn_entity parent, const char *name) {
    cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .name = name, .parent = parent);
    cairn_entity entity;
    assert_done(test, cairn_entity_new(test->world, &desc, &entity));
    return entity;
}

static cairn_entity define(harness *test, cairn_layout layout) {
    layout.struct_size = sizeof layout;
    layout.member_size = sizeof(cairn_member);
    cairn_entity type;
    assert_done(test, cairn_type_register(test->world, &layout, &type));
    return type;
}

static cairn_entity define_single(harness *test, const char *path, cairn_member member) {
    return define(
        test, (cairn_layout){
                  .path = path, .kind = CAIRN_KIND_STRUCT, .members = &member, .member_count = 1});
}

static cairn_entity define_health(harness *test) {
    return define_single(test, "Health", (cairn_member){.name = "hp", .kind = CAIRN_KIND_I32});
}

static void set_health(harness *test, cairn_entity entity, cairn_entity type, int32_t points) {
    assert_done(test, cairn_set(test->world, entity, type, &points, sizeof points));
}

#define SET(test, entity, type, value)                                                             \
    assert_done(test, cairn_set((test)->world, entity, type, &(value), sizeof(value)))

/* ---- The kinds ---- */

static void equal_roots_read_nothing(void **state) {
    harness *test = *state;
    spawn(test, 0, "a");
    harness_take_root(test);
    assert_changes(test, "");
    assert_int_equal(test->reads, 0);
    assert_null(cairn_diff_at(test->diff, 0));
}

static void every_entity_of_a_subtree_is_added_or_removed(void **state) {
    harness *test = *state;
    cairn_entity health = define_health(test);
    cairn_entity top = spawn(test, 0, "top");
    harness_take_root(test);
    cairn_entity ship = spawn(test, top, "sh.ip");
    set_health(test, spawn(test, ship, NULL), health, 3);
    assert_changes(test, "added top.sh\\.ip\nadded top.sh\\.ip.#\n  Health: - > {\"hp\":3}\n");
    assert_done(test, cairn_entity_delete(test->world, ship));
    assert_changes(test, "removed top.sh\\.ip\nremoved top.sh\\.ip.#\n  Health: {\"hp\":3} > -\n");
}

static void a_move_or_rename_is_one_change(void **state) {
    harness *test = *state;
    cairn_entity a = spawn(test, 0, "a");
    cairn_entity b = spawn(test, 0, "b");
    cairn_entity x = spawn(test, a, "x");
    spawn(test, x, "below");
    harness_take_root(test);
    assert_done(test, cairn_entity_reparent(test->world, x, b));
    assert_changes(test, "moved b.x from a.x\n");
    assert_done(test, cairn_entity_rename(test->world, x, "y"));
    assert_changes(test, "renamed b.y from b.x\n");

    assert_done(test, cairn_entity_rename(test->world, a, NULL));
    assert_done(test, cairn_entity_rename(test->world, b, "a"));
    assert_done(test, cairn_entity_rename(test->world, a, "b"));
    assert_changes(test, "renamed a from b\nrenamed b from a\n");

    assert_done(test, cairn_entity_reparent(test->world, x, spawn(test, 0, "new")));
    assert_done(test, cairn_entity_delete(test->world, b));
    assert_changes(test, "removed a\nadded new\nmoved new.y from a.y\n");
}

static void only_a_change_of_relative_order_is_a_reordering(void **state) {
    harness *test = *state;
    cairn_entity health = define_health(test);
    cairn_entity list = spawn(test, 0, "list");
    assert_done(test, cairn_add(test->world, list, CAIRN_ORDERED_CHILDREN));
    cairn_entity a = spawn(test, list, "a");
    spawn(test, list, "b");
    cairn_entity c = spawn(test, list, "c");
    harness_take_root(test);
    assert_done(test, cairn_entity_reorder(test->world, spawn(test, list, "d"), a));
    assert_changes(test, "added list.d\n");
    assert_done(test, cairn_entity_reorder(test->world, a, 0));
    assert_changes(test, "reordered list\n  order list.a: 1 > 3\n");
    assert_done(test, cairn_entity_reorder(test->world, c, cairn_lookup(test->world, "list.d")));
    set_health(test, list, health, 1);
    assert_changes(test, "changed list\n  Health: - > {\"hp\":1}\n  order list.c: 2 > 0\n");
}

static void a_despawn_and_a_like_spawn_are_not_paired(void **state) {
    harness *test = *state;
    cairn_entity health = define_health(test);
    harness_run(test, "prefab Tank { turret { Health: {5} } }");
    cairn_entity tank = cairn_lookup(test->world, "Tank");
    cairn_entity last = 0;
    for (int turn = 0; turn < 2; turn++) {
        if (last) {
            assert_done(test, cairn_entity_delete(test->world, last));
        }
        last = spawn(test, 0, NULL);
        set_health(test, last, health, 9);
        assert_done(test, cairn_add_pair(test->world, last, CAIRN_IS_A, tank));
        harness_take_root(test);
    }
    assert_ok(harness_compare(test), &test->error);
    assert_int_equal(cairn_diff_count(test->diff), 4);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(cairn_diff_at(test->diff, i)->kind,
                         i < 2 ? CAIRN_DIFFERENCE_REMOVED : CAIRN_DIFFERENCE_ADDED);
    }
}

static void top_entities_have_the_paths_of_their_unselected_parents(void **state) {
    harness *test = *state;
    cairn_entity saved = spawn(test, 0, "Saved");
    cairn_entity level = spawn(test, 0, "level");
    cairn_entity hall = spawn(test, level, "hall");
    cairn_entity crate = spawn(test, spawn(test, level, "yard"), "crate");
    assert_done(test, cairn_add(test->world, crate, saved));
    test->selection.tag = saved;
    harness_take_root(test);
    assert_done(test, cairn_entity_reparent(test->world, crate, hall));
    assert_changes(test, "moved level.hall.crate from level.yard.crate\n");
    assert_done(test, cairn_entity_rename(test->world, level, "map"));
    assert_changes(test, "renamed map from level\n");
}

/* ---- Fields ---- */

static void leaves_are_spelled_as_json(void **state) {
    harness *test = *state;
    struct {
        double d;
        int64_t i;
        const char *s;
        cairn_vector b;
        float f[3];
        bool on;
    } value = {0};
    const cairn_member members[] = {{.name = "d", .kind = CAIRN_KIND_F64},
                                    {.name = "i", .kind = CAIRN_KIND_I64},
                                    {.name = "s", .kind = CAIRN_KIND_STRING},
                                    {.name = "b", .kind = CAIRN_KIND_BYTES},
                                    {.name = "f", .kind = CAIRN_KIND_F32, .count = 3},
                                    {.name = "on", .kind = CAIRN_KIND_BOOL}};
    cairn_entity type = define(test, (cairn_layout){.path = "T",
                                                    .kind = CAIRN_KIND_STRUCT,
                                                    .members = members,
                                                    .member_count = CAIRN_COUNT(members)});
    cairn_entity entity = spawn(test, 0, "e");
    SET(test, entity, type, value);
    harness_take_root(test);
    value.d = -INFINITY;
    value.i = INT64_MIN;
    value.s = "\"a\\\n\x01";
    value.b = (cairn_vector){(uint8_t[]){0x0f, 0xa0}, 2, 2};
    value.f[0] = 0.1F;
    value.f[2] = 1e15F;
    value.on = true;
    SET(test, entity, type, value);
    assert_changes(test, "changed e\n"
                         "  T b: \"\" > \"0fa0\"\n"
                         "  T d: 0 > \"-Infinity\"\n"
                         "  T f[0]: 0 > 0.1\n"
                         "  T f[2]: 0 > 1000000000000000\n"
                         "  T i: 0 > -9223372036854775808\n"
                         "  T on: false > true\n"
                         "  T s: null > \"\\\"a\\\\\\n\\u0001\"\n");
}

static void an_insertion_into_a_vector_is_one_field(void **state) {
    harness *test = *state;
    cairn_entity type =
        define(test, (cairn_layout){.path = "V",
                                    .kind = CAIRN_KIND_VECTOR,
                                    .element = cairn_layout_of_kind(CAIRN_KIND_U8)});
    cairn_entity entity = spawn(test, 0, "e");
    cairn_vector shorter = {(uint8_t[]){1, 2, 3}, 3, 3};
    cairn_vector longer = {(uint8_t[]){1, 9, 2, 3}, 4, 4};
    SET(test, entity, type, shorter);
    harness_take_root(test);
    SET(test, entity, type, longer);
    assert_changes(test, "changed e\n  V [1]: - > 9\n");
    SET(test, entity, type, shorter);
    assert_changes(test, "changed e\n  V [1]: 9 > -\n");
}

static void maps_are_compared_by_key(void **state) {
    harness *test = *state;
    typedef struct entry {
        const char *key;
        int32_t value;
    } entry;
    cairn_entity type =
        define(test, (cairn_layout){.path = "M",
                                    .kind = CAIRN_KIND_MAP,
                                    .key = cairn_layout_of_kind(CAIRN_KIND_STRING),
                                    .element = cairn_layout_of_kind(CAIRN_KIND_I32)});
    cairn_entity entity = spawn(test, 0, "e");
    cairn_vector before = {(entry[]){{"a", 1}, {"b", 2}, {"c", 3}}, 3, 3};
    cairn_vector after = {(entry[]){{"d", 4}, {"c", 3}, {"b", 5}}, 3, 3};
    SET(test, entity, type, before);
    assert_done(test, cairn_add(test->world, spawn(test, 0, "user"), type));
    harness_take_root(test);
    SET(test, entity, type, after);
    assert_changes(test, "changed e\n  M [\"a\"]: 1 > -\n  M [\"b\"]: 2 > 5\n  M [\"d\"]: - > 4\n");
    assert_done(test, cairn_remove(test->world, entity, type));
    assert_changes(test, "changed e\n  M: [[\"b\",5],[\"c\",3],[\"d\",4]] > -\n");
}

static void options_and_unions_are_entered_while_they_hold_the_same_thing(void **state) {
    harness *test = *state;
    const cairn_member alternatives[] = {{.name = "walk", .kind = CAIRN_KIND_I32},
                                         {.name = "wait", .kind = CAIRN_KIND_I32}};
    const cairn_layout order = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_UNION,
                                .members = alternatives, .member_count = 2};
    cairn_entity type =
        define(test, (cairn_layout){.path = "O", .kind = CAIRN_KIND_OPTION, .element = &order});
    struct {
        bool present;
        int32_t tag;
        int32_t amount;
    } value = {false, 0, 1};
    cairn_entity entity = spawn(test, 0, "e");
    SET(test, entity, type, value);
    harness_take_root(test);
    value.present = true;
    SET(test, entity, type, value);
    assert_changes(test, "changed e\n  O: [] > [{\"walk\":1}]\n");
    value.amount = 2;
    SET(test, entity, type, value);
    assert_changes(test, "changed e\n  O walk: 1 > 2\n");
    value.tag = 1;
    SET(test, entity, type, value);
    assert_changes(test, "changed e\n  O: {\"walk\":2} > {\"wait\":2}\n");
}

static void each_member_of_a_wide_struct_keeps_its_own_kind(void **state) {
    harness *test = *state;
    enum {
        WIDTH = 40
    };
    char names[WIDTH][8];
    cairn_member members[WIDTH];
    for (int i = 0; i < WIDTH; i++) {
        snprintf(names[i], sizeof names[i], "m%d", i);
        members[i] =
            (cairn_member){.name = names[i], .kind = i % 2 ? CAIRN_KIND_F32 : CAIRN_KIND_U32};
    }
    cairn_entity type = define(test, (cairn_layout){.path = "W",
                                                    .kind = CAIRN_KIND_STRUCT,
                                                    .members = members,
                                                    .member_count = WIDTH});
    cairn_entity entity = spawn(test, 0, "e");
    float value[WIDTH] = {0};
    SET(test, entity, type, value);
    harness_take_root(test);
    value[30] = value[31] = 0.1F;
    SET(test, entity, type, value);
    assert_changes(test, "changed e\n  W m30: 0 > 1036831949\n  W m31: 0 > 0.1\n");
}

static void references_to_unchanged_entities_have_paths_on_request(void **state) {
    harness *test = *state;
    cairn_entity type =
        define_single(test, "Aim", (cairn_member){.name = "at", .kind = CAIRN_KIND_ENTITY});
    cairn_entity zone = spawn(test, 0, "zone");
    cairn_entity room = spawn(test, zone, "room");
    cairn_entity first = spawn(test, room, "first");
    cairn_entity second = spawn(test, room, "second");
    cairn_entity gun = spawn(test, 0, "gun");
    SET(test, gun, type, first);
    harness_take_root(test);
    SET(test, gun, type, second);
    assert_done(test, cairn_entity_rename(test->world, zone, "area"));
    assert_changes(test, "renamed area from zone\nchanged gun\n  Aim at: \"#\" > \"#\"\n");
    test->desc.find_all_paths = true;
    assert_string_equal(harness_spell(test),
                        "renamed area from zone\n"
                        "changed gun\n  Aim at: \"zone.room.first\" > \"area.room.second\"\n");
}

/* ---- Cost ---- */

enum {
    CROWD = 20000
};

static cairn_entity spawn_crowd(harness *test, cairn_entity parent, size_t count) {
    cairn_entity last = 0;
    for (size_t i = 0; i < count; i++) {
        last = spawn(test, parent, NULL);
    }
    return last;
}

static void a_change_in_a_crowd_reads_few_blocks(void **state) {
    spare_calls(true);
    harness *test = *state;
    cairn_entity health = define_health(test);
    cairn_entity crowd = spawn(test, 0, "crowd");
    assert_done(test, cairn_add(test->world, crowd, CAIRN_ORDERED_CHILDREN));
    cairn_entity middle = spawn_crowd(test, crowd, CROWD / 2);
    spawn_crowd(test, crowd, CROWD / 2);
    harness_take_root(test);
    set_health(test, middle, health, 1);
    assert_changes(test, "changed crowd.#\n  Health: - > {\"hp\":1}\n");
    assert_in_range(test->reads, 1, 50);

    assert_done(test, cairn_entity_reorder(test->world, spawn(test, crowd, "new"), middle));
    assert_changes(test, "added crowd.new\n");
    assert_in_range(test->reads, 1, 60);

    assert_done(test, cairn_entity_reorder(test->world, middle, 0));
    assert_changes(test, "reordered crowd\n  order #: 10000 > 20000\n");
    spare_calls(false);
}

static void moving_a_large_subtree_reads_few_blocks(void **state) {
    harness *test = *state;
    cairn_entity flat = spawn(test, 0, "flat");
    spawn_crowd(test, flat, CROWD);
    cairn_entity bushy = spawn(test, 0, "bushy");
    for (size_t i = 0; i < 20; i++) {
        cairn_entity branch = spawn(test, bushy, NULL);
        for (size_t j = 0; j < 20; j++) {
            spawn_crowd(test, spawn(test, branch, NULL), 20);
        }
    }
    harness_take_root(test);
    assert_done(test, cairn_entity_rename(test->world, flat, "wide"));
    assert_changes(test, "renamed wide from flat\n");
    assert_int_equal(test->reads, 4);

    cairn_entity a = spawn(test, 0, "a");
    cairn_entity c = spawn(test, spawn(test, a, "b"), "c");
    assert_done(test, cairn_entity_reparent(test->world, flat, c));
    assert_done(test, cairn_entity_reparent(test->world, bushy, c));
    assert_changes(test, "added a\nadded a.b\nadded a.b.c\n"
                         "moved a.b.c.bushy from bushy\nmoved a.b.c.wide from wide\n");
    assert_in_range(test->reads, 1, 100);

    assert_done(test, cairn_entity_reparent(test->world, flat, 0));
    assert_done(test, cairn_entity_reparent(test->world, bushy, 0));
    assert_done(test, cairn_entity_delete(test->world, a));
    assert_changes(test, "removed a\nremoved a.b\nremoved a.b.c\n"
                         "moved bushy from a.b.c.bushy\nmoved wide from a.b.c.wide\n");
    assert_in_range(test->reads, 1, 100);
}

/* ---- Random edits against a model ---- */

enum {
    SLOTS = 1200,
    ROUNDS = 120,
    NO_CHANGE = -1
};

/* Slot 0 stands for the root. A slot is used once. */
typedef struct slot {
    cairn_entity entity; /* Zero unless it is alive. */
    size_t parent;
    size_t name; /* Zero if it has none. */
    int32_t health;
    size_t arrival; /* Siblings are in the order of these. */
} slot;

typedef struct model {
    slot slots[SLOTS];
    size_t used;
    size_t clock;
} model;

static bool is_ordered(size_t number) {
    return number % 2 == 1;
}

static bool is_within(const model *world, size_t number, size_t ancestor) {
    while (number && number != ancestor) {
        number = world->slots[number].parent;
    }
    return number == ancestor;
}

/* Favours the first slots as parents, so that some cross the limit of an inline list. */
static size_t pick(const model *world, uint64_t *seed, bool as_parent) {
    size_t bound = as_parent && world->used > 4 && random_below(seed, 4) ? 4 : world->used;
    size_t number = random_below(seed, bound);
    return world->slots[number].entity ? number : 0;
}

static void rename_slot(harness *test, model *world, slot *renamed, bool named) {
    char name[24];
    renamed->name = named ? ++world->clock : 0;
    snprintf(name, sizeof name, "n%zu", renamed->name);
    assert_done(test, cairn_entity_rename(test->world, renamed->entity, named ? name : NULL));
}

static void add_slot(harness *test, model *world, uint64_t *seed) {
    size_t parent = pick(world, seed, true);
    size_t number = world->used++;
    slot *added = &world->slots[number];
    *added = (slot){.entity = spawn(test, world->slots[parent].entity, NULL),
                    .parent = parent,
                    .arrival = ++world->clock};
    rename_slot(test, world, added, random_below(seed, 2));
    if (is_ordered(number)) {
        assert_done(test, cairn_add(test->world, added->entity, CAIRN_ORDERED_CHILDREN));
    }
}

static void delete_slot(harness *test, model *world, size_t number) {
    assert_done(test, cairn_entity_delete(test->world, world->slots[number].entity));
    for (size_t i = 1; i < world->used; i++) {
        if (world->slots[i].entity && is_within(world, i, number)) {
            world->slots[i].entity = 0;
        }
    }
}

static void edit(harness *test, model *world, cairn_entity health, uint64_t *seed) {
    size_t number = pick(world, seed, false);
    size_t parent = pick(world, seed, true);
    slot *chosen = &world->slots[number];
    size_t choice = random_below(seed, 8);
    if (choice < 2 || !number) {
        add_slot(test, world, seed);
    } else if (choice < 4 && number >= 4) {
        delete_slot(test, world, number);
    } else if (choice == 4) {
        rename_slot(test, world, chosen, random_below(seed, 2));
    } else if (choice == 5 && parent != chosen->parent && !is_within(world, parent, number)) {
        chosen->parent = parent;
        chosen->arrival = ++world->clock;
        assert_done(
            test, cairn_entity_reparent(test->world, chosen->entity, world->slots[parent].entity));
    } else if (choice == 6 && is_ordered(chosen->parent)) {
        chosen->arrival = ++world->clock;
        assert_done(test, cairn_entity_reorder(test->world, chosen->entity, 0));
    } else {
        chosen->health = 1 + (int32_t)random_below(seed, 3);
        set_health(test, chosen->entity, health, chosen->health);
    }
}

static bool was_reordered(const model *before, const model *after, size_t parent) {
    size_t stayed[SLOTS];
    size_t count = 0;
    for (size_t i = 1; i < before->used; i++) {
        if (after->slots[i].entity && before->slots[i].parent == parent &&
            after->slots[i].parent == parent) {
            stayed[count++] = i;
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            if ((before->slots[stayed[i]].arrival < before->slots[stayed[j]].arrival) !=
                (after->slots[stayed[i]].arrival < after->slots[stayed[j]].arrival)) {
                return true;
            }
        }
    }
    return false;
}

static int expected_kind(const model *before, const model *after, size_t number) {
    const slot *a = &before->slots[number];
    const slot *b = &after->slots[number];
    if (!a->entity || !b->entity) {
        return a->entity   ? CAIRN_DIFFERENCE_REMOVED
               : b->entity ? CAIRN_DIFFERENCE_ADDED
                           : NO_CHANGE;
    }
    if (a->parent != b->parent || a->name != b->name) {
        return a->parent != b->parent ? CAIRN_DIFFERENCE_MOVED : CAIRN_DIFFERENCE_RENAMED;
    }
    if (a->health != b->health) {
        return CAIRN_DIFFERENCE_CHANGED;
    }
    return is_ordered(number) && was_reordered(before, after, number) ? CAIRN_DIFFERENCE_REORDERED
                                                                      : NO_CHANGE;
}

static void check_against_model(harness *test, const model *before, const model *after) {
    size_t expected = 0;
    for (size_t number = 1; number < after->used; number++) {
        expected += expected_kind(before, after, number) != NO_CHANGE;
    }
    assert_int_equal(cairn_diff_count(test->diff), expected);
    const char *previous = "";
    for (size_t i = 0; i < expected; i++) {
        const cairn_difference *change = cairn_diff_at(test->diff, i);
        /* The world's counter numbers the entities as the model does. */
        size_t number = (size_t)cairn_load_big_endian(change->id.bytes + 8);
        assert_in_range(number, 1, after->used - 1);
        assert_int_equal(change->kind, expected_kind(before, after, number));
        assert_int_equal(cairn_lookup(test->world, change->path), after->slots[number].entity);
        assert_true(strcmp(previous, change->path) < 0);
        previous = change->path;
    }
}

static void random_edits_give_what_a_model_does(void **state) {
    harness *test = *state;
    cairn_entity health = define_health(test);
    uint64_t seed = 2;
    model after = {.used = 1};
    harness_take_root(test);
    for (size_t round = 0; round < ROUNDS; round++) {
        model before = after;
        for (size_t left = 1 + random_below(&seed, 30); left && after.used < SLOTS; left--) {
            edit(test, &after, health, &seed);
        }
        harness_take_root(test);
        assert_ok(harness_compare(test), &test->error);
        check_against_model(test, &before, &after);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(equal_roots_read_nothing),
        HARNESS_TEST(every_entity_of_a_subtree_is_added_or_removed),
        HARNESS_TEST(a_move_or_rename_is_one_change),
        HARNESS_TEST(only_a_change_of_relative_order_is_a_reordering),
        HARNESS_TEST(a_despawn_and_a_like_spawn_are_not_paired),
        HARNESS_TEST(top_entities_have_the_paths_of_their_unselected_parents),
        HARNESS_TEST(leaves_are_spelled_as_json),
        HARNESS_TEST(an_insertion_into_a_vector_is_one_field),
        HARNESS_TEST(maps_are_compared_by_key),
        HARNESS_TEST(options_and_unions_are_entered_while_they_hold_the_same_thing),
        HARNESS_TEST(each_member_of_a_wide_struct_keeps_its_own_kind),
        HARNESS_TEST(references_to_unchanged_entities_have_paths_on_request),
        HARNESS_TEST(a_change_in_a_crowd_reads_few_blocks),
        HARNESS_TEST(moving_a_large_subtree_reads_few_blocks),
        HARNESS_TEST(random_edits_give_what_a_model_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
