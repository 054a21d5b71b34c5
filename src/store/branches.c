/* Named heads. */
#include "base/suggest.h"
#include "base/utf8.h"
#include "store/repo.h"

cairn_status cairn_branch_check_name(const char *name, cairn_error *error) {
    cairn_bytes bytes = cairn_text(name);
    bool is_valid = bytes.size && bytes.size <= CAIRN_MAX_BRANCH_NAME_SIZE &&
                    cairn_utf8_is_valid(bytes) && name[0] != '-' && strcmp(name, "HEAD") != 0;
    for (size_t i = 0; is_valid && i < bytes.size; i++) {
        is_valid = bytes.data[i] > ' ' && !strchr("@~,\x7f", name[i]);
    }
    return is_valid
               ? CAIRN_OK
               : CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                            "a branch's name is 1 to %d bytes of UTF-8 with no space, control "
                            "character, comma, @ or ~; it is not HEAD, and does not start with -",
                            CAIRN_MAX_BRANCH_NAME_SIZE);
}

static cairn_status read_tips(cairn_repo *repo, cairn_sql *query, cairn_tips *tips,
                              cairn_error *error) {
    CAIRN_TRY(cairn_list_unpack(repo, cairn_sql_bytes(query, 0), &tips->heads, error));
    return cairn_list_unpack(repo, cairn_sql_bytes(query, 1), &tips->tentative, error);
}

static cairn_status refuse_unknown(cairn_repo *repo, const char *name, cairn_error *error) {
    char best[CAIRN_MAX_BRANCH_NAME_SIZE + 1] = {0};
    cairn_suggestion nearest = {.typed = cairn_text(name)};
    cairn_suggestion_offer(&nearest, "HEAD");
    cairn_sql query = cairn_sql_start(repo->database, "SELECT name FROM branches", error);
    while (cairn_sql_next(&query)) {
        const char *other = cairn_sql_text(&query, 0);
        cairn_suggestion_offer(&nearest, other);
        if (nearest.best == other) {
            nearest.best = strncpy(best, other, sizeof best - 1);
        }
    }
    CAIRN_TRY(cairn_sql_end(&query));
    cairn_error_set(error, CAIRN_ERROR_NOT_FOUND, "there is no branch '%s'", name);
    cairn_suggestion_add_to(&nearest, error);
    return CAIRN_ERROR_NOT_FOUND;
}

cairn_status cairn_branch_read(cairn_repo *repo, const char *name, cairn_tips *tips,
                               cairn_error *error) {
    cairn_sql query = cairn_sql_start(
        repo->database, "SELECT heads, tentative FROM branches WHERE name = ?", error);
    cairn_sql_give_text(&query, name);
    bool is_found = cairn_sql_next(&query);
    cairn_status status = is_found ? read_tips(repo, &query, tips, error) : CAIRN_OK;
    CAIRN_TRY(cairn_sql_end(&query));
    return is_found ? status : refuse_unknown(repo, name, error);
}

cairn_status cairn_branch_read_all(cairn_repo *repo, const char *except, cairn_tips *tips,
                                   cairn_error *error) {
    cairn_sql query = cairn_sql_start(
        repo->database, "SELECT heads, tentative FROM branches WHERE name != ?", error);
    cairn_sql_give_text(&query, except ? except : "");
    cairn_status status = CAIRN_OK;
    while (status == CAIRN_OK && cairn_sql_next(&query)) {
        status = read_tips(repo, &query, tips, error);
    }
    CAIRN_TRY(cairn_sql_end(&query));
    return status;
}

cairn_status cairn_branch_write(cairn_repo *repo, const char *name, cairn_heads heads,
                                cairn_heads tentative, cairn_error *error) {
    cairn_buffer packed = {.allocator = *repo->allocator};
    cairn_list_pack(heads, &packed);
    size_t split = packed.size;
    cairn_list_pack(tentative, &packed);
    cairn_status status = cairn_buffer_status(&packed, error);
    if (status == CAIRN_OK) {
        cairn_sql query = cairn_sql_start(
            repo->database, "INSERT OR REPLACE INTO branches VALUES (?, ?, ?)", error);
        cairn_sql_give_text(&query, name);
        cairn_sql_give_bytes(&query, cairn_bytes_at(packed.data, split));
        cairn_sql_give_bytes(&query, cairn_bytes_at(tentative.count ? packed.data + split : NULL,
                                                    packed.size - split));
        status = cairn_sql_end(&query);
    }
    cairn_buffer_free(&packed);
    return status;
}

cairn_status cairn_repo_branches(cairn_repo *repo, cairn_branch_visit_fn *visit, void *context,
                                 cairn_error *error) {
    cairn_sql query = cairn_sql_start(repo->database,
                                      "SELECT heads, tentative, name, name = branch"
                                      " FROM branches, repository ORDER BY name",
                                      error);
    cairn_tips tips = {0};
    cairn_status status = CAIRN_OK;
    for (bool goes_on = true; goes_on && cairn_sql_next(&query);) {
        tips.heads.count = tips.tentative.count = 0;
        status = read_tips(repo, &query, &tips, error);
        goes_on = status == CAIRN_OK &&
                  visit(context, &(cairn_branch){.name = cairn_sql_text(&query, 2),
                                                 .heads = cairn_list_heads(&tips.heads),
                                                 .tentative = cairn_list_heads(&tips.tentative),
                                                 .is_current = cairn_sql_integer(&query, 3) != 0});
    }
    cairn_tips_free(repo, &tips);
    CAIRN_TRY(cairn_sql_end(&query));
    return status;
}

