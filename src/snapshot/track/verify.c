/* Finding the writes that change tracking missed, by comparing with a tracker that starts afresh.
 */
#include "host/path.h"
#include "snapshot/track/family.h"
#include "snapshot/track/plan.h"

typedef struct audit {
    cairn_tracker *tracker;
    cairn_tracker fresh;
    void (*on_missed)(void *context, const cairn_error *finding);
    void *context;
    cairn_error finding;
    cairn_error first;
    const cairn_node *suspect;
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

static void report(audit *check, cairn_entity entity) {
    const cairn_host *host = &check->tracker->host;
    check->suspect = cairn_node_at(check->tracker, cairn_node_for(check->tracker, entity));
    cairn_error_set(&check->finding, CAIRN_ERROR_STATE, "it changed, and nothing said so");
    cairn_error_in_host_entity(&check->finding, host, entity);
    if (check->finding.entity[0] && check->suspect->plan) {
        (void)host->read(host->world, &entity, 1, name_changed_part, check, NULL);
    }
    check->first = check->first.status == CAIRN_OK ? check->finding : check->first;
    if (check->on_missed) {
        check->on_missed(check->context, &check->finding);
    }
    cairn_membership_doubt(check->tracker, entity);
}

static bool differs(const cairn_tracker *one, uint32_t node, const cairn_tracker *other) {
    const cairn_node *ours = cairn_node_at(one, node);
    const cairn_node *theirs = cairn_node_at(other, cairn_node_for(other, ours->entity));
    return cairn_node_is(one, node, CAIRN_NODE_SELECTED) &&
           (memcmp(&ours->item.value, &theirs->item.value, sizeof ours->item.value) != 0 ||
            !cairn_bytes_equal(cairn_forest_key(&ours->item), cairn_forest_key(&theirs->item)));
}

/* A difference in a child explains one in its parent, which is looked at again after the child has
 * been put right. The fresh tracker's queue flag marks such parents. Returns how many it reported.
 */
static size_t report_lowest(audit *check) {
    cairn_tracker *fresh = &check->fresh;
    const cairn_tracker *tracker = check->tracker;
    size_t count = 0;
    for (uint32_t node = 1; node < tracker->outline.nodes.count; node++) {
        cairn_entity entity = cairn_node_at(tracker, node)->entity;
        if (cairn_node_is(tracker, node, CAIRN_NODE_SELECTED) &&
            !cairn_node_is(fresh, cairn_node_for(fresh, entity), CAIRN_NODE_SELECTED)) {
            report(check, entity);
            count++;
        }
    }
    for (uint32_t node = 1; node < fresh->outline.nodes.count; node++) {
        if (differs(fresh, node, tracker)) {
            cairn_node_flag(fresh, cairn_family_holder(fresh, node), CAIRN_NODE_QUEUED, true);
        }
    }
    for (uint32_t node = 1, found = (uint32_t)count; node < fresh->outline.nodes.count; node++) {
        if (!found && !cairn_node_is(fresh, node, CAIRN_NODE_QUEUED) &&
            differs(fresh, node, tracker)) {
            report(check, cairn_node_at(fresh, node)->entity);
            count++;
        }
        cairn_node_flag(fresh, node, CAIRN_NODE_QUEUED, false);
    }
    return count;
}

static cairn_status compare(audit *check, const cairn_store *store, cairn_cid *root,
                            cairn_error *error) {
    cairn_tracker *tracker = check->tracker;
    cairn_cid right;
    cairn_tracker_desc desc = CAIRN_DESC(cairn_tracker_desc, .selection = &tracker->selection,
                                         .parallel = &tracker->parallel);
    CAIRN_TRY(cairn_tracker_open(&check->fresh, &tracker->host, &desc, error));
    CAIRN_TRY(cairn_tracker_root(&check->fresh, NULL, &right, error));
    for (size_t round = 0; memcmp(root, &right, sizeof right) != 0; round++) {
        if (round > CAIRN_MAX_HIERARCHY_DEPTH || report_lowest(check) == 0) {
            tracker->outline.must_restart = true;
            cairn_error_set(&check->finding, CAIRN_ERROR_STATE,
                            "a definition outside the selection changed, and nothing said so");
            check->first = check->first.status == CAIRN_OK ? check->finding : check->first;
            if (check->on_missed) {
                check->on_missed(check->context, &check->finding);
            }
            break;
        }
        CAIRN_TRY(cairn_tracker_root(tracker, store, root, error));
    }
    if (check->first.status != CAIRN_OK && error) {
        *error = check->first;
    }
    return check->first.status;
}

cairn_status cairn_tracker_verify(cairn_tracker *tracker, const cairn_store *store,
                                  void (*on_missed)(void *context, const cairn_error *finding),
                                  void *context, cairn_cid *root, cairn_error *error) {
    CAIRN_TRY(cairn_tracker_root(tracker, store, root, error));
    audit check = {.tracker = tracker, .on_missed = on_missed, .context = context};
    cairn_status status = compare(&check, store, root, error);
    cairn_tracker_close(&check.fresh);
    return status;
}
