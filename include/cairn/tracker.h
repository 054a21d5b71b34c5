/* A root for every frame: the cost of each follows what changed since the last. */
#ifndef CAIRN_TRACKER_H
#define CAIRN_TRACKER_H

#include "cairn/parallel.h"
#include "cairn/snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The digests of a world's blocks, kept up to date. It holds no block, and must be freed before its
 * world. */
typedef struct cairn_tracker cairn_tracker;

typedef struct cairn_tracker_desc {
    size_t struct_size;
    const cairn_selection *selection; /* Copied. */
    /* Large batches are encoded and hashed on these threads, so a layout's callbacks may be called
     * there. The root is the same for any number. */
    const cairn_parallel *parallel;
} cairn_tracker_desc;

CAIRN_API cairn_status cairn_tracker_new(const cairn_host *host, const cairn_tracker_desc *desc,
                                         cairn_tracker **tracker, cairn_error *error);
CAIRN_API void cairn_tracker_free(cairn_tracker *tracker);

/* Gives what cairn_root would. Unless `store` is NULL it gets the blocks that the tracker's
 * previous root lacks, and perhaps a few that it has; so a store that every call is given has every
 * root. The first call hashes everything, as does the one after a failure or a change to a layout.
 */
CAIRN_API cairn_status cairn_tracker_root(cairn_tracker *tracker, const cairn_store *store,
                                          cairn_cid *root, cairn_error *error);

/* The same, checked by hashing everything anew. If the world was written behind the back of its
 * change tracking, as through a pointer that was kept too long, `on_missed` is told of each such
 * entity and the call fails with CAIRN_ERROR_STATE, naming the first. The next root is then right.
 * `on_missed` may be NULL. */
CAIRN_API cairn_status cairn_tracker_verify(cairn_tracker *tracker, const cairn_store *store,
                                            cairn_finding_fn *on_missed, void *context,
                                            cairn_cid *root, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
