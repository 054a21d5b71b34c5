/* Keeping the selected children of each node in the order of their keys, and in their own order. */
#include "snapshot/track/family.h"

#include "base/sort.h"
#include "snapshot/track/lane.h"
#include "snapshot/track/uses.h"

/* Fewer children fill too few batches by themselves. */
enum {
    LEAST_STREAMED = 4096
};

static cairn_bytes key_of(void *context, uint32_t node) {
    return cairn_forest_key(&cairn_node_at(context, node)->item);
}

static bool ascends(const cairn_forest_item *a, const cairn_forest_item *b) {
    if (a->has_long_key || b->has_long_key) {
        return cairn_bytes_compare(cairn_forest_key(a), cairn_forest_key(b)) < 0;
    }
    const uint8_t *first = a->key.id.bytes;
    const uint8_t *second = b->key.id.bytes;
    size_t at = memcmp(first, second, sizeof(uint64_t)) == 0 ? sizeof(uint64_t) : 0;
    return cairn_load_big_endian(first + at) < cairn_load_big_endian(second + at);
}

void cairn_family_admit(cairn_tracker *tracker, uint32_t holder, uint32_t first, size_t count) {
    cairn_node_detail *family = cairn_node_own_detail(tracker, holder);
    if (!family || !cairn_numbers_append(tracker, &family->arrivals, first, count)) {
        return;
    }
    /* Big families mostly arrive in order, which is cheapest to notice now. */
    const uint32_t *arrivals = family->arrivals.items;
    size_t end = family->arrivals.count;
    bool is_sorted = !family->arrivals_are_unsorted;
    for (size_t i = end - count + (end == count); is_sorted && i < end; i++) {
        is_sorted = ascends(&cairn_node_at(tracker, arrivals[i - 1])->item,
                            &cairn_node_at(tracker, arrivals[i])->item);
    }
    family->arrivals_are_unsorted = !is_sorted;
    cairn_family_doubt_order(tracker, holder);
}

void cairn_family_attach(cairn_tracker *tracker, uint32_t node) {
    uint32_t parent = cairn_node_at(tracker, node)->parent;
    bool is_top = !cairn_node_is(tracker, parent, CAIRN_NODE_SELECTED);
    cairn_node_flag(tracker, node, CAIRN_NODE_ATTACHED | (is_top ? CAIRN_NODE_TOP : 0), true);
    if (is_top && parent) {
        cairn_count_mention(tracker, parent, 1);
    }
    cairn_family_admit(tracker, is_top ? 0 : parent, node, 1);
}

uint32_t cairn_family_detach(cairn_tracker *tracker, uint32_t node) {
    uint32_t parent = cairn_node_at(tracker, node)->parent;
    uint32_t holder = cairn_family_holder(tracker, node);
    cairn_node_flag(tracker, node, CAIRN_NODE_ATTACHED | CAIRN_NODE_TOP, false);
    if (holder != parent) {
        cairn_count_mention(tracker, parent, -1);
    }
    cairn_family_doubt_order(tracker, holder);
    cairn_forest_remove(&tracker->outline.forest, &cairn_node_detail_of(tracker, holder)->children,
                        node);
    (void)cairn_tracker_got_memory(tracker, !tracker->outline.forest.failed);
    return holder;
}

/* ---- Trees ---- */

static void measure_keys(void *job, cairn_lane *lane, size_t first, size_t end) {
    const cairn_number_list *children = job;
    const cairn_tracker *tracker = lane->tracker;
    cairn_forest_measure(&tracker->outline.forest, children->items + first, end - first,
                         tracker->heights.items + first);
}

/* Room for a tree at once saves copying it as it grows. Fifteen keys make about four nodes. */
static void reserve_tree(cairn_tracker *tracker, size_t key_count) {
    cairn_forest *forest = &tracker->outline.forest;
    size_t node_count = key_count / 15 * 4;
    size_t slot_count = key_count + node_count;
    if (CAIRN_TRACKER_RESERVE(tracker, &forest->nodes, node_count + node_count / 8) &&
        CAIRN_TRACKER_RESERVE(tracker, &forest->slots, slot_count + slot_count / 8)) {
        cairn_lanes_warm(tracker, forest->nodes.items + forest->nodes.count,
                         node_count * sizeof(cairn_forest_node));
        cairn_lanes_warm(tracker, forest->slots.items + forest->slots.count,
                         slot_count * sizeof(cairn_forest_slot));
    }
}

