/* The routes that list changes. */
#include "inspector/routes.h"

typedef struct pager {
    cairn_ask *ask;
    cairn_page page;
    size_t seen;
} pager;

static bool reply_change(void *context, const cairn_change *change) {
    pager *self = context;
    cairn_buffer *out = self->ask->out;
    size_t at = self->seen++;
    if (at >= self->page.start && at < self->page.end) {
        cairn_reply_object(out, NULL);
        cairn_reply_cid(out, "id", &change->id);
        cairn_reply_list(out, "parents");
        for (size_t i = 0; i < change->parents.count; i++) {
            cairn_reply_cid(out, NULL, &change->parents.ids[i]);
        }
        cairn_reply_end_list(out);
        cairn_reply_hex(out, "actor", cairn_bytes_at(&change->actor, sizeof change->actor));
        cairn_reply_number(out, "clock", change->clock);
        cairn_reply_text_bytes(out, "message", change->message);
        cairn_reply_cid(out, "root", &change->root);
        cairn_reply_end_object(out);
    }
    return at < self->page.end;
}

/* To count a history would be to read all of it, so the answer only says whether there is more. */
static cairn_status reply_changes(cairn_ask *ask, const cairn_blame_desc *blame) {
    cairn_history *history = ask->inspector->desc.history;
    pager self = {ask, cairn_ask_page_within(ask, SIZE_MAX), 0};
    if (!history) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_NOT_FOUND, "this world has no history");
    }
    cairn_reply_list(ask->out, "changes");
    if (cairn_history_heads(history).count) {
        CAIRN_TRY(blame ? cairn_history_blame(history, blame, reply_change, &self, ask->error)
                        : cairn_history_log(history, NULL, reply_change, &self, ask->error));
    }
    cairn_reply_end_list(ask->out);
    cairn_reply_flag(ask->out, "more", self.seen > self.page.end);
    return CAIRN_OK;
}

cairn_status cairn_route_history(cairn_ask *ask) {
    return reply_changes(ask, NULL);
}

cairn_status cairn_route_blame(cairn_ask *ask) {
    const cairn_parameters *given = &ask->given;
    return reply_changes(ask, &CAIRN_DESC(cairn_blame_desc, .entity = given->entity,
                                          .component = given->component, .target = given->target,
                                          .member = given->member));
}
