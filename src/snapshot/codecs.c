/* The codecs of a host's types with their Ephemeral members. */
#include "snapshot/codecs.h"

#include "base/hash.h"
#include "host/path.h"

typedef struct cairn_known_codec {
    cairn_entity type;
    const cairn_codec *codec;
} known_codec;

cairn_status cairn_whole_codecs_get(cairn_whole_codecs *codecs, cairn_entity type,
                                    const cairn_codec **codec, cairn_error *error) {
    const cairn_allocator *allocator = &codecs->host->allocator;
    uint32_t hash = cairn_hash_integer(type);
    cairn_index_search search = cairn_index_find(&codecs->by_type, hash);
    for (uint32_t i; cairn_index_next(&codecs->by_type, &search, &i);) {
        if (codecs->all.items[i].type == type) {
            *codec = codecs->all.items[i].codec;
            return CAIRN_OK;
        }
    }
    const cairn_layout *layout = cairn_host_describe(codecs->host, type).layout;
    *codec = NULL;
    codecs->arena.allocator = *allocator;
    if (codecs->is_wanted(layout)) {
        CAIRN_TRY(cairn_codec_compile_whole(&codecs->arena, layout, codec, error));
    }
    if (!CAIRN_PUSH(allocator, &codecs->all, (known_codec){type, *codec}) ||
        !cairn_index_add(allocator, &codecs->by_type, hash, (uint32_t)codecs->all.count - 1)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    return CAIRN_OK;
}

cairn_status cairn_whole_codecs_encode(const cairn_whole_codecs *codecs, const cairn_codec *codec,
                                       cairn_codec_env env, const cairn_column *column, size_t row,
                                       cairn_buffer *out, cairn_error *error) {
    env.allocator = &codecs->host->allocator;
    cairn_status status =
        cairn_codec_encode(codec, cairn_column_value(column, row), &env, out, error);
    if (status != CAIRN_OK) {
        cairn_error_in_host_part(error, codecs->host, column->part);
        cairn_error_in_host_entity(error, codecs->host, env.owner);
        return status;
    }
    return cairn_buffer_status(out, error);
}

void cairn_whole_codecs_free(cairn_whole_codecs *codecs) {
    cairn_index_free(&codecs->host->allocator, &codecs->by_type);
    cairn_deallocate(&codecs->host->allocator, codecs->all.items);
    cairn_arena_free(&codecs->arena);
}
