/* Checkpoints: columnar archives, which a world of their own turns into blocks and back. */
#include "cairn/archive.h"
#include "cairn/world.h"
#include "store/repo.h"

/* SQLite takes no value over 1 GB, and holds each whole in memory. */
#define PART_SIZE ((size_t)1 << 20)

/* The rules were judged when the changes were made, and a merge may flag a value that it keeps. */
static void let_pass(void *context, const cairn_error *finding) {
    (void)context;
    (void)finding;
}

static const cairn_rule_desc any_value = {.struct_size = sizeof any_value, .on_broken = let_pass};
static const cairn_restore_desc as_saved = {.struct_size = sizeof as_saved, .rules = &any_value};

static cairn_status new_world(cairn_repo *repo, cairn_world **world, cairn_error *error) {
    return cairn_world_new(
        &CAIRN_DESC(cairn_world_desc, .allocator = *repo->allocator, .id_seed = 1), world, error);
}

static cairn_status name_checkpoint(cairn_status status, const cairn_cid *root,
                                    cairn_error *error) {
    if (status != CAIRN_OK && status != CAIRN_ERROR_MEMORY) {
        char spelled[CAIRN_CID_TEXT_SIZE];
        cairn_error_prefix(error, "the checkpoint of %s: ", cairn_cid_format(root, spelled));
    }
    return status;
}

static cairn_status check_root(cairn_world *world, const cairn_cid *expected,
                               const cairn_store *blocks, cairn_error *error) {
    cairn_cid root;
    CAIRN_TRY(cairn_root(cairn_world_host(world), NULL, blocks, &root, error));
    char spelled[CAIRN_CID_TEXT_SIZE];
    return cairn_cid_equal(&root, expected)
               ? CAIRN_OK
               : CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED, "it restores to another root, %s",
                            cairn_cid_format(&root, spelled));
}

/* ---- Reading ---- */

static cairn_status read_archive(cairn_repo *repo, const cairn_cid *root, cairn_buffer *archive,
                                 cairn_error *error) {
    cairn_sql query = cairn_sql_start(
        repo->database, "SELECT bytes FROM checkpoint_parts WHERE root = ? ORDER BY part", error);
    cairn_sql_give_cid(&query, root);
    while (cairn_sql_next(&query)) {
        cairn_bytes part = cairn_sql_bytes(&query, 0);
        cairn_buffer_append(archive, part.data, part.size);
    }
    CAIRN_TRY(cairn_sql_end(&query));
    CAIRN_TRY(cairn_buffer_status(archive, error));
    return archive->size ? CAIRN_OK
                         : CAIRN_FAIL(error, CAIRN_ERROR_NOT_FOUND, "there is no such checkpoint");
}

cairn_status cairn_checkpoint_get(void *context, const cairn_cid *root, const cairn_store *blocks,
                                  cairn_error *error) {
    cairn_repo *repo = context;
    if (blocks && cairn_lookback_rules_out(repo, root)) {
        return CAIRN_ERROR_NOT_FOUND;
    }
    cairn_buffer archive = {.allocator = *repo->allocator};
    cairn_status status = read_archive(repo, root, &archive, error);
    if (status != CAIRN_OK) {
        cairn_buffer_free(&archive);
        return status;
    }
    cairn_world *world = NULL;
    cairn_bytes rest = cairn_buffer_bytes(&archive);
    status = new_world(repo, &world, error);
    if (status == CAIRN_OK) {
        status = cairn_archive_load(cairn_world_host(world), cairn_archive_from_bytes(&rest),
                                    &CAIRN_DESC(cairn_archive_load_desc, .restore = &as_saved),
                                    NULL, error);
    }
    cairn_buffer_free(&archive);
    status = status == CAIRN_OK ? check_root(world, root, blocks, error) : status;
    cairn_world_free(world);
    return name_checkpoint(status, root, error);
}

/* ---- Writing ---- */

typedef struct checkpoint {
    cairn_buffer archive;
    cairn_buffer blobs; /* Those that it links to, for a cut to know which to keep. */
} checkpoint;

static void list_blob(void *list, const cairn_blob *blob, const char *entity,
                      const char *component) {
    (void)entity;
    (void)component;
    cairn_list_pack((cairn_heads){&blob->chunks, 1}, list);
}

