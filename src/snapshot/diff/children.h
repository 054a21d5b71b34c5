/* Comparing two lists of children, each of which may be a tree. */
#ifndef CAIRN_SNAPSHOT_DIFF_CHILDREN_H
#define CAIRN_SNAPSHOT_DIFF_CHILDREN_H

#include "snapshot/diff/run.h"

/* Visits the keys that differ between two encoded `children`, in key order, reading no further
 * than it has visited. The visitor may start another comparison. */
cairn_status cairn_diff_visit_children(cairn_diff_run *run, cairn_bytes before, cairn_bytes after,
                                       cairn_mst_difference_fn *visit, void *context);

/* Sets `*block` to that of the child with the key, or to NULL. */
cairn_status cairn_diff_find_child(cairn_diff_run *run, cairn_bytes children, cairn_bytes key,
                                   const cairn_digest **block);

#endif
