/* Learning which entities are selected and where each belongs: at first, and after changes. */
#include "base/hash.h"
#include "host/selection.h"
#include "snapshot/track/exclusions.h"
#include "snapshot/track/family.h"
#include "snapshot/track/lane.h"
#include "snapshot/track/queue.h"
#include "snapshot/track/uses.h"

enum {
    BATCH = 128,
    AHEAD = 16
};

/* ---- The selection ---- */

static bool is_root(const cairn_outline *outline, cairn_entity entity) {
    cairn_index_search search =
        cairn_index_find(&outline->roots_by_handle, cairn_hash_integer(entity));
    for (uint32_t item; cairn_index_next(&outline->roots_by_handle, &search, &item);) {
        if (outline->roots.items[item] == entity) {
            return true;
        }
    }
    return false;
}

/* Sets `must_restart` if a path now leads to another entity. */
static bool find_roots(cairn_tracker *tracker) {
    cairn_outline *outline = &tracker->outline;
    cairn_id tag = cairn_host_describe(&tracker->host, tracker->selection.tag).id;
    if (tracker->selection.tag && cairn_id_is_none(&tag)) {
        return cairn_tracker_fail(tracker, CAIRN_FAIL(tracker->error, CAIRN_ERROR_ARGUMENT,
                                                      "the selection's tag is not alive"));
    }
    for (size_t i = 0; i < tracker->selection.root_count; i++) {
        cairn_entity root = 0;
        if (!cairn_tracker_check(tracker,
                                 cairn_path_find(&tracker->host, tracker->selection.roots[i], &root,
                                                 tracker->error))) {
            return false;
        }
        if (outline->is_built) {
            outline->must_restart |= outline->roots.items[i] != root;
        } else if (CAIRN_TRACKER_PUSH(tracker, &outline->roots, root)) {
            (void)cairn_tracker_got_memory(
                tracker, cairn_index_add(&tracker->host.allocator, &outline->roots_by_handle,
                                         cairn_hash_integer(root), (uint32_t)i));
        }
    }
    return outline->status == CAIRN_OK && !outline->must_restart;
}

static bool is_under_roots(const cairn_tracker *tracker, cairn_entity entity) {
    for (size_t depth = 0; entity && depth < CAIRN_MAX_HIERARCHY_DEPTH; depth++) {
        if (is_root(&tracker->outline, entity)) {
            return true;
        }
        entity = cairn_host_describe(&tracker->host, entity).parent;
    }
    return false;
}

static bool is_content(cairn_tracker *tracker, cairn_entity entity, const cairn_entity_info *info) {
    return info->origin == CAIRN_ORIGIN_CONTENT &&
           !(info->name && cairn_entity_is_implied(tracker, entity, info));
}

/* Gives a node its parent and key, and attaches it if it is selected. Every node's role is known.
 */
static void place(cairn_tracker *tracker, uint32_t node, const cairn_entity_info *info) {
    uint32_t parent = cairn_node_find(tracker, info->parent);
    bool is_selected = cairn_node_is(tracker, node, CAIRN_NODE_SELECTED);
    bool is_top = !cairn_node_is(tracker, parent, CAIRN_NODE_SELECTED);
    cairn_bytes key =
        cairn_node_spell_key(tracker, node, is_selected && is_top ? parent : 0, info->name);
    const cairn_node *placed = cairn_node_at(tracker, node);
    bool has_moved = placed->parent != parent;
    bool has_new_key = !cairn_bytes_equal(cairn_forest_key(&placed->item), key);
    if (cairn_node_is(tracker, node, CAIRN_NODE_ATTACHED) &&
        (has_moved || has_new_key || is_top != cairn_node_is(tracker, node, CAIRN_NODE_TOP))) {
        (void)CAIRN_TRACKER_PUSH(tracker, &tracker->numbers, cairn_family_detach(tracker, node));
    }
    if (has_moved || has_new_key) {
        cairn_node_at(tracker, node)->parent = parent;
        cairn_node_set_key(tracker, node, key);
        cairn_uses_reconsider(tracker, node);
        tracker->outline.depth_epoch += has_moved && tracker->outline.is_built;
    }
    if (is_selected && !cairn_node_is(tracker, node, CAIRN_NODE_ATTACHED)) {
        cairn_family_attach(tracker, node);
    }
}

