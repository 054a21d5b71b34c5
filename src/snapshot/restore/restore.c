/* Restoring a snapshot into a host, as one transaction. */
#include "snapshot/restore/restore.h"

#include "base/descriptor.h"

static cairn_status restore_orders(cairn_restorer *restorer) {
    const cairn_snapshot *image = restorer->image;
    const cairn_host *host = &restorer->host;
    for (size_t first = 0, end = 0; first < image->ordered.count; first = end) {
        uint32_t parent = image->records.items[image->ordered.items[first]].parent;
        end = first + cairn_image_order_size(image, first);
        for (size_t next = first;
             next < end && restorer->bindings[parent] != CAIRN_BINDING_FOUND;) {
            cairn_entity children[CAIRN_RESTORE_BATCH];
            size_t count = 0;
            for (; next < end && count < CAIRN_COUNT(children); next++) {
                uint32_t child = image->ordered.items[next];
                children[count] = restorer->entities[child];
                count += restorer->bindings[child] != CAIRN_BINDING_FOUND;
            }
            CAIRN_TRY(host->reorder(host->world, restorer->entities[parent], children, count,
                                    restorer->error));
        }
    }
    return CAIRN_OK;
}

static cairn_status run_passes(cairn_restorer *restorer) {
    CAIRN_TRY(cairn_restore_entities(restorer));
    CAIRN_TRY(cairn_restore_types(restorer));
    CAIRN_TRY(cairn_restore_parts(restorer));
    return restore_orders(restorer);
}

cairn_status cairn_restore(const cairn_host *host, const cairn_snapshot *snapshot,
                           const cairn_restore_desc *desc, cairn_error *error) {
    cairn_restorer restorer = {.image = snapshot, .error = error};
    CAIRN_TRY(cairn_host_open(host, &restorer.host, error));
    CAIRN_TRY(CAIRN_READ_DESC(desc, &restorer.desc, error));
    CAIRN_TRY(cairn_host_check_writable(&restorer.host, error));
    if (!snapshot) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the snapshot is NULL");
    }
    restorer.arena.allocator = restorer.host.allocator;
    size_t count = snapshot->records.count;
    restorer.entities = cairn_arena_allocate(&restorer.arena, count, sizeof *restorer.entities);
    restorer.bindings = cairn_arena_allocate(&restorer.arena, count, sizeof *restorer.bindings);
    cairn_status status = restorer.entities && restorer.bindings
                              ? restorer.host.begin(restorer.host.world, error)
                              : CAIRN_FAIL_MEMORY(error);
    if (status == CAIRN_OK) {
        status = run_passes(&restorer);
        restorer.host.end(restorer.host.world, status == CAIRN_OK);
    }
    cairn_arena_free(&restorer.arena);
    return status;
}
