/* A world to test, with short ways to fill it and to look at it. */
#ifndef CAIRN_TESTS_ECS_FIXTURE_H
#define CAIRN_TESTS_ECS_FIXTURE_H

#include "support/support.h"

#include "base/bytes.h"
#include "base/compiler.h"
#include "ecs/authoring.h"

typedef struct point {
    int32_t x;
    int32_t y;
} point;

typedef struct label {
    char *text;
} label;

extern const cairn_layout point_layout;
extern const cairn_layout label_layout;

enum {
    FIXTURE_SEED = 7
};

/* The running test's world, its heap, and the two types above. */
extern cairn_world *world;
extern test_heap heap;
extern cairn_entity point_type;
extern cairn_entity label_type;

/* The second fails the test if the world leaks. */
int open_world(void **state);
int close_world(void **state);

#define world_test(test) cmocka_unit_test_setup_teardown(test, open_world, close_world)
#define must(call) assert_ok((call), cairn_world_error(world))
#define must_refuse(call, status, words)                                                           \
    assert_refused((call), cairn_world_error(world), (status), (words))

cairn_entity make(cairn_entity parent, const char *name);
cairn_entity make_prefab(const char *name);
cairn_entity make_instance(const char *name, cairn_entity base);

/* Fails the test if there is no such entity. */
cairn_entity find(const char *path);

void set_point(cairn_entity entity, int32_t x);
void set_label(cairn_entity entity, const char *text);

/* These fail the test if the entity has no such value. */
int32_t point_of(cairn_entity entity);
const char *label_of(cairn_entity entity);

bool owns(cairn_entity entity, cairn_entity first, cairn_entity second);

/* A hash of all that the host interface shows: handles, ids, names, order, layouts and values. */
uint64_t fingerprint(void);

enum {
    AUDITED_INDEXES = 2048
};

/* A watch, with what each entity looked like when it was last asked. The world ends it. */
typedef struct change_auditor {
    cairn_watch *watch;
    uint64_t structures[AUDITED_INDEXES];
    uint64_t values[AUDITED_INDEXES];
} change_auditor;

void start_audit(change_auditor *auditor);

/* Fails the test unless the watch reports each entity that differs. */
void audit_changes(change_auditor *auditor);

#endif
