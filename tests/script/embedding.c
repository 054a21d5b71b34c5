/* Where a program meets its scripts: the text and files that it gives, its offers, its templates.
 */
#include "scripts.h"

#include "base/bytes.h"
#include "base/compiler.h"
#include "support/sweep.h"

#include <stdio.h>
#include <string.h>

static void text_that_is_no_script_is_refused(void **state) {
    (void)state;
    static const struct {
        const char *code;
        size_t size;
        const char *words;
    } cases[] = {{"\xfe\xff", 2, "UTF-16"},        {"a\0b\0", 4, "UTF-16"},
                 {"\0a\0b", 4, "UTF-16"},          {"a\0bc", 4, "script:1:2: the script has a NUL"},
                 {"a\0\0\0", 4, "has a NUL byte"}, {NULL, 1, "the code is NULL"}};
    cairn_error error;
    cairn_world *world = world_of("");
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        cairn_script_desc script = CAIRN_DESC(cairn_script_desc, .name = "", .code = cases[i].code,
                                              .code_size = cases[i].size);
        assert_refused(cairn_script_run(world, &script, &error), &error,
                       script.code ? CAIRN_ERROR_SCRIPT : CAIRN_ERROR_ARGUMENT, cases[i].words);
    }
    assert_int_equal(cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .code = NULL), NULL),
                     CAIRN_OK);
    assert_refused(run_script(NULL, "", &error), &error, CAIRN_ERROR_ARGUMENT, "world is NULL");
    assert_refused(run_script(world, "include a", &error), &error, CAIRN_ERROR_SCRIPT, "no loader");
    assert_world_is(world, "");
    cairn_world_free(world);
}

static const char *load(void *context, const char *path, cairn_bytes *code) {
    (void)context;
    static const char *const files[][2] = {{"d\\types.flecs", "struct Q(p: P)"},
                                           {"d\\empty.flecs", ""},
                                           {"d\\broken.flecs", "a {"},
                                           {"d\\wrong.flecs", "struct W { x {} }"}};
    for (size_t i = 0; i < CAIRN_COUNT(files); i++) {
        if (strcmp(path, files[i][0]) == 0) {
            *code = cairn_text(files[i][1]);
            return NULL;
        }
    }
    return "no such file";
}

static cairn_status run_with_files(cairn_world *world, const char *code, cairn_error *error) {
    return cairn_script_run(
        world, &CAIRN_DESC(cairn_script_desc, .name = "d\\m", .code = code, .loader = {load, NULL}),
        error);
}

static void included_files_share_types_and_keep_their_places(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"include broken", "broken.flecs:1:3: this '{' is never closed; included at d\\m:1:1"},
        {"include wrong", "wrong.flecs:1:12: the member 'x' has no type; included at d\\m:1:1"},
        {"struct W { x {} }\ninclude empty", "d\\m:1:12: the member 'x' has no type"},
        {"include \"\"", "relative path"},
        {"include .hidden", "cannot include d\\.hidden.flecs: no such file"}};
    cairn_error error;
    cairn_world *world = world_of("");
    for (size_t i = 0; i < CAIRN_COUNT(faults); i++) {
        assert_refused(run_with_files(world, faults[i][0], &error), &error, CAIRN_ERROR_SCRIPT,
                       faults[i][1]);
    }
    assert_ok(run_with_files(world,
                             "struct P(x: u8)\ninclude ./types.flecs\nconst q = Q: {{1}}\n"
                             "include \"empty\"; include types\ne { Q: q }",
                             &error),
              &error);
    assert_world_is(world, "struct P(x: u8)\nstruct Q(p: P)\nQ e({1})");
    cairn_world_free(world);
}

static const char *give_nothing(const cairn_script_call *call) {
    (void)call;
    return NULL;
}

