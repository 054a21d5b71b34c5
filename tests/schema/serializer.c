/* The value writer and reader, against encodings written out from docs/format.md. */
#include "fixture.h"
#include "support/sweep.h"

#include <math.h>
#include <stdio.h>

/* A value that says how it is written and read. */
typedef struct script {
    void (*write)(cairn_value_writer *out);
    void (*read)(const cairn_value_node *in);
} script;

static void serialize(void *context, const void *value, cairn_value_writer *out) {
    assert_string_equal(context, "context");
    ((const script *)value)->write(out);
}

static void deserialize(void *context, const cairn_value_node *in, void *value) {
    assert_string_equal(context, "context");
    ((const script *)value)->read(in);
}

static void open_custom(fixture *f) {
    static char context[] = "context";
    cairn_serializer callbacks = {
        .context = context, .serialize = serialize, .deserialize = deserialize};
    fixture_open(f, LAYOUT(CUSTOM, .size = sizeof(script), .alignment = _Alignof(script),
                           .serializer = &callbacks));
    f->env.owner = 42;
}

static void write_everything(cairn_value_writer *out) {
    assert_int_equal(cairn_write_owner(out), 42);
    cairn_write_map(out, "ignored");
    cairn_write_list(out, "numbers");
    const double numbers[] = {-3, 0.5, -0.0, NAN, -INFINITY, 0x1p53};
    for (size_t i = 0; i < CAIRN_COUNT(numbers); i++) {
        cairn_write_number(out, "ignored", numbers[i]);
    }
    cairn_write_end(out);
    cairn_write_text(out, "zz", "text");
    cairn_write_text(out, "aaa", "\xff");
    cairn_write_map(out, "refs");
    cairn_write_entity(out, "gone", DELETED);
    cairn_write_entity(out, "b", 7);
    cairn_write_entity(out, "a", 0);
    cairn_write_end(out);
    cairn_write_bytes(out, "b", cairn_bytes_at("\0", 1));
    cairn_write_signed(out, "i", INT64_MIN);
    cairn_write_unsigned(out, "u", UINT64_MAX);
    cairn_write_bool(out, "", true);
    cairn_write_null(out, "n");
    cairn_write_end(out);
}

static const char everything[] =
    "a9 '' f5 'b' 4100 'i' 3b7fffffffffffffff 'n' f6 'u' 1bffffffffffffffff 'zz' 'text' 'aaa' 41ff"
    "'refs' a3 'a' f6 'b' a1 '$entity' #07 'gone' f6"
    "'numbers' 86 22 fb3fe0000000000000 '-0' 'NaN' '-Infinity' fb4340000000000000";

static void read_everything(const cairn_value_node *in) {
    assert_int_equal(cairn_read_owner(in), 42);
    assert_int_equal(cairn_read_count(in), 9);
    assert_null(cairn_read_key(in));
    assert_string_equal(cairn_read_key(cairn_read_at(in, 6)), "aaa");
    assert_null(cairn_read_at(in, 9));
    assert_true(cairn_read_bool(cairn_read_member(in, ""), false));
    assert_true(cairn_read_signed(cairn_read_member(in, "i"), 0) == INT64_MIN);
    assert_true(cairn_read_unsigned(cairn_read_member(in, "u"), 0) == UINT64_MAX);
    assert_string_equal(cairn_read_text(cairn_read_member(in, "zz"), NULL), "text");
    assert_string_equal(cairn_read_text(cairn_read_member(in, "aaa"), NULL), "\xff");
    assert_same_bytes(cairn_read_bytes(cairn_read_member(in, "b")), cairn_bytes_at("\0", 1));

    const cairn_value_node *refs = cairn_read_member(in, "refs");
    assert_int_equal(cairn_read_kind(cairn_read_member(refs, "b")), CAIRN_NODE_ENTITY);
    assert_int_equal(cairn_read_entity(cairn_read_member(refs, "b")), 7);
    assert_int_equal(cairn_read_entity(cairn_read_member(refs, "gone")), 0);

    const cairn_value_node *numbers = cairn_read_member(in, "numbers");
    assert_true(cairn_read_number(cairn_read_at(numbers, 0), 0) == -3);
    assert_true(cairn_read_number(cairn_read_at(numbers, 1), 0) == 0.5);
    assert_true(signbit(cairn_read_number(cairn_read_at(numbers, 2), 0)));
    assert_true(isnan(cairn_read_number(cairn_read_at(numbers, 3), 0)));

    const cairn_value_node *missing = cairn_read_member(cairn_read_member(in, "no"), "such");
    assert_int_equal(cairn_read_kind(missing), CAIRN_NODE_MISSING);
    assert_int_equal(cairn_read_signed(missing, 5), 5);
    assert_string_equal(cairn_read_text(cairn_read_member(in, "n"), "fallback"), "fallback");
}

