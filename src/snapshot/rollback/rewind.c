/* Working out what a rewind must do, and having it done. */
#include "snapshot/rollback/rewind.h"

static cairn_status doubt_since(cairn_rollback *ring, size_t number) {
    CAIRN_TRY(cairn_ring_gather(ring));
    while (++number < ring->count) {
        const cairn_checkpoint *later = cairn_ring_checkpoint(ring, number);
        for (cairn_ring_version *at = later->records; at; at = at->next) {
            CAIRN_TRY(cairn_ring_doubt(ring, ((const cairn_ring_record *)at)->entity));
        }
        for (cairn_ring_version *at = later->sheets; at; at = at->next) {
            cairn_ring_page *page = ((cairn_ring_sheet *)at)->page;
            cairn_ring_doubt_page(ring, page, at->newest != &page->sheets[0]);
        }
    }
    return CAIRN_OK;
}

typedef struct tag_search {
    cairn_entity tag;
    bool is_found;
} tag_search;

static cairn_status search_for_tag(void *context, const cairn_batch *batch) {
    tag_search *search = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        search->is_found |= column->part.component == search->tag && !column->part.target &&
                            column->mark == CAIRN_MARK_NONE;
    }
    return CAIRN_OK;
}

/* For living content. */
static cairn_status judge(cairn_rollback *ring, cairn_entity entity, bool *is_selected) {
    tag_search search = {ring->selection.tag, !ring->selection.tag};
    if (search.tag) {
        CAIRN_TRY(
            ring->host.read(ring->host.world, &entity, 1, search_for_tag, &search, ring->error));
    }
    *is_selected = search.is_found && cairn_ring_is_under_roots(ring, entity);
    return CAIRN_OK;
}

static bool is_placed(const cairn_ring_record *record, const cairn_entity_info *info) {
    return record->parent == info->parent && record->origin == info->origin &&
           cairn_id_equal(&record->id, &info->id) && cairn_ring_has_name(record, info->name);
}

/* What stands for an unloaded entity is in the root of the content that refers to it. Under a
 * narrower selection it may belong to content that is not rewound. */
static bool is_shared_placeholder(const cairn_rollback *ring, const cairn_ring_record *record) {
    return record->origin == CAIRN_ORIGIN_PLACEHOLDER && !record->is_type && !ring->selection.tag &&
           !ring->selection.root_count;
}

static cairn_status plan_entity(cairn_rollback *ring, cairn_entity entity, uint64_t stamp) {
    const cairn_allocator *allocator = &ring->host.allocator;
    cairn_rewind_lists *lists = &ring->lists;
    cairn_entity_info info;
    CAIRN_TRY(cairn_ring_describe(ring, &entity, &info));
    const cairn_ring_record *newest = cairn_ring_holder(ring, entity, CAIRN_RING_NEWEST);
    if (newest && newest->group) {
        cairn_ring_doubt_row(ring, newest->group, newest->row);
    }
    const cairn_ring_record *record = cairn_ring_holder(ring, entity, stamp);
    bool is_alive = !cairn_id_is_none(&info.id);
    bool is_same = is_alive && record && record->entity == entity;
    bool is_selected = false;
    if (is_alive && info.origin == CAIRN_ORIGIN_CONTENT && !(is_same && record->is_selected)) {
        CAIRN_TRY(judge(ring, entity, &is_selected));
        if (!is_same &&
            !CAIRN_PUSH(allocator, is_selected ? &lists->doomed : &lists->strays, entity)) {
            return CAIRN_FAIL_MEMORY(ring->error);
        }
    }
    /* A placeholder from a lost frame may hold an id or an index that is wanted again. */
    if (is_alive && !is_same && info.origin == CAIRN_ORIGIN_PLACEHOLDER && !info.layout &&
        !CAIRN_PUSH(allocator, &lists->doomed, entity)) {
        return CAIRN_FAIL_MEMORY(ring->error);
    }
    if (!record ||
        !(record->is_selected || (is_same && is_selected) || is_shared_placeholder(ring, record))) {
        return CAIRN_OK;
    }
    cairn_ring_slot_of(ring, entity)->rewound_at = (uint32_t)lists->rewound.count;
    cairn_rewound rewound = {.record = record,
                             .is_returning = !is_same,
                             .must_place = !is_same || !is_placed(record, &info)};
    return CAIRN_PUSH(allocator, &lists->rewound, rewound) ? CAIRN_OK
                                                           : CAIRN_FAIL_MEMORY(ring->error);
}

static cairn_status plan(cairn_rollback *ring, size_t number) {
    ring->lists.rewound.count = 0;
    ring->lists.doomed.count = 0;
    ring->lists.strays.count = 0;
    CAIRN_TRY(doubt_since(ring, number));
    for (size_t i = 0; i < ring->doubted.count; i++) {
        CAIRN_TRY(
            plan_entity(ring, ring->doubted.items[i], cairn_ring_checkpoint(ring, number)->stamp));
    }
    return CAIRN_OK;
}

static cairn_status write_structure(cairn_rollback *ring, uint64_t stamp) {
    CAIRN_TRY(ring->rewinding.prepare(ring->host.world, !ring->is_observed, ring->error));
    if (ring->is_observed) {
        CAIRN_TRY(cairn_rewind_announce_values(ring, stamp));
    }
    CAIRN_TRY(cairn_rewind_entities(ring, stamp));
    CAIRN_TRY(cairn_rewind_parts(ring));
    CAIRN_TRY(cairn_rewind_siblings(ring, stamp));
    return cairn_rewind_copy_values(ring);
}

/* What was doubted stays so, since an entity outside the selection still differs. */
cairn_status cairn_rollback_rewind(cairn_rollback *ring, uint64_t frame, cairn_error *error) {
    size_t number = 0;
    CAIRN_TRY(cairn_ring_enter(ring, frame, &number, error));
    CAIRN_TRY(plan(ring, number));
    const cairn_checkpoint *checkpoint = cairn_ring_checkpoint(ring, number);
    CAIRN_TRY(ring->host.begin(ring->host.world, error));
    cairn_status status = write_structure(ring, checkpoint->stamp);
    if (status == CAIRN_OK) {
        cairn_rewind_values(ring, checkpoint->stamp);
        ring->rewinding.set_allocation(ring->host.world, &checkpoint->allocation);
        cairn_ring_truncate(ring, number + 1);
    } else {
        cairn_rewind_drop_copies(ring);
    }
    ring->host.end(ring->host.world, status == CAIRN_OK);
    return status;
}
