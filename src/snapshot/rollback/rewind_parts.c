/* Putting back which parts each entity owns. */
#include "base/hash.h"
#include "snapshot/rollback/rewind.h"

/* Afterwards `lists.columns` has the parts that the entity should not own, and then those that it
 * lacks. */
typedef struct comparison {
    cairn_rollback *ring;
    const cairn_ring_shape *shape;
    size_t surplus_count;
} comparison;

static uint32_t hash_column(const cairn_column *column) {
    return cairn_hash_pair(column->part.component, column->part.target);
}

/* Takes a part out of the index of the batch's columns. False if it is not there. */
static bool take_out(cairn_index *index, const cairn_batch *batch, const cairn_column *wanted) {
    cairn_index_search search = cairn_index_find(index, hash_column(wanted));
    for (uint32_t item; cairn_index_next(index, &search, &item);) {
        const cairn_column *column = &batch->columns[item];
        if (column->part.component == wanted->part.component &&
            column->part.target == wanted->part.target && column->mark == wanted->mark &&
            column->type == wanted->type) {
            cairn_index_remove(index, search.hash, item);
            return true;
        }
    }
    return false;
}

static cairn_status compare(void *context, const cairn_batch *batch) {
    comparison *self = context;
    const cairn_allocator *allocator = &self->ring->host.allocator;
    cairn_rewind_lists *lists = &self->ring->lists;
    if (cairn_ring_shape_fits(self->shape, batch)) {
        return CAIRN_OK;
    }
    if (!CAIRN_RESERVE(allocator, &lists->columns, batch->column_count + self->shape->count) ||
        !cairn_index_reserve(allocator, &lists->columns_by_part, batch->column_count)) {
        return CAIRN_FAIL_MEMORY(self->ring->error);
    }
    for (size_t i = 0; i < batch->column_count; i++) {
        (void)cairn_index_add(allocator, &lists->columns_by_part, hash_column(&batch->columns[i]),
                              (uint32_t)i);
    }
    cairn_column *missing = lists->columns.items + batch->column_count;
    size_t missing_count = 0;
    for (size_t i = 0; i < self->shape->count; i++) {
        if (!take_out(&lists->columns_by_part, batch, &self->shape->columns[i].column)) {
            missing[missing_count++] = self->shape->columns[i].column;
        }
    }
    for (size_t i = 0; i < batch->column_count; i++) {
        if (take_out(&lists->columns_by_part, batch, &batch->columns[i])) {
            lists->columns.items[self->surplus_count++] = batch->columns[i];
        }
    }
    memmove(lists->columns.items + self->surplus_count, missing, missing_count * sizeof *missing);
    lists->columns.count = self->surplus_count + missing_count;
    return CAIRN_OK;
}

static cairn_status compare_entity(const cairn_ring_record *record, comparison *result) {
    cairn_rollback *ring = result->ring;
    ring->lists.columns.count = 0;
    return ring->host.read(ring->host.world, &record->entity, 1, compare, result, ring->error);
}

static cairn_status remove_surplus(cairn_rollback *ring, cairn_rewound *rewound) {
    comparison result = {ring, rewound->record->shape, 0};
    CAIRN_TRY(compare_entity(rewound->record, &result));
    rewound->needs_parts = ring->lists.columns.count > result.surplus_count;
    return result.surplus_count
               ? ring->host.remove(ring->host.world, &rewound->record->entity, 1,
                                   ring->lists.columns.items, result.surplus_count, ring->error)
               : CAIRN_OK;
}

static cairn_status add_missing(cairn_rollback *ring, cairn_rewound *rewound) {
    CAIRN_TRY(compare_entity(rewound->record, &(comparison){ring, rewound->record->shape, 0}));
    cairn_column *columns = ring->lists.columns.items;
    size_t count = 0;
    for (size_t i = 0; i < ring->lists.columns.count; i++) {
        cairn_part part = columns[i].part;
        if (cairn_ring_is_alive(ring, part.component) &&
            (!part.target || cairn_ring_is_alive(ring, part.target))) {
            columns[count++] = columns[i];
        }
    }
    rewound->lacks_parts = count < ring->lists.columns.count;
    return ring->host.write(ring->host.world, &rewound->record->entity, 1, columns, count, NULL,
                            NULL, ring->error);
}

/* Removing comes first, so that no base that returns can close a cycle. */
cairn_status cairn_rewind_parts(cairn_rollback *ring) {
    cairn_rewound *rewound = ring->lists.rewound.items;
    for (size_t i = 0; i < ring->lists.rewound.count; i++) {
        CAIRN_TRY(remove_surplus(ring, &rewound[i]));
    }
    for (size_t i = 0; i < ring->lists.rewound.count; i++) {
        CAIRN_TRY(rewound[i].needs_parts ? add_missing(ring, &rewound[i]) : CAIRN_OK);
    }
    return CAIRN_OK;
}
