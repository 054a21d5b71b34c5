/* Content is listed by name and not by id, so it is reached through a reference block's parent or
 * path. What the walk has not met is the same on both sides, and is met here on both at once. */
#include "snapshot/patch/locate.h"

#include "base/hash.h"
#include "host/path.h"
#include "snapshot/compose.h"
#include "snapshot/diff/children.h"
#include "snapshot/diff/references.h"
#include "snapshot/diff/walk.h"

static cairn_status meet_on_both_sides(cairn_diff_run *run, cairn_diff_side side,
                                       cairn_diff_node *node) {
    cairn_diff_node *twin = cairn_arena_allocate(&run->arena, 1, sizeof *twin);
    if (!twin) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    *twin = *node;
    CAIRN_TRY(cairn_diff_meet(run, side, node));
    return cairn_diff_meet(run, cairn_diff_other(side), twin);
}

/* `parent` is NULL for a root. `*child` is NULL if there is no such content. */
static cairn_status find_content(cairn_locator *locator, cairn_diff_side side,
                                 const cairn_diff_node *parent, cairn_bytes name,
                                 const cairn_id *id, cairn_diff_node **child) {
    cairn_diff_run *run = locator->run;
    bool is_top = !parent || parent->role != CAIRN_DIFF_CONTENT;
    locator->key.allocator = run->allocator;
    locator->key.size = 0;
    cairn_child_key_write(&locator->key, is_top && parent ? parent->id : NULL, name, id);
    CAIRN_TRY(cairn_buffer_status(&locator->key, run->error));
    cairn_mst_entry entry = {cairn_buffer_bytes(&locator->key), NULL};
    cairn_bytes children =
        is_top ? run->roots[side].children : cairn_diff_node_block(parent).children;
    *child = NULL;
    CAIRN_TRY(cairn_diff_find_child(run, children, entry.key, &entry.value));
    if (!entry.value) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_diff_read_child(run, is_top ? NULL : parent, entry, child));
    return cairn_diff_nodes_find(&run->met[side], (*child)->id)
               ? CAIRN_OK
               : meet_on_both_sides(run, side, *child);
}

/* ---- By path ---- */

typedef struct indexer {
    cairn_diff_run *run;
    struct cairn_locator_side *side;
} indexer;

static cairn_status index_reference(void *context, cairn_mst_entry entry) {
    const indexer *self = context;
    cairn_diff_node *node;
    cairn_entity_block block;
    uint32_t item = (uint32_t)self->side->all.all.count;
    CAIRN_TRY(cairn_diff_node_read(self->run, CAIRN_DIFF_OUTSIDE, entry.value, &node, &block));
    CAIRN_TRY(cairn_diff_nodes_add(self->run, &self->side->all, node));
    return cairn_index_add(&self->run->allocator, &self->side->all_by_path,
                           cairn_hash_bytes(0, node->path), item)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->run->error);
}

/* Only a selection that starts below the top of the world comes to this. */
static cairn_status find_reference_at(cairn_locator *locator, cairn_diff_side side,
                                      cairn_bytes path, cairn_diff_node **node) {
    cairn_diff_run *run = locator->run;
    indexer self = {run, &locator->sides[side]};
    if (!self.side->all.all.count) {
        CAIRN_TRY(cairn_mst_walk(&run->reader, &run->allocator, run->roots[side].definitions,
                                 index_reference, &self, run->error));
        CAIRN_TRY(cairn_mst_walk(&run->reader, &run->allocator, run->roots[side].outside,
                                 index_reference, &self, run->error));
    }
    cairn_index_search search =
        cairn_index_find(&self.side->all_by_path, cairn_hash_bytes(0, path));
    for (uint32_t item; cairn_index_next(&self.side->all_by_path, &search, &item);) {
        *node = self.side->all.all.items[item];
        if (cairn_bytes_equal((*node)->path, path)) {
            return CAIRN_OK;
        }
    }
    *node = NULL;
    return CAIRN_OK;
}

