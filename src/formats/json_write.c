/* DAG-CBOR to DAG-JSON, laid out for quiet line diffs.
 *
 * Each entry of a map has its own line. Whether a list takes one line depends on how many values it
 * has and of what kinds, never on their width, so that a changed number reflows nothing. */
#include "cairn/json.h"

#include "base/buffer.h"
#include "base/number.h"
#include "formats/base64.h"
#include "formats/json_token.h"

enum {
    INDENT = 2,
    MAX_KEY_IN_ERROR = 64,

    /* One line has room for a 4 by 4 matrix, four strings, or the two ids of a pair. */
    LINE_ROOM = 16,
    TEXT_ROOM = 4,
    REFERENCE_ROOM = 8
};

typedef struct writer {
    cairn_bytes rest;
    cairn_buffer *json;
    cairn_error *error;
} writer;

static void put(writer *self, const char *text) {
    cairn_buffer_append_text(self->json, text);
}

static void start_line(writer *self, size_t depth) {
    size_t size = 1 + (depth * INDENT);
    uint8_t *line = cairn_buffer_reserve(self->json, size);
    if (line) {
        line[0] = '\n';
        memset(line + 1, ' ', size - 1);
        self->json->size += size;
    }
}

/* ---- Scalars ---- */

static void put_escape(writer *self, uint8_t byte) {
    static const char bytes[] = "\"\\\b\f\n\r\t";
    static const char letters[] = "\"\\bfnrt";
    static const char digits[] = "0123456789abcdef";
    const char *known = memchr(bytes, byte, sizeof bytes - 1);
    if (known) {
        put(self, (char[]){'\\', letters[known - bytes], '\0'});
    } else {
        put(self, (char[]){'\\', 'u', '0', '0', digits[byte >> 4], digits[byte & 0xf], '\0'});
    }
}

static cairn_status end_string(writer *self, size_t start) {
    if (self->json->size - start > CAIRN_MAX_JSON_STRING_SIZE) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LIMIT,
                          "a JSON string would be longer than %u bytes",
                          CAIRN_MAX_JSON_STRING_SIZE);
    }
    put(self, "\"");
    return CAIRN_OK;
}

static cairn_status write_text(writer *self, cairn_bytes text) {
    put(self, "\"");
    size_t start = self->json->size;
    size_t pending = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (byte < ' ' || byte == '"' || byte == '\\') {
            cairn_buffer_append(self->json, text.data + pending, i - pending);
            put_escape(self, byte);
            pending = i + 1;
        }
    }
    cairn_buffer_append(self->json, text.data + pending, text.size - pending);
    return end_string(self, start);
}

static cairn_status write_bytes(writer *self, cairn_bytes bytes) {
    put(self, "{\"/\": {\"bytes\": \"");
    size_t start = self->json->size;
    cairn_base64_encode(self->json, bytes);
    CAIRN_TRY(end_string(self, start));
    put(self, "}}");
    return CAIRN_OK;
}

static void write_link(writer *self, const cairn_cid *link) {
    char spelled[CAIRN_CID_TEXT_SIZE];
    put(self, "{\"/\": \"");
    put(self, cairn_cid_format(link, spelled));
    put(self, "\"}");
}

static void write_integer(writer *self, uint64_t stored, bool is_negative) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    (void)cairn_unsigned_format(stored + is_negative, digits);
    put(self, is_negative ? "-" : "");
    put(self, is_negative && stored == UINT64_MAX ? "18446744073709551616" : digits);
}

static cairn_status write_float(writer *self, double value) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    (void)cairn_double_format(value, digits);
    if (cairn_json_item_of_double(value).kind != CAIRN_ITEM_FLOAT) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT,
                          "the float %s.0 would be read back from JSON as an integer", digits);
    }
    put(self, digits);
    put(self, strpbrk(digits, ".e") ? "" : ".0");
    return CAIRN_OK;
}

/* ---- Lists and maps ---- */

static cairn_status write_value(writer *self, const cairn_item *item, size_t depth);

static size_t room_for(cairn_item_kind kind) {
    switch (kind) {
    case CAIRN_ITEM_LIST:
    case CAIRN_ITEM_MAP:
        return LINE_ROOM + 1;
    case CAIRN_ITEM_BYTES:
    case CAIRN_ITEM_LINK:
        return REFERENCE_ROOM;
    case CAIRN_ITEM_TEXT:
        return TEXT_ROOM;
    default:
        return 1;
    }
}

static bool fits_one_line(cairn_bytes values, size_t count) {
    size_t room = 0;
    cairn_item item;
    for (size_t i = 0; i < count && room <= LINE_ROOM; i++) {
        room += cairn_item_read(&values, &item, NULL) == CAIRN_OK ? room_for(item.kind) : 0;
    }
    return room <= LINE_ROOM;
}

