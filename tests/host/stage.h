/* A world of the subject's with a few types, and random edits to it. */
#ifndef CAIRN_TESTS_HOST_STAGE_H
#define CAIRN_TESTS_HOST_STAGE_H

#include "support/support.h"

#include "cairn/describe.h"
#include "cairn/snapshot.h"
#include "suite.h"

CAIRN_STRUCT(Point, (i32, x), (i32, y, .min = CAIRN_BOUND(-1000)));
CAIRN_VECTOR_OF((Numbers, NULL), i32);
CAIRN_STRUCT(Label, (string, text), (Numbers, numbers), (entity, link));

typedef struct stage {
    const host_subject *subject;
    void *world;
    const cairn_host *host;
    cairn_error error;
    /* These hold a Point, each in another way. */
    cairn_entity point, sparse, apart, shared, distance;
    cairn_entity label;
    cairn_entity red, likes, lives; /* The last is Exclusive. */
    cairn_entity prefab, is_a, ordered;
} stage;

#define must(stage, call) assert_ok((call), &(stage)->error)

enum {
    MOST_ENTITIES = 512
};

void stage_open(stage *self, const host_subject *subject, uint64_t id_seed);
void stage_close(stage *self);

/* Each has the host catch up first. */
cairn_entity stage_find(stage *self, const char *path);
cairn_entity_info stage_describe(stage *self, cairn_entity entity);
bool stage_owns(stage *self, cairn_entity entity, cairn_part part);
cairn_cid stage_root(stage *self);

/* The content, in the order of its ids. */
size_t stage_content(stage *self, cairn_entity entities[MOST_ENTITIES]);

cairn_entity stage_spawn(stage *self, cairn_entity parent, const char *name, int32_t x);
void stage_set(stage *self, cairn_entity entity, cairn_entity type, int32_t x);
Point *stage_point(const stage *self, cairn_entity entity);

/* The same content and the same `random` give the same edits, whatever the handles. */
void stage_edit(stage *self, uint64_t *random, size_t count);

cairn_buffer stage_save(stage *self);

cairn_status restore_file(const cairn_host *host, const cairn_buffer *file,
                          const cairn_restore_desc *desc, cairn_error *error);

void stage_keep_blocks(stage *self, const cairn_store *store, cairn_cid root);

/* A failure lists what differs, if each root came from stage_root or had its blocks kept. */
#define assert_same_root(a, b) assert_true(is_same_root((a), (b)))
bool is_same_root(cairn_cid a, cairn_cid b);

/* The tests of services.c, which run on this subject. */
int services_run(const host_subject *given);

#endif
