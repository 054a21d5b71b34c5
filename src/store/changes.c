/* The file as a history's storage. */
#include "history/change/block.h"
#include "store/repo.h"

/* ---- Reading ---- */

static cairn_status refuse_unknown(const cairn_cid *id, cairn_error *error) {
    char spelled[CAIRN_CID_TEXT_SIZE];
    return CAIRN_FAIL(error, CAIRN_ERROR_NOT_FOUND, "the repository has no change %s",
                      cairn_cid_format(id, spelled));
}

static cairn_status get_change(void *repo, const cairn_cid *id, cairn_bytes *block,
                               cairn_bytes *signature, cairn_error *error) {
    return cairn_lookback_get(repo, id, block, signature, error);
}

static cairn_status read_change(cairn_repo *repo, const cairn_cid *id, cairn_bytes *block,
                                cairn_bytes *signature, cairn_error *error) {
    cairn_buffer *room = &repo->change;
    cairn_sql query =
        cairn_sql_start(repo->database, "SELECT signature, block FROM changes WHERE id = ?", error);
    cairn_sql_give_cid(&query, id);
    bool is_found = cairn_sql_next(&query);
    size_t split = 0;
    room->size = 0;
    room->failed = false;
    for (int column = 0; is_found && column < 2; column++) {
        cairn_bytes bytes = cairn_sql_bytes(&query, column);
        split = room->size;
        cairn_buffer_append(room, bytes.data, bytes.size);
    }
    CAIRN_TRY(cairn_sql_end(&query));
    CAIRN_TRY(is_found ? cairn_buffer_status(room, error) : refuse_unknown(id, error));
    *signature = cairn_bytes_at(room->data, split);
    *block = cairn_bytes_at(room->data + split, room->size - split);
    return CAIRN_OK;
}

static cairn_status find_change(cairn_repo *repo, const cairn_cid *id, cairn_error *error) {
    cairn_sql query = cairn_sql_start(repo->database, "SELECT 1 FROM changes WHERE id = ?", error);
    cairn_sql_give_cid(&query, id);
    bool is_found = cairn_sql_next(&query);
    CAIRN_TRY(cairn_sql_end(&query));
    return is_found ? CAIRN_OK : refuse_unknown(id, error);
}

static cairn_cid cid_of(const cairn_digest *digest) {
    cairn_cid cid = {CAIRN_CODEC_DAG_CBOR, {0}};
    memcpy(cid.digest, digest, sizeof cid.digest);
    return cid;
}

static cairn_status decode(cairn_repo *repo, cairn_change *change, cairn_error *error) {
    cairn_change_block fields;
    CAIRN_TRY(cairn_change_block_read(change->block, NULL, &fields, error));
    if (!CAIRN_RESERVE(repo->allocator, &repo->parents, fields.parents.count)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    CAIRN_TRY(cairn_change_block_read(change->block, repo->parents.items, &fields, error));
    change->first = fields.first ? cid_of(fields.first) : change->id;
    change->parents = (cairn_heads){repo->parents.items, fields.parents.count};
    change->actor = fields.actor;
    change->clock = fields.clock;
    change->message = fields.message;
    change->root = cid_of(fields.root);
    return CAIRN_OK;
}

cairn_status cairn_repo_get_change(cairn_repo *repo, const cairn_cid *id, cairn_change *change,
                                   cairn_error *error) {
    if (!change) {
        return find_change(repo, id, error);
    }
    *change = (cairn_change){.id = *id}; /* The id may lie in the change before. */
    CAIRN_TRY(read_change(repo, &change->id, &change->block, &change->signature, error));
    cairn_cid actual = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, change->block);
    if (!cairn_cid_equal(&actual, &change->id)) {
        char spelled[CAIRN_CID_TEXT_SIZE];
        return CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED,
                          "change %s is damaged: it does not match its id",
                          cairn_cid_format(&change->id, spelled));
    }
    return decode(repo, change, error);
}

cairn_status cairn_repo_get_selection(cairn_repo *repo, cairn_buffer *roots, cairn_id *tag,
                                      cairn_error *error) {
    cairn_cid id = cairn_history_first(repo->history);
    *tag = (cairn_id){{0}};
    if (!id.codec) {
        return CAIRN_OK;
    }
    cairn_change first;
    cairn_change_block fields;
    CAIRN_TRY(cairn_repo_get_change(repo, &id, &first, error));
    CAIRN_TRY(cairn_change_block_read(first.block, NULL, &fields, error));
    *tag = fields.tag ? *fields.tag : *tag;
    cairn_cursor in = cairn_cursor_over(fields.roots, error);
    for (size_t left = fields.roots.size ? cairn_cbor_read_list(&in) : 0; left; left--) {
        cairn_bytes path = cairn_cbor_read_text(&in);
        cairn_buffer_append(roots, path.data, path.size);
        cairn_buffer_append_byte(roots, 0);
    }
    CAIRN_TRY(in.status);
    return cairn_buffer_status(roots, error);
}

