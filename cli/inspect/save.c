/* Saving for the page: the edited scripts, the world as a file, or a commit. */
#include "git/revision.h"
#include "inspect/session.h"
#include "platform.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static cairn_status fail(cairn_error *error, cairn_status status, const char *pattern, ...)
    PRINTF_LIKE(3, 4);

static cairn_status fail(cairn_error *error, cairn_status status, const char *pattern, ...) {
    va_list rest;
    va_start(rest, pattern);
    *error = (cairn_error){.status = status};
    vsnprintf(error->message, sizeof error->message, pattern, rest);
    va_end(rest);
    return status;
}

/* ---- Scripts ---- */

static input *file_at(const inputs *files, size_t index) {
    return index < files->prelude.count ? &files->prelude.items[index]
                                        : &files->sources.items[index - files->prelude.count];
}

static size_t count_files(const inputs *files) {
    return files->prelude.count + files->sources.count;
}

static bool has_changed_on_disk(const input *file) {
    text now = {0};
    bool has_changed =
        input_read_file(file->name, &now) == 0 &&
        (now.size != file->contents.size || memcmp(now.data, file->contents.data, now.size) != 0);
    text_free(&now);
    return has_changed;
}

static cairn_status warn_of_change(const input *file, cairn_error *error) {
    return fail(error, CAIRN_ERROR_EXISTS,
                "%s has been changed by something else since it was read.", file->name);
}

static void remember(input *file, const char *contents) {
    file->contents.size = 0;
    text_add(&file->contents, contents);
    (void)text_string(&file->contents);
}

/* None is put in its place until all are on disk. */
static cairn_status save_scripts(session *self, const cairn_inspector_saving *saving,
                                 cairn_error *error) {
    size_t count = count_files(&self->files);
    output_file *edited = resize_or_exit(NULL, count, sizeof *edited);
    memset(edited, 0, count * sizeof *edited);
    size_t edited_count = 0;
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; i < count; i++) {
        const input *file = file_at(&self->files, i);
        if (strcmp(file->contents.data, saving->scripts[i].code) != 0) {
            status = !saving->overwrite && has_changed_on_disk(file) ? warn_of_change(file, error)
                                                                     : status;
            text_add(&edited[edited_count].path, file->name);
            text_add(&edited[edited_count].contents, saving->scripts[i].code);
            edited_count++;
        }
    }
    if (status == CAIRN_OK && edited_count) {
        output first = {
            .path = text_string(&edited->path), .format = &script_format, .hides_root = true};
        cairn_bytes contents = {(const uint8_t *)edited->contents.data, edited->contents.size};
        status = output_write(&first, contents, NULL, edited + 1, edited_count - 1)
                     ? CAIRN_OK
                     : CAIRN_ERROR_IO;
    }
    for (size_t i = 0; i < count; i++) {
        if (status == CAIRN_OK) {
            remember(file_at(&self->files, i), saving->scripts[i].code);
        }
        text_free(&edited[i].path);
        text_free(&edited[i].contents);
    }
    free(edited);
    return status;
}

/* ---- The world ---- */

static input *source_at_target(const session *self, const char *path) {
    for (size_t i = 0; i < count_files(&self->files); i++) {
        if (platform_is_same_file(path, file_at(&self->files, i)->name)) {
            return file_at(&self->files, i);
        }
    }
    return NULL;
}

/* A typed name goes in the folder of the file that was saved last, or else of the last source. */
static cairn_status name_target(const session *self, const char *name, text *path, output *target,
                                cairn_error *error) {
    const input_list *sources = &self->files.sources;
    const char *beside = sources->count ? sources->items[sources->count - 1].name : "";
    beside = self->target.path ? self->target.path : beside;
    const char *slash = strrchr(beside, '/');
    text_add_bytes(path, beside, slash ? (size_t)(slash - beside) + 1 : 0);
    text_add(path, name);
    *target = (output){text_string(path), format_of_path(name), true};
    if (!target->format || !target->format->save) {
        return fail(error, CAIRN_ERROR_ARGUMENT,
                    "End the name in .flecs, .json, .toml, .cairn, .car or .cbor.");
    }
    return platform_has_contents(target->path)
               ? fail(error, CAIRN_ERROR_EXISTS, "%s exists already.", target->path)
               : CAIRN_OK;
}

