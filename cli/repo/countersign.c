/* cairn countersign: confirming the changes that await an authority. */
#include "command.h"
#include "repo/entries.h"
#include "repo/repository.h"

#include <stdlib.h>
#include <string.h>

typedef struct waiting_list {
    text confirmed; /* The ids of the changes that the heads have, sorted. */
    entry_printer printer;
} waiting_list;

static int compare_ids(const void *a, const void *b) {
    return memcmp(a, b, sizeof(cairn_cid));
}

static bool note_confirmed(void *ids, const cairn_change *change) {
    text_add_bytes(ids, &change->id, sizeof change->id);
    return true;
}

static bool print_waiting(void *context, const cairn_change *change) {
    waiting_list *self = context;
    return bsearch(&change->id, text_string(&self->confirmed),
                   self->confirmed.size / sizeof(cairn_cid), sizeof(cairn_cid), compare_ids) ||
           entries_print(&self->printer, change);
}

static bool list_waiting(repository *self, const arguments *given) {
    cairn_history *history = repository_history(self);
    cairn_heads tentative = cairn_history_tentative(history);
    waiting_list list = {0};
    bool ok = entries_start(&list.printer, given);
    if (ok && tentative.count) {
        ok = repository_succeeded(
            self, cairn_history_log(history, NULL, note_confirmed, &list.confirmed, &self->error));
        qsort((void *)text_string(&list.confirmed), list.confirmed.size / sizeof(cairn_cid),
              sizeof(cairn_cid), compare_ids);
        ok = ok && repository_succeeded(self, cairn_history_log(history, &tentative, print_waiting,
                                                                &list, &self->error));
    }
    if (ok) {
        entries_end(&list.printer);
    }
    text_free(&list.confirmed);
    return ok;
}

static bool sign_all(repository *self, words revisions) {
    bool ok = repository_begin(self);
    for (size_t i = 0; ok && i < revisions.count; i++) {
        cairn_cid id;
        ok = repository_resolve_change(self, revisions.items[i], &id) &&
             repository_succeeded(
                 self, cairn_history_countersign(repository_history(self), &id, &self->error));
    }
    return ok && repository_succeeded(self, cairn_repo_end(self->repo, &self->error));
}

static outcome run(const arguments *given) {
    words revisions = {given->operands.items + 1, given->operands.count - 1};
    repository self;
    outcome result = OUTCOME_ERROR;
    bool is_open =
        repository_open(&self, given->operands.items[0],
                        revisions.count ? REPOSITORY_SIGN : REPOSITORY_MANAGE, given, NULL);
    if (is_open && !revisions.count) {
        result = list_waiting(&self, given) ? OUTCOME_OK : OUTCOME_ERROR;
    } else if (is_open && sign_all(&self, revisions)) {
        result = repository_tell_heads(&self, true);
    }
    repository_close(&self);
    return result;
}

const command countersign_command = {
    .name = "countersign",
    .usage = "REPO [REV]... [--json]",
    .summary = "list or confirm changes that await an authority",
    .details = "With no REV, lists the tentative changes as 'cairn log' does; 'cairn diff\n"
               "REPO@REV~1 REPO@REV' shows what one does. Otherwise countersigns them with your\n"
               "key and prints the root CID. Exits 1 if there are then conflicts.",
    .example = "cairn countersign world.repo",
    .options = TAKES(OPTION_JSON) | TAKES(OPTION_BRANCH) | TAKES(OPTION_KEY),
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run};
