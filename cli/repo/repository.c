/* Opening a repository for a command. */
#include "repo/repository.h"

#include "platform.h"
#include "view/conflicts.h"

#include <string.h>
#include <time.h>

static bool starts_as_repository(const char *path) {
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic] = {0};
    FILE *file = platform_has_contents(path) ? fopen(path, "rb") : NULL;
    if (file) {
        (void)!fread(start, 1, sizeof start, file);
        (void)fclose(file);
    }
    return memcmp(start, magic, sizeof magic) == 0;
}

/* Returns the revision, if there is one. A file's whole name may have an "@" too. */
static const char *split(const char *word, text *path) {
    const char *at = strrchr(word, '@');
    if (at && !platform_has_contents(word)) {
        text_add_bytes(path, word, (size_t)(at - word));
        if (platform_has_contents(text_string(path))) {
            return at + 1;
        }
        path->size = 0;
    }
    text_add(path, word);
    return NULL;
}

bool repository_is_named(const char *word) {
    text path = {0};
    (void)split(word, &path);
    bool is_repository = starts_as_repository(text_string(&path));
    text_free(&path);
    return is_repository;
}

bool repository_succeeded(repository *self, cairn_status status) {
    if (status != CAIRN_OK) {
        report_error(&self->error, text_string(&self->path));
    }
    return status == CAIRN_OK;
}

bool repository_open_key(const arguments *given, cairn_key **key) {
    cairn_error error;
    if (cairn_key_open(given ? arguments_value(given, OPTION_KEY) : NULL, key, &error) !=
        CAIRN_OK) {
        report_error(&error, NULL);
    }
    return *key != NULL;
}

bool repository_open(repository *self, const char *word, repository_use use, const arguments *given,
                     const cairn_repo_desc *desc) {
    *self = (repository){0};
    self->revision = split(word, &self->path);
    if (self->revision && use != REPOSITORY_READ) {
        report("give the repository alone here, without @%s", self->revision);
        return false;
    }
    if (use == REPOSITORY_SIGN && !repository_open_key(given, &self->key)) {
        return false;
    }
    cairn_repo_desc wanted = desc ? *desc : CAIRN_DEFAULTS(cairn_repo_desc);
    wanted.key = self->key;
    wanted.more_blobs = origin_blobs_start(&self->origin, &self->repo);
    wanted.branch = given ? arguments_value(given, OPTION_BRANCH) : NULL;
    return repository_succeeded(
        self, cairn_repo_open(text_string(&self->path), &wanted, &self->repo, &self->error));
}

void repository_close(repository *self) {
    cairn_repo_free(self->repo);
    connection_close(&self->origin.link);
    cairn_key_free(self->key);
    text_free(&self->path);
}

cairn_history *repository_history(repository *self) {
    return cairn_repo_history(self->repo);
}

bool repository_resolve(repository *self, const char *revision, cairn_heads *version) {
    revision = revision ? revision : self->revision;
    return repository_succeeded(
        self, cairn_repo_resolve(self->repo, revision ? revision : "HEAD", version, &self->error));
}

bool repository_resolve_change(repository *self, const char *revision, cairn_cid *id) {
    cairn_heads version;
    if (!repository_resolve(self, revision, &version)) {
        return false;
    }
    if (version.count != 1) {
        report("%s is the merge of %zu changes; give the id of one, from 'cairn log'", revision,
               version.count);
        return false;
    }
    *id = version.ids[0];
    return true;
}

/* ---- Making a change ---- */

bool repository_begin(repository *self) {
    return repository_succeeded(self, cairn_repo_begin(self->repo, &self->error));
}

cairn_commit_desc repository_commit_desc(const arguments *given, const char *otherwise) {
    const char *message = arguments_value(given, OPTION_MESSAGE);
    struct timespec now = {0};
    (void)timespec_get(&now, TIME_UTC);
    return CAIRN_DESC(cairn_commit_desc, .message = message ? message : otherwise,
                      .time = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000);
}

static bool take_latest(void *id, const cairn_change *change) {
    *(cairn_cid *)id = change->id;
    return false;
}

bool repository_is_among(cairn_heads heads, const cairn_cid *id) {
    for (size_t i = 0; i < heads.count; i++) {
        if (memcmp(&heads.ids[i], id, sizeof *id) == 0) {
            return true;
        }
    }
    return false;
}

bool repository_end(repository *self, const cairn_cid *id, const char *nothing) {
    cairn_history *history = repository_history(self);
    cairn_cid shown = *id;
    if (!repository_succeeded(self, cairn_repo_end(self->repo, &self->error)) ||
        (!id->codec && !repository_succeeded(self, cairn_history_log(history, NULL, take_latest,
                                                                     &shown, &self->error)))) {
        return false;
    }
    if (!id->codec) {
        report("%s", nothing);
    } else if (repository_is_among(cairn_history_tentative(history), id)) {
        report("the change is tentative until its authority runs 'cairn countersign'");
    }
    char spelled[CAIRN_CID_TEXT_SIZE];
    if (shown.codec) {
        printf("%s\n", cairn_cid_format(&shown, spelled));
    }
    return true;
}

outcome repository_tell_heads(repository *self, bool prints_root) {
    cairn_history *history = repository_history(self);
    cairn_conflicts *conflicts = NULL;
    cairn_cid root;
    if (!cairn_history_heads(history).count) {
        return OUTCOME_OK;
    }
    if (!repository_succeeded(self, cairn_history_root(history, NULL, &root, &self->error)) ||
        !repository_succeeded(self, cairn_conflicts_new(cairn_history_blocks(history), &root, NULL,
                                                        &conflicts, &self->error))) {
        return OUTCOME_ERROR;
    }
    char spelled[CAIRN_CID_TEXT_SIZE];
    if (prints_root) {
        printf("%s\n", cairn_cid_format(&root, spelled));
    }
    size_t count = cairn_conflicts_count(conflicts);
    view_report_conflicts(conflicts);
    if (count) {
        report("%s holds %zu conflict%s; see 'cairn conflicts' and 'cairn resolve'",
               text_string(&self->path), count, count == 1 ? "" : "s");
    }
    cairn_conflicts_free(conflicts);
    return count ? OUTCOME_FOUND : OUTCOME_OK;
}
