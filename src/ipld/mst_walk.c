/* Visits every entry of a Merkle search tree while checking its whole shape. */
#include "base/memory.h"
#include "ipld/mst_cursor.h"

/* On the heap, since a visitor may start another walk for each level of a deep hierarchy. */
typedef struct walk {
    cairn_mst_cursor cursor;
    cairn_block_reader *reader;
    cairn_error *error;

    /* Keys whose heights are yet to be checked. */
    size_t count;
    size_t bytes_used;
    cairn_bytes keys[CAIRN_BLOCK_BATCH];
    const cairn_digest *nodes[CAIRN_BLOCK_BATCH];
    uint8_t heights[CAIRN_BLOCK_BATCH];
    cairn_digest digests[CAIRN_BLOCK_BATCH];
    uint8_t bytes[CAIRN_MST_MAX_KEY_SIZE];
} walk;

static cairn_status check_heights(walk *state) {
    cairn_sha256_batch(state->reader->kernel, state->keys, state->count, state->digests);
    for (size_t i = 0; i < state->count; i++) {
        CAIRN_TRY(cairn_mst_check_height(&state->digests[i], state->nodes[i], state->heights[i],
                                         state->error));
    }
    state->count = 0;
    state->bytes_used = 0;
    return CAIRN_OK;
}

static cairn_status queue_height_check(walk *state, const cairn_mst_node *node) {
    if (state->count == CAIRN_BLOCK_BATCH ||
        node->key_size > sizeof state->bytes - state->bytes_used) {
        CAIRN_TRY(check_heights(state));
    }
    uint8_t *copy = state->bytes + state->bytes_used;
    memcpy(copy, node->key, node->key_size);
    state->bytes_used += node->key_size;
    state->keys[state->count] = cairn_bytes_at(copy, node->key_size);
    state->nodes[state->count] = node->digest;
    state->heights[state->count++] = (uint8_t)node->height;
    return CAIRN_OK;
}

static cairn_status visit_all(walk *state, cairn_mst_visit_fn *visit, void *context) {
    cairn_mst_cursor *cursor = &state->cursor;
    while (cursor->node) {
        if (cursor->subtree) {
            cairn_bytes block;
            CAIRN_TRY(cairn_block_fetch(state->reader, cursor->subtree, &block, state->error));
            CAIRN_TRY(cairn_mst_cursor_enter(cursor, block));
            continue;
        }
        const cairn_mst_node *node = cursor->node;
        CAIRN_TRY(queue_height_check(state, node));
        CAIRN_TRY(visit(context, (cairn_mst_entry){cairn_mst_node_key(node), node->value}));
        CAIRN_TRY(cairn_mst_cursor_advance(cursor));
    }
    return check_heights(state);
}

cairn_status cairn_mst_walk(cairn_block_reader *reader, const cairn_allocator *allocator,
                            const cairn_digest *root, cairn_mst_visit_fn *visit, void *context,
                            cairn_error *error) {
    walk *state = cairn_allocate(allocator, 1, sizeof *state);
    if (!state) {
        return CAIRN_FAIL_MEMORY(error);
    }
    state->reader = reader;
    state->error = error;
    state->count = 0;
    state->bytes_used = 0;
    cairn_status status = cairn_mst_cursor_open(&state->cursor, reader, allocator, root, error);
    if (status == CAIRN_OK) {
        status = visit_all(state, visit, context);
    }
    cairn_mst_cursor_close(&state->cursor, allocator);
    cairn_deallocate(allocator, state);
    return status;
}
