/* Keeps the entities that a comparison has met. */
#include "snapshot/diff/run.h"

#include "base/hash.h"

static const cairn_id no_id = {{0}};

static cairn_status read_root(cairn_diff_run *run, const cairn_cid *cid, cairn_root_block *root) {
    if (cid->codec != CAIRN_CODEC_DAG_CBOR) {
        char text[CAIRN_CID_TEXT_SIZE];
        return CAIRN_FAIL(run->error, CAIRN_ERROR_FORMAT, "the root %s is not a DAG-CBOR block",
                          cairn_cid_format(cid, text));
    }
    cairn_digest digest;
    memcpy(digest.bytes, cid->digest, sizeof digest.bytes);
    cairn_bytes bytes;
    CAIRN_TRY(cairn_block_fetch(&run->reader, &digest, &bytes, run->error));
    cairn_status status = cairn_root_block_read(bytes, root, run->error);
    if (status != CAIRN_OK) {
        cairn_error_in_block(run->error, &digest);
    }
    return status;
}

void cairn_diff_run_init(cairn_diff_run *run, const cairn_allocator *allocator,
                         cairn_error *error) {
    *run = (cairn_diff_run){.allocator = *allocator,
                            .error = error,
                            .arena = {.allocator = *allocator},
                            .layouts = {.arena = &run->arena},
                            .known = cairn_known_ids_derive(cairn_sha256_select())};
}

cairn_status cairn_diff_run_open(cairn_diff_run *run, const cairn_allocator *allocator,
                                 const cairn_store *store, const cairn_cid *before,
                                 const cairn_cid *after, cairn_error *error) {
    cairn_diff_run_init(run, allocator, error);
    CAIRN_TRY(cairn_block_reader_init(&run->reader, store, &run->arena, error));
    return cairn_diff_run_read_roots(run, before, after);
}

cairn_status cairn_diff_run_read_roots(cairn_diff_run *run, const cairn_cid *before,
                                       const cairn_cid *after) {
    CAIRN_TRY(read_root(run, before, &run->roots[CAIRN_DIFF_BEFORE]));
    return read_root(run, after, &run->roots[CAIRN_DIFF_AFTER]);
}

void cairn_diff_run_close(cairn_diff_run *run) {
    cairn_diff_nodes_free(run, &run->met[CAIRN_DIFF_BEFORE]);
    cairn_diff_nodes_free(run, &run->met[CAIRN_DIFF_AFTER]);
    cairn_stored_layouts_free(&run->layouts);
    cairn_arena_free(&run->arena);
}

static cairn_status take_apart(cairn_diff_role role, cairn_bytes bytes, cairn_entity_block *block,
                               cairn_error *error) {
    return role == CAIRN_DIFF_CONTENT ? cairn_entity_block_read(bytes, block, error)
                                      : cairn_reference_block_read(bytes, block, error);
}

cairn_status cairn_diff_node_read(cairn_diff_run *run, cairn_diff_role role,
                                  const cairn_digest *digest, cairn_diff_node **node,
                                  cairn_entity_block *block) {
    cairn_bytes bytes;
    CAIRN_TRY(cairn_block_fetch(&run->reader, digest, &bytes, run->error));
    cairn_status status = take_apart(role, bytes, block, run->error);
    if (status != CAIRN_OK) {
        cairn_error_in_block(run->error, digest);
        return status;
    }
    *node = cairn_arena_allocate(&run->arena, 1, sizeof **node);
    if (!*node) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    **node = (cairn_diff_node){.block = bytes,
                               .id = block->id,
                               .parent = block->parent ? block->parent : &no_id,
                               .name = block->name,
                               .path = block->path,
                               .role = role,
                               .has_children = block->children.size != 0};
    return CAIRN_OK;
}

cairn_entity_block cairn_diff_node_block(const cairn_diff_node *node) {
    cairn_entity_block block = {0};
    if (node) {
        /* These bytes were accepted when the node was read. */
        (void)take_apart(node->role, node->block, &block, NULL);
    }
    return block;
}

cairn_diff_node *cairn_diff_nodes_find(const cairn_diff_nodes *nodes, const cairn_id *id) {
    cairn_index_search search = cairn_index_find(&nodes->by_id, cairn_hash_id(id));
    for (uint32_t item; cairn_index_next(&nodes->by_id, &search, &item);) {
        if (cairn_id_equal(nodes->all.items[item]->id, id)) {
            return nodes->all.items[item];
        }
    }
    return NULL;
}

cairn_status cairn_diff_nodes_add(cairn_diff_run *run, cairn_diff_nodes *nodes,
                                  cairn_diff_node *node) {
    if (cairn_diff_nodes_find(nodes, node->id)) {
        char text[CAIRN_ID_TEXT_SIZE];
        return CAIRN_FAIL(run->error, CAIRN_ERROR_FORMAT, "two entities have the id %s",
                          cairn_id_format(node->id, text));
    }
    uint32_t item = (uint32_t)nodes->all.count;
    if (!CAIRN_PUSH(&run->allocator, &nodes->all, node) ||
        !cairn_index_add(&run->allocator, &nodes->by_id, cairn_hash_id(node->id), item)) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    return CAIRN_OK;
}

void cairn_diff_nodes_free(const cairn_diff_run *run, cairn_diff_nodes *nodes) {
    cairn_deallocate(&run->allocator, (void *)nodes->all.items);
    cairn_index_free(&run->allocator, &nodes->by_id);
}

cairn_status cairn_diff_meet(cairn_diff_run *run, cairn_diff_side side, cairn_diff_node *node) {
    CAIRN_TRY(cairn_diff_nodes_add(run, &run->met[side], node));
    node->partner = cairn_diff_nodes_find(&run->met[cairn_diff_other(side)], node->id);
    if (node->partner) {
        node->partner->partner = node;
    }
    return CAIRN_OK;
}

const cairn_id *cairn_diff_later_id(const cairn_diff_run *run, const cairn_id *id) {
    const cairn_diff_node *node =
        run->ids_changed ? cairn_diff_nodes_find(&run->met[CAIRN_DIFF_BEFORE], id) : NULL;
    return node && node->partner ? node->partner->id : id;
}
