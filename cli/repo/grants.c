/* cairn key, grant, revoke, grants and access: who may write what. */
#include "command.h"
#include "console.h"
#include "nearest.h"
#include "repo/repository.h"

#include "cairn/access.h"

#include <string.h>

static const char *const level_names[] = {[CAIRN_GRANT_NONE] = "none",
                                          [CAIRN_GRANT_READ] = "read",
                                          [CAIRN_GRANT_WRITE] = "write",
                                          [CAIRN_GRANT_ADMIN] = "admin"};

/* The actor that a word spells, or with no word the user's own. */
static bool find_actor(const arguments *given, const char *word, cairn_actor *actor) {
    if (word && !cairn_actor_parse(word, actor)) {
        report("'%s' is no actor: that is 64 hexadecimal digits, as 'cairn key' prints", word);
        return false;
    }
    cairn_key *key = NULL;
    if (!word && repository_open_key(given, &key)) {
        *actor = cairn_key_actor(key);
        cairn_key_free(key);
        return true;
    }
    return word != NULL;
}

static outcome run_key(const arguments *given) {
    cairn_actor actor;
    char spelled[CAIRN_ACTOR_TEXT_SIZE];
    if (!find_actor(given, NULL, &actor)) {
        return OUTCOME_ERROR;
    }
    printf("%s\n", cairn_actor_format(&actor, spelled));
    return OUTCOME_OK;
}

/* ---- Granting and revoking ---- */

static bool read_level(const char *name, cairn_grant_level *level) {
    nearest search = {.typed = name};
    for (*level = CAIRN_GRANT_ADMIN; *level > CAIRN_GRANT_NONE; --*level) {
        if (strcmp(name, level_names[*level]) == 0) {
            return true;
        }
        nearest_offer(&search, level_names[*level]);
    }
    report_unknown("level", name, search.best, "it is read, write or admin");
    return false;
}

static bool read_grant(const arguments *given, bool revokes, cairn_grant *grant) {
    const words *operands = &given->operands;
    const char *level = operands->count > 2 ? operands->items[2] : NULL;
    *grant = (cairn_grant){.holder = operands->items[1],
                           .path = operands->count > 3 ? operands->items[3] : NULL,
                           .role = arguments_value(given, OPTION_ROLE)};
    if ((level && grant->role) || (!level && !grant->role && !revokes)) {
        report("give either a level (read, write or admin) or --role NAME");
        return false;
    }
    return !level || (revokes && strcmp(level, "all") == 0) || read_level(level, &grant->level);
}

static void add_what(text *out, const cairn_grant *grant) {
    if (grant->role) {
        text_add(out, "the role ");
        text_add_visible(out, grant->role);
    } else {
        text_add_format(out, "%s on ", grant->level ? level_names[grant->level] : "all");
        text_add_visible(out, grant->path && *grant->path ? grant->path : "the whole world");
    }
}

