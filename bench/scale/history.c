/* The shapes that are long histories of a small world. */
#include "../workload.h"
#include "scale.h"

#include "cairn/sync.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ENTITIES = 1000,
    EDITS = 3,
    TURNS_PER_SPAWN = 20,
    LAG = 2, /* Turns that a change takes to reach the other replica. */
    REPEATS = 3
};

static cairn_error error;

#define MUST(call) bench_require_ok((call), &error)

/* ---- Memory ---- */

typedef struct tally {
    size_t size;
    size_t peak;
} tally;

typedef union piece_head {
    size_t size;
    max_align_t alignment;
} piece_head;

static void *resize(void *context, void *memory, size_t size) {
    tally *used = context;
    piece_head *head = memory ? (piece_head *)memory - 1 : NULL;
    used->size = used->size + size - (head ? head->size : 0);
    used->peak = used->size > used->peak ? used->size : used->peak;
    if (!size) {
        free(head);
        return NULL;
    }
    head = realloc(head, sizeof *head + size);
    if (!head) {
        return NULL;
    }
    head->size = size;
    return head + 1;
}

/* ---- Replicas ---- */

typedef struct replica {
    char path[1024];
    const cairn_key *key;
    bench_world live;
    uint64_t random;
    tally memory; /* Of the repository. */
    cairn_repo *repo;
} replica;

static cairn_history *history_of(const replica *self) {
    return cairn_repo_history(self->repo);
}

static void open_file(replica *self, bool create) {
    self->memory.peak = 0;
    MUST(cairn_repo_open(self->path,
                         &CAIRN_DESC(cairn_repo_desc, .allocator = {resize, &self->memory},
                                     .create = create, .key = self->key,
                                     .host = cairn_world_host(self->live.world)),
                         &self->repo, &error));
}

static void start(replica *self, const cairn_key *key, size_t entities, uint64_t seed) {
    const char *folder = getenv("TMPDIR");
    *self = (replica){.key = key, .live = bench_world_new(entities), .random = seed};
    (void)snprintf(self->path, sizeof self->path, "%s/cairn-scale-XXXXXX",
                   folder && *folder ? folder : "/tmp");
    int file = mkstemp(self->path);
    bench_require(file >= 0 && close(file) == 0, "cannot make a file in TMPDIR");
    open_file(self, true);
}

/* Leaves it with nothing in memory but the state of its heads. */
static void reopen(replica *self) {
    cairn_repo_free(self->repo);
    scale_start();
    open_file(self, false);
    MUST(cairn_history_checkout(history_of(self), NULL, NULL, &error));
    scale_stop("open", 1);
}

static void discard(replica *self) {
    cairn_repo_free(self->repo);
    bench_world_free(&self->live);
    (void)remove(self->path);
}

static cairn_cid commit(cairn_history *history) {
    cairn_cid id;
    MUST(cairn_history_commit(history, NULL, &id, &error));
    return id;
}

/* Gives the change in the middle. One transaction, so as not to wait for the disk each time. */
static cairn_cid commit_many(replica *self, size_t count) {
    cairn_cid middle = {0};
    MUST(cairn_repo_begin(self->repo, &error));
    for (size_t i = 0; i < count; i++) {
        bench_world_edit(&self->live, EDITS, &self->random);
        cairn_cid id = commit(history_of(self));
        middle = i == count / 2 ? id : middle;
    }
    MUST(cairn_repo_end(self->repo, &error));
    return middle;
}

static size_t pull(replica *self, const char *address) {
    cairn_remote *remote = NULL;
    cairn_sync_report report;
    MUST(cairn_remote_open(address, &CAIRN_DESC(cairn_remote_desc, .key = self->key), &remote,
                           &error));
    MUST(cairn_sync(self->repo, remote, &CAIRN_DESC(cairn_sync_desc, .only_receive = true), &report,
                    &error));
    cairn_remote_free(remote);
    return report.changes_received;
}

static void require_same_root(cairn_history *one, cairn_history *other) {
    cairn_cid roots[2];
    MUST(cairn_history_root(one, NULL, &roots[0], &error));
    MUST(cairn_history_root(other, NULL, &roots[1], &error));
    bench_require(memcmp(&roots[0], &roots[1], sizeof *roots) == 0, "two replicas differ");
}

/* ---- One line of changes ---- */

static bool count_change(void *count, const cairn_change *change) {
    (void)change;
    ++*(size_t *)count;
    return true;
}

static void look_back(replica *self, const cairn_cid *old, size_t size) {
    for (int i = 0; i < REPEATS; i++) {
        reopen(self);
        scale_note("open, bytes", (double)self->memory.peak);
        scale_start();
        MUST(cairn_history_checkout(history_of(self), &(cairn_heads){old, 1}, NULL, &error));
        scale_stop("old checkout", 1);
    }
    reopen(self);
    size_t count = 0;
    scale_start();
    MUST(cairn_history_log(history_of(self), NULL, count_change, &count, &error));
    scale_stop("log", size);
    scale_note("log, bytes", (double)self->memory.peak / (double)size);
    bench_require(count == size + 1, "the log lacks changes");

    reopen(self);
    scale_start();
    MUST(cairn_history_revert(history_of(self), old, NULL, NULL, &error));
    scale_stop("revert", 1);
}

