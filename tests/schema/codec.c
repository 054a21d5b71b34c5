/* The bytes of each kind of value, against encodings written out from docs/format.md. */
#include "fixture.h"

#include "schema/real.h"

#include <math.h>
#include <stdlib.h>

#define VECTOR(type, ...)                                                                          \
    (&(cairn_vector){(type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type), 0})

static void writes(const cairn_layout *layout, const void *value, const char *notation) {
    fixture f;
    fixture_open(&f, layout);
    cairn_bytes expected = fixture_bytes(&f, notation);
    assert_ok(fixture_encode(&f, value), &f.error);
    assert_same_bytes(cairn_buffer_bytes(&f.out), expected);
    fixture_round_trip(&f, expected);
    for (size_t size = 0; size < expected.size; size++) {
        assert_int_not_equal(fixture_check(&f, cairn_bytes_at(expected.data, size)), CAIRN_OK);
    }
    fixture_close(&f);
}

static void refuses(const cairn_layout *layout, const char *notation, const char *words) {
    fixture f;
    fixture_open(&f, layout);
    cairn_status status = fixture_check(&f, fixture_bytes(&f, notation));
    assert_int_not_equal(status, CAIRN_OK);
    assert_refused(status, &f.error, status, words);
    fixture_close(&f);
}

static void cannot_write(const cairn_layout *layout, const void *value, const char *words) {
    fixture f;
    fixture_open(&f, LAYOUT(STRUCT, MEMBERS(MEMBER("m", layout))));
    cairn_status status = fixture_encode(&f, value);
    assert_int_not_equal(status, CAIRN_OK);
    assert_refused(status, &f.error, status, words);
    assert_int_equal(f.error.member[0], 'm');
    assert_int_equal(f.out.size, 0);
    fixture_close(&f);
}

static void integers_take_their_shortest_form(void **state) {
    (void)state;
    writes(OF(BOOL), &(uint8_t){0}, "f4");
    writes(OF(BOOL), &(uint8_t){2}, "f5");
    writes(OF(CHAR), &(uint8_t){0xff}, "20");
    writes(OF(BYTE), &(uint8_t){0xff}, "18ff");
    writes(OF(U8), &(uint8_t){23}, "17");
    writes(OF(U8), &(uint8_t){24}, "1818");
    writes(OF(U16), &(uint16_t){256}, "190100");
    writes(OF(U32), &(uint32_t){65536}, "1a00010000");
    writes(OF(U64), &(uint64_t){UINT64_MAX}, "1bffffffffffffffff");
    writes(OF(UPTR), &(uintptr_t){1000}, "1903e8");
    writes(OF(I8), &(int8_t){-128}, "387f");
    writes(OF(I16), &(int16_t){-24}, "37");
    writes(OF(I32), &(int32_t){INT32_MIN}, "3a7fffffff");
    writes(OF(I64), &(int64_t){INT64_MIN}, "3b7fffffffffffffff");
    writes(OF(IPTR), &(intptr_t){-25}, "3818");
    refuses(OF(BOOL), "01", "expected a boolean");
    refuses(OF(U8), "190100", "256 is out of range for u8");
    refuses(OF(U64), "20", "-1 is out of range for u64");
    refuses(OF(CHAR), "1880", "128 is out of range for char");
    refuses(OF(I64), "3bffffffffffffffff", "-18446744073709551616 is out of range");
    refuses(OF(I32), "1817", "shortest");
    refuses(OF(I32), "1900ff", "shortest");
    refuses(OF(I32), "fb3ff8000000000000", "expected an integer, found a float");
}

