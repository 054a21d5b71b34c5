/* Writing JSON. */
#include "inspector/reply.h"

#include "base/number.h"
#include "base/utf8.h"

static void append_hex(cairn_buffer *out, uint8_t byte) {
    char pair[] = {cairn_hex_digit(byte >> 4), cairn_hex_digit(byte & 15)};
    cairn_buffer_append(out, pair, sizeof pair);
}

static void append_quoted(cairn_buffer *out, cairn_bytes text) {
    cairn_buffer_append_byte(out, '"');
    for (size_t at = 0; at < text.size;) {
        uint8_t byte = text.data[at];
        size_t size = cairn_utf8_character_size(cairn_bytes_at(text.data + at, text.size - at));
        if (!size) {
            cairn_buffer_append_text(out, "\\ufffd");
        } else if (byte == '\n') {
            cairn_buffer_append_text(out, "\\n");
        } else if (byte < ' ') {
            cairn_buffer_append_text(out, "\\u00");
            append_hex(out, byte);
        } else {
            cairn_buffer_append_text(out, byte == '"' || byte == '\\' ? "\\" : "");
            cairn_buffer_append(out, text.data + at, size);
        }
        at += size ? size : 1;
    }
    cairn_buffer_append_byte(out, '"');
}

/* No value ends in one of these three, so the last byte tells whether one has gone before. */
static void separate(cairn_buffer *out) {
    uint8_t last = out->size ? out->data[out->size - 1] : '[';
    if (last != '[' && last != '{' && last != ':') {
        cairn_buffer_append_byte(out, ',');
    }
}

void cairn_reply_key(cairn_buffer *out, cairn_bytes key) {
    separate(out);
    append_quoted(out, key);
    cairn_buffer_append_byte(out, ':');
}

static void start_value(cairn_buffer *out, const char *key) {
    if (key) {
        cairn_reply_key(out, cairn_text(key));
    } else {
        separate(out);
    }
}

void cairn_reply_json(cairn_buffer *out, const char *key, const char *json) {
    start_value(out, key);
    cairn_buffer_append_text(out, json ? json : "null");
}

void cairn_reply_text_bytes(cairn_buffer *out, const char *key, cairn_bytes text) {
    start_value(out, key);
    append_quoted(out, text);
}

void cairn_reply_text(cairn_buffer *out, const char *key, const char *text) {
    if (text) {
        cairn_reply_text_bytes(out, key, cairn_text(text));
    } else {
        cairn_reply_json(out, key, NULL);
    }
}

void cairn_reply_hex(cairn_buffer *out, const char *key, cairn_bytes bytes) {
    cairn_reply_json(out, key, "\"");
    for (size_t i = 0; i < bytes.size; i++) {
        append_hex(out, bytes.data[i]);
    }
    cairn_buffer_append_byte(out, '"');
}

void cairn_reply_number(cairn_buffer *out, const char *key, uint64_t number) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    cairn_unsigned_format(number, digits);
    cairn_reply_json(out, key, digits);
}

void cairn_reply_cid(cairn_buffer *out, const char *key, const cairn_cid *cid) {
    char spelled[CAIRN_CID_TEXT_SIZE];
    cairn_reply_text(out, key, cid ? cairn_cid_format(cid, spelled) : NULL);
}

static void reply_place(cairn_buffer *out, const char *key, const char *place) {
    if (*place) {
        cairn_reply_text(out, key, place);
    }
}

void cairn_reply_error(cairn_buffer *out, const char *key, const cairn_error *error) {
    cairn_reply_object(out, key);
    cairn_reply_text_bytes(out, "message", cairn_bytes_at(error->message, strlen(error->message)));
    reply_place(out, "file", error->file);
    if (error->line) {
        cairn_reply_number(out, "line", error->line);
        cairn_reply_number(out, "column", error->column);
    }
    reply_place(out, "entity", error->entity);
    reply_place(out, "component", error->component);
    reply_place(out, "member", error->member);
    cairn_reply_end_object(out);
}
