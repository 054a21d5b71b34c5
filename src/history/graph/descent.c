/* Walks the graph from late to early, going no further back than each question needs. */
#include "history/graph/history.h"

static bool is_later(const cairn_vertex *a, const cairn_vertex *b) {
    if (a->change.clock != b->change.clock) {
        return a->change.clock > b->change.clock;
    }
    int order = memcmp(&a->change.actor, &b->change.actor, sizeof(cairn_actor));
    return (order ? order : memcmp(&a->id, &b->id, sizeof a->id)) > 0;
}

/* While a change is in the queue, its `number` counts the times that it was reached. */
static void reach(cairn_descent *descent, cairn_vertex *vertex, bool is_excluded) {
    cairn_space *space = &descent->history->space;
    if (!descent->visit) {
        descent->visit = ++descent->history->visit;
    }
    if (vertex && vertex->visit == descent->visit) {
        descent->wanted -= is_excluded && !vertex->is_excluded;
        vertex->is_excluded |= is_excluded;
        vertex->number++;
        return;
    }
    if (!vertex || (descent->stops_at_included && vertex->is_included) ||
        !cairn_space_got_memory(space, CAIRN_RESERVE(&space->run.allocator, &descent->queue, 1))) {
        return;
    }
    vertex->visit = descent->visit;
    vertex->is_excluded = is_excluded;
    vertex->number = 1;
    vertex->closes = 0;
    descent->wanted += !is_excluded;
    cairn_vertex **heap = descent->queue.items;
    size_t at = descent->queue.count++;
    for (; at && is_later(vertex, heap[(at - 1) / 2]); at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = vertex;
}

void cairn_descent_add(cairn_descent *descent, cairn_heads version, bool is_excluded) {
    for (size_t i = 0; i < version.count; i++) {
        reach(descent, cairn_graph_get(descent->history, &version.ids[i]), is_excluded);
    }
}

/* Takes the latest off the queue, and puts its parents on. NULL once none is wanted. */
static cairn_vertex *step(cairn_descent *descent, bool excludes_parents) {
    if (!descent->wanted || !cairn_space_ok(&descent->history->space)) {
        return NULL;
    }
    cairn_vertex **heap = descent->queue.items;
    cairn_vertex *latest = heap[0];
    size_t count = --descent->queue.count;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && is_later(heap[child + 1], heap[child]);
        if (!is_later(heap[child], heap[count])) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    descent->wanted -= !latest->is_excluded;
    for (size_t i = 0; i < cairn_graph_parent_count(descent->history, latest); i++) {
        reach(descent, cairn_graph_parent(descent->history, latest, i),
              excludes_parents || latest->is_excluded);
    }
    return cairn_space_ok(&descent->history->space) ? latest : NULL;
}

cairn_vertex *cairn_descent_next(cairn_descent *descent) {
    cairn_vertex *vertex = step(descent, false);
    while (vertex && vertex->is_excluded) {
        vertex = step(descent, false);
    }
    return vertex;
}

static cairn_vertices finish(cairn_descent *descent, cairn_vertices list) {
    cairn_history *history = descent->history;
    CAIRN_HISTORY_FREE(history, &descent->queue);
    list.count = cairn_space_ok(&history->space) ? list.count : 0;
    for (size_t i = 0; i < list.count / 2; i++) {
        cairn_vertex *later = list.items[i];
        list.items[i] = list.items[list.count - 1 - i];
        list.items[list.count - 1 - i] = later;
    }
    cairn_graph_number(history, &list);
    return list;
}

cairn_vertices cairn_graph_since(cairn_history *history, cairn_heads version, cairn_heads had) {
    cairn_descent descent = {.history = history};
    cairn_vertices list = {0};
    cairn_descent_add(&descent, version, false);
    cairn_descent_add(&descent, had, true);
    for (cairn_vertex *vertex; (vertex = cairn_descent_next(&descent)) != NULL;) {
        CAIRN_SPACE_PUSH(&history->space, &list, vertex);
    }
    return finish(&descent, list);
}

/* The heads lack a change that was never stored, so while it meets only such, this need not go down
 * from the heads, which may have gone far ahead on another branch. */
cairn_vertices cairn_graph_news(cairn_history *history, cairn_heads version) {
    cairn_heads heads = cairn_history_heads(history);
    for (size_t i = 0; i < heads.count; i++) {
        cairn_vertex *head = cairn_graph_get(history, &heads.ids[i]);
        if (head) {
            head->is_included = true;
        }
    }
    cairn_descent descent = {.history = history, .stops_at_included = true};
    cairn_vertices list = {0};
    cairn_descent_add(&descent, version, false);
    cairn_vertex *vertex;
    while ((vertex = cairn_descent_next(&descent)) != NULL && !vertex->is_stored) {
        CAIRN_SPACE_PUSH(&history->space, &list, vertex);
    }
    list = finish(&descent, list);
    if (vertex) {
        CAIRN_HISTORY_FREE(history, &list);
        list = cairn_graph_since(history, version, heads);
    }
    return list;
}

cairn_vertex *cairn_graph_latest(cairn_history *history, cairn_heads version) {
    cairn_vertex *latest = NULL;
    for (size_t i = 0; i < version.count; i++) {
        cairn_vertex *vertex = cairn_graph_get(history, &version.ids[i]);
        latest = vertex && (!latest || is_later(vertex, latest)) ? vertex : latest;
    }
    return latest;
}

cairn_cids cairn_graph_reduce(cairn_history *history, cairn_heads version) {
    cairn_descent descent = {.history = history};
    cairn_cids ids = {0};
    cairn_descent_add(&descent, version, false);
    for (const cairn_vertex *vertex; (vertex = step(&descent, true)) != NULL;) {
        if (!vertex->is_excluded) {
            CAIRN_SPACE_PUSH(&history->space, &ids, vertex->id);
        }
    }
    CAIRN_HISTORY_FREE(history, &descent.queue);
    cairn_cids_sort(history, &ids);
    return ids;
}

static cairn_vertex *earliest(cairn_vertex *const *vertices, size_t count) {
    cairn_vertex *found = vertices[0];
    for (size_t i = 1; i < count; i++) {
        found = is_later(found, vertices[i]) ? vertices[i] : found;
    }
    return found;
}

/* The queue is a critical version when each listed change that has a parent there has them all. The
 * version itself counts as such a change. `open` counts those, and `edges` their parents there. A
 * change stops being open when its earliest parent leaves the queue. */
static cairn_vertices list_region(cairn_history *history, cairn_heads version, size_t skipped,
                                  cairn_vertices *starts, size_t limit) {
    cairn_descent descent = {.history = history};
    cairn_vertices list = {0};
    cairn_descent_add(&descent, version, false);
    uint64_t open = 1;
    uint64_t edges = version.count;
    if (descent.queue.count) {
        earliest(descent.queue.items, descent.queue.count)->closes = 1;
    }
    for (cairn_vertex *vertex; descent.queue.count && descent.queue.items[0] != history->base &&
                               (vertex = step(&descent, false)) != NULL;) {
        size_t count = vertex->change.parents.count;
        CAIRN_SPACE_PUSH(&history->space, &list, vertex);
        if (list.count == limit) {
            list.count = 0;
            break;
        }
        earliest(vertex->parents, count)->closes++;
        open = open + 1 - vertex->closes;
        edges = edges + count - vertex->number;
        if (edges == open * descent.queue.count) {
            if (!starts || starts->count == skipped) {
                break;
            }
            CAIRN_SPACE_PUSH(&history->space, starts, vertex);
        }
    }
    return finish(&descent, list);
}

cairn_vertices cairn_graph_region(cairn_history *history, cairn_heads version, size_t skipped,
                                  cairn_vertices *starts) {
    return list_region(history, version, skipped, starts, SIZE_MAX);
}

cairn_vertices cairn_graph_short_region(cairn_history *history, cairn_heads version, size_t limit) {
    return list_region(history, version, 0, NULL, limit);
}

void cairn_graph_number(cairn_history *history, const cairn_vertices *list) {
    history->visit++;
    for (size_t i = 0; i < list->count; i++) {
        list->items[i]->visit = history->visit;
        list->items[i]->number = (uint32_t)i + 1;
    }
}

size_t cairn_graph_parent_numbers(const cairn_history *history, const cairn_vertex *vertex,
                                  uint32_t *room) {
    size_t count = cairn_graph_parent_count(history, vertex);
    for (size_t i = 0; i < count; i++) {
        room[i] = vertex->parents[i]->visit == history->visit ? vertex->parents[i]->number : 0;
    }
    return count;
}
