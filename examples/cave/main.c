/* Cave: a game that can be saved, loaded and rewound, and that still loads its first release's
 * saves.
 *
 * Usage: cave [SAVE_FILE] */
#include "game.h"
#include "terminal.h"

#include <cairn/archive.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How the types have changed, oldest first. A save needs no version number, since a rule applies
 * only to data that it matches. A member that was widened or added needs no rule. */
static const char rules[] = "Hero: rename hp to health\n";

typedef struct session {
    cairn_world *world;
    const cairn_host *host;
    cairn_migrations *migrations;
    cairn_rollback *ring;
    uint64_t step; /* Counts turns and loads. The game's own clock would go back on a load. */
    const char *path;
    cairn_error error;
} session;

/* A call on the world leaves its error with the world. */
static cairn_status from_world(session *self, cairn_status status) {
    if (status != CAIRN_OK) {
        self->error = *cairn_world_error(self->world);
    }
    return status;
}

static bool session_open(session *self) {
    cairn_error *error = &self->error;
    if (cairn_world_new(NULL, &self->world, error) != CAIRN_OK) {
        return false;
    }
    self->host = cairn_world_host(self->world);
    cairn_rollback_desc ring = CAIRN_DESC(cairn_rollback_desc, .capacity = 100);
    return cairn_rollback_new(self->host, &ring, &self->ring, error) == CAIRN_OK &&
           cairn_migrations_new(NULL, &self->migrations, error) == CAIRN_OK &&
           cairn_migrations_add(self->migrations, "rules", rules, 0, error) == CAIRN_OK &&
           from_world(self, game_start(self->world)) == CAIRN_OK;
}

static void session_close(session *self) {
    cairn_migrations_free(self->migrations);
    cairn_rollback_free(self->ring);
    cairn_world_free(self->world);
}

/* ---- Rewinding ---- */

static cairn_status checkpoint(session *self) {
    return cairn_rollback_checkpoint(self->ring, self->step, &self->error);
}

static cairn_status take_turn(session *self, game_move move) {
    cairn_status status = checkpoint(self);
    if (status == CAIRN_OK) {
        self->step++;
        status = from_world(self, game_turn(self->world, move));
    }
    return status;
}

static cairn_status rewind_once(session *self) {
    cairn_status status = cairn_rollback_rewind(self->ring, self->step - 1, &self->error);
    self->step -= status == CAIRN_OK;
    return status;
}

/* ---- Saving ---- */

static cairn_status save(session *self) {
    return cairn_archive_save_file(self->host, self->path, NULL, NULL, &self->error);
}

/* A load that fails leaves the game as it was. One that succeeds can be rewound. */
static cairn_status load(session *self) {
    cairn_restore_desc restore = CAIRN_DESC(cairn_restore_desc, .mode = CAIRN_RESTORE_IN_PLACE,
                                            .migrations = self->migrations);
    cairn_archive_load_desc desc = CAIRN_DESC(cairn_archive_load_desc, .restore = &restore);
    cairn_status status = checkpoint(self);
    if (status == CAIRN_OK) {
        status = cairn_archive_load_file(self->host, self->path, &desc, NULL, &self->error);
    }
    self->step += status == CAIRN_OK;
    return status;
}

/* ---- Playing ---- */

/* Returns what to tell the player, or NULL after a failure. */
static const char *obey(session *self, int key) {
    static const char moves[] = "wsda.f"; /* In the order of game_move. */
    const char *move = key ? strchr(moves, key) : NULL;
    if (move && game_state(self->world) == GAME_ON) {
        return take_turn(self, (game_move)(move - moves)) == CAIRN_OK ? "" : NULL;
    }
    switch (key) {
    case 'r':
        if (!cairn_rollback_has(self->ring, self->step - 1)) {
            return "You can go back no further.";
        }
        return rewind_once(self) == CAIRN_OK ? "" : NULL;
    case 'k':
        return save(self) == CAIRN_OK ? "Saved." : NULL;
    case 'l':
        return load(self) == CAIRN_OK ? "Loaded." : NULL;
    default:
        return "arrows or wasd: move  .: wait  f: flare  r: rewind  k: keep  l: load  q: quit";
    }
}

int main(int argc, char **argv) {
    session self = {.path = argc > 1 ? argv[1] : "cave.cairn"};
    char failure[CAIRN_ERROR_TEXT_SIZE];
    if (!session_open(&self)) {
        fprintf(stderr, "%s\n", cairn_error_format(&self.error, failure, sizeof failure));
        session_close(&self);
        return EXIT_FAILURE;
    }
    terminal_open();
    for (int key = '?'; key != 'q' && key != EOF; key = terminal_key()) {
        const char *news = obey(&self, key);
        terminal_clear();
        game_draw(self.world);
        puts(news ? news : cairn_error_format(&self.error, failure, sizeof failure));
    }
    session_close(&self);
    return EXIT_SUCCESS;
}
