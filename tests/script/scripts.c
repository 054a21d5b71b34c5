/* Running scripts in fresh worlds. */
#include "scripts.h"

#include "base/buffer.h"

cairn_status run_script(cairn_world *world, const char *code, cairn_error *error) {
    return cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .name = "t", .code = code),
                            error);
}

cairn_world *world_of(const char *code) {
    cairn_error error;
    cairn_world *world = NULL;
    assert_ok(cairn_world_new(NULL, &world, &error), &error);
    assert_ok(run_script(world, code, &error), &error);
    return world;
}

cairn_world *world_on(test_heap *heap, const char *code) {
    cairn_error error;
    cairn_world *world = NULL;
    cairn_world_desc desc = CAIRN_DESC(cairn_world_desc, .allocator = test_heap_allocator(heap));
    assert_ok(cairn_world_new(&desc, &world, &error), &error);
    assert_ok(run_script(world, code, &error), &error);
    return world;
}

cairn_cid root_of_world(cairn_world *world) {
    cairn_error error;
    cairn_cid root;
    assert_ok(cairn_root(cairn_world_host(world), NULL, NULL, &root, &error), &error);
    return root;
}

bool same_root(const char *code, const char *other_code) {
    cairn_world *worlds[] = {world_of(code), world_of(other_code)};
    cairn_cid roots[] = {root_of_world(worlds[0]), root_of_world(worlds[1])};
    cairn_world_free(worlds[0]);
    cairn_world_free(worlds[1]);
    return memcmp(&roots[0], &roots[1], sizeof roots[0]) == 0;
}

void assert_world_is(cairn_world *world, const char *plain_code) {
    cairn_world *plain = world_of(plain_code);
    cairn_cid roots[] = {root_of_world(world), root_of_world(plain)};
    cairn_world_free(plain);
    assert_memory_equal(&roots[0], &roots[1], sizeof roots[0]);
}

char *repeat(const char *before, const char *piece, size_t count, const char *after) {
    cairn_buffer text = {0};
    cairn_buffer_append_text(&text, before);
    for (size_t i = 0; i < count; i++) {
        cairn_buffer_append_text(&text, piece);
    }
    cairn_buffer_append(&text, after, strlen(after) + 1);
    assert_false(text.failed);
    return (char *)text.data;
}
