/* Opening a repository, and keeping its history in step with the file. */
#include "store/repo.h"

#include "base/descriptor.h"
#include "store/platform.h"

#include <errno.h>

#define DEFAULT_BRANCH "main"
#define DEFAULT_WAIT_MS 60000

/* ---- The history. Its callbacks share one context, and the key and the caller need two. ---- */

static cairn_status sign(void *context, const cairn_change *change, cairn_buffer *signature,
                         cairn_error *error) {
    const cairn_repo *repo = context;
    return cairn_change_sign((void *)repo->desc.key, change, signature, error);
}

static cairn_status countersign(void *context, const cairn_change *change, cairn_buffer *signature,
                                cairn_error *error) {
    const cairn_repo *repo = context;
    return cairn_change_countersign((void *)repo->desc.key, change, signature, error);
}

static cairn_status admit(void *context, const cairn_change *change, const cairn_cid *before,
                          const cairn_store *blocks, cairn_error *error) {
    const cairn_repo *repo = context;
    return repo->desc.admit(repo->desc.context, change, before, blocks, error);
}

static bool rejects(void *context, const char *validator, cairn_bytes value) {
    const cairn_repo *repo = context;
    return repo->desc.rejects(repo->desc.context, validator, value);
}

cairn_status cairn_repo_new_history(cairn_repo *repo, const cairn_cid *base, const cairn_tips *tips,
                                    bool is_live, cairn_history **history, cairn_error *error) {
    const cairn_repo_desc *desc = &repo->desc;
    return cairn_history_new(
        &CAIRN_DESC(
            cairn_history_desc, .allocator = desc->allocator,
            .actor = desc->key ? cairn_key_actor(desc->key) : (cairn_actor){{0}},
            .host = is_live ? desc->host : NULL, .selection = desc->selection, .is_guarded = true,
            .storage = &repo->storage, .base = *base, .heads = cairn_list_heads(&tips->heads),
            .tentative = cairn_list_heads(&tips->tentative), .blobs = &repo->blobs, .sign = sign,
            .verify = cairn_change_verify_signatures, .admit = desc->admit ? admit : NULL,
            .countersign = countersign, .is_countersigned = cairn_change_is_countersigned,
            .rejects = desc->rejects ? rejects : NULL, .validators = desc->validators,
            .validator_count = desc->validator_count, .context = repo),
        history, error);
}

/* Makes the history anew, and gives `tips` the old ones to free. */
static cairn_status start_over(cairn_repo *repo, const cairn_cid *base, cairn_tips *tips,
                               cairn_error *error) {
    cairn_history *history = NULL;
    CAIRN_TRY(cairn_repo_new_history(repo, base, tips, true, &history, error));
    cairn_history_free(repo->history);
    repo->history = history;
    repo->info.base = *base;
    cairn_tips before = repo->known;
    repo->known = *tips;
    *tips = before;
    return CAIRN_OK;
}

static cairn_status catch_up(cairn_repo *repo, cairn_tips *tips, bool *changed,
                             cairn_error *error) {
    cairn_cid base;
    CAIRN_TRY(cairn_database_begin_reading(repo->database, error));
    cairn_status status = cairn_repo_read_base(repo, &base, error);
    status = status == CAIRN_OK ? cairn_branch_read(repo, repo->info.branch, tips, error) : status;
    CAIRN_TRY(cairn_database_finish(repo->database, status, error));

    *changed = !cairn_tips_include(&repo->known, tips);
    if (!repo->history || !cairn_cid_equal(&base, &repo->info.base)) {
        /* A new history would not know which of a live world's edits have been committed. */
        bool is_followed = repo->desc.host && repo->info.base.codec;
        CAIRN_TRY(is_followed ? cairn_repo_check_base(repo, error) : CAIRN_OK);
        return start_over(repo, &base, tips, error);
    }
    if (!*changed) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_list_add(repo, &tips->heads, cairn_list_heads(&tips->tentative), error));
    cairn_heads all = cairn_list_heads(&tips->heads);
    repo->is_refreshing = true;
    status = cairn_history_join(repo->history, &all, error);
    repo->is_refreshing = false;
    return status;
}

cairn_status cairn_repo_check_usable(const cairn_repo *repo, cairn_error *error) {
    return repo->is_ahead_of_file
               ? CAIRN_FAIL(error, CAIRN_ERROR_STATE,
                            "a transaction failed to reach the disk; open the repository again")
               : CAIRN_OK;
}

cairn_status cairn_repo_refresh(cairn_repo *repo, bool *changed, cairn_error *error) {
    CAIRN_TRY(cairn_repo_check_usable(repo, error));
    cairn_lookback_forget(&repo->lookback);
    bool unwanted = false;
    cairn_tips tips = {0};
    cairn_status status = catch_up(repo, &tips, changed ? changed : &unwanted, error);
    cairn_tips_free(repo, &tips);
    return status;
}

cairn_status cairn_repo_begin(cairn_repo *repo, cairn_error *error) {
    if (repo->has_begun) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "a transaction has begun already");
    }
    CAIRN_TRY(cairn_database_begin(repo->database, error));
    cairn_status status = cairn_repo_refresh(repo, NULL, error);
    repo->has_begun = status == CAIRN_OK;
    return repo->has_begun ? CAIRN_OK : cairn_database_finish(repo->database, status, error);
}

