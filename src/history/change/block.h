/* The block of a change, with its operations still encoded. docs/change-format.md has the bytes. */
#ifndef CAIRN_HISTORY_CHANGE_BLOCK_H
#define CAIRN_HISTORY_CHANGE_BLOCK_H

#include "cairn/history.h"
#include "ipld/cbor.h"

/* A clock beyond this is only ever one more than its parents', so nobody can use the clocks up. */
#define CAIRN_MAX_TIME ((uint64_t)1 << 48)

/* What a block leaves out is NULL, empty or false. */
typedef struct cairn_change_block {
    const cairn_digest *first;
    cairn_heads parents;
    const uint8_t *parent_links; /* Where a block that was read has them. */
    cairn_actor actor;
    uint64_t clock;
    cairn_bytes message;
    const cairn_digest *merged; /* The root at its parents, if there are several. */
    cairn_bytes operations;
    cairn_bytes migration;
    const cairn_digest *root;
    const cairn_digest *undoes;
    const cairn_digest *redoes;
    bool revokes;
    cairn_bytes awaits; /* The actors who must countersign it, end to end. */

    /* Only the first change has these. */
    bool is_guarded;
    cairn_bytes roots; /* Of the selection: an encoded list of paths. */
    const cairn_id *tag;
} cairn_change_block;

void cairn_change_block_write(const cairn_change_block *change, cairn_buffer *out);

/* It points into `bytes`. The parents' ids go to `parents`, unless that is NULL. */
cairn_status cairn_change_block_read(cairn_bytes bytes, cairn_cid *parents,
                                     cairn_change_block *change, cairn_error *error);

/* Gives a change that was read without room for its parents' ids that room. */
void cairn_change_block_list_parents(cairn_change_block *change, cairn_cid *parents);

static inline const cairn_digest *cairn_digest_in(const cairn_cid *cid) {
    return (const cairn_digest *)cid->digest;
}

static inline bool cairn_digest_equal(const cairn_digest *a, const cairn_digest *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

#endif
