/* Putting back the orders that a program can see: of siblings, and of rows. */
#include "snapshot/rollback/rewind.h"

/* ---- Siblings ----
 *
 * Those that are not rewound have kept their order among themselves. Each of the others goes in
 * front of its follower, once that is in place. */

/* The first later sibling in the checkpoint that is still one. NULL if there is none. */
static const cairn_ring_record *find_follower(const cairn_rollback *ring,
                                              const cairn_ring_record *record, uint64_t stamp) {
    cairn_entity parent = record->parent;
    while (record->next) {
        record = cairn_ring_holder(ring, record->next, stamp);
        cairn_entity_info info = cairn_host_describe(&ring->host, record->entity);
        if (!cairn_id_is_none(&info.id) && info.parent == parent) {
            return record;
        }
    }
    return NULL;
}

static cairn_status order_run(cairn_rollback *ring, cairn_rewound *rewound, uint64_t stamp) {
    cairn_entity_list *run = &ring->lists.stack;
    run->count = 0;
    const cairn_ring_record *follower = NULL;
    while (rewound && !rewound->is_ordered) {
        rewound->is_ordered = true;
        if (!CAIRN_PUSH(&ring->host.allocator, run, rewound->record->entity)) {
            return CAIRN_FAIL_MEMORY(ring->error);
        }
        follower = find_follower(ring, rewound->record, stamp);
        rewound = follower ? cairn_rewound_of(ring, follower->entity) : NULL;
    }
    cairn_entity before = follower ? follower->entity : 0;
    while (run->count) {
        cairn_entity entity = run->items[--run->count];
        cairn_position position;
        ring->rewinding.locate(ring->host.world, entity, &position);
        if (position.next != before) {
            CAIRN_TRY(ring->rewinding.insert(ring->host.world, entity, before, ring->error));
        }
        before = entity;
    }
    return CAIRN_OK;
}

cairn_status cairn_rewind_siblings(cairn_rollback *ring, uint64_t stamp) {
    for (size_t i = 0; ring->rewinding.insert && i < ring->lists.rewound.count; i++) {
        CAIRN_TRY(order_run(ring, &ring->lists.rewound.items[i], stamp));
    }
    return CAIRN_OK;
}

/* ---- Rows ---- */

static bool is_in_place(const cairn_rollback *ring, const cairn_ring_page *page,
                        cairn_ring_sheet *rows) {
    const cairn_position *found = &page->group->found;
    return page->first_row + rows->count <= found->row_count &&
           ((!page->has_doubtful_rows && !ring->rewinding.has_loose_tables) ||
            memcmp(found->rows + page->first_row, cairn_ring_items(rows),
                   rows->count * sizeof(cairn_entity)) == 0);
}

/* An entity that is in place is never swapped, so a page that is done stays so. */
bool cairn_rewind_page_order(cairn_rollback *ring, const cairn_ring_page *page,
                             cairn_ring_sheet *rows) {
    const cairn_rewinding *rewinding = &ring->rewinding;
    cairn_ring_group *group = page->group;
    const cairn_entity *entities = cairn_ring_items(rows);
    if (!group->found.table && cairn_ring_is_alive(ring, entities[0])) {
        rewinding->locate(ring->host.world, entities[0], &group->found);
    }
    if (is_in_place(ring, page, rows)) {
        return true;
    }
    if (rewinding->arrange && !group->bystanders) {
        (void)rewinding->arrange(ring->host.world, group->table, page->first_row, entities,
                                 rows->count);
    }
    bool is_done = is_in_place(ring, page, rows);
    group->is_disordered |= !is_done;
    return is_done;
}

void cairn_rewind_group_order(cairn_rollback *ring, cairn_ring_group *group, uint64_t stamp) {
    size_t row = 0;
    for (size_t i = 0; i < group->pages.count; i++) {
        cairn_ring_page *page = group->pages.items[i];
        cairn_ring_sheet *rows = cairn_ring_sheet_of(page, 0, stamp);
        cairn_ring_doubt_page(ring, page, false);
        if (rows && ring->rewinding.arrange) {
            row = ring->rewinding.arrange(ring->host.world, group->table, row,
                                          cairn_ring_items(rows), rows->count);
        }
    }
    group->is_disordered = false;
}
