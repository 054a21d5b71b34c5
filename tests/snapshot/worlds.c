/* Short ways to make worlds and take them through snapshots. */
#include "snapshot/worlds.h"

#include <string.h>

cairn_world *new_world(void) {
    cairn_error error;
    cairn_world *world = NULL;
    assert_ok(cairn_world_new(NULL, &world, &error), &error);
    return world;
}

void run_script(cairn_world *world, const char *code) {
    cairn_error error;
    assert_ok(cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .name = "test", .code = code),
                               &error),
              &error);
}

cairn_world *world_of_script(const char *code) {
    cairn_world *world = new_world();
    run_script(world, code);
    return world;
}

cairn_entity at_path(cairn_world *world, const char *path) {
    cairn_error error;
    cairn_entity entity = 0;
    assert_ok(cairn_path_find(cairn_world_host(world), path, &entity, &error), &error);
    return entity;
}

bool same_root(cairn_cid a, cairn_cid b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

cairn_cid root_of(cairn_world *world, const cairn_selection *selection) {
    cairn_error error;
    cairn_cid root;
    assert_ok(cairn_root(cairn_world_host(world), selection, NULL, &root, &error), &error);
    return root;
}

cairn_buffer file_of(cairn_world *world, const cairn_selection *selection, cairn_form form) {
    cairn_error error;
    cairn_buffer file = {0};
    assert_ok(cairn_save(cairn_world_host(world),
                         &CAIRN_DESC(cairn_save_desc, .selection = selection, .form = form), &file,
                         NULL, &error),
              &error);
    return file;
}

cairn_bytes bytes_of(const cairn_buffer *buffer) {
    return (cairn_bytes){buffer->data, buffer->size};
}

cairn_status restore_file(cairn_world *world, cairn_bytes file, cairn_error *error) {
    const cairn_host *host = cairn_world_host(world);
    cairn_snapshot *snapshot = NULL;
    cairn_status status = cairn_snapshot_open(
        file, &CAIRN_DESC(cairn_snapshot_desc, .allocator = host->allocator), &snapshot, error);
    if (status == CAIRN_OK) {
        status = cairn_restore(host, snapshot, NULL, error);
    }
    cairn_snapshot_free(snapshot);
    return status;
}

cairn_world *copy_of(cairn_world *world, const cairn_selection *selection, cairn_form form) {
    cairn_error error;
    cairn_buffer file = file_of(world, selection, form);
    cairn_world *copy = new_world();
    assert_ok(restore_file(copy, bytes_of(&file), &error), &error);
    cairn_buffer_free(&file);
    return copy;
}

void assert_round_trips(cairn_world *world, const cairn_selection *selection) {
    cairn_cid root = root_of(world, selection);
    for (int form = CAIRN_FORM_CAR; form <= CAIRN_FORM_DOCUMENT; form++) {
        cairn_error error;
        cairn_buffer file = file_of(world, selection, (cairn_form)form);
        cairn_snapshot *snapshot = NULL;
        cairn_world *copy = new_world();
        assert_ok(cairn_snapshot_open(bytes_of(&file), NULL, &snapshot, &error), &error);
        assert_same_root(cairn_snapshot_root(snapshot), root);
        assert_ok(cairn_restore(cairn_world_host(copy), snapshot, NULL, &error), &error);
        assert_same_root(root_of(copy, NULL), root);

        cairn_buffer again = file_of(copy, NULL, (cairn_form)form);
        assert_int_equal(again.size, file.size);
        assert_memory_equal(again.data, file.data, file.size);
        cairn_buffer_free(&again);
        cairn_world_free(copy);
        cairn_snapshot_free(snapshot);
        cairn_buffer_free(&file);
    }
}