/* ---- Changing them ---- */

/* A branch starts where some branch has been, so that no tentative change slips into its heads. */
static cairn_status check_confirmed(cairn_repo *repo, cairn_heads version, cairn_error *error) {
    cairn_tips all = {0};
    cairn_status status = cairn_branch_read_all(repo, NULL, &all, error);
    cairn_tips merged = {0};
    if (status == CAIRN_OK && all.tentative.count) {
        status = cairn_tips_add(repo, &merged, cairn_list_heads(&all.heads), version, error);
        status = status == CAIRN_OK ? cairn_tips_reduce(repo, &merged, error) : status;
    }
    if (status == CAIRN_OK && merged.tentative.count) {
        status = CAIRN_FAIL(error, CAIRN_ERROR_STATE,
                            "a branch cannot start at a change that awaits a countersignature");
    }
    cairn_tips_free(repo, &all);
    cairn_tips_free(repo, &merged);
    return status;
}

static cairn_status add(cairn_repo *repo, const char *name, cairn_heads version, cairn_tips *tips,
                        cairn_error *error) {
    cairn_status status = cairn_branch_read(repo, name, tips, error);
    if (status != CAIRN_ERROR_NOT_FOUND) {
        CAIRN_TRY(status);
        return CAIRN_FAIL(error, CAIRN_ERROR_EXISTS, "there is a branch '%s' already", name);
    }
    if (!version.count) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "nothing has been committed yet");
    }
    cairn_cid base;
    CAIRN_TRY(cairn_repo_read_base(repo, &base, error));
    for (size_t i = 0; i < version.count; i++) {
        cairn_change change;
        CAIRN_TRY(cairn_repo_get_change(repo, &version.ids[i], &change, error));
        if (!change.parents.count && !cairn_cid_equal(&change.id, &base)) {
            return CAIRN_FAIL(error, CAIRN_ERROR_NOT_FOUND, "the first change has been cut off");
        }
    }
    CAIRN_TRY(check_confirmed(repo, version, error));
    CAIRN_TRY(cairn_list_add(repo, &tips->heads, version, error));
    CAIRN_TRY(cairn_version_reduce(repo, &tips->heads, error));
    return cairn_branch_write(repo, name, cairn_list_heads(&tips->heads), (cairn_heads){0}, error);
}

cairn_status cairn_repo_add_branch(cairn_repo *repo, const char *name, const cairn_heads *version,
                                   cairn_error *error) {
    CAIRN_TRY(cairn_branch_check_name(name, error));
    CAIRN_TRY(cairn_database_begin(repo->database, error));
    cairn_tips tips = {0};
    cairn_status status =
        add(repo, name, version ? *version : cairn_history_heads(repo->history), &tips, error);
    cairn_tips_free(repo, &tips);
    return cairn_database_finish(repo->database, status, error);
}

static cairn_status check_merged(cairn_repo *repo, const char *name, cairn_tips *tips,
                                 cairn_error *error) {
    cairn_tips others = {0};
    cairn_status status = cairn_branch_read_all(repo, name, &others, error);
    if (status == CAIRN_OK) {
        status = cairn_tips_add(repo, tips, cairn_list_heads(&others.heads),
                                cairn_list_heads(&others.tentative), error);
    }
    status = status == CAIRN_OK ? cairn_tips_reduce(repo, tips, error) : status;
    if (status == CAIRN_OK && !cairn_tips_include(&others, tips)) {
        status = CAIRN_FAIL(error, CAIRN_ERROR_STATE,
                            "branch '%s' has changes that no other branch has", name);
    }
    cairn_tips_free(repo, &others);
    return status;
}

static cairn_status delete_branch(cairn_repo *repo, const char *name, bool force, cairn_tips *tips,
                                  cairn_error *error) {
    CAIRN_TRY(cairn_branch_read(repo, name, tips, error));
    cairn_sql query =
        cairn_sql_start(repo->database, "SELECT 1 FROM repository WHERE branch = ?", error);
    cairn_sql_give_text(&query, name);
    bool is_current = cairn_sql_next(&query);
    CAIRN_TRY(cairn_sql_end(&query));
    if (is_current || strcmp(name, repo->info.branch) == 0) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "branch '%s' is the current one, so it cannot be deleted", name);
    }
    CAIRN_TRY(force ? CAIRN_OK : check_merged(repo, name, tips, error));
    query = cairn_sql_start(repo->database, "DELETE FROM branches WHERE name = ?", error);
    cairn_sql_give_text(&query, name);
    return cairn_sql_end(&query);
}

cairn_status cairn_repo_delete_branch(cairn_repo *repo, const char *name, bool force,
                                      cairn_error *error) {
    CAIRN_TRY(cairn_database_begin(repo->database, error));
    cairn_tips tips = {0};
    cairn_status status = delete_branch(repo, name, force, &tips, error);
    cairn_tips_free(repo, &tips);
    return cairn_database_finish(repo->database, status, error);
}

cairn_status cairn_repo_set_current(cairn_repo *repo, const char *name, cairn_error *error) {
    CAIRN_TRY(cairn_database_begin(repo->database, error));
    cairn_tips tips = {0};
    cairn_status status = cairn_branch_read(repo, name, &tips, error);
    cairn_tips_free(repo, &tips);
    if (status == CAIRN_OK) {
        cairn_sql query =
            cairn_sql_start(repo->database, "UPDATE repository SET branch = ?", error);
        cairn_sql_give_text(&query, name);
        status = cairn_sql_end(&query);
    }
    return cairn_database_finish(repo->database, status, error);
}
