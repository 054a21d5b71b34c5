/* cairn git: the actions that make Cairn git's merge driver and diff viewer. */
#include "git/git.h"
#include "command.h"
#include "nearest.h"

#include <string.h>

static const struct {
    const char *name;
    const char *usage;
    size_t min_operands;
    size_t max_operands;
    outcome (*run)(const arguments *given);
} actions[] = {{"setup", "[PATTERN]...", 0, SIZE_MAX, git_setup},
               {"merge", "BASE OURS THEIRS PATH [MARKER_SIZE]", 4, 5, git_merge},
               {"mergetool", "BASE OURS THEIRS PATH", 4, 4, git_mergetool},
               {"diff", "PATH OLD OLD_ID OLD_MODE NEW NEW_ID NEW_MODE", 1, 9, git_diff},
               {"text", "FILE", 1, 1, git_text}};

static outcome run(const arguments *given) {
    const char *name = given->operands.items[0];
    arguments rest = *given;
    rest.operands = (words){given->operands.items + 1, given->operands.count - 1};
    nearest search = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (strcmp(name, actions[i].name) != 0) {
            nearest_offer(&search, actions[i].name);
        } else if (rest.operands.count < actions[i].min_operands ||
                   rest.operands.count > actions[i].max_operands) {
            report("usage: cairn git %s %s", name, actions[i].usage);
            return OUTCOME_ERROR;
        } else if (actions[i].run != git_setup && arguments_have(given, OPTION_WITH)) {
            report("git %s takes its --with files from git's configuration; see 'cairn help git'",
                   name);
            return OUTCOME_ERROR;
        } else {
            return actions[i].run(&rest);
        }
    }
    report_unknown("action", name, search.best, "see 'cairn help git'");
    return OUTCOME_ERROR;
}

const command git_command = {
    .name = "git",
    .usage = "setup [PATTERN]... [--with FILE]...",
    .summary = "have git merge and compare worlds by entity",
    .details = "Makes Cairn the merge driver and diff viewer of the git repository here, for the\n"
               "files that match the patterns, or else for every extension that Cairn reads. A\n"
               "file that holds no world is still merged and compared as text. Commit\n"
               ".gitattributes, and run this once in each clone. The --with files are kept in\n"
               "git's configuration as cairn.with. git then runs 'cairn git merge', 'cairn git\n"
               "diff' and 'cairn git text' by itself, and 'git mergetool' opens the inspector\n"
               "unless you have chosen another tool.",
    .example = "cairn git setup --with types.flecs",
    .options = TAKES(OPTION_WITH),
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run};
