/* Deleting what only the changes before a new base needed. */
#include "ipld/cbor.h"
#include "store/repo.h"

typedef struct cut {
    cairn_repo *repo;
    cairn_cid base;
    cairn_cid first;
    uint64_t base_clock;
    cairn_cid_set changes; /* Those that stay. */
    cairn_cid_set kept;    /* What they link to: roots and the blocks of blobs. */
    /* The same for those that go. A block in neither stays, as a live world may be about to commit
     * it. */
    cairn_cid_set dropped;
    cairn_cid_list rows;
    cairn_error *error;
} cut;

static cairn_status add(cut *self, cairn_cid_set *set, const cairn_cid *id) {
    return cairn_cid_set_has(set, id) || cairn_cid_set_add(self->repo->allocator, set, id)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->error);
}

static cairn_status add_all(cut *self, cairn_cid_set *set, cairn_heads ids) {
    for (size_t i = 0; i < ids.count; i++) {
        CAIRN_TRY(add(self, set, &ids.ids[i]));
    }
    return CAIRN_OK;
}

static cairn_status add_links(cut *self, cairn_cid_set *set, cairn_bytes block) {
    cairn_cursor in = cairn_cursor_over(block, self->error);
    for (cairn_cid link; cairn_cbor_next_link(&in, &link);) {
        CAIRN_TRY(add(self, set, &link));
    }
    return in.status;
}

/* Lists the first column in `rows`. */
static cairn_status list_rows(cut *self, const char *text) {
    cairn_sql query = cairn_sql_start(self->repo->database, text, self->error);
    bool has_room = true;
    self->rows.count = 0;
    while (has_room && cairn_sql_next(&query)) {
        has_room = CAIRN_PUSH(self->repo->allocator, &self->rows, cairn_sql_cid(&query, 0));
    }
    CAIRN_TRY(cairn_sql_end(&query));
    return has_room ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error);
}

static cairn_status delete_row(cut *self, const char *text, const cairn_cid *id) {
    cairn_sql query = cairn_sql_start(self->repo->database, text, self->error);
    cairn_sql_give_cid(&query, id);
    return cairn_sql_end(&query);
}

/* Walks on from the changes that were added at `from`, which are a branch's tips, to the base. */
static cairn_status keep_changes(cut *self, size_t from, const char *branch) {
    for (size_t i = from; i < self->changes.members.count; i++) {
        cairn_change change;
        CAIRN_TRY(cairn_repo_get_change(self->repo, &self->changes.members.items[i], &change,
                                        self->error));
        bool is_base = cairn_cid_equal(&change.id, &self->base);
        if (!is_base && change.clock <= self->base_clock) {
            return CAIRN_FAIL(self->error, CAIRN_ERROR_STATE,
                              "branch '%s' needs changes from before the cut; merge everything "
                              "into it and cut later, or delete it",
                              branch);
        }
        CAIRN_TRY(add_links(self, &self->kept, change.block));
        CAIRN_TRY(is_base ? CAIRN_OK : add_all(self, &self->changes, change.parents));
    }
    return CAIRN_OK;
}

static cairn_status keep_branch(cut *self, const char *name) {
    cairn_tips tips = {0};
    size_t from = self->changes.members.count;
    cairn_status status = cairn_branch_read(self->repo, name, &tips, self->error);
    if (status == CAIRN_OK) {
        status = add_all(self, &self->changes, cairn_list_heads(&tips.heads));
    }
    if (status == CAIRN_OK) {
        status = add_all(self, &self->changes, cairn_list_heads(&tips.tentative));
    }
    cairn_tips_free(self->repo, &tips);
    return status == CAIRN_OK ? keep_changes(self, from, name) : status;
}

static cairn_status keep_branches(cut *self) {
    cairn_sql query =
        cairn_sql_start(self->repo->database, "SELECT name FROM branches", self->error);
    cairn_status status = CAIRN_OK;
    while (status == CAIRN_OK && cairn_sql_next(&query)) {
        status = keep_branch(self, cairn_sql_text(&query, 0));
    }
    CAIRN_TRY(cairn_sql_end(&query));
    return status;
}