/* ---- At first ---- */

/* Returns the entity's node if it could be placed at once, as most can, and otherwise zero. */
static uint32_t select_at_first(cairn_tracker *tracker, cairn_entity entity,
                                const cairn_entity_info *info) {
    if (!is_content(tracker, entity, info)) {
        return 0;
    }
    uint32_t node = cairn_node_for(tracker, entity);
    node = node ? node : cairn_node_adopt(tracker, entity, info);
    if (!node) {
        return 0;
    }
    cairn_node_flag(tracker, node, CAIRN_NODE_SELECTED, true);
    uint32_t parent = cairn_node_for(tracker, info->parent);
    if (info->parent && !cairn_node_is(tracker, parent, CAIRN_NODE_QUEUED)) {
        (void)CAIRN_TRACKER_PUSH(tracker, &tracker->suspects, node);
        return 0;
    }
    cairn_node_at(tracker, node)->parent = parent;
    cairn_family_attach(tracker, node);
    cairn_queue(tracker, node);
    return tracker->outline.status == CAIRN_OK ? node : 0;
}

/* The unnamed siblings that follow a placed entity go wherever it went. Returns how many. */
static size_t select_siblings(cairn_tracker *tracker, uint32_t placed, const cairn_entity *entities,
                              const cairn_entity_info *infos, size_t count) {
    uint32_t first = (uint32_t)tracker->outline.nodes.count;
    uint32_t parent = cairn_node_at(tracker, placed)->parent;
    unsigned flags = CAIRN_NODE_SELECTED | CAIRN_NODE_ATTACHED | CAIRN_NODE_QUEUED |
                     (parent ? 0 : CAIRN_NODE_TOP);
    count = cairn_nodes_adopt_siblings(tracker, parent, entities, infos, count, flags);
    if (count) {
        cairn_number_list *queue = &tracker->outline.queues.items[cairn_node_depth(tracker, first)];
        (void)cairn_numbers_append(tracker, queue, first, count);
        cairn_family_admit(tracker, parent, first, count);
    }
    return count;
}

static void select_all(cairn_tracker *tracker, const cairn_entity_list *candidates) {
    size_t known = tracker->outline.nodes.count;
    if (candidates->count > known) {
        cairn_lanes_warm(tracker, tracker->outline.nodes.items + known,
                         (candidates->count - known) * sizeof(cairn_node));
    }
    for (size_t first = 0; first < candidates->count && !tracker->outline.status; first += BATCH) {
        cairn_entity_info infos[BATCH];
        const cairn_entity *entities = candidates->items + first;
        size_t count = cairn_smaller(candidates->count - first, BATCH);
        tracker->host.describe(tracker->host.world, entities, count, infos);
        for (size_t i = 0; i < count && tracker->outline.status == CAIRN_OK;) {
            uint32_t placed = select_at_first(tracker, entities[i], &infos[i]);
            i++;
            i += placed ? select_siblings(tracker, placed, entities + i, infos + i, count - i) : 0;
        }
    }
    cairn_number_list *unplaced = &tracker->suspects;
    for (size_t i = 0; i < unplaced->count && tracker->outline.status == CAIRN_OK; i++) {
        cairn_entity entity = cairn_node_at(tracker, unplaced->items[i])->entity;
        cairn_entity_info info = cairn_host_describe(&tracker->host, entity);
        place(tracker, unplaced->items[i], &info);
    }
    for (size_t i = 0; i < unplaced->count && tracker->outline.status == CAIRN_OK; i++) {
        cairn_queue(tracker, unplaced->items[i]);
    }
    unplaced->count = 0;
}

/* To notice an entity leaving the roots, with all below it, each one under them has a node. */
static void flag_under_roots(cairn_tracker *tracker, const cairn_entity_list *under) {
    for (size_t i = 0; i < under->count && tracker->outline.status == CAIRN_OK; i++) {
        uint32_t node = cairn_node_find(tracker, under->items[i]);
        cairn_node_flag(tracker, node, CAIRN_NODE_UNDER_ROOTS, node != 0);
    }
}

