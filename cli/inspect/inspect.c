/* cairn inspect: opening sources, a repository or a merge in the page. */
#include "command.h"
#include "inspect/session.h"
#include "platform.h"

#include <string.h>

static const char *last_step(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The page's editor would not give back bytes that are not text. */
static bool are_editable(input_list files) {
    for (size_t i = 0; i < files.count; i++) {
        const input *file = &files.items[i];
        if (file->format != &script_format || !platform_is_same_file(file->name, file->name)) {
            return false;
        }
        for (cairn_bytes rest = input_bytes(file); rest.size;) {
            size_t size = rest.size;
            uint32_t character = character_take(&rest);
            if (!character || (character == REPLACEMENT_CHARACTER && size - rest.size == 1)) {
                return false;
            }
        }
    }
    return true;
}

static bool choose_target(session *self) {
    self->may_overwrite = arguments_have(self->given, OPTION_FORCE);
    if (!output_choose(&self->target, self->given)) {
        return false;
    }
    if (output_is_standard(&self->target)) {
        report("inspect prints its URL on standard output, so -o takes a file");
        return false;
    }
    return true;
}

/* A file that is not there is more likely a slip than a fault to look at. */
static bool were_all_read(const input_list *files) {
    return !files->count || files->items[files->count - 1].contents.data != NULL;
}

static bool open_files(session *self) {
    inputs *files = &self->files;
    report_copy_to(&self->failure);
    bool is_read = inputs_read(files, self->given);
    self->world = is_read ? source_load(files->prelude, files->sources) : NULL;
    report_copy_to(NULL);
    if (!is_read && (!files->sources.count || !were_all_read(&files->sources))) {
        return false;
    }
    if (self->world) {
        self->failure.size = 0;
    } else {
        self->world = source_load((input_list){0}, (input_list){0});
    }
    self->has_scripts = files->sources.count == self->given->operands.count &&
                        are_editable(files->prelude) && are_editable(files->sources);
    const input *last = &files->sources.items[files->sources.count - 1];
    text_add(&self->title, last_step(last->name));
    if (!self->target.path && self->given->operands.count == 1 && last->format &&
        last->format->save && platform_is_same_file(last->name, last->name)) {
        self->target = (output){.path = last->name, .format = last->format};
    }
    return self->world != NULL;
}

static bool open_repository(session *self, const char *word) {
    repository *from = &self->from;
    cairn_heads wanted;
    self->world = source_load((input_list){0}, (input_list){0});
    if (!self->world) {
        return false;
    }
    text_add(&self->title, last_step(word));
    cairn_repo_desc desc = CAIRN_DESC(cairn_repo_desc, .host = cairn_world_host(self->world));
    self->is_read_only |= !platform_has_contents(word); /* It is REPO@REV. */
    if (!repository_open(from, word, self->is_read_only ? REPOSITORY_READ : REPOSITORY_SIGN,
                         self->given, &desc)) {
        return false;
    }
    cairn_history *history = repository_history(from);
    return !cairn_history_heads(history).count ||
           (repository_resolve(from, NULL, &wanted) &&
            repository_succeeded(from,
                                 cairn_history_checkout(history, &wanted, NULL, &from->error)));
}

static bool open_merge(session *self) {
    if (self->given->operands.count != VERSION_COUNT || !self->target.path || self->is_read_only ||
        arguments_have(self->given, OPTION_AGAINST)) {
        report("usage: cairn inspect --merge BASE OURS THEIRS -o OUT");
        return false;
    }
    bool ok = inputs_read(&self->files, self->given);
    for (version i = 0; ok && i < VERSION_COUNT; i++) {
        ok = merging_load(self->store, self->files.prelude, &self->files.sources.items[i], NULL,
                          &self->versions[i].root);
    }
    return ok && session_start_merge(self, last_step(self->target.path));
}

static bool add_version(session *self, const char *word) {
    arguments other = *self->given;
    other.operands = (words){&word, 1};
    other.options[OPTION_FORMAT] = (words){0};
    cairn_inspector_version *added = &self->versions[self->version_count++];
    inputs files;
    added->name = word;
    bool ok = inputs_read(&files, &other) &&
              merging_load(self->store, files.prelude, files.sources.items, NULL, &added->root);
    inputs_free(&files);
    return ok;
}

static bool open_session(session *self) {
    const arguments *given = self->given;
    const char *first = given->operands.items[0];
    const char *against = arguments_value(given, OPTION_AGAINST);
    if (!self->store || !choose_target(self)) {
        return false;
    }
    if (arguments_have(given, OPTION_MERGE)) {
        return open_merge(self);
    }
    bool is_repository =
        given->operands.count == 1 && !self->target.path && repository_is_named(first);
    return (!against || add_version(self, against)) &&
           (is_repository ? open_repository(self, first) : open_files(self));
}

static outcome run(const arguments *given) {
    session self = {.given = given,
                    .store = merging_new_store(),
                    .is_read_only = arguments_have(given, OPTION_READ_ONLY)};
    outcome result = open_session(&self) ? session_serve(&self) : OUTCOME_ERROR;
    session_free(&self);
    return result;
}

const command inspect_command = {
    .name = "inspect",
    .usage = "SOURCE... [--listen ADDRESS:PORT] [-o OUT]",
    .summary = "look at a world, and edit it, in a browser",
    .details = "Serves a page on the world until it is interrupted, prints its URL, and on a\n"
               "terminal opens it. The URL holds the token that edits need. Save writes OUT, or\n"
               "else the source; in a repository it commits. With --merge the sources are BASE,\n"
               "OURS and THEIRS, and the command ends once their merge is saved without\n"
               "conflicts, or exits 1 if it is interrupted first.",
    .example = "cairn inspect scene.flecs --with types.flecs",
    .options = TAKES(OPTION_LISTEN) | TAKES(OPTION_NO_BROWSER) | TAKES(OPTION_READ_ONLY) |
               TAKES(OPTION_AGAINST) | TAKES(OPTION_MERGE) | TAKES(OPTION_OUTPUT) |
               TAKES(OPTION_FORCE) | TAKES(OPTION_WITH) | TAKES(OPTION_NAMES) |
               TAKES(OPTION_FORMAT) | TAKES(OPTION_BRANCH) | TAKES(OPTION_KEY),
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run};
