/* The steps of a rewind. All that can fail comes first, inside one transaction of the host's. */
#ifndef CAIRN_SNAPSHOT_ROLLBACK_REWIND_H
#define CAIRN_SNAPSHOT_ROLLBACK_REWIND_H

#include "snapshot/rollback/ring.h"

/* An entity that may differ from its record in the checkpoint, and is to be put back. */
typedef struct cairn_rewound {
    const cairn_ring_record *record;
    bool is_returning;
    bool must_place;
    bool needs_parts;
    bool lacks_parts; /* They name an entity outside the selection that has died. */
    bool is_ordered;
} cairn_rewound;

/* A value that is about to be replaced: by `copy`, or if there is none, in place. */
typedef struct cairn_assignment {
    cairn_entity entity;
    const cairn_ring_type *type;
    void *value;
    const void *wanted;
    void *copy;
} cairn_assignment;

/* NULL unless the entity with this index is in the list. */
static inline cairn_rewound *cairn_rewound_of(const cairn_rollback *ring, cairn_entity entity) {
    const cairn_ring_slot *slot = cairn_ring_slot_of(ring, entity);
    cairn_rewound *rewound = slot && slot->rewound_at < ring->lists.rewound.count
                                 ? &ring->lists.rewound.items[slot->rewound_at]
                                 : NULL;
    return rewound && (uint32_t)rewound->record->entity == (uint32_t)entity ? rewound : NULL;
}

/* In the order of a rewind. `stamp` is the checkpoint's. */
cairn_status cairn_rewind_announce_values(cairn_rollback *ring, uint64_t stamp);
cairn_status cairn_rewind_entities(cairn_rollback *ring, uint64_t stamp);
cairn_status cairn_rewind_parts(cairn_rollback *ring);
cairn_status cairn_rewind_siblings(cairn_rollback *ring, uint64_t stamp);
cairn_status cairn_rewind_copy_values(cairn_rollback *ring);

/* Then one of these. */
void cairn_rewind_values(cairn_rollback *ring, uint64_t stamp);
void cairn_rewind_drop_copies(cairn_rollback *ring);

/* Puts the rows of a dirty page in order. False if they cannot be, and its group is disordered. */
bool cairn_rewind_page_order(cairn_rollback *ring, const cairn_ring_page *page,
                             cairn_ring_sheet *rows);

/* Does what can be done for a disordered group. */
void cairn_rewind_group_order(cairn_rollback *ring, cairn_ring_group *group, uint64_t stamp);

#endif
