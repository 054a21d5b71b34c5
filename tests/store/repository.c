/* What a repository keeps, and what it refuses. */
#include "store/fixture.h"

#include <stdio.h>
#include <stdlib.h>

static const cairn_repo_desc as_it_is = {0};

static void what_was_committed_is_there_on_opening(void **state) {
    (void)state;
    person ada;
    person_create(&ada, REPO);
    assert_ok(cairn_repo_begin(ada.repo, &ada.error), &ada.error);
    for (int32_t i = 0; i < 2000; i++) {
        (void)commit_points(&ada, i % 2 ? "odd" : "even", i);
    }
    assert_ok(cairn_repo_end(ada.repo, &ada.error), &ada.error);
    cairn_cid root = root_of(&ada);
    person_close(&ada);

    assert_in_range(run_sql(REPO, "SELECT count(*) FROM checkpoints"), 2, 100);
    person_open(&ada, REPO, 1, as_it_is);
    assert_same_cid(root_of(&ada), root);
    assert_int_equal(points_of(&ada, "odd"), 1999);
    assert_int_equal(count_changes(&ada), 2000);
    person_close(&ada);
    assert_sound(REPO);
}

static void other_files_are_refused_and_left_alone(void **state) {
    (void)state;
    cairn_repo *repo = NULL;
    cairn_error error;
    const cairn_repo_desc create = {.create = true};
    assert_refused(cairn_repo_open("absent", NULL, &repo, &error), &error, CAIRN_ERROR_NOT_FOUND,
                   "absent: cannot open the repository");
    assert_refused(cairn_repo_open(".", NULL, &repo, &error), &error, CAIRN_ERROR_IO, "directory");
    assert_refused(cairn_repo_open("no/folder", &create, &repo, &error), &error,
                   CAIRN_ERROR_NOT_FOUND, "cannot make");
    write_file("letter", "Dear all", 8);
    write_file("byte", "!", 1);
    (void)run_sql("other.db", "CREATE TABLE t (x)");
    const char *files[] = {"letter", "byte", "other.db"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        size_t size = size_of_file(files[i]);
        assert_refused(cairn_repo_open(files[i], NULL, &repo, &error), &error, CAIRN_ERROR_FORMAT,
                       "not a Cairn repository");
        assert_refused(cairn_repo_open(files[i], &create, &repo, &error), &error,
                       CAIRN_ERROR_EXISTS, "exists");
        assert_int_equal(size_of_file(files[i]), size);
    }

    assert_ok(cairn_repo_open(":memory:", &create, &repo, &error), &error);
    cairn_repo_free(repo);
    (void)run_sql("./:memory:", "PRAGMA user_version = 2");
    assert_refused(cairn_repo_open(":memory:", NULL, &repo, &error), &error, CAIRN_ERROR_VERSION,
                   "has version 2");
}

static void a_copy_is_another_replica(void **state) {
    (void)state;
    person ada;
    person_create(&ada, REPO);
    cairn_id replica = cairn_repo_describe(ada.repo)->replica;
    person_close(&ada);
    size_t size = 0;
    char *bytes = read_whole_file(REPO, &size);
    write_file("copy.repo", bytes, size);
    free(bytes);
    person_open(&ada, "./" REPO, 1, as_it_is);
    assert_memory_equal(&cairn_repo_describe(ada.repo)->replica, &replica, sizeof replica);
    person_close(&ada);
    person_open(&ada, "copy.repo", 1, as_it_is);
    assert_memory_not_equal(&cairn_repo_describe(ada.repo)->replica, &replica, sizeof replica);
    person_close(&ada);
}

static void two_handles_that_commit_at_once_lose_nothing(void **state) {
    (void)state;
    person ada;
    person twin;
    person_create(&ada, REPO);
    person_open(&twin, REPO, 1, as_it_is);
    (void)commit_points(&ada, "shared", 0);
    set_points(&twin, "rival", 0);
    assert_refused(try_commit(&twin, NULL), &twin.error, CAIRN_ERROR_STATE,
                   "another process has made the first change");
    catch_up(&twin);

    for (int32_t i = 1; i <= 3; i++) {
        (void)commit_points(&ada, "left", i);
        (void)commit_points(&twin, "right", i);
    }
    assert_int_equal(run_sql(REPO, "SELECT length(heads) / 36 FROM branches"), 2);
    bool changed = false;
    assert_ok(cairn_repo_refresh(ada.repo, &changed, &ada.error), &ada.error);
    assert_true(changed);
    assert_ok(cairn_repo_refresh(ada.repo, &changed, &ada.error), &ada.error);
    assert_false(changed);
    catch_up(&ada);
    (void)commit_points(&ada, "left", 4);
    catch_up(&twin);
    assert_int_equal(points_of(&ada, "right"), 3);
    assert_int_equal(points_of(&twin, "left"), 4);
    assert_same_cid(root_of(&ada), root_of(&twin));
    assert_int_equal(run_sql(REPO, "SELECT length(heads) / 36 FROM branches"), 1);
    person_close(&ada);
    person_close(&twin);
    assert_sound(REPO);
}

