/* Building and editing Merkle search trees in memory. */
#include "ipld/forest.h"

void cairn_forest_free(cairn_forest *forest) {
    cairn_deallocate(forest->allocator, forest->slots.items);
    cairn_deallocate(forest->allocator, forest->nodes.items);
}

/* ---- Memory. A node of few items has just the slots that it needs, and others a power of two. */

enum {
    FEW = 16
};

static unsigned size_class(uint32_t item_count) {
    unsigned size = item_count < FEW ? item_count : FEW;
    for (uint32_t rest = item_count / (2 * FEW); rest; rest /= 2) {
        size++;
    }
    return size;
}

/* Zero on failure. */
CAIRN_INLINE uint32_t take_slots(cairn_forest *forest, unsigned size) {
    uint32_t first = forest->free_slots[size];
    if (first) {
        forest->free_slots[size] = forest->slots.items[first].subtree;
        return first;
    }
    size_t start = forest->slots.count ? forest->slots.count : 1;
    uint64_t end = start + (size < FEW ? size + 1 : (uint64_t)(2 * FEW) << (size - FEW));
    if (end > UINT32_MAX ||
        !CAIRN_RESERVE(forest->allocator, &forest->slots, (size_t)end - forest->slots.count)) {
        forest->failed = true;
        return 0;
    }
    forest->slots.count = (size_t)end;
    return (uint32_t)start;
}

static void give_slots(cairn_forest *forest, uint32_t first, unsigned size) {
    forest->slots.items[first].subtree = forest->free_slots[size];
    forest->free_slots[size] = first;
}

/* A stale node whose slots are for the caller to fill. Zero on failure. */
CAIRN_INLINE uint32_t new_node(cairn_forest *forest, unsigned height, uint32_t count) {
    uint32_t first = take_slots(forest, size_class(count));
    if (!first || !CAIRN_RESERVE(forest->allocator, &forest->nodes, 2)) {
        forest->failed = true;
        return 0;
    }
    if (forest->nodes.count == 0) {
        forest->nodes.items[forest->nodes.count++] = (cairn_forest_node){0};
    }
    uint32_t node = forest->free_node ? forest->free_node : (uint32_t)forest->nodes.count++;
    forest->free_node = forest->free_node ? forest->nodes.items[node].parent : 0;
    forest->nodes.items[node] = (cairn_forest_node){
        .first = first, .count = count, .height = (uint8_t)height, .is_stale = true};
    return node;
}

static void free_node(cairn_forest *forest, uint32_t node) {
    cairn_forest_node *freed = &forest->nodes.items[node];
    give_slots(forest, freed->first, size_class(freed->count));
    freed->parent = forest->free_node;
    forest->free_node = node;
}

/* Keeps the slots that both counts have. */
static bool resize(cairn_forest *forest, uint32_t node, uint32_t count) {
    cairn_forest_node *resized = &forest->nodes.items[node];
    if (size_class(count) != size_class(resized->count)) {
        uint32_t first = take_slots(forest, size_class(count));
        if (!first) {
            return false;
        }
        memcpy(forest->slots.items + first, cairn_forest_slots(forest, node),
               (cairn_smaller(count, resized->count) + 1) * sizeof(cairn_forest_slot));
        give_slots(forest, resized->first, size_class(resized->count));
        resized->first = first;
    }
    resized->count = count;
    resized->is_stale = true;
    return true;
}

/* Node zero takes a parent like any other, and nothing reads it. */
static void set_slot(cairn_forest *forest, uint32_t node, uint32_t at, cairn_forest_slot slot) {
    cairn_forest_slots(forest, node)[at] = slot;
    forest->nodes.items[slot.subtree].parent = node;
    if (slot.item) {
        cairn_forest_item_at(forest, slot.item)->node = node;
    }
}

static void set_subtree(cairn_forest *forest, uint32_t node, uint32_t at, uint32_t subtree) {
    cairn_forest_slots(forest, node)[at].subtree = subtree;
    forest->nodes.items[subtree].parent = node;
    forest->nodes.items[node].is_stale = true;
}

/* A node with no items, above `subtree`. */
static uint32_t new_bare_node(cairn_forest *forest, unsigned height, uint32_t subtree) {
    uint32_t node = new_node(forest, height, 0);
    if (node) {
        set_slot(forest, node, 0, (cairn_forest_slot){0, subtree});
    }
    return node;
}

