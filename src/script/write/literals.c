/* Spelling strings and numbers so that they read back exactly. */
#include "base/number.h"
#include "schema/kind.h"
#include "schema/real.h"
#include "script/write/writer.h"

void cairn_emit_string(cairn_script_writer *writer, cairn_bytes text) {
    static const char meant[] = "\a\b\f\n\r\t\v\\\"{$";
    static const char written[] = "abfnrtv\\\"{$";
    cairn_emit(writer, "\"");
    for (size_t i = 0; i < text.size; i++) {
        const char *escape = memchr(meant, text.data[i], sizeof meant - 1);
        if (escape) {
            cairn_emit(writer, "\\");
        }
        cairn_buffer_append_byte(&writer->text,
                                 escape ? (uint8_t)written[escape - meant] : text.data[i]);
    }
    cairn_emit(writer, "\"");
}

void cairn_emit_hex(cairn_script_writer *writer, const char *function, cairn_bytes bytes) {
    cairn_emit(writer, function);
    cairn_emit(writer, "(\"");
    for (size_t i = 0; i < bytes.size; i++) {
        char digits[] = {cairn_hex_digit(bytes.data[i] >> 4), cairn_hex_digit(bytes.data[i] & 15U)};
        cairn_buffer_append(&writer->text, digits, sizeof digits);
    }
    cairn_emit(writer, "\")");
}

void cairn_emit_integer(cairn_script_writer *writer, cairn_kind kind, uint64_t bits) {
    char text[CAIRN_NUMBER_TEXT_SIZE];
    size_t size = cairn_kind_is_signed(kind) ? cairn_signed_format((int64_t)bits, text)
                                             : cairn_unsigned_format(bits, text);
    cairn_buffer_append(&writer->text, text, size);
}

/* A script reads a literal as a double, and only then rounds it to the kind. */
static bool reads_back(const char *text, cairn_kind kind, double wanted, double *read) {
    return cairn_double_parse(cairn_text(text), read) &&
           cairn_real_narrow(kind, cairn_real_bits(*read)) ==
               cairn_real_narrow(kind, cairn_real_bits(wanted));
}

/* The double with the fewest digits that rounds to a positive value of a narrower kind. It tries
 * ever finer powers of ten, from above the greatest float. */
static double shortest_for(cairn_kind kind, double magnitude) {
    double scale = 1e39;
    for (int exponent = 39; magnitude / scale < 1e15; exponent--) {
        uint64_t digits = (uint64_t)((magnitude / scale) + 0.5);
        char text[2 * CAIRN_NUMBER_TEXT_SIZE];
        double read = 0;
        size_t size = cairn_unsigned_format(digits, text);
        text[size] = 'e';
        cairn_signed_format(exponent, text + size + 1);
        if (digits && reads_back(text, kind, magnitude, &read)) {
            return read;
        }
        scale /= 10;
    }
    return magnitude;
}

static void format_magnitude(cairn_kind kind, double magnitude, char *text) {
    double read = 0;
    if (kind == CAIRN_KIND_F32) {
        cairn_float_format((float)magnitude, text);
        if (reads_back(text, kind, magnitude, &read)) {
            return;
        }
    }
    cairn_double_format(kind == CAIRN_KIND_F64 ? magnitude : shortest_for(kind, magnitude), text);
}

void cairn_emit_real(cairn_script_writer *writer, cairn_kind kind, uint64_t bits) {
    uint64_t real = cairn_real_widen(kind, bits);
    uint64_t magnitude = real & ~CAIRN_REAL_SIGN;
    if (magnitude > CAIRN_REAL_INFINITY) {
        cairn_emit(writer, "sync.NaN");
        return;
    }
    cairn_emit(writer, real == magnitude ? "" : "-");
    if (magnitude == 0) {
        cairn_emit(writer, real ? "0.0" : "0");
    } else if (magnitude == CAIRN_REAL_INFINITY) {
        cairn_emit(writer, "sync.Infinity");
    } else {
        char text[CAIRN_NUMBER_TEXT_SIZE];
        format_magnitude(kind, cairn_real_value(magnitude), text);
        cairn_emit(writer, text);
        /* Digits alone are an integer, which has its own range and rounding. */
        cairn_emit(writer, cairn_real_value(magnitude) >= 0x1p53 && !strchr(text, 'e') ? ".0" : "");
    }
}
