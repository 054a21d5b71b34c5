/* One member, carried from kind to kind, and rules that cannot be read. */
#include "fixture.h"

#include "base/compiler.h"

#include <stdio.h>
#include <string.h>

#define TYPES                                                                                      \
    "enum E(A, B: 5)\nenum F(B, C: 7)\nbitmask M(R, W)\nvector V(i32)\nvector S(string)\n"         \
    "struct Q(a: i32)\n"

/* The member `v` is of the type `from`, with a value, and after the rule is of the type `to`. */
typedef struct row {
    const char *from;
    const char *value;
    const char *rule;
    const char *to;
    const char *outcome; /* The new value, or after a '!' words of the error. */
} row;

static const row rows[] = {
    {"i32", "-3", "convert v from i32 to string", "string", "\"-3\""},
    {"bool", "true", "convert v from bool to string", "string", "\"true\""},
    {"bool", "false", "convert v from bool to string", "string", "\"false\""},
    {"bool", "false", "convert v from bool to u8", "u8", "0"},
    {"f64", "0.25", "convert v from f64 to string", "string", "\"0.25\""},
    {"string", "\"true\"", "convert v from string to bool", "bool", "true"},
    {"string", "\"false\"", "convert v from string to bool", "bool", "false"},
    {"string", "\"2\"", "convert v from string to bool", "bool", "true"},
    {"string", "\"yes\"", "convert v from string to bool", "bool", "!'yes' is not a number"},
    {"i32", "0", "convert v from i32 to bool", "bool", "false"},
    {"string", "\"1.5\"", "convert v from string to f64", "f64", "1.5"},
    {"string", "\"1e999\"", "convert v from string to f64", "f64", "!is not a number"},
    {"string", "\"\"", "convert v from string to i32", "i32", "!is not a number"},
    {"string", "\"Infinity\"", "convert v from string to i32", "i32", "!out of range"},
    {"string", "\"-Infinity\"", "convert v from string to i32", "i32", "!out of range"},
    {"string", "\"99999999999999999999\"", "convert v from string to u64", "u64", "!out of range"},
    {"string", "\"hi\"", "convert v from string to bytes", "sync.Bytes", "[104, 105]"},
    {"sync.Bytes", "[104, 105]", "convert v from bytes to string", "string", "\"hi\""},
    {"sync.Bytes", "[104, 0]", "convert v from bytes to string", "string", "!NUL"},
    {"f32", "-2.5", "convert v from f32 to i8", "i8", "-3"},
    {"f32", "-1", "convert v from f32 to u8", "u8", "!out of range for u8"},
    {"f64", "1e300", "convert v from f64 to f32", "f32", "!out of range for f32"},
    {"f64", "0.1", "convert v from f64 to f32", "f32", "0.1"},
    {"i32", "2049", "convert v from i32 to f32", "f32", "2049"},
    {"E", "B", "convert v from enum to bool", "bool", "true"},
    {"E", "B", "convert v from enum to i8", "i8", "5"},
    {"E", "B", "convert v from enum to string", "string", "\"B\""},
    {"i32", "5", "convert v from i32 to enum", "E", "B"},
    {"i32", "6", "convert v from i32 to enum", "E", "6"},
    {"string", "\"B\"", "convert v from string to enum", "E", "B"},
    {"string", "\"5\"", "convert v from string to enum", "E", "B"},
    {"string", "\"b\"", "convert v from string to enum", "E", "!there is no constant 'b'"},
    {"u32", "1", "convert v from u32 to bitmask", "M", "R"},
    {"u32", "10", "convert v from u32 to bitmask", "M", "10"},
    {"M", "R | W", "convert v from bitmask to u8", "u8", "3"},
    {"M", "R", "convert v from bitmask to string", "string", "!bitmask"},
    {"i32", "4", "convert v from i32 to vector", "V", "[4]"},
    {"V", "[4]", "convert v from vector to i32", "i32", "4"},
    {"V", "[]", "convert v from vector to i32", "i32", "0"},
    {"V", "[4, 5]", "convert v from vector to i32", "i32", "!member v"},
    {"V", "[4, 5]", "convert v from i32 to string", "S", "[\"4\", \"5\"]"},
    {"V", "[4, 5]", "", "{i32, count: 2}", "[4, 5]"},
    {"{i32, count: 2}", "[4, 5]", "", "V", "[4, 5]"},
    {"Q", "{1}", "convert v from struct to i32", "i32", "!struct"},
    {"u64", "18446744073709551615", "scale v by 2 if v is u64", "f64",
     "!too large to scale exactly"},
    {"f64", "1e308", "scale v by 100 if v is f64", "f32", "!too large to scale"},
    {"i32", "10", "scale v by 9/5 plus 32 if v is i32", "f32", "50"},
    {"i32", "10", "scale v by 1 if v is i32", "f64", "10"},
    {"i32", "1", "drop v if v is i8 or i32 and has v and lacks w\nP: default v = true", "bool",
     "true"},
    {"i32", "1", "drop v if v is i32\nP: default v = false", "bool", "false"},
    {"i32", "1", "drop v if v is i32\nP: default v = -2.5", "f32", "-2.5"},
    {"i32", "1", "drop v if v is i32\nP: default v = -2", "i64", "-2"},
    {"i32", "1", "drop v if v is i32\nP: default v = C", "F", "C"},
    {"i32", "1", "drop v if v is i32\nP: default v = [R, W]", "M", "R | W"},
    {"i32", "1", "drop v if v is i32\nP: default v = {a: 3}", "Q", "{3}"},
    {"i32", "1", "drop v if v is i32\nP: default v = {b: 3}", "Q", "!'b'"},
    {"i32", "1", "drop v if v is i32\nP: default v = 1.5", "i8", "!not a whole number"},
    {"i32", "1", "drop v if v is i32\nP: default v = [1]", "i8", "!found"},
    {"i32", "1", "drop v if v is i32\nP: default v = [1]", "string", "!found"},
    {"i32", "1", "drop v if v is i32\nP: default v = \"x\"", "f32", "!is not a number"},
    {"i32", "1", "drop v if v is f32", "i32", "1"},
    {"i32", "1", "drop v if layout bafyreiaaaaaaaa or bafyreibbbbbbbb", "i32", "1"},
    {"i32", "1", "rename v to v", "i32", "1"},
    {"i32", "1", "call absent from v to v if v is i32", "i64", "!absent"},
    {"i32", "1", "", "string", "!add the rule `P: convert v from i32 to string`"},
    {"i32", "1", "", "Q", "!member v"},
};