static CAIRN_NOINLINE cairn_status descend_to_parent(cairn_locator *locator, cairn_diff_side side,
                                                     const cairn_diff_node *reference,
                                                     cairn_diff_node **parent) {
    cairn_diff_run *run = locator->run;
    const char *path = cairn_arena_copy(&run->arena, reference->path);
    if (!path) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    char name[CAIRN_MAX_NAME_SIZE];
    size_t size;
    cairn_id id = {{0}};
    *parent = NULL;
    for (const char *rest = path; cairn_path_take_step(&rest, name, &size, &id) && *rest;) {
        CAIRN_TRY(find_content(locator, side, *parent, cairn_bytes_at(name, size), &id, parent));
        if (!*parent) {
            cairn_bytes so_far = cairn_bytes_at(path, (size_t)(rest - path) - 1);
            CAIRN_TRY(find_reference_at(locator, side, so_far, parent));
        }
        if (!*parent) {
            break;
        }
    }
    if (!*parent || !cairn_id_equal((*parent)->id, reference->parent)) {
        cairn_error_set(run->error, CAIRN_ERROR_FORMAT, "its path does not lead to its parent");
        cairn_error_in_entity(run->error, reference->path);
        return CAIRN_ERROR_FORMAT;
    }
    return CAIRN_OK;
}

/* ---- By id ---- */

static cairn_diff_node *recall(const cairn_locator *locator, cairn_diff_side side,
                               const cairn_id *id) {
    cairn_diff_node *node = cairn_diff_nodes_find(&locator->run->met[side], id);
    return node ? node : cairn_diff_nodes_find(&locator->sides[side].references, id);
}

/* After this, `recall` knows the entity if it has a reference block, and then its parent too. */
static cairn_status learn(cairn_locator *locator, cairn_diff_side side, const cairn_id *id,
                          unsigned depth) {
    cairn_diff_run *run = locator->run;
    if (recall(locator, side, id)) {
        return CAIRN_OK;
    }
    if (depth > CAIRN_MAX_HIERARCHY_DEPTH) {
        return cairn_fail_too_deep(run->error);
    }
    cairn_diff_node *node;
    CAIRN_TRY(cairn_diff_find_reference(run, side, CAIRN_DIFF_DEFINITION, id, &node));
    CAIRN_TRY(node ? CAIRN_OK
                   : cairn_diff_find_reference(run, side, CAIRN_DIFF_OUTSIDE, id, &node));
    if (!node) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_diff_nodes_add(run, &locator->sides[side].references, node));
    cairn_diff_node *parent = NULL;
    if (!cairn_id_is_none(node->parent)) {
        CAIRN_TRY(learn(locator, side, node->parent, depth + 1));
        parent = recall(locator, side, node->parent);
        CAIRN_TRY(parent ? CAIRN_OK : descend_to_parent(locator, side, node, &parent));
    }
    cairn_diff_node *content;
    return node->role == CAIRN_DIFF_DEFINITION
               ? find_content(locator, side, parent, node->name, id, &content)
               : CAIRN_OK;
}

cairn_status cairn_locate(cairn_locator *locator, const cairn_id *id,
                          cairn_diff_node *nodes[CAIRN_DIFF_SIDES]) {
    CAIRN_TRY(learn(locator, CAIRN_DIFF_BEFORE, id, 1));
    CAIRN_TRY(learn(locator, CAIRN_DIFF_AFTER, id, 1));
    nodes[CAIRN_DIFF_BEFORE] = recall(locator, CAIRN_DIFF_BEFORE, id);
    nodes[CAIRN_DIFF_AFTER] = recall(locator, CAIRN_DIFF_AFTER, id);
    return CAIRN_OK;
}

void cairn_locator_free(cairn_locator *locator) {
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        cairn_diff_nodes_free(locator->run, &locator->sides[side].references);
        cairn_diff_nodes_free(locator->run, &locator->sides[side].all);
        cairn_index_free(&locator->run->allocator, &locator->sides[side].all_by_path);
    }
    cairn_buffer_free(&locator->key);
}
