/* Putting the blocks of docs/format.md together from their encoded pieces. */
#include "snapshot/compose.h"

#include "base/memory.h"
#include "base/sort.h"
#include "ipld/sequence.h"

typedef struct child_source {
    cairn_child_fn *child;
    void *context;
    cairn_buffer keys;
} child_source;

static void fill_children(void *context, size_t first, size_t count, cairn_mst_entry *entries) {
    child_source *source = context;
    source->keys.size = 0;
    for (size_t i = 0; i < count; i++) {
        size_t start = source->keys.size;
        entries[i].value = source->child(source->context, first + i, &source->keys);
        entries[i].key.size = source->keys.size - start;
    }
    /* The keys may have moved while they grew. After a failure any will do: it is reported later.
     */
    const uint8_t *key = source->keys.data;
    for (size_t i = 0; i < count; i++) {
        if (source->keys.failed) {
            entries[i].key = cairn_bytes_at(entries[i].value, sizeof(cairn_digest));
        } else {
            entries[i].key.data = key;
            key += entries[i].key.size;
        }
    }
}

static void list_children(child_source *source, size_t count, cairn_buffer *out) {
    cairn_mst_entry entries[CAIRN_MAX_INLINE];
    fill_children(source, 0, count, entries);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    for (size_t i = 0; i < count; i++) {
        cairn_child_entry_write(out, entries[i].key, entries[i].value);
    }
}

cairn_status cairn_children_compose(cairn_block_writer *writer, cairn_child_fn *child,
                                    void *context, size_t count, cairn_buffer *out) {
    out->size = 0;
    if (count == 0) {
        return CAIRN_OK;
    }
    child_source source = {child, context, {.allocator = out->allocator}};
    cairn_status status = CAIRN_OK;
    if (count <= CAIRN_MAX_INLINE) {
        list_children(&source, count, out);
    } else {
        cairn_digest tree = {{0}};
        status = cairn_mst_build(writer, fill_children, &source, count, &tree);
        cairn_cbor_write_link(out, &tree);
    }
    bool failed = source.keys.failed || out->failed;
    cairn_buffer_free(&source.keys);
    return failed ? CAIRN_FAIL_MEMORY(writer->error) : status;
}

cairn_status cairn_order_compose(cairn_block_writer *writer, const cairn_id *ids, size_t count,
                                 cairn_buffer *out) {
    out->size = 0;
    if (count > CAIRN_MAX_INLINE) {
        cairn_digest chunks;
        CAIRN_TRY(cairn_sequence_build(writer, ids, count, &chunks));
        cairn_cbor_write_link(out, &chunks);
    } else if (count) {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
        for (size_t i = 0; i < count; i++) {
            cairn_cbor_write_id(out, &ids[i]);
        }
    }
    return cairn_buffer_status(out, writer->error);
}

/* A map that is being written into reserved room. Its head is filled in last. */
typedef struct map_writer {
    uint8_t *at;
    unsigned count;
} map_writer;

CAIRN_INLINE void put_key(map_writer *map, const char *key) {
    size_t size = strlen(key);
    *map->at = (uint8_t)(CAIRN_CBOR_TEXT | size);
    memcpy(map->at + 1, key, size); // NOLINT(bugprone-not-null-terminated-result)
    map->at += 1 + size;
    map->count++;
}

CAIRN_INLINE void put_encoded(map_writer *map, const char *key, cairn_bytes value) {
    if (value.size) {
        put_key(map, key);
        memcpy(map->at, value.data, value.size);
        map->at += value.size;
    }
}

CAIRN_INLINE void put_text(map_writer *map, const char *key, cairn_bytes text) {
    if (text.size) {
        put_key(map, key);
        map->at = cairn_cbor_put_head(map->at, CAIRN_CBOR_TEXT, text.size);
        memcpy(map->at, text.data, text.size);
        map->at += text.size;
    }
}

CAIRN_INLINE void put_id(map_writer *map, const char *key, const cairn_id *id) {
    if (id) {
        put_key(map, key);
        map->at = cairn_cbor_put_id(map->at, id);
    }
}