void cairn_membership_build(cairn_tracker *tracker) {
    const cairn_host *host = &tracker->host;
    cairn_outline *outline = &tracker->outline;
    cairn_entity_list candidates = {0};
    outline->known = cairn_known_entities_find(host);
    outline->references_are_stale = true;
    tracker->suspects.count = 0;
    tracker->changed.count = 0;
    /* The spare room is for the few others that a snapshot mentions. */
    if (find_roots(tracker) &&
        cairn_tracker_check(tracker,
                            cairn_select_below(host, outline->roots.items, outline->roots.count,
                                               &candidates, tracker->error)) &&
        cairn_nodes_start(tracker, candidates.count + 256)) {
        if (tracker->watch && outline->roots.count) {
            flag_under_roots(tracker, &candidates);
        }
        if (cairn_tracker_check(tracker, cairn_select_tagged(host, tracker->selection.tag,
                                                             &candidates, tracker->error))) {
            select_all(tracker, &candidates);
            cairn_queue(tracker, 0);
        }
    }
    cairn_deallocate(&host->allocator, candidates.items);
}

/* ---- After changes. `numbers` gathers the nodes to queue once every node has its parent. ---- */

void cairn_membership_doubt(cairn_tracker *tracker, cairn_entity entity) {
    (void)CAIRN_TRACKER_PUSH(tracker, &tracker->changed, entity);
}

/* Whether a selected entity is sure to keep its role and its place by itself, as after a set. If
 * its parent loses either, the entity is doubted then. */
static bool differs_only_in_parts(const cairn_tracker *tracker, uint32_t node,
                                  const cairn_entity_info *info) {
    const cairn_node *known = cairn_node_at(tracker, node);
    const cairn_node_detail *detail = cairn_node_detail_of(tracker, node);
    unsigned role = known->item.flags & (CAIRN_NODE_SELECTED | CAIRN_NODE_EXAMINED);
    bool has_plain_parent =
        !known->parent || (cairn_node_is(tracker, known->parent, CAIRN_NODE_SELECTED) &&
                           !cairn_node_detail_of(tracker, known->parent)->type);
    return role == CAIRN_NODE_SELECTED && has_plain_parent && !tracker->selection.tag &&
           info->origin == CAIRN_ORIGIN_CONTENT && !info->layout && !detail->type &&
           !detail->order && info->parent == cairn_node_at(tracker, known->parent)->entity &&
           cairn_id_equal(&info->id, cairn_node_id(known)) &&
           cairn_bytes_equal(cairn_text(info->name), cairn_node_name(known));
}

static void sift_changes(cairn_tracker *tracker, const cairn_entity *entities, size_t count) {
    uint32_t nodes[BATCH];
    cairn_entity_info infos[BATCH];
    for (size_t i = 0; i < count; i++) {
        nodes[i] = cairn_node_for_index(tracker, entities[i]);
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_PREFETCH(&cairn_node_at(tracker, nodes[i])->item.flags);
        CAIRN_PREFETCH(&cairn_node_at(tracker, nodes[i])->detail);
    }
    tracker->host.describe(tracker->host.world, entities, count, infos);
    for (size_t i = 0; i < count; i++) {
        if (cairn_node_at(tracker, nodes[i])->entity == entities[i] &&
            differs_only_in_parts(tracker, nodes[i], &infos[i])) {
            (void)CAIRN_TRACKER_PUSH(tracker, &tracker->numbers, nodes[i]);
        } else {
            cairn_membership_doubt(tracker, entities[i]);
        }
    }
}

static cairn_status note_changes(void *context, const cairn_entity *entities, size_t count,
                                 bool values_only) {
    cairn_tracker *tracker = context;
    if (values_only && CAIRN_TRACKER_RESERVE(tracker, &tracker->suspects, count + 1)) {
        for (size_t i = 0; i < count; i++) {
            uint32_t node = cairn_node_for_index(tracker, entities[i]);
            tracker->suspects.items[tracker->suspects.count] = node;
            tracker->suspects.count += node != 0;
        }
    }
    for (size_t first = 0; !values_only && first < count; first += BATCH) {
        sift_changes(tracker, entities + first, cairn_smaller(count - first, BATCH));
    }
    return tracker->outline.status;
}

