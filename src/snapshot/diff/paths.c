/* Finds entities by id, as cheaply as it can, to spell their paths. */
#include "snapshot/diff/paths.h"

#include "host/path.h"
#include "snapshot/diff/references.h"
#include "snapshot/diff/walk.h"

typedef struct lister {
    cairn_diff_run *run;
    cairn_diff_nodes *nodes;
    const cairn_diff_node *parent;
} lister;

static cairn_status add_child(void *context, cairn_mst_entry entry) {
    const lister *list = context;
    cairn_diff_node *child;
    CAIRN_TRY(cairn_diff_read_child(list->run, list->parent, entry, &child));
    return cairn_diff_nodes_add(list->run, list->nodes, child);
}

/* Replaces the stand-in of a child that was looked for in vain. */
static cairn_status learn_child(void *context, cairn_mst_entry entry) {
    const lister *list = context;
    cairn_diff_node *child;
    CAIRN_TRY(cairn_diff_read_child(list->run, list->parent, entry, &child));
    cairn_diff_node *known = cairn_diff_nodes_find(list->nodes, child->id);
    if (!known) {
        return cairn_diff_nodes_add(list->run, list->nodes, child);
    }
    *known = *child;
    return CAIRN_OK;
}

static cairn_status visit_children(lister *list, cairn_bytes children, cairn_mst_visit_fn *visit) {
    cairn_diff_run *run = list->run;
    return cairn_children_walk(&run->reader, &run->allocator, children, visit, list, run->error);
}

cairn_status cairn_diff_paths_learn_children(cairn_diff_paths *paths,
                                             const cairn_diff_node *parent) {
    cairn_bytes children = cairn_diff_node_block(parent).children;
    if (!children.size || children.data[0] == CAIRN_CBOR_LINK) {
        return CAIRN_OK;
    }
    lister list = {paths->run, &paths->looked_up[CAIRN_DIFF_AFTER], parent};
    return visit_children(&list, children, learn_child);
}

/* One side serves for both: what the walk did not meet has the same name and parent on each. */
static cairn_status scan(cairn_diff_paths *paths) {
    paths->may_scan = false;
    lister list = {paths->run, &paths->scanned, NULL};
    CAIRN_TRY(visit_children(&list, paths->run->roots[CAIRN_DIFF_AFTER].children, add_child));
    for (size_t i = 0; i < paths->scanned.all.count; i++) {
        list.parent = paths->scanned.all.items[i];
        if (list.parent->has_children) {
            cairn_bytes children = cairn_diff_node_block(list.parent).children;
            CAIRN_TRY(visit_children(&list, children, add_child));
        }
    }
    return CAIRN_OK;
}

/* An unnamed root, whose path is '#' and the id. */
static cairn_status make_stand_in(cairn_diff_run *run, const cairn_id *id, cairn_diff_node **node) {
    cairn_id *ids = cairn_arena_allocate(&run->arena, 2, sizeof *ids);
    *node = cairn_arena_allocate(&run->arena, 1, sizeof **node);
    if (!ids || !*node) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    ids[0] = *id;
    **node = (cairn_diff_node){.id = &ids[0], .parent = &ids[1]};
    return CAIRN_OK;
}

static cairn_status look_up(cairn_diff_paths *paths, cairn_diff_side side, const cairn_id *id,
                            cairn_diff_node **node) {
    cairn_diff_run *run = paths->run;
    CAIRN_TRY(cairn_diff_find_reference(run, side, CAIRN_DIFF_DEFINITION, id, node));
    if (!*node) {
        CAIRN_TRY(cairn_diff_find_reference(run, side, CAIRN_DIFF_OUTSIDE, id, node));
    }
    if (!*node && paths->may_scan) {
        CAIRN_TRY(scan(paths));
        *node = cairn_diff_nodes_find(&paths->scanned, id);
    }
    if (!*node) {
        CAIRN_TRY(make_stand_in(run, id, node));
    }
    return cairn_diff_nodes_add(run, &paths->looked_up[side], *node);
}

