/* Descends depth first, which reaches a difference soonest, and in the order of frontier.h. Below
 * an entity that one side lacks it looks last, since the entity may turn out to have moved. */
#include "snapshot/desync/search.h"

#include "snapshot/diff/children.h"
#include "snapshot/diff/parts.h"
#include "snapshot/diff/walk.h"

typedef struct level {
    cairn_diff_run *run;
    size_t *differences;
    const cairn_diff_node *parents[CAIRN_DIFF_SIDES];
} level;

static bool differ_themselves(const cairn_diff_node *a, const cairn_diff_node *b) {
    cairn_entity_block first = cairn_diff_node_block(a);
    cairn_entity_block second = cairn_diff_node_block(b);
    return !cairn_diff_same_sections(&first, &second) || !cairn_bytes_equal(a->name, b->name) ||
           !cairn_id_equal(a->parent, b->parent) || !cairn_bytes_equal(first.order, second.order) ||
           !cairn_bytes_equal(
               cairn_bytes_at(first.layout, first.layout ? sizeof(cairn_digest) : 0),
               cairn_bytes_at(second.layout, second.layout ? sizeof(cairn_digest) : 0));
}

static cairn_status meet_difference(void *context, cairn_bytes key, const cairn_digest *before,
                                    const cairn_digest *after);

static cairn_bytes unmet_children(const cairn_diff_node *node) {
    return cairn_diff_node_block(node->opened ? NULL : node).children;
}

/* Goes below a node and its partner. */
static cairn_status descend(const level *above, cairn_diff_side side, const cairn_diff_node *node) {
    level below = *above;
    below.parents[side] = node;
    below.parents[cairn_diff_other(side)] = node->partner;
    return cairn_diff_visit_children(above->run, unmet_children(below.parents[CAIRN_DIFF_BEFORE]),
                                     unmet_children(below.parents[CAIRN_DIFF_AFTER]),
                                     meet_difference, &below);
}

/* A node counts as a difference until it has a partner that is the same. */
static cairn_status meet_child(const level *at, cairn_diff_side side, cairn_mst_entry entry) {
    cairn_diff_node *child;
    CAIRN_TRY(cairn_diff_read_child(at->run, at->parents[side], entry, &child));
    CAIRN_TRY(cairn_diff_meet(at->run, side, child));
    if (!child->partner) {
        ++*at->differences;
        return CAIRN_OK;
    }
    *at->differences -= !differ_themselves(child, child->partner);
    return descend(at, side, child);
}

static cairn_status meet_difference(void *context, cairn_bytes key, const cairn_digest *before,
                                    const cairn_digest *after) {
    const level *at = context;
    if (*at->differences >= at->run->limit) {
        at->run->is_cut_short = true;
        return CAIRN_ERROR_LIMIT; /* Only to stop the visit. */
    }
    CAIRN_TRY(before ? meet_child(at, CAIRN_DIFF_BEFORE, (cairn_mst_entry){key, before})
                     : CAIRN_OK);
    return after ? meet_child(at, CAIRN_DIFF_AFTER, (cairn_mst_entry){key, after}) : CAIRN_OK;
}

static cairn_status open_lone(const level *top, cairn_diff_side side, cairn_diff_node *node) {
    cairn_bytes children[CAIRN_DIFF_SIDES] = {{0}};
    children[side] = unmet_children(node);
    node->opened = true;
    level below = *top;
    below.parents[side] = node;
    return cairn_diff_visit_children(top->run, children[CAIRN_DIFF_BEFORE],
                                     children[CAIRN_DIFF_AFTER], meet_difference, &below);
}

static cairn_status search(level *top) {
    cairn_diff_run *run = top->run;
    CAIRN_TRY(cairn_diff_visit_children(run, run->roots[CAIRN_DIFF_BEFORE].children,
                                        run->roots[CAIRN_DIFF_AFTER].children, meet_difference,
                                        top));
    for (size_t next[CAIRN_DIFF_SIDES] = {0};;) {
        cairn_diff_side side = next[CAIRN_DIFF_BEFORE] < run->met[CAIRN_DIFF_BEFORE].all.count
                                   ? CAIRN_DIFF_BEFORE
                                   : CAIRN_DIFF_AFTER;
        if (next[side] == run->met[side].all.count) {
            return CAIRN_OK;
        }
        cairn_diff_node *node = run->met[side].all.items[next[side]++];
        if (!node->partner && node->has_children) {
            CAIRN_TRY(open_lone(top, side, node));
        }
    }
}

cairn_status cairn_desync_search(cairn_diff_run *run) {
    size_t differences = 0;
    level top = {.run = run, .differences = &differences};
    cairn_status status = search(&top);
    return run->is_cut_short ? CAIRN_OK : status;
}