static void floats_are_integers_doubles_or_names(void **state) {
    (void)state;
    writes(OF(F32), &(float){0}, "00");
    writes(OF(F32), &(float){-3}, "22");
    writes(OF(F32), &(float){1.5F}, "fb3ff8000000000000");
    writes(OF(F32), &(float){0.1F}, "fb3fb99999a0000000");
    writes(OF(F32), &(float){0x1p-149F}, "fb36a0000000000000");
    writes(OF(F32), &(float){0x1p52F}, "1b0010000000000000");
    writes(OF(F32), &(float){0x1p53F}, "fb4340000000000000");
    writes(OF(F32), &(float){-0.0F}, "'-0'");
    writes(OF(F32), &(float){-INFINITY}, "'-Infinity'");
    writes(OF(F32), &(uint32_t){0xff800001}, "'NaN'");
    writes(OF(F64), &(double){0.1}, "fb3fb999999999999a");
    writes(OF(F64), &(double){1 - 0x1p53}, "3b001ffffffffffffe");
    writes(OF(F64), &(double){-0x1p53}, "fbc340000000000000");
    writes(OF(F64), &(double){INFINITY}, "'Infinity'");
    writes(OF(F64), &(uint64_t){UINT64_MAX}, "'NaN'");
    writes(OF(F16), &(uint16_t){0x7bff}, "19ffe0");
    writes(OF(BF16), &(uint16_t){0x3fc0}, "fb3ff8000000000000");
    refuses(OF(F32), "fb3ff0000000000000", "1 must be written as an integer");
    refuses(OF(F64), "fb0000000000000000", "0 must be written as an integer");
    refuses(OF(F64), "3b001fffffffffffff", "must be written as a float");
    refuses(OF(F32), "fb3fb999999999999a", "0.1 exactly; the nearest is 0.10000000149011612");
    refuses(OF(F32), "1a01000001", "16777217 exactly; the nearest is 16777216");
    refuses(OF(F16), "1a00010000", "the nearest is 65504");
    refuses(OF(F32), "fb0000000000000001", "the nearest is 0");
    refuses(OF(F32), "'nan'", "the text 'nan'");
    refuses(OF(F64), "f6", "expected a number, found null");
}

/* The value of an IEEE bit pattern, by the standard's formula. */
static double model_value(uint32_t bits, int exponent_bits, int fraction_bits) {
    int top = (1 << exponent_bits) - 1;
    int exponent = (int)(bits >> fraction_bits) & top;
    double fraction = ldexp(bits & ((1U << fraction_bits) - 1), -fraction_bits);
    double value =
        exponent ? ldexp(1 + fraction, exponent - top / 2) : ldexp(fraction, 1 - top / 2);
    if (exponent == top) {
        value = fraction == 0 ? INFINITY : NAN;
    }
    return bits >> (exponent_bits + fraction_bits) ? -value : value;
}

static void model_write(double value, cairn_buffer *out) {
    out->size = 0;
    if (isnan(value)) {
        cairn_cbor_write_key(out, "NaN");
    } else if (isinf(value)) {
        cairn_cbor_write_key(out, value < 0 ? "-Infinity" : "Infinity");
    } else if (value == 0 && signbit(value)) {
        cairn_cbor_write_key(out, "-0");
    } else if (value == trunc(value) && fabs(value) < 0x1p53) {
        cairn_cbor_write_signed(out, (int64_t)value);
    } else {
        cairn_cbor_write_float(out, value);
    }
}

static void matches_model(fixture *f, const void *value, double meaning, cairn_buffer *expected) {
    uint64_t decoded = 0;
    model_write(meaning, expected);
    assert_ok(fixture_encode(f, value), &f->error);
    assert_same_bytes(cairn_buffer_bytes(&f->out), cairn_buffer_bytes(expected));
    assert_ok(fixture_decode(f, cairn_buffer_bytes(expected), &decoded), &f->error);
    if (!isnan(meaning)) {
        assert_memory_equal(&decoded, value, f->layout.size);
    }
}

static void every_16_bit_float_and_a_sweep_of_f32_match_the_model(void **state) {
    (void)state;
    fixture half;
    fixture brain;
    fixture single;
    fixture_open(&half, OF(F16));
    fixture_open(&brain, OF(BF16));
    fixture_open(&single, OF(F32));
    cairn_buffer expected = {0};
    uint64_t seed = 1;
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        matches_model(&half, &(uint16_t){(uint16_t)bits}, model_value(bits, 5, 10), &expected);
        matches_model(&brain, &(uint16_t){(uint16_t)bits}, model_value(bits, 8, 7), &expected);
        uint32_t wide = bits << 16 | (uint16_t)(random_next(&seed) << random_below(&seed, 17));
        matches_model(&single, &wide, model_value(wide, 8, 23), &expected);
    }
    cairn_buffer_free(&expected);
    fixture_close(&half);
    fixture_close(&brain);
    fixture_close(&single);
}

