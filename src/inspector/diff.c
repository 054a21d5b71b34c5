/* Diffs as JSON. */
#include "inspector/diff.h"

#include "inspector/routes.h"
#include "inspector/versions.h"

/* In a larger world, the path of an entity that did not change costs too much to find. */
#define SMALL_WORLD 50000

cairn_status cairn_ask_diff(const cairn_ask *ask, const cairn_cid *before, const cairn_cid *after,
                            cairn_diff **diff) {
    const cairn_host *host = &ask->inspector->host;
    cairn_diff_desc desc =
        CAIRN_DESC(cairn_diff_desc, .allocator = host->allocator,
                   .find_all_paths = host->entities(host->world, NULL, 0) < SMALL_WORLD);
    return cairn_diff_new(cairn_ask_store(ask), before, after, &desc, diff, ask->error);
}

static void reply_change(cairn_buffer *out, const cairn_difference *change) {
    static const char *const kinds[] = {"added", "removed", "changed",
                                        "moved", "renamed", "reordered"};
    cairn_reply_object(out, NULL);
    cairn_reply_text(out, "kind", kinds[change->kind]);
    cairn_reply_id(out, "id", &change->id);
    cairn_reply_text(out, "path", change->path);
    cairn_reply_text(out, "oldPath", change->old_path);
    cairn_reply_list(out, "fields");
    for (size_t i = 0; i < change->field_count; i++) {
        const cairn_field_difference *field = &change->fields[i];
        cairn_reply_object(out, NULL);
        cairn_reply_text(out, "part", field->part);
        cairn_reply_text(out, "member", field->member);
        cairn_reply_text(out, "before", field->before);
        cairn_reply_text(out, "after", field->after);
        cairn_reply_end_object(out);
    }
    cairn_reply_end_list(out);
    cairn_reply_end_object(out);
}

cairn_status cairn_ask_reply_diff(const cairn_ask *ask, const cairn_cid *before,
                                  const cairn_cid *after) {
    cairn_diff *diff = NULL;
    CAIRN_TRY(cairn_ask_diff(ask, before, after, &diff));
    cairn_reply_cid(ask->out, "before", before);
    cairn_reply_cid(ask->out, "after", after);
    cairn_page page = cairn_ask_page(ask, cairn_diff_count(diff));
    cairn_reply_list(ask->out, "changes");
    for (size_t i = page.start; i < page.end; i++) {
        reply_change(ask->out, cairn_diff_at(diff, i));
    }
    cairn_reply_end_list(ask->out);
    cairn_diff_free(diff);
    return CAIRN_OK;
}

cairn_status cairn_route_diff(cairn_ask *ask) {
    cairn_cid before;
    cairn_cid after;
    CAIRN_TRY(
        cairn_versions_find(ask, ask->given.before ? ask->given.before : "baseline", &before));
    CAIRN_TRY(cairn_versions_find(ask, ask->given.after, &after));
    return cairn_ask_reply_diff(ask, &before, &after);
}
