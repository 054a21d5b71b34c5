/* The life of a world. */
#include "ecs/world.h"

#include "base/descriptor.h"
#include "base/platform.h"
#include "ecs/built_in.h"
#include "ecs/call.h"
#include "ecs/dependent.h"
#include "ecs/entity.h"
#include "ecs/failure.h"
#include "ecs/host.h"
#include "ecs/journal.h"
#include "ecs/observers.h"
#include "ecs/pin_board.h"
#include "ecs/store.h"
#include "ecs/table.h"

static cairn_status start(cairn_world *world) {
    world->host = (cairn_host){
        .struct_size = sizeof world->host, .world = world, .allocator = world->allocator};
    cairn_host_offer_reading(&world->host);
    cairn_host_offer_writing(&world->host);
    cairn_host_offer_watching(&world->host);
    cairn_host_offer_observing(&world->host);
    cairn_host_offer_editing(&world->host);
#ifndef CAIRN_WITHOUT_ROLLBACK
    cairn_host_offer_rewinding(&world->host);
#endif
    world->queue.values.allocator = world->allocator;
    world->ids.kernel = cairn_sha256_select();
    CAIRN_TRY(cairn_store_start(world));
    CAIRN_TRY(cairn_table_from_draft(world, &world->tables.empty));
    return cairn_built_ins_make(world);
}

cairn_status cairn_world_new(const cairn_world_desc *desc, cairn_world **world,
                             cairn_error *error) {
    *world = NULL;
    cairn_world_desc local;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &local, error));
    if (local.id_seed == 0 && !cairn_platform_random(&local.id_seed)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "this platform has no source of randomness, so give an id_seed");
    }
    cairn_world *made = cairn_allocate_zeroed(&local.allocator, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    made->allocator = local.allocator;
    made->ids.seed = local.id_seed;
    made->ids.local_seed = ~local.id_seed;
    cairn_status status = cairn_failure_export(made, start(made), error);
    if (status != CAIRN_OK) {
        cairn_world_free(made);
        return status;
    }
    *world = made;
    return CAIRN_OK;
}

void cairn_world_free(cairn_world *world) {
    if (!world) {
        return;
    }
    cairn_allocator allocator = world->allocator;
    if (world->language) {
        world->language->free(world->language);
    }
    cairn_dependents_end_world(world);
    if (world->pins) {
        cairn_pins_free(world);
    }
    cairn_observers_free(world);
    cairn_host_end_watches(world);
    (void)cairn_journal_leave(world, world->journal.is_open, CAIRN_OK);
    cairn_events_free(world);
    cairn_journal_free(world);
    cairn_tables_free(world);
    cairn_store_free(world);
    cairn_index_free(&allocator, &world->ids.index);
    cairn_index_free(&allocator, &world->hierarchy.names);
    cairn_deallocate(&allocator, world->additions.items);
    cairn_known_layouts_free(world);
    cairn_deallocate(&allocator, world);
}

const cairn_error *cairn_world_error(const cairn_world *world) {
    static const cairn_error while_reading = {
        .status = CAIRN_ERROR_STATE,
        .message = "the world cannot change while threads are reading it: use a stage"};
    return world->readers ? &while_reading : &world->error;
}

const cairn_host *cairn_world_host(cairn_world *world) {
    return &world->host;
}

cairn_language *cairn_world_language(const cairn_world *world) {
    return world->language;
}

void cairn_world_set_language(cairn_world *world, cairn_language *language) {
    world->language = language;
}

cairn_status cairn_world_end_prelude(cairn_world *world) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    for (uint32_t entity = 1; entity < world->entities.count; entity++) {
        if (cairn_table_of(world, entity)) {
            CAIRN_TRY(cairn_set_origin(world, entity, CAIRN_ORIGIN_OUTSIDE));
        }
    }
    return cairn_call_end(world, CAIRN_OK);
}
