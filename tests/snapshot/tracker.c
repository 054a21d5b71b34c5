/* After any edits, the incremental root is the one that is computed from nothing. */
#include "snapshot/worlds.h"
#include "support/sweep.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    POOL = 150,
    TAGS = 4
};

typedef struct point {
    float x;
    float y;
} point;

typedef struct reference {
    cairn_entity to;
    cairn_part part;
} reference;

typedef struct note {
    const char *text;
} note;

/* These are outside, so they are definitions only while they are used. */
static const char prelude[] = "struct Point(x: f32, y: f32)\n"
                              "struct Link(to: entity, part: id)\n"
                              "struct Note(text: string)\n"
                              "struct Kept(x: f32, y: f32)\n Kept { Sparse }\n"
                              "struct Loose(x: f32, y: f32)\n Loose { DontFragment }\n"
                              "struct Outer(inner: Point)\n"
                              "tag0 {}\n tag1 { Symmetric }\n"
                              "prefab Base { OrderedChildren; Link: {tag0}; arm {}; _ {} }\n";
static const char content[] = "tag2 { Exclusive }\n tag3 {}\n"
                              "zone { crowd {}; list { OrderedChildren } }\n elsewhere {}";

typedef struct game {
    cairn_world *world;
    uint64_t random;
    cairn_entity things[POOL]; /* Some are dead. */
    cairn_entity tags[TAGS];
    cairn_entity points[3]; /* In a table, Sparse and DontFragment. */
    cairn_entity homes[5];
    cairn_ref ref;
    point *lent; /* Into the Sparse value of `elsewhere`, which never moves. */
} game;

static game start_game(cairn_world *world, uint64_t seed) {
    static const char *const homes[] = {"zone", "zone.crowd", "zone.list", "elsewhere", "Base"};
    static const char *const points[] = {"Point", "Kept", "Loose"};
    game play = {.world = world, .random = seed};
    run_script(world, prelude);
    assert_done(world, cairn_world_end_prelude(world));
    run_script(world, content);
    for (int i = 0; i < TAGS; i++) {
        char name[] = {'t', 'a', 'g', (char)('0' + i), 0};
        play.tags[i] = at_path(world, name);
    }
    for (int i = 0; i < 5; i++) {
        play.homes[i] = at_path(world, homes[i]);
        play.points[i % 3] = at_path(world, points[i % 3]);
    }
    play.lent = cairn_ensure(world, play.homes[3], play.points[1]);
    return play;
}

static size_t roll(game *play, size_t sides) {
    return random_below(&play->random, sides);
}

static cairn_entity any_thing(game *play) {
    return play->things[roll(play, POOL)];
}

static cairn_entity any_parent(game *play) {
    static const int favourites[] = {1, 1, 1, 2, 2, 2, 0, 3};
    size_t choice = roll(play, 12);
    return choice < 8 ? play->homes[favourites[choice]] : choice == 8 ? 0 : any_thing(play);
}

static void write_through_query(game *play) {
    cairn_query_desc desc = CAIRN_DESC(
        cairn_query_desc,
        .terms = {{.component = play->points[roll(play, 3)], .flags = CAIRN_TERM_WRITE}});
    CAIRN_EACH(it, cairn_query_once(play->world, &desc)) {
        point *points = cairn_field_mutable(&it, 0, sizeof *points);
        points[roll(play, it.count)].x += (float)roll(play, 2);
    }
}

static void write_value(game *play, cairn_entity entity) {
    cairn_world *world = play->world;
    cairn_entity type = play->points[roll(play, 3)];
    point value = {(float)roll(play, 4), 0.5F};
    point *place = NULL;
    switch (roll(play, 9)) {
    case 0:
        place = cairn_get_mutable(world, entity, type);
        break;
    case 1:
        place = cairn_ensure(world, entity, type);
        break;
    case 2:
        play->ref = roll(play, 4) ? play->ref : cairn_ref_to(entity, type);
        place = cairn_ref_get_mutable(world, &play->ref);
        break;
    case 3:
        place = play->lent;
        break;
    case 4:
        write_through_query(play);
        break;
    case 5: {
        reference to = {any_thing(play), {play->tags[0], roll(play, 2) ? any_thing(play) : 0}};
        (void)cairn_set(world, entity, at_path(world, "Link"), &to, sizeof to);
        break;
    }
    case 6:
        (void)cairn_set(world, entity, at_path(world, "Note"), &(note){roll(play, 2) ? "a" : "b"},
                        sizeof(note));
        break;
    default:
        (void)cairn_set_pair(world, entity, type, roll(play, 5) ? 0 : any_thing(play), &value,
                             sizeof value);
    }
    if (place) {
        *place = value;
    }
}

