/* One version of a file that git hands over, as a world. */
#include "git/revision.h"

#include "flecs_json_format.h"
#include "git/program.h"
#include "manifest_format.h"
#include "platform.h"

#include "cairn/script_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool revision_read(revision *self, const char *copy, const char *path) {
    *self = (revision){.file.name = path};
    int failure = input_read_file(copy, &self->file.contents);
    if (failure) {
        report("cannot read %s: %s", copy, strerror(failure));
        return false;
    }
    revision_recognise(self);
    return true;
}

void revision_recognise(revision *self) {
    input *file = &self->file;
    (void)text_string(&file->contents);
    file->format =
        file->contents.size ? format_of_file(file->name, input_bytes(file)) : &script_format;
}

void revision_free(revision *self) {
    text_free(&self->file.contents);
    text_free(&self->commit);
}

static bool are_equal(const text *a, const text *b) {
    return a->size == b->size && (!a->size || memcmp(a->data, b->data, a->size) == 0);
}

static bool read_committed(const char *commit, const char *path, text *contents) {
    text name = {0};
    text_add_format(&name, "%s:./%s", commit, path);
    bool ok = git_ask(GIT("cat-file", "blob", text_string(&name)), contents);
    text_free(&name);
    return ok;
}

void revision_try_commit(revision *self, const char *commit) {
    text committed = {0};
    if (self->file.format && !self->file.format->is_binary && *commit &&
        read_committed(commit, self->file.name, &committed) &&
        are_equal(&committed, &self->file.contents)) {
        text_add(&self->commit, commit);
        (void)text_string(&self->commit);
    }
    text_free(&committed);
}

static bool contains(const revision *self, const char *mark) {
    return strstr(self->file.contents.data, mark) != NULL;
}

static bool needs_other_files(const revision *self) {
    text paths = {0};
    bool needs = self->file.format && !self->file.format->is_binary &&
                 (contains(self, "include") || contains(self, "file://") ||
                  git_ask(GIT("config", "cairn.with"), &paths));
    text_free(&paths);
    return needs;
}

static bool try_commits(revision sides[VERSION_COUNT], const char *base, const char *theirs) {
    sides[VERSION_BASE].commit.size = sides[VERSION_THEIRS].commit.size = 0;
    revision_try_commit(&sides[VERSION_BASE], base);
    revision_try_commit(&sides[VERSION_THEIRS], theirs);
    return sides[VERSION_BASE].commit.size && sides[VERSION_THEIRS].commit.size;
}

/* The commit that is being picked took the file from the base to theirs, and one that is being
 * reverted the other way. The search may read all of git's history. */
static void find_picked(revision sides[VERSION_COUNT], const char *their_copy) {
    text blob = {0};
    text listed = {0};
    bool is_found = false;
    if (needs_other_files(&sides[VERSION_THEIRS]) &&
        git_ask(GIT("hash-object", "--no-filters", "--", their_copy), &blob)) {
        (void)git_ask(GIT("--literal-pathspecs", "log", "--all", "--max-count=16", "--no-patch",
                          "--no-show-signature", "--format=%H", "--find-object", git_answer(&blob),
                          "--", sides[VERSION_THEIRS].file.name),
                      &listed);
    }
    for (const char *at = text_string(&listed); *at && !is_found; at += strspn(at, "\r\n")) {
        int size = (int)strcspn(at, "\r\n");
        text commit = {0};
        text parent = {0};
        text_add_format(&commit, "%.*s", size, at);
        text_add_format(&parent, "%.*s^", size, at);
        is_found = try_commits(sides, text_string(&parent), text_string(&commit)) ||
                   try_commits(sides, text_string(&commit), text_string(&parent));
        text_free(&commit);
        text_free(&parent);
        at += size;
    }
    if (!is_found) {
        (void)try_commits(sides, "", "");
    }
    text_free(&blob);
    text_free(&listed);
}

/* `git merge` names the other commit in the environment. A rebase or a cherry-pick does not. */
void revision_find_commits(revision sides[VERSION_COUNT], const char *their_copy) {
    text theirs = {0};
    text base = {0};
    if (!platform_find_variable("GITHEAD_", &theirs)) {
        find_picked(sides, their_copy);
    } else if (git_ask(GIT("merge-base", "HEAD", text_string(&theirs)), &base)) {
        (void)try_commits(sides, git_answer(&base), text_string(&theirs));
    }
    if (base.size || sides[VERSION_THEIRS].commit.size) {
        revision_try_commit(&sides[VERSION_OURS], "HEAD");
    }
    text_free(&theirs);
    text_free(&base);
}

