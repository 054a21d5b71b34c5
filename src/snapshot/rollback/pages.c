/* Mirroring the host's tables, page by page. */
#include "base/hash.h"
#include "snapshot/rollback/ring.h"

/* A sheet of the widest column is no larger, unless it has only one row. */
enum {
    SHEET_SIZE = 8192
};

_Static_assert(sizeof(cairn_ring_sheet) <= CAIRN_BLOCK_LINE, "the items follow the sheet");

/* ---- Groups ---- */

static size_t size_of_group(size_t sheet_count) {
    return sizeof(cairn_ring_group) + (sheet_count * sizeof(size_t));
}

static size_t size_of_page(const cairn_ring_group *group) {
    return sizeof(cairn_ring_page) + (group->sheet_count * sizeof(cairn_ring_version *));
}

cairn_ring_group *cairn_ring_group_for(const cairn_rollback *ring, uint64_t table) {
    cairn_chain_link *at = cairn_chains_find(&ring->groups, cairn_hash_integer(table));
    while (at && ((cairn_ring_group *)at)->table != table) {
        at = at->next;
    }
    return (cairn_ring_group *)at;
}

static void unbind(cairn_rollback *ring, cairn_ring_group *group) {
    if (group && group->table) {
        cairn_chains_remove(&ring->groups, &group->link);
        group->table = 0;
    }
}

void cairn_ring_bind_group(cairn_rollback *ring, cairn_ring_group *group, uint64_t table) {
    unbind(ring, group);
    unbind(ring, cairn_ring_group_for(ring, table));
    group->table = table;
    cairn_chains_add(&ring->groups, &group->link, cairn_hash_integer(table));
}

void cairn_ring_release_group(cairn_rollback *ring, cairn_ring_group *group) {
    if (--group->users == 0 && !group->is_idle) {
        group->is_idle = true;
        group->next_idle = ring->idle_groups;
        ring->idle_groups = group;
    }
}

static cairn_status make_group(cairn_rollback *ring, uint64_t table, const cairn_ring_shape *shape,
                               cairn_ring_group **made) {
    cairn_ring_group *group =
        cairn_recycler_take(&ring->recycler, size_of_group(shape->sheet_count));
    if (!group || !cairn_chains_reserve(&ring->host.allocator, &ring->groups)) {
        return CAIRN_FAIL_MEMORY(ring->error);
    }
    *group = (cairn_ring_group){.users = 1, .sheet_count = shape->sheet_count};
    size_t widest = group->item_sizes[0] = sizeof(cairn_entity);
    for (size_t i = 0; i < shape->count; i++) {
        const cairn_ring_column *kept = &shape->columns[i];
        if (kept->keeping == CAIRN_KEPT_IN_SHEET) {
            group->item_sizes[kept->at] = kept->type->layout.size;
            widest = kept->type->layout.size > widest ? kept->type->layout.size : widest;
        }
    }
    while (widest << (group->page_shift + 1) <= SHEET_SIZE) {
        group->page_shift++;
    }
    cairn_ring_release_group(ring, group);
    cairn_ring_bind_group(ring, group, table);
    *made = group;
    return CAIRN_OK;
}

static cairn_status refuse_other_storage(cairn_rollback *ring) {
    ring->is_outdated = true;
    return CAIRN_FAIL(ring->error, CAIRN_ERROR_STATE, "the host has changed how a part is stored");
}

cairn_status cairn_ring_find_group(cairn_rollback *ring, uint64_t table,
                                   const cairn_ring_shape *shape, cairn_ring_group **group) {
    *group = cairn_ring_group_for(ring, table);
    if (!*group) {
        return make_group(ring, table, shape, group);
    }
    bool fits = (*group)->sheet_count == shape->sheet_count;
    for (size_t i = 0; fits && i < shape->count; i++) {
        const cairn_ring_column *kept = &shape->columns[i];
        fits = kept->keeping != CAIRN_KEPT_IN_SHEET ||
               (*group)->item_sizes[kept->at] == kept->type->layout.size;
    }
    return fits ? CAIRN_OK : refuse_other_storage(ring);
}

