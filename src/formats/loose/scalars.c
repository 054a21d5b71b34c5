/* Reading the loose values that hold no others. */
#include "formats/loose/scalars.h"

#include "base/number.h"
#include "formats/base64.h"
#include "formats/json_token.h"
#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/real.h"
#include "schema/scalar.h"
#include "snapshot/natural.h"

#include <math.h>

/* ---- Numbers ---- */

static bool name_real(cairn_bytes text, double *real) {
    static const struct {
        const char *name;
        uint64_t bits;
    } names[] = {{"NaN", CAIRN_REAL_NAN},
                 {"Infinity", CAIRN_REAL_INFINITY},
                 {"inf", CAIRN_REAL_INFINITY},
                 {"-Infinity", CAIRN_REAL_SIGN | CAIRN_REAL_INFINITY},
                 {"-inf", CAIRN_REAL_SIGN | CAIRN_REAL_INFINITY}};
    for (size_t i = 0; i < CAIRN_COUNT(names); i++) {
        if (cairn_text_is_like(text, cairn_text(names[i].name))) {
            *real = cairn_real_value(names[i].bits);
            return true;
        }
    }
    return false;
}

/* The number that a value is, or that its text spells. */
static cairn_status read_number(const cairn_loose *value, cairn_loose *number, cairn_error *error) {
    *number = *value;
    if (value->kind == CAIRN_LOOSE_TEXT && !cairn_loose_parse_number(value->as.text, number)) {
        double real = 0;
        if (value->as.text.size &&
            cairn_double_parse(value->as.text, &real) == value->as.text.size &&
            (isinf(real) || real == 0)) {
            return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "%.*s is out of range for any float",
                              CAIRN_QUOTE(value->as.text));
        }
        if (name_real(value->as.text, &real)) {
            *number = (cairn_loose){.kind = CAIRN_LOOSE_REAL, .as.real = real};
        }
    }
    return cairn_loose_is_number(number) ? CAIRN_OK : cairn_loose_refuse(value, "a number", error);
}

static cairn_status refuse_range(double real, cairn_kind kind, cairn_error *error) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    (void)cairn_double_format(real, digits);
    return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "%s is out of range for %s", digits,
                      cairn_kind_name(kind));
}

static cairn_status read_real(const cairn_loose *value, cairn_kind kind, cairn_buffer *out,
                              cairn_error *error) {
    cairn_loose number;
    CAIRN_TRY(read_number(value, &number, error));
    double real = number.kind == CAIRN_LOOSE_REAL ? number.as.real : (double)number.as.integer;
    if (number.kind == CAIRN_LOOSE_NEGATIVE) {
        real = number.as.integer == UINT64_MAX ? -real : -(double)(number.as.integer + 1);
    }
    uint64_t bits = cairn_real_narrow(kind, cairn_real_bits(real));
    if (!isinf(real) && isinf(cairn_real_value(cairn_real_widen(kind, bits)))) {
        return refuse_range(real, kind, error);
    }
    uint64_t memory = 0;
    cairn_integer_store(cairn_real_storage(kind), &memory, bits);
    cairn_real_write(out, kind, &memory);
    return CAIRN_OK;
}

/* Gives 64 bits, as cairn_integer_load does. */
static cairn_status read_integer(const cairn_loose *value, cairn_kind kind, uint64_t *bits,
                                 cairn_error *error) {
    cairn_loose number;
    CAIRN_TRY(read_number(value, &number, error));
    cairn_item item = {.kind = number.kind == CAIRN_LOOSE_NEGATIVE ? CAIRN_ITEM_NEGATIVE
                                                                   : CAIRN_ITEM_UNSIGNED,
                       .as.integer = number.as.integer};
    if (number.kind == CAIRN_LOOSE_REAL) {
        if (!(fabs(number.as.real) < 0x1p53)) {
            return fabs(number.as.real) < 0x1p64
                       ? CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT,
                                    "a number this large is out of range or has lost digits: "
                                    "write it without a point or an exponent")
                       : refuse_range(number.as.real, kind, error);
        }
        item = cairn_json_item_of_double(number.as.real);
    }
    if (item.kind == CAIRN_ITEM_FLOAT) {
        return cairn_loose_refuse(&number, "a whole number", error);
    }
    uint8_t head[CAIRN_CBOR_MAX_HEAD_SIZE];
    unsigned major = item.kind == CAIRN_ITEM_NEGATIVE ? CAIRN_CBOR_NEGATIVE : CAIRN_CBOR_UNSIGNED;
    cairn_cursor in = {head, cairn_cbor_put_head(head, major, item.as.integer), CAIRN_OK, error};
    *bits = cairn_integer_read(&in, kind);
    return in.status;
}

