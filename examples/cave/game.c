/* A hero gathers gems in a cave, and bats hunt the hero. */
#include "game.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 24,
    HEIGHT = 8,
    GEMS = 5,
    FLARE_REACH = 3
};

/* clang-format off */
static const char cave[HEIGHT][WIDTH + 1] = {
    "########################",
    "#@..*...#.......b.....*#",
    "#.......#..####........#",
    "#..##......#*.....###..#",
    "#..#b......####...#*...#",
    "#..####...........###..#",
    "#*..........b..........#",
    "########################",
};
/* clang-format on */

static const Place steps[] = {
    [MOVE_UP] = {0, -1},   [MOVE_DOWN] = {0, 1}, [MOVE_RIGHT] = {1, 0},
    [MOVE_LEFT] = {-1, 0}, [MOVE_WAIT] = {0, 0}, [MOVE_FLARE] = {0, 0},
};

static bool is_open(Place place) {
    return place.x >= 0 && place.x < WIDTH && place.y >= 0 && place.y < HEIGHT &&
           cave[place.y][place.x] != '#';
}

static Place walk(Place from, Place step) {
    Place to = {from.x + step.x, from.y + step.y};
    return is_open(to) ? to : from;
}

static int distance(Place a, Place b) {
    return abs(a.x - b.x) + abs(a.y - b.y);
}

static cairn_iterator all_placed(cairn_world *world, cairn_entity kind, uint32_t flags) {
    return cairn_query_once(
        world, &CAIRN_DESC(cairn_query_desc,
                           .terms = {{.component = CAIRN_TYPE(world, Place), .flags = flags},
                                     {.component = kind, .flags = flags}}));
}

cairn_status game_start(cairn_world *world) {
    /* A stage cannot register a type, and a load converts only to the types that it finds. */
    cairn_stage *stage = NULL;
    if (!CAIRN_TYPE(world, Place) || !CAIRN_TYPE(world, Bat) || !CAIRN_TYPE(world, Gem) ||
        !CAIRN_TYPE(world, Hero) || CAIRN_SET_SINGLETON(world, Clock, {0}) ||
        cairn_stage_new(world, &stage)) {
        return cairn_world_error(world)->status;
    }
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            char mark = cave[y][x];
            if (mark == '#' || mark == '.') {
                continue;
            }
            const char *name = mark == '@' ? "hero" : NULL;
            cairn_entity made =
                cairn_stage_spawn(stage, &CAIRN_DESC(cairn_entity_desc, .name = name));
            CAIRN_SET(stage, made, Place, {x, y});
            if (mark == '@') {
                CAIRN_ADD(stage, made, Hero);
            } else if (mark == '*') {
                CAIRN_ADD(stage, made, Gem);
            } else {
                CAIRN_SET(stage, made, Bat, {(uint32_t)((y * WIDTH) + x)});
            }
        }
    }
    cairn_status status = cairn_stage_merge(stage); /* It reports any failure in recording too. */
    cairn_stage_free(stage);
    return status;
}

/* Half of the time a bat makes for the hero, and otherwise it flutters. */
static Place fly(Bat *bat, Place from, Place hero) {
    bat->whim = (bat->whim * 1664525U) + 1013904223U;
    if (bat->whim >> 31) {
        return walk(from, steps[(bat->whim >> 29) & 3]);
    }
    if (abs(hero.x - from.x) > abs(hero.y - from.y)) {
        return walk(from, steps[hero.x > from.x ? MOVE_RIGHT : MOVE_LEFT]);
    }
    return hero.y == from.y ? from : walk(from, steps[hero.y > from.y ? MOVE_DOWN : MOVE_UP]);
}

