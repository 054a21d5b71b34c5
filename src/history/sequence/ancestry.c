/* Telling which changes of a fold saw which. */
#include "history/sequence/ancestry.h"

#include "base/error.h"

#include <string.h>

static void raise_to(uint32_t *number, uint32_t least) {
    *number = *number < least ? least : *number;
}

/* A change that starts a strand. The horizons have room for one more. */
static cairn_ancestry_change join(cairn_ancestry *ancestry, const uint32_t *parents, size_t count,
                                  uint32_t number) {
    cairn_ancestry_change change = {.chain = (uint32_t)ancestry->chain_ends.count,
                                    .strand = number,
                                    .first_unseen = 1,
                                    .horizon = ancestry->horizons.count};
    uint32_t *horizon = ancestry->horizons.items + change.horizon;
    memset(horizon, 0, ancestry->chain_ends.count * sizeof *horizon);
    for (size_t i = 0; i < count; i++) {
        if (!parents[i]) {
            continue;
        }
        const cairn_ancestry_change *parent = cairn_ancestry_get(ancestry, parents[i]);
        for (uint32_t chain = 0; chain < parent->horizon_size; chain++) {
            raise_to(&horizon[chain], ancestry->horizons.items[parent->horizon + chain]);
        }
        raise_to(&horizon[parent->chain], parents[i]);
        raise_to(&change.horizon_size, parent->horizon_size);
        raise_to(&change.horizon_size, parent->chain + 1);
        raise_to(&change.first_unseen, parent->first_unseen);
    }
    for (uint32_t chain = change.horizon_size; chain-- > 0;) {
        if (horizon[chain] == ancestry->chain_ends.items[chain]) {
            change.chain = chain;
        }
    }
    ancestry->horizons.count += change.horizon_size;
    return change;
}

cairn_status cairn_ancestry_add(cairn_ancestry *ancestry, const uint32_t *parents, size_t count,
                                uint32_t *change, cairn_error *error) {
    if (ancestry->changes.count >= INT32_MAX) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "more than %d changes are to be merged at once",
                          INT32_MAX);
    }
    uint32_t number = (uint32_t)ancestry->changes.count + 1;
    for (size_t i = 0; i < count; i++) {
        if (parents[i] >= number) {
            return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "a change comes before its parent");
        }
    }
    if (!CAIRN_RESERVE(&ancestry->allocator, &ancestry->changes, 1) ||
        !CAIRN_RESERVE(&ancestry->allocator, &ancestry->chain_ends, 1) ||
        !CAIRN_RESERVE(&ancestry->allocator, &ancestry->horizons, ancestry->chain_ends.count + 1)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    bool goes_on =
        count == 1 && parents[0] &&
        ancestry->chain_ends.items[cairn_ancestry_get(ancestry, parents[0])->chain] == parents[0];
    cairn_ancestry_change *added = &ancestry->changes.items[ancestry->changes.count++];
    *added = goes_on ? *cairn_ancestry_get(ancestry, parents[0])
                     : join(ancestry, parents, count, number);
    ancestry->chain_ends.count += added->chain == ancestry->chain_ends.count;
    ancestry->chain_ends.items[added->chain] = number;
    while (cairn_ancestry_saw(ancestry, number, added->first_unseen)) {
        added->first_unseen++;
    }
    *change = number;
    return CAIRN_OK;
}

void cairn_ancestry_free(cairn_ancestry *ancestry) {
    cairn_deallocate(&ancestry->allocator, ancestry->changes.items);
    cairn_deallocate(&ancestry->allocator, ancestry->chain_ends.items);
    cairn_deallocate(&ancestry->allocator, ancestry->horizons.items);
    *ancestry = (cairn_ancestry){.allocator = ancestry->allocator};
}
