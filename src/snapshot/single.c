/* One value or one entity in the encoding of snapshots. */
#include "cairn/snapshot.h"

#include "host/access.h"
#include "schema/codec.h"
#include "snapshot/document/parse.h"

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    *id = cairn_host_describe(context, entity).id;
    return !cairn_id_is_none(id);
}

cairn_status cairn_value_encode(const cairn_host *host, cairn_entity type, const void *value,
                                cairn_entity owner, cairn_buffer *encoded, cairn_error *error) {
    cairn_host world;
    CAIRN_TRY(cairn_host_open(host, &world, error));
    const cairn_layout *layout = cairn_host_describe(&world, type).layout;
    if (!layout || !value || !encoded) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the type, value or buffer is missing");
    }
    cairn_arena arena = {.allocator = world.allocator};
    cairn_codec_env env = {
        .id_of = id_of, .context = &world, .allocator = &world.allocator, .owner = owner};
    const cairn_codec *codec = NULL;
    size_t size = encoded->size;
    cairn_status status = cairn_codec_compile_whole(&arena, layout, &codec, error);
    status = status == CAIRN_OK ? cairn_codec_encode(codec, value, &env, encoded, error) : status;
    status = status == CAIRN_OK ? cairn_buffer_status(encoded, error) : status;
    if (status != CAIRN_OK) {
        cairn_buffer_roll_back(encoded, size);
    }
    cairn_arena_free(&arena);
    return status;
}

static cairn_status check_section(cairn_bytes bytes, cairn_section section, cairn_error *error) {
    cairn_cursor in = cairn_cursor_over(bytes, error);
    size_t left = bytes.size ? cairn_section_open(&in) : 0;
    for (; left && in.status == CAIRN_OK; left--) {
        if (cairn_section_next(&in, section).layout) {
            (void)cairn_cbor_read_value(&in);
        }
    }
    if (in.status != CAIRN_OK) {
        cairn_error_prefix(error, "'%s': ", cairn_section_key(section));
    }
    return in.status;
}

static bool is_listed(cairn_bytes bytes) {
    cairn_cursor in = cairn_cursor_over(bytes, NULL);
    return bytes.size && cairn_cbor_peek(&in) != CAIRN_CBOR_LINK;
}

static cairn_status check_order(cairn_bytes order, cairn_error *error) {
    cairn_cursor in = cairn_cursor_over(order, error);
    size_t left = is_listed(order) ? cairn_cbor_read_list(&in) : 0;
    for (; left && in.status == CAIRN_OK; left--) {
        (void)cairn_cbor_read_id(&in);
    }
    return in.status;
}

static cairn_status pass_child(void *context, cairn_mst_entry entry) {
    (void)context;
    (void)entry;
    return CAIRN_OK;
}

cairn_status cairn_record_check(cairn_bytes encoded, cairn_error *error) {
    CAIRN_TRY(cairn_value_check(encoded, error));
    cairn_document_record record;
    cairn_entity_block *block = &record.block;
    if (cairn_document_value_under(encoded, "role").size) {
        cairn_cursor in = cairn_cursor_over(encoded, error);
        CAIRN_TRY(cairn_document_record_read(&in, 0, &record));
    } else if (cairn_document_value_under(encoded, "path").size) {
        CAIRN_TRY(cairn_reference_block_read(encoded, block, error));
    } else {
        CAIRN_TRY(cairn_entity_block_read(encoded, block, error));
    }
    for (int section = 0; section < CAIRN_SECTION_COUNT; section++) {
        CAIRN_TRY(check_section(block->sections[section], (cairn_section)section, error));
    }
    CAIRN_TRY(check_order(block->order, error));
    return is_listed(block->children)
               ? cairn_children_walk(NULL, NULL, block->children, pass_child, NULL, error)
               : CAIRN_OK;
}
