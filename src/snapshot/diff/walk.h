/* Finding the content entities that differ between two roots. */
#ifndef CAIRN_SNAPSHOT_DIFF_WALK_H
#define CAIRN_SNAPSHOT_DIFF_WALK_H

#include "snapshot/diff/run.h"

/* Meets each entity whose block or place differs, and all that only one side has. It may meet some
 * that are the same on both. */
cairn_status cairn_diff_walk(cairn_diff_run *run);

/* Reads the entity block of an entry of `children`. `parent` is NULL for a top entity. */
cairn_status cairn_diff_read_child(cairn_diff_run *run, const cairn_diff_node *parent,
                                   cairn_mst_entry entry, cairn_diff_node **child);

#endif
