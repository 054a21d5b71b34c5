/* W(n), the world that the rows measure. */
#include "workload.h"

#include "measure.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

static const cairn_member vector_members[] = {
    {.name = "x", .kind = CAIRN_KIND_F32, .offset = offsetof(bench_vector, x)},
    {.name = "y", .kind = CAIRN_KIND_F32, .offset = offsetof(bench_vector, y)},
    {.name = "z", .kind = CAIRN_KIND_F32, .offset = offsetof(bench_vector, z)},
};

static const cairn_member health_members[] = {
    {.name = "current", .kind = CAIRN_KIND_I32, .offset = offsetof(bench_health, current)},
    {.name = "max", .kind = CAIRN_KIND_I32, .offset = offsetof(bench_health, max)},
};

#define STRUCT_LAYOUT(name, type, list)                                                            \
    {                                                                                              \
        CAIRN_LAYOUT_SIZES, .path = (name), .kind = CAIRN_KIND_STRUCT, .size = sizeof(type),       \
                            .alignment = alignof(type), .members = (list),                         \
                            .member_count = sizeof(list) / sizeof *(list)                          \
    }

static const cairn_layout position_layout = STRUCT_LAYOUT("Position", bench_vector, vector_members);
static const cairn_layout velocity_layout = STRUCT_LAYOUT("Velocity", bench_vector, vector_members);
static const cairn_layout health_layout = STRUCT_LAYOUT("Health", bench_health, health_members);

/* The high half of Knuth's 64-bit linear congruential generator. */
uint32_t bench_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

static float random_coordinate(uint64_t *random) {
    return (float)((double)bench_random(random) / UINT32_MAX * 2000 - 1000);
}

static void check(const bench_world *world, cairn_status status) {
    bench_require_ok(status, cairn_world_error(world->world));
}

static bench_vector random_vector(uint64_t *random) {
    bench_vector value;
    value.x = random_coordinate(random);
    value.y = random_coordinate(random);
    value.z = random_coordinate(random);
    return value;
}

bench_values bench_random_values(uint64_t *random) {
    bench_values values;
    values.position = random_vector(random);
    values.velocity = random_vector(random);
    values.health.current = (int32_t)(bench_random(random) % 101);
    values.health.max = (int32_t)(bench_random(random) % 101);
    return values;
}

static void set_vector(bench_world *world, cairn_entity entity, cairn_entity component,
                       bench_vector value) {
    check(world, cairn_set(world->world, entity, component, &value, sizeof value));
}

bench_world bench_world_new(size_t count) {
    bench_world made = {.entities = bench_allocate(count, sizeof(cairn_entity)), .count = count};
    cairn_error error;
    cairn_world_desc desc = CAIRN_DESC(cairn_world_desc, .id_seed = BENCH_ID_SEED);
    bench_require_ok(cairn_world_new(&desc, &made.world, &error), &error);
    check(&made, cairn_type_register(made.world, &position_layout, &made.position));
    check(&made, cairn_type_register(made.world, &velocity_layout, &made.velocity));
    check(&made, cairn_type_register(made.world, &health_layout, &made.health));

    uint64_t random = 1;
    for (size_t i = 0; i < count; i++) {
        check(&made, cairn_entity_new(made.world, NULL, &made.entities[i]));
        bench_values values = bench_random_values(&random);
        set_vector(&made, made.entities[i], made.position, values.position);
        set_vector(&made, made.entities[i], made.velocity, values.velocity);
        check(&made, cairn_set(made.world, made.entities[i], made.health, &values.health,
                               sizeof values.health));
    }
    return made;
}

void bench_world_free(bench_world *world) {
    cairn_world_free(world->world);
    free(world->entities);
}

void bench_world_edit(bench_world *world, size_t count, uint64_t *random) {
    for (size_t i = 0; i < count; i++) {
        size_t picked = i + bench_random(random) % (world->count - i);
        cairn_entity entity = world->entities[picked];
        world->entities[picked] = world->entities[i];
        world->entities[i] = entity;
        set_vector(world, entity, world->position, random_vector(random));
    }
}

static cairn_entity find_twin(const bench_world *world, cairn_entity entity, cairn_world *copy) {
    char path[1 + CAIRN_ID_TEXT_SIZE] = "#";
    cairn_id id = cairn_entity_id(world->world, entity);
    cairn_id_format(&id, path + 1);
    return cairn_lookup(copy, path);
}

bool bench_world_is_in(const bench_world *world, cairn_world *copy) {
    const struct {
        cairn_entity ours;
        cairn_entity theirs;
        size_t size;
    } types[] = {
        {world->position, cairn_lookup(copy, position_layout.path), position_layout.size},
        {world->velocity, cairn_lookup(copy, velocity_layout.path), velocity_layout.size},
        {world->health, cairn_lookup(copy, health_layout.path), health_layout.size},
    };
    for (size_t i = 0; i < world->count; i++) {
        cairn_entity twin = find_twin(world, world->entities[i], copy);
        for (size_t type = 0; type < sizeof types / sizeof *types; type++) {
            const void *ours = cairn_get(world->world, world->entities[i], types[type].ours);
            const void *theirs = cairn_get(copy, twin, types[type].theirs);
            if (!theirs || memcmp(ours, theirs, types[type].size) != 0) {
                return false;
            }
        }
    }
    return true;
}
