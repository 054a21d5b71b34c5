/* The text that base checks or writes: UTF-8, names, ids, errors and suggestions. */
#include "support/support.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/suggest.h"
#include "base/utf8.h"

#include <limits.h>
#include <stdio.h>

/* The grammar in section 4 of RFC 3629. Bytes after the second are always 80 to BF. */
static size_t character_size_by_grammar(const uint8_t *bytes, size_t size) {
    static const struct {
        uint8_t first_low, first_high, second_low, second_high, size;
    } forms[] = {
        {0x00, 0x7f, 0x00, 0x00, 1}, {0xc2, 0xdf, 0x80, 0xbf, 2}, {0xe0, 0xe0, 0xa0, 0xbf, 3},
        {0xe1, 0xec, 0x80, 0xbf, 3}, {0xed, 0xed, 0x80, 0x9f, 3}, {0xee, 0xef, 0x80, 0xbf, 3},
        {0xf0, 0xf0, 0x90, 0xbf, 4}, {0xf1, 0xf3, 0x80, 0xbf, 4}, {0xf4, 0xf4, 0x80, 0x8f, 4},
    };
    for (size_t i = 0; i < CAIRN_COUNT(forms); i++) {
        bool fits = forms[i].size <= size && bytes[0] >= forms[i].first_low &&
                    bytes[0] <= forms[i].first_high;
        for (size_t at = 1; fits && at < forms[i].size; at++) {
            fits = bytes[at] >= (at == 1 ? forms[i].second_low : 0x80) &&
                   bytes[at] <= (at == 1 ? forms[i].second_high : 0xbf);
        }
        if (fits) {
            return forms[i].size;
        }
    }
    return 0;
}

static void characters_follow_the_grammar_of_rfc_3629(void **state) {
    (void)state;
    const uint8_t tails[][2] = {{0x80, 0xbf}, {0xbf, 0x80}, {0x7f, 0x80}, {0x80, 0xc0}};
    for (unsigned head = 0; head <= 0xffff; head++) {
        for (size_t i = 0; i < CAIRN_COUNT(tails); i++) {
            uint8_t bytes[] = {(uint8_t)(head >> 8), (uint8_t)head, tails[i][0], tails[i][1]};
            for (size_t size = 0; size <= sizeof bytes; size++) {
                assert_int_equal(cairn_utf8_character_size(cairn_bytes_at(bytes, size)),
                                 character_size_by_grammar(bytes, size));
            }
        }
    }
}

static void a_bad_byte_is_found_at_any_offset(void **state) {
    (void)state;
    for (size_t at = 3; at < 40; at++) {
        char text[] = "\xe2\x82\xac and then a run of forty or more plain letters";
        assert_true(cairn_utf8_is_valid(cairn_text(text)));
        text[at] = '\x80';
        assert_int_equal(cairn_utf8_valid_size(cairn_text(text)), at);
    }
}

static void bad_names_are_refused_with_the_reason(void **state) {
    (void)state;
    static char name[CAIRN_MAX_NAME_SIZE + 1];
    memset(name, 'n', sizeof name);
    const cairn_status mine = CAIRN_ERROR_FORMAT;
    cairn_error error;
    assert_ok(cairn_name_check(cairn_bytes_at(name, sizeof name - 1), mine, &error), &error);
    assert_refused(cairn_name_check(cairn_bytes_at(name, sizeof name), mine, &error), &error,
                   CAIRN_ERROR_LIMIT, "4096");
    assert_refused(cairn_name_check(cairn_text(""), mine, &error), &error, mine, "empty");
    assert_refused(cairn_name_check(cairn_bytes_at("a\0b", 3), mine, &error), &error, mine, "NUL");
    assert_refused(cairn_name_check(cairn_text("a\xff"), mine, &error), &error, mine, "UTF-8");
}

static void ids_are_exactly_32_hexadecimal_digits(void **state) {
    (void)state;
    const cairn_id want = {{0x01, 0x23, 0x45, 0x67, 0x89, 0xab, 0xcd, 0xef, [15] = 0xfa}};
    cairn_id id;
    char text[CAIRN_ID_TEXT_SIZE];
    assert_true(cairn_id_parse("0123456789ABCDEF00000000000000fa", &id));
    assert_false(cairn_id_parse("0000000000000000000000000000000", &id));
    assert_false(cairn_id_parse("000000000000000000000000000000000", &id));
    assert_memory_equal(&id, &want, sizeof id);
    assert_string_equal(cairn_id_format(&id, text), "0123456789abcdef00000000000000fa");
    for (int byte = 1; byte < 256; byte++) {
        text[9] = (char)byte;
        assert_int_equal(cairn_id_parse(text, &id), strchr("0123456789abcdefABCDEF", byte) != NULL);
    }
}

static void assert_error_text(const cairn_error *error, const char *want) {
    char text[CAIRN_ERROR_TEXT_SIZE];
    assert_string_equal(cairn_error_format(error, text, sizeof text), want);
}

static void causes_are_formatted_as_printf_does(void **state) {
    (void)state;
#define SAMPLE                                                                                     \
    "%s %.*s %.*s %c 100%% %d %u %x %lld %llu %llx %zu %zx %d", "caf\xc3\xa9", 2, "abc", 9, "de",  \
        '!', INT_MIN, UINT_MAX, 0xbeefU, LLONG_MIN, ULLONG_MAX, ULLONG_MAX, SIZE_MAX, (size_t)0, 7
    char want[256];
    cairn_error error;
    snprintf(want, sizeof want, SAMPLE);
    cairn_error_set(&error, CAIRN_ERROR_STATE, SAMPLE);
#undef SAMPLE
    assert_int_equal(error.status, CAIRN_ERROR_STATE);
    assert_error_text(&error, want);
}

