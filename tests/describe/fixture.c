/* A world to test, with the types of kinds.h. */
#include "describe/fixture.h"

#include "cairn/snapshot.h"
#include "schema/record.h"

cairn_world *world;
test_heap heap;

const cairn_layout *const kinds_in_c[] = {ALL_KINDS};

cairn_world *new_world(void) {
    cairn_world_desc desc =
        CAIRN_DESC(cairn_world_desc, .allocator = test_heap_allocator(&heap), .id_seed = 7);
    cairn_world *made = NULL;
    cairn_error error;
    assert_ok(cairn_world_new(&desc, &made, &error), &error);
    return made;
}

int open_world(void **state) {
    (void)state;
    heap = (test_heap){0};
    world = new_world();
    return 0;
}

int close_world(void **state) {
    (void)state;
    cairn_world_free(world);
    assert_int_equal(heap.live, 0);
    return 0;
}

cairn_entity make(const char *name) {
    cairn_entity entity = 0;
    must(cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .name = name), &entity));
    return entity;
}

cairn_entity type_in(cairn_world *where, const cairn_layout *layout) {
    cairn_entity type = cairn_type_for(where, layout);
    assert_ok(type ? CAIRN_OK : cairn_world_error(where)->status, cairn_world_error(where));
    assert_true(type);
    return type;
}

static cairn_buffer record_of(const cairn_world *where, cairn_entity type) {
    const cairn_layout *layout = cairn_type_layout(where, type);
    assert_non_null(layout);
    cairn_buffer record = {0};
    cairn_layout_write_record(layout, &record);
    assert_true(record.size > 0);
    return record;
}

void assert_same_record(const cairn_world *one, cairn_entity type, const cairn_world *other,
                        cairn_entity other_type) {
    cairn_buffer first = record_of(one, type);
    cairn_buffer second = record_of(other, other_type);
    assert_int_equal(first.size, second.size);
    assert_memory_equal(first.data, second.data, first.size);
    cairn_buffer_free(&first);
    cairn_buffer_free(&second);
}

void reload(const cairn_layout *const *types, size_t count) {
    cairn_error error;
    cairn_buffer file = {0};
    assert_ok(cairn_save(cairn_world_host(world), NULL, &file, NULL, &error), &error);
    cairn_world_free(world);
    world = new_world();
    for (size_t i = 0; i < count; i++) {
        type_in(world, types[i]);
    }
    cairn_snapshot *snapshot = NULL;
    assert_ok(cairn_snapshot_open((cairn_bytes){file.data, file.size}, NULL, &snapshot, &error),
              &error);
    assert_ok(cairn_restore(cairn_world_host(world), snapshot, NULL, &error), &error);
    cairn_snapshot_free(snapshot);
    cairn_buffer_free(&file);
}
