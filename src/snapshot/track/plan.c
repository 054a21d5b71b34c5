/* Finding, sharing and freeing plans. */
#include "snapshot/track/plan.h"

#include "base/hash.h"
#include "host/path.h"
#include "snapshot/track/exclusions.h"
#include "snapshot/track/uses.h"

bool cairn_plan_fits(const cairn_plan *plan, const cairn_batch *batch) {
    bool fits = plan->column_count == batch->column_count;
    for (size_t i = 0; fits && i < batch->column_count; i++) {
        const cairn_column *a = &plan->columns[i];
        const cairn_column *b = &batch->columns[i];
        fits = a->part.component == b->part.component && a->part.target == b->part.target &&
               a->mark == b->mark && a->type == b->type;
    }
    return fits;
}

static uint32_t hash_columns(const cairn_batch *batch) {
    uint64_t hash = 0;
    for (size_t i = 0; i < batch->column_count; i++) {
        cairn_part part = batch->columns[i].part;
        hash = cairn_hash_mix(cairn_hash_mix(hash ^ part.component) + part.target);
    }
    return cairn_hash_integer(hash);
}

static void free_plan(const cairn_tracker *tracker, cairn_plan *plan) {
    const cairn_allocator *allocator = &tracker->host.allocator;
    if (plan) {
        cairn_buffer_free(&plan->constants);
        cairn_buffer_free(&plan->opening);
        cairn_buffer_free(&plan->shadows);
        cairn_deallocate(allocator, plan->free_shadows.items);
        cairn_deallocate(allocator, plan);
    }
}

/* One allocation holds the plan, its columns, its steps and its terms. */
static cairn_plan *allocate_plan(cairn_tracker *tracker, const cairn_batch *batch) {
    size_t count = batch->column_count;
    size_t each = sizeof(cairn_column) + sizeof(cairn_plan_step) + 2 * sizeof(cairn_plan_term);
    cairn_plan *plan =
        cairn_allocate_zeroed(&tracker->host.allocator, count + sizeof *plan / each + 1, each);
    if (!plan) {
        (void)cairn_tracker_fail(tracker, CAIRN_FAIL_MEMORY(tracker->error));
        return NULL;
    }
    plan->columns = (cairn_column *)(plan + 1);
    plan->steps = (cairn_plan_step *)(plan->columns + count);
    plan->terms = (cairn_plan_term *)(plan->steps + count);
    plan->column_count = count;
    plan->constants.allocator = tracker->host.allocator;
    plan->opening.allocator = tracker->host.allocator;
    plan->shadows.allocator = tracker->host.allocator;
    for (size_t i = 0; i < count; i++) {
        plan->columns[i] = batch->columns[i];
        plan->has_rules |= cairn_column_is_rule(tracker, &batch->columns[i]);
    }
    return plan;
}

static void list_as_idle(cairn_tracker *tracker, uint32_t number) {
    cairn_plan *plan = cairn_plan_at(tracker, number);
    plan->is_idle =
        plan->is_idle || CAIRN_TRACKER_PUSH(tracker, &tracker->outline.idle_plans, number);
}

static uint32_t add_plan(cairn_tracker *tracker, const cairn_batch *batch, bool omits_rules,
                         uint32_t hash) {
    cairn_outline *outline = &tracker->outline;
    cairn_plan *plan =
        CAIRN_TRACKER_RESERVE(tracker, &outline->plans, 2) ? allocate_plan(tracker, batch) : NULL;
    if (!plan) {
        return 0;
    }
    if (outline->plans.count == 0) {
        outline->plans.items[outline->plans.count++] = NULL;
    }
    uint32_t number = outline->free_plans.count
                          ? outline->free_plans.items[--outline->free_plans.count]
                          : (uint32_t)outline->plans.count++;
    outline->plans.items[number] = plan;
    plan->omits_rules = omits_rules;
    plan->hash = hash;
    list_as_idle(tracker, number);
    (void)cairn_tracker_got_memory(
        tracker,
        cairn_index_add(&tracker->host.allocator, &outline->plans_by_columns, hash, number));
    cairn_plan_compile(tracker, plan);
    return outline->status == CAIRN_OK ? number : 0;
}

static uint32_t find_plan(cairn_tracker *tracker, const cairn_batch *batch, bool omits_rules) {
    const cairn_index *index = &tracker->outline.plans_by_columns;
    uint32_t hash = hash_columns(batch);
    cairn_index_search search = cairn_index_find(index, hash);
    for (uint32_t number; cairn_index_next(index, &search, &number);) {
        const cairn_plan *plan = cairn_plan_at(tracker, number);
        if (plan->omits_rules == omits_rules && cairn_plan_fits(plan, batch)) {
            return number;
        }
    }
    return add_plan(tracker, batch, omits_rules, hash);
}

