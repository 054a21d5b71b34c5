/* cairn branch, cairn checkout and cairn merge REPO REV: lines of work. */
#include "repo/branch.h"

#include "command.h"
#include "console.h"
#include "output.h"
#include "repo/entries.h"
#include "repo/repository.h"
#include "source.h"

#include <string.h>

typedef struct listing {
    text lines;
    bool as_json;
} listing;

static bool list_branch(void *context, const cairn_branch *branch) {
    listing *self = context;
    text *out = &self->lines;
    if (self->as_json) {
        text_add(out, out->size ? ",\n{\"name\": " : "[\n{\"name\": ");
        text_add_quoted(out, branch->name);
        text_add_format(out,
                        ", \"current\": %s, \"heads\": ", branch->is_current ? "true" : "false");
        entries_add_ids(out, branch->heads);
        text_add(out, ", \"tentative\": ");
        entries_add_ids(out, branch->tentative);
        text_add(out, "}");
        return true;
    }
    text_add(out, branch->is_current ? "* " : "  ");
    console_add_styled(out, branch->is_current ? STYLE_GREEN : STYLE_PLAIN, branch->name);
    for (size_t i = 0; i < branch->heads.count; i++) {
        char spelled[CAIRN_CID_TEXT_SIZE];
        text_add_format(out, "  %s", cairn_cid_format(&branch->heads.ids[i], spelled));
    }
    text_add(out, "\n");
    return true;
}

static bool list(repository *self, bool as_json) {
    listing all = {.as_json = as_json};
    bool ok = repository_succeeded(
        self, cairn_repo_branches(self->repo, list_branch, &all, &self->error));
    text_add(&all.lines, as_json ? "\n]\n" : "");
    ok = ok && console_print(&all.lines);
    text_free(&all.lines);
    return ok;
}

static bool delete_branch(repository *self, const char *name, bool force) {
    cairn_status status = cairn_repo_delete_branch(self->repo, name, force, &self->error);
    if (!repository_succeeded(self, status) && status == CAIRN_ERROR_STATE && !force) {
        report("merge it first, or use --force");
    }
    return status == CAIRN_OK;
}

static bool add_branch(repository *self, const char *name, const char *revision) {
    cairn_heads version;
    return repository_resolve(self, revision, &version) &&
           repository_succeeded(self,
                                cairn_repo_add_branch(self->repo, name, &version, &self->error));
}

