/* DAG-CBOR and CIDs, against public vectors and malformed input. */
#include "fixture.h"

#include <math.h>

#define DIGEST "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"

static cairn_bytes from_hex(fixture *f, const char *hex) {
    f->block.size = 0;
    append_hex(&f->block, hex);
    return cairn_buffer_bytes(&f->block);
}

static void assert_round_trip(fixture *f, cairn_bytes bytes) {
    assert_ok(cairn_value_check(bytes, &f->error), &f->error);
    cairn_buffer again = {0};
    for (cairn_bytes rest = bytes; rest.size;) {
        cairn_item item;
        assert_ok(cairn_item_read(&rest, &item, &f->error), &f->error);
        assert_ok(cairn_item_write(&again, &item, &f->error), &f->error);
    }
    assert_same_bytes(cairn_buffer_bytes(&again), bytes);
    cairn_buffer_free(&again);
}

/* Each prefix is copied to memory of its own size, so that ASan sees a read past its end. */
static void assert_prefixes_are_truncated(fixture *f, cairn_bytes bytes) {
    for (size_t size = 1; size < bytes.size; size++) {
        uint8_t *prefix = malloc(size);
        memcpy(prefix, bytes.data, size);
        cairn_status status = cairn_value_check(cairn_bytes_at(prefix, size), &f->error);
        free(prefix);
        assert_refused(status, &f->error, CAIRN_ERROR_FORMAT, "truncated");
    }
}

static void public_fixtures_encode_again_to_their_cids(void **state) {
    fixture *f = *state;
    json_object *cases = read_vectors("dag-cbor/codec-fixtures.json");
    for (size_t i = 0; i < json_object_array_length(cases); i++) {
        json_object *vector = json_object_array_get_idx(cases, i);
        cairn_bytes bytes = from_hex(f, text_of(vector, "hex"));
        assert_round_trip(f, bytes);
        assert_prefixes_are_truncated(f, bytes);
        cairn_cid cid = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, bytes);
        char text[CAIRN_CID_TEXT_SIZE];
        assert_string_equal(cairn_cid_format(&cid, text), text_of(vector, "cid"));
        cairn_cid parsed;
        assert_true(cairn_cid_parse(text, &parsed));
        assert_memory_equal(&parsed, &cid, sizeof cid);
    }
    json_object_put(cases);
}

/* An "invalid_out" case is a value that no encoder may write. The floats among them are tried in
 * items_without_an_encoding_are_refused. No item stands for the others, and the checker refuses
 * their bytes. */
static void public_strictness_cases_behave_as_their_types_say(void **state) {
    fixture *f = *state;
    json_object *cases = read_vectors("dag-cbor/strictness.json");
    for (size_t i = 0; i < json_object_array_length(cases); i++) {
        json_object *vector = json_object_array_get_idx(cases, i);
        cairn_bytes bytes = from_hex(f, text_of(vector, "hex"));
        if (strcmp(text_of(vector, "type"), "roundtrip") == 0) {
            assert_round_trip(f, bytes);
        } else if (cairn_value_check(bytes, NULL) != CAIRN_ERROR_FORMAT) {
            fail_msg("accepted: %s", text_of(vector, "name"));
        }
    }
    json_object_put(cases);
}

static void items_without_an_encoding_are_refused(void **state) {
    fixture *f = *state;
    const struct {
        cairn_item item;
        const char *words;
    } cases[] = {
        {{CAIRN_ITEM_FLOAT, {.real = NAN}}, "NaN"},
        {{CAIRN_ITEM_FLOAT, {.real = INFINITY}}, "infinity"},
        {{CAIRN_ITEM_FLOAT, {.real = -INFINITY}}, "infinity"},
        {{CAIRN_ITEM_FLOAT, {.real = -0.0}}, "negative zero"},
        {{CAIRN_ITEM_TEXT, {.bytes = cairn_text("\xff")}}, "UTF-8"},
        {{CAIRN_ITEM_LINK, {.link = {.codec = 0x70}}}, "unsupported CID"},
        {{CAIRN_ITEM_FOREIGN_LINK, {.bytes = cairn_text("\x01\x55")}}, "malformed CID"},
    };
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        assert_refused(cairn_item_write(&f->block, &cases[i].item, &f->error), &f->error,
                       CAIRN_ERROR_ARGUMENT, cases[i].words);
        assert_int_equal(f->block.size, 0);
    }
}

