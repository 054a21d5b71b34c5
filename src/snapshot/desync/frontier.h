/* The peer's blocks that are known by their links and that we lack, in the order of the search.
 *
 * The search itself stops at the first block that it lacks. Asking also for those that follow it
 * here is what makes a round trip serve for a whole level. */
#ifndef CAIRN_SNAPSHOT_DESYNC_FRONTIER_H
#define CAIRN_SNAPSHOT_DESYNC_FRONTIER_H

#include "base/memory.h"
#include "cairn/blocks.h"

typedef enum cairn_lead_kind {
    CAIRN_LEAD_ROOT,
    CAIRN_LEAD_ENTITY_TREE,
    CAIRN_LEAD_ENTITY,
    CAIRN_LEAD_REFERENCE_TREE,
    CAIRN_LEAD_REFERENCE,
    CAIRN_LEAD_LAYOUT
} cairn_lead_kind;

typedef struct cairn_lead {
    cairn_cid cid;
    cairn_lead_kind kind;
} cairn_lead;

typedef CAIRN_ARRAY(cairn_lead) cairn_frontier;

/* Lists in `next` the leads of `frontier`, with each that `held` now has replaced by those of its
 * links that it lacks. A block that is not well formed leads nowhere: the search will refuse it. */
cairn_status cairn_frontier_advance(const cairn_frontier *frontier, const cairn_store *held,
                                    const cairn_allocator *allocator, cairn_frontier *next,
                                    cairn_error *error);

#endif