static void a_transaction_keeps_writers_out_and_is_all_or_nothing(void **state) {
    (void)state;
    person ada;
    person twin;
    person_create(&ada, REPO);
    (void)commit_points(&ada, "hero", 1);
    assert_ok(cairn_repo_begin(ada.repo, &ada.error), &ada.error);
    (void)commit_points(&ada, "hero", 2);
    person_open(&twin, REPO, 1, (cairn_repo_desc){.wait_ms = 20});
    assert_int_equal(points_of(&twin, "hero"), 1);
    set_points(&twin, "hero", 5);
    assert_refused(try_commit(&twin, NULL), &twin.error, CAIRN_ERROR_STATE, "busy for 20 ms");
    person_close(&ada);
    (void)commit(&twin);
    catch_up(&twin);
    assert_int_equal(count_changes(&twin), 2);
    assert_int_equal(points_of(&twin, "hero"), 5);
    person_close(&twin);
}

static cairn_cid resolve_one(person *self, const char *revision) {
    cairn_heads version;
    assert_ok(cairn_repo_resolve(self->repo, revision, &version, &self->error), &self->error);
    assert_int_equal(version.count, 1);
    return version.ids[0];
}

#define assert_unresolved(self, revision, status, words)                                           \
    assert_refused(cairn_repo_resolve((self)->repo, revision, &(cairn_heads){0}, &(self)->error),  \
                   &(self)->error, status, words)

static void revisions_name_versions(void **state) {
    (void)state;
    person ada;
    person_create(&ada, REPO);
    assert_unresolved(&ada, "HEAD", CAIRN_ERROR_NOT_FOUND, "nothing has been committed");
    cairn_cid ids[12];
    for (int32_t i = 0; i < 12; i++) {
        ids[i] = commit_points(&ada, "hero", i);
    }
    assert_same_cid(resolve_one(&ada, "main"), ids[11]);
    assert_same_cid(resolve_one(&ada, "HEAD~0"), ids[11]);
    assert_same_cid(resolve_one(&ada, "HEAD~~2"), ids[8]);
    assert_same_cid(resolve_one(&ada, "main~11"), ids[0]);
    for (size_t i = 0; i < 12; i++) {
        char spelled[CAIRN_CID_TEXT_SIZE];
        assert_same_cid(resolve_one(&ada, cairn_cid_format(&ids[i], spelled)), ids[i]);
        spelled[16] = '\0';
        assert_same_cid(resolve_one(&ada, spelled), ids[i]);
        assert_same_cid(resolve_one(&ada, spelled + strlen("bafyrei")), ids[i]);
    }
    assert_unresolved(&ada, "bafyrei", CAIRN_ERROR_ARGUMENT, "ambiguous");
    assert_unresolved(&ada, "mian", CAIRN_ERROR_NOT_FOUND, "did you mean 'main'?");
    assert_unresolved(&ada, "HEAD~12", CAIRN_ERROR_NOT_FOUND, "before the first change");
    assert_unresolved(&ada, "HEAD~99999999999999999999999", CAIRN_ERROR_NOT_FOUND, "before");
    assert_unresolved(&ada, "HEAD~x", CAIRN_ERROR_ARGUMENT, "is no revision");
    assert_unresolved(&ada, "", CAIRN_ERROR_ARGUMENT, "is no revision");
    person_close(&ada);
}

static cairn_buffer export_all(person *self) {
    cairn_buffer bytes = {0};
    assert_ok(cairn_history_export(history_of(self), NULL, &bytes, NULL, &self->error),
              &self->error);
    return bytes;
}

