/* Clearing the entities that may have been written to, but whose values are as they were hashed. */
#include "snapshot/track/plan.h"
#include "snapshot/track/queue.h"

enum {
    BATCH = 512
};

typedef struct inquiry {
    cairn_tracker *tracker;
    const uint32_t *next;
} inquiry;

static cairn_status compare_batch(void *context, const cairn_batch *batch) {
    inquiry *asked = context;
    cairn_tracker *tracker = asked->tracker;
    const cairn_plan *fitting = NULL;
    for (size_t row = 0; row < batch->count; row++) {
        uint32_t node = *asked->next++;
        const cairn_node *suspect = cairn_node_at(tracker, node);
        const cairn_plan *plan = cairn_plan_at(tracker, suspect->plan);
        fitting = plan == fitting || cairn_plan_fits(plan, batch) ? plan : NULL;
        if (!fitting ||
            (plan->step_count &&
             (!plan->shadow_size || cairn_plan_find_change(plan, suspect, batch->columns, row)))) {
            cairn_queue(tracker, node);
        }
    }
    return tracker->outline.status;
}

void cairn_suspects_check(cairn_tracker *tracker) {
    const cairn_host *host = &tracker->host;
    const cairn_number_list *suspects = &tracker->suspects;
    for (size_t next = 0; next < suspects->count && tracker->outline.status == CAIRN_OK;) {
        uint32_t nodes[BATCH];
        cairn_entity entities[BATCH];
        size_t count = 0;
        for (; next < suspects->count && count < BATCH; next++) {
            const cairn_node *suspect = cairn_node_at(tracker, suspects->items[next]);
            unsigned state = suspect->item.flags & (CAIRN_NODE_SELECTED | CAIRN_NODE_QUEUED);
            tracker->outline.references_are_stale |=
                !state && suspect->item.flags & CAIRN_NODE_DEFINED;
            nodes[count] = suspects->items[next];
            entities[count] = suspect->entity;
            count += state == CAIRN_NODE_SELECTED;
        }
        (void)cairn_tracker_check(tracker, host->read(host->world, entities, count, compare_batch,
                                                      &(inquiry){tracker, nodes}, tracker->error));
    }
    tracker->suspects.count = 0;
}
