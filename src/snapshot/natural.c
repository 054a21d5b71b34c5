/* From a value as people write it to the one encoding that its layout accepts. */
#include "snapshot/natural.h"

#include "cairn/blob.h"
#include "host/access.h"
#include "schema/any.h"
#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/real.h"
#include "schema/scalar.h"
#include "snapshot/sorted_list.h"

static bool is_sound(const cairn_natural_reader *reader) {
    return reader->in.status == CAIRN_OK;
}

static void copy_value(cairn_cursor *in, cairn_buffer *out) {
    cairn_bytes value = cairn_cbor_read_value(in);
    cairn_buffer_append(out, value.data, value.size);
}

static bool is_at_integer(const cairn_cursor *in) {
    return cairn_cbor_next_is(in, CAIRN_CBOR_UNSIGNED) ||
           cairn_cbor_next_is(in, CAIRN_CBOR_NEGATIVE);
}

/* ---- Numbers ---- */

static void read_real(cairn_cursor *in, cairn_kind kind, cairn_buffer *out) {
    if (!is_at_integer(in) && cairn_cbor_peek(in) != CAIRN_CBOR_FLOAT) {
        copy_value(in, out);
        return;
    }
    cairn_item item = cairn_cbor_read_item(in);
    double value = item.kind == CAIRN_ITEM_FLOAT ? item.as.real : (double)item.as.integer;
    value = item.kind == CAIRN_ITEM_NEGATIVE ? -1 - value : value;
    uint64_t bits = cairn_real_narrow(kind, cairn_real_bits(value));
    if ((cairn_real_widen(kind, bits) & ~CAIRN_REAL_SIGN) == CAIRN_REAL_INFINITY) {
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "the number is out of range for %s",
                          cairn_kind_name(kind));
    }
    uint64_t memory = 0;
    cairn_integer_store(cairn_real_storage(kind), &memory, bits);
    cairn_real_write(out, kind, &memory);
}

/* Where every number is a float, rounding gives negative zero too. */
static void read_integer(cairn_cursor *in, cairn_kind kind, cairn_buffer *out) {
    cairn_cursor ahead = *in;
    cairn_item item = cairn_cbor_read_item(&ahead);
    uint64_t magnitude = 0;
    if (item.kind == CAIRN_ITEM_FLOAT &&
        cairn_real_is_whole(cairn_real_bits(item.as.real), &magnitude)) {
        *in = ahead;
        cairn_cbor_write_signed(out, (int64_t)item.as.real);
    } else if (item.kind == CAIRN_ITEM_TEXT && cairn_kind_is_integer(kind) &&
               cairn_bytes_equal(item.as.bytes, cairn_text("-0"))) {
        *in = ahead;
        cairn_cbor_write_signed(out, 0);
    } else {
        copy_value(in, out);
    }
}

static uint64_t read_constant(cairn_cursor *in, const cairn_layout *layout) {
    if (!cairn_cbor_next_is(in, CAIRN_CBOR_TEXT)) {
        return cairn_integer_read(in, layout->base);
    }
    cairn_bytes name = cairn_cbor_read_text(in);
    const cairn_constant *constant = cairn_layout_find_constant(layout, name);
    if (!constant) {
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "unknown constant '%.*s'", CAIRN_QUOTE(name));
    }
    return constant ? (uint64_t)constant->value : 0;
}

static void read_enum(cairn_cursor *in, const cairn_layout *layout, cairn_buffer *out) {
    uint64_t bits = read_constant(in, layout);
    for (size_t i = 0; i < layout->constant_count; i++) {
        if ((uint64_t)layout->constants[i].value == bits) {
            cairn_cbor_write_text(out, cairn_text(layout->constants[i].name));
            return;
        }
    }
    if (cairn_kind_is_signed(layout->base)) {
        cairn_cbor_write_signed(out, (int64_t)bits);
    } else {
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, bits);
    }
}

static bool is_set(const cairn_constant *constant, uint64_t bits) {
    return constant->value && (bits & (uint64_t)constant->value) == (uint64_t)constant->value;
}

