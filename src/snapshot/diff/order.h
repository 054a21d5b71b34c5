/* Finding the children that changed places among their ordered siblings. */
#ifndef CAIRN_SNAPSHOT_DIFF_ORDER_H
#define CAIRN_SNAPSHOT_DIFF_ORDER_H

#include "snapshot/diff/run.h"

typedef struct cairn_diff_shift {
    cairn_id child; /* Its later id. */
    size_t positions[CAIRN_DIFF_SIDES];
} cairn_diff_shift;

typedef CAIRN_ARRAY(cairn_diff_shift) cairn_diff_shifts;

/* Gives the fewest children whose moving explains the later of two encoded orders, leaving aside
 * those that only one has. If there are none, it reads only the chunks that differ. */
cairn_status cairn_diff_find_shifts(cairn_diff_run *run, cairn_bytes before, cairn_bytes after,
                                    cairn_diff_shifts *shifts);

#endif
