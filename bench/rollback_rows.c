/* The row that times a checkpoint with its rewind. */
#include "rows.h"
#include "workload.h"

#include "cairn/rollback.h"

#include <stdlib.h>
#include <string.h>

enum {
    ENTITIES = 10000,
    CAPACITY = 8,
    FRAMES = 2 * CAPACITY,
    ROUNDS = 200,
    COLUMNS = 3
};

typedef struct game {
    bench_world world;
    cairn_query *moving;
    cairn_rollback *ring;
    uint64_t frame;
    void *columns[COLUMNS]; /* The world's own. */
    void *copies[COLUMNS];
    size_t sizes[COLUMNS];
} game;

/* Changes every position and every velocity. */
static void move(const game *self) {
    CAIRN_EACH(it, cairn_query_iterate(self->moving)) {
        bench_vector *positions = cairn_field_mutable(&it, 0, sizeof *positions);
        bench_vector *velocities = cairn_field_mutable(&it, 1, sizeof *velocities);
        for (size_t i = 0; i < it.count; i++) {
            velocities[i].y -= 0.25F;
            positions[i].x += velocities[i].x;
            positions[i].y += velocities[i].y;
            positions[i].z += velocities[i].z;
        }
    }
}

static void copy_out(game *self) {
    for (size_t i = 0; i < COLUMNS; i++) {
        memcpy(self->copies[i], self->columns[i], self->sizes[i]);
    }
}

static void copy_back(game *self) {
    for (size_t i = 0; i < COLUMNS; i++) {
        memcpy(self->columns[i], self->copies[i], self->sizes[i]);
    }
}

static void checkpoint(game *self) {
    cairn_error error;
    bench_require_ok(cairn_rollback_checkpoint(self->ring, ++self->frame, &error), &error);
}

static void rewind_to_newest(game *self) {
    cairn_error error;
    bench_require_ok(cairn_rollback_rewind(self->ring, self->frame, &error), &error);
}

static double time_call(void (*call)(game *self), game *self) {
    double start = bench_nanoseconds();
    call(self);
    return bench_nanoseconds() - start;
}

/* The last frame is not timed, but checked. */
static double time_frames(game *self, void (*keep)(game *self), void (*put_back)(game *self)) {
    double elapsed = 0;
    for (size_t frame = 0; frame < FRAMES; frame++) {
        move(self);
        elapsed += time_call(keep, self);
        move(self);
        elapsed += time_call(put_back, self);
    }
    move(self);
    copy_out(self);
    keep(self);
    move(self);
    put_back(self);
    for (size_t i = 0; i < COLUMNS; i++) {
        bench_require(memcmp(self->columns[i], self->copies[i], self->sizes[i]) == 0,
                      "the values are not those of the checkpoint");
    }
    return elapsed / FRAMES / 1000;
}

static double time_ring(void *context) {
    return time_frames(context, checkpoint, rewind_to_newest);
}

static double time_memcpy(void *context) {
    return time_frames(context, copy_out, copy_back);
}

static void find_columns(game *self) {
    const bench_world *world = &self->world;
    const cairn_entity types[COLUMNS] = {world->position, world->velocity, world->health};
    cairn_location first = cairn_entity_location(world->world, world->entities[0]);
    bench_require(first.row == 0 && first.row_count == ENTITIES, "the entities are not one table");
    for (size_t i = 0; i < COLUMNS; i++) {
        self->columns[i] = cairn_get_mutable(world->world, world->entities[0], types[i]);
        self->sizes[i] = ENTITIES * cairn_type_layout(world->world, types[i])->size;
        self->copies[i] = bench_allocate(1, self->sizes[i]);
    }
}

bench_result bench_rollback(void) {
    game self = {.world = bench_world_new(ENTITIES)};
    cairn_world *world = self.world.world;
    find_columns(&self);
    cairn_query_desc moving = CAIRN_DEFAULTS(cairn_query_desc);
    moving.terms[0] = (cairn_term){.component = self.world.position, .flags = CAIRN_TERM_WRITE};
    moving.terms[1] = (cairn_term){.component = self.world.velocity, .flags = CAIRN_TERM_WRITE};
    bench_require_ok(cairn_query_new(world, &moving, &self.moving), cairn_world_error(world));
    cairn_error error;
    cairn_rollback_desc desc = CAIRN_DESC(cairn_rollback_desc, .capacity = CAPACITY);
    bench_require_ok(cairn_rollback_new(cairn_world_host(world), &desc, &self.ring, &error),
                     &error);

    bench_result result = bench_compare((bench_side){time_ring, &self},
                                        (bench_side){time_memcpy, &self}, ROUNDS, "us");
    for (size_t i = 0; i < COLUMNS; i++) {
        free(self.copies[i]);
    }
    cairn_rollback_free(self.ring);
    cairn_query_free(self.moving);
    bench_world_free(&self.world);
    return result;
}
