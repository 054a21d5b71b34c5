/* Kills, full disks, failed allocations and crowds, none of which may cost a commit. */
#include "store/fixture.h"
#include "support/sweep.h"

#include <errno.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const cairn_repo_desc as_it_is = {0};

static void start_repository(void) {
    person ada;
    person_create(&ada, REPO);
    (void)commit_points(&ada, "hero", 0);
    person_close(&ada);
}

/* A failed assertion in a child must end it, not run the rest of the tests a second time. */
static pid_t start_child(void) {
    (void)fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (!child) {
        (void)setenv("CMOCKA_TEST_ABORT", "1", 1);
        (void)alarm(300);
    }
    return child;
}

/* ---- Kills ---- */

typedef struct receipt {
    cairn_cid id;
    int32_t points;
} receipt;

/* Sends an empty receipt when it is about to start, and one for each commit. */
static void commit_until_killed(int receipts) {
    person ada;
    person_open(&ada, REPO, 1, as_it_is);
    receipt made = {.points = points_of(&ada, "hero")};
    while (write(receipts, &made, sizeof made) == sizeof made) {
        made.id = commit_points(&ada, "hero", ++made.points);
    }
    _exit(1);
}

static int64_t nanoseconds(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Kills a child at a random point of its second commit or soon after, timed by its first. Returns
 * the last receipt. */
static receipt kill_a_committer(uint64_t *random) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = start_child();
    if (!child) {
        commit_until_killed(ends[1]);
    }
    assert_int_equal(close(ends[1]), 0);
    receipt last;
    assert_int_equal(read(ends[0], &last, sizeof last), sizeof last);
    int64_t start = nanoseconds();
    assert_int_equal(read(ends[0], &last, sizeof last), sizeof last);
    int64_t span = nanoseconds() - start;
    span = span < 1000000 ? 1000000 : span > 20000000 ? 20000000 : span;
    (void)nanosleep(&(struct timespec){.tv_nsec = (long)random_below(random, (size_t)span)}, NULL);
    assert_int_equal(kill(child, SIGKILL), 0);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    while (read(ends[0], &last, sizeof last) == sizeof last) {
    }
    assert_int_equal(close(ends[0]), 0);
    return last;
}

static void hundreds_of_kills_lose_no_acknowledged_commit(void **state) {
    (void)state;
    spare_calls(true);
    uint64_t random = 9;
    size_t torn = 0;
    start_repository();
    receipt last = {0};
    for (int round = 0; round < 200; round++) {
        int32_t before = last.points;
        last = kill_a_committer(&random);
        assert_true(last.points > before);
        torn += access(REPO "-journal", F_OK) == 0;

        cairn_repo *repo = NULL;
        cairn_error error;
        assert_ok(cairn_repo_open(REPO, NULL, &repo, &error), &error);
        cairn_heads heads = cairn_history_heads(cairn_repo_history(repo));
        assert_int_equal(heads.count, 1);
        cairn_change head;
        assert_ok(cairn_repo_get_change(repo, heads.ids, &head, &error), &error);
        /* One more may have reached the disk before its receipt was sent. */
        assert_true(memcmp(&head.id, &last.id, sizeof last.id) == 0 ||
                    memcmp(head.parents.ids, &last.id, sizeof last.id) == 0);
        cairn_repo_free(repo);
    }
    person ada;
    person_open(&ada, REPO, 1, as_it_is);
    assert_in_range(points_of(&ada, "hero"), last.points, last.points + 1);
    assert_int_equal(count_changes(&ada), points_of(&ada, "hero") + 1);
    person_close(&ada);
    assert_sound(REPO);
    print_message("%zu of the kills fell within a write\n", torn);
    assert_true(torn > 0);
    spare_calls(false);
}

/* ---- Crowds ---- */

enum {
    WRITERS = 4,
    COMMITS = 15
};

static void write_beside_others(int writer) {
    person self;
    person_open(&self, REPO, 1, as_it_is);
    for (int32_t i = 1; i <= COMMITS; i++) {
        (void)commit_points(&self, (char[]){(char)('a' + writer), '\0'}, i);
        if (i % (writer + 2) == 0) {
            catch_up(&self);
        }
    }
    _exit(0);
}

