/* Two players whose inputs reach each other late, and a spectator who joins halfway. Each peer
 * guesses the inputs that it lacks, rewinds when a guess proves wrong, and hashes each frame once
 * it is confirmed. With --plant-desync, one peer's game goes a little wrong a third of the way in.
 */
#include "game.h"

#include <cairn/desync.h>
#include <cairn/rollback.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FRAMES = 300,
    JOIN_AT = 150,
    PLANT_AT = 100,
    PEERS = PLAYERS + 1,
    MOST_DELAY = 6,
    ID_SEED = 2024
};

typedef struct peer {
    int player; /* PLAYERS for the spectator. */
    game game;
    cairn_rollback *ring;
    cairn_store *blocks; /* Of the confirmed frames. A real game would keep only the latest. */
    uint64_t frame;      /* The next to simulate. */
    uint64_t confirmed;  /* All inputs are known for the frames before this. */
    uint64_t hashed;     /* `roots` has the frames before this. */
    uint8_t buttons[FRAMES][PLAYERS]; /* Known or guessed. */
    cairn_cid roots[FRAMES];
    size_t rewinds;
} peer;

/* ---- What stands in for the players and the network ---- */

static uint8_t buttons_of(int player, uint64_t frame) {
    uint64_t bits = ((frame / 5) + 1) * 0x9e3779b97f4a7c15U * (uint64_t)((2 * player) + 3);
    return (uint8_t)(bits >> 61);
}

/* How many frames' inputs have reached a peer from the other players. */
static uint64_t frames_received(const peer *self, uint64_t now) {
    uint64_t delay = 1 + ((now / 7 + (uint64_t)self->player) % MOST_DELAY);
    return now > delay ? now - delay : 0;
}

/* ---- A peer ---- */

static void peer_start(peer *self, int player, uint64_t id_seed) {
    cairn_error error;
    self->player = player;
    self->game = game_new(id_seed);
    cairn_rollback_desc desc = CAIRN_DESC(cairn_rollback_desc, .capacity = 2 * (size_t)MOST_DELAY);
    check(cairn_rollback_new(cairn_world_host(self->game.world), &desc, &self->ring, &error),
          &error);
    check(cairn_memory_store_new(NULL, &self->blocks, &error), &error);
}

static void peer_stop(peer *self) {
    cairn_memory_store_free(self->blocks);
    cairn_rollback_free(self->ring);
    game_free(&self->game);
}

/* Rewinds to the first frame that was simulated on a wrong guess. */
static void receive(peer *self, uint64_t now) {
    for (; self->confirmed < frames_received(self, now); self->confirmed++) {
        uint8_t *buttons = self->buttons[self->confirmed];
        for (int player = 0; player < PLAYERS; player++) {
            uint8_t real = buttons_of(player, self->confirmed);
            if (buttons[player] != real && self->frame > self->confirmed) {
                cairn_error error;
                self->frame = self->confirmed;
                check(cairn_rollback_rewind(self->ring, self->frame, &error), &error);
                self->rewinds++;
            }
            buttons[player] = real;
        }
    }
}

/* The guess is that the others hold what they last held. */
static void simulate(peer *self, uint64_t now) {
    for (; self->frame < now; self->frame++) {
        uint8_t *buttons = self->buttons[self->frame];
        for (int player = 0; player < PLAYERS && self->frame >= self->confirmed; player++) {
            uint8_t last = self->confirmed ? self->buttons[self->confirmed - 1][player] : 0;
            buttons[player] = player == self->player ? buttons_of(player, self->frame) : last;
        }
        cairn_error error;
        check(cairn_rollback_checkpoint(self->ring, self->frame, &error), &error);
        game_step(&self->game, buttons);
    }
}

static void peer_tick(peer *self, uint64_t now) {
    receive(self, now);
    simulate(self, now);
    for (; self->hashed <= self->confirmed; self->hashed++) {
        cairn_error error;
        check(cairn_rollback_root(self->ring, self->hashed, self->blocks,
                                  &self->roots[self->hashed], &error),
              &error);
    }
    game_draw(&self->game, (size_t)self->player * 3);
}

static void join(peer *late, const peer *sender) {
    cairn_error error;
    cairn_buffer bytes = {0};
    check(cairn_rollback_export(sender->ring, sender->confirmed, &bytes, &error), &error);
    check(cairn_rollback_import(late->ring, (cairn_bytes){bytes.data, bytes.size}, &late->frame,
                                &error),
          &error);
    late->confirmed = late->hashed = late->frame;
    printf("the spectator joins at frame %d, with %d bytes\n", (int)late->frame, (int)bytes.size);
    cairn_buffer_free(&bytes);
}

/* ---- Comparing ---- */

/* Each list of wanted blocks would be one round trip. */
static void report_desync(const peer *us, const peer *them, uint64_t frame) {
    cairn_error error;
    cairn_desync *search = NULL;
    check(
        cairn_desync_new(us->blocks, &us->roots[frame], &them->roots[frame], NULL, &search, &error),
        &error);
    const cairn_cid *wanted = NULL;
    for (size_t count; (count = cairn_desync_wanted(search, &wanted)) != 0;) {
        for (size_t i = 0; i < count; i++) {
            cairn_bytes block = {0};
            (void)them->blocks->get(them->blocks->context, &wanted[i], &block, NULL);
            check(cairn_desync_give(search, block, &error), &error);
        }
    }
    printf("desync at frame %d:\n%s", (int)frame, cairn_desync_report(search));
    cairn_desync_free(search);
}

/* `*next` is the first frame that the two have not compared. */
static bool agree(const peer *us, const peer *them, uint64_t *next) {
    for (; *next < us->hashed && *next < them->hashed; ++*next) {
        if (memcmp(&us->roots[*next], &them->roots[*next], sizeof(cairn_cid)) != 0) {
            report_desync(us, them, *next);
            return false;
        }
    }
    return true;
}

static bool play(peer *peers, bool plants_desync) {
    uint64_t compared[PEERS] = {0};
    for (uint64_t now = 1; now < FRAMES; now++) {
        peers[1].game.extra_damage = plants_desync && now >= PLANT_AT;
        if (now == JOIN_AT) {
            join(&peers[PLAYERS], &peers[0]);
            compared[PLAYERS] = peers[PLAYERS].frame;
        }
        for (int i = 0; i < (now < JOIN_AT ? PLAYERS : PEERS); i++) {
            peer_tick(&peers[i], now);
            if (i && !agree(&peers[0], &peers[i], &compared[i])) {
                return false;
            }
        }
    }
    for (int i = 1; i < PEERS; i++) {
        printf("peer %d rewound %d times, and agrees on every root before frame %d\n", i,
               (int)peers[i].rewinds, (int)compared[i]);
    }
    return true;
}

int main(int argc, char **argv) {
    static peer peers[PEERS];
    for (int i = 0; i < PLAYERS; i++) {
        peer_start(&peers[i], i, ID_SEED);
        game_add_ships(&peers[i].game);
    }
    peer_start(&peers[PLAYERS], PLAYERS, 0);
    bool is_in_step = play(peers, argc > 1 && strcmp(argv[1], "--plant-desync") == 0);
    for (int i = 0; i < PEERS; i++) {
        peer_stop(&peers[i]);
    }
    return is_in_step ? EXIT_SUCCESS : EXIT_FAILURE;
}