static void the_place_grows_outward_and_the_innermost_wins(void **state) {
    (void)state;
    cairn_error error;
    cairn_error_set(&error, CAIRN_ERROR_LAYOUT, "too large");
    cairn_error_in_member(&error, "x");
    assert_error_text(&error, "member x: too large");
    cairn_error_in_element(&error, 0);
    cairn_error_in_element(&error, 2);
    cairn_error_in_member(&error, "route");
    cairn_error_in_entity(&error, cairn_text("ship"));
    cairn_error_in_entity(&error, cairn_text("fleet"));
    assert_error_text(&error, "entity ship, member route[2][0].x: too large");
    cairn_error_in_component(&error, cairn_text("Plan"));
    cairn_error_in_component(&error, cairn_text("Other"));
    cairn_error_in_file(&error, "a.flecs", 3, 9);
    cairn_error_in_file(&error, "b.flecs", 1, 1);
    cairn_error_prefix(&error, "block %d: ", 5);
    assert_error_text(
        &error,
        "a.flecs:3:9: entity ship, component Plan, member route[2][0].x: block 5: too large");

    cairn_error_set(&error, CAIRN_ERROR_IO, "was %s", error.entity);
    assert_error_text(&error, "was ship");
}

static void parts_of_a_file_place_may_be_absent(void **state) {
    (void)state;
    assert_error_text(&(cairn_error){.file = "a.car", .message = "cut"}, "a.car: cut");
    assert_error_text(&(cairn_error){.file = "a", .line = 2, .message = "cut"}, "a:2: cut");
    assert_error_text(&(cairn_error){.line = 2, .column = 4, .message = "cut"}, "2:4: cut");
}

static void quoted_input_cannot_break_the_line(void **state) {
    (void)state;
    cairn_error error;
    cairn_error_set(&error, CAIRN_ERROR_SCRIPT, "found '%s'", "a\n\x1b[0m\xff");
    assert_error_text(&error, "found 'a\\x0a\\x1b[0m\\xff'");
}

static void long_text_is_cut_at_a_character(void **state) {
    (void)state;
    const char *cuts[] = {
        "", ".", "..", "...", "a...", "a...", "a...", "a\xe2\x82\xac...", "a\xe2\x82\xacwxyz"};
    cairn_error error;
    cairn_error_set(&error, CAIRN_ERROR_SCRIPT, "%s", cuts[CAIRN_COUNT(cuts) - 1]);
    for (size_t i = 0; i < CAIRN_COUNT(cuts); i++) {
        char text[CAIRN_COUNT(cuts)];
        assert_string_equal(cairn_error_format(&error, text, i + 1), cuts[i]);
    }
}

static void the_longest_error_fits_the_stated_size(void **state) {
    (void)state;
    char name[2000] = "";
    memset(name, 'n', sizeof name - 1);
    cairn_error error;
    cairn_error_set(&error, CAIRN_ERROR_SCRIPT, "%s", name);
    assert_string_equal(error.message + sizeof error.message - 5, "n...");
    cairn_error_in_file(&error, name, UINT32_MAX, UINT32_MAX);
    cairn_error_in_entity(&error, cairn_text(name));
    cairn_error_in_component(&error, cairn_text(name));
    cairn_error_in_member(&error, name);
    char text[2 * CAIRN_ERROR_TEXT_SIZE];
    assert_true(strlen(cairn_error_format(&error, text, sizeof text)) < CAIRN_ERROR_TEXT_SIZE);
}

static void only_a_near_name_is_suggested(void **state) {
    (void)state;
    const char *known[] = {"Position", "Rotation", "Velocity", "show", "bat", "bar", "x", NULL};
    const char *cases[][2] = {
        {"Positon", "?; did you mean 'Position'?"},
        {"VELOCITY", "?; did you mean 'Velocity'?"},
        {"Rosation", "?; did you mean 'Rotation'?"},
        {"shwo", "?; did you mean 'show'?"},
        {"baz", "?; did you mean 'bar'?"},
        {"X", "?; did you mean 'x'?"},
        {"y", "?"},
        {"Mass", "?"},
        {"show", "?"},
        {"", "?"},
    };
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        cairn_suggestion suggestion = {.typed = cairn_text(cases[i][0])};
        for (size_t k = 0; k < CAIRN_COUNT(known); k++) {
            cairn_suggestion_offer(&suggestion, known[k]);
        }
        cairn_error error = {.message = "?"};
        cairn_suggestion_add_to(&suggestion, &error);
        assert_error_text(&error, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(characters_follow_the_grammar_of_rfc_3629),
        cmocka_unit_test(a_bad_byte_is_found_at_any_offset),
        cmocka_unit_test(bad_names_are_refused_with_the_reason),
        cmocka_unit_test(ids_are_exactly_32_hexadecimal_digits),
        cmocka_unit_test(causes_are_formatted_as_printf_does),
        cmocka_unit_test(the_place_grows_outward_and_the_innermost_wins),
        cmocka_unit_test(parts_of_a_file_place_may_be_absent),
        cmocka_unit_test(quoted_input_cannot_break_the_line),
        cmocka_unit_test(long_text_is_cut_at_a_character),
        cmocka_unit_test(the_longest_error_fits_the_stated_size),
        cmocka_unit_test(only_a_near_name_is_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
