/* The exports that take, check and restore snapshots. */
#include "session.h"

#include "cairn/snapshot.h"

/* Where the caller asks to go on past broken rules, each is a note in the reply. */
static void note_broken_rule(void *context, const cairn_error *finding) {
    reply_number(NOTE_BROKEN_RULE);
    reply_finding(context, finding);
}

static const cairn_rule_desc lenient = {sizeof lenient, .on_broken = note_broken_rule};

EXPORT(js_root, session *self, const char *roots, size_t roots_size, const char *tag) {
    cairn_selection selection;
    cairn_cid root;
    TRY(session_select(self, roots, roots_size, tag, &selection));
    if (roots_size || tag) {
        TRY(cairn_root(self->host, &selection, NULL, &root, &call_error));
    } else {
        TRY(self->tracker ? CAIRN_OK
                          : cairn_tracker_new(self->host, NULL, &self->tracker, &call_error));
        TRY(cairn_tracker_root(self->tracker, NULL, &root, &call_error));
    }
    reply_cid(&root);
    return CAIRN_OK;
}

EXPORT(js_save, const session *self, const char *roots, size_t roots_size, const char *tag,
       cairn_form form, bool is_lenient) {
    cairn_selection selection;
    TRY(session_select(self, roots, roots_size, tag, &selection));
    cairn_save_desc desc = CAIRN_DESC(cairn_save_desc, .selection = &selection, .form = form,
                                      .rules = is_lenient ? &lenient : NULL, .blobs = self->blobs);
    return cairn_save(self->host, &desc, &call_output, NULL, &call_error);
}

EXPORT(js_ephemeral, const session *self, const char *roots, size_t roots_size, const char *tag) {
    cairn_selection selection;
    TRY(session_select(self, roots, roots_size, tag, &selection));
    return cairn_ephemeral_read(self->host, &selection, &call_output, &call_error);
}

/* `known` is NULL, or the layout hashes to allow. */
EXPORT(js_check, const uint8_t *file, size_t size, const cairn_cid *known, size_t known_size) {
    cairn_snapshot *snapshot;
    TRY(cairn_snapshot_open((cairn_bytes){file, size}, NULL, &snapshot, &call_error));
    cairn_status status =
        known
            ? cairn_snapshot_check_layouts(snapshot, known, known_size / sizeof *known, &call_error)
            : CAIRN_OK;
    cairn_snapshot_free(snapshot);
    return status;
}

EXPORT(js_check_entity, const uint8_t *entity, size_t size) {
    return cairn_record_check((cairn_bytes){entity, size}, &call_error);
}

/* ---- Restoring ---- */

typedef struct restoring {
    const session *session;
    cairn_bytes file;
    cairn_store *blocks; /* The file's, once a blob is met. */
    cairn_status status; /* The first failure in a callback. */
} restoring;

/* A CAR file of just that blob carries its blocks from one store to the other. */
static cairn_status copy_blob(restoring *self, const cairn_blob *blob) {
    cairn_cid root;
    if (!self->blocks) {
        TRY(cairn_memory_store_new(NULL, &self->blocks, &call_error));
        TRY(cairn_car_read(self->blocks, self->file, &root, &call_error));
    }
    call_output.size = 0;
    cairn_status status = cairn_car_write(self->blocks, &blob->chunks, &call_output, &call_error);
    if (status != CAIRN_OK) {
        /* A snapshot is whole without its chunks, which the world may have or get later. */
        return status == CAIRN_ERROR_NOT_FOUND ? CAIRN_OK : status;
    }
    cairn_bytes car = {call_output.data, call_output.size};
    return cairn_car_read(self->session->blobs, car, &root, &call_error);
}

static void on_blob(void *context, const cairn_blob *blob, const char *entity,
                    const char *component) {
    (void)entity;
    (void)component;
    restoring *self = context;
    self->status = self->status == CAIRN_OK ? copy_blob(self, blob) : self->status;
}

static void on_copy(void *context, cairn_entity top) {
    restoring *self = context;
    reply_number(NOTE_COPY);
    cairn_status status = session_reply_path(self->session, top);
    self->status = self->status == CAIRN_OK ? status : self->status;
}

/* A document is a map that starts with the key "layouts", as no CAR file does. */
static bool is_document(cairn_bytes file) {
    return file.size > 1 && file.data[0] == 0xa3 && file.data[1] == 0x67;
}

static cairn_status restore(restoring *self, const cairn_snapshot *snapshot,
                            const cairn_restore_desc *desc) {
    if (!is_document(self->file)) {
        TRY(cairn_snapshot_blobs(snapshot, on_blob, self, &call_error));
        TRY(self->status);
    }
    TRY(cairn_restore(self->session->host, snapshot, desc, &call_error));
    return self->status;
}

EXPORT(js_restore, const session *self, const char *roots, size_t roots_size, const char *tag,
       const uint8_t *file, size_t file_size, cairn_restore_mode mode, const char *parent,
       bool is_lenient, const cairn_migrations *migrations) {
    restoring state = {.session = self, .file = {file, file_size}};
    cairn_selection selection;
    cairn_restore_desc desc = CAIRN_DESC(
        cairn_restore_desc, .rules = is_lenient ? &lenient : NULL, .migrations = migrations,
        .mode = mode, .selection = roots_size || tag ? &selection : NULL,
        .on_copy = mode == CAIRN_RESTORE_FRESH_IDS ? on_copy : NULL, .context = &state);
    cairn_snapshot *snapshot;
    TRY(session_select(self, roots, roots_size, tag, &selection));
    TRY(session_find(self, parent, &desc.parent));
    TRY(cairn_snapshot_open(state.file, NULL, &snapshot, &call_error));
    cairn_status status = restore(&state, snapshot, &desc);
    cairn_snapshot_free(snapshot);
    cairn_memory_store_free(state.blocks);
    call_output.size = 0;
    return status;
}