static void offers_that_make_no_sense_are_refused(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *world = world_of("Tag, gone\nstruct Q(a: u8)");
    cairn_entity u8 = cairn_lookup(world, "flecs.meta.u8");
    cairn_entity tag = cairn_lookup(world, "Tag");
    cairn_entity gone = cairn_lookup(world, "gone");
    assert_int_equal(cairn_entity_delete(world, gone), CAIRN_OK);
#define FUNCTION(...) CAIRN_DESC(cairn_script_function_desc, .callback = give_nothing, __VA_ARGS__)
    const struct {
        cairn_script_function_desc desc;
        const char *words;
    } functions[] = {
        {CAIRN_DESC(cairn_script_function_desc, .name = "f", .result = u8), "needs a callback"},
        {FUNCTION(.result = u8), "the name is NULL"},
        {FUNCTION(.name = "f", .result = u8, .parent = gone), "the parent is not alive"},
        {FUNCTION(.name = "f", .result = tag), "type of the result"},
        {FUNCTION(.name = "f", .result = CAIRN_SCRIPT_VECTOR), "type of the result"},
        {FUNCTION(.name = "f", .result = tag, .parameters = {CAIRN_SCRIPT_VECTOR}), "the result"},
        {FUNCTION(.name = "f", .result = u8, .parameters = {tag}), "type of a parameter"},
        {FUNCTION(.name = "f", .result = u8, .parent = tag, .is_method = true), "of a method"}};
    cairn_entity made = tag;
    for (size_t i = 0; i < CAIRN_COUNT(functions); i++) {
        assert_refused(cairn_script_add_function(world, &functions[i].desc, &made, &error), &error,
                       CAIRN_ERROR_ARGUMENT, functions[i].words);
        assert_false(made);
    }
    cairn_script_constant_desc constant = CAIRN_DESC(cairn_script_constant_desc, .name = "c");
    assert_refused(cairn_script_add_constant(world, &constant, NULL, &error), &error,
                   CAIRN_ERROR_ARGUMENT, "type of the constant");
    constant.type = u8;
    assert_int_equal(cairn_script_add_constant(world, &constant, NULL, NULL), CAIRN_ERROR_ARGUMENT);
    assert_refused(cairn_script_add_constant(NULL, &constant, NULL, &error), &error,
                   CAIRN_ERROR_ARGUMENT, "the world is NULL");

    cairn_entity q = cairn_lookup(world, "Q");
    assert_ok(cairn_script_add_function(
                  world, &FUNCTION(.name = "f", .result = u8, .parameters = {q}), &made, &error),
              &error);
    assert_int_equal(made, cairn_lookup(world, "f"));
    assert_int_equal(cairn_entity_delete(world, q), CAIRN_OK);
    assert_refused(run_script(world, "const a: f({})", &error), &error, CAIRN_ERROR_SCRIPT,
                   "a type in the signature of 'f' is gone");
    cairn_world_free(world);
}

#define SIGN "template Sign { prop text: \"hi\"; prop n: 2; post { f64: 1 / n } }\n"
#define PLAIN_SIGN "struct Sign(text: string, n: i64)\n"

static void adding_a_template_gives_its_defaults_and_runs_nothing(void **state) {
    (void)state;
    test_heap heap = {0};
    cairn_error error;
    cairn_world *world = world_on(&heap, "");
    assert_null(cairn_script_defaults(world, CAIRN_PREFAB));
    assert_ok(cairn_script_take_error(world, &error), &error);
    assert_ok(run_script(world, SIGN "e {}", &error), &error);
    cairn_entity sign = cairn_lookup(world, "Sign");
    cairn_entity e = cairn_lookup(world, "e");
    for (sweep turns = SWEEP_OF(&heap); !sweep_try(&turns, cairn_add(world, e, sign), NULL);) {
        assert_false(cairn_has(world, e, sign));
    }
    assert_world_is(world, PLAIN_SIGN "Sign e(\"hi\", 2)");
    assert_int_equal(cairn_modified(world, e, sign), CAIRN_OK);
    assert_world_is(world, PLAIN_SIGN "Sign e(\"hi\", 2) { post { f64: 0.5 } }");
    cairn_world_free(world);
    assert_int_equal(heap.live, 0);
}

