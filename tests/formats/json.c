/* DAG-JSON against CBOR that is written out in hexadecimal, public fixtures and random values. */
#include "support/sweep.h"

#include "base/buffer.h"
#include "cairn/json.h"
#include "cairn/value.h"

#include <json.h>
#include <math.h>
#include <stdlib.h>

/* The CID of the block 8102. */
#define LINK "{\"/\": \"bafyreihdb57fdysx5h35urvxz64ros7zvywshber7id6t6c6fek37jgyfe\"}"

static cairn_buffer from_hex(const char *hex) {
    cairn_buffer bytes = {0};
    for (; *hex; hex += 2) {
        cairn_buffer_append_byte(&bytes, (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16));
    }
    return bytes;
}

static void append_times(cairn_buffer *text, const char *piece, size_t times) {
    for (size_t i = 0; i < times; i++) {
        cairn_buffer_append_text(text, piece);
    }
}

static cairn_buffer to_cbor(cairn_bytes json) {
    cairn_buffer cbor = {0};
    cairn_error error;
    assert_ok(cairn_json_to_cbor(json, &cbor, &error), &error);
    return cbor;
}

static cairn_buffer to_json(cairn_bytes cbor) {
    cairn_buffer json = {0};
    cairn_error error;
    assert_ok(cairn_json_from_cbor(cbor, &json, &error), &error);
    return json;
}

static void assert_reads_as_bytes(cairn_bytes json, const cairn_buffer *expected) {
    cairn_buffer cbor = to_cbor(json);
    assert_int_equal(cbor.size, expected->size);
    assert_memory_equal(cbor.data, expected->data, cbor.size);
    cairn_buffer_free(&cbor);
}

/* Alone, in a small list, which json-c reads, and in one so spread out that it is split. */
static void assert_reads_as(const char *json, const char *hex) {
    cairn_buffer expected = from_hex(hex);
    assert_reads_as_bytes(cairn_text(json), &expected);
    cairn_buffer listed = from_hex("81");
    cairn_buffer_append(&listed, expected.data, expected.size);
    for (size_t gap = 0; gap <= 20000; gap += 20000) {
        cairn_buffer text = {0};
        cairn_buffer_append_text(&text, "[");
        cairn_buffer_append_text(&text, json);
        append_times(&text, " ", gap);
        cairn_buffer_append_text(&text, "]");
        assert_reads_as_bytes(cairn_buffer_bytes(&text), &listed);
        cairn_buffer_free(&text);
    }
    cairn_buffer_free(&listed);
    cairn_buffer_free(&expected);
}

static void assert_round_trip(const cairn_buffer *cbor) {
    cairn_buffer json = to_json(cairn_buffer_bytes(cbor));
    assert_reads_as_bytes(cairn_buffer_bytes(&json), cbor);
    cairn_buffer_free(&json);
}

static void assert_reading_refused(cairn_bytes json, cairn_status status, const char *words,
                                   uint32_t line, uint32_t column) {
    cairn_buffer cbor = from_hex("aa");
    cairn_error error;
    assert_refused(cairn_json_to_cbor(json, &cbor, &error), &error, status, words);
    assert_int_equal(error.line, line);
    assert_int_equal(error.column, column);
    assert_int_equal(cairn_json_to_cbor(json, &cbor, NULL), status);
    assert_int_equal(cbor.size, 1);
    cairn_buffer_free(&cbor);
}

static void scalars_have_one_spelling_both_ways(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"null", "f6"},
        {"true", "f5"},
        {"false", "f4"},
        {"0", "00"},
        {"-1", "20"},
        {"9223372036854775807", "1b7fffffffffffffff"},
        {"18446744073709551615", "1bffffffffffffffff"},
        {"-9223372036854775808", "3b7fffffffffffffff"},
        {"-9223372036854775809", "3b8000000000000000"},
        {"-18446744073709551616", "3bffffffffffffffff"},
        {"0.1", "fb3fb999999999999a"},
        {"5e-324", "fb0000000000000001"},
        {"9007199254740992.0", "fb4340000000000000"},
        {"-100000000000000000000.0", "fbc415af1d78b58c40"},
        {"1e+21", "fb444b1ae4d6e2ef50"},
        {"\"\"", "60"},
        {"\"a\\u0000\\n\\\"\\\\\\u001f/\xc3\xa9\"", "6961000a225c1f2fc3a9"},
        {"{\"/\": {\"bytes\": \"\"}}", "40"},
        {"{\"/\": {\"bytes\": \"+/8\"}}", "42fbff"},
        {"{\"/\": {\"bytes\": \"Zm9vYg\"}}", "44666f6f62"},
        {LINK,
         "d82a58250001711220e30f7e51e257e9f7da46b7cfb9174bf9ae2d238491fa07e9f85e2915bfa4d829"},
        {"[]", "80"},
        {"{}", "a0"}};
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        assert_reads_as(cases[i][0], cases[i][1]);
        cairn_buffer cbor = from_hex(cases[i][1]);
        cairn_buffer json = to_json(cairn_buffer_bytes(&cbor));
        assert_int_equal(json.data[--json.size], '\n');
        assert_string_equal(cairn_buffer_terminate(&json), cases[i][0]);
        cairn_buffer_free(&json);
        cairn_buffer_free(&cbor);
    }
}

