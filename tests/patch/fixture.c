/* What the tests of patches share. */
#include "patch/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEPT (sizeof((fixture *)NULL)->patches / sizeof(cairn_patch *))

int fixture_set_up(void **state) {
    fixture *test = calloc(1, sizeof *test);
    *state = test;
    return !test || cairn_memory_store_new(NULL, &test->store, NULL) != CAIRN_OK;
}

int fixture_tear_down(void **state) {
    fixture *test = *state;
    for (size_t i = 0; i < KEPT; i++) {
        cairn_patch_free(test->patches[i]);
    }
    cairn_memory_store_free(test->store);
    free(test);
    return 0;
}

cairn_cid store_root(fixture *test, cairn_world *world, const cairn_selection *selection) {
    cairn_cid root;
    assert_ok(cairn_root(cairn_world_host(world), selection, test->store, &root, &test->error),
              &test->error);
    return root;
}

const cairn_patch *keep_patch(fixture *test, cairn_patch *patch) {
    cairn_patch **place = &test->patches[test->patch_count++ % KEPT];
    cairn_patch_free(*place);
    *place = patch;
    return patch;
}

/* It goes through its bytes, as one that was sent. */
const cairn_patch *patch_between(fixture *test, cairn_cid before, cairn_cid after) {
    cairn_patch *made;
    cairn_patch *opened;
    assert_ok(cairn_patch_new(test->store, &before, &after, NULL, &made, &test->error),
              &test->error);
    assert_ok(cairn_patch_open(cairn_patch_bytes(made), NULL, &opened, &test->error), &test->error);
    cairn_patch_free(made);
    return keep_patch(test, opened);
}

const cairn_patch *inverse_of(fixture *test, const cairn_patch *patch) {
    cairn_patch *inverse;
    assert_ok(cairn_patch_invert(patch, &inverse, &test->error), &test->error);
    return keep_patch(test, inverse);
}

const cairn_patch *composition_of(fixture *test, const cairn_patch *first,
                                  const cairn_patch *second) {
    cairn_patch *both;
    assert_ok(cairn_patch_compose(first, second, &both, &test->error), &test->error);
    return keep_patch(test, both);
}

static void note_conflict(void *context, const cairn_patch_conflict *conflict) {
    fixture *test = context;
    size_t size = strlen(test->conflicts);
    (void)snprintf(test->conflicts + size, sizeof test->conflicts - size, "%s %s %s: %s\n",
                   conflict->path, conflict->part, conflict->member, conflict->message);
}

cairn_status try_apply(fixture *test, cairn_world *world, const cairn_patch *patch,
                       bool apply_rest) {
    cairn_patch_apply_desc desc = CAIRN_DESC(cairn_patch_apply_desc, .on_conflict = note_conflict,
                                             .context = test, .apply_rest = apply_rest);
    test->conflicts[0] = '\0';
    return cairn_patch_apply(cairn_world_host(world), patch, &desc, &test->error);
}

void assert_arrives(fixture *test, cairn_world *world, const cairn_selection *selection,
                    const cairn_patch *patch) {
    assert_ok(try_apply(test, world, patch, false), &test->error);
    assert_same_root(root_of(world, selection), cairn_patch_after(patch));
}

void assert_same_patch(const cairn_patch *a, const cairn_patch *b) {
    assert_int_equal(cairn_patch_bytes(a).size, cairn_patch_bytes(b).size);
    assert_memory_equal(cairn_patch_bytes(a).data, cairn_patch_bytes(b).data,
                        cairn_patch_bytes(a).size);
}

void assert_laws(fixture *test, cairn_world *world, const cairn_cid roots[3]) {
    const cairn_patch *first = patch_between(test, roots[0], roots[1]);
    const cairn_patch *second = patch_between(test, roots[1], roots[2]);
    const cairn_patch *both = composition_of(test, first, second);
    const cairn_patch *back = inverse_of(test, both);
    assert_same_patch(both, patch_between(test, roots[0], roots[2]));
    assert_same_patch(back, patch_between(test, roots[2], roots[0]));
    assert_same_patch(composition_of(test, both, back), patch_between(test, roots[0], roots[0]));

    cairn_diff *diff;
    assert_ok(cairn_patch_describe(first, &diff, &test->error), &test->error);
    assert_int_equal(cairn_diff_count(diff) == 0, same_root(roots[0], roots[1]));
    cairn_diff_free(diff);

    assert_arrives(test, world, NULL, first);
    assert_arrives(test, world, NULL, first);
    assert_arrives(test, world, NULL, second);
    assert_arrives(test, world, NULL, back);
    cairn_world_free(world);
}