static void narrowing_rounds_as_the_processor_does(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 100000; i++) {
        uint64_t significand = random_next(&seed) >> (11 + random_below(&seed, 40));
        double real = ldexp((double)significand, (int)random_below(&seed, 280) - 205);
        float single = (float)real;
        uint64_t real_bits;
        uint32_t single_bits;
        memcpy(&real_bits, &real, sizeof real);
        memcpy(&single_bits, &single, sizeof single);
        assert_int_equal(cairn_real_narrow(CAIRN_KIND_F32, real_bits), single_bits);
    }
}

static void strings_bytes_and_references(void **state) {
    (void)state;
    writes(OF(STRING), &(const char *){NULL}, "f6");
    writes(OF(STRING), &(const char *){""}, "60");
    writes(OF(STRING), &(const char *){"\xc3\xa9"}, "62c3a9");
    writes(OF(STRING), &(const char *){"\xc3"}, "41c3");
    writes(OF(BYTES), VECTOR(uint8_t, 0, 1), "420001");
    writes(OF(BYTES), &(cairn_vector){0}, "40");
    writes(OF(ENTITY), &(cairn_entity){7}, "#07");
    writes(OF(ENTITY), &(cairn_entity){0}, "f6");
    writes(OF(ENTITY), &(cairn_entity){DELETED}, "f6");
    writes(OF(ID), &(cairn_part){7, 0}, "81 #07");
    writes(OF(ID), &(cairn_part){7, 8}, "82 #07 #08");
    writes(OF(ID), &(cairn_part){7, DELETED}, "f6");
    refuses(OF(STRING), "4161", "must be written as text");
    refuses(OF(STRING), "626100", "NUL");
    refuses(OF(STRING), "42ff00", "NUL");
    refuses(OF(ENTITY), "#00", "all zero");
    refuses(OF(ID), "80", "one id or two");
    refuses(LAYOUT(STRUCT, MEMBERS(MEMBER("e", OF(ID)))), "a1 'e' 82 #01 #63", "e: no such entity");
}

static bool has_id(void *context, cairn_entity entity) {
    (void)context;
    return entity != DELETED;
}

static bool forbid_mention(void *context, cairn_entity entity, cairn_id *id) {
    (void)context;
    (void)id;
    fail_msg("entity %d is mentioned", (int)entity);
    return false;
}

static void a_pair_with_a_deleted_target_mentions_nothing(void **state) {
    (void)state;
    fixture f;
    fixture_open(&f, OF(ID));
    f.env.has_id = has_id;
    f.env.id_of = forbid_mention;
    assert_ok(fixture_encode(&f, &(cairn_part){7, DELETED}), &f.error);
    assert_same_bytes(cairn_buffer_bytes(&f.out), fixture_bytes(&f, "f6"));
    fixture_close(&f);
}

static void any_is_one_valid_value(void **state) {
    (void)state;
    writes(OF(ANY), &(cairn_vector){0}, "f6");
    writes(OF(ANY), VECTOR(uint8_t, 0xa1, 0x61, 'k', 0x81, 0x01), "a1 'k' 81 01");
    refuses(OF(ANY), "a2 'b' 01 'a' 02", "out of order");
    refuses(OF(ANY), "81 d82a 45 0001550000", "link");
    cannot_write(OF(ANY), VECTOR(uint8_t, 1, 2), "trailing");
    cannot_write(OF(ANY), VECTOR(uint8_t, 0x81), "truncated");
    uint8_t deep[CAIRN_MAX_ANY_DEPTH + 1];
    memset(deep, 0x81, sizeof deep);
    deep[CAIRN_MAX_ANY_DEPTH] = 0x80;
    cannot_write(OF(ANY), &(cairn_vector){deep, sizeof deep, 0}, "more than 58 deep");
}

static void enums_and_bitmasks_use_names(void **state) {
    (void)state;
    const cairn_layout *colour =
        LAYOUT(ENUM, .base = CAIRN_KIND_I8, CONSTANTS({"Red", 1}, {"Crimson", 1}, {"Infra", -2}));
    writes(colour, &(int8_t){1}, "'Red'");
    writes(colour, &(int8_t){-2}, "'Infra'");
    writes(colour, &(int8_t){-1}, "20");
    refuses(colour, "21", "written as 'Infra'");
    refuses(colour, "'Crimson'", "written as 'Red'");
    refuses(colour, "'Blue'", "unknown constant 'Blue'");

    const cairn_layout *flags =
        LAYOUT(BITMASK, CONSTANTS({"None", 0}, {"B", 2}, {"A", 1}, {"AB", 3}, {"Wide", 12}));
    writes(flags, &(uint32_t){0}, "80");
    writes(flags, &(uint32_t){3}, "83 'B' 'A' 'AB'");
    writes(flags, &(uint32_t){0x15}, "82 'A' 14");
    const char *others[] = {"81 'None'", "83 'A' 'B' 'AB'", "82 'B' 'A'", "82 'A' 'A'", "81 01",
                            "82 'A' 00", "82 'A' 05",       "82 04 'A'",  "82 04 10"};
    for (size_t i = 0; i < CAIRN_COUNT(others); i++) {
        refuses(flags, others[i], "must be written as the name of each constant");
    }
}

