/* Flecs's side of the ecs-* rows. It gets a world without modules, and the low ids that it has
 * quicker paths for. */
#include "ecs.h"
#include "measure.h"

#ifdef BENCH_HAS_FLECS

#include <flecs.h>

#include <stdalign.h>
#include <stdlib.h>

typedef struct peer_world {
    ecs_world_t *world;
    ecs_entity_t position;
    ecs_entity_t velocity;
    ecs_entity_t health;
    ecs_entity_t tag;
    ecs_query_t *query;
} peer_world;

static ecs_entity_t register_type(ecs_world_t *world, ecs_size_t size, ecs_size_t alignment) {
    ecs_component_desc_t desc = {.entity = ecs_new_low_id(world),
                                 .type = {.size = size, .alignment = alignment}};
    return ecs_component_init(world, &desc);
}

static void *open_world(void) {
    peer_world *self = bench_allocate(1, sizeof *self);
    self->world = ecs_mini();
    self->position = register_type(self->world, sizeof(bench_vector), alignof(bench_vector));
    self->velocity = register_type(self->world, sizeof(bench_vector), alignof(bench_vector));
    self->health = register_type(self->world, sizeof(bench_health), alignof(bench_health));
    self->tag = ecs_new_low_id(self->world);
    ecs_query_desc_t desc = {.terms = {{.id = self->position, .src.id = EcsSelf},
                                       {.id = self->velocity, .src.id = EcsSelf, .inout = EcsIn}},
                             .cache_kind = EcsQueryCacheAuto};
    self->query = ecs_query_init(self->world, &desc);
    bench_require(self->query != NULL, "Flecs refuses the query");
    return self;
}

static void close_world(void *world) {
    peer_world *self = world;
    ecs_query_fini(self->query);
    ecs_fini(self->world);
    free(self);
}

static void create(bench_crowd crowd) {
    peer_world self = *(peer_world *)crowd.world;
    for (size_t i = 0; i < crowd.count; i++) {
        const bench_values *values = &crowd.values[i];
        ecs_entity_t entity = ecs_new(self.world);
        crowd.entities[i] = entity;
        ecs_set_id(self.world, entity, self.position, sizeof values->position, &values->position);
        ecs_set_id(self.world, entity, self.velocity, sizeof values->velocity, &values->velocity);
        ecs_set_id(self.world, entity, self.health, sizeof values->health, &values->health);
    }
}

static void add_tags(bench_crowd crowd) {
    const peer_world *self = crowd.world;
    for (size_t i = 0; i < crowd.count; i++) {
        ecs_add_id(self->world, crowd.entities[i], self->tag);
    }
}

static void remove_tags(bench_crowd crowd) {
    const peer_world *self = crowd.world;
    for (size_t i = 0; i < crowd.count; i++) {
        ecs_remove_id(self->world, crowd.entities[i], self->tag);
    }
}

static void set_positions(bench_crowd crowd) {
    const peer_world *self = crowd.world;
    for (size_t i = 0; i < crowd.count; i++) {
        ecs_set_id(self->world, crowd.entities[i], self->position, sizeof(bench_vector),
                   &crowd.values[i].position);
    }
}

static void destroy(bench_crowd crowd) {
    const peer_world *self = crowd.world;
    for (size_t i = 0; i < crowd.count; i++) {
        ecs_delete(self->world, crowd.entities[i]);
    }
}

static void advance(bench_crowd crowd) {
    const peer_world *self = crowd.world;
    ecs_iter_t it = ecs_query_iter(self->world, self->query);
    while (ecs_query_next(&it)) {
        bench_advance(ecs_field_w_size(&it, sizeof(bench_vector), 0),
                      ecs_field_w_size(&it, sizeof(bench_vector), 1), (size_t)it.count);
    }
}

static void *make_refs(bench_crowd crowd) {
    const peer_world *self = crowd.world;
    ecs_ref_t *refs = bench_allocate(crowd.count, sizeof *refs);
    for (size_t i = 0; i < crowd.count; i++) {
        refs[i] = ecs_ref_init_id(self->world, crowd.entities[i], self->position);
    }
    return refs;
}

static uint64_t get_positions(bench_crowd crowd) {
    const peer_world *self = crowd.world;
    uint64_t sum = 0;
    for (size_t i = 0; i < crowd.count; i++) {
        sum += bench_digest(ecs_get_id(self->world, crowd.entities[i], self->position));
    }
    return sum;
}

static uint64_t follow_refs(bench_crowd crowd, void *refs) {
    const peer_world *self = crowd.world;
    uint64_t sum = 0;
    for (size_t i = 0; i < crowd.count; i++) {
        sum += bench_digest(ecs_ref_get_id(self->world, (ecs_ref_t *)refs + i, self->position));
    }
    return sum;
}

static bench_sighting inspect(void *world, uint64_t entity) {
    const peer_world *self = world;
    if (!ecs_is_alive(self->world, entity)) {
        return (bench_sighting){0};
    }
    return (bench_sighting){true, ecs_has_id(self->world, entity, self->tag),
                            ecs_get_id(self->world, entity, self->position),
                            ecs_get_id(self->world, entity, self->velocity),
                            ecs_get_id(self->world, entity, self->health)};
}

const char *bench_flecs_missing(void) {
    return NULL;
}

const bench_ecs *bench_flecs_ecs(void) {
    static const bench_ecs ecs = {.open = open_world,
                                  .close = close_world,
                                  .create = create,
                                  .add_tags = add_tags,
                                  .remove_tags = remove_tags,
                                  .set_positions = set_positions,
                                  .destroy = destroy,
                                  .advance = advance,
                                  .make_refs = make_refs,
                                  .get_positions = get_positions,
                                  .follow_refs = follow_refs,
                                  .inspect = inspect};
    return &ecs;
}

#else

const char *bench_flecs_missing(void) {
    return "built without Flecs (put its prefix in CMAKE_PREFIX_PATH)";
}

const bench_ecs *bench_flecs_ecs(void) {
    bench_require(false, bench_flecs_missing());
    return NULL;
}

#endif