static cairn_status write_long_text(fixture *f, const cairn_allocator *allocator, void *context) {
    (void)context;
    static const uint8_t text[1000] = {0};
    cairn_buffer out = {.allocator = *allocator};
    cairn_item item = {CAIRN_ITEM_TEXT, {.bytes = {text, sizeof text}}};
    cairn_status status = cairn_item_write(&out, &item, &f->error);
    assert_int_equal(out.size, status == CAIRN_OK ? 3 + sizeof text : 0);
    cairn_buffer_free(&out);
    return status;
}

static void a_failed_write_leaves_no_part_of_the_item(void **state) {
    sweep_allocations(*state, write_long_text, NULL);
}

static void malformed_values_are_refused_by_name(void **state) {
    fixture *f = *state;
    static const char *const cases[][2] = {
        {"", "truncated"},
        {"9b ffffffffffffffff", "a list of length 18446744073709551615"},
        {"a2 6161 00", "a map of length 2, with 3 bytes left"},
        {"1817", "23 is not in its shortest form"},
        {"1b 00000000ffffffff", "shortest form"},
        {"9f ff", "indefinite"},
        {"1c", "reserved"},
        {"c1 00", "tag 1"},
        {"d82a 00", "malformed CID"},
        {"fa 00000000", "64-bit floats"},
        {"a1 00 00", "expected text as a map key"},
        {"a2 6162 00 6161 00", "keys out of order: 'a' after 'b'"},
        {"a2 626161 00 6162 00", "keys out of order: 'b' after 'aa'"},
        {"a2 6161 00 6161 00", "duplicate key 'a'"},
        {"00 0000", "trailing bytes: 2"},
    };
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        assert_refused(cairn_value_check(from_hex(f, cases[i][0]), &f->error), &f->error,
                       CAIRN_ERROR_FORMAT, cases[i][1]);
    }
}

static cairn_status check_nested(fixture *f, size_t depth) {
    f->block.size = 0;
    for (size_t i = 1; i < depth; i++) {
        append_hex(&f->block, i % 2 ? "81" : "a160");
    }
    append_hex(&f->block, "80");
    return cairn_value_check(cairn_buffer_bytes(&f->block), &f->error);
}

static void nesting_is_limited(void **state) {
    fixture *f = *state;
    assert_ok(check_nested(f, CAIRN_MAX_VALUE_DEPTH), &f->error);
    assert_refused(check_nested(f, CAIRN_MAX_VALUE_DEPTH + 1), &f->error, CAIRN_ERROR_LIMIT, "128");
    assert_refused(check_nested(f, 200000), &f->error, CAIRN_ERROR_LIMIT, "128");
}

/* Reads {id: id, to?: link, name: text}. */
static cairn_status read_record(fixture *f, const char *hex) {
    cairn_cursor in = cairn_cursor_over(from_hex(f, hex), &f->error);
    cairn_fields fields = cairn_fields_open(&in);
    cairn_fields_require(&fields, "id");
    cairn_cbor_read_id(&in);
    if (cairn_fields_has(&fields, "to")) {
        cairn_cbor_read_link(&in);
    }
    cairn_fields_require(&fields, "name");
    cairn_cbor_read_text(&in);
    cairn_fields_close(&fields);
    return cairn_cbor_finish(&in);
}

#define ID "626964 50 000102030405060708090a0b0c0d0e0f"
#define NAME "646e616d65 6178"
#define TO "62746f"

