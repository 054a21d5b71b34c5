/* The roots that requests can name, and the blocks under them. */
#ifndef CAIRN_INSPECTOR_VERSIONS_H
#define CAIRN_INSPECTOR_VERSIONS_H

#include "inspector/inspector.h"

cairn_status cairn_versions_open(cairn_inspector *inspector, cairn_error *error);
void cairn_versions_close(cairn_inspector *inspector);

static inline const cairn_store *cairn_ask_store(const cairn_ask *ask) {
    return &ask->inspector->shelves.all;
}

/* The live world's root, at the cost of what has changed, with no promise of its blocks. */
cairn_status cairn_versions_hash_now(const cairn_ask *ask, cairn_cid *root);

/* The root of a version, whose blocks the store then has for this request. A version is "now" or
 * NULL, the name of a kept one, a root, or "change:" and the id of a change. */
cairn_status cairn_versions_find(const cairn_ask *ask, const char *version, cairn_cid *root);

/* Has the request read that version in place of the live world. */
cairn_status cairn_versions_look_into(cairn_ask *ask, const char *version);

/* Makes the live world what the root says, as one step. */
cairn_status cairn_versions_restore(cairn_ask *ask, const cairn_cid *root, const char *label);

/* Each makes the live world's root the baseline: the second only if there is none yet. */
cairn_status cairn_versions_set_baseline(const cairn_ask *ask);
cairn_status cairn_versions_need_baseline(const cairn_ask *ask);

#endif