static void a_change_with_a_false_signature_is_refused_and_the_rest_land(void **state) {
    (void)state;
    person ada;
    person bob;
    person_create(&ada, REPO);
    (void)commit_points(&ada, "hero", 1);
    cairn_cid last = commit_points(&ada, "hero", 2);
    cairn_buffer bytes = export_all(&ada);
    cairn_change change;
    assert_ok(cairn_repo_get_change(ada.repo, &last, &change, &ada.error), &ada.error);
    const uint8_t *proof = change.signature.data + change.signature.size - 64;
    size_t at = 0;
    while (at + 64 < bytes.size && memcmp(bytes.data + at, proof, 64) != 0) {
        at++;
    }
    bytes.data[at] ^= 1;

    person_open(&bob, "bob.repo", 2, (cairn_repo_desc){.create = true});
    cairn_bytes sent = {bytes.data, bytes.size};
    assert_refused(cairn_history_import(history_of(&bob), sent, NULL, &bob.error), &bob.error,
                   CAIRN_ERROR_DAMAGED, "the signature is forged");
    assert_int_equal(run_sql("bob.repo", "SELECT count(*) FROM changes"), 1);
    bytes.data[at] ^= 1;
    assert_ok(cairn_history_import(history_of(&bob), sent, NULL, &bob.error), &bob.error);
    catch_up(&bob);
    assert_same_cid(root_of(&bob), root_of(&ada));
    cairn_buffer_free(&bytes);
    person_close(&ada);
    person_close(&bob);
    assert_sound("bob.repo");
}

enum {
    BLOB_SIZE = 400000
};

static cairn_blob write_blob(person *self, uint64_t seed) {
    static uint8_t data[BLOB_SIZE];
    for (size_t i = 0; i < sizeof data; i++) {
        data[i] = (uint8_t)random_next(&seed);
    }
    cairn_blob blob;
    assert_ok(cairn_blob_write(cairn_repo_blobs(self->repo), (cairn_bytes){data, sizeof data}, NULL,
                               &blob, &self->error),
              &self->error);
    return blob;
}

static cairn_cid commit_blob(person *self, const char *name, cairn_blob blob) {
    assert_ok(CAIRN_SET(self->world, entity_named(self, name), Terrain, {blob}),
              cairn_world_error(self->world));
    return commit(self);
}

static cairn_status read_blob(person *self, cairn_blob blob) {
    cairn_buffer data = {0};
    cairn_status status =
        cairn_blob_read(cairn_repo_blobs(self->repo), &blob, 0, UINT64_MAX, &data, &self->error);
    assert_true(status != CAIRN_OK || data.size == BLOB_SIZE);
    cairn_buffer_free(&data);
    return status;
}

static void chunks_come_on_demand_and_only_if_true(void **state) {
    (void)state;
    person ada;
    person bob;
    person_create(&ada, REPO);
    cairn_blob blob = write_blob(&ada, 1);
    person_open(&bob, "bob.repo", 2,
                (cairn_repo_desc){.create = true, .more_blobs = cairn_repo_blobs(ada.repo)});
    const cairn_store *store = cairn_repo_blobs(bob.repo);
    cairn_block lie = {blob.chunks, {(const uint8_t *)"lie", 3}};
    assert_int_equal(store->put(store->context, &lie, 1, &bob.error), CAIRN_ERROR_DAMAGED);
    assert_non_null(strstr(bob.error.message, "do not match"));
    assert_ok(read_blob(&bob, blob), &bob.error);
    (void)run_sql("bob.repo", "UPDATE blocks SET bytes = x'00' WHERE rowid = 2");
    assert_ok(read_blob(&bob, blob), &bob.error);
    person_close(&bob);
    person_close(&ada);
    person_open(&bob, "bob.repo", 2, as_it_is);
    assert_ok(read_blob(&bob, blob), &bob.error);
    person_close(&bob);
}

static void a_cut_frees_only_what_the_past_alone_needed(void **state) {
    (void)state;
    person ada;
    person twin;
    person_create(&ada, REPO);
    cairn_blob blobs[5];
    for (size_t i = 0; i < 5; i++) {
        blobs[i] = write_blob(&ada, i);
    }
    (void)commit_blob(&ada, "hill", blobs[0]);
    cairn_cid early = commit_blob(&ada, "lake", blobs[1]);
    cairn_cid base = commit_blob(&ada, "hill", blobs[2]);
    (void)commit_blob(&ada, "hill", blobs[3]);
    person_open(&twin, REPO, 1, as_it_is);
    assert_ok(cairn_repo_add_branch(ada.repo, "old", &(cairn_heads){&early, 1}, &ada.error),
              &ada.error);
    assert_refused(cairn_history_cut(history_of(&ada), &base, &ada.error), &ada.error,
                   CAIRN_ERROR_STATE, "branch 'old' needs changes");
    assert_ok(cairn_repo_delete_branch(ada.repo, "old", false, &ada.error), &ada.error);

    size_t size = size_of_file(REPO);
    assert_ok(cairn_history_cut(history_of(&ada), &base, &ada.error), &ada.error);
    assert_true(size_of_file(REPO) < size - BLOB_SIZE / 2);
    for (size_t i = 0; i < 5; i++) {
        assert_int_equal(read_blob(&ada, blobs[i]), i ? CAIRN_OK : CAIRN_ERROR_NOT_FOUND);
    }
    assert_unresolved(&ada, "HEAD~2", CAIRN_ERROR_NOT_FOUND, "before the history's cut");
    (void)commit_points(&ada, "hero", 1);
    set_points(&twin, "late", 1);
    assert_refused(try_commit(&twin, NULL), &twin.error, CAIRN_ERROR_STATE, "has cut the history");
    person_close(&twin);
    person_open(&twin, REPO, 1, as_it_is);
    assert_same_cid(root_of(&twin), root_of(&ada));
    assert_int_equal(count_changes(&twin), 3);
    person_close(&twin);
    person_close(&ada);
    assert_sound(REPO);
}

