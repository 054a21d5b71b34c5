/* Arithmetic on sums of two doubles, which carry about 104 bits (Dekker, 1971).
 *
 * It relies on each operation being rounded to a double: no fused multiply-add, no x87. Operands
 * stay well inside the range of doubles, since a product splits them. */
#ifndef CAIRN_BASE_MATHS_WIDE_H
#define CAIRN_BASE_MATHS_WIDE_H

#include <math.h>
#include <stdbool.h>

#include "base/maths.h"

#define CAIRN_NAN ((double)NAN)
#define CAIRN_INFINITY ((double)INFINITY)

/* Below this, an odd function with slope 1 at zero rounds to its argument. */
#define CAIRN_NEGLIGIBLE 0x1p-28

/* `high` is the sum, rounded. */
typedef struct cairn_wide {
    double high;
    double low;
} cairn_wide;

/* ---- Doubles ---- */

bool cairn_is_negative(double x); /* -0 is. */
double cairn_with_sign_of(double sign, double x);

/* For a finite x above zero: the m in [1, 2) with x = m * 2^exponent. */
double cairn_significand(double x, int32_t *exponent);

/* ---- Arithmetic ---- */

static inline cairn_wide cairn_wide_of(double x) {
    return (cairn_wide){x, 0};
}

static inline cairn_wide cairn_wide_negate(cairn_wide x) {
    return (cairn_wide){-x.high, -x.low};
}

/* `factor` is a power of two. */
static inline cairn_wide cairn_wide_scale(cairn_wide x, double factor) {
    return (cairn_wide){x.high * factor, x.low * factor};
}

cairn_wide cairn_wide_sum(double a, double b);     /* Exact. */
cairn_wide cairn_wide_product(double a, double b); /* Exact. */
cairn_wide cairn_wide_add(cairn_wide a, cairn_wide b);
cairn_wide cairn_wide_subtract(cairn_wide a, cairn_wide b);
cairn_wide cairn_wide_multiply(cairn_wide a, cairn_wide b);
cairn_wide cairn_wide_divide(cairn_wide a, cairn_wide b);
cairn_wide cairn_wide_sqrt(cairn_wide x);

/* ---- Power series ---- */

/* The sum of z^k / (k + 1)!, for |z| < 0.35. */
cairn_wide cairn_series_exponential(cairn_wide z);

/* The sums of z^k / (2k)! and of z^k / (2k + 1)!, for |z| < 0.62. */
cairn_wide cairn_series_cosine(cairn_wide z);
cairn_wide cairn_series_sine(cairn_wide z);

/* The sum of z^k / (2k + 1), for |z| < 0.03. */
cairn_wide cairn_series_arc(cairn_wide z);

#endif
