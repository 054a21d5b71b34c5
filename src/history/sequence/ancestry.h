/* What an ancestry holds for each change.
 *
 * Changes are dealt into chains, in each of which a change saw all before it. What a change saw is
 * then one number for each chain, and there are about as many chains as people editing at once. */
#ifndef CAIRN_HISTORY_SEQUENCE_ANCESTRY_H
#define CAIRN_HISTORY_SEQUENCE_ANCESTRY_H

#include "history/sequence/sequence.h"

typedef struct cairn_ancestry_change {
    uint32_t chain;
    /* The first of a row of changes, each the only parent of the next. Along it nothing new is seen
     * but the row itself, so its changes share one horizon. */
    uint32_t strand;
    uint32_t first_unseen;
    uint32_t horizon_size;
    size_t horizon; /* In `horizons`: for each chain, the last change seen. */
} cairn_ancestry_change;

static inline const cairn_ancestry_change *cairn_ancestry_get(const cairn_ancestry *ancestry,
                                                              uint32_t change) {
    return &ancestry->changes.items[change - 1];
}

/* Whether `other` is `change` or one of its ancestors, in constant time. `other` may be any
 * number. */
static inline bool cairn_ancestry_saw(const cairn_ancestry *ancestry, uint32_t change,
                                      uint32_t other) {
    if (other == 0 || other > change) {
        return other == 0;
    }
    const cairn_ancestry_change *seer = cairn_ancestry_get(ancestry, change);
    uint32_t chain = cairn_ancestry_get(ancestry, other)->chain;
    return chain == seer->chain ||
           (chain < seer->horizon_size && ancestry->horizons.items[seer->horizon + chain] >= other);
}

#endif
