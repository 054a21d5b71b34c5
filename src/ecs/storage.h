/* Keeping each part stored as its Sparse and DontFragment traits say.
 *
 * Those traits are refused for a part that is in use, except through the host, which may write
 * parts in any order. The values then move after the transaction. Until that works, which a lock or
 * a lack of memory can put off, they stay as they are stored. */
#ifndef CAIRN_ECS_STORAGE_H
#define CAIRN_ECS_STORAGE_H

#include "ecs/table.h"

/* Refuses to add or remove the storage trait `key` while an entity has a part that it governs. */
cairn_status cairn_storage_require_unused(cairn_world *world, uint32_t entity, cairn_part_key key);

/* Follows a change to the entity's storage traits. */
static inline void cairn_storage_note_change(cairn_world *world, uint32_t entity) {
    const cairn_entity_detail *detail = cairn_detail_of(world, entity);
    world->tables.has_stale_storage |= detail->uses[0] || detail->uses[1];
}

/* Moves the values of each part whose storage is stale. No transaction is open. */
void cairn_storage_settle(cairn_world *world);

#endif