static void a_template_that_is_given_another_shape_is_plain_data(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *world = world_of(SIGN "template M { mut a: 1; k {} }");
    assert_ok(run_script(world, "struct Sign(more: u8)\nstruct M.mut(b: u8)\nSign e", &error),
              &error);
    assert_null(cairn_script_defaults(world, cairn_lookup(world, "Sign")));
    assert_false(cairn_lookup(world, "e.post"));
    assert_refused(run_script(world, "M m", &error), &error, CAIRN_ERROR_SCRIPT,
                   "has lost the type of its mutables");
    cairn_world_free(world);
}

static void only_the_first_failed_run_of_a_template_is_reported(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *world = world_of("template T { prop n: 1; u8: 255 / n }\nT e");
    cairn_entity type = cairn_lookup(world, "T");
    cairn_entity e = cairn_lookup(world, "e");
    for (int64_t n = 0; n >= -1; n--) {
        assert_int_equal(cairn_set(world, e, type, &n, sizeof n), CAIRN_OK);
    }
    assert_refused(cairn_script_take_error(world, &error), &error, CAIRN_ERROR_SCRIPT, "by zero");
    assert_ok(cairn_script_take_error(world, &error), &error);
    assert_int_equal(cairn_modified(world, e, type), CAIRN_OK);
    assert_int_equal(cairn_script_take_error(world, NULL), CAIRN_ERROR_SCRIPT);
    cairn_world_free(world);
}

static cairn_entity child_at(cairn_world *world, size_t position) {
    cairn_entity children[2] = {0};
    assert_int_equal(cairn_entity_children(world, cairn_lookup(world, "p"), children, 2), 2);
    return children[position];
}

/* Two unnamed siblings differ in one value only, and a reload swaps and edits both. */
static void a_reload_knows_unnamed_entities_by_values_of_any_kind(void **state) {
    (void)state;
    static const char *const kinds[][3] = {{"string", "\"a\"", "\"b\""},
                                           {"entity", "A", "B"},
                                           {"bool", "true", "false"},
                                           {"E", "X", "Y"},
                                           {"M", "X", "Y"},
                                           {"f32", "1.5", "2.5"},
                                           {"Two", "[1, 2]", "[3, 4]"},
                                           {"Many", "[1, 2, 3, 4, 5, 6, 7, 8, 9]", "[10]"}};
    for (size_t i = 0; i < CAIRN_COUNT(kinds); i++) {
        cairn_error error;
        cairn_world *world =
            world_of("A, B\nenum E(X, Y)\nbitmask M(X, Y)\narray Two(u8, 2)\nvector Many(u8)");
        cairn_entity was[2] = {0};
        for (int turn = 0; turn < 2; turn++) {
            char code[256];
            (void)snprintf(
                code, sizeof code, "p { OrderedChildren; { %s: %s; i8: %d }; { %s: %s; i8: %d } }",
                kinds[i][0], kinds[i][1 + turn], turn, kinds[i][0], kinds[i][2 - turn], turn);
            cairn_script_desc script =
                CAIRN_DESC(cairn_script_desc, .code = code, .is_managed = true);
            assert_ok(cairn_script_run(world, &script, &error), &error);
            for (size_t at = 0; at < 2 && !turn; at++) {
                was[at] = child_at(world, at);
            }
        }
        assert_int_equal(child_at(world, 0), was[1]);
        assert_int_equal(child_at(world, 1), was[0]);
        cairn_world_free(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_that_is_no_script_is_refused),
        cmocka_unit_test(included_files_share_types_and_keep_their_places),
        cmocka_unit_test(offers_that_make_no_sense_are_refused),
        cmocka_unit_test(adding_a_template_gives_its_defaults_and_runs_nothing),
        cmocka_unit_test(a_template_that_is_given_another_shape_is_plain_data),
        cmocka_unit_test(only_the_first_failed_run_of_a_template_is_reported),
        cmocka_unit_test(a_reload_knows_unnamed_entities_by_values_of_any_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