static bool would_lose_lines(const char *path) {
    revision old = {0};
    bool would_lose = platform_has_contents(path) && revision_read(&old, path, path) &&
                      revision_keeps_its_lines(&old);
    revision_free(&old);
    return would_lose;
}

static cairn_status check_target(const session *self, bool overwrite, cairn_error *error) {
    const char *path = self->target.path;
    if (!path) {
        return fail(error, CAIRN_ERROR_EXISTS,
                    "No one source can take the whole world, so it needs a file of its own.");
    }
    const input *source = source_at_target(self, path);
    if (overwrite || self->may_overwrite) {
        return CAIRN_OK;
    }
    if (source && self->failure.size) {
        return fail(error, CAIRN_ERROR_EXISTS,
                    "%s did not load, so all that it holds would be lost.", path);
    }
    if (would_lose_lines(path)) {
        return fail(error, CAIRN_ERROR_EXISTS,
                    "Overwriting %s keeps the world, but not how it was written: comments, loops, "
                    "templates and the like.",
                    path);
    }
    return source && has_changed_on_disk(source) ? warn_of_change(source, error) : CAIRN_OK;
}

static bool has_conflicts(const session *self) {
    cairn_cid root;
    cairn_error error;
    cairn_status status =
        cairn_root(cairn_world_host(self->world), NULL, self->store, &root, &error);
    cairn_conflicts *conflicts =
        merging_succeeded(status, &error, NULL) ? merging_find_conflicts(self->store, &root) : NULL;
    bool has_any = !conflicts || cairn_conflicts_count(conflicts) > 0;
    cairn_conflicts_free(conflicts);
    return has_any;
}

static cairn_status save_world(session *self, const cairn_inspector_saving *saving,
                               cairn_error *error) {
    text path = {0};
    output target = self->target;
    cairn_status status = saving->file ? name_target(self, saving->file, &path, &target, error)
                                       : check_target(self, saving->overwrite, error);
    target.hides_root = true;
    if (status == CAIRN_OK && !output_save(&target, cairn_world_host(self->world), NULL)) {
        status = CAIRN_ERROR_IO;
    }
    input *source = status == CAIRN_OK ? source_at_target(self, target.path) : NULL;
    if (source) {
        source->contents.size = 0;
        (void)input_read_file(source->name, &source->contents);
        self->failure.size = 0;
    }
    /* git waits for its own file. Any other session goes on saving where it last did. */
    if (status == CAIRN_OK && saving->file && !self->is_merge) {
        text_free(&self->target_path);
        self->target_path = path;
        self->target = target;
        return CAIRN_OK;
    }
    self->is_merged = status == CAIRN_OK && self->is_merge && !saving->file && !has_conflicts(self);
    text_free(&path);
    return status;
}

/* ---- A repository ---- */

static cairn_status commit(session *self, const char *message, cairn_error *error) {
    repository *into = &self->from;
    cairn_commit_desc desc = repository_commit_desc(self->given, message);
    cairn_status status = cairn_history_commit(repository_history(into), &desc, NULL, error);
    /* The world takes in what others have committed meanwhile. */
    return status == CAIRN_OK ? cairn_history_checkout(repository_history(into), NULL, NULL, error)
                              : status;
}

cairn_status session_save(void *context, const cairn_inspector_saving *saving, cairn_error *error) {
    session *self = context;
    if (self->from.repo) {
        return commit(self, saving->message, error);
    }
    text told = {0};
    report_copy_to(&told);
    bool saves_scripts = saving->scripts && !arguments_have(self->given, OPTION_OUTPUT);
    cairn_status status = (saves_scripts ? save_scripts : save_world)(self, saving, error);
    report_copy_to(NULL);
    if (status == CAIRN_ERROR_IO) {
        (void)fail(error, status, "%s", text_string(&told));
    }
    text_free(&told);
    return status;
}
