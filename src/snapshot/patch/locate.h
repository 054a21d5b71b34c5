/* Finding an entity by id on both sides of a run whose walk is over. */
#ifndef CAIRN_SNAPSHOT_PATCH_LOCATE_H
#define CAIRN_SNAPSHOT_PATCH_LOCATE_H

#include "snapshot/diff/run.h"

/* Start from `{.run = ...}`. */
typedef struct cairn_locator {
    cairn_diff_run *run;
    struct cairn_locator_side {
        cairn_diff_nodes references; /* Those that have been asked for. */
        cairn_diff_nodes all;        /* Every reference, once a path has to be looked up. */
        cairn_index all_by_path;
    } sides[CAIRN_DIFF_SIDES];
    cairn_buffer key;
} cairn_locator;

/* It finds what the walk has met, what has a reference block, and the parents of what it has found.
 * Content that has a reference block too is given as content. A node is NULL if there is none. */
cairn_status cairn_locate(cairn_locator *locator, const cairn_id *id,
                          cairn_diff_node *nodes[CAIRN_DIFF_SIDES]);

void cairn_locator_free(cairn_locator *locator);

#endif
