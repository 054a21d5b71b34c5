/* cairn verify and cairn cut: looking after a repository's file. */
#include "command.h"
#include "console.h"
#include "repo/repository.h"

static void print_finding(void *path, const cairn_error *finding) {
    text line = {0};
    report_add_error(&line, finding, path);
    text_add(&line, "\n");
    (void)console_print(&line);
    text_free(&line);
}

/* Damage that keeps the file from opening is a finding like any other. */
static outcome run_verify(const arguments *given) {
    const char *path = given->operands.items[0];
    cairn_repo *repo = NULL;
    cairn_error error;
    cairn_status status = cairn_repo_open(path, NULL, &repo, &error);
    if (status == CAIRN_ERROR_DAMAGED) {
        print_finding((void *)path, &error);
    } else if (status == CAIRN_OK) {
        status = cairn_repo_verify(repo,
                                   &CAIRN_DESC(cairn_repo_verify_desc, .on_finding = print_finding,
                                               .context = (void *)path),
                                   &error);
    }
    cairn_repo_free(repo);
    if (status != CAIRN_OK && status != CAIRN_ERROR_DAMAGED) {
        report_error(&error, path);
        return OUTCOME_ERROR;
    }
    return status == CAIRN_OK ? OUTCOME_OK : OUTCOME_FOUND;
}

static outcome run_cut(const arguments *given) {
    repository self;
    cairn_cid id;
    bool ok = repository_open(&self, given->operands.items[0], REPOSITORY_MANAGE, given, NULL) &&
              repository_begin(&self) &&
              repository_resolve_change(&self, given->operands.items[1], &id) &&
              repository_succeeded(
                  &self, cairn_history_cut(repository_history(&self), &id, &self.error)) &&
              repository_end(&self, &id, NULL);
    repository_close(&self);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

const command verify_command = {
    .name = "verify",
    .usage = "REPO",
    .summary = "check every change and checkpoint of a repository",
    .details = "Checks the file's structure, each change with its signatures, each checkpoint and\n"
               "each chunk of a blob, and replays every branch. Prints each fault and exits 1, or\n"
               "prints nothing and exits 0.",
    .example = "cairn verify world.repo",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_verify};

const command cut_command = {
    .name = "cut",
    .usage = "REPO REV",
    .summary = "forget the history before a change",
    .details = "Deletes for good the changes before REV and those of deleted branches, with the\n"
               "checkpoints and blobs that only they need, and prints REV's id. Every branch must\n"
               "have that change, and nothing concurrent with it. A peer that is behind it must\n"
               "clone again.",
    .example = "cairn cut world.repo draft",
    .options = TAKES(OPTION_BRANCH),
    .min_operands = 2,
    .max_operands = 2,
    .run = run_cut};
