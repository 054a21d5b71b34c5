/* A line on the terminal that shows how far a long sync has come. */
#ifndef CAIRN_CLI_NET_PROGRESS_H
#define CAIRN_CLI_NET_PROGRESS_H

#include "cairn/sync.h"

/* Start from all zero. */
typedef struct progress {
    double drawn_at;
    int width; /* Of the line that is showing. */
} progress;

/* It draws only on a terminal, and only while there is more to come. */
void progress_draw(progress *self, const cairn_sync_report *so_far);
void progress_erase(progress *self);

/* Says what a sync moved, on a terminal only. */
void progress_sum_up(progress *self, const cairn_sync_report *report);

#endif
