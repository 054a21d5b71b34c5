/* What each file of commands/ and repo/ offers to main.c. */
#ifndef CAIRN_CLI_COMMAND_H
#define CAIRN_CLI_COMMAND_H

#include "arguments.h"
#include "report.h"

typedef struct command {
    const char *name;
    const char *usage;   /* What follows the name. */
    const char *summary; /* One line, for the list of commands. */
    const char *details;
    const char *example;
    uint64_t options;
    size_t min_operands;
    size_t max_operands;
    outcome (*run)(const arguments *given);
} command;

extern const command snapshot_command;
extern const command show_command;
extern const command diff_command;
extern const command apply_command;
extern const command export_command;
extern const command check_command;
extern const command lint_command;
extern const command ids_command;
extern const command compare_command;
extern const command migrate_command;
extern const command merge_command;
extern const command conflicts_command;
extern const command resolve_command;
extern const command carry_command;
extern const command git_command;

extern const command init_command;
extern const command commit_command;
extern const command log_command;
extern const command branch_command;
extern const command checkout_command;
extern const command blame_command;
extern const command cherry_pick_command;
extern const command undo_command;
extern const command redo_command;
extern const command revert_command;
extern const command verify_command;
extern const command cut_command;
extern const command key_command;
extern const command grant_command;
extern const command grants_command;
extern const command access_command;
extern const command revoke_command;
extern const command countersign_command;
extern const command clone_command;
extern const command sync_command;
extern const command serve_command;
extern const command inspect_command;
extern const command completion_command;
extern const command man_command;

/* What main.c offers in turn. The list ends in NULL. */
extern const command *const all_commands[];
extern const char about_sources[];

#endif
