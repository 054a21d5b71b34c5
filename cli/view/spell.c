/* Spelling references and values. */
#include "view/spell.h"

#include "view/outline.h"

#include "cairn/value.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void spell_name(const speller *self, text *out, const char *name) {
    if (self->as_json) {
        text_add_quoted(out, name);
    } else {
        text_add_visible(out, name);
    }
}

/* ---- References ---- */

static bool is_alive(const speller *self, cairn_entity entity) {
    static const cairn_id none;
    cairn_id id = outline_describe(self->host, entity).id;
    return memcmp(&id, &none, sizeof id) != 0;
}

static void add_path(speller *self, cairn_entity entity) {
    cairn_entity_info info = outline_describe(self->host, entity);
    bool is_familiar = !self->as_json && info.origin == CAIRN_ORIGIN_BUILT_IN;
    if (info.parent && !is_familiar) {
        add_path(self, info.parent);
        text_add(&self->scratch, ".");
    }
    text_add(&self->scratch, info.name ? info.name : "#");
}

void spell_part(speller *self, text *out, const char *prefix, cairn_part part) {
    if (!is_alive(self, part.component) || (part.target && !is_alive(self, part.target))) {
        text_add(out, "null");
        return;
    }
    self->scratch.size = 0;
    text_add(&self->scratch, prefix);
    text_add(&self->scratch, part.target ? "(" : "");
    add_path(self, part.component);
    if (part.target) {
        text_add(&self->scratch, self->as_json ? "," : ", ");
        add_path(self, part.target);
        text_add(&self->scratch, ")");
    }
    spell_name(self, out, text_string(&self->scratch));
}

void spell_entity(speller *self, text *out, cairn_entity entity) {
    spell_part(self, out, "", (cairn_part){entity, 0});
}

/* ---- Numbers ---- */

static bool is_signed(cairn_kind kind) {
    return kind == CAIRN_KIND_CHAR || (kind >= CAIRN_KIND_I8 && kind <= CAIRN_KIND_IPTR);
}

/* A signed kind is extended to 64 bits. */
static uint64_t load_integer(cairn_kind kind, const void *value) {
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } stored = {.u64 = 0};
    size_t size = cairn_layout_of_kind(kind)->size;
    memcpy(&stored, value, size);
    uint64_t bits = stored.u64;
    if (size == 1) {
        bits = stored.u8;
    } else if (size == 2) {
        bits = stored.u16;
    } else if (size == 4) {
        bits = stored.u32;
    }
    uint64_t sign = is_signed(kind) ? UINT64_C(1) << (size * 8 - 1) : 0;
    return (bits ^ sign) - sign;
}

static void spell_integer(text *out, cairn_kind kind, uint64_t bits) {
    bool is_negative = is_signed(kind) && bits >> 63;
    text_add_format(out, "%s%" PRIu64, is_negative ? "-" : "", is_negative ? 0 - bits : bits);
}

static double half_to_double(unsigned bits) {
    int exponent = (int)(bits >> 10 & 0x1f);
    unsigned fraction = bits & 0x3ff;
    double magnitude = exponent ? ldexp(fraction + 0x400, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 0x1f) {
        magnitude = fraction ? NAN : INFINITY;
    }
    return bits & 0x8000 ? -magnitude : magnitude;
}

static double load_float(cairn_kind kind, const void *value) {
    if (kind == CAIRN_KIND_F64) {
        double wide;
        memcpy(&wide, value, sizeof wide);
        return wide;
    }
    if (kind == CAIRN_KIND_F16) {
        return half_to_double((unsigned)load_integer(CAIRN_KIND_U16, value));
    }
    uint32_t bits = (uint32_t)(kind == CAIRN_KIND_F32 ? load_integer(CAIRN_KIND_U32, value)
                                                      : load_integer(CAIRN_KIND_U16, value) << 16);
    float narrow;
    memcpy(&narrow, &bits, sizeof narrow);
    return narrow;
}

static void spell_float(const speller *self, text *out, cairn_kind kind, double value) {
    enum {
        ENOUGH_DIGITS = 17
    };
    if (isnan(value)) {
        spell_name(self, out, "nan");
        return;
    }
    if (isinf(value)) {
        spell_name(self, out, value < 0 ? "-inf" : "inf");
        return;
    }
    /* Starting from six digits keeps the exponent out of round numbers. */
    char digits[32];
    for (int count = self->as_json ? ENOUGH_DIGITS : 6; count <= ENOUGH_DIGITS; count++) {
        snprintf(digits, sizeof digits, "%.*g", count, value);
        if ((kind == CAIRN_KIND_F64 ? strtod(digits, NULL) : strtof(digits, NULL)) == value) {
            break;
        }
    }
    text_add(out, digits);
}

