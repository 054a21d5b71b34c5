/* The layouts that a reader has met, each fetched and compiled once. */
#include "snapshot/stored_layouts.h"

#include "schema/record.h"

static cairn_status compile(cairn_arena *arena, cairn_stored_layout *stored, cairn_error *error) {
    CAIRN_TRY(cairn_layout_read_record(arena, stored->record, &stored->layout, error));
    if (cairn_id_is_none(&stored->layout->id)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "missing key 'type'");
    }
    return cairn_codec_compile(arena, stored->layout, &stored->codec, error);
}

cairn_status cairn_stored_layouts_get(cairn_stored_layouts *layouts, cairn_block_reader *reader,
                                      const cairn_digest *hash, const cairn_stored_layout **layout,
                                      cairn_error *error) {
    uint32_t short_hash;
    memcpy(&short_hash, hash, sizeof short_hash);
    cairn_index_search search = cairn_index_find(&layouts->by_hash, short_hash);
    for (uint32_t item; cairn_index_next(&layouts->by_hash, &search, &item);) {
        if (memcmp(&layouts->all.items[item]->hash, hash, sizeof *hash) == 0) {
            *layout = layouts->all.items[item];
            return CAIRN_OK;
        }
    }

    const cairn_allocator *allocator = &layouts->arena->allocator;
    cairn_stored_layout *stored = cairn_arena_allocate(layouts->arena, 1, sizeof *stored);
    if (!stored) {
        return CAIRN_FAIL_MEMORY(error);
    }
    stored->hash = *hash;
    CAIRN_TRY(cairn_block_fetch(reader, hash, &stored->record, error));
    cairn_status status = compile(layouts->arena, stored, error);
    if (status != CAIRN_OK) {
        cairn_error_in_block(error, hash);
        cairn_error_prefix(error, "layout ");
        return status;
    }
    if (!CAIRN_PUSH(allocator, &layouts->all, stored) ||
        !cairn_index_add(allocator, &layouts->by_hash, short_hash,
                         (uint32_t)layouts->all.count - 1)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    *layout = stored;
    return CAIRN_OK;
}

void cairn_stored_layouts_free(cairn_stored_layouts *layouts) {
    cairn_deallocate(&layouts->arena->allocator, layouts->all.items);
    cairn_index_free(&layouts->arena->allocator, &layouts->by_hash);
}
