/* A snapshot's blocks, and all that reads them: restoring, diffs, making patches, desync searches,
 * merges and conflicts. The first byte of an input chooses one, and the rest is a bundle that ends
 * in the root. It may link to the blocks of the scene. */
#include "bundle.h"
#include "scene.h"

#include "cairn/desync.h"
#include "cairn/merge.h"
#include "cairn/patch.h"

#include <stdlib.h>

enum {
    RESTORE,
    RESTORE_OVER,
    DIFF,
    PATCH,
    DESYNC,
    MERGE,
    CONFLICTS,
    MODES
};

typedef struct subject {
    cairn_store store;
    cairn_cid root;
    cairn_cid scene;
    cairn_snapshot *snapshot; /* NULL if it is refused. Most readers do not check as much. */
    uint8_t choice;
} subject;

static void require_sound(const cairn_store *store, cairn_cid root) {
    cairn_error error;
    cairn_snapshot *snapshot;
    fuzz_require_ok(cairn_snapshot_new(store, &root, NULL, &snapshot, &error), &error);
    cairn_snapshot_free(snapshot);
}

/* Whether a call succeeded, as it must if the snapshot is sound. */
static bool has_read(const subject *given, cairn_status status, const cairn_error *error) {
    if (given->snapshot) {
        fuzz_require_ok(status, error);
    }
    return !fuzz_refused(status, error);
}

static void check_restore(const subject *given) {
    if (given->snapshot) {
        fuzz_check_restore(given->snapshot);
    }
}

static void check_restore_over(const subject *given) {
    if (!given->snapshot) {
        return;
    }
    cairn_error error;
    cairn_world *world = fuzz_scene(0);
    cairn_restore_desc desc =
        CAIRN_DESC(cairn_restore_desc,
                   .mode = given->choice % 2 ? CAIRN_RESTORE_FRESH_IDS : CAIRN_RESTORE_IN_PLACE);
    cairn_status status = cairn_restore(cairn_world_host(world), given->snapshot, &desc, &error);
    cairn_cid root = fuzz_check_world(world);
    fuzz_require(!fuzz_refused(status, &error) || fuzz_same_cid(root, given->scene));
    cairn_world_free(world);
}

static void check_diff(const subject *given) {
    cairn_error error;
    cairn_diff *diff = NULL;
    cairn_diff_desc desc = CAIRN_DESC(cairn_diff_desc, .find_all_paths = given->choice % 2);
    if (has_read(given,
                 cairn_diff_new(&given->store, &given->scene, &given->root, &desc, &diff, &error),
                 &error)) {
        fuzz_require(!given->snapshot ||
                     fuzz_same_cid(given->root, given->scene) == !cairn_diff_count(diff));
    }
    cairn_diff_free(diff);
    cairn_store *target = fuzz_store();
    (void)fuzz_refused(
        cairn_blocks_since(&given->store, &given->scene, &given->root, NULL, target, &error),
        &error);
    cairn_memory_store_free(target);
}

static void check_patch(const subject *given) {
    cairn_error error;
    cairn_patch *patch = NULL;
    cairn_patch *again = NULL;
    cairn_status status =
        cairn_patch_new(&given->store, &given->scene, &given->root, NULL, &patch, &error);
    if (has_read(given, status, &error) && given->snapshot) {
        fuzz_require_ok(cairn_patch_open(cairn_patch_bytes(patch), NULL, &again, &error), &error);
        cairn_world *world = fuzz_scene(0);
        status = cairn_patch_apply(cairn_world_host(world), patch, NULL, &error);
        cairn_cid wanted = fuzz_refused(status, &error) ? given->scene : given->root;
        fuzz_require(fuzz_same_cid(fuzz_root(world), wanted));
        cairn_world_free(world);
    }
    cairn_patch_free(again);
    cairn_patch_free(patch);
}

static void check_desync(const subject *given) {
    cairn_error error;
    cairn_desync *desync = NULL;
    /* A root that is among our own blocks is read at once. */
    bool goes_on = has_read(
        given,
        cairn_desync_new(fuzz_scene_blocks(0), &given->scene, &given->root, NULL, &desync, &error),
        &error);
    for (const cairn_cid *wanted; goes_on && cairn_desync_wanted(desync, &wanted);) {
        cairn_bytes block;
        goes_on = given->store.get(given->store.context, wanted, &block, NULL) == CAIRN_OK &&
                  has_read(given, cairn_desync_give(desync, block, &error), &error);
    }
    fuzz_require(goes_on ? cairn_desync_report(desync) != NULL : !given->snapshot);
    cairn_desync_free(desync);
}

