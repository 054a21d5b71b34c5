/* What the linter finds in each kind of statement and value, and where pinning puts each id. */
#include "scripts.h"

#include "base/buffer.h"
#include "cairn/lint.h"

#include <stdio.h>
#include <string.h>

static void note_finding(void *text, const cairn_error *finding) {
    char place[32];
    (void)snprintf(place, sizeof place, "%u:%u ", (unsigned)finding->line,
                   (unsigned)finding->column);
    cairn_buffer_append_text(text, place);
    cairn_buffer_append(text, finding->message, strcspn(finding->message, ";"));
    cairn_buffer_append_byte(text, '|');
}

#define VARIABLE "a variable is not allowed|"
#define READ "a variable's value is not a literal|"
#define COMPUTED "a computed value is not a literal|"
#define UNNAMED "an unnamed entity is not allowed|"

static void the_linter_finds_all_that_is_computed(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"e { M: A | B | 8 | 18446744073709551615; P: {x: -1, [a: #0]}; (a, b) }", ""},
        {"e { a: -sync.Infinity; b: sync.Hex(\"00\"); c: #0.sync.Hex(\"00\"); d: [1: 2] }", ""},
        {"using a\nusing a.*\nmodule m\ne { a: PI; b: os; c: x.PI; d: math.x; e: platform.x }", ""},
        {"with P(1) { K e : a, b }\n$ { P }\n#000102030405060708090a0b0c0d0e0f {}", ""},
        {"a { using flecs.script.math }\nb { f: PI }", ""},
        {"e { a: 1 | 2; b: A + B }", "1:8 " COMPUTED "1:18 " COMPUTED},
        {"e { a: !b; c: -(1 + 2) }", "1:8 " COMPUTED "1:15 " COMPUTED},
        {"e { a: -b; c: -d.e; f: -#0 }", "1:8 " COMPUTED "1:15 " COMPUTED "1:24 " COMPUTED},
        {"const v: 1\ne { a: v; b: A | v }", "1:1 " VARIABLE "2:8 " READ "2:14 " COMPUTED},
        {"a { export const v: 1 }\ne { a: v; b: $v }", "1:5 " VARIABLE "2:14 " READ},
        {"using flecs.script.math\ne { a: PI; b: E; c: F; d: x.E }", "2:8 " READ "2:15 " READ},
        {"using flecs.script.platform\ne { a: os; b: x.os }", "2:8 " READ},
        {"using flecs.script.*\ne { a: LINUX; b: PI }", "2:8 " READ "2:18 " READ},
        {"e { a: math.PI; b: platform.os }", "1:8 " READ "1:20 " READ},
        {"e { P: {x += 1} }", "1:9 a computed value ('+=' or '*=') is not a literal|"},
        {"e { a: b[P].x }", "1:8 a value computed from another is not a literal|"},
        {"e { a: b[P] }", "1:8 a value computed from another is not a literal|"},
        {"e { a: f(1) }", "1:8 a value computed by a function is not a literal|"},
        {"e { a: [1..2] }", "1:9 a computed range is not a literal|"},
        {"e { a: match 1 { 1: 2 } }", "1:8 a value computed by 'match' is not a literal|"},
        {"e { a: new {} }", "1:8 'new' is not a literal|1:12 " UNNAMED},
        {"e { a: \"$x\" }", "1:8 an interpolated string is not a literal|"},
        {"\"e$i\" : $b {}", "1:1 an interpolated name is not a literal|"
                            "1:9 a name from a variable is not a literal|"},
        {"#12 {}\n#12.k {}", "1:1 " UNNAMED},
        {"template T { prop a: 1; b: a }", "1:1 a template is not allowed|1:28 " READ},
        {"fn f() -> i32 { 1 + 1 }", "1:1 a function is not allowed|"},
        {"if 1 > 2 { _ {} } else {}", "1:1 a condition ('if') is not allowed|1:12 " UNNAMED},
        {"for i in 0..2 { e { a: i } }", "1:1 a loop is not allowed|1:24 " READ},
        {"include x", "1:1 an include is not allowed, since it cannot be checked|"},
    };
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        cairn_error error;
        cairn_buffer found = {0};
        cairn_script_desc script = CAIRN_DESC(cairn_script_desc, .name = "t", .code = cases[i][0],
                                              .code_size = strlen(cases[i][0]));
        assert_ok(cairn_script_lint(&script, NULL, note_finding, &found, &error), &error);
        assert_string_equal(cairn_buffer_terminate(&found), cases[i][1]);
        cairn_buffer_free(&found);
    }
}

