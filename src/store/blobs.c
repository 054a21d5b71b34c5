/* The blocks of blobs, as a cairn_store. */
#include "ipld/store.h"
#include "store/repo.h"

static cairn_status check_block(const cairn_cid *cid, cairn_bytes bytes, cairn_error *error) {
    cairn_cid actual = cairn_cid_of(cid->codec, bytes);
    if (!cairn_codec_is_supported(cid->codec) || !cairn_cid_equal(cid, &actual)) {
        cairn_error_set_damaged(error, cid);
        return CAIRN_ERROR_DAMAGED;
    }
    return CAIRN_OK;
}

static cairn_status lend(cairn_repo *repo, cairn_bytes bytes, cairn_error *error) {
    repo->chunk.size = 0;
    repo->chunk.failed = false;
    cairn_buffer_append(&repo->chunk, bytes.data, bytes.size);
    return cairn_buffer_status(&repo->chunk, error);
}

cairn_status cairn_blobs_read(cairn_repo *repo, const cairn_cid *cid, cairn_error *error) {
    cairn_sql query =
        cairn_sql_start(repo->database, "SELECT bytes FROM blocks WHERE id = ?", error);
    cairn_sql_give_cid(&query, cid);
    bool is_found = cairn_sql_next(&query);
    cairn_status status = is_found ? lend(repo, cairn_sql_bytes(&query, 0), error) : CAIRN_OK;
    CAIRN_TRY(cairn_sql_end(&query));
    CAIRN_TRY(status);
    if (!is_found) {
        char spelled[CAIRN_CID_TEXT_SIZE];
        return CAIRN_FAIL(error, CAIRN_ERROR_NOT_FOUND, "the repository lacks block %s of a blob",
                          cairn_cid_format(cid, spelled));
    }
    return check_block(cid, cairn_buffer_bytes(&repo->chunk), error);
}

/* A row that differs is damaged, and so is mended. */
static cairn_status write_blocks(cairn_repo *repo, const cairn_block *blocks, size_t count,
                                 cairn_error *error) {
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(check_block(&blocks[i].cid, blocks[i].bytes, error));
        cairn_sql query =
            cairn_sql_start(repo->database,
                            "INSERT INTO blocks VALUES (?, ?) ON CONFLICT (id) DO UPDATE"
                            " SET bytes = excluded.bytes WHERE bytes != excluded.bytes",
                            error);
        cairn_sql_give_cid(&query, &blocks[i].cid);
        cairn_sql_give_bytes(&query, blocks[i].bytes);
        CAIRN_TRY(cairn_sql_end(&query));
    }
    return CAIRN_OK;
}

static cairn_status put_blocks(void *context, const cairn_block *blocks, size_t count,
                               cairn_error *error) {
    cairn_repo *repo = context;
    if (!count) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_database_begin(repo->database, error));
    return cairn_database_finish(repo->database, write_blocks(repo, blocks, count, error), error);
}

static cairn_status fetch_block(cairn_repo *repo, const cairn_cid *cid, cairn_error *error) {
    cairn_store more;
    cairn_block block = {.cid = *cid};
    CAIRN_TRY(cairn_store_for_reading(repo->desc.more_blobs, &more, error));
    CAIRN_TRY(cairn_store_fetch(&more, cid, &block.bytes, error));
    /* A file that cannot keep it, being read-only or full, can still be read from. */
    (void)put_blocks(repo, &block, 1, NULL);
    return lend(repo, block.bytes, error);
}

static cairn_status get_block(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                              cairn_error *error) {
    cairn_repo *repo = context;
    cairn_status status = cairn_blobs_read(repo, cid, error);
    if (repo->desc.more_blobs &&
        (status == CAIRN_ERROR_NOT_FOUND || status == CAIRN_ERROR_DAMAGED)) {
        status = fetch_block(repo, cid, error);
    }
    *bytes = cairn_buffer_bytes(&repo->chunk);
    return status;
}

cairn_store cairn_blobs_store(cairn_repo *repo) {
    return CAIRN_DESC(cairn_store, .context = repo, .get = get_block, .put = put_blocks);
}

const cairn_store *cairn_repo_blobs(cairn_repo *repo) {
    return &repo->blobs;
}
