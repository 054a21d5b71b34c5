/* Converting among booleans, numbers, strings, bytes, enums and bitmasks. */
#include "base/number.h"
#include "base/suggest.h"
#include "base/utf8.h"
#include "schema/migration/converter.h"
#include "schema/real.h"
#include "schema/scalar.h"

#define TWO_TO_THE_63 9223372036854775808.0
#define EXACT_LIMIT (UINT64_C(1) << 53)

/* Here the float of a cairn_item may also be infinite, NaN or negative zero. */
typedef struct scalar_run {
    cairn_migrator *migrator;
    const cairn_converter *converter;
    cairn_cursor *in;
    cairn_buffer *out;
} scalar_run;

#define FAIL(self, ...) cairn_cursor_fail((self)->in, CAIRN_ERROR_LAYOUT, __VA_ARGS__)

static bool is_integer(const cairn_item *item) {
    return item->kind == CAIRN_ITEM_UNSIGNED || item->kind == CAIRN_ITEM_NEGATIVE;
}

static bool is_text(const cairn_item *item) {
    return item->kind == CAIRN_ITEM_TEXT || item->kind == CAIRN_ITEM_BYTES;
}

static cairn_item integer_item(bool is_signed, uint64_t bits) {
    bool is_negative = is_signed && bits >> 63;
    return (cairn_item){is_negative ? CAIRN_ITEM_NEGATIVE : CAIRN_ITEM_UNSIGNED,
                        {.integer = is_negative ? ~bits : bits}};
}

static cairn_item real_item(double real) {
    return (cairn_item){CAIRN_ITEM_FLOAT, {.real = real}};
}

static uint64_t bits_of(const cairn_item *integer) {
    return integer->kind == CAIRN_ITEM_NEGATIVE ? ~integer->as.integer : integer->as.integer;
}

static double real_of(const cairn_item *number) {
    if (number->kind == CAIRN_ITEM_FLOAT) {
        return number->as.real;
    }
    return number->kind == CAIRN_ITEM_NEGATIVE ? (double)(int64_t)bits_of(number)
                                               : (double)number->as.integer;
}

static bool is_finite(uint64_t real) {
    return (real & ~CAIRN_REAL_SIGN) < CAIRN_REAL_INFINITY;
}

static const char *spell(const scalar_run *self, const cairn_item *number,
                         char text[CAIRN_NUMBER_TEXT_SIZE]) {
    cairn_kind from = self->converter->from->kind;
    if (number->kind == CAIRN_ITEM_UNSIGNED) {
        cairn_unsigned_format(number->as.integer, text);
    } else if (number->kind == CAIRN_ITEM_NEGATIVE) {
        cairn_signed_format((int64_t)bits_of(number), text);
    } else if (cairn_kind_is_real(from) && from != CAIRN_KIND_F64 && !self->converter->scale) {
        cairn_float_format((float)number->as.real, text);
    } else {
        cairn_double_format(number->as.real, text);
    }
    return text;
}

bool cairn_integer_parse(cairn_bytes text, cairn_item *item) {
    bool is_negative = text.size && text.data[0] == '-';
    uint64_t limit = is_negative ? UINT64_C(1) << 63 : UINT64_MAX;
    uint64_t magnitude = 0;
    for (size_t i = is_negative; i < text.size; i++) {
        uint64_t digit = (uint64_t)text.data[i] - '0';
        if (digit > 9 || magnitude > (limit - digit) / 10) {
            return false;
        }
        magnitude = (magnitude * 10) + digit;
    }
    *item = integer_item(is_negative, is_negative ? 0 - magnitude : magnitude);
    return text.size > (size_t)is_negative;
}

static bool is_licensed_by(const scalar_run *self, cairn_verb verb) {
    return self->converter->licence && self->converter->licence->verb == verb;
}

/* ---- Numbers ---- */

