/* The rows that time the built-in world against Flecs. */
#include "ecs.h"
#include "rows.h"

#include <float.h>
#include <stdlib.h>

enum {
    ENTITY_COUNT = 1000000,
    ROUNDS = 4, /* Each has new worlds. */
    /* Work that leaves the worlds fit for more is done again within a round. */
    RANDOM_PASSES = 4,
    QUERY_PASSES = 100
};

/* One ECS in one round. The crowd's values are the model that the world is checked against. */
typedef struct trial {
    const bench_ecs *ecs;
    bench_crowd crowd;
    void *refs;
    uint64_t random;
} trial;

/* The steps of a row, any of which may be NULL but `pass`. That takes a trial and gives its time.
 */
typedef struct plan {
    void (*prepare)(trial *self);
    double (*pass)(void *context);
    size_t pass_count;
    void (*finish)(trial *self);
} plan;

void bench_advance(bench_vector *positions, const bench_vector *velocities, size_t count) {
    for (size_t i = 0; i < count; i++) {
        positions[i].x += velocities[i].x;
        positions[i].y += velocities[i].y;
        positions[i].z += velocities[i].z;
    }
}

static double time_loop(const trial *self, void (*loop)(bench_crowd crowd)) {
    double start = bench_nanoseconds();
    loop(self->crowd);
    double time = bench_nanoseconds() - start;
    if (self->ecs->settle) {
        self->ecs->settle(self->crowd);
    }
    return time;
}

static void shuffle(trial *self) {
    const bench_crowd *crowd = &self->crowd;
    for (size_t i = crowd->count; i-- > 1;) {
        size_t other = bench_random(&self->random) % (i + 1);
        uint64_t entity = crowd->entities[i];
        bench_values values = crowd->values[i];
        crowd->entities[i] = crowd->entities[other];
        crowd->values[i] = crowd->values[other];
        crowd->entities[other] = entity;
        crowd->values[other] = values;
    }
}

static bool same_vector(const bench_vector *found, bench_vector expected) {
    return found && found->x == expected.x && found->y == expected.y && found->z == expected.z;
}

static void require_model(const trial *self, bool tagged) {
    for (size_t i = 0; i < self->crowd.count; i++) {
        const bench_values *expected = &self->crowd.values[i];
        bench_sighting found = self->ecs->inspect(self->crowd.world, self->crowd.entities[i]);
        bench_require(found.has_tag == tagged && same_vector(found.position, expected->position) &&
                          same_vector(found.velocity, expected->velocity) && found.health &&
                          found.health->current == expected->health.current &&
                          found.health->max == expected->health.max,
                      "an entity does not have the parts that it was given");
    }
}

static void require_digest(const trial *self, uint64_t sum) {
    for (size_t i = 0; i < self->crowd.count; i++) {
        sum -= bench_digest(&self->crowd.values[i].position);
    }
    bench_require(sum == 0, "the positions that were read are not those that were set");
}

static void populate(trial *self) {
    time_loop(self, self->ecs->create);
}

static void populate_shuffled(trial *self) {
    populate(self);
    shuffle(self);
}

static void populate_with_refs(trial *self) {
    populate_shuffled(self);
    self->refs = self->ecs->make_refs(self->crowd);
}

static void require_untagged_model(trial *self) {
    require_model(self, false);
}

static double create(void *context) {
    const trial *self = context;
    return time_loop(self, self->ecs->create);
}

static double move(void *context) {
    const trial *self = context;
    double time = time_loop(self, self->ecs->add_tags);
    require_model(self, true);
    return time + time_loop(self, self->ecs->remove_tags);
}

static double read_positions(void *context) {
    const trial *self = context;
    double start = bench_nanoseconds();
    uint64_t sum = self->refs ? self->ecs->follow_refs(self->crowd, self->refs)
                              : self->ecs->get_positions(self->crowd);
    double time = bench_nanoseconds() - start;
    require_digest(self, sum);
    return time;
}

