/* The remote that is a repository's file. */
#include "net/file_remote.h"

#include "base/descriptor.h"
#include "ipld/store.h"
#include "net/pack.h"

#include <string.h>

enum {
    OPEN_BRANCHES = 8
};

typedef struct file_remote {
    cairn_remote remote;
    cairn_repo_desc desc;
    cairn_repo *repos[OPEN_BRANCHES]; /* The first stays. The others take turns to make room. */
    size_t opened;
    size_t max_change_size;
} file_remote;

static cairn_repo *home_of(cairn_remote *remote) {
    return ((file_remote *)remote)->repos[0];
}

cairn_status cairn_file_remote_branch(cairn_remote *remote, const char *branch, cairn_repo **repo,
                                      cairn_error *error) {
    file_remote *file = (file_remote *)remote;
    for (size_t i = 0; i < OPEN_BRANCHES; i++) {
        *repo = file->repos[i];
        if (*repo && (!branch || strcmp(cairn_repo_describe(*repo)->branch, branch) == 0)) {
            return cairn_repo_refresh(*repo, NULL, error);
        }
    }
    cairn_repo_desc desc = file->desc;
    desc.branch = branch;
    cairn_status status = cairn_repo_open(remote->address, &desc, repo, error);
    if (status == CAIRN_ERROR_NOT_FOUND) {
        /* Without the hint, which would name another branch to any client. */
        return CAIRN_FAIL(error, status, "there is no branch '%s'", branch);
    }
    CAIRN_TRY(status);
    cairn_repo **place = &file->repos[1 + file->opened++ % (OPEN_BRANCHES - 1)];
    cairn_repo_free(*place);
    *place = *repo;
    return CAIRN_OK;
}

void cairn_file_remote_limit(cairn_remote *remote, size_t max_change_size) {
    ((file_remote *)remote)->max_change_size = max_change_size;
}

/* Gives the session's branch, or if there is no such branch the first handle and false. */
static cairn_status open_session(cairn_remote *remote, const cairn_session *session,
                                 cairn_repo **repo, bool *has_branch, cairn_error *error) {
    cairn_status status = cairn_file_remote_branch(remote, session->branch, repo, error);
    *has_branch = status == CAIRN_OK;
    if (status == CAIRN_ERROR_NOT_FOUND) {
        status = cairn_file_remote_branch(remote, NULL, repo, error);
    }
    CAIRN_TRY(status);
    cairn_cid first = cairn_history_first(cairn_repo_history(*repo));
    return cairn_check_related(&session->first, &first, error);
}

/* A change that is tentative here is not known, so that its countersignature is sent. */
static cairn_status find_known(const cairn_allocator *allocator, cairn_history *history,
                               cairn_heads have, cairn_pack *scratch, cairn_cid_set *known,
                               cairn_error *error) {
    CAIRN_TRY(cairn_pack_tentative(scratch, history, error));
    for (const cairn_cid *id = have.ids; id && id < have.ids + have.count; id++) {
        if (!cairn_cid_set_has(&scratch->changes, id) &&
            cairn_history_find(history, id, NULL, NULL, NULL) == CAIRN_OK) {
            CAIRN_TRY(cairn_ids_add_one(allocator, known, id, error));
        }
    }
    return CAIRN_OK;
}

static cairn_status answer(cairn_remote *remote, const cairn_session *session,
                           const cairn_fetch *fetch, cairn_pack *pack, cairn_fetched *fetched,
                           cairn_error *error) {
    const cairn_allocator *allocator = &remote->desc.allocator;
    cairn_repo *repo;
    bool has_branch;
    CAIRN_TRY(open_session(remote, session, &repo, &has_branch, error));
    cairn_history *history = cairn_repo_history(repo);
    fetched->first = cairn_history_first(history);
    CAIRN_TRY(find_known(allocator, history, fetch->have, pack, &fetched->known, error));
    if (!has_branch) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_ids_add(allocator, &fetched->heads, cairn_history_heads(history), error));
    if (fetch->wants_no_pack) {
        return CAIRN_OK;
    }
    CAIRN_TRY(
        cairn_pack_make(pack, history, fetch->have, fetch->is_shallow, CAIRN_PACK_SIZE, error));
    fetched->pack = pack->bytes;
    pack->bytes = (cairn_buffer){.allocator = *allocator};
    fetched->left = pack->left;
    fetched->has_more = pack->left > 0;
    return cairn_ids_add(allocator, &fetched->reached, cairn_ids_of(&pack->reached), error);
}

