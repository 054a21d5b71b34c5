/* Telling a git repository to use Cairn. */
#include "git/git.h"
#include "git/program.h"
#include "input.h"
#include "platform.h"

#include <errno.h>
#include <string.h>

static const char *default_patterns[] = {"*.flecs", "*.car",  "*.cairn",
                                         "*.cbor",  "*.json", "*.toml"};

typedef struct setup {
    text top;     /* Of the work tree, with a slash. */
    text program; /* Quoted for the shell, through which git runs it. */
    text prelude; /* Paths from the top, each with its terminator. */
    text attributes_path;
    text attributes;
} setup;

static bool find_top(setup *self) {
    text printed = {0};
    int status = git_run(GIT("rev-parse", "--show-toplevel"), &printed);
    bool ok = status == 0 && platform_real_path(git_answer(&printed), &self->top) == 0;
    if (ok) {
        text_add(&self->top, self->top.size > 1 ? "/" : "");
        text_add_format(&self->attributes_path, "%s.gitattributes", text_string(&self->top));
    } else if (status >= 0) {
        report("run 'cairn git setup' in the work tree of a git repository");
    }
    text_free(&printed);
    return ok;
}

/* A command that was found on the search path is left to be found there again. */
static void name_program(setup *self, const char *called) {
    text path = {0};
    if (!strchr(called, '/') || platform_real_path(called, &path) != 0) {
        text_add(&path, called);
    }
    text_add(&self->program, "'");
    for (const char *at = text_string(&path); *at; at++) {
        if (*at == '\'') {
            text_add(&self->program, "'\\''");
        } else if (*at == '%') {
            /* git would take %A in a driver's line for a file, but leaves %' alone. */
            text_add(&self->program, "%''");
        } else {
            text_add_bytes(&self->program, at, 1);
        }
    }
    text_add(&self->program, "'");
    text_free(&path);
}

static bool list_prelude(setup *self, words paths) {
    text real = {0};
    int failure = 0;
    for (size_t i = 0; !failure && i < paths.count; i++) {
        real.size = 0;
        failure = platform_real_path(paths.items[i], &real);
        if (failure) {
            report("cannot read %s: %s", paths.items[i], strerror(failure));
        } else {
            bool is_inside = strncmp(text_string(&real), self->top.data, self->top.size) == 0;
            size_t skipped = is_inside ? self->top.size : 0;
            text_add_bytes(&self->prelude, real.data + skipped, real.size - skipped + 1);
        }
    }
    text_free(&real);
    return !failure;
}

static bool has_line(const char *lines, const char *line) {
    for (const char *at = lines; (at = strstr(at, line)) != NULL; at++) {
        if ((at == lines || at[-1] == '\n') && strchr("\r\n", at[strlen(line)])) {
            return true;
        }
    }
    return false;
}

static bool add_pattern(text *attributes, const char *pattern) {
    if (!*pattern || *pattern == '!' || strpbrk(pattern, "\r\n")) {
        report("'%s' is no pattern that .gitattributes can hold", pattern);
        return false;
    }
    text line = {0};
    bool needs_quotes = *pattern == '#' || strpbrk(pattern, " \t\"");
    text_add(&line, needs_quotes ? "\"" : "");
    for (const char *at = pattern; *at; at++) {
        text_add(&line, needs_quotes && strchr("\"\\", *at) ? "\\" : "");
        text_add_bytes(&line, at, 1);
    }
    text_add(&line, needs_quotes ? "\" merge=cairn diff=cairn" : " merge=cairn diff=cairn");
    if (!has_line(text_string(attributes), text_string(&line))) {
        const char *ending = strstr(attributes->data, "\r\n") ? "\r\n" : "\n";
        bool is_unended = attributes->size && attributes->data[attributes->size - 1] != '\n';
        text_add_format(attributes, "%s%s%s", is_unended ? ending : "", line.data, ending);
    }
    text_free(&line);
    return true;
}

static bool add_patterns(setup *self, words patterns) {
    const char *path = text_string(&self->attributes_path);
    int failure = input_read_file(path, &self->attributes);
    bool ok = !failure || failure == ENOENT;
    if (!ok) {
        report("cannot read %s: %s", path, strerror(failure));
    }
    for (size_t i = 0; ok && i < patterns.count; i++) {
        ok = add_pattern(&self->attributes, patterns.items[i]);
    }
    return ok;
}

static bool configure(const char *mode, const char *key, const char *value) {
    text printed = {0};
    int status = git_run(GIT("config", "--local", mode, "--", key, value), &printed);
    if (status > 0) {
        report("cannot set %s in git's configuration", key);
    }
    text_free(&printed);
    return status == 0;
}

/* A tool that the user has chosen stays the default. */
static bool offer_tool(void) {
    text chosen = {0};
    bool has_tool = git_ask(GIT("config", "merge.tool"), &chosen);
    text_free(&chosen);
    return configure("--replace-all", "mergetool.cairn.trustExitCode", "true") &&
           (has_tool || configure("--replace-all", "merge.tool", "cairn"));
}

static bool configure_all(setup *self) {
    static const char *const commands[][2] = {
        {"merge.cairn.driver", "merge -- %O %A %B %P %L"},
        {"mergetool.cairn.cmd", "mergetool -- \"$BASE\" \"$LOCAL\" \"$REMOTE\" \"$MERGED\""},
        {"diff.cairn.command", "diff --"},
        {"diff.cairn.textconv", "text --"}};
    bool ok =
        configure("--replace-all", "merge.cairn.name", "Cairn's merge by entity") && offer_tool();
    for (size_t i = 0; ok && i < COUNT_OF(commands); i++) {
        text line = {0};
        text_add_format(&line, "%s git %s", text_string(&self->program), commands[i][1]);
        ok = configure("--replace-all", commands[i][0], text_string(&line));
        text_free(&line);
    }
    for (size_t at = 0; ok && at < self->prelude.size; at += strlen(self->prelude.data + at) + 1) {
        ok = configure(at ? "--add" : "--replace-all", "cairn.with", self->prelude.data + at);
    }
    return ok;
}

/* The attributes are staged first, so that a failure to write them leaves git as it was. */
static bool write_all(setup *self) {
    const char *path = text_string(&self->attributes_path);
    cairn_bytes contents = {(const uint8_t *)self->attributes.data, self->attributes.size};
    staged_file staged;
    int failure = platform_stage_file(path, contents, &staged);
    bool is_configured = !failure && configure_all(self);
    failure = failure ? failure : platform_finish_file(&staged, is_configured);
    if (failure) {
        report("cannot write %s: %s", path, strerror(failure));
    }
    return is_configured && !failure;
}

outcome git_setup(const arguments *given) {
    setup self = {0};
    words patterns = given->operands.count ? given->operands
                                           : (words){default_patterns, COUNT_OF(default_patterns)};
    name_program(&self, given->program);
    bool ok = find_top(&self) && list_prelude(&self, given->options[OPTION_WITH]) &&
              add_patterns(&self, patterns) && write_all(&self);
    if (ok) {
        puts("git now merges and compares worlds with Cairn. Commit .gitattributes, and run this "
             "once in each clone.");
    }
    text_free(&self.top);
    text_free(&self.program);
    text_free(&self.prelude);
    text_free(&self.attributes_path);
    text_free(&self.attributes);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}
