/* Merges two Merkle search trees in key order, passing over the subtrees that they share. */
#include "ipld/mst_cursor.h"

typedef struct tree_diff {
    cairn_mst_cursor before;
    cairn_mst_cursor after;
    cairn_block_reader *reader;
    cairn_mst_difference_fn *visit;
    void *context;
    cairn_error *error;
} tree_diff;

static bool digests_equal(const cairn_digest *a, const cairn_digest *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static cairn_status advance_both(tree_diff *diff) {
    CAIRN_TRY(cairn_mst_cursor_advance(&diff->before));
    return cairn_mst_cursor_advance(&diff->after);
}

static cairn_status enter(const tree_diff *diff, cairn_mst_cursor *cursor) {
    cairn_bytes block;
    CAIRN_TRY(cairn_block_fetch(diff->reader, cursor->subtree, &block, diff->error));
    return cairn_mst_cursor_enter(cursor, block);
}

/* Only the higher subtree is entered, since the lower may yet turn up inside it. */
static cairn_status compare_subtrees(tree_diff *diff) {
    unsigned before = diff->before.node->height;
    unsigned after = diff->after.node->height;
    if (before != after) {
        return enter(diff, before > after ? &diff->before : &diff->after);
    }
    const cairn_digest *digests[] = {diff->before.subtree, diff->after.subtree};
    if (digests_equal(digests[0], digests[1])) {
        return advance_both(diff);
    }
    cairn_bytes blocks[2];
    CAIRN_TRY(cairn_block_fetch_batch(diff->reader, digests, 2, blocks, diff->error));
    CAIRN_TRY(cairn_mst_cursor_enter(&diff->before, blocks[0]));
    return cairn_mst_cursor_enter(&diff->after, blocks[1]);
}

/* Each node is at the same key, or NULL. */
static cairn_status report(const tree_diff *diff, cairn_bytes key, const cairn_mst_node *before,
                           const cairn_mst_node *after) {
    cairn_digest digest = cairn_sha256(diff->reader->kernel, key);
    if (before) {
        CAIRN_TRY(cairn_mst_check_height(&digest, before->digest, before->height, diff->error));
    }
    if (after) {
        CAIRN_TRY(cairn_mst_check_height(&digest, after->digest, after->height, diff->error));
    }
    return diff->visit(diff->context, key, before ? before->value : NULL,
                       after ? after->value : NULL);
}

static cairn_status compare_entries(tree_diff *diff) {
    const cairn_mst_node *before = diff->before.node;
    const cairn_mst_node *after = diff->after.node;
    int order = before ? -1 : 1;
    if (before && after) {
        order = cairn_bytes_compare(cairn_mst_node_key(before), cairn_mst_node_key(after));
    }
    if (order < 0) {
        CAIRN_TRY(report(diff, cairn_mst_node_key(before), before, NULL));
        return cairn_mst_cursor_advance(&diff->before);
    }
    if (order > 0) {
        CAIRN_TRY(report(diff, cairn_mst_node_key(after), NULL, after));
        return cairn_mst_cursor_advance(&diff->after);
    }
    if (!digests_equal(before->value, after->value)) {
        CAIRN_TRY(report(diff, cairn_mst_node_key(before), before, after));
    }
    return advance_both(diff);
}

static cairn_status step(tree_diff *diff) {
    bool before_at_subtree = diff->before.node && diff->before.subtree;
    bool after_at_subtree = diff->after.node && diff->after.subtree;
    if (before_at_subtree && after_at_subtree) {
        return compare_subtrees(diff);
    }
    if (before_at_subtree || after_at_subtree) {
        return enter(diff, before_at_subtree ? &diff->before : &diff->after);
    }
    return compare_entries(diff);
}

static cairn_status merge(tree_diff *diff, const cairn_allocator *allocator,
                          const cairn_digest *before, const cairn_digest *after) {
    CAIRN_TRY(cairn_mst_cursor_open(&diff->before, diff->reader, allocator, before, diff->error));
    CAIRN_TRY(cairn_mst_cursor_open(&diff->after, diff->reader, allocator, after, diff->error));
    while (diff->before.node || diff->after.node) {
        CAIRN_TRY(step(diff));
    }
    return CAIRN_OK;
}

cairn_status cairn_mst_diff(cairn_block_reader *reader, const cairn_allocator *allocator,
                            const cairn_digest *before, const cairn_digest *after,
                            cairn_mst_difference_fn *visit, void *context, cairn_error *error) {
    if (digests_equal(before, after)) {
        return CAIRN_OK;
    }
    tree_diff diff = {.reader = reader, .visit = visit, .context = context, .error = error};
    cairn_status status = merge(&diff, allocator, before, after);
    cairn_mst_cursor_close(&diff.before, allocator);
    cairn_mst_cursor_close(&diff.after, allocator);
    return status;
}
