/* The shapes that are one world. */
#include "jobs.h"
#include "scale.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    CHAINED_ENTITIES = 4 * CAIRN_MAX_HIERARCHY_DEPTH,
    MAX_TAGS = 32
};

typedef struct builder {
    bench_world made;
    size_t size;
    bool is_unfit_for_flecs;
    cairn_entity shared[MAX_TAGS]; /* What a shape makes once, for all its entities. */
} builder;

/* Makes the entity of that number, which is then given a position. */
typedef cairn_entity make_fn(builder *self, size_t number);

static void check(const builder *self, cairn_status status) {
    bench_require_ok(status, cairn_world_error(self->made.world));
}

static cairn_entity unnamed(const builder *self, cairn_entity parent) {
    cairn_entity entity = 0;
    check(self, cairn_entity_new(self->made.world, &CAIRN_DESC(cairn_entity_desc, .parent = parent),
                                 &entity));
    return entity;
}

static cairn_entity named(const builder *self, cairn_entity parent, const char *stem, size_t n) {
    char name[64];
    (void)snprintf(name, sizeof name, "%s%zu", stem, n);
    cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .name = name, .parent = parent);
    cairn_entity entity = 0;
    check(self, cairn_entity_new(self->made.world, &desc, &entity));
    return entity;
}

static cairn_entity shared(builder *self, size_t number) {
    if (!self->shared[number]) {
        self->shared[number] = named(self, 0, "Shared", number);
    }
    return self->shared[number];
}

static void run(make_fn *make, size_t size, size_t count) {
    builder self = {.made = bench_world_new(0), .size = size};
    bench_world *made = &self.made;
    free(made->entities);
    made->entities = bench_allocate(count, sizeof *made->entities);
    uint64_t random = 1;
    scale_start();
    for (; made->count < count; made->count++) {
        cairn_entity entity = made->entities[made->count] = make(&self, made->count);
        bench_vector position = bench_random_values(&random).position;
        check(&self, cairn_set(made->world, entity, made->position, &position, sizeof position));
    }
    scale_stop("create", count);
    scale_run_game_jobs(made);
    scale_run_tool_jobs(made);
    if (!self.is_unfit_for_flecs) {
        scale_run_flecs_jobs(made);
    }
    scale_run_deletion(made);
    bench_world_free(made);
}

void scale_entities(size_t size) {
    scale_start();
    bench_world world = bench_world_new(size);
    scale_stop("create", size);
    scale_run_game_jobs(&world);
    scale_run_deletion(&world);
    bench_world_free(&world);
}

static cairn_entity make_link(builder *self, size_t number) {
    self->is_unfit_for_flecs = true; /* Its limit on depth is lower. */
    cairn_entity parent = number % self->size ? self->made.entities[number - 1] : 0;
    return number % 2 ? unnamed(self, parent) : named(self, parent, "link", number);
}

void scale_depth(size_t size) {
    run(make_link, size, CHAINED_ENTITIES / size * size);
}

static cairn_entity make_tagged(builder *self, size_t number) {
    cairn_entity entity = unnamed(self, 0);
    for (size_t bit = 0; bit < MAX_TAGS; bit++) {
        if ((number >> bit) & 1) {
            check(self, cairn_add(self->made.world, entity, shared(self, bit)));
        }
    }
    return entity;
}

void scale_archetypes(size_t size) {
    run(make_tagged, size, size);
}

static cairn_entity make_typed(builder *self, size_t number) {
    static const cairn_member member = {.name = "value", .kind = CAIRN_KIND_U32};
    char path[64];
    (void)snprintf(path, sizeof path, "Type%zu", number);
    cairn_layout layout = {CAIRN_LAYOUT_SIZES, .path = path, .kind = CAIRN_KIND_STRUCT,
                           .members = &member, .member_count = 1};
    cairn_entity type = 0;
    check(self, cairn_type_register(self->made.world, &layout, &type));
    cairn_entity entity = unnamed(self, 0);
    uint32_t value = (uint32_t)number;
    check(self, cairn_set(self->made.world, entity, type, &value, sizeof value));
    return entity;
}

void scale_types(size_t size) {
    run(make_typed, size, size);
}

static cairn_entity make_child(builder *self, size_t number) {
    return named(self, shared(self, 0), "child", number);
}

void scale_children(size_t size) {
    run(make_child, size, size);
}

static cairn_entity make_ordered_child(builder *self, size_t number) {
    check(self, cairn_add(self->made.world, shared(self, 0), CAIRN_ORDERED_CHILDREN));
    return make_child(self, number);
}

void scale_ordered(size_t size) {
    run(make_ordered_child, size, size);
}

static cairn_entity make_follower(builder *self, size_t number) {
    cairn_entity entity = unnamed(self, 0);
    if (number > 0) {
        check(self, cairn_add_pair(self->made.world, entity, shared(self, 0),
                                   self->made.entities[number - 1]));
    }
    return entity;
}

void scale_targets(size_t size) {
    run(make_follower, size, size);
}

static cairn_entity make_target(builder *self, size_t number) {
    (void)number;
    self->is_unfit_for_flecs = true; /* Its own ecs_fini takes many minutes. */
    cairn_entity holder = shared(self, 1);
    cairn_entity entity = unnamed(self, 0);
    check(self, cairn_add_pair(self->made.world, holder, shared(self, 0), entity));
    return entity;
}

void scale_pairs(size_t size) {
    run(make_target, size, size);
}

static cairn_entity make_instance(builder *self, size_t number) {
    cairn_world *world = self->made.world;
    cairn_entity prefab = shared(self, 0);
    if (number == 0) {
        bench_health health = {50, 100};
        check(self, cairn_add(world, prefab, CAIRN_PREFAB));
        check(self, cairn_set(world, prefab, self->made.health, &health, sizeof health));
        check(self, cairn_set(world, named(self, prefab, "part", 0), self->made.health, &health,
                              sizeof health));
    }
    cairn_entity entity = unnamed(self, 0);
    check(self, cairn_add_pair(world, entity, CAIRN_IS_A, prefab));
    return entity;
}

void scale_instances(size_t size) {
    run(make_instance, size, size);
}