static void spell_enum(const speller *self, text *out, const cairn_layout *layout, uint64_t bits) {
    for (size_t i = 0; i < layout->constant_count; i++) {
        if ((uint64_t)layout->constants[i].value == bits) {
            spell_name(self, out, layout->constants[i].name);
            return;
        }
    }
    spell_integer(out, layout->base, bits);
}

static void add_sorted_list(text *out, text_list *items) {
    text_add(out, "[");
    text_add_sorted(out, items, ", ");
    text_add(out, "]");
    text_free(&items->pieces);
}

static void spell_bitmask(const speller *self, text *out, const cairn_layout *layout,
                          uint64_t bits) {
    text_list names = {0};
    uint64_t unnamed = bits;
    for (size_t i = 0; i < layout->constant_count; i++) {
        uint64_t constant = (uint64_t)layout->constants[i].value;
        if (constant && (bits & constant) == constant) {
            spell_name(self, text_list_next(&names), layout->constants[i].name);
            unnamed &= ~constant;
        }
    }
    if (unnamed) {
        spell_integer(text_list_next(&names), layout->base, unnamed);
    }
    add_sorted_list(out, &names);
}

/* ---- Bytes ---- */

static void spell_bytes(text *out, cairn_bytes bytes) {
    text_add(out, "\"");
    for (size_t i = 0; i < bytes.size; i++) {
        text_add_format(out, "%02x", bytes.data[i]);
    }
    text_add(out, "\"");
}

static void spell_scalar_item(const speller *self, text *out, const cairn_item *item) {
    switch (item->kind) {
    case CAIRN_ITEM_BOOL:
        text_add(out, item->as.boolean ? "true" : "false");
        break;
    case CAIRN_ITEM_UNSIGNED:
        spell_integer(out, CAIRN_KIND_U64, item->as.integer);
        break;
    case CAIRN_ITEM_NEGATIVE:
        if (item->as.integer == UINT64_MAX) {
            text_add(out, "-18446744073709551616");
        } else {
            text_add_format(out, "-%" PRIu64, item->as.integer + 1);
        }
        break;
    case CAIRN_ITEM_FLOAT:
        spell_float(self, out, CAIRN_KIND_F64, item->as.real);
        break;
    case CAIRN_ITEM_TEXT:
        text_add_quoted_bytes(out, item->as.bytes);
        break;
    case CAIRN_ITEM_BYTES:
        spell_bytes(out, item->as.bytes);
        break;
    default:
        text_add(out, "null");
        break;
    }
}

/* Takes the only entry of a map, if that makes it a reference. */
static bool take_reference(cairn_bytes *rest, cairn_entity *entity) {
    cairn_bytes after = *rest;
    cairn_item key;
    cairn_item handle;
    if (cairn_item_read(&after, &key, NULL) != CAIRN_OK ||
        key.as.bytes.size != strlen(CAIRN_ENTITY_KEY) ||
        memcmp(key.as.bytes.data, CAIRN_ENTITY_KEY, key.as.bytes.size) != 0 ||
        cairn_item_read(&after, &handle, NULL) != CAIRN_OK) {
        return false;
    }
    *entity = handle.as.integer;
    *rest = after;
    return true;
}

static void spell_blob(const speller *self, text *out, const cairn_blob *blob) {
    char link[CAIRN_CID_TEXT_SIZE];
    if (blob->chunks.codec) {
        text_add_format(out, self->as_json ? "\"%s\"" : "%s",
                        cairn_cid_format(&blob->chunks, link));
    } else {
        text_add(out, "null");
    }
}

/* An empty value is null. Any other came from a snapshot, so it has been checked. */
static void spell_any(speller *self, text *out, cairn_bytes *rest) {
    cairn_item item;
    if (cairn_item_read(rest, &item, NULL) != CAIRN_OK) {
        item.kind = CAIRN_ITEM_NULL;
    }
    bool is_map = item.kind == CAIRN_ITEM_MAP;
    if (!is_map && item.kind != CAIRN_ITEM_LIST) {
        spell_scalar_item(self, out, &item);
        return;
    }
    cairn_entity entity;
    if (is_map && item.as.count == 1 && take_reference(rest, &entity)) {
        spell_entity(self, out, entity);
        return;
    }
    text_add(out, is_map ? "{" : "[");
    for (size_t i = 0; i < item.as.count; i++) {
        text_add(out, i ? ", " : "");
        if (is_map) {
            spell_any(self, out, rest);
            text_add(out, ": ");
        }
        spell_any(self, out, rest);
    }
    text_add(out, is_map ? "}" : "]");
}

/* ---- Values within values ---- */

