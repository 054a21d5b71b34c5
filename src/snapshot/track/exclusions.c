/* The parts and entities that docs/format.md says are not content. */
#include "snapshot/track/exclusions.h"

#include "schema/layout.h"

static cairn_entity child(const cairn_host *host, cairn_entity parent, const char *name) {
    return parent ? host->find_child(host->world, parent, cairn_text(name)) : 0;
}

/* By name, since a search by id could make the host index every entity. */
cairn_known_entities cairn_known_entities_find(const cairn_host *host) {
    cairn_entity core = child(host, host->find_child(host->world, 0, cairn_text("flecs")), "core");
    cairn_entity sync = host->find_child(host->world, 0, cairn_text("sync"));
    return (cairn_known_entities){.is_a = child(host, core, "IsA"),
                                  .prefab = child(host, core, "Prefab"),
                                  .ordered_children = child(host, core, "OrderedChildren"),
                                  .merge = child(host, sync, "Merge"),
                                  .sync = child(host, sync, "Sync"),
                                  .ephemeral = child(host, sync, "Ephemeral")};
}

typedef struct part_search part_search;
struct part_search {
    cairn_tracker *tracker;
    bool (*matches)(const part_search *search, const cairn_column *column);
    cairn_part part;
    bool found;
};

static cairn_status search_batch(void *context, const cairn_batch *batch) {
    part_search *search = context;
    for (size_t i = 0; i < batch->column_count && !search->found; i++) {
        search->found = search->matches(search, &batch->columns[i]);
    }
    return CAIRN_OK;
}

static bool has_match(cairn_entity entity, part_search search) {
    const cairn_host *host = &search.tracker->host;
    (void)cairn_tracker_check(search.tracker, host->read(host->world, &entity, 1, search_batch,
                                                         &search, search.tracker->error));
    return search.found;
}

static bool is_the_part(const part_search *search, const cairn_column *column) {
    return column->mark == CAIRN_MARK_NONE && column->part.component == search->part.component &&
           column->part.target == search->part.target;
}

bool cairn_entity_owns(cairn_tracker *tracker, cairn_entity entity, cairn_entity tag) {
    return has_match(entity, (part_search){tracker, is_the_part, {tag, 0}, false});
}

static const cairn_layout *layout_of_parent(const cairn_tracker *tracker,
                                            const cairn_entity_info *info) {
    return info->name && info->parent ? cairn_host_describe(&tracker->host, info->parent).layout
                                      : NULL;
}

bool cairn_entity_has_rules_in_layout(const cairn_tracker *tracker, cairn_entity entity) {
    cairn_entity_info info = cairn_host_describe(&tracker->host, entity);
    const cairn_layout *owner = layout_of_parent(tracker, &info);
    return info.layout || (owner && cairn_layout_find_member(owner, cairn_text(info.name)));
}

/* A member's own (Sync, Ephemeral) speaks of its values, not of its use as a tag. */
bool cairn_entity_is_ephemeral(cairn_tracker *tracker, cairn_entity entity) {
    const cairn_known_entities *known = &tracker->outline.known;
    const cairn_layout *layout = cairn_host_describe(&tracker->host, entity).layout;
    if (layout) {
        return layout->sync == CAIRN_SYNC_EPHEMERAL;
    }
    part_search search = {tracker, is_the_part, {known->sync, known->ephemeral}, false};
    return has_match(entity, search) && !cairn_entity_has_rules_in_layout(tracker, entity);
}

bool cairn_node_is_ephemeral(cairn_tracker *tracker, uint32_t node) {
    if (node && !cairn_node_is(tracker, node, CAIRN_NODE_EXAMINED)) {
        cairn_node_flag(tracker, node, CAIRN_NODE_EXAMINED, true);
        cairn_node_flag(tracker, node, CAIRN_NODE_EPHEMERAL,
                        cairn_entity_is_ephemeral(tracker, cairn_node_at(tracker, node)->entity));
    }
    return cairn_node_is(tracker, node, CAIRN_NODE_EPHEMERAL);
}

/* Goes by the nodes, so that a tag which stops being Ephemeral is noticed. */
static bool is_saved(const part_search *search, const cairn_column *column) {
    cairn_tracker *tracker = search->tracker;
    return !cairn_node_is_ephemeral(tracker, cairn_node_find(tracker, column->part.component)) &&
           !cairn_node_is_ephemeral(tracker, cairn_node_find(tracker, column->type));
}

static bool is_saved_on_member(const part_search *search, const cairn_column *column) {
    return !cairn_column_is_rule(search->tracker, column) && is_saved(search, column);
}

bool cairn_entity_is_implied(cairn_tracker *tracker, cairn_entity entity,
                             const cairn_entity_info *info) {
    const cairn_layout *owner = info->layout ? NULL : layout_of_parent(tracker, info);
    if (owner) {
        /* So that a change to the layout is noticed. */
        (void)cairn_node_find(tracker, info->parent);
    }
    if (owner && cairn_layout_find_member(owner, cairn_text(info->name))) {
        return !has_match(entity, (part_search){.tracker = tracker, .matches = is_saved_on_member});
    }
    return owner && cairn_layout_find_constant(owner, cairn_text(info->name)) &&
           !has_match(entity, (part_search){.tracker = tracker, .matches = is_saved});
}
