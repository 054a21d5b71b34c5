/* Counting what the content uses and mentions, to know when the reference blocks must change. */
#ifndef CAIRN_SNAPSHOT_TRACK_USES_H
#define CAIRN_SNAPSHOT_TRACK_USES_H

#include "snapshot/track/nodes.h"

/* `change` is 1 or -1. */
void cairn_count_use(cairn_tracker *tracker, uint32_t node, int change);
void cairn_count_mention(cairn_tracker *tracker, uint32_t node, int change);

/* Whether the content needs a reference block for the node. */
bool cairn_node_is_wanted(const cairn_tracker *tracker, uint32_t node);

/* To be called after a node's life, role, name or parent has changed. */
void cairn_uses_reconsider(cairn_tracker *tracker, uint32_t node);

/* Records a handle in one of the referrer's values. */
void cairn_edge_add(cairn_tracker *tracker, uint32_t referrer, uint32_t target, bool is_mention);

/* Takes the list of a node's edges from it, to be dropped once its new ones are counted. */
static inline uint32_t cairn_edges_take(const cairn_tracker *tracker, uint32_t referrer) {
    cairn_node_detail *detail = cairn_node_detail_of(tracker, referrer);
    uint32_t first = detail->edges_out;
    if (first) {
        detail->edges_out = 0;
    }
    return first;
}

void cairn_edges_drop(cairn_tracker *tracker, uint32_t first);

#endif
