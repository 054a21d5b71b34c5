/* The conflicts under a root. */
#ifndef CAIRN_WASM_CONFLICTS_H
#define CAIRN_WASM_CONFLICTS_H

#include "../call.h"

cairn_status reply_conflicts(const cairn_store *store, const cairn_cid *root);

/* `choices` has a cairn_resolution for each conflict, in a byte. It replaces `root`. */
cairn_status resolve_conflicts(const cairn_store *store, cairn_bytes choices, cairn_cid *root);

#endif