static void any_order_of_writing_gives_canonical_bytes_that_read_back(void **state) {
    (void)state;
    fixture f;
    open_custom(&f);
    script value = {write_everything, read_everything};
    cairn_bytes expected = fixture_bytes(&f, everything);
    assert_ok(fixture_encode(&f, &value), &f.error);
    assert_same_bytes(cairn_buffer_bytes(&f.out), expected);
    assert_ok(fixture_check(&f, expected), &f.error);
    assert_ok(fixture_decode(&f, expected, &value), &f.error);
    fixture_close(&f);
}

enum {
    MANY = 70000
};

static void write_many(cairn_value_writer *out) {
    cairn_write_map(out, NULL);
    for (int i = MANY; i-- > 0;) {
        char key[16];
        (void)snprintf(key, sizeof key, "%d", i);
        cairn_write_list(out, key);
        for (int item = 0; item < (i % 1000 ? 0 : 300); item++) {
            cairn_write_signed(out, NULL, i + item);
        }
        cairn_write_end(out);
    }
    cairn_write_end(out);
}

static void read_many(const cairn_value_node *in) {
    assert_int_equal(cairn_read_count(in), MANY);
    assert_int_equal(cairn_read_signed(cairn_read_at(cairn_read_member(in, "5000"), 299), 0), 5299);
    assert_ptr_equal(cairn_read_member(in, "69999"), cairn_read_at(in, 69999));
}

static void long_lists_and_maps_get_long_heads(void **state) {
    (void)state;
    fixture f;
    open_custom(&f);
    script value = {write_many, read_many};
    assert_ok(fixture_encode(&f, &value), &f.error);
    assert_ok(cairn_value_check(cairn_buffer_bytes(&f.out), &f.error), &f.error);
    assert_ok(fixture_decode(&f, cairn_buffer_bytes(&f.out), &value), &f.error);
    fixture_close(&f);
}

/* The calls to make, a character each. A letter is a null under that key. */
static const char *calls;

static void write_calls(cairn_value_writer *out) {
    for (const char *call = calls; *call; call++) {
        if (*call == '[' || *call == '{') {
            (*call == '[' ? cairn_write_list : cairn_write_map)(out, "in");
        } else if (*call == '.') {
            cairn_write_end(out);
        } else if (*call == '!') {
            cairn_write_fail(out, "no good");
        } else if (*call == '$') {
            cairn_write_null(out, CAIRN_ENTITY_KEY);
        } else {
            cairn_write_null(out, *call == '0' ? NULL : (char[]){*call, 0});
        }
    }
}

