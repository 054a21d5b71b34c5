/* Finding where a peer's world differs from ours, by asking it for a few blocks.
 *
 * It never blocks and knows no transport. Send the peer the wanted CIDs; the peer answers each with
 * `store->get`; give the blocks to the search as they come, in any order:
 *
 *     while ((count = cairn_desync_wanted(desync, &cids))) { ...ask, then cairn_desync_give... }
 *     puts(cairn_desync_report(desync));
 *
 * Each list is one round trip, which goes down one level of the peer's tree. */
#ifndef CAIRN_DESYNC_H
#define CAIRN_DESYNC_H

#include "cairn/diff.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cairn_desync cairn_desync;

typedef struct cairn_desync_desc {
    size_t struct_size;
    cairn_allocator allocator;
    /* The search stops at this many entities that differ. The default is 8. A round trip asks for
     * at most one block more than this. */
    size_t max_differences;
    /* It fails with CAIRN_ERROR_LIMIT rather than take more from the peer. The default is 64 MiB.
     */
    size_t max_bytes;
} cairn_desync_desc;

/* `store` has the blocks of `ours`, is only read, and must outlive the search. */
CAIRN_API cairn_status cairn_desync_new(const cairn_store *store, const cairn_cid *ours,
                                        const cairn_cid *theirs, const cairn_desync_desc *desc,
                                        cairn_desync **desync, cairn_error *error);
CAIRN_API void cairn_desync_free(cairn_desync *desync);

/* The blocks of this round trip that have not come yet, or none once the search is over. The list
 * lasts until this is next called, so blocks may be given while going through it. */
CAIRN_API size_t cairn_desync_wanted(cairn_desync *desync, const cairn_cid **cids);

/* Takes a copy of one block. One that came before is ignored. Any other that is not wanted is
 * refused with CAIRN_ERROR_DAMAGED, and the search goes on waiting. After any other failure the
 * block is still wanted. */
CAIRN_API cairn_status cairn_desync_give(cairn_desync *desync, cairn_bytes block,
                                         cairn_error *error);

/* NULL until the search is over. Ours is "before" and theirs "after". Entities are matched by
 * stable id alone. The search owns the result. */
CAIRN_API const cairn_diff *cairn_desync_result(const cairn_desync *desync);

/* Whether it stopped at `max_differences`. An entity that seems to be on one side only may then
 * have moved to where the search did not look. */
CAIRN_API bool cairn_desync_is_partial(const cairn_desync *desync);

/* The result as lines of text, or NULL until the search is over. */
CAIRN_API const char *cairn_desync_report(const cairn_desync *desync);

#ifdef __cplusplus
}
#endif

#endif
