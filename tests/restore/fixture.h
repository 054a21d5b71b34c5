/* Short ways to restore in each mode, which the tests of this folder share. */
#ifndef CAIRN_TESTS_RESTORE_FIXTURE_H
#define CAIRN_TESTS_RESTORE_FIXTURE_H

#include "snapshot/worlds.h"

#define ROOTS(...)                                                                                 \
    (&CAIRN_DESC(cairn_selection, .roots = (const char *[]){__VA_ARGS__},                          \
                 .root_count = sizeof(const char *[]){__VA_ARGS__} / sizeof(const char *)))
#define IN_PLACE(scope)                                                                            \
    (&CAIRN_DESC(cairn_restore_desc, .mode = CAIRN_RESTORE_IN_PLACE, .selection = (scope)))

cairn_snapshot *snapshot_of(cairn_world *world, const cairn_selection *selection);
void restore(cairn_world *world, const cairn_snapshot *snapshot, const cairn_restore_desc *desc);
void unload(cairn_world *world, const cairn_selection *selection);

/* Zero if no entity has the id. */
cairn_entity with_id(cairn_world *world, cairn_id id);
cairn_origin origin_of(cairn_world *world, cairn_entity entity);
size_t count_entities(cairn_world *world);

/* Has each allocation of `attempt` fail in turn, in a world that the script makes. A failure must
 * leave the world as it was, and a success give what it gives with enough memory. */
typedef cairn_status attempt_fn(cairn_world *world, const void *context, cairn_error *error);
void sweep_allocations(const char *script, attempt_fn *attempt, const void *context);

#endif
