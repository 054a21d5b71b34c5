/* Joins two sets of entries on their keys. */
#include "snapshot/diff/entries.h"

#include "snapshot/diff/sort.h"

typedef struct sided_entry {
    cairn_diff_entry entry;
    cairn_diff_side side;
} sided_entry;

typedef CAIRN_ARRAY(sided_entry) entry_list;

cairn_diff_entry cairn_diff_read_field(cairn_cursor *in) {
    cairn_bytes key = cairn_cbor_read_text(in);
    return (cairn_diff_entry){key, cairn_cbor_read_value(in)};
}

static cairn_status add_entries(cairn_diff_run *run, cairn_diff_side side, cairn_bytes bytes,
                                cairn_diff_entry_fn *read, entry_list *entries) {
    cairn_cursor in = cairn_cursor_over(bytes, NULL);
    for (size_t left = cairn_cbor_read_item(&in).as.count; left; left--) {
        if (!CAIRN_PUSH(&run->allocator, entries, (sided_entry){read(&in), side})) {
            return CAIRN_FAIL_MEMORY(run->error);
        }
    }
    return CAIRN_OK;
}

static cairn_bytes key_of_entry(const void *item, cairn_diff_key *room) {
    (void)room;
    const sided_entry *sided = item;
    return sided->entry.key;
}

static cairn_status visit_entries(cairn_diff_run *run, entry_list *entries,
                                  cairn_diff_key_fn *visit, void *context) {
    CAIRN_TRY(CAIRN_DIFF_SORT(run, entries, key_of_entry));
    for (size_t i = 0; i < entries->count;) {
        const sided_entry *first = &entries->items[i];
        cairn_bytes values[CAIRN_DIFF_SIDES] = {{0}};
        for (;
             i < entries->count && cairn_bytes_equal(first->entry.key, entries->items[i].entry.key);
             i++) {
            values[entries->items[i].side] = entries->items[i].entry.value;
        }
        CAIRN_TRY(
            visit(context, first->entry.key, values[CAIRN_DIFF_BEFORE], values[CAIRN_DIFF_AFTER]));
    }
    return CAIRN_OK;
}

cairn_status cairn_diff_visit_keys(cairn_diff_run *run, cairn_bytes before, cairn_bytes after,
                                   cairn_diff_entry_fn *read, cairn_diff_key_fn *visit,
                                   void *context) {
    entry_list entries = {0};
    cairn_status status = add_entries(run, CAIRN_DIFF_BEFORE, before, read, &entries);
    if (status == CAIRN_OK) {
        status = add_entries(run, CAIRN_DIFF_AFTER, after, read, &entries);
    }
    if (status == CAIRN_OK) {
        status = visit_entries(run, &entries, visit, context);
    }
    cairn_deallocate(&run->allocator, entries.items);
    return status;
}
