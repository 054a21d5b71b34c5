/* Cutting what a replica lacks into packs. */
#ifndef CAIRN_NET_PACK_H
#define CAIRN_NET_PACK_H

#include "net/ids.h"

/* Start from `{.bytes.allocator = ...}`, which the sets use too. */
typedef struct cairn_pack {
    cairn_buffer bytes;    /* None if it has no change. */
    cairn_cid_set changes; /* Parents first. */
    cairn_cid_set reached; /* Those that are no other's parent. */
    cairn_cid_set blobs;
    size_t left;
} cairn_pack;

/* Replaces the pack with the next after `since`: about `max_size` bytes, or all if that is zero. A
 * change that is larger than that goes alone, so that refusing it by its size costs no other. */
cairn_status cairn_pack_make(cairn_pack *pack, cairn_history *history, cairn_heads since,
                             bool is_shallow, size_t max_size, cairn_error *error);
void cairn_pack_free(cairn_pack *pack);

/* The same for the tentative changes alone. */
cairn_status cairn_pack_tentative(cairn_pack *pack, cairn_history *history, cairn_error *error);

/* Imports a pack, which may have no bytes. No change waits, and one that is refused is told to
 * `desc` but does not fail the call. */
cairn_status cairn_pack_import(cairn_history *history, cairn_bytes pack,
                               const cairn_history_import_desc *desc, cairn_error *error);

/* Adds to the history's heads those of `heads` that its storage has, as from another branch. */
cairn_status cairn_join_known(const cairn_allocator *allocator, cairn_history *history,
                              cairn_heads heads, cairn_error *error);

#endif
