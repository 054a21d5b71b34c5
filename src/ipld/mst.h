/* The Merkle search tree of the AT Protocol: a map from byte strings to DAG-CBOR blocks whose shape
 * depends only on its keys. */
#ifndef CAIRN_IPLD_MST_H
#define CAIRN_IPLD_MST_H

#include "ipld/block_reader.h"
#include "ipld/block_writer.h"

enum {
    CAIRN_MST_MAX_KEY_SIZE = CAIRN_MAX_NAME_SIZE + 17
};

typedef struct cairn_mst_entry {
    cairn_bytes key;
    const cairn_digest *value;
} cairn_mst_entry;

/* Fills `entries` with those numbered from `first`. Their keys and values stay valid until the next
 * call. The builder asks for each once, in order, at most CAIRN_MST_WINDOW at a time. */
typedef void cairn_mst_source_fn(void *context, size_t first, size_t count,
                                 cairn_mst_entry *entries);
enum {
    CAIRN_MST_WINDOW = 256
};

/* Writes the tree of `count` entries, whose keys ascend in byte order, and flushes the writer. */
cairn_status cairn_mst_build(cairn_block_writer *writer, cairn_mst_source_fn *source, void *context,
                             size_t count, cairn_digest *root);

/* A key lasts for the call; a value points into a fetched block. */
typedef cairn_status cairn_mst_visit_fn(void *context, cairn_mst_entry entry);

/* Visits every entry in key order, fetching nodes depth first. It fails unless the tree is exactly
 * what cairn_mst_build makes of those entries, though it may have visited some by then. The visitor
 * may start another walk. */
cairn_status cairn_mst_walk(cairn_block_reader *reader, const cairn_allocator *allocator,
                            const cairn_digest *root, cairn_mst_visit_fn *visit, void *context,
                            cairn_error *error);

/* Sets `*value` to the key's value, or to NULL. */
cairn_status cairn_mst_find(cairn_block_reader *reader, const cairn_digest *root, cairn_bytes key,
                            const cairn_digest **value, cairn_error *error);

/* `before` or `after` is NULL where that tree lacks the key. */
typedef cairn_status cairn_mst_difference_fn(void *context, cairn_bytes key,
                                             const cairn_digest *before, const cairn_digest *after);

/* Visits the keys whose values differ, in key order, and fetches no subtree that both trees have in
 * the same place. It checks the nodes that it fetches, but the heights only of the keys it visits.
 */
cairn_status cairn_mst_diff(cairn_block_reader *reader, const cairn_allocator *allocator,
                            const cairn_digest *before, const cairn_digest *after,
                            cairn_mst_difference_fn *visit, void *context, cairn_error *error);

#endif
