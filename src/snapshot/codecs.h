/* The codecs of a host's types with their Ephemeral members, each compiled when first asked for. */
#ifndef CAIRN_SNAPSHOT_CODECS_H
#define CAIRN_SNAPSHOT_CODECS_H

#include "base/index.h"
#include "host/access.h"
#include "schema/codec.h"

/* Start from the first two fields. The layouts must not change meanwhile. */
typedef struct cairn_whole_codecs {
    const cairn_host *host;
    bool (*is_wanted)(const cairn_layout *layout);
    cairn_arena arena;
    CAIRN_ARRAY(struct cairn_known_codec) all;
    cairn_index by_type;
} cairn_whole_codecs;

/* Gives NULL for a type that is not wanted. */
cairn_status cairn_whole_codecs_get(cairn_whole_codecs *codecs, cairn_entity type,
                                    const cairn_codec **codec, cairn_error *error);

/* Appends a value of a batch. A failure names the entity and the part. */
cairn_status cairn_whole_codecs_encode(const cairn_whole_codecs *codecs, const cairn_codec *codec,
                                       cairn_codec_env env, const cairn_column *column, size_t row,
                                       cairn_buffer *out, cairn_error *error);

void cairn_whole_codecs_free(cairn_whole_codecs *codecs);

#endif
