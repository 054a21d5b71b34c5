/* Linting and pinning through the library. tests/cli has their texts in detail. */
#include "scripts.h"
#include "support/sweep.h"

#include "base/buffer.h"
#include "cairn/lint.h"

#include <string.h>

#define SCRIPT "struct P(x: i32)\n_ { P: {1 + 1} }\nP(3)\nfor i in 0..2 { _ {} }\n_ = P: {4}\n"

static const cairn_script_desc script = {.struct_size = sizeof script, .code = SCRIPT};

static void count_finding(void *count, const cairn_error *finding) {
    assert_true(finding->line > 0);
    ++*(size_t *)count;
}

static void linting_survives_any_failed_allocation(void **state) {
    (void)state;
    test_heap heap = {0};
    cairn_allocator allocator = test_heap_allocator(&heap);
    for (sweep turns = SWEEP_OF(&heap); !turns.is_over;) {
        size_t findings = 0;
        bool passed = sweep_try(
            &turns, cairn_script_lint(&script, &allocator, count_finding, &findings, NULL), NULL);
        assert_int_equal(findings, passed ? 6 : 0);
        assert_int_equal(heap.live, 0);
    }
}

static void pinning_leaves_the_world_alone_whatever_fails(void **state) {
    (void)state;
    test_heap heap = {0};
    cairn_error error;
    cairn_world *world = NULL;
    cairn_buffer pinned = {.allocator = test_heap_allocator(&heap)};
    assert_ok(cairn_world_new(&CAIRN_DESC(cairn_world_desc, .allocator = pinned.allocator), &world,
                              &error),
              &error);
    for (sweep turns = SWEEP_OF(&heap); !sweep_try(
             &turns, cairn_script_pin(world, &script, NULL, NULL, &pinned, &error), &error);) {
        assert_int_equal(pinned.size, 0);
        pinned.failed = false;
        assert_false(cairn_lookup(world, "P"));
    }
    assert_false(cairn_lookup(world, "P"));
    assert_true(pinned.size > sizeof SCRIPT);
    assert_true(same_root(SCRIPT, cairn_buffer_terminate(&pinned)));
    cairn_buffer_free(&pinned);
    cairn_world_free(world);
    assert_int_equal(heap.live, 0);
}

static void pinning_passes_over_what_can_have_no_body(void **state) {
    (void)state;
    static const char code[] = "prefab p\na { _, b, _ }\n_ : p";
    cairn_error error;
    cairn_world *world = world_of("");
    cairn_buffer pinned = {0};
    size_t findings = 0;
    assert_ok(cairn_script_pin(world, &CAIRN_DESC(cairn_script_desc, .code = code), count_finding,
                               &findings, &pinned, &error),
              &error);
    assert_int_equal(findings, 2);
    assert_non_null(strstr(cairn_buffer_terminate(&pinned), "_ : p { sync.Id"));
    assert_true(same_root(code, cairn_buffer_terminate(&pinned)));
    cairn_buffer_free(&pinned);
    cairn_world_free(world);
}

static void missing_arguments_are_refused(void **state) {
    (void)state;
    cairn_error error;
    cairn_buffer pinned = {0};
    assert_refused(
        cairn_script_lint(&CAIRN_DESC(cairn_script_desc, .code_size = 1), NULL, NULL, NULL, &error),
        &error, CAIRN_ERROR_ARGUMENT, "NULL");
    assert_refused(cairn_script_pin(NULL, &script, NULL, NULL, &pinned, &error), &error,
                   CAIRN_ERROR_ARGUMENT, "world");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linting_survives_any_failed_allocation),
        cmocka_unit_test(pinning_leaves_the_world_alone_whatever_fails),
        cmocka_unit_test(pinning_passes_over_what_can_have_no_body),
        cmocka_unit_test(missing_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
