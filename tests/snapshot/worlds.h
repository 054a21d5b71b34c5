/* Short ways to make worlds and take them through snapshots. Each fails the test on an error. */
#ifndef CAIRN_TESTS_SNAPSHOT_WORLDS_H
#define CAIRN_TESTS_SNAPSHOT_WORLDS_H

#include "support/support.h"

#include "cairn/cairn.h"

#define assert_done(world, call) assert_ok(call, cairn_world_error(world))
#define assert_same_root(a, b) assert_true(same_root(a, b))

cairn_world *new_world(void);
cairn_world *world_of_script(const char *code);
void run_script(cairn_world *world, const char *code);

/* The entity at a path, which must exist. */
cairn_entity at_path(cairn_world *world, const char *path);

bool same_root(cairn_cid a, cairn_cid b);
cairn_cid root_of(cairn_world *world, const cairn_selection *selection);
cairn_buffer file_of(cairn_world *world, const cairn_selection *selection, cairn_form form);
cairn_bytes bytes_of(const cairn_buffer *buffer);

cairn_status restore_file(cairn_world *world, cairn_bytes file, cairn_error *error);

/* A new world, restored from a snapshot of this one. */
cairn_world *copy_of(cairn_world *world, const cairn_selection *selection, cairn_form form);

/* Both forms restore to the same root, and are written again as the same bytes. */
void assert_round_trips(cairn_world *world, const cairn_selection *selection);

#endif
