/* A hash index over items that live elsewhere, known here by a 32-bit number.
 *
 * It stores no keys. A search yields the numbers whose hash matches, and the caller compares:
 *
 *     cairn_index_search search = cairn_index_find(&index, hash);
 *     for (uint32_t item; cairn_index_next(&index, &search, &item);) { ... }
 */
#ifndef CAIRN_BASE_INDEX_H
#define CAIRN_BASE_INDEX_H

#include "base/compiler.h"
#include "cairn/core.h"

typedef struct cairn_index_slot {
    uint32_t hash;
    uint32_t item_plus_one; /* Zero marks a free slot. */
} cairn_index_slot;

/* Open addressing with linear probing. All zero is empty. */
typedef struct cairn_index {
    cairn_index_slot *slots;
    uint32_t mask;
    uint32_t count;
} cairn_index;

typedef struct cairn_index_search {
    uint32_t hash;
    uint32_t at;
} cairn_index_search;

static inline cairn_index_search cairn_index_find(const cairn_index *index, uint32_t hash) {
    return (cairn_index_search){hash, hash & index->mask};
}

static inline bool cairn_index_next(const cairn_index *index, cairn_index_search *search,
                                    uint32_t *item) {
    while (index->slots && index->slots[search->at].item_plus_one) {
        cairn_index_slot slot = index->slots[search->at];
        search->at = (search->at + 1) & index->mask;
        if (slot.hash == search->hash) {
            *item = slot.item_plus_one - 1;
            return true;
        }
    }
    return false;
}

static inline void cairn_index_prefetch(const cairn_index *index, uint32_t hash) {
    if (index->slots) {
        CAIRN_PREFETCH(&index->slots[hash & index->mask]);
    }
}

/* Makes room for `extra` more items, so that adding them cannot fail. It never shrinks. */
bool cairn_index_reserve(const cairn_allocator *allocator, cairn_index *index, size_t extra);

/* Adds an item below UINT32_MAX. False when there is no memory. */
bool cairn_index_add(const cairn_allocator *allocator, cairn_index *index, uint32_t hash,
                     uint32_t item);

/* Removes the item if it is there. */
void cairn_index_remove(cairn_index *index, uint32_t hash, uint32_t item);

void cairn_index_clear(cairn_index *index);
void cairn_index_free(const cairn_allocator *allocator, cairn_index *index);

#endif