static void toggle(game *play, cairn_entity entity, cairn_entity first, cairn_entity second) {
    if (cairn_has_pair(play->world, entity, first, second)) {
        (void)cairn_remove_pair(play->world, entity, first, second);
    } else {
        (void)cairn_add_pair(play->world, entity, first, second);
    }
}

static void change_definitions(game *play, cairn_entity entity) {
    cairn_world *world = play->world;
    switch (roll(play, 8)) {
    case 0:
        toggle(play, at_path(world, "Point.x"), CAIRN_MERGE, CAIRN_COUNTER);
        break;
    case 1:
        toggle(play, roll(play, 2) ? play->tags[3] : at_path(world, "Note"), CAIRN_SYNC,
               CAIRN_EPHEMERAL);
        break;
    case 2:
        toggle(play, at_path(world, roll(play, 2) ? "Point.y" : "tag0"), play->tags[3], 0);
        break;
    case 3:
        (void)cairn_entity_reparent(world, entity, play->homes[4]);
        break;
    case 4:
        toggle(play, entity, at_path(world, "Outer"), 0);
        break;
    case 5:
        (void)cairn_set(world, play->points[0], play->points[0], &(point){(float)roll(play, 3), 0},
                        sizeof(point));
        break;
    case 6:
        write_value(play, play->homes[4]);
        break;
    default:
        toggle(play, entity, CAIRN_PREFAB, 0);
    }
}

/* Many of these are refused, for a dead handle, a cycle or a name that is taken. */
static void edit(game *play) {
    cairn_world *world = play->world;
    cairn_entity *slot = &play->things[roll(play, POOL)];
    char name[16];
    (void)snprintf(name, sizeof name, "n%zu", roll(play, 400));
    if (!cairn_entity_is_alive(world, *slot)) {
        (void)cairn_entity_new(world,
                               &CAIRN_DESC(cairn_entity_desc, .name = roll(play, 2) ? name : NULL,
                                           .parent = any_parent(play)),
                               slot);
        return;
    }
    switch (roll(play, 20)) {
    case 0:
    case 1:
        (void)cairn_entity_delete(world, *slot);
        break;
    case 2:
        (void)cairn_entity_rename(world, *slot, roll(play, 3) ? name : NULL);
        break;
    case 3:
    case 4:
        (void)cairn_entity_reparent(world, *slot, any_parent(play));
        break;
    case 5:
        (void)cairn_entity_reorder(world, *slot, roll(play, 2) ? any_thing(play) : 0);
        break;
    case 6:
    case 7:
    case 8:
        toggle(play, *slot, play->tags[roll(play, 2) ? 2 : roll(play, TAGS)], 0);
        break;
    case 9:
        toggle(play, *slot, play->tags[roll(play, TAGS)], any_thing(play));
        break;
    case 10:
        toggle(play, *slot, roll(play, 2) ? CAIRN_ORDERED_CHILDREN : any_thing(play), 0);
        break;
    case 11:
        if (roll(play, 4) == 0) {
            toggle(play, *slot, CAIRN_IS_A, play->homes[4]);
        }
        break;
    case 12:
        (void)(roll(play, 3) ? cairn_remove(world, *slot, play->points[roll(play, 3)])
                             : cairn_entity_clear(world, *slot));
        break;
    case 13:
        change_definitions(play, *slot);
        break;
    default:
        write_value(play, *slot);
    }
}

static cairn_tracker *new_tracker(cairn_world *world, const cairn_selection *selection,
                                  const cairn_parallel *parallel) {
    cairn_error error;
    cairn_tracker *tracker = NULL;
    cairn_tracker_desc desc =
        CAIRN_DESC(cairn_tracker_desc, .selection = selection, .parallel = parallel);
    assert_ok(cairn_tracker_new(cairn_world_host(world), &desc, &tracker, &error), &error);
    return tracker;
}

static cairn_cid next_root(cairn_tracker *tracker, const cairn_store *store) {
    cairn_error error;
    cairn_cid root;
    assert_ok(cairn_tracker_root(tracker, store, &root, &error), &error);
    return root;
}

