/* Putting back which entities there are, under which parents, names and ids. */
#include "host/path.h"
#include "snapshot/restore/departures.h"
#include "snapshot/rollback/rewind.h"

static cairn_status refuse(const cairn_rollback *ring, cairn_entity entity, const char *cause) {
    cairn_error_set(ring->error, CAIRN_ERROR_STATE, "%s", cause);
    cairn_error_in_host_entity(ring->error, &ring->host, entity);
    return CAIRN_ERROR_STATE;
}

/* As an unnamed root it is in no other entity's way, so the rest can be done in any order. */
static cairn_status set_aside(const cairn_rollback *ring, const cairn_ring_record *record) {
    cairn_entity_info info = cairn_host_describe(&ring->host, record->entity);
    cairn_entity_info aside = {.id = info.id, .origin = info.origin};
    if (!cairn_id_equal(&info.id, &record->id)) {
        aside.id = cairn_id_derive(&info.id, cairn_text("rewound"), record->entity);
    }
    return ring->host.place(ring->host.world, record->entity, &aside, ring->error);
}

/* A type or tag stays, since the program keeps its handle. What made it content was its singleton.
 */
static cairn_status demote_type(const cairn_rollback *ring, cairn_entity type,
                                cairn_entity_info *info) {
    const cairn_host *host = &ring->host;
    info->origin = CAIRN_ORIGIN_OUTSIDE;
    CAIRN_TRY(host->place(host->world, type, info, ring->error));
    cairn_column singleton = {.part = {type, 0}, .type = info->layout ? type : 0};
    return host->remove(host->world, &type, 1, &singleton, 1, ring->error);
}

/* Appends all that lies below the entities in the list, parents first. */
static cairn_status append_descendants(cairn_rollback *ring, cairn_entity_list *list,
                                       uint64_t stamp) {
    for (size_t i = 0; i < list->count; i++) {
        if (cairn_ring_record_of(ring, list->items[i], stamp)) {
            return refuse(ring, list->items[i],
                          "it is outside the selection, but has been moved under an entity that "
                          "the rewind deletes");
        }
        CAIRN_TRY(cairn_host_append_children(&ring->host, list->items[i], list, ring->error));
    }
    return CAIRN_OK;
}

static cairn_status destroy_subtree(cairn_rollback *ring, cairn_entity top, uint64_t stamp) {
    cairn_entity_list *list = &ring->lists.stack;
    list->count = 0;
    if (!CAIRN_PUSH(&ring->host.allocator, list, top)) {
        return CAIRN_FAIL_MEMORY(ring->error);
    }
    CAIRN_TRY(append_descendants(ring, list, stamp));
    for (size_t low = 0, high = list->count - 1; low < high; low++, high--) {
        cairn_entity swapped = list->items[low];
        list->items[low] = list->items[high];
        list->items[high] = swapped;
    }
    return ring->host.destroy(ring->host.world, list->items, list->count, ring->error);
}

/* Types are not rewound, so their members and the namespaces above them stay. */
static cairn_status destroy_placeholder(cairn_rollback *ring, cairn_entity top, uint64_t stamp) {
    cairn_entity_list *list = &ring->lists.stack;
    list->count = 0;
    if (!CAIRN_PUSH(&ring->host.allocator, list, top)) {
        return CAIRN_FAIL_MEMORY(ring->error);
    }
    for (size_t i = 0; i < list->count; i++) {
        cairn_entity_info info = cairn_host_describe(&ring->host, list->items[i]);
        if (info.layout || info.is_registered || cairn_host_is_member(&ring->host, &info)) {
            return CAIRN_OK;
        }
        CAIRN_TRY(cairn_host_append_children(&ring->host, list->items[i], list, ring->error));
    }
    return destroy_subtree(ring, top, stamp);
}

static cairn_status destroy_newcomers(cairn_rollback *ring, uint64_t stamp) {
    const cairn_rewind_lists *lists = &ring->lists;
    for (size_t i = 0; i < lists->doomed.count; i++) {
        cairn_entity_info info = cairn_host_describe(&ring->host, lists->doomed.items[i]);
        if (info.layout || info.is_registered) {
            CAIRN_TRY(demote_type(ring, lists->doomed.items[i], &info));
        } else if (info.origin == CAIRN_ORIGIN_PLACEHOLDER) {
            CAIRN_TRY(destroy_placeholder(ring, lists->doomed.items[i], stamp));
        } else if (!cairn_id_is_none(&info.id)) {
            CAIRN_TRY(destroy_subtree(ring, lists->doomed.items[i], stamp));
        }
    }
    for (size_t i = 0; i < lists->strays.count; i++) {
        cairn_entity_info info = cairn_host_describe(&ring->host, lists->strays.items[i]);
        if (!cairn_id_is_none(&info.id) && !info.layout) {
            return refuse(ring, lists->strays.items[i],
                          "it was made after the checkpoint and is outside the selection, so it "
                          "holds an id or a handle that is shared: make it local");
        }
    }
    return CAIRN_OK;
}

static cairn_status bring_back(const cairn_rollback *ring, const cairn_ring_record *record) {
    const cairn_host *host = &ring->host;
    cairn_entity entity = record->entity;
    CAIRN_TRY(
        host->create(host->world, &(cairn_entity_info){.id = record->id}, 1, &entity, ring->error));
    if (entity != record->entity) {
        return refuse(ring, entity, "an entity outside the selection has taken its handle's index");
    }
    return CAIRN_OK;
}

static cairn_status place(const cairn_rollback *ring, const cairn_ring_record *record) {
    if (record->parent && !cairn_ring_is_alive(ring, record->parent)) {
        return refuse(ring, record->entity,
                      "its parent was outside the selection, and has been deleted");
    }
    cairn_entity_info info = {.id = record->id,
                              .parent = record->parent,
                              .name = cairn_ring_name(record),
                              .origin = (cairn_origin)record->origin};
    return ring->host.place(ring->host.world, record->entity, &info, ring->error);
}

/* An entity that moves with all below it would have to be measured against the limit on depth. */
static cairn_status place_after_parent(const cairn_rollback *ring, cairn_rewound *rewound,
                                       size_t depth) {
    if (!rewound || !rewound->must_place || depth > CAIRN_MAX_HIERARCHY_DEPTH) {
        return CAIRN_OK;
    }
    rewound->must_place = false;
    cairn_entity parent = rewound->record->parent;
    CAIRN_TRY(place_after_parent(ring, parent ? cairn_rewound_of(ring, parent) : NULL, depth + 1));
    return place(ring, rewound->record);
}

cairn_status cairn_rewind_entities(cairn_rollback *ring, uint64_t stamp) {
    cairn_rewound *rewound = ring->lists.rewound.items;
    size_t count = ring->lists.rewound.count;
    for (size_t i = 0; i < count; i++) {
        bool is_misplaced = rewound[i].must_place && !rewound[i].is_returning;
        CAIRN_TRY(is_misplaced ? set_aside(ring, rewound[i].record) : CAIRN_OK);
    }
    CAIRN_TRY(destroy_newcomers(ring, stamp));
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(rewound[i].is_returning ? bring_back(ring, rewound[i].record) : CAIRN_OK);
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(place_after_parent(ring, &rewound[i], 1));
    }
    return CAIRN_OK;
}
