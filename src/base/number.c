/* Exact conversion between numbers and decimal text.
 *
 * Both directions come down to one step: multiply an integer by powers of two and five, round
 * down, and remember whether anything was lost. A small big integer does that without tables. */
#include "base/number.h"

#include <float.h>
#include <string.h>

/* The midpoint of two doubles has at most 768 digits. Later ones matter only as zero or not. */
#define MAX_EXACT_DIGITS 768

/* A value of ten to this power is infinite as a double, and of ten to its negative is zero. */
#define MAX_MAGNITUDE 330

/* Room for 64 bits more than five to the power MAX_EXACT_DIGITS + MAX_MAGNITUDE has. */
#define MAX_LIMBS 84

#define DOUBLE_FRACTION_BITS 52
#define DOUBLE_MIN_EXPONENT (-1074)
#define DOUBLE_INFINITY_BITS ((uint64_t)0x7ff << DOUBLE_FRACTION_BITS)
#define FLOAT_FRACTION_BITS 23
#define FLOAT_MIN_EXPONENT (-149)

/* ---- Big integers ---- */

typedef struct big {
    int count;    /* The limbs in use, the highest of which is not zero. */
    bool inexact; /* The true value is larger, by less than one. */
    uint32_t limbs[MAX_LIMBS];
} big;

static int bit_length(uint64_t value) {
    int length = 0;
    for (int step = 32; step; step /= 2) {
        if (value >> step) {
            value >>= step;
            length += step;
        }
    }
    return length + (int)value;
}

static void big_set(big *number, uint64_t value) {
    number->limbs[0] = (uint32_t)value;
    number->limbs[1] = (uint32_t)(value >> 32);
    number->count = (value != 0) + (number->limbs[1] != 0);
    number->inexact = false;
}

static uint64_t big_low_bits(const big *number) {
    uint64_t high = number->count > 1 ? number->limbs[1] : 0;
    return number->count ? high << 32 | number->limbs[0] : 0;
}

static int big_bit_length(const big *number) {
    int top = number->count - 1;
    return top < 0 ? 0 : 32 * top + bit_length(number->limbs[top]);
}