static void structs_are_maps_in_key_order(void **state) {
    (void)state;
    const cairn_layout *layout =
        LAYOUT(STRUCT, MEMBERS(MEMBER("a_name_of_many_letters", OF(U8)), MEMBER("b", OF(U8)),
                               {.name = "cursor", .layout = OF(U8), .sync = CAIRN_SYNC_EPHEMERAL},
                               MEMBER("handle", LAYOUT(RUNTIME, .size = 1)),
                               MEMBER("in", LAYOUT(STRUCT, MEMBERS(MEMBER("x", OF(U8)))))));
    writes(layout, (uint8_t[]){1, 2, 3, 4, 5},
           "a3 'b' 02 'in' a1 'x' 05 'a_name_of_many_letters' 01");
    writes(LAYOUT(STRUCT, .size = 0), &(uint8_t){7}, "a0");
    refuses(layout, "a2 'b' 02 'in' a1 'x' 05", "missing member 'a_name_of_many_letters'");
    refuses(layout, "a2 'b' 02 'in' a1 'y' 05", "member in: unknown member 'y'");
    refuses(layout, "a3 'b' 02 'in' a0 'a_name_of_many_letters' 01", "in: missing member 'x'");
    refuses(layout, "a3 'b' 02 'in' a1 'x' f6 'a_name_of_many_letters' 01",
            "member in.x: expected");
    refuses(layout, "a1 'cursor' 00", "'cursor' is never saved");
    refuses(layout, "a2 'in' a1 'x' 05 'b' 02", "out of order");
    refuses(layout, "80", "expected a map, found a list");

    fixture f;
    fixture_open(&f, layout);
    uint8_t value[] = {9, 9, 3, 4, 9};
    cairn_bytes bytes = fixture_bytes(&f, "a3 'b' 02 'in' a1 'x' 05 'a_name_of_many_letters' 01");
    assert_ok(fixture_decode(&f, bytes, value), &f.error);
    assert_memory_equal(value, ((uint8_t[]){1, 2, 3, 4, 5}), sizeof value);
    fixture_close(&f);
}

static void lists_options_and_unions(void **state) {
    (void)state;
    const cairn_layout *array = LAYOUT(ARRAY, .element = OF(I16), .count = 2);
    writes(array, (int16_t[]){1, -1}, "82 01 20");
    refuses(array, "81 01", "expected 2 elements, found 1");
    const cairn_layout *vector = LAYOUT(VECTOR, .element = array);
    writes(vector, &(cairn_vector){(int16_t[]){1, 2, 3, 4}, 2, 0}, "82 820102 820304");
    refuses(vector, "82 820102 8203f6", "[1][1]: expected an integer");
    cannot_write(vector, &(cairn_vector){NULL, 1, 0}, "NULL");

    const cairn_layout *option = LAYOUT(OPTION, .element = OF(U8));
    writes(option, (uint8_t[]){0, 5}, "80");
    writes(option, (uint8_t[]){2, 5}, "81 05");
    refuses(option, "82 01 02", "one value or none");

    const cairn_layout *either =
        LAYOUT(UNION, .base = CAIRN_KIND_I8, MEMBERS(MEMBER("n", OF(U8)), MEMBER("b", OF(BOOL))));
    writes(either, (uint8_t[]){0, 1}, "a1 'n' 01");
    writes(either, (uint8_t[]){1, 1}, "a1 'b' f5");
    refuses(either, "a0", "one member");
    refuses(either, "a1 'c' 01", "unknown member 'c'");
    refuses(either, "a1 'b' 01", "member b: expected a boolean");
    cannot_write(either, (int8_t[]){-1, 0}, "tag is -1, but it has 2 members");
}