uint32_t cairn_plan_find(cairn_tracker *tracker, const cairn_batch *batch, size_t row) {
    uint32_t last = tracker->outline.last_plan;
    if (last && cairn_plan_fits(cairn_plan_at(tracker, last), batch)) {
        return last;
    }
    bool has_rules = false;
    for (size_t i = 0; i < batch->column_count; i++) {
        has_rules |= cairn_column_is_rule(tracker, &batch->columns[i]);
    }
    uint32_t plan =
        find_plan(tracker, batch,
                  has_rules && cairn_entity_has_rules_in_layout(tracker, batch->entities[row]));
    tracker->outline.last_plan = has_rules ? 0 : plan;
    if (!plan) {
        cairn_error_in_host_entity(tracker->error, &tracker->host, batch->entities[row]);
    }
    return plan;
}

static void count_terms(cairn_tracker *tracker, const cairn_plan *plan, int change) {
    for (size_t i = 0; i < plan->term_count; i++) {
        uint32_t node = plan->terms[i].node;
        (plan->terms[i].is_definition ? cairn_count_use : cairn_count_mention)(tracker, node,
                                                                               change);
        if (tracker->outline.status == CAIRN_OK) {
            cairn_node_detail_of(tracker, node)->plan_count += (uint32_t)change;
        }
    }
}

static void add_shadows(cairn_tracker *tracker, cairn_plan *plan, size_t count) {
    size_t size = count * plan->shadow_size;
    if (size && cairn_tracker_got_memory(tracker, cairn_buffer_reserve(&plan->shadows, size))) {
        plan->shadows.size += size;
    }
}

static void take_shadow(cairn_tracker *tracker, cairn_plan *plan, cairn_node *node) {
    if (plan->free_shadows.count) {
        node->shadow = plan->free_shadows.items[--plan->free_shadows.count];
    } else {
        node->shadow = (uint32_t)plan->node_count;
        add_shadows(tracker, plan, 1);
    }
}

void cairn_plan_assign(cairn_tracker *tracker, uint32_t node, uint32_t plan) {
    cairn_node *assigned = cairn_node_at(tracker, node);
    cairn_plan *old = assigned->plan ? cairn_plan_at(tracker, assigned->plan) : NULL;
    cairn_plan *next = plan ? cairn_plan_at(tracker, plan) : NULL;
    if (old && old->shadow_size) {
        (void)CAIRN_TRACKER_PUSH(tracker, &old->free_shadows, assigned->shadow);
    }
    if (next && next->shadow_size) {
        take_shadow(tracker, next, assigned);
    }
    if (next && next->node_count++ == 0) {
        count_terms(tracker, next, 1);
    }
    if (old && --old->node_count == 0) {
        count_terms(tracker, old, -1);
        list_as_idle(tracker, assigned->plan);
    }
    assigned->plan = plan;

    /* A selected type or prefab is a definition by itself. */
    bool is_type = cairn_node_detail_of(tracker, node)->type != NULL;
    int change = (next && (is_type || next->is_prefab)) - (old && (is_type || old->is_prefab));
    if (change) {
        cairn_count_use(tracker, node, change);
    }
}

size_t cairn_plan_assign_new(cairn_tracker *tracker, const uint32_t *nodes, size_t count,
                             uint32_t plan) {
    cairn_plan *next = cairn_plan_at(tracker, plan);
    size_t taken = 0;
    for (count = next->is_prefab || next->free_shadows.count ? 0 : count; taken < count; taken++) {
        cairn_node *node = cairn_node_at(tracker, nodes[taken]);
        if (node->plan || node->detail) {
            break;
        }
        node->plan = plan;
        node->shadow = (uint32_t)(next->node_count + taken);
    }
    next->node_count += taken;
    add_shadows(tracker, next, taken);
    return taken;
}

void cairn_plans_free_idle(cairn_tracker *tracker) {
    cairn_outline *outline = &tracker->outline;
    for (; outline->idle_plans.count; outline->idle_plans.count--) {
        uint32_t number = outline->idle_plans.items[outline->idle_plans.count - 1];
        cairn_plan *plan = cairn_plan_at(tracker, number);
        plan->is_idle = false;
        if (plan->node_count == 0 && CAIRN_TRACKER_PUSH(tracker, &outline->free_plans, number)) {
            cairn_index_remove(&outline->plans_by_columns, plan->hash, number);
            free_plan(tracker, plan);
            outline->plans.items[number] = NULL;
            outline->last_plan = 0;
        }
    }
}

void cairn_plans_free(cairn_tracker *tracker) {
    const cairn_allocator *allocator = &tracker->host.allocator;
    cairn_outline *outline = &tracker->outline;
    for (size_t i = 0; i < outline->plans.count; i++) {
        free_plan(tracker, outline->plans.items[i]);
    }
    cairn_deallocate(allocator, outline->plans.items);
    cairn_deallocate(allocator, outline->free_plans.items);
    cairn_deallocate(allocator, outline->idle_plans.items);
    cairn_index_free(allocator, &outline->plans_by_columns);
}