static cairn_item parse_number(const scalar_run *self, cairn_bytes text) {
    cairn_item number = real_item(0);
    if (cairn_real_named(text, &number.as.real)) {
        return number;
    }
    if (is_licensed_by(self, CAIRN_VERB_CONVERT)) {
        if (cairn_integer_parse(text, &number)) {
            return number;
        }
        number = real_item(0);
        if (text.size && cairn_double_parse(text, &number.as.real) == text.size &&
            is_finite(cairn_real_bits(number.as.real))) {
            return number;
        }
    }
    FAIL(self, "'%.*s' is not a number", CAIRN_QUOTE(text));
    return number;
}

static cairn_item as_number(const scalar_run *self, cairn_item item) {
    if (is_integer(&item) || item.kind == CAIRN_ITEM_FLOAT) {
        return item;
    }
    if (is_text(&item)) {
        return parse_number(self, item.as.bytes);
    }
    if (item.kind != CAIRN_ITEM_BOOL && item.kind != CAIRN_ITEM_NULL) {
        FAIL(self, "expected a number, found %s", cairn_item_kind_name(item.kind));
    }
    return integer_item(false, item.kind == CAIRN_ITEM_BOOL && item.as.boolean);
}

static cairn_item scale(const scalar_run *self, const cairn_migration *rule, cairn_item number) {
    char text[CAIRN_NUMBER_TEXT_SIZE];
    if (is_integer(&number) && number.as.integer >= EXACT_LIMIT) {
        FAIL(self, "%s is too large to scale exactly", spell(self, &number, text));
    }
    /* Separate statements, so that no compiler fuses them on some targets only. */
    volatile double scaled = real_of(&number) * rule->times;
    scaled = scaled / rule->over;
    if (is_finite(cairn_real_bits(real_of(&number))) &&
        !is_finite(cairn_real_bits(scaled + rule->plus))) {
        FAIL(self, "%s is too large to scale", spell(self, &number, text));
    }
    return real_item(scaled + rule->plus);
}

/* The nearest integer, halves away from zero. False if it is out of every kind's range. */
static bool round_real(double real, cairn_item *integer) {
    if (!(real >= -TWO_TO_THE_63 && real < 2 * TWO_TO_THE_63)) {
        return false;
    }
    double magnitude = real < 0 ? -real : real;
    uint64_t whole = (uint64_t)magnitude;
    whole += magnitude - (double)whole >= 0.5;
    *integer = integer_item(real < 0, real < 0 ? 0 - whole : whole);
    return true;
}

static uint64_t fit_integer(const scalar_run *self, cairn_kind kind, cairn_item item) {
    char text[CAIRN_NUMBER_TEXT_SIZE];
    cairn_item number = as_number(self, item);
    cairn_item whole = number;
    bool may_round =
        is_licensed_by(self, CAIRN_VERB_CONVERT) || is_licensed_by(self, CAIRN_VERB_SCALE);
    if ((!is_integer(&number) && !round_real(number.as.real, &whole)) ||
        whole.as.integer > cairn_integer_saved_max(kind) ||
        (whole.kind == CAIRN_ITEM_NEGATIVE && !cairn_kind_is_signed(kind))) {
        FAIL(self, "%s is out of range for %s", spell(self, &number, text), cairn_kind_name(kind));
    } else if (!may_round && real_of(&whole) != real_of(&number)) {
        FAIL(self, "%s is not a whole number", spell(self, &number, text));
    }
    return bits_of(&whole);
}

static void write_integer(const scalar_run *self, cairn_kind kind, uint64_t bits) {
    cairn_item item = integer_item(cairn_kind_is_signed(kind), bits);
    cairn_cbor_write_head(
        self->out, item.kind == CAIRN_ITEM_NEGATIVE ? CAIRN_CBOR_NEGATIVE : CAIRN_CBOR_UNSIGNED,
        item.as.integer);
}

