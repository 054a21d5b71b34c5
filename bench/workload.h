/* W(n), the world that the rows measure: n unnamed entities, each with a position, a velocity and
 * health. The same n always gives the same ids and values. */
#ifndef CAIRN_BENCH_WORKLOAD_H
#define CAIRN_BENCH_WORKLOAD_H

#include "cairn/ecs.h"

#define BENCH_ID_SEED 0x5eed5eed5eed5eedU

typedef struct bench_vector {
    float x;
    float y;
    float z;
} bench_vector;

typedef struct bench_health {
    int32_t current;
    int32_t max;
} bench_health;

typedef struct bench_values {
    bench_vector position;
    bench_vector velocity;
    bench_health health;
} bench_values;

typedef struct bench_world {
    cairn_world *world;
    cairn_entity position;
    cairn_entity velocity;
    cairn_entity health;
    cairn_entity *entities;
    size_t count;
} bench_world;

bench_world bench_world_new(size_t count);
void bench_world_free(bench_world *world);

/* Gives new positions to `count` distinct entities, picked at random, and moves them to the front
 * of `entities`. */
void bench_world_edit(bench_world *world, size_t count, uint64_t *random);

/* Whether `copy` has each of the entities, under the same id and with the same values. */
bool bench_world_is_in(const bench_world *world, cairn_world *copy);

/* Seed `state` with any number. */
uint32_t bench_random(uint64_t *state);

/* The values of one entity. */
bench_values bench_random_values(uint64_t *random);

#endif