static void doubt_children(cairn_tracker *tracker, cairn_entity parent) {
    (void)cairn_tracker_check(
        tracker,
        cairn_host_append_children(&tracker->host, parent, &tracker->changed, tracker->error));
}

static void rewrite_referrers(cairn_tracker *tracker, uint32_t target) {
    const cairn_edge *edges = tracker->outline.edges.items;
    for (uint32_t edge = cairn_node_detail_of(tracker, target)->edges_in; edge;
         edge = edges[edge].next_in) {
        (void)CAIRN_TRACKER_PUSH(tracker, &tracker->numbers, edges[edge].referrer);
    }
}

static void deselect(cairn_tracker *tracker, uint32_t node) {
    if (cairn_node_is(tracker, node, CAIRN_NODE_ATTACHED)) {
        (void)CAIRN_TRACKER_PUSH(tracker, &tracker->numbers, cairn_family_detach(tracker, node));
    }
    cairn_plan_assign(tracker, node, 0);
    cairn_edges_drop(tracker, cairn_edges_take(tracker, node));
    cairn_family_forget_order(tracker, cairn_node_detail_of(tracker, node));
    cairn_node_flag(tracker, node, CAIRN_NODE_SELECTED, false);
    cairn_node_at(tracker, node)->item.value = (cairn_digest){{0}};
}

/* The node's entity is gone, or has become another. */
static void retire(cairn_tracker *tracker, uint32_t node) {
    deselect(tracker, node);
    cairn_node_set_key(tracker, node, (cairn_bytes){0});
    cairn_node_flag(tracker, node,
                    CAIRN_NODE_UNDER_ROOTS | CAIRN_NODE_BUILT_IN | CAIRN_NODE_EXAMINED |
                        CAIRN_NODE_EPHEMERAL,
                    false);
    cairn_node *gone = cairn_node_at(tracker, node);
    gone->entity = 0;
    gone->parent = 0;
    if (gone->detail) {
        cairn_node_detail_of(tracker, node)->type = NULL;
        tracker->outline.depth_epoch++;
    }
}

/* The first pass: afterwards no node stands for an entity that is gone. */
static void check_life(cairn_tracker *tracker, cairn_entity entity, const cairn_entity_info *info) {
    uint32_t node = cairn_node_for_index(tracker, entity);
    const cairn_node *known = cairn_node_at(tracker, node);
    cairn_id id =
        known->entity == entity ? info->id : cairn_host_describe(&tracker->host, known->entity).id;
    if (!node || (known->entity && cairn_id_equal(&id, cairn_node_id(known)))) {
        return;
    }
    /* Plans are found by handles, so one with this handle's old id would be used again. */
    tracker->outline.must_restart |=
        !cairn_id_is_none(&id) && (cairn_node_detail_of(tracker, node)->plan_count ||
                                   cairn_node_is(tracker, node, CAIRN_NODE_EXAMINED));
    cairn_entity former = known->entity;
    if (former) {
        retire(tracker, node);
        if (!cairn_id_is_none(&id)) {
            doubt_children(tracker, former);
        }
    }
    cairn_uses_reconsider(tracker, node);
    rewrite_referrers(tracker, node);
}

/* Whether all that plans and roles were worked out from still holds of a known entity. */
static bool is_as_known(cairn_tracker *tracker, uint32_t node, const cairn_entity_info *info) {
    cairn_entity entity = cairn_node_at(tracker, node)->entity;
    return cairn_node_has_layout(tracker, node, info->layout) &&
           (!cairn_node_is(tracker, node, CAIRN_NODE_EXAMINED) ||
            cairn_entity_is_ephemeral(tracker, entity) ==
                cairn_node_is(tracker, node, CAIRN_NODE_EPHEMERAL));
}

static void check_meaning(cairn_tracker *tracker, uint32_t node, const cairn_entity_info *info) {
    cairn_outline *outline = &tracker->outline;
    uint32_t parent = cairn_node_for(tracker, info->parent);
    outline->must_restart |= node && !is_as_known(tracker, node, info);
    if (cairn_node_detail_of(tracker, parent)->type) {
        const cairn_layout *layout = cairn_host_describe(&tracker->host, info->parent).layout;
        outline->must_restart |= !cairn_node_has_layout(tracker, parent, layout);
    }
    /* An unselected definition shows its parts, and brings its unselected children. */
    const unsigned role = CAIRN_NODE_DEFINED | CAIRN_NODE_SELECTED;
    outline->references_are_stale |=
        (cairn_node_at(tracker, node)->item.flags & role) == CAIRN_NODE_DEFINED ||
        ((cairn_node_at(tracker, parent)->item.flags & role) == CAIRN_NODE_DEFINED &&
         !cairn_node_is(tracker, node, CAIRN_NODE_CONSULTED));
}

