/* The command line: one table of options, of which each command takes some. */
#include "arguments.h"

#include "nearest.h"
#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const option_rule rules[OPTION_COUNT] = {
    [OPTION_PIN] = {"--pin", NULL, NULL, "write the ids into the script", true},
    [OPTION_MESSAGE] = {"--message", "-m", "TEXT", "what the change is for", false},
    [OPTION_BASE] = {"--base", NULL, "REV", "the version that the sources were edited from", false},
    [OPTION_ALLOW_EMPTY] = {"--allow-empty", NULL, NULL, "make a change even if nothing differs",
                            true},
    [OPTION_DELETE] = {"--delete", NULL, NULL, "delete the branch", true},
    [OPTION_ROLE] = {"--role", NULL, "NAME", "a role, in place of a level", false},
    [OPTION_COMPONENT] = {"--component", NULL, "TYPE", "ask about this component of the entity",
                          false},
    [OPTION_ACTOR] = {"--actor", NULL, "ACTOR", "a public key, as 'cairn key' prints it", false},
    [OPTION_LIMIT] = {"--limit", "-n", "N", "print at most this many changes", false},
    [OPTION_SHALLOW] = {"--shallow", NULL, NULL, "start from a checkpoint, without the past", true},
    [OPTION_BLOBS] = {"--blobs", NULL, NULL, "fetch the chunks of every blob now", true},
    [OPTION_PULL] = {"--pull", NULL, NULL, "only receive", true},
    [OPTION_PUSH] = {"--push", NULL, NULL, "only send", true},
    [OPTION_FOLLOW] = {"--follow", NULL, NULL, "keep in step with a server until interrupted",
                       true},
    [OPTION_CA] = {"--ca", NULL, "FILE", "trust these certificates, not the system's", false},
    [OPTION_CERT] = {"--cert", NULL, "FILE", "the certificate chain for TLS, in PEM", false},
    [OPTION_CERT_KEY] = {"--cert-key", NULL, "FILE", "its private key, if not in that file", false},
    [OPTION_HOST] = {"--host", NULL, "NAME", "a name that clients call it by; repeatable", true},
    [OPTION_MAX] = {"--max", NULL, "LIMIT=N", "set a limit; repeatable", true},
    [OPTION_COUNTERSIGN] = {"--countersign", NULL, NULL, "confirm changes that wait for this key",
                            true},
    [OPTION_LISTEN] = {"--listen", NULL, "ADDRESS:PORT", "by default 127.0.0.1, at any free port",
                       false},
    [OPTION_NO_BROWSER] = {"--no-browser", NULL, NULL, "only print the URL", true},
    [OPTION_READ_ONLY] = {"--read-only", NULL, NULL, "allow no edits", true},
    [OPTION_AGAINST] = {"--against", NULL, "SOURCE", "another version, to compare with", false},
    [OPTION_MERGE] = {"--merge", NULL, NULL, "merge the three sources", true},
    [OPTION_OUTPUT] = {"--output", "-o", "OUT", "write this file; - is standard output", false},
    [OPTION_FORCE] = {"--force", NULL, NULL,
                      "overwrite a hand-written script, or delete unmerged changes", true},
    [OPTION_JSON] = {"--json", NULL, NULL, "print JSON", true},
    [OPTION_TO] = {"--to", NULL, "TYPES", "a script or snapshot with the new types; repeatable",
                   true},
    [OPTION_WINNER] = {"--winner", NULL, "SIDE", "the side that wins each conflict", false},
    [OPTION_TAKE] = {"--take", NULL, "VALUE", "live or other", false},
    [OPTION_RULES] = {"--rules", NULL, "FILE", "the migration rules", false},
    [OPTION_UNKNOWN] = {"--unknown", NULL, "CHOICE",
                        "keep, refuse or drop the types that TYPES lacks", false},
    [OPTION_COLUMN] = {"--column", NULL, "NAME", "only this type, tag or member; repeatable", true},
    [OPTION_SEPARATOR] = {"--separator", NULL, "NAME",
                          "comma, tab, or semicolon with decimal commas", false},
    [OPTION_TABLES] = {"--tables", NULL, "NAME", "the format of a manifest's tables: csv or json",
                       false},
    [OPTION_FILES] = {"--files", NULL, NULL, "put each table in a file beside the manifest", true},
    [OPTION_SPREADSHEET] = {"--spreadsheet", NULL, NULL, "write long numbers in a manifest as text",
                            true},
    [OPTION_SEGMENT] = {"--segment", NULL, "NAME", "the manifest's name, by which others need it",
                        false},
    [OPTION_NEEDS] = {"--needs", NULL, "NAME", "a segment to be loaded with this one; repeatable",
                      true},
    [OPTION_NAMES] = {"--names", NULL, "FILE", "what manifests and sheets call types and members",
                      false},
    [OPTION_WITH] = {"--with", NULL, "FILE", "run this script first, for its types; repeatable",
                     true},
    [OPTION_ROOT] = {"--root", NULL, "PATH", "take only this entity and those below; repeatable",
                     true},
    [OPTION_TAGGED] = {"--tagged", NULL, "TAG", "take only the entities that own this tag", false},
    [OPTION_STRICT] = {"--strict", NULL, NULL, "refuse scripts that 'cairn lint' finds fault with",
                       true},
    [OPTION_FORMAT] = {"--format", NULL, "NAME",
                       "such as archive or json: of OUT if given, else of the sources", false},
    [OPTION_BRANCH] = {"--branch", NULL, "NAME", "this branch, not the current one", false},
    [OPTION_KEY] = {"--key", NULL, "FILE", "your key, if not the usual one; made on first use",
                    false},
    [OPTION_HELP] = {"--help", "-h", NULL, "print this help", true},
    [OPTION_VERSION] = {"--version", NULL, NULL, "print the version", true}};

