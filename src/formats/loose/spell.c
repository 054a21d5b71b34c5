/* From saved values and loose ones to JSON text on one line. */
#include "formats/loose/spell.h"

#include "base/number.h"
#include "formats/base64.h"
#include "formats/json_token.h"
#include "formats/loose/read.h"
#include "schema/any.h"
#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/real.h"
#include "snapshot/document/parse.h"

/* ---- Scalars ---- */

void cairn_spell_text(cairn_bytes text, cairn_buffer *out) {
    static const char escaped[] = "\"\\\n\r\t";
    cairn_buffer_append_byte(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        const char *known = byte ? strchr(escaped, byte) : NULL;
        if (known) {
            cairn_buffer_append(out, (char[]){'\\', "\"\\nrt"[known - escaped]}, 2);
        } else if (byte < ' ' || byte == 0x7f) {
            char escape[] = {
                '\\', 'u', '0', '0', cairn_hex_digit(byte >> 4), cairn_hex_digit(byte & 0xfU)};
            cairn_buffer_append(out, escape, sizeof escape);
        } else {
            cairn_buffer_append_byte(out, byte);
        }
    }
    cairn_buffer_append_byte(out, '"');
}

void cairn_spell_unsigned(uint64_t value, cairn_buffer *out) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    cairn_buffer_append(out, digits, cairn_unsigned_format(value, digits));
}

static void spell_negative(uint64_t stored, cairn_buffer *out) {
    cairn_buffer_append_byte(out, '-');
    if (stored == UINT64_MAX) {
        cairn_buffer_append_text(out, "18446744073709551616");
    } else {
        cairn_spell_unsigned(stored + 1, out);
    }
}

/* A reader rounds twice, to a double and then to the kind, so the short form is checked. */
static void spell_real(double real, cairn_kind kind, cairn_buffer *out) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    double reread = 0;
    if (kind != CAIRN_KIND_F64) {
        (void)cairn_double_parse(cairn_bytes_at(digits, cairn_float_format((float)real, digits)),
                                 &reread);
    }
    if (kind == CAIRN_KIND_F64 || cairn_real_narrow(kind, cairn_real_bits(reread)) !=
                                      cairn_real_narrow(kind, cairn_real_bits(real))) {
        (void)cairn_double_format(real, digits);
    }
    cairn_buffer_append_text(out, digits);
    cairn_buffer_append_text(out, strpbrk(digits, ".e") ? "" : ".0");
}

static void open_wrapper(const char *key, cairn_buffer *out) {
    cairn_buffer_append_byte(out, '{');
    cairn_spell_text(cairn_text(key), out);
    cairn_buffer_append_byte(out, ':');
}

static void spell_item(const cairn_item *item, cairn_buffer *out) {
    char link[CAIRN_CID_TEXT_SIZE];
    switch (item->kind) {
    case CAIRN_ITEM_BOOL:
        cairn_buffer_append_text(out, item->as.boolean ? "true" : "false");
        break;
    case CAIRN_ITEM_UNSIGNED:
        cairn_spell_unsigned(item->as.integer, out);
        break;
    case CAIRN_ITEM_NEGATIVE:
        spell_negative(item->as.integer, out);
        break;
    case CAIRN_ITEM_FLOAT:
        spell_real(item->as.real, CAIRN_KIND_F64, out);
        break;
    case CAIRN_ITEM_TEXT:
        cairn_spell_text(item->as.bytes, out);
        break;
    case CAIRN_ITEM_BYTES:
        open_wrapper(CAIRN_LOOSE_BYTES, out);
        cairn_buffer_append_byte(out, '"');
        cairn_base64_encode(out, item->as.bytes);
        cairn_buffer_append_text(out, "\"}");
        break;
    case CAIRN_ITEM_LINK:
        cairn_spell_text(cairn_text(cairn_cid_format(&item->as.link, link)), out);
        break;
    default:
        cairn_buffer_append_text(out, "null");
        break;
    }
}

static void spell_saved_real(cairn_kind kind, cairn_cursor *in, cairn_buffer *out) {
    cairn_item item = cairn_cbor_read_item(in);
    if (item.kind == CAIRN_ITEM_TEXT && cairn_bytes_equal(item.as.bytes, cairn_text("-0"))) {
        cairn_buffer_append_text(out, "-0.0");
    } else if (item.kind == CAIRN_ITEM_TEXT) {
        spell_item(&item, out);
    } else {
        double real = item.kind == CAIRN_ITEM_FLOAT ? item.as.real : (double)item.as.integer;
        spell_real(item.kind == CAIRN_ITEM_NEGATIVE ? -1 - real : real, kind, out);
    }
}

static void separate(size_t index, cairn_buffer *out) {
    cairn_buffer_append(out, ",", index != 0);
}

static void spell_key(cairn_bytes key, cairn_buffer *out) {
    cairn_spell_text(key, out);
    cairn_buffer_append_byte(out, ':');
}