static outcome run_branch(const arguments *given) {
    const words *operands = &given->operands;
    bool deletes = arguments_have(given, OPTION_DELETE);
    if (deletes && operands->count != 2) {
        report("usage: cairn branch REPO --delete NAME");
        return OUTCOME_ERROR;
    }
    repository self;
    bool ok = repository_open(&self, operands->items[0], REPOSITORY_MANAGE, NULL, NULL);
    if (ok && operands->count == 1) {
        ok = list(&self, arguments_have(given, OPTION_JSON));
    } else if (ok && deletes) {
        ok = delete_branch(&self, operands->items[1], arguments_have(given, OPTION_FORCE));
    } else if (ok) {
        ok = add_branch(&self, operands->items[1], operands->count > 2 ? operands->items[2] : NULL);
    }
    repository_close(&self);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

typedef struct branch_search {
    const char *name;
    bool is_found;
} branch_search;

static bool match_branch(void *context, const cairn_branch *branch) {
    branch_search *search = context;
    search->is_found = strcmp(branch->name, search->name) == 0;
    return !search->is_found;
}

static bool save_version(repository *self, const char *revision, const output *target) {
    text spelled = {0};
    text_add_format(&spelled, "%s@%s", text_string(&self->path), revision);
    const char *word = text_string(&spelled);
    cairn_world *world = source_load_arguments(&(arguments){.operands = {&word, 1}});
    bool ok = world && output_save(target, cairn_world_host(world), NULL);
    cairn_world_free(world);
    text_free(&spelled);
    return ok;
}

static bool note_current(void *name, const cairn_branch *branch) {
    if (branch->is_current) {
        text_add(name, branch->name);
    }
    return !branch->is_current;
}

/* The branch goes first, since it can be set back and a file that was replaced cannot. */
static bool switch_and_save(repository *self, const char *branch, const output *target) {
    text before = {0};
    bool ok = repository_succeeded(
                  self, cairn_repo_branches(self->repo, note_current, &before, &self->error)) &&
              repository_succeeded(self, cairn_repo_set_current(self->repo, branch, &self->error));
    if (ok && !save_version(self, branch, target)) {
        (void)repository_succeeded(
            self, cairn_repo_set_current(self->repo, text_string(&before), &self->error));
        ok = false;
    }
    text_free(&before);
    return ok;
}

static bool check_out(repository *self, const char *revision, const output *target) {
    branch_search search = {.name = revision};
    cairn_heads version;
    if (!repository_resolve(self, revision, &version) ||
        !repository_succeeded(
            self, cairn_repo_branches(self->repo, match_branch, &search, &self->error))) {
        return false;
    }
    if (!search.is_found && !target->path) {
        report("%s is no branch, so say where its world goes: -o OUT", revision);
        return false;
    }
    return search.is_found ? switch_and_save(self, revision, target)
                           : save_version(self, revision, target);
}

static outcome run_checkout(const arguments *given) {
    const words *operands = &given->operands;
    repository self = {0};
    output target;
    bool has_revision = operands->count > 1;
    bool ok = output_choose(&target, given) &&
              repository_open(&self, operands->items[0],
                              has_revision ? REPOSITORY_MANAGE : REPOSITORY_READ, NULL, NULL);
    const char *revision = has_revision ? operands->items[1] : self.revision;
    ok = ok && check_out(&self, revision ? revision : "HEAD", &target);
    repository_close(&self);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

outcome branch_merge(const arguments *given) {
    if (arguments_have(given, OPTION_WINNER) || arguments_have(given, OPTION_OUTPUT)) {
        report("a merge of branches stays in the repository, conflicts and all; follow it with "
               "'cairn resolve' or 'cairn checkout'");
        return OUTCOME_ERROR;
    }
    repository self = {0};
    cairn_heads version;
    bool ok = arguments_are_among(given, TAKES(OPTION_BRANCH)) &&
              repository_open(&self, given->operands.items[0], REPOSITORY_MANAGE, given, NULL) &&
              repository_begin(&self) &&
              repository_resolve(&self, given->operands.items[1], &version) &&
              repository_succeeded(
                  &self, cairn_history_join(repository_history(&self), &version, &self.error)) &&
              repository_succeeded(&self, cairn_repo_end(self.repo, &self.error));
    outcome result = ok ? repository_tell_heads(&self, true) : OUTCOME_ERROR;
    repository_close(&self);
    return result;
}

const command branch_command = {
    .name = "branch",
    .usage = "REPO [NAME [REV]] [--delete] [--json]",
    .summary = "list, make or delete branches",
    .details = "Lists the branches with their latest changes, or makes one at REV, by default\n"
               "HEAD. 'cairn checkout REPO NAME' makes it the current one, and 'cairn merge REPO\n"
               "NAME' brings its changes into the current one. --delete refuses a branch with\n"
               "changes that no other has, unless with --force.",
    .example = "cairn branch world.repo draft",
    .options = TAKES(OPTION_DELETE) | TAKES(OPTION_FORCE) | TAKES(OPTION_JSON),
    .min_operands = 1,
    .max_operands = 3,
    .run = run_branch};

const command checkout_command = {
    .name = "checkout",
    .usage = "REPO [REV] [-o OUT]",
    .summary = "save a version as a file, or change branch",
    .details = "Prints the root CID of a version, by default HEAD, and with -o saves its world.\n"
               "If REV is a branch, that becomes the current one, which commits then go to.",
    .example = "cairn checkout world.repo main -o main.flecs",
    .options = TAKES(OPTION_OUTPUT) | TAKES(OPTION_FORCE) | TAKES(OPTION_FORMAT),
    .min_operands = 1,
    .max_operands = 2,
    .run = run_checkout};