static void processes_that_commit_at_once_all_keep_their_work(void **state) {
    (void)state;
    spare_calls(true);
    start_repository();
    pid_t children[WRITERS];
    for (int i = 0; i < WRITERS; i++) {
        children[i] = start_child();
        if (!children[i]) {
            write_beside_others(i);
        }
    }
    for (int i = 0; i < WRITERS; i++) {
        int status = -1;
        assert_int_equal(waitpid(children[i], &status, 0), children[i]);
        assert_int_equal(status, 0);
    }
    person ada;
    person_open(&ada, REPO, 1, as_it_is);
    assert_int_equal(count_changes(&ada), 1 + WRITERS * COMMITS);
    for (int i = 0; i < WRITERS; i++) {
        assert_int_equal(points_of(&ada, (char[]){(char)('a' + i), '\0'}), COMMITS);
    }
    person_close(&ada);
    assert_sound(REPO);
    spare_calls(false);
}

/* ---- Full disks. SQLite lets a test stand in for its calls to the system. faults/files.c has each
 * write fail in turn. ---- */

static ssize_t refuse_write(int file, const void *bytes, size_t size, off_t at) {
    (void)file, (void)bytes, (void)size, (void)at;
    errno = ENOSPC;
    return -1;
}

static void fill_disk(bool is_full) {
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    const char *name = system->xGetSystemCall(system, "pwrite64") ? "pwrite64" : "pwrite";
    assert_int_equal(
        system->xSetSystemCall(system, name, is_full ? (sqlite3_syscall_ptr)refuse_write : NULL),
        SQLITE_OK);
}

static void a_transaction_that_meets_a_full_disk_keeps_nothing(void **state) {
    (void)state;
    start_repository();
    person ada;
    person_open(&ada, REPO, 1, as_it_is);
    assert_ok(cairn_repo_begin(ada.repo, &ada.error), &ada.error);
    (void)commit_points(&ada, "hero", 1);
    fill_disk(true);
    cairn_status status = cairn_repo_end(ada.repo, &ada.error);
    fill_disk(false);
    assert_refused(status, &ada.error, CAIRN_ERROR_IO, "the disk is full");
    set_points(&ada, "hero", 2);
    assert_refused(try_commit(&ada, NULL), &ada.error, CAIRN_ERROR_STATE, "open the repository");
    person_close(&ada);
    person_open(&ada, REPO, 1, as_it_is);
    assert_int_equal(points_of(&ada, "hero"), 0);
    assert_int_equal(count_changes(&ada), 1);
    person_close(&ada);
    assert_sound(REPO);
}

/* ---- Failed allocations ---- */

static cairn_status use_repository(const cairn_repo_desc *desc, const cairn_store *blocks,
                                   const cairn_cid *root, cairn_error *error) {
    cairn_repo *repo = NULL;
    cairn_heads version;
    cairn_status status = cairn_repo_open(REPO, desc, &repo, error);
    if (status == CAIRN_OK) {
        status = cairn_history_commit(cairn_repo_history(repo),
                                      &CAIRN_DESC(cairn_commit_desc, .store = blocks, .root = root),
                                      NULL, error);
    }
    status = status == CAIRN_OK ? cairn_repo_resolve(repo, "main~1", &version, error) : status;
    status = status == CAIRN_OK ? cairn_repo_resolve(repo, "main", &version, error) : status;
    if (status == CAIRN_OK) {
        status = cairn_history_cut(cairn_repo_history(repo), version.ids, error);
    }
    cairn_repo_free(repo);
    return status;
}

static void failed_allocations_are_errors(void **state) {
    (void)state;
    start_repository();
    person ada;
    person_open(&ada, REPO, 1, as_it_is);
    set_points(&ada, "hero", 1);
    cairn_store *blocks = NULL;
    cairn_cid root;
    assert_ok(cairn_memory_store_new(NULL, &blocks, &ada.error), &ada.error);
    assert_ok(cairn_root(cairn_world_host(ada.world), NULL, blocks, &root, &ada.error), &ada.error);
    cairn_status status = CAIRN_ERROR_MEMORY;
    test_heap heap = {0};
    for (sweep turns = SWEEP_OF(&heap, .is_slow = true); status != CAIRN_OK;) {
        cairn_error error;
        sweep_arm(&turns);
        status = use_repository(
            &CAIRN_DESC(cairn_repo_desc, .allocator = test_heap_allocator(&heap), .key = ada.key),
            blocks, &root, &error);
        (void)sweep_judge(&turns, status, &error);
        assert_int_equal(heap.live, 0);
    }
    cairn_memory_store_free(blocks);
    person_close(&ada);
    assert_sound(REPO);
}

int run_accident_tests(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(hundreds_of_kills_lose_no_acknowledged_commit),
        test_in_folder(processes_that_commit_at_once_all_keep_their_work),
        test_in_folder(a_transaction_that_meets_a_full_disk_keeps_nothing),
        test_in_folder(failed_allocations_are_errors)};
    return cmocka_run_group_tests_name("accidents", tests, NULL, NULL);
}
