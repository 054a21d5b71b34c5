/* Reads in advance for a history that walks back through the file.
 *
 * Each query locks and unlocks the file, which costs several times what reading a row does, and a
 * lock that lasted the whole walk would keep writers out. Parents are stored before their children,
 * so the rows before a change are most likely the next to be asked for. */
#include "store/repo.h"

enum {
    MOST_ROWS = 256,
    MOST_BYTES = 256 << 10,
    QUESTIONS_WORTH_A_LIST = 8
};

/* In `bytes`, its signature and then its block. */
typedef struct cairn_lookback_row {
    cairn_cid id;
    size_t start;
    size_t signature_size;
    size_t block_size;
} row;

void cairn_lookback_forget(cairn_lookback *self) {
    self->rows.count = self->used = self->questions = 0;
    self->has_checkpoints = false;
    cairn_cid_set_free(&self->bytes.allocator, &self->checkpoints);
    self->checkpoints = (cairn_cid_set){0};
}

void cairn_lookback_free(cairn_lookback *self) {
    cairn_lookback_forget(self);
    cairn_deallocate(&self->bytes.allocator, self->rows.items);
    cairn_buffer_free(&self->bytes);
}

static size_t append_column(cairn_buffer *bytes, cairn_sql *query, int column) {
    cairn_bytes value = cairn_sql_bytes(query, column);
    cairn_buffer_append(bytes, value.data, value.size);
    return value.size;
}

/* Replaces the rows with a change's own and some before it: twice as many as were last of use. */
static cairn_status read_rows(cairn_repo *repo, const cairn_cid *id, cairn_error *error) {
    cairn_lookback *self = &repo->lookback;
    size_t most = self->used ? cairn_smaller(2 * self->used, MOST_ROWS) : 1;
    self->rows.count = self->used = self->bytes.size = 0;
    self->bytes.failed = false;
    if (!CAIRN_RESERVE(repo->allocator, &self->rows, most)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    cairn_sql query = cairn_sql_start(repo->database,
                                      "SELECT id, signature, block FROM changes"
                                      " WHERE rowid <= (SELECT rowid FROM changes WHERE id = ?)"
                                      " ORDER BY rowid DESC",
                                      error);
    cairn_sql_give_cid(&query, id);
    while (self->rows.count < most && self->bytes.size < MOST_BYTES && cairn_sql_next(&query)) {
        cairn_bytes key = cairn_sql_bytes(&query, 0);
        row *added = &self->rows.items[self->rows.count++];
        added->id = cairn_cid_is_supported(key) ? cairn_cid_at(key.data) : (cairn_cid){0};
        added->start = self->bytes.size;
        added->signature_size = append_column(&self->bytes, &query, 1);
        added->block_size = append_column(&self->bytes, &query, 2);
    }
    cairn_status status = cairn_sql_end(&query);
    status = status == CAIRN_OK ? cairn_buffer_status(&self->bytes, error) : status;
    self->rows.count = status == CAIRN_OK ? self->rows.count : 0;
    return status;
}

static bool take_row(cairn_lookback *self, const cairn_cid *id, cairn_bytes *block,
                     cairn_bytes *signature) {
    for (size_t i = 0; i < self->rows.count; i++) {
        row *found = &self->rows.items[i];
        if (cairn_cid_equal(&found->id, id)) {
            *signature = cairn_bytes_at(self->bytes.data + found->start, found->signature_size);
            *block = cairn_bytes_at(signature->data + signature->size, found->block_size);
            *found = self->rows.items[--self->rows.count];
            self->used++;
            return true;
        }
    }
    return false;
}

cairn_status cairn_lookback_get(cairn_repo *repo, const cairn_cid *id, cairn_bytes *block,
                                cairn_bytes *signature, cairn_error *error) {
    if (take_row(&repo->lookback, id, block, signature)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(read_rows(repo, id, error));
    return take_row(&repo->lookback, id, block, signature) ? CAIRN_OK : CAIRN_ERROR_NOT_FOUND;
}

/* After a failure each root is asked for on its own, and that reports it if it matters. */
static bool list_checkpoints(cairn_repo *repo, cairn_cid_set *roots) {
    cairn_sql query = cairn_sql_start(repo->database, "SELECT root FROM checkpoints", NULL);
    bool has_room = true;
    while (has_room && cairn_sql_next(&query)) {
        cairn_cid root = cairn_sql_cid(&query, 0);
        has_room =
            cairn_cid_set_has(roots, &root) || cairn_cid_set_add(repo->allocator, roots, &root);
    }
    return cairn_sql_end(&query) == CAIRN_OK && has_room;
}

bool cairn_lookback_rules_out(cairn_repo *repo, const cairn_cid *root) {
    cairn_lookback *self = &repo->lookback;
    if (++self->questions == QUESTIONS_WORTH_A_LIST) {
        self->has_checkpoints = list_checkpoints(repo, &self->checkpoints);
    }
    return self->has_checkpoints && !cairn_cid_set_has(&self->checkpoints, root);
}
