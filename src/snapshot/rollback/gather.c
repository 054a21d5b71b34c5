/* Learning where the world may differ from the newest checkpoint. */
#include "base/hash.h"
#include "snapshot/rollback/ring.h"

/* ---- The selection ---- */

static cairn_status find_roots(cairn_rollback *ring) {
    const cairn_selection *selection = &ring->selection;
    cairn_id tag = cairn_host_describe(&ring->host, selection->tag).id;
    if (selection->tag && cairn_id_is_none(&tag)) {
        return CAIRN_FAIL(ring->error, CAIRN_ERROR_ARGUMENT, "the selection's tag is not alive");
    }
    cairn_index_clear(&ring->roots_by_handle);
    for (size_t i = 0; i < selection->root_count; i++) {
        CAIRN_TRY(cairn_path_find(&ring->host, selection->roots[i], &ring->roots[i], ring->error));
        if (!cairn_index_add(&ring->host.allocator, &ring->roots_by_handle,
                             cairn_hash_integer(ring->roots[i]), (uint32_t)i)) {
            return CAIRN_FAIL_MEMORY(ring->error);
        }
    }
    return CAIRN_OK;
}

bool cairn_ring_is_under_roots(const cairn_rollback *ring, cairn_entity entity) {
    if (ring->selection.root_count == 0) {
        return true;
    }
    for (; entity; entity = cairn_host_describe(&ring->host, entity).parent) {
        const cairn_index *index = &ring->roots_by_handle;
        cairn_index_search search = cairn_index_find(index, cairn_hash_integer(entity));
        for (uint32_t item; cairn_index_next(index, &search, &item);) {
            if (ring->roots[item] == entity) {
                return true;
            }
        }
    }
    return false;
}

/* ---- Doubts ---- */

cairn_status cairn_ring_doubt(cairn_rollback *ring, cairn_entity entity) {
    cairn_ring_slot *slot = NULL;
    CAIRN_TRY(cairn_ring_make_slot(ring, entity, &slot));
    if (slot->doubted_at < ring->doubted.count &&
        (uint32_t)ring->doubted.items[slot->doubted_at] == (uint32_t)entity) {
        return CAIRN_OK;
    }
    slot->doubted_at = (uint32_t)ring->doubted.count;
    return CAIRN_PUSH(&ring->host.allocator, &ring->doubted, entity)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(ring->error);
}

/* A living handle takes the place of an earlier one with its index. */
static cairn_status doubt_reported(cairn_rollback *ring, const cairn_entity *entities,
                                   size_t count) {
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(cairn_ring_doubt(ring, entities[i]));
        cairn_entity *listed =
            &ring->doubted.items[cairn_ring_slot_of(ring, entities[i])->doubted_at];
        if (*listed != entities[i] && cairn_ring_is_alive(ring, entities[i])) {
            *listed = entities[i];
        }
    }
    return CAIRN_OK;
}

static cairn_status note_changes(void *context, const cairn_entity *entities, size_t count,
                                 bool values_only) {
    cairn_rollback *ring = context;
    cairn_position first = {0};
    if (ring->count == 0) {
        return CAIRN_OK;
    }
    if (values_only && count && cairn_ring_is_alive(ring, entities[0])) {
        ring->rewinding.locate(ring->host.world, entities[0], &first);
    }
    if (!first.rows || first.rows != entities || first.row_count != count) {
        return doubt_reported(ring, entities, count);
    }
    const cairn_ring_group *group = cairn_ring_group_for(ring, first.table);
    if (!group) {
        return CAIRN_OK;
    }
    cairn_ring_doubt_rows_from(ring, group, 0, true);
    return group->bodied ? doubt_reported(ring, entities, count) : CAIRN_OK;
}

static cairn_status doubt_everything(cairn_rollback *ring) {
    const cairn_host *host = &ring->host;
    cairn_entity_list *all = &ring->doubted;
    size_t count = host->entities(host->world, NULL, 0);
    all->count = 0;
    if (!CAIRN_RESERVE(&host->allocator, all, count + 1)) {
        return CAIRN_FAIL_MEMORY(ring->error);
    }
    /* Each is listed where it lies already. */
    count = host->entities(host->world, all->items, count);
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(cairn_ring_doubt(ring, all->items[i]));
    }
    return cairn_ring_doubt(ring, 0);
}

cairn_status cairn_ring_gather(cairn_rollback *ring) {
    CAIRN_TRY(ring->host.changes(ring->host.world, ring->watch, note_changes, ring, ring->error));
    if (ring->count) {
        return CAIRN_OK;
    }
    CAIRN_TRY(find_roots(ring));
    return doubt_everything(ring);
}

cairn_status cairn_ring_describe(cairn_rollback *ring, cairn_entity *entity,
                                 cairn_entity_info *info) {
    *info = cairn_host_describe(&ring->host, *entity);
    const cairn_ring_record *known = cairn_ring_holder(ring, *entity, CAIRN_RING_NEWEST);
    if (cairn_id_is_none(&info->id) && known && known->entity != *entity) {
        *entity = known->entity;
        *info = cairn_host_describe(&ring->host, *entity);
    }
    CAIRN_TRY(cairn_ring_check_type(ring, *entity, info));
    if (info->origin == CAIRN_ORIGIN_LOCAL) {
        *info = (cairn_entity_info){0};
    }
    /* The parts of a type's member are in the type's layout. */
    const cairn_ring_slot *parent = cairn_ring_slot_of(ring, info->parent);
    return parent && parent->type ? cairn_ring_doubt(ring, info->parent) : CAIRN_OK;
}
