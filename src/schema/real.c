/* Conversion between the float kinds, on their bits, so that no mode of the FPU plays a part. */
#include "schema/real.h"

enum {
    DOUBLE_FRACTION_BITS = 52,
    DOUBLE_BIAS = 1023
};

#define DOUBLE_LEADING_ONE (UINT64_C(1) << DOUBLE_FRACTION_BITS)

typedef struct format {
    unsigned fraction_bits;
    int bias;
    uint64_t infinity;
    uint64_t sign;
} format;

static format format_of(cairn_kind kind) {
    switch (kind) {
    case CAIRN_KIND_F16:
        return (format){10, 15, 0x7c00, 0x8000};
    case CAIRN_KIND_BF16:
        return (format){7, 127, 0x7f80, 0x8000};
    default:
        return (format){23, 127, 0x7f800000, 0x80000000};
    }
}

uint64_t cairn_real_widen(cairn_kind kind, uint64_t bits) {
    if (kind == CAIRN_KIND_F64) {
        return (bits & ~CAIRN_REAL_SIGN) > CAIRN_REAL_INFINITY ? CAIRN_REAL_NAN : bits;
    }
    format from = format_of(kind);
    uint64_t sign = bits & from.sign ? CAIRN_REAL_SIGN : 0;
    uint64_t magnitude = bits & (from.sign - 1);
    if (magnitude >= from.infinity) {
        return magnitude == from.infinity ? sign | CAIRN_REAL_INFINITY : CAIRN_REAL_NAN;
    }
    if (magnitude == 0) {
        return sign;
    }
    /* A subnormal is shifted until its leading one stands for the least normal exponent. */
    uint64_t rebias = (uint64_t)(DOUBLE_BIAS - from.bias);
    for (; magnitude >> from.fraction_bits == 0; rebias--) {
        magnitude <<= 1;
    }
    return sign | ((magnitude << (DOUBLE_FRACTION_BITS - from.fraction_bits)) +
                   (rebias << DOUBLE_FRACTION_BITS));
}

static uint64_t shift_to_nearest_even(uint64_t value, unsigned shift) {
    if (shift >= 64) {
        return 0;
    }
    uint64_t below_half = (UINT64_C(1) << (shift - 1)) - 1;
    return (value + below_half + (value >> shift & 1)) >> shift;
}

uint64_t cairn_real_narrow(cairn_kind kind, uint64_t real) {
    if (kind == CAIRN_KIND_F64) {
        return real;
    }
    format to = format_of(kind);
    uint64_t magnitude = real & ~CAIRN_REAL_SIGN;
    if (magnitude > CAIRN_REAL_INFINITY) {
        return to.infinity | UINT64_C(1) << (to.fraction_bits - 1);
    }
    int exponent = (int)(magnitude >> DOUBLE_FRACTION_BITS) - DOUBLE_BIAS + to.bias;
    unsigned shift = DOUBLE_FRACTION_BITS - to.fraction_bits;
    if (exponent < 1) {
        shift += (unsigned)(1 - exponent);
        exponent = 1;
    }
    /* The leading one, and any carry from rounding, add themselves to the exponent. */
    uint64_t significand = (magnitude & (DOUBLE_LEADING_ONE - 1)) | DOUBLE_LEADING_ONE;
    uint64_t bits =
        ((uint64_t)(exponent - 1) << to.fraction_bits) + shift_to_nearest_even(significand, shift);
    return (real & CAIRN_REAL_SIGN ? to.sign : 0) | (bits < to.infinity ? bits : to.infinity);
}
