/* Sets of change ids, as a sync passes them about. */
#ifndef CAIRN_NET_IDS_H
#define CAIRN_NET_IDS_H

#include "base/error.h"
#include "cairn/history.h"
#include "ipld/cid_set.h"

static inline cairn_heads cairn_ids_of(const cairn_cid_set *set) {
    return (cairn_heads){set->members.items, set->members.count};
}

/* Adds those that the set lacks. */
static inline cairn_status cairn_ids_add(const cairn_allocator *allocator, cairn_cid_set *set,
                                         cairn_heads ids, cairn_error *error) {
    for (size_t i = 0; i < ids.count; i++) {
        if (!cairn_cid_set_has(set, &ids.ids[i]) &&
            !cairn_cid_set_add(allocator, set, &ids.ids[i])) {
            return CAIRN_FAIL_MEMORY(error);
        }
    }
    return CAIRN_OK;
}

static inline cairn_status cairn_ids_add_one(const cairn_allocator *allocator, cairn_cid_set *set,
                                             const cairn_cid *id, cairn_error *error) {
    return cairn_ids_add(allocator, set, (cairn_heads){id, 1}, error);
}

static inline void cairn_ids_clear(cairn_cid_set *set) {
    cairn_index_clear(&set->index);
    set->members.count = 0;
}

static inline bool cairn_ids_include(const cairn_cid_set *set, cairn_heads ids) {
    size_t found = 0;
    while (found < ids.count && cairn_cid_set_has(set, &ids.ids[found])) {
        found++;
    }
    return found == ids.count;
}

static inline bool cairn_ids_are(const cairn_cid_set *set, cairn_heads ids) {
    return set->members.count == ids.count && cairn_ids_include(set, ids);
}

#endif
