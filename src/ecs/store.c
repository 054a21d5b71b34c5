/* Handing out entity indexes, with the memory that goes with each. */
#include "ecs/store.h"

#include "ecs/failure.h"
#include "ecs/table.h"
#include "ecs/tracking.h"
#include "ecs/type.h"

enum {
    FIRST_CAPACITY = 1024
};

static cairn_status refuse_more_entities(cairn_world *world) {
    return CAIRN_FAIL(&world->error, CAIRN_ERROR_LIMIT, "a world holds at most %u entities",
                      CAIRN_MAX_ENTITY_INDEX);
}

cairn_status cairn_store_reserve_below(cairn_world *world, uint32_t count) {
    cairn_entity_store *store = &world->entities;
    if (count <= store->capacity) {
        return CAIRN_OK;
    }
    if (count - 1 > CAIRN_MAX_ENTITY_INDEX) {
        return refuse_more_entities(world);
    }
    const cairn_allocator *allocator = &world->allocator;
    uint32_t capacity = FIRST_CAPACITY;
    while (capacity < count) {
        capacity *= 2;
    }
    void *records = cairn_reallocate(allocator, store->records, capacity, sizeof *store->records);
    store->records = records ? records : store->records;
    void *nodes = cairn_reallocate(allocator, store->nodes, capacity, sizeof *store->nodes);
    store->nodes = nodes ? nodes : store->nodes;
    void *ids = cairn_reallocate(allocator, store->ids, capacity, sizeof *store->ids);
    store->ids = ids ? ids : store->ids;
    void *flags = cairn_reallocate(allocator, store->flags, capacity, sizeof *store->flags);
    store->flags = flags ? flags : store->flags;
    if (!records || !nodes || !ids || !flags || !cairn_tracking_reserve(world, capacity) ||
        !cairn_sharing_reserve(world, capacity)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    store->capacity = capacity;
    return CAIRN_OK;
}

cairn_status cairn_store_grow(cairn_world *world) {
    return cairn_store_reserve_below(world, world->entities.capacity + 1);
}

cairn_status cairn_store_reserve_many(cairn_world *world, size_t count) {
    const cairn_entity_store *store = &world->entities;
    uint32_t entity = store->first_free;
    for (; entity && count > store->capacity - store->count; count--) {
        entity = store->records[entity].row;
    }
    if (count > CAIRN_MAX_ENTITY_INDEX - (store->count - 1)) {
        return refuse_more_entities(world);
    }
    return cairn_store_reserve_below(world, store->count + (uint32_t)count);
}

void cairn_store_extend(cairn_world *world, uint32_t count) {
    cairn_entity_store *store = &world->entities;
    for (uint32_t entity = count; entity-- > store->count;) {
        store->records[entity] = (cairn_entity_record){0};
        store->nodes[entity] = (cairn_entity_node){0};
        store->ids[entity] = (cairn_id){{0}};
        store->flags[entity] = 0;
        cairn_store_put_back(world, entity);
    }
    store->count = count;
}

static void unlist(cairn_world *world, uint32_t entity) {
    cairn_entity_store *store = &world->entities;
    uint32_t next = store->records[entity].row;
    if (world->sharing.is_on && cairn_sharing_has(world, entity)) {
        cairn_sharing_set_spare(world, entity, false);
    } else if (entity == store->first_free) {
        store->first_free = next;
    } else if (entity >= CAIRN_FIRST_AUTOMATIC_INDEX) {
        store->records[store->nodes[entity].previous].row = next;
        store->nodes[next].previous = store->nodes[entity].previous;
    }
}

void cairn_store_truncate(cairn_world *world, uint32_t count) {
    cairn_entity_store *store = &world->entities;
    for (; store->count > count; store->count--) {
        unlist(world, store->count - 1);
        if (world->sharing.is_on) {
            cairn_sharing_set(world, store->count - 1, false);
        }
    }
}

void cairn_store_take_handle(cairn_world *world, cairn_entity handle) {
    cairn_entity_store *store = &world->entities;
    uint32_t entity = cairn_index_of(handle);
    if (entity >= store->count) {
        cairn_store_extend(world, entity + 1);
    }
    unlist(world, entity);
    uint32_t offset = store->records[entity].generation - cairn_entity_generation(handle);
    if (offset) {
        cairn_detail_take(world, entity);
        cairn_detail_of(world, entity)->generation_offset = offset;
        store->records[entity].generation -= offset;
    }
}

void cairn_store_give_back(cairn_world *world, uint32_t entity) {
    world->entities.records[entity].generation += cairn_detail_of(world, entity)->generation_offset;
    cairn_detail_release(world, entity);
    cairn_store_put_back(world, entity);
}

cairn_status cairn_store_start(cairn_world *world) {
    cairn_entity_store *store = &world->entities;
    CAIRN_TRY(cairn_store_grow(world));
    CAIRN_TRY(cairn_detail_reserve(world, FIRST_CAPACITY));
    store->details.items[store->details.count++] = (cairn_entity_detail){0};
    store->records[0] = (cairn_entity_record){0};
    store->nodes[0] = (cairn_entity_node){0};
    store->ids[0] = (cairn_id){{0}};
    store->flags[0] = 0;
    store->count = 1;
    cairn_detail_take(world, 0);
    return CAIRN_OK;
}

void cairn_store_free(cairn_world *world) {
    cairn_entity_store *store = &world->entities;
    for (size_t i = 0; i < store->details.count; i++) {
        cairn_deallocate(&world->allocator, store->details.items[i].name);
        cairn_deallocate(&world->allocator, store->details.items[i].side_parts);
        cairn_type_free(world, store->details.items[i].type);
    }
    cairn_deallocate(&world->allocator, store->details.items);
    cairn_deallocate(&world->allocator, store->records);
    cairn_deallocate(&world->allocator, store->nodes);
    cairn_deallocate(&world->allocator, store->ids);
    cairn_deallocate(&world->allocator, store->flags);
}

cairn_status cairn_detail_reserve(cairn_world *world, size_t count) {
    if (!CAIRN_RESERVE(&world->allocator, &world->entities.details, count)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    return CAIRN_OK;
}

void cairn_detail_take(cairn_world *world, uint32_t entity) {
    cairn_entity_store *store = &world->entities;
    uint32_t detail = store->first_free_detail;
    if (detail) {
        store->first_free_detail = store->details.items[detail].first_child;
    } else {
        detail = (uint32_t)store->details.count++;
    }
    store->details.items[detail] = (cairn_entity_detail){0};
    store->nodes[entity].detail = detail;
}

void cairn_detail_release(cairn_world *world, uint32_t entity) {
    cairn_entity_store *store = &world->entities;
    if (!store->nodes[entity].detail) {
        return;
    }
    cairn_tables_drop_unused(world, entity);
    cairn_entity_detail *detail = cairn_detail_of(world, entity);
    cairn_deallocate(&world->allocator, detail->name);
    cairn_deallocate(&world->allocator, detail->side_parts);
    cairn_type_free(world, detail->type);
    *detail = (cairn_entity_detail){.first_child = store->first_free_detail};
    store->first_free_detail = store->nodes[entity].detail;
    store->nodes[entity].detail = 0;
}
