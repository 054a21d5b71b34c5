/* Opens and closes a history, and answers the questions that change nothing. */
#include "history/graph/history.h"

#include "base/descriptor.h"

cairn_space *cairn_history_begin(cairn_history *history, cairn_error *error) {
    cairn_space_begin(&history->space, error);
    return &history->space;
}

cairn_status cairn_history_end(cairn_history *history) {
    cairn_status status = history->space.status;
    cairn_space_begin(&history->space, NULL);
    return status;
}

bool cairn_history_heard(cairn_history *history, cairn_status status, const cairn_error *cause,
                         const char *otherwise) {
    cairn_space *space = &history->space;
    if (status != CAIRN_OK && cause->status == CAIRN_OK) {
        cairn_error_set(space->run.error, status, "%s",
                        status == CAIRN_ERROR_MEMORY ? "out of memory" : otherwise);
    } else if (status != CAIRN_OK && space->run.error) {
        *space->run.error = *cause;
        space->run.error->status = status;
    }
    return cairn_space_check(space, status);
}

void cairn_history_name(const cairn_history *history, const cairn_cid *change, cairn_error *error) {
    char text[CAIRN_CID_TEXT_SIZE];
    if (!cairn_space_ok(&history->space)) {
        cairn_error_prefix(error, "change %s: ", cairn_cid_format(change, text));
    }
}

/* ---- Opening ---- */

static cairn_vertex *load_needed(cairn_history *history, const cairn_cid *id) {
    char text[CAIRN_CID_TEXT_SIZE];
    cairn_vertex *vertex = cairn_graph_load(history, id);
    if (!vertex) {
        CAIRN_SPACE_FAIL(&history->space, CAIRN_ERROR_DAMAGED,
                         "the storage lacks the change %s, where the history starts",
                         cairn_cid_format(id, text));
    }
    return vertex;
}

static void open_storage(cairn_history *history) {
    cairn_space *space = &history->space;
    const cairn_history_desc *desc = &history->desc;
    const cairn_history_storage *storage = &history->storage;
    if (!cairn_space_check(space,
                           CAIRN_READ_DESC(desc->storage, &history->storage, space->run.error))) {
        return;
    }
    if (desc->storage ? !storage->get_change || !storage->put_changes || !storage->get_checkpoint ||
                            !storage->put_checkpoint
                      : desc->base.codec != 0) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_ARGUMENT,
                         "the storage is missing, or lacks a function");
    }
    if (!desc->base.codec) {
        return;
    }
    cairn_vertex *base = load_needed(history, &desc->base);
    history->base = history->first = base && cairn_graph_add(history, base) ? base : NULL;
    if (history->base && base->change.first) {
        cairn_cid first = cairn_cid_from_digest(base->change.first);
        history->first = load_needed(history, &first);
    }
    cairn_cids_append(history, &history->heads, desc->heads);
    cairn_cids_append(history, &history->tentative, desc->tentative);
    cairn_cids_sort(history, &history->heads);
    cairn_cids_sort(history, &history->tentative);
}

cairn_status cairn_history_new(const cairn_history_desc *desc, cairn_history **history,
                               cairn_error *error) {
    cairn_history_desc options;
    *history = NULL;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &options, error));
    cairn_history *made = cairn_allocate_zeroed(&options.allocator, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    made->desc = options;
    cairn_space_open(&made->space, &options.allocator, error);
    cairn_live_open(made);
    if (cairn_space_ok(&made->space)) {
        open_storage(made);
    }
    cairn_status status = cairn_history_end(made);
    if (status == CAIRN_OK) {
        *history = made;
    } else {
        cairn_history_free(made);
    }
    return status;
}

void cairn_history_free(cairn_history *history) {
    if (!history) {
        return;
    }
    cairn_allocator allocator = history->space.run.allocator;
    cairn_live_close(history);
    cairn_history_drop_waiting(history);
    if (history->first != history->base) {
        cairn_vertex_free(history, history->first);
    }
    history->first = history->base = NULL;
    cairn_graph_forget(history, ++history->visit);
    CAIRN_HISTORY_FREE(history, &history->vertices);
    CAIRN_HISTORY_FREE(history, &history->heads);
    CAIRN_HISTORY_FREE(history, &history->tentative);
    CAIRN_HISTORY_FREE(history, &history->states);
    cairn_index_free(&allocator, &history->by_id);
    cairn_cid_set_free(&allocator, &history->roots);
    cairn_space_close(&history->space);
    cairn_deallocate(&allocator, history);
}

/* ---- Questions ---- */

cairn_heads cairn_history_heads(const cairn_history *history) {
    return cairn_cids_view(&history->heads);
}

cairn_heads cairn_history_tentative(const cairn_history *history) {
    return cairn_cids_view(&history->tentative);
}

cairn_cid cairn_history_first(const cairn_history *history) {
    return history->first ? history->first->id : (cairn_cid){0};
}

const cairn_store *cairn_history_blocks(cairn_history *history) {
    return &history->space.blocks;
}

cairn_status cairn_history_root(cairn_history *history, const cairn_heads *version, cairn_cid *root,
                                cairn_error *error) {
    (void)cairn_history_begin(history, error);
    cairn_state state = cairn_history_state(history, version);
    *root = cairn_cid_from_digest(&state.root);
    return cairn_history_end(history);
}

cairn_status cairn_history_find(cairn_history *history, const cairn_cid *change,
                                cairn_change_visit_fn *visit, void *context, cairn_error *error) {
    (void)cairn_history_begin(history, error);
    const cairn_vertex *vertex = cairn_graph_get(history, change);
    if (vertex && !vertex->is_stored) {
        CAIRN_SPACE_FAIL(&history->space, CAIRN_ERROR_NOT_FOUND, "it could not be kept");
        cairn_history_name(history, change, error);
    } else if (vertex && visit) {
        cairn_change entry = cairn_vertex_entry(vertex);
        (void)visit(context, &entry);
    }
    return cairn_history_end(history);
}

cairn_status cairn_history_log(cairn_history *history, const cairn_heads *version,
                               cairn_change_visit_fn *visit, void *context, cairn_error *error) {
    if (!visit) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the visitor is NULL");
    }
    (void)cairn_history_begin(history, error);
    cairn_descent descent = {.history = history};
    cairn_descent_add(&descent, version ? *version : cairn_history_heads(history), false);
    for (const cairn_vertex *vertex; (vertex = cairn_descent_next(&descent)) != NULL;) {
        cairn_change entry = cairn_vertex_entry(vertex);
        if (!visit(context, &entry)) {
            break;
        }
    }
    CAIRN_HISTORY_FREE(history, &descent.queue);
    return cairn_history_end(history);
}
