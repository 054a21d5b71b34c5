/* The shapes of cairn-scale. A shape is a function that does some jobs at a given size, and checks
 * what came of each. To add one, declare it here and give it a line in main.c. */
#ifndef CAIRN_BENCH_SCALE_H
#define CAIRN_BENCH_SCALE_H

#include "../measure.h"

/* Between these two lies one job, whose processor time is divided by `units`: the size of the job,
 * which for one that should not notice the size of the shape is 1. `job` is a literal. Of a job
 * that is done several times, the best counts. */
void scale_start(void);
void scale_stop(const char *job, size_t units);

/* Records a cost that is not time, under a name that says what it is. */
void scale_note(const char *job, double cost);

/* history.c */
void scale_changes(size_t size);
void scale_branches(size_t size);
void scale_players(size_t size);
void scale_spawners(size_t size);
void scale_rivals(size_t size);

/* worlds.c */
void scale_entities(size_t size);
void scale_depth(size_t size);
void scale_archetypes(size_t size);
void scale_types(size_t size);
void scale_children(size_t size);
void scale_ordered(size_t size);
void scale_targets(size_t size);
void scale_pairs(size_t size);
void scale_instances(size_t size);

#endif
