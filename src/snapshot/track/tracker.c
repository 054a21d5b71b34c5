/* Bringing a root up to date. */
#include "base/descriptor.h"
#include "ipld/store.h"
#include "snapshot/track/family.h"
#include "snapshot/track/lane.h"

static cairn_status copy_selection(cairn_tracker *tracker, const cairn_selection *given,
                                   cairn_error *error) {
    cairn_selection *selection = &tracker->selection;
    CAIRN_TRY(CAIRN_READ_DESC(given, selection, error));
    tracker->selection_memory.allocator = tracker->host.allocator;
    const char *const *paths = selection->roots;
    const char **copies =
        cairn_arena_allocate(&tracker->selection_memory, selection->root_count, sizeof *copies);
    for (size_t i = 0; copies && i < selection->root_count; i++) {
        if (!paths || !paths[i]) {
            return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "a root of the selection is NULL");
        }
        copies[i] = cairn_arena_copy(&tracker->selection_memory, cairn_text(paths[i]));
        copies = copies[i] ? copies : NULL;
    }
    selection->roots = copies;
    return copies ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}

cairn_status cairn_tracker_open(cairn_tracker *tracker, const cairn_host *host,
                                const cairn_tracker_desc *desc, cairn_error *error) {
    cairn_tracker_desc wanted;
    CAIRN_TRY(cairn_host_open(host, &tracker->host, error));
    CAIRN_TRY(CAIRN_READ_DESC(desc, &wanted, error));
    CAIRN_TRY(CAIRN_READ_DESC(wanted.parallel, &tracker->parallel, error));
    if (tracker->parallel.thread_count > CAIRN_MAX_THREADS ||
        (tracker->parallel.thread_count > 1 && !tracker->parallel.run)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "a parallel-for needs 'run', and at most %d threads", CAIRN_MAX_THREADS);
    }
    tracker->kernel = cairn_sha256_select();
    tracker->key.allocator = tracker->host.allocator;
    return copy_selection(tracker, wanted.selection, error);
}

static void free_lists(const cairn_allocator *allocator, cairn_number_list *lists, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cairn_deallocate(allocator, lists[i].items);
    }
    cairn_deallocate(allocator, lists);
}

/* Also frees the scratch memory that a failure may have left in no state to use. */
static void forget(cairn_tracker *tracker) {
    const cairn_allocator *allocator = &tracker->host.allocator;
    cairn_outline *outline = &tracker->outline;
    cairn_plans_free(tracker);
    cairn_nodes_free(tracker);
    cairn_forest_free(&outline->forest);
    free_lists(allocator, outline->queues.items, outline->queues.count);
    cairn_deallocate(allocator, outline->edges.items);
    cairn_deallocate(allocator, outline->wanted.items);
    cairn_deallocate(allocator, outline->consulted.items);
    cairn_deallocate(allocator, outline->roots.items);
    cairn_index_free(allocator, &outline->roots_by_handle);
    cairn_arena_free(&outline->arena);
    *outline = (cairn_outline){0};

    cairn_lanes_free(tracker);
    cairn_buffer_free(&tracker->key);
    free_lists(allocator, tracker->stale_nodes.items, tracker->stale_nodes.count);
    memset(&tracker->stale_nodes, 0, sizeof tracker->stale_nodes);
}

void cairn_tracker_close(cairn_tracker *tracker) {
    const cairn_allocator *allocator = &tracker->host.allocator;
    if (tracker->watch) {
        tracker->host.unwatch(tracker->host.world, tracker->watch);
    }
    forget(tracker);
    cairn_deallocate(allocator, tracker->entities.items);
    cairn_deallocate(allocator, tracker->changed.items);
    cairn_deallocate(allocator, tracker->suspects.items);
    cairn_deallocate(allocator, tracker->numbers.items);
    cairn_deallocate(allocator, tracker->runs.items);
    cairn_deallocate(allocator, tracker->columns.items);
    cairn_deallocate(allocator, tracker->heights.items);
    cairn_arena_free(&tracker->selection_memory);
}

