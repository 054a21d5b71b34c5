/* What the adapter knows of each entity. */
#ifndef CAIRN_FLECS_RECORD_H
#define CAIRN_FLECS_RECORD_H

#include "mirror.h"

enum {
    RECORD_LINKED = 1 << 0, /* It is among its parent's children. */
    RECORD_INDEXED = 1 << 1,
    RECORD_HIDDEN = 1 << 2,   /* Machinery, which no list of entities has. */
    RECORD_PROGRAMS = 1 << 3, /* The program's code needs it, so a restore never deletes it. */
    RECORD_TAGGED = 1 << 4,   /* It, or an entity above it, has the tag that selects. */
    RECORD_NAMED = 1 << 5,
    RECORD_FLAT = 1 << 6,
    RECORD_COMPONENT = 1 << 7,
    RECORD_SIDE_PARTS = 1 << 8, /* It may have DontFragment parts. */
    RECORD_UNPUBLISHED = 1 << 9,
    /* It had a name and nothing of the program's when the world was attached, as a C tag has. */
    RECORD_BARE_AT_FIRST = 1 << 10,
    RECORD_IMPLIES_ORDER = 1 << 11, /* See cairn_flecs_has_implied_order. */
    /* For the length of a transaction. */
    RECORD_TOUCHED = 1 << 12,
    RECORD_FRESH = 1 << 13,
    RECORD_DOOMED = 1 << 14, /* Dead to Cairn. Flecs deletes it if the transaction is kept. */
    RECORD_DISORDERED = 1 << 15
};

/* There is one for each index, and that of index zero has the root entities as its children. */
typedef struct record {
    ecs_entity_t entity; /* Zero if none has been met. */
    cairn_id id;
    const ecs_table_t *table; /* Only to be compared. */
    uint32_t parent;
    uint32_t previous; /* The first child's is the last. */
    uint32_t next;
    uint32_t first_child;
    uint32_t flat_children;
    uint16_t flags;
    uint8_t origin;
    /* The origin that its parts suggest. A transaction may state another, which holds until this
     * changes. */
    uint8_t natural;
} record;

static inline record *record_at(adapter *self, ecs_entity_t entity) {
    return paged_item(&self->record_pages, (uint32_t)entity, sizeof(record));
}

static inline void set_flag(record *item, unsigned flag, bool is_set) {
    item->flags = (uint16_t)(is_set ? item->flags | flag : item->flags & ~flag);
}

/* ---- record.c ---- */

/* Brings a living entity's record up to date. A new one has no id yet. */
record *cairn_flecs_settle(adapter *self, ecs_entity_t entity);
record *cairn_flecs_settle_in(adapter *self, ecs_entity_t entity, const mirror *table);

/* The record, with an id, of an entity that Cairn is to take for alive. Otherwise NULL. */
record *cairn_flecs_living(adapter *self, ecs_entity_t entity);

/* For an entity that Flecs has deleted. */
void cairn_flecs_retire(adapter *self, record *gone);

void cairn_flecs_claim_for_program(adapter *self, ecs_entity_t entity);

/* Nothing tells a tag that C code keeps the handle of from one that a script made. So both are
 * content, but a restore deletes none that was there from the first. */
void cairn_flecs_note_bare_entities(adapter *self);
bool cairn_flecs_is_registered(adapter *self, const record *item);

/* Whether it has itself as a part, or as the first of a pair. Those are Flecs's singletons. */
bool cairn_flecs_is_singleton(const adapter *self, ecs_entity_t entity);

/* Whether it is a component that is neither a tag nor a C++ module. */
bool cairn_flecs_has_values(const adapter *self, ecs_entity_t entity);

/* ---- queried.c ---- */

/* False outside a transaction. Flecs shows no query that lacks an entity, and no term of an
 * observer that has just one. */
bool cairn_flecs_is_queried(adapter *self, ecs_entity_t entity);

/* ---- family.c ---- */

/* Puts it after the sibling `previous`, or first if that is zero. */
void cairn_flecs_link_after(adapter *self, record *child, ecs_entity_t parent, uint32_t previous);
void cairn_flecs_link_last(adapter *self, record *child, ecs_entity_t parent);
void cairn_flecs_unlink(adapter *self, record *child);
uint32_t cairn_flecs_previous(adapter *self, const record *child); /* Zero for the first. */

/* Takes over the order of each family that Flecs orders. */
void cairn_flecs_follow_orders(adapter *self);

/* The reverse, for one parent. */
void cairn_flecs_impose_order(adapter *self, ecs_entity_t parent);

/* With `save_parent_storage`, a parent that has ordered children only because some have `Parent`
 * shows the tags OrderedChildren and sync.ImpliedOrder. It really has them only while a transaction
 * may change them: the second of these adds both, and the third takes them again. */
bool cairn_flecs_has_implied_order(adapter *self, ecs_entity_t parent);
void cairn_flecs_unpack_order(adapter *self, ecs_entity_t parent);
void cairn_flecs_pack_order(adapter *self, ecs_entity_t parent);

/* Removes OrderedChildren, which Flecs's own call refuses if some child has `Parent`. */
void cairn_flecs_remove_order(adapter *self, ecs_entity_t parent);

/* Whether an entity that is given a parent, having none, is to use the `Parent` component. */
bool cairn_flecs_should_be_flat(adapter *self, const cairn_id *id, ecs_entity_t parent);

#endif
