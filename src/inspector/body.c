/* Reading the JSON of a request's body. */
#include "inspector/body.h"

#include "base/number.h"
#include "history/state/encoded.h"
#include "ipld/cbor.h"
#include "schema/real.h"
#include "snapshot/sorted_list.h"

typedef struct parser {
    cairn_bytes json;
    size_t at;
    size_t depth;
    cairn_buffer string; /* The last one that was read. */
    cairn_error *error;
} parser;

static cairn_status read_value(parser *self, cairn_buffer *out);

static cairn_status expected(const parser *self, const char *what) {
    return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "expected %s at byte %zu of the body", what,
                      self->at + 1);
}

static cairn_bytes rest(const parser *self) {
    return cairn_bytes_at(self->json.data + self->at, self->json.size - self->at);
}

static int peek(const parser *self) {
    return self->at < self->json.size ? self->json.data[self->at] : -1;
}

static bool take(parser *self, const char *word) {
    size_t size = strlen(word);
    bool is_next = rest(self).size >= size && memcmp(rest(self).data, word, size) == 0;
    self->at += is_next ? size : 0;
    return is_next;
}

static void skip_space(parser *self) {
    while (peek(self) > 0 && strchr(" \t\r\n", peek(self))) {
        self->at++;
    }
}

static bool take_token(parser *self, const char *word) {
    skip_space(self);
    return take(self, word);
}

/* ---- Strings ---- */

static bool take_code_unit(parser *self, uint32_t *unit) {
    *unit = 0;
    for (int i = 0; i < 4; i++, self->at++) {
        int digit = cairn_hex_value((char)peek(self));
        if (digit < 0) {
            return false;
        }
        *unit = *unit << 4 | (uint32_t)digit;
    }
    return true;
}

static void append_character(cairn_buffer *out, uint32_t character) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    cairn_buffer_append_byte(out, (uint8_t)(leads[more] | character >> (6 * more)));
    while (more-- > 0) {
        cairn_buffer_append_byte(out, (uint8_t)(0x80 | (character >> (6 * more) & 0x3f)));
    }
}

static cairn_status read_escape(parser *self) {
    static const char letters[] = "\"\\/bfnrt";
    const char *letter = peek(self) > 0 ? strchr(letters, peek(self)) : NULL;
    if (letter) {
        self->at++;
        cairn_buffer_append(&self->string, &"\"\\/\b\f\n\r\t"[letter - letters], 1);
        return CAIRN_OK;
    }
    uint32_t unit = 0;
    uint32_t low = 0;
    if (!take(self, "u") || !take_code_unit(self, &unit)) {
        return expected(self, "an escape");
    }
    if (unit >> 11 == 0xd800 >> 11) {
        if (unit >= 0xdc00 || !take(self, "\\u") || !take_code_unit(self, &low) ||
            low >> 10 != 0xdc00 >> 10) {
            return expected(self, "both halves of a surrogate pair");
        }
        unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
    }
    append_character(&self->string, unit);
    return CAIRN_OK;
}

static cairn_status read_string(parser *self) {
    self->string.size = 0;
    if (!take_token(self, "\"")) {
        return expected(self, "a string");
    }
    for (int next; (next = peek(self)) >= ' ';) {
        self->at++;
        if (next == '"') {
            return cairn_buffer_status(&self->string, self->error);
        }
        if (next == '\\') {
            CAIRN_TRY(read_escape(self));
        } else {
            cairn_buffer_append_byte(&self->string, (uint8_t)next);
        }
    }
    return expected(self, "the end of the string");
}

/* ---- Numbers ---- */

static cairn_status read_number(parser *self, cairn_buffer *out) {
    double real = 0;
    cairn_bytes text = rest(self);
    text.size = cairn_double_parse(text, &real);
    uint64_t bits = cairn_real_bits(real);
    uint64_t magnitude = 0;
    if (!text.size || (bits & ~CAIRN_REAL_SIGN) == CAIRN_REAL_INFINITY) {
        return expected(self, text.size ? "a smaller number" : "a value");
    }
    self->at += text.size;
    if (cairn_encoded_write_integer(text, out)) {
        return CAIRN_OK;
    }
    if (bits == CAIRN_REAL_SIGN) {
        cairn_cbor_write_key(out, "-0");
    } else if (cairn_real_is_whole(bits, &magnitude)) {
        cairn_cbor_write_signed(out, (int64_t)real);
    } else {
        cairn_cbor_write_float(out, real);
    }
    return CAIRN_OK;
}

/* ---- What JSON lacks ---- */

static bool write_hex(cairn_bytes digits, cairn_buffer *out) {
    cairn_cbor_write_head(out, CAIRN_CBOR_BYTES, digits.size / 2);
    for (size_t i = 0; i + 1 < digits.size; i += 2) {
        int high = cairn_hex_value((char)digits.data[i]);
        int low = cairn_hex_value((char)digits.data[i + 1]);
        if (high < 0 || low < 0) {
            return false;
        }
        cairn_buffer_append_byte(out, (uint8_t)(high << 4 | low));
    }
    return digits.size % 2 == 0;
}

