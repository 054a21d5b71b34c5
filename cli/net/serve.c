/* cairn serve: a repository over HTTP. */
#include "command.h"
#include "console.h"
#include "nearest.h"
#include "platform.h"
#include "repo/repository.h"

#include <stdlib.h>
#include <string.h>

enum {
    STOP_INTERVAL = 100 /* Milliseconds between looks for an interrupt. */
};

typedef struct limit {
    const char *name;
    uint32_t *value;
} limit;

static bool read_limit(const char *word, const limit *limits, size_t count) {
    text name = {0};
    size_t size = strcspn(word, "=");
    text_add_bytes(&name, word, size);
    nearest search = {.typed = text_string(&name)};
    const limit *found = NULL;
    for (const limit *each = limits; each < limits + count; each++) {
        found = strcmp(each->name, search.typed) == 0 ? each : found;
        nearest_offer(&search, each->name);
    }
    const char *digits = word + size + (word[size] != '\0');
    unsigned long long value =
        digits[strspn(digits, "0123456789")] ? 0 : strtoull(digits, NULL, 10);
    bool is_valid = found && value > 0 && value <= INT32_MAX / 4;
    if (!found) {
        report_unknown("limit", search.typed, search.best, "see 'cairn help serve'");
    } else if (!is_valid) {
        report("--max takes %s=N, with N from 1 to %d", found->name, INT32_MAX / 4);
    } else {
        *found->value = (uint32_t)value;
    }
    text_free(&name);
    return is_valid;
}

static bool read_limits(const arguments *given, cairn_server_desc *desc) {
    const limit limits[] = {{"connections", &desc->max_connections},
                            {"timeout-ms", &desc->timeout_ms},
                            {"requests", &desc->max_requests_per_second},
                            {"change-bytes", &desc->max_change_size}};
    const words *chosen = &given->options[OPTION_MAX];
    for (size_t i = 0; i < chosen->count; i++) {
        if (!read_limit(chosen->items[i], limits, COUNT_OF(limits))) {
            return false;
        }
    }
    return true;
}

static void write_line(void *context, const char *line) {
    (void)context;
    char now[PLATFORM_TIME_SIZE];
    fprintf(stderr, "%s %s\n", platform_time(now), line);
}

static bool serve(const char *path, const cairn_server_desc *desc) {
    cairn_server *server = NULL;
    cairn_error error;
    platform_catch_stop();
    if (cairn_server_new(path, desc, &server, &error) != CAIRN_OK) {
        report_error(&error, NULL);
        return false;
    }
    const char *url = cairn_server_url(server);
    if (!desc->certificate && strncmp(url, "http://127.", 11) != 0 && !strstr(url, "[::1]")) {
        report("warning: without --cert, anyone on the network can read what is synced");
    }
    printf("%s\n", url);
    bool ok = console_flush();
    while (ok && !platform_should_stop()) {
        platform_sleep(STOP_INTERVAL);
    }
    cairn_server_free(server);
    return ok;
}

/* A service's account may have no home to keep a key in, and most servers need none. */
static bool open_key(const arguments *given, cairn_key **key) {
    if (repository_open_key(given, key)) {
        return true;
    }
    if (arguments_have(given, OPTION_KEY) || arguments_have(given, OPTION_COUNTERSIGN)) {
        return false;
    }
    report("warning: serving with no key, so nobody may start an empty repository");
    return true;
}

static outcome run(const arguments *given) {
    cairn_key *key = NULL;
    cairn_repo_desc repo =
        CAIRN_DESC(cairn_repo_desc, .branch = arguments_value(given, OPTION_BRANCH));
    cairn_server_desc desc = CAIRN_DESC(
        cairn_server_desc, .listen = arguments_value(given, OPTION_LISTEN),
        .certificate = arguments_value(given, OPTION_CERT),
        .private_key = arguments_value(given, OPTION_CERT_KEY),
        .names = given->options[OPTION_HOST].items, .name_count = given->options[OPTION_HOST].count,
        .repo = &repo, .countersign = arguments_have(given, OPTION_COUNTERSIGN), .log = write_line);
    bool ok = read_limits(given, &desc) && open_key(given, &key);
    repo.key = key;
    ok = ok && serve(given->operands.items[0], &desc);
    cairn_key_free(key);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

const command serve_command = {
    .name = "serve",
    .usage = "REPO [--listen ADDRESS:PORT] [--cert FILE]",
    .summary = "let others clone and sync a repository",
    .details = "Serves the repository until it is interrupted. It prints its URL once it answers,\n"
               "and a line for each request on standard error. By default it listens on\n"
               "127.0.0.1, at any free port. A client proves its key, and gets what the grants\n"
               "of the current branch, or of --branch, allow. The limits are connections (256),\n"
               "timeout-ms (15000), requests (1000 a second) and change-bytes (268435456).",
    .example = "cairn serve world.repo --listen 0.0.0.0:4000 --cert chain.pem --cert-key key.pem",
    .options = TAKES(OPTION_LISTEN) | TAKES(OPTION_CERT) | TAKES(OPTION_CERT_KEY) |
               TAKES(OPTION_HOST) | TAKES(OPTION_MAX) | TAKES(OPTION_COUNTERSIGN) |
               TAKES(OPTION_BRANCH) | TAKES(OPTION_KEY),
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
