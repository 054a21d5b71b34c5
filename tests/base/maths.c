/* The elementary functions, against the C library's in extended precision. */
#include "support/support.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/compiler.h"
#include "base/maths.h"

enum {
    SAMPLES = 20000
};

static const struct unary {
    const char *name;
    double (*own)(double);
    long double (*reference)(long double);
} unaries[] = {
    {"abs", cairn_abs, fabsl},      {"floor", cairn_floor, floorl}, {"ceil", cairn_ceil, ceill},
    {"round", cairn_round, roundl}, {"sqrt", cairn_sqrt, sqrtl},    {"exp", cairn_exp, expl},
    {"exp2", cairn_exp2, exp2l},    {"log", cairn_log, logl},       {"log2", cairn_log2, log2l},
    {"log10", cairn_log10, log10l}, {"sinh", cairn_sinh, sinhl},    {"cosh", cairn_cosh, coshl},
    {"tanh", cairn_tanh, tanhl},    {"asinh", cairn_asinh, asinhl}, {"acosh", cairn_acosh, acoshl},
    {"atanh", cairn_atanh, atanhl}, {"sin", cairn_sin, sinl},       {"cos", cairn_cos, cosl},
    {"tan", cairn_tan, tanl},       {"asin", cairn_asin, asinl},    {"acos", cairn_acos, acosl},
    {"atan", cairn_atan, atanl},
};

static const double edges[] = {0,          0x1p-1074,
                               DBL_MIN,    1e-300,
                               0x1p-28,    0.49999999999999994,
                               0.5,        1 - 0x1p-53,
                               1,          1 + 0x1p-52,
                               1.5,        1.5707963267948966,
                               2,          2.5,
                               3,          3.141592653589793,
                               40,         65,
                               709.78,     710.4,
                               745.1,      1023.5,
                               1024,       1074,
                               1075,       0x1p52 - 0.5,
                               0x1p53 - 1, 0x1p53,
                               1e22,       0x1.6ac5b262ca1ffp+849,
                               DBL_MAX,    (double)INFINITY,
                               (double)NAN};

static double edge(size_t number) {
    return number % 2 ? -edges[number / 2] : edges[number / 2];
}

static uint64_t bits_of(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* Any bits at all, a value near 1 or -1, or one of everyday size. */
static double sample(uint64_t *seed) {
    uint64_t bits = random_next(seed);
    double fraction = ((double)(bits >> 11) * 0x1p-52) - 1;
    double any;
    memcpy(&any, &bits, sizeof any);
    switch (random_below(seed, 5)) {
    case 0:
        return any;
    case 1:
        return (bits % 2 ? 1 : -1) + ldexp(fraction, -(int)random_below(seed, 52));
    case 2:
        return ldexp(fraction, -(int)random_below(seed, 32));
    default:
        return ldexp(fraction, (int)random_below(seed, 11));
    }
}

/* The reference's own error, and the second rounding of a subnormal, are allowed for. */
static void check(const char *name, double x, double y, double got, long double exact) {
    double nearest = (double)exact;
    if (bits_of(got) == (isnan(nearest) ? UINT64_C(0x7FF8) << 48 : bits_of(nearest))) {
        return;
    }
    long double unit = fabsl((long double)got - nearest);
    long double allowed = LDBL_MANT_DIG > DBL_MANT_DIG ? 0.503L : 2;
    if (got == nearest || got != nextafter(nearest, got) ||
        !(fabsl(got - exact) <= unit * (fabs(nearest) < DBL_MIN ? 1 : allowed))) {
        fail_msg("%s(%a, %a) is %a, not %La", name, x, y, got, exact);
    }
}

static void check_all(double x, double y) {
    for (size_t i = 0; i < CAIRN_COUNT(unaries); i++) {
        check(unaries[i].name, x, 0, unaries[i].own(x), unaries[i].reference(x));
    }
    check("pow", x, y, cairn_pow(x, y), powl(x, y));
    check("atan2", x, y, cairn_atan2(x, y), atan2l(x, y));
}

static void special_cases_are_those_of_c(void **state) {
    (void)state;
    for (size_t i = 0; i < 2 * CAIRN_COUNT(edges); i++) {
        for (size_t j = 0; j < 2 * CAIRN_COUNT(edges); j++) {
            check_all(edge(i), edge(j));
        }
    }
}

static void results_are_the_nearest_double(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < SAMPLES; i++) {
        double x = sample(&seed);
        double y = sample(&seed);
        check_all(x, i % 4 ? y : round(y));
        int32_t exponent = (int32_t)random_below(&seed, 4400) - 2200;
        double scaled = ldexp(x, exponent);
        assert_true(isnan(x) || bits_of(cairn_ldexp(x, exponent)) == bits_of(scaled));
    }
}

static void exact_cases_are_exact(void **state) {
    (void)state;
    for (int32_t n = -1074; n <= 1023; n++) {
        double power = ldexp(1, n);
        assert_true(cairn_exp2(n) == power && cairn_pow(2, n) == power && cairn_log2(power) == n);
    }
    double power = 1;
    for (int32_t n = 0; n <= 22; n++) {
        assert_true(cairn_pow(10, n) == power && cairn_log10(power) == n);
        assert_true(cairn_pow(10, -n) == 1 / power);
        power *= 10;
    }
    assert_true(cairn_pow(10, 23) == 1e23);
    for (int32_t n = 1; n < 1000; n++) {
        assert_true(cairn_pow(n * n, 0.5) == n && cairn_pow(n * n, 1.5) == n * n * n);
    }
    assert_true(cairn_ldexp(1, INT32_MIN) == 0 && isinf(cairn_ldexp(2, INT32_MAX)));
}

/* Roots depend on these bits, so they may never change. */
static void the_bits_are_the_same_on_every_target(void **state) {
    (void)state;
    uint64_t seed = 2;
    uint64_t hash = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        double x = sample(&seed);
        double y = sample(&seed);
        for (size_t j = 0; j < CAIRN_COUNT(unaries); j++) {
            hash = random_next(&hash) ^ bits_of(unaries[j].own(x));
        }
        hash = random_next(&hash) ^ bits_of(cairn_pow(x, y));
        hash = random_next(&hash) ^ bits_of(cairn_atan2(x, y));
    }
    assert_int_equal(hash, UINT64_C(0xA82D4B6A0F3B1BD3));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(special_cases_are_those_of_c),
        cmocka_unit_test(results_are_the_nearest_double),
        cmocka_unit_test(exact_cases_are_exact),
        cmocka_unit_test(the_bits_are_the_same_on_every_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
