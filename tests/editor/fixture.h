/* A world with its editor services, and short ways to edit it. */
#ifndef CAIRN_TESTS_EDITOR_FIXTURE_H
#define CAIRN_TESTS_EDITOR_FIXTURE_H

#include "support/support.h"

#include "base/compiler.h"
#include "cairn/cairn.h"

#include <string.h>

typedef struct point {
    int32_t x;
    int32_t y;
} point;

typedef struct label {
    char *text;
} label;

typedef struct aim {
    cairn_entity target;
} aim;

/* One member of each sync mode, and one that is never saved. */
typedef struct mixed {
    int32_t synced;
    int32_t latest;
    int32_t ephemeral;
    int32_t runtime;
} mixed;

extern const cairn_layout point_layout;
extern const cairn_layout mixed_layout;

/* The running test's world and services. Those that it has not made are NULL. */
extern test_heap heap;
extern cairn_error error;
extern cairn_world *world;
extern const cairn_host *host;
extern cairn_registry *registry;
extern cairn_bus *bus;
extern cairn_undo_stack *stack;
extern cairn_entity point_type;
extern cairn_entity label_type;
extern cairn_entity aim_type;
extern cairn_entity mixed_type;

/* The first makes all but the stack. The last fails the test if anything leaks. */
int open_bus(void **state);
int open_editor(void **state);
int close_editor(void **state);

/* Replaces the stack with a new one. */
void start_history(size_t budget);

#define bus_test(test) cmocka_unit_test_setup_teardown(test, open_bus, close_editor)
#define editor_test(test) cmocka_unit_test_setup_teardown(test, open_editor, close_editor)

/* For a call on the world, and for one that takes `&error`. */
#define edit(call) assert_ok((call), cairn_world_error(world))
#define must(call) assert_ok((call), &error)
#define must_refuse(call, status, words) assert_refused((call), &error, (status), (words))

#define begin_group(label) must(cairn_bus_begin_group(bus, (label), &error))
#define end_group() must(cairn_bus_end_group(bus, &error))
#define undo() must(cairn_undo(stack, &error))
#define redo() must(cairn_redo(stack, &error))

cairn_entity make(cairn_entity parent, const char *name);

/* Registers a type like `layout` under another path. */
cairn_entity make_type(cairn_layout layout, const char *path, cairn_sync_mode sync);

void set_point(cairn_entity entity, cairn_entity type, int32_t x);

/* Fails the test if the entity has no such value. */
int32_t point_of(cairn_entity entity, cairn_entity type);

cairn_cid root(void);
#define assert_root(expected)                                                                      \
    do {                                                                                           \
        cairn_cid found = root();                                                                  \
        assert_memory_equal(&found, &(expected), sizeof found);                                    \
    } while (0)

int run_registry_tests(void);
int run_bus_tests(void);
int run_undo_tests(void);
int run_failure_tests(void);
int run_random_edit_tests(void);

#endif
