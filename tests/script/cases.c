/* The scripts in the folder `cases`, each with the plain declarations that it must equal or the
 * error that it must give. cases/prelude.flecs runs before each, and says how they are written. */
#include "scripts.h"

#include "base/buffer.h"
#include "cairn/script_writer.h"
#include "support/sweep.h"

#include <stdlib.h>
#include <string.h>

#define FOLDER CAIRN_SOURCE_DIR "/tests/script/cases/"
#define LINE_BREAK " \xc2\xb6 "

enum {
    WRITTEN_SHARE = 16
};

typedef void case_fn(const char *prelude, const char *code, const char *expected);

/* Ends the line that `*text` is at, and moves on to the next. */
static char *take_line(char **text) {
    char *line = *text;
    size_t size = strcspn(line, "\r\n");
    *text += size + strspn(line + size, "\r\n");
    line[size] = '\0';
    for (char *at = line; (at = strstr(at, LINE_BREAK)) != NULL;) {
        *at = '\n';
        memmove(at + 1, at + strlen(LINE_BREAK), strlen(at + strlen(LINE_BREAK)) + 1);
    }
    return line;
}

static void each_case(const char *path, case_fn *check) {
    char *prelude = read_whole_file(FOLDER "prelude.flecs", NULL);
    char *text = read_whole_file(path, NULL);
    size_t count = 0;
    for (char *rest = text; *rest;) {
        const char *code = take_line(&rest);
        if (strncmp(code, "//", 2) != 0) {
            const char *expected = take_line(&rest);
            assert_true(strncmp(expected, "  =>", 4) == 0);
            check(prelude, code, expected + 4 + (expected[4] == ' '));
            count++;
        }
    }
    assert_true(count > 100);
    free(text);
    free(prelude);
}

static bool has_root(cairn_world *world, cairn_cid expected) {
    cairn_cid root = root_of_world(world);
    return memcmp(&root, &expected, sizeof root) == 0;
}

static void run_or_fail(cairn_world *world, const char *code) {
    cairn_error error;
    if (run_script(world, code, &error) != CAIRN_OK) {
        fail_msg("%s\n%u:%u: %s", code, (unsigned)error.line, (unsigned)error.column,
                 error.message);
    }
}

static cairn_cid root_after(const char *prelude, const char *code) {
    cairn_world *world = world_of(prelude);
    run_or_fail(world, code);
    cairn_cid root = root_of_world(world);
    cairn_world_free(world);
    return root;
}

static void assert_twin(cairn_world *world, const char *prelude, const char *code,
                        const char *twin) {
    if (!has_root(world, root_after(prelude, twin))) {
        fail_msg("%s\ndiffers from\n%s", code, twin);
    }
    cairn_world_free(world);
}

static void check_twin(const char *prelude, const char *code, const char *twin) {
    cairn_world *world = world_of(prelude);
    run_or_fail(world, code);
    assert_twin(world, prelude, code, twin);
}

static void scripts_mean_what_they_do_in_flecs(void **state) {
    (void)state;
    each_case(FOLDER "as_in_flecs.txt", check_twin);
}

static void what_flecs_lacks_means_what_the_manual_says(void **state) {
    (void)state;
    each_case(FOLDER "beyond_flecs.txt", check_twin);
}

static void check_error(const char *prelude, const char *code, const char *words) {
    cairn_error error;
    cairn_world *world = world_of(prelude);
    cairn_cid before = root_of_world(world);
    cairn_status status = run_script(world, code, &error);
    assert_refused(status, &error, status == CAIRN_ERROR_LIMIT ? status : CAIRN_ERROR_SCRIPT,
                   words);
    assert_true(has_root(world, before));
    cairn_world_free(world);
}

static void faults_name_their_place_and_change_nothing(void **state) {
    (void)state;
    each_case(FOLDER "faults.txt", check_error);
}

/* Each failure must leave the world such that a later run still gives the twin. */
static void check_shortages(const char *prelude, const char *code, const char *twin) {
    test_heap heap = {0};
    cairn_error error;
    cairn_world *world = world_on(&heap, prelude);
    for (sweep turns = SWEEP_OF(&heap);
         !sweep_try(&turns, run_script(world, code, &error), &error);) {
        assert_true(error.line > 0);
    }
    assert_twin(world, prelude, code, twin);
    assert_int_equal(heap.live, 0);
}

static void check_budget(const char *prelude, const char *code, const char *twin,
                         cairn_script_budgets step) {
    cairn_error error;
    cairn_world *world = world_of(prelude);
    cairn_script_desc script = CAIRN_DESC(cairn_script_desc, .code = code, .budgets = step);
    for (cairn_status status; (status = cairn_script_run(world, &script, &error)) != CAIRN_OK;) {
        assert_refused(status, &error, CAIRN_ERROR_LIMIT, "budget");
        assert_true(error.line > 0);
        script.budgets.steps += step.steps + (script.budgets.steps / 32);
        script.budgets.memory += step.memory + (script.budgets.memory / 32);
        script.budgets.entities += step.entities;
        script.budgets.depth += step.depth;
    }
    assert_twin(world, prelude, code, twin);
}

static void check_writing(const char *prelude, const char *code) {
    test_heap heap = {0};
    cairn_error error;
    cairn_world *world = world_on(&heap, prelude);
    cairn_buffer text = {0};
    run_or_fail(world, code);
    for (sweep turns = SWEEP_OF(&heap, .is_slow = true); !sweep_try(
             &turns, cairn_script_write(cairn_world_host(world), NULL, &text, &error), &error);) {
        assert_int_equal(text.size, 0);
    }
    assert_twin(world, "", code, cairn_buffer_terminate(&text));
    cairn_buffer_free(&text);
    assert_int_equal(heap.live, 0);
}

/* Only some cases are written, as most of that work is the prelude's. Unless the test is thorough,
 * each meets one of the budgets. */
static void check_limits(const char *prelude, const char *code, const char *twin) {
    static const cairn_script_budgets steps[] = {
        {.steps = 1}, {.memory = 4}, {.entities = 1}, {.depth = 1}};
    check_shortages(prelude, code, twin);
    if (strlen(code) % WRITTEN_SHARE == 0) {
        check_writing(prelude, code);
    }
    for (size_t i = 0; i < CAIRN_COUNT(steps); i++) {
        if (getenv("CAIRN_THOROUGH") || strlen(code) % CAIRN_COUNT(steps) == i) {
            check_budget(prelude, code, twin, steps[i]);
        }
    }
}

static void a_run_that_is_cut_short_anywhere_leaves_no_trace(void **state) {
    (void)state;
    each_case(FOLDER "as_in_flecs.txt", check_limits);
    each_case(FOLDER "beyond_flecs.txt", check_limits);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scripts_mean_what_they_do_in_flecs),
        cmocka_unit_test(what_flecs_lacks_means_what_the_manual_says),
        cmocka_unit_test(faults_name_their_place_and_change_nothing),
        cmocka_unit_test(a_run_that_is_cut_short_anywhere_leaves_no_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
