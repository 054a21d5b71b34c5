/* An open repository, and what the files of this folder offer each other. */
#ifndef CAIRN_STORE_REPO_H
#define CAIRN_STORE_REPO_H

#include "base/buffer.h"
#include "cairn/repo.h"
#include "ipld/cid.h"
#include "ipld/cid_set.h"
#include "store/database.h"
#include "store/lookback.h"

typedef CAIRN_ARRAY(cairn_cid) cairn_cid_list;

/* Where a branch has got to. All zero is empty. */
typedef struct cairn_tips {
    cairn_cid_list heads;
    cairn_cid_list tentative;
} cairn_tips;

struct cairn_repo {
    cairn_repo_desc desc;
    const cairn_allocator *allocator;
    cairn_repo_info info;
    cairn_database *database;

    cairn_history *history;
    cairn_history_storage storage;
    cairn_tips known; /* The history's, which its callbacks cannot ask it for. */
    bool is_refreshing;
    bool has_begun;
    bool is_ahead_of_file; /* The history has changes that failed to reach the disk. */

    cairn_lookback lookback;

    cairn_store blobs;

    /* What was last lent to the caller, or to the history. */
    cairn_buffer chunk;
    cairn_buffer change;
    cairn_cid_list parents;
    cairn_cid_list resolved;
};

/* ---- schema.c ---- */

cairn_status cairn_schema_create(cairn_repo *repo, const char *branch, cairn_error *error);
cairn_status cairn_schema_check(cairn_repo *repo, cairn_error *error);

/* ---- versions.c ---- */

static inline cairn_heads cairn_list_heads(const cairn_cid_list *list) {
    return (cairn_heads){list->items, list->count};
}

bool cairn_heads_have(cairn_heads heads, const cairn_cid *id);
bool cairn_heads_include(cairn_heads heads, cairn_heads part);

/* Appends those that the list lacks. */
cairn_status cairn_list_add(cairn_repo *repo, cairn_cid_list *list, cairn_heads ids,
                            cairn_error *error);

/* Lists are stored as binary CIDs, one after another. Unpacking appends. */
void cairn_list_pack(cairn_heads ids, cairn_buffer *packed);
cairn_status cairn_list_unpack(cairn_repo *repo, cairn_bytes packed, cairn_cid_list *list,
                               cairn_error *error);

/* Drops each change that another in the list comes after, and sorts the rest. */
cairn_status cairn_version_reduce(cairn_repo *repo, cairn_cid_list *version, cairn_error *error);

void cairn_tips_free(cairn_repo *repo, cairn_tips *tips);
bool cairn_tips_include(const cairn_tips *tips, const cairn_tips *part);

/* Appends those that `tips` lacks. */
cairn_status cairn_tips_add(cairn_repo *repo, cairn_tips *tips, cairn_heads heads,
                            cairn_heads tentative, cairn_error *error);

/* Reduces both lists, and drops each tentative change that the heads have. */
cairn_status cairn_tips_reduce(cairn_repo *repo, cairn_tips *tips, cairn_error *error);

/* ---- changes.c ---- */

cairn_history_storage cairn_repo_storage(cairn_repo *repo);

/* All zero if the file has no changes. */
cairn_status cairn_repo_read_base(cairn_repo *repo, cairn_cid *base, cairn_error *error);
cairn_status cairn_repo_write_base(cairn_repo *repo, const cairn_cid *base, cairn_error *error);

/* Fails unless the file's base is still the history's. */
cairn_status cairn_repo_check_base(cairn_repo *repo, cairn_error *error);

/* ---- branches.c ---- */

cairn_status cairn_branch_check_name(const char *name, cairn_error *error);

/* Appends its tips. If there is no such branch, the error has a hint. */
cairn_status cairn_branch_read(cairn_repo *repo, const char *name, cairn_tips *tips,
                               cairn_error *error);
cairn_status cairn_branch_write(cairn_repo *repo, const char *name, cairn_heads heads,
                                cairn_heads tentative, cairn_error *error);

/* Appends the tips of every branch but `except`, which may be NULL. */
cairn_status cairn_branch_read_all(cairn_repo *repo, const char *except, cairn_tips *tips,
                                   cairn_error *error);

/* ---- checkpoints.c: callbacks whose context is the repository. `blocks` may be NULL to check. */

cairn_status cairn_checkpoint_get(void *context, const cairn_cid *root, const cairn_store *blocks,
                                  cairn_error *error);
cairn_status cairn_checkpoint_put(void *context, const cairn_change *change, const cairn_cid *root,
                                  const cairn_store *blocks, cairn_error *error);

/* ---- blobs.c ---- */

cairn_store cairn_blobs_store(cairn_repo *repo);

/* Reads a block that the file itself has into `repo->chunk`, and checks it. */
cairn_status cairn_blobs_read(cairn_repo *repo, const cairn_cid *cid, cairn_error *error);

/* ---- cut.c ---- */

cairn_status cairn_cut_file(void *context, const cairn_change *base, cairn_error *error);

/* ---- repo.c ---- */

cairn_status cairn_repo_check_usable(const cairn_repo *repo, cairn_error *error);

/* A history of these tips, with no live world unless `is_live`. */
cairn_status cairn_repo_new_history(cairn_repo *repo, const cairn_cid *base, const cairn_tips *tips,
                                    bool is_live, cairn_history **history, cairn_error *error);

#endif