static void other_spellings_read_as_the_same_value(void **state) {
    (void)state;
    assert_reads_as("1.0", "01");
    assert_reads_as("1e3", "1903e8");
    assert_reads_as("-2.50E+1", "3818");
    assert_reads_as("0.0e-999", "00");
    assert_reads_as("9007199254740991.0", "1b001fffffffffffff");
    assert_reads_as("\"\\/\\u00E9\"", "632fc3a9");
    assert_reads_as("{\"/\":{\"bytes\":\"Zg==\"}}", "4166");
    assert_reads_as("\r\n{\t\"bb\" :1,\r\"c\":2 , \"a\":3}\r\n", "a361610361630262626201");
    assert_reads_as("{\"/\": true, \"bytes\": \"Zg\"}", "a2612ff5656279746573625a67");
    assert_reads_as("{\"/\": {\"bytes\": 1}}", "a1612fa165627974657301");
}

static void what_json_c_would_change_is_read_exactly(void **state) {
    (void)state;
    assert_reads_as("{\"a\\u0000b\": 1, \"a\": 2}", "a26161026361006201");
    assert_reads_as("\"\\ud83d\\ude00\"", "64f09f9880");
    assert_reads_as("{\"\\ud836\\udc00\": \"\\ud837\\udc00\"}", "a164f09da08064f09db080");
    assert_reads_as("\"\\\\ud83d\\ud83d\\ude00\"", "6a5c7564383364f09f9880");
}

static void every_encoding_reads_the_same(void **state) {
    (void)state;
    static const char *const files[] = {"efbbbf22c3a9f09f988022", "fffe2200e9003dd800de2200",
                                        "feff002200e9d83dde000022", "2200e9003dd800de2200",
                                        "002200e9d83dde000022"};
    cairn_buffer expected = from_hex("66c3a9f09f9880");
    for (size_t i = 0; i < CAIRN_COUNT(files); i++) {
        cairn_buffer file = from_hex(files[i]);
        assert_reads_as_bytes(cairn_buffer_bytes(&file), &expected);
        cairn_buffer_free(&file);
    }
    cairn_buffer_free(&expected);
    assert_reading_refused(cairn_bytes_at("\xff\xfe[\0\x3d\xd8]\0", 8), CAIRN_ERROR_FORMAT,
                           "UTF-16", 1, 2);
    assert_reading_refused(cairn_bytes_at("\xff\xfe[\0]\0\n", 7), CAIRN_ERROR_FORMAT, "UTF-16", 1,
                           3);
}

