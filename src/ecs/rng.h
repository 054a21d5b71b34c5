/* The values of the built-in type flecs.script.math.Rng. */
#ifndef CAIRN_ECS_RNG_H
#define CAIRN_ECS_RNG_H

#include "cairn/ecs.h"

/* Only the seed is a member. Copies of a value draw from one sequence, as they do in Flecs. */
typedef struct cairn_rng {
    uint64_t seed;
    struct cairn_rng_sequence *sequence; /* NULL if there was no memory for it. */
} cairn_rng;

cairn_status cairn_rng_declare(cairn_world *world, cairn_entity type);

/* False if the value has no sequence. */
bool cairn_rng_draw(const cairn_rng *rng, uint64_t *number);

#endif
