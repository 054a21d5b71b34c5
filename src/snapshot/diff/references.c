/* Compares the trees of reference blocks. */
#include "snapshot/diff/references.h"

#include "snapshot/diff/sort.h"

typedef struct found {
    cairn_diff_node *node;
    cairn_diff_side side;
} found;

typedef struct finder {
    cairn_diff_run *run;
    cairn_diff_role role;
    CAIRN_ARRAY(found) differing;
    cairn_diff_nodes parents[CAIRN_DIFF_SIDES]; /* So that many children share one reading. */
} finder;

static const cairn_digest *tree_of(const cairn_diff_run *run, cairn_diff_side side,
                                   cairn_diff_role role) {
    return role == CAIRN_DIFF_DEFINITION ? run->roots[side].definitions : run->roots[side].outside;
}

static cairn_status read_reference(cairn_diff_run *run, cairn_diff_role role, cairn_mst_entry entry,
                                   cairn_diff_node **node) {
    cairn_entity_block block;
    CAIRN_TRY(cairn_diff_node_read(run, role, entry.value, node, &block));
    if (!cairn_bytes_equal(entry.key, cairn_bytes_at(block.id, sizeof *block.id))) {
        cairn_error_set(run->error, CAIRN_ERROR_FORMAT, "it is listed under another entity's id");
        cairn_error_in_block(run->error, entry.value);
        return CAIRN_ERROR_FORMAT;
    }
    return CAIRN_OK;
}

cairn_status cairn_diff_find_reference(cairn_diff_run *run, cairn_diff_side side,
                                       cairn_diff_role role, const cairn_id *id,
                                       cairn_diff_node **node) {
    *node = NULL;
    if (!tree_of(run, side, role)) {
        return CAIRN_OK;
    }
    cairn_mst_entry entry = {cairn_bytes_at(id, sizeof *id), NULL};
    CAIRN_TRY(cairn_mst_find(&run->reader, tree_of(run, side, role), entry.key, &entry.value,
                             run->error));
    return entry.value ? read_reference(run, role, entry, node) : CAIRN_OK;
}

static cairn_status keep(finder *find, cairn_diff_side side, cairn_mst_entry entry) {
    if (!entry.value) {
        return CAIRN_OK;
    }
    cairn_diff_run *run = find->run;
    cairn_diff_node *node;
    CAIRN_TRY(read_reference(run, find->role, entry, &node));
    bool is_content = cairn_diff_nodes_find(&run->met[CAIRN_DIFF_BEFORE], node->id) ||
                      cairn_diff_nodes_find(&run->met[CAIRN_DIFF_AFTER], node->id);
    if (!is_content && !CAIRN_PUSH(&run->allocator, &find->differing, (found){node, side})) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    return CAIRN_OK;
}

static cairn_status keep_difference(void *context, cairn_bytes key, const cairn_digest *before,
                                    const cairn_digest *after) {
    finder *find = context;
    if (find->run->limit && find->differing.count / CAIRN_DIFF_SIDES > find->run->limit) {
        find->run->is_cut_short = true;
        return CAIRN_ERROR_LIMIT; /* Only to stop the visit. */
    }
    CAIRN_TRY(keep(context, CAIRN_DIFF_BEFORE, (cairn_mst_entry){key, before}));
    return keep(context, CAIRN_DIFF_AFTER, (cairn_mst_entry){key, after});
}

static cairn_status compare_trees(finder *find, cairn_diff_role role) {
    cairn_diff_run *run = find->run;
    find->role = role;
    if (run->is_cut_short) {
        return CAIRN_OK;
    }
    cairn_status status =
        cairn_mst_diff(&run->reader, &run->allocator, tree_of(run, CAIRN_DIFF_BEFORE, role),
                       tree_of(run, CAIRN_DIFF_AFTER, role), keep_difference, find, run->error);
    return run->is_cut_short ? CAIRN_OK : status;
}