static void write_integer(cairn_buffer *out, cairn_kind kind, uint64_t bits) {
    if (cairn_kind_is_signed(kind)) {
        cairn_cbor_write_signed(out, (int64_t)bits);
    } else {
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, bits);
    }
}

static cairn_status read_bool(const cairn_loose *value, cairn_buffer *out, cairn_error *error) {
    bool is_digit = value->kind == CAIRN_LOOSE_UNSIGNED && value->as.integer <= 1;
    if (value->kind != CAIRN_LOOSE_BOOL && !is_digit) {
        return cairn_loose_refuse(value, "true or false", error);
    }
    bool is_true = is_digit ? value->as.integer == 1 : value->as.boolean;
    cairn_buffer_append_byte(out, is_true ? CAIRN_CBOR_TRUE : CAIRN_CBOR_FALSE);
    return CAIRN_OK;
}

/* ---- Constants ---- */

static cairn_status add_constant(const cairn_loose_reader *reader, const cairn_layout *layout,
                                 const cairn_loose *value, uint64_t *bits) {
    cairn_loose number = *value;
    if (value->kind == CAIRN_LOOSE_TEXT) {
        size_t position = cairn_loose_find_name(reader, layout, value->as.text, reader->error);
        if (position < layout->constant_count) {
            *bits |= (uint64_t)layout->constants[position].value;
            return CAIRN_OK;
        }
        if (!cairn_loose_parse_number(value->as.text, &number)) {
            return CAIRN_ERROR_LAYOUT;
        }
    }
    uint64_t more = 0;
    CAIRN_TRY(read_integer(&number, layout->base, &more, reader->error));
    *bits |= more;
    return CAIRN_OK;
}

static cairn_status add_flags(const cairn_loose_reader *reader, const cairn_layout *layout,
                              cairn_bytes text, uint64_t *bits) {
    while (text.size) {
        const uint8_t *bar = memchr(text.data, '|', text.size);
        size_t size = bar ? (size_t)(bar - text.data) : text.size;
        cairn_loose flag = cairn_loose_of_text(cairn_text_trim(cairn_bytes_at(text.data, size)));
        CAIRN_TRY(add_constant(reader, layout, &flag, bits));
        size += bar != NULL;
        text = cairn_bytes_at(text.data + size, text.size - size);
    }
    return CAIRN_OK;
}

static cairn_status read_constants(const cairn_loose_reader *reader, const cairn_layout *layout,
                                   const cairn_loose *value, cairn_buffer *out) {
    uint64_t bits = 0;
    if (layout->kind == CAIRN_KIND_BITMASK && value->kind == CAIRN_LOOSE_LIST) {
        for (size_t i = 0; i < value->as.list.count; i++) {
            CAIRN_TRY(add_constant(reader, layout, &value->as.list.items[i], &bits));
        }
    } else if (layout->kind == CAIRN_KIND_BITMASK && value->kind == CAIRN_LOOSE_TEXT) {
        CAIRN_TRY(add_flags(reader, layout, value->as.text, &bits));
    } else {
        CAIRN_TRY(add_constant(reader, layout, value, &bits));
    }
    uint8_t head[CAIRN_CBOR_MAX_HEAD_SIZE];
    bool is_negative = cairn_kind_is_signed(layout->base) && (int64_t)bits < 0;
    const uint8_t *end = is_negative ? cairn_cbor_put_head(head, CAIRN_CBOR_NEGATIVE, ~bits)
                                     : cairn_cbor_put_head(head, CAIRN_CBOR_UNSIGNED, bits);
    cairn_natural_reader natural = {.in = {head, end, CAIRN_OK, reader->error}};
    cairn_natural_read(&natural, layout, out);
    return natural.in.status;
}

