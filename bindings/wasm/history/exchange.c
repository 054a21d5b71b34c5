/* The exports that carry changes between replicas and between branches. */
#include "branch.h"

/* What a reply may mention, each before its fields. */
enum {
    NOTE_CHANGE,
    NOTE_BLOB,
    NOTE_REFUSED,
    NOTE_LEFT
};

static void note(size_t kind, const cairn_cid *cid) {
    reply_number(kind);
    reply_cid(cid);
}

static void note_change(void *context, const cairn_change *change) {
    (void)context;
    note(NOTE_CHANGE, &change->id);
}

static void note_blob(void *context, const cairn_blob *blob) {
    (void)context;
    note(NOTE_BLOB, &blob->chunks);
}

static void note_refused(void *context, const cairn_cid *change, const cairn_error *reason) {
    note(NOTE_REFUSED, change);
    reply_finding(context, reason);
}

/* A `page_size` is for a server, which takes blobs apart from the changes. */
EXPORT(js_export, const branch *self, const cairn_cid *since, size_t size, bool is_shallow,
       size_t page_size) {
    cairn_history_export_desc desc =
        CAIRN_DESC(cairn_history_export_desc, .is_shallow = is_shallow, .max_size = page_size,
                   .omit_blobs = page_size != 0, .on_change = page_size ? note_change : NULL,
                   .on_blob = page_size ? note_blob : NULL);
    (void)version_of(since, size, &desc.since);
    size_t left;
    TRY(cairn_history_export(self->history, &desc, &call_output, &left, &call_error));
    reply_number(NOTE_LEFT);
    reply_number(left);
    return CAIRN_OK;
}

static cairn_status import(const branch *self, cairn_bytes bytes) {
    cairn_history_import_desc desc =
        CAIRN_DESC(cairn_history_import_desc, .on_added = note_change, .on_refused = note_refused);
    return cairn_history_import(self->history, bytes, &desc, &call_error);
}

EXPORT(js_import, const branch *self, const uint8_t *data, size_t size) {
    return import(self, (cairn_bytes){data, size});
}

/* Takes a version of another branch, or with no ids all that it has. `had` are changes that both
 * have, which need not be copied. */
EXPORT(js_pull, branch *self, const branch *from, const cairn_cid *ids, size_t size,
       const cairn_cid *had, size_t had_size) {
    cairn_heads room;
    cairn_history_export_desc desc = CAIRN_DESC(cairn_history_export_desc, .omit_blobs = true,
                                                .version = version_of(ids, size, &room));
    (void)version_of(had, had_size, &desc.since);
    TRY(cairn_history_export(from->history, &desc, &call_output, NULL, &call_error));
    self->is_trusting = true;
    cairn_status status = import(self, (cairn_bytes){call_output.data, call_output.size});
    self->is_trusting = false;
    call_output.size = 0;
    return status;
}

EXPORT(js_missing, const branch *self) {
    size_t count = cairn_history_missing(self->history, NULL, 0);
    cairn_cid *ids = call_allocate(count, sizeof *ids);
    if (!ids) {
        return CAIRN_ERROR_MEMORY;
    }
    reply_ids((cairn_heads){ids, cairn_history_missing(self->history, ids, count)});
    return CAIRN_OK;
}

EXPORT(js_drop_waiting, const branch *self) {
    cairn_history_drop_waiting(self->history);
    return CAIRN_OK;
}

/* Gives a CAR file of one blob. */
EXPORT(js_blob_blocks, const session *self, const cairn_cid *link) {
    return cairn_car_write(self->blobs, link, &call_output, &call_error);
}
