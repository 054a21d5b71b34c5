/* Patches: opening, describing, inverting, composing and applying them. */
#include "scene.h"

#include "cairn/patch.h"

static void check_conflict(void *context, const cairn_patch_conflict *conflict) {
    (void)context;
    fuzz_require(conflict->path && conflict->message[0]);
}

static void check_apply(const cairn_patch *patch, bool apply_rest) {
    cairn_error error;
    cairn_world *world = fuzz_scene(0);
    cairn_patch_apply_desc desc =
        CAIRN_DESC(cairn_patch_apply_desc, .on_conflict = check_conflict, .apply_rest = apply_rest);
    if (fuzz_refused(cairn_patch_apply(cairn_world_host(world), patch, &desc, &error), &error)) {
        fuzz_require(fuzz_same_cid(fuzz_root(world), fuzz_scene_root(0)));
    } else {
        (void)fuzz_check_world(world);
    }
    cairn_world_free(world);
}

static void check_inverse(const cairn_patch *patch) {
    cairn_error error;
    cairn_patch *inverse = NULL;
    cairn_patch *again = NULL;
    cairn_patch *both = NULL;
    if (!fuzz_refused(cairn_patch_invert(patch, &inverse, &error), &error)) {
        fuzz_require_ok(cairn_patch_invert(inverse, &again, &error), &error);
        fuzz_require(fuzz_same_bytes(cairn_patch_bytes(again), cairn_patch_bytes(patch)));
        (void)fuzz_refused(cairn_patch_compose(patch, inverse, &both, &error), &error);
    }
    cairn_patch_free(both);
    cairn_patch_free(again);
    cairn_patch_free(inverse);
}

static cairn_patch *patch_between(unsigned before, unsigned after) {
    cairn_error error;
    cairn_patch *patch;
    cairn_store *store = fuzz_store();
    cairn_cid roots[] = {fuzz_scene_root(before), fuzz_scene_root(after)};
    fuzz_put_scene(before, store);
    fuzz_put_scene(after, store);
    fuzz_require_ok(cairn_patch_new(store, &roots[0], &roots[1], NULL, &patch, &error), &error);
    cairn_memory_store_free(store);
    return patch;
}

/* After a sound patch that leads to the original. */
static void check_composed(const cairn_patch *patch, unsigned edition) {
    static cairn_patch *firsts[FUZZ_EDITIONS];
    firsts[edition] = firsts[edition] ? firsts[edition] : patch_between(edition, 0);
    cairn_error error;
    cairn_patch *both = NULL;
    (void)fuzz_refused(cairn_patch_compose(firsts[edition], patch, &both, &error), &error);
    cairn_patch_free(both);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cairn_error error;
    cairn_bytes input = {data, size};
    uint8_t choice = fuzz_take_byte(&input);
    cairn_patch *patch;
    if (fuzz_refused(cairn_patch_open(input, NULL, &patch, &error), &error)) {
        return 0;
    }
    fuzz_require(fuzz_same_bytes(cairn_patch_bytes(patch), input));
    if (choice % 4 < 2) {
        check_apply(patch, choice % 2);
    } else if (choice % 4 == 2) {
        check_composed(patch, choice / 4U % FUZZ_EDITIONS);
    } else {
        cairn_diff *diff = NULL;
        (void)fuzz_refused(cairn_patch_describe(patch, &diff, &error), &error);
        cairn_diff_free(diff);
        check_inverse(patch);
    }
    cairn_patch_free(patch);
    return 0;
}

void fuzz_seeds(void) {
    for (unsigned edition = 1; edition < FUZZ_EDITIONS; edition++) {
        for (unsigned choice = 0; choice < 4; choice++) {
            cairn_patch *patch = patch_between(choice == 1 ? edition - 1 : 0, edition);
            fuzz_seed_in_mode((uint8_t)(choice + 4 * (edition - 1)), cairn_patch_bytes(patch));
            cairn_patch_free(patch);
        }
    }
    cairn_buffer golden = fuzz_read_file("tests/golden/edit.patch");
    fuzz_seed_in_mode(3, fuzz_bytes(&golden));
    cairn_buffer_free(&golden);
}
