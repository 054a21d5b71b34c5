/* Sorts the numbers of an array's items, then moves the items to match. */
#include "snapshot/diff/sort.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/sort.h"

typedef struct sorter {
    const uint8_t *items;
    size_t size;
    cairn_diff_sort_key_fn *key_of;
    cairn_diff_key rooms[2]; /* So that the keys of two neighbours can be held at once. */
} sorter;

static cairn_bytes key_at(void *context, uint32_t item) {
    sorter *sort = context;
    return sort->key_of(sort->items + item * sort->size, &sort->rooms[item % 2]);
}

static bool is_sorted(sorter *sort, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        if (cairn_bytes_compare(key_at(sort, i - 1), key_at(sort, i)) > 0) {
            return false;
        }
    }
    return true;
}

cairn_status cairn_diff_sort(const cairn_allocator *allocator, void *items, size_t count,
                             size_t size, cairn_diff_sort_key_fn *key_of, cairn_error *error) {
    sorter sort = {.items = items, .size = size, .key_of = key_of};
    if (count >= UINT32_MAX) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "the difference is too large to sort");
    }
    if (is_sorted(&sort, (uint32_t)count)) {
        return CAIRN_OK;
    }
    uint32_t *numbers = cairn_allocate(allocator, count, sizeof *numbers + size);
    if (!numbers) {
        return CAIRN_FAIL_MEMORY(error);
    }
    for (uint32_t i = 0; i < count; i++) {
        numbers[i] = i;
    }
    bool sorted = cairn_sort_by_key(allocator, numbers, count, key_at, &sort);
    const uint8_t *copy = memcpy(numbers + count, items, count * size);
    for (size_t i = 0; i < count && sorted; i++) {
        memcpy((uint8_t *)items + i * size, copy + numbers[i] * size, size);
    }
    cairn_deallocate(allocator, numbers);
    return sorted ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}
