/* An order of children, told as runs of another order. */
#include "editor/undo/order.h"

#include "base/buffer.h"
#include "base/hash.h"

typedef struct run {
    cairn_id first;
    uint32_t count;
} run;

static size_t count_runs(cairn_bytes runs) {
    return runs.size / sizeof(run);
}

static run run_at(cairn_bytes runs, size_t index) {
    run found;
    memcpy(&found, runs.data + (index * sizeof found), sizeof found);
    return found;
}

static size_t shared_prefix(const cairn_entity *a, const cairn_entity *b, size_t most) {
    size_t length = 0;
    while (length < most && a[length] == b[length]) {
        length++;
    }
    return length;
}

/* ---- Finding a child in a list ---- */

/* A few searches scan the list. Only if there are more is it worth an index. */
enum {
    SCANS = 8
};

typedef struct finder {
    const cairn_allocator *allocator;
    const cairn_entity *children;
    size_t count;
    size_t searches;
    cairn_index index;
} finder;

static void build_index(finder *self) {
    if (cairn_index_reserve(self->allocator, &self->index, self->count)) {
        for (uint32_t i = 0; i < self->count; i++) {
            (void)cairn_index_add(self->allocator, &self->index,
                                  cairn_hash_integer(self->children[i]), i);
        }
    }
}

/* The position is the count if the child is not there. False when there is no memory. */
static bool find_position(finder *self, cairn_entity child, size_t *position) {
    if (self->searches++ < SCANS || self->count == 0) {
        *position = 0;
        while (*position < self->count && self->children[*position] != child) {
            ++*position;
        }
        return true;
    }
    if (!self->index.count) {
        build_index(self);
    }
    *position = self->count;
    cairn_index_search search = cairn_index_find(&self->index, cairn_hash_integer(child));
    for (uint32_t item; cairn_index_next(&self->index, &search, &item);) {
        *position = self->children[item] == child ? item : *position;
    }
    return self->index.count != 0;
}

/* ---- Comparing ---- */

static cairn_id id_of(const cairn_shadow *shadow, cairn_entity child) {
    const cairn_shadow_slot *slot = cairn_shadow_find(shadow, child);
    return slot && slot->state && slot->state->handle == child
               ? slot->state->id
               : cairn_host_describe(shadow->host, child).id;
}

void cairn_order_compare(const cairn_shadow *shadow, const cairn_child_order *wanted,
                         const cairn_child_order *current, cairn_buffer *runs) {
    finder others = {.allocator = &runs->allocator,
                     .children = current ? current->children : wanted->children,
                     .count = current ? current->count : 0};
    for (size_t done = 0, position = 0; done < wanted->count && !runs->failed;) {
        const cairn_entity *rest = wanted->children + done;
        if (!find_position(&others, *rest, &position)) {
            runs->failed = true;
            break;
        }
        size_t length = shared_prefix(rest, others.children + position,
                                      cairn_smaller(wanted->count - done, others.count - position));
        if (position == 0 && length == wanted->count) {
            break;
        }
        run next = {id_of(shadow, *rest), length ? (uint32_t)length : 1};
        cairn_buffer_append(runs, &next, sizeof next);
        done += next.count;
    }
    cairn_index_free(others.allocator, &others.index);
}

/* ---- Following ---- */

/* A child that is not there yet is listed as zero. */
static cairn_status expand_run(const cairn_host *host, finder *others, run next,
                               cairn_entity_list *list, cairn_error *error) {
    size_t position = others->count;
    cairn_entity first = 0;
    CAIRN_TRY(host->find_ids(host->world, &next.first, 1, &first, error));
    if (!CAIRN_RESERVE(&host->allocator, list, next.count) ||
        (next.count > 1 && !find_position(others, first, &position))) {
        return CAIRN_FAIL_MEMORY(error);
    }
    for (size_t end = position + next.count; position < end; position++) {
        list->items[list->count++] = position < others->count ? others->children[position] : 0;
    }
    return CAIRN_OK;
}

cairn_status cairn_order_expand(const cairn_host *host, cairn_entity parent, cairn_bytes runs,
                                cairn_entity_list *list, cairn_error *error) {
    cairn_entity_list current = {0};
    cairn_status status =
        parent ? cairn_host_append_children(host, parent, &current, error) : CAIRN_OK;
    finder others = {
        .allocator = &host->allocator, .children = current.items, .count = current.count};
    for (size_t i = 0; status == CAIRN_OK && i < count_runs(runs); i++) {
        status = expand_run(host, &others, run_at(runs, i), list, error);
    }
    cairn_index_free(&host->allocator, &others.index);
    cairn_deallocate(&host->allocator, current.items);
    return status;
}

/* Fills in the first child of each run, and keeps only those that the parent has. */
static cairn_status resolve(const cairn_host *host, cairn_entity parent, cairn_bytes runs,
                            cairn_entity *children, size_t *count, cairn_error *error) {
    size_t next = 0;
    for (size_t i = 0; i < count_runs(runs); i++) {
        run each = run_at(runs, i);
        CAIRN_TRY(host->find_ids(host->world, &each.first, 1, &children[next], error));
        for (size_t end = next + each.count; next < end; next++) {
            children[*count] = children[next];
            *count += cairn_host_describe(host, children[next]).parent == parent;
        }
    }
    return CAIRN_OK;
}

/* Children that the order does not name, such as types registered since, end up last. */
static cairn_status rearrange(const cairn_host *host, cairn_entity parent,
                              const cairn_entity *wanted, size_t count, cairn_entity_list *current,
                              cairn_error *error) {
    size_t unnamed = current->count - count;
    size_t in_place = unnamed ? 0 : shared_prefix(wanted, current->items, count);
    CAIRN_TRY(host->reorder(host->world, parent, wanted + in_place, count - in_place, error));
    (void)host->children(host->world, parent, current->items, unnamed);
    return host->reorder(host->world, parent, current->items, unnamed, error);
}

cairn_status cairn_order_impose(const cairn_host *host, cairn_entity parent, cairn_bytes runs,
                                cairn_entity *children, cairn_error *error) {
    size_t count = 0;
    CAIRN_TRY(resolve(host, parent, runs, children, &count, error));
    cairn_entity_list current = {0};
    cairn_status status = cairn_host_append_children(host, parent, &current, error);
    if (status == CAIRN_OK && count && count <= current.count) {
        status = rearrange(host, parent, children, count, &current, error);
    }
    cairn_deallocate(&host->allocator, current.items);
    return status;
}
