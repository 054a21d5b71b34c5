/* The manual's code that no example has. It checks outcomes rather than statuses, to be short on
 * the page. */
#include "support/support.h"

#include "cairn/cairn.h"

#include <string.h>

CAIRN_STRUCT(Position, (f32, x), (f32, y));

static cairn_error error;

static cairn_world *new_world(void) {
    cairn_world *world = NULL;
    assert_ok(cairn_world_new(NULL, &world, &error), &error);
    assert_true(CAIRN_TYPE(world, Position));
    return world;
}

static cairn_entity new_ship(cairn_world *world) {
    cairn_entity ship = 0;
    cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .name = "ship"), &ship);
    assert_int_equal(CAIRN_SET(world, ship, Position, {1, 2}), CAIRN_OK);
    return ship;
}

static void assert_root(cairn_world *world, cairn_cid expected) {
    cairn_cid root;
    assert_ok(cairn_root(cairn_world_host(world), NULL, NULL, &root, &error), &error);
    assert_memory_equal(&root, &expected, sizeof root);
}

static void join(cairn_buffer bytes, cairn_cid root) {
    cairn_world *world = new_world();
    cairn_rollback *ring = NULL;
    uint64_t frame = 0;
    cairn_rollback_new(cairn_world_host(world), NULL, &ring, &error);
    /* The joiner has registered its types and made a ring, and may have local entities. */
    cairn_rollback_import(ring, (cairn_bytes){bytes.data, bytes.size}, &frame, &error);
    assert_int_equal(frame, 7);
    assert_root(world, root);
    cairn_rollback_free(ring);
    cairn_world_free(world);
}

static void rollback(void **state) {
    (void)state;
    cairn_world *world = new_world();
    cairn_rollback *ring;
    cairn_rollback_new(cairn_world_host(world), NULL, &ring, &error);
    cairn_entity ship = new_ship(world);
    uint64_t frame = 7;

    cairn_rollback_checkpoint(ring, frame, &error); /* Before each frame is simulated. */
    CAIRN_SET(world, ship, Position, {5, 5});
    cairn_entity spark;
    cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .is_local = true), &spark);
    cairn_rollback_rewind(ring, frame, &error); /* When that frame's input proves wrong. */
    assert_true(CAIRN_GET(world, ship, Position)->x == 1);
    assert_true(cairn_entity_is_alive(world, spark));

    cairn_cid root; /* Once a frame is confirmed, to compare with the peers. */
    cairn_rollback_root(ring, frame, NULL, &root, &error);
    assert_root(world, root);

    uint64_t confirmed_frame = frame;
    cairn_buffer bytes = {0};
    cairn_rollback_export(ring, confirmed_frame, &bytes, &error);
    join(bytes, root);
    cairn_buffer_free(&bytes);
    cairn_rollback_free(ring);
    cairn_world_free(world);
}

static void writing_a_script(void **state) {
    (void)state;
    cairn_world *world = new_world();
    (void)new_ship(world);
    cairn_buffer script = {0};
    cairn_script_write(cairn_world_host(world), NULL, &script, &error); /* cairn/script_writer.h */
    assert_non_null(strstr((const char *)script.data, "Position: {x: 1, y: 2}"));
    cairn_buffer_free(&script);
    cairn_world_free(world);
}

static void diffing(void **state) {
    (void)state;
    cairn_world *world = new_world();
    const cairn_host *host = cairn_world_host(world);
    cairn_entity ship = new_ship(world);
    cairn_store *store;
    cairn_cid before;
    cairn_cid after;
    cairn_memory_store_new(NULL, &store, &error);
    cairn_root(host, NULL, store, &before, &error);
    CAIRN_SET(world, ship, Position, {3, 2});
    cairn_root(host, NULL, store, &after, &error);

    cairn_diff *diff;
    cairn_diff_new(store, &before, &after, NULL, &diff, &error);
    const cairn_difference *first = cairn_diff_at(diff, 0); /* Its path is "ship". */
    assert_int_equal(cairn_diff_count(diff), 1);
    assert_string_equal(first->path, "ship");
    cairn_diff_free(diff);
    cairn_memory_store_free(store);
    cairn_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rollback), cmocka_unit_test(writing_a_script), cmocka_unit_test(diffing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
