/* A repository, in libcairn-store: a signed history with its branches and blobs, in one SQLite
 * file that several processes may use at once. docs/history.md is the guide. */
#ifndef CAIRN_REPO_H
#define CAIRN_REPO_H

#include "cairn/key.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CAIRN_MAX_BRANCH_NAME_SIZE 200

/* A repository, opened on one branch. Each thread that works at once needs its own. */
typedef struct cairn_repo cairn_repo;

typedef struct cairn_repo_desc {
    size_t struct_size;
    cairn_allocator allocator; /* SQLite and libsodium use their own. */

    bool create;        /* Makes an empty repository, or fails with CAIRN_ERROR_EXISTS. */
    const char *branch; /* By default the file's current one, or for a new file "main". */
    /* It must outlive the repository. Without it changes can be read and imported, but not made. */
    const cairn_key *key;
    uint32_t wait_ms; /* How long to wait for another writer. Zero is a minute. */

    /* Asked for the blocks of blobs that the file lacks, which are then checked and kept. */
    const cairn_store *more_blobs;

    /* As in cairn_history_desc. */
    const cairn_host *host;
    const cairn_selection *selection;
    cairn_status (*admit)(void *context, const cairn_change *change, const cairn_cid *before,
                          const cairn_store *blocks, cairn_error *error);
    cairn_merge_rejects_fn *rejects;
    const cairn_change_validator *validators;
    size_t validator_count;
    void *context;
} cairn_repo_desc;

/* What the descriptor points to must outlive the repository, except for `branch`. */
CAIRN_API cairn_status cairn_repo_open(const char *path, const cairn_repo_desc *desc,
                                       cairn_repo **repo, cairn_error *error);
CAIRN_API void cairn_repo_free(cairn_repo *repo);

/* The branch's history: commit, check out, import and export through it. It signs what is committed
 * and verifies what is imported, and a call that succeeds is on the disk. Its versions may be those
 * of any branch. Ask for it again after cairn_repo_refresh or cairn_repo_begin. */
CAIRN_API cairn_history *cairn_repo_history(cairn_repo *repo);

/* Where blobs' chunks are kept. */
CAIRN_API const cairn_store *cairn_repo_blobs(cairn_repo *repo);

typedef struct cairn_repo_info {
    const char *path;
    const char *branch;
    cairn_cid base; /* The oldest change. All zero while there is none. */
    /* Random, and different in a file that was copied or moved. */
    cairn_id replica;
} cairn_repo_info;

CAIRN_API const cairn_repo_info *cairn_repo_describe(const cairn_repo *repo);

/* Gives the selection that the first change fixed: the id of its tag, or none, and its roots, which
 * are appended with a terminator after each. */
CAIRN_API cairn_status cairn_repo_get_selection(cairn_repo *repo, cairn_buffer *roots,
                                                cairn_id *tag, cairn_error *error);

/* ---- Beside other processes ----
 *
 * Changes that two processes make at once are both kept, and merge as any others do. */

/* Takes into the history what others have added to the branch. With nothing new it costs some
 * microseconds, so it may be polled. The live world is left alone. `changed` may be NULL. */
CAIRN_API cairn_status cairn_repo_refresh(cairn_repo *repo, bool *changed, cairn_error *error);

/* Keeps other writers waiting, and refreshes. All that is written from then on reaches the disk at
 * cairn_repo_end, together, or not at all if the repository is freed first. After a failure to end,
 * the repository can only be freed. */
CAIRN_API cairn_status cairn_repo_begin(cairn_repo *repo, cairn_error *error);
CAIRN_API cairn_status cairn_repo_end(cairn_repo *repo, cairn_error *error);

/* ---- Branches and revisions ---- */

/* Gives the version that a revision names, until the next call of this function. A revision is
 * HEAD, a branch or the start of a change's id. "~N" after it leaves out the N latest changes.
 * Several with commas between them name their merge. */
CAIRN_API cairn_status cairn_repo_resolve(cairn_repo *repo, const char *revision,
                                          cairn_heads *version, cairn_error *error);

typedef struct cairn_branch {
    const char *name;
    cairn_heads heads;
    cairn_heads tentative;
    bool is_current;
} cairn_branch;

/* Returns false to stop. It may not call the repository. */
typedef bool cairn_branch_visit_fn(void *context, const cairn_branch *branch);

/* Visits them in the order of their names. */
CAIRN_API cairn_status cairn_repo_branches(cairn_repo *repo, cairn_branch_visit_fn *visit,
                                           void *context, cairn_error *error);

/* Makes a branch at a version. NULL is the history's heads. */
CAIRN_API cairn_status cairn_repo_add_branch(cairn_repo *repo, const char *name,
                                             const cairn_heads *version, cairn_error *error);

/* Refuses one with changes that no other branch has, unless `force`. They stay until a cut. */
CAIRN_API cairn_status cairn_repo_delete_branch(cairn_repo *repo, const char *name, bool force,
                                                cairn_error *error);

/* Chooses the branch that the file is opened on from now on. This handle keeps its own. */
CAIRN_API cairn_status cairn_repo_set_current(cairn_repo *repo, const char *name,
                                              cairn_error *error);

/* ---- Single changes ---- */

/* Gives a change of any branch, until the next call on the repository or its history, or else
 * CAIRN_ERROR_NOT_FOUND. With a NULL `change` it only says whether the file has it. */
CAIRN_API cairn_status cairn_repo_get_change(cairn_repo *repo, const cairn_cid *id,
                                             cairn_change *change, cairn_error *error);

/* ---- Notes: values that stay in this file, such as the address that it was cloned from ---- */

/* Appends the value, or gives CAIRN_ERROR_NOT_FOUND. */
CAIRN_API cairn_status cairn_repo_get_note(cairn_repo *repo, const char *name, cairn_buffer *value,
                                           cairn_error *error);

/* An empty value deletes it. */
CAIRN_API cairn_status cairn_repo_set_note(cairn_repo *repo, const char *name, cairn_bytes value,
                                           cairn_error *error);

/* ---- Verifying ---- */

typedef struct cairn_repo_verify_desc {
    size_t struct_size;
    /* If set, it is told of each fault, and the call goes on as far as it can. */
    cairn_finding_fn *on_finding;
    void *context;
} cairn_repo_verify_desc;

/* Checks the file's structure, each change with its signatures, each checkpoint and each chunk, and
 * replays every branch. Fails with CAIRN_ERROR_DAMAGED, and the first fault, if there is any. */
CAIRN_API cairn_status cairn_repo_verify(cairn_repo *repo, const cairn_repo_verify_desc *desc,
                                         cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
