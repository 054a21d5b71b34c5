/* Counting what the content uses and mentions. */
#include "snapshot/track/uses.h"

bool cairn_node_is_wanted(const cairn_tracker *tracker, uint32_t node) {
    const cairn_node_detail *detail = cairn_node_detail_of(tracker, node);
    return cairn_node_at(tracker, node)->entity &&
           (detail->uses ||
            (detail->mentions && !cairn_node_is(tracker, node, CAIRN_NODE_SELECTED)));
}

static void list_if_wanted(cairn_tracker *tracker, uint32_t node) {
    if (cairn_node_is_wanted(tracker, node) && !cairn_node_is(tracker, node, CAIRN_NODE_LISTED)) {
        cairn_node_flag(tracker, node, CAIRN_NODE_LISTED, true);
        tracker->outline.references_are_stale = true;
        (void)CAIRN_TRACKER_PUSH(tracker, &tracker->outline.wanted, node);
    }
}

void cairn_uses_reconsider(cairn_tracker *tracker, uint32_t node) {
    tracker->outline.references_are_stale |=
        cairn_node_is(tracker, node, CAIRN_NODE_CONSULTED | CAIRN_NODE_LISTED);
    list_if_wanted(tracker, node);
}

static void count(cairn_tracker *tracker, uint32_t node, uint32_t *counter, int change) {
    *counter += (uint32_t)change;
    tracker->outline.references_are_stale |=
        *counter == (change > 0) && cairn_node_is(tracker, node, CAIRN_NODE_LISTED);
    list_if_wanted(tracker, node);
}

void cairn_count_use(cairn_tracker *tracker, uint32_t node, int change) {
    cairn_node_detail *detail = cairn_node_own_detail(tracker, node);
    if (detail) {
        count(tracker, node, &detail->uses, change);
    }
}

void cairn_count_mention(cairn_tracker *tracker, uint32_t node, int change) {
    cairn_node_detail *detail = cairn_node_own_detail(tracker, node);
    if (detail && cairn_node_is(tracker, node, CAIRN_NODE_SELECTED)) {
        detail->mentions += (uint32_t)change;
    } else if (detail) {
        count(tracker, node, &detail->mentions, change);
    }
}

/* Zero on failure. */
static uint32_t take_edge(cairn_tracker *tracker) {
    cairn_outline *outline = &tracker->outline;
    uint32_t edge = outline->free_edge;
    if (edge) {
        outline->free_edge = outline->edges.items[edge].next_out;
        return edge;
    }
    if (!CAIRN_TRACKER_RESERVE(tracker, &outline->edges, 2)) {
        return 0;
    }
    outline->edges.count += outline->edges.count == 0;
    return (uint32_t)outline->edges.count++;
}

void cairn_edge_add(cairn_tracker *tracker, uint32_t referrer, uint32_t target, bool is_mention) {
    if (is_mention && (tracker->watch || !cairn_node_is(tracker, target, CAIRN_NODE_SELECTED))) {
        cairn_count_mention(tracker, target, 1);
    }
    bool is_kept = tracker->watch && cairn_node_own_detail(tracker, referrer) &&
                   cairn_node_own_detail(tracker, target);
    uint32_t edge = is_kept ? take_edge(tracker) : 0;
    if (edge) {
        cairn_edge *edges = tracker->outline.edges.items;
        uint32_t *first_out = &cairn_node_detail_of(tracker, referrer)->edges_out;
        uint32_t *first_in = &cairn_node_detail_of(tracker, target)->edges_in;
        edges[edge] = (cairn_edge){referrer, target, *first_out, *first_in, 0, is_mention};
        edges[*first_in].previous_in = edge;
        *first_out = edge;
        *first_in = edge;
    }
}

void cairn_edges_drop(cairn_tracker *tracker, uint32_t first) {
    cairn_edge *edges = tracker->outline.edges.items;
    while (first) {
        cairn_edge gone = edges[first];
        if (gone.previous_in) {
            edges[gone.previous_in].next_in = gone.next_in;
        } else {
            cairn_node_detail_of(tracker, gone.target)->edges_in = gone.next_in;
        }
        edges[gone.next_in].previous_in = gone.previous_in;
        if (gone.is_mention) {
            cairn_count_mention(tracker, gone.target, -1);
        }
        edges[first].next_out = tracker->outline.free_edge;
        tracker->outline.free_edge = first;
        first = gone.next_out;
    }
}
