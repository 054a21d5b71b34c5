/* The row that measures a merge of two forks. */
#include "rows.h"
#include "workload.h"

#include "cairn/history.h"

#include <string.h>

enum {
    EDITS = 1000,
    ROUNDS = 7
};

typedef struct replica {
    bench_world world;
    cairn_history *history;
} replica;

typedef struct forks {
    replica sides[2];
    uint64_t random;
    cairn_cid root;
} forks;

static cairn_error error;

static void commit(const replica *side) {
    bench_require_ok(cairn_history_commit(side->history, NULL, NULL, &error), &error);
}

/* Equal worlds, actors and clocks make one first change, so neither has to clone the other. */
static forks forks_new(size_t count) {
    forks made = {.random = 7};
    for (size_t i = 0; i < 2; i++) {
        replica *side = &made.sides[i];
        side->world = bench_world_new(count);
        cairn_history_desc desc =
            CAIRN_DESC(cairn_history_desc, .host = cairn_world_host(side->world.world));
        bench_require_ok(cairn_history_new(&desc, &side->history, &error), &error);
        commit(side);
    }
    return made;
}

static void forks_free(forks *both) {
    for (size_t i = 0; i < 2; i++) {
        cairn_cid root;
        bench_require_ok(
            cairn_root(cairn_world_host(both->sides[i].world.world), NULL, NULL, &root, &error),
            &error);
        bench_require(memcmp(&root, &both->root, sizeof root) == 0,
                      "a world does not have the merged root");
        cairn_history_free(both->sides[i].history);
        bench_world_free(&both->sides[i].world);
    }
}

/* From the other's bytes to the merged root: the mean of the two sides. */
static double time_merge(void *context) {
    forks *both = context;
    cairn_buffer packs[2] = {{0}, {0}};
    for (size_t i = 0; i < 2; i++) {
        replica *side = &both->sides[i];
        cairn_cid since[2];
        cairn_heads heads = cairn_history_heads(side->history);
        bench_require(heads.count <= 2, "the forks have too many heads");
        memcpy(since, heads.ids, heads.count * sizeof *since);
        bench_world_edit(&side->world, EDITS, &both->random);
        commit(side);
        cairn_history_export_desc desc =
            CAIRN_DESC(cairn_history_export_desc, .since = {since, heads.count});
        bench_require_ok(cairn_history_export(side->history, &desc, &packs[i], NULL, &error),
                         &error);
    }
    cairn_cid roots[2];
    double elapsed = 0;
    for (size_t i = 0; i < 2; i++) {
        cairn_history *history = both->sides[i].history;
        cairn_bytes pack = {packs[!i].data, packs[!i].size};
        double start = bench_milliseconds();
        bench_require_ok(cairn_history_import(history, pack, NULL, &error), &error);
        bench_require_ok(cairn_history_root(history, NULL, &roots[i], &error), &error);
        elapsed += bench_milliseconds() - start;
        bench_require(cairn_history_heads(history).count == 2, "the forks did not meet");
        bench_require_ok(cairn_history_checkout(history, NULL, NULL, &error), &error);
        cairn_buffer_free(&packs[!i]);
    }
    bench_require(memcmp(&roots[0], &roots[1], sizeof *roots) == 0, "the two roots differ");
    both->root = roots[0];
    return elapsed / 2;
}

bench_result bench_merge_scale(void) {
    forks large = forks_new(1000000);
    forks small = forks_new(100000);
    bench_result result = bench_compare((bench_side){time_merge, &large},
                                        (bench_side){time_merge, &small}, ROUNDS, "ms");
    forks_free(&large);
    forks_free(&small);
    return result;
}
