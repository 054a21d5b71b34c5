/* Each write, sync, truncation and rename of the libraries' files fails in turn. */
#include "faults/disk.h"
#include "store/fixture.h"
#include "support/sweep.h"

#include "base/buffer.h"
#include "cairn/archive.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define ARCHIVE "save.cairn"

static sweep turns;

bool disk_refuses(void) {
    return sweep_refuses(&turns);
}

static size_t count_files(void) {
    size_t count = 0;
    DIR *folder = opendir(".");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        count += entry->d_type == DT_REG;
    }
    assert_true(folder && closedir(folder) == 0);
    return count;
}

/* ---- Repositories ---- */

static cairn_buffer pack;
static cairn_cid middle;
static uint8_t terrain[20000];

static bool add_branch_to(void *state, const cairn_branch *branch) {
    cairn_buffer_append_text(state, branch->name);
    cairn_buffer_append_byte(state, branch->is_current);
    cairn_buffer_append(state, branch->heads.ids, branch->heads.count * sizeof(cairn_cid));
    return true;
}

/* A digest of all that the file has, for a program that opens it anew. */
static cairn_cid state_of_file(void) {
    cairn_repo *repo = NULL;
    cairn_error error;
    cairn_buffer state = {0};
    assert_ok(cairn_repo_open(REPO, NULL, &repo, &error), &error);
    assert_ok(cairn_repo_verify(repo, NULL, &error), &error);
    assert_ok(cairn_repo_branches(repo, add_branch_to, &state, &error), &error);
    cairn_buffer_append(&state, &cairn_repo_describe(repo)->base, sizeof(cairn_cid));
    (void)cairn_repo_get_note(repo, "note", &state, NULL);
    cairn_cid digest = cairn_cid_of(CAIRN_CODEC_RAW, cairn_buffer_bytes(&state));
    cairn_buffer_free(&state);
    cairn_repo_free(repo);
    return digest;
}

/* The one failure that may come after the new state is in the file says so. */
static bool has_landed(const person *self, cairn_cid before) {
    cairn_cid now = state_of_file();
    return strstr(self->error.message, "the file has been written") &&
           memcmp(&now, &before, sizeof now) != 0;
}

static cairn_status commit_edit(person *self) {
    set_points(self, "hero", 9);
    return try_commit(self, NULL);
}

static cairn_status commit_blob(person *self) {
    Terrain value;
    const cairn_store *blobs = cairn_repo_blobs(self->repo);
    cairn_status status = cairn_blob_write(blobs, (cairn_bytes){terrain, sizeof terrain}, NULL,
                                           &value.heights, &self->error);
    if (status != CAIRN_OK) {
        return status;
    }
    assert_ok(CAIRN_SET(self->world, entity_named(self, "hero"), Terrain, {value.heights}),
              cairn_world_error(self->world));
    return try_commit(self, NULL);
}

static cairn_status merge_pack(person *self) {
    return cairn_history_import(history_of(self), cairn_buffer_bytes(&pack), NULL, &self->error);
}

static cairn_status revert(person *self) {
    return cairn_history_revert(history_of(self), &middle, NULL, NULL, &self->error);
}

static cairn_status cut(person *self) {
    return cairn_history_cut(history_of(self), &middle, &self->error);
}

static cairn_status add_branch(person *self) {
    return cairn_repo_add_branch(self->repo, "new", NULL, &self->error);
}

static cairn_status delete_branch(person *self) {
    return cairn_repo_delete_branch(self->repo, "side", false, &self->error);
}

static cairn_status set_current(person *self) {
    return cairn_repo_set_current(self->repo, "side", &self->error);
}

static cairn_status set_note(person *self) {
    return cairn_repo_set_note(self->repo, "note", cairn_text("text"), &self->error);
}

/* Makes a repository of three changes, and a pack of one that is concurrent with the last. */
static char *make_repository(size_t *size) {
    person ada;
    person bob;
    person_create(&ada, REPO);
    (void)commit_points(&ada, "hero", 0);
    middle = commit_points(&ada, "rival", 1);
    char *copy = read_whole_file(REPO, size);
    write_file("bob.repo", copy, *size);
    free(copy);
    (void)commit_points(&ada, "hero", 2);
    assert_ok(cairn_repo_add_branch(ada.repo, "side", NULL, &ada.error), &ada.error);
    person_close(&ada);

    person_open(&bob, "bob.repo", 1, (cairn_repo_desc){0});
    (void)commit_points(&bob, "hero", 3);
    cairn_history_export_desc desc = CAIRN_DESC(cairn_history_export_desc, .since = {&middle, 1});
    assert_ok(cairn_history_export(history_of(&bob), &desc, &pack, NULL, &bob.error), &bob.error);
    person_close(&bob);
    assert_int_equal(remove("bob.repo"), 0);
    return read_whole_file(REPO, size);
}

static void start_from(person *self, const char *file, size_t size) {
    write_file(REPO, file, size);
    person_open(self, REPO, 1, (cairn_repo_desc){0});
}

