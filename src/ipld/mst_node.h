/* Reads one node of a Merkle search tree, an entry at a time. */
#ifndef CAIRN_IPLD_MST_NODE_H
#define CAIRN_IPLD_MST_NODE_H

#include "ipld/cbor.h"
#include "ipld/mst.h"

typedef struct cairn_mst_node {
    cairn_cursor in;
    cairn_fields fields;
    const cairn_digest *digest;
    unsigned height;
    size_t entry_count;
    size_t entries_read;
    const cairn_digest *value;   /* Of the entry that was read last. */
    const cairn_digest *subtree; /* What follows that entry, or precedes the first. May be NULL. */
    size_t key_size;
    uint8_t key[CAIRN_MST_MAX_KEY_SIZE];
} cairn_mst_node;

/* A tree's height is that of the first key in its top node. It bounds every descent. */
cairn_status cairn_mst_top_height(const cairn_sha256_kernel *kernel, const cairn_digest *digest,
                                  cairn_bytes block, unsigned *height, cairn_error *error);

/* `digest` and `block` must outlive the node. Errors name the block. */
cairn_status cairn_mst_node_open(cairn_mst_node *node, const cairn_digest *digest,
                                 cairn_bytes block, unsigned height, cairn_error *error);

/* The same for a node below the top, which must lead to a key. */
cairn_status cairn_mst_node_open_below(cairn_mst_node *node, const cairn_digest *digest,
                                       cairn_bytes block, unsigned height, cairn_error *error);

static inline bool cairn_mst_node_has_next(const cairn_mst_node *node) {
    return node->entries_read < node->entry_count;
}

/* Reads an entry, and after the last one the rest of the node. The keys of a node must ascend. */
cairn_status cairn_mst_node_next(cairn_mst_node *node);

static inline cairn_bytes cairn_mst_node_key(const cairn_mst_node *node) {
    return cairn_bytes_at(node->key, node->key_size);
}

/* Fails with CAIRN_ERROR_FORMAT, and names the node's block before the cause. */
CAIRN_COLD cairn_status cairn_mst_node_refuse(const cairn_mst_node *node, const char *cause);

/* Refuses a key with the digest `key_digest`, unless it belongs at the height of its node. */
cairn_status cairn_mst_check_height(const cairn_digest *key_digest, const cairn_digest *node,
                                    unsigned height, cairn_error *error);

#endif