typedef struct child_stream {
    const cairn_tracker *tracker;
    const cairn_number_list *children;
} child_stream;

static void give_entries(void *context, size_t first, size_t count, cairn_mst_entry *entries) {
    const child_stream *stream = context;
    for (size_t i = 0; i < count; i++) {
        const cairn_forest_item *child =
            &cairn_node_at(stream->tracker, stream->children->items[first + i])->item;
        entries[i] = (cairn_mst_entry){cairn_forest_key(child), &child->value};
    }
}

/* A single root has no use for the tree afterwards, and on one thread is quicker without. */
static void stream_tree(cairn_tracker *tracker, cairn_node_detail *family) {
    family->children.count = (uint32_t)family->arrivals.count;
    family->streamed = cairn_arena_allocate(&tracker->outline.arena, 1, sizeof *family->streamed);
    if (cairn_tracker_got_memory(tracker, family->streamed != NULL)) {
        (void)cairn_tracker_check(tracker,
                                  cairn_mst_build(&tracker->lanes->writer, give_entries,
                                                  &(child_stream){tracker, &family->arrivals},
                                                  family->arrivals.count, family->streamed));
    }
}

static void rebuild(cairn_tracker *tracker, cairn_node_detail *family) {
    cairn_forest *forest = &tracker->outline.forest;
    cairn_number_list *children = &family->arrivals;
    bool must_sort = family->arrivals_are_unsorted || (family->children.count && children->count);
    cairn_forest_take_all(forest, &family->children, children);
    bool is_flat = children->count <= CAIRN_MAX_INLINE;
    forest->failed |= (must_sort && !cairn_sort_by_key(forest->allocator, children->items,
                                                       children->count, key_of, tracker)) ||
                      !CAIRN_RESERVE(forest->allocator, &tracker->heights, children->count);
    if (forest->failed) {
        return;
    }
    if (!tracker->watch && tracker->lane_count == 1 && children->count >= LEAST_STREAMED) {
        stream_tree(tracker, family);
        return;
    }
    if (is_flat) {
        memset(tracker->heights.items, 0, children->count);
    } else {
        cairn_lanes_run(tracker, measure_keys, children, children->count);
        reserve_tree(tracker, children->count);
    }
    if (tracker->outline.status == CAIRN_OK) {
        family->children.is_flat = is_flat;
        cairn_forest_build(forest, &family->children, children->items, tracker->heights.items,
                           children->count);
    }
}

static void note_stale_root(cairn_tracker *tracker, uint32_t root) {
    const cairn_forest_node *top = &tracker->outline.forest.nodes.items[root];
    while (top->is_stale && tracker->stale_nodes.count <= top->height) {
        if (!CAIRN_TRACKER_PUSH(tracker, &tracker->stale_nodes, (cairn_number_list){0})) {
            return;
        }
    }
    if (top->is_stale) {
        (void)CAIRN_TRACKER_PUSH(tracker, &tracker->stale_nodes.items[top->height], root);
    }
}

void cairn_family_settle(cairn_tracker *tracker, uint32_t node) {
    cairn_forest *forest = &tracker->outline.forest;
    cairn_node_detail *family = cairn_node_detail_of(tracker, node);
    size_t count = family->children.count + family->arrivals.count;
    if (count == 0) {
        return;
    }
    if (family->children.is_flat != (count <= CAIRN_MAX_INLINE) ||
        family->arrivals.count > family->children.count) {
        rebuild(tracker, family);
    } else {
        for (size_t i = 0; i < family->arrivals.count; i++) {
            cairn_forest_insert(forest, &family->children, family->arrivals.items[i]);
        }
    }
    cairn_deallocate(forest->allocator, family->arrivals.items);
    family->arrivals = (cairn_number_list){0};
    family->arrivals_are_unsorted = false;
    if (cairn_tracker_got_memory(tracker, !forest->failed) && tracker->outline.status == CAIRN_OK &&
        !family->streamed && !family->children.is_flat) {
        note_stale_root(tracker, family->children.root);
    }
}

static void write_tree_nodes(void *job, cairn_lane *lane, size_t first, size_t end) {
    const cairn_number_list *nodes = job;
    cairn_forest_write(&lane->tracker->outline.forest, nodes->items + first, end - first,
                       &lane->writer);
}