/* Replaces each quoted id with a question mark. */
static void hide_ids(char *text) {
    for (; (text = strchr(text, '"')) != NULL; text++) {
        if (strspn(text + 1, "0123456789abcdef") == 32) {
            *text = '?';
            memmove(text + 1, text + 34, strlen(text + 34) + 1);
        }
    }
}

static void pinning_only_inserts_ids(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{}", "{ sync.Id: ? }"},
        {"{u8: 1}", "{ sync.Id: ?; u8: 1}"},
        {"#12 { u8: 1 }", "#12 { sync.Id: ?; u8: 1 }"},
        {"a, #12", "a, #12"},
        {"a,_", "a,_"},
        {"{\n}", "{\n  sync.Id: ?\n}"},
        {"_\n{\n   u8: 1\n}", "_\n{\n   sync.Id: ?\n   u8: 1\n}"},
        {"a {\r\n\t{ // c\r\n\t}\r\n}", "a {\r\n\t{ // c\r\n\t\tsync.Id: ?\r\n\t}\r\n}"},
        {"a {\r {\r }\r}", "a {\r {\r   sync.Id: ?\r }\r}"},
        {"{ /* c */ }", "{ sync.Id: ? /* c */ }"},
        {"\xef\xbb\xbfu8(1); u8(2)\nb {}",
         "\xef\xbb\xbfu8(1) { sync.Id: ? }; u8(2) { sync.Id: ? }\nb {}"},
        {"a { u8(1) }", "a { u8(1) { sync.Id: ? } }"},
        {"sync.Bytes([1,\n2])\n{}", "sync.Bytes([1,\n2]) { sync.Id: ? }\n{ sync.Id: ? }"},
        {"_ = u8: 1 +\n2\n<< 1\nb {}", "with sync.Id(?) { _ = u8: 1 +\n2\n<< 1 }\nb {}"},
        {"entity(new {})", "entity(new { sync.Id: ? }) { sync.Id: ? }"},
        {"{ sync.Id: \"000102030405060708090a0b0c0d0e0f\" }\n{}", "{ sync.Id: ? }\n{ sync.Id: ? }"},
        {"template T { {} }\nT t\nt { T: {} }", "template T { { sync.Id: ? } }\nT t\nt { T: {} }"},
    };
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        cairn_error error;
        cairn_buffer pinned = {0};
        cairn_world *world = world_of("");
        assert_ok(cairn_script_pin(world, &CAIRN_DESC(cairn_script_desc, .code = cases[i][0]), NULL,
                                   NULL, &pinned, &error),
                  &error);
        bool refers_to_pinned = strstr(cases[i][0], "new") != NULL;
        assert_true(same_root(cases[i][0], cairn_buffer_terminate(&pinned)) || refers_to_pinned);
        hide_ids((char *)pinned.data);
        assert_string_equal((char *)pinned.data, cases[i][1]);
        cairn_buffer_free(&pinned);
        cairn_world_free(world);
    }
}

static void an_absent_script_is_empty(void **state) {
    (void)state;
    cairn_buffer pinned = {0};
    cairn_world *world = world_of("");
    cairn_script_desc script = CAIRN_DESC(cairn_script_desc, .name = "");
    assert_int_equal(cairn_script_lint(&script, NULL, note_finding, &pinned, NULL), CAIRN_OK);
    assert_int_equal(cairn_script_pin(world, &script, NULL, NULL, &pinned, NULL), CAIRN_OK);
    assert_int_equal(pinned.size, 0);
    assert_int_equal(cairn_script_pin(world, &script, NULL, NULL, NULL, NULL),
                     CAIRN_ERROR_ARGUMENT);
    cairn_buffer_free(&pinned);
    cairn_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_linter_finds_all_that_is_computed),
        cmocka_unit_test(pinning_only_inserts_ids),
        cmocka_unit_test(an_absent_script_is_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