/* No checkpoint lists its sheets, so each has one version at most. */
static void free_group(cairn_rollback *ring, cairn_ring_group *group) {
    for (size_t i = 0; i < group->pages.count; i++) {
        cairn_ring_page *page = group->pages.items[i];
        for (size_t number = 0; number < group->sheet_count; number++) {
            cairn_ring_sheet *sheet = (cairn_ring_sheet *)page->sheets[number];
            if (sheet) {
                cairn_recycler_give(&ring->recycler, sheet, sheet->size);
            }
        }
        cairn_recycler_give(&ring->recycler, page, size_of_page(group));
    }
    unbind(ring, group);
    cairn_deallocate(&ring->recycling, (void *)group->pages.items);
    cairn_recycler_give(&ring->recycler, group, size_of_group(group->sheet_count));
}

void cairn_ring_settle_groups(cairn_rollback *ring) {
    for (; ring->dirty_pages; ring->dirty_pages = ring->dirty_pages->next_dirty) {
        ring->dirty_pages->is_dirty = false;
        ring->dirty_pages->has_doubtful_rows = false;
    }
    for (; ring->dirty_groups; ring->dirty_groups = ring->dirty_groups->next_dirty) {
        ring->dirty_groups->is_dirty = false;
        ring->dirty_groups->dirty_count = 0;
    }
    while (ring->idle_groups) {
        cairn_ring_group *group = ring->idle_groups;
        ring->idle_groups = group->next_idle;
        group->is_idle = false;
        if (group->users == 0) {
            free_group(ring, group);
        }
    }
}

/* ---- Doubting ---- */

void cairn_ring_doubt_page(cairn_rollback *ring, cairn_ring_page *page, bool values_only) {
    page->has_doubtful_rows |= !values_only;
    if (page->is_dirty) {
        return;
    }
    page->is_dirty = true;
    page->next_dirty = ring->dirty_pages;
    ring->dirty_pages = page;
    cairn_ring_group *group = page->group;
    group->dirty_count++;
    if (!group->is_dirty) {
        group->is_dirty = true;
        group->next_dirty = ring->dirty_groups;
        ring->dirty_groups = group;
    }
}

void cairn_ring_doubt_row(cairn_rollback *ring, const cairn_ring_group *group, size_t row) {
    if (row >> group->page_shift < group->pages.count) {
        cairn_ring_doubt_page(ring, group->pages.items[row >> group->page_shift], false);
    }
}

void cairn_ring_doubt_rows_from(cairn_rollback *ring, const cairn_ring_group *group, size_t row,
                                bool values_only) {
    size_t first = row >> group->page_shift;
    size_t end = first;
    while (end < group->pages.count &&
           cairn_ring_sheet_of(group->pages.items[end], 0, CAIRN_RING_NEWEST)) {
        end++;
    }
    /* Backwards, so that the list of dirty pages goes through memory forwards. */
    while (end > first) {
        cairn_ring_doubt_page(ring, group->pages.items[--end], values_only);
    }
}

cairn_status cairn_ring_reach_row(cairn_rollback *ring, cairn_ring_group *group, size_t row) {
    while (group->pages.count <= row >> group->page_shift) {
        cairn_ring_page *page = CAIRN_RESERVE(&ring->recycling, &group->pages, 1)
                                    ? cairn_recycler_take(&ring->recycler, size_of_page(group))
                                    : NULL;
        if (!page) {
            return CAIRN_FAIL_MEMORY(ring->error);
        }
        memset(page, 0, size_of_page(group));
        page->group = group;
        page->first_row = group->pages.count << group->page_shift;
        group->pages.items[group->pages.count++] = page;
    }
    return CAIRN_OK;
}

/* ---- Capturing ---- */

static bool is_in_group(const cairn_rollback *ring, cairn_entity entity,
                        const cairn_ring_group *group) {
    const cairn_ring_record *record = cairn_ring_record_of(ring, entity, CAIRN_RING_NEWEST);
    return record && record->group == group;
}

/* Zero if the table is empty. Only entities that have just left it are passed over. */
static cairn_entity find_witness(const cairn_rollback *ring, const cairn_ring_group *group) {
    if (is_in_group(ring, group->witness, group)) {
        return group->witness;
    }
    cairn_ring_sheet *sheet = NULL;
    for (size_t i = 0; i < group->pages.count &&
                       (sheet = cairn_ring_sheet_of(group->pages.items[i], 0, CAIRN_RING_NEWEST));
         i++) {
        const cairn_entity *rows = cairn_ring_items(sheet);
        for (size_t row = 0; row < sheet->count; row++) {
            if (is_in_group(ring, rows[row], group)) {
                return rows[row];
            }
        }
    }
    return 0;
}

