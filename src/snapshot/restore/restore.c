/* Restoring a snapshot into a host, as one transaction. */
#include "snapshot/restore/restore.h"

#include "base/descriptor.h"
#include "base/sort.h"
#include "host/selection.h"
#include "snapshot/migrate/migrate.h"

static cairn_status check_desc(const cairn_restorer *restorer) {
    const cairn_restore_desc *desc = &restorer->desc;
    cairn_id parent = cairn_host_describe(&restorer->host, desc->parent).id;
    const char *fault = NULL;
    if ((unsigned)desc->mode > CAIRN_RESTORE_FRESH_IDS) {
        fault = "the mode is unknown";
    } else if (desc->selection && desc->mode != CAIRN_RESTORE_IN_PLACE) {
        fault = "'selection' needs the mode CAIRN_RESTORE_IN_PLACE";
    } else if ((desc->parent || desc->on_copy) && desc->mode != CAIRN_RESTORE_FRESH_IDS) {
        fault = "'parent' and 'on_copy' need the mode CAIRN_RESTORE_FRESH_IDS";
    } else if (desc->parent && cairn_id_is_none(&parent)) {
        fault = "the parent is not alive";
    }
    return fault ? CAIRN_FAIL(restorer->error, CAIRN_ERROR_ARGUMENT, "%s", fault) : CAIRN_OK;
}

static cairn_status make_tables(cairn_restorer *restorer) {
    const cairn_snapshot *image = restorer->image;
    cairn_arena *arena = &restorer->arena;
    size_t count = image->records.count;
    restorer->types = cairn_arena_allocate(arena, image->types.count, sizeof *restorer->types);
    restorer->entities = cairn_arena_allocate(arena, count, sizeof *restorer->entities);
    restorer->duties = cairn_arena_allocate(arena, count, 1);
    restorer->standings = cairn_arena_allocate(arena, count, 1);
    restorer->by_shape = cairn_arena_allocate(arena, count, sizeof(uint32_t));
    restorer->shape_starts = cairn_arena_allocate(arena, image->shapes.count + 2, sizeof(uint32_t));
    if (!restorer->types || !restorer->entities || !restorer->duties || !restorer->standings ||
        !restorer->by_shape || !restorer->shape_starts) {
        return CAIRN_FAIL_MEMORY(restorer->error);
    }
    if (cairn_image_streams(image)) {
        for (uint32_t record = 0; record < count; record++) {
            restorer->by_shape[record] = record;
        }
        return CAIRN_OK;
    }
    /* Record zero has no duties. It is listed under shape zero, even if there is none. */
    cairn_sort_into_groups(&image->records.items->shape, sizeof(cairn_record), count,
                           restorer->by_shape, restorer->shape_starts, image->shapes.count + 1);
    return CAIRN_OK;
}

static cairn_status look_up_records(cairn_restorer *restorer) {
    const cairn_snapshot *image = restorer->image;
    const cairn_host *host = &restorer->host;
    for (size_t first = 1; first < image->records.count; first += CAIRN_RESTORE_BATCH) {
        cairn_id ids[CAIRN_RESTORE_BATCH];
        size_t count = cairn_smaller(image->records.count - first, CAIRN_RESTORE_BATCH);
        for (size_t i = 0; i < count; i++) {
            ids[i] = image->records.items[first + i].id;
        }
        CAIRN_TRY(
            host->find_ids(host->world, ids, count, restorer->entities + first, restorer->error));
    }
    return CAIRN_OK;
}

static cairn_status look_up_entities(cairn_restorer *restorer) {
    const cairn_host *host = &restorer->host;
    cairn_entity_list all = {0};
    cairn_status status = cairn_select_below(host, NULL, 0, &all, restorer->error);
    for (size_t i = 0; i < all.count; i++) {
        cairn_id id = cairn_host_describe(host, all.items[i]).id;
        restorer->entities[cairn_image_find(restorer->image, &id)] = all.items[i];
    }
    restorer->entities[0] = 0;
    cairn_deallocate(&host->allocator, all.items);
    return status;
}

/* All ids are looked up before any entity is made, so that the host need not index the new ones.
 * A large snapshot and a small world are matched from the world's side. */
