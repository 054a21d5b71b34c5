/* Hashing the keys and nodes of trees in memory. */
#include "ipld/forest.h"
#include "ipld/mst_encode.h"

enum {
    /* How many nodes ahead each stage of prefetching runs. A node leads to its slots, and they to
     * its items and subtrees, so each stage needs the one before it to have arrived. */
    AHEAD = 8,
    /* No more keys than the CPU can fetch at once, while it hashes the ones before them. */
    KEY_BATCH = 16
};

void cairn_forest_measure(const cairn_forest *forest, const uint32_t *items, size_t count,
                          uint8_t *heights) {
    for (size_t first = 0; first < count; first += KEY_BATCH) {
        cairn_bytes keys[KEY_BATCH];
        cairn_digest digests[KEY_BATCH];
        size_t size = cairn_smaller(count - first, KEY_BATCH);
        for (size_t i = 0; i < size; i++) {
            keys[i] = cairn_forest_key(cairn_forest_item_at(forest, items[first + i]));
            if (first + i + 2 * KEY_BATCH < count) {
                CAIRN_PREFETCH(
                    &cairn_forest_item_at(forest, items[first + i + 2 * KEY_BATCH])->key);
            }
        }
        cairn_sha256_batch(forest->kernel, keys, size, digests);
        for (size_t i = 0; i < size; i++) {
            heights[first + i] = (uint8_t)cairn_mst_height(&digests[i]);
        }
    }
}

CAIRN_INLINE void prefetch_ahead(const cairn_forest *forest, const uint32_t *nodes, size_t left,
                                 bool with_items) {
    if (left > 3 * AHEAD) {
        CAIRN_PREFETCH(&forest->nodes.items[nodes[3 * AHEAD]].first);
    }
    if (left > 2 * AHEAD) {
        CAIRN_PREFETCH(cairn_forest_slots(forest, nodes[2 * AHEAD]));
    }
    if (left <= AHEAD) {
        return;
    }
    const cairn_forest_slot *slots = cairn_forest_slots(forest, nodes[AHEAD]);
    for (uint32_t at = 0; at <= forest->nodes.items[nodes[AHEAD]].count; at++) {
        const cairn_forest_node *subtree = &forest->nodes.items[slots[at].subtree];
        CAIRN_PREFETCH(with_items ? (const void *)subtree : &subtree->is_stale);
        if (with_items) {
            const cairn_forest_item *item = cairn_forest_item_at(forest, slots[at].item);
            CAIRN_PREFETCH(item);
            CAIRN_PREFETCH(&item->key.id.bytes[sizeof(cairn_id) - 1]);
        }
    }
}

void cairn_forest_find_stale(cairn_forest *forest, const cairn_number_list *nodes,
                             cairn_number_list *below) {
    for (size_t i = 0; i < nodes->count; i++) {
        prefetch_ahead(forest, nodes->items + i, nodes->count - i, false);
        const cairn_forest_slot *slots = cairn_forest_slots(forest, nodes->items[i]);
        uint32_t count = forest->nodes.items[nodes->items[i]].count;
        if (!CAIRN_RESERVE(forest->allocator, below, count + 1)) {
            forest->failed = true;
            return;
        }
        for (uint32_t at = 0; at <= count; at++) {
            below->items[below->count] = slots[at].subtree;
            below->count += forest->nodes.items[slots[at].subtree].is_stale;
        }
    }
}

static const cairn_digest *digest_of(const cairn_forest *forest, uint32_t node) {
    return node ? &forest->nodes.items[node].digest : NULL;
}

CAIRN_INLINE void write_node(const cairn_forest *forest, uint32_t node, cairn_buffer *out) {
    const cairn_forest_slot *slots = cairn_forest_slots(forest, node);
    uint32_t count = forest->nodes.items[node].count;
    size_t room =
        CAIRN_MST_NODE_ROOM + (size_t)count * (CAIRN_MST_ENTRY_ROOM + sizeof(cairn_id) + 1);
    uint8_t *at = cairn_buffer_reserve(out, room);
    at = at ? cairn_mst_put_start(at, count) : NULL;
    cairn_bytes previous = {0};
    for (uint32_t i = 1; at && i <= count; i++) {
        cairn_forest_item *item = cairn_forest_item_at(forest, slots[i].item);
        cairn_bytes key = cairn_forest_key(item);
        if (item->has_long_key) {
            out->size = (size_t)(at - out->data);
            at = cairn_buffer_reserve(out, room + key.size);
        }
        if (item->node != node) {
            item->node = node;
        }
        at = at ? cairn_mst_put_entry(at, previous, key, &item->value,
                                      digest_of(forest, slots[i].subtree))
                : NULL;
        previous = key;
    }
    if (at) {
        out->size = (size_t)(cairn_mst_put_end(at, digest_of(forest, slots->subtree)) - out->data);
    }
}

void cairn_forest_write(const cairn_forest *forest, const uint32_t *nodes, size_t count,
                        cairn_block_writer *writer) {
    /* No byte that is written can alias a copy, so its fields stay in registers. */
    const cairn_forest *copy = &(cairn_forest){.items = forest->items,
                                               .item_stride = forest->item_stride,
                                               .nodes = forest->nodes,
                                               .slots = forest->slots};
    for (size_t i = 0; i < count && writer->status == CAIRN_OK; i++) {
        cairn_forest_node *node = &copy->nodes.items[nodes[i]];
        prefetch_ahead(copy, nodes + i, count - i, true);
        write_node(copy, nodes[i], &writer->pending);
        node->is_stale = false;
        cairn_block_writer_end_rewrite(writer, &node->digest);
    }
}
