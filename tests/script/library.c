/* The built-in functions. The expected values are those that Flecs 4.1.6 gives. */
#include "scripts.h"

#include <stdio.h>
#include <string.h>

#include "base/compiler.h"
#include "script/built_in.h"

static const char prelude[] = "using flecs.script.*\n"
                              "struct D(v: f64)\nstruct U(v: u64)\nstruct S(v: string)\n"
                              "struct V(x: f32, y: f32)\nstruct W(x: f64, y: f64)\n"
                              "struct I(x: i32, y: i32)\n"
                              "const v = V: {3.1, 4.7}\nconst w = W: {3.1, 4.7}\n"
                              "const z = V: {0, 0}\nconst h = V: {1, 9}\nconst i = I: {3, 4}\n"
                              "const r = Rng: {seed: 7}\nconst none = entity: 0\n"
                              "@brief Short\n@name Long\nouter { inner { Prefab } }\n";

typedef char script_text[1024];

static const char *script_with(script_text text, const char *body) {
    (void)snprintf(text, sizeof(script_text), "%se {\n%s\n}", prelude, body);
    return text;
}

static void check_pairs(const char *const (*pairs)[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        script_text computed;
        script_text literal;
        if (!same_root(script_with(computed, pairs[i][0]), script_with(literal, pairs[i][1]))) {
            fail_msg("%s is not %s", pairs[i][0], pairs[i][1]);
        }
    }
}

static void numbers_and_vectors_have_the_bits_of_flecs(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"W: {sin(1), PI}", "W: {0.8414709848078965, 3.141592653589793}"},
        {"W: {ldexp(1, 2.9), ldexp(1, -2.9)}", "W: {4, 0.25}"},
        {"W: {min(sqrt(-1), 1), max(2, sqr(3))}", "W: {1, 9}"},
        {"V: clamp(v, 3.5, 4)", "V: {3.5, 4}"},
        {"I: clamp(i, 3.5, 3.9)", "I: {3, 3}"},
        {"W: {clamp(5, 1, 3.5), clamp(2.0, 3.0, 1.0)}", "W: {3, 3}"},
        {"W: {lerp(0, 10, 0.25), normalize(-3)}", "W: {2.5, -1}"},
        {"V: lerp(v, h, 0.33)", "V: {2.4069998264312744, 6.1189999580383301}"},
        {"V: smoothstep(v, h, 0.33)", "V: {1, 0}"},
        {"V: smoothstep(z, h, 0.33)", "V: {0.25482600927352905, 0.0039347410202026367}"},
        {"W: {dot(v, h), length(v)}", "W: {45.399998188018799, 5.6302750923746396}"},
        {"W: {length_sq(v), length(i)}", "W: {31.699997615814254, 5}"},
        {"V: normalize(v)", "V: {0.5505947470664978, 0.83477270603179932}"},
        {"W: normalize(w)", "W: {0.5505947458271756, 0.83477267915733078}"},
        {"V: normalize(z)", "V: {0, 0}"},
        {"W: {perlin2(0.3, 0.7), perlin2(-17.25, 300.6)}",
         "W: {-0.19107887904000009, -0.10878731250000417}"},
    };
    check_pairs(pairs, CAIRN_COUNT(pairs));
}

static void rng_gives_the_sequence_of_flecs(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"U: {r.u(18446744073709551615)}", "U: {15716686228594970318}"},
        {"W: {r.f(1), r.f(10)}", "W: {0.85200326766578383, 6.0510176942230149}"},
        {"W: {r.u(0), r.u(1000000)}", "W: {0, 5304}"},
        {"const q = Rng: {}\nW: {q.u(1000000), q.u(1000000)}", "W: {572814, 384220}"},
        {"const q: r\nW: {q.u(1000000), r.u(1000000)}", "W: {970318, 5304}"},
        {"for n in 0..2 { const q = Rng: {7}\nU: {q.u(1000000)} }", "U: {5304}"},
        {"for n in 0..2 { const q = Rng: {}\nU: {q.u(1000000)} }", "U: {384220}"},
        {"for n in 0..2 { const q = Rng: {seed: 7}\nU: {q.u(1000000)} }", "U: {970318}"},
        {"const a: r.u(5)\nU: {r.seed}", "U: {7}"},
    };
    check_pairs(pairs, CAIRN_COUNT(pairs));
}

static void entities_answer_questions(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"S: {\"{outer.inner.name()} {outer.inner.path()} {outer.inner.parent().name()}\"}",
         "S: {\"inner outer.inner outer\"}"},
        {"S: {\"{Prefab.path()} {f32.path()} {none.path()}\"}",
         "S: {\"Prefab flecs.meta.f32 #0\"}"},
        {"S: {\"{outer.doc_name()} {outer.doc_brief()} {e.doc_name()}\"}", "S: {\"Long Short e\"}"},
        {"S: {e.doc_link()}", "S: {}"},
        {"const a: outer.lookup(\"inner\")\nconst b: #0.lookup(\"outer.inner\")\n"
         "const c: outer.lookup(\"e\")\nconst d: #0.lookup(\"Prefab\")\nS: {\"$a $b $c $d\"}",
         "S: {\"outer.inner outer.inner #0 Prefab\"}"},
        {"S: {\"{outer.inner.has(Prefab)} {outer.has(Prefab)} {V.x.has(pair(ChildOf, V))}\"}",
         "S: {\"true false true\"}"},
        {"V: {}\nS: {\"{V.has(flecs.meta.struct)} {V.has(Component)} {e.has(Component)}\"}",
         "V: {}\nS: {\"true true false\"}"},
    };
    check_pairs(pairs, CAIRN_COUNT(pairs));
}

static void bad_calls_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"I: lerp(i, i, 0.5)", "must be f32 or f64"},
                                           {"S: {none.name()}", "no entity"},
                                           {"const p: pair(none, e)", "two entities"},
                                           {"S: {flecs.script.platform.cpu}", "unresolved"}};
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        cairn_error error;
        script_text text;
        cairn_world *world = world_of("");
        assert_refused(run_script(world, script_with(text, cases[i][0]), &error), &error,
                       CAIRN_ERROR_SCRIPT, cases[i][1]);
        cairn_world_free(world);
    }
}

static void the_tables_are_in_order(void **state) {
    (void)state;
    for (cairn_home home = 0; home < CAIRN_HOME_COUNT; home++) {
        size_t count = 0;
        const cairn_built_in *table = cairn_library_list(home, &count);
        for (size_t i = 1; i < count; i++) {
            assert_true(strcmp(table[i - 1].name, table[i].name) < 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_and_vectors_have_the_bits_of_flecs),
        cmocka_unit_test(rng_gives_the_sequence_of_flecs),
        cmocka_unit_test(entities_answer_questions),
        cmocka_unit_test(bad_calls_are_refused),
        cmocka_unit_test(the_tables_are_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
