/* cairn conflicts and cairn resolve: settling what a merge left open. */
#include "view/conflicts.h"
#include "command.h"
#include "merging.h"
#include "nearest.h"
#include "repo/repository.h"

#include <stdlib.h>
#include <string.h>

typedef struct conflicted {
    const cairn_store *store;
    cairn_store *own_store;
    cairn_cid root;
    cairn_conflicts *conflicts;
} conflicted;

/* Reads the first operand. Either way, close_source must follow. */
static bool open_source(conflicted *self, const arguments *given) {
    arguments first = *given;
    first.operands.count = 1;
    inputs files = {0};
    *self = (conflicted){.own_store = merging_new_store()};
    self->store = self->own_store;
    if (self->store && inputs_read(&files, &first) &&
        merging_load(self->store, files.prelude, files.sources.items, NULL, &self->root)) {
        self->conflicts = merging_find_conflicts(self->store, &self->root);
    }
    inputs_free(&files);
    return self->conflicts != NULL;
}

static void close_source(conflicted *self) {
    cairn_conflicts_free(self->conflicts);
    cairn_memory_store_free(self->own_store);
}

static outcome run_conflicts(const arguments *given) {
    conflicted source;
    outcome result = OUTCOME_ERROR;
    if (open_source(&source, given)) {
        view_print_conflicts(source.conflicts, arguments_have(given, OPTION_JSON));
        result = cairn_conflicts_count(source.conflicts) ? OUTCOME_FOUND : OUTCOME_OK;
    }
    close_source(&source);
    return result;
}

static bool choose_resolution(const char *name, cairn_resolution *resolution) {
    if (!name) {
        report("say which value stays: --take live or --take other");
        return false;
    }
    *resolution = strcmp(name, "live") == 0 ? CAIRN_RESOLVE_KEEP_LIVE : CAIRN_RESOLVE_TAKE_OTHER;
    if (*resolution == CAIRN_RESOLVE_KEEP_LIVE || strcmp(name, "other") == 0) {
        return true;
    }
    report_unknown("value for --take", name, NULL, "it is live or other");
    return false;
}

/* "ship" names every conflict of that entity, and "ship:Position" those within that part. */
static bool is_named(const cairn_conflict *conflict, const char *name, text *place) {
    place->size = 0;
    text_add_format(place, "%s:", conflict->path);
    size_t field_start = place->size;
    view_add_conflict_field(place, conflict);
    size_t size = strlen(name);
    return strcmp(name, conflict->path) == 0 ||
           (size > field_start && strncmp(text_string(place), name, size) == 0 &&
            strchr(".[", place->data[size]));
}

static bool mark_named(const cairn_conflicts *conflicts, const char *name, cairn_resolution choice,
                       cairn_resolution *resolutions) {
    bool is_number = *name && !name[strspn(name, "0123456789")];
    unsigned long long number = is_number ? strtoull(name, NULL, 10) : 0;
    nearest search = {.typed = name};
    text place = {0};
    bool is_found = false;
    for (size_t i = 0; i < cairn_conflicts_count(conflicts); i++) {
        const cairn_conflict *conflict = cairn_conflicts_at(conflicts, i);
        if (is_number ? number == i + 1 : is_named(conflict, name, &place)) {
            resolutions[i] = choice;
            is_found = true;
        }
        nearest_offer(&search, conflict->path);
    }
    if (!is_found) {
        report_unknown("conflict", name, search.best, "'cairn conflicts' lists them");
    }
    text_free(&place);
    return is_found;
}

static bool resolve(conflicted *source, words operands, cairn_resolution choice) {
    size_t count = cairn_conflicts_count(source->conflicts);
    cairn_resolution *resolutions = resize_or_exit(NULL, count, sizeof *resolutions);
    for (size_t i = 0; i < count; i++) {
        resolutions[i] = operands.count > 1 ? CAIRN_RESOLVE_LATER : choice;
    }
    bool ok = true;
    for (size_t i = 1; ok && i < operands.count; i++) {
        ok = mark_named(source->conflicts, operands.items[i], choice, resolutions);
    }
    cairn_error error;
    ok = ok && merging_succeeded(cairn_conflicts_resolve(source->conflicts, source->store,
                                                         resolutions, &source->root, &error),
                                 &error, operands.items[0]);
    free(resolutions);
    return ok;
}

