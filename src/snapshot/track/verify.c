/* Finding the writes that change tracking missed, by comparing with a tracker that starts afresh.
 */
#include "base/sort.h"
#include "host/path.h"
#include "snapshot/track/plan.h"

typedef struct audit {
    cairn_tracker *tracker;
    cairn_tracker fresh;
    cairn_finding_fn *on_missed;
    void *context;
    cairn_error finding;
    cairn_error first;
    const cairn_node *suspect;
    uint8_t key[8];
    cairn_number_list differing; /* Nodes of the fresh tracker. */
} audit;

static cairn_status name_changed_part(void *context, const cairn_batch *batch) {
    audit *check = context;
    const cairn_plan *plan = cairn_plan_at(check->tracker, check->suspect->plan);
    const cairn_plan_step *step =
        plan->shadow_size && cairn_plan_fits(plan, batch)
            ? cairn_plan_find_change(plan, check->suspect, batch->columns, 0)
            : NULL;
    if (step) {
        cairn_error_in_host_part(&check->finding, &check->tracker->host,
                                 batch->columns[step->column].part);
    }
    return CAIRN_OK;
}

static void report(audit *check) {
    check->first = check->first.status == CAIRN_OK ? check->finding : check->first;
    if (check->on_missed) {
        check->on_missed(check->context, &check->finding);
    }
}

static void accuse(audit *check, cairn_entity entity, const char *cause) {
    cairn_error_set(&check->finding, CAIRN_ERROR_STATE, "%s, and nothing said so", cause);
    cairn_error_in_host_entity(&check->finding, &check->tracker->host, entity);
}

/* Reports the entities that one tracker has selected and the other has not, or not in that place.
 */
static void compare_places(audit *check, const cairn_tracker *one, const cairn_tracker *other) {
    for (uint32_t node = 1; node < one->outline.nodes.count; node++) {
        const cairn_node *ours = cairn_node_at(one, node);
        uint32_t twin = cairn_node_for(other, ours->entity);
        const cairn_node *theirs = cairn_node_at(other, twin);
        bool has_moved =
            one == &check->fresh &&
            (cairn_node_at(one, ours->parent)->entity !=
                 cairn_node_at(other, theirs->parent)->entity ||
             !cairn_bytes_equal(cairn_forest_key(&ours->item), cairn_forest_key(&theirs->item)));
        if (cairn_node_is(one, node, CAIRN_NODE_SELECTED) &&
            (has_moved || !cairn_node_is(other, twin, CAIRN_NODE_SELECTED))) {
            accuse(check, ours->entity, "it was made, deleted, moved or renamed");
            report(check);
        }
    }
}

static const cairn_digest *digest_in(const cairn_tracker *tracker, cairn_entity entity) {
    return &cairn_node_at(tracker, cairn_node_for(tracker, entity))->item.value;
}

static cairn_bytes depth_key(void *context, uint32_t node) {
    audit *check = context;
    cairn_store_big_endian(check->key, cairn_node_depth(&check->fresh, node));
    return cairn_bytes_at(check->key, sizeof check->key);
}

/* Writes each differing block again, parents first. One that changes while its children have not
 * yet been put right has changed in itself. */
static cairn_status compare_blocks(audit *check, const cairn_store *store, cairn_cid *root,
                                   cairn_error *error) {
    cairn_tracker *tracker = check->tracker;
    const cairn_host *host = &tracker->host;
    cairn_number_list *differing = &check->differing;
    bool has_memory = true;
    for (uint32_t node = 1; has_memory && node < check->fresh.outline.nodes.count; node++) {
        const cairn_node *right = cairn_node_at(&check->fresh, node);
        has_memory = memcmp(&right->item.value, digest_in(tracker, right->entity),
                            sizeof(cairn_digest)) == 0 ||
                     CAIRN_PUSH(&host->allocator, differing, node);
    }
    if (!has_memory || !cairn_sort_by_key(&host->allocator, differing->items, differing->count,
                                          depth_key, check)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < differing->count; i++) {
        cairn_entity entity = cairn_node_at(&check->fresh, differing->items[i])->entity;
        cairn_digest before = *digest_in(tracker, entity);
        accuse(check, entity, "it changed");
        check->suspect = cairn_node_at(tracker, cairn_node_for(tracker, entity));
        CAIRN_TRY(host->read(host->world, &entity, 1, name_changed_part, check, error));
        cairn_membership_doubt(tracker, entity);
        CAIRN_TRY(cairn_tracker_root(tracker, store, root, error));
        if (memcmp(&before, digest_in(tracker, entity), sizeof before) != 0) {
            report(check);
        }
    }
    return CAIRN_OK;
}

static cairn_status compare(audit *check, const cairn_store *store, cairn_cid *root,
                            cairn_error *error) {
    cairn_tracker *tracker = check->tracker;
    cairn_cid right;
    cairn_tracker_desc desc = CAIRN_DESC(cairn_tracker_desc, .selection = &tracker->selection,
                                         .parallel = &tracker->parallel);
    CAIRN_TRY(cairn_tracker_open(&check->fresh, &tracker->host, &desc, error));
    CAIRN_TRY(cairn_tracker_root(&check->fresh, NULL, &right, error));
    if (memcmp(root, &right, sizeof right) == 0) {
        return CAIRN_OK;
    }
    compare_places(check, tracker, &check->fresh);
    compare_places(check, &check->fresh, tracker);
    if (check->first.status == CAIRN_OK) {
        CAIRN_TRY(compare_blocks(check, store, root, error));
    }
    tracker->outline.must_restart = memcmp(root, &right, sizeof right) != 0;
    if (check->first.status == CAIRN_OK) {
        accuse(check, 0, "a definition or an outside entity changed");
        report(check);
    }
    if (error) {
        *error = check->first;
    }
    return CAIRN_ERROR_STATE;
}

cairn_status cairn_tracker_verify(cairn_tracker *tracker, const cairn_store *store,
                                  cairn_finding_fn *on_missed, void *context, cairn_cid *root,
                                  cairn_error *error) {
    CAIRN_TRY(cairn_tracker_root(tracker, store, root, error));
    audit check = {.tracker = tracker, .on_missed = on_missed, .context = context};
    cairn_status status = compare(&check, store, root, error);
    cairn_deallocate(&tracker->host.allocator, check.differing.items);
    cairn_tracker_close(&check.fresh);
    return status;
}