static cairn_status drop_changes(cut *self) {
    CAIRN_TRY(list_rows(self, "SELECT id FROM changes"));
    for (size_t i = 0; i < self->rows.count; i++) {
        const cairn_cid *id = &self->rows.items[i];
        if (!cairn_cid_set_has(&self->changes, id) && !cairn_cid_equal(id, &self->first)) {
            cairn_change change;
            CAIRN_TRY(cairn_repo_get_change(self->repo, id, &change, self->error));
            CAIRN_TRY(add_links(self, &self->dropped, change.block));
            CAIRN_TRY(delete_row(self, "DELETE FROM changes WHERE id = ?", id));
        }
    }
    return CAIRN_OK;
}

static cairn_status add_blobs_of(cut *self, cairn_cid_set *set, const cairn_cid *root) {
    cairn_cid_list blobs = {0};
    cairn_sql query = cairn_sql_start(self->repo->database,
                                      "SELECT blobs FROM checkpoints WHERE root = ?", self->error);
    cairn_sql_give_cid(&query, root);
    cairn_status status =
        cairn_sql_next(&query)
            ? cairn_list_unpack(self->repo, cairn_sql_bytes(&query, 0), &blobs, self->error)
            : CAIRN_OK;
    status = status == CAIRN_OK ? add_all(self, set, cairn_list_heads(&blobs)) : status;
    cairn_deallocate(self->repo->allocator, blobs.items);
    CAIRN_TRY(cairn_sql_end(&query));
    return status;
}

static cairn_status drop_checkpoints(cut *self) {
    CAIRN_TRY(list_rows(self, "SELECT root FROM checkpoints"));
    for (size_t i = 0; i < self->rows.count; i++) {
        const cairn_cid *root = &self->rows.items[i];
        bool stays = cairn_cid_set_has(&self->kept, root);
        CAIRN_TRY(add_blobs_of(self, stays ? &self->kept : &self->dropped, root));
        if (!stays) {
            CAIRN_TRY(delete_row(self, "DELETE FROM checkpoints WHERE root = ?", root));
            CAIRN_TRY(delete_row(self, "DELETE FROM checkpoint_parts WHERE root = ?", root));
        }
    }
    return CAIRN_OK;
}

/* Adds the chunks that the set's lists name. A clone may lack a list. */
static cairn_status add_chunks(cut *self, cairn_cid_set *set) {
    for (size_t i = 0; i < set->members.count; i++) {
        cairn_cid id = set->members.items[i];
        cairn_status status = id.codec == CAIRN_CODEC_DAG_CBOR
                                  ? cairn_blobs_read(self->repo, &id, self->error)
                                  : CAIRN_ERROR_NOT_FOUND;
        if (status != CAIRN_ERROR_NOT_FOUND) {
            CAIRN_TRY(status);
            CAIRN_TRY(add_links(self, set, cairn_buffer_bytes(&self->repo->chunk)));
        }
    }
    return CAIRN_OK;
}

static cairn_status drop_blobs(cut *self) {
    CAIRN_TRY(add_chunks(self, &self->kept));
    CAIRN_TRY(add_chunks(self, &self->dropped));
    for (size_t i = 0; i < self->dropped.members.count; i++) {
        const cairn_cid *id = &self->dropped.members.items[i];
        if (!cairn_cid_set_has(&self->kept, id)) {
            CAIRN_TRY(delete_row(self, "DELETE FROM blocks WHERE id = ?", id));
        }
    }
    return CAIRN_OK;
}

static cairn_status make_cut(cut *self) {
    CAIRN_TRY(cairn_repo_check_base(self->repo, self->error));
    CAIRN_TRY(keep_branches(self));
    CAIRN_TRY(drop_changes(self));
    CAIRN_TRY(drop_checkpoints(self));
    CAIRN_TRY(drop_blobs(self));
    return cairn_repo_write_base(self->repo, &self->base, self->error);
}

cairn_status cairn_cut_file(void *context, const cairn_change *base, cairn_error *error) {
    cairn_repo *repo = context;
    cut self = {.repo = repo,
                .base = base->id,
                .first = base->first,
                .base_clock = base->clock,
                .error = error};
    CAIRN_TRY(cairn_repo_check_usable(repo, error));
    cairn_lookback_forget(&repo->lookback);
    CAIRN_TRY(cairn_database_begin(repo->database, error));
    cairn_status status = cairn_database_finish(repo->database, make_cut(&self), error);
    if (status == CAIRN_OK) {
        repo->info.base = self.base;
    }
    cairn_cid_set_free(repo->allocator, &self.changes);
    cairn_cid_set_free(repo->allocator, &self.kept);
    cairn_cid_set_free(repo->allocator, &self.dropped);
    cairn_deallocate(repo->allocator, self.rows.items);
    return status;
}
