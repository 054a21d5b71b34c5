/* Finds the command that the user named, and runs it or explains it. */
#include "command.h"
#include "console.h"
#include "nearest.h"
#include "platform.h"

#include <string.h>

static outcome run_help(const arguments *given);

static const command help_command = {.name = "help",
                                     .usage = "[COMMAND]",
                                     .summary = "explain a command",
                                     .details = "Lists the commands, or explains one.",
                                     .example = "cairn help diff",
                                     .max_operands = 1,
                                     .run = run_help};

const command *const all_commands[] = {&snapshot_command,
                                       &show_command,
                                       &diff_command,
                                       &apply_command,
                                       &export_command,
                                       &check_command,
                                       &lint_command,
                                       &ids_command,
                                       &compare_command,
                                       &migrate_command,
                                       &merge_command,
                                       &conflicts_command,
                                       &resolve_command,
                                       &carry_command,
                                       &git_command,
                                       &init_command,
                                       &commit_command,
                                       &log_command,
                                       &branch_command,
                                       &checkout_command,
                                       &blame_command,
                                       &cherry_pick_command,
                                       &undo_command,
                                       &redo_command,
                                       &revert_command,
                                       &verify_command,
                                       &cut_command,
                                       &key_command,
                                       &grant_command,
                                       &grants_command,
                                       &access_command,
                                       &revoke_command,
                                       &countersign_command,
                                       &clone_command,
                                       &sync_command,
                                       &serve_command,
                                       &inspect_command,
                                       &completion_command,
                                       &man_command,
                                       &help_command,
                                       NULL};

const char about_sources[] =
    "A SOURCE is a Flecs script, a snapshot file (.cairn, .car, .cbor, .json, .toml),\n"
    "a version in a repository (REPO@REV) or a server's URL; - is standard input.\n"
    "Any error exits 2 and leaves every file as it was.\n";

/* NULL, after a report, if there is none. */
static const command *find_command(const char *name) {
    nearest search = {.typed = name};
    for (size_t i = 0; all_commands[i]; i++) {
        if (strcmp(name, all_commands[i]->name) == 0) {
            return all_commands[i];
        }
        nearest_offer(&search, all_commands[i]->name);
    }
    nearest_offer(&search, "--version");
    report_unknown("command", name, search.best, "see 'cairn help'");
    return NULL;
}

static void print_overview(FILE *stream) {
    fputs("Cairn is version control for entity-component worlds.\n\n"
          "Usage: cairn COMMAND [ARGUMENT]...\n"
          "       cairn --version\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; all_commands[i]; i++) {
        fprintf(stream, "  %-12s %s\n", all_commands[i]->name, all_commands[i]->summary);
    }
    fprintf(stream,
            "\n%s\n"
            "Example:\n"
            "  cairn snapshot scene.flecs -o scene.car\n"
            "  cairn diff scene.car scene.flecs\n",
            about_sources);
}

static void print_help(const command *chosen) {
    printf("Usage: cairn %s %s\n\n%s\n\nOptions:\n", chosen->name, chosen->usage, chosen->details);
    arguments_print_help(chosen->options | TAKES(OPTION_HELP));
    printf("\nExample:\n  %s\n", chosen->example);
}

static outcome run_help(const arguments *given) {
    if (!given->operands.count) {
        print_overview(stdout);
        return OUTCOME_OK;
    }
    const command *chosen = find_command(given->operands.items[0]);
    if (!chosen) {
        return OUTCOME_ERROR;
    }
    print_help(chosen);
    return OUTCOME_OK;
}

static outcome dispatch(const arguments *given) {
    if (arguments_have(given, OPTION_VERSION)) {
        printf("cairn %s\n", cairn_version());
        return OUTCOME_OK;
    }
    bool wants_help = arguments_have(given, OPTION_HELP);
    if (!given->command) {
        print_overview(wants_help ? stdout : stderr);
        return wants_help ? OUTCOME_OK : OUTCOME_ERROR;
    }
    const command *chosen = find_command(given->command);
    if (chosen && wants_help) {
        print_help(chosen);
        return OUTCOME_OK;
    }
    if (!chosen || !arguments_are_among(given, chosen->options)) {
        return OUTCOME_ERROR;
    }
    size_t count = given->operands.count;
    if (count < chosen->min_operands || count > chosen->max_operands) {
        report("too %s arguments; usage: cairn %s %s",
               count < chosen->min_operands ? "few" : "many", chosen->name, chosen->usage);
        return OUTCOME_ERROR;
    }
    return chosen->run(given);
}

int main(int count, char **values) {
    platform_start();
    console_start();
    arguments given;
    outcome result = arguments_parse(&given, count, values) ? dispatch(&given) : OUTCOME_ERROR;
    arguments_free(&given);
    return console_flush() ? (int)result : OUTCOME_ERROR;
}
