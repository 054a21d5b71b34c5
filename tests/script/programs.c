/* Scripts that compute, checked against the plain declarations that they must equal. */
#include "scripts.h"
#include "support/sweep.h"

#include "script/decimal.h"

#include <stdio.h>
#include <string.h>

#define V "struct V(x: i32, y: i32)\n"
#define ROW V "template Row { prop n: i32 = 2; for i in 0..n { _ { V: {i} } } }\n"
#define PLAIN_ROW V "struct Row(n: i32)\n"

static void computed_scripts_have_the_roots_of_plain_ones(void **state) {
    (void)state;
    static const char *const twins[][2] = {
        {"for i in 1..3 { \"e$i\" {} }", "e1, e2"},
        {"for i in 0..3 { if i == 1 { continue }; \"e$i\" {} }",
         "for i in 0..3 { if i != 1 { \"e$i\" {} } }"},
        {"vector L(u8)\nconst l = L: [4, 5]\nfor (i, v) in l { \"e{i}_$v\" {} }",
         "vector L(u8)\nconst l = L: [4, 5]\nfor i in 0..2 { \"e{i}_{l[i]}\" {} }"},
        {"map M(i32, u8)\nconst m = M: [1: 2]\nfor (k, v) in m { \"e{k}.f$v\" {} }",
         "map M(i32, u8)\ne1.f2 {}"},
        {"template T { prop a: f32 = 1; f32: a }\nT e",
         "template T { prop a = f32: 1; f32: a }\nT e"},
        {V "e { V: match 2 { 1: {1}; 2: {2, 3}; _: {4} } }", V "V e(2, 3)"},
        {"e { entity: new f {} }", "e { f {}; entity: f }"},
        {"fn f(n: i32) -> i32 { match n { 0: 1; _: n * f(n - 1) } }\ne { i32: f(5) }",
         "e { i32: 120 }"},
        {"const x: 12.5\ne { string: \"$x {x:*^8.1} {x:+07.0} {x:.2E}\" }",
         "e { string: \"12.500000 **12.5** +000012 1.25E+01\" }"},
        {ROW "Row e", PLAIN_ROW "Row e(2) { _ { V: {0} }; _ { V: {1} } }"},
        {ROW "Row e(5) { own {} }\ne { Row: {1} }", PLAIN_ROW "Row e(1) { own {}; _ { V } }"},
        {ROW "prefab p { Row k(1) }\ne : p {}",
         PLAIN_ROW "prefab p { Row k(1) }\ne : p { k { _ { V } } }"},
        {"template T { mut m: 1; i64: m }\nT e\ne { T.mut: {7} }",
         "template T { mut m: 7; i64: m }\nT e"},
        {"template A { i32: 1 }\ntemplate B { A a() { i32: 2 } }\nB e",
         "template A {}\ntemplate B {}\nB e { A a { i32: 1 } }"},
        {"template T { c {}; entity: c }\nc {}\nT e",
         "template T {}\nc {}\nT e { c {}; entity: c }"},
        {"const n: 0\n\"#$n\" { \"a\\.b\" {} }", "\"#0\" { \"a\\.b\" {} }"},
        {"K { a {} }\nR { (OneOf, K) }\ne { (R, a) }", "K.a {}\nR { (OneOf, K) }\ne { (R, K.a) }"},
        {"template T { prop e: entity = 0; if $e { set {} } }\nT a\nT b(a)",
         "template T { prop e: entity = 0 }\nT a\nT b(a) { set {} }"},
        {"a.b {}\nif a.parent() == 0 { top {} }\nif 0 != a.b.parent() { below {} }",
         "a.b, top, below"},
        {"a {}\ne { i32: match a { 0: 1; _: 2 } }", "a {}\ne { i32: 2 }"},
        {"a { string }\nif a[string] { b {} }\nif \"false\" { c {} }", "a { string }\nc {}"},
        {"template T { if true { prop a: 1; i64: a }; c { mut m: 2; i64: m } }\nT e(3)",
         "template T { prop a: 1; mut m: 2; i64: a; c { i64: m } }\nT e(3)"},
        {"template A\ntemplate B\nA e()", "template A {}\ntemplate B {}\nA e()"},
        {"template A { c { i32: 1 } }\ntemplate B { c { u8: 1 } }\ne { A: {}; B: {}; A: {} }",
         "template A {}\ntemplate B {}\ne { A; B; c { i32: 1 } }"},
        {"fn f() -> i32 { 1 }\na { fn f() -> i32 { 2 }; i32: #0.f() }", "a { i32: 1 }"},
        {"a {}\nb { Parent: {a} }", "a.b {}"},
        {"const a: new {}\nconst b: new { c {} }\nconst p: Prefab\ne { string: \"$b $a $b $p\" }",
         "{}\n{ c {} }\ne { string: \"#1 #2 #1 Prefab\" }"},
        {"const a: match 1 { 1: 7; 2: flecs.script.math.sqrt(2) }\ne { string: \"$a\" }",
         "e { string: \"7.000000\" }"},
        {"using flecs.script.math\nconst s: 3\n"
         "for i in 0..2 { const r = Rng: {s + 4}; \"e$i\" { u64: r.u(1000) } }",
         "e0 { u64: 318 }\ne1 { u64: 304 }"},
        {"template T { a { i32: 1 }; b { (a, a); i32: a[i32] }; entity: this }\nT e",
         "template T {}\nT e { a { i32: 1 }; b { (a, a); i32: 1 }; entity: e }"},
        {V "vector L(V)\ntemplate T { prop l = L: [{1}]; for v in l { i32: v.x } }\nT e",
         V "vector L(V)\ntemplate T { prop l = L: [{1}] }\nT e { i32: 1 }"},
        {"using flecs.script\nplatform {}\ne { entity: platform }",
         "platform {}\ne { entity: platform }"},
#if defined(__linux__)
        {"using flecs.script\ne { string: platform.os; bool: platform.WINDOWS }\n"
         "using flecs.script.*\nif POSIX && LINUX { f {} }",
         "e { string: \"linux\"; bool: false }\nf {}"},
#endif
        {"primitive M(F32)\ne { M: 1.5 }", "M { primitive: {kind: F32} }\nM e(1.5)"},
    };
    for (size_t i = 0; i < CAIRN_COUNT(twins); i++) {
        if (!same_root(twins[i][0], twins[i][1])) {
            fail_msg("differs from its twin: %s", twins[i][0]);
        }
    }
}