cairn_status cairn_repo_end(cairn_repo *repo, cairn_error *error) {
    if (!repo->has_begun) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "no transaction has begun");
    }
    cairn_status status = cairn_database_finish(repo->database, CAIRN_OK, error);
    repo->has_begun = false;
    repo->is_ahead_of_file = status != CAIRN_OK;
    return status;
}

cairn_history *cairn_repo_history(cairn_repo *repo) {
    return repo->history;
}

const cairn_repo_info *cairn_repo_describe(const cairn_repo *repo) {
    return &repo->info;
}

/* ---- Opening ---- */

/* `identity` is the file's, and gains the nonce. */
static cairn_status read_info(cairn_repo *repo, cairn_buffer *identity, cairn_error *error) {
    cairn_sql query =
        cairn_sql_start(repo->database, "SELECT nonce, branch FROM repository", error);
    bool is_found = cairn_sql_next(&query);
    if (is_found) {
        cairn_bytes nonce = cairn_sql_bytes(&query, 0);
        cairn_buffer_append(identity, nonce.data, nonce.size);
        const char *branch = repo->desc.branch ? repo->desc.branch : cairn_sql_text(&query, 1);
        repo->info.branch = cairn_duplicate(repo->allocator, cairn_text(branch));
    }
    CAIRN_TRY(cairn_sql_end(&query));
    if (!is_found) {
        return CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED,
                          "the repository is damaged: its table 'repository' is empty");
    }
    CAIRN_TRY(repo->info.branch ? cairn_buffer_status(identity, error) : CAIRN_FAIL_MEMORY(error));
    cairn_cid hash = cairn_cid_of(CAIRN_CODEC_RAW, cairn_buffer_bytes(identity));
    memcpy(&repo->info.replica, hash.digest, sizeof repo->info.replica);
    return CAIRN_OK;
}

static cairn_status open_file(cairn_repo *repo, cairn_buffer *identity, cairn_error *error) {
    const cairn_repo_desc *desc = &repo->desc;
    const char *path = repo->info.path;
    int failure = cairn_file_identify(path, identity);
    if (failure) {
        return cairn_file_fail(failure, "cannot open the repository", path, error);
    }
    CAIRN_TRY(cairn_database_open(repo->allocator, path,
                                  desc->wait_ms ? desc->wait_ms : DEFAULT_WAIT_MS, &repo->database,
                                  error));
    CAIRN_TRY(desc->create
                  ? cairn_schema_create(repo, desc->branch ? desc->branch : DEFAULT_BRANCH, error)
                  : cairn_schema_check(repo, error));
    CAIRN_TRY(read_info(repo, identity, error));
    return cairn_repo_refresh(repo, NULL, error);
}

static cairn_status open_or_create(cairn_repo *repo, cairn_error *error) {
    const char *path = repo->info.path;
    bool creates = repo->desc.create;
    CAIRN_TRY(creates && repo->desc.branch ? cairn_branch_check_name(repo->desc.branch, error)
                                           : CAIRN_OK);
    int failure = creates ? cairn_file_create(path) : EEXIST;
    /* SQLite takes a file of one byte for an empty one. */
    if (creates && failure && (failure != EEXIST || cairn_file_size(path) == 1)) {
        return cairn_file_fail(failure, "cannot make the repository", path, error);
    }
    cairn_buffer identity = {.allocator = *repo->allocator};
    cairn_status status = open_file(repo, &identity, error);
    cairn_buffer_free(&identity);
    if (!failure && (status == CAIRN_ERROR_IO || status == CAIRN_ERROR_MEMORY)) {
        cairn_file_remove(path);
    }
    if (creates && (status == CAIRN_ERROR_EXISTS || status == CAIRN_ERROR_FORMAT)) {
        return cairn_file_fail(EEXIST, "cannot make the repository", path, error);
    }
    return status;
}

cairn_status cairn_repo_open(const char *path, const cairn_repo_desc *desc, cairn_repo **repo,
                             cairn_error *error) {
    *repo = NULL;
    cairn_repo_desc wanted;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &wanted, error));
    cairn_repo *made = cairn_allocate_zeroed(&wanted.allocator, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    made->desc = wanted;
    made->allocator = &made->desc.allocator;
    made->storage = cairn_repo_storage(made);
    made->blobs = cairn_blobs_store(made);
    made->chunk.allocator = made->change.allocator = wanted.allocator;
    made->lookback.bytes.allocator = wanted.allocator;
    made->info.path = cairn_duplicate(made->allocator, cairn_text(path));
    cairn_status status = made->info.path ? open_or_create(made, error) : CAIRN_FAIL_MEMORY(error);
    if (status == CAIRN_OK) {
        *repo = made;
    } else {
        cairn_error_in_file(error, path, 0, 0);
        cairn_repo_free(made);
    }
    return status;
}

void cairn_repo_free(cairn_repo *repo) {
    if (!repo) {
        return;
    }
    cairn_allocator allocator = repo->desc.allocator;
    cairn_history_free(repo->history);
    cairn_database_free(repo->database);
    cairn_tips_free(repo, &repo->known);
    cairn_lookback_free(&repo->lookback);
    cairn_buffer_free(&repo->chunk);
    cairn_buffer_free(&repo->change);
    cairn_deallocate(&allocator, repo->parents.items);
    cairn_deallocate(&allocator, repo->resolved.items);
    cairn_deallocate(&allocator, (void *)repo->info.path);
    cairn_deallocate(&allocator, (void *)repo->info.branch);
    cairn_deallocate(&allocator, repo);
}