bool revision_is_world(const revision *self) {
    const format *found = self->file.format;
    if (found == &script_format) {
        return format_of_path(self->file.name) == &script_format;
    }
    if (!found || found == &patch_format ||
        found->recognise(input_bytes(&self->file)) != LIKENESS_CERTAIN) {
        return false;
    }
    /* Other programs' files start with `{"version": 1` or `[metadata]` too. */
    if (found == &flecs_json_format) {
        return contains(self, "\"flecs.") || contains(self, "\"components\"");
    }
    return found->is_binary ||
           contains(self, format_is_manifest(found) ? "archetypes" : "\"layouts\"");
}

bool revision_keeps_its_lines(const revision *self) {
    static const char mark[] = "\xef\xbb\xbf";
    if (!self->file.format || !self->file.contents.size) {
        return false;
    }
    if (self->file.format != &script_format) {
        return !self->file.format->save ||
               (format_is_manifest(self->file.format) && contains(self, "\"file://"));
    }
    const char *start = self->file.contents.data;
    start += strncmp(start, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    return strncmp(start, CAIRN_SCRIPT_HEADING, strlen(CAIRN_SCRIPT_HEADING)) != 0;
}

/* ---- The files that a script needs ---- */

/* A clash leaves its markers, and running the script then points at them. */
static int merge_by_lines(const char *path, const text versions[VERSION_COUNT], text *merged) {
    staged_file copies[VERSION_COUNT];
    const char *paths[VERSION_COUNT];
    size_t staged = 0;
    int failure = 0;
    while (staged < VERSION_COUNT && !failure) {
        cairn_bytes contents = {(const uint8_t *)versions[staged].data, versions[staged].size};
        failure = platform_stage_file(".cairn-merge", contents, &copies[staged]);
        if (!failure) {
            paths[staged] = text_string(&copies[staged].temporary);
            staged++;
        }
    }
    if (!failure && git_merge_lines(paths, "7", merged) < 0) {
        report("cannot merge %s", path);
        failure = EIO;
    }
    while (staged) {
        (void)platform_finish_file(&copies[--staged], false);
    }
    return failure;
}

static int read_beside(const revision *self, const char *path, text *contents) {
    if (self->commit.size && path[0] != '/' && read_committed(self->commit.data, path, contents)) {
        return 0;
    }
    return input_read_file(path, contents);
}

static int read_merged(const revision sides[VERSION_COUNT], const char *path, text *contents) {
    text versions[VERSION_COUNT] = {0};
    int failures[VERSION_COUNT];
    for (version i = 0; i < VERSION_COUNT; i++) {
        failures[i] = read_beside(&sides[i], path, &versions[i]);
    }
    version taken =
        are_equal(&versions[VERSION_BASE], &versions[VERSION_OURS]) ? VERSION_THEIRS : VERSION_OURS;
    int failure = failures[taken];
    if (taken == VERSION_THEIRS || are_equal(&versions[VERSION_BASE], &versions[VERSION_THEIRS])) {
        text_add_bytes(contents, text_string(&versions[taken]), versions[taken].size);
    } else {
        failure = merge_by_lines(path, versions, contents);
    }
    for (version i = 0; i < VERSION_COUNT; i++) {
        text_free(&versions[i]);
    }
    return failure;
}

static int read_needed(void *context, const char *path, text *contents) {
    const revision *self = context;
    int failure = self->merged_from ? read_merged(self->merged_from, path, contents)
                                    : read_beside(self, path, contents);
    (void)text_string(contents);
    return failure;
}

/* A file that is itself in the list is run with those before it. `paths` holds their names. */
static bool read_prelude(revision *self, text *paths, input_list *prelude) {
    (void)git_ask(GIT("config", "--null", "--path", "--get-all", "cairn.with"), paths);
    for (size_t at = 0; at < paths->size; at += strlen(paths->data + at) + 1) {
        const char *path = paths->data + at;
        if (strcmp(path, self->file.name) == 0 || platform_is_same_file(path, self->file.name)) {
            break;
        }
        prelude->items = resize_or_exit(prelude->items, prelude->count + 1, sizeof(input));
        input *file = &prelude->items[prelude->count++];
        *file = (input){
            .name = path, .format = &script_format, .read_included = read_needed, .context = self};
        int failure = read_needed(self, path, &file->contents);
        if (failure) {
            report("cannot read %s, which git's setting cairn.with names: %s", path,
                   strerror(failure));
            return false;
        }
    }
    return true;
}

bool revision_load(revision *self, const cairn_store *store, cairn_cid *root) {
    if (!self->file.format) {
        report("%s is neither a script nor a snapshot", self->file.name);
        return false;
    }
    self->file.read_included = read_needed;
    self->file.context = self;
    text paths = {0};
    inputs files = {0};
    bool needs_prelude = !self->file.format->is_binary && self->file.contents.size;
    bool ok = (!needs_prelude || read_prelude(self, &paths, &files.prelude)) &&
              merging_load(store, files.prelude, &self->file, NULL, root);
    inputs_free(&files);
    text_free(&paths);
    return ok;
}
