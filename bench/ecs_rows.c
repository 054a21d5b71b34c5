/* The rows that time the built-in world against Flecs. */
#include "ecs.h"
#include "rows.h"

#include <float.h>
#include <stdlib.h>

enum {
    ENTITY_COUNT = 1000000,
    ROUNDS = 5,
    /* Work that leaves the world fit for more is done again, and its best time counts. */
    PASSES = 3,
    QUERY_PASSES = 40
};

/* One ECS in one round. The crowd's values are the model that the world is checked against. */
typedef struct trial {
    const bench_ecs *ecs;
    double (*work)(struct trial *self); /* Returns the nanoseconds of the timed part. */
    bench_crowd crowd;
    uint64_t random;
} trial;

void bench_advance(bench_vector *positions, const bench_vector *velocities, size_t count) {
    for (size_t i = 0; i < count; i++) {
        positions[i].x += velocities[i].x;
        positions[i].y += velocities[i].y;
        positions[i].z += velocities[i].z;
    }
}

static double least(double a, double b) {
    return a < b ? a : b;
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

static double create(trial *self) {
    double time = time_loop(self, self->ecs->create);
    require_model(self, false);
    return time;
}

static double move(trial *self) {
    time_loop(self, self->ecs->create);
    double time = time_loop(self, self->ecs->add_tags);
    require_model(self, true);
    time += time_loop(self, self->ecs->remove_tags);
    require_model(self, false);
    return time;
}

static void create_and_shuffle(trial *self) {
    time_loop(self, self->ecs->create);
    shuffle(self);
}

static double get(trial *self) {
    create_and_shuffle(self);
    double best = DBL_MAX;
    for (int pass = 0; pass < PASSES; pass++) {
        double start = bench_nanoseconds();
        uint64_t sum = self->ecs->get_positions(self->crowd);
        best = least(best, bench_nanoseconds() - start);
        require_digest(self, sum);
    }
    return best;
}

static double follow(trial *self) {
    create_and_shuffle(self);
    void *refs = self->ecs->make_refs(self->crowd);
    double best = DBL_MAX;
    for (int pass = 0; pass < PASSES; pass++) {
        double start = bench_nanoseconds();
        uint64_t sum = self->ecs->follow_refs(self->crowd, refs);
        best = least(best, bench_nanoseconds() - start);
        require_digest(self, sum);
    }
    free(refs);
    return best;
}

static double set(trial *self) {
    create_and_shuffle(self);
    for (size_t i = 0; i < self->crowd.count; i++) {
        self->crowd.values[i].position = bench_random_values(&self->random).position;
    }
    double time = time_loop(self, self->ecs->set_positions);
    require_model(self, false);
    return time;
}

static double query(trial *self) {
    time_loop(self, self->ecs->create);
    double best = DBL_MAX;
    for (int pass = 0; pass < QUERY_PASSES; pass++) {
        best = least(best, time_loop(self, self->ecs->advance));
    }
    for (size_t i = 0; i < self->crowd.count; i++) {
        for (int pass = 0; pass < QUERY_PASSES; pass++) {
            bench_advance(&self->crowd.values[i].position, &self->crowd.values[i].velocity, 1);
        }
    }
    require_model(self, false);
    return best;
}

static double destroy(trial *self) {
    create_and_shuffle(self);
    double time = time_loop(self, self->ecs->destroy);
    for (size_t i = 0; i < self->crowd.count; i++) {
        bench_require(!self->ecs->inspect(self->crowd.world, self->crowd.entities[i]).is_alive,
                      "a deleted entity is still there");
    }
    return time;
}

static double run_trial(void *context) {
    trial *self = context;
    self->random = 1;
    for (size_t i = 0; i < self->crowd.count; i++) {
        self->crowd.entities[i] = 0;
        self->crowd.values[i] = bench_random_values(&self->random);
    }
    self->crowd.world = self->ecs->open();
    double time = self->work(self);
    self->ecs->close(self->crowd.world);
    return time / (double)self->crowd.count;
}

static bench_result compare(double (*work)(trial *self)) {
    bench_crowd crowd = {.entities = bench_allocate(ENTITY_COUNT, sizeof *crowd.entities),
                         .values = bench_allocate(ENTITY_COUNT, sizeof *crowd.values),
                         .count = ENTITY_COUNT};
    trial ours = {.ecs = bench_cairn_ecs(), .work = work, .crowd = crowd};
    trial theirs = {.ecs = bench_flecs_ecs(), .work = work, .crowd = crowd};
    bench_result result = bench_compare((bench_side){run_trial, &ours},
                                        (bench_side){run_trial, &theirs}, ROUNDS, "ns/entity");
    free(crowd.entities);
    free(crowd.values);
    return result;
}

bench_result bench_ecs_create(void) {
    return compare(create);
}

bench_result bench_ecs_move(void) {
    return compare(move);
}

bench_result bench_ecs_get(void) {
    return compare(get);
}

bench_result bench_ecs_ref(void) {
    return compare(follow);
}

bench_result bench_ecs_set(void) {
    return compare(set);
}

bench_result bench_ecs_query(void) {
    return compare(query);
}

bench_result bench_ecs_delete(void) {
    return compare(destroy);
}
