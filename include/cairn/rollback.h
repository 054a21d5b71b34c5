/* A ring of checkpoints, for rollback netcode. docs/rollback.md is the manual.
 *
 *     cairn_rollback_checkpoint(ring, frame, &error);   before each frame is simulated
 *     cairn_rollback_rewind(ring, frame, &error);       when that frame's input proves wrong
 *
 * What one peer alone has, such as a particle, must be made local: see cairn_entity_desc. */
#ifndef CAIRN_ROLLBACK_H
#define CAIRN_ROLLBACK_H

#include "cairn/snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A world has at most one, which must be freed before it. While it has one, the order in which
 * queries meet tables follows from the stable ids of their parts, not from the world's past. */
typedef struct cairn_rollback cairn_rollback;

#define CAIRN_MAX_CHECKPOINTS 65536

typedef struct cairn_rollback_desc {
    size_t struct_size;
    size_t capacity; /* How many checkpoints are kept. 16 if zero. */
    /* What a rewind puts back. It is copied, and its roots are found at the first checkpoint. */
    const cairn_selection *selection;
    /* Observers hear of each part that a rewind adds, removes or changes. Else of none. */
    bool is_observed;
} cairn_rollback_desc;

CAIRN_API cairn_status cairn_rollback_new(const cairn_host *host, const cairn_rollback_desc *desc,
                                          cairn_rollback **ring, cairn_error *error);
CAIRN_API void cairn_rollback_free(cairn_rollback *ring);

/* Copies what has changed since the last checkpoint. One of the same frame is replaced, and a full
 * ring loses its oldest. An earlier frame than the newest is refused. If a type has been changed or
 * deleted, all earlier checkpoints are lost. */
CAIRN_API cairn_status cairn_rollback_checkpoint(cairn_rollback *ring, uint64_t frame,
                                                 cairn_error *error);

CAIRN_API bool cairn_rollback_has(const cairn_rollback *ring, uint64_t frame);

/* Puts the selected entities back as they were at the checkpoint, with their handles and their
 * order, and forgets the later checkpoints. The same ids and handles are then handed out again. */
CAIRN_API cairn_status cairn_rollback_rewind(cairn_rollback *ring, uint64_t frame,
                                             cairn_error *error);

/* ---- Reading a checkpoint. None of this changes the world. ---- */

/* The world as it was, less its local entities, as a host that can be read and watched. A ring has
 * one view, which shows the frame that was last given to any of these three functions for as long
 * as that is in the ring. A tracker of the view must be freed before the ring. */
CAIRN_API cairn_status cairn_rollback_view(cairn_rollback *ring, uint64_t frame,
                                           const cairn_host **view, cairn_error *error);

/* The root of the selection, at the cost of what differs from the frame that it last gave. `store`
 * is as for cairn_tracker_root. */
CAIRN_API cairn_status cairn_rollback_root(cairn_rollback *ring, uint64_t frame,
                                           const cairn_store *store, cairn_cid *root,
                                           cairn_error *error);

/* Appends what a late joiner needs: a snapshot, the id sequence and the order of iteration. */
CAIRN_API cairn_status cairn_rollback_export(cairn_rollback *ring, uint64_t frame,
                                             cairn_buffer *bytes, cairn_error *error);

/* ---- Joining ---- */

/* Restores such bytes into a world that has none of their entities, and empties the ring. The world
 * is then at `*frame`, and in step with the sender. */
CAIRN_API cairn_status cairn_rollback_import(cairn_rollback *ring, cairn_bytes bytes,
                                             uint64_t *frame, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
