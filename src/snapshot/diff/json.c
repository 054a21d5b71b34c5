/* Turns checked DAG-CBOR into JSON, with the layout to say what is a reference or a narrow float.
 */
#include "snapshot/diff/json.h"

#include "base/number.h"

typedef struct writer {
    cairn_diff_paths *paths;
    cairn_diff_members *members;
    cairn_diff_side side;
    cairn_cursor in;
    cairn_buffer *out;
} writer;

static cairn_status write_value(writer *json, const cairn_layout *layout);

static void write_hex_byte(cairn_buffer *out, uint8_t byte) {
    static const char digits[] = "0123456789abcdef";
    char pair[] = {digits[byte >> 4], digits[byte & 15]};
    cairn_buffer_append(out, pair, sizeof pair);
}

static void write_hex(cairn_buffer *out, cairn_bytes bytes) {
    cairn_buffer_append_byte(out, '"');
    for (size_t i = 0; i < bytes.size; i++) {
        write_hex_byte(out, bytes.data[i]);
    }
    cairn_buffer_append_byte(out, '"');
}

static void write_string(cairn_buffer *out, cairn_bytes text) {
    static const char escaped[] = {'"', '\\', '\n', '\r', '\t'};
    static const char letters[] = {'"', '\\', 'n', 'r', 't'};
    cairn_buffer_append_byte(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        const char *special = memchr(escaped, byte, sizeof escaped);
        if (special) {
            char escape[] = {'\\', letters[special - escaped]};
            cairn_buffer_append(out, escape, sizeof escape);
        } else if (byte < ' ') {
            cairn_buffer_append_text(out, "\\u00");
            write_hex_byte(out, byte);
        } else {
            cairn_buffer_append_byte(out, byte);
        }
    }
    cairn_buffer_append_byte(out, '"');
}

static double real_of(cairn_item number) {
    if (number.kind == CAIRN_ITEM_FLOAT) {
        return number.as.real;
    }
    double magnitude = (double)number.as.integer;
    return number.kind == CAIRN_ITEM_UNSIGNED ? magnitude : -1 - magnitude;
}

static void write_number(cairn_buffer *out, cairn_kind kind, cairn_item number) {
    char text[CAIRN_NUMBER_TEXT_SIZE];
    const char *digits = text;
    if (kind == CAIRN_KIND_F32 || kind == CAIRN_KIND_F16 || kind == CAIRN_KIND_BF16) {
        cairn_float_format((float)real_of(number), text);
    } else if (number.kind == CAIRN_ITEM_FLOAT) {
        cairn_double_format(number.as.real, text);
    } else if (number.kind == CAIRN_ITEM_UNSIGNED) {
        cairn_unsigned_format(number.as.integer, text);
    } else if (number.as.integer == UINT64_MAX) {
        digits = "-18446744073709551616";
    } else {
        cairn_buffer_append_byte(out, '-');
        cairn_unsigned_format(number.as.integer + 1, text);
    }
    cairn_buffer_append_text(out, digits);
}

static cairn_status write_bytes(writer *json, cairn_kind kind, cairn_bytes bytes) {
    if (bytes.size != sizeof(cairn_id) ||
        (kind != CAIRN_KIND_ENTITY && kind != CAIRN_KIND_ID && kind != CAIRN_KIND_NONE)) {
        write_hex(json->out, bytes);
        return CAIRN_OK;
    }
    cairn_id id;
    memcpy(&id, bytes.data, sizeof id);
    cairn_bytes path;
    CAIRN_TRY(cairn_diff_path(json->paths, json->side, &id, &path));
    write_string(json->out, path);
    return CAIRN_OK;
}

static cairn_status write_entry(writer *json, const cairn_layout *map) {
    (void)cairn_cbor_read_list(&json->in);
    cairn_buffer_append_byte(json->out, '[');
    CAIRN_TRY(write_value(json, map->key));
    cairn_buffer_append_byte(json->out, ',');
    CAIRN_TRY(write_value(json, map->element));
    cairn_buffer_append_byte(json->out, ']');
    return CAIRN_OK;
}

static cairn_status write_list(writer *json, const cairn_layout *layout, size_t count) {
    bool is_map = layout && layout->kind == CAIRN_KIND_MAP;
    const cairn_layout *element = layout && layout->element ? layout->element : layout;
    cairn_buffer_append_byte(json->out, '[');
    for (size_t i = 0; i < count; i++) {
        cairn_buffer_append_text(json->out, i ? "," : "");
        CAIRN_TRY(is_map ? write_entry(json, layout) : write_value(json, element));
    }
    cairn_buffer_append_byte(json->out, ']');
    return CAIRN_OK;
}

static cairn_status write_object(writer *json, const cairn_layout *layout, size_t count) {
    cairn_buffer_append_byte(json->out, '{');
    for (size_t i = 0; i < count; i++) {
        cairn_bytes name = cairn_cbor_read_text(&json->in);
        cairn_buffer_append_text(json->out, i ? "," : "");
        write_string(json->out, name);
        cairn_buffer_append_byte(json->out, ':');
        const cairn_layout *member = layout;
        if (layout && layout->kind == CAIRN_KIND_ANY && count == 1 &&
            cairn_bytes_equal(name, cairn_text(CAIRN_ENTITY_KEY))) {
            member = cairn_layout_of_kind(CAIRN_KIND_ENTITY);
        } else if (layout && layout->member_count) {
            CAIRN_TRY(cairn_diff_members_find(json->members, layout, name, &member));
        }
        CAIRN_TRY(write_value(json, member));
    }
    cairn_buffer_append_byte(json->out, '}');
    return CAIRN_OK;
}

static cairn_status write_value(writer *json, const cairn_layout *layout) {
    cairn_kind kind = layout ? layout->kind : CAIRN_KIND_NONE;
    cairn_item item = cairn_cbor_read_item(&json->in);
    switch (item.kind) {
    case CAIRN_ITEM_LIST:
        return write_list(json, layout, item.as.count);
    case CAIRN_ITEM_MAP:
        return write_object(json, layout, item.as.count);
    case CAIRN_ITEM_BYTES:
        return write_bytes(json, kind, item.as.bytes);
    case CAIRN_ITEM_TEXT:
        write_string(json->out, item.as.bytes);
        break;
    case CAIRN_ITEM_UNSIGNED:
    case CAIRN_ITEM_NEGATIVE:
    case CAIRN_ITEM_FLOAT:
        write_number(json->out, kind, item);
        break;
    case CAIRN_ITEM_BOOL:
        cairn_buffer_append_text(json->out, item.as.boolean ? "true" : "false");
        break;
    case CAIRN_ITEM_LINK: {
        char text[CAIRN_CID_TEXT_SIZE];
        write_string(json->out, cairn_text(cairn_cid_format(&item.as.link, text)));
        break;
    }
    default:
        cairn_buffer_append_text(json->out, "null");
        break;
    }
    return CAIRN_OK;
}

cairn_status cairn_diff_write_json(cairn_diff_paths *paths, cairn_diff_members *members,
                                   cairn_diff_side side, cairn_diff_value value,
                                   cairn_buffer *out) {
    writer json = {paths, members, side, cairn_cursor_over(value.bytes, NULL), out};
    return write_value(&json, value.layout);
}