static void read_bitmask(cairn_cursor *in, const cairn_layout *layout, cairn_buffer *out) {
    uint64_t bits = 0;
    size_t left = cairn_cbor_next_is(in, CAIRN_CBOR_LIST) ? cairn_cbor_read_list(in) : 1;
    for (; left && in->status == CAIRN_OK; left--) {
        bits |= read_constant(in, layout);
    }
    uint64_t unnamed = bits;
    size_t names = 0;
    for (size_t i = 0; i < layout->constant_count; i++) {
        if (is_set(&layout->constants[i], bits)) {
            unnamed &= ~(uint64_t)layout->constants[i].value;
            names++;
        }
    }
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, names + (unnamed != 0));
    for (size_t i = 0; i < layout->constant_count; i++) {
        if (is_set(&layout->constants[i], bits)) {
            cairn_cbor_write_text(out, cairn_text(layout->constants[i].name));
        }
    }
    if (unnamed) {
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, unnamed);
    }
}

/* ---- References and blobs ---- */

static void read_reference(cairn_natural_reader *reader, cairn_buffer *out) {
    cairn_cursor *in = &reader->in;
    if (!cairn_cbor_next_is(in, CAIRN_CBOR_TEXT)) {
        copy_value(in, out);
        return;
    }
    cairn_bytes text = cairn_cbor_read_text(in);
    char *path = cairn_duplicate(&reader->host->allocator, text);
    cairn_entity entity = 0;
    if (!path) {
        cairn_refuse_memory(in);
    } else if (strlen(path) != text.size) {
        cairn_cursor_fail(in, CAIRN_ERROR_ARGUMENT, "a path cannot hold a NUL");
    } else if (cairn_cursor_adopt(in, cairn_path_find(reader->host, path, &entity, in->error))) {
        cairn_id id = cairn_host_describe(reader->host, entity).id;
        cairn_cbor_write_id(out, &id);
    }
    cairn_deallocate(&reader->host->allocator, path);
}

static void read_part(cairn_natural_reader *reader, cairn_buffer *out) {
    cairn_cursor *in = &reader->in;
    size_t count = cairn_cbor_next_is(in, CAIRN_CBOR_LIST) ? cairn_cbor_read_list(in) : 1;
    if (count != 1 || cairn_cbor_peek(in) != CAIRN_CBOR_NULL) {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    }
    for (; count && is_sound(reader); count--) {
        read_reference(reader, out);
    }
}

static void read_any(cairn_natural_reader *reader, cairn_buffer *out) {
    cairn_cursor *in = &reader->in;
    for (size_t left = 1; left && is_sound(reader); left--) {
        const uint8_t *start = in->at;
        if (cairn_any_accept_reference(in)) {
            cairn_buffer_append(out, start, CAIRN_ANY_REFERENCE_SIZE);
            read_reference(reader, out);
            continue;
        }
        cairn_item item = cairn_cbor_read_item(in);
        cairn_buffer_append(out, start, (size_t)(in->at - start));
        if (item.kind == CAIRN_ITEM_LIST || item.kind == CAIRN_ITEM_MAP) {
            left += item.kind == CAIRN_ITEM_MAP ? 2 * item.as.count : item.as.count;
        }
    }
}

static void read_blob(cairn_natural_reader *reader, cairn_buffer *out) {
    cairn_cursor *in = &reader->in;
    if (!cairn_cbor_next_is(in, CAIRN_CBOR_BYTES)) {
        copy_value(in, out);
        return;
    }
    cairn_bytes data = cairn_cbor_read_bytes(in);
    cairn_blob blob;
    if (!data.size) {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
    } else if (!reader->blobs) {
        cairn_cursor_fail(in, CAIRN_ERROR_ARGUMENT,
                          "the bytes of a blob need a store in cairn_set_desc.blobs");
    } else if (cairn_cursor_adopt(in,
                                  cairn_blob_write(reader->blobs, data, &reader->host->allocator,
                                                   &blob, in->error))) {
        cairn_cbor_write_link(out, (const cairn_digest *)blob.chunks.digest);
    }
}

