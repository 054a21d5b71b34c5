/* Putting each child that an edit speaks of after its new predecessor. A child that none speaks of
 * stays behind the one that it follows now. */
#include "base/hash.h"
#include "snapshot/patch/apply/plan.h"
#include "snapshot/restore/departures.h"

static cairn_delta_edits order_edits(const cairn_applier *applier, const cairn_subject *subject) {
    cairn_delta_edits edits = cairn_delta_edits_of(applier->delta, subject->record);
    edits.count = subject->takes_edits && subject->entity ? edits.count : 0;
    for (; edits.count && edits.items->key.aspect != CAIRN_DELTA_ORDER; edits.count--) {
        edits.items++;
    }
    return edits;
}

/* NULL if there is none. */
static const cairn_delta_edit *edit_of(cairn_delta_edits edits, const cairn_id *child) {
    for (size_t low = 0, high = edits.count; low < high;) {
        size_t middle = low + ((high - low) / 2);
        int order = cairn_id_compare(&edits.items[middle].key.first, child);
        if (order == 0) {
            return &edits.items[middle];
        }
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
    }
    return NULL;
}

/* None for the first child. */
static cairn_id predecessor(const cairn_delta_edit *edit, cairn_diff_side side) {
    cairn_id id = {{0}};
    if (edit->values[side].bytes.size == CAIRN_CBOR_ID_SIZE) {
        memcpy(&id, edit->values[side].bytes.data + 1, sizeof id);
    }
    return id;
}

static bool *is_left_out(const cairn_applier *applier, const cairn_delta_edit *edit) {
    return &applier->is_left_out[edit - applier->delta->edits.items];
}

static cairn_status list_children(cairn_applier *applier, const cairn_subject *parent) {
    applier->entities.count = 0;
    return cairn_host_append_children(&applier->host, parent->entity, &applier->entities,
                                      applier->run.error);
}

/* ---- Planning ---- */

static bool is_misfit(const cairn_delta_edit *edit, const cairn_id *found) {
    for (cairn_diff_side side = CAIRN_DIFF_BEFORE; side < CAIRN_DIFF_SIDES; side++) {
        cairn_id id = predecessor(edit, side);
        if (!edit->values[side].bytes.size || cairn_id_equal(&id, found)) {
            return false;
        }
    }
    return true;
}

static cairn_status judge_order(cairn_applier *applier, const cairn_subject *parent,
                                cairn_delta_edits edits) {
    const cairn_host *host = &applier->host;
    bool is_content = cairn_host_describe(host, parent->entity).origin == CAIRN_ORIGIN_CONTENT;
    cairn_id previous = {{0}};
    CAIRN_TRY(list_children(applier, parent));
    for (size_t i = 0; i < applier->entities.count; i++) {
        cairn_entity_info info = cairn_host_describe(host, applier->entities.items[i]);
        const cairn_delta_edit *edit = edit_of(edits, &info.id);
        if (edit && is_misfit(edit, &previous)) {
            *is_left_out(applier, edit) = true;
            CAIRN_TRY(cairn_applier_add_misfit(
                applier, (cairn_misfit){.subject = parent, .edit = *edit, .other = previous}));
        }
        /* A root's order leaves out the children that the root does not hold. */
        bool is_listed =
            edit ? edit->values[CAIRN_DIFF_BEFORE].bytes.size || info.origin == CAIRN_ORIGIN_CONTENT
                 : (info.origin == CAIRN_ORIGIN_CONTENT) == is_content;
        previous = is_listed && !(!edit && cairn_host_is_member(host, &info)) ? info.id : previous;
    }
    return CAIRN_OK;
}

cairn_status cairn_plan_orders(cairn_applier *applier) {
    CAIRN_EACH_SUBJECT(applier, subject) {
        cairn_delta_edits edits = order_edits(applier, subject);
        CAIRN_TRY(edits.count ? judge_order(applier, subject, edits) : CAIRN_OK);
    }
    return CAIRN_OK;
}

/* ---- Carrying out ---- */

/* Siblings are numbered from one. Number zero stands before them all. */
typedef struct sibling {
    cairn_id id;
    uint32_t follower; /* The child that an edit puts after it, or zero. */
    bool is_follower;
    bool is_listed;
} sibling;

