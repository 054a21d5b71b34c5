/* Quick-save, quick-load and undo in a running Flecs simulation. */
#include "check.h"

#include <cairn/flecs.h>
#include <cairn/snapshot.h>
#include <cairn/undo.h>

#include <flecs.h>

/* ---- The game, as it was before Cairn ---- */

typedef struct Position {
    float x;
} Position;

typedef struct Velocity {
    float x;
} Velocity;

static ECS_COMPONENT_DECLARE(Position);
static ECS_COMPONENT_DECLARE(Velocity);

static void move(ecs_iter_t *it) {
    Position *positions = ecs_field(it, Position, 0);
    const Velocity *velocities = ecs_field(it, Velocity, 1);
    for (int32_t i = 0; i < it->count; i++) {
        positions[i].x += velocities[i].x * it->delta_time;
    }
}

static ecs_world_t *new_game(void) {
    ecs_world_t *world = ecs_init();
    ECS_COMPONENT_DEFINE(world, Position);
    ECS_COMPONENT_DEFINE(world, Velocity);
    ecs_struct(world, {.entity = ecs_id(Position), .members = {{"x", ecs_id(ecs_f32_t)}}});
    ecs_struct(world, {.entity = ecs_id(Velocity), .members = {{"x", ecs_id(ecs_f32_t)}}});
    ECS_SYSTEM(world, move, EcsOnUpdate, Position, [in] Velocity);
    return world;
}

/* ---- With Cairn ---- */

static cairn_error error;

static void must(cairn_status status) {
    char text[CAIRN_ERROR_TEXT_SIZE];
    if (status != CAIRN_OK) {
        fprintf(stderr, "%s\n", cairn_error_format(&error, text, sizeof text));
        exit(EXIT_FAILURE);
    }
}

static void quick_save(const cairn_host *host, cairn_buffer *slot) {
    slot->size = 0;
    must(cairn_save(host, NULL, slot, NULL, &error));
}

static void quick_load(const cairn_host *host, const cairn_buffer *slot) {
    cairn_snapshot *saved = NULL;
    must(cairn_snapshot_open((cairn_bytes){slot->data, slot->size}, NULL, &saved, &error));
    must(cairn_restore(host, saved, &CAIRN_DESC(cairn_restore_desc, .mode = CAIRN_RESTORE_IN_PLACE),
                       &error));
    cairn_snapshot_free(saved);
}

int main(void) {
    ecs_world_t *world = new_game();
    ecs_entity_t ship = ecs_insert(world, ecs_value(Position, {0}), ecs_value(Velocity, {1}));

    const cairn_host *host = NULL;
    must(cairn_flecs_attach(world, NULL, &host, &error));

    /* Positions are saved, but are in no undo step, so undo takes back only what the player did. */
    must(cairn_flecs_set_rules(world, ecs_id(Position), NULL, CAIRN_MERGE_UNSTATED,
                               CAIRN_SYNC_LATEST_ONLY, &error));
    cairn_bus *bus = NULL;
    cairn_undo_stack *steps = NULL;
    must(cairn_bus_new(host, NULL, &bus, &error));
    must(cairn_undo_new(bus, NULL, &steps, &error));

    cairn_buffer slot = {0};
    ecs_progress(world, 1);
    quick_save(host, &slot);
    ecs_progress(world, 1);
    ecs_delete(world, ship);
    ecs_progress(world, 1);

    must(cairn_undo(steps, &error));
    CHECK(ecs_is_alive(world, ship));
    ecs_set(world, ship, Velocity, {10});
    ecs_progress(world, 1);
    float reached = ecs_get(world, ship, Position)->x;
    must(cairn_undo(steps, &error));
    CHECK(ecs_get(world, ship, Velocity)->x == 1 && ecs_get(world, ship, Position)->x == reached);

    quick_load(host, &slot);
    CHECK(ecs_get(world, ship, Position)->x == 1);

    cairn_buffer_free(&slot);
    cairn_undo_free(steps);
    cairn_bus_free(bus);
    return ecs_fini(world);
}