static void big_multiply_add(big *number, uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    for (int i = 0; i < number->count; i++) {
        carry += (uint64_t)number->limbs[i] * factor;
        number->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    if (carry) {
        number->limbs[number->count++] = (uint32_t)carry;
    }
}

static void big_divide(big *number, uint32_t divisor) {
    uint64_t remainder = 0;
    for (int i = number->count - 1; i >= 0; i--) {
        uint64_t dividend = remainder << 32 | number->limbs[i];
        number->limbs[i] = (uint32_t)(dividend / divisor);
        remainder = dividend % divisor;
    }
    if (number->count && number->limbs[number->count - 1] == 0) {
        number->count--;
    }
    number->inexact |= remainder != 0;
}

/* Takes from `twos` or else from `fives` as large a factor as fits in a limb. */
static uint32_t take_factor(int *twos, int *fives) {
    if (*twos > 0) {
        int taken = *twos < 31 ? *twos : 31;
        *twos -= taken;
        return (uint32_t)1 << taken;
    }
    uint32_t factor = 1;
    for (; *fives > 0 && factor <= UINT32_MAX / 5; --*fives) {
        factor *= 5;
    }
    return factor;
}

/* Multiplies by two to the power `twos` and five to the power `fives`, rounding down once. */
static void big_scale(big *number, int twos, int fives) {
    while (twos > 0 || fives > 0) {
        big_multiply_add(number, take_factor(&twos, &fives), 0);
    }
    twos = -twos;
    fives = -fives;
    while (twos > 0 || fives > 0) {
        big_divide(number, take_factor(&twos, &fives));
    }
}

/* `value / unit` to the nearest integer, ties to even, for an even `unit`. */
static uint64_t divide_to_nearest(const big *value, uint64_t unit) {
    uint64_t quotient = big_low_bits(value) / unit;
    uint64_t remainder = big_low_bits(value) % unit;
    bool tie_goes_up = value->inexact || quotient % 2;
    return quotient + (remainder > unit / 2 || (remainder == unit / 2 && tie_goes_up));
}

/* ---- Writing ---- */

size_t cairn_unsigned_format(uint64_t value, char text[CAIRN_NUMBER_TEXT_SIZE]) {
    char digits[20];
    size_t size = 0;
    do {
        digits[sizeof digits - ++size] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    memcpy(text, digits + sizeof digits - size, size);
    text[size] = '\0';
    return size;
}

static char *put(char *at, const char *text, int size) {
    memcpy(at, text, (size_t)size);
    at[size] = '\0';
    return at + size;
}

static char *put_unsigned(char *at, uint64_t value) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    return put(at, digits, (int)cairn_unsigned_format(value, digits));
}

size_t cairn_signed_format(int64_t value, char text[CAIRN_NUMBER_TEXT_SIZE]) {
    char *at = put(text, "-", value < 0);
    return (size_t)(put_unsigned(at, value < 0 ? 0 - (uint64_t)value : (uint64_t)value) - text);
}

/* The number `digits` times ten to the power `exponent`. */
typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

/* A float, with the midpoints to its neighbours, in units of two to the power `exponent`. */
typedef struct interval {
    uint64_t low;
    uint64_t value;
    uint64_t high;
    int exponent;
    bool closed; /* The midpoints themselves read back as `value`. */
} interval;

/* `bits` are those of a finite double or float that is greater than zero. */
static interval interval_around(uint64_t bits, bool is_float) {
    int fraction_bits = is_float ? FLOAT_FRACTION_BITS : DOUBLE_FRACTION_BITS;
    int biased = (int)(bits >> fraction_bits);
    int doublings = biased ? biased - 1 : 0;
    uint64_t significand = bits - ((uint64_t)doublings << fraction_bits);
    bool nearer_below = doublings && significand == (uint64_t)1 << fraction_bits;
    bool even = significand % 2 == 0;

    /* The unit is a quarter of a double's last place. A float is often read by way of a double,
     * where text within half of that place of a midpoint becomes a tie, which an odd float loses.
     */
    int shift = DOUBLE_FRACTION_BITS + 2 - fraction_bits;
    uint64_t reach = ((uint64_t)1 << (shift - 1)) - (is_float && !even ? 2 : 0);
    uint64_t value = significand << shift;
    return (interval){
        .low = value - (nearer_below ? reach / 2 : reach),
        .value = value,
        .high = value + reach,
        .exponent = (is_float ? FLOAT_MIN_EXPONENT : DOUBLE_MIN_EXPONENT) + doublings - shift,
        .closed = even,
    };
}

/* The power of ten at or below a power of two. 78913 / 2^18 is near enough to log10(2). */
static int decimal_exponent_of(int binary_exponent) {
    int scaled = binary_exponent * 78913;
    return scaled / (1 << 18) - (scaled % (1 << 18) < 0);
}

static uint64_t in_decimal_units(big *result, uint64_t value, int twos, int tens) {
    big_set(result, value);
    big_scale(result, twos - tens, -tens);
    return big_low_bits(result);
}

/* Of the decimals in `range` that have the fewest digits, the nearest to its value. */
static decimal shortest_in(interval range) {
    /* Starts from 18 or 19 digits. Since 17 always suffice, the loop drops at least one. */
    int exponent = decimal_exponent_of(range.exponent + bit_length(range.value) - 1) - 17;
    big scaled;
    uint64_t first = in_decimal_units(&scaled, range.low, range.exponent, exponent);
    first += scaled.inexact || !range.closed;
    uint64_t last = in_decimal_units(&scaled, range.high, range.exponent, exponent);
    last -= !scaled.inexact && !range.closed;
    in_decimal_units(&scaled, range.value, range.exponent, exponent);

    uint64_t unit = 1;
    while ((first + 9) / 10 <= last / 10) {
        first = (first + 9) / 10;
        last /= 10;
        unit *= 10;
        exponent++;
    }
    /* The range reaches at least as far up as down, so the nearest can only miss it below. */
    uint64_t nearest = divide_to_nearest(&scaled, unit);
    return (decimal){nearest < first ? first : nearest, exponent};
}

/* The layout of ECMAScript's Number::toString. */
static char *put_decimal(char *at, decimal number) {
    static const char zeros[] = "00000000000000000000";
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    int count = (int)cairn_unsigned_format(number.digits, digits);
    int point = count + number.exponent;
    if (point > 21 || point <= -6) {
        at = put(at, digits, 1);
        at = put(at, ".", count > 1);
        at = put(at, digits + 1, count - 1);
        at = put(at, point > 0 ? "e+" : "e-", 2);
        return put_unsigned(at, (uint64_t)(point > 0 ? point - 1 : 1 - point));
    }
    if (point <= 0) {
        at = put(at, "0.", 2);
        at = put(at, zeros, -point);
        return put(at, digits, count);
    }
    if (point >= count) {
        at = put(at, digits, count);
        return put(at, zeros, point - count);
    }
    at = put(at, digits, point);
    at = put(at, ".", 1);
    return put(at, digits + point, count - point);
}

/* `value` is the number as a double. `magnitude` is its bits in its own type, less the sign. */
static size_t format(double value, uint64_t magnitude, bool is_float, char *text) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t unsigned_bits = bits & (UINT64_MAX >> 1);
    if (unsigned_bits > DOUBLE_INFINITY_BITS) {
        return (size_t)(put(text, "NaN", 3) - text);
    }
    char *at = put(text, "-", bits != unsigned_bits);
    double size = value < 0 ? -value : value;
    if (unsigned_bits == DOUBLE_INFINITY_BITS) {
        at = put(at, "Infinity", 8);
    } else if (magnitude == 0 || (size >= 1 && size < 0x1p24 && size == (uint32_t)size)) {
        at = put_unsigned(at, (uint32_t)size);
    } else {
        at = put_decimal(at, shortest_in(interval_around(magnitude, is_float)));
    }
    return (size_t)(at - text);
}

