/* The nodes of a tracker: what it knows of each entity, apart from its parts. A pointer to a node
 * or a detail lasts until another is added. */
#ifndef CAIRN_SNAPSHOT_TRACK_NODES_H
#define CAIRN_SNAPSHOT_TRACK_NODES_H

#include "snapshot/track/tracker.h"

enum {
    CAIRN_PAGE_BITS = 10,
    CAIRN_PAGE_SIZE = 1 << CAIRN_PAGE_BITS
};

static inline cairn_node *cairn_node_at(const cairn_tracker *tracker, uint32_t node) {
    return &tracker->outline.nodes.items[node];
}

static inline bool cairn_node_is(const cairn_tracker *tracker, uint32_t node, unsigned flags) {
    return (cairn_node_at(tracker, node)->item.flags & flags) != 0;
}

static inline void cairn_node_flag(const cairn_tracker *tracker, uint32_t node, unsigned flags,
                                   bool are_set) {
    uint16_t *all = &cairn_node_at(tracker, node)->item.flags;
    *all = (uint16_t)(are_set ? *all | flags : *all & ~flags);
}

/* It lasts until the node's key changes. */
static inline const cairn_id *cairn_node_id(const cairn_node *node) {
    return node->item.has_long_key ? &node->item.key.long_key->id : &node->item.key.id;
}

/* Empty for an unnamed entity. */
static inline cairn_bytes cairn_node_name(const cairn_node *node) {
    const cairn_long_key *key = node->item.has_long_key ? node->item.key.long_key : NULL;
    size_t start = key && key->bytes[0] == CAIRN_KEY_UNDER_PARENT ? 1 + sizeof(cairn_id) : 0;
    return key && key->bytes[start] != CAIRN_KEY_UNNAMED
               ? cairn_bytes_at(key->bytes + start, key->size - start)
               : (cairn_bytes){0};
}

/* Write only to one that cairn_node_own_detail gave. */
static inline cairn_node_detail *cairn_node_detail_of(const cairn_tracker *tracker, uint32_t node) {
    return &tracker->outline.details.items[cairn_node_at(tracker, node)->detail];
}

/* NULL on failure. */
cairn_node_detail *cairn_node_add_detail(cairn_tracker *tracker, uint32_t node);

static inline cairn_node_detail *cairn_node_own_detail(cairn_tracker *tracker, uint32_t node) {
    return cairn_node_at(tracker, node)->detail ? cairn_node_detail_of(tracker, node)
                                                : cairn_node_add_detail(tracker, node);
}

/* The node for the index of a handle, or zero. */
static inline uint32_t cairn_node_for_index(const cairn_tracker *tracker, cairn_entity entity) {
    size_t page = (uint32_t)entity >> CAIRN_PAGE_BITS;
    if (page >= tracker->outline.pages.count || !tracker->outline.pages.items[page]) {
        return 0;
    }
    return tracker->outline.pages.items[page][entity % CAIRN_PAGE_SIZE];
}

/* The node that stands for this very entity, or zero. */
static inline uint32_t cairn_node_for(const cairn_tracker *tracker, cairn_entity entity) {
    uint32_t node = cairn_node_for_index(tracker, entity);
    return cairn_node_at(tracker, node)->entity == entity ? node : 0;
}

/* Appends `count` numbers in a row to a list. False on failure. */
bool cairn_numbers_append(cairn_tracker *tracker, cairn_number_list *list, uint32_t first,
                          size_t count);

/* Sets up node zero, with room for `count` more. */
bool cairn_nodes_start(cairn_tracker *tracker, size_t count);
void cairn_nodes_free(cairn_tracker *tracker);

/* Has the node for an entity's index, which stands for none, stand for it. It has no parent yet.
 * Zero on failure. */
uint32_t cairn_node_adopt(cairn_tracker *tracker, cairn_entity entity,
                          const cairn_entity_info *info);

/* Gives new nodes, numbered in a row, to the first so many of these entities that are unnamed
 * content, no types, and children of `parent`. They take `flags`. Returns how many. */
size_t cairn_nodes_adopt_siblings(cairn_tracker *tracker, uint32_t parent,
                                  const cairn_entity *entities, const cairn_entity_info *infos,
                                  size_t count, unsigned flags);

/* The node of a living entity, adopted with its ancestors if need be. Zero for a dead one, whose
 * index has a node afterwards all the same, and on failure. */
uint32_t cairn_node_find(cairn_tracker *tracker, cairn_entity entity);

/* The key that a node has under a name, in the tracker's scratch memory. `outer` is the parent's
 * node if it is a top entity, and otherwise zero. */
cairn_bytes cairn_node_spell_key(cairn_tracker *tracker, uint32_t node, uint32_t outer,
                                 const char *name);

/* The node is not attached. */
void cairn_node_set_key(cairn_tracker *tracker, uint32_t node, cairn_bytes key);

/* The number of entities on the path to it, both ends counted. Zero on failure. */
uint32_t cairn_node_depth(cairn_tracker *tracker, uint32_t node);

/* Whether a layout, which may be NULL, is still the one that the node was adopted with. */
bool cairn_node_has_layout(cairn_tracker *tracker, uint32_t node, const cairn_layout *layout);

/* The node's type with its codec. NULL on failure. */
const cairn_saved_type *cairn_node_type(cairn_tracker *tracker, uint32_t node);

#endif
