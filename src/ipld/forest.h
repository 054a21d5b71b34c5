/* Merkle search trees in memory, which take edits and know which of their nodes to hash again.
 *
 * Failure is sticky. After one, the forest is fit only to be freed. */
#ifndef CAIRN_IPLD_FOREST_H
#define CAIRN_IPLD_FOREST_H

#include "base/memory.h"
#include "ipld/block_writer.h"

#include <stddef.h>

typedef struct cairn_long_key {
    cairn_id id; /* The caller's. */
    size_t size;
    uint8_t bytes[];
} cairn_long_key;

/* An entry of a tree. The caller keeps these at the front of its own records, which it numbers from
 * one. A key must not change while its item is in a tree. */
typedef struct cairn_forest_item {
    cairn_digest value;
    uint32_t node;  /* The node that holds it, while one does. */
    uint16_t flags; /* The caller's. */
    bool has_long_key;
    uint8_t mark; /* This and `id` are the key, unless it is a long one. */
    union {
        cairn_id id;
        cairn_long_key *long_key;
    } key;
} cairn_forest_item;

_Static_assert(offsetof(cairn_forest_item, key) == offsetof(cairn_forest_item, mark) + 1,
               "a short key must lie in one piece");

/* A node's first slot has no item, and leads to the keys before its first. */
typedef struct cairn_forest_slot {
    uint32_t item;
    uint32_t subtree;
} cairn_forest_slot;

typedef struct cairn_forest_node {
    cairn_digest digest;
    uint32_t first; /* Its slots. */
    uint32_t count; /* Its items: one less than its slots. */
    uint32_t parent;
    uint8_t height;
    bool is_stale; /* If so, so is its parent. */
} cairn_forest_node;

/* All zero is empty. A flat tree has all its items in one node, whatever their keys' heights: it is
 * just a sorted list, and is not hashed. */
typedef struct cairn_forest_tree {
    uint32_t root;
    uint32_t count;
    bool is_flat;
} cairn_forest_tree;

typedef CAIRN_ARRAY(uint32_t) cairn_number_list;

/* Start from the first four fields, and keep `items` right as the caller's records move. */
typedef struct cairn_forest {
    const cairn_allocator *allocator;
    const cairn_sha256_kernel *kernel;
    void *items;
    size_t item_stride;

    CAIRN_ARRAY(cairn_forest_node) nodes; /* Node zero is none. */
    CAIRN_ARRAY(cairn_forest_slot) slots;
    uint32_t free_node;
    uint32_t free_slots[44]; /* A list for each class of size. */
    bool failed;
} cairn_forest;

void cairn_forest_free(cairn_forest *forest);

static inline cairn_forest_item *cairn_forest_item_at(const cairn_forest *forest, uint32_t item) {
    return (cairn_forest_item *)((uint8_t *)forest->items + item * forest->item_stride);
}

static inline cairn_bytes cairn_forest_key(const cairn_forest_item *item) {
    return item->has_long_key
               ? cairn_bytes_at(item->key.long_key->bytes, item->key.long_key->size)
               : cairn_bytes_at((const uint8_t *)item + offsetof(cairn_forest_item, mark),
                                1 + sizeof(cairn_id));
}

static inline cairn_forest_slot *cairn_forest_slots(const cairn_forest *forest, uint32_t node) {
    return forest->slots.items + forest->nodes.items[node].first;
}

/* Finds the heights of the items' keys. It only reads the forest. */
void cairn_forest_measure(const cairn_forest *forest, const uint32_t *items, size_t count,
                          uint8_t *heights);

/* Fills an empty tree with at least one item. Their keys ascend, and their heights are all zero if
 * it is flat. It leaves both arrays in disorder. A tree that is not flat must be written next,
 * since its items learn their nodes only then, when they are in the cache anyway. */
void cairn_forest_build(cairn_forest *forest, cairn_forest_tree *tree, uint32_t *items,
                        uint8_t *heights, size_t count);

/* Empties a tree, and appends its items to `items` in key order. */
void cairn_forest_take_all(cairn_forest *forest, cairn_forest_tree *tree, cairn_number_list *items);

/* The key is not in the tree. */
void cairn_forest_insert(cairn_forest *forest, cairn_forest_tree *tree, uint32_t item);
void cairn_forest_remove(cairn_forest *forest, cairn_forest_tree *tree, uint32_t item);

/* Makes a node stale, as after a change to the value of one of its items. */
static inline void cairn_forest_touch(cairn_forest *forest, uint32_t node) {
    for (; node && !forest->nodes.items[node].is_stale; node = forest->nodes.items[node].parent) {
        forest->nodes.items[node].is_stale = true;
    }
}

/* Appends the stale nodes just below these to `below`. */
void cairn_forest_find_stale(cairn_forest *forest, const cairn_number_list *nodes,
                             cairn_number_list *below);

/* Writes stale nodes, none of which has a stale subtree. Threads may write different ones at once.
 */
void cairn_forest_write(const cairn_forest *forest, const uint32_t *nodes, size_t count,
                        cairn_block_writer *writer);

#endif