static void floats_are_written_as_printf_writes_them(void **state) {
    (void)state;
    uint64_t bits = 1;
    for (int i = 0; i < 3000; i++) {
        bits = (bits * 6364136223846793005U) + 1442695040888963407U;
        double value = (double)(bits >> 52) / 64;
        uint64_t finite = bits & ~((uint64_t)1 << 52);
        if (i % 3 == 0) {
            memcpy(&value, &finite, sizeof value);
        }
        int precision = (int)(bits >> 20 & (i % 50 ? 7 : 1023));
        char expected[1400];
        (void)snprintf(expected, sizeof expected, i % 2 ? "%.*e" : "%.*f", precision, value);
        cairn_buffer text = {0};
        cairn_decimal_append(&text, value, precision, i % 2 ? 'e' : 0);
        assert_string_equal(cairn_buffer_terminate(&text), expected);
        cairn_buffer_free(&text);
    }
}

static void definitions_keep_only_the_constants_that_they_use(void **state) {
    (void)state;
    enum {
        COUNT = 2000
    };
    cairn_error error;
    cairn_buffer code = {0};
    for (int i = 0; i < COUNT; i++) {
        char line[80];
        (void)snprintf(line, sizeof line, "const c%d: %d\nfn f%d() -> i32 { c%d }\n", i, i, i, i);
        cairn_buffer_append_text(&code, line);
    }
    cairn_world *world = world_of("");
    assert_ok(cairn_script_run(world,
                               &CAIRN_DESC(cairn_script_desc, .code = cairn_buffer_terminate(&code),
                                           .budgets.memory = (uint64_t)COUNT * 2000),
                               &error),
              &error);
    assert_ok(run_script(world, "e { i32: f7() + f1999() }", &error), &error);
    assert_world_is(world, "e { i32: 2006 }");
    cairn_world_free(world);
    cairn_buffer_free(&code);
}

static void setting_props_from_c_runs_the_template_again(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *world = world_of(ROW "Row e(4)");
    cairn_entity row = cairn_lookup(world, "Row");
    assert_int_equal(*(const int32_t *)cairn_script_defaults(world, row), 2);
    assert_refused(run_script(world, "template Row { prop n: i32 = 0 }\nNope x", &error), &error,
                   CAIRN_ERROR_SCRIPT, "Nope");
    assert_int_equal(cairn_set(world, cairn_lookup(world, "e"), row, &(int32_t){1}, 4), CAIRN_OK);
    assert_ok(cairn_script_take_error(world, &error), &error);
    assert_world_is(world, PLAIN_ROW "Row e(1) { _ { V } }");

    assert_ok(run_script(world, "template Row { prop n: i32 = 1; f64: 1 / n }", &error), &error);
    assert_int_equal(cairn_set(world, cairn_lookup(world, "e"), row, &(int32_t){0}, 4), CAIRN_OK);
    assert_refused(cairn_script_take_error(world, &error), &error, CAIRN_ERROR_SCRIPT, "by zero");
    assert_world_is(world, PLAIN_ROW "Row e(0) { _ { V } }");
    cairn_world_free(world);
}

