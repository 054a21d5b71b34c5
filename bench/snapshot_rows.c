/* The rows that time whole snapshots. */
#include "rows.h"
#include "saved_world.h"

#include "cairn/diff.h"
#include "cairn/snapshot.h"

#include <string.h>

enum {
    LARGE = 1000000,
    SMALL = 100000,
    EDITS = 100,
    ROUNDS = 5
};

static cairn_cid root_of(cairn_world *world, const cairn_store *store) {
    cairn_cid root;
    cairn_error error;
    bench_require_ok(cairn_root(cairn_world_host(world), NULL, store, &root, &error), &error);
    return root;
}

static void require_saved_root(const bench_saved_world *saved, cairn_cid root) {
    bench_require(memcmp(&root, &saved->root, sizeof root) == 0,
                  "the root differs from that of the saved world");
}

static bench_result compare_with_hashing(double (*run)(void *saved)) {
    bench_saved_world saved = bench_saved_world_new(LARGE);
    bench_result result =
        bench_compare((bench_side){run, &saved}, bench_saved_world_hashing(&saved), ROUNDS, "ms");
    bench_saved_world_free(&saved);
    return result;
}

/* ---- root, root-scale ---- */

/* Each round has a new world, so that nothing can be cached. */
static double time_root(void *context) {
    const bench_saved_world *saved = context;
    bench_world fresh = bench_world_new(saved->source.count);
    double start = bench_milliseconds();
    cairn_cid root = root_of(fresh.world, NULL);
    double elapsed = bench_milliseconds() - start;
    require_saved_root(saved, root);
    bench_world_free(&fresh);
    return elapsed;
}

bench_result bench_root(void) {
    return compare_with_hashing(time_root);
}

/* Both sides take as many entities a round. A shorter round would more often escape noise. */
static double time_root_per_entity(void *context) {
    const bench_saved_world *saved = context;
    double elapsed = 0;
    for (size_t done = 0; done < LARGE; done += saved->source.count) {
        elapsed += time_root(context);
    }
    return elapsed * 1e6 / LARGE;
}

bench_result bench_root_scale(void) {
    bench_saved_world large = bench_saved_world_new(LARGE);
    bench_saved_world small = bench_saved_world_new(SMALL);
    bench_result result =
        bench_compare((bench_side){time_root_per_entity, &large},
                      (bench_side){time_root_per_entity, &small}, ROUNDS, "ns/entity");
    bench_saved_world_free(&large);
    bench_saved_world_free(&small);
    return result;
}

/* ---- restore ---- */

static double time_restore(void *context) {
    const bench_saved_world *saved = context;
    cairn_bytes car = {saved->car.data, saved->car.size};
    cairn_snapshot *snapshot = NULL;
    cairn_world *world = NULL;
    cairn_error error;

    double start = bench_milliseconds();
    bench_require_ok(cairn_snapshot_open(car, NULL, &snapshot, &error), &error);
    bench_require_ok(cairn_world_new(NULL, &world, &error), &error);
    bench_require_ok(cairn_restore(cairn_world_host(world), snapshot, NULL, &error), &error);
    cairn_snapshot_free(snapshot);
    double elapsed = bench_milliseconds() - start;

    bench_require(bench_world_is_in(&saved->source, world), "a restored value differs");
    require_saved_root(saved, root_of(world, NULL));
    cairn_world_free(world);
    return elapsed;
}

bench_result bench_restore(void) {
    return compare_with_hashing(time_restore);
}

/* ---- diff ---- */

typedef struct edited_world {
    const bench_world *world; /* Its first EDITS entities differ between the roots. */
    cairn_store *store;
    cairn_cid before;
    cairn_cid after;
} edited_world;

static bool reports_new_position(const cairn_diff *diff, cairn_id id) {
    for (size_t i = 0; i < cairn_diff_count(diff); i++) {
        const cairn_difference *change = cairn_diff_at(diff, i);
        if (memcmp(&change->id, &id, sizeof id) == 0) {
            return change->kind == CAIRN_DIFFERENCE_CHANGED && change->field_count == 3 &&
                   strcmp(change->fields[0].part, "Position") == 0;
        }
    }
    return false;
}

static double time_diff(void *context) {
    const edited_world *edited = context;
    cairn_diff *diff = NULL;
    cairn_error error;

    double start = bench_milliseconds();
    bench_require_ok(
        cairn_diff_new(edited->store, &edited->before, &edited->after, NULL, &diff, &error),
        &error);
    double elapsed = bench_milliseconds() - start;

    bench_require(cairn_diff_count(diff) == EDITS, "the diff has the wrong number of changes");
    for (size_t i = 0; i < EDITS; i++) {
        cairn_id id = cairn_entity_id(edited->world->world, edited->world->entities[i]);
        bench_require(reports_new_position(diff, id), "the diff misses an edit");
    }
    cairn_diff_free(diff);
    return elapsed;
}

bench_result bench_diff(void) {
    bench_saved_world saved = bench_saved_world_new(LARGE);
    edited_world edited = {.world = &saved.source};
    cairn_error error;
    bench_require_ok(cairn_memory_store_new(NULL, &edited.store, &error), &error);
    edited.before = root_of(saved.source.world, edited.store);
    uint64_t random = 2;
    bench_world_edit(&saved.source, EDITS, &random);
    edited.after = root_of(saved.source.world, edited.store);

    bench_result result = bench_compare((bench_side){time_diff, &edited},
                                        bench_saved_world_hashing(&saved), ROUNDS, "ms");
    cairn_memory_store_free(edited.store);
    bench_saved_world_free(&saved);
    return result;
}
