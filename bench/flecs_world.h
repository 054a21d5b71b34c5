/* W(n) in Flecs, with reflection, and the baselines that Flecs's JSON gives for it. All of it needs
 * Flecs: see bench_flecs_missing. */
#ifndef CAIRN_BENCH_FLECS_WORLD_H
#define CAIRN_BENCH_FLECS_WORLD_H

#include "measure.h"
#include "workload.h"

typedef struct bench_flecs_world {
    struct ecs_world_t *world;
    uint64_t position;
    uint64_t velocity;
    uint64_t health;
    uint64_t *entities;
    size_t count;
    char *json; /* What the last save wrote. */
} bench_flecs_world;

bench_flecs_world bench_flecs_world_new(size_t count);
void bench_flecs_world_free(bench_flecs_world *world);

/* ecs_world_to_json, and ecs_world_from_json into a new world. Both are in milliseconds. */
bench_side bench_flecs_saving(bench_flecs_world *world);
bench_side bench_flecs_loading(bench_flecs_world *world);

#endif
