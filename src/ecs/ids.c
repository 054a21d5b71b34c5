/* The stable ids of a world's entities. */
#include "ecs/ids.h"

#include "ecs/call.h"
#include "ecs/failure.h"
#include "ecs/journal.h"
#include "ecs/ranking.h"
#include "ecs/rules.h"

enum {
    PREFETCH_DISTANCE = 16
};

static cairn_status catch_up(cairn_world *world) {
    cairn_id_store *ids = &world->ids;
    const cairn_entity_store *store = &world->entities;
    if (!cairn_index_reserve(&world->allocator, &ids->index, store->count - ids->index.count)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    for (uint32_t entity = ids->indexed_count; entity < store->count; entity++) {
        if (store->count - entity > PREFETCH_DISTANCE) {
            cairn_index_prefetch(&ids->index,
                                 cairn_hash_id(&store->ids[entity + PREFETCH_DISTANCE]));
        }
        if (store->records[entity].table && !cairn_ids_has_stand_in(world, entity)) {
            (void)cairn_index_add(&world->allocator, &ids->index,
                                  cairn_hash_id(&store->ids[entity]), entity);
        }
    }
    ids->indexed_count = store->count;
    return CAIRN_OK;
}

/* A stand-in, or any id that the index could not catch up with while several threads are reading.
 */
static uint32_t find_unindexed(const cairn_world *world, const cairn_id *id) {
    uint64_t halves[2];
    memcpy(halves, id, sizeof halves);
    uint32_t stood_in = (uint32_t)halves[1];
    if (halves[0] == CAIRN_STAND_IN_MARK && halves[1] < world->entities.count &&
        cairn_table_of(world, stood_in) && cairn_ids_has_stand_in(world, stood_in)) {
        return stood_in;
    }
    for (uint32_t entity = world->ids.indexed_count; entity < world->entities.count; entity++) {
        if (cairn_table_of(world, entity) && cairn_id_equal(&world->entities.ids[entity], id)) {
            return entity;
        }
    }
    return 0;
}

cairn_status cairn_ids_find(cairn_world *world, const cairn_id *id, uint32_t *entity) {
    if (world->ids.indexed_count < world->entities.count && !world->readers) {
        CAIRN_TRY(catch_up(world));
    }
    cairn_index_search search = cairn_index_find(&world->ids.index, cairn_hash_id(id));
    while (cairn_index_next(&world->ids.index, &search, entity)) {
        if (cairn_id_equal(&world->entities.ids[*entity], id)) {
            return CAIRN_OK;
        }
    }
    *entity = find_unindexed(world, id);
    return CAIRN_OK;
}

cairn_status cairn_ids_require_free(cairn_world *world, const cairn_id *id) {
    uint32_t holder = 0;
    CAIRN_TRY(cairn_ids_find(world, id, &holder));
    if (holder) {
        char text[CAIRN_ID_TEXT_SIZE];
        return CAIRN_WORLD_FAIL(world, holder, 0, CAIRN_ERROR_EXISTS, "the id %s is taken",
                                cairn_id_format(id, text));
    }
    return CAIRN_OK;
}

cairn_status cairn_ids_next_unsure(cairn_world *world, cairn_id *id) {
    uint32_t holder = 0;
    do {
        cairn_store_big_endian(id->bytes + 8, ++world->ids.counter);
        CAIRN_TRY(cairn_ids_find(world, id, &holder));
    } while (holder);
    return CAIRN_OK;
}

cairn_status cairn_ids_next_local(cairn_world *world, cairn_id *id) {
    /* A late joiner takes the sender's seed, which might be this one. */
    cairn_id_store *ids = &world->ids;
    cairn_store_big_endian(id->bytes, ids->local_seed == ids->seed ? ~ids->seed : ids->local_seed);
    uint32_t holder = 0;
    do {
        cairn_store_big_endian(id->bytes + 8, ++ids->local_counter);
        CAIRN_TRY(cairn_ids_find(world, id, &holder));
    } while (holder);
    return CAIRN_OK;
}

cairn_status cairn_ids_derive(cairn_world *world, uint32_t parent, cairn_id_source source,
                              cairn_bytes material, cairn_id *id) {
    uint32_t holder = 0;
    uint64_t attempt = 0;
    do {
        *id = cairn_id_derive_from(world->ids.kernel, &world->entities.ids[parent], source,
                                   material, attempt++);
        CAIRN_TRY(cairn_ids_find(world, id, &holder));
    } while (holder);
    return CAIRN_OK;
}

static cairn_status replace_id(cairn_world *world, uint32_t entity, const cairn_id *id) {
    CAIRN_TRY(cairn_journal_reserve(world));
    cairn_journal_touch(world, entity);
    cairn_ids_withdraw(world, entity);
    cairn_ids_assign(world, entity, id);
    cairn_ranking_note_id(world, entity);
    cairn_rules_publish(world, entity);
    return CAIRN_OK;
}

cairn_status cairn_entity_set_id(cairn_world *world, cairn_entity entity, const cairn_id *id) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    CAIRN_TRY(cairn_require_alive(world, entity, "entity"));
    uint32_t index = cairn_index_of(entity);
    if (cairn_id_equal(&world->entities.ids[index], id)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_require_changeable(world, index, "given another id"));
    if (cairn_id_is_none(id)) {
        return CAIRN_WORLD_FAIL(world, index, 0, CAIRN_ERROR_ARGUMENT, "an id cannot be all zero");
    }
    CAIRN_TRY(cairn_ids_require_free(world, id));
    return replace_id(world, index, id);
}

cairn_status cairn_entity_try_id(cairn_world *world, cairn_entity entity, const cairn_id *id,
                                 bool *is_taken) {
    uint32_t holder = 0;
    CAIRN_TRY(cairn_ids_find(world, id, &holder));
    *is_taken = holder && holder != cairn_index_of(entity);
    return holder ? CAIRN_OK : replace_id(world, cairn_index_of(entity), id);
}

void cairn_world_expect_id(const cairn_world *world, const cairn_id *id) {
    cairn_index_prefetch(&world->ids.index, cairn_hash_id(id));
}

cairn_id cairn_entity_id(const cairn_world *world, cairn_entity entity) {
    return world->entities.ids[cairn_is_alive(world, entity) ? cairn_index_of(entity) : 0];
}
