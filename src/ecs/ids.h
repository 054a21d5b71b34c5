/* The stable ids of a world's entities. */
#ifndef CAIRN_ECS_IDS_H
#define CAIRN_ECS_IDS_H

#include "base/hash.h"
#include "ecs/world.h"
#include "host/identity.h"

/* The entity that holds the id, or zero. The first search after entities are made indexes them. */
cairn_status cairn_ids_find(cairn_world *world, const cairn_id *id, uint32_t *entity);

/* Fails with CAIRN_ERROR_EXISTS if an entity holds the id. */
cairn_status cairn_ids_require_free(cairn_world *world, const cairn_id *id);

/* The first free id that derives from the parent's id and the material. */
cairn_status cairn_ids_derive(cairn_world *world, uint32_t parent, cairn_id_source source,
                              cairn_bytes material, cairn_id *id);

/* The counter jumps past any id with the world's seed that an entity takes, but only below this,
 * so that no file can make it wrap around. From here on, each count is looked up first. */
#define CAIRN_COUNTER_JUMP_LIMIT (UINT64_C(1) << 63)

/* Moves the counter on, as far as it must, when it has reached that limit. */
cairn_status cairn_ids_next_unsure(cairn_world *world, cairn_id *id);

/* The next free id from the seed and the counter. The counter moves when an entity takes it. */
static inline cairn_status cairn_ids_next(cairn_world *world, cairn_id *id) {
    uint64_t count = world->ids.counter + 1;
    cairn_store_big_endian(id->bytes, world->ids.seed);
    cairn_store_big_endian(id->bytes + 8, count);
    return CAIRN_LIKELY(count < CAIRN_COUNTER_JUMP_LIMIT) ? CAIRN_OK
                                                          : cairn_ids_next_unsure(world, id);
}

cairn_status cairn_ids_next_local(cairn_world *world, cairn_id *id);

/* The next id for an entity of that origin. */
static inline cairn_status cairn_ids_next_for(cairn_world *world, cairn_origin origin,
                                              cairn_id *id) {
    return CAIRN_UNLIKELY(origin == CAIRN_ORIGIN_LOCAL) ? cairn_ids_next_local(world, id)
                                                        : cairn_ids_next(world, id);
}

/* A stand-in id is this mark and then its entity's index, so it is found without the index. */
#define CAIRN_STAND_IN_MARK UINT64_C(0x7374616e642d696e)

static inline cairn_id cairn_ids_stand_in(uint32_t entity) {
    cairn_id id;
    memcpy(&id, (const uint64_t[]){CAIRN_STAND_IN_MARK, entity}, sizeof id);
    return id;
}

static inline bool cairn_ids_has_stand_in(const cairn_world *world, uint32_t entity) {
    cairn_id stand_in = cairn_ids_stand_in(entity);
    return cairn_id_equal(&world->entities.ids[entity], &stand_in);
}

static inline bool cairn_ids_is_indexed(const cairn_world *world, uint32_t entity) {
    return entity < world->ids.indexed_count && !cairn_ids_has_stand_in(world, entity);
}

/* Gives a free id to an entity that has none. The index has room for all that it covers. */
static inline void cairn_ids_assign(cairn_world *world, uint32_t entity, const cairn_id *id) {
    cairn_id_store *ids = &world->ids;
    uint64_t count = cairn_load_big_endian(id->bytes + 8);
    if (cairn_load_big_endian(id->bytes) == ids->seed && count > ids->counter &&
        count < CAIRN_COUNTER_JUMP_LIMIT) {
        ids->counter = count;
    }
    world->entities.ids[entity] = *id;
    if (cairn_ids_is_indexed(world, entity)) {
        (void)cairn_index_add(&world->allocator, &ids->index, cairn_hash_id(id), entity);
    }
}

static inline void cairn_ids_withdraw(cairn_world *world, uint32_t entity) {
    if (cairn_ids_is_indexed(world, entity)) {
        cairn_index_remove(&world->ids.index, cairn_hash_id(&world->entities.ids[entity]), entity);
    }
}

#endif
