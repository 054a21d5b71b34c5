/* cairn revert, cherry-pick, undo and redo: changes that are made from other changes. */
#include "command.h"
#include "repo/repository.h"

typedef struct remake {
    const char *verb;
    const char *nothing;
    /* One of the two. */
    cairn_status (*named)(cairn_history *history, const cairn_cid *change,
                          const cairn_commit_desc *desc, cairn_cid *id, cairn_error *error);
    cairn_status (*own)(cairn_history *history, const cairn_commit_desc *desc, cairn_cid *id,
                        cairn_error *error);
} remake;

static bool add_subject(repository *self, const cairn_cid *id, text *message) {
    cairn_change change;
    if (!repository_succeeded(self, cairn_repo_get_change(self->repo, id, &change, &self->error))) {
        return false;
    }
    char spelled[CAIRN_CID_TEXT_SIZE];
    bool fits = change.message.size < CAIRN_MAX_MESSAGE_SIZE / 2;
    text_add(message, ": ");
    text_add_bytes(message, change.message.data, fits ? change.message.size : 0);
    text_add_format(message, "\n\nOf change %s.", cairn_cid_format(id, spelled));
    return true;
}

static bool make_change(repository *self, const remake *kind, const arguments *given,
                        text *message) {
    cairn_cid subject;
    text_add(message, kind->verb);
    if (kind->named && (!repository_resolve_change(self, given->operands.items[1], &subject) ||
                        !add_subject(self, &subject, message))) {
        return false;
    }
    cairn_commit_desc desc = repository_commit_desc(given, text_string(message));
    cairn_history *history = repository_history(self);
    cairn_cid id;
    return repository_succeeded(self, kind->named
                                          ? kind->named(history, &subject, &desc, &id, &self->error)
                                          : kind->own(history, &desc, &id, &self->error)) &&
           repository_end(self, &id, kind->nothing);
}

static outcome run(const remake *kind, const arguments *given) {
    repository self;
    text message = {0};
    bool ok = repository_open(&self, given->operands.items[0], REPOSITORY_SIGN, given, NULL) &&
              repository_begin(&self) && make_change(&self, kind, given, &message);
    outcome result = ok ? repository_tell_heads(&self, false) : OUTCOME_ERROR;
    text_free(&message);
    repository_close(&self);
    return result;
}

static outcome run_revert(const arguments *given) {
    return run(&(remake){"Revert", "its edits are gone already, so no change was made",
                         .named = cairn_history_revert},
               given);
}

static outcome run_cherry_pick(const arguments *given) {
    return run(&(remake){"Cherry-pick", "its edits are here already, so no change was made",
                         .named = cairn_history_cherry_pick},
               given);
}

static outcome run_undo(const arguments *given) {
    return run(&(remake){"Undo", "you have nothing to undo", .own = cairn_history_undo}, given);
}

static outcome run_redo(const arguments *given) {
    return run(&(remake){"Redo", "you have nothing to redo", .own = cairn_history_redo}, given);
}

const command revert_command = {
    .name = "revert",
    .usage = "REPO REV [-m TEXT]",
    .summary = "commit the opposite of a change",
    .details = "Takes back the edits of one change, anyone's, and prints the new change's id.\n"
               "Where later changes wrote the same things there are conflicts, and it exits 1.",
    .example = "cairn revert world.repo HEAD",
    .options = SIGNING_OPTIONS,
    .min_operands = 2,
    .max_operands = 2,
    .run = run_revert};

const command cherry_pick_command = {
    .name = "cherry-pick",
    .usage = "REPO REV [-m TEXT]",
    .summary = "commit the edits of a change anew",
    .details = "Makes the edits of one change, usually another branch's, on the current branch,\n"
               "and prints the new change's id. Exits 1 if that leaves conflicts.",
    .example = "cairn cherry-pick world.repo draft~1",
    .options = SIGNING_OPTIONS,
    .min_operands = 2,
    .max_operands = 2,
    .run = run_cherry_pick};

const command undo_command = {
    .name = "undo",
    .usage = "REPO [-m TEXT]",
    .summary = "take back your own latest change",
    .details = "Commits the opposite of your latest change that is not undone, and prints the new\n"
               "change's id. What others have written since stays. Repeat it to go further back.",
    .example = "cairn undo world.repo",
    .options = SIGNING_OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_undo};

const command redo_command = {
    .name = "redo",
    .usage = "REPO [-m TEXT]",
    .summary = "take back your own latest undo",
    .details = "Commits the opposite of your latest undo, and prints the new change's id.",
    .example = "cairn redo world.repo",
    .options = SIGNING_OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_redo};
