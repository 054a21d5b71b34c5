/* Putting values back. */
#include "schema/lifetime.h"
#include "snapshot/rollback/likeness.h"
#include "snapshot/rollback/rewind.h"

/* ---- Values that differ ---- */

/* `column` has the world's value. */
typedef cairn_status difference_fn(cairn_rollback *ring, const cairn_column *column,
                                   cairn_assignment difference, cairn_fit fit);

typedef struct search {
    cairn_rollback *ring;
    uint64_t stamp;
    cairn_ring_keeping keeping;
    difference_fn *visit;
} search;

static cairn_status search_entity(const search *self, const cairn_ring_record *record) {
    cairn_rollback *ring = self->ring;
    for (size_t i = 0; i < record->shape->count; i++) {
        const cairn_ring_column *kept = &record->shape->columns[i];
        cairn_column live = kept->column;
        if (kept->keeping != self->keeping ||
            !ring->rewinding.find_value(ring->host.world, record->entity, &live)) {
            continue;
        }
        cairn_assignment difference = {record->entity, kept->type, cairn_column_value(&live, 0),
                                       cairn_ring_value(record, kept, self->stamp), NULL};
        cairn_fit fit = cairn_value_fit(&kept->type->layout, difference.value, difference.wanted);
        CAIRN_TRY(fit == CAIRN_FIT_SAME ? CAIRN_OK : self->visit(ring, &live, difference, fit));
    }
    return CAIRN_OK;
}

static cairn_status search_page(const search *self, cairn_ring_sheet *rows) {
    const cairn_entity *entities = cairn_ring_items(rows);
    for (size_t i = 0; i < rows->count; i++) {
        const cairn_ring_record *record =
            cairn_ring_record_of(self->ring, entities[i], self->stamp);
        CAIRN_TRY(record->is_selected ? search_entity(self, record) : CAIRN_OK);
    }
    return CAIRN_OK;
}

/* Leaves out what a search of the pages finds. */
static cairn_status search_rewound(const search *self) {
    for (size_t i = 0; i < self->ring->lists.rewound.count; i++) {
        const cairn_ring_record *record = self->ring->lists.rewound.items[i].record;
        if (self->keeping == CAIRN_KEPT_IN_BODY || !record->is_selected) {
            CAIRN_TRY(search_entity(self, record));
        }
    }
    return CAIRN_OK;
}

/* NULL if the page has nothing to rewind. */
static cairn_ring_sheet *rows_of(const cairn_ring_page *page, uint64_t stamp) {
    return page->group->members ? cairn_ring_sheet_of(page, 0, stamp) : NULL;
}

/* ---- Observers ---- */

/* They are told once the transaction ends, and so see the value that it has by then. */
static cairn_status announce(cairn_rollback *ring, const cairn_column *column,
                             cairn_assignment difference, cairn_fit fit) {
    (void)fit;
    return ring->host.write(ring->host.world, &difference.entity, 1, column, 1, NULL, NULL,
                            ring->error);
}

cairn_status cairn_rewind_announce_values(cairn_rollback *ring, uint64_t stamp) {
    search in_sheets = {ring, stamp, CAIRN_KEPT_IN_SHEET, announce};
    for (const cairn_ring_page *page = ring->dirty_pages; page; page = page->next_dirty) {
        cairn_ring_sheet *rows = rows_of(page, stamp);
        CAIRN_TRY(rows ? search_page(&in_sheets, rows) : CAIRN_OK);
    }
    CAIRN_TRY(search_rewound(&in_sheets));
    return search_rewound(&(search){ring, stamp, CAIRN_KEPT_IN_BODY, announce});
}

/* ---- Values in bodies ---- */

static size_t size_of_copy(const cairn_ring_type *type) {
    return cairn_round_up(type->layout.size, CAIRN_BLOCK_LINE);
}

static cairn_status prepare_assignment(cairn_rollback *ring, const cairn_column *column,
                                       cairn_assignment assignment, cairn_fit fit) {
    (void)column;
    const cairn_allocator *allocator = &ring->host.allocator;
    if (!CAIRN_RESERVE(allocator, &ring->lists.assignments, 1)) {
        return CAIRN_FAIL_MEMORY(ring->error);
    }
    if (fit == CAIRN_FIT_NONE) {
        assignment.copy = cairn_recycler_take(&ring->recycler, size_of_copy(assignment.type));
        if (!assignment.copy) {
            return CAIRN_FAIL_MEMORY(ring->error);
        }
        if (!cairn_value_copy(allocator, &assignment.type->layout, assignment.copy,
                              assignment.wanted)) {
            cairn_recycler_give(&ring->recycler, assignment.copy, size_of_copy(assignment.type));
            return CAIRN_FAIL_MEMORY(ring->error);
        }
    }
    ring->lists.assignments.items[ring->lists.assignments.count++] = assignment;
    return CAIRN_OK;
}

cairn_status cairn_rewind_copy_values(cairn_rollback *ring) {
    return search_rewound(&(search){ring, 0, CAIRN_KEPT_IN_BODY, prepare_assignment});
}

void cairn_rewind_drop_copies(cairn_rollback *ring) {
    while (ring->lists.assignments.count) {
        const cairn_assignment *last =
            &ring->lists.assignments.items[--ring->lists.assignments.count];
        if (last->copy) {
            cairn_value_destroy(&ring->host.allocator, &last->type->layout, last->copy);
            cairn_recycler_give(&ring->recycler, last->copy, size_of_copy(last->type));
        }
    }
}

