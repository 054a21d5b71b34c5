/* A C program's components, registered as Flecs's manual has it. */
#include "game.h"

ECS_COMPONENT_DECLARE(Position);
ECS_COMPONENT_DECLARE(Amount);
ECS_COMPONENT_DECLARE(Aim);
ECS_TAG_DECLARE(Red);
ECS_TAG_DECLARE(Likes);
ECS_TAG_DECLARE(Persists);

ecs_world_t *game_new(void) {
    ecs_world_t *world = ecs_init();
    ECS_COMPONENT_DEFINE(world, Position);
    ECS_COMPONENT_DEFINE(world, Amount);
    ECS_COMPONENT_DEFINE(world, Aim);
    ECS_TAG_DEFINE(world, Red);
    ECS_TAG_DEFINE(world, Likes);
    ECS_TAG_DEFINE(world, Persists);
    ecs_struct(world, {.entity = ecs_id(Position),
                       .members = {{"x", ecs_id(ecs_f32_t)}, {"y", ecs_id(ecs_f32_t)}}});
    ecs_struct(world, {.entity = ecs_id(Amount), .members = {{"value", ecs_id(ecs_i32_t)}}});
    ecs_struct(world, {.entity = ecs_id(Aim), .members = {{"target", ecs_id(ecs_entity_t)}}});
    return world;
}

ecs_world_t *game_open(const cairn_flecs_desc *desc) {
    ecs_world_t *world = game_new();
    const cairn_host *host = NULL;
    ok(cairn_flecs_attach(world, desc, &host, &last_error));
    return world;
}

ecs_entity_t game_amount_type(ecs_world_t *world, const char *name, ecs_id_t trait) {
    ecs_entity_t type = ecs_component(world, {.entity = ecs_entity(world, {.name = name}),
                                              .type = {sizeof(Amount), ECS_ALIGNOF(Amount)}});
    ecs_struct(world, {.entity = type, .members = {{"value", ecs_id(ecs_i32_t)}}});
    if (trait) {
        ecs_add_id(world, type, trait);
    }
    return type;
}

ecs_entity_t game_spawn(ecs_world_t *world, ecs_entity_t parent, const char *name, float x) {
    ecs_entity_t entity = ecs_entity(world, {.parent = parent, .name = name});
    ecs_set(world, entity, Position, {x, 0});
    return entity;
}

ecs_entity_t game_find(const ecs_world_t *world, const char *path) {
    ecs_entity_t entity = ecs_lookup(world, path);
    if (!entity) {
        fail_msg("there is no '%s'", path);
    }
    return entity;
}

static const void *value_at(const ecs_world_t *world, const char *path, ecs_id_t id) {
    const void *value = ecs_get_id(world, game_find(world, path), id);
    assert_non_null(value);
    return value;
}

int32_t game_amount(const ecs_world_t *world, const char *path, ecs_id_t id) {
    return ((const Amount *)value_at(world, path, id))->value;
}

int32_t game_x(const ecs_world_t *world, const char *path) {
    return (int32_t)((const Position *)value_at(world, path, ecs_id(Position)))->x;
}

void game_set_amount(ecs_world_t *world, ecs_entity_t entity, ecs_id_t id, int32_t value) {
    ecs_set_id(world, entity, id, sizeof(Amount), &(Amount){value});
}

static void count_event(ecs_iter_t *event) {
    *(int *)event->ctx += event->count;
}

void game_count_events(ecs_world_t *world, ecs_id_t id, ecs_entity_t event, int *count) {
    *count = 0;
    ecs_observer(world,
                 {.query.terms = {{id}}, .events = {event}, .callback = count_event, .ctx = count});
}
