/* The CIDs that a traversal has met. */
#ifndef CAIRN_IPLD_CID_SET_H
#define CAIRN_IPLD_CID_SET_H

#include "base/index.h"
#include "base/memory.h"
#include "cairn/blocks.h"

/* All zero is empty. */
typedef struct cairn_cid_set {
    cairn_index index;
    CAIRN_ARRAY(cairn_cid) members;
} cairn_cid_set;

/* Its place among the members, or their count if it is not one. */
size_t cairn_cid_set_find(const cairn_cid_set *set, const cairn_cid *cid);

static inline bool cairn_cid_set_has(const cairn_cid_set *set, const cairn_cid *cid) {
    return cairn_cid_set_find(set, cid) != set->members.count;
}

/* Adds a CID that the set lacks. False when there is no memory. */
bool cairn_cid_set_add(const cairn_allocator *allocator, cairn_cid_set *set, const cairn_cid *cid);

void cairn_cid_set_free(const cairn_allocator *allocator, cairn_cid_set *set);

#endif