cairn_status game_turn(cairn_world *world, game_move move) {
    cairn_stage *stage = NULL;
    cairn_status status = cairn_stage_new(world, &stage);
    if (status != CAIRN_OK) {
        return status;
    }
    cairn_entity player = cairn_lookup(world, "hero");
    Hero hero = *CAIRN_GET(world, player, Hero);
    Place here = walk(*CAIRN_GET(world, player, Place), steps[move]);
    bool is_flaring = move == MOVE_FLARE && hero.flares > 0;
    hero.flares -= is_flaring;

    CAIRN_EACH(it, all_placed(world, CAIRN_TYPE(world, Gem), 0)) {
        const Place *places = CAIRN_FIELD(&it, 0, Place);
        for (size_t i = 0; i < it.count; i++) {
            if (distance(places[i], here) == 0) {
                hero.gems++;
                cairn_stage_delete(stage, it.entities[i]);
            }
        }
    }
    CAIRN_EACH(it, all_placed(world, CAIRN_TYPE(world, Bat), CAIRN_TERM_WRITE)) {
        Place *places = CAIRN_FIELD_MUTABLE(&it, 0, Place);
        Bat *bats = CAIRN_FIELD_MUTABLE(&it, 1, Bat);
        for (size_t i = 0; i < it.count; i++) {
            if (is_flaring && distance(places[i], here) <= FLARE_REACH) {
                cairn_stage_delete(stage, it.entities[i]);
                continue;
            }
            Place to = fly(&bats[i], places[i], here);
            if (distance(to, here) > 0) {
                places[i] = to;
            } else if (hero.health > 0) {
                hero.health--;
            }
        }
    }

    CAIRN_SET(stage, player, Hero, hero);
    CAIRN_SET(stage, player, Place, here);
    CAIRN_SET(stage, CAIRN_TYPE(world, Clock), Clock,
              {CAIRN_GET_SINGLETON(world, Clock)->turn + 1});
    status = cairn_stage_merge(stage);
    cairn_stage_free(stage);
    return status;
}

game_outcome game_state(cairn_world *world) {
    /* Cairn checks a save's types and rules, but the player may load that of another game. */
    cairn_entity player = cairn_lookup(world, "hero");
    const Hero *hero = CAIRN_GET(world, player, Hero);
    if (!hero || !CAIRN_HAS(world, player, Place) || !CAIRN_GET_SINGLETON(world, Clock)) {
        return GAME_HEROLESS;
    }
    if (hero->gems == GEMS) {
        return GAME_WON;
    }
    return hero->health > 0 ? GAME_ON : GAME_LOST;
}

static void draw_all(cairn_world *world, cairn_entity kind, char mark, char screen[][WIDTH + 1]) {
    CAIRN_EACH(it, all_placed(world, kind, 0)) {
        const Place *places = CAIRN_FIELD(&it, 0, Place);
        for (size_t i = 0; i < it.count; i++) {
            if (is_open(places[i])) {
                screen[places[i].y][places[i].x] = mark;
            }
        }
    }
}

void game_draw(cairn_world *world) {
    char screen[HEIGHT][WIDTH + 1] = {0};
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            screen[y][x] = cave[y][x] == '#' ? '#' : '.';
        }
    }
    draw_all(world, CAIRN_TYPE(world, Gem), '*', screen);
    draw_all(world, CAIRN_TYPE(world, Bat), 'b', screen);
    draw_all(world, CAIRN_TYPE(world, Hero), '@', screen);
    for (int y = 0; y < HEIGHT; y++) {
        puts(screen[y]);
    }

    static const char *const endings[] = {
        [GAME_ON] = "", [GAME_WON] = ": you have won", [GAME_LOST] = ": the bats have won"};
    game_outcome outcome = game_state(world);
    if (outcome == GAME_HEROLESS) {
        puts("There is no hero in this cave.");
        return;
    }
    const Hero *hero = CAIRN_GET(world, cairn_lookup(world, "hero"), Hero);
    printf("turn %u, health %d, gems %d of %d, flares %d%s\n",
           (unsigned)CAIRN_GET_SINGLETON(world, Clock)->turn, (int)hero->health, (int)hero->gems,
           GEMS, (int)hero->flares, endings[outcome]);
}