static void add_word(words *list, const char *word) {
    bool is_full = (list->count & (list->count - 1)) == 0;
    if (is_full) {
        list->items = (const char **)resize_or_exit((void *)list->items, list->count * 2,
                                                    sizeof *list->items);
    }
    list->items[list->count++] = word;
}

/* OPTION_COUNT, after a report, if there is none. */
static option find_option(const char *name) {
    nearest search = {.typed = name};
    for (option i = 0; i < OPTION_COUNT; i++) {
        if (strcmp(name, rules[i].name) == 0 ||
            (rules[i].short_name && strcmp(name, rules[i].short_name) == 0)) {
            return i;
        }
        nearest_offer(&search, rules[i].name);
    }
    report_unknown("option", name, search.best, "see 'cairn help'");
    return OPTION_COUNT;
}

/* `value` is NULL if there is none. */
static bool add_option(arguments *parsed, option found, const char *name, const char *value) {
    const option_rule *rule = &rules[found];
    if (rule->value && (!value || !*value)) {
        report("%s needs a value: %s %s", name, name, rule->value);
    } else if (!rule->value && value) {
        report("%s takes no value", name);
    } else if (!rule->repeats && arguments_have(parsed, found)) {
        report("%s is given twice", name);
    } else {
        add_word(&parsed->options[found], value);
        return true;
    }
    return false;
}

/* Reads the option at `**rest`, and moves on to its value if that is the next word. */
static bool take_option(arguments *parsed, char ***rest) {
    const char *word = **rest;
    size_t size = strcspn(word, "=");
    const char *value = word[size] ? word + size + 1 : NULL;
    text name = {0};
    text_add_bytes(&name, word, size);
    option found = find_option(text_string(&name));
    bool ok = found != OPTION_COUNT;
    const char *next = (*rest)[1];
    if (ok && rules[found].value && !value && next && strncmp(next, "--", 2) != 0) {
        value = next;
        ++*rest;
    }
    ok = ok && add_option(parsed, found, text_string(&name), value);
    text_free(&name);
    return ok;
}

bool arguments_parse(arguments *parsed, int count, char **values) {
    *parsed = (arguments){.program = count ? values[0] : "cairn"};
    bool options_ended = false;
    for (char **rest = values + 1; rest < values + count; rest++) {
        const char *word = *rest;
        bool is_option = !options_ended && word[0] == '-' && word[1];
        if (!is_option && !parsed->command) {
            parsed->command = word;
        } else if (!is_option) {
            add_word(&parsed->operands, word);
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (!take_option(parsed, &rest)) {
            return false;
        }
    }
    return true;
}

void arguments_free(arguments *parsed) {
    free((void *)parsed->operands.items);
    for (option i = 0; i < OPTION_COUNT; i++) {
        free((void *)parsed->options[i].items);
    }
}

const option_rule *option_rule_of(option which) {
    return &rules[which];
}

bool option_is_among(option wanted, uint64_t taken) {
    return taken & TAKES(wanted == OPTION_NAMES ? OPTION_WITH : wanted);
}

bool arguments_are_among(const arguments *parsed, uint64_t taken) {
    for (option i = 0; i < OPTION_COUNT; i++) {
        if (arguments_have(parsed, i) && !option_is_among(i, taken)) {
            report("%s does not take %s; see 'cairn help %s'", parsed->command, rules[i].name,
                   parsed->command);
            return false;
        }
    }
    return true;
}

bool arguments_have(const arguments *parsed, option wanted) {
    return parsed->options[wanted].count > 0;
}

const char *arguments_value(const arguments *parsed, option wanted) {
    return arguments_have(parsed, wanted) ? parsed->options[wanted].items[0] : NULL;
}

void arguments_print_help(uint64_t taken) {
    for (option i = 0; i < OPTION_COUNT; i++) {
        const option_rule *rule = &rules[i];
        if (option_is_among(i, taken)) {
            char usage[64];
            snprintf(usage, sizeof usage, "%s%s%s %s", rule->short_name ? rule->short_name : "",
                     rule->short_name ? ", " : "", rule->name, rule->value ? rule->value : "");
            printf("  %-18s %s\n", usage, rule->help);
        }
    }
}