static double set(void *context) {
    trial *self = context;
    for (size_t i = 0; i < self->crowd.count; i++) {
        self->crowd.values[i].position = bench_random_values(&self->random).position;
    }
    return time_loop(self, self->ecs->set_positions);
}

static double advance(void *context) {
    const trial *self = context;
    return time_loop(self, self->ecs->advance);
}

static void require_advanced(trial *self) {
    for (size_t i = 0; i < self->crowd.count; i++) {
        bench_values *values = &self->crowd.values[i];
        bench_vector position = values->position;
        for (size_t pass = 0; pass < QUERY_PASSES; pass++) {
            position.x += values->velocity.x;
            position.y += values->velocity.y;
            position.z += values->velocity.z;
        }
        values->position = position;
    }
    require_model(self, false);
}

static double destroy(void *context) {
    const trial *self = context;
    return time_loop(self, self->ecs->destroy);
}

static void require_dead(trial *self) {
    for (size_t i = 0; i < self->crowd.count; i++) {
        bench_require(!self->ecs->inspect(self->crowd.world, self->crowd.entities[i]).is_alive,
                      "a deleted entity is still there");
    }
}

static trial start_trial(const bench_ecs *ecs, const plan *steps) {
    trial self = {.ecs = ecs, .random = 1};
    self.crowd = (bench_crowd){ecs->open(), bench_allocate(ENTITY_COUNT, sizeof(uint64_t)),
                               bench_allocate(ENTITY_COUNT, sizeof(bench_values)), ENTITY_COUNT};
    for (size_t i = 0; i < ENTITY_COUNT; i++) {
        self.crowd.entities[i] = UINT64_MAX; /* So that no timed loop is first to touch the page. */
        self.crowd.values[i] = bench_random_values(&self.random);
    }
    if (steps->prepare) {
        steps->prepare(&self);
    }
    return self;
}

static void end_trial(trial *self, const plan *steps) {
    if (steps->finish) {
        steps->finish(self);
    }
    self->ecs->close(self->crowd.world);
    free(self->refs);
    free(self->crowd.entities);
    free(self->crowd.values);
}

static double least(double a, double b) {
    return a < b ? a : b;
}

/* Both worlds exist at once, so that their passes are close in time and meet the same noise. */
static bench_result compare(plan steps) {
    bench_result best = {DBL_MAX, DBL_MAX, "ns/entity"};
    for (size_t round = 0; round < ROUNDS; round++) {
        trial ours = start_trial(bench_cairn_ecs(), &steps);
        trial theirs = start_trial(bench_flecs_ecs(), &steps);
        bench_result times =
            bench_compare((bench_side){steps.pass, &ours}, (bench_side){steps.pass, &theirs},
                          steps.pass_count, "ns");
        best.cairn = least(best.cairn, times.cairn / ENTITY_COUNT);
        best.baseline = least(best.baseline, times.baseline / ENTITY_COUNT);
        end_trial(&ours, &steps);
        end_trial(&theirs, &steps);
    }
    return best;
}

bench_result bench_ecs_create(void) {
    return compare((plan){NULL, create, 1, require_untagged_model});
}

bench_result bench_ecs_move(void) {
    return compare((plan){populate, move, 1, require_untagged_model});
}

bench_result bench_ecs_get(void) {
    return compare((plan){populate_shuffled, read_positions, RANDOM_PASSES, NULL});
}

bench_result bench_ecs_ref(void) {
    return compare((plan){populate_with_refs, read_positions, RANDOM_PASSES, NULL});
}

bench_result bench_ecs_set(void) {
    return compare((plan){populate_shuffled, set, RANDOM_PASSES, require_untagged_model});
}

bench_result bench_ecs_query(void) {
    return compare((plan){populate, advance, QUERY_PASSES, require_advanced});
}

bench_result bench_ecs_delete(void) {
    return compare((plan){populate_shuffled, destroy, 1, require_dead});
}
