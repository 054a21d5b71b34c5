/* Keeping the selected children of each node in the order of their keys, and in their own order. */
#ifndef CAIRN_SNAPSHOT_TRACK_FAMILY_H
#define CAIRN_SNAPSHOT_TRACK_FAMILY_H

#include "snapshot/track/nodes.h"

/* The node whose block lists an attached one. */
static inline uint32_t cairn_family_holder(const cairn_tracker *tracker, uint32_t node) {
    return cairn_node_is(tracker, node, CAIRN_NODE_TOP) ? 0 : cairn_node_at(tracker, node)->parent;
}

/* The node is selected, has its key and its parent, and it is known whether that is selected. */
void cairn_family_attach(cairn_tracker *tracker, uint32_t node);

/* Adds nodes that are numbered in a row, and flagged as attached, to the holder's arrivals. */
void cairn_family_admit(cairn_tracker *tracker, uint32_t holder, uint32_t first, size_t count);

/* Returns the holder, whose block must be written again. */
uint32_t cairn_family_detach(cairn_tracker *tracker, uint32_t node);

/* Takes a node's arrivals into its tree, and notes the tree as one to hash if it needs that. */
void cairn_family_settle(cairn_tracker *tracker, uint32_t node);

/* Hashes the noted trees, all of whose children have been hashed. */
void cairn_families_hash(cairn_tracker *tracker);

/* Appends the value of `children`, if there are any, once the family is settled and hashed. */
void cairn_family_write_children(const cairn_tracker *tracker, uint32_t node, cairn_buffer *out);

/* Replaces `ids` with those of the node's children that have `flag` among the two of selected and
 * defined, in their order. */
void cairn_family_list_order(cairn_tracker *tracker, uint32_t node, unsigned flag,
                             cairn_buffer *ids);

/* Brings the detail's `order` up to date, writing any chunks. */
void cairn_family_update_order(cairn_tracker *tracker, uint32_t node);
void cairn_family_forget_order(const cairn_tracker *tracker, cairn_node_detail *detail);

static inline void cairn_family_doubt_order(const cairn_tracker *tracker, uint32_t node) {
    cairn_saved_order *order = cairn_node_detail_of(tracker, node)->order;
    if (order) {
        order->is_stale = true;
    }
}

#endif
