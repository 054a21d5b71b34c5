/* Reads one node of a Merkle search tree, an entry at a time. */
#include "ipld/mst_node.h"

#include "ipld/mst_key.h"

enum {
    SHORT_LIMIT = 24, /* The numbers below it have heads of one byte. */
    LEAST_ENTRY_SIZE = 12 + CAIRN_CBOR_LINK_SIZE
};

static inline const cairn_digest *read_subtree(cairn_cursor *in) {
    return cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL) ? NULL : cairn_cbor_read_link(in);
}

/* `l` comes first among a node's keys but last among its bytes, so it is picked from the end. No
 * sound node with a null `l` ends in these bytes, and read_end refuses one that is not sound. */
static const cairn_digest *peek_left(cairn_bytes block) {
    static const char start[] = "\x61l" CAIRN_CBOR_LINK_PREFIX;
    size_t size = sizeof start - 1 + sizeof(cairn_digest);
    if (block.size < size || memcmp(block.data + block.size - size, start, sizeof start - 1) != 0) {
        return NULL;
    }
    return (const cairn_digest *)(block.data + block.size - sizeof(cairn_digest));
}

static void read_end(cairn_mst_node *node) {
    cairn_fields_require(&node->fields, "l");
    read_subtree(&node->in);
    cairn_fields_close(&node->fields);
    (void)cairn_cbor_finish(&node->in);
}

static inline cairn_status end_step(cairn_mst_node *node) {
    if (!cairn_mst_node_has_next(node)) {
        read_end(node);
    }
    if (CAIRN_UNLIKELY(node->height == 0 && node->subtree)) {
        cairn_cursor_fail(&node->in, CAIRN_ERROR_FORMAT, "a tree node of height 0 has a subtree");
    }
    if (CAIRN_UNLIKELY(node->in.status != CAIRN_OK)) {
        cairn_error_in_block(node->in.error, node->digest);
    }
    return node->in.status;
}

cairn_status cairn_mst_node_open(cairn_mst_node *node, const cairn_digest *digest,
                                 cairn_bytes block, unsigned height, cairn_error *error) {
    node->in = cairn_cursor_over(block, error);
    node->fields = cairn_fields_open(&node->in);
    cairn_fields_require(&node->fields, "e");
    node->entry_count = cairn_cbor_read_list(&node->in);
    node->entries_read = 0;
    node->digest = digest;
    node->height = height;
    node->subtree = peek_left(block);
    node->key_size = 0;
    return end_step(node);
}

cairn_status cairn_mst_node_refuse(const cairn_mst_node *node, const char *cause) {
    cairn_error_set(node->in.error, CAIRN_ERROR_FORMAT, "%s", cause);
    cairn_error_in_block(node->in.error, node->digest);
    return CAIRN_ERROR_FORMAT;
}

cairn_status cairn_mst_node_open_below(cairn_mst_node *node, const cairn_digest *digest,
                                       cairn_bytes block, unsigned height, cairn_error *error) {
    CAIRN_TRY(cairn_mst_node_open(node, digest, block, height, error));
    if (node->entry_count == 0 && !node->subtree) {
        return cairn_mst_node_refuse(node, "a tree has an empty subtree");
    }
    return CAIRN_OK;
}

/* Why a key cannot follow the one before it, or NULL if it can. */
static inline const char *key_fault(const cairn_mst_node *node, uint64_t shared, cairn_bytes rest) {
    if (shared > node->key_size) {
        return "a tree key shares more bytes than the key before it has";
    }
    if (rest.size == 0) {
        return node->entries_read ? "tree keys are out of order" : NULL;
    }
    if (shared == node->key_size || rest.data[0] > node->key[shared]) {
        return NULL;
    }
    return rest.data[0] == node->key[shared] ? "a tree key shares fewer bytes than it could"
                                             : "tree keys are out of order";
}

/* Takes an entry whose two heads are one byte each, as nearly all are, with one check of bounds.
 * It leaves any other, and any fault, to read_entry. */
