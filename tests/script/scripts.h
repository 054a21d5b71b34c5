/* Running scripts in fresh worlds. */
#ifndef CAIRN_TESTS_SCRIPTS_H
#define CAIRN_TESTS_SCRIPTS_H

#include "support/support.h"

#include "cairn/script.h"
#include "cairn/snapshot.h"

cairn_status run_script(cairn_world *world, const char *code, cairn_error *error);

/* A world with a random seed, after the script. */
cairn_world *world_of(const char *code);
cairn_world *world_on(test_heap *heap, const char *code);
cairn_cid root_of_world(cairn_world *world);
bool same_root(const char *code, const char *other_code);
void assert_world_is(cairn_world *world, const char *plain_code);

/* `before`, `count` times `piece`, then `after`, to free(). */
char *repeat(const char *before, const char *piece, size_t count, const char *after);

#endif
