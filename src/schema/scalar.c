/* The one encoding of each scalar that values are made of. */
#include "schema/scalar.h"

#include "base/number.h"
#include "base/utf8.h"
#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/real.h"

enum {
    MAX_QUOTED_SIZE = 200,
    DOCUMENT_DEPTH = 6 /* The most lists and maps that any file puts around a value or record. */
};

/* A map is a list of lists. In a record, a struct is a map with a list of maps. */
_Static_assert(DOCUMENT_DEPTH + 2 * CAIRN_MAX_LAYOUT_DEPTH + CAIRN_MAX_ANY_DEPTH <=
                   CAIRN_MAX_VALUE_DEPTH,
               "every value fits in a document");
_Static_assert(DOCUMENT_DEPTH + 3 * CAIRN_MAX_LAYOUT_DEPTH + 1 + CAIRN_MAX_DEFAULT_DEPTH <=
                   CAIRN_MAX_VALUE_DEPTH,
               "every record fits in a document");

int cairn_quoted_size(cairn_bytes text) {
    text.size = text.size < MAX_QUOTED_SIZE ? text.size : MAX_QUOTED_SIZE;
    return (int)cairn_utf8_valid_size(text);
}

void cairn_error_in_key(cairn_error *error, cairn_bytes key) {
    char name[MAX_QUOTED_SIZE + 1] = {0};
    memcpy(name, key.data, (size_t)cairn_quoted_size(key));
    cairn_error_in_member(error, name);
}

void cairn_refuse_memory(cairn_cursor *in) {
    cairn_cursor_fail(in, CAIRN_ERROR_MEMORY, "out of memory");
}

static void refuse_item(cairn_cursor *in, const char *expected, cairn_item_kind found) {
    cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "expected %s, found %s", expected,
                      cairn_item_kind_name(found));
}

bool cairn_bool_read(cairn_cursor *in) {
    cairn_item item = cairn_cbor_read_item(in);
    if (item.kind != CAIRN_ITEM_BOOL) {
        refuse_item(in, "a boolean", item.kind);
        return false;
    }
    return item.as.boolean;
}

/* ---- Numbers ---- */

static const char *format_integer(const cairn_item *item, char text[CAIRN_NUMBER_TEXT_SIZE + 1]) {
    if (item->kind == CAIRN_ITEM_UNSIGNED) {
        cairn_unsigned_format(item->as.integer, text);
    } else if (item->as.integer == UINT64_MAX) {
        return "-18446744073709551616";
    } else {
        text[0] = '-';
        cairn_unsigned_format(item->as.integer + 1, text + 1);
    }
    return text;
}

uint64_t cairn_integer_read(cairn_cursor *in, cairn_kind kind) {
    cairn_item item = cairn_cbor_read_item(in);
    bool is_negative = item.kind == CAIRN_ITEM_NEGATIVE;
    if (!is_negative && item.kind != CAIRN_ITEM_UNSIGNED) {
        refuse_item(in, "an integer", item.kind);
        return 0;
    }
    if (item.as.integer > cairn_integer_saved_max(kind) ||
        (is_negative && !cairn_kind_is_signed(kind))) {
        char text[CAIRN_NUMBER_TEXT_SIZE + 1];
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "%s is out of range for %s",
                          format_integer(&item, text), cairn_kind_name(kind));
        return 0;
    }
    return is_negative ? ~item.as.integer : item.as.integer;
}

static const char *format_real(uint64_t real, char text[CAIRN_NUMBER_TEXT_SIZE]) {
    cairn_double_format(cairn_real_value(real), text);
    return text;
}

static uint64_t real_of_integer(cairn_cursor *in, const cairn_item *item) {
    bool is_negative = item->kind == CAIRN_ITEM_NEGATIVE;
    if (item->as.integer >= (UINT64_C(1) << 53) - is_negative) {
        char text[CAIRN_NUMBER_TEXT_SIZE + 1];
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT,
                          "%s must be written as a float, since its magnitude is 2^53 or more",
                          format_integer(item, text));
        return 0;
    }
    int64_t whole = (int64_t)item->as.integer;
    return cairn_real_bits((double)(is_negative ? -1 - whole : whole));
}

/* The floats that are written as text. */
static const struct {
    const char *name;
    uint64_t real;
} specials[] = {{"-0", CAIRN_REAL_SIGN},
                {"NaN", CAIRN_REAL_NAN},
                {"Infinity", CAIRN_REAL_INFINITY},
                {"-Infinity", CAIRN_REAL_SIGN | CAIRN_REAL_INFINITY}};