typedef struct arrangement {
    size_t count;
    sibling *siblings;
    cairn_index by_id;
    uint32_t *stack;
    cairn_entity *listed;
    size_t listed_count;
} arrangement;

static sibling *sibling_with(const arrangement *order, const cairn_id *id) {
    cairn_index_search search = cairn_index_find(&order->by_id, cairn_hash_id(id));
    for (uint32_t item; cairn_index_next(&order->by_id, &search, &item);) {
        if (cairn_id_equal(&order->siblings[item].id, id)) {
            return &order->siblings[item];
        }
    }
    return NULL;
}

static void link_followers(const cairn_applier *applier, arrangement *order,
                           cairn_delta_edits edits) {
    for (size_t i = 0; i < edits.count; i++) {
        const cairn_delta_edit *edit = &edits.items[i];
        cairn_id wanted = predecessor(edit, CAIRN_DIFF_AFTER);
        sibling *child = sibling_with(order, &edit->key.first);
        sibling *leader = sibling_with(order, &wanted);
        if (child && leader && !leader->follower && edit->values[CAIRN_DIFF_AFTER].bytes.size &&
            !*is_left_out(applier, edit)) {
            leader->follower = (uint32_t)(child - order->siblings);
            child->is_follower = true;
        }
    }
}

/* Each sibling is pushed by one other at most, so the stack has room. */
static void list_from(arrangement *order, const cairn_entity *children, uint32_t start) {
    size_t depth = 0;
    order->stack[depth++] = start;
    while (depth) {
        uint32_t number = order->stack[--depth];
        sibling *child = &order->siblings[number];
        if (child->is_listed) {
            continue;
        }
        child->is_listed = true;
        if (number) {
            order->listed[order->listed_count++] = children[number - 1];
        }
        if (number < order->count && !child[1].is_follower) {
            order->stack[depth++] = number + 1;
        }
        if (child->follower) {
            order->stack[depth++] = child->follower;
        }
    }
}

static cairn_status arrange(cairn_applier *applier, const cairn_subject *parent,
                            cairn_delta_edits edits, arrangement *order) {
    const cairn_host *host = &applier->host;
    const cairn_entity *children = applier->entities.items;
    for (uint32_t number = 0; number <= order->count; number++) {
        cairn_id *id = &order->siblings[number].id;
        *id = cairn_host_describe(host, number ? children[number - 1] : 0).id;
        if (!cairn_index_add(&host->allocator, &order->by_id, cairn_hash_id(id), number)) {
            return CAIRN_FAIL_MEMORY(applier->run.error);
        }
    }
    link_followers(applier, order, edits);
    /* On another world the edits may close a ring, which nothing before it leads to. */
    for (uint32_t number = 0; number <= order->count; number++) {
        list_from(order, children, number);
    }
    size_t same = 0;
    while (same < order->count && order->listed[same] == children[same]) {
        same++;
    }
    return host->reorder(host->world, parent->entity, order->listed + same, order->count - same,
                         applier->run.error);
}

static cairn_status impose_order(cairn_applier *applier, const cairn_subject *parent,
                                 cairn_delta_edits edits) {
    const cairn_allocator *allocator = &applier->host.allocator;
    CAIRN_TRY(list_children(applier, parent));
    size_t count = applier->entities.count;
    arrangement order = {.count = count,
                         .siblings = cairn_allocate_zeroed(allocator, count + 1, sizeof(sibling)),
                         .stack = cairn_allocate(allocator, count + 1, sizeof(uint32_t)),
                         .listed = cairn_allocate_zeroed(allocator, count, sizeof(cairn_entity))};
    cairn_status status = order.siblings && order.stack && order.listed
                              ? arrange(applier, parent, edits, &order)
                              : CAIRN_FAIL_MEMORY(applier->run.error);
    cairn_index_free(allocator, &order.by_id);
    cairn_deallocate(allocator, order.listed);
    cairn_deallocate(allocator, order.stack);
    cairn_deallocate(allocator, order.siblings);
    return status;
}

cairn_status cairn_carry_out_orders(cairn_applier *applier) {
    CAIRN_EACH_SUBJECT(applier, subject) {
        cairn_delta_edits edits = order_edits(applier, subject);
        CAIRN_TRY(edits.count ? impose_order(applier, subject, edits) : CAIRN_OK);
    }
    return CAIRN_OK;
}