static cairn_world *world_with(const char *type, const char *value) {
    char types[256];
    char scene[128] = "";
    (void)snprintf(types, sizeof types, TYPES "struct P(v: %s)", type);
    if (value) {
        (void)snprintf(scene, sizeof scene, "e { P: {%s} }", value);
    }
    return world_of(types, scene, NULL);
}

static void a_row_holds(void **state) {
    const row *test = *state;
    char text[256] = "";
    cairn_error error;
    rule_set rules;
    if (*test->rule) {
        (void)snprintf(text, sizeof text, "P: %s", test->rule);
    }
    rule_set_open(&rules, text, CAIRN_UNKNOWN_KEEP);
    cairn_world *old = world_with(test->from, test->value);
    cairn_world *migrated = world_with(test->to, NULL);
    cairn_world *expected = world_with(test->to, *test->outcome == '!' ? NULL : test->outcome);
    cairn_status status = carry_over(old, migrated, rules.migrations, &error);
    if (*test->outcome == '!') {
        assert_int_not_equal(status, CAIRN_OK);
        assert_refused(status, &error, status, test->outcome + 1);
    } else {
        assert_ok(status, &error);
    }
    assert_same_root(migrated, root_of(expected));
    cairn_migrations_free(rules.migrations);
    cairn_world_free(expected);
    cairn_world_free(migrated);
    cairn_world_free(old);
}

static void a_rule_that_cannot_be_read_says_what_was_expected(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"P: rename a to \"\"", "expected the new name"},
        {"P: rename a to", "found the end of the line"},
        {"a..b: drop", "the path of a type"},
        {"P: rename to a.", "the path of a type"},
        {"P: convert a to runtime", "expected a kind"},
        {"P: convert to", "expected a kind"},
        {"P: scale a by x", "a number or a fraction"},
        {"P: scale a by", "a number or a fraction"},
        {"P: scale a by 1e999", "a number or a fraction"},
        {"P: scale a by -1e999", "a number or a fraction"},
        {"P: scale a by 1/x", "a number or a fraction"},
        {"P: scale by 2 plus 1/2", "expected a number,"},
        {"P: default a = [1", "',' or ']'"},
        {"P: default a = [", "',' or ']'"},
        {"P: default a = {x 1}", "':'"},
        {"P: default a = {x: 1, x: 2}", "rules:1:16"},
        {"P: default a = \"open", "never closed"},
        {"P: drop if layout bafyrei", "layout's CID"},
        {"P: drop if layout 0123456789abcdefgh", "layout's CID"},
        {"P: drop if is struct extra", "expected the end of the rule"},
        {"P: drop a b", "'if' or the end of the rule"},
        {"P: drop a if b", "a condition is"},
        {"P: drop \xff", "UTF-8"}};
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        cairn_error error;
        cairn_migrations *migrations = NULL;
        assert_ok(cairn_migrations_new(NULL, &migrations, &error), &error);
        assert_refused(
            cairn_migrations_add(migrations, "rules", cases[i][0], strlen(cases[i][0]), &error),
            &error, CAIRN_ERROR_FORMAT, cases[i][1]);
        cairn_migrations_free(migrations);
    }
}

int main(void) {
    static char names[CAIRN_COUNT(rows)][160];
    struct CMUnitTest tests[CAIRN_COUNT(rows) + 1] = {
        cmocka_unit_test(a_rule_that_cannot_be_read_says_what_was_expected)};
    for (size_t i = 0; i < CAIRN_COUNT(rows); i++) {
        (void)snprintf(names[i], sizeof names[i], "%s %s to %s %s", rows[i].from, rows[i].value,
                       rows[i].to, rows[i].outcome);
        tests[i + 1] = (struct CMUnitTest){
            .name = names[i], .test_func = a_row_holds, .initial_state = (void *)&rows[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
