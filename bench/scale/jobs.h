/* The jobs that are done on a world of any shape. Each checks its result, and all but the last
 * leave the world as they found it. */
#ifndef CAIRN_BENCH_SCALE_JOBS_H
#define CAIRN_BENCH_SCALE_JOBS_H

#include "../workload.h"

/* Those that a game does. Each of the world's listed entities has a position. */
void scale_run_game_jobs(const bench_world *world);

/* Those that spell out each entity, or keep a record of each: too much for ten million. */
void scale_run_tool_jobs(const bench_world *world);

/* A copy in Flecs, if that is installed. */
void scale_run_flecs_jobs(const bench_world *world);

void scale_run_deletion(const bench_world *world);

#endif