static bool has_tag(const cairn_entity_block *block, const cairn_id *tag) {
    if (!block->sections[CAIRN_SECTION_TAGS].size) {
        return false;
    }
    cairn_cursor in = cairn_cursor_over(block->sections[CAIRN_SECTION_TAGS], NULL);
    for (size_t left = cairn_section_open(&in); left; left--) {
        if (cairn_id_equal(cairn_section_next(&in, CAIRN_SECTION_TAGS).first, tag)) {
            return true;
        }
    }
    return false;
}

static bool has_parts(const cairn_diff_node *node) {
    cairn_entity_block block = cairn_diff_node_block(node);
    for (size_t section = 0; section < CAIRN_SECTION_COUNT; section++) {
        if (block.sections[section].size) {
            return true;
        }
    }
    return false;
}

static cairn_status find_parent(finder *find, cairn_diff_side side, const cairn_id *id,
                                cairn_diff_node **parent) {
    *parent = cairn_diff_nodes_find(&find->parents[side], id);
    if (*parent) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_diff_find_reference(find->run, side, CAIRN_DIFF_DEFINITION, id, parent));
    return *parent ? cairn_diff_nodes_add(find->run, &find->parents[side], *parent) : CAIRN_OK;
}

/* An unselected prefab or type brings its children along. If both sides have the parent, a child
 * that one of them lacks was really added or removed. */
static cairn_status decide_incidental(finder *find, found child) {
    const cairn_diff_run *run = find->run;
    const cairn_diff_node *met = cairn_diff_nodes_find(&run->met[child.side], child.node->parent);
    child.node->incidental = true;
    if (child.node->role != CAIRN_DIFF_DEFINITION || cairn_id_is_none(child.node->parent)) {
        return CAIRN_OK;
    }
    if (met && !met->partner) {
        child.node->incidental = met->incidental || met->role != CAIRN_DIFF_DEFINITION;
        return CAIRN_OK;
    }
    for (cairn_diff_side side = CAIRN_DIFF_BEFORE; side < CAIRN_DIFF_SIDES; side++) {
        cairn_diff_node *parent;
        CAIRN_TRY(find_parent(find, side, child.node->parent, &parent));
        cairn_entity_block block = cairn_diff_node_block(parent);
        if (!has_tag(&block, &run->known.prefab) && !(block.layout && has_parts(child.node))) {
            return CAIRN_OK;
        }
    }
    child.node->incidental = false;
    return CAIRN_OK;
}

static cairn_bytes path_size_of(const void *item, cairn_diff_key *room) {
    const found *reference = item;
    return cairn_diff_number_key(reference->node->path.size, room);
}

static cairn_status meet_references(finder *find) {
    cairn_diff_run *run = find->run;
    CAIRN_TRY(compare_trees(find, CAIRN_DIFF_DEFINITION));
    CAIRN_TRY(compare_trees(find, CAIRN_DIFF_OUTSIDE));
    /* This puts parents before their children. */
    CAIRN_TRY(CAIRN_DIFF_SORT(run, &find->differing, path_size_of));
    const found *differing = find->differing.items;
    for (size_t i = 0; i < find->differing.count; i++) {
        CAIRN_TRY(cairn_diff_meet(run, differing[i].side, differing[i].node));
    }
    for (size_t i = 0; i < find->differing.count; i++) {
        if (!differing[i].node->partner) {
            CAIRN_TRY(decide_incidental(find, differing[i]));
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_diff_walk_references(cairn_diff_run *run) {
    finder find = {.run = run};
    cairn_status status = meet_references(&find);
    cairn_deallocate(&run->allocator, find.differing.items);
    cairn_diff_nodes_free(run, &find.parents[CAIRN_DIFF_BEFORE]);
    cairn_diff_nodes_free(run, &find.parents[CAIRN_DIFF_AFTER]);
    return status;
}
