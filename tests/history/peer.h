/* A world with its history, and storage for it that counts what is asked of it. */
#ifndef CAIRN_TESTS_HISTORY_PEER_H
#define CAIRN_TESTS_HISTORY_PEER_H

#include "history/fixture.h"

/* What the latest call failed with. */
extern cairn_error failure;

#define must(call) assert_ok((call), &failure)
#define must_fail(call, status, words) assert_refused((call), &failure, (status), (words))

typedef struct peer {
    cairn_world *world;
    cairn_history *history;
} peer;

/* Each byte of its actor is `number`, which is not zero. `desc` may be NULL. */
peer peer_new(uint8_t number, const cairn_history_desc *desc);
void peer_free(peer self);

/* A peer whose first change has these steps for `edit`. */
peer peer_start(const char *steps);

/* A new peer that has imported and checked out all that another has. */
peer peer_clone(peer from, uint8_t number);

/* Edits the world, and commits that with the steps as the message. */
cairn_cid commit_at(peer self, const char *steps, uint64_t time);
cairn_cid commit(peer self, const char *steps);

/* What follows a change, or everything if that is NULL. The caller frees it. */
cairn_buffer export_since(peer from, const cairn_cid *since);
cairn_status import(peer to, const cairn_buffer *pack);

/* The first imports what it lacks, and checks it out. */
void pull(peer to, peer from);

/* Pulls both ways, and checks that both worlds then have the root that both histories do. */
cairn_cid converge(peer a, peer b);

cairn_cid head_root(peer self);
const char *conflicts_of(peer self);

/* Fails unless the heads, less their conflicts, have what the steps make. */
void assert_state(peer self, const char *first, const char *then);

/* The messages of the changes that are visited, each with a ';' after it. */
typedef struct messages {
    char text[4096];
} messages;

bool note_message(void *context, const cairn_change *change);

enum {
    SHELF_SIZE = 4096
};

/* Start from all zero. */
typedef struct shelf {
    struct {
        cairn_cid id;
        cairn_buffer block;
        cairn_buffer signature;
    } changes[SHELF_SIZE];
    size_t change_count;
    struct {
        cairn_cid root;
        cairn_buffer car;
    } checkpoints[SHELF_SIZE];
    size_t checkpoint_count;
    cairn_cid base;
    cairn_cid heads[8];
    size_t head_count;
    size_t reads; /* Of changes. */
    bool is_full;
    cairn_history_storage storage;
} shelf;

/* For a history that is kept there. */
cairn_history_desc shelf_desc(shelf *self);
void shelf_empty(shelf *self);

#endif