void cairn_spell_loose(const cairn_loose *value, cairn_buffer *out) {
    bool is_map = value->kind == CAIRN_LOOSE_MAP;
    switch (value->kind) {
    case CAIRN_LOOSE_BOOL:
        spell_item(&(cairn_item){.kind = CAIRN_ITEM_BOOL, .as.boolean = value->as.boolean}, out);
        break;
    case CAIRN_LOOSE_UNSIGNED:
        cairn_spell_unsigned(value->as.integer, out);
        break;
    case CAIRN_LOOSE_NEGATIVE:
        spell_negative(value->as.integer, out);
        break;
    case CAIRN_LOOSE_REAL:
        spell_real(value->as.real, CAIRN_KIND_F64, out);
        break;
    case CAIRN_LOOSE_TEXT:
        cairn_spell_text(value->as.text, out);
        break;
    case CAIRN_LOOSE_LIST:
    case CAIRN_LOOSE_MAP:
        cairn_buffer_append_byte(out, is_map ? '{' : '[');
        for (size_t i = 0; i < value->as.list.count; i++) {
            separate(i, out);
            if (is_map) {
                spell_key(value->as.list.items[i].key, out);
            }
            cairn_spell_loose(&value->as.list.items[i], out);
        }
        cairn_buffer_append_byte(out, is_map ? '}' : ']');
        break;
    default:
        cairn_buffer_append_text(out, "null");
        break;
    }
}

/* ---- any ---- */

static void spell_any(const cairn_loose_speller *speller, cairn_cursor *in, cairn_buffer *out);

static void spell_any_map(const cairn_loose_speller *speller, size_t count, cairn_cursor *in,
                          cairn_buffer *out) {
    cairn_cursor ahead = *in;
    cairn_bytes only = count == 1 ? cairn_cbor_read_text(&ahead) : (cairn_bytes){0};
    bool looks_special = only.size && only.data[0] == '$';
    if (looks_special) {
        open_wrapper(CAIRN_LOOSE_PLAIN, out);
    }
    cairn_buffer_append_byte(out, '{');
    for (size_t i = 0; i < count; i++) {
        separate(i, out);
        spell_key(cairn_cbor_read_text(in), out);
        spell_any(speller, in, out);
    }
    cairn_buffer_append_text(out, looks_special ? "}}" : "}");
}

static void spell_any(const cairn_loose_speller *speller, cairn_cursor *in, cairn_buffer *out) {
    if (cairn_any_accept_reference(in)) {
        open_wrapper(CAIRN_ENTITY_KEY, out);
        speller->spell_entity(speller->context, cairn_cbor_read_id(in), out);
        cairn_buffer_append_byte(out, '}');
        return;
    }
    cairn_item item = cairn_cbor_read_item(in);
    if (item.kind == CAIRN_ITEM_MAP) {
        spell_any_map(speller, item.as.count, in, out);
    } else if (item.kind == CAIRN_ITEM_LIST) {
        cairn_buffer_append_byte(out, '[');
        for (size_t i = 0; i < item.as.count; i++) {
            separate(i, out);
            spell_any(speller, in, out);
        }
        cairn_buffer_append_byte(out, ']');
    } else if (item.kind == CAIRN_ITEM_FLOAT &&
               cairn_json_item_of_double(item.as.real).kind != CAIRN_ITEM_FLOAT) {
        open_wrapper(CAIRN_LOOSE_NUMBER, out);
        spell_item(&item, out);
        cairn_buffer_append_byte(out, '}');
    } else {
        spell_item(&item, out);
    }
}

/* ---- Values that hold others ---- */

static void spell_members(const cairn_loose_speller *speller, const cairn_layout *layout,
                          cairn_cursor *in, cairn_buffer *out) {
    cairn_bytes map = cairn_cbor_read_value(in);
    size_t count = 0;
    cairn_buffer_append_byte(out, '{');
    for (size_t i = 0; i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        cairn_cursor value = cairn_cursor_over(cairn_document_value_under(map, member->name), NULL);
        if (value.at != value.end) {
            separate(count++, out);
            spell_key(speller->file_name(speller->context, layout, cairn_text(member->name)), out);
            cairn_spell_saved(speller, member->layout, &value, out);
        }
    }
    cairn_buffer_append_byte(out, '}');
}

static void spell_option(const cairn_loose_speller *speller, const cairn_layout *layout,
                         cairn_cursor *in, cairn_buffer *out) {
    static const char wrapper[] = "{\"" CAIRN_LOOSE_SOME "\":";
    if (!cairn_cbor_read_list(in)) {
        cairn_buffer_append_text(out, "null");
        return;
    }
    size_t start = out->size;
    cairn_spell_saved(speller, layout->element, in, out);
    size_t size = out->size - start;
    size_t extra = sizeof wrapper - 1;
    if (!cairn_buffer_reserve(out, extra + 1)) {
        return;
    }
    uint8_t *held = out->data + start;
    if ((size == 4 && memcmp(held, "null", 4) == 0) ||
        (size > extra && memcmp(held, wrapper, extra) == 0)) {
        memmove(held + extra, held, size);
        memcpy(held, wrapper, extra);
        out->size += extra;
        cairn_buffer_append_byte(out, '}');
    }
}