cairn_status cairn_repo_read_base(cairn_repo *repo, cairn_cid *base, cairn_error *error) {
    cairn_sql query = cairn_sql_start(repo->database,
                                      "SELECT base FROM repository WHERE base IS NOT NULL", error);
    *base = cairn_sql_next(&query) ? cairn_sql_cid(&query, 0) : (cairn_cid){0};
    return cairn_sql_end(&query);
}

/* ---- Writing ---- */

cairn_status cairn_repo_write_base(cairn_repo *repo, const cairn_cid *base, cairn_error *error) {
    cairn_sql query = cairn_sql_start(repo->database, "UPDATE repository SET base = ?", error);
    cairn_sql_give_cid(&query, base);
    return cairn_sql_end(&query);
}

cairn_status cairn_repo_check_base(cairn_repo *repo, cairn_error *error) {
    cairn_cid base;
    CAIRN_TRY(cairn_repo_read_base(repo, &base, error));
    if (cairn_cid_equal(&base, &repo->info.base)) {
        return CAIRN_OK;
    }
    return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "another process has %s; open the repository again",
                      repo->info.base.codec ? "cut the history" : "made the first change");
}

typedef struct delivery {
    const cairn_change *changes;
    size_t count;
    cairn_tips tips;   /* The history's. */
    cairn_tips stored; /* The branch's. */
} delivery;

/* Of two signatures of a change, the longer has more countersignatures. */
static cairn_status write_change(cairn_repo *repo, const cairn_change *change, cairn_error *error) {
    cairn_sql query = cairn_sql_start(repo->database,
                                      "INSERT INTO changes VALUES (?, ?, ?) ON CONFLICT (id) DO"
                                      " UPDATE SET signature = excluded.signature"
                                      " WHERE length(signature) < length(excluded.signature)",
                                      error);
    cairn_sql_give_cid(&query, &change->id);
    cairn_sql_give_bytes(&query, change->signature);
    cairn_sql_give_bytes(&query, change->block);
    return cairn_sql_end(&query);
}

static cairn_status write_delivery(cairn_repo *repo, delivery *given, cairn_error *error) {
    CAIRN_TRY(cairn_repo_check_base(repo, error));
    for (size_t i = 0; i < given->count; i++) {
        CAIRN_TRY(write_change(repo, &given->changes[i], error));
    }
    if (given->count && !repo->info.base.codec) {
        CAIRN_TRY(cairn_repo_write_base(repo, &given->changes[given->count - 1].id, error));
    }
    cairn_tips *tips = &given->stored;
    CAIRN_TRY(cairn_branch_read(repo, repo->info.branch, tips, error));
    if (cairn_tips_include(&repo->known, tips)) {
        tips = &given->tips;
    } else {
        /* Another process has added to the branch, which so comes to have both. */
        CAIRN_TRY(cairn_tips_add(repo, tips, cairn_list_heads(&given->tips.heads),
                                 cairn_list_heads(&given->tips.tentative), error));
        CAIRN_TRY(cairn_tips_reduce(repo, tips, error));
    }
    return cairn_branch_write(repo, repo->info.branch, cairn_list_heads(&tips->heads),
                              cairn_list_heads(&tips->tentative), error);
}

static cairn_status deliver(cairn_repo *repo, delivery *given, cairn_error *error) {
    if (repo->is_refreshing && !given->count) {
        return CAIRN_OK; /* The tips came from the file, so a reader need not write. */
    }
    CAIRN_TRY(cairn_database_begin(repo->database, error));
    return cairn_database_finish(repo->database, write_delivery(repo, given, error), error);
}

static cairn_status put_changes(void *context, const cairn_change *changes, size_t count,
                                cairn_heads heads, cairn_heads tentative, cairn_error *error) {
    cairn_repo *repo = context;
    delivery given = {.changes = changes, .count = count};
    CAIRN_TRY(cairn_repo_check_usable(repo, error));
    cairn_lookback_forget(&repo->lookback);
    cairn_status status = cairn_tips_add(repo, &given.tips, heads, tentative, error);
    status = status == CAIRN_OK ? deliver(repo, &given, error) : status;
    if (status == CAIRN_OK) {
        cairn_tips before = repo->known;
        repo->known = given.tips;
        given.tips = before;
        if (count && !repo->info.base.codec) {
            repo->info.base = changes[count - 1].id;
        }
    }
    cairn_tips_free(repo, &given.tips);
    cairn_tips_free(repo, &given.stored);
    return status;
}

cairn_history_storage cairn_repo_storage(cairn_repo *repo) {
    return CAIRN_DESC(cairn_history_storage, .context = repo, .get_change = get_change,
                      .put_changes = put_changes, .get_checkpoint = cairn_checkpoint_get,
                      .put_checkpoint = cairn_checkpoint_put, .cut = cairn_cut_file);
}
