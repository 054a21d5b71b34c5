/* Worlds that tests edit by short programs, and their conflicts as text. */
#ifndef CAIRN_TESTS_HISTORY_FIXTURE_H
#define CAIRN_TESTS_HISTORY_FIXTURE_H

#include "support/support.h"

#include "cairn/cairn.h"

#define assert_done(world, call) assert_ok((call), cairn_world_error(world))
#define assert_same_root(a, b) assert_memory_equal((a), (b), sizeof(cairn_cid))

cairn_world *new_world(uint64_t seed);

/* Runs steps that are separated by '~'. Each is a script, or one of
 *
 *     !delete PATH      !rename PATH NAME    !move PATH PARENT      !before PATH SIBLING
 *     !new PARENT NAME  !add PATH A [B]      !remove PATH A [B]
 *
 * where a parent or sibling of "-" is none. */
void edit(cairn_world *world, const char *steps);

cairn_cid root_of(cairn_world *world, const cairn_store *store);

/* The root of a new world after `first` and then `second`. */
cairn_cid root_after(const cairn_store *store, uint64_t seed, const char *first,
                     const char *second);

/* A line for each conflict: "KIND PATH PART MEMBER LIVE OTHER", less what is empty. An id in a path
 * is a bare '#'. It lasts until the next call. */
const char *spell_conflicts(const cairn_store *store, const cairn_cid *root);

/* Gives every conflict the one resolution. */
cairn_cid resolve_all(const cairn_store *store, const cairn_cid *root, cairn_resolution resolution);

/* Checks that a root restores into a world that has that root. Returns the world. */
cairn_world *restored(const cairn_store *store, const cairn_cid *root, uint64_t seed);

/* Fails, showing the difference, unless the roots are equal. */
void assert_same_content(const cairn_store *store, const cairn_cid *found,
                         const cairn_cid *expected);

#endif
