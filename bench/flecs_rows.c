/* The rows that measure the Flecs adapter. */
#include "flecs_world.h"
#include "rows.h"

#ifdef BENCH_HAS_ADAPTER

#include "cairn/flecs.h"
#include "cairn/tracker.h"

#include <flecs.h>

#include <string.h>

enum {
    LARGE = 1000000,
    ROUNDS = 3,
    FRAMES = 5,
    WRITES = 10000
};

static const cairn_host *attach(const bench_flecs_world *world) {
    const cairn_host *host = NULL;
    cairn_error error;
    bench_require_ok(cairn_flecs_attach(world->world,
                                        &CAIRN_DESC(cairn_flecs_desc, .id_seed = BENCH_ID_SEED),
                                        &host, &error),
                     &error);
    return host;
}

static cairn_cid whole_root(const cairn_host *host) {
    cairn_cid root;
    cairn_error error;
    bench_require_ok(cairn_root(host, NULL, NULL, &root, &error), &error);
    return root;
}

static bool is_same(cairn_cid a, cairn_cid b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

/* ---- flecs-root ---- */

/* On a world that has never met Cairn, so it includes attaching and handing out the ids. */
static double time_first_root(void *context) {
    cairn_cid *root = context;
    bench_flecs_world world = bench_flecs_world_new(LARGE);
    double start = bench_milliseconds();
    *root = whole_root(attach(&world));
    double elapsed = bench_milliseconds() - start;
    bench_flecs_world_free(&world);
    return elapsed;
}

bench_result bench_flecs_root(void) {
    cairn_cid root;
    bench_flecs_world untouched = bench_flecs_world_new(LARGE);
    bench_result result = bench_compare((bench_side){time_first_root, &root},
                                        bench_flecs_saving(&untouched), ROUNDS, "ms");
    bench_flecs_world_free(&untouched);
    bench_world same = bench_world_new(LARGE);
    bench_require(is_same(root, whole_root(cairn_world_host(same.world))),
                  "the root differs from that of the same entities in the built-in world");
    bench_world_free(&same);
    return result;
}

/* ---- flecs-frame ---- */

typedef struct frames {
    bench_flecs_world world;
    cairn_tracker *tracker;
    uint64_t random;
    cairn_cid root;
} frames;

static void take_root(frames *game) {
    cairn_error error;
    bench_require_ok(cairn_tracker_root(game->tracker, NULL, &game->root, &error), &error);
}

static void write_unannounced(frames *game) {
    bench_flecs_world *world = &game->world;
    for (size_t i = 0; i < WRITES; i++) {
        size_t other = i + (bench_random(&game->random) % (world->count - i));
        uint64_t entity = world->entities[other];
        world->entities[other] = world->entities[i];
        world->entities[i] = entity;
        bench_vector *position = ecs_get_mut_id(world->world, entity, world->position);
        *position = bench_random_values(&game->random).position;
    }
}

static double time_frames(void *context) {
    frames *game = context;
    double elapsed = 0;
    for (size_t frame = 0; frame < FRAMES; frame++) {
        write_unannounced(game);
        double start = bench_milliseconds();
        take_root(game);
        elapsed += bench_milliseconds() - start;
    }
    return elapsed / FRAMES;
}

bench_result bench_flecs_frame(void) {
    frames game = {.world = bench_flecs_world_new(LARGE), .random = 3};
    bench_flecs_world untouched = bench_flecs_world_new(LARGE);
    const cairn_host *host = attach(&game.world);
    cairn_error error;
    bench_require_ok(cairn_tracker_new(host, NULL, &game.tracker, &error), &error);
    take_root(&game);
    bench_result result = bench_compare((bench_side){time_frames, &game},
                                        bench_flecs_saving(&untouched), ROUNDS, "ms");
    bench_require(is_same(game.root, whole_root(host)),
                  "the root differs from the one that is computed from nothing");
    cairn_tracker_free(game.tracker);
    bench_flecs_world_free(&untouched);
    bench_flecs_world_free(&game.world);
    return result;
}

const char *bench_adapter_missing(void) {
    return NULL;
}

#else

bench_result bench_flecs_root(void) {
    return (bench_result){0};
}

bench_result bench_flecs_frame(void) {
    return (bench_result){0};
}

const char *bench_adapter_missing(void) {
    return "libcairn-flecs is not built: Flecs 4.1 is not installed";
}

#endif
