/* The rows that commit to a repository and open one. */
#include "rows.h"
#include "workload.h"

#include "cairn/repo.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    COMMIT_EDITS = 100,
    COMMITS_A_ROUND = 20,
    SMALL_EDITS = 3,
    MANY_COMMITS = 10000,
    ROUNDS = 5
};

typedef struct kept_world {
    char path[1024];
    bench_world live;
    cairn_key *key;
    cairn_repo *repo;
    uint64_t random;
} kept_world;

static void commit(kept_world *self) {
    cairn_cid id;
    cairn_error error;
    bench_require_ok(cairn_history_commit(cairn_repo_history(self->repo), NULL, &id, &error),
                     &error);
    bench_require(id.codec != 0, "a commit found nothing to change");
}

static void keep(kept_world *self, size_t count) {
    const char *folder = getenv("TMPDIR");
    *self = (kept_world){.live = bench_world_new(count), .random = count};
    (void)snprintf(self->path, sizeof self->path, "%s/cairn-bench-XXXXXX",
                   folder && *folder ? folder : "/tmp");
    int file = mkstemp(self->path);
    bench_require(file >= 0 && close(file) == 0, "cannot make a file in TMPDIR");
    cairn_error error;
    bench_require_ok(cairn_key_new(NULL, &self->key, &error), &error);
    bench_require_ok(cairn_repo_open(self->path,
                                     &CAIRN_DESC(cairn_repo_desc, .create = true, .key = self->key,
                                                 .host = cairn_world_host(self->live.world)),
                                     &self->repo, &error),
                     &error);
    commit(self);
}

static void discard(kept_world *self) {
    cairn_repo_free(self->repo);
    cairn_key_free(self->key);
    bench_world_free(&self->live);
    (void)remove(self->path);
}

/* From the file to a live world that is ready for its next commit. */
static double time_open(void *context) {
    kept_world *self = context;
    bench_world copy = bench_world_new(0);
    cairn_repo *repo = NULL;
    cairn_error error;
    double start = bench_milliseconds();
    bench_require_ok(
        cairn_repo_open(self->path,
                        &CAIRN_DESC(cairn_repo_desc, .host = cairn_world_host(copy.world)), &repo,
                        &error),
        &error);
    bench_require_ok(cairn_history_checkout(cairn_repo_history(repo), NULL, NULL, &error), &error);
    double time = bench_milliseconds() - start;
    bench_require(bench_world_is_in(&self->live, copy.world), "the opened world differs");
    cairn_repo_free(repo);
    bench_world_free(&copy);
    return time;
}

static double time_commits(void *context) {
    kept_world *self = context;
    double time = 0;
    for (int i = 0; i < COMMITS_A_ROUND; i++) {
        bench_world_edit(&self->live, COMMIT_EDITS, &self->random);
        double start = bench_milliseconds();
        commit(self);
        time += bench_milliseconds() - start;
    }
    return time / COMMITS_A_ROUND;
}

static void check_head(kept_world *self) {
    cairn_repo *repo = NULL;
    cairn_change head;
    cairn_cid root;
    cairn_error error;
    bench_require_ok(cairn_repo_open(self->path, NULL, &repo, &error), &error);
    bench_require_ok(cairn_repo_get_change(repo, cairn_history_heads(cairn_repo_history(repo)).ids,
                                           &head, &error),
                     &error);
    bench_require_ok(cairn_root(cairn_world_host(self->live.world), NULL, NULL, &root, &error),
                     &error);
    bench_require(memcmp(&root, &head.root, sizeof root) == 0, "the file lacks the last commit");
    cairn_repo_free(repo);
}

bench_result bench_commit(void) {
    kept_world large;
    kept_world small;
    keep(&large, 1000000);
    keep(&small, 10000);
    bench_result result = bench_compare((bench_side){time_commits, &large},
                                        (bench_side){time_commits, &small}, ROUNDS, "ms");
    check_head(&large);
    check_head(&small);
    discard(&large);
    discard(&small);
    return result;
}

bench_result bench_open(void) {
    kept_world old;
    kept_world fresh;
    keep(&old, 100000);
    keep(&fresh, 100000);
    /* One transaction, so that setting up does not wait for the disk 10,000 times. */
    cairn_error error;
    bench_require_ok(cairn_repo_begin(old.repo, &error), &error);
    for (int i = 0; i < MANY_COMMITS; i++) {
        bench_world_edit(&old.live, SMALL_EDITS, &old.random);
        commit(&old);
    }
    bench_require_ok(cairn_repo_end(old.repo, &error), &error);
    bench_result result =
        bench_compare((bench_side){time_open, &old}, (bench_side){time_open, &fresh}, ROUNDS, "ms");
    discard(&old);
    discard(&fresh);
    return result;
}
