/* Walking the blocks under a root, to make a record of each entity. */
#include "snapshot/read/loader.h"

/* A record enters the index of ids at least this many records late, so that its slot can be
 * prefetched. */
enum {
    INDEX_DELAY = 16
};

typedef struct block_walk {
    cairn_loader loader;
    uint32_t parent; /* Of the content that is being visited. */
    cairn_role role; /* Of the references that are being visited. */
    uint32_t indexed_end;
} block_walk;

/* Also what stops a few blocks that link to each other many times from growing without bound. */
static cairn_status index_records(block_walk *walk, size_t end) {
    cairn_snapshot *image = walk->loader.image;
    cairn_error *error = walk->loader.error;
    cairn_index *index = &image->records_by_id;
    if (!cairn_index_reserve(&image->arena.allocator, index, end - walk->indexed_end)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    for (; walk->indexed_end < end; walk->indexed_end++) {
        const cairn_record *record = &image->records.items[walk->indexed_end];
        const cairn_id *id = &record->id;
        if (image->records.count - walk->indexed_end > INDEX_DELAY) {
            cairn_index_prefetch(index, cairn_image_hash(&record[INDEX_DELAY].id));
        }
        uint32_t hash = cairn_image_hash(id);
        cairn_index_search search = cairn_index_find(index, hash);
        for (uint32_t other; cairn_index_next(index, &search, &other);) {
            if (cairn_id_equal(&image->records.items[other].id, id)) {
                return cairn_error_in_record(error, cairn_fail_repeated_id(error, id), image,
                                             walk->indexed_end);
            }
        }
        (void)cairn_index_add(&image->arena.allocator, index, hash, walk->indexed_end);
    }
    return CAIRN_OK;
}

static cairn_status add_type(cairn_loader *loader, uint32_t record, const cairn_digest *hash) {
    cairn_snapshot *image = loader->image;
    cairn_stored_type type = {.record = record};
    CAIRN_TRY(cairn_stored_layouts_get(&image->layouts, &loader->reader, hash, &type.layout,
                                       loader->error));
    if (!cairn_id_equal(&type.layout->layout->id, &image->records.items[record].id)) {
        return CAIRN_FAIL(loader->error, CAIRN_ERROR_LAYOUT, "its layout is of another type");
    }
    if (!CAIRN_PUSH(&image->arena.allocator, &image->types, type)) {
        return CAIRN_FAIL_MEMORY(loader->error);
    }
    image->records.items[record].type = (uint32_t)image->types.count;
    return CAIRN_OK;
}

/* `flags` are those that the block does not show. The record is filled in place, since a copy of
 * one that was just written would stall. */
static cairn_status read_record(cairn_loader *loader, cairn_role role, uint32_t parent, int flags,
                                cairn_bytes bytes, const cairn_entity_block *block) {
    cairn_snapshot *image = loader->image;
    uint32_t record = (uint32_t)image->records.count;
    if (!CAIRN_RESERVE(&image->arena.allocator, &image->records, 1) ||
        (block->name.size && !CAIRN_PUSH(&image->arena.allocator, &loader->named, record))) {
        return CAIRN_FAIL_MEMORY(loader->error);
    }
    flags |= (block->name.size ? CAIRN_RECORD_NAMED : 0) |
             (block->children.size ? CAIRN_RECORD_HAS_CHILDREN : 0) |
             (block->order.size ? CAIRN_RECORD_HAS_ORDER : 0) |
             (role == CAIRN_ROLE_DEFINITION ? CAIRN_RECORD_DEFINED : 0);
    cairn_record *added = &image->records.items[image->records.count++];
    *added = (cairn_record){.block = bytes.data,
                            .block_size = (uint32_t)bytes.size,
                            .parent = parent,
                            .role = (uint8_t)role,
                            .flags = (uint8_t)flags};
    added->id = *block->id;
    cairn_status status = block->layout ? add_type(loader, record, block->layout) : CAIRN_OK;
    status = status == CAIRN_OK ? cairn_loader_read_parts(loader, record, block) : status;
    if (CAIRN_UNLIKELY(status != CAIRN_OK)) {
        /* A reference has its path, though its parents are not linked yet. */
        cairn_error_in_entity(block->path.size ? loader->error : NULL, block->path);
        return cairn_error_in_record(loader->error, status, image, record);
    }
    loader->has_orders |= block->order.size || cairn_image_shape(image, record)->is_ordered;
    return CAIRN_OK;
}

cairn_status cairn_loader_add_row(cairn_loader *loader, cairn_bytes bytes,
                                  const cairn_entity_block *block) {
    return read_record(loader, CAIRN_ROLE_CONTENT, 0, CAIRN_RECORD_APART, bytes, block);
}

/* `parent` is the id of a parent that is to be looked up later, or NULL or none. */
static cairn_status add_record(block_walk *walk, cairn_role role, cairn_bytes bytes,
                               const cairn_entity_block *block, const cairn_id *parent) {
    cairn_loader *loader = &walk->loader;
    uint32_t record = (uint32_t)loader->image->records.count;
    if (parent && !cairn_id_is_none(parent) &&
        !CAIRN_PUSH(&loader->image->arena.allocator, &loader->parents,
                    (cairn_mention){*parent, record})) {
        return CAIRN_FAIL_MEMORY(loader->error);
    }
    CAIRN_TRY(read_record(loader, role, walk->parent, 0, bytes, block));
    bool is_due = loader->image->records.count - walk->indexed_end >= 2 * INDEX_DELAY;
    return is_due ? index_records(walk, loader->image->records.count - INDEX_DELAY) : CAIRN_OK;
}

static cairn_status refuse_block(const cairn_loader *loader, cairn_status status,
                                 const cairn_digest *digest) {
    cairn_error_in_block(loader->error, digest);
    return status;
}

static cairn_status visit_child(void *context, cairn_mst_entry entry) {
    block_walk *walk = context;
    cairn_loader *loader = &walk->loader;
    cairn_bytes bytes;
    cairn_entity_block block;
    cairn_id outer_parent;
    cairn_id *parent = walk->parent ? NULL : &outer_parent;
    CAIRN_TRY(cairn_block_fetch(&loader->reader, entry.value, &bytes, loader->error));
    cairn_status status = cairn_entity_block_read(bytes, &block, loader->error);
    if (status == CAIRN_OK) {
        status = cairn_child_key_check(entry.key, &block, parent, loader->error);
    }
    return status == CAIRN_OK ? add_record(walk, CAIRN_ROLE_CONTENT, bytes, &block, parent)
                              : refuse_block(loader, status, entry.value);
}

/* Breadth first, with the records as the queue, so that no hierarchy can exhaust the stack. */
static cairn_status walk_content(block_walk *walk, cairn_bytes tops) {
    cairn_loader *loader = &walk->loader;
    cairn_snapshot *image = loader->image;
    const cairn_allocator *allocator = &image->arena.allocator;
    size_t first = image->records.count;
    CAIRN_TRY(
        cairn_children_walk(&loader->reader, allocator, tops, visit_child, walk, loader->error));
    for (size_t next = first; next < image->records.count; next++) {
        if (image->records.items[next].flags & CAIRN_RECORD_HAS_CHILDREN) {
            cairn_entity_block block;
            walk->parent = (uint32_t)next;
            cairn_image_block(image, walk->parent, &block);
            cairn_status status = cairn_children_walk(&loader->reader, allocator, block.children,
                                                      visit_child, walk, loader->error);
            CAIRN_TRY(cairn_error_in_record(loader->error, status, image, walk->parent));
        }
    }
    walk->parent = 0;
    return index_records(walk, image->records.count);
}

static cairn_status walk_rows(block_walk *walk) {
    CAIRN_TRY(walk->loader.add_rows(walk->loader.rows_context, &walk->loader));
    return index_records(walk, walk->loader.image->records.count);
}

static bool shows_parts(const cairn_entity_block *block) {
    size_t size = block->order.size;
    for (int section = 0; section < CAIRN_SECTION_COUNT; section++) {
        size += block->sections[section].size;
    }
    return size != 0;
}

static cairn_status visit_reference(void *context, cairn_mst_entry entry) {
    block_walk *walk = context;
    cairn_loader *loader = &walk->loader;
    cairn_snapshot *image = loader->image;
    cairn_bytes bytes;
    cairn_entity_block block;
    CAIRN_TRY(cairn_block_fetch(&loader->reader, entry.value, &bytes, loader->error));
    cairn_status status = cairn_reference_block_read(bytes, &block, loader->error);
    if (status != CAIRN_OK) {
        return refuse_block(loader, status, entry.value);
    }
    uint32_t content = walk->role == CAIRN_ROLE_DEFINITION ? cairn_image_find(image, block.id) : 0;
    content = image->records.items[content].role == CAIRN_ROLE_CONTENT ? content : 0;
    const char *fault = NULL;
    if (!cairn_bytes_equal(entry.key, cairn_bytes_at(block.id, sizeof *block.id))) {
        fault = "its reference block is listed under another id";
    } else if (walk->role == CAIRN_ROLE_OUTSIDE && (block.layout || shows_parts(&block))) {
        fault = "it is outside, but has a layout or parts";
    } else if (content && shows_parts(&block)) {
        fault = "it is selected, but its reference block has parts";
    }
    if (fault) {
        cairn_error_set(loader->error, CAIRN_ERROR_FORMAT, "%s", fault);
        cairn_error_in_entity(loader->error, block.path);
        return CAIRN_ERROR_FORMAT;
    }
    if (!content) {
        return add_record(walk, walk->role, bytes, &block, block.parent);
    }
    image->records.items[content].flags |= CAIRN_RECORD_DEFINED;
    return CAIRN_PUSH(&image->arena.allocator, &loader->listings, bytes)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(loader->error);
}

static cairn_status walk_references(block_walk *walk, cairn_role role, const cairn_digest *tree) {
    cairn_loader *loader = &walk->loader;
    walk->role = role;
    CAIRN_TRY(cairn_mst_walk(&loader->reader, &loader->image->arena.allocator, tree,
                             visit_reference, walk, loader->error));
    return index_records(walk, loader->image->records.count);
}

/* The definitions come last, so the type of a refused value is looked up in their tree. */
static void name_refused_type(cairn_loader *loader, const cairn_digest *definitions) {
    cairn_bytes key = cairn_bytes_at(loader->refused_type, sizeof(cairn_id));
    const cairn_digest *found = NULL;
    cairn_bytes bytes;
    cairn_entity_block block;
    if (cairn_mst_find(&loader->reader, definitions, key, &found, NULL) == CAIRN_OK && found &&
        cairn_block_fetch(&loader->reader, found, &bytes, NULL) == CAIRN_OK &&
        cairn_reference_block_read(bytes, &block, NULL) == CAIRN_OK) {
        cairn_error_in_component(loader->error, block.path);
    }
}

/* In the order of the root's links, which is that of a CAR file. */
static cairn_status walk_trees(block_walk *walk, const cairn_root_block *root) {
    CAIRN_TRY(walk_references(walk, CAIRN_ROLE_OUTSIDE, root->outside));
    CAIRN_TRY(walk->loader.add_rows ? walk_rows(walk) : walk_content(walk, root->children));
    CAIRN_TRY(walk_references(walk, CAIRN_ROLE_DEFINITION, root->definitions));
    CAIRN_TRY(cairn_loader_link(&walk->loader));
    CAIRN_TRY(cairn_loader_check_names(&walk->loader));
    CAIRN_TRY(cairn_loader_read_orders(&walk->loader));
    return cairn_loader_check_bases(&walk->loader);
}

static cairn_status walk_root(block_walk *walk, const cairn_digest *digest) {
    cairn_loader *loader = &walk->loader;
    cairn_bytes bytes;
    cairn_root_block root;
    CAIRN_TRY(cairn_block_fetch(&loader->reader, digest, &bytes, loader->error));
    cairn_status status = cairn_root_block_read(bytes, &root, loader->error);
    if (status != CAIRN_OK) {
        cairn_error_prefix(loader->error, "root block: ");
        return status;
    }
    status = walk_trees(walk, &root);
    if (loader->refused_type) {
        name_refused_type(loader, root.definitions);
    }
    return status;
}

static cairn_status start_walk(block_walk *walk, const cairn_store *store, cairn_block_trust trust,
                               size_t expected) {
    cairn_loader *loader = &walk->loader;
    cairn_snapshot *image = loader->image;
    const cairn_allocator *allocator = &image->arena.allocator;
    loader->scratch.allocator = *allocator;
    CAIRN_TRY(cairn_block_reader_init(&loader->reader, store,
                                      trust == CAIRN_BLOCKS_TRUSTED ? NULL : &image->arena,
                                      loader->error));
    loader->reader.reads_in_place = trust == CAIRN_BLOCKS_TRUSTED;
    if (!CAIRN_RESERVE(allocator, &image->records, expected + 1) ||
        !cairn_index_reserve(allocator, &image->records_by_id, expected)) {
        return CAIRN_FAIL_MEMORY(loader->error);
    }
    image->records.items[image->records.count++] = (cairn_record){.role = CAIRN_ROLE_OUTSIDE};
    image->known = cairn_known_ids_derive(loader->reader.kernel);
    walk->indexed_end = 1;
    return CAIRN_OK;
}

static cairn_status end_walk(cairn_loader *loader, cairn_status status) {
    const cairn_allocator *allocator = &loader->image->arena.allocator;
    cairn_buffer_free(&loader->scratch);
    cairn_index_free(allocator, &loader->shapes_by_parts);
    cairn_deallocate(allocator, loader->parts.items);
    cairn_deallocate(allocator, loader->named.items);
    cairn_deallocate(allocator, loader->listings.items);
    cairn_deallocate(allocator, loader->parents.items);
    cairn_deallocate(allocator, loader->in_values.items);
    return status;
}

cairn_status cairn_image_load(cairn_snapshot *image, const cairn_store *store,
                              cairn_block_trust trust, const cairn_cid *root, size_t block_count,
                              cairn_error *error) {
    block_walk walk = {.loader = {.image = image, .error = error}};
    /* In a big family, over a fifth of the blocks are nodes of its tree. */
    CAIRN_TRY(start_walk(&walk, store, trust, block_count - block_count / 5));
    if (root->codec != CAIRN_CODEC_DAG_CBOR) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT,
                          "not a Cairn snapshot: the root is not a DAG-CBOR block");
    }
    image->root = *root;
    cairn_digest digest;
    memcpy(&digest, root->digest, sizeof digest);
    return end_walk(&walk.loader, walk_root(&walk, &digest));
}

cairn_status cairn_image_load_apart(cairn_snapshot *image, const cairn_store *store,
                                    const cairn_root_block *trees, cairn_rows_fn *add_rows,
                                    void *context, cairn_error *error) {
    block_walk walk = {
        .loader = {.image = image, .error = error, .add_rows = add_rows, .rows_context = context}};
    CAIRN_TRY(start_walk(&walk, store, CAIRN_BLOCKS_TRUSTED, 0));
    return end_walk(&walk.loader, walk_trees(&walk, trees));
}