static void clone_and_sync(replica *self, size_t size) {
    cairn_server *server = NULL;
    replica copy;
    MUST(cairn_server_new(self->path, NULL, &server, &error));
    start(&copy, self->key, 0, 0);
    scale_start();
    bench_require(pull(&copy, cairn_server_url(server)) > size, "the clone lacks changes");
    scale_stop("clone", size);
    scale_note("clone, bytes", (double)copy.memory.peak);
    for (int i = 0; i < REPEATS; i++) {
        (void)commit_many(self, 1);
        scale_start();
        bench_require(pull(&copy, cairn_server_url(server)) == 1, "a change did not come");
        scale_stop("sync of one", 1);
    }
    require_same_root(history_of(self), history_of(&copy));
    cairn_server_free(server);
    discard(&copy);
}

void scale_changes(size_t size) {
    cairn_key *key = NULL;
    replica author;
    MUST(cairn_key_new(NULL, &key, &error));
    start(&author, key, ENTITIES, 1);
    (void)commit(history_of(&author));
    scale_start();
    cairn_cid old = commit_many(&author, size);
    scale_stop("commit", size);
    scale_note("commit, bytes", (double)author.memory.peak);
    look_back(&author, &old, size);
    clone_and_sync(&author, size);
    discard(&author);
    cairn_key_free(key);
}

/* ---- Two long branches ---- */

/* Equal worlds, keys and clocks make one first change. */
void scale_branches(size_t size) {
    cairn_key *key = NULL;
    replica sides[2];
    MUST(cairn_key_new(NULL, &key, &error));
    for (size_t i = 0; i < 2; i++) {
        start(&sides[i], key, ENTITIES, i + 1);
        (void)commit(history_of(&sides[i]));
        (void)commit_many(&sides[i], size / 2);
    }
    scale_start();
    bench_require(pull(sides, sides[1].path) == size / 2, "the sync lacks changes");
    scale_stop("sync", size / 2);
    scale_start();
    MUST(cairn_history_checkout(history_of(sides), NULL, NULL, &error));
    (void)commit_many(sides, 1);
    scale_stop("merge", size);
    scale_note("merge, bytes", (double)sides[0].memory.peak / (double)size);
    reopen(sides);
    discard(&sides[0]);
    discard(&sides[1]);
    cairn_key_free(key);
}

/* ---- Two replicas that are never both up to date ---- */

typedef struct player {
    bench_world live;
    cairn_history *history;
    cairn_buffer sent[LAG + 1];
} player;

static void hear(player *self, cairn_buffer *pack) {
    if (pack->size) {
        MUST(cairn_history_import(self->history, (cairn_bytes){pack->data, pack->size}, NULL,
                                  &error));
        MUST(cairn_history_checkout(self->history, NULL, NULL, &error));
    }
    cairn_buffer_free(pack);
}

static void play(player *self, cairn_entity entity, size_t turn, size_t side) {
    cairn_cid since[2];
    cairn_heads heads = cairn_history_heads(self->history);
    bench_require(heads.count <= 2, "a replica has too many heads");
    memcpy(since, heads.ids, heads.count * sizeof *since);
    bench_vector position = {(float)turn, (float)side, 0};
    bench_require(cairn_set(self->live.world, entity, self->live.position, &position,
                            sizeof position) == CAIRN_OK,
                  "cannot set a position");
    (void)commit(self->history);
    MUST(cairn_history_export(self->history,
                              &CAIRN_DESC(cairn_history_export_desc, .since = {since, heads.count}),
                              &self->sent[turn % (LAG + 1)], NULL, &error));
}

/* The two worlds have one seed, and so need ids that tell their entities apart. */
static void spawn(const player *self, size_t turn, size_t side) {
    cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .id = {{1, (uint8_t)side}});
    memcpy(desc.id.bytes + 8, &turn, sizeof turn);
    cairn_entity entity = 0;
    bench_require(cairn_entity_new(self->live.world, &desc, &entity) == CAIRN_OK, "cannot spawn");
}

typedef enum manner {
    APART,
    SPAWNING,
    ON_ONE_ENTITY
} manner;

static void play_together(size_t size, manner way) {
    uint64_t random = 1;
    player sides[2];
    tally memory = {0};
    for (size_t i = 0; i < 2; i++) {
        sides[i] = (player){.live = bench_world_new(ENTITIES)};
        MUST(cairn_history_new(&CAIRN_DESC(cairn_history_desc, .allocator = {resize, &memory},
                                           .host = cairn_world_host(sides[i].live.world)),
                               &sides[i].history, &error));
        (void)commit(sides[i].history);
    }
    scale_start();
    for (size_t turn = 0; turn < size / 2 + LAG + 1; turn++) {
        for (size_t i = 0; i < 2; i++) {
            hear(&sides[i], &sides[!i].sent[(turn + 1) % (LAG + 1)]);
            if (turn < size / 2 && way == SPAWNING &&
                bench_random(&random) % TURNS_PER_SPAWN == 0) {
                spawn(&sides[i], turn, i);
            }
            if (turn < size / 2) {
                play(&sides[i], sides[i].live.entities[way == ON_ONE_ENTITY ? 0 : i], turn, i);
            }
        }
    }
    scale_stop("commit and merge", size);
    scale_note("bytes", (double)memory.peak / (double)size);
    require_same_root(sides[0].history, sides[1].history);
    for (size_t i = 0; i < 2; i++) {
        cairn_history_free(sides[i].history);
        bench_world_free(&sides[i].live);
    }
}

void scale_players(size_t size) {
    play_together(size, APART);
}

void scale_spawners(size_t size) {
    play_together(size, SPAWNING);
}

void scale_rivals(size_t size) {
    play_together(size, ON_ONE_ENTITY);
}
