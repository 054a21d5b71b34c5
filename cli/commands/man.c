/* cairn man: the help of every command, as a manual page in roff. */
#include "command.h"

#include <stdio.h>

/* A hyphen would not be the minus that options start with, and a dot or a quote that starts a line
 * is a request. */
static void print_text(const char *prose) {
    for (const char *at = prose; *at; at++) {
        if ((*at == '.' || *at == '\'') && (at == prose || at[-1] == '\n')) {
            fputs("\\&", stdout);
        }
        if (*at == '-' || *at == '\\') {
            fputs(*at == '-' ? "\\-" : "\\e", stdout);
        } else if (*at == '\n' && at[1] == '\n') {
            fputs("\n.PP", stdout);
        } else {
            putchar(*at);
        }
    }
}

static void print_option(const option_rule *rule) {
    fputs(".TP\n\\fB", stdout);
    if (rule->short_name) {
        print_text(rule->short_name);
        fputs("\\fR, \\fB", stdout);
    }
    print_text(rule->name);
    printf("\\fR%s%s%s\n", rule->value ? " \\fI" : "", rule->value ? rule->value : "",
           rule->value ? "\\fR" : "");
    print_text(rule->help);
    putchar('\n');
}

static void print_command(const command *one) {
    printf(".SS %s\n\\fBcairn ", one->name);
    print_text(one->name);
    fputs(*one->usage ? "\\fR " : "\\fR", stdout);
    print_text(one->usage);
    fputs("\n.PP\n", stdout);
    print_text(one->details);
    putchar('\n');
    for (option i = 0; i < OPTION_COUNT; i++) {
        if (option_is_among(i, one->options)) {
            print_option(option_rule_of(i));
        }
    }
    fputs(".PP\nExample:\n.IP\n.EX\n", stdout);
    print_text(one->example);
    fputs("\n.EE\n", stdout);
}

static const char *const variables[][2] = {
    {"CAIRN_KEY", "Your key file, in place of cairn/key.pem in your configuration folder."},
    {"CAIRN_CA_FILE", "The certificates to trust for an https remote."},
    {"AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN, AWS_REGION, AWS_ENDPOINT_URL",
     "How to reach an s3 remote."},
    {"NO_COLOR", "Turns colour off."}};

static outcome run(const arguments *given) {
    (void)given;
    printf(".TH CAIRN 1 \"\" \"Cairn %s\"\n"
           ".SH NAME\ncairn \\- version control for entity-component worlds\n"
           ".SH SYNOPSIS\n\\fBcairn\\fR \\fICOMMAND\\fR [\\fIARGUMENT\\fR]...\n"
           ".SH DESCRIPTION\n",
           cairn_version());
    print_text(about_sources);
    fputs(".SH COMMANDS\n", stdout);
    for (const command *const *one = all_commands; *one; one++) {
        print_command(*one);
    }
    fputs(".SH ENVIRONMENT\n", stdout);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        printf(".TP\n\\fB%s\\fR\n%s\n", variables[i][0], variables[i][1]);
    }
    fputs(".SH EXIT STATUS\n"
          "0 for success; 1 for a difference, a finding or a conflict; 2 for an error.\n",
          stdout);
    return OUTCOME_OK;
}

const command man_command = {
    .name = "man",
    .usage = "",
    .summary = "print the manual page",
    .details = "Prints the help of every command as a manual page, in roff. Installing Cairn puts\n"
               "it where 'man cairn' finds it.",
    .example = "cairn man",
    .run = run};
