/* Worlds in one store, with ways to make and apply the patches between their roots. */
#ifndef CAIRN_TESTS_PATCH_FIXTURE_H
#define CAIRN_TESTS_PATCH_FIXTURE_H

#include "snapshot/scene.h"

typedef struct fixture {
    cairn_store *store;
    cairn_patch *patches[8]; /* The latest that were made. */
    size_t patch_count;
    char conflicts[2048]; /* Of the last application, a line each. */
    cairn_error error;
} fixture;

int fixture_set_up(void **state);
int fixture_tear_down(void **state);
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

cairn_cid store_root(fixture *test, cairn_world *world, const cairn_selection *selection);

/* Has the fixture free a patch, once several more have been kept. */
const cairn_patch *keep_patch(fixture *test, cairn_patch *patch);

const cairn_patch *patch_between(fixture *test, cairn_cid before, cairn_cid after);
const cairn_patch *inverse_of(fixture *test, const cairn_patch *patch);
const cairn_patch *composition_of(fixture *test, const cairn_patch *first,
                                  const cairn_patch *second);

cairn_status try_apply(fixture *test, cairn_world *world, const cairn_patch *patch,
                       bool apply_rest);

/* Applies the patch without conflict, and checks that the world then has its second root. */
void assert_arrives(fixture *test, cairn_world *world, const cairn_selection *selection,
                    const cairn_patch *patch);

void assert_same_patch(const cairn_patch *a, const cairn_patch *b);

/* Checks every law over three roots. `world` has the first, and is freed. */
void assert_laws(fixture *test, cairn_world *world, const cairn_cid roots[3]);

#endif
