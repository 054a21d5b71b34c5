/* The script row: three public scenes, run by Cairn and by Flecs. */
#include "ecs.h"
#include "rows.h"

#ifdef BENCH_HAS_FLECS_MATHS

#define FLECS_SCRIPT_MATH
#include <flecs.h>

#include "cairn/script.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    ROUNDS = 7,
    PATH_SIZE = 4096
};

static const struct scene_files {
    const char *prelude;
    const char *scene;
} scenes[] = {
    {"KenthJohan_flecs_mcu_gen/prelude.flecs",
     "KenthJohan_flecs_mcu_gen/svdconvert_STM32G030.flecs"},
    {"flecs-hub_explorer/prelude.flecs", "flecs-hub_explorer/scene.flecs"},
    {"flecs-hub_explorer/prelude.flecs", "flecs-hub_explorer/scene_2025_08_05.flecs"},
};

/* Only the scene is timed. Both sides count the entities that it adds outside of types. */
typedef struct trial {
    char *prelude;
    char *scene;
    size_t entity_count;
} trial;

static FILE *open_file(const char *name) {
    const char *folder = getenv("CAIRN_TEST_DATA");
    char path[PATH_SIZE];
    (void)snprintf(path, sizeof path, "%s/flecs-script/bench/%s",
                   folder ? folder : "../shared/data", name);
    return fopen(path, "rb");
}

static char *read_file(const char *name) {
    FILE *file = open_file(name);
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    bench_require(size >= 0 && fseek(file, 0, SEEK_SET) == 0, "a scene cannot be opened");
    char *text = bench_allocate((size_t)size + 1, 1);
    bench_require(fread(text, 1, (size_t)size, file) == (size_t)size, "a scene cannot be read");
    (void)fclose(file);
    return text;
}

const char *bench_script_missing(void) {
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        FILE *file = open_file(scenes[i].scene);
        if (!file) {
            return "the scenes are not in $CAIRN_TEST_DATA/flecs-script/bench";
        }
        (void)fclose(file);
    }
    return NULL;
}

/* ---- Cairn ---- */

static size_t count_in_cairn(cairn_world *world) {
    const cairn_host *host = cairn_world_host(world);
    size_t total = host->entities(host->world, NULL, 0);
    cairn_entity *entities = bench_allocate(total, sizeof *entities);
    (void)host->entities(host->world, entities, total);
    size_t count = 0;
    for (size_t i = 0; i < total; i++) {
        cairn_entity at = entities[i];
        while (at && !cairn_type_layout(world, at)) {
            at = cairn_entity_parent(world, at);
        }
        count += !at;
    }
    free(entities);
    return count;
}

static void run_in_cairn(cairn_world *world, const char *code) {
    cairn_error error;
    bench_require_ok(cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .code = code), &error),
                     &error);
}

static double time_cairn(void *context) {
    trial *self = context;
    cairn_error error;
    cairn_world *world = NULL;
    bench_require_ok(cairn_world_new(NULL, &world, &error), &error);
    run_in_cairn(world, self->prelude);
    size_t before = count_in_cairn(world);
    double start = bench_milliseconds();
    run_in_cairn(world, self->scene);
    double time = bench_milliseconds() - start;
    self->entity_count = count_in_cairn(world) - before;
    cairn_world_free(world);
    return time;
}

/* ---- Flecs ---- */

/* Its observers and queries are entities too. */
static size_t count_in_flecs(const ecs_world_t *world) {
    ecs_entities_t all = ecs_get_entities(world);
    size_t count = 0;
    for (int32_t i = 0; i < all.alive_count; i++) {
        ecs_entity_t at = all.ids[i];
        while (at && !ecs_owns(world, at, EcsComponent) &&
               !ecs_owns_pair(world, at, ecs_id(EcsPoly), EcsWildcard)) {
            at = ecs_get_parent(world, at);
        }
        count += !at;
    }
    return count;
}

static void run_in_flecs(ecs_world_t *world, const char *code) {
    bench_require(ecs_script_run(world, "scene", code, NULL) == 0, "Flecs refuses a scene");
}

static double time_flecs(void *context) {
    const trial *self = context;
    ecs_log_set_level(-3); /* Printing warnings is no part of the work. */
    ecs_world_t *world = ecs_init();
    ECS_IMPORT(world, FlecsUnits);
    ECS_IMPORT(world, FlecsScriptMath);
    run_in_flecs(world, self->prelude);
    size_t before = count_in_flecs(world);
    double start = bench_milliseconds();
    run_in_flecs(world, self->scene);
    double time = bench_milliseconds() - start;
    bench_require(self->entity_count > 0 && count_in_flecs(world) - before == self->entity_count,
                  "a scene has another number of entities in Cairn than in Flecs");
    ecs_fini(world);
    return time;
}

bench_result bench_script(void) {
    bench_result worst = {0, 1, "ms"};
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        trial self = {read_file(scenes[i].prelude), read_file(scenes[i].scene), 0};
        bench_result times = bench_compare((bench_side){time_cairn, &self},
                                           (bench_side){time_flecs, &self}, ROUNDS, "ms");
        if (times.cairn / times.baseline > worst.cairn / worst.baseline) {
            worst = times;
        }
        free(self.prelude);
        free(self.scene);
    }
    return worst;
}

#else

const char *bench_script_missing(void) {
    return bench_flecs_missing() ? bench_flecs_missing()
                                 : "this Flecs was built without FLECS_SCRIPT_MATH";
}

bench_result bench_script(void) {
    bench_require(false, bench_script_missing());
    return (bench_result){0};
}

#endif
