/* A row's base: what its cells held when the sheet was exported. */
#include "formats/sheet/base.h"

#include "cairn/host.h"
#include "formats/base64.h"
#include "ipld/cbor.h"

enum {
    VERSION_MARK = 'b',
    KEY_SIZE = 4,
    DIGEST_SIZE = 6,
    CHECK_SIZE = 4,
    /* A longer value would soon pass what a spreadsheet's cell can hold. */
    MAX_KEPT_SIZE = 8192,
    MAX_ENTRIES_SIZE = 16384,

    HAS_VALUE_DIGEST = 1 << 0,
    HAS_TEXT_DIGEST = 1 << 1,
    HAS_VALUE = 1 << 2
};

static cairn_cid hash_of(cairn_bytes bytes) {
    return cairn_cid_of(CAIRN_CODEC_RAW, bytes);
}

static uint32_t key_of(const cairn_id *id, const char *kind, const char *const *steps,
                       size_t depth) {
    cairn_id key = cairn_id_derive(id, cairn_text(kind), 0);
    for (size_t i = 0; i < depth; i++) {
        key = cairn_id_derive(&key, cairn_text(steps[i]), 0);
    }
    return (uint32_t)(cairn_load_big_endian(key.bytes) >> 32);
}

uint32_t cairn_base_key(const cairn_id *id, cairn_topic topic, const char *const *steps,
                        size_t depth) {
    return key_of(id, topic == CAIRN_TOPIC_RELATIONSHIP ? "pairs" : "cell", steps, depth);
}

uint32_t cairn_base_key_of_rest(const cairn_id *id, cairn_topic topic) {
    return key_of(id, topic == CAIRN_TOPIC_RELATIONSHIP ? "other pairs" : "other cells", NULL, 0);
}

void cairn_base_write_place(const cairn_id *parent, cairn_bytes name, cairn_buffer *out) {
    cairn_buffer_append(out, parent, sizeof *parent);
    cairn_buffer_append(out, name.data, name.size);
}

void cairn_base_add(cairn_buffer *entries, uint32_t key, cairn_bytes value, cairn_bytes text,
                    cairn_merge_rule rule) {
    bool is_kept =
        (rule == CAIRN_MERGE_COUNTER || rule == CAIRN_MERGE_ADD_WINS || rule == CAIRN_MERGE_TEXT) &&
        value.size && value.size <= MAX_KEPT_SIZE && entries->size + value.size <= MAX_ENTRIES_SIZE;
    unsigned flags = is_kept ? HAS_VALUE : (value.size != 0) * HAS_VALUE_DIGEST;
    uint8_t head[sizeof(uint64_t)];
    cairn_store_big_endian(head, (uint64_t)key << 32);
    head[KEY_SIZE] = (uint8_t)(flags | (text.size ? HAS_TEXT_DIGEST : 0));
    cairn_buffer_append(entries, head, KEY_SIZE + 1);
    if (flags == HAS_VALUE_DIGEST) {
        cairn_buffer_append(entries, hash_of(value).digest, DIGEST_SIZE);
    }
    if (text.size) {
        cairn_buffer_append(entries, hash_of(text).digest, DIGEST_SIZE);
    }
    cairn_buffer_append(entries, value.data, is_kept ? value.size : 0);
}

/* The check covers the row's id too, so that a base which was sorted apart from its row shows. */
static cairn_id check_of(const cairn_id *row, cairn_bytes entries) {
    cairn_cid hash = hash_of(entries.size ? entries : cairn_text(""));
    return cairn_id_derive(row, cairn_bytes_at(hash.digest, sizeof hash.digest), 0);
}

void cairn_base_spell(const cairn_id *row, cairn_buffer *entries, cairn_buffer *cell) {
    cairn_id check = check_of(row, cairn_buffer_bytes(entries));
    cairn_buffer_append(entries, check.bytes, CHECK_SIZE);
    cairn_buffer_append_byte(cell, VERSION_MARK);
    cairn_base64_encode(cell, cairn_buffer_bytes(entries));
    cell->failed |= entries->failed;
    entries->size = 0;
}

cairn_status cairn_base_read(cairn_arena *arena, const cairn_id *row, cairn_bytes cell,
                             cairn_bytes *entries, cairn_error *error) {
    cairn_buffer bytes = {.allocator = arena->allocator};
    bool is_sound = cell.size && cell.data[0] == VERSION_MARK &&
                    cairn_base64_decode(&bytes, cairn_bytes_at(cell.data + 1, cell.size - 1)) &&
                    bytes.size >= CHECK_SIZE;
    *entries = cairn_bytes_at(cairn_arena_copy(arena, cairn_buffer_bytes(&bytes)),
                              is_sound ? bytes.size - CHECK_SIZE : 0);
    bool has_memory = entries->data && !bytes.failed;
    cairn_buffer_free(&bytes);
    if (!has_memory) {
        return CAIRN_FAIL_MEMORY(error);
    }
    cairn_id check = check_of(row, *entries);
    if (!is_sound || memcmp(check.bytes, entries->data + entries->size, CHECK_SIZE) != 0) {
        return CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED,
                          "the base has been edited, or belongs to another row; sort whole rows, "
                          "and clear the id of a copied row");
    }
    return CAIRN_OK;
}

static cairn_bytes take(cairn_cursor *in, size_t size) {
    cairn_bytes taken = cairn_bytes_at(in->at, (size_t)(in->end - in->at) < size ? 0 : size);
    in->at = taken.size == size ? in->at + size : in->end;
    return taken;
}

cairn_base_entry cairn_base_find(cairn_bytes entries, uint32_t key) {
    uint8_t wanted[sizeof(uint64_t)];
    cairn_store_big_endian(wanted, (uint64_t)key << 32);
    cairn_cursor in = cairn_cursor_over(entries, NULL);
    for (cairn_bytes head; (head = take(&in, KEY_SIZE + 1)).size;) {
        uint8_t flags = head.data[KEY_SIZE];
        cairn_base_entry entry = {.is_present = true};
        entry.value_digest = take(&in, flags & HAS_VALUE_DIGEST ? DIGEST_SIZE : 0);
        entry.text_digest = take(&in, flags & HAS_TEXT_DIGEST ? DIGEST_SIZE : 0);
        entry.value = flags & HAS_VALUE ? cairn_cbor_read_value(&in) : entry.value;
        if (memcmp(head.data, wanted, KEY_SIZE) == 0) {
            return entry;
        }
    }
    return (cairn_base_entry){0};
}

static bool has_digest(cairn_bytes digest, cairn_bytes bytes) {
    return digest.size && bytes.size &&
           memcmp(digest.data, hash_of(bytes).digest, digest.size) == 0;
}

bool cairn_base_has_value(const cairn_base_entry *entry, cairn_bytes value) {
    return entry->value_digest.size ? has_digest(entry->value_digest, value)
                                    : cairn_bytes_equal(entry->value, value);
}

bool cairn_base_has_text(const cairn_base_entry *entry, cairn_bytes text) {
    return has_digest(entry->text_digest, text);
}
