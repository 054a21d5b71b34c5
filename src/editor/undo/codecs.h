/* The codecs of a world's types, each compiled when first needed. */
#ifndef CAIRN_EDITOR_UNDO_CODECS_H
#define CAIRN_EDITOR_UNDO_CODECS_H

#include "base/index.h"
#include "base/memory.h"
#include "cairn/host.h"
#include "schema/codec.h"

typedef struct cairn_type_codec {
    cairn_entity type;
    const cairn_layout *layout;
    const cairn_codec *codec;
    bool has_latest_members;
} cairn_type_codec;

/* Start from `{.arena.allocator = ...}`. They hold only while no layout changes. */
typedef struct cairn_codecs {
    cairn_arena arena;
    CAIRN_ARRAY(cairn_type_codec) all;
    cairn_index by_type;
} cairn_codecs;

cairn_status cairn_codecs_get(cairn_codecs *codecs, const cairn_host *host, cairn_entity type,
                              cairn_type_codec *codec, cairn_error *error);

void cairn_codecs_free(cairn_codecs *codecs);

#endif
