/* Values as JSON. */
#include "inspector/values.h"

#include "base/number.h"
#include "cairn/snapshot.h"
#include "inspector/body.h"
#include "inspector/names.h"
#include "ipld/cbor.h"
#include "schema/kind.h"
#include "schema/layout.h"

static cairn_status write_value(cairn_ask *ask, cairn_cursor *in, const cairn_layout *layout);

static void write_integer(cairn_buffer *out, cairn_item item) {
    char digits[CAIRN_NUMBER_TEXT_SIZE + 1] = "-18446744073709551616";
    bool is_negative = item.kind == CAIRN_ITEM_NEGATIVE;
    if (!is_negative || item.as.integer != UINT64_MAX) {
        cairn_unsigned_format(item.as.integer + is_negative, digits + is_negative);
    }
    if (item.as.integer < (UINT64_C(1) << 53) - is_negative) {
        cairn_reply_json(out, NULL, digits);
    } else {
        cairn_reply_object(out, NULL);
        cairn_reply_text(out, CAIRN_INTEGER_KEY, digits);
        cairn_reply_end_object(out);
    }
}

static void write_real(cairn_buffer *out, cairn_kind kind, double real) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    if (cairn_kind_is_real(kind) && kind != CAIRN_KIND_F64) {
        cairn_float_format((float)real, digits);
    } else {
        cairn_double_format(real, digits);
    }
    cairn_reply_json(out, NULL, digits);
}

static cairn_status write_bytes(cairn_ask *ask, cairn_kind kind, cairn_bytes bytes) {
    cairn_entity entity = 0;
    if ((kind == CAIRN_KIND_ENTITY || kind == CAIRN_KIND_ID) && bytes.size == sizeof(cairn_id)) {
        CAIRN_TRY(ask->host->find_ids(ask->host->world, (const cairn_id *)bytes.data, 1, &entity,
                                      ask->error));
        return cairn_ask_reply_path(ask, NULL, entity);
    }
    cairn_reply_object(ask->out, NULL);
    cairn_reply_hex(ask->out, CAIRN_BYTES_KEY, bytes);
    cairn_reply_end_object(ask->out);
    return CAIRN_OK;
}

static cairn_status write_entry(cairn_ask *ask, cairn_cursor *in, const cairn_layout *map) {
    (void)cairn_cbor_read_list(in);
    cairn_reply_list(ask->out, NULL);
    CAIRN_TRY(write_value(ask, in, map->key));
    CAIRN_TRY(write_value(ask, in, map->element));
    cairn_reply_end_list(ask->out);
    return CAIRN_OK;
}

static cairn_status write_list(cairn_ask *ask, cairn_cursor *in, const cairn_layout *layout,
                               size_t count) {
    const cairn_layout *element = layout && layout->element ? layout->element : layout;
    cairn_reply_list(ask->out, NULL);
    for (; count; count--) {
        CAIRN_TRY(layout && layout->key ? write_entry(ask, in, layout)
                                        : write_value(ask, in, element));
    }
    cairn_reply_end_list(ask->out);
    return CAIRN_OK;
}

static const cairn_layout *layout_under(const cairn_layout *layout, cairn_bytes key, size_t count) {
    if (layout && layout->member_count) {
        const cairn_member *member = cairn_layout_find_member(layout, key);
        return member ? member->layout : NULL;
    }
    bool is_reference =
        layout && count == 1 && cairn_bytes_equal(key, cairn_text(CAIRN_ENTITY_KEY));
    return is_reference ? cairn_layout_of_kind(CAIRN_KIND_ENTITY) : layout;
}

static cairn_status write_map(cairn_ask *ask, cairn_cursor *in, const cairn_layout *layout,
                              size_t count) {
    cairn_reply_object(ask->out, NULL);
    for (size_t i = 0; i < count; i++) {
        cairn_bytes key = cairn_cbor_read_text(in);
        cairn_reply_key(ask->out, key);
        CAIRN_TRY(write_value(ask, in, layout_under(layout, key, count)));
    }
    cairn_reply_end_object(ask->out);
    return CAIRN_OK;
}

static cairn_status write_value(cairn_ask *ask, cairn_cursor *in, const cairn_layout *layout) {
    cairn_buffer *out = ask->out;
    layout = layout ? cairn_layout_saved_as(layout) : NULL;
    cairn_kind kind = layout ? layout->kind : CAIRN_KIND_NONE;
    cairn_item item = cairn_cbor_read_item(in);
    switch (item.kind) {
    case CAIRN_ITEM_LIST:
        return write_list(ask, in, layout, item.as.count);
    case CAIRN_ITEM_MAP:
        return write_map(ask, in, layout, item.as.count);
    case CAIRN_ITEM_BYTES:
    case CAIRN_ITEM_FOREIGN_LINK:
        return write_bytes(ask, kind, item.as.bytes);
    case CAIRN_ITEM_TEXT:
        cairn_reply_text_bytes(out, NULL, item.as.bytes);
        break;
    case CAIRN_ITEM_UNSIGNED:
    case CAIRN_ITEM_NEGATIVE:
        write_integer(out, item);
        break;
    case CAIRN_ITEM_FLOAT:
        write_real(out, kind, item.as.real);
        break;
    case CAIRN_ITEM_BOOL:
        cairn_reply_flag(out, NULL, item.as.boolean);
        break;
    case CAIRN_ITEM_LINK:
        cairn_reply_object(out, NULL);
        cairn_reply_cid(out, CAIRN_LINK_KEY, &item.as.link);
        cairn_reply_end_object(out);
        break;
    case CAIRN_ITEM_NULL:
        cairn_reply_json(out, NULL, NULL);
        break;
    }
    return in->status;
}

cairn_status cairn_ask_reply_encoded(cairn_ask *ask, const char *key, const cairn_layout *layout,
                                     cairn_bytes encoded) {
    cairn_cursor in = cairn_cursor_over(encoded, ask->error);
    cairn_reply_key(ask->out, cairn_text(key));
    return write_value(ask, &in, layout);
}

cairn_status cairn_ask_reply_value(cairn_ask *ask, cairn_entity owner, const cairn_column *column) {
    /* A host's refresh may cost as much as its world, and this request has had one. */
    cairn_host host = *ask->host;
    host.refresh = NULL;
    cairn_buffer encoded = {.allocator = ask->arena.allocator};
    cairn_status status =
        cairn_value_encode(&host, column->type, column->values, owner, &encoded, ask->error);
    if (status == CAIRN_OK) {
        status =
            cairn_ask_reply_encoded(ask, "value", cairn_host_describe(&host, column->type).layout,
                                    cairn_buffer_bytes(&encoded));
    } else if (status != CAIRN_ERROR_MEMORY) {
        cairn_reply_error(ask->out, "error", ask->error);
        status = CAIRN_OK;
    }
    cairn_buffer_free(&encoded);
    return status;
}