/* The node, or zero after freeing it if it leads to no key. */
static uint32_t prune(cairn_forest *forest, uint32_t node) {
    if (forest->nodes.items[node].count || cairn_forest_slots(forest, node)->subtree) {
        return node;
    }
    free_node(forest, node);
    return 0;
}

/* ---- Building, a height at a time, so that the subtrees of a node lie side by side. ---- */

/* Puts the items of this height into nodes, and keeps the higher ones. Returns how many those are.
 * `subtrees` has what lies before each item and after the last, though at first there is none. */
static size_t build_level(cairn_forest *forest, uint32_t *items, uint8_t *heights,
                          uint32_t *subtrees, size_t count, unsigned height) {
    size_t kept = 0;
    for (size_t first = 0, end = 0;; first = ++end) {
        while (end < count && heights[end] == height) {
            end++;
        }
        uint32_t size = (uint32_t)(end - first);
        uint32_t node = size || (height && subtrees[first]) ? new_node(forest, height, size) : 0;
        cairn_forest_slot *slots = node ? cairn_forest_slots(forest, node) : NULL;
        for (uint32_t at = 0; node && at <= size; at++) {
            uint32_t subtree = height ? subtrees[first + at] : 0;
            slots[at] = (cairn_forest_slot){at ? items[first + at - 1] : 0, subtree};
            forest->nodes.items[subtree].parent = node;
        }
        subtrees[kept] = node;
        if (end == count) {
            return kept;
        }
        items[kept] = items[end];
        heights[kept++] = heights[end];
    }
}

void cairn_forest_build(cairn_forest *forest, cairn_forest_tree *tree, uint32_t *items,
                        uint8_t *heights, size_t count) {
    uint32_t *subtrees = cairn_allocate(forest->allocator, count + 1, sizeof *subtrees);
    forest->failed |= !subtrees;
    tree->count = (uint32_t)count;
    for (unsigned height = 0; count && !forest->failed; height++) {
        count = build_level(forest, items, heights, subtrees, count, height);
        tree->root = *subtrees;
    }
    for (size_t i = 0; tree->is_flat && i < tree->count; i++) {
        cairn_forest_item_at(forest, items[i])->node = tree->root;
    }
    cairn_deallocate(forest->allocator, subtrees);
}

static void take_items(cairn_forest *forest, uint32_t node, cairn_number_list *items) {
    const cairn_forest_slot *slots = cairn_forest_slots(forest, node);
    for (uint32_t at = 0; at <= forest->nodes.items[node].count; at++) {
        if (at) {
            items->items[items->count++] = slots[at].item;
        }
        if (slots[at].subtree) {
            take_items(forest, slots[at].subtree, items);
        }
    }
    free_node(forest, node);
}

void cairn_forest_take_all(cairn_forest *forest, cairn_forest_tree *tree,
                           cairn_number_list *items) {
    forest->failed |= !CAIRN_RESERVE(forest->allocator, items, tree->count);
    if (tree->root && !forest->failed) {
        take_items(forest, tree->root, items);
        *tree = (cairn_forest_tree){0};
    }
}

/* ---- Editing. Each step returns the node that now stands where its `node` did. ---- */

