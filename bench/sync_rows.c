/* The rows that sync through a server on loopback. */
#include "rows.h"
#include "workload.h"

#include "cairn/sync.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    POSITIONS = 1000,
    LISTENERS = 50,
    CHANGES_A_ROUND = 20,
    ROUNDS = 5,
    PATIENCE = 10000,
    PATH_SIZE = 1024
};

typedef struct replica {
    char path[PATH_SIZE];
    cairn_repo *repo;
    cairn_remote *remote;
    cairn_listener *listener;
} replica;

/* An author with a live world, and a server that has all that it has committed. */
typedef struct team {
    bench_world live;
    uint64_t random;
    cairn_key *key;
    replica author;
    replica served;
    cairn_server *server;
    replica others[LISTENERS];
    size_t other_count;
} team;

static void create(replica *self, const team *all, const cairn_host *host) {
    const char *folder = getenv("TMPDIR");
    (void)snprintf(self->path, sizeof self->path, "%s/cairn-bench-XXXXXX",
                   folder && *folder ? folder : "/tmp");
    int file = mkstemp(self->path);
    bench_require(file >= 0 && close(file) == 0, "cannot make a file in TMPDIR");
    cairn_repo_desc desc =
        CAIRN_DESC(cairn_repo_desc, .create = true, .key = all->key, .host = host);
    cairn_error error;
    bench_require_ok(cairn_repo_open(self->path, &desc, &self->repo, &error), &error);
}

static void connect_to(replica *self, const team *all) {
    cairn_error error;
    cairn_remote_free(self->remote);
    bench_require_ok(cairn_remote_open(cairn_server_url(all->server),
                                       &CAIRN_DESC(cairn_remote_desc, .key = all->key),
                                       &self->remote, &error),
                     &error);
}

static cairn_sync_report exchange(replica *self) {
    cairn_sync_report report;
    cairn_error error;
    bench_require_ok(cairn_sync(self->repo, self->remote, NULL, &report, &error), &error);
    return report;
}

static void edit(team *all, size_t count) {
    cairn_error error;
    bench_world_edit(&all->live, count, &all->random);
    bench_require_ok(cairn_history_commit(cairn_repo_history(all->author.repo), NULL, NULL, &error),
                     &error);
}

static void start(team *all, size_t entities, size_t other_count) {
    *all = (team){.live = bench_world_new(entities), .random = 1, .other_count = other_count};
    cairn_error error;
    bench_require_ok(cairn_key_new(NULL, &all->key, &error), &error);
    create(&all->author, all, cairn_world_host(all->live.world));
    create(&all->served, all, NULL);
    cairn_repo_desc served = CAIRN_DESC(cairn_repo_desc, .key = all->key);
    bench_require_ok(cairn_server_new(all->served.path,
                                      &CAIRN_DESC(cairn_server_desc, .repo = &served), &all->server,
                                      &error),
                     &error);
    edit(all, 0);
    connect_to(&all->author, all);
    (void)exchange(&all->author);
    for (replica *each = all->others; each < all->others + other_count; each++) {
        create(each, all, NULL);
        connect_to(each, all);
        (void)exchange(each);
    }
}

static void discard(replica *self) {
    cairn_listener_free(self->listener);
    cairn_remote_free(self->remote);
    cairn_repo_free(self->repo);
    (void)remove(self->path);
}

static void check_and_stop(team *all) {
    cairn_cid expected;
    cairn_error error;
    bench_require_ok(cairn_root(cairn_world_host(all->live.world), NULL, NULL, &expected, &error),
                     &error);
    for (replica *each = all->others; each < all->others + all->other_count; each++) {
        cairn_cid root;
        bench_require_ok(cairn_history_root(cairn_repo_history(each->repo), NULL, &root, &error),
                         &error);
        bench_require(memcmp(&root, &expected, sizeof root) == 0, "a replica has another root");
        discard(each);
    }
    cairn_server_free(all->server);
    discard(&all->author);
    discard(&all->served);
    cairn_key_free(all->key);
    bench_world_free(&all->live);
}

/* All the bytes of a sync from a fresh connection, in both directions, with HTTP's heads. */
static double bytes_of_sync(replica *self, const team *all) {
    connect_to(self, all);
    cairn_sync_report report = exchange(self);
    bench_require(report.changes_received + report.changes_sent == 1, "no change travelled");
    return (double)(report.bytes_received + report.bytes_sent);
}

/* The larger of sending the change and fetching it. */
bench_result bench_sync_bytes(void) {
    team *all = bench_allocate(1, sizeof *all);
    start(all, 100000, 1);
    edit(all, POSITIONS);
    double up = bytes_of_sync(&all->author, all);
    double down = bytes_of_sync(all->others, all);
    check_and_stop(all);
    free(all);
    return (bench_result){up > down ? up : down,
                          POSITIONS * (sizeof(cairn_id) + sizeof(bench_vector)), "bytes"};
}

static void *send_change(void *author) {
    (void)exchange(author);
    return NULL;
}

/* From the start of the author's sync until the last listener has verified and applied the change.
 * The listeners all share this thread. */
static double time_delivery(void *context) {
    team *all = context;
    double time = 0;
    for (int i = 0; i < CHANGES_A_ROUND; i++) {
        pthread_t sender;
        edit(all, 1);
        double start_time = bench_milliseconds();
        bench_require(pthread_create(&sender, NULL, send_change, &all->author) == 0, "no thread");
        for (replica *each = all->others; each < all->others + all->other_count; each++) {
            for (bool has_come = false; !has_come;) {
                cairn_error error;
                bench_require_ok(cairn_listener_poll(each->listener, PATIENCE, &has_come, &error),
                                 &error);
                bench_require(bench_milliseconds() - start_time < PATIENCE, "a change never came");
            }
        }
        time += bench_milliseconds() - start_time;
        (void)pthread_join(sender, NULL);
    }
    return time / CHANGES_A_ROUND;
}

static void start_listening(team *all, size_t count) {
    start(all, 1000, count);
    for (replica *each = all->others; each < all->others + count; each++) {
        cairn_error error;
        bench_require_ok(
            cairn_listener_new(each->repo, each->remote, NULL, &each->listener, &error), &error);
        bench_require_ok(cairn_listener_poll(each->listener, 0, NULL, &error), &error);
        /* Real listeners have a disk each, so these do not wait in line for the one that they
         * share.
         */
        bench_require_ok(cairn_repo_begin(each->repo, &error), &error);
    }
}

bench_result bench_serve(void) {
    team *teams = bench_allocate(2, sizeof *teams);
    start_listening(&teams[0], LISTENERS);
    start_listening(&teams[1], 1);
    bench_result result = bench_compare((bench_side){time_delivery, &teams[0]},
                                        (bench_side){time_delivery, &teams[1]}, ROUNDS, "ms");
    check_and_stop(&teams[0]);
    check_and_stop(&teams[1]);
    free(teams);
    return result;
}