static void maps_are_sorted_by_encoded_key(void **state) {
    (void)state;
    const cairn_layout *map = LAYOUT(MAP, .key = OF(I8), .element = OF(I8));
    writes(map, &(cairn_vector){(int8_t[]){-1, 1, 30, 2, 5, 3}, 3, 0}, "83 820503 82181e02 822001");
    refuses(map, "82 822001 820503", "out of order");
    refuses(map, "82 820501 820503", "repeat");
    refuses(map, "81 8105", "a key and a value");
    cannot_write(map, &(cairn_vector){(int8_t[]){4, 1, 3, 2, 4, 3}, 3, 0}, "entries 0 and 2");

    const cairn_layout *by_entity = LAYOUT(MAP, .key = OF(ENTITY), .element = OF(U64));
    writes(by_entity, &(cairn_vector){(uint64_t[]){DELETED, 1, 7, 2, 0, 3}, 3, 0}, "81 82 #07 02");
    refuses(by_entity, "81 82f601", "null reference");
}

static void few_bytes_cannot_claim_much_memory(void **state) {
    (void)state;
    const cairn_layout *item =
        LAYOUT(STRUCT, MEMBERS(MEMBER("r", LAYOUT(RUNTIME, .size = 6 << 20))));
    fixture f;
    fixture_open(&f, LAYOUT(VECTOR, .element = item));
    cairn_bytes three = fixture_bytes(&f, "83 a0a0a0");
    cairn_vector value = {0};
    assert_ok(fixture_check(&f, fixture_bytes(&f, "82 a0a0")), &f.error);
    assert_refused(fixture_check(&f, three), &f.error, CAIRN_ERROR_LIMIT, "256 bytes for each");
    assert_refused(fixture_decode(&f, three, &value), &f.error, CAIRN_ERROR_LIMIT, "16 MiB");
    assert_true(f.heap.largest < 1 << 20);

    /* What could not be loaded is not saved either. */
    assert_true(cairn_vector_resize(f.env.allocator, &value, 6 << 20, 3));
    assert_refused(fixture_encode(&f, &value), &f.error, CAIRN_ERROR_LIMIT, "16 MiB");
    cairn_value_destroy(f.env.allocator, &f.layout, &value);
    fixture_close(&f);
}

static void the_deepest_value_fits_in_a_document(void **state) {
    (void)state;
    cairn_layout maps[CAIRN_MAX_LAYOUT_DEPTH];
    cairn_buffer document = {0};
    cairn_buffer_append(&document, "\x81\x81\x81\x81\x81\x81", 6);
    for (size_t i = 0; i < CAIRN_COUNT(maps); i++) {
        maps[i] = *LAYOUT(MAP, .key = OF(U8), .element = i ? &maps[i - 1] : OF(ANY));
        cairn_buffer_append(&document, "\x81\x82\x00", 3);
    }
    for (size_t i = 0; i < CAIRN_MAX_ANY_DEPTH; i++) {
        cairn_buffer_append_byte(&document, 0x81);
    }
    cairn_buffer_append_byte(&document, 0);
    fixture f;
    fixture_open(&f, &maps[CAIRN_COUNT(maps) - 1]);
    fixture_round_trip(&f, cairn_bytes_at(document.data + 6, document.size - 6));
    assert_ok(cairn_value_check(cairn_buffer_bytes(&document), &f.error), &f.error);
    cairn_buffer_free(&document);
    fixture_close(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_take_their_shortest_form),
        cmocka_unit_test(floats_are_integers_doubles_or_names),
        cmocka_unit_test(every_16_bit_float_and_a_sweep_of_f32_match_the_model),
        cmocka_unit_test(narrowing_rounds_as_the_processor_does),
        cmocka_unit_test(strings_bytes_and_references),
        cmocka_unit_test(a_pair_with_a_deleted_target_mentions_nothing),
        cmocka_unit_test(any_is_one_valid_value),
        cmocka_unit_test(enums_and_bitmasks_use_names),
        cmocka_unit_test(structs_are_maps_in_key_order),
        cmocka_unit_test(lists_options_and_unions),
        cmocka_unit_test(maps_are_sorted_by_encoded_key),
        cmocka_unit_test(few_bytes_cannot_claim_much_memory),
        cmocka_unit_test(the_deepest_value_fits_in_a_document),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
