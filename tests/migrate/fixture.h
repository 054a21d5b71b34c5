/* Worlds made of scripts, and saves carried from one to another. */
#ifndef CAIRN_TESTS_MIGRATE_FIXTURE_H
#define CAIRN_TESTS_MIGRATE_FIXTURE_H

#include "support/support.h"

#include "cairn/cairn.h"

/* A world in which `types` has run as a prelude, and then `scene`. `heap` may be NULL. */
cairn_world *world_of(const char *types, const char *scene, test_heap *heap);

cairn_cid root_of(cairn_world *world);
void assert_same_root(cairn_world *world, cairn_cid expected);

/* Rules that write what they drop to `dropped`, as "Health.scratch 2; ". */
typedef struct rule_set {
    cairn_migrations *migrations;
    char dropped[256];
} rule_set;

void rule_set_open(rule_set *self, const char *rules, cairn_unknown_types unknown_types);

/* Saves `from`, and restores that into `to`. */
cairn_status carry_over(cairn_world *from, cairn_world *to, const cairn_migrations *migrations,
                        cairn_error *error);

#endif
