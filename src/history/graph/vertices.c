/* Keeps the changes that a history has at hand, reading them from its storage as they are needed.
 */
#include "history/graph/history.h"
#include "ipld/cid.h"
#include "ipld/store.h"
#include "snapshot/diff/sort.h"

static cairn_bytes copy_to(uint8_t *room, cairn_bytes bytes) {
    return cairn_bytes_at(bytes.size ? memcpy(room, bytes.data, bytes.size) : room, bytes.size);
}

static uint8_t *allocate(cairn_space *space, size_t size) {
    uint8_t *memory = cairn_space_ok(space) ? cairn_allocate(&space->run.allocator, size, 1) : NULL;
    (void)cairn_space_got_memory(space, memory != NULL);
    return memory;
}

cairn_vertex *cairn_vertex_new(cairn_history *history, const cairn_cid *id, cairn_bytes block,
                               cairn_bytes signature) {
    cairn_space *space = &history->space;
    if (signature.size > CAIRN_MAX_SIGNATURE_SIZE) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_LIMIT, "its signatures are longer than %d bytes",
                         CAIRN_MAX_SIGNATURE_SIZE);
    }
    cairn_vertex made = {*id, .bytes = allocate(space, block.size + signature.size)};
    if (!made.bytes) {
        return NULL;
    }
    made.block = copy_to(made.bytes, block);
    made.signature = copy_to(made.bytes + block.size, signature);
    (void)cairn_space_check(
        space, cairn_change_block_read(made.block, NULL, &made.change, space->run.error));
    size_t count = made.change.parents.count;
    size_t size = sizeof made + count * (sizeof(cairn_vertex *) + sizeof(cairn_cid));
    cairn_vertex *vertex = (cairn_vertex *)(void *)allocate(space, size);
    if (!vertex) {
        cairn_deallocate(&space->run.allocator, made.bytes);
        return NULL;
    }
    *vertex = made;
    vertex->parents = (cairn_vertex **)memset(vertex + 1, 0, size - sizeof made);
    cairn_change_block_list_parents(&vertex->change,
                                    (cairn_cid *)(void *)(vertex->parents + count));
    space->growth += history->storage.get_change ? size + block.size : 0;
    return vertex;
}

void cairn_vertex_free(cairn_history *history, cairn_vertex *vertex) {
    if (vertex) {
        cairn_deallocate(&history->space.run.allocator, vertex->bytes);
        cairn_deallocate(&history->space.run.allocator, vertex->later_signature);
        cairn_deallocate(&history->space.run.allocator, vertex);
    }
}

cairn_change cairn_vertex_entry(const cairn_vertex *vertex) {
    const cairn_change_block *change = &vertex->change;
    return (cairn_change){.id = vertex->id,
                          .first =
                              change->first ? cairn_cid_from_digest(change->first) : vertex->id,
                          .parents = change->parents,
                          .actor = change->actor,
                          .clock = change->clock,
                          .message = change->message,
                          .root = cairn_cid_from_digest(change->root),
                          .block = vertex->block,
                          .signature = vertex->signature};
}

bool cairn_graph_add(cairn_history *history, cairn_vertex *vertex) {
    const cairn_allocator *allocator = &history->space.run.allocator;
    if (!cairn_space_got_memory(&history->space,
                                CAIRN_RESERVE(allocator, &history->vertices, 1) &&
                                    cairn_index_add(allocator, &history->by_id,
                                                    cairn_cid_hash(&vertex->id),
                                                    (uint32_t)history->vertices.count))) {
        cairn_vertex_free(history, vertex);
        return false;
    }
    history->vertices.items[history->vertices.count++] = vertex;
    return true;
}