static cairn_store *new_store(void) {
    cairn_error error;
    cairn_store *store = NULL;
    assert_ok(cairn_memory_store_new(NULL, &store, &error), &error);
    return store;
}

/* The reader checks the shape of every tree by itself. */
static void assert_store_has(const cairn_store *store, cairn_cid root) {
    cairn_error error;
    cairn_snapshot *snapshot = NULL;
    assert_ok(cairn_snapshot_new(store, &root, NULL, &snapshot, &error), &error);
    cairn_snapshot_free(snapshot);
}

static void print_difference(cairn_world *world, const cairn_selection *selection,
                             const cairn_store *store, cairn_cid stale) {
    cairn_error error;
    cairn_cid right;
    cairn_diff *diff = NULL;
    assert_ok(cairn_root(cairn_world_host(world), selection, store, &right, &error), &error);
    assert_store_has(store, stale);
    assert_ok(cairn_diff_new(store, &stale, &right, NULL, &diff, &error), &error);
    for (size_t i = 0; i < cairn_diff_count(diff); i++) {
        const cairn_difference *change = cairn_diff_at(diff, i);
        print_error("%s differs\n", change->path);
        for (const cairn_field_difference *field = change->fields;
             field < change->fields + change->field_count; field++) {
            print_error("  %s.%s is %s, not %s\n", field->part, field->member,
                        field->after ? field->after : "absent",
                        field->before ? field->before : "absent");
        }
    }
    cairn_diff_free(diff);
}

static void play_and_compare(uint64_t seed, int rounds) {
    const char *roots[] = {"zone.list", "zone.crowd"};
    cairn_world *world = new_world();
    game play = start_game(world, seed);
    cairn_selection selection =
        CAIRN_DESC(cairn_selection, .roots = roots, .root_count = seed & 1 ? 2 : 0,
                   .tag = seed & 2 ? play.tags[2] : 0);
    cairn_tracker *tracker = new_tracker(world, &selection, NULL);
    cairn_store *store = new_store();
    for (int round = 0; round < rounds; round++) {
        for (size_t left = round % 40 ? 1 + roll(&play, 2) * roll(&play, 8) : 200; left; left--) {
            edit(&play);
        }
        cairn_cid root = next_root(tracker, store);
        if (!same_root(root, root_of(world, &selection))) {
            print_difference(world, &selection, store, root);
            fail_msg("seed %d, round %d", (int)seed, round);
        }
        if (round % 16 == 0) {
            assert_store_has(store, root);
        }
    }
    assert_round_trips(world, &selection);
    cairn_memory_store_free(store);
    cairn_tracker_free(tracker);
    cairn_world_free(world);
}

static void every_way_of_writing_reaches_the_root(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        play_and_compare(seed, 200);
    }
}

/* ---- Large worlds ---- */

enum {
    CROWD = 6000
};

typedef struct crowd {
    cairn_world *world;
    cairn_entity point;
    cairn_entity members[CROWD];
} crowd;

static void make_crowd(crowd *made) {
    cairn_error error;
    cairn_world_desc desc = CAIRN_DESC(cairn_world_desc, .id_seed = 9);
    assert_ok(cairn_world_new(&desc, &made->world, &error), &error);
    run_script(made->world, prelude);
    assert_done(made->world, cairn_world_end_prelude(made->world));
    made->point = at_path(made->world, "Point");
    cairn_entity link_type = at_path(made->world, "Link");
    for (size_t i = 0; i < CROWD; i++) {
        cairn_entity *member = &made->members[i];
        assert_done(made->world, cairn_entity_new(made->world, NULL, member));
        assert_done(made->world, cairn_add(made->world, *member, made->point));
        if (i % 50 == 0) {
            reference to = {i % 100 ? made->members[i / 2] : at_path(made->world, "tag1"), {0, 0}};
            assert_done(made->world, cairn_set(made->world, *member, link_type, &to, sizeof to));
        }
    }
}

static void move_member(const crowd *all, size_t index, float x) {
    assert_done(all->world, cairn_set(all->world, all->members[index], all->point, &(point){x, 1},
                                      sizeof(point)));
}

static cairn_status count_blocks(void *context, const cairn_block *blocks, size_t count,
                                 cairn_error *error) {
    (void)blocks;
    (void)error;
    *(size_t *)context += count;
    return CAIRN_OK;
}

