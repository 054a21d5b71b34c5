/* The exports for patches, which the package holds as their bytes. */
#include "changes.h"

#include "session.h"

cairn_status reply_changes(cairn_diff *diff) {
    for (size_t i = 0; i < cairn_diff_count(diff); i++) {
        const cairn_difference *change = cairn_diff_at(diff, i);
        reply_number(change->kind);
        reply_bytes(&change->id, sizeof change->id);
        reply_text(change->path);
        reply_text(change->old_path);
        reply_number(change->field_count);
        for (size_t j = 0; j < change->field_count; j++) {
            reply_text(change->fields[j].part);
            reply_text(change->fields[j].member);
            reply_text(change->fields[j].before);
            reply_text(change->fields[j].after);
        }
    }
    cairn_diff_free(diff);
    return CAIRN_OK;
}

cairn_status reply_patch(cairn_patch *patch) {
    cairn_bytes bytes = cairn_patch_bytes(patch);
    cairn_cid before = cairn_patch_before(patch);
    cairn_cid after = cairn_patch_after(patch);
    reply_bytes(bytes.data, bytes.size);
    reply_cid(&before);
    reply_cid(&after);
    cairn_patch_free(patch);
    return CAIRN_OK;
}

static cairn_status open_patch(const uint8_t *data, size_t size, cairn_patch **patch) {
    return cairn_patch_open((cairn_bytes){data, size}, NULL, patch, &call_error);
}

EXPORT(js_patch_open, const uint8_t *data, size_t size) {
    cairn_patch *patch;
    TRY(open_patch(data, size, &patch));
    return reply_patch(patch);
}

EXPORT(js_patch_invert, const uint8_t *data, size_t size) {
    cairn_patch *patch;
    cairn_patch *inverse;
    TRY(open_patch(data, size, &patch));
    cairn_status status = cairn_patch_invert(patch, &inverse, &call_error);
    cairn_patch_free(patch);
    return status == CAIRN_OK ? reply_patch(inverse) : status;
}

EXPORT(js_patch_compose, const uint8_t *data, size_t size, const uint8_t *next_data,
       size_t next_size) {
    cairn_patch *first;
    cairn_patch *second = NULL;
    cairn_patch *both = NULL;
    TRY(open_patch(data, size, &first));
    cairn_status status = open_patch(next_data, next_size, &second);
    status = status == CAIRN_OK ? cairn_patch_compose(first, second, &both, &call_error) : status;
    cairn_patch_free(second);
    cairn_patch_free(first);
    return status == CAIRN_OK ? reply_patch(both) : status;
}

EXPORT(js_patch_describe, const uint8_t *data, size_t size) {
    cairn_patch *patch;
    cairn_diff *diff;
    TRY(open_patch(data, size, &patch));
    cairn_status status = cairn_patch_describe(patch, &diff, &call_error);
    status = status == CAIRN_OK ? reply_changes(diff) : status;
    cairn_patch_free(patch);
    return status;
}

static void reply_conflict(void *context, const cairn_patch_conflict *conflict) {
    (void)context;
    reply_number(conflict->kind);
    reply_bytes(&conflict->id, sizeof conflict->id);
    reply_text(conflict->path);
    reply_text(conflict->part);
    reply_text(conflict->member);
    reply_text(conflict->expected);
    reply_text(conflict->found);
    reply_text(conflict->wanted);
    reply_text(conflict->message);
}

EXPORT(js_patch_apply, const session *self, const uint8_t *data, size_t size, bool applies_rest) {
    cairn_patch_apply_desc desc = CAIRN_DESC(cairn_patch_apply_desc, .on_conflict = reply_conflict,
                                             .apply_rest = applies_rest);
    cairn_patch *patch;
    TRY(open_patch(data, size, &patch));
    cairn_status status = cairn_patch_apply(self->host, patch, &desc, &call_error);
    cairn_patch_free(patch);
    return status;
}
