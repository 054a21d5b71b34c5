/* Moves through a Merkle search tree in key order, entering or passing over each subtree. */
#include "ipld/mst_cursor.h"

#include "base/memory.h"

static cairn_status move_to_next_entry(cairn_mst_cursor *cursor) {
    cursor->subtree = NULL;
    cairn_mst_node *node = cursor->node;
    for (; !cairn_mst_node_has_next(node); node++) {
        if (node == cursor->top) {
            cursor->node = NULL;
            return CAIRN_OK;
        }
    }
    cursor->node = node;
    CAIRN_TRY(cairn_mst_node_next(node));

    /* A node checks the order of its own keys. Any other still holds the previous key: it is above
     * this one, or below it with no subtree entered since. */
    const cairn_mst_node *previous = cursor->previous;
    cursor->previous = node;
    if (previous && previous != node &&
        cairn_bytes_compare(cairn_mst_node_key(previous), cairn_mst_node_key(node)) >= 0) {
        return cairn_mst_node_refuse(node, "tree keys are out of order");
    }
    return CAIRN_OK;
}

/* From the start of a node, or from one of its entries. */
static cairn_status move_on(cairn_mst_cursor *cursor) {
    cursor->subtree = cursor->node->subtree;
    return cursor->subtree ? CAIRN_OK : move_to_next_entry(cursor);
}

cairn_status cairn_mst_cursor_open(cairn_mst_cursor *cursor, cairn_block_reader *reader,
                                   const cairn_allocator *allocator, const cairn_digest *root,
                                   cairn_error *error) {
    *cursor = (cairn_mst_cursor){.root = *root};
    cairn_bytes block;
    unsigned height;
    CAIRN_TRY(cairn_block_fetch(reader, root, &block, error));
    CAIRN_TRY(cairn_mst_top_height(reader->kernel, root, block, &height, error));
    cursor->path = cairn_allocate(allocator, (size_t)height + 1, sizeof *cursor->path);
    if (!cursor->path) {
        return CAIRN_FAIL_MEMORY(error);
    }
    cursor->top = &cursor->path[height];
    cursor->node = cursor->top;
    CAIRN_TRY(cairn_mst_node_open(cursor->top, &cursor->root, block, height, error));
    return move_on(cursor);
}

void cairn_mst_cursor_close(cairn_mst_cursor *cursor, const cairn_allocator *allocator) {
    cairn_deallocate(allocator, cursor->path);
}

cairn_status cairn_mst_cursor_enter(cairn_mst_cursor *cursor, cairn_bytes block) {
    const cairn_mst_node *parent = cursor->node--;
    CAIRN_TRY(cairn_mst_node_open_below(cursor->node, cursor->subtree, block, parent->height - 1,
                                        parent->in.error));
    return move_on(cursor);
}

cairn_status cairn_mst_cursor_advance(cairn_mst_cursor *cursor) {
    return cursor->subtree ? move_to_next_entry(cursor) : move_on(cursor);
}
