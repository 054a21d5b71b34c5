/* Merging two edits of one sequence when nothing says which came first. */
#include "base/buffer.h"
#include "base/heap_sort.h"
#include "history/sequence/hunks.h"
#include "history/sequence/windows.h"

enum {
    SIDES = 2
};

typedef struct three_way {
    const cairn_allocator *allocator;
    cairn_hunks sides[SIDES];
    /* For each hunk, whether a passage that only its side has covers it. */
    bool *is_covered[SIDES];
    cairn_splices splices; /* Of both sides, so they may overlap. */
} three_way;

static int compare_splices(const cairn_splice *a, const cairn_splice *b) {
    if (a->at != b->at) {
        return a->at < b->at ? -1 : 1;
    }
    /* What replaces a stretch belongs where that was, and so after an insertion at its start. */
    if (!a->removed != !b->removed) {
        return a->removed ? 1 : -1;
    }
    return cairn_bytes_compare(a->inserted, b->inserted);
}

static bool splice_precedes(const void *a, const void *b) {
    return compare_splices(a, b) < 0;
}

/* The number of the other side's hunk that is the same edit, or SIZE_MAX. */
static size_t twin_of(const three_way *merge, size_t side, size_t number) {
    const cairn_hunks *other = &merge->sides[1 - side];
    cairn_splice own =
        cairn_hunk_splice(&merge->sides[side], merge->sides[side].list.items[number]);
    for (size_t low = 0, high = other->list.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        cairn_splice found = cairn_hunk_splice(other, other->list.items[middle]);
        int order = compare_splices(&found, &own);
        if (order == 0) {
            return found.removed == own.removed ? middle : SIZE_MAX;
        }
        if (order < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return SIZE_MAX;
}

static void take_own_passages(three_way *merge, size_t side) {
    const cairn_hunks *hunks = &merge->sides[side];
    for (size_t first = 0, examined = 0; first < hunks->list.count;) {
        cairn_hunk passage;
        size_t end = cairn_hunks_passage(hunks, first, &examined, &passage);
        bool is_own = false;
        for (size_t i = first; i < end && !is_own; i++) {
            is_own = twin_of(merge, side, i) == SIZE_MAX;
        }
        if (is_own) {
            merge->splices.items[merge->splices.count++] = cairn_hunk_splice(hunks, passage);
        }
        for (; first < end; first++) {
            merge->is_covered[side][first] = is_own;
        }
    }
}

static void take_shared_hunks(three_way *merge) {
    const cairn_hunks *hunks = &merge->sides[0];
    for (size_t i = 0; i < hunks->list.count; i++) {
        if (!merge->is_covered[0][i] && !merge->is_covered[1][twin_of(merge, 0, i)]) {
            merge->splices.items[merge->splices.count++] =
                cairn_hunk_splice(hunks, hunks->list.items[i]);
        }
    }
}

static cairn_status gather(three_way *merge, cairn_splice_unit unit, cairn_bytes base,
                           const cairn_bytes sides[SIDES], cairn_error *error) {
    size_t most = 0;
    for (size_t side = 0; side < SIDES; side++) {
        cairn_hunks *hunks = &merge->sides[side];
        *hunks = (cairn_hunks){
            .allocator = merge->allocator, .unit = unit, .before = base, .after = sides[side]};
        CAIRN_TRY(cairn_hunks_find(hunks, error));
        most += hunks->list.count;
        merge->is_covered[side] = cairn_allocate(merge->allocator, hunks->list.count, sizeof(bool));
        if (!merge->is_covered[side] || !CAIRN_RESERVE(merge->allocator, &merge->splices, most)) {
            return CAIRN_FAIL_MEMORY(error);
        }
    }
    take_own_passages(merge, 0);
    take_own_passages(merge, 1);
    take_shared_hunks(merge);
    cairn_splice spare;
    cairn_heap_sort((cairn_heap_order){sizeof spare, splice_precedes, &spare}, merge->splices.items,
                    merge->splices.count);
    return CAIRN_OK;
}

static void release(three_way *merge) {
    for (size_t side = 0; side < SIDES; side++) {
        cairn_deallocate(merge->allocator, merge->sides[side].list.items);
        cairn_deallocate(merge->allocator, merge->is_covered[side]);
    }
    cairn_deallocate(merge->allocator, merge->splices.items);
}

static void append_bytes(cairn_buffer *buffer, cairn_bytes bytes) {
    cairn_buffer_append(buffer, bytes.data, bytes.size);
}

static void write_text(const cairn_splices *splices, cairn_bytes base, cairn_buffer *merged) {
    size_t done = 0;
    for (size_t i = 0; i < splices->count; i++) {
        const cairn_splice *splice = &splices->items[i];
        if (splice->at > done) {
            append_bytes(merged, cairn_bytes_between(base, done, splice->at));
        }
        if (!i || splice[-1].at != splice->at ||
            !cairn_bytes_equal(splice[-1].inserted, splice->inserted)) {
            append_bytes(merged, splice->inserted);
        }
        if (splice->at + splice->removed > done) {
            done = splice->at + splice->removed;
        }
    }
    append_bytes(merged, cairn_bytes_between(base, done, base.size));
}

cairn_status cairn_text_merge(cairn_bytes base, cairn_bytes ours, cairn_bytes theirs,
                              cairn_buffer *merged, cairn_error *error) {
    three_way merge = {.allocator = &merged->allocator};
    cairn_status status =
        gather(&merge, CAIRN_SPLICE_TEXT, base, (cairn_bytes[]){ours, theirs}, error);
    if (status == CAIRN_OK) {
        write_text(&merge.splices, base, merged);
        status = cairn_buffer_status(merged, error);
    }
    release(&merge);
    return status;
}

/* A child that a side placed goes to the first such place, and any other stays where it was. */
static bool write_order(const cairn_splices *splices, cairn_bytes base, cairn_buffer *merged) {
    cairn_buffer placed = {.allocator = merged->allocator};
    for (size_t i = 0; i < splices->count; i++) {
        append_bytes(&placed, splices->items[i].inserted);
    }
    cairn_windows firsts = {0};
    bool ok = !placed.failed &&
              cairn_windows_of_ids(&merged->allocator, cairn_buffer_bytes(&placed), &firsts);
    for (size_t i = 0, in_base = 0, in_placed = 0; ok && i <= splices->count; i++) {
        cairn_splice splice =
            i < splices->count ? splices->items[i] : (cairn_splice){.at = base.size};
        for (; in_base < splice.at; in_base += sizeof(cairn_id)) {
            if (cairn_windows_find(&firsts, base.data + in_base) == CAIRN_NO_WINDOW) {
                cairn_buffer_append(merged, base.data + in_base, sizeof(cairn_id));
            }
        }
        for (size_t end = in_placed + splice.inserted.size; in_placed < end;
             in_placed += sizeof(cairn_id)) {
            if (cairn_windows_find(&firsts, placed.data + in_placed) == in_placed) {
                cairn_buffer_append(merged, placed.data + in_placed, sizeof(cairn_id));
            }
        }
    }
    cairn_index_free(&merged->allocator, &firsts.index);
    cairn_buffer_free(&placed);
    return ok && !merged->failed;
}

cairn_status cairn_order_merge(cairn_bytes base, cairn_bytes ours, cairn_bytes theirs,
                               cairn_buffer *merged, cairn_error *error) {
    three_way merge = {.allocator = &merged->allocator};
    cairn_status status =
        gather(&merge, CAIRN_SPLICE_ORDER, base, (cairn_bytes[]){ours, theirs}, error);
    if (status == CAIRN_OK && !write_order(&merge.splices, base, merged)) {
        status = CAIRN_FAIL_MEMORY(error);
    }
    release(&merge);
    return status;
}

static bool id_precedes(const void *a, const void *b) {
    return cairn_id_compare(a, b) < 0;
}

static void append_members(cairn_bytes order, const cairn_windows *children, bool *is_listed,
                           cairn_buffer *kept) {
    for (size_t at = 0; at < order.size; at += sizeof(cairn_id)) {
        uint32_t found = cairn_windows_find(children, order.data + at);
        if (found != CAIRN_NO_WINDOW && !is_listed[found / sizeof(cairn_id)]) {
            is_listed[found / sizeof(cairn_id)] = true;
            cairn_buffer_append(kept, order.data + at, sizeof(cairn_id));
        }
    }
}

cairn_status cairn_order_keep(cairn_bytes order, cairn_bytes children, cairn_buffer *kept,
                              cairn_error *error) {
    CAIRN_TRY(cairn_splice_check_size(CAIRN_SPLICE_ORDER, order.size, error));
    CAIRN_TRY(cairn_splice_check_size(CAIRN_SPLICE_ORDER, children.size, error));
    const cairn_allocator *allocator = &kept->allocator;
    cairn_windows members = {0};
    bool *is_listed = cairn_allocate_zeroed(allocator, children.size / sizeof(cairn_id), 1);
    bool ok = is_listed && cairn_windows_of_ids(allocator, children, &members) &&
              cairn_buffer_reserve(kept, children.size);
    if (ok) {
        append_members(order, &members, is_listed, kept);
        size_t others = kept->size;
        append_members(children, &members, is_listed, kept);
        cairn_id spare;
        cairn_heap_sort((cairn_heap_order){sizeof spare, id_precedes, &spare}, kept->data + others,
                        (kept->size - others) / sizeof spare);
    }
    cairn_index_free(allocator, &members.index);
    cairn_deallocate(allocator, is_listed);
    return ok ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}