static cairn_status write_list(writer *self, size_t count, size_t depth) {
    bool is_one_line = fits_one_line(self->rest, count);
    const char *separator = is_one_line ? ", " : ",";
    put(self, "[");
    for (size_t i = 0; i < count; i++) {
        put(self, i ? separator : "");
        if (!is_one_line) {
            start_line(self, depth + 1);
        }
        cairn_item item;
        CAIRN_TRY(cairn_item_read(&self->rest, &item, self->error));
        cairn_status status = write_value(self, &item, depth + 1);
        if (status != CAIRN_OK) {
            cairn_error_in_element(self->error, i);
            return status;
        }
    }
    if (!is_one_line) {
        start_line(self, depth);
    }
    put(self, "]");
    return CAIRN_OK;
}

static cairn_status write_map(writer *self, size_t count, size_t depth, bool is_under_slash);

static cairn_status write_entry(writer *self, cairn_bytes key, size_t depth, bool is_under_slash) {
    cairn_item value;
    CAIRN_TRY(cairn_item_read(&self->rest, &value, self->error));
    bool is_slash = cairn_bytes_equal(key, cairn_text("/"));
    if (value.kind == CAIRN_ITEM_TEXT &&
        (is_slash || (is_under_slash && cairn_bytes_equal(key, cairn_text("bytes"))))) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT,
                          "in JSON, this map with the key \"/\" would be mistaken for %s",
                          is_slash ? "a link" : "bytes");
    }
    start_line(self, depth);
    CAIRN_TRY(write_text(self, key));
    put(self, ": ");
    return value.kind == CAIRN_ITEM_MAP ? write_map(self, value.as.count, depth, is_slash)
                                        : write_value(self, &value, depth);
}

static void name_key_in_error(cairn_error *error, cairn_bytes key) {
    char name[MAX_KEY_IN_ERROR + 1] = "";
    cairn_bytes shown = key.size <= MAX_KEY_IN_ERROR ? key : cairn_text("...");
    memcpy(name, shown.data, shown.size);
    cairn_error_in_member(error, name);
}

static cairn_status write_map(writer *self, size_t count, size_t depth, bool is_under_slash) {
    put(self, "{");
    for (size_t i = 0; i < count; i++) {
        put(self, i ? "," : "");
        cairn_item key;
        CAIRN_TRY(cairn_item_read(&self->rest, &key, self->error));
        cairn_status status = write_entry(self, key.as.bytes, depth + 1, is_under_slash);
        if (status != CAIRN_OK) {
            name_key_in_error(self->error, key.as.bytes);
            return status;
        }
    }
    if (count) {
        start_line(self, depth);
    }
    put(self, "}");
    return CAIRN_OK;
}

static cairn_status write_value(writer *self, const cairn_item *item, size_t depth) {
    switch (item->kind) {
    case CAIRN_ITEM_LIST:
        return write_list(self, item->as.count, depth);
    case CAIRN_ITEM_MAP:
        return write_map(self, item->as.count, depth, false);
    case CAIRN_ITEM_TEXT:
        return write_text(self, item->as.bytes);
    case CAIRN_ITEM_BYTES:
        return write_bytes(self, item->as.bytes);
    case CAIRN_ITEM_FLOAT:
        return write_float(self, item->as.real);
    case CAIRN_ITEM_FOREIGN_LINK:
        return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT,
                          "a link is not a CIDv1 of DAG-CBOR or raw bytes with SHA-256");
    case CAIRN_ITEM_LINK:
        write_link(self, &item->as.link);
        break;
    case CAIRN_ITEM_UNSIGNED:
    case CAIRN_ITEM_NEGATIVE:
        write_integer(self, item->as.integer, item->kind == CAIRN_ITEM_NEGATIVE);
        break;
    case CAIRN_ITEM_BOOL:
        put(self, item->as.boolean ? "true" : "false");
        break;
    case CAIRN_ITEM_NULL:
        put(self, "null");
        break;
    }
    return CAIRN_OK;
}

static cairn_status write_text_file(writer *self) {
    cairn_item item;
    CAIRN_TRY(cairn_value_check(self->rest, self->error));
    CAIRN_TRY(cairn_item_read(&self->rest, &item, self->error));
    CAIRN_TRY(write_value(self, &item, 0));
    put(self, "\n");
    return cairn_buffer_status(self->json, self->error);
}

cairn_status cairn_json_from_cbor(cairn_bytes cbor, cairn_buffer *json, cairn_error *error) {
    cairn_buffer before = *json;
    cairn_status status = write_text_file(&(writer){cbor, json, error});
    if (status != CAIRN_OK) {
        json->size = before.size;
        json->failed = before.failed;
    }
    return status;
}
