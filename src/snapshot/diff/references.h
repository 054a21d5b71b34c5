/* Finding the definitions and outside entities that differ between two roots. */
#ifndef CAIRN_SNAPSHOT_DIFF_REFERENCES_H
#define CAIRN_SNAPSHOT_DIFF_REFERENCES_H

#include "snapshot/diff/run.h"

/* Meets those whose blocks differ, except the ones that cairn_diff_walk has met as content. */
cairn_status cairn_diff_walk_references(cairn_diff_run *run);

/* Reads the entity's block from one side's tree for `role`. `*node` is NULL if it is not there. */
cairn_status cairn_diff_find_reference(cairn_diff_run *run, cairn_diff_side side,
                                       cairn_diff_role role, const cairn_id *id,
                                       cairn_diff_node **node);

#endif