static void misuse_of_the_writer_is_refused_with_its_place(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{[0{aba...", "member in[1]: the key 'a' is written twice"},
        {"{0.", "needs a key"},
        {"{\xff.", "needs a key that is UTF-8"},
        {"{$.", "reserved for references"},
        {"aa", "more than one value"},
        {"[[", "member [0]: the serializer did not end"},
        {"[..", "had not begun"},
        {"{{!aa....", "member in: no good"}};
    fixture f;
    open_custom(&f);
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        calls = cases[i][0];
        assert_refused(fixture_encode(&f, &(script){.write = write_calls}), &f.error,
                       CAIRN_ERROR_LAYOUT, cases[i][1]);
        assert_int_equal(f.out.size, 0);
    }
    static char deep[2 * CAIRN_MAX_ANY_DEPTH + 1];
    calls = memset(deep, '[', CAIRN_MAX_ANY_DEPTH + 1);
    assert_refused(fixture_encode(&f, &(script){.write = write_calls}), &f.error, CAIRN_ERROR_LIMIT,
                   "58 deep");
    memset(deep + CAIRN_MAX_ANY_DEPTH, '.', CAIRN_MAX_ANY_DEPTH);
    assert_ok(fixture_encode(&f, &(script){.write = write_calls}), &f.error);
    calls = "{$a.";
    assert_ok(fixture_encode(&f, &(script){.write = write_calls}), &f.error);
    fixture_close(&f);
}

static void read_strictly(const cairn_value_node *in) {
    assert_int_equal(cairn_read_unsigned(cairn_read_at(cairn_read_member(in, "u"), 0), 9), 9);
    assert_int_equal(cairn_read_signed(cairn_read_member(in, "i"), 9), 9);
    assert_null(cairn_read_text(cairn_read_member(in, "t"), NULL));
    assert_int_equal(cairn_read_entity(cairn_read_member(in, "e")), 0);
    cairn_read_fail(in, "the last failure");
}

static void the_first_failure_of_reading_is_kept_with_its_place(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"80", "expected a map, found a list"},
        {"a1 'u' 81 20", "member u[0]: the integer is out of range for u64"},
        {"a1 'i' 1b8000000000000000", "member i: the integer is out of range for i64"},
        {"a1 'i' fb3fe0000000000000", "member i: expected an integer, found a float"},
        {"a1 't' 6100", "member t: a string cannot hold a NUL"},
        {"a1 'e' 07", "member e: expected a reference, found an integer"},
        {"f6", "the last failure"}};
    fixture f;
    open_custom(&f);
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        script value = {.read = read_strictly};
        assert_refused(fixture_decode(&f, fixture_bytes(&f, cases[i][0]), &value), &f.error,
                       CAIRN_ERROR_LAYOUT, cases[i][1]);
    }
    fixture_close(&f);
}

static void references_in_an_any_are_checked_and_are_handles_in_memory(void **state) {
    (void)state;
    fixture f;
    fixture_open(&f, OF(ANY));
    assert_refused(fixture_check(&f, fixture_bytes(&f, "81 a1 '$entity' #63")), &f.error,
                   CAIRN_ERROR_NOT_FOUND, "no such entity");
    assert_refused(fixture_check(&f, fixture_bytes(&f, "a1 '$entity' 07")), &f.error,
                   CAIRN_ERROR_FORMAT, "member $entity");
    fixture_round_trip(&f, fixture_bytes(&f, "a2 'a' 00 '$entity' 07"));
    cairn_vector value = {0};
    assert_ok(fixture_decode(&f, fixture_bytes(&f, "82 a1 '$entity' #07 01"), &value), &f.error);
    assert_same_bytes(cairn_bytes_at(value.items, value.count),
                      fixture_bytes(&f, "82 a1 '$entity' 07 01"));
    cairn_value_destroy(f.env.allocator, &f.layout, &value);
    fixture_close(&f);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    fixture f;
    for (sweep turns = SWEEP_OF(&f.heap, .is_strict = true); !turns.is_over;) {
        open_custom(&f);
        script value = {write_everything, read_everything};
        sweep_arm(&turns);
        cairn_status status = fixture_encode(&f, &value);
        if (status == CAIRN_OK) {
            status = fixture_decode(&f, cairn_buffer_bytes(&f.out), &value);
        }
        (void)sweep_judge(&turns, status, NULL);
        fixture_close(&f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_of_writing_gives_canonical_bytes_that_read_back),
        cmocka_unit_test(long_lists_and_maps_get_long_heads),
        cmocka_unit_test(misuse_of_the_writer_is_refused_with_its_place),
        cmocka_unit_test(the_first_failure_of_reading_is_kept_with_its_place),
        cmocka_unit_test(references_in_an_any_are_checked_and_are_handles_in_memory),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
