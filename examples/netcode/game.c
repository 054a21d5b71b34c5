/* A small game: ships fly about a round arena and shoot. */
#include "game.h"

#include <cairn/typed.h>

#include <stdio.h>
#include <stdlib.h>

CAIRN_STRUCT(Position, (i32, x));
CAIRN_STRUCT(Ship, (u8, player), (i32, health), (i32, score));
CAIRN_STRUCT(Bullet, (entity, owner), (i32, speed), (i32, frames_left));
CAIRN_STRUCT(Spark, (i32, frames_left));

enum {
    ARENA = 200,
    REACH = 4,
    DAMAGE = 7
};

void check(cairn_status status, const cairn_error *error) {
    if (status != CAIRN_OK) {
        char text[CAIRN_ERROR_TEXT_SIZE];
        (void)fprintf(stderr, "%s\n", cairn_error_format(error, text, sizeof text));
        exit(EXIT_FAILURE);
    }
}

static cairn_query *query_with_position(cairn_world *world, cairn_entity type) {
    cairn_query_desc desc = CAIRN_DEFAULTS(cairn_query_desc);
    desc.terms[0] = (cairn_term){.component = type, .flags = CAIRN_TERM_WRITE};
    desc.terms[1] =
        (cairn_term){.component = CAIRN_TYPE(world, Position), .flags = CAIRN_TERM_WRITE};
    cairn_query *query = NULL;
    check(cairn_query_new(world, &desc, &query), cairn_world_error(world));
    return query;
}

game game_new(uint64_t id_seed) {
    game self = {0};
    cairn_error error;
    check(cairn_world_new(&CAIRN_DESC(cairn_world_desc, .id_seed = id_seed), &self.world, &error),
          &error);
    check(cairn_stage_new(self.world, &self.stage), cairn_world_error(self.world));
    self.ships = query_with_position(self.world, CAIRN_TYPE(self.world, Ship));
    self.bullets = query_with_position(self.world, CAIRN_TYPE(self.world, Bullet));
    self.sparks = query_with_position(self.world, CAIRN_TYPE(self.world, Spark));
    return self;
}

void game_free(game *self) {
    cairn_query_free(self->ships);
    cairn_query_free(self->bullets);
    cairn_query_free(self->sparks);
    cairn_stage_free(self->stage);
    cairn_world_free(self->world);
}

/* A stage keeps its first failure, so only the merge needs checking. */
static void merge(const game *self) {
    check(cairn_stage_merge(self->stage), cairn_stage_error(self->stage));
}

void game_add_ships(game *self) {
    static const char *const names[PLAYERS] = {"red", "blue"};
    for (int player = 0; player < PLAYERS; player++) {
        cairn_entity ship =
            cairn_stage_spawn(self->stage, &CAIRN_DESC(cairn_entity_desc, .name = names[player]));
        CAIRN_SET(self->stage, ship, Ship, {.player = (uint8_t)player, .health = 1000});
        CAIRN_SET(self->stage, ship, Position, {player * ARENA / PLAYERS});
    }
    merge(self);
}

static void steer(const game *self, const uint8_t buttons[PLAYERS]) {
    CAIRN_EACH(it, cairn_query_iterate(self->ships)) {
        const Ship *ships = CAIRN_FIELD(&it, 0, Ship);
        Position *positions = CAIRN_FIELD_MUTABLE(&it, 1, Position);
        for (size_t i = 0; i < it.count; i++) {
            uint8_t held = buttons[ships[i].player];
            int32_t step = (held & BUTTON_RIGHT ? 2 : 0) - (held & BUTTON_LEFT ? 2 : 0);
            positions[i].x = (positions[i].x + step + ARENA) % ARENA;
            if (held & BUTTON_FIRE) {
                cairn_entity bullet = cairn_stage_spawn(self->stage, NULL);
                CAIRN_SET(self->stage, bullet, Bullet, {it.entities[i], step < 0 ? -7 : 7, 20});
                CAIRN_SET(self->stage, bullet, Position, positions[i]);
            }
        }
    }
}

static bool hits(const game *self, const Bullet *bullet, Position at) {
    bool has_hit = false;
    CAIRN_EACH(it, cairn_query_iterate(self->ships)) {
        Ship *ships = CAIRN_FIELD_MUTABLE(&it, 0, Ship);
        const Position *positions = CAIRN_FIELD(&it, 1, Position);
        for (size_t i = 0; i < it.count; i++) {
            if (it.entities[i] != bullet->owner && abs(positions[i].x - at.x) <= REACH) {
                ships[i].health -= DAMAGE + self->extra_damage;
                CAIRN_GET_MUTABLE(self->world, bullet->owner, Ship)->score++;
                has_hit = true;
            }
        }
    }
    return has_hit;
}

void game_step(game *self, const uint8_t buttons[PLAYERS]) {
    steer(self, buttons);
    CAIRN_EACH(it, cairn_query_iterate(self->bullets)) {
        Bullet *bullets = CAIRN_FIELD_MUTABLE(&it, 0, Bullet);
        Position *positions = CAIRN_FIELD_MUTABLE(&it, 1, Position);
        for (size_t i = 0; i < it.count; i++) {
            positions[i].x = (positions[i].x + bullets[i].speed + ARENA) % ARENA;
            if (hits(self, &bullets[i], positions[i]) || --bullets[i].frames_left == 0) {
                cairn_stage_delete(self->stage, it.entities[i]);
            }
        }
    }
    merge(self);
}

void game_draw(game *self, size_t spark_count) {
    CAIRN_EACH(it, cairn_query_iterate(self->sparks)) {
        Spark *sparks = CAIRN_FIELD_MUTABLE(&it, 0, Spark);
        for (size_t i = 0; i < it.count; i++) {
            if (--sparks[i].frames_left == 0) {
                cairn_stage_delete(self->stage, it.entities[i]);
            }
        }
    }
    for (size_t i = 0; i < spark_count; i++) {
        cairn_entity spark =
            cairn_stage_spawn(self->stage, &CAIRN_DESC(cairn_entity_desc, .is_local = true));
        CAIRN_SET(self->stage, spark, Spark, {5});
        CAIRN_SET(self->stage, spark, Position, {(int32_t)i});
    }
    merge(self);
}
