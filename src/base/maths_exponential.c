/* The functions that derive from the exponential: logarithms, powers, hyperbolic functions. */
#include "base/maths_wide.h"

static const cairn_wide one = {1, 0};
static const cairn_wide log_of_2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static const cairn_wide log2_of_e = {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
static const cairn_wide log10_of_e = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};

/* e to this power is too large for a double, and its inverse too small. */
#define OUT_OF_RANGE 800.0

/* Above this, e^-x is lost beside e^x. */
#define ONE_SIDED 40.0

enum {
    MAX_MULTIPLIED_POWER = 64
};

/* ---- Exponentials ---- */

/* The f and `exponent` with e^x = (1 + f) * 2^exponent, for |x| <= OUT_OF_RANGE. */
static cairn_wide exponential_parts(cairn_wide x, int32_t *exponent) {
    double doublings = cairn_round(x.high * log2_of_e.high);
    cairn_wide rest =
        cairn_wide_subtract(x, cairn_wide_multiply(log_of_2, cairn_wide_of(doublings)));
    *exponent = (int32_t)doublings;
    return cairn_wide_multiply(rest, cairn_series_exponential(rest));
}

static double beyond_range(double x) {
    if (isnan(x)) {
        return CAIRN_NAN;
    }
    return x > 0 ? CAIRN_INFINITY : 0;
}

/* e^x * 2^doublings */
static double exponential(cairn_wide x, int32_t doublings) {
    int32_t exponent = 0;
    cairn_wide fraction = exponential_parts(x, &exponent);
    return cairn_ldexp(cairn_wide_add(one, fraction).high, exponent + doublings);
}

/* e^x - 1, for x from 0 to 2 * ONE_SIDED. */
static cairn_wide exponential_less_one(double x) {
    int32_t exponent = 0;
    cairn_wide fraction = exponential_parts(cairn_wide_of(x), &exponent);
    double factor = cairn_ldexp(1, exponent);
    return cairn_wide_add(cairn_wide_scale(fraction, factor), cairn_wide_sum(factor, -1));
}

double cairn_exp(double x) {
    return cairn_abs(x) < OUT_OF_RANGE ? exponential(cairn_wide_of(x), 0) : beyond_range(x);
}

double cairn_exp2(double x) {
    if (!(cairn_abs(x) < 2 * OUT_OF_RANGE)) {
        return beyond_range(x);
    }
    double whole = cairn_round(x);
    return exponential(cairn_wide_multiply(cairn_wide_of(x - whole), log_of_2), (int32_t)whole);
}

/* ---- Logarithms ---- */

/* For a finite x above zero. With m near 1, log m = 2 atanh((m - 1) / (m + 1)). */
static cairn_wide logarithm(cairn_wide x) {
    int32_t exponent = 0;
    double significand = cairn_significand(x.high, &exponent);
    if (significand * significand > 2) {
        significand /= 2;
        exponent++;
    }
    cairn_wide excess = cairn_wide_sum(significand - 1, cairn_ldexp(x.low, -exponent));
    cairn_wide ratio = cairn_wide_divide(excess, cairn_wide_add(excess, cairn_wide_of(2)));
    cairn_wide half =
        cairn_wide_multiply(ratio, cairn_series_arc(cairn_wide_multiply(ratio, ratio)));
    return cairn_wide_add(cairn_wide_multiply(log_of_2, cairn_wide_of(exponent)),
                          cairn_wide_scale(half, 2));
}

static double logarithm_times(double x, cairn_wide factor) {
    if (x == 0) {
        return -CAIRN_INFINITY;
    }
    if (!(x > 0)) {
        return CAIRN_NAN;
    }
    return isinf(x) ? x : cairn_wide_multiply(logarithm(cairn_wide_of(x)), factor).high;
}

double cairn_log(double x) {
    return logarithm_times(x, one);
}

double cairn_log2(double x) {
    return logarithm_times(x, log2_of_e);
}

double cairn_log10(double x) {
    return logarithm_times(x, log10_of_e);
}

/* ---- Powers ---- */

static bool is_whole(double x) {
    return cairn_floor(x) == x;
}