static cairn_status capture_sheet(cairn_rollback *ring, cairn_ring_page *page, size_t number,
                                  const void *items, size_t count) {
    size_t size = count * page->group->item_sizes[number];
    cairn_ring_sheet *old = cairn_ring_sheet_of(page, number, CAIRN_RING_NEWEST);
    if (old ? old->count == count && memcmp(cairn_ring_items(old), items, size) == 0 : count == 0) {
        return CAIRN_OK;
    }
    size_t room = CAIRN_BLOCK_LINE + cairn_round_up(size, CAIRN_BLOCK_LINE);
    cairn_ring_sheet *sheet = cairn_recycler_take(&ring->recycler, room);
    if (!sheet) {
        return CAIRN_FAIL_MEMORY(ring->error);
    }
    *sheet = (cairn_ring_sheet){.page = page, .count = count, .size = room};
    if (size) {
        memcpy(cairn_ring_items(sheet), items, size);
    }
    page->group->users++;
    cairn_ring_add_version(ring, &sheet->version, &page->sheets[number],
                           &cairn_ring_checkpoint(ring, ring->count)->sheets);
    return CAIRN_OK;
}

/* The host does not report an entity that has merely filled a gap. */
static cairn_status follow_moved_rows(cairn_rollback *ring, const cairn_ring_page *page) {
    cairn_ring_sheet *sheet = cairn_ring_sheet_of(page, 0, CAIRN_RING_NEWEST);
    if (sheet->version.stamp != ring->last_stamp) {
        return CAIRN_OK;
    }
    cairn_ring_sheet *old = cairn_ring_sheet_of(page, 0, ring->last_stamp - 1);
    const cairn_entity *rows = cairn_ring_items(sheet);
    for (size_t i = 0; i < sheet->count; i++) {
        if (old && i < old->count && ((const cairn_entity *)cairn_ring_items(old))[i] == rows[i]) {
            continue;
        }
        if (!is_in_group(ring, rows[i], page->group)) {
            return refuse_other_storage(ring);
        }
        cairn_ring_record moved = *cairn_ring_record_of(ring, rows[i], CAIRN_RING_NEWEST);
        if (moved.row != page->first_row + i) {
            moved.row = (uint32_t)(page->first_row + i);
            CAIRN_TRY(cairn_ring_add_record(ring, &moved));
        }
    }
    return CAIRN_OK;
}

static cairn_status capture_page(cairn_rollback *ring, cairn_ring_page *page) {
    const cairn_ring_group *group = page->group;
    if (page->first_row >= group->found.row_count) {
        return capture_sheet(ring, page, 0, "", 0);
    }
    const cairn_entity *rows = group->found.rows + page->first_row;
    size_t count =
        cairn_smaller(group->found.row_count - page->first_row, (size_t)1 << group->page_shift);
    if (page->has_doubtful_rows) {
        CAIRN_TRY(capture_sheet(ring, page, 0, rows, count));
        CAIRN_TRY(follow_moved_rows(ring, page));
    }
    const cairn_ring_shape *shape =
        cairn_ring_record_of(ring, group->witness, CAIRN_RING_NEWEST)->shape;
    for (size_t i = 0; i < shape->count; i++) {
        if (shape->columns[i].keeping != CAIRN_KEPT_IN_SHEET) {
            continue;
        }
        cairn_column live = shape->columns[i].column;
        if (!ring->rewinding.find_value(ring->host.world, rows[0], &live) || live.is_indirect) {
            return refuse_other_storage(ring);
        }
        CAIRN_TRY(capture_sheet(ring, page, shape->columns[i].at, live.values, count));
    }
    return CAIRN_OK;
}

cairn_status cairn_ring_capture_pages(cairn_rollback *ring) {
    for (cairn_ring_group *group = ring->dirty_groups; group; group = group->next_dirty) {
        group->witness = find_witness(ring, group);
        group->found = (cairn_position){0};
        if (group->witness) {
            ring->rewinding.locate(ring->host.world, group->witness, &group->found);
        }
        cairn_ring_doubt_rows_from(ring, group, group->found.row_count, false);
    }
    for (cairn_ring_page *page = ring->dirty_pages; page; page = page->next_dirty) {
        CAIRN_TRY(capture_page(ring, page));
    }
    return CAIRN_OK;
}