static const char *load(void *context, const char *path, cairn_bytes *code) {
    (void)context;
    static const char *const files[][2] = {{"d/row.flecs", ROW},
                                           {"d/once.flecs", "{ i32: 1 }"},
                                           {"d/loop.flecs", "include loop"},
                                           {"d/s/bad.flecs", "template T { i32: \"x\" }\n\nT e"}};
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
        world,
        &CAIRN_DESC(cairn_script_desc, .name = "d/main", .code = code, .loader = {load, NULL},
                    .budgets = {.steps = 200000, .entities = 500, .memory = 1 << 20}),
        error);
}

static void faults_name_their_chain_and_change_nothing(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a {}\ninclude s/bad",
         "d/s/bad.flecs:1:19: expected a number, found the string \"x\"; in the "
         "template 'T', used at d/s/bad.flecs:3:1; included at d/main:2:1"},
        {"include loop", "d/loop.flecs includes itself"},
        {"include ../row", "without '..'"},
        {"include none", "cannot include d/none.flecs: no such file"},
        {"for i in 0..2000000000 { }", "budget of 200000 steps"},
        {"template T { T(); T() }\nT e", "budget of 500 entities"},
        {"template T { T: {} }\nT e", "budget of 1024 levels"},
        {"fn f(a: i32) -> i32 { f(a) }\nconst x: f(1)", "budget of 1024 levels"},
        {"fn f(a: string) -> string { f(\"$a$a\") }\nconst x: f(\"a\")", "bytes of memory"},
        {"struct Big(n: {u8, count: 50000})\nprefab P { Big }\nfor i in 0..99 { _ : P {} }",
         "bytes of memory"},
        {"using flecs.script.math\nconst x: sqrtt(1)", "did you mean 'sqrt'?"},
        {"const gap: 1\ntemplate T { i32: $gapp }\nT e", "did you mean 'gap'?"},
        {"const x: match 3 { 1: 2 }", "no case of this match"},
        {"Tag {}\ntemplate T {\n if false { Tga } }", "d/main:3:13: unresolved identifier 'Tga'"},
        {"template T { prop size: 1; c { i32: 2 * sise } }", "did you mean 'size'?"},
        {V "template T { for i in 0..1 { V e(z: i) } }", "unknown member 'z' of V"},
        {"template T { c : Nope {} }", "unresolved identifier 'Nope'"},
        {"template T { template U {} }", "inside another"},
        {"fn f(a: i32) -> i32 { b }", "unresolved identifier 'b'"},
        {"fn f(a: i32, a: i32) -> i32 { a }", "declared twice"},
        {"const x: match 1 { 1: 2; 2: \"b\" }", "mix numbers and strings"},
        {"assembly T { }", "write 'template'"},
        {"using flecs.script\nconst x: math.sqrtt(1)", "did you mean 'sqrt'?"},
        {V "struct W(z: i32)\nconst v = V: {}\ne { W: v }", "type W, found one of type V"},
        {V "e { V: {z: 1} }", "unknown member 'z' of V"},
        {"a {}\nif a == 1 {}", "the types entity and i64"},
        {"T {}\n$ :- T", "is from Flecs 3"},
        {"T {}\ne :- T", "is from Flecs 3"},
        {"T {}\ne { - T }", "Flecs 3"},
    };
    cairn_world *world = world_of("");
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        cairn_error error;
        char text[CAIRN_ERROR_TEXT_SIZE];
        assert_int_not_equal(run_with_files(world, cases[i][0], &error), CAIRN_OK);
        if (!strstr(cairn_error_format(&error, text, sizeof text), cases[i][1])) {
            fail_msg("%s gave %s", cases[i][0], text);
        }
    }
    assert_world_is(world, "");
    cairn_world_free(world);
}

static cairn_status manage(cairn_world *world, const char *name, const char *code,
                           cairn_error *error) {
    return cairn_script_run(world,
                            &CAIRN_DESC(cairn_script_desc, .name = name, .code = code,
                                        .loader = {load, NULL}, .is_managed = true),
                            error);
}