/* ---- Text and bytes ---- */

static cairn_status gather_bytes(const cairn_loose *value, cairn_buffer *bytes,
                                 cairn_error *error) {
    const cairn_loose *encoded = cairn_loose_unwrap(value, CAIRN_LOOSE_BYTES);
    if (encoded) {
        bool ok = encoded->kind == CAIRN_LOOSE_TEXT && cairn_base64_decode(bytes, encoded->as.text);
        return ok || bytes->failed ? CAIRN_OK : cairn_loose_refuse(encoded, "base64", error);
    }
    if (value->kind != CAIRN_LOOSE_LIST) {
        return cairn_loose_refuse(value, "a list of bytes", error);
    }
    for (size_t i = 0; i < value->as.list.count; i++) {
        uint64_t byte = 0;
        CAIRN_TRY(read_integer(&value->as.list.items[i], CAIRN_KIND_U8, &byte, error));
        cairn_buffer_append_byte(bytes, (uint8_t)byte);
    }
    return CAIRN_OK;
}

static cairn_status read_bytes(const cairn_loose_reader *reader, const cairn_loose *value,
                               cairn_buffer *out) {
    cairn_buffer bytes = {.allocator = *reader->allocator};
    cairn_status status = gather_bytes(value, &bytes, reader->error);
    status = status == CAIRN_OK ? cairn_buffer_status(&bytes, reader->error) : status;
    cairn_cbor_write_bytes(out, cairn_buffer_bytes(&bytes));
    cairn_buffer_free(&bytes);
    return status;
}

static cairn_status read_string(const cairn_loose_reader *reader, const cairn_loose *value,
                                cairn_buffer *out) {
    size_t start = out->size;
    if (value->kind == CAIRN_LOOSE_TEXT) {
        cairn_cbor_write_text(out, value->as.text);
    } else {
        CAIRN_TRY(cairn_loose_unwrap(value, CAIRN_LOOSE_BYTES)
                      ? read_bytes(reader, value, out)
                      : cairn_loose_refuse(value, "text", reader->error));
    }
    CAIRN_TRY(cairn_buffer_status(out, reader->error));
    cairn_cursor in = {out->data + start, out->data + out->size, CAIRN_OK, reader->error};
    (void)cairn_string_read(&in);
    return in.status;
}

static cairn_status read_blob(const cairn_loose *value, cairn_buffer *out, cairn_error *error) {
    char text[CAIRN_CID_TEXT_SIZE] = "";
    cairn_cid link;
    if (value->kind == CAIRN_LOOSE_TEXT && value->as.text.size == sizeof text - 1) {
        memcpy(text, value->as.text.data, sizeof text - 1);
    }
    if (!cairn_cid_parse(text, &link) || link.codec != CAIRN_CODEC_DAG_CBOR) {
        return cairn_loose_refuse(value, "the CID of a blob", error);
    }
    cairn_cbor_write_link(out, (const cairn_digest *)link.digest);
    return CAIRN_OK;
}

/* ---- References ---- */

cairn_status cairn_loose_read_id(const cairn_loose_reader *reader, const cairn_loose *value,
                                 cairn_id *id) {
    *id = (cairn_id){{0}};
    return cairn_loose_is_nothing(value)
               ? CAIRN_OK
               : reader->find_entity(reader->context, value, id, reader->error);
}

void cairn_loose_write_id(cairn_buffer *out, const cairn_id *id) {
    if (cairn_id_is_none(id)) {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
    } else {
        cairn_cbor_write_id(out, id);
    }
}

