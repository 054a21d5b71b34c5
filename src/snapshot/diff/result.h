/* Filling a cairn_diff. */
#ifndef CAIRN_SNAPSHOT_DIFF_RESULT_H
#define CAIRN_SNAPSHOT_DIFF_RESULT_H

#include "snapshot/diff/fields.h"

struct cairn_diff {
    cairn_arena arena;
    CAIRN_ARRAY(cairn_difference) changes;
};

cairn_status cairn_diff_new_empty(const cairn_allocator *allocator, cairn_diff **diff,
                                  cairn_error *error);

/* Adds a change with the fields that have been collected. */
cairn_status cairn_diff_add_change(cairn_diff *diff, cairn_diff_fields *fields,
                                   cairn_difference_kind kind, cairn_diff_side side,
                                   const cairn_diff_node *node);
cairn_status cairn_diff_sort_changes(cairn_diff_run *run, cairn_diff *diff);

/* Adds the changes of all the nodes that a run over two different roots has met, sorted. */
cairn_status cairn_diff_report(cairn_diff_run *run, bool find_all_paths, cairn_diff *diff);

#endif
