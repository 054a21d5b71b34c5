/* A C program's components, registered as Flecs's manual has it. */
#ifndef CAIRN_TESTS_FLECS_GAME_H
#define CAIRN_TESTS_FLECS_GAME_H

#include "fixture.h"

#include <flecs.h>

typedef struct Position {
    float x;
    float y;
} Position;

typedef struct Amount {
    int32_t value;
} Amount;

typedef struct Aim {
    ecs_entity_t target;
} Aim;

/* Every world of game_open has the same handles for these. */
extern ECS_COMPONENT_DECLARE(Position);
extern ECS_COMPONENT_DECLARE(Amount);
extern ECS_COMPONENT_DECLARE(Aim);
extern ECS_TAG_DECLARE(Red);
extern ECS_TAG_DECLARE(Likes);
extern ECS_TAG_DECLARE(Persists);

/* The first is not attached. */
ecs_world_t *game_new(void);
ecs_world_t *game_open(const cairn_flecs_desc *desc);

/* A component of the program's that holds an Amount. `trait` may be zero. */
ecs_entity_t game_amount_type(ecs_world_t *world, const char *name, ecs_id_t trait);

ecs_entity_t game_spawn(ecs_world_t *world, ecs_entity_t parent, const char *name, float x);

/* These fail the test if there is no such entity or value. */
ecs_entity_t game_find(const ecs_world_t *world, const char *path);
int32_t game_amount(const ecs_world_t *world, const char *path, ecs_id_t id);
int32_t game_x(const ecs_world_t *world, const char *path);

void game_set_amount(ecs_world_t *world, ecs_entity_t entity, ecs_id_t id, int32_t value);

/* Has an observer add up how many entities it hears of. */
void game_count_events(ecs_world_t *world, ecs_id_t id, ecs_entity_t event, int *count);

#endif
