/* Numbers to and from decimal text, exactly, and the same on every platform and in every locale. */
#ifndef CAIRN_BASE_NUMBER_H
#define CAIRN_BASE_NUMBER_H

#include "cairn/core.h"

/* Room for any result below, with its terminator. */
#define CAIRN_NUMBER_TEXT_SIZE 32

/* Each writes a C string and returns its length. */
size_t cairn_unsigned_format(uint64_t value, char text[CAIRN_NUMBER_TEXT_SIZE]);
size_t cairn_signed_format(int64_t value, char text[CAIRN_NUMBER_TEXT_SIZE]);

/* The fewest digits that read back as the same value, laid out as JavaScript does: "1", "0.1",
 * "1e+21", "1.5e-7", "Infinity", "NaN". Negative zero is "-0". */
size_t cairn_double_format(double value, char text[CAIRN_NUMBER_TEXT_SIZE]);
size_t cairn_float_format(float value, char text[CAIRN_NUMBER_TEXT_SIZE]);

/* Reads `-?digits[.digits][(e|E)[+-]digits]` from the front of `text`, rounded to the nearest
 * double, ties to even. Returns how many bytes it used: zero if there is no number. */
size_t cairn_double_parse(cairn_bytes text, double *value);

/* The lowercase hexadecimal digit for a value below 16. */
static inline char cairn_hex_digit(uint64_t value) {
    return "0123456789abcdef"[value];
}

/* The value of a hexadecimal digit of either case, or -1. */
static inline int cairn_hex_value(char digit) {
    int letter = digit | ('a' - 'A');
    if (letter >= 'a' && letter <= 'f') {
        return letter - 'a' + 10;
    }
    return digit >= '0' && digit <= '9' ? digit - '0' : -1;
}

/* Writes two lowercase digits for each byte and a terminator, and returns `text`. */
char *cairn_hex_format(const uint8_t *bytes, size_t size, char *text);

/* Reads exactly that many bytes, or leaves them alone and returns false. `text` may be NULL. */
bool cairn_hex_parse(const char *text, uint8_t *bytes, size_t size);

#endif
