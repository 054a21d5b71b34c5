/* Looks up one key in a Merkle search tree. */
#include "ipld/mst_node.h"

/* Sets the key's value if the node has it, and otherwise the subtree in which it would be. */
static cairn_status search_node(cairn_mst_node *node, cairn_bytes key, const cairn_digest **value,
                                const cairn_digest **subtree) {
    *subtree = node->subtree;
    while (cairn_mst_node_has_next(node)) {
        CAIRN_TRY(cairn_mst_node_next(node));
        int order = cairn_bytes_compare(cairn_mst_node_key(node), key);
        if (order < 0) {
            *subtree = node->subtree;
        } else if (order == 0) {
            *value = node->value;
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_mst_find(cairn_block_reader *reader, const cairn_digest *root, cairn_bytes key,
                            const cairn_digest **value, cairn_error *error) {
    *value = NULL;
    cairn_bytes block;
    unsigned height;
    CAIRN_TRY(cairn_block_fetch(reader, root, &block, error));
    CAIRN_TRY(cairn_mst_top_height(reader->kernel, root, block, &height, error));
    cairn_mst_node node;
    CAIRN_TRY(cairn_mst_node_open(&node, root, block, height, error));
    for (;;) {
        const cairn_digest *subtree;
        CAIRN_TRY(search_node(&node, key, value, &subtree));
        if (*value) {
            cairn_digest key_digest = cairn_sha256(reader->kernel, key);
            return cairn_mst_check_height(&key_digest, node.digest, node.height, error);
        }
        if (!subtree) {
            return CAIRN_OK;
        }
        CAIRN_TRY(cairn_block_fetch(reader, subtree, &block, error));
        CAIRN_TRY(cairn_mst_node_open_below(&node, subtree, block, node.height - 1, error));
    }
}