static size_t round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static void spell_members(speller *self, text *out, const cairn_member *members, size_t count,
                          const uint8_t *value) {
    const char *separator = "";
    text_add(out, "{");
    for (size_t i = 0; i < count; i++) {
        if (members[i].layout->kind != CAIRN_KIND_RUNTIME) {
            text_add(out, separator);
            spell_name(self, out, members[i].name);
            text_add(out, ": ");
            spell_value(self, out, members[i].layout, value + members[i].offset);
            separator = ", ";
        }
    }
    text_add(out, "}");
}

static void spell_union(speller *self, text *out, const cairn_layout *layout, const void *value) {
    uint64_t in_use = load_integer(layout->base, value);
    if (in_use < layout->member_count) {
        spell_members(self, out, &layout->members[in_use], 1, value);
    } else {
        text_add(out, "null");
    }
}

static void spell_elements(speller *self, text *out, const cairn_layout *element,
                           const uint8_t *first, size_t count) {
    text_add(out, "[");
    for (size_t i = 0; i < count; i++) {
        text_add(out, i ? ", " : "");
        spell_value(self, out, element, first + (i * element->size));
    }
    text_add(out, "]");
}

static void spell_map(speller *self, text *out, const cairn_layout *layout,
                      const cairn_vector *entries) {
    size_t offset = round_up(layout->key->size, layout->element->alignment);
    size_t stride = round_up(offset + layout->element->size, layout->key->alignment);
    text_list spelled = {0};
    for (size_t i = 0; i < entries->count; i++) {
        const uint8_t *entry = (const uint8_t *)entries->items + (i * stride);
        text *piece = text_list_next(&spelled);
        text_add(piece, "[");
        spell_value(self, piece, layout->key, entry);
        text_add(piece, ", ");
        spell_value(self, piece, layout->element, entry + offset);
        text_add(piece, "]");
    }
    add_sorted_list(out, &spelled);
}

static void spell_string(text *out, const char *string) {
    if (string) {
        text_add_quoted(out, string);
    } else {
        text_add(out, "null");
    }
}

void spell_value(speller *self, text *out, const cairn_layout *layout, const void *value) {
    const cairn_vector *vector = value;
    const uint8_t *bytes = value;
    switch (layout->kind) {
    case CAIRN_KIND_BOOL:
        text_add(out, *bytes ? "true" : "false");
        break;
    case CAIRN_KIND_F16:
    case CAIRN_KIND_BF16:
    case CAIRN_KIND_F32:
    case CAIRN_KIND_F64:
        spell_float(self, out, layout->kind, load_float(layout->kind, value));
        break;
    case CAIRN_KIND_STRING:
        spell_string(out, *(const char *const *)value);
        break;
    case CAIRN_KIND_ENTITY:
        spell_entity(self, out, *(const cairn_entity *)value);
        break;
    case CAIRN_KIND_ID:
        spell_part(self, out, "", *(const cairn_part *)value);
        break;
    case CAIRN_KIND_BYTES:
        spell_bytes(out, (cairn_bytes){vector->items, vector->count});
        break;
    case CAIRN_KIND_BLOB:
        spell_blob(self, out, value);
        break;
    case CAIRN_KIND_ANY:
        spell_any(self, out, &(cairn_bytes){vector->items, vector->count});
        break;
    case CAIRN_KIND_STRUCT:
        spell_members(self, out, layout->members, layout->member_count, value);
        break;
    case CAIRN_KIND_ENUM:
        spell_enum(self, out, layout, load_integer(layout->base, value));
        break;
    case CAIRN_KIND_BITMASK:
        spell_bitmask(self, out, layout, load_integer(layout->base, value));
        break;
    case CAIRN_KIND_ARRAY:
        spell_elements(self, out, layout->element, value, layout->count);
        break;
    case CAIRN_KIND_VECTOR:
        spell_elements(self, out, layout->element, vector->items, vector->count);
        break;
    case CAIRN_KIND_OPTION:
        spell_elements(self, out, layout->element, bytes + layout->element->alignment, *bytes != 0);
        break;
    case CAIRN_KIND_UNION:
        spell_union(self, out, layout, value);
        break;
    case CAIRN_KIND_MAP:
        spell_map(self, out, layout, vector);
        break;
    case CAIRN_KIND_NONE:
    case CAIRN_KIND_RUNTIME:
    case CAIRN_KIND_PROXY:
    case CAIRN_KIND_CUSTOM:
        text_add(out, "null");
        break;
    default:
        spell_integer(out, layout->kind, load_integer(layout->kind, value));
        break;
    }
}

void spell_column(speller *self, text *out, const cairn_column *column) {
    spell_value(self, out, outline_describe(self->host, column->type).layout,
                cairn_column_value(column, 0));
}
