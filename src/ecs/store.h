/* Handing out entity indexes, with the memory that goes with each. */
#ifndef CAIRN_ECS_STORE_H
#define CAIRN_ECS_STORE_H

#include "ecs/world.h"

/* Sets up index zero and detail zero. */
cairn_status cairn_store_start(cairn_world *world);
void cairn_store_free(cairn_world *world);

cairn_status cairn_store_grow(cairn_world *world);

/* Makes sure that cairn_store_take has an index to give. */
static inline cairn_status cairn_store_reserve(cairn_world *world) {
    const cairn_entity_store *store = &world->entities;
    return store->count < store->capacity || store->first_free ? CAIRN_OK : cairn_store_grow(world);
}

/* An index whose generation is set. All else about it is for the caller to fill in. */
static inline uint32_t cairn_store_take(cairn_world *world) {
    cairn_entity_store *store = &world->entities;
    uint32_t entity = store->first_free;
    if (entity) {
        store->first_free = store->records[entity].row;
        return entity;
    }
    store->records[store->count].generation = 0;
    return store->count++;
}

/* Frees a dead entity's detail, with its name, its type and the empty tables that mention it. */
void cairn_detail_release(cairn_world *world, uint32_t entity);

/* Has cairn_store_take give this index next, with the generation that it has. */
static inline void cairn_store_put_back(cairn_world *world, uint32_t entity) {
    world->entities.records[entity].row = world->entities.first_free;
    world->entities.first_free = entity;
}

/* Frees a dead entity's index for the next generation. One that has run through them all is never
 * used again, so that no handle comes back to life. */
static inline void cairn_store_release(cairn_world *world, uint32_t entity) {
    if (world->entities.nodes[entity].detail) {
        cairn_detail_release(world, entity);
    }
    if (++world->entities.records[entity].generation != 0) {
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
