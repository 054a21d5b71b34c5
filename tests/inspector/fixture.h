/* An inspector on a small world, and ways to check its answers with another JSON parser. */
#ifndef CAIRN_TESTS_INSPECTOR_FIXTURE_H
#define CAIRN_TESTS_INSPECTOR_FIXTURE_H

#include "support/support.h"

#include "cairn/cairn.h"

#include <cjson/cJSON.h>

typedef struct fixture {
    test_heap heap;
    cairn_world *world;
    const cairn_host *host;
    cairn_registry *registry;
    cairn_bus *bus;
    cairn_undo_stack *undo;
    cairn_inspector *inspector;
    cairn_inspector_script script;
    cJSON *answer;
} fixture;

/* A world of kinds.flecs with an editor, and an inspector that may edit it. */
int open_fixture(void **state);
int close_fixture(void **state);
#define INSPECTOR_TEST(name) cmocka_unit_test_setup_teardown(name, open_fixture, close_fixture)

/* Frees all but the world. */
void close_editor(fixture *self);

/* What the inspector was made with, and a new inspector in its place. */
cairn_inspector_desc fixture_desc(const fixture *self);
void reopen(fixture *self, const cairn_inspector_desc *desc);

cairn_cid root_of(const fixture *self);
#define assert_root(self, wanted) assert_memory_equal(root_of(self).digest, (wanted).digest, 32)

/* In a body and in expected JSON, a single quote stands for a double one. */

/* `route` may have a query after it. Returns the HTTP status, and keeps the answer. */
int send_request(fixture *self, const char *route, const char *body, bool is_trusted);

#define ask(self, route, body) check_status(self, route, body, 200, "", __FILE__, __LINE__)
#define refused(self, route, body, status, words)                                                  \
    check_status(self, route, body, status, words, __FILE__, __LINE__)
void check_status(fixture *self, const char *route, const char *body, int status, const char *words,
                  const char *file, int line);

/* A path joins keys and positions with slashes. The step "key=text" finds the first item of a list
 * that has it. NULL if there is no such thing. */
const cJSON *found_at(const fixture *self, const char *path);

/* `json` is NULL for something that must be absent. */
#define expect(self, path, json) check_json(self, path, json, __FILE__, __LINE__)
void check_json(const fixture *self, const char *path, const char *json, const char *file,
                int line);

#endif
