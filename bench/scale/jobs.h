/* The jobs that are done on a world of any shape. Each checks its result, and all but the last
 * leave the world as they found it. */
#ifndef CAIRN_BENCH_SCALE_JOBS_H
#define CAIRN_BENCH_SCALE_JOBS_H

#include "../workload.h"

/* Those that a game does. Each of the world's listed entities has a position. */
void scale_run_game_jobs(bench_world *world);

/* Those that spell out each entity, or keep a record of each: too much for ten million. */
void scale_run_tool_jobs(bench_world *world);

void scale_run_deletion(bench_world *world);

#endif
