/* Builds a Merkle search tree from a stream of sorted entries, in memory that does not grow with
 * it.
 *
 * Each height is a level with one open node. An entry of the level's own height joins that node. A
 * higher one closes it, and passes to the queue of the level above, where it waits for the digest
 * of the node that follows it. A queue is drained only when it is long, so that each level closes
 * many nodes in a row and the writer hashes them side by side. */
#include "base/memory.h"
#include "ipld/mst.h"
#include "ipld/mst_encode.h"

enum {
    DRAIN_AT = 256
};

typedef struct subtree {
    bool exists;
    cairn_digest digest; /* Set when the writer is flushed. */
} subtree;

typedef struct queued_entry {
    uint16_t key_size;
    uint8_t height;
    subtree right;
    cairn_digest value;
} queued_entry;

typedef struct level {
    /* The open node. */
    cairn_buffer encoded_entries;
    size_t entry_count;
    subtree left;
    cairn_bytes previous_key;
    cairn_buffer kept_key; /* Holds `previous_key` once its source is gone. */

    /* The last entry's `right` is the open node of the level below. */
    CAIRN_ARRAY(queued_entry) queue;
    cairn_buffer queued_keys;
} level;

typedef struct builder {
    cairn_block_writer *writer;
    size_t level_count; /* Later levels are not initialised. */
    cairn_mst_entry window[CAIRN_MST_WINDOW];
    level levels[CAIRN_MST_MAX_HEIGHT + 1];
} builder;

/* ---- Nodes ---- */

static const cairn_digest *digest_of(const subtree *tree) {
    return tree->exists ? &tree->digest : NULL;
}

CAIRN_INLINE void append_entry(level *open, cairn_mst_entry entry, const subtree *right) {
    uint8_t *start =
        cairn_buffer_reserve(&open->encoded_entries, CAIRN_MST_ENTRY_ROOM + entry.key.size);
    if (!start) {
        return;
    }
    uint8_t *at =
        cairn_mst_put_entry(start, open->previous_key, entry.key, entry.value, digest_of(right));
    open->encoded_entries.size += (size_t)(at - start);
    open->entry_count++;
    open->previous_key = entry.key;
}

static void write_node(cairn_block_writer *writer, const level *open, cairn_digest *target) {
    const cairn_buffer *entries = &open->encoded_entries;
    uint8_t *start = cairn_buffer_reserve(&writer->pending, CAIRN_MST_NODE_ROOM + entries->size);
    if (!start) {
        cairn_block_writer_out_of_memory(writer);
        return;
    }
    uint8_t *at = cairn_mst_put_start(start, open->entry_count);
    if (entries->size) {
        memcpy(at, entries->data, entries->size);
    }
    at = cairn_mst_put_end(at + entries->size, digest_of(&open->left));
    writer->pending.size += (size_t)(at - start);
    cairn_block_writer_end(writer, target);
}

/* Hangs the open node, unless it is empty, in its place in the level above. */
static void close_node(cairn_block_writer *writer, level *open) {
    level *above = open + 1;
    size_t queued = above->queue.count;
    subtree *place = queued ? &above->queue.items[queued - 1].right : &above->left;
    place->exists = open->entry_count || open->left.exists;
    if (place->exists) {
        write_node(writer, open, &place->digest);
    }
    open->encoded_entries.size = 0;
    open->entry_count = 0;
    open->previous_key.size = 0;
}

/* ---- Levels ---- */

static void add_level(builder *tree) {
    cairn_buffer empty = {.allocator = tree->writer->pending.allocator};
    tree->levels[tree->level_count++] =
        (level){.encoded_entries = empty, .kept_key = empty, .queued_keys = empty};
}

static void free_level(const cairn_allocator *allocator, level *done) {
    cairn_buffer_free(&done->encoded_entries);
    cairn_buffer_free(&done->kept_key);
    cairn_buffer_free(&done->queued_keys);
    cairn_deallocate(allocator, done->queue.items);
}

/* The writer holds pointers into the queue, and must let go of them before it moves. */
static bool grow_queue(cairn_block_writer *writer, level *above) {
    if (above->queue.count) {
        (void)cairn_block_writer_flush(writer);
    }
    if (!CAIRN_RESERVE(&writer->pending.allocator, &above->queue, CAIRN_BLOCK_BATCH / 2)) {
        cairn_block_writer_out_of_memory(writer);
        return false;
    }
    return true;
}

static void pass_up(builder *tree, level *open, cairn_mst_entry entry, unsigned height) {
    level *above = open + 1;
    if (above == tree->levels + tree->level_count) {
        add_level(tree);
    }
    close_node(tree->writer, open);
    if (above->queue.count == above->queue.capacity && !grow_queue(tree->writer, above)) {
        return;
    }
    above->queue.items[above->queue.count++] = (queued_entry){
        .key_size = (uint16_t)entry.key.size, .height = (uint8_t)height, .value = *entry.value};
    cairn_buffer_append(&above->queued_keys, entry.key.data, entry.key.size);
}