static cairn_status read_reference(const cairn_loose_reader *reader, bool is_part,
                                   const cairn_loose *value, cairn_buffer *out) {
    bool is_list = is_part && value->kind == CAIRN_LOOSE_LIST;
    size_t count = is_list ? value->as.list.count : 1;
    cairn_id ids[2];
    if (count < 1 || count > 2) {
        return cairn_loose_refuse(value, "one entity or two", reader->error);
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(cairn_loose_read_id(reader, is_list ? &value->as.list.items[i] : value, &ids[i]));
        if (cairn_id_is_none(&ids[i])) {
            cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
            return CAIRN_OK;
        }
    }
    if (is_part) {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    }
    for (size_t i = 0; i < count; i++) {
        cairn_cbor_write_id(out, &ids[i]);
    }
    return CAIRN_OK;
}

/* ---- By kind ---- */

static cairn_status read_whole(cairn_kind kind, const cairn_loose *value, cairn_buffer *out,
                               cairn_error *error) {
    uint64_t bits = 0;
    if (kind == CAIRN_KIND_CHAR && value->kind == CAIRN_LOOSE_TEXT && value->as.text.size <= 1) {
        bits = value->as.text.size ? value->as.text.data[0] : 0;
    } else {
        CAIRN_TRY(read_integer(value, kind, &bits, error));
    }
    write_integer(out, kind, bits);
    return CAIRN_OK;
}

cairn_status cairn_loose_read_scalar(const cairn_loose_reader *reader, const cairn_layout *layout,
                                     const cairn_loose *value, cairn_buffer *out) {
    if (value->kind == CAIRN_LOOSE_NULL && cairn_layout_holds_null(layout)) {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
        return CAIRN_OK;
    }
    switch (layout->kind) {
    case CAIRN_KIND_BOOL:
        return read_bool(value, out, reader->error);
    case CAIRN_KIND_STRING:
        return read_string(reader, value, out);
    case CAIRN_KIND_ENTITY:
    case CAIRN_KIND_ID:
        return read_reference(reader, layout->kind == CAIRN_KIND_ID, value, out);
    case CAIRN_KIND_BYTES:
        return read_bytes(reader, value, out);
    case CAIRN_KIND_BLOB:
        return read_blob(value, out, reader->error);
    case CAIRN_KIND_ENUM:
    case CAIRN_KIND_BITMASK:
        return read_constants(reader, layout, value, out);
    case CAIRN_KIND_RUNTIME:
        return CAIRN_FAIL(reader->error, CAIRN_ERROR_LAYOUT, "a runtime value is never loaded");
    default:
        return cairn_kind_is_real(layout->kind)
                   ? read_real(value, layout->kind, out, reader->error)
                   : read_whole(layout->kind, value, out, reader->error);
    }
}

cairn_status cairn_loose_read_any_scalar(const cairn_loose_reader *reader, const cairn_loose *value,
                                         cairn_buffer *out) {
    const cairn_loose *numeral = cairn_loose_unwrap(value, CAIRN_LOOSE_NUMBER);
    cairn_loose number;
    if (numeral) {
        CAIRN_TRY(read_number(numeral, &number, reader->error));
        value = &number;
    }
    switch (value->kind) {
    case CAIRN_LOOSE_BOOL:
        return read_bool(value, out, reader->error);
    case CAIRN_LOOSE_UNSIGNED:
    case CAIRN_LOOSE_NEGATIVE:
        cairn_cbor_write_head(
            out, value->kind == CAIRN_LOOSE_NEGATIVE ? CAIRN_CBOR_NEGATIVE : CAIRN_CBOR_UNSIGNED,
            value->as.integer);
        return CAIRN_OK;
    case CAIRN_LOOSE_REAL:
        if (numeral && isfinite(value->as.real) &&
            cairn_real_bits(value->as.real) != CAIRN_REAL_SIGN) {
            cairn_cbor_write_float(out, value->as.real);
            return CAIRN_OK;
        }
        return read_real(value, CAIRN_KIND_F64, out, reader->error);
    case CAIRN_LOOSE_TEXT:
        cairn_cbor_write_text(out, value->as.text);
        return CAIRN_OK;
    case CAIRN_LOOSE_MAP:
        return read_bytes(reader, value, out);
    default:
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
        return CAIRN_OK;
    }
}