static inline bool accept_short_entry(cairn_mst_node *node) {
    static const char value_start[] = "\x61v" CAIRN_CBOR_LINK_PREFIX;
    const uint8_t *at = node->in.at;
    size_t left = (size_t)(node->in.end - at);
    if (left < LEAST_ENTRY_SIZE || memcmp(at, "\xa4\x61k", 3) != 0) {
        return false;
    }
    cairn_bytes rest = {at + 4, (size_t)(at[3] ^ CAIRN_CBOR_BYTES)};
    if (rest.size >= SHORT_LIMIT) {
        return false;
    }
    at = rest.data + rest.size;
    size_t shared = at[2];
    bool has_subtree = at[5] != CAIRN_CBOR_NULL;
    size_t subtree_size = has_subtree ? CAIRN_CBOR_LINK_SIZE : 1;
    if (left < LEAST_ENTRY_SIZE - 1 + rest.size + subtree_size || shared >= SHORT_LIMIT ||
        memcmp(at, "\x61p", 2) != 0 || memcmp(at + 3, "\x61t", 2) != 0 ||
        (has_subtree && memcmp(at + 5, CAIRN_CBOR_LINK_PREFIX, CAIRN_CBOR_LINK_PREFIX_SIZE) != 0)) {
        return false;
    }
    at += 5 + subtree_size;
    if (memcmp(at, value_start, sizeof value_start - 1) != 0 || key_fault(node, shared, rest)) {
        return false;
    }
    node->subtree = has_subtree ? (const cairn_digest *)at - 1 : NULL;
    node->value = (const cairn_digest *)(at + sizeof value_start - 1);
    node->in.at = (const uint8_t *)(node->value + 1);
    memcpy(node->key + shared, rest.data, SHORT_LIMIT);
    node->key_size = shared + rest.size;
    return true;
}

static void set_key(cairn_mst_node *node, uint64_t shared, cairn_bytes rest) {
    const char *fault = key_fault(node, shared, rest);
    if (CAIRN_UNLIKELY(fault)) {
        cairn_cursor_fail(&node->in, CAIRN_ERROR_FORMAT, "%s", fault);
    } else if (CAIRN_UNLIKELY(rest.size > CAIRN_MST_MAX_KEY_SIZE - shared)) {
        cairn_cursor_fail(&node->in, CAIRN_ERROR_LIMIT,
                          "a tree key of %zu bytes is past the limit of %d",
                          (size_t)shared + rest.size, CAIRN_MST_MAX_KEY_SIZE);
    } else {
        memcpy(node->key + shared, rest.data, rest.size);
        node->key_size = (size_t)shared + rest.size;
    }
}

CAIRN_NOINLINE static void read_entry(cairn_mst_node *node) {
    cairn_cursor *in = &node->in;
    cairn_fields fields = cairn_fields_open(in);
    cairn_fields_require(&fields, "k");
    cairn_bytes rest = cairn_cbor_read_bytes(in);
    cairn_fields_require(&fields, "p");
    uint64_t shared = cairn_cbor_read_unsigned(in);
    cairn_fields_require(&fields, "t");
    node->subtree = read_subtree(in);
    cairn_fields_require(&fields, "v");
    node->value = cairn_cbor_read_link(in);
    cairn_fields_close(&fields);
    set_key(node, shared, rest);
}

cairn_status cairn_mst_node_next(cairn_mst_node *node) {
    if (!accept_short_entry(node)) {
        read_entry(node);
    }
    node->entries_read++;
    return end_step(node);
}

/* Not inlined, so that its node is off the stack before a walk calls a visitor. */
CAIRN_NOINLINE cairn_status cairn_mst_top_height(const cairn_sha256_kernel *kernel,
                                                 const cairn_digest *digest, cairn_bytes block,
                                                 unsigned *height, cairn_error *error) {
    *height = 0;
    cairn_mst_node node;
    CAIRN_TRY(cairn_mst_node_open(&node, digest, block, CAIRN_MST_MAX_HEIGHT, error));
    if (cairn_mst_node_has_next(&node)) {
        CAIRN_TRY(cairn_mst_node_next(&node));
        cairn_digest key_digest = cairn_sha256(kernel, cairn_mst_node_key(&node));
        *height = cairn_mst_height(&key_digest);
    } else if (node.subtree) {
        return cairn_mst_node_refuse(&node, "the top node of a tree has no entries");
    }
    return CAIRN_OK;
}

cairn_status cairn_mst_check_height(const cairn_digest *key_digest, const cairn_digest *node,
                                    unsigned height, cairn_error *error) {
    if (CAIRN_LIKELY(cairn_mst_height(key_digest) == height)) {
        return CAIRN_OK;
    }
    cairn_error_set(error, CAIRN_ERROR_FORMAT, "a tree key of height %u is in a node of height %u",
                    cairn_mst_height(key_digest), height);
    cairn_error_in_block(error, node);
    return CAIRN_ERROR_FORMAT;
}
