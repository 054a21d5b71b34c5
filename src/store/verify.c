/* Checking all that a repository file holds. */
#include "base/descriptor.h"
#include "store/repo.h"

typedef struct inspection {
    cairn_repo *repo;
    cairn_repo_verify_desc desc;
    size_t count;
    cairn_error first;
    cairn_error finding;
} inspection;

/* Counts a failure as a finding, and returns CAIRN_OK if the inspection goes on. One that says
 * nothing of the file, such as a lack of memory, ends it. */
static cairn_status judge(inspection *self, cairn_status status) {
    if (status == CAIRN_OK || status == CAIRN_ERROR_MEMORY || status == CAIRN_ERROR_STATE) {
        return status;
    }
    cairn_error_in_file(&self->finding, self->repo->info.path, 0, 0);
    if (!self->count++) {
        self->first = self->finding;
    }
    if (!self->desc.on_finding) {
        return CAIRN_ERROR_DAMAGED;
    }
    self->desc.on_finding(self->desc.context, &self->finding);
    return CAIRN_OK;
}

static cairn_status check_structure(inspection *self) {
    cairn_sql query =
        cairn_sql_start(self->repo->database, "PRAGMA integrity_check(1)", &self->finding);
    const char *verdict = cairn_sql_next(&query) ? cairn_sql_text(&query, 0) : "ok";
    cairn_status status = CAIRN_OK;
    if (strcmp(verdict, "ok") != 0) {
        const char *last_line = strrchr(verdict, '\n');
        status = CAIRN_FAIL(&self->finding, CAIRN_ERROR_DAMAGED, "the repository is damaged: %s",
                            last_line ? last_line + 1 : verdict);
    }
    CAIRN_TRY(cairn_sql_end(&query));
    return status;
}

typedef cairn_status check_fn(cairn_repo *repo, const cairn_cid *id, cairn_error *error);

/* A query for each row, so that no writer waits for the whole inspection. */
static cairn_status check_rows(inspection *self, const char *next_row, check_fn *check) {
    for (int64_t row = INT64_MIN;;) {
        cairn_sql query = cairn_sql_start(self->repo->database, next_row, &self->finding);
        cairn_sql_give_integer(&query, row);
        int64_t next = cairn_sql_next(&query) ? cairn_sql_integer(&query, 0) : row;
        cairn_cid id = next > row ? cairn_sql_cid(&query, 1) : (cairn_cid){0};
        cairn_status status = cairn_sql_end(&query);
        if (next <= row) {
            return judge(self, status);
        }
        row = next;
        CAIRN_TRY(
            judge(self, status == CAIRN_OK ? check(self->repo, &id, &self->finding) : status));
    }
}

static cairn_status check_change(cairn_repo *repo, const cairn_cid *id, cairn_error *error) {
    cairn_change change;
    CAIRN_TRY(cairn_repo_get_change(repo, id, &change, error));
    cairn_status status = cairn_change_verify_signatures(NULL, &change, error);
    if (status != CAIRN_OK) {
        char spelled[CAIRN_CID_TEXT_SIZE];
        cairn_error_prefix(error, "change %s: ", cairn_cid_format(id, spelled));
    }
    return status;
}

static cairn_status check_checkpoint(cairn_repo *repo, const cairn_cid *root, cairn_error *error) {
    return cairn_checkpoint_get(repo, root, NULL, error);
}

/* One history with the tips of every branch replays each change once. */
static cairn_status replay(cairn_repo *repo, cairn_error *error) {
    cairn_cid base;
    cairn_tips tips = {0};
    cairn_history *history = NULL;
    cairn_status status = cairn_repo_read_base(repo, &base, error);
    if (status != CAIRN_OK || !base.codec) {
        return status;
    }
    status = cairn_branch_read_all(repo, NULL, &tips, error);
    status = status == CAIRN_OK ? cairn_tips_reduce(repo, &tips, error) : status;
    if (status == CAIRN_OK) {
        status = cairn_repo_new_history(repo, &base, &tips, false, &history, error);
    }
    status = status == CAIRN_OK ? cairn_history_verify(history, error) : status;
    cairn_history_free(history);
    cairn_tips_free(repo, &tips);
    return status;
}

static cairn_status inspect(inspection *self) {
    CAIRN_TRY(judge(self, check_structure(self)));
    CAIRN_TRY(check_rows(self, "SELECT rowid, id FROM changes WHERE rowid > ? ORDER BY 1 LIMIT 1",
                         check_change));
    CAIRN_TRY(check_rows(self,
                         "SELECT rowid, root FROM checkpoints WHERE rowid > ? ORDER BY 1 LIMIT 1",
                         check_checkpoint));
    /* A replay would only stop at a fault that has been told. */
    CAIRN_TRY(self->count ? CAIRN_OK : judge(self, replay(self->repo, &self->finding)));
    return check_rows(self, "SELECT rowid, id FROM blocks WHERE rowid > ? ORDER BY 1 LIMIT 1",
                      cairn_blobs_read);
}

cairn_status cairn_repo_verify(cairn_repo *repo, const cairn_repo_verify_desc *desc,
                               cairn_error *error) {
    inspection self = {.repo = repo};
    CAIRN_TRY(CAIRN_READ_DESC(desc, &self.desc, error));
    cairn_lookback_forget(&repo->lookback);
    cairn_status status = inspect(&self);
    if (self.count && (status == CAIRN_OK || status == CAIRN_ERROR_DAMAGED)) {
        self.finding = self.first;
        status = self.finding.status = CAIRN_ERROR_DAMAGED;
    }
    if (status != CAIRN_OK && error) {
        *error = self.finding;
    }
    return status;
}
