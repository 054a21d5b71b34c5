/* Building DAG-CBOR from JSON's values as they come, with keys in any order. */
#include "formats/json_builder.h"

#include "base/buffer.h"
#include "formats/base64.h"

#include <stdlib.h>

enum {
    MAX_HEAD_SIZE = 9,
    MAX_QUOTED_SIZE = 200
};

void cairn_json_builder_free(cairn_json_builder *builder) {
    cairn_buffer_free(&builder->scratch);
    cairn_deallocate(&builder->output->allocator, builder->entries.items);
}

cairn_json_mark cairn_json_mark_now(const cairn_json_builder *builder) {
    return (cairn_json_mark){builder->output->size, builder->entries.count};
}

void cairn_json_rewind(cairn_json_builder *builder, cairn_json_mark mark) {
    builder->output->size = mark.size;
    builder->entries.count = mark.entry_count;
}

cairn_status cairn_json_add_item(cairn_json_builder *builder, cairn_item item) {
    return cairn_item_write(builder->output, &item, builder->cursor->error);
}

/* The output from an offset on. */
static cairn_bytes output_from(const cairn_json_builder *builder, size_t offset) {
    return cairn_bytes_at(builder->output->data + offset, builder->output->size - offset);
}

/* The builder wrote these bytes, so reading them cannot fail. */
static cairn_item take_item(cairn_bytes *rest) {
    cairn_item item = {.kind = CAIRN_ITEM_NULL};
    (void)cairn_item_read(rest, &item, NULL);
    return item;
}

static cairn_item value_of(const cairn_json_builder *builder, const cairn_json_entry *entry) {
    cairn_bytes rest = output_from(builder, entry->value);
    return take_item(&rest);
}

cairn_status cairn_json_add_key(cairn_json_builder *builder, cairn_bytes key, size_t place) {
    cairn_json_entry entry = {.place = place, .start = builder->output->size, .key.size = key.size};
    CAIRN_TRY(cairn_json_add_item(builder, (cairn_item){.kind = CAIRN_ITEM_TEXT, .as.bytes = key}));
    entry.value = builder->output->size;
    if (!CAIRN_PUSH(&builder->output->allocator, &builder->entries, entry)) {
        return CAIRN_FAIL_MEMORY(builder->cursor->error);
    }
    return CAIRN_OK;
}

void cairn_json_end_entry(cairn_json_builder *builder) {
    cairn_json_entry *entry = &builder->entries.items[builder->entries.count - 1];
    entry->end = builder->output->size;
    entry->holds_base64 =
        builder->last_map_has_base64 && value_of(builder, entry).kind == CAIRN_ITEM_MAP;
}

static cairn_status insert_head(cairn_json_builder *builder, size_t offset, cairn_item head) {
    cairn_buffer *output = builder->output;
    size_t end = output->size;
    CAIRN_TRY(cairn_json_add_item(builder, head));
    uint8_t encoded[MAX_HEAD_SIZE];
    size_t size = output->size - end;
    memcpy(encoded, output->data + end, size);
    memmove(output->data + offset + size, output->data + offset, end - offset);
    memcpy(output->data + offset, encoded, size);
    return CAIRN_OK;
}

cairn_status cairn_json_end_list(cairn_json_builder *builder, cairn_json_mark start, size_t count) {
    return insert_head(builder, start.size,
                       (cairn_item){.kind = CAIRN_ITEM_LIST, .as.count = count});
}

/* ---- The order of keys ---- */

static int compare_keys(cairn_bytes a, cairn_bytes b) {
    return a.size != b.size ? (a.size > b.size) - (a.size < b.size) : cairn_bytes_compare(a, b);
}

static int compare_entries(const void *left, const void *right) {
    const cairn_json_entry *a = left;
    const cairn_json_entry *b = right;
    int order = compare_keys(a->key, b->key);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

/* The first entry whose key does not come after the one before it, or NULL. */
static const cairn_json_entry *first_out_of_order(const cairn_json_entry *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (compare_keys(entries[i - 1].key, entries[i].key) >= 0) {
            return &entries[i];
        }
    }
    return NULL;
}

