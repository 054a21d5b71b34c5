/* Editing an encoded `children`, a list or a tree, at the cost of the nodes on the way. */
#ifndef CAIRN_HISTORY_STATE_TREE_H
#define CAIRN_HISTORY_STATE_TREE_H

#include "history/state/space.h"

/* A subtree: empty, stored, or opened. */
typedef struct cairn_tree_link {
    const cairn_digest *digest;
    struct cairn_tree_node *node;
} cairn_tree_link;

typedef struct cairn_tree {
    cairn_space *space;
    cairn_arena *arena;
    cairn_tree_link top;
    unsigned height;
    bool is_list; /* Then the top node has every entry, whatever its height. */
    bool has_shrunk;
} cairn_tree;

/* `encoded` has been walked before, and may be empty. NULL on failure, which the others accept. */
cairn_tree *cairn_tree_open(cairn_space *space, cairn_arena *arena, cairn_bytes encoded);

/* NULL if there is no such key. */
const cairn_digest *cairn_tree_find(cairn_tree *tree, cairn_bytes key);

enum {
    CAIRN_MAX_FORESEEN = 32
};

typedef struct cairn_tree_search {
    cairn_tree *tree; /* May be NULL. */
    cairn_bytes key;
} cairn_tree_search;

/* Opens the nodes on the way to up to CAIRN_MAX_FORESEEN keys, and prefetches their values' blocks.
 * In a large tree each step of a search misses the cache, and side by side those misses overlap. */
void cairn_trees_foresee(cairn_space *space, const cairn_tree_search *searches, size_t count);

/* It copies the key. The value is read only when the tree is written. */
void cairn_tree_put(cairn_tree *tree, cairn_bytes key, const cairn_digest *value);
void cairn_tree_remove(cairn_tree *tree, cairn_bytes key);

/* Writes the nodes that have changed, and replaces the contents of `out` with the new `children`.
 */
void cairn_tree_write(cairn_tree *tree, cairn_block_writer *writer, cairn_buffer *out);

#endif
