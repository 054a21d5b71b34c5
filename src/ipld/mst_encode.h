/* The pieces of a Merkle search tree's node, put into room that the caller has reserved. */
#ifndef CAIRN_IPLD_MST_ENCODE_H
#define CAIRN_IPLD_MST_ENCODE_H

#include "ipld/cbor.h"
#include "ipld/mst_key.h"

/* The most that a node takes besides its entries, and an entry besides its key. */
enum {
    CAIRN_MST_NODE_ROOM = 64,
    CAIRN_MST_ENTRY_ROOM = 128
};

static inline uint8_t *cairn_mst_put_name(uint8_t *at, char name) {
    at[0] = CAIRN_CBOR_TEXT | 1;
    at[1] = (uint8_t)name;
    return at + 2;
}

static inline uint8_t *cairn_mst_put_subtree(uint8_t *at, char name, const cairn_digest *subtree) {
    at = cairn_mst_put_name(at, name);
    if (subtree) {
        return cairn_cbor_put_link(at, subtree);
    }
    *at = CAIRN_CBOR_NULL;
    return at + 1;
}

static inline uint8_t *cairn_mst_put_start(uint8_t *at, size_t entry_count) {
    *at = CAIRN_CBOR_MAP | 2;
    return cairn_cbor_put_head(cairn_mst_put_name(at + 1, 'e'), CAIRN_CBOR_LIST, entry_count);
}

/* `previous` is the key before it in the node, and `right` the subtree after it or NULL. */
CAIRN_INLINE uint8_t *cairn_mst_put_entry(uint8_t *at, cairn_bytes previous, cairn_bytes key,
                                          const cairn_digest *value, const cairn_digest *right) {
    size_t shared = cairn_mst_shared_size(previous, key);
    size_t rest = key.size - shared;
    *at = CAIRN_CBOR_MAP | 4;
    at = cairn_cbor_put_head(cairn_mst_put_name(at + 1, 'k'), CAIRN_CBOR_BYTES, rest);
    if (rest == 1) {
        *at = key.data[shared];
    } else if (rest) {
        memcpy(at, key.data + shared, rest);
    }
    at = cairn_cbor_put_head(cairn_mst_put_name(at + rest, 'p'), CAIRN_CBOR_UNSIGNED, shared);
    return cairn_mst_put_subtree(cairn_mst_put_subtree(at, 't', right), 'v', value);
}

static inline uint8_t *cairn_mst_put_end(uint8_t *at, const cairn_digest *left) {
    return cairn_mst_put_subtree(at, 'l', left);
}

#endif
