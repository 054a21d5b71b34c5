/* Turning a document into the blocks that it stands for. */
#include "snapshot/document/blocks.h"

#include "base/hash.h"
#include "base/sort.h"
#include "schema/record.h"
#include "snapshot/compose.h"
#include "snapshot/document/parse.h"

/* A record of the document. Number zero is the parent of the top entities. */
typedef struct entry {
    const uint8_t *record;
    const cairn_id *id;
    const cairn_id *parent_id;
    cairn_bytes name;
    uint32_t holder; /* The entry whose `children` lists it. */
    uint8_t role;
    bool is_used; /* Something makes it a definition. */
} entry;

typedef struct conversion {
    cairn_arena arena;
    cairn_block_writer writer;
    cairn_error *error;
    const uint8_t *end;
    cairn_known_ids known;

    CAIRN_ARRAY(entry) entries;
    cairn_index entries_by_id;
    cairn_digest *digests;
    uint32_t *children;
    uint32_t *child_starts;
    const uint32_t *siblings;
    CAIRN_ARRAY(cairn_reference) references[2]; /* Definitions, then outside. */

    cairn_buffer key;
    cairn_buffer listed;
    cairn_buffer order;
    cairn_buffer ids;
} conversion;

/* A layout is read first, so that a fault in it is named rather than only its wrong hash. */
static cairn_status convert_layout(conversion *converter, const cairn_document_layout *layout) {
    const cairn_layout *parsed = NULL;
    cairn_digest hash;
    CAIRN_TRY(
        cairn_layout_read_record(&converter->arena, layout->record, &parsed, converter->error));
    cairn_buffer_append(&converter->writer.pending, layout->record.data, layout->record.size);
    cairn_block_writer_end(&converter->writer, &hash);
    CAIRN_TRY(cairn_block_writer_flush(&converter->writer));
    if (memcmp(&hash, layout->hash, sizeof hash) != 0) {
        return CAIRN_FAIL(converter->error, CAIRN_ERROR_DAMAGED,
                          "the layout does not match its hash");
    }
    return CAIRN_OK;
}

static cairn_status convert_layouts(conversion *converter, cairn_cursor *in) {
    size_t count = cairn_cbor_read_list(in);
    for (size_t i = 0; i < count; i++) {
        cairn_document_layout layout;
        CAIRN_TRY(cairn_document_layout_read(in, i, &layout));
        cairn_status status = convert_layout(converter, &layout);
        if (status != CAIRN_OK) {
            cairn_error_in_component(converter->error, layout.path);
            return status;
        }
    }
    return in->status;
}

static uint32_t find_entry(const conversion *converter, const cairn_id *id) {
    cairn_index_search search = cairn_index_find(&converter->entries_by_id, cairn_hash_id(id));
    for (uint32_t item; cairn_index_next(&converter->entries_by_id, &search, &item);) {
        if (cairn_id_equal(converter->entries.items[item].id, id)) {
            return item;
        }
    }
    return 0;
}

static cairn_status add_entry(conversion *converter, cairn_cursor *in) {
    const cairn_allocator *allocator = &converter->arena.allocator;
    const uint8_t *start = in->at;
    cairn_document_record record;
    CAIRN_TRY(cairn_document_record_read(in, converter->entries.count - 1, &record));
    const cairn_entity_block *block = &record.block;
    if (find_entry(converter, block->id)) {
        cairn_status status = cairn_fail_repeated_id(converter->error, block->id);
        cairn_error_in_entity(converter->error, block->path);
        return status;
    }
    /* A parent comes before its children, or is not selected. */
    uint32_t parent = block->parent ? find_entry(converter, block->parent) : 0;
    entry added = {start, block->id, block->parent, block->name, 0, (uint8_t)record.role, false};
    added.holder = converter->entries.items[parent].role == CAIRN_ROLE_CONTENT ? parent : 0;
    if (!cairn_index_add(allocator, &converter->entries_by_id, cairn_hash_id(block->id),
                         (uint32_t)converter->entries.count) ||
        !CAIRN_PUSH(allocator, &converter->entries, added)) {
        return CAIRN_FAIL_MEMORY(converter->error);
    }
    return CAIRN_OK;
}

static cairn_status read_document(conversion *converter, cairn_bytes document) {
    cairn_cursor in = cairn_cursor_over(document, converter->error);
    converter->end = in.end;
    CAIRN_TRY(cairn_version_check(document, converter->error));
    cairn_fields fields = cairn_fields_open(&in);
    cairn_fields_require(&fields, "layouts");
    CAIRN_TRY(convert_layouts(converter, &in));
    cairn_fields_require(&fields, "version");
    (void)cairn_cbor_read_unsigned(&in);
    cairn_fields_require(&fields, "entities");
    if (!CAIRN_PUSH(&converter->arena.allocator, &converter->entries,
                    (entry){.role = CAIRN_ROLE_OUTSIDE})) {
        return CAIRN_FAIL_MEMORY(converter->error);
    }
    for (size_t left = cairn_cbor_read_list(&in); left; left--) {
        CAIRN_TRY(add_entry(converter, &in));
    }
    cairn_fields_close(&fields);
    return cairn_cbor_finish(&in);
}

