/* The codecs of a world's types, each compiled when first needed. */
#include "editor/undo/codecs.h"

#include "base/hash.h"
#include "editor/undo/latest.h"
#include "host/access.h"

cairn_status cairn_codecs_get(cairn_codecs *codecs, const cairn_host *host, cairn_entity type,
                              cairn_type_codec *codec, cairn_error *error) {
    uint32_t hash = cairn_hash_integer(type);
    cairn_index_search search = cairn_index_find(&codecs->by_type, hash);
    for (uint32_t item; cairn_index_next(&codecs->by_type, &search, &item);) {
        if (codecs->all.items[item].type == type) {
            *codec = codecs->all.items[item];
            return CAIRN_OK;
        }
    }
    *codec = (cairn_type_codec){.type = type, .layout = cairn_host_describe(host, type).layout};
    if (!codec->layout) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "the value's type has no layout");
    }
    codec->has_latest_members = cairn_layout_has_latest_members(codec->layout);
    CAIRN_TRY(cairn_codec_compile(&codecs->arena, codec->layout, &codec->codec, error));
    const cairn_allocator *allocator = &codecs->arena.allocator;
    if (!CAIRN_PUSH(allocator, &codecs->all, *codec) ||
        !cairn_index_add(allocator, &codecs->by_type, hash, (uint32_t)codecs->all.count - 1)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    return CAIRN_OK;
}

void cairn_codecs_free(cairn_codecs *codecs) {
    cairn_deallocate(&codecs->arena.allocator, codecs->all.items);
    cairn_index_free(&codecs->arena.allocator, &codecs->by_type);
    cairn_arena_free(&codecs->arena);
}
