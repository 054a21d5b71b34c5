/* A small game: ships fly about a round arena and shoot. It knows nothing of networks. */
#ifndef NETCODE_GAME_H
#define NETCODE_GAME_H

#include <cairn/ecs.h>

enum {
    PLAYERS = 2,
    BUTTON_LEFT = 1,
    BUTTON_RIGHT = 2,
    BUTTON_FIRE = 4
};

typedef struct game {
    cairn_world *world;
    cairn_stage *stage;
    cairn_query *ships;
    cairn_query *bullets;
    cairn_query *sparks;
    int32_t extra_damage; /* State outside the world, which is how peers come to differ. */
} game;

/* Ends the program unless `status` is CAIRN_OK. */
void check(cairn_status status, const cairn_error *error);

/* The types and queries, with no entities yet. */
game game_new(uint64_t id_seed);
void game_free(game *self);

void game_add_ships(game *self);
void game_step(game *self, const uint8_t buttons[PLAYERS]);

/* Sparks are for the eye, so each peer makes its own, as many as it likes. */
void game_draw(game *self, size_t spark_count);

#endif