static cairn_entity_block block_of(const conversion *converter, uint32_t item) {
    cairn_cursor in = {converter->entries.items[item].record, converter->end, CAIRN_OK, NULL};
    cairn_document_record record;
    (void)cairn_document_record_read(&in, item - 1, &record);
    return record.block;
}

/* ---- Which selected entities are definitions ---- */

static void use(conversion *converter, const cairn_id *id) {
    converter->entries.items[find_entry(converter, id)].is_used = true;
}

/* Types need not be found through their values, since every one that is selected is a definition.
 */
static void note_uses(conversion *converter, uint32_t item, const cairn_entity_block *block) {
    bool *is_used = &converter->entries.items[item].is_used;
    *is_used = *is_used || block->layout;
    for (int section = 0; section < CAIRN_SECTION_COMPONENTS; section++) {
        cairn_cursor in = cairn_cursor_over(block->sections[section], NULL);
        size_t left = block->sections[section].size ? cairn_section_open(&in) : 0;
        for (; left && in.status == CAIRN_OK; left--) {
            cairn_stored_part part = cairn_section_next(&in, (cairn_section)section);
            use(converter, part.first ? part.first : part.second);
            if (section == CAIRN_SECTION_TAGS) {
                *is_used = *is_used || cairn_id_equal(part.first, &converter->known.prefab);
            }
            if (part.layout) {
                (void)cairn_cbor_read_value(&in);
            }
        }
    }
}

/* ---- Blocks ---- */

static void write_key(const conversion *converter, uint32_t item, cairn_buffer *key) {
    const entry *child = &converter->entries.items[item];
    cairn_child_key_write(key, child->holder ? NULL : child->parent_id, child->name, child->id);
}

static cairn_bytes key_to_sort(void *context, uint32_t item) {
    conversion *converter = context;
    converter->key.size = 0;
    write_key(converter, item, &converter->key);
    return cairn_buffer_bytes(&converter->key);
}

static const cairn_digest *sibling_entry(void *context, size_t index, cairn_buffer *key) {
    const conversion *converter = context;
    write_key(converter, converter->siblings[index], key);
    return &converter->digests[converter->siblings[index]];
}

static cairn_status compose_children(conversion *converter, uint32_t parent) {
    uint32_t *siblings = converter->children + converter->child_starts[parent];
    size_t count = converter->child_starts[parent + 1] - converter->child_starts[parent];
    if (count) {
        CAIRN_TRY(cairn_block_writer_flush(&converter->writer));
    }
    if (!cairn_buffer_reserve(&converter->key, CAIRN_MST_MAX_KEY_SIZE + 1) ||
        !cairn_sort_by_key(&converter->arena.allocator, siblings, count, key_to_sort, converter)) {
        return CAIRN_FAIL_MEMORY(converter->error);
    }
    for (size_t i = 1; i < count; i++) {
        const entry *a = &converter->entries.items[siblings[i - 1]];
        const entry *b = &converter->entries.items[siblings[i]];
        if (a->name.size && cairn_bytes_equal(a->name, b->name) &&
            (a->parent_id && b->parent_id ? cairn_id_equal(a->parent_id, b->parent_id)
                                          : a->parent_id == b->parent_id)) {
            cairn_error_set(converter->error, CAIRN_ERROR_FORMAT, "a sibling has the same name");
            cairn_error_in_entity(converter->error, block_of(converter, siblings[i]).path);
            return CAIRN_ERROR_FORMAT;
        }
    }
    converter->siblings = siblings;
    return cairn_children_compose(&converter->writer, sibling_entry, converter, count,
                                  &converter->listed);
}

static cairn_status compose_order(conversion *converter, cairn_entity_block *block) {
    if (block->order.size == 0) {
        return CAIRN_OK;
    }
    cairn_cursor in = cairn_cursor_over(block->order, converter->error);
    size_t count = cairn_cbor_read_list(&in);
    converter->ids.size = 0;
    for (size_t i = 0; i < count && in.status == CAIRN_OK; i++) {
        cairn_buffer_append(&converter->ids, cairn_cbor_read_id(&in), sizeof(cairn_id));
    }
    if (in.status != CAIRN_OK) {
        cairn_error_in_entity(converter->error, block->path);
        return in.status;
    }
    CAIRN_TRY(cairn_buffer_status(&converter->ids, converter->error));
    CAIRN_TRY(cairn_order_compose(&converter->writer, (const cairn_id *)converter->ids.data, count,
                                  &converter->order));
    block->order = cairn_buffer_bytes(&converter->order);
    return CAIRN_OK;
}

