/* The exports that make changes, or bring the world to a version. */
#include "branch.h"
#include "conflicts.h"

#include "cairn/access.h"

typedef enum action {
    ACTION_REVERT,
    ACTION_CHERRY_PICK,
    ACTION_UNDO,
    ACTION_REDO
} action;

/* A change may be made though there is no memory to say so, so the room is taken first. */
static cairn_status begin(const char *message, uint64_t time, cairn_commit_desc *desc,
                          cairn_cid **id) {
    *desc = CAIRN_DESC(cairn_commit_desc, .message = message, .time = time);
    *id = reply_room(1, sizeof **id);
    return reply_status();
}

static cairn_status end(branch *self, cairn_status status) {
    if (status == CAIRN_OK) {
        branch_forget_typing(self);
    }
    return status;
}

EXPORT(js_commit, branch *self, const char *message, uint64_t time, const char *migration,
       bool allows_empty) {
    cairn_commit_desc desc;
    cairn_cid *id;
    TRY(begin(message, time, &desc, &id));
    TRY(branch_list_typing(self, &desc));
    desc.migration = migration;
    desc.allow_empty = allows_empty;
    cairn_status status = cairn_history_commit(self->history, &desc, id, &call_error);
    if (status == CAIRN_ERROR_ARGUMENT && desc.splice_count) {
        /* A text was also edited in another way, so its splices have to be found. */
        desc.splice_count = 0;
        status = cairn_history_commit(self->history, &desc, id, &call_error);
    }
    return end(self, status);
}

EXPORT(js_act, branch *self, const char *message, uint64_t time, action kind,
       const cairn_cid *change, const cairn_cid *parents, size_t size) {
    cairn_commit_desc desc;
    cairn_cid *id;
    cairn_heads room;
    TRY(begin(message, time, &desc, &id));
    desc.parents = version_of(parents, size, &room);
    cairn_history *history = self->history;
    if (kind == ACTION_UNDO || kind == ACTION_REDO) {
        return end(self, (kind == ACTION_UNDO ? cairn_history_undo : cairn_history_redo)(
                             history, &desc, id, &call_error));
    }
    return end(self, (kind == ACTION_REVERT ? cairn_history_revert : cairn_history_cherry_pick)(
                         history, change, &desc, id, &call_error));
}

EXPORT(js_grant, const branch *self, const char *message, uint64_t time, bool revokes,
       const char *holder, cairn_grant_level level, const char *path, const char *role) {
    cairn_commit_desc desc;
    cairn_cid *id;
    TRY(begin(message, time, &desc, &id));
    return (revokes ? cairn_history_revoke : cairn_history_grant)(
        self->history, &(cairn_grant){holder, level, path, role}, &desc, id, &call_error);
}

/* A history's blocks, and new ones beside them. */
typedef struct draft {
    const cairn_store *old;
    cairn_store *added;
} draft;

static cairn_status get_drafted(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                                cairn_error *error) {
    const draft *self = context;
    cairn_status status = self->added->get(self->added->context, cid, bytes, error);
    return status == CAIRN_OK ? status : self->old->get(self->old->context, cid, bytes, error);
}

static cairn_status put_drafted(void *context, const cairn_block *blocks, size_t count,
                                cairn_error *error) {
    const draft *self = context;
    return self->added->put(self->added->context, blocks, count, error);
}

EXPORT(js_commit_resolved, branch *self, const char *message, uint64_t time, const uint8_t *choices,
       size_t count) {
    cairn_commit_desc desc;
    cairn_cid *id;
    cairn_cid root;
    TRY(begin(message, time, &desc, &id));
    TRY(cairn_history_root(self->history, NULL, &root, &call_error));
    draft blocks = {cairn_history_blocks(self->history), NULL};
    TRY(cairn_memory_store_new(NULL, &blocks.added, &call_error));
    cairn_store store =
        CAIRN_DESC(cairn_store, .context = &blocks, .get = get_drafted, .put = put_drafted);
    cairn_status status = resolve_conflicts(&store, (cairn_bytes){choices, count}, &root);
    if (status == CAIRN_OK) {
        cairn_heads heads = cairn_history_heads(self->history);
        desc.store = &store;
        desc.root = &root;
        desc.parents = &heads;
        status = cairn_history_commit(self->history, &desc, id, &call_error);
    }
    cairn_memory_store_free(blocks.added);
    return end(self, status);
}

EXPORT(js_checkout, branch *self, const cairn_cid *ids, size_t size, bool discards_edits,
       const cairn_migrations *migrations) {
    cairn_heads room;
    cairn_checkout_desc desc =
        CAIRN_DESC(cairn_checkout_desc, .discard_edits = discards_edits, .migrations = migrations);
    return end(self, cairn_history_checkout(self->history, version_of(ids, size, &room), &desc,
                                            &call_error));
}

EXPORT(js_countersign, const branch *self, const cairn_cid *change) {
    return cairn_history_countersign(self->history, change, &call_error);
}

EXPORT(js_cut, const branch *self, const cairn_cid *change) {
    return cairn_history_cut(self->history, change, &call_error);
}
