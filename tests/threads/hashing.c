/* A tracker on many threads gives the roots and blocks of one. */
#include "snapshot/worlds.h"
#include "threads/together.h"

#include <stdio.h>

enum {
    THREADS = 3,
    UNITS = 6000
};

static const char types[] =
    "enum Mood(Calm, Wild)\nvector Words(string)\nLikes {}\nchief {}\n"
    "struct Unit(x: f32, mood: Mood, name: string, chief: entity, said: Words)\n"
    "prefab soldier { Unit: {1, Wild, \"private\", chief, [\"a\"]} }";

static size_t batches;

/* In a pool, the calling thread may do every task before another wakes. */
static void run_apart(void *context, cairn_task_fn *task, void *job, size_t count) {
    (void)context;
    batches += count > 1;
    run_together(task, job, count);
}

static void fill(cairn_world *world, int from, int to, int x) {
    char code[512];
    (void)snprintf(code, sizeof code,
                   "for i in %d..%d {\n \"squad{i %% 40}\" {\n \"u$i\" : soldier {\n"
                   "  Unit: {x: i + %d, name: \"n$i\", said: [\"hello\", \"$i\"]}\n"
                   "  (Likes, chief)\n  if i %% 3 == 0 { kit {} }\n } } }",
                   from, to, x);
    run_script(world, code);
}

static void assert_tracked(cairn_world *world, cairn_tracker *tracker, const cairn_store *store) {
    cairn_error error;
    cairn_cid root;
    assert_ok(cairn_tracker_root(tracker, store, &root, &error), &error);
    assert_same_root(root, root_of(world, NULL));
    if (store) {
        cairn_buffer car = {0};
        assert_ok(cairn_car_write(store, &root, &car, &error), &error);
        cairn_buffer_free(&car);
    }
}

static void track_a_crowd(const cairn_parallel *parallel, const cairn_store *store) {
    cairn_error error;
    cairn_tracker *tracker = NULL;
    cairn_world *world = world_of_script(types);
    fill(world, 0, UNITS, 0);
    assert_ok(cairn_tracker_new(cairn_world_host(world),
                                &CAIRN_DESC(cairn_tracker_desc, .parallel = parallel), &tracker,
                                &error),
              &error);
    assert_tracked(world, tracker, store);
    fill(world, UNITS / 2, UNITS + 500, 1);
    assert_done(world, cairn_entity_delete(world, at_path(world, "squad3")));
    assert_tracked(world, tracker, store);
    cairn_cid root;
    assert_ok(cairn_tracker_verify(tracker, store, NULL, NULL, &root, &error), &error);
    cairn_tracker_free(tracker);
    cairn_world_free(world);
}

static void each_share_may_have_a_thread_of_its_own(void **state) {
    (void)state;
    cairn_error error;
    cairn_store *store = NULL;
    assert_ok(cairn_memory_store_new(NULL, &store, &error), &error);
    track_a_crowd(&CAIRN_DESC(cairn_parallel, .thread_count = THREADS, .run = run_apart), store);
    assert_true(batches > 4);
    cairn_memory_store_free(store);
}

static void a_pool_hashes_without_a_store(void **state) {
    (void)state;
    cairn_error error;
    cairn_parallel *pool = NULL;
    assert_ok(cairn_pool_new(THREADS, NULL, &pool, &error), &error);
    track_a_crowd(pool, NULL);
    cairn_pool_free(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_share_may_have_a_thread_of_its_own),
                                       cmocka_unit_test(a_pool_hashes_without_a_store)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
