/* The byte interface, and the calls that libcairn has for bindings. */
#include "support/support.h"

#include "cairn/script.h"
#include "cairn/snapshot.h"

/* It comes last, since the headers above have parameters that are named as its type is. */
#include "world.h"

#include <string.h>

#define BYTES(text) (const uint8_t *)(text), sizeof(text) - 1

static const char scene[] = "struct Title(text: string)\n"
                            "site { intro { Title: {text: \"Hello\"} }; _ { Title: {} } }\n"
                            "shop {}\nyard {}\n";

static cairn_world *run_directly(void) {
    cairn_error error;
    cairn_world *direct = NULL;
    assert_ok(cairn_world_new(NULL, &direct, &error), &error);
    assert_ok(cairn_script_run(direct, &CAIRN_DESC(cairn_script_desc, .code = scene), &error),
              &error);
    return direct;
}

static void assert_output_is_car_of(const world *w, const char *const *roots, size_t count) {
    cairn_error error;
    cairn_buffer car = {0};
    cairn_world *direct = run_directly();
    cairn_selection selection = CAIRN_DESC(cairn_selection, .roots = roots, .root_count = count);
    assert_ok(cairn_save(cairn_world_host(direct),
                         &CAIRN_DESC(cairn_save_desc, .selection = &selection), &car, NULL, &error),
              &error);
    size_t size;
    const uint8_t *output = world_output(w, &size);
    assert_int_equal(size, car.size);
    assert_memory_equal(output, car.data, size);
    cairn_buffer_free(&car);
    cairn_world_free(direct);
}

static void assert_output_has(const world *w, const char *start) {
    size_t size;
    const char *text = (const char *)world_output(w, &size);
    assert_int_equal(size, strlen(text));
    assert_true(size >= strlen(start));
    assert_memory_equal(text, start, strlen(start));
}

static void blocks_are_those_of_the_roots(void **state) {
    (void)state;
    static const char *const roots[] = {"site", "yard"};
    world *w = world_new();
    assert_int_equal(world_run(w, BYTES("site.flecs"), BYTES(scene)), 0);
    assert_int_equal(world_blocks(w, (const uint8_t *)"site and more", 4), 0);
    assert_output_is_car_of(w, roots, 1);
    assert_int_equal(world_blocks(w, BYTES("yard\r\n\nsite\n")), 0);
    assert_output_is_car_of(w, roots, 2);
    assert_int_equal(world_blocks(w, NULL, 0), 0);
    assert_output_is_car_of(w, NULL, 0);
    world_free(w);
}

static void a_failure_is_in_the_output_and_changes_nothing(void **state) {
    (void)state;
    world *w = world_new();
    assert_int_equal(world_run(w, NULL, 0, BYTES(scene)), 0);
    assert_int_equal(
        world_run(w, BYTES("edit.flecs"), BYTES("b {}\n\n\n\n\n\n\n\n\n\n\na { Bob: {} }")),
        CAIRN_ERROR_SCRIPT);
    assert_output_has(w, "edit.flecs: 12: unresolved ");
    assert_int_equal(world_blocks(w, BYTES("sight")), CAIRN_ERROR_NOT_FOUND);
    assert_non_null(strstr((const char *)world_output(w, NULL), "sight"));

    size_t size = 1;
    assert_int_equal(world_run(w, NULL, 0, NULL, 0), 0);
    assert_non_null(world_output(w, &size));
    assert_int_equal(size, 0);
    assert_int_equal(world_blocks(w, NULL, 0), 0);
    assert_output_is_car_of(w, NULL, 0);
    world_free(w);
}

static void a_world_that_could_not_be_made_fails_each_call(void **state) {
    (void)state;
    assert_int_equal(world_run(NULL, NULL, 0, BYTES(scene)), CAIRN_ERROR_MEMORY);
    assert_int_equal(world_blocks(NULL, NULL, 0), CAIRN_ERROR_MEMORY);
    assert_output_has(NULL, "out of memory");
    world_free(NULL);
}

static void a_value_is_inspected_as_a_snapshot_has_it(void **state) {
    (void)state;
    static const char expected[] = "\xa1\x64text\x65Hello";
    cairn_error error;
    cairn_buffer encoded = {0};
    cairn_world *direct = run_directly();
    const cairn_host *host = cairn_world_host(direct);
    cairn_entity title = cairn_lookup(direct, "Title");
    cairn_entity intro = cairn_lookup(direct, "site.intro");
    const void *value = cairn_get(direct, intro, title);
    assert_refused(cairn_value_encode(host, intro, value, 0, &encoded, &error), &error,
                   CAIRN_ERROR_ARGUMENT, "type");
    assert_ok(cairn_value_encode(host, title, value, intro, &encoded, &error), &error);
    assert_int_equal(encoded.size, sizeof expected - 1);
    assert_memory_equal(encoded.data, expected, encoded.size);
    cairn_buffer_free(&encoded);
    cairn_world_free(direct);
}

#define ID "\x62id\x50ghijklmnopqrstuv"

static void an_entity_is_inspected_for_its_form(void **state) {
    (void)state;
    cairn_error error;
    assert_ok(cairn_record_check((cairn_bytes){BYTES("\xa1" ID)}, &error), &error);
    assert_ok(cairn_record_check((cairn_bytes){BYTES("\xa2" ID "\x64path\x61x")}, &error), &error);
    assert_refused(cairn_record_check((cairn_bytes){BYTES("\xa2" ID "\x63own\x01")}, &error),
                   &error, CAIRN_ERROR_FORMAT, "own");
    assert_refused(cairn_record_check((cairn_bytes){BYTES("\xa2" ID "\x64tags\x81\x01")}, &error),
                   &error, CAIRN_ERROR_FORMAT, "tags");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_those_of_the_roots),
        cmocka_unit_test(a_failure_is_in_the_output_and_changes_nothing),
        cmocka_unit_test(a_world_that_could_not_be_made_fails_each_call),
        cmocka_unit_test(a_value_is_inspected_as_a_snapshot_has_it),
        cmocka_unit_test(an_entity_is_inspected_for_its_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