static void sweep_job(cairn_status (*job)(person *self), const char *file, size_t size) {
    person ada;
    start_from(&ada, file, size);
    cairn_cid before = state_of_file();
    cairn_cid head = cairn_history_heads(history_of(&ada)).ids[0];
    cairn_cid world = root_of(&ada);
    assert_ok(job(&ada), &ada.error);
    cairn_cid after = state_of_file();
    assert_memory_not_equal(&before, &after, sizeof after);
    person_close(&ada);

    for (turns = SWEEP_OF_WRITES; !turns.is_over; person_close(&ada)) {
        start_from(&ada, file, size);
        if (!sweep_try(&turns, job(&ada), &ada.error) && !has_landed(&ada, before)) {
            assert_same_cid(state_of_file(), before);
            assert_int_equal(cairn_history_heads(history_of(&ada)).count, 1);
            assert_same_cid(cairn_history_heads(history_of(&ada)).ids[0], head);
            if (job != commit_edit && job != commit_blob) {
                assert_same_cid(root_of(&ada), world);
            }
            assert_ok(job(&ada), &ada.error);
        }
        assert_same_cid(state_of_file(), after);
        assert_int_equal(count_files(), 1);
    }
    assert_true(turns.failures > 5);
}

static void a_repository_has_the_old_state_or_all_of_the_new(void **state) {
    (void)state;
    cairn_status (*const jobs[])(person * self) = {commit_edit,   commit_blob, merge_pack,
                                                   revert,        cut,         add_branch,
                                                   delete_branch, set_current, set_note};
    size_t size = 0;
    char *file = make_repository(&size);
    for (size_t i = 0; i < CAIRN_COUNT(jobs); i++) {
        sweep_job(jobs[i], file, size);
    }
    free(file);
    cairn_buffer_free(&pack);
}

static void a_repository_is_made_whole_or_not_at_all(void **state) {
    (void)state;
    cairn_repo_desc desc = {.create = true};
    /* A journal that can never be deleted would stay. */
    for (turns = SWEEP_OF(NULL, .is_brief = true); !turns.is_over;) {
        cairn_repo *repo = NULL;
        cairn_error error;
        if (sweep_try(&turns, cairn_repo_open(REPO, &desc, &repo, &error), &error)) {
            cairn_repo_free(repo);
            assert_sound(REPO);
            assert_int_equal(remove(REPO), 0);
        }
        assert_int_equal(count_files(), 0);
    }
    assert_true(turns.failures > 5);
}

static void a_first_commit_is_kept_with_its_checkpoint_or_not_at_all(void **state) {
    (void)state;
    for (turns = SWEEP_OF_WRITES; !turns.is_over;) {
        person ada;
        person_create(&ada, REPO);
        cairn_cid empty = state_of_file();
        if (!sweep_try(&turns, commit_edit(&ada), &ada.error) && !has_landed(&ada, empty)) {
            assert_same_cid(state_of_file(), empty);
            (void)commit(&ada);
        }
        person_close(&ada);
        person_open(&ada, REPO, 1, (cairn_repo_desc){0});
        assert_int_equal(points_of(&ada, "hero"), 9);
        assert_int_equal(count_changes(&ada), 1);
        person_close(&ada);
        assert_int_equal(remove(REPO), 0);
    }
}

/* ---- Keys and archives ---- */

static void a_key_is_made_whole_or_not_at_all(void **state) {
    (void)state;
    for (turns = SWEEP_OF_WRITES; !turns.is_over;) {
        cairn_key *key = NULL;
        cairn_error error;
        if (sweep_try(&turns, cairn_key_open("key.pem", &key, &error), &error)) {
            cairn_key_free(key);
            assert_int_equal(remove("key.pem"), 0);
        }
        assert_int_equal(count_files(), 0);
    }
    assert_true(turns.failures > 3);
}

static void assert_archive_is_precious(void) {
    char *kept = read_whole_file(ARCHIVE, NULL);
    assert_string_equal(kept, "precious");
    assert_int_equal(count_files(), 1);
    free(kept);
}

/* The C library's streams write behind the back of disk.c, so a limit on size stops those. */
static cairn_status save_within(person *self, rlim_t size) {
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    (void)signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, usual.rlim_max}), 0);
    cairn_status status =
        cairn_archive_save_file(cairn_world_host(self->world), ARCHIVE, NULL, NULL, &self->error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    return status;
}

static void an_archive_replaces_the_old_one_whole_or_not_at_all(void **state) {
    (void)state;
    person ada = {0};
    assert_ok(cairn_world_new(NULL, &ada.world, &ada.error), &ada.error);
    uint64_t random = 1;
    for (int i = 0; i < 1000; i++) {
        char name[24];
        (void)snprintf(name, sizeof name, "%llx", (unsigned long long)random_next(&random));
        set_points(&ada, name, i);
    }
    for (turns = SWEEP_OF_WRITES; !turns.is_over;) {
        write_file(ARCHIVE, "precious", strlen("precious"));
        if (!sweep_try(&turns, save_within(&ada, 1 << 20), &ada.error)) {
            assert_archive_is_precious();
        }
    }
    size_t size = size_of_file(ARCHIVE);
    write_file(ARCHIVE, "precious", strlen("precious"));
    for (size_t room = (size - 1) % 1000; room < size; room += 1000) {
        assert_refused(save_within(&ada, room), &ada.error, CAIRN_ERROR_IO, ARCHIVE);
        assert_archive_is_precious();
    }
    person_close(&ada);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(a_repository_has_the_old_state_or_all_of_the_new),
        test_in_folder(a_repository_is_made_whole_or_not_at_all),
        test_in_folder(a_first_commit_is_kept_with_its_checkpoint_or_not_at_all),
        test_in_folder(a_key_is_made_whole_or_not_at_all),
        test_in_folder(an_archive_replaces_the_old_one_whole_or_not_at_all)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
