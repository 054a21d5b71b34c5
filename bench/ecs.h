/* What the ecs-* rows ask of an ECS. Each function is a whole loop, so that an indirect call is no
 * part of what is timed. */
#ifndef CAIRN_BENCH_ECS_H
#define CAIRN_BENCH_ECS_H

#include "workload.h"

/* Some entities of a world, each with the values that it has or is to get. */
typedef struct bench_crowd {
    void *world;
    uint64_t *entities;
    bench_values *values;
    size_t count;
} bench_crowd;

/* What a world has for one entity. */
typedef struct bench_sighting {
    bool is_alive;
    bool has_tag;
    const bench_vector *position;
    const bench_vector *velocity;
    const bench_health *health;
} bench_sighting;

typedef struct bench_ecs {
    /* A world with W's three types, a tag and a cached query, but no entities. */
    void *(*open)(void);
    void (*close)(void *world);

    /* Collects the record of a change to every entity, untimed. NULL if none is kept. */
    void (*settle)(bench_crowd crowd);

    /* Makes each entity, and sets its three values one by one. */
    void (*create)(bench_crowd crowd);
    void (*add_tags)(bench_crowd crowd);
    void (*remove_tags)(bench_crowd crowd);
    void (*set_positions)(bench_crowd crowd);
    void (*destroy)(bench_crowd crowd);

    /* Adds each velocity to its position. */
    void (*advance)(bench_crowd crowd);

    /* Refs to the positions, to free(). */
    void *(*make_refs)(bench_crowd crowd);

    /* Each gives the sum of bench_digest over the positions. */
    uint64_t (*get_positions)(bench_crowd crowd);
    uint64_t (*follow_refs)(bench_crowd crowd, void *refs);

    bench_sighting (*inspect)(void *world, uint64_t entity);
} bench_ecs;

/* The body of both sides' queries, compiled once so that they run the same code. */
void bench_advance(bench_vector *positions, const bench_vector *velocities, size_t count);

/* Quick enough not to hide the cost of reaching the value. */
static inline uint64_t bench_digest(const bench_vector *position) {
    return (uint64_t)(int64_t)position->x;
}

/* The built-in world, with a watch open throughout. */
const bench_ecs *bench_cairn_ecs(void);

const bench_ecs *bench_flecs_ecs(void);

/* Why Flecs cannot be used, or NULL. */
const char *bench_flecs_missing(void);

#endif
