/* Numbered entities, listed by their depth in the hierarchy. */
#include "snapshot/levels.h"

#include "base/memory.h"
#include "base/sort.h"
#include "host/path.h"

static uint32_t parent_of(const uint32_t *parents, size_t stride, uint32_t item) {
    return *(const uint32_t *)((const uint8_t *)parents + item * stride);
}

/* Sets the depth of an item and of its ancestors. Zero is not yet known. */
static bool measure(const uint32_t *parents, size_t stride, uint32_t *depths, uint32_t item) {
    uint32_t depth = 0;
    uint32_t known = item;
    for (; known && !depths[known] && depth <= CAIRN_MAX_HIERARCHY_DEPTH; depth++) {
        known = parent_of(parents, stride, known);
    }
    depth += depths[known];
    if (depth > CAIRN_MAX_HIERARCHY_DEPTH) {
        return false;
    }
    for (; item != known; item = parent_of(parents, stride, item)) {
        depths[item] = depth--;
    }
    return true;
}

cairn_status cairn_levels_build(const cairn_allocator *allocator, const uint32_t *parents,
                                size_t stride, size_t count, size_t listed_count,
                                cairn_levels *levels, cairn_error *error) {
    levels->items = cairn_allocate(allocator, listed_count, sizeof *levels->items);
    uint32_t *depths = cairn_allocate_zeroed(allocator, count, sizeof *depths);
    cairn_status status = levels->items && depths ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
    for (uint32_t item = 1; status == CAIRN_OK && item < listed_count; item++) {
        status = measure(parents, stride, depths, item) ? CAIRN_OK : cairn_fail_too_deep(error);
    }
    if (status == CAIRN_OK) {
        cairn_sort_into_groups(depths, sizeof *depths, listed_count, levels->items, levels->starts,
                               CAIRN_MAX_HIERARCHY_DEPTH + 1);
    }
    cairn_deallocate(allocator, depths);
    return status;
}
