/* Where each entity stands: under which parent, among which siblings, by which name. */
#ifndef CAIRN_ECS_HIERARCHY_H
#define CAIRN_ECS_HIERARCHY_H

#include "ecs/journal.h"

/* Zero if there is no such child. */
uint32_t cairn_hierarchy_find(const cairn_world *world, uint32_t parent, cairn_bytes name);

/* Whether `entity` is `top` or below it. */
bool cairn_hierarchy_contains(const cairn_world *world, uint32_t top, uint32_t entity);

/* The entity after `at` in a walk of `top`'s subtree that takes parents first, or zero. */
uint32_t cairn_hierarchy_walk(const cairn_world *world, uint32_t top, uint32_t at);

/* Refuses to put `levels` more levels under `parent` if that passes the depth limit. */
cairn_status cairn_hierarchy_require_depth(cairn_world *world, uint32_t parent, uint32_t levels);

/* Checks that a new child of `parent` may have the name, and makes a copy for it to own. There is
 * then room to list it. */
cairn_status cairn_hierarchy_prepare_name(cairn_world *world, uint32_t parent, cairn_bytes name,
                                          char **copy);

/* Makes an entity's name, if it has one, known or unknown to cairn_hierarchy_find. */
void cairn_hierarchy_list_name(cairn_world *world, uint32_t entity);
void cairn_hierarchy_unlist_name(cairn_world *world, uint32_t entity);

/* Gives an entity another parent, name or both. A NULL name is none. No trait acts. */
cairn_status cairn_hierarchy_place(cairn_world *world, uint32_t entity, uint32_t parent,
                                   const char *name);

/* Moves an entity in front of another of its siblings, or to the end if that is zero. */
cairn_status cairn_hierarchy_reorder(cairn_world *world, uint32_t entity, uint32_t before);

/* Puts an entity that is in no list in front of `before`, or last. The parent has a detail, and
 * the journal has room. */
CAIRN_INLINE void cairn_hierarchy_link(cairn_world *world, uint32_t entity, uint32_t parent,
                                       uint32_t before) {
    cairn_entity_node *nodes = world->entities.nodes;
    cairn_entity_detail *family = cairn_detail_of(world, parent);
    uint32_t first = family->first_child;
    uint32_t follower = before ? before : first;
    uint32_t previous = first ? nodes[follower].previous : entity;
    cairn_journal_touch(world, entity);
    cairn_track_order(world, parent);
    if (world->journal.is_open) {
        cairn_journal_touch_links(world, parent);
        cairn_journal_touch_links(world, follower);
        cairn_journal_touch_links(world, previous);
    }
    nodes[entity].parent = parent;
    nodes[entity].previous = previous;
    nodes[entity].next = before;
    if (before == first) {
        family->first_child = entity;
    } else {
        nodes[previous].next = entity;
    }
    if (first) {
        nodes[follower].previous = entity;
    }
    family->child_count++;
}

/* Takes an entity out of its parent's list. The journal has room. */
CAIRN_INLINE void cairn_hierarchy_unlink(cairn_world *world, uint32_t entity) {
    cairn_entity_node *nodes = world->entities.nodes;
    cairn_entity_node node = nodes[entity];
    cairn_entity_detail *family = cairn_detail_of(world, node.parent);
    uint32_t follower = node.next ? node.next : family->first_child;
    cairn_journal_touch(world, entity);
    cairn_track_order(world, node.parent);
    if (world->journal.is_open) {
        cairn_journal_touch_links(world, node.parent);
        cairn_journal_touch_links(world, follower);
        cairn_journal_touch_links(world, node.previous);
    }
    if (family->first_child == entity) {
        family->first_child = node.next;
    } else {
        nodes[node.previous].next = node.next;
    }
    nodes[follower].previous = node.previous;
    family->child_count--;
}

/* To be called when any but a leaf may have moved. */
void cairn_hierarchy_forget_depths(cairn_world *world);

#endif
