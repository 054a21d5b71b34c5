/* Moves the heads on to checked changes, once the storage has them. */
#include "history/graph/history.h"
#include "ipld/cid.h"

bool cairn_history_is_countersigned(const cairn_history *history, const cairn_vertex *vertex) {
    const cairn_history_desc *desc = &history->desc;
    cairn_bytes awaits = vertex->change.awaits;
    for (size_t at = 0; at < awaits.size; at += sizeof(cairn_actor)) {
        cairn_change entry = cairn_vertex_entry(vertex);
        if (!desc->is_countersigned ||
            !desc->is_countersigned(desc->context, &entry,
                                    (const cairn_actor *)(awaits.data + at))) {
            return false;
        }
    }
    return true;
}

static void put(cairn_history *history, const cairn_change *changes, size_t count,
                cairn_heads heads, cairn_heads tentative) {
    CAIRN_HISTORY_CALL(history, "the storage could not keep the changes",
                       history->storage.put_changes, history->storage.context, changes, count,
                       heads, tentative);
}

static void take(const cairn_history *history, const cairn_last_step *last) {
    if (last && cairn_space_ok(&history->space)) {
        last->take(last->context);
    }
}

void cairn_history_found(cairn_history *history, cairn_vertex *first, cairn_vertex *base,
                         const cairn_last_step *last) {
    cairn_space *space = &history->space;
    cairn_change entries[] = {cairn_vertex_entry(first), cairn_vertex_entry(base)};
    bool is_cut = first != base;
    cairn_state state = cairn_state_survey(space, base->change.root);
    cairn_states_add(history, &state, false);
    cairn_change_admit(history, base, base->change.root);
    (void)cairn_space_got_memory(space, CAIRN_RESERVE(&space->run.allocator, &history->heads, 1));
    if (cairn_graph_add(history, base)) {
        cairn_states_save(history, base, base->change.root);
        take(history, last);
        put(history, entries + !is_cut, 1 + (size_t)is_cut, (cairn_heads){&base->id, 1},
            (cairn_heads){0});
    }
    if (!cairn_space_ok(space)) {
        cairn_graph_forget(history, ++history->visit);
        cairn_vertex_free(history, is_cut ? first : NULL);
        return;
    }
    base->is_stored = base->is_included = true;
    history->first = first;
    history->base = base;
    history->heads.items[history->heads.count++] = base->id;
    history->kept_size = space->growth;
    space->growth = 0;
}

/* Gives each listed change `is_tentative`, and `is_excluded` if another of its kind follows it. The
 * heads are given the second too. */
static void sort_out(cairn_history *history, const cairn_vertices *list) {
    for (size_t i = 0; i < history->heads.count; i++) {
        cairn_vertex *head = cairn_graph_get(history, &history->heads.items[i]);
        if (head) {
            head->is_excluded = false;
        }
    }
    for (size_t i = 0; i < list->count; i++) {
        cairn_vertex *vertex = list->items[i];
        size_t count = cairn_graph_parent_count(history, vertex);
        vertex->is_excluded = false;
        vertex->is_tentative = !cairn_history_is_countersigned(history, vertex);
        for (size_t k = 0; k < count; k++) {
            vertex->is_tentative |= vertex->parents[k]->is_tentative;
        }
        for (size_t k = 0; k < count; k++) {
            vertex->parents[k]->is_excluded |=
                vertex->parents[k]->is_tentative == vertex->is_tentative;
        }
    }
}

typedef struct extension {
    cairn_cids tips[2]; /* The heads, and then the tentative ones. */
    CAIRN_ARRAY(cairn_change) unstored;
} extension;

static void plan(cairn_history *history, const cairn_vertices *list, extension *self) {
    cairn_space *space = &history->space;
    sort_out(history, list);
    for (size_t i = 0; i < history->heads.count + list->count; i++) {
        const cairn_vertex *vertex =
            i < list->count ? list->items[i]
                            : cairn_graph_get(history, &history->heads.items[i - list->count]);
        if (vertex && !vertex->is_excluded) {
            CAIRN_SPACE_PUSH(space, &self->tips[vertex->is_tentative], vertex->id);
        }
        if (vertex && !vertex->is_stored) {
            CAIRN_SPACE_PUSH(space, &self->unstored, cairn_vertex_entry(vertex));
        }
    }
    cairn_cids_sort(history, &self->tips[0]);
    cairn_cids_sort(history, &self->tips[1]);
}

static bool are_same(const cairn_cids *a, const cairn_cids *b) {
    return cairn_bytes_equal(cairn_bytes_at(a->items, a->count * sizeof *a->items),
                             cairn_bytes_at(b->items, b->count * sizeof *b->items));
}

static void exchange(cairn_cids *a, cairn_cids *b) {
    cairn_cids first = *a;
    *a = *b;
    *b = first;
}

