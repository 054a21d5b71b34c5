/* The command line: one table of options, of which each command takes some. */
#ifndef CAIRN_CLI_ARGUMENTS_H
#define CAIRN_CLI_ARGUMENTS_H

#include "text.h"

/* In the order that help lists them. */
typedef enum option {
    OPTION_PIN,
    OPTION_MESSAGE,
    OPTION_BASE,
    OPTION_ALLOW_EMPTY,
    OPTION_DELETE,
    OPTION_ROLE,
    OPTION_COMPONENT,
    OPTION_ACTOR,
    OPTION_LIMIT,
    OPTION_SHALLOW,
    OPTION_BLOBS,
    OPTION_PULL,
    OPTION_PUSH,
    OPTION_FOLLOW,
    OPTION_CA,
    OPTION_LISTEN,
    OPTION_CERT,
    OPTION_CERT_KEY,
    OPTION_HOST,
    OPTION_MAX,
    OPTION_COUNTERSIGN,
    OPTION_NO_BROWSER,
    OPTION_READ_ONLY,
    OPTION_AGAINST,
    OPTION_MERGE,
    OPTION_OUTPUT,
    OPTION_FORCE,
    OPTION_JSON,
    OPTION_TO,
    OPTION_WINNER,
    OPTION_TAKE,
    OPTION_RULES,
    OPTION_UNKNOWN,
    OPTION_COLUMN,
    OPTION_SEPARATOR,
    OPTION_TABLES,
    OPTION_FILES,
    OPTION_SPREADSHEET,
    OPTION_SEGMENT,
    OPTION_NEEDS,
    OPTION_WITH,
    OPTION_NAMES,
    OPTION_ROOT,
    OPTION_TAGGED,
    OPTION_STRICT,
    OPTION_FORMAT,
    OPTION_BRANCH,
    OPTION_KEY,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT
} option;

/* A set of options is a sum of these. One that has --with has --names too. */
#define TAKES(name) (UINT64_C(1) << (name))

typedef struct option_rule {
    const char *name;
    const char *short_name;
    const char *value; /* What help calls it. NULL for a switch. */
    const char *help;
    bool repeats;
} option_rule;

const option_rule *option_rule_of(option which);
bool option_is_among(option wanted, uint64_t taken);

typedef struct words {
    const char **items;
    size_t count;
} words;

typedef struct arguments {
    const char *program; /* As it was called. */
    const char *command; /* The first word that is no option, or NULL. */
    words operands;      /* The others. */
    words options[OPTION_COUNT];
} arguments;

/* Reports what is wrong and returns false. Either way, arguments_free must follow. */
bool arguments_parse(arguments *parsed, int count, char **values);
void arguments_free(arguments *parsed);

/* Reports an option that was given and is not in the set, and returns false. */
bool arguments_are_among(const arguments *parsed, uint64_t taken);

bool arguments_have(const arguments *parsed, option wanted);

/* NULL if the option was not given. */
const char *arguments_value(const arguments *parsed, option wanted);

/* Prints a line of help for each option in the set. */
void arguments_print_help(uint64_t taken);

#endif
