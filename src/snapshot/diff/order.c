/* Compares two orders as rows of items, in which a chunk that both have stays one unread item. */
#include "snapshot/diff/order.h"

#include "base/hash.h"
#include "snapshot/diff/sort.h"

enum {
    /* Every chunk but the last of its level has two items or more. */
    MAX_LEVELS = 64
};

/* A child's id or a chunk's digest, which their sizes tell apart. */
typedef CAIRN_ARRAY(cairn_bytes) item_list;

typedef struct row {
    item_list items;
    cairn_index by_bytes;
    size_t levels; /* Of chunks that are still to be opened. */
} row;

/* An item that both rows have. */
typedef struct shared_item {
    size_t positions[CAIRN_DIFF_SIDES];
    size_t previous; /* In the longest rising run that ends here. */
    size_t run_end;  /* For item number n: where the best run of n + 1 items ends. */
    bool stays;
} shared_item;

typedef struct comparison {
    cairn_diff_run *run;
    row rows[CAIRN_DIFF_SIDES];
    item_list opened[CAIRN_DIFF_SIDES];
    CAIRN_ARRAY(shared_item) shared;
} comparison;

static bool is_chunk(cairn_bytes item) {
    return item.size == sizeof(cairn_digest);
}

static size_t position_in(const row *in, cairn_bytes item) {
    cairn_index_search search = cairn_index_find(&in->by_bytes, cairn_hash_bytes(0, item));
    for (uint32_t position; cairn_index_next(&in->by_bytes, &search, &position);) {
        if (cairn_bytes_equal(in->items.items[position], item)) {
            return position;
        }
    }
    return SIZE_MAX;
}

static cairn_status append_item(cairn_diff_run *run, cairn_diff_side side, cairn_cursor *in,
                                item_list *items) {
    cairn_bytes item;
    if (cairn_cbor_peek(in) == CAIRN_CBOR_LINK) {
        item = cairn_bytes_at(cairn_cbor_read_link(in), sizeof(cairn_digest));
    } else {
        const cairn_id *id = cairn_cbor_read_id(in);
        item = cairn_bytes_at(side == CAIRN_DIFF_BEFORE ? cairn_diff_later_id(run, id) : id,
                              sizeof *id);
    }
    CAIRN_TRY(in->status);
    return CAIRN_PUSH(&run->allocator, items, item) ? CAIRN_OK : CAIRN_FAIL_MEMORY(run->error);
}

/* Appends the items of a list, or a lone link. */
static cairn_status append_items(cairn_diff_run *run, cairn_diff_side side, cairn_bytes encoded,
                                 item_list *items) {
    cairn_cursor in = cairn_cursor_over(encoded, run->error);
    size_t count = cairn_cbor_peek(&in) == CAIRN_CBOR_LINK ? 1 : cairn_cbor_read_list(&in);
    if (!count) {
        cairn_cursor_fail(&in, CAIRN_ERROR_FORMAT, "an order has an empty list");
        return in.status;
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(append_item(run, side, &in, items));
    }
    return cairn_cbor_finish(&in);
}

static cairn_status append_chunk(cairn_diff_run *run, cairn_diff_side side, cairn_bytes chunk,
                                 item_list *items) {
    cairn_digest digest;
    memcpy(&digest, chunk.data, sizeof digest);
    cairn_bytes bytes;
    CAIRN_TRY(cairn_block_fetch(&run->reader, &digest, &bytes, run->error));
    cairn_status status = append_items(run, side, bytes, items);
    if (status != CAIRN_OK) {
        cairn_error_in_block(run->error, &digest);
    }
    return status;
}

/* Makes the opened items the side's row. Refusing a repeat keeps a few chunks from standing for
 * countless ids. */
static cairn_status adopt_opened(comparison *orders, cairn_diff_side side) {
    cairn_diff_run *run = orders->run;
    row *into = &orders->rows[side];
    item_list items = orders->opened[side];
    orders->opened[side] = into->items;
    orders->opened[side].count = 0;
    into->items = items;
    cairn_index_clear(&into->by_bytes);
    for (size_t i = 0; i < items.count; i++) {
        if (position_in(into, items.items[i]) != SIZE_MAX) {
            return CAIRN_FAIL(run->error, CAIRN_ERROR_FORMAT, "an order has a child twice");
        }
        if (!cairn_index_add(&run->allocator, &into->by_bytes, cairn_hash_bytes(0, items.items[i]),
                             (uint32_t)i)) {
            return CAIRN_FAIL_MEMORY(run->error);
        }
    }
    return CAIRN_OK;
}

