/* Descends two entity trees together, skipping the subtrees that they share.
 *
 * An entity that has no partner yet may have moved, and then nothing below it need be read. Only
 * opening the other side's unmatched entities can tell. So matched pairs go first, and then the
 * side that has read less opens its next entity: the reading wasted on a moved subtree stays in
 * proportion to that which finds its new place. */
#include "snapshot/diff/walk.h"

#include "snapshot/diff/children.h"

enum {
    FIRST_ALLOWANCE = 2 * CAIRN_MAX_INLINE,
    ALLOWANCE_GROWTH = 4
};

typedef struct task {
    cairn_diff_node *node;
    size_t allowance; /* With more children than this, an unmatched node waits another turn. */
} task;

typedef struct queue {
    CAIRN_ARRAY(task) tasks;
    size_t next;
} queue;

typedef struct listing {
    CAIRN_ARRAY(cairn_mst_entry) entries;
    size_t allowance;
    bool cut_short;
} listing;

typedef struct walker {
    cairn_diff_run *run;
    queue matched; /* The earlier node of each pair. */
    queue unmatched[CAIRN_DIFF_SIDES];
    size_t effort[CAIRN_DIFF_SIDES];
    const cairn_diff_node *parents[CAIRN_DIFF_SIDES]; /* Of the children being met. */
    listing listed;
    cairn_arena keys;
} walker;

cairn_status cairn_diff_read_child(cairn_diff_run *run, const cairn_diff_node *parent,
                                   cairn_mst_entry entry, cairn_diff_node **child) {
    if (parent && parent->depth == CAIRN_MAX_HIERARCHY_DEPTH) {
        return CAIRN_FAIL(run->error, CAIRN_ERROR_LIMIT, "entities are nested more than %d deep",
                          CAIRN_MAX_HIERARCHY_DEPTH);
    }
    cairn_entity_block block;
    CAIRN_TRY(cairn_diff_node_read(run, CAIRN_DIFF_CONTENT, entry.value, child, &block));
    cairn_id *named_parent = parent ? NULL : cairn_arena_allocate(&run->arena, 1, sizeof(cairn_id));
    if (!parent && !named_parent) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    (*child)->parent = parent ? parent->id : named_parent;
    (*child)->depth = (uint16_t)(parent ? parent->depth + 1 : 1);
    cairn_status status = cairn_child_key_check(entry.key, &block, named_parent, run->error);
    if (status != CAIRN_OK) {
        cairn_error_in_block(run->error, entry.value);
    }
    return status;
}

static bool is_empty(const queue *waiting) {
    return waiting->next == waiting->tasks.count;
}

static task take(queue *waiting) {
    return waiting->tasks.items[waiting->next++];
}

static cairn_status enqueue(walker *walk, queue *waiting, cairn_diff_node *node, size_t allowance) {
    if (!CAIRN_PUSH(&walk->run->allocator, &waiting->tasks, (task){node, allowance})) {
        return CAIRN_FAIL_MEMORY(walk->run->error);
    }
    return CAIRN_OK;
}

static cairn_status meet_child(walker *walk, cairn_diff_side side, cairn_mst_entry entry) {
    cairn_diff_node *child;
    CAIRN_TRY(cairn_diff_read_child(walk->run, walk->parents[side], entry, &child));
    CAIRN_TRY(cairn_diff_meet(walk->run, side, child));
    cairn_diff_node *partner = child->partner;
    if (partner && (child->has_children || partner->has_children)) {
        return enqueue(walk, &walk->matched, side == CAIRN_DIFF_BEFORE ? child : partner, 0);
    }
    return child->has_children ? enqueue(walk, &walk->unmatched[side], child, FIRST_ALLOWANCE)
                               : CAIRN_OK;
}

static cairn_status meet_difference(void *context, cairn_bytes key, const cairn_digest *before,
                                    const cairn_digest *after) {
    if (before) {
        CAIRN_TRY(meet_child(context, CAIRN_DIFF_BEFORE, (cairn_mst_entry){key, before}));
    }
    return after ? meet_child(context, CAIRN_DIFF_AFTER, (cairn_mst_entry){key, after}) : CAIRN_OK;
}