static cairn_diff_node *recall(const cairn_diff_paths *paths, cairn_diff_side side,
                               const cairn_id *id) {
    const cairn_diff_nodes *met = paths->run->met;
    cairn_diff_node *node = cairn_diff_nodes_find(&met[side], id);
    if (node) {
        return node;
    }
    const cairn_diff_node *opposite = cairn_diff_nodes_find(&met[cairn_diff_other(side)], id);
    if (opposite && opposite->partner) {
        return opposite->partner;
    }
    node = cairn_diff_nodes_find(&paths->looked_up[side], id);
    return node || opposite ? node : cairn_diff_nodes_find(&paths->scanned, id);
}

/* Lists the entity and its ancestors, up to a root or to one that knows its path. */
static cairn_status climb(cairn_diff_paths *paths, cairn_diff_side side, const cairn_id *id) {
    cairn_diff_run *run = paths->run;
    while (paths->chain.count < CAIRN_MAX_HIERARCHY_DEPTH) {
        cairn_diff_node *node = recall(paths, side, id);
        if (!node && !run->roots[side].definitions) {
            /* Without roots there is only what the other side knows. */
            node = cairn_diff_nodes_find(&run->met[cairn_diff_other(side)], id);
        }
        if (!node) {
            CAIRN_TRY(look_up(paths, side, id, &node));
        }
        if (!CAIRN_PUSH(&run->allocator, &paths->chain, node)) {
            return CAIRN_FAIL_MEMORY(run->error);
        }
        if (node->path.size || cairn_id_is_none(node->parent)) {
            return CAIRN_OK;
        }
        id = node->parent;
    }
    return CAIRN_FAIL(run->error, CAIRN_ERROR_LIMIT, "entities are nested more than %d deep",
                      CAIRN_MAX_HIERARCHY_DEPTH);
}

cairn_status cairn_diff_path(cairn_diff_paths *paths, cairn_diff_side side, const cairn_id *id,
                             cairn_bytes *path) {
    /* Blocks list bases without their relationship, which so has no reference block. */
    if (cairn_id_equal(id, &paths->run->known.is_a)) {
        *path = cairn_text("flecs.core.IsA");
        return CAIRN_OK;
    }
    cairn_buffer *text = &paths->text;
    text->allocator = paths->run->allocator;
    text->size = 0;
    cairn_entity living = 0;
    if (paths->host) {
        CAIRN_TRY(paths->host->find_ids(paths->host->world, id, 1, &living, paths->run->error));
    }
    paths->chain.count = 0;
    CAIRN_TRY(living ? cairn_path_write(paths->host, living, text, paths->run->error)
                     : climb(paths, side, id));
    for (size_t i = paths->chain.count; i-- > 0;) {
        const cairn_diff_node *node = paths->chain.items[i];
        if (node->path.size) {
            cairn_buffer_append(text, node->path.data, node->path.size);
        } else {
            cairn_path_append(text, node->name, node->id);
        }
    }
    *path = cairn_buffer_bytes(text);
    return cairn_buffer_status(text, paths->run->error);
}

void cairn_diff_paths_blame(cairn_diff_paths *paths, cairn_diff_side side, const cairn_id *entity,
                            const cairn_id *type) {
    /* A further failure must not replace the one being described. */
    cairn_error *error = paths->run->error;
    paths->run->error = NULL;
    paths->may_scan = false;
    cairn_bytes path;
    if (cairn_diff_path(paths, side, entity, &path) == CAIRN_OK) {
        cairn_error_in_entity(error, path);
    }
    if (type && cairn_diff_path(paths, side, type, &path) == CAIRN_OK) {
        cairn_error_in_component(error, path);
    }
    paths->run->error = error;
}

void cairn_diff_paths_free(cairn_diff_paths *paths) {
    cairn_diff_nodes_free(paths->run, &paths->looked_up[CAIRN_DIFF_BEFORE]);
    cairn_diff_nodes_free(paths->run, &paths->looked_up[CAIRN_DIFF_AFTER]);
    cairn_diff_nodes_free(paths->run, &paths->scanned);
    cairn_deallocate(&paths->run->allocator, (void *)paths->chain.items);
    cairn_buffer_free(&paths->text);
}
