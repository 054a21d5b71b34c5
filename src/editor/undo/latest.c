/* Leaving the LatestOnly members of a value alone. */
#include "editor/undo/latest.h"

#include "ipld/cbor.h"
#include "schema/layout.h"

bool cairn_layout_has_latest_members(const cairn_layout *layout) {
    for (size_t i = 0; i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        if ((layout->kind == CAIRN_KIND_STRUCT && member->sync == CAIRN_SYNC_LATEST_ONLY) ||
            cairn_layout_has_latest_members(member->layout)) {
            return true;
        }
    }
    return layout->element && cairn_layout_has_latest_members(layout->element);
}

/* The items of a list or map, each of which is a key and a value unless `is_keyed` is false. */
typedef struct item_reader {
    cairn_cursor in;
    size_t left;
    bool is_keyed;
    bool in_lists; /* Each key and value stand in a list of their own, as in CAIRN_KIND_MAP. */
    cairn_bytes key;
    cairn_bytes value;
} item_reader;

static item_reader open_items(const cairn_layout *layout, cairn_bytes value) {
    bool has_members = layout->kind == CAIRN_KIND_STRUCT || layout->kind == CAIRN_KIND_UNION;
    item_reader items = {.in = cairn_cursor_over(value, NULL),
                         .is_keyed = has_members || layout->kind == CAIRN_KIND_MAP,
                         .in_lists = layout->kind == CAIRN_KIND_MAP};
    items.left = has_members ? cairn_cbor_read_map(&items.in) : cairn_cbor_read_list(&items.in);
    return items;
}

static bool next_item(item_reader *items) {
    if (items->left == 0) {
        return false;
    }
    items->left--;
    if (items->in_lists) {
        (void)cairn_cbor_read_list(&items->in);
    }
    if (items->is_keyed) {
        items->key = cairn_cbor_read_value(&items->in);
    }
    items->value = cairn_cbor_read_value(&items->in);
    return items->in.status == CAIRN_OK;
}

static void keep_in_item(const cairn_layout *layout, const item_reader *wanted, cairn_bytes current,
                         cairn_buffer *out) {
    if (layout->element) {
        cairn_keep_latest_members(layout->element, wanted->value, current, out);
        return;
    }
    cairn_cursor key = cairn_cursor_over(wanted->key, NULL);
    const cairn_member *member = cairn_layout_find_member(layout, cairn_cbor_read_text(&key));
    if (!member || (layout->kind == CAIRN_KIND_STRUCT && member->sync == CAIRN_SYNC_LATEST_ONLY)) {
        cairn_buffer_append(out, current.data, current.size);
    } else {
        cairn_keep_latest_members(member->layout, wanted->value, current, out);
    }
}

void cairn_keep_latest_members(const cairn_layout *layout, cairn_bytes wanted, cairn_bytes current,
                               cairn_buffer *out) {
    if (layout->kind == CAIRN_KIND_PROXY) {
        layout = layout->element;
    }
    const uint8_t *copied = wanted.data;
    if (!cairn_bytes_equal(wanted, current) && cairn_layout_has_latest_members(layout)) {
        item_reader ours = open_items(layout, wanted);
        item_reader theirs = open_items(layout, current);
        bool has_theirs = next_item(&theirs);
        while (has_theirs && next_item(&ours)) {
            /* Encoded keys are in byte order, in a map of either kind. */
            while (has_theirs && cairn_bytes_compare(theirs.key, ours.key) < 0) {
                has_theirs = next_item(&theirs);
            }
            if (has_theirs && cairn_bytes_equal(theirs.key, ours.key)) {
                cairn_buffer_append(out, copied, (size_t)(ours.value.data - copied));
                keep_in_item(layout, &ours, theirs.value, out);
                copied = ours.value.data + ours.value.size;
                has_theirs = next_item(&theirs);
            }
        }
    }
    cairn_buffer_append(out, copied, (size_t)(wanted.data + wanted.size - copied));
}
