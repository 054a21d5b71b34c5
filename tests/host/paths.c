/* Paths, roots and derived ids, through a host. */
#include "support/support.h"

#include "base/buffer.h"
#include "cairn/ecs.h"

static int make_world(void **state) {
    cairn_world *world = NULL;
    cairn_status status =
        cairn_world_new(&CAIRN_DESC(cairn_world_desc, .id_seed = 1), &world, NULL);
    *state = world;
    return (int)status;
}

static int free_world(void **state) {
    cairn_world_free(*state);
    return 0;
}

static cairn_entity add(cairn_world *world, cairn_entity parent, const char *name) {
    cairn_entity entity = 0;
    cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .name = name, .parent = parent);
    assert_ok(cairn_entity_new(world, &desc, &entity), cairn_world_error(world));
    return entity;
}

static void any_name_has_a_path_that_finds_it(void **state) {
    static const char expected[] = "a\\.b.\\#5.#00000000000000010000000000000003.x#\\\\ \xc3\xa5";
    cairn_world *world = *state;
    cairn_entity dotted = add(world, 0, "a.b");
    cairn_entity unnamed = add(world, add(world, dotted, "#5"), NULL);
    cairn_entity leaf = add(world, unnamed, "x#\\ \xc3\xa5");
    cairn_error error;
    cairn_entity found = 0;
    cairn_buffer path = {0};
    assert_ok(cairn_path_write(cairn_world_host(world), leaf, &path, &error), &error);
    assert_string_equal((const char *)path.data, expected);
    assert_ok(cairn_path_find(cairn_world_host(world), expected, &found, &error), &error);
    assert_int_equal(found, leaf);
    cairn_buffer_free(&path);
}

static void a_wrong_path_is_refused_with_a_hint(void **state) {
    static const char *const malformed[] = {"", ".", "level.", ".level", "a..b", "level\\", "#5"};
    cairn_world *world = *state;
    const cairn_host *host = cairn_world_host(world);
    cairn_error error;
    cairn_entity found = 0;
    (void)add(world, add(world, 0, "level"), "lantern");
    (void)add(world, 0, "a");
    assert_refused(cairn_path_find(host, "level.lantren", &found, &error), &error,
                   CAIRN_ERROR_NOT_FOUND, "did you mean 'lantern'");
    assert_refused(cairn_path_find(host, "#00000000000000010000000000000002", &found, &error),
                   &error, CAIRN_ERROR_NOT_FOUND, "no entity");
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++) {
        assert_refused(cairn_path_find(host, malformed[i], &found, &error), &error,
                       CAIRN_ERROR_ARGUMENT, "not a path");
    }
}

static void append_line(void *context, const char *path) {
    cairn_buffer_append_text(context, path);
    cairn_buffer_append_byte(context, '\n');
}

static void the_roots_are_the_named_content_in_order(void **state) {
    cairn_world *world = *state;
    cairn_error error;
    cairn_buffer lines = {0};
    (void)add(world, 0, "prelude");
    assert_int_equal(cairn_world_end_prelude(world), CAIRN_OK);
    (void)add(world, add(world, 0, "site"), "intro");
    (void)add(world, 0, NULL);
    (void)add(world, 0, "a.b");
    (void)add(world, 0, "Title");
    assert_ok(cairn_path_roots(cairn_world_host(world), append_line, &lines, &error), &error);
    assert_string_equal(cairn_buffer_terminate(&lines), "Title\na\\.b\nsite\n");
    cairn_buffer_free(&lines);
}

/* The expected values come from sha256sum over the bytes that docs/format.md gives. */
static void ids_derive_as_the_format_says(void **state) {
    (void)state;
    char text[CAIRN_ID_TEXT_SIZE];
    cairn_id site = cairn_id_derive(NULL, cairn_text("site"), 0);
    cairn_id intro = cairn_id_derive(&site, cairn_text("intro"), 258);
    assert_string_equal(cairn_id_format(&site, text), "d2eb4cf3d2c4dc210c6a2026f2d89c24");
    assert_string_equal(cairn_id_format(&intro, text), "32287f60498d913963dd745c906b002f");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(any_name_has_a_path_that_finds_it, make_world, free_world),
        cmocka_unit_test_setup_teardown(a_wrong_path_is_refused_with_a_hint, make_world,
                                        free_world),
        cmocka_unit_test_setup_teardown(the_roots_are_the_named_content_in_order, make_world,
                                        free_world),
        cmocka_unit_test(ids_derive_as_the_format_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
