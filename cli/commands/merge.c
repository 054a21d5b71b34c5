/* cairn merge and cairn carry: one three-way merge, in the words of branches and of saved games. */
#include "command.h"
#include "merging.h"
#include "nearest.h"
#include "repo/branch.h"
#include "repo/repository.h"
#include "view/conflicts.h"

#include <stdio.h>
#include <string.h>

typedef struct wording {
    size_t operands[VERSION_COUNT];
    const char *sides[2]; /* Ours and theirs, as --winner spells them. */
    const char *hint;
} wording;

typedef struct job {
    const wording *words;
    cairn_merge_side winner;
    inputs files;
    input rules;
    cairn_migrations *migrations;
    cairn_store *store;
    live_sides live;
    text decided; /* For when all has gone well. */
} job;

static bool choose_winner(job *self, const char *name) {
    nearest search = {.typed = name};
    for (size_t i = 0; name && i < COUNT_OF(self->words->sides); i++) {
        if (strcmp(name, self->words->sides[i]) == 0) {
            self->winner = i ? CAIRN_SIDE_THEIRS : CAIRN_SIDE_OURS;
            return true;
        }
        nearest_offer(&search, self->words->sides[i]);
    }
    if (name) {
        report_unknown("side for --winner", name, search.best, self->words->hint);
    }
    return !name;
}

/* An error that has a line is about a rule. */
static bool succeeded(const job *self, cairn_status status, const cairn_error *error) {
    if (status != CAIRN_OK && error->line) {
        report_script_error(error, self->rules.name, input_bytes(&self->rules));
        return false;
    }
    return merging_succeeded(status, error, NULL);
}

static bool read_rules(job *self, const char *path) {
    const text *rules = &self->rules.contents;
    cairn_error error;
    return input_read_text(&self->rules, path) &&
           succeeded(self, cairn_migrations_new(NULL, &self->migrations, &error), &error) &&
           succeeded(self,
                     cairn_migrations_add(self->migrations, self->rules.name,
                                          rules->size ? rules->data : "", rules->size, &error),
                     &error);
}

static cairn_merge_side decide(void *context, const cairn_conflict *conflict,
                               cairn_merge_side live) {
    (void)live;
    job *self = context;
    text_add_format(&self->decided, "cairn: decided for %s at ",
                    self->words->sides[self->winner == CAIRN_SIDE_THEIRS]);
    view_add_conflict(&self->decided, conflict);
    text_add(&self->decided, "\n");
    return self->winner;
}

static bool merge(job *self, const arguments *given, cairn_cid *merged) {
    cairn_cid roots[VERSION_COUNT];
    for (version i = 0; i < VERSION_COUNT; i++) {
        input *source = &self->files.sources.items[self->words->operands[i]];
        if (!merging_load(self->store, self->files.prelude, source, given, &roots[i])) {
            return false;
        }
    }
    cairn_merge_desc desc =
        CAIRN_DESC(cairn_merge_desc, .migrations = self->migrations, .winner = self->winner,
                   .choose = self->winner ? decide : merging_note_side,
                   .context = self->winner ? (void *)self : &self->live);
    cairn_error error;
    return succeeded(self,
                     cairn_merge(self->store, &roots[VERSION_BASE], &roots[VERSION_OURS],
                                 &roots[VERSION_THEIRS], &desc, merged, &error),
                     &error);
}

static outcome run_in(const wording *spoken, const arguments *given) {
    job self = {.words = spoken,
                .store = merging_new_store(),
                .live.names = {spoken->sides[0], spoken->sides[1]}};
    const char *rules = arguments_value(given, OPTION_RULES);
    output target;
    cairn_cid merged;
    outcome result = OUTCOME_ERROR;
    if (self.store && choose_winner(&self, arguments_value(given, OPTION_WINNER)) &&
        output_choose(&target, given) && inputs_read(&self.files, given) &&
        (!rules || read_rules(&self, rules)) && merge(&self, given, &merged)) {
        result = merging_save(self.store, &merged, &target,
                              output_is_standard(&target) ? NULL : target.path, &self.live);
    }
    if (result != OUTCOME_ERROR) {
        fputs(text_string(&self.decided), stderr);
    }
    text_free(&self.decided);
    text_free(&self.live.notes);
    text_free(&self.rules.contents);
    cairn_migrations_free(self.migrations);
    cairn_memory_store_free(self.store);
    inputs_free(&self.files);
    return result;
}

static outcome run_merge(const arguments *given) {
    bool has_three = given->operands.count == VERSION_COUNT;
    if (!has_three && repository_is_named(given->operands.items[0])) {
        return branch_merge(given);
    }
    if (!has_three) {
        report("too few arguments; usage: cairn merge %s", merge_command.usage);
        return OUTCOME_ERROR;
    }
    if (arguments_have(given, OPTION_BRANCH)) {
        report("--branch is for 'cairn merge REPO REV'");
        return OUTCOME_ERROR;
    }
    return run_in(&(wording){{0, 1, 2}, {"ours", "theirs"}, "it is ours or theirs"}, given);
}

static outcome run_carry(const arguments *given) {
    return run_in(&(wording){{1, 0, 2}, {"save", "level"}, "it is save or level"}, given);
}

#define MERGE_OPTIONS                                                                              \
    (TAKES(OPTION_OUTPUT) | TAKES(OPTION_FORCE) | TAKES(OPTION_WINNER) | TAKES(OPTION_RULES) |     \
     TAKES(OPTION_WITH) | TAKES(OPTION_ROOT) | TAKES(OPTION_TAGGED) | TAKES(OPTION_STRICT) |       \
     TAKES(OPTION_FORMAT))

const command merge_command = {
    .name = "merge",
    .usage = "BASE OURS THEIRS [-o OUT] [--winner ours|theirs] | REPO REV",
    .summary = "combine two edited copies of a world, or two branches",
    .details = "Merges what OURS and THEIRS each changed since BASE, member by member, and prints\n"
               "the root CID. The three may be in any formats. With -o it also saves the world,\n"
               "which always loads. Conflicts are kept in it and told on standard error, and the\n"
               "command exits 1. --winner decides all but values that need a migration.\n\n"
               "Given a repository, it adds the changes of REV to the current branch.",
    .example = "cairn merge scene.car scene.flecs theirs.json --with types.flecs -o merged.car",
    .options = MERGE_OPTIONS | TAKES(OPTION_BRANCH),
    .min_operands = 2,
    .max_operands = VERSION_COUNT,
    .run = run_merge};

const command carry_command = {
    .name = "carry",
    .usage = "SAVE OLD_LEVEL NEW_LEVEL [-o OUT] [--winner save|level]",
    .summary = "bring a saved game onto a level's next release",
    .details = "Merges what the player changed in OLD_LEVEL with what its designers changed, and\n"
               "prints the root CID. --winner decides where both changed one thing; without it\n"
               "the conflicts are kept and the command exits 1. If the save holds only part of\n"
               "the level, give the same part with --root or --tagged.",
    .example = "cairn carry save.json scene.car scene.flecs --with types.flecs --winner save -o "
               "new.car",
    .options = MERGE_OPTIONS,
    .min_operands = VERSION_COUNT,
    .max_operands = VERSION_COUNT,
    .run = run_carry};