static cairn_status restore(cairn_repo *repo, const cairn_store *blocks, const cairn_cid *root,
                            cairn_world *world, checkpoint *made, cairn_error *error) {
    cairn_snapshot *snapshot = NULL;
    CAIRN_TRY(cairn_snapshot_new(blocks, root,
                                 &CAIRN_DESC(cairn_snapshot_desc, .allocator = *repo->allocator),
                                 &snapshot, error));
    cairn_status status = cairn_snapshot_blobs(snapshot, list_blob, &made->blobs, error);
    if (status == CAIRN_OK) {
        status = cairn_restore(cairn_world_host(world), snapshot, &as_saved, error);
    }
    cairn_snapshot_free(snapshot);
    return status == CAIRN_OK ? cairn_buffer_status(&made->blobs, error) : status;
}

/* The root is checked, since a checkpoint that gave another would lock its history for good. */
static cairn_status make(cairn_repo *repo, const cairn_store *blocks, const cairn_cid *root,
                         checkpoint *made, cairn_error *error) {
    cairn_world *world = NULL;
    CAIRN_TRY(new_world(repo, &world, error));
    cairn_status status = restore(repo, blocks, root, world, made, error);
    status = status == CAIRN_OK ? check_root(world, root, NULL, error) : status;
    if (status == CAIRN_OK) {
        status = cairn_archive_save(
            cairn_world_host(world),
            &CAIRN_DESC(cairn_archive_save_desc, .rules = &any_value, .root = root),
            cairn_archive_to_buffer(&made->archive), NULL, error);
    }
    cairn_world_free(world);
    return made->archive.failed ? CAIRN_FAIL_MEMORY(error) : name_checkpoint(status, root, error);
}

static cairn_status find(cairn_repo *repo, const cairn_cid *root, bool *is_there,
                         cairn_error *error) {
    cairn_sql query =
        cairn_sql_start(repo->database, "SELECT 1 FROM checkpoints WHERE root = ?", error);
    cairn_sql_give_cid(&query, root);
    *is_there = cairn_sql_next(&query);
    return cairn_sql_end(&query);
}

static cairn_status write_rows(cairn_repo *repo, const cairn_cid *root, const checkpoint *made,
                               cairn_error *error) {
    bool is_there = false;
    CAIRN_TRY(find(repo, root, &is_there, error));
    if (is_there) {
        return CAIRN_OK;
    }
    for (size_t at = 0; at < made->archive.size; at += PART_SIZE) {
        cairn_sql part =
            cairn_sql_start(repo->database, "INSERT INTO checkpoint_parts VALUES (?, ?, ?)", error);
        cairn_sql_give_cid(&part, root);
        cairn_sql_give_integer(&part, (int64_t)(at / PART_SIZE));
        cairn_sql_give_bytes(&part,
                             cairn_bytes_at(made->archive.data + at,
                                            cairn_smaller(PART_SIZE, made->archive.size - at)));
        CAIRN_TRY(cairn_sql_end(&part));
    }
    cairn_sql query =
        cairn_sql_start(repo->database, "INSERT INTO checkpoints VALUES (?, ?)", error);
    cairn_sql_give_cid(&query, root);
    cairn_sql_give_bytes(&query, cairn_buffer_bytes(&made->blobs));
    return cairn_sql_end(&query);
}

cairn_status cairn_checkpoint_put(void *context, const cairn_change *change, const cairn_cid *root,
                                  const cairn_store *blocks, cairn_error *error) {
    (void)change;
    cairn_repo *repo = context;
    cairn_lookback_forget(&repo->lookback);
    bool is_there = false;
    CAIRN_TRY(find(repo, root, &is_there, error));
    if (is_there) {
        return CAIRN_OK;
    }
    checkpoint made = {.archive.allocator = *repo->allocator, .blobs.allocator = *repo->allocator};
    cairn_status status = make(repo, blocks, root, &made, error);
    status = status == CAIRN_OK ? cairn_database_begin(repo->database, error) : status;
    if (status == CAIRN_OK) {
        status = cairn_database_finish(repo->database, write_rows(repo, root, &made, error), error);
    }
    cairn_buffer_free(&made.archive);
    cairn_buffer_free(&made.blobs);
    return status;
}
