/* Conversion between the float kinds, on their bits, so that no mode of the FPU plays a part. */
#ifndef CAIRN_SCHEMA_REAL_H
#define CAIRN_SCHEMA_REAL_H

#include "cairn/layout.h"

#include <string.h>

/* Fields of a double. */
#define CAIRN_REAL_SIGN (UINT64_C(1) << 63)
#define CAIRN_REAL_INFINITY (UINT64_C(0x7ff) << 52)
#define CAIRN_REAL_NAN (UINT64_C(0xfff) << 51)

static inline uint64_t cairn_real_bits(double value) {
    uint64_t real;
    memcpy(&real, &value, sizeof real);
    return real;
}

static inline double cairn_real_value(uint64_t real) {
    double value;
    memcpy(&value, &real, sizeof value);
    return value;
}

/* The unsigned integer kind that has the size of a float kind. */
static inline cairn_kind cairn_real_storage(cairn_kind kind) {
    if (kind == CAIRN_KIND_F64) {
        return CAIRN_KIND_U64;
    }
    return kind == CAIRN_KIND_F32 ? CAIRN_KIND_U32 : CAIRN_KIND_U16;
}

/* The double that equals a value of a float kind. Every NaN becomes CAIRN_REAL_NAN. */
uint64_t cairn_real_widen(cairn_kind kind, uint64_t bits);

/* The value of a float kind that is nearest to a double, ties to even. */
uint64_t cairn_real_narrow(cairn_kind kind, uint64_t real);

/* For a finite double that is not zero and is below 2^53 in magnitude. */
static inline bool cairn_real_has_no_fraction(uint64_t real) {
    unsigned exponent = (unsigned)(real >> 52 & 0x7ff);
    return real << ((exponent - 1023 + 11) & 63) << 1 == 0 && exponent >= 1023;
}

/* Whether the double is a whole number of magnitude below 2^53, and if so that magnitude. */
static inline bool cairn_real_is_whole(uint64_t real, uint64_t *magnitude) {
    uint64_t exponent = (real >> 52 & 0x7ff) - 1023;
    if (exponent > 52) {
        *magnitude = 0;
        return real << 1 == 0;
    }
    uint64_t significand = real << 11 | CAIRN_REAL_SIGN;
    *magnitude = significand >> (63 - exponent);
    return significand << exponent << 1 == 0;
}

#endif