static cairn_status write_reference(conversion *converter, bool is_outside,
                                    const cairn_entity_block *block) {
    cairn_digest *digest = cairn_arena_allocate(&converter->arena, 1, sizeof *digest);
    if (!digest || !CAIRN_PUSH(&converter->arena.allocator, &converter->references[is_outside],
                               (cairn_reference){*block->id, digest})) {
        return CAIRN_FAIL_MEMORY(converter->error);
    }
    cairn_entity_block_write(block, &converter->writer.pending);
    cairn_block_writer_end(&converter->writer, digest);
    return converter->writer.status;
}

static cairn_status write_entry(conversion *converter, uint32_t item) {
    cairn_role role = (cairn_role)converter->entries.items[item].role;
    cairn_entity_block block = block_of(converter, item);
    note_uses(converter, item, &block);
    CAIRN_TRY(compose_order(converter, &block));
    if (role != CAIRN_ROLE_CONTENT) {
        return write_reference(converter, role == CAIRN_ROLE_OUTSIDE, &block);
    }
    CAIRN_TRY(compose_children(converter, item));
    block.children = cairn_buffer_bytes(&converter->listed);
    block.path = (cairn_bytes){0};
    block.parent = NULL;
    cairn_entity_block_write(&block, &converter->writer.pending);
    cairn_block_writer_end(&converter->writer, &converter->digests[item]);
    return converter->writer.status;
}

static cairn_status write_blocks(conversion *converter, cairn_digest *root) {
    uint32_t count = (uint32_t)converter->entries.count;
    entry *entries = converter->entries.items;
    converter->digests = cairn_arena_allocate(&converter->arena, count, sizeof(cairn_digest));
    converter->children = cairn_arena_allocate(&converter->arena, count, sizeof(uint32_t));
    converter->child_starts =
        cairn_arena_allocate(&converter->arena, (size_t)count + 2, sizeof(uint32_t));
    if (!converter->digests || !converter->children || !converter->child_starts) {
        return CAIRN_FAIL_MEMORY(converter->error);
    }
    for (uint32_t item = 0; item < count; item++) {
        entries[item].holder =
            entries[item].role == CAIRN_ROLE_CONTENT ? entries[item].holder : count;
    }
    cairn_sort_into_groups(&entries->holder, sizeof *entries, count, converter->children,
                           converter->child_starts, (size_t)count + 1);

    for (uint32_t item = count - 1; item > 0; item--) {
        CAIRN_TRY(write_entry(converter, item));
    }
    for (uint32_t item = 1; item < count; item++) {
        if (entries[item].role == CAIRN_ROLE_CONTENT && entries[item].is_used) {
            cairn_entity_block full = block_of(converter, item);
            cairn_entity_block listing = {.id = full.id,
                                          .parent = full.parent,
                                          .layout = full.layout,
                                          .name = full.name,
                                          .path = full.path};
            CAIRN_TRY(write_reference(converter, false, &listing));
        }
    }
    CAIRN_TRY(compose_children(converter, 0));
    cairn_digest trees[2];
    for (size_t i = 0; i < CAIRN_COUNT(trees); i++) {
        CAIRN_TRY(cairn_references_compose(&converter->writer, converter->references[i].items,
                                           converter->references[i].count, &trees[i]));
    }
    cairn_root_block block = {cairn_buffer_bytes(&converter->listed), &trees[0], &trees[1]};
    return cairn_root_compose(&converter->writer, &block, root);
}

cairn_status cairn_document_to_blocks(const cairn_allocator *allocator, cairn_bytes document,
                                      const cairn_store *store, cairn_cid *root,
                                      cairn_error *error) {
    cairn_buffer empty = {.allocator = *allocator};
    conversion converter = {.arena.allocator = *allocator,
                            .error = error,
                            .key = empty,
                            .listed = empty,
                            .order = empty,
                            .ids = empty};
    cairn_block_writer_init(&converter.writer, allocator, store, error);
    converter.known = cairn_known_ids_derive(converter.writer.kernel);
    cairn_digest digest = {{0}};
    cairn_status status = read_document(&converter, document);
    status = status == CAIRN_OK ? write_blocks(&converter, &digest) : status;
    *root = cairn_cid_from_digest(&digest);

    cairn_buffer_free(&converter.ids);
    cairn_buffer_free(&converter.order);
    cairn_buffer_free(&converter.listed);
    cairn_buffer_free(&converter.key);
    cairn_deallocate(allocator, converter.references[0].items);
    cairn_deallocate(allocator, converter.references[1].items);
    cairn_deallocate(allocator, converter.entries.items);
    cairn_index_free(allocator, &converter.entries_by_id);
    cairn_block_writer_free(&converter.writer);
    cairn_arena_free(&converter.arena);
    return status;
}