static cairn_status fetch_pack(cairn_remote *remote, const cairn_session *session,
                               const cairn_fetch *fetch, cairn_fetched *fetched,
                               cairn_error *error) {
    cairn_pack pack = {.bytes.allocator = remote->desc.allocator};
    cairn_status status = answer(remote, session, fetch, &pack, fetched, error);
    cairn_pack_free(&pack);
    return status;
}

static cairn_status deliver(cairn_remote *remote, const cairn_session *session,
                            const cairn_delivery *delivery, cairn_error *error) {
    cairn_repo *repo;
    bool has_branch;
    CAIRN_TRY(open_session(remote, session, &repo, &has_branch, error));
    if (!has_branch) {
        cairn_cid base = cairn_repo_describe(repo)->base;
        CAIRN_TRY(cairn_repo_add_branch(repo, session->branch, &(cairn_heads){&base, 1}, error));
        CAIRN_TRY(cairn_file_remote_branch(remote, session->branch, &repo, error));
    }
    cairn_history_import_desc desc = CAIRN_DESC(
        cairn_history_import_desc, .max_change_size = ((file_remote *)remote)->max_change_size,
        .on_refused = delivery->on_refused, .context = delivery->context);
    CAIRN_TRY(cairn_pack_import(cairn_repo_history(repo), delivery->pack, &desc, error));
    return cairn_join_known(&remote->desc.allocator, cairn_repo_history(repo), delivery->heads,
                            error);
}

static cairn_status lacks_blocks(cairn_remote *remote, const cairn_cid *cids, size_t count,
                                 bool *lacks, cairn_error *error) {
    for (size_t i = 0; i < count; i++) {
        cairn_bytes bytes;
        cairn_status status =
            cairn_store_get(cairn_repo_blobs(home_of(remote)), &cids[i], &bytes, error);
        lacks[i] = status == CAIRN_ERROR_NOT_FOUND;
        CAIRN_TRY(lacks[i] ? CAIRN_OK : status);
    }
    return CAIRN_OK;
}

static cairn_status get_blocks(cairn_remote *remote, const cairn_cid *cids, size_t count,
                               const cairn_store *target, cairn_error *error) {
    for (size_t i = 0; i < count; i++) {
        cairn_block block = {.cid = cids[i]};
        cairn_status status =
            cairn_store_get(cairn_repo_blobs(home_of(remote)), &cids[i], &block.bytes, error);
        if (status != CAIRN_ERROR_NOT_FOUND) {
            CAIRN_TRY(status);
            CAIRN_TRY(cairn_store_put(target, &block, 1, error));
        }
    }
    return CAIRN_OK;
}

static cairn_status put_blocks(cairn_remote *remote, const cairn_block *blocks, size_t count,
                               cairn_error *error) {
    return cairn_store_put(cairn_repo_blobs(home_of(remote)), blocks, count, error);
}

static void close_file(cairn_remote *remote) {
    for (size_t i = 0; i < OPEN_BRANCHES; i++) {
        cairn_repo_free(((file_remote *)remote)->repos[i]);
    }
}

static cairn_status open_file(cairn_remote *remote, cairn_error *error) {
    static const cairn_remote_calls calls = {fetch_pack, deliver,    lacks_blocks,
                                             get_blocks, put_blocks, close_file};
    file_remote *file = (file_remote *)remote;
    remote->calls = &calls;
    CAIRN_TRY(CAIRN_READ_DESC(remote->desc.repo, &file->desc, error));
    if (file->desc.host || file->desc.create) {
        return CAIRN_FAIL(
            error, CAIRN_ERROR_ARGUMENT,
            "the descriptor of a served or remote file cannot have `host` or `create`");
    }
    return cairn_repo_open(remote->address, &file->desc, &file->repos[0], error);
}

const cairn_remote_kind cairn_file_remote = {sizeof(file_remote), open_file};
