/* Changing a hash index. */
#include "base/index.h"

#include "base/memory.h"

#include <string.h>

/* At most half of the slots are in use, which keeps the runs of linear probing short. */
#define SLOTS_PER_ITEM 2
#define MIN_SLOTS ((size_t)8)
#define MAX_ITEMS ((size_t)1 << 30)

static size_t slot_count(const cairn_index *index) {
    return index->slots ? (size_t)index->mask + 1 : 0;
}

static void place(cairn_index *index, cairn_index_slot slot) {
    uint32_t at = slot.hash & index->mask;
    while (index->slots[at].item_plus_one) {
        at = (at + 1) & index->mask;
    }
    index->slots[at] = slot;
    index->count++;
}

static bool grow(const cairn_allocator *allocator, cairn_index *index, size_t items) {
    size_t slots = MIN_SLOTS;
    while (slots / SLOTS_PER_ITEM < items) {
        slots *= 2;
    }
    cairn_index grown = {.slots = cairn_allocate_zeroed(allocator, slots, sizeof *grown.slots),
                         .mask = (uint32_t)(slots - 1)};
    if (!grown.slots) {
        return false;
    }
    for (size_t at = 0; at < slot_count(index); at++) {
        if (index->slots[at].item_plus_one) {
            place(&grown, index->slots[at]);
        }
    }
    cairn_deallocate(allocator, index->slots);
    *index = grown;
    return true;
}

bool cairn_index_reserve(const cairn_allocator *allocator, cairn_index *index, size_t extra) {
    if (CAIRN_LIKELY(extra <= slot_count(index) / SLOTS_PER_ITEM - index->count)) {
        return true;
    }
    return extra <= MAX_ITEMS - index->count && grow(allocator, index, index->count + extra);
}

bool cairn_index_add(const cairn_allocator *allocator, cairn_index *index, uint32_t hash,
                     uint32_t item) {
    if (!cairn_index_reserve(allocator, index, 1)) {
        return false;
    }
    place(index, (cairn_index_slot){hash, item + 1});
    return true;
}

/* Frees a slot, moving back each later item of its run that a search would no longer reach. */
static void close_gap(cairn_index *index, uint32_t gap) {
    uint32_t mask = index->mask;
    for (uint32_t at = (gap + 1) & mask; index->slots[at].item_plus_one; at = (at + 1) & mask) {
        uint32_t from_home = (at - index->slots[at].hash) & mask;
        if (from_home >= ((at - gap) & mask)) {
            index->slots[gap] = index->slots[at];
            gap = at;
        }
    }
    index->slots[gap] = (cairn_index_slot){0};
    index->count--;
}

void cairn_index_remove(cairn_index *index, uint32_t hash, uint32_t item) {
    cairn_index_search search = cairn_index_find(index, hash);
    for (uint32_t found; cairn_index_next(index, &search, &found);) {
        if (found == item) {
            close_gap(index, (search.at - 1) & index->mask);
            return;
        }
    }
}

void cairn_index_clear(cairn_index *index) {
    if (index->count) {
        memset(index->slots, 0, slot_count(index) * sizeof *index->slots);
        index->count = 0;
    }
}

void cairn_index_free(const cairn_allocator *allocator, cairn_index *index) {
    cairn_deallocate(allocator, index->slots);
    *index = (cairn_index){0};
}