static void bad_text_is_refused_at_its_line_and_column(void **state) {
    (void)state;
    static const struct {
        const char *json;
        const char *words;
        uint32_t line;
        uint32_t column;
    } cases[] = {{"", "cut short", 1, 1},
                 {"[{\"a\": 1,\r\n \"b\": 2,\r \"\\u0061\": 3}]", "\"a\" is repeated", 3, 2},
                 {"[18446744073709551616]", "more than 64 bits", 1, 2},
                 {"[-18446744073709551617]", "more than 64 bits", 1, 2},
                 {"[-0]", "negative zero", 1, 2},
                 {"[-0.0]", "negative zero", 1, 2},
                 {"[1e999]", "out of the range", 1, 2},
                 {"[1e-999]", "out of the range", 1, 2},
                 {"[NaN]", "'NaN' is not", 1, 2},
                 {"[-Infinity]", "'-Infinity' is not", 1, 2},
                 {"[True]", "'True' is not", 1, 2},
                 {"[01]", "'01' is not", 1, 2},
                 {"[1.]", "'1.' is not", 1, 2},
                 {"[1e]", "'1e' is not", 1, 2},
                 {"[+1]", "'+1' is not", 1, 2},
                 {"\xef\xbb\xbf[\"\xc3\xa9\" /* c */]", "no comments", 1, 6},
                 {"{'a': 1}", "double quotes", 1, 2},
                 {"{1: 1}", "expected a key", 1, 2},
                 {"{\"a\" 1}", "expected ':'", 1, 6},
                 {"[1 2]", "expected ',' or ']'", 1, 4},
                 {"[1}", "expected ',' or ']'", 1, 3},
                 {"[,1]", "expected a value", 1, 2},
                 {"[1,\n]", "trailing commas", 1, 3},
                 {"{}\n{}", "more text follows", 2, 1},
                 {"[\"\\ud800\"]", "lone surrogate", 1, 3},
                 {"[\"\\udc00\\ud800\"]", "lone surrogate", 1, 3},
                 {"[\"\\x41\"]", "invalid escape", 1, 3},
                 {"[\"a\nb\"]", "closing quote", 1, 4},
                 {"[\n\"\xe9\"]", "not valid UTF-8", 2, 2},
                 {"[{\"/\": \"bafy\"}]", "not a CIDv1", 1, 3},
                 {"[{\"/\": \"bafy\", \"a\": 1}]", "another key", 1, 3},
                 {"[{\"/\": {\"bytes\": \"Zg\", \"a\": 1}}]", "another key", 1, 3},
                 {"[{\"/\": {\"bytes\": \"Zh\"}}]", "base64", 1, 3},
                 {"[{\"/\": {\"bytes\": \"Z\"}}]", "base64", 1, 3},
                 {"[{\"/\": {\"bytes\": \"-_8\"}}]", "base64", 1, 3}};
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        assert_reading_refused(cairn_text(cases[i].json), CAIRN_ERROR_FORMAT, cases[i].words,
                               cases[i].line, cases[i].column);
    }
    assert_reading_refused(cairn_bytes_at("[12]\0", 5), CAIRN_ERROR_FORMAT, "control", 1, 5);
}

static const char sample[] = "{\n"
                             "  \"id\": {\"/\": {\"bytes\": \"Zm9v\"}},\n"
                             "  \"off\": [],\n"
                             "  \"pair\": [" LINK ", " LINK "],\n"
                             "  \"tags\": [\n"
                             "    " LINK ",\n"
                             "    " LINK ",\n"
                             "    " LINK "\n"
                             "  ],\n"
                             "  \"color\": [0.5, 1, -2, true],\n"
                             "  \"values\": [\n"
                             "    {\n"
                             "      \"x\": \"\xc3\xa9\\n\",\n"
                             "      \"y\": null\n"
                             "    },\n"
                             "    {}\n"
                             "  ]\n"
                             "}\n";

static void members_get_a_line_each_and_short_lists_share_one(void **state) {
    (void)state;
    cairn_buffer cbor = to_cbor(cairn_text(sample));
    cairn_buffer json = to_json(cairn_buffer_bytes(&cbor));
    assert_string_equal(cairn_buffer_terminate(&json), sample);
    cairn_buffer_free(&json);
    cairn_buffer_free(&cbor);
}

static void text_that_is_cut_anywhere_is_refused(void **state) {
    (void)state;
    for (size_t size = 1; size < strlen(sample) - 1; size++) {
        /* An exact copy lets a sanitizer see a read past the end. */
        char *cut = malloc(size);
        assert_non_null(cut);
        memcpy(cut, sample, size);
        cairn_buffer cbor = {0};
        cairn_error error;
        assert_refused(cairn_json_to_cbor(cairn_bytes_at(cut, size), &cbor, &error), &error,
                       CAIRN_ERROR_FORMAT, "cut short");
        cairn_buffer_free(&cbor);
        free(cut);
    }
}

static void what_would_read_back_as_something_else_is_not_written(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"a1616181a1612f6178", "mistaken for a link"},
                                           {"a2612f6178616101", "mistaken for a link"},
                                           {"a1612fa16562797465736178", "mistaken for bytes"},
                                           {"81fb3ff0000000000000", "as an integer"},
                                           {"8201", "truncated"}};
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        cairn_buffer cbor = from_hex(cases[i][0]);
        cairn_buffer json = {0};
        cairn_error error;
        assert_refused(cairn_json_from_cbor(cairn_buffer_bytes(&cbor), &json, &error), &error,
                       CAIRN_ERROR_FORMAT, cases[i][1]);
        assert_int_equal(json.size, 0);
        cairn_buffer_free(&json);
        cairn_buffer_free(&cbor);
    }
}