bool cairn_real_named(cairn_bytes text, double *value) {
    for (size_t i = 0; i < CAIRN_COUNT(specials); i++) {
        if (cairn_bytes_equal(text, cairn_text(specials[i].name))) {
            *value = cairn_real_value(specials[i].real);
            return true;
        }
    }
    return false;
}

static uint64_t real_of_text(cairn_cursor *in, cairn_bytes text) {
    double value = 0;
    if (!cairn_real_named(text, &value)) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "expected a number, found the text '%.*s'",
                          CAIRN_QUOTE(text));
    }
    return cairn_real_bits(value);
}

static uint64_t real_of_float(cairn_cursor *in, uint64_t real) {
    uint64_t magnitude;
    if (cairn_real_is_whole(real, &magnitude)) {
        char text[CAIRN_NUMBER_TEXT_SIZE];
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "%s must be written as an integer",
                          format_real(real, text));
    }
    return real;
}

static uint64_t read_double(cairn_cursor *in) {
    cairn_item item = cairn_cbor_read_item(in);
    switch (item.kind) {
    case CAIRN_ITEM_UNSIGNED:
    case CAIRN_ITEM_NEGATIVE:
        return real_of_integer(in, &item);
    case CAIRN_ITEM_FLOAT:
        return real_of_float(in, cairn_real_bits(item.as.real));
    case CAIRN_ITEM_TEXT:
        return real_of_text(in, item.as.bytes);
    default:
        refuse_item(in, "a number", item.kind);
        return 0;
    }
}

uint64_t cairn_real_read(cairn_cursor *in, cairn_kind kind) {
    uint64_t real = read_double(in);
    uint64_t bits = cairn_real_narrow(kind, real);
    uint64_t nearest = cairn_real_widen(kind, bits);
    if (nearest != real) {
        /* Past the greatest finite value, that one is nearer than infinity is. */
        if ((nearest & ~CAIRN_REAL_SIGN) == CAIRN_REAL_INFINITY) {
            nearest = cairn_real_widen(kind, bits - 1);
        }
        char texts[2][CAIRN_NUMBER_TEXT_SIZE];
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "%s cannot hold %s exactly; the nearest is %s",
                          cairn_kind_name(kind), format_real(real, texts[0]),
                          format_real(nearest == CAIRN_REAL_SIGN ? 0 : nearest, texts[1]));
    }
    return bits;
}

void cairn_real_write(cairn_buffer *out, cairn_kind kind, const void *value) {
    uint64_t real = cairn_real_widen(kind, cairn_integer_load(cairn_real_storage(kind), value));
    for (size_t i = 0; i < CAIRN_COUNT(specials); i++) {
        if (real == specials[i].real) {
            cairn_cbor_write_text(out, cairn_text(specials[i].name));
            return;
        }
    }
    uint64_t magnitude;
    if (cairn_real_is_whole(real, &magnitude)) {
        cairn_cbor_write_signed(out,
                                real & CAIRN_REAL_SIGN ? -(int64_t)magnitude : (int64_t)magnitude);
    } else {
        cairn_cbor_write_float(out, cairn_real_value(real));
    }
}

/* ---- Strings ---- */

cairn_bytes cairn_string_read(cairn_cursor *in) {
    cairn_item item = cairn_cbor_read_item(in);
    if (item.kind != CAIRN_ITEM_TEXT && item.kind != CAIRN_ITEM_BYTES) {
        if (item.kind != CAIRN_ITEM_NULL) {
            refuse_item(in, "text", item.kind);
        }
        return (cairn_bytes){0};
    }
    if (memchr(item.as.bytes.data, 0, item.as.bytes.size)) {
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "a string cannot hold a NUL");
    } else if (item.kind == CAIRN_ITEM_BYTES && cairn_utf8_is_valid(item.as.bytes)) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "a string that is UTF-8 must be written as text");
    }
    return item.as.bytes;
}

void cairn_string_write(cairn_buffer *out, const char *string) {
    cairn_bytes text = cairn_text(string);
    if (!string) {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
    } else if (cairn_utf8_is_valid(text)) {
        cairn_cbor_write_text(out, text);
    } else {
        cairn_cbor_write_bytes(out, text);
    }
}
