/* Numbered entities, listed by their depth in the hierarchy. */
#ifndef CAIRN_SNAPSHOT_LEVELS_H
#define CAIRN_SNAPSHOT_LEVELS_H

#include "cairn/core.h"

/* Those at depth d, where a root's is 1, are `items[starts[d]]` up to `items[starts[d + 1]]`. */
typedef struct cairn_levels {
    uint32_t *items; /* The caller frees it, even after a failure. */
    uint32_t starts[CAIRN_MAX_HIERARCHY_DEPTH + 2];
} cairn_levels;

/* The parent of number n is at `parents`, `n * stride` bytes on, and is below `count`. Number zero
 * is no entity. Lists those below `listed_count`, each level in order of number. A cycle is refused
 * as too deep. */
cairn_status cairn_levels_build(const cairn_allocator *allocator, const uint32_t *parents,
                                size_t stride, size_t count, size_t listed_count,
                                cairn_levels *levels, cairn_error *error);

#endif