static cairn_status refuse_depth(const cairn_diff_run *run) {
    return CAIRN_FAIL(run->error, CAIRN_ERROR_FORMAT, "an order is more than %d chunks deep",
                      MAX_LEVELS);
}

static cairn_status start_row(comparison *orders, cairn_diff_side side, cairn_bytes order) {
    cairn_diff_run *run = orders->run;
    row *started = &orders->rows[side];
    item_list *scratch = &orders->opened[side];
    if (!order.size) {
        return CAIRN_OK;
    }
    CAIRN_TRY(append_items(run, side, order, scratch));
    CAIRN_TRY(adopt_opened(orders, side));
    started->levels = 0;
    for (cairn_bytes first = started->items.items[0]; is_chunk(first); first = scratch->items[0]) {
        if (++started->levels > MAX_LEVELS) {
            return refuse_depth(run);
        }
        CAIRN_TRY(append_chunk(run, side, first, scratch));
        scratch->count = 0;
    }
    return CAIRN_OK;
}

static cairn_status open_chunks(comparison *orders, cairn_diff_side side, size_t level,
                                bool keep_shared) {
    cairn_diff_run *run = orders->run;
    const row *own = &orders->rows[side];
    const row *other = &orders->rows[cairn_diff_other(side)];
    for (size_t i = 0; i < own->items.count; i++) {
        cairn_bytes item = own->items.items[i];
        if (is_chunk(item) && level <= own->levels &&
            !(keep_shared && position_in(other, item) != SIZE_MAX)) {
            CAIRN_TRY(append_chunk(run, side, item, &orders->opened[side]));
        } else if (!CAIRN_PUSH(&run->allocator, &orders->opened[side], item)) {
            return CAIRN_FAIL_MEMORY(run->error);
        }
    }
    return CAIRN_OK;
}

static cairn_status open_rows(comparison *orders, cairn_bytes before, cairn_bytes after,
                              bool keep_shared) {
    CAIRN_TRY(start_row(orders, CAIRN_DIFF_BEFORE, before));
    CAIRN_TRY(start_row(orders, CAIRN_DIFF_AFTER, after));
    const row *earlier = &orders->rows[CAIRN_DIFF_BEFORE];
    const row *later = &orders->rows[CAIRN_DIFF_AFTER];
    size_t level = earlier->levels > later->levels ? earlier->levels : later->levels;
    for (; level; level--) {
        CAIRN_TRY(open_chunks(orders, CAIRN_DIFF_BEFORE, level, keep_shared));
        CAIRN_TRY(open_chunks(orders, CAIRN_DIFF_AFTER, level, keep_shared));
        CAIRN_TRY(adopt_opened(orders, CAIRN_DIFF_BEFORE));
        CAIRN_TRY(adopt_opened(orders, CAIRN_DIFF_AFTER));
    }
    return CAIRN_OK;
}

/* Lists the shared items in their later order. */
static cairn_status find_shared(comparison *orders, cairn_bytes before, cairn_bytes after,
                                bool keep_shared) {
    CAIRN_TRY(open_rows(orders, before, after, keep_shared));
    const row *earlier = &orders->rows[CAIRN_DIFF_BEFORE];
    const row *later = &orders->rows[CAIRN_DIFF_AFTER];
    orders->shared.count = 0;
    for (size_t i = 0; i < later->items.count; i++) {
        shared_item item = {.positions = {position_in(earlier, later->items.items[i]), i}};
        if (!keep_shared && is_chunk(later->items.items[i])) {
            return CAIRN_FAIL(orders->run->error, CAIRN_ERROR_FORMAT,
                              "an order has chunks of uneven depth");
        }
        if (item.positions[CAIRN_DIFF_BEFORE] != SIZE_MAX &&
            !CAIRN_PUSH(&orders->run->allocator, &orders->shared, item)) {
            return CAIRN_FAIL_MEMORY(orders->run->error);
        }
    }
    return CAIRN_OK;
}

/* Marks a longest run whose earlier positions rise, by patience sorting, and returns its length. */
static size_t mark_staying(shared_item *items, size_t count) {
    size_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        size_t low = 0;
        for (size_t high = longest; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (items[items[middle].run_end].positions[CAIRN_DIFF_BEFORE] <
                items[i].positions[CAIRN_DIFF_BEFORE]) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        items[i].previous = low ? items[low - 1].run_end : SIZE_MAX;
        items[low].run_end = i;
        longest += low == longest;
    }
    for (size_t i = longest ? items[longest - 1].run_end : SIZE_MAX; i != SIZE_MAX;
         i = items[i].previous) {
        items[i].stays = true;
    }
    return longest;
}

