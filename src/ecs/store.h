/* Handing out entity indexes, with the memory that goes with each.
 *
 * Free indexes form a list, forwards through their records' `row` and, after the first, backwards
 * through their nodes' `previous`. Those below CAIRN_FIRST_AUTOMATIC_INDEX are left out of it, as
 * are those that ecs/sharing.h keeps. */
#ifndef CAIRN_ECS_STORE_H
#define CAIRN_ECS_STORE_H

#include "ecs/sharing.h"

/* Sets up index zero and detail zero. */
cairn_status cairn_store_start(cairn_world *world);
void cairn_store_free(cairn_world *world);

cairn_status cairn_store_grow(cairn_world *world);

/* Makes sure that cairn_store_take has an index to give. */
static inline cairn_status cairn_store_reserve(cairn_world *world) {
    const cairn_entity_store *store = &world->entities;
    bool has_index = store->count < store->capacity || (store->first_free && !world->sharing.is_on);
    return has_index ? CAIRN_OK : cairn_store_grow(world);
}

/* An index whose generation is set. All else about it is for the caller to fill in. */
static inline uint32_t cairn_store_take(cairn_world *world, cairn_origin origin) {
    if (CAIRN_UNLIKELY(world->sharing.is_on) && origin == CAIRN_ORIGIN_CONTENT) {
        return cairn_sharing_take(world);
    }
    cairn_entity_store *store = &world->entities;
    uint32_t entity = store->first_free;
    if (entity) {
        store->first_free = store->records[entity].row;
        return entity;
    }
    store->records[store->count].generation = 0;
    store->nodes[store->count].detail = 0;
    return store->count++;
}

/* Makes room for all indexes below `count`. */
cairn_status cairn_store_reserve_below(cairn_world *world, uint32_t count);

/* Makes sure that cairn_store_take has `count` indexes to give. */
cairn_status cairn_store_reserve_many(cairn_world *world, size_t count);

/* Adds free indexes until there are `count` in all. There is room. */
void cairn_store_extend(cairn_world *world, uint32_t count);

/* Forgets the indexes from `count` on, which are free. */
void cairn_store_truncate(cairn_world *world, uint32_t count);

/* The `next` of a free index's node. */
#define CAIRN_FREE_INDEX UINT32_MAX

static inline bool cairn_store_is_free(const cairn_world *world, uint32_t entity) {
    return entity >= world->entities.count ||
           world->entities.nodes[entity].next == CAIRN_FREE_INDEX;
}

/* As cairn_store_take, for a handle whose index is free. There is room for it, and for a detail. */
void cairn_store_take_handle(cairn_world *world, cairn_entity handle);

/* Frees a dead entity's detail, with its name, its type and the empty tables that mention it. */
void cairn_detail_release(cairn_world *world, uint32_t entity);

/* Frees an index with the generation that it has. cairn_store_take gives it next. */
static inline void cairn_store_put_back(cairn_world *world, uint32_t entity) {
    cairn_entity_store *store = &world->entities;
    store->nodes[entity].next = CAIRN_FREE_INDEX;
    if (CAIRN_UNLIKELY(world->sharing.is_on) && cairn_sharing_has(world, entity)) {
        cairn_sharing_set_spare(world, entity, true);
    } else if (CAIRN_LIKELY(entity >= CAIRN_FIRST_AUTOMATIC_INDEX)) {
        store->nodes[store->first_free].previous = entity;
        store->records[entity].row = store->first_free;
        store->first_free = entity;
    }
}

/* Frees a dead entity's index as if it had never been taken. */
void cairn_store_give_back(cairn_world *world, uint32_t entity);

/* Frees a dead entity's index for a generation that it has never had. One that has run through them
 * all is never used again, so that no handle comes back to life. */
static inline void cairn_store_release(cairn_world *world, uint32_t entity) {
    uint32_t *generation = &world->entities.records[entity].generation;
    if (world->entities.nodes[entity].detail) {
        uint32_t due = *generation + cairn_detail_of(world, entity)->generation_offset;
        cairn_detail_release(world, entity);
        *generation = due > *generation ? due - 1 : *generation;
    }
    if (CAIRN_UNLIKELY(world->sharing.is_on) &&
        cairn_origin_of(world, entity) == CAIRN_ORIGIN_CONTENT) {
        cairn_sharing_set(world, entity, true);
    }
    if (++*generation != 0) {
        cairn_store_put_back(world, entity);
    }
}

/* Makes sure that the next `count` calls of cairn_detail_take have details to give. */
cairn_status cairn_detail_reserve(cairn_world *world, size_t count);
void cairn_detail_take(cairn_world *world, uint32_t entity);

/* Gives the entity a detail of its own, unless it has one. */
static inline cairn_status cairn_detail_ensure(cairn_world *world, uint32_t entity) {
    if (!world->entities.nodes[entity].detail) {
        CAIRN_TRY(cairn_detail_reserve(world, 1));
        cairn_detail_take(world, entity);
    }
    return CAIRN_OK;
}

#endif
