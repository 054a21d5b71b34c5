/* A folder for each test, and people who edit a world in a repository there. */
#ifndef CAIRN_TESTS_STORE_FIXTURE_H
#define CAIRN_TESTS_STORE_FIXTURE_H

#include "support/support.h"

#include "cairn/cairn.h"
#include "cairn/repo.h"

#include <string.h>

#define REPO "world.repo"

CAIRN_STRUCT(Score, (i32, points), (i32, lives));
CAIRN_STRUCT(Terrain, (blob, heights));

/* The test runs in a new folder, which is then deleted. */
#define test_in_folder(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)
int enter_folder(void **state);
int leave_folder(void **state);

typedef struct person {
    cairn_key *key;
    cairn_world *world;
    cairn_repo *repo;
    cairn_error error;
} person;

cairn_key *key_from(uint8_t seed);

/* Opens the file with the key of `seed`, and checks out what it has. It fills in the key and the
 * host of `desc`. */
void person_open(person *self, const char *path, uint8_t seed, cairn_repo_desc desc);
void person_create(person *self, const char *path);
void person_close(person *self);

cairn_history *history_of(person *self);

/* These make the entity if need be. */
cairn_entity entity_named(person *self, const char *name);
void set_points(person *self, const char *name, int32_t points);
int32_t points_of(person *self, const char *name);

cairn_status try_commit(person *self, cairn_cid *id);
cairn_cid commit(person *self);
cairn_cid commit_points(person *self, const char *name, int32_t points);

/* Refreshes, and checks out the heads. */
void catch_up(person *self);

size_t count_changes(person *self);
cairn_cid root_of(person *self);
void assert_sound(const char *path);

/* Runs SQL on a file from outside, and gives the first value of its last row. */
int64_t run_sql(const char *path, const char *statements);

void write_file(const char *path, const void *bytes, size_t size);
size_t size_of_file(const char *path);

#define assert_same_cid(a, b)                                                                      \
    assert_memory_equal((cairn_cid[]){a}, (cairn_cid[]){b}, sizeof(cairn_cid))

int run_key_tests(void);
int run_repository_tests(void);
int run_accident_tests(void);

#endif
