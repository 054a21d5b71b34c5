/* The functions of doubles that need no approximation. */
#include "base/maths.h"

#include <string.h>

#include "base/maths_wide.h"

enum {
    FRACTION_BITS = 52,
    BIAS = 1023,
    MIN_EXPONENT = -1022,
    MAX_EXPONENT = 1023
};

#define SIGN_BIT (UINT64_C(1) << 63)

static uint64_t bits_of(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static double from_bits(uint64_t bits) {
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static double power_of_two(int64_t exponent) {
    return from_bits((uint64_t)(exponent + BIAS) << FRACTION_BITS);
}

bool cairn_is_negative(double x) {
    return (bits_of(x) & SIGN_BIT) != 0;
}

double cairn_with_sign_of(double sign, double x) {
    return isnan(x) ? CAIRN_NAN : from_bits((bits_of(x) & ~SIGN_BIT) | (bits_of(sign) & SIGN_BIT));
}

double cairn_significand(double x, int32_t *exponent) {
    bool is_subnormal = x < 0x1p-1022;
    uint64_t bits = bits_of(is_subnormal ? x * 0x1p54 : x);
    *exponent = (int32_t)(bits >> FRACTION_BITS) - BIAS - (is_subnormal ? 54 : 0);
    return from_bits((bits & ((UINT64_C(1) << FRACTION_BITS) - 1)) | bits_of(1));
}

double cairn_abs(double x) {
    return cairn_with_sign_of(1, x);
}

static double toward_zero(double x) {
    return cairn_abs(x) < 0x1p52 ? (double)(int64_t)x : x;
}

double cairn_floor(double x) {
    double whole = toward_zero(x);
    return cairn_with_sign_of(x, whole > x ? whole - 1 : whole);
}

double cairn_ceil(double x) {
    return cairn_with_sign_of(x, cairn_floor(-x));
}

double cairn_round(double x) {
    double size = cairn_abs(x);
    double whole = toward_zero(size);
    return cairn_with_sign_of(x, size - whole >= 0.5 ? whole + 1 : whole);
}

double cairn_sqrt(double x) {
    return x >= 0 ? sqrt(x) : CAIRN_NAN;
}

double cairn_ldexp(double x, int32_t exponent) {
    if (x == 0 || !isfinite(x)) {
        return cairn_with_sign_of(x, x);
    }
    int32_t own = 0;
    double significand = cairn_with_sign_of(x, cairn_significand(cairn_abs(x), &own));
    int64_t total = (int64_t)own + exponent;
    if (total > MAX_EXPONENT) {
        return significand * CAIRN_INFINITY;
    }
    if (total >= MIN_EXPONENT) {
        return significand * power_of_two(total);
    }
    /* Only the second product rounds. */
    int64_t rest = total - MIN_EXPONENT;
    return significand * power_of_two(MIN_EXPONENT) * (rest < -60 ? 0 : power_of_two(rest));
}