static void check_merge(const subject *given) {
    cairn_error error;
    cairn_cid sides[] = {fuzz_scene_root(1), given->root};
    cairn_cid merged[2];
    cairn_status status =
        cairn_merge(&given->store, &given->scene, &sides[0], &sides[1], NULL, &merged[0], &error);
    if (!fuzz_refused(status, &error) && given->snapshot) {
        require_sound(&given->store, merged[0]);
        fuzz_require_ok(cairn_merge(&given->store, &given->scene, &sides[1], &sides[0], NULL,
                                    &merged[1], &error),
                        &error);
        fuzz_require(fuzz_same_cid(merged[0], merged[1]));
    }
}

static void check_conflicts(const subject *given) {
    cairn_error error;
    cairn_conflicts *conflicts;
    if (fuzz_refused(cairn_conflicts_new(&given->store, &given->root, NULL, &conflicts, &error),
                     &error)) {
        return;
    }
    size_t count = cairn_conflicts_count(conflicts);
    cairn_resolution *resolutions = calloc(count + 1, sizeof *resolutions);
    fuzz_require(resolutions);
    for (size_t i = 0; i < count; i++) {
        resolutions[i] =
            given->choice >> i % 4 & 1 ? CAIRN_RESOLVE_KEEP_LIVE : CAIRN_RESOLVE_TAKE_OTHER;
    }
    cairn_cid root;
    cairn_status status =
        cairn_conflicts_resolve(conflicts, &given->store, resolutions, &root, &error);
    if (!fuzz_refused(status, &error) && given->snapshot) {
        require_sound(&given->store, root);
    }
    free(resolutions);
    cairn_conflicts_free(conflicts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const checks[MODES])(const subject *) = {
        check_restore, check_restore_over, check_diff,     check_patch,
        check_desync,  check_merge,        check_conflicts};
    cairn_error error;
    cairn_bytes input = {data, size};
    uint8_t first = fuzz_take_byte(&input);
    fuzz_bundle bundle = {0};
    cairn_store *own = fuzz_store();
    subject given = {.store = fuzz_store_over_scene(own),
                     .root = fuzz_bundle_take_all(&bundle, input).cid,
                     .scene = fuzz_scene_root(0),
                     .choice = first / MODES};
    fuzz_bundle_put(&bundle, own);
    (void)fuzz_refused(cairn_record_check(bundle.blocks[given.choice % bundle.count].bytes, &error),
                       &error);
    (void)fuzz_refused(cairn_snapshot_new(&given.store, &given.root, NULL, &given.snapshot, &error),
                       &error);
    checks[first % MODES](&given);
    cairn_snapshot_free(given.snapshot);
    cairn_memory_store_free(own);
    fuzz_bundle_free(&bundle);
    return 0;
}

/* ---- Seeds ---- */

static void seed_root(const cairn_store *store, cairn_cid root, const cairn_store *known) {
    fuzz_bundle bundle = {0};
    fuzz_bundle_add_tree(&bundle, store, root, known);
    for (unsigned mode = 0; mode < MODES; mode++) {
        fuzz_seed_in_mode((uint8_t)mode, fuzz_bytes(&bundle.input));
    }
    fuzz_bundle_free(&bundle);
}

static void seed_world(const char *script, const char *selected) {
    cairn_error error;
    cairn_cid root;
    cairn_store *store = fuzz_store();
    cairn_world *world = script ? fuzz_world(script) : fuzz_scene(0);
    cairn_selection selection =
        CAIRN_DESC(cairn_selection, .roots = &selected, .root_count = selected != NULL);
    fuzz_require_ok(cairn_root(cairn_world_host(world), &selection, store, &root, &error), &error);
    seed_root(store, root, NULL);
    cairn_world_free(world);
    cairn_memory_store_free(store);
}

static void seed_merge(unsigned ours, unsigned theirs) {
    cairn_error error;
    cairn_store *own = fuzz_store();
    cairn_store store = fuzz_store_over_scene(own);
    cairn_cid roots[] = {fuzz_scene_root(0), fuzz_scene_root(ours), fuzz_scene_root(theirs), {0}};
    fuzz_put_scene(ours, own);
    fuzz_put_scene(theirs, own);
    fuzz_require_ok(cairn_merge(&store, &roots[0], &roots[1], &roots[2], NULL, &roots[3], &error),
                    &error);
    seed_root(&store, roots[3], fuzz_scene_blocks(0));
    cairn_memory_store_free(own);
}

void fuzz_seeds(void) {
    seed_world("struct P(x: f32)\nT {}\nprefab p { P }\na : p { T; (T, p); _ {} }", NULL);
    seed_world(fuzz_crowd, NULL);
    seed_world(NULL, NULL);
    seed_world(NULL, "port.tug");
    for (unsigned edition = 1; edition < FUZZ_EDITIONS; edition++) {
        seed_root(fuzz_scene_blocks(edition), fuzz_scene_root(edition), fuzz_scene_blocks(0));
    }
    seed_merge(1, 3);
    seed_merge(4, 5);
    seed_merge(4, 6);
    seed_merge(6, 7);
}
