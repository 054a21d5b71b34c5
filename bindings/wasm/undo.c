/* The exports for undo. */
#include "session.h"

static cairn_status require_history(const session *self) {
    return self->undo ? CAIRN_OK
                      : call_fail(CAIRN_ERROR_STATE, "the world keeps no history: see startUndo");
}

static cairn_status start(session *self, size_t budget) {
    TRY(cairn_bus_new(self->host, NULL, &self->bus, &call_error));
    return cairn_undo_new(self->bus, &CAIRN_DESC(cairn_undo_desc, .budget = budget), &self->undo,
                          &call_error);
}

cairn_status session_begin_step(const session *self, const char *label) {
    return self->bus ? cairn_bus_begin_group(self->bus, label, &call_error) : CAIRN_OK;
}

cairn_status session_end_step(const session *self, cairn_status status) {
    cairn_error *error = status == CAIRN_OK ? &call_error : NULL;
    cairn_status ended = self->bus ? cairn_bus_end_group(self->bus, error) : CAIRN_OK;
    return status == CAIRN_OK ? ended : status;
}

EXPORT(js_undo_start, session *self, size_t budget) {
    session_stop_undo(self);
    cairn_status status = start(self, budget);
    if (status != CAIRN_OK) {
        session_stop_undo(self);
    }
    return status;
}

/* The reply says whether there was a step. */
EXPORT(js_undo, const session *self, bool is_redo) {
    TRY(require_history(self));
    size_t count = (is_redo ? cairn_redo_count : cairn_undo_count)(self->undo);
    reply_number(count);
    TRY(reply_status());
    return count ? (is_redo ? cairn_redo : cairn_undo)(self->undo, &call_error) : CAIRN_OK;
}

EXPORT(js_undo_labels, const session *self, bool is_redo) {
    const char *(*label_of)(const cairn_undo_stack *, size_t) =
        is_redo ? cairn_redo_label : cairn_undo_label;
    for (size_t i = 0; self->undo && label_of(self->undo, i); i++) {
        reply_text(label_of(self->undo, i));
    }
    return CAIRN_OK;
}

EXPORT(js_group_begin, const session *self, const char *label) {
    TRY(require_history(self));
    return session_begin_step(self, label);
}

EXPORT(js_group_end, const session *self, bool discards) {
    return session_end_step(self,
                            discards ? cairn_undo_discard(self->undo, &call_error) : CAIRN_OK);
}
