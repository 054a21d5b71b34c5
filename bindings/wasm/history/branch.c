/* The life of a branch. */
#include "branch.h"

#include "ask.h"

#include <stdlib.h>
#include <string.h>

#define MAX_REASON_SIZE 400

const cairn_heads *version_of(const cairn_cid *ids, size_t size, cairn_heads *room) {
    *room = (cairn_heads){ids, size / sizeof *ids};
    return size ? room : NULL;
}

void reply_ids(cairn_heads ids) {
    reply_number(ids.count);
    for (size_t i = 0; i < ids.count; i++) {
        reply_cid(&ids.ids[i]);
    }
}

static cairn_status sign(void *context, const cairn_change *change, cairn_buffer *signature,
                         cairn_error *error) {
    return cairn_change_sign(&((branch *)context)->key, change, signature, error);
}

static cairn_status countersign(void *context, const cairn_change *change, cairn_buffer *signature,
                                cairn_error *error) {
    return cairn_change_countersign(&((branch *)context)->key, change, signature, error);
}

/* A history that cannot verify must not let its user think that it has. */
static cairn_status verify(void *context, const cairn_change *change, cairn_error *error) {
    const branch *self = context;
    if (self->is_signed) {
        return self->is_trusting ? CAIRN_OK : cairn_change_verify_signatures(NULL, change, error);
    }
    if (change->signature.size) {
        *error = (cairn_error){.status = CAIRN_ERROR_STATE,
                               .message = "it is signed, so the history needs a key to check it"};
        return error->status;
    }
    return CAIRN_OK;
}

static const char *validate(void *name, const cairn_changed_part *part) {
    static char reason[MAX_REASON_SIZE + 1];
    cairn_bytes parts[] = {text_part(name),
                           text_part(part->actor),
                           {part->entity.bytes, sizeof part->entity.bytes},
                           text_part(part->path),
                           text_part(part->component),
                           {part->target.bytes, sizeof part->target.bytes},
                           part->before,
                           part->after};
    size_t size = ask(ASK_VALIDATE, parts, COUNT(parts), reason, MAX_REASON_SIZE);
    reason[size] = '\0';
    return size ? reason : NULL;
}

static void free_branch(attachment *attached) {
    branch *self = (branch *)attached;
    branch_forget_typing(self);
    cairn_history_free(self->history);
    free(self);
}

static cairn_status start(branch *self, const char *actor, const cairn_selection *selection,
                          size_t validator_count) {
    TRY(read_actor(actor, &self->key.actor));
    reply_number((uintptr_t)self);
    TRY(reply_status());
    const session *owner = self->session;
    cairn_history_desc desc = CAIRN_DESC(
        cairn_history_desc, .allocator = owner->allocator, .actor = self->key.actor,
        .host = owner->host, .selection = selection, .is_guarded = self->is_signed,
        .blobs = owner->blobs, .verify = verify, .rejects = ask_rejects,
        .validators = self->validators, .validator_count = validator_count, .context = self);
    if (self->is_signed) {
        desc.sign = sign;
        desc.countersign = countersign;
        desc.is_countersigned = cairn_change_is_countersigned;
    }
    return cairn_history_new(&desc, &self->history, &call_error);
}

/* `validators` has their names, with a terminator after each. */
EXPORT(js_branch_new, session *owner, const char *roots, size_t roots_size, const char *tag,
       const char *actor, bool is_signed, const char *validators, size_t size, size_t count) {
    cairn_selection selection;
    TRY(session_select(owner, roots, roots_size, tag, &selection));
    branch *self = calloc(1, sizeof *self + count * sizeof *self->validators + size);
    if (!self) {
        return call_fail_memory();
    }
    self->session = owner;
    self->is_signed = is_signed;
    char *name = memcpy(self->validators + count, validators, size);
    for (size_t i = 0; i < count; i++, name += strlen(name) + 1) {
        self->validators[i] = (cairn_change_validator){name, validate, name};
    }
    cairn_status status = start(self, actor, &selection, count);
    if (status != CAIRN_OK) {
        free(self);
        return status;
    }
    self->attachment = (attachment){owner->attachments, free_branch};
    owner->attachments = &self->attachment;
    return CAIRN_OK;
}

EXPORT(js_branch_free, branch *self) {
    attachment **link = &self->session->attachments;
    while (*link != &self->attachment) {
        link = &(*link)->next;
    }
    *link = self->attachment.next;
    free_branch(&self->attachment);
    return CAIRN_OK;
}