void cairn_history_extend(cairn_history *history, cairn_heads ids,
                          const cairn_history_import_desc *desc, const cairn_last_step *last) {
    cairn_cids wanted = {0};
    cairn_cids_append(history, &wanted, ids);
    cairn_cids_append(history, &wanted, cairn_history_tentative(history));
    cairn_vertices list = cairn_graph_news(history, cairn_cids_view(&wanted));
    extension self = {0};
    plan(history, &list, &self);
    take(history, last);
    if (self.unstored.count || !are_same(&self.tips[0], &history->heads) ||
        !are_same(&self.tips[1], &history->tentative)) {
        put(history, self.unstored.items, self.unstored.count, cairn_cids_view(&self.tips[0]),
            cairn_cids_view(&self.tips[1]));
    }
    if (cairn_space_ok(&history->space)) {
        exchange(&self.tips[0], &history->heads);
        exchange(&self.tips[1], &history->tentative);
        for (size_t i = 0; i < list.count; i++) {
            list.items[i]->is_stored = true;
            list.items[i]->is_included = !list.items[i]->is_tentative;
        }
        for (size_t i = 0; desc && desc->on_added && i < self.unstored.count; i++) {
            desc->on_added(desc->context, &self.unstored.items[i]);
        }
    }
    CAIRN_HISTORY_FREE(history, &wanted);
    CAIRN_HISTORY_FREE(history, &list);
    CAIRN_HISTORY_FREE(history, &self.tips[0]);
    CAIRN_HISTORY_FREE(history, &self.tips[1]);
    CAIRN_HISTORY_FREE(history, &self.unstored);
}

/* ---- Countersignatures ---- */

static bool has_value(cairn_bytes values, cairn_bytes value) {
    cairn_cursor in = cairn_cursor_over(values, NULL);
    while (in.at != in.end) {
        if (cairn_bytes_equal(cairn_cbor_read_value(&in), value)) {
            return true;
        }
    }
    return false;
}

/* A value is taken only if it brings an authority, so that nobody can use the room up. */
static bool brings_authority(const cairn_history *history, const cairn_vertex *vertex,
                             cairn_bytes had, cairn_bytes with) {
    const cairn_history_desc *desc = &history->desc;
    cairn_change entries[] = {cairn_vertex_entry(vertex), cairn_vertex_entry(vertex)};
    entries[0].signature = had;
    entries[1].signature = with;
    cairn_bytes awaits = vertex->change.awaits;
    for (size_t at = 0; desc->is_countersigned && at < awaits.size; at += sizeof(cairn_actor)) {
        const cairn_actor *authority = (const cairn_actor *)(awaits.data + at);
        if (!desc->is_countersigned(desc->context, &entries[0], authority) &&
            desc->is_countersigned(desc->context, &entries[1], authority)) {
            return with.size <= CAIRN_MAX_SIGNATURE_SIZE;
        }
    }
    return false;
}

void cairn_history_add_signatures(cairn_history *history, cairn_vertex *vertex, cairn_bytes more) {
    cairn_buffer all = cairn_space_buffer(&history->space);
    cairn_encoded_append(&all, vertex->signature);
    for (cairn_cursor in = cairn_cursor_over(more, NULL); in.at != in.end && !all.failed;) {
        cairn_bytes value = cairn_cbor_read_value(&in);
        size_t size = all.size;
        if (in.status == CAIRN_OK && !has_value(vertex->signature, value)) {
            cairn_encoded_append(&all, value);
            bool helps = brings_authority(history, vertex, cairn_bytes_at(all.data, size),
                                          cairn_buffer_bytes(&all));
            cairn_buffer_roll_back(&all, helps ? all.size : size);
        }
    }
    if (all.failed || all.size == vertex->signature.size) {
        cairn_space_release(&history->space, &all);
        return;
    }
    cairn_deallocate(&all.allocator, vertex->later_signature);
    vertex->later_signature = all.data;
    vertex->signature = cairn_buffer_bytes(&all);
    vertex->is_stored = false;
}

static bool awaits(const cairn_vertex *vertex, const cairn_actor *actor) {
    for (size_t at = 0; at < vertex->change.awaits.size; at += sizeof *actor) {
        if (memcmp(vertex->change.awaits.data + at, actor, sizeof *actor) == 0) {
            return true;
        }
    }
    return false;
}

cairn_status cairn_history_countersign(cairn_history *history, const cairn_cid *change,
                                       cairn_error *error) {
    const cairn_history_desc *desc = &history->desc;
    if (!desc->countersign || !desc->is_countersigned) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "the history has no way to countersign");
    }
    cairn_space *space = cairn_history_begin(history, error);
    cairn_vertex *vertex = cairn_graph_get(history, change);
    if (vertex && !awaits(vertex, &desc->actor)) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_STATE, "it does not wait for this actor");
        cairn_history_name(history, change, error);
    } else if (vertex) {
        cairn_buffer signature = cairn_space_buffer(space);
        cairn_change entry = cairn_vertex_entry(vertex);
        CAIRN_HISTORY_CALL(history, "the change could not be countersigned", desc->countersign,
                           desc->context, &entry, &signature);
        if (cairn_space_got_memory(space, !signature.failed) && cairn_space_ok(space)) {
            cairn_history_add_signatures(history, vertex, cairn_buffer_bytes(&signature));
            cairn_history_extend(history, (cairn_heads){change, 1}, NULL, NULL);
        }
        cairn_buffer_free(&signature);
    }
    return cairn_history_end(history);
}