static void only_the_blocks_that_changed_are_handed_over(void **state) {
    (void)state;
    static crowd all;
    make_crowd(&all);
    size_t count = 0;
    cairn_store counter = CAIRN_DESC(cairn_store, .context = &count, .put = count_blocks);
    cairn_tracker *tracker = new_tracker(all.world, NULL, NULL);
    (void)next_root(tracker, &counter);
    assert_true(count > CROWD);
    spare_calls(true); /* After a failure a tracker starts anew, and hands all over again. */

    count = 0;
    move_member(&all, 4321, 7);
    cairn_cid root = next_root(tracker, &counter);
    assert_in_range(count, 3, 14);

    count = 0;
    move_member(&all, 4321, 7);
    cairn_query_desc desc = CAIRN_DESC(
        cairn_query_desc, .terms = {{.component = all.point, .flags = CAIRN_TERM_WRITE}});
    CAIRN_EACH(it, cairn_query_once(all.world, &desc)) {
        assert_non_null(cairn_field_mutable(&it, 0, sizeof(point)));
    }
    assert_same_root(next_root(tracker, &counter), root);
    assert_int_equal(count, 0);

    assert_done(all.world, cairn_entity_delete(all.world, all.members[25]));
    assert_same_root(next_root(tracker, &counter), root_of(all.world, NULL));
    assert_in_range(count, 3, 28);
    spare_calls(false);
    cairn_tracker_free(tracker);
    cairn_world_free(all.world);
}

static void the_blocks_since_any_earlier_root_complete_the_later_one(void **state) {
    (void)state;
    static crowd all;
    cairn_error error;
    make_crowd(&all);
    cairn_store *history = new_store();
    cairn_store *peer = new_store();
    cairn_tracker *tracker = new_tracker(all.world, NULL, NULL);
    cairn_cid first = next_root(tracker, history);
    assert_ok(cairn_root(cairn_world_host(all.world), NULL, peer, &first, &error), &error);
    cairn_cid last = first;
    for (size_t frame = 0; frame < 10; frame++) {
        move_member(&all, 3000, (float)frame);
        assert_done(all.world, cairn_entity_delete(all.world, all.members[1 + frame * 500]));
        last = next_root(tracker, history);
    }
    size_t count = 0;
    cairn_store counter = CAIRN_DESC(cairn_store, .context = &count, .put = count_blocks);
    assert_ok(cairn_blocks_since(history, &last, &last, NULL, &counter, &error), &error);
    assert_int_equal(count, 0);
    assert_ok(cairn_blocks_since(history, &first, &last, NULL, &counter, &error), &error);
    assert_in_range(count, 12, 90);
    assert_ok(cairn_blocks_since(history, &first, &last, NULL, peer, &error), &error);
    assert_store_has(peer, last);
    cairn_tracker_free(tracker);
    cairn_memory_store_free(peer);
    cairn_memory_store_free(history);
    cairn_world_free(all.world);
}

static void any_number_of_threads_gives_one_root(void **state) {
    (void)state;
    static crowd all;
    for (uint32_t threads = 2; threads <= 5; threads += 3) {
        cairn_error error;
        cairn_parallel *pool = NULL;
        make_crowd(&all);
        assert_ok(cairn_pool_new(threads, NULL, &pool, &error), &error);
        cairn_tracker *tracker = new_tracker(all.world, NULL, pool);
        cairn_store *store = new_store();
        assert_same_root(next_root(tracker, store), root_of(all.world, NULL));
        for (size_t i = 0; i < CROWD; i += 3) {
            move_member(&all, i, (float)i);
            assert_done(all.world, cairn_entity_delete(all.world, all.members[i + 1]));
        }
        cairn_cid root = next_root(tracker, store);
        assert_same_root(root, root_of(all.world, NULL));
        assert_store_has(store, root);
        cairn_memory_store_free(store);
        cairn_tracker_free(tracker);
        cairn_pool_free(pool);
        cairn_world_free(all.world);
    }
}

/* Enough for threads to share the fresh pages too. Its runs of plain siblings are broken by names,
 * parents, numbers that are written as text, and rows that deletions have put out of order. */