CAIRN_INLINE void put_link(map_writer *map, const char *key, const cairn_digest *link) {
    if (link) {
        put_key(map, key);
        map->at = cairn_cbor_put_link(map->at, link);
    }
}

/* More than all the keys, heads, ids and links of any one block. */
enum {
    FRAME_SIZE = 256
};

void cairn_entity_block_write(const cairn_entity_block *block, cairn_buffer *out) {
    size_t size = block->name.size + block->path.size + block->order.size + block->children.size;
    for (int section = 0; section < CAIRN_SECTION_COUNT; section++) {
        size += block->sections[section].size;
    }
    uint8_t *start = cairn_buffer_reserve(out, FRAME_SIZE + size);
    if (!start) {
        return;
    }
    map_writer map = {start + 1, 0};
    put_id(&map, "id", block->id);
    put_encoded(&map, "off", block->sections[CAIRN_SECTION_OFF]);
    put_text(&map, "name", block->name);
    put_text(&map, "path", block->path);
    put_encoded(&map, "tags", block->sections[CAIRN_SECTION_TAGS]);
    put_encoded(&map, "bases", block->sections[CAIRN_SECTION_BASES]);
    put_encoded(&map, "order", block->order);
    put_encoded(&map, "pairs", block->sections[CAIRN_SECTION_PAIRS]);
    put_link(&map, "layout", block->layout);
    put_id(&map, "parent", block->parent);
    put_encoded(&map, "children", block->children);
    put_encoded(&map, "overrides", block->sections[CAIRN_SECTION_OVERRIDES]);
    put_encoded(&map, "components", block->sections[CAIRN_SECTION_COMPONENTS]);
    *start = (uint8_t)(CAIRN_CBOR_MAP | map.count);
    out->size += (size_t)(map.at - start);
}

typedef struct reference_source {
    const cairn_reference *items;
    uint32_t *sorted;
} reference_source;

static cairn_bytes reference_key(void *context, uint32_t item) {
    const reference_source *source = context;
    return cairn_bytes_at(&source->items[item].id, sizeof(cairn_id));
}

static void fill_references(void *context, size_t first, size_t count, cairn_mst_entry *entries) {
    const reference_source *source = context;
    for (size_t i = 0; i < count; i++) {
        uint32_t item = source->sorted[first + i];
        entries[i] = (cairn_mst_entry){reference_key(context, item), source->items[item].block};
    }
}

cairn_status cairn_references_compose(cairn_block_writer *writer, const cairn_reference *references,
                                      size_t count, cairn_digest *tree) {
    const cairn_allocator *allocator = &writer->pending.allocator;
    CAIRN_TRY(cairn_block_writer_flush(writer));
    reference_source source = {references, cairn_allocate(allocator, count, sizeof(uint32_t))};
    cairn_status status = source.sorted && cairn_sort_numbers_by_key(allocator, source.sorted,
                                                                     count, reference_key, &source)
                              ? cairn_mst_build(writer, fill_references, &source, count, tree)
                              : CAIRN_FAIL_MEMORY(writer->error);
    cairn_deallocate(allocator, source.sorted);
    return status;
}

cairn_status cairn_root_compose(cairn_block_writer *writer, const cairn_root_block *block,
                                cairn_digest *root) {
    uint8_t *start = cairn_buffer_reserve(&writer->pending, FRAME_SIZE + block->children.size);
    if (!start) {
        return CAIRN_FAIL_MEMORY(writer->error);
    }
    map_writer map = {start + 1, 0};
    put_link(&map, "outside", block->outside);
    put_key(&map, "version");
    map.at = cairn_cbor_put_head(map.at, CAIRN_CBOR_UNSIGNED, CAIRN_FORMAT_VERSION);
    put_encoded(&map, "children", block->children);
    put_link(&map, "definitions", block->definitions);
    *start = (uint8_t)(CAIRN_CBOR_MAP | map.count);
    writer->pending.size += (size_t)(map.at - start);
    cairn_block_writer_end_rewrite(writer, root);
    return cairn_block_writer_flush(writer);
}