/* ---- Values that hold others ---- */

static void read_members(cairn_natural_reader *reader, const cairn_layout *layout,
                         cairn_buffer *out) {
    cairn_cursor *in = &reader->in;
    size_t count = cairn_cbor_read_map(in);
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, count);
    for (; count && is_sound(reader); count--) {
        cairn_bytes name = cairn_cbor_read_text(in);
        const cairn_member *member = cairn_layout_find_member(layout, name);
        if (!member) {
            cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "unknown member '%.*s'", CAIRN_QUOTE(name));
            return;
        }
        reader->saw_ephemeral_member |=
            layout->kind == CAIRN_KIND_STRUCT && member->sync == CAIRN_SYNC_EPHEMERAL;
        cairn_cbor_write_text(out, name);
        cairn_natural_read(reader, member->layout, out);
        if (!is_sound(reader)) {
            cairn_error_in_member(in->error, member->name);
        }
    }
}

static void read_elements(cairn_natural_reader *reader, const cairn_layout *layout,
                          cairn_buffer *out) {
    size_t count = cairn_cbor_read_list(&reader->in);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    for (size_t i = 0; i < count && is_sound(reader); i++) {
        cairn_natural_read(reader, layout->element, out);
        if (!is_sound(reader) && layout->kind != CAIRN_KIND_OPTION) {
            cairn_error_in_element(reader->in.error, i);
        }
    }
}

/* No encoded key starts another, so whole entries sort as their keys do. */
static void read_entries(cairn_natural_reader *reader, const cairn_layout *layout,
                         cairn_buffer *out) {
    cairn_cursor *in = &reader->in;
    cairn_sorted_list entries = {.items.allocator = reader->host->allocator};
    bool is_map = cairn_cbor_next_is(in, CAIRN_CBOR_MAP);
    size_t count = is_map ? cairn_cbor_read_map(in) : cairn_cbor_read_list(in);
    for (size_t i = 0; i < count && is_sound(reader); i++) {
        if (!is_map && cairn_cbor_read_list(in) != 2) {
            cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "expected a list of a key and a value");
        }
        cairn_cbor_write_head(&entries.items, CAIRN_CBOR_LIST, 2);
        cairn_natural_read(reader, layout->key, &entries.items);
        cairn_natural_read(reader, layout->element, &entries.items);
        cairn_sorted_list_end_item(&entries);
        if (!is_sound(reader)) {
            cairn_error_in_element(in->error, i);
        }
    }
    cairn_sorted_list_write(&entries, out);
    cairn_sorted_list_free(&entries);
}

void cairn_natural_read(cairn_natural_reader *reader, const cairn_layout *layout,
                        cairn_buffer *out) {
    layout = cairn_layout_saved_as(layout);
    switch (layout->kind) {
    case CAIRN_KIND_ENUM:
        read_enum(&reader->in, layout, out);
        break;
    case CAIRN_KIND_BITMASK:
        read_bitmask(&reader->in, layout, out);
        break;
    case CAIRN_KIND_ENTITY:
        read_reference(reader, out);
        break;
    case CAIRN_KIND_ID:
        read_part(reader, out);
        break;
    case CAIRN_KIND_ANY:
    case CAIRN_KIND_CUSTOM:
        read_any(reader, out);
        break;
    case CAIRN_KIND_BLOB:
        read_blob(reader, out);
        break;
    case CAIRN_KIND_STRUCT:
    case CAIRN_KIND_UNION:
        read_members(reader, layout, out);
        break;
    case CAIRN_KIND_ARRAY:
    case CAIRN_KIND_VECTOR:
    case CAIRN_KIND_OPTION:
        read_elements(reader, layout, out);
        break;
    case CAIRN_KIND_MAP:
        read_entries(reader, layout, out);
        break;
    default:
        if (cairn_kind_is_real(layout->kind)) {
            read_real(&reader->in, layout->kind, out);
        } else {
            read_integer(&reader->in, layout->kind, out);
        }
        break;
    }
}
