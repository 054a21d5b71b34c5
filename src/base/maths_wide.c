/* Arithmetic on sums of two doubles. */
#include "base/maths_wide.h"

#include <stddef.h>

/* 1 / n! */
static const cairn_wide inverse_factorials[] = {
    {0x1p+0, 0},
    {0x1p+0, 0},
    {0x1p-1, 0},
    {0x1.5555555555555p-3, 0x1.5555555555555p-57},
    {0x1.5555555555555p-5, 0x1.5555555555555p-59},
    {0x1.1111111111111p-7, 0x1.1111111111111p-63},
    {0x1.6c16c16c16c17p-10, -0x1.f49f49f49f49fp-65},
    {0x1.a01a01a01a01ap-13, 0x1.a01a01a01a01ap-73},
    {0x1.a01a01a01a01ap-16, 0x1.a01a01a01a01ap-76},
    {0x1.71de3a556c734p-19, -0x1.c154f8ddc6cp-73},
    {0x1.27e4fb7789f5cp-22, 0x1.cbbc05b4fa99ap-76},
    {0x1.ae64567f544e4p-26, -0x1.c062e06d1f209p-80},
    {0x1.1eed8eff8d898p-29, -0x1.2aec959e14c06p-83},
    {0x1.6124613a86d09p-33, 0x1.f28e0cc748ebep-87},
    {0x1.93974a8c07c9dp-37, 0x1.05d6f8a2efd1fp-92},
    {0x1.ae7f3e733b81fp-41, 0x1.1d8656b0ee8cbp-97},
    {0x1.ae7f3e733b81fp-45, 0x1.1d8656b0ee8cbp-101},
    {0x1.952c77030ad4ap-49, 0x1.ac981465ddc6cp-103},
    {0x1.6827863b97d97p-53, 0x1.eec01221a8b0bp-107},
    {0x1.2f49b46814157p-57, 0x1.2650f61dbdcb4p-112},
    {0x1.e542ba4020225p-62, 0x1.ea72b4afe3c2fp-120},
    {0x1.71b8ef6dcf572p-66, -0x1.d043ae40c4647p-120},
    {0x1.0ce396db7f853p-70, -0x1.aebcdbd20331cp-124},
    {0x1.761b41316381ap-75, -0x1.3423c7d91404fp-130},
};

/* 1 / (2n + 1) */
static const cairn_wide inverse_odds[] = {
    {0x1p+0, 0},
    {0x1.5555555555555p-2, 0x1.5555555555555p-56},
    {0x1.999999999999ap-3, -0x1.999999999999ap-57},
    {0x1.2492492492492p-3, 0x1.2492492492492p-57},
    {0x1.c71c71c71c71cp-4, 0x1.c71c71c71c71cp-58},
    {0x1.745d1745d1746p-4, -0x1.745d1745d1746p-59},
    {0x1.3b13b13b13b14p-4, -0x1.3b13b13b13b14p-58},
    {0x1.1111111111111p-4, 0x1.1111111111111p-60},
    {0x1.e1e1e1e1e1e1ep-5, 0x1.e1e1e1e1e1e1ep-61},
    {0x1.af286bca1af28p-5, 0x1.af286bca1af28p-59},
    {0x1.8618618618618p-5, 0x1.8618618618618p-59},
    {0x1.642c8590b2164p-5, 0x1.642c8590b2164p-60},
    {0x1.47ae147ae147bp-5, -0x1.eb851eb851eb8p-61},
    {0x1.2f684bda12f68p-5, 0x1.2f684bda12f68p-59},
    {0x1.1a7b9611a7b96p-5, 0x1.1a7b9611a7b96p-61},
    {0x1.0842108421084p-5, 0x1.0842108421084p-60},
};

/* For a `large` whose exponent is at least that of `small`. */
static cairn_wide ordered_sum(double large, double small) {
    double sum = large + small;
    return (cairn_wide){sum, small - (sum - large)};
}

cairn_wide cairn_wide_sum(double a, double b) {
    double sum = a + b;
    double from_b = sum - a;
    return (cairn_wide){sum, (a - (sum - from_b)) + (b - from_b)};
}

/* Halves of 26 bits, whose products are exact. */
static cairn_wide split(double x) {
    double spread = x * (0x1p27 + 1);
    double high = spread - (spread - x);
    return (cairn_wide){high, x - high};
}

cairn_wide cairn_wide_product(double a, double b) {
    cairn_wide x = split(a);
    cairn_wide y = split(b);
    double product = a * b;
    double rest = ((x.high * y.high) - product) + (x.high * y.low) + (x.low * y.high);
    return (cairn_wide){product, rest + (x.low * y.low)};
}

cairn_wide cairn_wide_add(cairn_wide a, cairn_wide b) {
    cairn_wide sum = cairn_wide_sum(a.high, b.high);
    return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

cairn_wide cairn_wide_subtract(cairn_wide a, cairn_wide b) {
    return cairn_wide_add(a, cairn_wide_negate(b));
}

cairn_wide cairn_wide_multiply(cairn_wide a, cairn_wide b) {
    cairn_wide product = cairn_wide_product(a.high, b.high);
    return ordered_sum(product.high, product.low + ((a.high * b.low) + (a.low * b.high)));
}

cairn_wide cairn_wide_divide(cairn_wide a, cairn_wide b) {
    double guess = a.high / b.high;
    cairn_wide rest = cairn_wide_subtract(a, cairn_wide_multiply(b, cairn_wide_of(guess)));
    return ordered_sum(guess, rest.high / b.high);
}

cairn_wide cairn_wide_sqrt(cairn_wide x) {
    if (x.high == 0) {
        return x;
    }
    double guess = cairn_sqrt(x.high);
    cairn_wide rest = cairn_wide_subtract(x, cairn_wide_product(guess, guess));
    return ordered_sum(guess, rest.high / (2 * guess));
}

/* Horner's rule over every `stride`th coefficient. The terms after the first `wide_count` are below
 * 2^-20 of the sum, so doubles do for them. */
static cairn_wide sum_series(cairn_wide z, const cairn_wide *coefficients, size_t stride,
                             size_t wide_count, size_t count) {
    cairn_wide sum = {0, 0};
    for (; count > wide_count; count--) {
        sum.high = (sum.high * z.high) + coefficients[(count - 1) * stride].high;
    }
    for (; count > 0; count--) {
        sum = cairn_wide_add(cairn_wide_multiply(sum, z), coefficients[(count - 1) * stride]);
    }
    return sum;
}

cairn_wide cairn_series_exponential(cairn_wide z) {
    return sum_series(z, inverse_factorials + 1, 1, 6, 18);
}

cairn_wide cairn_series_cosine(cairn_wide z) {
    return sum_series(z, inverse_factorials, 2, 5, 12);
}

cairn_wide cairn_series_sine(cairn_wide z) {
    return sum_series(z, inverse_factorials + 1, 2, 4, 12);
}

cairn_wide cairn_series_arc(cairn_wide z) {
    return sum_series(z, inverse_odds, 1, 5, 16);
}
