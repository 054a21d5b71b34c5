/* An attached Flecs world, and what the tests do with one. */
#ifndef CAIRN_TESTS_FLECS_FIXTURE_H
#define CAIRN_TESTS_FLECS_FIXTURE_H

#include "support/support.h"

#include "cairn/flecs.h"
#include "cairn/snapshot.h"

/* Whatever the call last failed with. */
extern cairn_error last_error;

#define ok(call) assert_ok((call), &last_error)
#define refused(call, status, words) assert_refused((call), &last_error, (status), (words))

/* With the modules that scripts use. `desc` may be NULL. */
struct ecs_world_t *flecs_open(const cairn_flecs_desc *desc);

const cairn_host *flecs_host(struct ecs_world_t *world);
cairn_cid root_of(const cairn_host *host);
cairn_buffer save_of(const cairn_host *host);
void load_into(const cairn_host *host, const cairn_buffer *file, cairn_restore_mode mode);
void assert_root(const cairn_host *host, cairn_cid root);
bool has_root(const cairn_host *host, cairn_cid root);

/* Saves one world, restores it into another, and compares their roots. */
void assert_moves(const cairn_host *from, const cairn_host *to, cairn_restore_mode mode);

/* The same, by way of a built-in world. */
void assert_travels(struct ecs_world_t *from, struct ecs_world_t *to);

#endif