/* Products are exact while they fit, so a result halfway between two doubles goes to the even. */
static double multiplied_power(double x, int32_t count) {
    int32_t exponent = 0;
    cairn_wide square = cairn_wide_of(cairn_significand(x, &exponent));
    cairn_wide power = one;
    for (int32_t left = count < 0 ? -count : count; left; left /= 2) {
        if (left % 2) {
            power = cairn_wide_multiply(power, square);
        }
        square = cairn_wide_multiply(square, square);
    }
    return cairn_ldexp((count < 0 ? cairn_wide_divide(one, power) : power).high, exponent * count);
}

/* For an x that is not negative, and a y that is not zero. */
static double unsigned_power(double x, double y) {
    if (x == 1) {
        return 1;
    }
    if (x == 0 || isinf(x) || isinf(y)) {
        return (x > 1) == (y > 0) ? CAIRN_INFINITY : 0;
    }
    if (cairn_abs(y) <= (double)MAX_MULTIPLIED_POWER && is_whole(y)) {
        return multiplied_power(x, (int32_t)y);
    }
    cairn_wide log_of_x = logarithm(cairn_wide_of(x));
    double estimate = log_of_x.high * y;
    return cairn_abs(estimate) < OUT_OF_RANGE
               ? exponential(cairn_wide_multiply(log_of_x, cairn_wide_of(y)), 0)
               : beyond_range(estimate);
}

double cairn_pow(double x, double y) {
    if (y == 0 || x == 1) {
        return 1;
    }
    if (isnan(x) || isnan(y) || (x < 0 && isfinite(x) && !is_whole(y))) {
        return CAIRN_NAN;
    }
    double power = unsigned_power(cairn_abs(x), y);
    bool is_odd = cairn_abs(y) >= 1 && is_whole(y) && !is_whole(y / 2);
    return is_odd ? cairn_with_sign_of(x, power) : power;
}

/* ---- Hyperbolic functions ---- */

static double half_exponential(double x) {
    return x < OUT_OF_RANGE ? exponential(cairn_wide_of(x), -1) : beyond_range(x);
}

double cairn_sinh(double x) {
    double size = cairn_abs(x);
    if (size < CAIRN_NEGLIGIBLE) {
        return x;
    }
    if (!(size < ONE_SIDED)) {
        return cairn_with_sign_of(x, half_exponential(size));
    }
    cairn_wide rise = exponential_less_one(size);
    cairn_wide fall = cairn_wide_divide(rise, cairn_wide_add(rise, one));
    return cairn_with_sign_of(x, cairn_wide_add(rise, fall).high / 2);
}

double cairn_cosh(double x) {
    double size = cairn_abs(x);
    if (!(size < ONE_SIDED)) {
        return half_exponential(size);
    }
    cairn_wide power = cairn_wide_add(exponential_less_one(size), one);
    return cairn_wide_add(power, cairn_wide_divide(one, power)).high / 2;
}

double cairn_tanh(double x) {
    double size = cairn_abs(x);
    if (size < CAIRN_NEGLIGIBLE) {
        return x;
    }
    if (!(size < ONE_SIDED)) {
        return isnan(x) ? CAIRN_NAN : cairn_with_sign_of(x, 1);
    }
    cairn_wide rise = exponential_less_one(2 * size);
    cairn_wide ratio = cairn_wide_divide(rise, cairn_wide_add(rise, cairn_wide_of(2)));
    return cairn_with_sign_of(x, ratio.high);
}

/* log(x + sqrt(x^2 + offset)), for an x that is not negative. */
static double area(double x, double offset) {
    if (!isfinite(x)) {
        return x;
    }
    if (x > 0x1p60) {
        return cairn_wide_add(logarithm(cairn_wide_of(x)), log_of_2).high;
    }
    cairn_wide square = cairn_wide_add(cairn_wide_product(x, x), cairn_wide_of(offset));
    return logarithm(cairn_wide_add(cairn_wide_of(x), cairn_wide_sqrt(square))).high;
}

double cairn_asinh(double x) {
    return cairn_abs(x) < CAIRN_NEGLIGIBLE ? x : cairn_with_sign_of(x, area(cairn_abs(x), 1));
}

double cairn_acosh(double x) {
    return x >= 1 ? area(x, -1) : CAIRN_NAN;
}

double cairn_atanh(double x) {
    double size = cairn_abs(x);
    if (size < CAIRN_NEGLIGIBLE) {
        return x;
    }
    if (!(size < 1)) {
        return size == 1 ? x * CAIRN_INFINITY : CAIRN_NAN;
    }
    return logarithm(cairn_wide_divide(cairn_wide_sum(1, x), cairn_wide_sum(1, -x))).high / 2;
}
