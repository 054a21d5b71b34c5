/* What has been read in advance for a history that walks back through the file. */
#ifndef CAIRN_STORE_LOOKBACK_H
#define CAIRN_STORE_LOOKBACK_H

#include "base/buffer.h"
#include "cairn/repo.h"
#include "ipld/cid_set.h"

/* Start from all zero, with an allocator for `bytes`. */
typedef struct cairn_lookback {
    CAIRN_ARRAY(struct cairn_lookback_row) rows; /* The changes that are yet to be asked for. */
    cairn_buffer bytes;
    size_t used; /* How many have been, of those that were last read. */

    size_t questions; /* About checkpoints. */
    cairn_cid_set checkpoints;
    bool has_checkpoints;
} cairn_lookback;

/* Call it whenever the file has changed, or the caller wants to see whether it has. */
void cairn_lookback_forget(cairn_lookback *self);
void cairn_lookback_free(cairn_lookback *self);

/* Gives a change's row until the next call, or CAIRN_ERROR_NOT_FOUND without filling `error`. */
cairn_status cairn_lookback_get(cairn_repo *repo, const cairn_cid *id, cairn_bytes *block,
                                cairn_bytes *signature, cairn_error *error);

/* Whether a root is known to have no checkpoint. If not, the file must be asked. */
bool cairn_lookback_rules_out(cairn_repo *repo, const cairn_cid *root);

#endif