static void assign(cairn_rollback *ring, const cairn_assignment *assignment) {
    const cairn_layout *layout = &assignment->type->layout;
    if (assignment->copy) {
        cairn_value_destroy(&ring->host.allocator, layout, assignment->value);
        cairn_value_move(layout, assignment->value, assignment->copy);
        cairn_recycler_give(&ring->recycler, assignment->copy, size_of_copy(assignment->type));
    } else {
        cairn_value_overwrite(layout, assignment->value, assignment->wanted);
    }
    ring->rewinding.touch(ring->host.world, &assignment->entity, 1);
}

/* ---- Values in sheets ---- */

static cairn_status assign_at_once(cairn_rollback *ring, const cairn_column *column,
                                   cairn_assignment assignment, cairn_fit fit) {
    (void)column;
    (void)fit;
    assign(ring, &assignment);
    return CAIRN_OK;
}

/* Such a table is copied without a look, and then reported whole. */
static bool is_mostly_dirty(const cairn_ring_group *group) {
    return 4 * group->dirty_count >= group->pages.count;
}

static void copy_changed_rows(const cairn_rollback *ring, const cairn_entity *entities,
                              uint8_t *values, cairn_ring_sheet *sheet, size_t size) {
    const uint8_t *wanted = cairn_ring_items(sheet);
    if (memcmp(values, wanted, sheet->count * size) == 0) {
        return;
    }
    for (size_t row = 0; row < sheet->count; row++, values += size, wanted += size) {
        if (memcmp(values, wanted, size) != 0) {
            memcpy(values, wanted, size);
            ring->rewinding.touch(ring->host.world, &entities[row], 1);
        }
    }
}

/* For rows that are in place. False if the host no longer has their values side by side. */
static bool copy_sheets(const cairn_rollback *ring, const cairn_ring_page *page,
                        const cairn_entity *entities, uint64_t stamp) {
    const cairn_ring_shape *shape = cairn_ring_record_of(ring, entities[0], stamp)->shape;
    for (size_t i = 0; i < shape->count; i++) {
        const cairn_ring_column *kept = &shape->columns[i];
        cairn_column live = kept->column;
        if (kept->keeping != CAIRN_KEPT_IN_SHEET) {
            continue;
        }
        if (!ring->rewinding.find_value(ring->host.world, entities[0], &live) || live.is_indirect) {
            return false;
        }
        cairn_ring_sheet *sheet = cairn_ring_sheet_of(page, kept->at, stamp);
        if (is_mostly_dirty(page->group)) {
            memcpy(live.values, cairn_ring_items(sheet), sheet->count * kept->type->layout.size);
        } else {
            copy_changed_rows(ring, entities, live.values, sheet, kept->type->layout.size);
        }
    }
    return true;
}

/* Rows have been taken and filled since the pages were doubted, and tables made again. */
static void follow_structure(cairn_rollback *ring) {
    for (size_t i = 0; i < ring->doubted.count; i++) {
        const cairn_rewound *rewound = cairn_rewound_of(ring, ring->doubted.items[i]);
        cairn_entity entity = rewound ? rewound->record->entity : ring->doubted.items[i];
        cairn_position position = {0};
        if (cairn_ring_is_alive(ring, entity)) {
            ring->rewinding.locate(ring->host.world, entity, &position);
        }
        cairn_ring_group *group = rewound && !rewound->lacks_parts ? rewound->record->group : NULL;
        if (group && group->table != position.table && position.table &&
            !ring->rewinding.has_loose_tables) {
            cairn_ring_bind_group(ring, group, position.table);
        }
        group = cairn_ring_group_for(ring, position.table);
        if (group) {
            cairn_ring_doubt_row(ring, group, position.row);
        }
    }
    for (cairn_ring_group *group = ring->dirty_groups; group; group = group->next_dirty) {
        group->found = (cairn_position){0};
    }
}

void cairn_rewind_values(cairn_rollback *ring, uint64_t stamp) {
    for (size_t i = 0; i < ring->lists.assignments.count; i++) {
        assign(ring, &ring->lists.assignments.items[i]);
    }
    ring->lists.assignments.count = 0;
    follow_structure(ring);
    search in_sheets = {ring, stamp, CAIRN_KEPT_IN_SHEET, assign_at_once};
    (void)search_rewound(&in_sheets);
    for (const cairn_ring_page *page = ring->dirty_pages; page; page = page->next_dirty) {
        cairn_ring_sheet *rows = rows_of(page, stamp);
        if (rows && (!cairn_rewind_page_order(ring, page, rows) || page->group->bystanders ||
                     !copy_sheets(ring, page, cairn_ring_items(rows), stamp))) {
            (void)search_page(&in_sheets, rows);
        }
    }
    for (cairn_ring_group *group = ring->dirty_groups; group; group = group->next_dirty) {
        if (group->found.table && is_mostly_dirty(group)) {
            ring->rewinding.touch(ring->host.world, group->found.rows, group->found.row_count);
        }
        if (group->is_disordered) {
            cairn_rewind_group_order(ring, group, stamp);
        }
    }
}