static void write_real(const scalar_run *self, cairn_kind kind, cairn_item item) {
    char text[CAIRN_NUMBER_TEXT_SIZE];
    cairn_item number = as_number(self, item);
    uint64_t real = cairn_real_bits(real_of(&number));
    uint64_t nearest = cairn_real_widen(kind, cairn_real_narrow(kind, real));
    if (is_finite(real) && !is_finite(nearest)) {
        FAIL(self, "%s is out of range for %s", spell(self, &number, text), cairn_kind_name(kind));
    } else if (is_finite(real) && nearest != real && !self->converter->licence) {
        FAIL(self, "%s cannot hold %s exactly; the rule `convert ... to %s` would round it",
             cairn_kind_name(kind), spell(self, &number, text), cairn_kind_name(kind));
    }
    cairn_real_write(self->out, CAIRN_KIND_F64, &nearest);
}

static void write_bool(const scalar_run *self, cairn_item item) {
    bool is_true = is_text(&item) && cairn_bytes_equal(item.as.bytes, cairn_text("true"));
    if (!is_true && !(is_text(&item) && cairn_bytes_equal(item.as.bytes, cairn_text("false")))) {
        cairn_item number = as_number(self, item);
        is_true = real_of(&number) != 0;
    }
    cairn_buffer_append_byte(self->out, is_true ? CAIRN_CBOR_TRUE : CAIRN_CBOR_FALSE);
}

/* ---- Text ---- */

static void write_text(const scalar_run *self, cairn_kind kind, cairn_item item) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    cairn_bytes text = {0};
    if (is_text(&item)) {
        text = item.as.bytes;
    } else if (item.kind == CAIRN_ITEM_BOOL) {
        text = cairn_text(item.as.boolean ? "true" : "false");
    } else if (is_integer(&item) || item.kind == CAIRN_ITEM_FLOAT) {
        text = cairn_text(spell(self, &item, digits));
    } else if (item.kind != CAIRN_ITEM_NULL) {
        FAIL(self, "expected text, found %s", cairn_item_kind_name(item.kind));
    }
    if (kind == CAIRN_KIND_STRING && text.size && memchr(text.data, 0, text.size)) {
        FAIL(self, "a string cannot hold a NUL");
    }
    if (kind == CAIRN_KIND_STRING && item.kind == CAIRN_ITEM_NULL) {
        cairn_buffer_append_byte(self->out, CAIRN_CBOR_NULL);
    } else if (kind == CAIRN_KIND_STRING && cairn_utf8_is_valid(text)) {
        cairn_cbor_write_text(self->out, text);
    } else {
        cairn_cbor_write_bytes(self->out, text);
    }
}

/* ---- Constants ---- */

/* The value under the new enum or bitmask of a name or a number. */
static uint64_t constant_value(const scalar_run *self, cairn_item item) {
    const cairn_layout *to = self->converter->to;
    if (!is_text(&item)) {
        return fit_integer(self, to->base, item);
    }
    const cairn_key *found = cairn_name_table_find(self->converter->new_names, item.as.bytes);
    if (found) {
        return (uint64_t)to->constants[found->item].value;
    }
    cairn_item number;
    if (cairn_integer_parse(item.as.bytes, &number)) {
        return fit_integer(self, to->base, number);
    }
    cairn_suggestion hint = {.typed = item.as.bytes};
    for (size_t i = 0; i < to->constant_count; i++) {
        cairn_suggestion_offer(&hint, to->constants[i].name);
    }
    FAIL(self, "there is no constant '%.*s'", CAIRN_QUOTE(item.as.bytes));
    cairn_suggestion_add_to(&hint, self->in->error);
    return 0;
}

static void write_enum(const scalar_run *self, uint64_t bits) {
    const cairn_layout *to = self->converter->to;
    const cairn_key *found = cairn_keys_find(self->converter->new_values, to->constant_count,
                                             (cairn_key){.number = bits});
    if (found) {
        cairn_cbor_write_text(self->out, cairn_text(to->constants[found->item].name));
    } else {
        write_integer(self, to->base, bits);
    }
}

