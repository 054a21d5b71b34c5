/* Finding how two orders of children differ. */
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

/* A child, and the one before it on one side, which is none for the first. */
typedef struct cairn_diff_link {
    cairn_id child;
    cairn_id predecessor;
    cairn_diff_side side;
} cairn_diff_link;

typedef CAIRN_ARRAY(cairn_diff_link) cairn_diff_links;

/* Gives, sorted by child, the links of each child whose predecessor differs, and of a few others.
 * Either order may be empty. It reads only the chunks that differ, and the ends of their
 * neighbours. */
cairn_status cairn_diff_find_links(cairn_diff_run *run, cairn_bytes before, cairn_bytes after,
                                   cairn_diff_links *links);

#endif