static void a_large_mixed_world_has_one_root_however_it_is_taken(void **state) {
    (void)state;
    static crowd all;
    cairn_error error;
    make_crowd(&all);
    uint64_t random = 5;
    for (size_t i = 0; i < 75000; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "n%zu", i);
        cairn_entity_desc desc =
            CAIRN_DESC(cairn_entity_desc, .name = random_below(&random, 200) ? NULL : name,
                       .parent = i % 1000 < 100 ? all.members[i / 40000 * CROWD / 2] : 0);
        point value = {random_below(&random, 200) ? (float)i / 4 : INFINITY, -0.5F};
        cairn_entity made = 0;
        assert_done(all.world, cairn_entity_new(all.world, &desc, &made));
        assert_done(all.world, cairn_set(all.world, made, all.point, &value, sizeof value));
    }
    assert_done(all.world, cairn_entity_delete(all.world, all.members[1]));
    cairn_parallel *pool = NULL;
    assert_ok(cairn_pool_new(3, NULL, &pool, &error), &error);
    cairn_tracker *tracker = new_tracker(all.world, NULL, pool);
    (void)next_root(tracker, NULL);
    move_member(&all, 2, 7);
    assert_done(all.world, cairn_entity_delete(all.world, all.members[3]));
    assert_same_root(next_root(tracker, NULL), root_of(all.world, NULL));
    cairn_tracker_free(tracker);
    cairn_pool_free(pool);
    cairn_world_free(all.world);
}

static void append_place(void *context, const cairn_error *finding) {
    char *places = context;
    size_t size = strlen(places);
    (void)snprintf(places + size, 256 - size, "%.40s:%.40s ", finding->entity, finding->component);
}

static void verifying_names_each_write_that_tracking_missed(void **state) {
    (void)state;
    cairn_error error;
    cairn_cid root;
    char places[256] = "";
    cairn_world *world = world_of_script("struct Point(x: f32, y: f32)\n"
                                         "fleet { Point; tug { Point }; ark { Point } }");
    cairn_entity type = at_path(world, "Point");
    point *fleet = cairn_get_mutable(world, at_path(world, "fleet"), type);
    point *tug = cairn_get_mutable(world, at_path(world, "fleet.tug"), type);
    cairn_tracker *tracker = new_tracker(world, NULL, NULL);
    assert_ok(cairn_tracker_verify(tracker, NULL, append_place, places, &root, &error), &error);

    tug->x = 1;
    fleet->y = 2;
    assert_refused(cairn_tracker_verify(tracker, NULL, append_place, places, &root, &error), &error,
                   CAIRN_ERROR_STATE, "entity fleet, component Point");
    assert_string_equal(places, "fleet:Point fleet.tug:Point ");
    assert_same_root(next_root(tracker, NULL), root_of(world, NULL));
    cairn_tracker_free(tracker);
    cairn_world_free(world);
}

static void the_root_after_a_failed_allocation_is_right(void **state) {
    (void)state;
    test_heap heap = {0};
    cairn_error error;
    cairn_world *world = NULL;
    cairn_world_desc desc = CAIRN_DESC(cairn_world_desc, .allocator = test_heap_allocator(&heap));
    assert_ok(cairn_world_new(&desc, &world, &error), &error);
    game play = start_game(world, 5);
    cairn_tracker *tracker = new_tracker(world, NULL, NULL);
    size_t failures = 0;
    for (size_t round = 0; round < 250; round++) {
        cairn_cid root;
        for (int i = 0; i < 10; i++) {
            edit(&play);
        }
        heap.fail_at = heap.requests + 1 + roll(&play, round % 4 ? 30 : 300);
        cairn_status status = cairn_tracker_root(tracker, NULL, &root, &error);
        heap.fail_at = 0;
        if (status != CAIRN_OK) {
            assert_refused(status, &error, CAIRN_ERROR_MEMORY, "memory");
            root = next_root(tracker, NULL);
            failures++;
        }
        assert_same_root(root, root_of(world, NULL));
    }
    assert_in_range(failures, 50, 240);
    cairn_tracker_free(tracker);
    cairn_world_free(world);
    assert_int_equal(heap.live, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_writing_reaches_the_root),
        cmocka_unit_test(only_the_blocks_that_changed_are_handed_over),
        cmocka_unit_test(the_blocks_since_any_earlier_root_complete_the_later_one),
        cmocka_unit_test(any_number_of_threads_gives_one_root),
        cmocka_unit_test(a_large_mixed_world_has_one_root_however_it_is_taken),
        cmocka_unit_test(verifying_names_each_write_that_tracking_missed),
        cmocka_unit_test(the_root_after_a_failed_allocation_is_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
