/* Number text, against the C library's exact strtod and printf. */
#include "support/support.h"

#include "base/bytes.h"
#include "base/compiler.h"
#include "base/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 20000

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double random_double(uint64_t *seed) {
    double value;
    do {
        uint64_t bits = random_next(seed);
        memcpy(&value, &bits, sizeof value);
    } while (!isfinite(value));
    return value;
}

static float float_from(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void check_parse(const char *text) {
    double got = NAN;
    size_t used = cairn_double_parse(cairn_text(text), &got);
    if (used != strlen(text) || bits_of(got) != bits_of(strtod(text, NULL))) {
        fail_msg("%s read as %a from %zu bytes", text, got, used);
    }
}

static int significant_digits(const char *text) {
    int count = 0;
    int through_last_nonzero = 0;
    for (; *text && *text != 'e'; text++) {
        bool nonzero = *text >= '1' && *text <= '9';
        count += nonzero || (*text == '0' && count);
        through_last_nonzero = nonzero ? count : through_last_nonzero;
    }
    return through_last_nonzero;
}

static bool reads_back(const char *text, double value, bool is_float) {
    double read = strtod(text, NULL);
    return is_float ? strtof(text, NULL) == (float)value && (float)read == (float)value
                    : read == value;
}

/* The text reads back, one digit fewer does not, and it is printf's rounding if that reads back. */
static void check_format(double value, bool is_float) {
    char text[CAIRN_NUMBER_TEXT_SIZE];
    size_t size =
        is_float ? cairn_float_format((float)value, text) : cairn_double_format(value, text);
    assert_int_equal(size, strlen(text));
    check_parse(text);

    int digits = significant_digits(text);
    char shorter[400];
    char rounded[400];
    snprintf(shorter, sizeof shorter, "%.*e", digits > 1 ? digits - 2 : 0, value);
    snprintf(rounded, sizeof rounded, "%.*e", digits > 0 ? digits - 1 : 0, value);
    if (!reads_back(text, value, is_float) ||
        (digits > 1 && reads_back(shorter, value, is_float)) ||
        (reads_back(rounded, value, is_float) && strtold(rounded, NULL) != strtold(text, NULL))) {
        fail_msg("%a written as %s", value, text);
    }
}

static void check_integer(uint64_t value) {
    char got[CAIRN_NUMBER_TEXT_SIZE];
    char want[CAIRN_NUMBER_TEXT_SIZE];
    int size = snprintf(want, sizeof want, "%" PRIu64, value);
    assert_int_equal(cairn_unsigned_format(value, got), size);
    assert_string_equal(got, want);
    size = snprintf(want, sizeof want, "%" PRId64, (int64_t)value);
    assert_int_equal(cairn_signed_format((int64_t)value, got), size);
    assert_string_equal(got, want);
}

static void integers_are_written_as_printf_does(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int shift = 0; shift < 64; shift++) {
        check_integer((uint64_t)1 << shift);
        check_integer(UINT64_MAX >> shift);
        check_integer(random_next(&seed) >> shift);
    }
    check_integer(0);
}

static void doubles_are_laid_out_as_in_javascript(void **state) {
    (void)state;
    const struct {
        double value;
        const char *text;
    } cases[] = {
        {0.0, "0"},
        {-0.0, "-0"},
        {-1, "-1"},
        {0.1, "0.1"},
        {123.456, "123.456"},
        {0.30000000000000004, "0.30000000000000004"},
        {1e20, "100000000000000000000"},
        {1e21, "1e+21"},
        {1e23, "1e+23"},
        {-1.2345678901234567e-6, "-0.0000012345678901234567"},
        {1.5e-7, "1.5e-7"},
        {9007199254740992.0, "9007199254740992"},
        {0x1p-1074, "5e-324"},
        {0x1p-1073, "1e-323"},
        {0x1p-44, "5.684341886080802e-14"},
        {DBL_MIN, "2.2250738585072014e-308"},
        {DBL_MAX, "1.7976931348623157e+308"},
        {INFINITY, "Infinity"},
        {-INFINITY, "-Infinity"},
        {NAN, "NaN"},
        {-NAN, "NaN"},
    };
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        char text[CAIRN_NUMBER_TEXT_SIZE];
        assert_int_equal(cairn_double_format(cases[i].value, text), strlen(cases[i].text));
        assert_string_equal(text, cases[i].text);
    }
}

static void doubles_get_the_fewest_and_nearest_digits(void **state) {
    (void)state;
    for (int exponent = -1074; exponent < 1024; exponent++) {
        double power = ldexp(1, exponent);
        check_format(nextafter(power, 0), false);
        check_format(power, false);
        check_format(nextafter(power, INFINITY), false);
    }
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        check_format(random_double(&seed), false);
        check_format((double)random_below(&seed, 100000000) / 1000, false);
    }
}