size_t cairn_double_format(double value, char text[CAIRN_NUMBER_TEXT_SIZE]) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return format(value, bits & (UINT64_MAX >> 1), false, text);
}

size_t cairn_float_format(float value, char text[CAIRN_NUMBER_TEXT_SIZE]) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return format((double)value, bits & (UINT32_MAX >> 1), true, text);
}

/* ---- Reading ---- */

/* The number `significand` times ten to the power `exponent`, as far as it has been read. */
typedef struct reading {
    cairn_bytes text;
    size_t at;
    int64_t exponent;
    int digit_count; /* In `significand`, which has no leading zeros. */
    big significand;
} reading;

static bool is_byte(const reading *in, size_t at, char byte) {
    return at < in->text.size && in->text.data[at] == (uint8_t)byte;
}

static bool is_digit(const reading *in, size_t at) {
    return at < in->text.size && in->text.data[at] >= '0' && in->text.data[at] <= '9';
}

static void read_digits(reading *in) {
    for (; is_digit(in, in->at); in->at++) {
        uint32_t digit = in->text.data[in->at] - (uint32_t)'0';
        if (in->digit_count < MAX_EXACT_DIGITS) {
            big_multiply_add(&in->significand, 10, digit);
            in->digit_count += in->significand.count != 0;
        } else {
            in->significand.inexact |= digit != 0;
            in->exponent++;
        }
    }
}

static void read_fraction(reading *in) {
    if (is_byte(in, in->at, '.') && is_digit(in, in->at + 1)) {
        size_t first = ++in->at;
        read_digits(in);
        in->exponent -= (int64_t)(in->at - first);
    }
}

static void read_exponent(reading *in) {
    bool negative = is_byte(in, in->at + 1, '-');
    size_t first = in->at + 1 + (negative || is_byte(in, in->at + 1, '+'));
    if (!(is_byte(in, in->at, 'e') || is_byte(in, in->at, 'E')) || !is_digit(in, first)) {
        return;
    }
    int64_t written = 0;
    for (in->at = first; is_digit(in, in->at); in->at++) {
        /* It stops growing far beyond what the length of any text could offset. */
        if (written < INT64_MAX / 100) {
            written = written * 10 + (in->text.data[in->at] - '0');
        }
    }
    in->exponent += negative ? -written : written;
}

/* The bits of the double nearest to `number` times ten to the power `tens`. */
static uint64_t nearest_double_bits(big *number, int tens) {
    /* Five has fewer than 2.33 bits, so the quotient keeps more than the 54 that rounding needs. */
    int headroom = 56 + (tens < 0 ? -tens * 233 / 100 : 0) - big_bit_length(number);
    headroom = headroom > 0 ? headroom : 0;
    big_scale(number, headroom, tens);

    int exponent = tens - headroom;
    int last_place = exponent + big_bit_length(number) - (DOUBLE_FRACTION_BITS + 1);
    last_place = last_place > DOUBLE_MIN_EXPONENT ? last_place : DOUBLE_MIN_EXPONENT;
    big_scale(number, exponent - (last_place - 1), 0);

    /* The significand's leading bit, and any carry out of it, add to the exponent's field. */
    uint64_t bits = ((uint64_t)(last_place - DOUBLE_MIN_EXPONENT) << DOUBLE_FRACTION_BITS) +
                    divide_to_nearest(number, 2);
    return bits < DOUBLE_INFINITY_BITS ? bits : DOUBLE_INFINITY_BITS;
}

/* Up to 15 digits and ten to the 22nd are exact as doubles, so one operation rounds correctly. */
static bool convert_in_hardware(const reading *in, double *value) {
    int64_t steps = in->exponent < 0 ? -in->exponent : in->exponent;
    if (FLT_EVAL_METHOD != 0 || in->digit_count > 15 || steps > 22) {
        return false;
    }
    double power = 1;
    while (steps-- > 0) {
        power *= 10;
    }
    double digits = (double)(int64_t)big_low_bits(&in->significand);
    *value = in->exponent < 0 ? digits / power : digits * power;
    return true;
}

static double convert(reading *in) {
    int64_t magnitude = in->digit_count + in->exponent;
    double value = 0;
    if (in->digit_count == 0 || magnitude < -MAX_MAGNITUDE || convert_in_hardware(in, &value)) {
        return value;
    }
    uint64_t bits = magnitude > MAX_MAGNITUDE
                        ? DOUBLE_INFINITY_BITS
                        : nearest_double_bits(&in->significand, (int)in->exponent);
    memcpy(&value, &bits, sizeof value);
    return value;
}

size_t cairn_double_parse(cairn_bytes text, double *value) {
    /* Set field by field, since zeroing the limbs would cost more than most conversions. */
    reading in;
    in.text = text;
    in.exponent = 0;
    in.digit_count = 0;
    big_set(&in.significand, 0);

    bool negative = is_byte(&in, 0, '-');
    in.at = negative;
    if (!is_digit(&in, in.at)) {
        return 0;
    }
    read_digits(&in);
    read_fraction(&in);
    read_exponent(&in);
    double size = convert(&in);
    *value = negative ? -size : size;
    return in.at;
}
