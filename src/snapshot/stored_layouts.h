/* The layouts that a reader has met, each fetched and compiled once. */
#ifndef CAIRN_SNAPSHOT_STORED_LAYOUTS_H
#define CAIRN_SNAPSHOT_STORED_LAYOUTS_H

#include "base/index.h"
#include "base/memory.h"
#include "ipld/block_reader.h"
#include "schema/codec.h"

typedef struct cairn_stored_layout {
    cairn_digest hash;
    cairn_bytes record;
    const cairn_layout *layout; /* Its `id` is not none. */
    const cairn_codec *codec;
} cairn_stored_layout;

/* Start from `{.arena = ...}`. The layouts live in that arena. */
typedef struct cairn_stored_layouts {
    cairn_arena *arena;
    CAIRN_ARRAY(const cairn_stored_layout *) all;
    cairn_index by_hash;
} cairn_stored_layouts;

cairn_status cairn_stored_layouts_get(cairn_stored_layouts *layouts, cairn_block_reader *reader,
                                      const cairn_digest *hash, const cairn_stored_layout **layout,
                                      cairn_error *error);

void cairn_stored_layouts_free(cairn_stored_layouts *layouts);

#endif
