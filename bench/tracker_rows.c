/* The rows that measure a tracker. */
#include "rows.h"
#include "saved_world.h"

#include "cairn/tracker.h"

#include <string.h>

enum {
    LARGE = 1000000,
    ROUNDS = 5,
    THREAD_ROUNDS = 11 /* Each side needs a round in which both cores are its own. */
};

static cairn_tracker *new_tracker(const bench_world *world, const cairn_parallel *parallel) {
    cairn_tracker *tracker = NULL;
    cairn_error error;
    bench_require_ok(cairn_tracker_new(cairn_world_host(world->world),
                                       &CAIRN_DESC(cairn_tracker_desc, .parallel = parallel),
                                       &tracker, &error),
                     &error);
    return tracker;
}

static cairn_cid next_root(cairn_tracker *tracker) {
    cairn_cid root;
    cairn_error error;
    bench_require_ok(cairn_tracker_root(tracker, NULL, &root, &error), &error);
    return root;
}

static void require_right_root(const bench_world *world, cairn_cid root) {
    cairn_cid right;
    cairn_error error;
    bench_require_ok(cairn_root(cairn_world_host(world->world), NULL, NULL, &right, &error),
                     &error);
    bench_require(memcmp(&root, &right, sizeof root) == 0,
                  "the root differs from the one that is computed from nothing");
}

/* ---- dirty-one, dirty-percent ---- */

typedef struct frames {
    bench_world *world;
    cairn_tracker *tracker;
    size_t edits;
    size_t count;
    uint64_t random;
    cairn_cid root;
} frames;

/* The mean over the frames, each of which edits other entities. */
static double time_frames(void *context) {
    frames *game = context;
    double elapsed = 0;
    for (size_t frame = 0; frame < game->count; frame++) {
        cairn_cid previous = game->root;
        bench_world_edit(game->world, game->edits, &game->random);
        double start = bench_milliseconds();
        game->root = next_root(game->tracker);
        elapsed += bench_milliseconds() - start;
        bench_require(memcmp(&previous, &game->root, sizeof previous) != 0, "an edit was missed");
    }
    return elapsed / (double)game->count;
}

static bench_result compare_frames(size_t edits, size_t frame_count) {
    bench_saved_world saved = bench_saved_world_new(LARGE);
    frames game = {&saved.source, new_tracker(&saved.source, NULL), edits, frame_count, 3, {0}};
    game.root = next_root(game.tracker);
    bench_result result = bench_compare((bench_side){time_frames, &game},
                                        bench_saved_world_hashing(&saved), ROUNDS, "ms");
    require_right_root(&saved.source, game.root);
    cairn_tracker_free(game.tracker);
    bench_saved_world_free(&saved);
    return result;
}

bench_result bench_dirty_one(void) {
    return compare_frames(1, 1000);
}

bench_result bench_dirty_percent(void) {
    return compare_frames(10000, 3);
}

/* ---- root-threads ---- */

typedef struct first_roots {
    cairn_parallel *pool;
    size_t world_count;
    bench_world worlds[2];
    cairn_tracker *trackers[2];
    cairn_cid roots[2];
} first_roots;

static void take_first_root(void *context, size_t index) {
    first_roots *job = context;
    job->roots[index] = next_root(job->trackers[index]);
}

/* One world on both threads, or half a world on each. */
static double time_first_roots(void *context) {
    first_roots *job = context;
    bool is_shared = job->world_count == 1;
    for (size_t i = 0; i < job->world_count; i++) {
        job->trackers[i] = new_tracker(&job->worlds[i], is_shared ? job->pool : NULL);
    }
    double start = bench_milliseconds();
    if (is_shared) {
        take_first_root(job, 0);
    } else {
        job->pool->run(job->pool->context, take_first_root, job, job->world_count);
    }
    double elapsed = bench_milliseconds() - start;
    for (size_t i = 0; i < job->world_count; i++) {
        cairn_tracker_free(job->trackers[i]);
    }
    return elapsed;
}

bench_result bench_root_threads(void) {
    cairn_parallel *pool = NULL;
    cairn_error error;
    bench_require_ok(cairn_pool_new(2, NULL, &pool, &error), &error);
    first_roots sides[] = {{.pool = pool, .world_count = 1, .worlds = {bench_world_new(LARGE)}},
                           {.pool = pool,
                            .world_count = 2,
                            .worlds = {bench_world_new(LARGE / 2), bench_world_new(LARGE / 2)}}};
    bench_result result =
        bench_compare((bench_side){time_first_roots, &sides[0]},
                      (bench_side){time_first_roots, &sides[1]}, THREAD_ROUNDS, "ms");
    for (first_roots *side = sides; side < sides + 2; side++) {
        for (size_t i = 0; i < side->world_count; i++) {
            require_right_root(&side->worlds[i], side->roots[i]);
            bench_world_free(&side->worlds[i]);
        }
    }
    cairn_pool_free(pool);
    return result;
}

/* ---- memory ---- */

static double peak_of_tracked_world(void) {
    bench_world world = bench_world_new(LARGE);
    frames game = {&world, new_tracker(&world, NULL), 1, 1, 3, {0}};
    game.root = next_root(game.tracker);
    (void)time_frames(&game);
    double peak = bench_peak_resident_bytes();
    require_right_root(&world, game.root);
    cairn_tracker_free(game.tracker);
    bench_world_free(&world);
    return peak;
}

bench_result bench_memory(void) {
    double data = (double)LARGE * (2 * sizeof(bench_vector) + sizeof(bench_health));
    return (bench_result){bench_in_new_process("memory", peak_of_tracked_world) / 1e6, data / 1e6,
                          "MB"};
}
