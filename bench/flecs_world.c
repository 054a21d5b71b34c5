/* W(n) in Flecs, and the baselines that its JSON gives. */
#include "flecs_world.h"

#ifdef BENCH_HAS_FLECS

#include <flecs.h>

#include <stdlib.h>
#include <string.h>

static ecs_entity_t describe(ecs_world_t *world, const char *name, size_t size, ecs_entity_t kind,
                             const char *const *members) {
    ecs_struct_desc_t desc = {
        .entity = ecs_entity_init(world, &(ecs_entity_desc_t){.name = name, .use_low_id = true})};
    for (size_t i = 0; members[i]; i++) {
        desc.members[i] = (ecs_member_t){.name = members[i], .type = kind};
    }
    ecs_component(world, {.entity = desc.entity, .type = {(ecs_size_t)size, sizeof(float)}});
    return ecs_struct_init(world, &desc);
}

bench_flecs_world bench_flecs_world_new(size_t count) {
    static const char *const axes[] = {"x", "y", "z", NULL};
    static const char *const points[] = {"current", "max", NULL};
    ecs_world_t *world = ecs_init();
    bench_flecs_world made = {
        .world = world, .entities = bench_allocate(count + 1, sizeof(uint64_t)), .count = count};
    made.position = describe(world, "Position", sizeof(bench_vector), ecs_id(ecs_f32_t), axes);
    made.velocity = describe(world, "Velocity", sizeof(bench_vector), ecs_id(ecs_f32_t), axes);
    made.health = describe(world, "Health", sizeof(bench_health), ecs_id(ecs_i32_t), points);
    uint64_t random = 1;
    for (size_t i = 0; i < count; i++) {
        bench_values values = bench_random_values(&random);
        ecs_entity_t entity = made.entities[i] = ecs_new(world);
        ecs_set_id(world, entity, made.position, sizeof values.position, &values.position);
        ecs_set_id(world, entity, made.velocity, sizeof values.velocity, &values.velocity);
        ecs_set_id(world, entity, made.health, sizeof values.health, &values.health);
    }
    return made;
}

void bench_flecs_world_free(bench_flecs_world *world) {
    ecs_os_free(world->json);
    ecs_fini(world->world);
    free(world->entities);
}

static double time_saving(void *context) {
    bench_flecs_world *self = context;
    ecs_os_free(self->json);
    double start = bench_milliseconds();
    self->json = ecs_world_to_json(self->world, NULL);
    double elapsed = bench_milliseconds() - start;
    bench_require(self->json && strlen(self->json) > self->count * sizeof(bench_values),
                  "Flecs wrote too little JSON");
    return elapsed;
}

static double time_loading(void *context) {
    bench_flecs_world *self = context;
    if (!self->json) {
        (void)time_saving(self);
    }
    bench_flecs_world copy = bench_flecs_world_new(0);
    double start = bench_milliseconds();
    const char *rest = ecs_world_from_json(copy.world, self->json, NULL);
    double elapsed = bench_milliseconds() - start;
    bench_require(rest && (size_t)ecs_count_id(copy.world, copy.health) == self->count,
                  "Flecs did not load its JSON");
    bench_flecs_world_free(&copy);
    return elapsed;
}

bench_side bench_flecs_saving(bench_flecs_world *world) {
    return (bench_side){time_saving, world};
}

bench_side bench_flecs_loading(bench_flecs_world *world) {
    return (bench_side){time_loading, world};
}

#else

bench_flecs_world bench_flecs_world_new(size_t count) {
    bench_require(false, "Flecs is not installed");
    return (bench_flecs_world){.count = count};
}

void bench_flecs_world_free(bench_flecs_world *world) {
    (void)world;
}

bench_side bench_flecs_saving(bench_flecs_world *world) {
    return (bench_side){NULL, world};
}

bench_side bench_flecs_loading(bench_flecs_world *world) {
    return (bench_side){NULL, world};
}

#endif
