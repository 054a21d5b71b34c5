/* Writing a double with a given number of decimals. */
#include "script/decimal.h"

#include "base/number.h"

enum {
    LIMB_BASE = 1000000000,
    LIMB_DIGITS = 9,
    MAX_LIMBS = 86, /* A double has at most 767 significant digits. */
    FRACTION_BITS = 52,
    SPECIAL_EXPONENT = 0x7ff,
    EXPONENT_BIAS = 1075
};

/* The value is 0.digits times ten to the power `point`. Zero has no digits. */
typedef struct decimal {
    char digits[MAX_LIMBS * LIMB_DIGITS];
    int count;
    int point;
} decimal;

/* Multiplies by `factor` to the power `times`, and returns the new count of limbs. */
static int multiply(uint32_t *limbs, int count, uint32_t factor, int times) {
    while (times > 0) {
        uint64_t power = 1;
        for (; times > 0 && power * factor < LIMB_BASE; times--) {
            power *= factor;
        }
        uint64_t carry = 0;
        for (int i = 0; i < count; i++) {
            carry += limbs[i] * power;
            limbs[i] = (uint32_t)(carry % LIMB_BASE);
            carry /= LIMB_BASE;
        }
        if (carry) {
            limbs[count++] = (uint32_t)carry;
        }
    }
    return count;
}

/* Halving is multiplying by five and moving the point. */
static void expand(uint64_t significand, int twos, decimal *number) {
    uint32_t limbs[MAX_LIMBS] = {(uint32_t)(significand % LIMB_BASE),
                                 (uint32_t)(significand / LIMB_BASE)};
    int count = twos < 0 ? multiply(limbs, 2, 5, -twos) : multiply(limbs, 2, 2, twos);
    number->count = 0;
    while (count--) {
        for (uint32_t unit = LIMB_BASE / 10; unit; unit /= 10) {
            number->digits[number->count] = (char)('0' + (limbs[count] / unit % 10));
            number->count += number->count || number->digits[0] != '0';
        }
    }
    number->point = number->count ? number->count + (twos < 0 ? twos : 0) : 1;
    while (number->count && number->digits[number->count - 1] == '0') {
        number->count--;
    }
}

/* Keeps `kept` digits, which may be none or fewer. Ties go to even. */
static void round_to(decimal *number, int kept) {
    if (kept >= number->count) {
        return;
    }
    int next = kept < 0 ? '0' : number->digits[kept];
    bool is_odd = kept > 0 && number->digits[kept - 1] % 2;
    bool goes_up = next > '5' || (next == '5' && (kept + 1 < number->count || is_odd));
    number->count = kept < 0 ? 0 : kept;
    if (!goes_up) {
        return;
    }
    while (number->count && number->digits[number->count - 1] == '9') {
        number->count--;
    }
    if (!number->count) {
        number->digits[number->count++] = '0';
        number->point++;
    }
    number->digits[number->count - 1]++;
}

static void append_digits(cairn_buffer *out, const decimal *number, int from, int to) {
    for (int i = from; i < to; i++) {
        cairn_buffer_append_byte(out,
                                 i >= 0 && i < number->count ? (uint8_t)number->digits[i] : '0');
    }
}

static void append_exponent(cairn_buffer *out, uint8_t letter, int exponent) {
    char text[CAIRN_NUMBER_TEXT_SIZE];
    cairn_buffer_append_byte(out, letter);
    cairn_buffer_append_byte(out, exponent < 0 ? '-' : '+');
    if (cairn_signed_format(exponent < 0 ? -exponent : exponent, text) < 2) {
        cairn_buffer_append_byte(out, '0');
    }
    cairn_buffer_append_text(out, text);
}

void cairn_decimal_append(cairn_buffer *out, double value, int precision, uint8_t exponent) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint64_t fraction = bits & (((uint64_t)1 << FRACTION_BITS) - 1);
    int biased = (int)(bits >> FRACTION_BITS) & SPECIAL_EXPONENT;
    bool is_nan = biased == SPECIAL_EXPONENT && fraction;
    /* The sign of a NaN depends on the processor. */
    if (bits > INT64_MAX && !is_nan) {
        cairn_buffer_append_byte(out, '-');
    }
    if (biased == SPECIAL_EXPONENT) {
        static const char *const words[] = {"inf", "nan", "INF", "NAN"};
        cairn_buffer_append_text(out, words[is_nan + (exponent == 'E' ? 2 : 0)]);
        return;
    }
    decimal number;
    expand(biased ? fraction | (uint64_t)1 << FRACTION_BITS : fraction,
           (biased ? biased : 1) - EXPONENT_BIAS, &number);
    round_to(&number, (exponent ? 1 : number.point) + precision);
    int point = exponent ? 1 : number.point;
    append_digits(out, &number, point > 0 ? 0 : point - 1, point);
    if (precision) {
        cairn_buffer_append_byte(out, '.');
    }
    append_digits(out, &number, point, point + precision);
    if (exponent) {
        append_exponent(out, exponent, number.point - 1);
    }
}