static void managed_scripts_include_a_file_once(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *world = world_of("");
    for (int i = 0; i < 2; i++) {
        assert_ok(manage(world, "d/a", "include once\ninclude once\na {}", &error), &error);
        assert_ok(manage(world, "d/b", "include once\nb {}", &error), &error);
        assert_world_is(world, "{ i32: 1 }\na, b");
    }
    assert_refused(manage(world, "d/once.flecs", "{}", &error), &error, CAIRN_ERROR_SCRIPT,
                   "included by d/a");
    assert_ok(manage(world, "d/a", "", &error), &error);
    assert_ok(manage(world, "d/once.flecs", "{ i32: 2 }", &error), &error);
    assert_ok(manage(world, "d/b", "include once\nb {}", &error), &error);
    assert_world_is(world, "{ i32: 2 }\nb {}");
    cairn_world_free(world);
}

static const char *add_to_each(const cairn_script_call *call) {
    if (call->element_kind != CAIRN_KIND_I32) {
        return "only for i32";
    }
    for (size_t i = 0; i < call->element_count; i++) {
        ((int32_t *)call->result)[i] =
            ((int32_t *)call->arguments[0])[i] + *(int32_t *)call->arguments[1];
    }
    return NULL;
}

static const char *area(const cairn_script_call *call) {
    const int32_t *sides = call->arguments[0];
    *(int32_t *)call->result = sides[0] * sides[1];
    return NULL;
}

static void scripts_use_what_the_program_offers(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *world = world_of(V);
    cairn_entity i32 = cairn_lookup(world, "flecs.meta.i32");
    cairn_script_function_desc plus = CAIRN_DESC(
        cairn_script_function_desc, .name = "plus", .parameters = {CAIRN_SCRIPT_VECTOR, i32},
        .result = CAIRN_SCRIPT_VECTOR, .callback = add_to_each);
    cairn_script_function_desc method =
        CAIRN_DESC(cairn_script_function_desc, .name = "area", .parent = cairn_lookup(world, "V"),
                   .is_method = true, .result = i32, .callback = area);
    cairn_script_constant_desc ten =
        CAIRN_DESC(cairn_script_constant_desc, .name = "ten", .type = i32, .value = &(int32_t){10});
    assert_ok(cairn_script_add_function(world, &plus, NULL, &error), &error);
    assert_ok(cairn_script_add_function(world, &method, NULL, &error), &error);
    assert_ok(cairn_script_add_constant(world, &ten, NULL, &error), &error);
    assert_refused(cairn_script_add_function(world, &plus, NULL, &error), &error,
                   CAIRN_ERROR_EXISTS, "taken");
    assert_refused(run_script(world, "const x: plus(1.5, 1)", &error), &error, CAIRN_ERROR_SCRIPT,
                   "plus: only for i32");
    assert_ok(
        run_script(world, "const v = V: {2, 3}\ne { V: plus(v, ten); i32: $v.area() }", &error),
        &error);
    assert_world_is(world, V "e { V: {12, 13}; i32: 6 }");
    cairn_world_free(world);
}

static void running_out_of_memory_takes_code_back(void **state) {
    (void)state;
    static const char code[] =
        "include row\nconst s: \"a\"\n"
        "fn f(a: string) -> string { \"$a$s{1.5:4}\" }\n"
        "template T { prop t: \"x\"; mut m: 1; Row \"{t}_\"(1); string: f(t) }\n"
        "prefab p { T: {} }\ne : p { T: {\"y\"} }";
    test_heap heap = {0};
    cairn_error error;
    cairn_world *world = NULL;
    assert_ok(
        cairn_world_new(&CAIRN_DESC(cairn_world_desc, .allocator = test_heap_allocator(&heap)),
                        &world, &error),
        &error);
    for (sweep turns = SWEEP_OF(&heap);
         !sweep_try(&turns, run_with_files(world, code, &error), &error);) {
        assert_false(cairn_lookup(world, "Row"));
    }
    assert_true(cairn_lookup(world, "e.y_"));
    assert_false(cairn_lookup(world, "e.x_"));
    cairn_world_free(world);
    assert_int_equal(heap.live, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(computed_scripts_have_the_roots_of_plain_ones),
        cmocka_unit_test(floats_are_written_as_printf_writes_them),
        cmocka_unit_test(definitions_keep_only_the_constants_that_they_use),
        cmocka_unit_test(setting_props_from_c_runs_the_template_again),
        cmocka_unit_test(faults_name_their_chain_and_change_nothing),
        cmocka_unit_test(managed_scripts_include_a_file_once),
        cmocka_unit_test(scripts_use_what_the_program_offers),
        cmocka_unit_test(running_out_of_memory_takes_code_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
