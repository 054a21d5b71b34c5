/* The CIDs that a traversal has met. */
#include "ipld/cid_set.h"

#include "ipld/cid.h"

size_t cairn_cid_set_find(const cairn_cid_set *set, const cairn_cid *cid) {
    cairn_index_search search = cairn_index_find(&set->index, cairn_cid_hash(cid));
    for (uint32_t item; cairn_index_next(&set->index, &search, &item);) {
        if (cairn_cid_equal(&set->members.items[item], cid)) {
            return item;
        }
    }
    return set->members.count;
}

bool cairn_cid_set_add(const cairn_allocator *allocator, cairn_cid_set *set, const cairn_cid *cid) {
    size_t item = set->members.count;
    if (item >= UINT32_MAX || !CAIRN_RESERVE(allocator, &set->members, 1) ||
        !cairn_index_add(allocator, &set->index, cairn_cid_hash(cid), (uint32_t)item)) {
        return false;
    }
    set->members.items[set->members.count++] = *cid;
    return true;
}

void cairn_cid_set_free(const cairn_allocator *allocator, cairn_cid_set *set) {
    cairn_index_free(allocator, &set->index);
    cairn_deallocate(allocator, set->members.items);
    *set = (cairn_cid_set){0};
}
