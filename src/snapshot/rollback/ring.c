/* The life of a ring. */
#include "snapshot/rollback/ring.h"

#include "base/descriptor.h"

enum {
    DEFAULT_CAPACITY = 16
};

static cairn_status open_host(cairn_rollback *ring, cairn_error *error) {
    const cairn_host *host = &ring->host;
    const cairn_rewinding *rewinding = &ring->rewinding;
    CAIRN_TRY(cairn_host_check_writable(host, error));
    CAIRN_TRY(CAIRN_READ_DESC(host->rewinding, &ring->rewinding, error));
    if (!host->watch || !host->unwatch || !host->changes || !rewinding->start || !rewinding->stop ||
        !rewinding->get_allocation || !rewinding->set_allocation || !rewinding->locate ||
        !rewinding->find_value || !rewinding->touch || !rewinding->prepare) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "the host lacks a function for watching or rewinding");
    }
    CAIRN_TRY(rewinding->start(host->world, error));
    ring->is_started = true;
    return host->watch(host->world, &ring->watch, error);
}

/* The tracker has checked it. */
static cairn_status copy_selection(cairn_rollback *ring, const cairn_selection *given,
                                   cairn_error *error) {
    cairn_selection *selection = &ring->selection;
    CAIRN_TRY(CAIRN_READ_DESC(given, selection, error));
    const char **paths =
        (const char **)cairn_arena_allocate(&ring->arena, selection->root_count, sizeof *paths);
    for (size_t i = 0; paths && i < selection->root_count; i++) {
        paths[i] = cairn_arena_copy(&ring->arena, cairn_text(selection->roots[i]));
        paths = paths[i] ? paths : NULL;
    }
    selection->roots = paths;
    ring->roots = cairn_arena_allocate(&ring->arena, selection->root_count, sizeof *ring->roots);
    return paths && ring->roots ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}

static cairn_status start(cairn_rollback *ring, const cairn_rollback_desc *desc,
                          cairn_error *error) {
    ring->arena.allocator = ring->host.allocator;
    ring->recycler.arena.allocator = ring->host.allocator;
    ring->recycling = cairn_recycler_allocator(&ring->recycler);
    ring->is_observed = desc->is_observed;
    ring->capacity = desc->capacity ? desc->capacity : DEFAULT_CAPACITY;
    ring->checkpoints =
        cairn_arena_allocate(&ring->arena, ring->capacity + 1, sizeof *ring->checkpoints);
    if (!ring->checkpoints) {
        return CAIRN_FAIL_MEMORY(error);
    }
    ring->view = CAIRN_DESC(cairn_host, .world = ring, .allocator = ring->host.allocator);
    cairn_view_offer_reading(&ring->view);
    cairn_view_offer_watching(&ring->view);
    CAIRN_TRY(cairn_tracker_new(&ring->view,
                                &CAIRN_DESC(cairn_tracker_desc, .selection = desc->selection),
                                &ring->tracker, error));
    CAIRN_TRY(copy_selection(ring, desc->selection, error));
    return open_host(ring, error);
}

cairn_status cairn_rollback_new(const cairn_host *host, const cairn_rollback_desc *desc,
                                cairn_rollback **ring, cairn_error *error) {
    if (!ring) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the result is NULL");
    }
    *ring = NULL;
    cairn_host world;
    cairn_rollback_desc wanted;
    CAIRN_TRY(cairn_host_open(host, &world, error));
    CAIRN_TRY(CAIRN_READ_DESC(desc, &wanted, error));
    if (wanted.capacity > CAIRN_MAX_CHECKPOINTS) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "a ring holds at most %d checkpoints",
                          CAIRN_MAX_CHECKPOINTS);
    }
    cairn_rollback *made = cairn_allocate_zeroed(&world.allocator, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    made->host = world;
    cairn_status status = start(made, &wanted, error);
    if (status != CAIRN_OK) {
        cairn_rollback_free(made);
        return status;
    }
    *ring = made;
    return CAIRN_OK;
}

static void free_lists(const cairn_allocator *allocator, const cairn_rewind_lists *lists) {
    cairn_deallocate(allocator, lists->rewound.items);
    cairn_deallocate(allocator, lists->assignments.items);
    cairn_deallocate(allocator, lists->columns.items);
    cairn_deallocate(allocator, lists->columns_by_part.slots);
    cairn_deallocate(allocator, lists->doomed.items);
    cairn_deallocate(allocator, lists->strays.items);
    cairn_deallocate(allocator, lists->stack.items);
}

void cairn_rollback_free(cairn_rollback *ring) {
    if (!ring) {
        return;
    }
    cairn_allocator allocator = ring->host.allocator;
    cairn_tracker_free(ring->tracker);
    cairn_ring_clear(ring);
    if (ring->watch) {
        ring->host.unwatch(ring->host.world, ring->watch);
    }
    if (ring->is_started) {
        ring->rewinding.stop(ring->host.world);
    }
    free_lists(&allocator, &ring->lists);
    cairn_deallocate(&allocator, ring->doubted.items);
    cairn_deallocate(&allocator, (void *)ring->chunks.items);
    cairn_deallocate(&allocator, (void *)ring->shapes.heads);
    cairn_deallocate(&allocator, (void *)ring->groups.heads);
    cairn_index_free(&allocator, &ring->by_id);
    cairn_index_free(&allocator, &ring->by_name);
    cairn_index_free(&allocator, &ring->roots_by_handle);
    cairn_arena_free(&ring->recycler.arena);
    cairn_arena_free(&ring->arena);
    cairn_deallocate(&allocator, ring);
}