/* The slot whose subtree the key would lie in. */
static uint32_t slot_for(const cairn_forest *forest, uint32_t node, cairn_bytes key) {
    const cairn_forest_slot *slots = cairn_forest_slots(forest, node);
    uint32_t low = 0;
    for (uint32_t high = forest->nodes.items[node].count; low < high;) {
        uint32_t middle = high - (high - low) / 2;
        cairn_bytes other = cairn_forest_key(cairn_forest_item_at(forest, slots[middle].item));
        if (cairn_bytes_compare(other, key) < 0) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

/* Keeps the keys below `key`, and moves the others to a subtree of their own. */
static uint32_t split(cairn_forest *forest, uint32_t node, cairn_bytes key, uint32_t *right) {
    *right = 0;
    if (!node) {
        return 0;
    }
    uint32_t at = slot_for(forest, node, key);
    uint32_t moved_count = forest->nodes.items[node].count - at;
    uint32_t right_below = 0;
    uint32_t left_below =
        split(forest, cairn_forest_slots(forest, node)[at].subtree, key, &right_below);
    uint32_t moved = new_node(forest, forest->nodes.items[node].height, moved_count);
    if (!moved) {
        return 0;
    }
    set_slot(forest, moved, 0, (cairn_forest_slot){0, right_below});
    for (uint32_t i = 1; i <= moved_count; i++) {
        set_slot(forest, moved, i, cairn_forest_slots(forest, node)[at + i]);
    }
    set_subtree(forest, node, at, left_below);
    *right = prune(forest, moved);
    return resize(forest, node, at) ? prune(forest, node) : 0;
}

/* Joins two subtrees of one height, all of whose keys are in order. */
static uint32_t join(cairn_forest *forest, uint32_t node, uint32_t right) {
    if (!node || !right) {
        return node ? node : right;
    }
    uint32_t count = forest->nodes.items[node].count;
    uint32_t moved_count = forest->nodes.items[right].count;
    set_subtree(forest, node, count,
                join(forest, cairn_forest_slots(forest, node)[count].subtree,
                     cairn_forest_slots(forest, right)->subtree));
    if (!resize(forest, node, count + moved_count)) {
        return 0;
    }
    for (uint32_t i = 1; i <= moved_count; i++) {
        set_slot(forest, node, count + i, cairn_forest_slots(forest, right)[i]);
    }
    free_node(forest, right);
    return node;
}

static uint32_t insert(cairn_forest *forest, uint32_t node, unsigned node_height, uint32_t item,
                       unsigned height) {
    node = node ? node : new_bare_node(forest, node_height, 0);
    if (!node) {
        return 0;
    }
    cairn_bytes key = cairn_forest_key(cairn_forest_item_at(forest, item));
    uint32_t at = slot_for(forest, node, key);
    uint32_t below = cairn_forest_slots(forest, node)[at].subtree;
    if (height < node_height) {
        set_subtree(forest, node, at, insert(forest, below, node_height - 1, item, height));
        return node;
    }
    uint32_t right = 0;
    uint32_t count = forest->nodes.items[node].count;
    set_subtree(forest, node, at, split(forest, below, key, &right));
    if (!resize(forest, node, count + 1)) {
        return 0;
    }
    cairn_forest_slot *after = cairn_forest_slots(forest, node) + at + 1;
    memmove(after + 1, after, (count - at) * sizeof *after);
    set_slot(forest, node, at + 1, (cairn_forest_slot){item, right});
    return node;
}

void cairn_forest_insert(cairn_forest *forest, cairn_forest_tree *tree, uint32_t item) {
    uint8_t height = 0;
    if (!tree->is_flat) {
        cairn_forest_measure(forest, &item, 1, &height);
    }
    unsigned top = tree->root ? forest->nodes.items[tree->root].height : height;
    while (top < height && !forest->failed) {
        tree->root = new_bare_node(forest, ++top, tree->root);
    }
    if (!forest->failed) {
        tree->root = insert(forest, tree->root, top, item, height);
        tree->count++;
    }
}

static void erase(cairn_forest *forest, uint32_t node, uint32_t item) {
    uint32_t count = forest->nodes.items[node].count;
    uint32_t at = 1;
    while (cairn_forest_slots(forest, node)[at].item != item) {
        at++;
    }
    cairn_forest_touch(forest, node);
    set_subtree(forest, node, at - 1,
                join(forest, cairn_forest_slots(forest, node)[at - 1].subtree,
                     cairn_forest_slots(forest, node)[at].subtree));
    cairn_forest_slot *gone = cairn_forest_slots(forest, node) + at;
    memmove(gone, gone + 1, (count - at) * sizeof *gone);
    (void)resize(forest, node, count - 1);
}

void cairn_forest_remove(cairn_forest *forest, cairn_forest_tree *tree, uint32_t item) {
    if (forest->failed) {
        return;
    }
    uint32_t node = cairn_forest_item_at(forest, item)->node;
    erase(forest, node, item);
    cairn_forest_item_at(forest, item)->node = 0;
    tree->count--;
    while (node != tree->root && !forest->failed) {
        uint32_t parent = forest->nodes.items[node].parent;
        if (prune(forest, node)) {
            break;
        }
        cairn_forest_slot *slot = cairn_forest_slots(forest, parent);
        while (slot->subtree != node) {
            slot++;
        }
        slot->subtree = 0;
        node = parent;
    }
    while (tree->root && forest->nodes.items[tree->root].count == 0 && !forest->failed) {
        uint32_t below = cairn_forest_slots(forest, tree->root)->subtree;
        free_node(forest, tree->root);
        forest->nodes.items[below].parent = 0;
        tree->root = below;
    }
}
