/* The nodes whose blocks are to be written again, by depth. */
#ifndef CAIRN_SNAPSHOT_TRACK_QUEUE_H
#define CAIRN_SNAPSHOT_TRACK_QUEUE_H

#include "snapshot/track/nodes.h"

/* Does nothing unless the node is selected, or is node zero, which stands for the root block. Every
 * node has its parent by now. */
static inline void cairn_queue(cairn_tracker *tracker, uint32_t node) {
    cairn_outline *outline = &tracker->outline;
    if (cairn_node_is(tracker, node, CAIRN_NODE_QUEUED) ||
        (node && !cairn_node_is(tracker, node, CAIRN_NODE_SELECTED))) {
        return;
    }
    cairn_node_flag(tracker, node, CAIRN_NODE_QUEUED, true);
    if (!node) {
        return;
    }
    uint32_t depth = cairn_node_at(tracker, node)->parent ? cairn_node_depth(tracker, node) : 1;
    while (outline->queues.count <= depth) {
        if (!CAIRN_TRACKER_PUSH(tracker, &outline->queues, (cairn_number_list){0})) {
            return;
        }
    }
    (void)CAIRN_TRACKER_PUSH(tracker, &outline->queues.items[depth], node);
}

#endif
