/* The shadow of a world: each entity as it was when the last step ended.
 *
 * Bringing it up to date has two halves, so that a failure changes nothing. A capture gives each
 * pending slot a fresh state beside its old one, and may fail. Then the fresh states are either
 * committed or abandoned, which cannot. After an abandoned capture the slots are still pending. */
#ifndef CAIRN_EDITOR_UNDO_SHADOW_H
#define CAIRN_EDITOR_UNDO_SHADOW_H

#include "base/bytes.h"
#include "editor/sync_mode.h"
#include "editor/undo/kept_layouts.h"

/* A reference in a value of the slot `owner`, in the list of the slot `target`. */
typedef struct cairn_mention {
    struct cairn_mention *previous;
    struct cairn_mention *next;
    uint32_t owner;
    uint32_t target;
} cairn_mention;

typedef struct cairn_child_order {
    size_t count;
    cairn_entity children[];
} cairn_child_order;

/* One allocation holds it, then its mentions, its name and its parts. */
typedef struct cairn_entity_state {
    cairn_id id;
    cairn_id parent;
    cairn_entity handle;
    const cairn_layout *layout; /* A kept one, or NULL. */
    cairn_child_order *order;   /* Under OrderedChildren. A fresh state may share the old one's. */
    size_t parts_size;
    uint32_t mention_count;
    uint16_t name_size; /* With its terminator. Zero if it is unnamed. */
    uint8_t origin;
    cairn_mention mentions[];
} cairn_entity_state;

static inline cairn_bytes cairn_state_name(const cairn_entity_state *state) {
    return cairn_bytes_at(state->mentions + state->mention_count, state->name_size);
}

/* Held parts, in the order of their names. */
static inline cairn_bytes cairn_state_parts(const cairn_entity_state *state) {
    return cairn_bytes_at(cairn_state_name(state).data + state->name_size, state->parts_size);
}

enum {
    CAIRN_SLOT_PENDING = 1 << 0,
    CAIRN_SLOT_RESTRUCTURED = 1 << 1, /* More than its values may have changed. */
    CAIRN_SLOT_KNOWS_SYNC = 1 << 2,   /* Parts were captured under the mode in `sync`. */

    /* The rest last for one capture. An entity is renewed if the old state of its id is of another
     * handle or shape, which only deleting it and making it again can bring back. */
    CAIRN_SLOT_RENEWED = 1 << 3,
    CAIRN_SLOT_PARENT_RENEWED = 1 << 4,
    CAIRN_SLOT_CHILD_RENEWED = 1 << 5
};

/* All about the entities that have had one index. */
typedef struct cairn_shadow_slot {
    cairn_entity handle;       /* The last that was seen alive. */
    cairn_entity_state *state; /* NULL if there was no entity. */
    cairn_entity_state *fresh; /* Likewise, or `state` itself if nothing differs. */
    cairn_mention *mentions;
    uint8_t flags;
    uint8_t sync;
} cairn_shadow_slot;

typedef struct cairn_shadow {
    const cairn_host *host;
    const cairn_sync_entities *known;
    cairn_entity ordered_children;
    cairn_watch *watch;
    CAIRN_ARRAY(cairn_shadow_slot) slots;
    cairn_index slots_by_index;
    CAIRN_ARRAY(uint32_t) pending; /* It has room for every slot. */
    bool has_renewals;
    cairn_kept_layouts layouts;
} cairn_shadow;

/* Starts with no states, and every entity pending. Call cairn_shadow_free even after a failure. */
cairn_status cairn_shadow_start(cairn_shadow *shadow, const cairn_host *host,
                                const cairn_sync_entities *known, cairn_error *error);
void cairn_shadow_free(cairn_shadow *shadow);

/* NULL if there is none. It lasts until a slot is next added. */
cairn_shadow_slot *cairn_shadow_find(const cairn_shadow *shadow, cairn_entity entity);

/* The slot of a living entity, which is added as pending if there is none. NULL without memory. */
cairn_shadow_slot *cairn_shadow_ensure(cairn_shadow *shadow, cairn_entity entity);

/* Makes the slots pending whose states may be out of date. */
cairn_status cairn_shadow_survey(cairn_shadow *shadow, cairn_error *error);

/* Surveys, then gives the pending slots their fresh states. It abandons them if it fails. */
cairn_status cairn_shadow_capture(cairn_shadow *shadow, cairn_error *error);

void cairn_shadow_commit(cairn_shadow *shadow);
void cairn_shadow_abandon(cairn_shadow *shadow);

#endif
