/* Short ways to restore in each mode. */
#include "restore/fixture.h"
#include "support/sweep.h"

cairn_snapshot *snapshot_of(cairn_world *world, const cairn_selection *selection) {
    cairn_error error;
    cairn_store *store = NULL;
    cairn_snapshot *snapshot = NULL;
    cairn_cid root;
    assert_ok(cairn_memory_store_new(NULL, &store, &error), &error);
    assert_ok(cairn_root(cairn_world_host(world), selection, store, &root, &error), &error);
    assert_ok(cairn_snapshot_new(store, &root, NULL, &snapshot, &error), &error);
    cairn_memory_store_free(store);
    return snapshot;
}

void restore(cairn_world *world, const cairn_snapshot *snapshot, const cairn_restore_desc *desc) {
    cairn_error error;
    assert_ok(cairn_restore(cairn_world_host(world), snapshot, desc, &error), &error);
}

void unload(cairn_world *world, const cairn_selection *selection) {
    cairn_error error;
    assert_ok(cairn_unload(cairn_world_host(world), selection, &error), &error);
}

cairn_entity with_id(cairn_world *world, cairn_id id) {
    const cairn_host *host = cairn_world_host(world);
    cairn_entity entity = 0;
    assert_int_equal(host->find_ids(host->world, &id, 1, &entity, NULL), CAIRN_OK);
    return entity;
}

cairn_origin origin_of(cairn_world *world, cairn_entity entity) {
    const cairn_host *host = cairn_world_host(world);
    cairn_entity_info info;
    assert_true(cairn_entity_is_alive(world, entity));
    host->describe(host->world, &entity, 1, &info);
    return info.origin;
}

size_t count_entities(cairn_world *world) {
    const cairn_host *host = cairn_world_host(world);
    return host->entities(host->world, NULL, 0);
}

static cairn_world *world_on(test_heap *heap, const char *script) {
    cairn_error error;
    cairn_world *world = NULL;
    cairn_world_desc desc =
        CAIRN_DESC(cairn_world_desc, .allocator = test_heap_allocator(heap), .id_seed = 7);
    assert_ok(cairn_world_new(&desc, &world, &error), &error);
    run_script(world, script);
    return world;
}

void sweep_allocations(const char *script, attempt_fn *attempt, const void *context) {
    cairn_error error;
    test_heap heap = {0};
    cairn_world *world = world_on(&heap, script);
    cairn_cid before = root_of(world, NULL);
    size_t count = count_entities(world);
    assert_ok(attempt(world, context, &error), &error);
    cairn_cid after = root_of(world, NULL);
    cairn_world_free(world);

    for (sweep turns = SWEEP_OF(&heap); !turns.is_over;) {
        world = world_on(&heap, script);
        if (!sweep_try(&turns, attempt(world, context, &error), &error)) {
            assert_int_equal(count_entities(world), count);
            assert_same_root(root_of(world, NULL), before);
            assert_ok(attempt(world, context, &error), &error);
        }
        assert_same_root(root_of(world, NULL), after);
        cairn_world_free(world);
        assert_int_equal(heap.live, 0);
    }
}
