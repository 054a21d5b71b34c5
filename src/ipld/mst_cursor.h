/* Moves through a Merkle search tree in key order, entering or passing over each subtree.
 *
 * The keys that it stops at must ascend, and every subtree must lead to a key. So no node can be
 * entered twice without an error, and the work is linear in the blocks that there are. */
#ifndef CAIRN_IPLD_MST_CURSOR_H
#define CAIRN_IPLD_MST_CURSOR_H

#include "ipld/mst_node.h"

/* It stands at a subtree, at the entry that `node` read last, or at the end. */
typedef struct cairn_mst_cursor {
    cairn_mst_node *node;           /* NULL at the end. */
    const cairn_digest *subtree;    /* NULL at an entry and at the end. */
    const cairn_mst_node *previous; /* The node that holds the last key that it stopped at. */
    cairn_mst_node *path;           /* One node for each height. */
    cairn_mst_node *top;
    cairn_digest root;
} cairn_mst_cursor;

/* Stands at the first thing in the top node. Close the cursor even if this fails. */
cairn_status cairn_mst_cursor_open(cairn_mst_cursor *cursor, cairn_block_reader *reader,
                                   const cairn_allocator *allocator, const cairn_digest *root,
                                   cairn_error *error);
void cairn_mst_cursor_close(cairn_mst_cursor *cursor, const cairn_allocator *allocator);

/* Moves to the first thing in the subtree that it stands at, whose top node is `block`. */
cairn_status cairn_mst_cursor_enter(cairn_mst_cursor *cursor, cairn_bytes block);

/* Moves past the entry or the whole subtree that it stands at. */
cairn_status cairn_mst_cursor_advance(cairn_mst_cursor *cursor);

#endif
