/* Telling the world's watches what may have changed. None of these can fail, and none may be called
 * by two threads at once. */
#ifndef CAIRN_ECS_TRACKING_H
#define CAIRN_ECS_TRACKING_H

#include "ecs/table.h"

static inline size_t cairn_set_words(size_t capacity) {
    return (capacity + 63) / 64;
}

/* Returns whether the member is new to the set. */
static inline bool cairn_set_add(uint64_t *set, uint32_t member) {
    uint64_t bit = UINT64_C(1) << (member % 64);
    if (set[member / 64] & bit) {
        return false;
    }
    set[member / 64] |= bit;
    return true;
}

/* Anything about the entity. */
static inline void cairn_track_entity(cairn_world *world, uint32_t entity) {
    cairn_tracking *tracking = &world->tracking;
    if (tracking->recent_set && cairn_set_add(tracking->recent_set, entity)) {
        tracking->recent[tracking->recent_count++] = entity;
    }
}

/* Which children the entity has, or their order. It may be zero. */
static inline void cairn_track_order(cairn_world *world, uint32_t parent) {
    if (parent && world->tracking.recent_set &&
        cairn_table_find(cairn_table_of(world, parent), cairn_key_of(CAIRN_ORDERED_CHILDREN, 0))) {
        cairn_track_entity(world, parent);
    }
}

/* Has a Sparse or DontFragment value count as changed for as long as it lasts. */
void cairn_track_box(cairn_world *world, uint32_t entity, void *value);

/* One value of the entity, which the caller is lent for writing. */
static inline void cairn_track_lent(cairn_world *world, uint32_t entity,
                                    const cairn_table_column *column, void *value) {
    cairn_track_entity(world, entity);
    if (CAIRN_UNLIKELY(column->is_indirect)) {
        cairn_track_box(world, entity, value);
    }
}

/* Any value in any row of the table, which may be a side table, as before a query that may write.
 * That holds for as long as the table is locked. It costs the same for any number of rows, except
 * that it lends each Sparse value once. */
void cairn_track_table(cairn_world *world, cairn_table *table);

/* Comes before a table is freed. */
void cairn_untrack_table(cairn_table *table);

/* Makes room for the indexes below `capacity`, if there is a watch. False if there is no memory. */
bool cairn_tracking_reserve(cairn_world *world, uint32_t capacity);

/* Follows the end of the last watch. */
void cairn_tracking_stop(cairn_world *world);

#endif
