/* The parts of messages that the client and the server both read or write. */
#include "net/wire.h"

enum {
    LEAST_COMPRESSED = 512
};

void cairn_wire_write_link(cairn_buffer *out, const cairn_cid *cid) {
    (void)cairn_item_write(out, &(cairn_item){CAIRN_ITEM_LINK, {.link = *cid}}, NULL);
}

static cairn_item read_kind(cairn_cursor *in, cairn_item_kind kind) {
    cairn_item item = cairn_cbor_read_item(in);
    if (item.kind == kind) {
        return item;
    }
    cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "expected %s, found %s", cairn_item_kind_name(kind),
                      cairn_item_kind_name(item.kind));
    return (cairn_item){.as.link = {0}};
}

cairn_cid cairn_wire_read_link(cairn_cursor *in) {
    return read_kind(in, CAIRN_ITEM_LINK).as.link;
}

bool cairn_wire_read_flag(cairn_cursor *in) {
    return read_kind(in, CAIRN_ITEM_BOOL).as.boolean;
}

void cairn_wire_write_number(cairn_buffer *out, const char *key, uint64_t number) {
    cairn_cbor_write_key(out, key);
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, number);
}

void cairn_wire_write_bytes(cairn_buffer *out, const char *key, cairn_bytes bytes) {
    cairn_cbor_write_key(out, key);
    cairn_cbor_write_bytes(out, bytes);
}

void cairn_wire_write_text(cairn_buffer *out, const char *key, const char *text) {
    cairn_cbor_write_key(out, key);
    cairn_cbor_write_text(out, cairn_text(text));
}

void cairn_wire_write_ids(cairn_buffer *out, const char *key, cairn_heads ids) {
    cairn_cbor_write_key(out, key);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, ids.count);
    for (size_t i = 0; i < ids.count; i++) {
        cairn_wire_write_link(out, &ids.ids[i]);
    }
}

void cairn_wire_read_ids(cairn_cursor *in, const cairn_allocator *allocator, size_t limit,
                         cairn_cid_set *ids) {
    size_t count = cairn_cbor_read_list(in);
    if (count > limit) {
        cairn_cursor_fail(in, CAIRN_ERROR_LIMIT, "a list has %zu ids, and the limit is %zu", count,
                          limit);
    }
    for (; count && in->status == CAIRN_OK; count--) {
        cairn_cid id = cairn_wire_read_link(in);
        if (cairn_ids_add_one(allocator, ids, &id, NULL) != CAIRN_OK) {
            cairn_cursor_fail(in, CAIRN_ERROR_MEMORY, "out of memory");
        }
    }
}

void cairn_wire_read_exactly(cairn_cursor *in, void *bytes, size_t size) {
    cairn_bytes found = cairn_cbor_read_bytes(in);
    memset(bytes, 0, size);
    if (found.size == size) {
        memcpy(bytes, found.data, size);
    } else {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "expected %zu bytes, found %zu", size,
                          found.size);
    }
}

static void write_place(cairn_buffer *out, const char *key, const cairn_slice *slice,
                        bool has_size) {
    cairn_cbor_write_key(out, key);
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 2U + has_size);
    cairn_cbor_write_key(out, "of");
    cairn_wire_write_link(out, &slice->of);
    if (has_size) {
        cairn_wire_write_number(out, "size", slice->size);
    }
    cairn_wire_write_number(out, "offset", slice->offset);
}

static cairn_slice read_place(cairn_cursor *in, bool has_size) {
    cairn_slice slice = {0};
    cairn_fields fields = cairn_fields_open(in);
    cairn_fields_require(&fields, "of");
    slice.of = cairn_wire_read_link(in);
    if (has_size) {
        cairn_fields_require(&fields, "size");
        slice.size = cairn_cbor_read_unsigned(in);
    }
    cairn_fields_require(&fields, "offset");
    slice.offset = cairn_cbor_read_unsigned(in);
    cairn_fields_close(&fields);
    if (has_size && slice.offset >= slice.size) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "a slice starts past the end of its pack");
    }
    return slice;
}

void cairn_wire_write_slice(cairn_buffer *out, const cairn_slice *slice) {
    write_place(out, "part", slice, true);
}

void cairn_wire_write_resume(cairn_buffer *out, const cairn_slice *slice) {
    write_place(out, "resume", slice, false);
}

cairn_slice cairn_wire_read_slice(cairn_cursor *in) {
    return read_place(in, true);
}

cairn_slice cairn_wire_read_resume(cairn_cursor *in) {
    return read_place(in, false);
}

static const char *const codes[] = {[CAIRN_ERROR_MEMORY] = "memory",
                                    [CAIRN_ERROR_ARGUMENT] = "argument",
                                    [CAIRN_ERROR_NOT_FOUND] = "not_found",
                                    [CAIRN_ERROR_EXISTS] = "exists",
                                    [CAIRN_ERROR_STATE] = "state",
                                    [CAIRN_ERROR_LIMIT] = "limit",
                                    [CAIRN_ERROR_SCRIPT] = "script",
                                    [CAIRN_ERROR_FORMAT] = "format",
                                    [CAIRN_ERROR_VERSION] = "version",
                                    [CAIRN_ERROR_DAMAGED] = "damaged",
                                    [CAIRN_ERROR_LAYOUT] = "layout",
                                    [CAIRN_ERROR_RULE] = "rule",
                                    [CAIRN_ERROR_IO] = "io",
                                    [CAIRN_ERROR_DENIED] = "denied"};

enum {
    CODE_COUNT = sizeof codes / sizeof *codes
};

const char *cairn_status_code(cairn_status status) {
    return (size_t)status < CODE_COUNT && codes[status] ? codes[status] : "state";
}

cairn_status cairn_status_of_code(cairn_bytes code) {
    for (size_t status = 0; status < CODE_COUNT; status++) {
        if (codes[status] && cairn_bytes_equal(code, cairn_text(codes[status]))) {
            return (cairn_status)status;
        }
    }
    return CAIRN_ERROR_STATE;
}

bool cairn_wire_compress(cairn_compressor *compressor, cairn_buffer *scratch,
                         cairn_bytes *message) {
    cairn_method method = CAIRN_METHOD_PLAIN;
    cairn_piece piece = {.size = (uint32_t)message->size};
    scratch->size = 0;
    if (message->size < LEAST_COMPRESSED || message->size > CAIRN_MAX_MESSAGE ||
        cairn_compress(compressor, &piece, message->data, &method, scratch, NULL) != CAIRN_OK ||
        method == CAIRN_METHOD_PLAIN) {
        return false;
    }
    *message = cairn_buffer_bytes(scratch);
    return true;
}
