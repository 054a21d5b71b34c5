/* Giving each record an entity, one that the world has or a new one, parents first. */
#include "snapshot/restore/restore.h"

/* Entities of one level that are waiting to be made together. */
typedef struct newcomers {
    cairn_entity_info infos[CAIRN_RESTORE_BATCH];
    uint32_t records[CAIRN_RESTORE_BATCH];
    size_t count;
    cairn_arena names;
} newcomers;

static cairn_status refuse_clash(const cairn_restorer *restorer, uint32_t record,
                                 const char *what) {
    cairn_error_set(restorer->error, CAIRN_ERROR_EXISTS, "the world has an entity with this %s",
                    what);
    return cairn_error_in_record(restorer->error, CAIRN_ERROR_EXISTS, restorer->image, record);
}

static cairn_status bind(cairn_restorer *restorer, uint32_t record, cairn_entity existing,
                         const cairn_entity_info *wanted) {
    const cairn_host *host = &restorer->host;
    cairn_entity_info info = cairn_host_describe(host, existing);
    bool by_id = cairn_id_equal(&info.id, &wanted->id);
    restorer->entities[record] = existing;
    if (!by_id && cairn_image_find(restorer->image, &info.id)) {
        return refuse_clash(restorer, record, "path");
    }
    if (wanted->origin != CAIRN_ORIGIN_CONTENT) {
        restorer->bindings[record] = CAIRN_BINDING_FOUND;
        return CAIRN_OK;
    }
    if (info.origin == CAIRN_ORIGIN_CONTENT) {
        return refuse_clash(restorer, record, by_id ? "id" : "path");
    }
    restorer->bindings[record] = CAIRN_BINDING_ADOPTED;
    cairn_status status = host->place(host->world, existing, wanted, restorer->error);
    return cairn_error_in_record(restorer->error, status, restorer->image, record);
}

static cairn_status admit(cairn_restorer *restorer, uint32_t record, cairn_entity existing,
                          newcomers *waiting) {
    const cairn_record *saved = &restorer->image->records.items[record];
    cairn_entity_info *info = &waiting->infos[waiting->count];
    *info = (cairn_entity_info){.id = saved->id,
                                .parent = restorer->entities[saved->parent],
                                .origin = saved->role == CAIRN_ROLE_CONTENT ? CAIRN_ORIGIN_CONTENT
                                                                            : CAIRN_ORIGIN_OUTSIDE};
    if (saved->flags & CAIRN_RECORD_NAMED) {
        cairn_bytes name = cairn_image_name(restorer->image, record);
        info->name = cairn_arena_copy(&waiting->names, name);
        if (!info->name) {
            return CAIRN_FAIL_MEMORY(restorer->error);
        }
        if (!existing && restorer->bindings[saved->parent] != CAIRN_BINDING_MADE) {
            existing = restorer->host.find_child(restorer->host.world, info->parent, name);
        }
    }
    if (existing) {
        return bind(restorer, record, existing, info);
    }
    waiting->records[waiting->count++] = record;
    return CAIRN_OK;
}

static cairn_status restore_batch(cairn_restorer *restorer, const uint32_t *records, size_t count,
                                  newcomers *waiting) {
    const cairn_host *host = &restorer->host;
    waiting->count = 0;
    cairn_arena_reset(&waiting->names);
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(admit(restorer, records[i], restorer->entities[records[i]], waiting));
    }
    cairn_entity made[CAIRN_RESTORE_BATCH] = {0};
    CAIRN_TRY(host->create(host->world, waiting->infos, waiting->count, made, restorer->error));
    for (size_t i = 0; i < waiting->count; i++) {
        restorer->entities[waiting->records[i]] = made[i];
    }
    return CAIRN_OK;
}

/* All ids are looked up before any entity is made, so that the host need not index the new ones. */
static cairn_status find_by_id(cairn_restorer *restorer) {
    const cairn_snapshot *image = restorer->image;
    for (size_t first = 1; first < image->records.count; first += CAIRN_RESTORE_BATCH) {
        cairn_id ids[CAIRN_RESTORE_BATCH];
        size_t count = cairn_smaller(image->records.count - first, CAIRN_RESTORE_BATCH);
        for (size_t i = 0; i < count; i++) {
            ids[i] = image->records.items[first + i].id;
        }
        CAIRN_TRY(restorer->host.find_ids(restorer->host.world, ids, count,
                                          restorer->entities + first, restorer->error));
    }
    return restorer->host.find_ids(restorer->host.world, &image->known.is_a, 1, &restorer->is_a,
                                   restorer->error);
}

static cairn_status restore_levels(cairn_restorer *restorer, newcomers *waiting) {
    const cairn_levels *levels = &restorer->image->levels;
    restorer->bindings[0] = CAIRN_BINDING_FOUND;
    CAIRN_TRY(find_by_id(restorer));
    for (size_t depth = 1; depth <= CAIRN_MAX_HIERARCHY_DEPTH; depth++) {
        size_t end = levels->starts[depth + 1];
        for (size_t first = levels->starts[depth]; first < end; first += CAIRN_RESTORE_BATCH) {
            CAIRN_TRY(restore_batch(restorer, levels->items + first,
                                    cairn_smaller(end - first, CAIRN_RESTORE_BATCH), waiting));
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_restore_entities(cairn_restorer *restorer) {
    newcomers *waiting = cairn_arena_allocate(&restorer->arena, 1, sizeof *waiting);
    if (!waiting) {
        return CAIRN_FAIL_MEMORY(restorer->error);
    }
    waiting->names.allocator = restorer->host.allocator;
    cairn_status status = restore_levels(restorer, waiting);
    cairn_arena_free(&waiting->names);
    return status;
}