static void floats_get_the_fewest_and_nearest_digits(void **state) {
    (void)state;
    const uint32_t infinity = 0x7f800000;
    for (uint32_t power = 0; power < infinity; power += 1U << 23) {
        check_format(float_from(power), true);
        check_format(float_from(power + 1), true);
        check_format(-float_from(power + (1U << 23) - 1), true);
    }
    uint64_t seed = 3;
    for (int round = 0; round < ROUNDS; round++) {
        check_format(float_from((uint32_t)random_below(&seed, infinity)), true);
    }
}

/* strtof reads 7.038531e-26 as this float, but strtod and a cast give its neighbour. */
static void a_float_survives_being_read_as_a_double(void **state) {
    (void)state;
    char text[CAIRN_NUMBER_TEXT_SIZE];
    cairn_float_format(float_from(0x15ae43fd), text);
    assert_string_equal(text, "7.0385307e-26");
}

static void hard_cases_read_as_strtod_does(void **state) {
    (void)state;
    const char *cases[] = {
        "-0",
        "0e999999999999999999999999",
        "1e999999999999999999999999",
        "-1e-999999999999999999999999",
        "000.00100E+3",
        "1e22",
        "1e23",
        "9007199254740993",
        "9007199254740993.00000000000000000000000000001",
        "18446744073709551616",
        "2.2250738585072011e-308",
        "2.2250738585072012e-308",
        "2.4703282292062327e-324",
        "2.4703282292062328e-324",
        "1.7976931348623158e308",
        "1.7976931348623159e308",
    };
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        check_parse(cases[i]);
    }
}

static void random_digits_read_as_strtod_does(void **state) {
    (void)state;
    uint64_t seed = 4;
    for (int round = 0; round < ROUNDS; round++) {
        char text[1024];
        size_t size = 3 + random_below(&seed, round % 20 ? 22 : 900);
        for (size_t at = 0; at < size; at++) {
            text[at] = (char)('0' + random_below(&seed, 10));
        }
        size_t point = 1 + random_below(&seed, size - 2);
        text[point] = '.';
        int reach = round % 2 ? 25 : 345;
        int exponent = (int)random_below(&seed, 2 * (size_t)reach) - reach - (int)point;
        snprintf(text + size, sizeof text - size, "e%d", exponent);
        check_parse(text);
    }
}

static void midpoints_round_to_even_unless_a_far_digit_decides(void **state) {
    (void)state;
    if (LDBL_MANT_DIG <= DBL_MANT_DIG) {
        print_message("skipped: a long double cannot hold the midpoint of two doubles here\n");
        skip();
    }
    uint64_t seed = 5;
    for (int round = 0; round < ROUNDS / 20; round++) {
        double value = round % 4 ? random_double(&seed) : ldexp(round, -1074);
        long double midpoint = ((long double)value + nextafter(value, INFINITY)) / 2;
        char text[1024];
        snprintf(text, sizeof text, "%.900Le", midpoint);
        check_parse(text);
        strchr(text, 'e')[-1] = '1';
        check_parse(text);
        snprintf(text, sizeof text, "%.900Le", nextafterl(midpoint, 0));
        check_parse(text);
    }
}

static void an_exponent_offsets_any_number_of_zeros(void **state) {
    (void)state;
    static char text[100032];
    snprintf(text, sizeof text, "0.%0100000de100000", 7);
    check_parse(text);
    snprintf(text, sizeof text, "7%0100000de-100000", 0);
    check_parse(text);
}

static void reading_stops_where_the_number_ends(void **state) {
    (void)state;
    const struct {
        const char *text;
        size_t used;
    } cases[] = {
        {"", 0},   {"-", 0},    {"+1", 0}, {".5", 0},  {" 1", 0},   {"NaN", 0},
        {"1.", 1}, {"1..5", 1}, {"1e", 1}, {"1e+", 1}, {"0x10", 1}, {"-1.5e3.2", 6},
    };
    double value = 0;
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        assert_int_equal(cairn_double_parse(cairn_text(cases[i].text), &value), cases[i].used);
    }
    assert_int_equal(cairn_double_parse(cairn_bytes_at("1234", 2), &value), 2);
    assert_true(value == 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_written_as_printf_does),
        cmocka_unit_test(doubles_are_laid_out_as_in_javascript),
        cmocka_unit_test(doubles_get_the_fewest_and_nearest_digits),
        cmocka_unit_test(floats_get_the_fewest_and_nearest_digits),
        cmocka_unit_test(a_float_survives_being_read_as_a_double),
        cmocka_unit_test(hard_cases_read_as_strtod_does),
        cmocka_unit_test(random_digits_read_as_strtod_does),
        cmocka_unit_test(midpoints_round_to_even_unless_a_far_digit_decides),
        cmocka_unit_test(an_exponent_offsets_any_number_of_zeros),
        cmocka_unit_test(reading_stops_where_the_number_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