cairn_vertex *cairn_graph_load(cairn_history *history, const cairn_cid *id) {
    cairn_space *space = &history->space;
    const cairn_history_storage *storage = &history->storage;
    if (!storage->get_change || !cairn_space_ok(space)) {
        return NULL;
    }
    cairn_error *error = space->run.error;
    cairn_error cause;
    cause.status = CAIRN_OK;
    cairn_bytes block = {0};
    cairn_bytes signature = {0};
    cairn_status status = storage->get_change(storage->context, id, &block, &signature, &cause);
    if (status == CAIRN_ERROR_NOT_FOUND) {
        return NULL;
    }
    cairn_cid found = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, status ? (cairn_bytes){0} : block);
    if (cairn_history_heard(history, status, &cause, "the storage could not read it") &&
        !cairn_cid_equal(&found, id)) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_DAMAGED, "its block does not match its id");
    }
    cairn_vertex *vertex =
        cairn_space_ok(space) ? cairn_vertex_new(history, id, block, signature) : NULL;
    if (vertex) {
        vertex->is_stored = true;
    }
    cairn_history_name(history, id, error);
    return vertex;
}

cairn_vertex *cairn_graph_find(cairn_history *history, const cairn_cid *id) {
    cairn_index_search search = cairn_index_find(&history->by_id, cairn_cid_hash(id));
    for (uint32_t item; cairn_index_next(&history->by_id, &search, &item);) {
        if (cairn_cid_equal(&history->vertices.items[item]->id, id)) {
            return history->vertices.items[item];
        }
    }
    cairn_vertex *vertex = history->base ? cairn_graph_load(history, id) : NULL;
    if (vertex && vertex->change.clock <= history->base->change.clock) {
        cairn_vertex_free(history, vertex);
        return NULL;
    }
    return vertex && cairn_graph_add(history, vertex) ? vertex : NULL;
}

cairn_vertex *cairn_graph_get(cairn_history *history, const cairn_cid *id) {
    char text[CAIRN_CID_TEXT_SIZE];
    cairn_vertex *vertex = cairn_graph_find(history, id);
    if (!vertex) {
        CAIRN_SPACE_FAIL(&history->space, CAIRN_ERROR_NOT_FOUND, "there is no change %s%s",
                         cairn_cid_format(id, text),
                         history->base == history->first ? "" : " since the history was cut");
    }
    return vertex;
}

cairn_vertex *cairn_graph_parent(cairn_history *history, cairn_vertex *vertex, size_t index) {
    if (vertex->parents[index]) {
        return vertex->parents[index];
    }
    cairn_vertex *parent = cairn_graph_get(history, &vertex->change.parents.ids[index]);
    if (parent && parent->change.clock >= vertex->change.clock) {
        char text[CAIRN_CID_TEXT_SIZE];
        CAIRN_SPACE_FAIL(&history->space, CAIRN_ERROR_FORMAT,
                         "its clock is not after that of its parent %s",
                         cairn_cid_format(&parent->id, text));
        return NULL;
    }
    return vertex->parents[index] = parent;
}

/* The index does not shrink, so adding to it again cannot fail. */
void cairn_graph_forget(cairn_history *history, uint64_t kept_visit) {
    size_t count = history->vertices.count;
    history->vertices.count = 0;
    cairn_index_clear(&history->by_id);
    for (size_t i = 0; i < count; i++) {
        cairn_vertex *vertex = history->vertices.items[i];
        if (vertex == history->base || vertex->visit == kept_visit) {
            (void)cairn_graph_add(history, vertex);
        } else if (vertex != history->first) {
            cairn_vertex_free(history, vertex);
        }
    }
}

static cairn_bytes bytes_of_id(const void *item, cairn_diff_key *room) {
    (void)room;
    return cairn_bytes_at(item, sizeof(cairn_cid));
}

void cairn_cids_sort(cairn_history *history, cairn_cids *ids) {
    (void)cairn_space_check(&history->space,
                            CAIRN_DIFF_SORT(&history->space.run, ids, bytes_of_id));
}

void cairn_cids_append(cairn_history *history, cairn_cids *ids, cairn_heads more) {
    for (size_t i = 0; i < more.count; i++) {
        CAIRN_SPACE_PUSH(&history->space, ids, more.ids[i]);
    }
}