/* Ends a run of entries, after which their keys may go. */
static void keep_previous_key(cairn_block_writer *writer, level *open) {
    if (open->previous_key.size && open->previous_key.data != open->kept_key.data) {
        open->kept_key.size = 0;
        cairn_buffer_append(&open->kept_key, open->previous_key.data, open->previous_key.size);
        open->previous_key = cairn_buffer_bytes(&open->kept_key);
    }
    if (open->kept_key.failed || open->encoded_entries.failed) {
        cairn_block_writer_out_of_memory(writer);
    }
}

/* Takes every entry from a level's queue, but for the last if `is_final` is false. */
static void drain(builder *tree, size_t height, bool is_final) {
    level *open = &tree->levels[height];
    if (open->queued_keys.failed) {
        cairn_block_writer_out_of_memory(tree->writer);
    }
    if (cairn_block_writer_flush(tree->writer) != CAIRN_OK) {
        return;
    }
    size_t count = open->queue.count - !is_final;
    const uint8_t *key = open->queued_keys.data;
    for (size_t i = 0; i < count; i++) {
        const queued_entry *queued = &open->queue.items[i];
        cairn_mst_entry entry = {{key, queued->key_size}, &queued->value};
        key += queued->key_size;
        if (queued->height == height) {
            append_entry(open, entry, &queued->right);
        } else {
            pass_up(tree, open, entry, queued->height);
            open->left = queued->right;
        }
    }
    keep_previous_key(tree->writer, open);
    if (!is_final) {
        open->queue.items[0] = open->queue.items[count];
        open->queue.count = 1;
        open->queued_keys.size = open->queue.items[0].key_size;
        memmove(open->queued_keys.data, key, open->queued_keys.size);
    }
}

/* ---- The stream ---- */

static void add_batch(builder *tree, const cairn_mst_entry *entries, size_t count) {
    static const subtree none = {0};
    cairn_block_writer *writer = tree->writer;
    cairn_bytes keys[CAIRN_BLOCK_BATCH];
    keys[0] = entries[0].key; /* There is one, which a compiler cannot always tell. */
    for (size_t i = 0; i < count; i++) {
        keys[i] = entries[i].key;
        if (keys[i].size > CAIRN_MST_MAX_KEY_SIZE) {
            writer->status = CAIRN_FAIL(writer->error, CAIRN_ERROR_LIMIT,
                                        "a tree key of %zu bytes is past the limit of %d",
                                        keys[i].size, CAIRN_MST_MAX_KEY_SIZE);
            return;
        }
    }
    cairn_digest digests[CAIRN_BLOCK_BATCH];
    cairn_sha256_batch(writer->kernel, keys, count, digests);
    for (size_t i = 0; i < count; i++) {
        unsigned height = cairn_mst_height(&digests[i]);
        if (height == 0) {
            append_entry(&tree->levels[0], entries[i], &none);
        } else {
            pass_up(tree, &tree->levels[0], entries[i], height);
        }
    }
}

static size_t at_most(size_t value, size_t limit) {
    return value < limit ? value : limit;
}

static void add_window(builder *tree, size_t count) {
    for (size_t i = 0; i < count && tree->writer->status == CAIRN_OK; i += CAIRN_BLOCK_BATCH) {
        add_batch(tree, tree->window + i, at_most(count - i, CAIRN_BLOCK_BATCH));
    }
    keep_previous_key(tree->writer, &tree->levels[0]);
    for (size_t height = 1; height < tree->level_count; height++) {
        if (tree->levels[height].queue.count >= DRAIN_AT) {
            drain(tree, height, false);
        }
    }
}

static void finish(builder *tree, cairn_digest *root) {
    for (size_t height = 1; height < tree->level_count; height++) {
        close_node(tree->writer, &tree->levels[height - 1]);
        drain(tree, height, true);
    }
    write_node(tree->writer, &tree->levels[tree->level_count - 1], root);
}

cairn_status cairn_mst_build(cairn_block_writer *writer, cairn_mst_source_fn *source, void *context,
                             size_t count, cairn_digest *root) {
    if (count == 0) {
        write_node(writer, &(level){0}, root);
        return cairn_block_writer_flush(writer);
    }
    const cairn_allocator *allocator = &writer->pending.allocator;
    builder *tree = cairn_allocate(allocator, 1, sizeof *tree);
    if (!tree) {
        cairn_block_writer_out_of_memory(writer);
        return writer->status;
    }
    tree->writer = writer;
    tree->level_count = 0;
    add_level(tree);
    for (size_t first = 0; first < count && writer->status == CAIRN_OK; first += CAIRN_MST_WINDOW) {
        size_t size = at_most(count - first, CAIRN_MST_WINDOW);
        source(context, first, size, tree->window);
        add_window(tree, size);
    }
    finish(tree, root);
    (void)cairn_block_writer_flush(writer);
    for (size_t height = 0; height < tree->level_count; height++) {
        free_level(allocator, &tree->levels[height]);
    }
    cairn_deallocate(allocator, tree);
    return writer->status;
}