static void typed_readers_name_what_they_found(void **state) {
    fixture *f = *state;
    assert_ok(read_record(f, "a2" ID NAME), &f->error);
    assert_ok(read_record(f, "a3" ID TO "d82a5825 0001711220" DIGEST NAME), &f->error);
    static const char *const cases[][2] = {
        {"80", "expected a map, found a list"},
        {"a1" NAME, "missing key 'id'"},
        {"a1" ID, "missing key 'name'"},
        {"a3 6178 00" ID NAME, "unknown key 'x'"},
        {"a3" ID "63666f6f 00" NAME, "unknown key 'foo'"},
        {"a3" ID NAME "647a7a7a7a 00", "unknown key 'zzzz'"},
        {"a2" NAME ID, "keys out of order: 'id' after 'name'"},
        {"a3" ID NAME TO "00", "keys out of order: 'to' after 'name'"},
        {"a3" ID ID NAME, "duplicate key 'id'"},
        {"a2 626964 f6" NAME, "expected an id, found null"},
        {"a2 626964 4100" NAME, "expected an id of 16 bytes, found 1"},
        {"a2 626964 50 00000000000000000000000000000000" NAME, "all zero"},
        {"a2" ID "646e616d65 4178", "expected text, found bytes"},
        {"a2" ID "646e616d65 61ff", "UTF-8"},
        {"a2" ID "646e616d65 6278", "truncated"},
        {"a3" ID TO "01" NAME, "expected a link, found an unsigned integer"},
        {"a3" ID TO "d82a5825 0001551220" DIGEST NAME, "raw block"},
        {"a3" ID TO "d82a5823 001220" DIGEST NAME, "unsupported CID"},
    };
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        assert_refused(read_record(f, cases[i][0]), &f->error, CAIRN_ERROR_FORMAT, cases[i][1]);
    }
}

static void signed_integers_take_their_shortest_heads(void **state) {
    fixture *f = *state;
    static const int64_t values[] = {0, -1, 23, -25, 256, -65537, INT64_MAX, INT64_MIN};
    cairn_buffer out = {0};
    for (size_t i = 0; i < CAIRN_COUNT(values); i++) {
        cairn_cbor_write_signed(&out, values[i]);
    }
    assert_same_bytes(
        cairn_buffer_bytes(&out),
        from_hex(f, "00 20 17 3818 190100 3a00010000 1b7fffffffffffffff 3b7fffffffffffffff"));
    cairn_buffer_free(&out);
}

static void only_the_usual_spelling_of_a_cid_parses(void **state) {
    (void)state;
    static const char empty[] = "bafkreihdwdcefgh4dqkjv67uzcmw7ojee6xedzdetojuzjevtenxquvyku";
    cairn_cid cid = cairn_cid_of(CAIRN_CODEC_RAW, cairn_text(""));
    char text[CAIRN_CID_TEXT_SIZE];
    assert_string_equal(cairn_cid_format(&cid, text), empty);
    assert_true(cairn_cid_parse(empty, &cid));

    /* The base, the version, the codec, a capital, no digit, padding bits, and an early end. */
    static const struct {
        size_t at;
        char character;
    } edits[] = {{0, 'B'}, {1, 'b'}, {3, 'a'}, {20, 'A'}, {20, '1'}, {58, 'v'}, {58, '\0'}};
    for (size_t i = 0; i < CAIRN_COUNT(edits); i++) {
        memcpy(text, empty, sizeof empty);
        text[edits[i].at] = edits[i].character;
        assert_false(cairn_cid_parse(text, &cid));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fixture_test(public_fixtures_encode_again_to_their_cids),
        fixture_test(public_strictness_cases_behave_as_their_types_say),
        fixture_test(items_without_an_encoding_are_refused),
        fixture_test(a_failed_write_leaves_no_part_of_the_item),
        fixture_test(malformed_values_are_refused_by_name),
        fixture_test(nesting_is_limited),
        fixture_test(typed_readers_name_what_they_found),
        cmocka_unit_test(only_the_usual_spelling_of_a_cid_parses),
        fixture_test(signed_integers_take_their_shortest_heads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