static cairn_status keep_entry(void *context, cairn_mst_entry entry) {
    walker *walk = context;
    listing *list = &walk->listed;
    if (list->entries.count == list->allowance) {
        list->cut_short = true;
        return CAIRN_ERROR_LIMIT; /* Only to stop the visit. */
    }
    entry.key.data = (const uint8_t *)cairn_arena_copy(&walk->keys, entry.key);
    if (!entry.key.data || !CAIRN_PUSH(&walk->run->allocator, &list->entries, entry)) {
        return CAIRN_FAIL_MEMORY(walk->run->error);
    }
    return CAIRN_OK;
}

static cairn_status list_children(walker *walk, cairn_bytes children, size_t allowance) {
    cairn_diff_run *run = walk->run;
    listing *list = &walk->listed;
    list->entries.count = 0;
    list->allowance = allowance;
    list->cut_short = false;
    cairn_status status =
        cairn_children_walk(&run->reader, &run->allocator, children, keep_entry, walk, run->error);
    return list->cut_short ? CAIRN_OK : status;
}

static cairn_status meet_differing_children(walker *walk, cairn_bytes before, cairn_bytes after) {
    return cairn_diff_visit_children(walk->run, before, after, meet_difference, walk);
}

/* A node that was opened before it found its partner has met all of its children. The partner then
 * meets all of its own, so that those which stayed are matched too. */
static cairn_status descend_pair(walker *walk, const cairn_diff_node *before) {
    const cairn_diff_node *after = before->partner;
    walk->parents[CAIRN_DIFF_BEFORE] = before;
    walk->parents[CAIRN_DIFF_AFTER] = after;
    return meet_differing_children(walk,
                                   cairn_diff_node_block(before->opened ? NULL : before).children,
                                   cairn_diff_node_block(after->opened ? NULL : after).children);
}

static cairn_status try_to_open(walker *walk, cairn_diff_side side) {
    task turn = take(&walk->unmatched[side]);
    if (turn.node->partner) {
        return CAIRN_OK;
    }
    bool may_find_partner = !is_empty(&walk->unmatched[cairn_diff_other(side)]) &&
                            turn.allowance <= SIZE_MAX / ALLOWANCE_GROWTH;
    cairn_arena_reset(&walk->keys);
    CAIRN_TRY(list_children(walk, cairn_diff_node_block(turn.node).children,
                            may_find_partner ? turn.allowance : SIZE_MAX));
    const listing *list = &walk->listed;
    walk->effort[side] += list->entries.count;
    if (list->cut_short) {
        return enqueue(walk, &walk->unmatched[side], turn.node, turn.allowance * ALLOWANCE_GROWTH);
    }
    turn.node->opened = true;
    walk->parents[side] = turn.node;
    for (size_t i = 0; i < list->entries.count; i++) {
        CAIRN_TRY(meet_child(walk, side, list->entries.items[i]));
    }
    return CAIRN_OK;
}

static cairn_status walk_trees(walker *walk) {
    const cairn_root_block *roots = walk->run->roots;
    CAIRN_TRY(meet_differing_children(walk, roots[CAIRN_DIFF_BEFORE].children,
                                      roots[CAIRN_DIFF_AFTER].children));
    for (;;) {
        while (!is_empty(&walk->matched)) {
            CAIRN_TRY(descend_pair(walk, take(&walk->matched).node));
        }
        cairn_diff_side side = walk->effort[CAIRN_DIFF_BEFORE] <= walk->effort[CAIRN_DIFF_AFTER]
                                   ? CAIRN_DIFF_BEFORE
                                   : CAIRN_DIFF_AFTER;
        if (is_empty(&walk->unmatched[side])) {
            side = cairn_diff_other(side);
        }
        if (is_empty(&walk->unmatched[side])) {
            return CAIRN_OK;
        }
        CAIRN_TRY(try_to_open(walk, side));
    }
}

cairn_status cairn_diff_walk(cairn_diff_run *run) {
    walker walk = {.run = run, .keys = {.allocator = run->allocator}};
    cairn_status status = walk_trees(&walk);
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        cairn_deallocate(&run->allocator, walk.unmatched[side].tasks.items);
    }
    cairn_deallocate(&run->allocator, walk.matched.tasks.items);
    cairn_deallocate(&run->allocator, walk.listed.entries.items);
    cairn_arena_free(&walk.keys);
    return status;
}