static void verifying_finds_each_kind_of_damage(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"UPDATE changes SET block = x'a0' WHERE rowid = 2", "does not match its id"},
        {"UPDATE changes SET signature = x'' WHERE rowid = 2", "not signed"},
        {"UPDATE changes SET signature = (SELECT signature FROM changes WHERE rowid = 3)"
         " WHERE rowid = 2",
         "of something else"},
        {"DELETE FROM changes WHERE rowid = 2", "change"},
        {"UPDATE changes SET id = x'01' WHERE rowid = 2", "malformed CID"},
        {"UPDATE checkpoint_parts SET bytes = substr(bytes, 1, 99)", "the checkpoint of"},
        {"DELETE FROM checkpoint_parts", "checkpoint"},
        {"DELETE FROM checkpoint_parts; DELETE FROM checkpoints", "checkpoint"},
        {"UPDATE blocks SET bytes = x'00' WHERE rowid = 1", "do not match"},
        {"INSERT INTO branches VALUES ('bad', x'0171', x'')", "malformed"},
        {"INSERT INTO branches VALUES ('bad', (SELECT root FROM checkpoints), x'')", "no change"}};
    person ada;
    person_create(&ada, REPO);
    (void)commit_blob(&ada, "hill", write_blob(&ada, 1));
    (void)commit_points(&ada, "hero", 1);
    (void)commit_points(&ada, "hero", 2);
    person_close(&ada);
    size_t size = 0;
    char *bytes = read_whole_file(REPO, &size);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        write_file(REPO, bytes, size);
        (void)run_sql(REPO, faults[i][0]);
        cairn_repo *repo = NULL;
        cairn_error error;
        assert_ok(cairn_repo_open(REPO, NULL, &repo, &error), &error);
        assert_refused(cairn_repo_verify(repo, NULL, &error), &error, CAIRN_ERROR_DAMAGED,
                       faults[i][1]);
        cairn_repo_free(repo);
    }
    free(bytes);
}

static void notes_are_kept_until_they_are_emptied(void **state) {
    (void)state;
    person ada;
    person_create(&ada, REPO);
    cairn_buffer value = {0};
    const char *name = "x'); DROP TABLE notes; --";
    for (size_t size = 3; size; size--) {
        cairn_bytes bytes = {(const uint8_t *)"a\0b", size};
        value.size = 0;
        assert_ok(cairn_repo_set_note(ada.repo, name, bytes, &ada.error), &ada.error);
        assert_ok(cairn_repo_get_note(ada.repo, name, &value, &ada.error), &ada.error);
        assert_int_equal(value.size, size);
        assert_memory_equal(value.data, bytes.data, size);
    }
    assert_ok(cairn_repo_set_note(ada.repo, name, (cairn_bytes){0}, &ada.error), &ada.error);
    assert_int_equal(cairn_repo_get_note(ada.repo, name, &value, NULL), CAIRN_ERROR_NOT_FOUND);
    cairn_buffer_free(&value);
    person_close(&ada);
}

int run_repository_tests(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(what_was_committed_is_there_on_opening),
        test_in_folder(other_files_are_refused_and_left_alone),
        test_in_folder(a_copy_is_another_replica),
        test_in_folder(two_handles_that_commit_at_once_lose_nothing),
        test_in_folder(a_transaction_keeps_writers_out_and_is_all_or_nothing),
        test_in_folder(revisions_name_versions),
        test_in_folder(a_change_with_a_false_signature_is_refused_and_the_rest_land),
        test_in_folder(chunks_come_on_demand_and_only_if_true),
        test_in_folder(a_cut_frees_only_what_the_past_alone_needed),
        test_in_folder(verifying_finds_each_kind_of_damage),
        test_in_folder(notes_are_kept_until_they_are_emptied)};
    return cmocka_run_group_tests_name("repository", tests, NULL, NULL);
}
