/* A world to test, with the types of kinds.h. */
#ifndef CAIRN_TESTS_DESCRIBE_FIXTURE_H
#define CAIRN_TESTS_DESCRIBE_FIXTURE_H

#include "describe/kinds.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "support/support.h"

/* The running test's world, and its heap. */
extern cairn_world *world;
extern test_heap heap;

/* The second fails the test if the world leaks. */
int open_world(void **state);
int close_world(void **state);

#define world_test(test) cmocka_unit_test_setup_teardown(test, open_world, close_world)
#define must(call) assert_ok((call), cairn_world_error(world))
#define must_refuse(call, status, words)                                                           \
    assert_refused((call), cairn_world_error(world), (status), (words))

/* These fail the test if they fail. */
cairn_world *new_world(void);
cairn_entity make(const char *name);
cairn_entity type_in(cairn_world *where, const cairn_layout *layout);

/* Fails the test unless both types have the same layout record, and so the same hash. */
void assert_same_record(const cairn_world *one, cairn_entity type, const cairn_world *other,
                        cairn_entity other_type);

/* Saves the world, and puts a new one with these types, restored from that, in its place. */
void reload(const cairn_layout *const *types, size_t count);

/* ALL_KINDS, as this C file has them. */
extern const cairn_layout *const kinds_in_c[];

#ifdef __cplusplus
}
#endif

#endif