static bool commit_resolutions(repository *into, conflicted *source, const arguments *given,
                               cairn_resolution choice) {
    cairn_history *history = repository_history(into);
    cairn_heads heads;
    source->store = cairn_history_blocks(history);
    if (!repository_resolve(into, NULL, &heads) ||
        !repository_succeeded(into,
                              cairn_history_root(history, &heads, &source->root, &into->error))) {
        return false;
    }
    source->conflicts = merging_find_conflicts(source->store, &source->root);
    cairn_commit_desc desc = repository_commit_desc(given, "Resolve conflicts");
    desc.store = source->store;
    desc.root = &source->root;
    cairn_cid id;
    return source->conflicts && resolve(source, given->operands, choice) &&
           repository_succeeded(into, cairn_history_commit(history, &desc, &id, &into->error)) &&
           repository_end(into, &id, "there are no conflicts, so no change was made");
}

static outcome resolve_in_repository(const arguments *given, cairn_resolution choice) {
    conflicted source = {0};
    repository into;
    bool ok = repository_open(&into, given->operands.items[0], REPOSITORY_SIGN, given, NULL) &&
              repository_begin(&into) && commit_resolutions(&into, &source, given, choice);
    close_source(&source);
    outcome result = ok ? repository_tell_heads(&into, false) : OUTCOME_ERROR;
    repository_close(&into);
    return result;
}

static outcome run_resolve(const arguments *given) {
    conflicted source = {0};
    cairn_resolution choice;
    output target = {0};
    outcome result = OUTCOME_ERROR;
    if (!choose_resolution(arguments_value(given, OPTION_TAKE), &choice)) {
        return OUTCOME_ERROR;
    }
    if (!arguments_have(given, OPTION_OUTPUT) && repository_is_named(given->operands.items[0])) {
        return resolve_in_repository(given, choice);
    }
    if (arguments_are_among(given, resolve_command.options & ~SIGNING_OPTIONS) &&
        output_choose(&target, given) && open_source(&source, given) &&
        resolve(&source, given->operands, choice)) {
        result = merging_save(source.store, &source.root, &target, NULL, NULL);
    }
    if (result != OUTCOME_ERROR && !target.path) {
        report("nothing is saved without -o");
    }
    close_source(&source);
    return result;
}

const command conflicts_command = {
    .name = "conflicts",
    .usage = "SOURCE [--json]",
    .summary = "list the conflicts that merges left in a world",
    .details = "Prints each conflict with its number, its kind, its place, the value that is live\n"
               "and the other one. Exits 1 if there are any.",
    .example = "cairn conflicts merged.car",
    .options = TAKES(OPTION_JSON) | TAKES(OPTION_WITH) | TAKES(OPTION_FORMAT),
    .min_operands = 1,
    .max_operands = 1,
    .run = run_conflicts};

const command resolve_command = {
    .name = "resolve",
    .usage = "SOURCE [CONFLICT]... --take live|other [-o OUT]",
    .summary = "settle conflicts",
    .details = "Keeps the live value of each conflict, or takes the other, and prints the root\n"
               "CID. With -o it also saves the world. A CONFLICT is a number from 'cairn\n"
               "conflicts', an entity's path, or PATH:FIELD; with none, all are meant. Exits 1 if\n"
               "some remain. Given a repository and no -o, it commits the result and prints the\n"
               "change's id.",
    .example = "cairn resolve merged.car --take other -o merged.car",
    .options = SIGNING_OPTIONS | TAKES(OPTION_TAKE) | TAKES(OPTION_OUTPUT) | TAKES(OPTION_FORCE) |
               TAKES(OPTION_WITH) | TAKES(OPTION_FORMAT),
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run_resolve};