static void write_bitmask(const scalar_run *self, uint64_t bits) {
    const cairn_layout *to = self->converter->to;
    uint64_t unnamed = bits;
    size_t count = 0;
    for (size_t i = 0; i < to->constant_count; i++) {
        uint64_t value = (uint64_t)to->constants[i].value;
        if (value && (bits & value) == value) {
            unnamed &= ~value;
            count++;
        }
    }
    cairn_cbor_write_head(self->out, CAIRN_CBOR_LIST, count + (unnamed != 0));
    for (size_t i = 0; i < to->constant_count; i++) {
        uint64_t value = (uint64_t)to->constants[i].value;
        if (value && (bits & value) == value) {
            cairn_cbor_write_text(self->out, cairn_text(to->constants[i].name));
        }
    }
    if (unnamed) {
        cairn_cbor_write_head(self->out, CAIRN_CBOR_UNSIGNED, unnamed);
    }
}

/* Gives a saved constant its new name, or its old number if the new kind has no names. Returns
 * false for one that is dropped. */
static bool relabel(const scalar_run *self, cairn_item *item) {
    const cairn_converter *converter = self->converter;
    const cairn_key *found = converter->labels && item->kind == CAIRN_ITEM_TEXT
                                 ? cairn_name_table_find(converter->old_names, item->as.bytes)
                                 : NULL;
    if (!found) {
        return true;
    }
    const cairn_label *label = &converter->labels[found->item];
    if (label->dropped_by) {
        cairn_migrator_count_drops(self->migrator, label->dropped_by, 1);
    } else if (cairn_kind_is_number(converter->to->kind) ||
               converter->to->kind == CAIRN_KIND_BOOL) {
        *item = integer_item(cairn_kind_is_signed(converter->from->base), label->value);
    } else {
        item->as.bytes = cairn_text(label->name);
    }
    return !label->dropped_by;
}

/* The bits of the list of flags that follows its head. */
static uint64_t read_flags(const scalar_run *self, size_t count) {
    bool has_names = cairn_kind_has_constants(self->converter->to->kind);
    uint64_t bits = 0;
    for (size_t i = 0; i < count && self->in->status == CAIRN_OK; i++) {
        cairn_item flag = cairn_cbor_read_item(self->in);
        if (relabel(self, &flag)) {
            bits |=
                has_names ? constant_value(self, flag) : fit_integer(self, CAIRN_KIND_U64, flag);
        }
    }
    return bits;
}

/* ---- Any of them ---- */

static void write_item(const scalar_run *self, cairn_item item) {
    cairn_kind to = self->converter->to->kind;
    if (cairn_kind_is_integer(to)) {
        write_integer(self, to, fit_integer(self, to, item));
    } else if (cairn_kind_is_real(to)) {
        write_real(self, to, item);
    } else if (to == CAIRN_KIND_BOOL) {
        write_bool(self, item);
    } else if (to == CAIRN_KIND_ENUM) {
        write_enum(self, constant_value(self, item));
    } else if (to == CAIRN_KIND_BITMASK) {
        write_bitmask(self, constant_value(self, item));
    } else {
        write_text(self, to, item);
    }
}

void cairn_converter_run_scalar(cairn_migrator *self, const cairn_converter *converter,
                                cairn_cursor *in, cairn_buffer *out) {
    scalar_run run = {self, converter, in, out};
    cairn_item item = cairn_cbor_read_item(in);
    if (item.kind == CAIRN_ITEM_NEGATIVE && item.as.integer >> 63) {
        FAIL(&run, "the integer is out of range for i64");
    }
    if (item.kind == CAIRN_ITEM_LIST && (converter->from->kind == CAIRN_KIND_BITMASK ||
                                         converter->to->kind == CAIRN_KIND_BITMASK)) {
        item = integer_item(false, read_flags(&run, item.as.count));
    } else if (!relabel(&run, &item)) {
        cairn_buffer_append(out, converter->fallback.data, converter->fallback.size);
        return;
    }
    if (converter->scale) {
        item = scale(&run, converter->scale, as_number(&run, item));
    }
    if (in->status == CAIRN_OK) {
        write_item(&run, item);
    }
}