static cairn_status find_shifts(comparison *orders, cairn_bytes before, cairn_bytes after,
                                cairn_diff_shifts *shifts) {
    CAIRN_TRY(find_shared(orders, before, after, true));
    if (mark_staying(orders->shared.items, orders->shared.count) == orders->shared.count) {
        return CAIRN_OK;
    }
    /* A chunk's link does not say how many ids it holds, so positions take every chunk. */
    CAIRN_TRY(find_shared(orders, before, after, false));
    (void)mark_staying(orders->shared.items, orders->shared.count);
    for (size_t i = 0; i < orders->shared.count; i++) {
        const shared_item *item = &orders->shared.items[i];
        if (item->stays) {
            continue;
        }
        cairn_diff_shift shift;
        cairn_bytes id =
            orders->rows[CAIRN_DIFF_AFTER].items.items[item->positions[CAIRN_DIFF_AFTER]];
        memcpy(&shift.child, id.data, sizeof shift.child);
        memcpy(shift.positions, item->positions, sizeof shift.positions);
        if (!CAIRN_PUSH(&orders->run->allocator, shifts, shift)) {
            return CAIRN_FAIL_MEMORY(orders->run->error);
        }
    }
    return CAIRN_OK;
}

static void free_comparison(comparison *orders) {
    const cairn_allocator *allocator = &orders->run->allocator;
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        cairn_deallocate(allocator, orders->rows[side].items.items);
        cairn_index_free(allocator, &orders->rows[side].by_bytes);
        cairn_deallocate(allocator, orders->opened[side].items);
    }
    cairn_deallocate(allocator, orders->shared.items);
}

cairn_status cairn_diff_find_shifts(cairn_diff_run *run, cairn_bytes before, cairn_bytes after,
                                    cairn_diff_shifts *shifts) {
    shifts->count = 0;
    if (!before.size || !after.size || cairn_bytes_equal(before, after)) {
        return CAIRN_OK;
    }
    comparison orders = {.run = run};
    cairn_status status = find_shifts(&orders, before, after, shifts);
    free_comparison(&orders);
    return status;
}

/* The first or the last id of an item. */
static cairn_status find_end(comparison *orders, cairn_diff_side side, cairn_bytes item,
                             bool is_last, cairn_id *id) {
    item_list *scratch = &orders->opened[side];
    for (size_t depth = 0; is_chunk(item); depth++) {
        if (depth == MAX_LEVELS) {
            return refuse_depth(orders->run);
        }
        scratch->count = 0;
        CAIRN_TRY(append_chunk(orders->run, side, item, scratch));
        item = scratch->items[is_last ? scratch->count - 1 : 0];
    }
    memcpy(id, item.data, sizeof *id);
    return CAIRN_OK;
}

static cairn_status add_links(comparison *orders, cairn_diff_side side, cairn_diff_links *links) {
    const item_list *own = &orders->rows[side].items;
    const row *other = &orders->rows[cairn_diff_other(side)];
    for (size_t i = 0; i < own->count; i++) {
        size_t there = position_in(other, own->items[i]);
        if (there != SIZE_MAX &&
            (i && there ? cairn_bytes_equal(own->items[i - 1], other->items.items[there - 1])
                        : i == there)) {
            continue;
        }
        cairn_diff_link link = {.side = side};
        CAIRN_TRY(find_end(orders, side, own->items[i], false, &link.child));
        CAIRN_TRY(i ? find_end(orders, side, own->items[i - 1], true, &link.predecessor)
                    : CAIRN_OK);
        if (!CAIRN_PUSH(&orders->run->allocator, links, link)) {
            return CAIRN_FAIL_MEMORY(orders->run->error);
        }
    }
    return CAIRN_OK;
}

static cairn_bytes child_of(const void *item, cairn_diff_key *room) {
    (void)room;
    const cairn_diff_link *link = item;
    return cairn_bytes_at(&link->child, sizeof link->child);
}

static cairn_status find_links(comparison *orders, cairn_bytes before, cairn_bytes after,
                               cairn_diff_links *links) {
    CAIRN_TRY(open_rows(orders, before, after, true));
    CAIRN_TRY(add_links(orders, CAIRN_DIFF_BEFORE, links));
    CAIRN_TRY(add_links(orders, CAIRN_DIFF_AFTER, links));
    return CAIRN_DIFF_SORT(orders->run, links, child_of);
}

cairn_status cairn_diff_find_links(cairn_diff_run *run, cairn_bytes before, cairn_bytes after,
                                   cairn_diff_links *links) {
    links->count = 0;
    if (cairn_bytes_equal(before, after)) {
        return CAIRN_OK;
    }
    comparison orders = {.run = run};
    cairn_status status = find_links(&orders, before, after, links);
    free_comparison(&orders);
    return status;
}
