/* A store that counts its reads, with ways to put worlds in it and to spell their differences. */
#ifndef CAIRN_TESTS_DIFF_HARNESS_H
#define CAIRN_TESTS_DIFF_HARNESS_H

#include "support/support.h"

#include "cairn/diff.h"
#include "cairn/ecs.h"
#include "cairn/snapshot.h"

typedef struct harness {
    cairn_store *blocks;
    cairn_store store; /* Reads `blocks`. */
    size_t reads;
    size_t lose_read;   /* The read that finds nothing, from 1. */
    size_t damage_read; /* The read whose last byte is flipped, from 1. */
    cairn_buffer lent;  /* Overwritten by each read, as a store may. */
    cairn_world *world;
    cairn_selection selection;
    cairn_diff_desc desc;
    cairn_cid roots[2]; /* The last two that were taken. */
    cairn_diff *diff;
    cairn_buffer text;
    cairn_error error;
} harness;

int harness_set_up(void **state);
int harness_tear_down(void **state);
#define HARNESS_TEST(test) cmocka_unit_test_setup_teardown(test, harness_set_up, harness_tear_down)

#define assert_done(test, call) assert_ok((call), cairn_world_error((test)->world))

void harness_new_world(harness *test);
void harness_run(harness *test, const char *code);

/* Snapshots the world. */
void harness_take_root(harness *test);

/* Compares the last two roots into `diff`, counting `reads` from zero. */
cairn_status harness_compare(harness *test);

/* The same as text: a line for each change, then one for each of its fields. An id in a path is
 * spelled as a bare '#'. */
const char *harness_spell(harness *test);

/* Takes a root, and checks how it differs from the one before. */
#define assert_changes(test, expected)                                                             \
    do {                                                                                           \
        harness_take_root(test);                                                                   \
        assert_string_equal(harness_spell(test), (expected));                                      \
    } while (0)

#endif