/* Whether each key of the entries can be the key of a JSON map. */
static bool has_plain_keys(const cairn_layout *key, cairn_cursor in, size_t count) {
    bool is_plain = key->kind == CAIRN_KIND_STRING || key->kind == CAIRN_KIND_ENUM;
    for (; is_plain && count; count--) {
        (void)cairn_cbor_read_list(&in);
        is_plain = cairn_cbor_read_item(&in).kind == CAIRN_ITEM_TEXT;
        (void)cairn_cbor_read_value(&in);
    }
    return is_plain || (cairn_kind_is_integer(key->kind) && key->kind != CAIRN_KIND_CHAR);
}

static void spell_entries(const cairn_loose_speller *speller, const cairn_layout *layout,
                          cairn_cursor *in, cairn_buffer *out) {
    size_t count = cairn_cbor_read_list(in);
    bool is_map = has_plain_keys(layout->key, *in, count);
    const char *quote = is_map && cairn_kind_is_integer(layout->key->kind) ? "\"" : "";
    cairn_buffer_append_byte(out, is_map ? '{' : '[');
    for (size_t i = 0; i < count; i++) {
        separate(i, out);
        (void)cairn_cbor_read_list(in);
        cairn_buffer_append_text(out, is_map ? quote : "[");
        cairn_spell_saved(speller, layout->key, in, out);
        cairn_buffer_append_text(out, quote);
        cairn_buffer_append_byte(out, is_map ? ':' : ',');
        cairn_spell_saved(speller, layout->element, in, out);
        cairn_buffer_append_text(out, is_map ? "" : "]");
    }
    cairn_buffer_append_byte(out, is_map ? '}' : ']');
}

static void spell_scalar(const cairn_loose_speller *speller, const cairn_layout *layout,
                         cairn_cursor *in, cairn_buffer *out) {
    bool is_reference = layout->kind == CAIRN_KIND_ENTITY || layout->kind == CAIRN_KIND_ID;
    if (is_reference && cairn_cbor_next_is(in, CAIRN_CBOR_BYTES)) {
        speller->spell_entity(speller->context, cairn_cbor_read_id(in), out);
        return;
    }
    cairn_item item = cairn_cbor_read_item(in);
    if (layout->kind == CAIRN_KIND_BYTES) {
        cairn_buffer_append_byte(out, '[');
        for (size_t i = 0; i < item.as.bytes.size; i++) {
            separate(i, out);
            cairn_spell_unsigned(item.as.bytes.data[i], out);
        }
        cairn_buffer_append_byte(out, ']');
        return;
    }
    if (layout->constant_count && item.kind == CAIRN_ITEM_TEXT) {
        item.as.bytes = speller->file_name(speller->context, layout, item.as.bytes);
    }
    spell_item(&item, out);
}

/* An array, a vector, the flags of a bitmask or the entities of an id. */
static void spell_list(const cairn_loose_speller *speller, const cairn_layout *layout,
                       cairn_cursor *in, cairn_buffer *out) {
    size_t count = cairn_cbor_read_list(in);
    cairn_buffer_append_byte(out, '[');
    for (size_t i = 0; i < count; i++) {
        separate(i, out);
        if (layout->element) {
            cairn_spell_saved(speller, layout->element, in, out);
        } else {
            spell_scalar(speller, layout, in, out);
        }
    }
    cairn_buffer_append_byte(out, ']');
}

void cairn_spell_saved(const cairn_loose_speller *speller, const cairn_layout *layout,
                       cairn_cursor *in, cairn_buffer *out) {
    layout = cairn_layout_saved_as(layout);
    switch (layout->kind) {
    case CAIRN_KIND_STRUCT:
    case CAIRN_KIND_UNION:
        spell_members(speller, layout, in, out);
        break;
    case CAIRN_KIND_OPTION:
        spell_option(speller, layout, in, out);
        break;
    case CAIRN_KIND_MAP:
        spell_entries(speller, layout, in, out);
        break;
    case CAIRN_KIND_ANY:
    case CAIRN_KIND_CUSTOM:
        spell_any(speller, in, out);
        break;
    default:
        if (cairn_kind_is_real(layout->kind)) {
            spell_saved_real(layout->kind, in, out);
        } else if (cairn_cbor_next_is(in, CAIRN_CBOR_LIST)) {
            spell_list(speller, layout, in, out);
        } else {
            spell_scalar(speller, layout, in, out);
        }
        break;
    }
}