static bool write_link(cairn_bytes text, cairn_buffer *out) {
    char spelled[CAIRN_CID_TEXT_SIZE] = {0};
    cairn_item link = {.kind = CAIRN_ITEM_LINK};
    if (text.size != sizeof spelled - 1) {
        return false;
    }
    memcpy(spelled, text.data, text.size);
    return cairn_cid_parse(spelled, &link.as.link) &&
           (cairn_item_write(out, &link, NULL) == CAIRN_OK || out->failed);
}

static const struct stand_in {
    const char *quoted_key;
    const char *what;
    bool (*write)(cairn_bytes text, cairn_buffer *out);
} stand_ins[] = {
    {"\"" CAIRN_BYTES_KEY "\"", "pairs of hexadecimal digits", write_hex},
    {"\"" CAIRN_INTEGER_KEY "\"", "an integer of 64 bits", cairn_encoded_write_integer},
    {"\"" CAIRN_LINK_KEY "\"", "a CID", write_link}};

static cairn_status read_stand_in(parser *self, const struct stand_in *kind, cairn_buffer *out) {
    CAIRN_TRY(take_token(self, ":") ? read_string(self) : expected(self, "':'"));
    if (!kind->write(cairn_buffer_bytes(&self->string), out)) {
        return expected(self, kind->what);
    }
    return take_token(self, "}") ? CAIRN_OK : expected(self, "'}'");
}

/* ---- Values that hold others ---- */

static cairn_status read_entries(parser *self, cairn_sorted_list *entries) {
    if (take_token(self, "}")) {
        return CAIRN_OK;
    }
    do {
        CAIRN_TRY(read_string(self));
        cairn_cbor_write_text(&entries->items, cairn_buffer_bytes(&self->string));
        CAIRN_TRY(take_token(self, ":") ? read_value(self, &entries->items)
                                        : expected(self, "':'"));
        cairn_sorted_list_end_item(entries);
    } while (take_token(self, ","));
    return take_token(self, "}") ? CAIRN_OK : expected(self, "',' or '}'");
}

/* Encoded entries sort as DAG-CBOR wants their keys to, so a map is their list with another head.
 */
static cairn_status read_object(parser *self, cairn_buffer *out) {
    for (size_t i = 0; i < CAIRN_COUNT(stand_ins); i++) {
        if (take_token(self, stand_ins[i].quoted_key)) {
            return read_stand_in(self, &stand_ins[i], out);
        }
    }
    cairn_sorted_list entries = {.items.allocator = out->allocator};
    cairn_status status = read_entries(self, &entries);
    size_t head = out->size;
    cairn_sorted_list_write(&entries, out);
    cairn_sorted_list_free(&entries);
    if (!out->failed) {
        out->data[head] += CAIRN_CBOR_MAP - CAIRN_CBOR_LIST;
    }
    return status;
}

static cairn_status read_list(parser *self, cairn_buffer *out) {
    cairn_buffer items = {.allocator = out->allocator};
    cairn_status status = CAIRN_OK;
    size_t count = 0;
    for (; status == CAIRN_OK && !take_token(self, "]"); count++) {
        status =
            !count || take(self, ",") ? read_value(self, &items) : expected(self, "',' or ']'");
    }
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    cairn_buffer_append(out, items.data, items.size);
    status = status == CAIRN_OK ? cairn_buffer_status(&items, self->error) : status;
    cairn_buffer_free(&items);
    return status;
}

static cairn_status read_value(parser *self, cairn_buffer *out) {
    static const char *const words[] = {"false", "true", "null"};
    skip_space(self);
    for (size_t i = 0; i < CAIRN_COUNT(words); i++) {
        if (take(self, words[i])) {
            cairn_buffer_append_byte(out, (uint8_t)(CAIRN_CBOR_FALSE + i));
            return CAIRN_OK;
        }
    }
    if (peek(self) == '"') {
        CAIRN_TRY(read_string(self));
        cairn_cbor_write_text(out, cairn_buffer_bytes(&self->string));
        return CAIRN_OK;
    }
    bool is_list = take(self, "[");
    if (!is_list && !take(self, "{")) {
        return read_number(self, out);
    }
    if (++self->depth > CAIRN_MAX_VALUE_DEPTH) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LIMIT,
                          "the body is nested deeper than the limit of %d", CAIRN_MAX_VALUE_DEPTH);
    }
    cairn_status status = is_list ? read_list(self, out) : read_object(self, out);
    self->depth--;
    return status;
}

cairn_status cairn_body_read(cairn_bytes json, cairn_buffer *cbor, cairn_error *error) {
    parser self = {.json = json, .string.allocator = cbor->allocator, .error = error};
    size_t start = cbor->size;
    (void)take(&self, "\xef\xbb\xbf");
    cairn_status status = read_value(&self, cbor);
    cairn_buffer_free(&self.string);
    CAIRN_TRY(status);
    skip_space(&self);
    CAIRN_TRY(peek(&self) < 0 ? cairn_buffer_status(cbor, error) : expected(&self, "the end"));
    return cairn_value_check(cairn_bytes_at(cbor->data + start, cbor->size - start), error);
}
