/* Reducing an entity to features that survive a change of derived ids. */
#ifndef CAIRN_SNAPSHOT_DIFF_SKETCH_H
#define CAIRN_SNAPSHOT_DIFF_SKETCH_H

#include "snapshot/diff/likeness.h"
#include "snapshot/diff/parts.h"

/* What stands for a reference to an entity that has no partner yet. */
typedef enum cairn_diff_strangers {
    CAIRN_DIFF_STRANGERS_BY_NAME,
    CAIRN_DIFF_STRANGERS_ALIKE /* For a renamed entity to which its own children refer. */
} cairn_diff_strangers;

/* Start from `{.parts = {.run = ...}, .arena = {.allocator = ...}}`. Sketches live in the arena. */
typedef struct cairn_diff_sketcher {
    cairn_diff_side side;
    cairn_diff_strangers strangers;
    cairn_arena arena;
    cairn_diff_parts parts;
    CAIRN_ARRAY(uint64_t) features;
    uint64_t shape;
} cairn_diff_sketcher;

/* The children that have no partner have been sketched already. */
cairn_status cairn_diff_sketch(cairn_diff_sketcher *sketcher, cairn_diff_candidate *candidate,
                               const cairn_diff_candidate *first_child);

void cairn_diff_sketcher_free(cairn_diff_sketcher *sketcher);

/* Folds bytes into a hash. Unlike those of base/hash.h it is the same on every platform, as which
 * entities get paired must be. */
uint64_t cairn_diff_fold(uint64_t hash, cairn_bytes bytes);

#endif
