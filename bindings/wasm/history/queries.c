/* The exports that read a history. */
#include "../changes.h"
#include "branch.h"
#include "conflicts.h"

#include "cairn/access.h"

EXPORT(js_heads, const branch *self, bool is_tentative) {
    reply_ids((is_tentative ? cairn_history_tentative : cairn_history_heads)(self->history));
    return CAIRN_OK;
}

EXPORT(js_first, const branch *self) {
    cairn_cid first = cairn_history_first(self->history);
    reply_cid(&first);
    return CAIRN_OK;
}

static cairn_status find_root(const branch *self, const cairn_cid *ids, size_t size,
                              cairn_cid *root) {
    cairn_heads room;
    return cairn_history_root(self->history, version_of(ids, size, &room), root, &call_error);
}

EXPORT(js_version_root, const branch *self, const cairn_cid *ids, size_t size) {
    cairn_cid root;
    TRY(find_root(self, ids, size, &root));
    reply_cid(&root);
    return CAIRN_OK;
}

EXPORT(js_version_conflicts, const branch *self, const cairn_cid *ids, size_t size) {
    cairn_cid root;
    TRY(find_root(self, ids, size, &root));
    return reply_conflicts(cairn_history_blocks(self->history), &root);
}

EXPORT(js_version_diff, const branch *self, const cairn_cid *before_ids, size_t before_size,
       const cairn_cid *after_ids, size_t after_size, bool finds_all_paths) {
    cairn_cid before;
    cairn_cid after;
    TRY(find_root(self, before_ids, before_size, &before));
    TRY(find_root(self, after_ids, after_size, &after));
    cairn_diff_desc desc = CAIRN_DESC(cairn_diff_desc, .find_all_paths = finds_all_paths);
    cairn_diff *diff;
    TRY(cairn_diff_new(cairn_history_blocks(self->history), &before, &after, &desc, &diff,
                       &call_error));
    return reply_changes(diff);
}

/* `context` counts how many more are wanted. */
static bool reply_entry(void *context, const cairn_change *change) {
    char actor[CAIRN_ACTOR_TEXT_SIZE];
    reply_cid(&change->id);
    reply_ids(change->parents);
    reply_text(cairn_actor_format(&change->actor, actor));
    reply_bytes(&change->clock, sizeof change->clock);
    reply_bytes(change->message.data, change->message.size);
    reply_cid(&change->root);
    return --*(size_t *)context > 0;
}

/* The reply is empty if there is no such change. */
EXPORT(js_find, const branch *self, const cairn_cid *change) {
    size_t most = 1;
    cairn_status status =
        cairn_history_find(self->history, change, reply_entry, &most, &call_error);
    return status == CAIRN_ERROR_NOT_FOUND ? CAIRN_OK : status;
}

EXPORT(js_log, const branch *self, const cairn_cid *ids, size_t size, size_t most) {
    cairn_heads room;
    return most ? cairn_history_log(self->history, version_of(ids, size, &room), reply_entry, &most,
                                    &call_error)
                : CAIRN_OK;
}

EXPORT(js_blame, const branch *self, const cairn_cid *ids, size_t size, size_t most,
       const char *entity, const char *component, const char *target, const char *member) {
    cairn_heads room;
    cairn_blame_desc desc =
        CAIRN_DESC(cairn_blame_desc, .version = version_of(ids, size, &room), .entity = entity,
                   .component = component, .target = target, .member = member);
    return most ? cairn_history_blame(self->history, &desc, reply_entry, &most, &call_error)
                : CAIRN_OK;
}

EXPORT(js_verify, const branch *self) {
    return cairn_history_verify(self->history, &call_error);
}

static bool reply_grant(void *context, const cairn_grant *grant) {
    (void)context;
    reply_text(grant->holder);
    reply_number(grant->level);
    reply_text(grant->path);
    reply_text(grant->role);
    return true;
}

EXPORT(js_grants, const branch *self, const char *of) {
    cairn_actor actor;
    TRY(of ? read_actor(of, &actor) : CAIRN_OK);
    return cairn_history_grants(self->history, of ? &actor : NULL, reply_grant, NULL, &call_error);
}

EXPORT(js_access, const branch *self, const char *actor, const char *path, const char *component) {
    cairn_access_question question =
        CAIRN_DESC(cairn_access_question, .path = path, .component = component);
    cairn_access_answer answer;
    TRY(read_actor(actor, &question.actor));
    TRY(cairn_history_access(self->history, &question, &answer, &call_error));
    reply_number(answer.level);
    reply_number(answer.anywhere);
    reply_number(answer.is_tentative);
    reply_text(answer.reason);
    return CAIRN_OK;
}