/* The second pass: afterwards every node has its role. */
static void check_role(cairn_tracker *tracker, cairn_entity entity, const cairn_entity_info *info) {
    const cairn_selection *selection = &tracker->selection;
    uint32_t node = cairn_node_for(tracker, entity);
    check_meaning(tracker, node, info);
    bool is_under = selection->root_count && is_under_roots(tracker, entity);
    bool is_selected = (is_under || !selection->root_count) &&
                       (!selection->tag || cairn_entity_owns(tracker, entity, selection->tag)) &&
                       is_content(tracker, entity, info);
    node = node || !(is_selected || is_under) ? node : cairn_node_find(tracker, entity);
    if (!node) {
        return;
    }
    bool was_selected = cairn_node_is(tracker, node, CAIRN_NODE_SELECTED);
    if (was_selected && !is_selected) {
        deselect(tracker, node);
    }
    if (was_selected != is_selected ||
        is_under != cairn_node_is(tracker, node, CAIRN_NODE_UNDER_ROOTS)) {
        cairn_node_flag(tracker, node, CAIRN_NODE_SELECTED, is_selected);
        cairn_node_flag(tracker, node, CAIRN_NODE_UNDER_ROOTS, is_under);
        cairn_uses_reconsider(tracker, node);
        doubt_children(tracker, entity);
    }
    cairn_node_flag(tracker, node, CAIRN_NODE_BUILT_IN, info->origin == CAIRN_ORIGIN_BUILT_IN);
}

/* The third pass. */
static void check_place(cairn_tracker *tracker, cairn_entity entity,
                        const cairn_entity_info *info) {
    uint32_t node = cairn_node_for(tracker, entity);
    if (node) {
        place(tracker, node, info);
        cairn_family_doubt_order(tracker, node);
        (void)CAIRN_TRACKER_PUSH(tracker, &tracker->numbers, node);
    }
}

typedef void check_fn(cairn_tracker *tracker, cairn_entity entity, const cairn_entity_info *info);

/* A check may add to the changed entities. */
static void check_changed(cairn_tracker *tracker, check_fn *check, bool takes_dead) {
    const cairn_outline *outline = &tracker->outline;
    for (size_t first = 0; first < tracker->changed.count;) {
        cairn_entity_info infos[BATCH];
        size_t count = cairn_smaller(tracker->changed.count - first, BATCH);
        tracker->host.describe(tracker->host.world, tracker->changed.items + first, count, infos);
        for (size_t i = 0; i < count; i++) {
            if (outline->status != CAIRN_OK || outline->must_restart) {
                return;
            }
            if (takes_dead || !cairn_id_is_none(&infos[i].id)) {
                check(tracker, tracker->changed.items[first + i], &infos[i]);
            }
        }
        first += count;
    }
}

void cairn_membership_update(cairn_tracker *tracker) {
    const cairn_host *host = &tracker->host;
    cairn_outline *outline = &tracker->outline;
    tracker->numbers.count = 0;
    if (!find_roots(tracker) ||
        !cairn_tracker_check(tracker, host->changes(host->world, tracker->watch, note_changes,
                                                    tracker, tracker->error))) {
        return;
    }
    check_changed(tracker, check_life, true);
    check_changed(tracker, check_role, false);
    check_changed(tracker, check_place, false);
    tracker->changed.count = 0;
    if (outline->status != CAIRN_OK || outline->must_restart) {
        return;
    }
    for (size_t i = 0; i < tracker->numbers.count; i++) {
        if (i + AHEAD < tracker->numbers.count) {
            CAIRN_PREFETCH(&cairn_node_at(tracker, tracker->numbers.items[i + AHEAD])->item.flags);
        }
        cairn_queue(tracker, tracker->numbers.items[i]);
    }
    cairn_suspects_check(tracker);
}
