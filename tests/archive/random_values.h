/* Worlds of a random layout's values, for the tests of each format. */
#ifndef CAIRN_TESTS_ARCHIVE_RANDOM_VALUES_H
#define CAIRN_TESTS_ARCHIVE_RANDOM_VALUES_H

#include "schema/generate.h"
#include "snapshot/worlds.h"

/* A world that has only the fixture's type, as Value. */
cairn_world *world_for(const fixture *type);

/* The same with the entities e0, e1 and on. Each has the next seed's value, if that can be saved.
 */
cairn_world *world_of_values(fixture *type, uint64_t seed, size_t count);

/* For `on_broken`, since random values keep no rules. */
void let_pass(void *context, const cairn_error *finding);

#endif