static cairn_buffer nest(const char *core, size_t depth) {
    cairn_buffer json = {0};
    append_times(&json, "[", depth);
    cairn_buffer_append_text(&json, core);
    append_times(&json, "]", depth);
    return json;
}

static void depth_has_the_limit_of_dag_cbor(void **state) {
    (void)state;
    cairn_buffer json = nest("{\"/\": {\"bytes\": \"Zg\"}}", CAIRN_MAX_VALUE_DEPTH);
    cairn_buffer cbor = to_cbor(cairn_buffer_bytes(&json));
    assert_int_equal(cbor.size, CAIRN_MAX_VALUE_DEPTH + 2);
    assert_round_trip(&cbor);
    cairn_buffer_free(&json);

    json = nest("{\"a\": 1}", CAIRN_MAX_VALUE_DEPTH);
    assert_int_equal(cairn_json_to_cbor(cairn_buffer_bytes(&json), &cbor, NULL), CAIRN_ERROR_LIMIT);
    cairn_buffer_free(&json);
    cairn_buffer_free(&cbor);

    json = nest("", 100000);
    assert_reading_refused(cairn_buffer_bytes(&json), CAIRN_ERROR_LIMIT, "128 deep", 1, 129);
    cairn_buffer_free(&json);
}

static bool has_foreign_link(cairn_bytes rest) {
    cairn_item item = {.kind = CAIRN_ITEM_NULL};
    while (rest.size && item.kind != CAIRN_ITEM_FOREIGN_LINK) {
        assert_int_equal(cairn_item_read(&rest, &item, NULL), CAIRN_OK);
    }
    return item.kind == CAIRN_ITEM_FOREIGN_LINK;
}

static void public_fixtures_survive_a_round_trip(void **state) {
    (void)state;
    char *text = read_test_data("dag-cbor/codec-fixtures.json", NULL);
    json_object *fixtures = json_tokener_parse(text);
    size_t survivors = 0;
    for (size_t i = 0; i < json_object_array_length(fixtures); i++) {
        json_object *hex = json_object_object_get(json_object_array_get_idx(fixtures, i), "hex");
        cairn_buffer cbor = from_hex(json_object_get_string(hex));
        cairn_buffer json = {0};
        cairn_error error;
        if (has_foreign_link(cairn_buffer_bytes(&cbor))) {
            assert_refused(cairn_json_from_cbor(cairn_buffer_bytes(&cbor), &json, &error), &error,
                           CAIRN_ERROR_FORMAT, "not a CIDv1");
        } else {
            assert_round_trip(&cbor);
            survivors++;
        }
        cairn_buffer_free(&json);
        cairn_buffer_free(&cbor);
    }
    assert_true(survivors > json_object_array_length(fixtures) / 2);
    json_object_put(fixtures);
    free(text);
}

static void append_item(cairn_buffer *cbor, cairn_item item) {
    assert_int_equal(cairn_item_write(cbor, &item, NULL), CAIRN_OK);
}

static cairn_item random_scalar(uint64_t *seed, uint64_t *bits) {
    static const char *const texts[] = {"", "a\"\\", "\t\x7f", "\xf0\x9d\xa0\x80", "[{:,", "/"};
    *bits = random_next(seed);
    double real;
    memcpy(&real, bits, sizeof real);
    cairn_item item = {.kind = (cairn_item_kind)random_below(seed, CAIRN_ITEM_LIST)};
    if (item.kind == CAIRN_ITEM_BOOL) {
        item.as.boolean = *bits & 1;
    } else if (item.kind == CAIRN_ITEM_FLOAT) {
        item.as.real = isfinite(real) && (fabs(real) >= 0x1p53 || real != floor(real)) ? real : 0.5;
    } else if (item.kind == CAIRN_ITEM_TEXT) {
        item.as.bytes = cairn_text(texts[random_below(seed, CAIRN_COUNT(texts))]);
    } else if (item.kind == CAIRN_ITEM_BYTES) {
        item.as.bytes = cairn_bytes_at(bits, random_below(seed, sizeof *bits + 1));
    } else if (item.kind == CAIRN_ITEM_LINK) {
        item.as.link = cairn_cid_of(CAIRN_CODEC_RAW, cairn_bytes_at(bits, sizeof *bits));
    } else {
        item.as.integer = *bits >> random_below(seed, 64);
    }
    return item;
}

