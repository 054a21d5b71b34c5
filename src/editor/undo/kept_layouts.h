/* Copies of layouts that outlive their types, so that undo can declare a deleted type again with
 * the offsets and callbacks that the program relies on. */
#ifndef CAIRN_EDITOR_UNDO_KEPT_LAYOUTS_H
#define CAIRN_EDITOR_UNDO_KEPT_LAYOUTS_H

#include "base/arena.h"
#include "base/index.h"
#include "base/memory.h"
#include "cairn/layout.h"

/* Start from `{.arena.allocator = ..., .record.allocator = ...}`. */
typedef struct cairn_kept_layouts {
    cairn_arena arena;
    CAIRN_ARRAY(struct cairn_kept_layout *) all;
    cairn_index by_record;
    cairn_buffer record;
} cairn_kept_layouts;

/* Equal layouts give the same copy, so copies can be compared by address. */
cairn_status cairn_kept_layouts_add(cairn_kept_layouts *layouts, const cairn_layout *layout,
                                    const cairn_layout **kept, cairn_error *error);

void cairn_kept_layouts_free(cairn_kept_layouts *layouts);

#endif