static cairn_status sort_entries(cairn_json_builder *builder, cairn_json_entry *entries,
                                 size_t count) {
    uint8_t *output = builder->output->data;
    size_t start = entries[0].start;
    qsort(entries, count, sizeof *entries, compare_entries);
    const cairn_json_entry *repeat = first_out_of_order(entries, count);
    if (repeat) {
        bool is_quoted = repeat->key.size <= MAX_QUOTED_SIZE;
        cairn_bytes key = is_quoted ? repeat->key : cairn_text("...");
        return CAIRN_JSON_FAIL(builder->cursor, repeat->place, CAIRN_ERROR_FORMAT,
                               "the key \"%.*s\" is repeated", (int)key.size,
                               (const char *)key.data);
    }
    cairn_buffer *sorted = &builder->scratch;
    sorted->size = 0;
    for (size_t i = 0; i < count; i++) {
        cairn_buffer_append(sorted, output + entries[i].start, entries[i].end - entries[i].start);
    }
    CAIRN_TRY(cairn_buffer_status(sorted, builder->cursor->error));
    memcpy(output + start, sorted->data, sorted->size);
    return CAIRN_OK;
}

/* ---- Links and bytes ---- */

static cairn_status read_link(cairn_json_builder *builder, const cairn_json_entry *entry,
                              cairn_item *link) {
    cairn_bytes text = value_of(builder, entry).as.bytes;
    char spelled[CAIRN_CID_TEXT_SIZE] = "";
    if (text.size < sizeof spelled) {
        memcpy(spelled, text.data, text.size);
    }
    link->kind = CAIRN_ITEM_LINK;
    if (!cairn_cid_parse(spelled, &link->as.link)) {
        return CAIRN_JSON_FAIL(builder->cursor, entry->place, CAIRN_ERROR_FORMAT,
                               "the link is not a CIDv1 in base32, of DAG-CBOR or raw bytes with "
                               "SHA-256");
    }
    return CAIRN_OK;
}

static cairn_status read_bytes(cairn_json_builder *builder, const cairn_json_entry *entry,
                               cairn_item *bytes) {
    cairn_bytes rest = output_from(builder, entry->value);
    if (take_item(&rest).as.count != 1) {
        return CAIRN_JSON_FAIL(builder->cursor, entry->place, CAIRN_ERROR_FORMAT,
                               "bytes have another key beside \"bytes\"");
    }
    (void)take_item(&rest);
    builder->scratch.size = 0;
    if (!cairn_base64_decode(&builder->scratch, take_item(&rest).as.bytes)) {
        return CAIRN_JSON_FAIL(builder->cursor, entry->place, CAIRN_ERROR_FORMAT,
                               "the bytes are not valid base64");
    }
    *bytes =
        (cairn_item){.kind = CAIRN_ITEM_BYTES, .as.bytes = cairn_buffer_bytes(&builder->scratch)};
    return cairn_buffer_status(&builder->scratch, builder->cursor->error);
}

/* Puts the link or bytes that `entry` spells in the place of its map. */
static cairn_status replace_map(cairn_json_builder *builder, cairn_json_mark start,
                                const cairn_json_entry *entry) {
    if (builder->entries.count - start.entry_count > 1) {
        return CAIRN_JSON_FAIL(builder->cursor, entry->place, CAIRN_ERROR_FORMAT,
                               "%s another key beside \"/\"",
                               entry->holds_base64 ? "bytes have" : "a link has");
    }
    cairn_item item;
    CAIRN_TRY(entry->holds_base64 ? read_bytes(builder, entry, &item)
                                  : read_link(builder, entry, &item));
    cairn_json_rewind(builder, start);
    return cairn_json_add_item(builder, item);
}

static bool has_text(const cairn_json_builder *builder, const cairn_json_entry *entry) {
    return value_of(builder, entry).kind == CAIRN_ITEM_TEXT;
}

cairn_status cairn_json_end_map(cairn_json_builder *builder, cairn_json_mark start) {
    size_t count = builder->entries.count - start.entry_count;
    cairn_json_entry *entries = count ? builder->entries.items + start.entry_count : NULL;
    builder->last_map_has_base64 = false;
    for (size_t i = 0; i < count; i++) {
        cairn_json_entry *entry = &entries[i];
        entry->key.data = builder->output->data + entry->value - entry->key.size;
        if (cairn_bytes_equal(entry->key, cairn_text("/")) &&
            (entry->holds_base64 || has_text(builder, entry))) {
            return replace_map(builder, start, entry);
        }
        if (cairn_bytes_equal(entry->key, cairn_text("bytes")) && has_text(builder, entry)) {
            builder->last_map_has_base64 = true;
        }
    }
    if (count && first_out_of_order(entries, count)) {
        CAIRN_TRY(sort_entries(builder, entries, count));
    }
    builder->entries.count = start.entry_count;
    return insert_head(builder, start.size,
                       (cairn_item){.kind = CAIRN_ITEM_MAP, .as.count = count});
}