static void append_random_value(cairn_buffer *cbor, uint64_t *seed, unsigned depth) {
    static const char *const keys[] = {"", "b", "aa", "\xc3\xa9", "bytes", "\"quoted\""};
    if (!depth || random_below(seed, 4) == 0) {
        uint64_t bits;
        append_item(cbor, random_scalar(seed, &bits));
        return;
    }
    bool is_map = random_below(seed, 2);
    size_t count = random_below(seed, CAIRN_COUNT(keys) + 1);
    append_item(cbor,
                (cairn_item){.kind = is_map ? CAIRN_ITEM_MAP : CAIRN_ITEM_LIST, .as.count = count});
    for (size_t i = 0; i < count; i++) {
        if (is_map) {
            append_item(cbor,
                        (cairn_item){.kind = CAIRN_ITEM_TEXT, .as.bytes = cairn_text(keys[i])});
        }
        append_random_value(cbor, seed, depth - 1);
    }
}

static void random_values_survive_a_round_trip(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (unsigned i = 0; i < 200; i++) {
        cairn_buffer cbor = {0};
        append_random_value(&cbor, &seed, i % 8);
        assert_round_trip(&cbor);
        cairn_buffer_free(&cbor);
    }
}

static void altered_text_is_refused_or_is_json(void **state) {
    (void)state;
    static const char replacements[] = "{}[]:,\"\\/ 0-e.u\xff";
    uint64_t seed = 2;
    size_t accepted = 0;
    for (unsigned i = 0; i < 3000; i++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof text);
        text[random_below(&seed, strlen(sample))] =
            replacements[random_below(&seed, strlen(replacements))];
        cairn_buffer cbor = {0};
        cairn_error error;
        if (cairn_json_to_cbor(cairn_text(text), &cbor, &error) == CAIRN_OK) {
            json_object *whole = json_tokener_parse(text);
            assert_non_null(whole);
            json_object_put(whole);
            assert_round_trip(&cbor);
            accepted++;
        } else {
            assert_int_not_equal(error.line, 0);
        }
        cairn_buffer_free(&cbor);
    }
    assert_in_range(accepted, 1, 1500);
}

typedef cairn_status conversion(cairn_bytes input, cairn_buffer *output, cairn_error *error);

static void sweep_allocations(conversion *convert, cairn_bytes input) {
    cairn_buffer expected = {0};
    assert_int_equal(convert(input, &expected, NULL), CAIRN_OK);
    test_heap heap = {0};
    for (sweep turns = SWEEP_OF(&heap, .is_strict = true); !turns.is_over;) {
        cairn_buffer output = {.allocator = test_heap_allocator(&heap)};
        bool passed = sweep_try(&turns, convert(input, &output, NULL), NULL);
        assert_int_equal(output.size, passed ? expected.size : 0);
        cairn_buffer_free(&output);
        assert_int_equal(heap.live, 0);
    }
    cairn_buffer_free(&expected);
}

static void failed_allocation_is_reported_and_leaks_nothing(void **state) {
    (void)state;
    cairn_buffer cbor = to_cbor(cairn_text(sample));
    sweep_allocations(cairn_json_from_cbor, cairn_buffer_bytes(&cbor));
    sweep_allocations(cairn_json_to_cbor, cairn_text(sample));
    sweep_allocations(cairn_json_to_cbor, cairn_text("{\"b\": \"\\ud83d\\ude00\", \"a\": 1}"));
    sweep_allocations(cairn_json_to_cbor, cairn_bytes_at("[\0]\0", 4));
    cairn_buffer_free(&cbor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_have_one_spelling_both_ways),
        cmocka_unit_test(other_spellings_read_as_the_same_value),
        cmocka_unit_test(what_json_c_would_change_is_read_exactly),
        cmocka_unit_test(every_encoding_reads_the_same),
        cmocka_unit_test(bad_text_is_refused_at_its_line_and_column),
        cmocka_unit_test(members_get_a_line_each_and_short_lists_share_one),
        cmocka_unit_test(text_that_is_cut_anywhere_is_refused),
        cmocka_unit_test(what_would_read_back_as_something_else_is_not_written),
        cmocka_unit_test(depth_has_the_limit_of_dag_cbor),
        cmocka_unit_test(public_fixtures_survive_a_round_trip),
        cmocka_unit_test(random_values_survive_a_round_trip),
        cmocka_unit_test(altered_text_is_refused_or_is_json),
        cmocka_unit_test(failed_allocation_is_reported_and_leaks_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
