/* A world with a ring, types of every sort of storage, and a simulation made of random edits. */
#ifndef CAIRN_TESTS_ROLLBACK_PEER_H
#define CAIRN_TESTS_ROLLBACK_PEER_H

#include "support/support.h"

#include "cairn/ecs.h"
#include "cairn/rollback.h"
#include "cairn/tracker.h"

typedef struct point {
    int32_t x;
    int32_t y;
} point;

typedef struct label {
    char *text;
    cairn_vector numbers; /* Of int32_t. */
    uint64_t cache;       /* A runtime member. */
} label;

/* It knows its own address, and owns memory that Cairn does not know of. */
typedef struct anchor {
    int32_t number;
    struct anchor *self;
    int32_t *copy;
} anchor;

typedef struct test_peer {
    test_heap heap;
    cairn_error error;
    cairn_world *world;
    const cairn_host *host;
    cairn_rollback *ring;
    /* These have points. `wide` has 1,024 bytes, so that few rows fill a page. */
    cairn_entity position, sparse, apart, link, wide, score;
    cairn_entity label, anchor, aim;
    cairn_entity red, blue, apart_tag, likes, needs, prefab;
    cairn_query *queries[4]; /* The first visits every entity, and the others write. */
} test_peer;

/* All that a simulation could depend on. */
typedef struct test_state {
    cairn_cid root;
    uint64_t order;   /* The ids of content as queries and lists of children give them. */
    uint64_t handles; /* What only this peer has: handles, and runtime members. */
} test_state;

#define must(peer, call) assert_ok((call), cairn_world_error((peer)->world))

/* Without a ring. */
void peer_start_world(test_peer *peer, uint64_t id_seed);
void peer_start(test_peer *peer, uint64_t id_seed, const cairn_rollback_desc *desc);

/* Checks that nothing has leaked. */
void peer_stop(test_peer *peer);

cairn_entity peer_spawn(test_peer *peer, const char *name, cairn_entity parent, bool is_local);
void peer_set(test_peer *peer, cairn_entity entity, cairn_entity type, int32_t x);
void peer_set_label(test_peer *peer, cairn_entity entity, const char *text, uint32_t count);
int32_t peer_get(const test_peer *peer, cairn_entity entity, cairn_entity type);

/* Edits content, or else local entities. It picks them by their place in a query, so the outcome
 * depends on the order of iteration. */
void peer_simulate(test_peer *peer, uint64_t input, size_t edit_count, bool is_local);

void peer_checkpoint(test_peer *peer, uint64_t frame);
void peer_rewind(test_peer *peer, uint64_t frame);

test_state peer_state(test_peer *peer);

/* The handles, rows and values of the local entities. */
uint64_t peer_local_state(test_peer *peer);

/* For two peers, and for one. */
void assert_in_step(test_state a, test_state b);
void assert_same(test_state a, test_state b);

#endif
