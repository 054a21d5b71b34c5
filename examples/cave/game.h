/* The rules of the game, which know nothing of saving or rewinding. */
#ifndef GAME_H
#define GAME_H

#include <cairn/cairn.h>

/* All that changes in play is in these components, so a save or a checkpoint has all of it. */
CAIRN_STRUCT(Place, (i32, x), (i32, y));
CAIRN_STRUCT(Bat, (u32, whim)); /* The state of its own random numbers. */
CAIRN_TAG(Gem);
CAIRN_STRUCT(Clock, (u32, turn)); /* A singleton. */

/* Release 1 had CAIRN_STRUCT(Hero, (i16, hp), (u8, gems)). Its saves get the default's flares. */
CAIRN_STRUCT((Hero, "Hero", .default_value = CAIRN_VALUE(Hero, {.health = 3, .flares = 2})),
             (i32, health, .min = CAIRN_BOUND(0)), (i32, gems), (i32, flares));

typedef enum game_move {
    MOVE_UP,
    MOVE_DOWN,
    MOVE_RIGHT,
    MOVE_LEFT,
    MOVE_WAIT,
    MOVE_FLARE
} game_move;

typedef enum game_outcome {
    GAME_ON,
    GAME_WON,
    GAME_LOST,
    GAME_HEROLESS
} game_outcome;

/* A failure is explained by cairn_world_error. A turn needs a game that is on. */
cairn_status game_start(cairn_world *world);
cairn_status game_turn(cairn_world *world, game_move move);

game_outcome game_state(cairn_world *world);
void game_draw(cairn_world *world);

#endif