cairn_status cairn_tracker_new(const cairn_host *host, const cairn_tracker_desc *desc,
                               cairn_tracker **tracker, cairn_error *error) {
    cairn_host world;
    CAIRN_TRY(cairn_host_open(host, &world, error));
    if (!tracker || !world.watch || !world.unwatch || !world.changes) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "the result is NULL, or the host lacks a function for watching");
    }
    *tracker = cairn_allocate_zeroed(&world.allocator, 1, sizeof **tracker);
    if (!*tracker) {
        return CAIRN_FAIL_MEMORY(error);
    }
    cairn_status status = cairn_tracker_open(*tracker, &world, desc, error);
    status = status == CAIRN_OK ? world.watch(world.world, &(*tracker)->watch, error) : status;
    if (status != CAIRN_OK) {
        cairn_tracker_free(*tracker);
        *tracker = NULL;
    }
    return status;
}

void cairn_tracker_free(cairn_tracker *tracker) {
    if (tracker) {
        cairn_allocator allocator = tracker->host.allocator;
        cairn_tracker_close(tracker);
        cairn_deallocate(&allocator, tracker);
    }
}

static cairn_status ignore_changes(void *context, const cairn_entity *entities, size_t count,
                                   bool values_only) {
    (void)context;
    (void)entities;
    (void)count;
    (void)values_only;
    return CAIRN_OK;
}

static void learn_changes(cairn_tracker *tracker) {
    const cairn_host *host = &tracker->host;
    if (tracker->outline.is_built) {
        cairn_membership_update(tracker);
    }
    if (tracker->outline.must_restart && tracker->outline.status == CAIRN_OK) {
        forget(tracker);
    }
    if (!tracker->outline.is_built &&
        (!tracker->watch ||
         cairn_tracker_check(tracker, host->changes(host->world, tracker->watch, ignore_changes,
                                                    NULL, tracker->error)))) {
        cairn_membership_build(tracker);
    }
}

static void write_root(cairn_tracker *tracker) {
    cairn_outline *outline = &tracker->outline;
    cairn_lane *lane = tracker->lanes;
    lane->children.size = 0;
    cairn_family_write_children(tracker, 0, &lane->children);
    cairn_node_flag(tracker, 0, CAIRN_NODE_QUEUED, false);
    if (cairn_tracker_got_memory(tracker, !lane->children.failed)) {
        cairn_root_block block = {cairn_buffer_bytes(&lane->children), &outline->definitions,
                                  &outline->outside};
        (void)cairn_tracker_check(tracker,
                                  cairn_root_compose(&lane->writer, &block, &outline->root));
    }
}

static void update(cairn_tracker *tracker) {
    cairn_outline *outline = &tracker->outline;
    learn_changes(tracker);
    if (outline->status != CAIRN_OK || !cairn_lanes_start(tracker)) {
        return;
    }
    cairn_content_write(tracker);
    if (outline->status == CAIRN_OK && outline->references_are_stale) {
        cairn_references_write(tracker);
        cairn_node_flag(tracker, 0, CAIRN_NODE_QUEUED, true);
    }
    if (outline->status == CAIRN_OK && cairn_node_is(tracker, 0, CAIRN_NODE_QUEUED)) {
        write_root(tracker);
    }
    if (outline->status == CAIRN_OK) {
        cairn_plans_free_idle(tracker);
    }
    outline->is_built = true;
}

cairn_status cairn_tracker_root(cairn_tracker *tracker, const cairn_store *store, cairn_cid *root,
                                cairn_error *error) {
    if (!tracker || !root) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the tracker or the root is NULL");
    }
    tracker->store = (cairn_store){0};
    if (store) {
        CAIRN_TRY(cairn_store_for_writing(store, &tracker->store, error));
    }
    tracker->error = error;
    update(tracker);
    cairn_status status = tracker->outline.status;
    if (status == CAIRN_OK) {
        *root = cairn_cid_from_digest(&tracker->outline.root);
    } else {
        forget(tracker);
    }
    tracker->error = NULL;
    return status;
}

cairn_status cairn_root(const cairn_host *host, const cairn_selection *selection,
                        const cairn_store *store, cairn_cid *root, cairn_error *error) {
    cairn_tracker tracker = {0};
    cairn_status status = cairn_tracker_open(
        &tracker, host, &CAIRN_DESC(cairn_tracker_desc, .selection = selection), error);
    status = status == CAIRN_OK ? cairn_tracker_root(&tracker, store, root, error) : status;
    cairn_tracker_close(&tracker);
    return status;
}
