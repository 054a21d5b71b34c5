/* The rows that save and load the columnar archive. */
#include "flecs_world.h"
#include "rows.h"

#include "cairn/archive.h"

#include <string.h>

enum {
    ENTITIES = 1000000,
    ROUNDS = 3
};

typedef struct archived_world {
    bench_world source;
    cairn_cid root;
    cairn_buffer file;
} archived_world;

static cairn_cid root_of(cairn_world *world) {
    cairn_cid root;
    cairn_error error;
    bench_require_ok(cairn_root(cairn_world_host(world), NULL, NULL, &root, &error), &error);
    return root;
}

/* Into new memory, as the baseline writes. */
static double time_save(void *context) {
    archived_world *saved = context;
    cairn_error error;
    cairn_buffer_free(&saved->file);
    double start = bench_milliseconds();
    bench_require_ok(cairn_archive_save(cairn_world_host(saved->source.world),
                                        &CAIRN_DESC(cairn_archive_save_desc, .root = &saved->root),
                                        cairn_archive_to_buffer(&saved->file), NULL, &error),
                     &error);
    return bench_milliseconds() - start;
}

static double time_load(void *context) {
    const archived_world *saved = context;
    cairn_bytes file = {saved->file.data, saved->file.size};
    /* It has the types registered, as a game does and as the baseline's world does. */
    bench_world copy = bench_world_new(0);
    cairn_world *world = copy.world;
    cairn_cid stated;
    cairn_error error;
    double start = bench_milliseconds();
    bench_require_ok(cairn_archive_load(cairn_world_host(world), cairn_archive_from_bytes(&file),
                                        NULL, &stated, &error),
                     &error);
    double elapsed = bench_milliseconds() - start;

    cairn_cid loaded = root_of(world);
    bench_require(bench_world_is_in(&saved->source, world), "a loaded value differs");
    bench_require(memcmp(&loaded, &saved->root, sizeof loaded) == 0 &&
                      memcmp(&stated, &saved->root, sizeof stated) == 0,
                  "the archive has another root");
    bench_world_free(&copy);
    return elapsed;
}

static archived_world archived_world_new(void) {
    archived_world saved = {.source = bench_world_new(ENTITIES)};
    saved.root = root_of(saved.source.world);
    (void)time_save(&saved);
    return saved;
}

static void archived_world_free(archived_world *saved) {
    cairn_buffer_free(&saved->file);
    bench_world_free(&saved->source);
}

/* Whichever is timed, the last archive is loaded to check it. */
static bench_result compare_with_flecs(double (*time)(void *context),
                                       bench_side (*baseline)(bench_flecs_world *world)) {
    archived_world saved = archived_world_new();
    bench_flecs_world flecs = bench_flecs_world_new(ENTITIES);
    bench_result result = bench_compare((bench_side){time, &saved}, baseline(&flecs), ROUNDS, "ms");
    bench_flecs_world_free(&flecs);
    if (time != time_load) {
        (void)time_load(&saved);
    }
    archived_world_free(&saved);
    return result;
}

bench_result bench_archive_save(void) {
    return compare_with_flecs(time_save, bench_flecs_saving);
}

bench_result bench_archive_load(void) {
    return compare_with_flecs(time_load, bench_flecs_loading);
}

bench_result bench_archive_size(void) {
    archived_world saved = archived_world_new();
    (void)time_load(&saved);
    bench_result result = {(double)saved.file.size / 1e6,
                           ENTITIES * (double)sizeof(bench_values) / 1e6, "MB"};
    archived_world_free(&saved);
    return result;
}