static outcome change_grant(const arguments *given, bool revokes) {
    cairn_grant grant;
    if (!read_grant(given, revokes, &grant)) {
        return OUTCOME_ERROR;
    }
    text message = {0};
    text_add(&message, revokes ? "Revoke " : "Grant ");
    add_what(&message, &grant);
    text_add(&message, revokes ? " from " : " to ");
    text_add_visible(&message, grant.holder);
    cairn_commit_desc desc = repository_commit_desc(given, text_string(&message));
    repository self;
    cairn_cid id;
    bool ok = repository_open(&self, given->operands.items[0], REPOSITORY_SIGN, given, NULL) &&
              repository_begin(&self) &&
              repository_succeeded(
                  &self, (revokes ? cairn_history_revoke : cairn_history_grant)(
                             repository_history(&self), &grant, &desc, &id, &self.error)) &&
              repository_end(&self, &id, "the holder has that grant, so no change was made");
    repository_close(&self);
    text_free(&message);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

static outcome run_grant(const arguments *given) {
    return change_grant(given, false);
}

static outcome run_revoke(const arguments *given) {
    return change_grant(given, true);
}

/* ---- Asking ---- */

static bool add_line(void *lines, const cairn_grant *grant) {
    text_add_visible(lines, grant->holder);
    text_add(lines, "  ");
    add_what(lines, grant);
    text_add(lines, "\n");
    return true;
}

static bool add_json(void *lines, const cairn_grant *grant) {
    text *out = lines;
    text_add(out, out->size ? ",\n{\"holder\": " : "[\n{\"holder\": ");
    text_add_quoted(out, grant->holder);
    if (grant->role) {
        text_add(out, ", \"role\": ");
        text_add_quoted(out, grant->role);
    } else {
        text_add_format(out, ", \"level\": \"%s\", \"path\": ", level_names[grant->level]);
        text_add_quoted(out, grant->path ? grant->path : "");
    }
    text_add(out, "}");
    return true;
}

static outcome run_grants(const arguments *given) {
    const char *word = arguments_value(given, OPTION_ACTOR);
    bool as_json = arguments_have(given, OPTION_JSON);
    repository self = {0};
    cairn_actor actor;
    text lines = {0};
    bool ok = (!word || find_actor(given, word, &actor)) &&
              repository_open(&self, given->operands.items[0], REPOSITORY_MANAGE, given, NULL) &&
              repository_succeeded(
                  &self, cairn_history_grants(repository_history(&self), word ? &actor : NULL,
                                              as_json ? add_json : add_line, &lines, &self.error));
    if (as_json) {
        text_add(&lines, lines.size ? "\n]\n" : "[]\n");
    }
    ok = ok && console_print(&lines);
    text_free(&lines);
    repository_close(&self);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

static bool print_answer(const cairn_access_answer *answer, bool as_json) {
    bool may_write = answer->level >= CAIRN_GRANT_WRITE;
    text out = {0};
    if (as_json) {
        text_add_format(&out, "{\"may_write\": %s, \"level\": \"%s\", \"tentative\": %s, ",
                        may_write ? "true" : "false", level_names[answer->level],
                        answer->is_tentative ? "true" : "false");
        text_add(&out, "\"reason\": ");
        text_add_quoted(&out, answer->reason);
        text_add(&out, "}\n");
    } else {
        console_add_styled(&out, may_write ? STYLE_GREEN : STYLE_RED,
                           may_write ? "may write" : "may not write");
        text_add(&out, ": ");
        text_add_visible(&out, answer->reason);
        text_add(&out, "\n");
    }
    (void)console_print(&out);
    text_free(&out);
    return may_write;
}

static outcome run_access(const arguments *given) {
    const words *operands = &given->operands;
    cairn_access_question question =
        CAIRN_DESC(cairn_access_question, .path = operands->count > 1 ? operands->items[1] : NULL,
                   .component = arguments_value(given, OPTION_COMPONENT));
    cairn_access_answer answer;
    repository self;
    bool ok = repository_open(&self, operands->items[0], REPOSITORY_MANAGE, given, NULL) &&
              find_actor(given, arguments_value(given, OPTION_ACTOR), &question.actor) &&
              repository_succeeded(&self, cairn_history_access(repository_history(&self), &question,
                                                               &answer, &self.error));
    repository_close(&self);
    if (!ok) {
        return OUTCOME_ERROR;
    }
    return print_answer(&answer, arguments_have(given, OPTION_JSON)) ? OUTCOME_OK : OUTCOME_FOUND;
}

const command key_command = {
    .name = "key",
    .usage = "[--key FILE]",
    .summary = "print your public key, for others to grant to",
    .details = "Prints the public half of your key, which is your name as an actor. The key is\n"
               "made on first use, in $CAIRN_KEY or else ~/.config/cairn/key.pem, for you alone\n"
               "to read. No command prints the secret half.",
    .example = "cairn key",
    .options = TAKES(OPTION_KEY),
    .run = run_key};

const command grant_command = {
    .name = "grant",
    .usage = "REPO HOLDER (read|write|admin [PATH] | --role NAME)",
    .summary = "let an actor or a role read or write part of a world",
    .details = "Commits a grant on PATH and all below it, by default the whole world, and prints\n"
               "the change's id. A HOLDER is an actor as 'cairn key' prints it, 'everyone', or\n"
               "the name of a role, which its first grant makes. --role gives the holder a role.\n"
               "You can grant only where you are admin.",
    .example = "cairn grant world.repo Designer write site",
    .options = SIGNING_OPTIONS | TAKES(OPTION_ROLE),
    .min_operands = 2,
    .max_operands = 4,
    .run = run_grant};

const command revoke_command = {
    .name = "revoke",
    .usage = "REPO HOLDER [read|write|admin|all [PATH] | --role NAME]",
    .summary = "end a grant",
    .details = "Commits the end of one grant, of all at or below PATH, or by default of all that\n"
               "the holder has, and prints the change's id. Changes that needed the grant and\n"
               "that this repository has not yet seen will have no effect.",
    .example = "cairn revoke world.repo Designer write site",
    .options = SIGNING_OPTIONS | TAKES(OPTION_ROLE),
    .min_operands = 2,
    .max_operands = 4,
    .run = run_revoke};

const command grants_command = {
    .name = "grants",
    .usage = "REPO [--actor ACTOR] [--json]",
    .summary = "list who holds which grants",
    .details = "Prints each grant with its holder, or only those that count for one actor.",
    .example = "cairn grants world.repo",
    .options = TAKES(OPTION_ACTOR) | TAKES(OPTION_JSON) | TAKES(OPTION_BRANCH),
    .min_operands = 1,
    .max_operands = 1,
    .run = run_grants};

const command access_command = {
    .name = "access",
    .usage = "REPO [PATH] [--component TYPE] [--actor ACTOR] [--json]",
    .summary = "say why an actor may or may not write a path",
    .details = "Says whether you, or another actor, may write an entity or one of its components,\n"
               "and names the grant and each restriction that decide it. Exits 1 if not.",
    .example = "cairn access world.repo site.intro --component Title",
    .options = TAKES(OPTION_ACTOR) | TAKES(OPTION_JSON) | TAKES(OPTION_BRANCH) | TAKES(OPTION_KEY) |
               TAKES(OPTION_COMPONENT),
    .min_operands = 1,
    .max_operands = 2,
    .run = run_access};
