/* Working out which entities a request lists: a tree as far as it is open, or those that match. */
#ifndef CAIRN_INSPECTOR_LISTING_H
#define CAIRN_INSPECTOR_LISTING_H

#include "inspector/terms.h"

static inline bool cairn_ask_lists_tree(const cairn_ask *ask) {
    return !ask->given.search && !ask->given.terms;
}

/* Leaves the list in the inspector's `listing`. */
cairn_status cairn_ask_list(cairn_ask *ask, const cairn_inspector_terms *terms);

#endif
