/* Sorting numbered items by keys that are byte strings. */
#include "base/sort.h"

#include "base/bytes.h"
#include "base/memory.h"

/* Items are sorted by a slice of their keys at a time. Those that tie go on to the next slice. */
enum {
    SLICE_SIZE = 7,
    FEW = 48
};

typedef struct entry {
    uint64_t slice; /* The bytes, padded with zeroes, then how many the key had left (up to 8). */
    uint32_t item;
} entry;

typedef struct tie {
    size_t first;
    size_t count;
    size_t offset;
} tie;

static uint64_t slice_at(cairn_bytes key, size_t offset) {
    size_t left = key.size - offset;
    if (left > SLICE_SIZE) {
        return (cairn_load_big_endian(key.data + offset) & ~(uint64_t)0xff) | (SLICE_SIZE + 1);
    }
    uint64_t slice = left;
    for (size_t i = 0; i < left; i++) {
        slice |= (uint64_t)key.data[offset + i] << (56 - 8 * i);
    }
    return slice;
}

static void insertion_sort(entry *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        entry moving = entries[i];
        size_t at = i;
        for (; at > 0 && entries[at - 1].slice > moving.slice; at--) {
            entries[at] = entries[at - 1];
        }
        entries[at] = moving;
    }
}

/* Distributes by the highest eight bits in which the slices differ, so it recurses at most 8 deep.
 */
static void radix_sort(entry *entries, entry *spare, size_t count) {
    if (count <= FEW) {
        insertion_sort(entries, count);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++) {
        differing |= entries[i].slice ^ entries[0].slice;
    }
    if (!differing) {
        return;
    }
    unsigned shift = 0;
    while (differing >> shift > 0xff) {
        shift++;
    }
    size_t next[257] = {0};
    for (size_t i = 0; i < count; i++) {
        next[(entries[i].slice >> shift & 0xff) + 1]++;
    }
    for (size_t digit = 1; digit < 256; digit++) {
        next[digit] += next[digit - 1];
    }
    for (size_t i = 0; i < count; i++) {
        spare[next[entries[i].slice >> shift & 0xff]++] = entries[i];
    }
    memcpy(entries, spare, count * sizeof *entries);
    for (size_t digit = 0, first = 0; digit < 256; first = next[digit++]) {
        radix_sort(entries + first, spare, next[digit] - first);
    }
}

typedef CAIRN_ARRAY(tie) tie_stack;

static bool push_ties(const cairn_allocator *allocator, tie_stack *ties, const entry *entries,
                      tie within) {
    for (size_t first = 0, end = 1; first < within.count; first = end++) {
        while (end < within.count && entries[end].slice == entries[first].slice) {
            end++;
        }
        bool keys_go_on = (entries[first].slice & 0xff) > SLICE_SIZE;
        tie next = {within.first + first, end - first, within.offset + SLICE_SIZE};
        if (next.count > 1 && keys_go_on && !CAIRN_PUSH(allocator, ties, next)) {
            return false;
        }
    }
    return true;
}

bool cairn_sort_by_key(const cairn_allocator *allocator, uint32_t *items, size_t count,
                       cairn_sort_key_fn *key_of, void *context) {
    if (count < 2) {
        return true;
    }
    entry few[FEW];
    entry *entries = count <= FEW ? few : cairn_allocate(allocator, count, 2 * sizeof *entries);
    tie_stack ties = {0};
    tie current = {0, count, 0};
    bool done = false;
    while (entries && !done) {
        uint32_t *run = items + current.first;
        for (size_t i = 0; i < current.count; i++) {
            entries[i] = (entry){slice_at(key_of(context, run[i]), current.offset), run[i]};
        }
        radix_sort(entries, entries + count, current.count);
        for (size_t i = 0; i < current.count; i++) {
            run[i] = entries[i].item;
        }
        if (!push_ties(allocator, &ties, entries, current)) {
            break;
        }
        done = ties.count == 0;
        current = done ? current : ties.items[--ties.count];
    }
    cairn_deallocate(allocator, ties.items);
    cairn_deallocate(allocator, entries == few ? NULL : entries);
    return done;
}

bool cairn_sort_numbers_by_key(const cairn_allocator *allocator, uint32_t *items, size_t count,
                               cairn_sort_key_fn *key_of, void *context) {
    for (size_t i = 0; i < count; i++) {
        items[i] = (uint32_t)i;
    }
    return cairn_sort_by_key(allocator, items, count, key_of, context);
}

static uint32_t group_of(const uint32_t *groups, size_t stride, size_t number) {
    uint32_t group;
    memcpy(&group, (const uint8_t *)groups + number * stride, sizeof group);
    return group;
}

void cairn_sort_into_groups(const uint32_t *groups, size_t stride, size_t count, uint32_t *items,
                            uint32_t *starts, size_t group_count) {
    memset(starts, 0, (group_count + 1) * sizeof *starts);
    /* Neighbours mostly share a group, and a count in memory would make each wait for the last. */
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t group = group_of(groups, stride, first);
        while (end < count && group_of(groups, stride, end) == group) {
            end++;
        }
        starts[group] += (uint32_t)(end - first);
    }
    for (size_t group = 1; group <= group_count; group++) {
        starts[group] += starts[group - 1];
    }
    for (size_t end = count; end;) {
        uint32_t group = group_of(groups, stride, end - 1);
        uint32_t place = starts[group];
        while (end && group_of(groups, stride, end - 1) == group) {
            items[--place] = (uint32_t)--end;
        }
        starts[group] = place;
    }
}
