/* The stable ids of a Flecs world's entities. */
#ifndef CAIRN_FLECS_IDS_H
#define CAIRN_FLECS_IDS_H

#include "record.h"

/* The first or the second eight bytes, big-endian. */
static inline uint64_t id_half(const cairn_id *id, size_t half) {
    const uint8_t *bytes = id->bytes + (8 * half);
    return (uint64_t)bytes[0] << 56 | (uint64_t)bytes[1] << 48 | (uint64_t)bytes[2] << 40 |
           (uint64_t)bytes[3] << 32 | (uint64_t)bytes[4] << 24 | (uint64_t)bytes[5] << 16 |
           (uint64_t)bytes[6] << 8 | bytes[7];
}

static inline cairn_id id_from_halves(uint64_t first, uint64_t second) {
    cairn_id id;
    for (size_t i = 0; i < 8; i++) {
        id.bytes[i] = (uint8_t)(first >> (56 - (8 * i)));
        id.bytes[8 + i] = (uint8_t)(second >> (56 - (8 * i)));
    }
    return id;
}

/* ---- ids.c ---- */

/* Gives it an id if it has none. */
void cairn_flecs_identify(adapter *self, record *item);

/* The id is free. */
void cairn_flecs_assign_id(adapter *self, record *item, const cairn_id *id);
void cairn_flecs_withdraw_id(adapter *self, record *item);

/* Each gives an id that is free. A name that is too long gives none. */
cairn_id cairn_flecs_next_id(adapter *self, cairn_origin origin);
cairn_id cairn_flecs_derive_id(adapter *self, ecs_entity_t parent, const char *name);

/* Zero if no living entity has it. */
ecs_entity_t cairn_flecs_find_id(adapter *self, const cairn_id *id);

/* Makes the index whole, as it must be before the prefix changes. */
void cairn_flecs_index_counted(adapter *self);

/* ---- id_component.c ---- */

/* Takes the id that one of the entity's components states, if that is free. */
bool cairn_flecs_adopt_id(adapter *self, record *item);

/* Has the program's component, if it can, hold the id that a transaction gave. */
void cairn_flecs_fill_id(adapter *self, const record *item);

void cairn_flecs_publish_later(adapter *self, record *item);

/* Does nothing while the world is deferred or read-only. */
void cairn_flecs_publish_ids(adapter *self);

/* Makes sync.Id, whose type holds the adapter. */
void cairn_flecs_make_id_component(adapter *self);

/* The adapter that such a type holds. NULL for any other, or for none. */
adapter *cairn_flecs_adapter_of(const ecs_type_info_t *info);

/* ---- keepers.c ---- */

void cairn_flecs_make_keepers_home(adapter *self);

/* For when sync.Id is being removed from the entity. */
void cairn_flecs_note_id_loss(adapter *self, ecs_world_t *stage, ecs_entity_t entity);

/* Deletes the keeper of the handle's index, and gives the entity that still has that, or zero. */
ecs_entity_t cairn_flecs_reclaim_index(adapter *self, ecs_entity_t wanted);

/* Deletes those that no checkpoint needs, unless the world is deferred or read-only. */
void cairn_flecs_review_keepers(adapter *self);

/* ---- newcomers.c ---- */

void cairn_flecs_identify_newcomers(adapter *self);

#endif
