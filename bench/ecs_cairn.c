/* The built-in world's side of the ecs-* rows. */
#include "ecs.h"
#include "measure.h"

#include <stdlib.h>

typedef struct watched_world {
    bench_world base;
    cairn_entity tag;
    cairn_query *query;
    cairn_watch *watch;
} watched_world;

static inline void check(const watched_world *self, cairn_status status) {
    if (status != CAIRN_OK) {
        bench_require_ok(status, cairn_world_error(self->base.world));
    }
}

static void *open_world(void) {
    watched_world *self = bench_allocate(1, sizeof *self);
    self->base = bench_world_new(0);
    check(self, cairn_entity_new(self->base.world, NULL, &self->tag));
    cairn_query_desc desc = CAIRN_DESC(
        cairn_query_desc, .terms = {{.component = self->base.position, .flags = CAIRN_TERM_WRITE},
                                    {.component = self->base.velocity}});
    check(self, cairn_query_new(self->base.world, &desc, &self->query));
    const cairn_host *host = cairn_world_host(self->base.world);
    cairn_error error;
    bench_require_ok(host->watch(host->world, &self->watch, &error), &error);
    return self;
}

static void close_world(void *world) {
    watched_world *self = world;
    const cairn_host *host = cairn_world_host(self->base.world);
    host->unwatch(host->world, self->watch);
    cairn_query_free(self->query);
    bench_world_free(&self->base);
    free(self);
}

static cairn_status count_changes(void *context, const cairn_entity *entities, size_t count,
                                  bool values_only) {
    (void)entities;
    (void)values_only;
    *(size_t *)context += count;
    return CAIRN_OK;
}

static void drain_watch(bench_crowd crowd) {
    const watched_world *self = crowd.world;
    const cairn_host *host = cairn_world_host(self->base.world);
    size_t count = 0;
    cairn_error error;
    bench_require_ok(host->changes(host->world, self->watch, count_changes, &count, &error),
                     &error);
    bench_require(count >= crowd.count, "the watch missed some changes");
}

static void create(bench_crowd crowd) {
    const watched_world *self = crowd.world;
    bench_world base = self->base;
    for (size_t i = 0; i < crowd.count; i++) {
        const bench_values *values = &crowd.values[i];
        check(self, cairn_entity_new(base.world, NULL, &crowd.entities[i]));
        cairn_entity entity = crowd.entities[i];
        check(self, cairn_set(base.world, entity, base.position, &values->position,
                              sizeof values->position));
        check(self, cairn_set(base.world, entity, base.velocity, &values->velocity,
                              sizeof values->velocity));
        check(self,
              cairn_set(base.world, entity, base.health, &values->health, sizeof values->health));
    }
}

static void add_tags(bench_crowd crowd) {
    const watched_world *self = crowd.world;
    for (size_t i = 0; i < crowd.count; i++) {
        check(self, cairn_add(self->base.world, crowd.entities[i], self->tag));
    }
}

static void remove_tags(bench_crowd crowd) {
    const watched_world *self = crowd.world;
    for (size_t i = 0; i < crowd.count; i++) {
        check(self, cairn_remove(self->base.world, crowd.entities[i], self->tag));
    }
}

static void set_positions(bench_crowd crowd) {
    const watched_world *self = crowd.world;
    for (size_t i = 0; i < crowd.count; i++) {
        check(self, cairn_set(self->base.world, crowd.entities[i], self->base.position,
                              &crowd.values[i].position, sizeof(bench_vector)));
    }
}

static void destroy(bench_crowd crowd) {
    const watched_world *self = crowd.world;
    for (size_t i = 0; i < crowd.count; i++) {
        check(self, cairn_entity_delete(self->base.world, crowd.entities[i]));
    }
}

static void advance(bench_crowd crowd) {
    const watched_world *self = crowd.world;
    cairn_iterator it = cairn_query_iterate(self->query);
    while (cairn_iterator_next(&it)) {
        bench_advance(cairn_field_mutable(&it, 0, sizeof(bench_vector)),
                      cairn_field(&it, 1, sizeof(bench_vector)), it.count);
    }
    check(self, it.status);
}

static void *make_refs(bench_crowd crowd) {
    const watched_world *self = crowd.world;
    cairn_ref *refs = bench_allocate(crowd.count, sizeof *refs);
    for (size_t i = 0; i < crowd.count; i++) {
        refs[i] = cairn_ref_to(crowd.entities[i], self->base.position);
    }
    return refs;
}

static uint64_t get_positions(bench_crowd crowd) {
    const watched_world *self = crowd.world;
    uint64_t sum = 0;
    for (size_t i = 0; i < crowd.count; i++) {
        sum += bench_digest(cairn_get(self->base.world, crowd.entities[i], self->base.position));
    }
    return sum;
}

static uint64_t follow_refs(bench_crowd crowd, void *refs) {
    const watched_world *self = crowd.world;
    uint64_t sum = 0;
    for (size_t i = 0; i < crowd.count; i++) {
        sum += bench_digest(cairn_ref_get(self->base.world, (cairn_ref *)refs + i));
    }
    return sum;
}

static bench_sighting inspect(void *world, uint64_t entity) {
    const watched_world *self = world;
    const bench_world *base = &self->base;
    return (bench_sighting){cairn_entity_is_alive(base->world, entity),
                            cairn_has(base->world, entity, self->tag),
                            cairn_get(base->world, entity, base->position),
                            cairn_get(base->world, entity, base->velocity),
                            cairn_get(base->world, entity, base->health)};
}

const bench_ecs *bench_cairn_ecs(void) {
    static const bench_ecs ecs = {.open = open_world,
                                  .close = close_world,
                                  .settle = drain_watch,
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
