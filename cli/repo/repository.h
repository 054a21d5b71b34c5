/* Opening a repository for a command. Each function reports its own failure, and returns false. */
#ifndef CAIRN_CLI_REPO_REPOSITORY_H
#define CAIRN_CLI_REPO_REPOSITORY_H

#include "arguments.h"
#include "net/connection.h"
#include "report.h"

#include "cairn/repo.h"

typedef struct repository {
    text path;
    const char *revision; /* What followed the "@", or NULL. */
    cairn_key *key;
    cairn_repo *repo;
    origin_blobs origin;
    cairn_error error; /* For the calls on it. */
} repository;

typedef enum repository_use {
    REPOSITORY_READ,   /* The word may be REPO@REV. No key is needed, or made. */
    REPOSITORY_MANAGE, /* Nor here, but the word is only REPO. */
    REPOSITORY_SIGN
} repository_use;

/* Whether a word is REPO or REPO@REV, and not another file. It opens and closes the file, which
 * drops the process's locks on it: so neither ask nor read a source after repository_begin. */
bool repository_is_named(const char *word);

/* Opens it on the branch of --branch, if `given` is not NULL. Either way, repository_close must
 * follow. `desc` may be NULL. */
bool repository_open(repository *self, const char *word, repository_use use, const arguments *given,
                     const cairn_repo_desc *desc);
void repository_close(repository *self);

/* Reports `self->error` unless the status is CAIRN_OK. */
bool repository_succeeded(repository *self, cairn_status status);

cairn_history *repository_history(repository *self);

/* The version lasts until the next call. A NULL revision is that of REPO@REV, or else HEAD. */
bool repository_resolve(repository *self, const char *revision, cairn_heads *version);
bool repository_resolve_change(repository *self, const char *revision, cairn_cid *id);

bool repository_is_among(cairn_heads heads, const cairn_cid *id);

/* The key of --key, or else the user's, which is made on first use. */
bool repository_open_key(const arguments *given, cairn_key **key);

/* ---- Making a change ---- */

/* Keeps other writers out, so that the change follows all that the branch has. */
bool repository_begin(repository *self);

/* With the message of -m, or else `otherwise`, and the time. */
cairn_commit_desc repository_commit_desc(const arguments *given, const char *otherwise);

/* Makes what was written durable, and only then prints the change's id. For no change it says
 * `nothing` and prints the latest. */
bool repository_end(repository *self, const cairn_cid *id, const char *nothing);

/* Tells of the conflicts at the heads on standard error, and prints their root if asked. */
outcome repository_tell_heads(repository *self, bool prints_root);

#define SIGNING_OPTIONS (TAKES(OPTION_MESSAGE) | TAKES(OPTION_BRANCH) | TAKES(OPTION_KEY))

#endif
