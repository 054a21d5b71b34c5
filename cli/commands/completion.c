/* cairn completion: a script that has a shell complete commands and their options. */
#include "command.h"
#include "nearest.h"

#include <stdio.h>
#include <string.h>

/* Prints text for single quotes, with a backslash before each of `special`. */
static void print_quoted(const char *phrase, const char *special) {
    for (; *phrase; phrase++) {
        if (*phrase == '\'') {
            fputs("'\\''", stdout);
        } else {
            printf("%s%c", strchr(special, *phrase) ? "\\" : "", *phrase);
        }
    }
}

/* NULL unless the command takes it. */
static const option_rule *rule_for(const command *one, option which) {
    return option_is_among(which, one->options | TAKES(OPTION_HELP)) ? option_rule_of(which) : NULL;
}

static void print_bash(void) {
    fputs("_cairn() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} choices=\n"
          "    if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then\n"
          "        choices='--version",
          stdout);
    for (const command *const *one = all_commands; *one; one++) {
        printf(" %s", (*one)->name);
    }
    fputs("'\n    elif [[ $word == -* ]]; then\n        case ${COMP_WORDS[1]} in\n", stdout);
    for (const command *const *one = all_commands; *one; one++) {
        printf("        %s) choices='", (*one)->name);
        for (option i = 0; i < OPTION_COUNT; i++) {
            if (rule_for(*one, i)) {
                printf(" %s", option_rule_of(i)->name);
            }
        }
        fputs("' ;;\n", stdout);
    }
    fputs("        esac\n"
          "    fi\n"
          "    COMPREPLY=($(compgen -W \"$choices\" -- \"$word\"))\n"
          "}\n"
          "complete -o default -F _cairn cairn\n",
          stdout);
}

static void print_zsh(void) {
    fputs("#compdef cairn\n_cairn() {\n    local -a commands=(\n", stdout);
    for (const command *const *one = all_commands; *one; one++) {
        printf("        '%s:", (*one)->name);
        print_quoted((*one)->summary, "");
        fputs("'\n", stdout);
    }
    fputs("    )\n"
          "    if ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
          "        _describe command commands\n"
          "        return\n"
          "    fi\n"
          "    shift words\n"
          "    ((CURRENT--))\n"
          "    case $words[1] in\n",
          stdout);
    for (const command *const *one = all_commands; *one; one++) {
        printf("    %s) _arguments", (*one)->name);
        for (option i = 0; i < OPTION_COUNT; i++) {
            const option_rule *rule = rule_for(*one, i);
            if (rule) {
                printf(" \\\n        '%s%s[", rule->repeats && rule->value ? "*" : "", rule->name);
                print_quoted(rule->help, "[]");
                fputs(rule->value ? "]:value:_files'" : "]'", stdout);
            }
        }
        fputs(" '*:file:_files' ;;\n", stdout);
    }
    fputs("    esac\n}\n"
          "if [[ $funcstack[1] == _cairn ]]; then _cairn; else compdef _cairn cairn; fi\n",
          stdout);
}

static void print_fish(void) {
    for (const command *const *one = all_commands; *one; one++) {
        printf("complete -c cairn -f -n __fish_use_subcommand -a %s -d '", (*one)->name);
        print_quoted((*one)->summary, "\\");
        fputs("'\n", stdout);
        for (option i = 0; i < OPTION_COUNT; i++) {
            const option_rule *rule = rule_for(*one, i);
            if (rule) {
                printf("complete -c cairn -n '__fish_seen_subcommand_from %s' -l %s%s -d '",
                       (*one)->name, rule->name + 2, rule->value ? " -r" : "");
                print_quoted(rule->help, "\\");
                fputs("'\n", stdout);
            }
        }
    }
}

static outcome run(const arguments *given) {
    static const struct {
        const char *name;
        void (*print)(void);
    } shells[] = {{"bash", print_bash}, {"zsh", print_zsh}, {"fish", print_fish}};
    nearest search = {.typed = given->operands.items[0]};
    for (size_t i = 0; i < COUNT_OF(shells); i++) {
        if (strcmp(search.typed, shells[i].name) == 0) {
            shells[i].print();
            return OUTCOME_OK;
        }
        nearest_offer(&search, shells[i].name);
    }
    report_unknown("shell", search.typed, search.best, "there are bash, zsh and fish");
    return OUTCOME_ERROR;
}

const command completion_command = {
    .name = "completion",
    .usage = "bash|zsh|fish",
    .summary = "print a shell's completion script",
    .details = "Prints a script that completes commands and options. Installing Cairn puts these\n"
               "where the shells find them. Otherwise have your shell run the script as it starts.",
    .example = "cairn completion bash",
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