static cairn_status find_by_id(cairn_restorer *restorer) {
    enum {
        LARGE = 1 << 15
    };
    const cairn_snapshot *image = restorer->image;
    const cairn_host *host = &restorer->host;
    size_t count = image->records.count;
    bool is_world_small = count > LARGE && host->entities(host->world, NULL, 0) < count / 4;
    CAIRN_TRY(is_world_small ? look_up_entities(restorer) : look_up_records(restorer));
    return host->find_ids(host->world, &image->known.is_a, 1, &restorer->is_a, restorer->error);
}

/* Settles on the image to restore, and finds the entities that have its ids. */
static cairn_status prepare(cairn_restorer *restorer) {
    const cairn_restore_desc *desc = &restorer->desc;
    const cairn_selection *selection = cairn_scope_selection(&restorer->scope);
    bool may_supersede = desc->mode == CAIRN_RESTORE_IN_PLACE && !desc->migrations &&
                         !selection->root_count && !selection->tag;
    if (may_supersede) {
        CAIRN_TRY(make_tables(restorer));
        CAIRN_TRY(find_by_id(restorer));
        CAIRN_TRY(cairn_restore_supersede_types(restorer));
    }
    CAIRN_TRY(cairn_image_migrate(restorer->image, &restorer->host, desc->migrations,
                                  &restorer->migrated, restorer->error));
    if (may_supersede && !restorer->has_superseded && !restorer->migrated) {
        return CAIRN_OK;
    }
    restorer->image = restorer->migrated ? restorer->migrated : restorer->image;
    cairn_arena_reset(&restorer->arena);
    CAIRN_TRY(make_tables(restorer));
    return find_by_id(restorer);
}

static cairn_status run_passes(cairn_restorer *restorer) {
    cairn_restore_mode mode = restorer->desc.mode;
    CAIRN_TRY(prepare(restorer));
    if (mode == CAIRN_RESTORE_IN_PLACE) {
        CAIRN_TRY(cairn_restore_survey_selection(restorer));
    } else if (mode == CAIRN_RESTORE_FRESH_IDS) {
        cairn_restore_choose_copies(restorer);
    }
    CAIRN_TRY(cairn_restore_entities(restorer));
    CAIRN_TRY(cairn_restore_strip(restorer));
    CAIRN_TRY(mode == CAIRN_RESTORE_IN_PLACE ? cairn_restore_delete_rest(restorer) : CAIRN_OK);
    CAIRN_TRY(cairn_restore_types(restorer));
    CAIRN_TRY(cairn_restore_parts(restorer));
    return cairn_restore_orders(restorer);
}

static cairn_status run_transaction(cairn_restorer *restorer) {
    const cairn_host *host = &restorer->host;
    const cairn_restore_desc *desc = &restorer->desc;
    CAIRN_TRY(cairn_scope_open(&restorer->scope, host, desc->selection, restorer->error));
    CAIRN_TRY(host->begin(host->world, restorer->error));
    cairn_status status = run_passes(restorer);
    host->end(host->world, status == CAIRN_OK);
    CAIRN_TRY(status);
    for (uint32_t record = 1; desc->on_copy && record < restorer->image->records.count; record++) {
        if (cairn_restore_is_top_copy(restorer, record)) {
            desc->on_copy(desc->context, restorer->entities[record]);
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_restore(const cairn_host *host, const cairn_snapshot *snapshot,
                           const cairn_restore_desc *desc, cairn_error *error) {
    cairn_restorer restorer = {.image = snapshot, .error = error};
    CAIRN_TRY(cairn_host_open(host, &restorer.host, error));
    CAIRN_TRY(cairn_host_check_writable(&restorer.host, error));
    CAIRN_TRY(CAIRN_READ_DESC(desc, &restorer.desc, error));
    CAIRN_TRY(cairn_judge_init(&restorer.judge, &restorer.host, restorer.desc.rules, error));
    CAIRN_TRY(check_desc(&restorer));
    if (!snapshot) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the snapshot is NULL");
    }
    restorer.supply = snapshot->supply;
    restorer.arena.allocator = restorer.host.allocator;
    restorer.departures =
        (cairn_departures){.host = &restorer.host, .scope = &restorer.scope, .error = error};

    cairn_status status = run_transaction(&restorer);
    cairn_index_free(&restorer.host.allocator, &restorer.columns_by_part);
    cairn_deallocate(&restorer.host.allocator, restorer.columns.items);
    cairn_departures_free(&restorer.departures);
    cairn_scope_close(&restorer.scope);
    cairn_arena_free(&restorer.arena);
    cairn_snapshot_free(restorer.migrated);
    return status;
}