void cairn_families_hash(cairn_tracker *tracker) {
    cairn_forest *forest = &tracker->outline.forest;
    cairn_number_list *by_height = tracker->stale_nodes.items;
    for (size_t height = tracker->stale_nodes.count; height-- > 1;) {
        cairn_forest_find_stale(forest, &by_height[height], &by_height[height - 1]);
    }
    (void)cairn_tracker_got_memory(tracker, !forest->failed);
    for (size_t height = 0; height < tracker->stale_nodes.count; height++) {
        cairn_lanes_run(tracker, write_tree_nodes, &by_height[height], by_height[height].count);
        by_height[height].count = 0;
    }
}

void cairn_family_write_children(const cairn_tracker *tracker, uint32_t node, cairn_buffer *out) {
    const cairn_forest *forest = &tracker->outline.forest;
    const cairn_forest_tree *tree = &cairn_node_detail_of(tracker, node)->children;
    if (tree->count == 0) {
        return;
    }
    if (!tree->is_flat) {
        const cairn_digest *streamed = cairn_node_detail_of(tracker, node)->streamed;
        cairn_cbor_write_link(out, streamed ? streamed : &forest->nodes.items[tree->root].digest);
        return;
    }
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, tree->count);
    for (uint32_t at = 1; at <= tree->count; at++) {
        const cairn_forest_item *child =
            cairn_forest_item_at(forest, cairn_forest_slots(forest, tree->root)[at].item);
        cairn_child_entry_write(out, cairn_forest_key(child), &child->value);
    }
}

/* ---- Orders ---- */

void cairn_family_list_order(cairn_tracker *tracker, uint32_t node, unsigned flag,
                             cairn_buffer *ids) {
    cairn_entity_list children = {0};
    (void)cairn_tracker_check(
        tracker, cairn_host_append_children(&tracker->host, cairn_node_at(tracker, node)->entity,
                                            &children, tracker->error));
    ids->size = 0;
    for (size_t i = 0; i < children.count; i++) {
        uint32_t child = cairn_node_for(tracker, children.items[i]);
        bool is_selected = cairn_node_is(tracker, child, CAIRN_NODE_SELECTED);
        if (cairn_node_is(tracker, child, flag) && is_selected == (flag == CAIRN_NODE_SELECTED)) {
            cairn_buffer_append(ids, cairn_node_id(cairn_node_at(tracker, child)),
                                sizeof(cairn_id));
        }
    }
    (void)cairn_tracker_got_memory(tracker, !ids->failed);
    cairn_deallocate(&tracker->host.allocator, children.items);
}

void cairn_family_update_order(cairn_tracker *tracker, uint32_t node) {
    cairn_node_detail *family = cairn_node_detail_of(tracker, node);
    cairn_buffer empty = {.allocator = tracker->host.allocator};
    if (!family->order) {
        family->order = cairn_allocate(&empty.allocator, 1, sizeof *family->order);
        if (!cairn_tracker_got_memory(tracker, family->order != NULL)) {
            return;
        }
        *family->order = (cairn_saved_order){empty, empty, true};
    }
    cairn_saved_order *order = family->order;
    if (!order->is_stale) {
        return;
    }
    order->is_stale = false;
    cairn_buffer before = order->ids;
    order->ids = empty;
    cairn_family_list_order(tracker, node, CAIRN_NODE_SELECTED, &order->ids);
    cairn_bytes ids = cairn_buffer_bytes(&order->ids);
    if (tracker->outline.status == CAIRN_OK && ids.data &&
        !cairn_bytes_equal(ids, cairn_buffer_bytes(&before))) {
        (void)cairn_tracker_check(
            tracker, cairn_order_compose(&tracker->lanes->writer, (const cairn_id *)ids.data,
                                         ids.size / sizeof(cairn_id), &order->encoded));
    }
    cairn_buffer_free(&before);
}

void cairn_family_forget_order(const cairn_tracker *tracker, cairn_node_detail *detail) {
    if (detail->order) {
        cairn_buffer_free(&detail->order->ids);
        cairn_buffer_free(&detail->order->encoded);
        cairn_deallocate(&tracker->host.allocator, detail->order);
        detail->order = NULL;
    }
}
