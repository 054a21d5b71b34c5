/* What each file of commands/ offers to main.c. */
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

#endif
