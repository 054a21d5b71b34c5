/* The trigonometric functions, with their inverses. */
#include <stddef.h>

#include "base/maths_wide.h"

static const cairn_wide one = {1, 0};
static const cairn_wide quarter_turn = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};

/* atan(n / 4) */
static const cairn_wide known_angles[] = {
    {0, 0},
    {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
    {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
    {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
    {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55},
};

/* 2 / pi in binary, with 64 bits before the point. */
static const uint32_t quarters_per_radian[] = {
    0x00000000, 0x00000000, 0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599, 0x3C439041,
    0xFE5163AB, 0xDEBBC561, 0xB7246E3A, 0x424DD2E0, 0x06492EEA, 0x09D1921C, 0xFE1DEB1C, 0xB129A73E,
    0xE88235F5, 0x2EBB4484, 0xE99C7026, 0xB45F7E41, 0x3991D639, 0x835339F4, 0x9C845F8B, 0xBDF9283B,
    0x1FF897FF, 0xDE05980F, 0xEF2F118B, 0x5A0A6D1F, 0x6D367ECF, 0x27CB09B7, 0x4F463F66, 0x9E5FEA2D,
    0x7527BAC7, 0xEBE5F17B, 0x3D0739F7, 0x8A5292EA, 0x6BFB5FB1, 0x1F8D5D08, 0x56033046, 0xFC7B6BAB,
};

/* ---- From angles ---- */

/* No double is within 2^-62 of a multiple of pi / 2, so this many words leave over 100 bits. */
enum {
    WORD_COUNT = 7
};

typedef struct reduced_angle {
    uint32_t quarters;
    cairn_wide rest; /* Within an eighth of a turn of zero. */
} reduced_angle;

static uint32_t word_at(size_t bit) {
    const uint32_t *words = quarters_per_radian + (bit / 32);
    return (uint32_t)((((uint64_t)words[0] << 32) | words[1]) >> (32 - (bit % 32)));
}

/* The fraction of x / 2pi, least significant word first, for x > 1/2. The bits of 2 / pi that would
 * only add whole turns are left out (Payne and Hanek, 1983). */
static void fraction_of_turn(double x, uint32_t fraction[WORD_COUNT]) {
    int32_t exponent = 0;
    uint64_t whole = (uint64_t)(cairn_significand(x, &exponent) * 0x1p52);
    int32_t first_bit = 64 + (exponent - 52) - 2;
    uint64_t carry = 0;
    for (size_t i = 0; i < WORD_COUNT; i++) {
        uint64_t word = word_at((size_t)first_bit + (32 * (WORD_COUNT - 1 - i)));
        uint64_t low = (word * (uint32_t)whole) + (uint32_t)carry;
        carry = (word * (whole >> 32)) + (carry >> 32) + (low >> 32);
        fraction[i] = (uint32_t)low;
    }
}

/* For a finite x that is not negative. */
static reduced_angle reduce(double x) {
    if (x <= quarter_turn.high / 2) {
        return (reduced_angle){0, cairn_wide_of(x)};
    }
    uint32_t fraction[WORD_COUNT];
    fraction_of_turn(x, fraction);
    uint32_t top = fraction[WORD_COUNT - 1];
    uint32_t quarters = (top + (1U << 29)) >> 30;

    /* From the top down, the sum is exact for as long as the words cancel. */
    uint32_t past_eighth = top + (1U << 29) - (quarters << 30);
    double weight = 0x1p-30;
    cairn_wide rest = cairn_wide_of((past_eighth * weight) - 0.5);
    for (size_t i = WORD_COUNT - 1; i > 0; i--) {
        weight *= 0x1p-32;
        rest = cairn_wide_add(rest, cairn_wide_of(fraction[i - 1] * weight));
    }
    return (reduced_angle){quarters, cairn_wide_multiply(rest, quarter_turn)};
}

static cairn_wide sine(reduced_angle angle) {
    cairn_wide z = cairn_wide_negate(cairn_wide_multiply(angle.rest, angle.rest));
    cairn_wide value = angle.quarters & 1 ? cairn_series_cosine(z)
                                          : cairn_wide_multiply(angle.rest, cairn_series_sine(z));
    return angle.quarters & 2 ? cairn_wide_negate(value) : value;
}

static cairn_wide cosine(reduced_angle angle) {
    angle.quarters++;
    return sine(angle);
}

static cairn_wide tangent(reduced_angle angle) {
    return cairn_wide_divide(sine(angle), cosine(angle));
}

static double odd_function(cairn_wide (*function)(reduced_angle), double x) {
    if (!isfinite(x)) {
        return CAIRN_NAN;
    }
    if (cairn_abs(x) < CAIRN_NEGLIGIBLE) {
        return x;
    }
    double value = function(reduce(cairn_abs(x))).high;
    return x < 0 ? -value : value;
}

double cairn_sin(double x) {
    return odd_function(sine, x);
}

double cairn_tan(double x) {
    return odd_function(tangent, x);
}

double cairn_cos(double x) {
    return isfinite(x) ? cosine(reduce(cairn_abs(x))).high : CAIRN_NAN;
}

/* ---- To angles ---- */

/* For a slope from 0 to 1: the nearest known angle, and the small one from there. */
static cairn_wide angle_of_slope(cairn_wide slope) {
    size_t nearest = (size_t)cairn_round(slope.high * 4);
    cairn_wide known = cairn_wide_of((double)nearest / 4);
    cairn_wide rest = cairn_wide_divide(cairn_wide_subtract(slope, known),
                                        cairn_wide_add(one, cairn_wide_multiply(slope, known)));
    cairn_wide series = cairn_series_arc(cairn_wide_negate(cairn_wide_multiply(rest, rest)));
    return cairn_wide_add(known_angles[nearest], cairn_wide_multiply(rest, series));
}

/* The angle of a point that is not the origin, and whose coordinates are not negative. With
 * `is_behind`, of its mirror image in the y axis. */
static double angle_of_point(cairn_wide y, cairn_wide x, bool is_behind) {
    cairn_wide angle =
        y.high <= x.high
            ? angle_of_slope(cairn_wide_divide(y, x))
            : cairn_wide_subtract(quarter_turn, angle_of_slope(cairn_wide_divide(x, y)));
    return (is_behind ? cairn_wide_subtract(cairn_wide_scale(quarter_turn, 2), angle) : angle).high;
}

/* sqrt(1 - x^2) */
static cairn_wide other_side(double x) {
    return cairn_wide_sqrt(cairn_wide_multiply(cairn_wide_sum(1, -x), cairn_wide_sum(1, x)));
}

double cairn_asin(double x) {
    double size = cairn_abs(x);
    if (size < CAIRN_NEGLIGIBLE) {
        return x;
    }
    return size <= 1
               ? cairn_with_sign_of(x, angle_of_point(cairn_wide_of(size), other_side(x), false))
               : CAIRN_NAN;
}

double cairn_acos(double x) {
    double size = cairn_abs(x);
    return size <= 1 ? angle_of_point(other_side(x), cairn_wide_of(size), x < 0) : CAIRN_NAN;
}

double cairn_atan(double x) {
    return cairn_atan2(x, 1);
}

/* The same as angle_of_point, for any coordinates that are not negative. */
static double angle_of_any_point(double y, double x, bool is_behind) {
    if (isinf(y) || isinf(x)) {
        y = isinf(y) ? 1 : 0;
        x = isinf(x) ? 1 : 0;
    }
    if (y == 0) {
        return is_behind ? 2 * quarter_turn.high : 0;
    }
    if (!is_behind && y * 0x1p60 < x) {
        return y / x;
    }
    int32_t exponent = 0;
    (void)cairn_significand(y > x ? y : x, &exponent);
    return angle_of_point(cairn_wide_of(cairn_ldexp(y, -exponent)),
                          cairn_wide_of(cairn_ldexp(x, -exponent)), is_behind);
}

double cairn_atan2(double y, double x) {
    if (isnan(y) || isnan(x)) {
        return CAIRN_NAN;
    }
    return cairn_with_sign_of(y,
                              angle_of_any_point(cairn_abs(y), cairn_abs(x), cairn_is_negative(x)));
}
