/* From a loose value to the one DAG-CBOR encoding that a layout accepts. */
#include "formats/loose/read.h"

#include "base/hash.h"
#include "base/suggest.h"
#include "formats/loose/scalars.h"
#include "schema/any.h"
#include "schema/layout.h"
#include "schema/scalar.h"
#include "snapshot/document/parse.h"
#include "snapshot/sorted_list.h"

static const cairn_loose absent = {.kind = CAIRN_LOOSE_ABSENT};

/* ---- Names ---- */

static uint8_t lower(uint8_t byte) {
    return byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte;
}

bool cairn_text_is_like(cairn_bytes a, cairn_bytes b) {
    bool is_like = a.size == b.size;
    for (size_t i = 0; is_like && i < a.size; i++) {
        is_like = lower(a.data[i]) == lower(b.data[i]);
    }
    return is_like;
}

uint32_t cairn_text_hash_alike(cairn_bytes text) {
    uint64_t hash = 0;
    for (size_t i = 0; i < text.size; i++) {
        hash = cairn_hash_mix(hash + lower(text.data[i]));
    }
    return cairn_hash_integer(hash);
}

cairn_bytes cairn_text_trim(cairn_bytes text) {
    while (text.size && (text.data[0] == ' ' || text.data[0] == '\t')) {
        text = cairn_bytes_at(text.data + 1, text.size - 1);
    }
    while (text.size && (text.data[text.size - 1] == ' ' || text.data[text.size - 1] == '\t')) {
        text.size--;
    }
    return text;
}

size_t cairn_loose_find_name(const cairn_loose_reader *reader, const cairn_layout *layout,
                             cairn_bytes name, cairn_error *error) {
    name = reader->own_name ? reader->own_name(reader->context, layout, name) : name;
    size_t count = layout->member_count + layout->constant_count;
    const cairn_member *member =
        layout->member_count ? cairn_layout_find_member(layout, name) : NULL;
    const cairn_constant *constant =
        layout->constant_count ? cairn_layout_find_constant(layout, name) : NULL;
    if (member || constant) {
        return (size_t)(member ? member - layout->members : constant - layout->constants);
    }
    cairn_suggestion nearest = {.typed = name};
    size_t found = SIZE_MAX;
    size_t matches = 0;
    for (size_t i = 0; i < count; i++) {
        cairn_bytes known = cairn_layout_name_at(layout, i);
        if (cairn_text_is_like(known, name)) {
            found = i;
            matches++;
        }
        if (error) {
            cairn_suggestion_offer(&nearest, (const char *)known.data);
        }
    }
    if (matches == 1) {
        return found;
    }
    cairn_error_set(error, CAIRN_ERROR_LAYOUT, "unknown %s '%.*s'",
                    layout->constant_count ? "constant" : "member", CAIRN_QUOTE(name));
    cairn_suggestion_add_to(&nearest, error);
    return SIZE_MAX;
}

const cairn_member *cairn_loose_find_member(const cairn_loose_reader *reader,
                                            const cairn_layout *layout, cairn_bytes name,
                                            cairn_error *error) {
    size_t position = cairn_loose_find_name(reader, layout, name, error);
    return position < layout->member_count ? &layout->members[position] : NULL;
}

bool cairn_layout_holds_null(const cairn_layout *layout) {
    switch (cairn_layout_saved_as(layout)->kind) {
    case CAIRN_KIND_STRING:
    case CAIRN_KIND_ENTITY:
    case CAIRN_KIND_ID:
    case CAIRN_KIND_BLOB:
    case CAIRN_KIND_ANY:
    case CAIRN_KIND_CUSTOM:
    case CAIRN_KIND_OPTION:
        return true;
    default:
        return false;
    }
}

/* ---- Lists whose order is that of their bytes ---- */

/* Encoded keys sort as DAG-CBOR wants them, so a map is a sorted list with another head. */
static void write_as_map(cairn_sorted_list *entries, cairn_buffer *out) {
    size_t head = out->size;
    cairn_sorted_list_write(entries, out);
    if (!out->failed) {
        out->data[head] ^= CAIRN_CBOR_LIST ^ CAIRN_CBOR_MAP;
    }
}

static cairn_status check_keys_differ(cairn_bytes entries, cairn_error *error) {
    cairn_cursor in = cairn_cursor_over(entries, NULL);
    cairn_bytes last = {0};
    for (size_t left = cairn_cbor_read_list(&in); left; left--) {
        (void)cairn_cbor_read_list(&in);
        cairn_bytes key = cairn_cbor_read_value(&in);
        (void)cairn_cbor_read_value(&in);
        if (cairn_bytes_equal(key, last)) {
            return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "a key of the map is repeated");
        }
        last = key;
    }
    return CAIRN_OK;
}

/* ---- any ---- */

static cairn_status read_any(const cairn_loose_reader *reader, const cairn_loose *value,
                             cairn_buffer *out);

static cairn_status read_any_map(const cairn_loose_reader *reader, const cairn_loose *map,
                                 cairn_buffer *out) {
    cairn_sorted_list entries = {.items.allocator = *reader->allocator};
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; status == CAIRN_OK && i < map->as.list.count; i++) {
        if (map->as.list.items[i].kind != CAIRN_LOOSE_ABSENT) {
            cairn_cbor_write_text(&entries.items, map->as.list.items[i].key);
            status = read_any(reader, &map->as.list.items[i], &entries.items);
            cairn_sorted_list_end_item(&entries);
        }
    }
    write_as_map(&entries, out);
    cairn_sorted_list_free(&entries);
    return status;
}

static cairn_status read_any(const cairn_loose_reader *reader, const cairn_loose *value,
                             cairn_buffer *out) {
    const cairn_loose *reference = cairn_loose_unwrap(value, CAIRN_ENTITY_KEY);
    const cairn_loose *plain = cairn_loose_unwrap(value, CAIRN_LOOSE_PLAIN);
    if (reference) {
        cairn_id id;
        CAIRN_TRY(cairn_loose_read_id(reader, reference, &id));
        cairn_buffer_append(out, CAIRN_ANY_REFERENCE,
                            cairn_id_is_none(&id) ? 0 : CAIRN_ANY_REFERENCE_SIZE);
        cairn_loose_write_id(out, &id);
        return CAIRN_OK;
    }
    if (value->kind == CAIRN_LOOSE_LIST) {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, value->as.list.count);
        for (size_t i = 0; i < value->as.list.count; i++) {
            CAIRN_TRY(read_any(reader, &value->as.list.items[i], out));
        }
        return CAIRN_OK;
    }
    if (value->kind != CAIRN_LOOSE_MAP || cairn_loose_unwrap(value, CAIRN_LOOSE_BYTES) ||
        cairn_loose_unwrap(value, CAIRN_LOOSE_NUMBER)) {
        return cairn_loose_read_any_scalar(reader, value, out);
    }
    return read_any_map(reader, plain && plain->kind == CAIRN_LOOSE_MAP ? plain : value, out);
}

/* ---- What is not given ---- */

/* A default has the Ephemeral members that a saved value lacks, at any depth. */
static void copy_saved(const cairn_layout *layout, cairn_cursor *in, cairn_buffer *out) {
    layout = cairn_layout_saved_as(layout);
    if (layout->kind == CAIRN_KIND_STRUCT || layout->kind == CAIRN_KIND_UNION) {
        cairn_sorted_list entries = {.items.allocator = out->allocator};
        for (size_t left = cairn_cbor_read_map(in); left && in->status == CAIRN_OK; left--) {
            cairn_bytes name = cairn_cbor_read_text(in);
            const cairn_member *member = cairn_layout_find_member(layout, name);
            if (member && (layout->kind == CAIRN_KIND_UNION || cairn_member_is_saved(member))) {
                cairn_cbor_write_text(&entries.items, name);
                copy_saved(member->layout, in, &entries.items);
                cairn_sorted_list_end_item(&entries);
            } else {
                (void)cairn_cbor_read_value(in);
            }
        }
        write_as_map(&entries, out);
        cairn_sorted_list_free(&entries);
    } else if (layout->element) {
        size_t count = cairn_cbor_read_list(in);
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
        for (; count && in->status == CAIRN_OK; count--) {
            if (layout->key) {
                cairn_cbor_write_head(out, CAIRN_CBOR_LIST, cairn_cbor_read_list(in));
                copy_saved(layout->key, in, out);
            }
            copy_saved(layout->element, in, out);
        }
    } else {
        cairn_bytes value = cairn_cbor_read_value(in);
        cairn_buffer_append(out, value.data, value.size);
    }
}

static cairn_status read_struct(const cairn_loose_reader *reader, const cairn_layout *layout,
                                const cairn_loose *value, cairn_bytes base, cairn_buffer *out);

static cairn_status write_zero(const cairn_loose_reader *reader, const cairn_layout *layout,
                               cairn_buffer *out) {
    switch (layout->kind) {
    case CAIRN_KIND_STRUCT:
        return read_struct(reader, layout, &absent, (cairn_bytes){0}, out);
    case CAIRN_KIND_UNION:
        cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 1);
        cairn_cbor_write_text(out, cairn_text(layout->members->name));
        return cairn_loose_read(reader, layout->members->layout, &absent, (cairn_bytes){0}, out);
    case CAIRN_KIND_ARRAY:
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, layout->count);
        for (size_t i = 0; i < layout->count; i++) {
            CAIRN_TRY(cairn_loose_read(reader, layout->element, &absent, (cairn_bytes){0}, out));
        }
        return CAIRN_OK;
    case CAIRN_KIND_VECTOR:
    case CAIRN_KIND_OPTION:
    case CAIRN_KIND_MAP:
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 0);
        return CAIRN_OK;
    case CAIRN_KIND_BYTES:
        cairn_cbor_write_head(out, CAIRN_CBOR_BYTES, 0);
        return CAIRN_OK;
    default:
        break;
    }
    if (cairn_layout_holds_null(layout)) {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
        return CAIRN_OK;
    }
    return cairn_loose_read_scalar(reader, layout, &(cairn_loose){.kind = CAIRN_LOOSE_UNSIGNED},
                                   out);
}

/* ---- Values that hold others ---- */

static size_t count_saved_members(const cairn_layout *layout) {
    size_t count = 0;
    for (size_t i = 0; i < layout->member_count; i++) {
        count += cairn_member_is_saved(&layout->members[i]);
    }
    return count;
}

static cairn_status match_entries(const cairn_loose_reader *reader, const cairn_layout *layout,
                                  const cairn_loose *map, const cairn_loose **given) {
    for (size_t i = 0; i < map->as.list.count; i++) {
        const cairn_loose *entry = &map->as.list.items[i];
        const cairn_member *member = cairn_loose_find_member(
            reader, layout, entry->key, reader->skips_unknown_members ? NULL : reader->error);
        if (!member && !reader->skips_unknown_members) {
            return CAIRN_ERROR_LAYOUT;
        }
        if (member && given[member - layout->members]) {
            return CAIRN_FAIL(reader->error, CAIRN_ERROR_LAYOUT, "the member '%s' is given twice",
                              member->name);
        }
        if (member) {
            given[member - layout->members] = entry;
        }
    }
    return CAIRN_OK;
}

/* Sets the entries of `given`, which has one for each member, that the value has something for. */
static cairn_status match_members(const cairn_loose_reader *reader, const cairn_layout *layout,
                                  const cairn_loose *value, const cairn_loose **given) {
    if (value->kind == CAIRN_LOOSE_MAP) {
        return match_entries(reader, layout, value, given);
    }
    size_t saved = count_saved_members(layout);
    if (value->kind == CAIRN_LOOSE_ABSENT || (value->kind == CAIRN_LOOSE_NULL && !saved)) {
        return CAIRN_OK;
    }
    if (saved != 1 && (value->kind != CAIRN_LOOSE_LIST || value->as.list.count != saved)) {
        return cairn_loose_refuse(value, "a map of the struct's members", reader->error);
    }
    const cairn_loose *next = saved == 1 ? value : value->as.list.items;
    for (size_t i = 0; i < layout->member_count; i++) {
        given[i] = cairn_member_is_saved(&layout->members[i]) ? next++ : NULL;
    }
    return CAIRN_OK;
}

static cairn_status read_struct(const cairn_loose_reader *reader, const cairn_layout *layout,
                                const cairn_loose *value, cairn_bytes base, cairn_buffer *out) {
    const cairn_loose **given = (const cairn_loose **)cairn_allocate_zeroed(
        reader->allocator, layout->member_count, sizeof *given);
    if (!given) {
        return CAIRN_FAIL_MEMORY(reader->error);
    }
    cairn_sorted_list entries = {.items.allocator = *reader->allocator};
    cairn_status status = match_members(reader, layout, value, given);
    for (size_t i = 0; status == CAIRN_OK && i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        if (!cairn_member_is_saved(member)) {
            continue;
        }
        const cairn_loose *part = given[i] ? given[i] : &absent;
        bool needs_base =
            base.size && (part->kind == CAIRN_LOOSE_ABSENT || part->kind == CAIRN_LOOSE_MAP);
        cairn_cbor_write_text(&entries.items, cairn_text(member->name));
        status = cairn_loose_read(reader, member->layout, part,
                                  needs_base ? cairn_document_value_under(base, member->name)
                                             : (cairn_bytes){0},
                                  &entries.items);
        cairn_sorted_list_end_item(&entries);
        if (status != CAIRN_OK) {
            cairn_error_in_member(reader->error, member->name);
        }
    }
    write_as_map(&entries, out);
    cairn_sorted_list_free(&entries);
    cairn_deallocate(reader->allocator, (void *)given);
    return status;
}

/* A table has a column for each member of a union, and leaves all but one empty. */
static const cairn_loose *find_member_in_use(const cairn_loose *map) {
    const cairn_loose *found = map->as.list.count == 1 ? map->as.list.items : NULL;
    size_t count = 0;
    for (size_t i = 0; i < map->as.list.count; i++) {
        if (!cairn_loose_is_nothing(&map->as.list.items[i])) {
            found = &map->as.list.items[i];
            count++;
        }
    }
    return count > 1 ? NULL : found;
}

static cairn_status read_union(const cairn_loose_reader *reader, const cairn_layout *layout,
                               const cairn_loose *value, cairn_buffer *out) {
    bool is_name = value->kind == CAIRN_LOOSE_TEXT;
    const cairn_loose *used = value->kind == CAIRN_LOOSE_MAP ? find_member_in_use(value) : NULL;
    if (!is_name && !used) {
        return cairn_loose_refuse(value, "a map with the one member in use", reader->error);
    }
    const cairn_member *member =
        cairn_loose_find_member(reader, layout, used ? used->key : value->as.text, reader->error);
    if (!member) {
        return CAIRN_ERROR_LAYOUT;
    }
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 1);
    cairn_cbor_write_text(out, cairn_text(member->name));
    cairn_status status =
        cairn_loose_read(reader, member->layout, used ? used : &absent, (cairn_bytes){0}, out);
    if (status != CAIRN_OK) {
        cairn_error_in_member(reader->error, member->name);
    }
    return status;
}

static cairn_status read_elements(const cairn_loose_reader *reader, const cairn_layout *layout,
                                  const cairn_loose *value, cairn_buffer *out) {
    if (value->kind != CAIRN_LOOSE_LIST) {
        return cairn_loose_refuse(value, "a list", reader->error);
    }
    size_t count = value->as.list.count;
    if (layout->kind == CAIRN_KIND_ARRAY && count != layout->count) {
        return CAIRN_FAIL(reader->error, CAIRN_ERROR_LAYOUT, "expected %u values, found %zu",
                          (unsigned)layout->count, count);
    }
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    for (size_t i = 0; i < count; i++) {
        cairn_status status = cairn_loose_read(reader, layout->element, &value->as.list.items[i],
                                               (cairn_bytes){0}, out);
        if (status != CAIRN_OK) {
            cairn_error_in_element(reader->error, i);
            return status;
        }
    }
    return CAIRN_OK;
}

static cairn_status read_option(const cairn_loose_reader *reader, const cairn_layout *layout,
                                const cairn_loose *value, cairn_bytes base, cairn_buffer *out) {
    const cairn_loose *wrapped = cairn_loose_unwrap(value, CAIRN_LOOSE_SOME);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, value->kind != CAIRN_LOOSE_NULL);
    if (value->kind == CAIRN_LOOSE_NULL) {
        return CAIRN_OK;
    }
    cairn_bytes held =
        base.size > 1 ? cairn_bytes_at(base.data + 1, base.size - 1) : (cairn_bytes){0};
    return cairn_loose_read(reader, layout->element, wrapped ? wrapped : value, held, out);
}

static cairn_status read_entry(const cairn_loose_reader *reader, const cairn_layout *layout,
                               const cairn_loose *entry, bool has_key, cairn_buffer *out) {
    if (!has_key && (entry->kind != CAIRN_LOOSE_LIST || entry->as.list.count != 2)) {
        return cairn_loose_refuse(entry, "a list of a key and a value", reader->error);
    }
    cairn_loose key = has_key ? cairn_loose_of_text(entry->key) : entry->as.list.items[0];
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 2);
    CAIRN_TRY(cairn_loose_read(reader, layout->key, &key, (cairn_bytes){0}, out));
    return cairn_loose_read(reader, layout->element, has_key ? entry : &entry->as.list.items[1],
                            (cairn_bytes){0}, out);
}

static cairn_status read_entries(const cairn_loose_reader *reader, const cairn_layout *layout,
                                 const cairn_loose *value, cairn_buffer *out) {
    if (value->kind != CAIRN_LOOSE_LIST && value->kind != CAIRN_LOOSE_MAP) {
        return cairn_loose_refuse(value, "a map", reader->error);
    }
    cairn_sorted_list entries = {.items.allocator = *reader->allocator};
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; status == CAIRN_OK && i < value->as.list.count; i++) {
        const cairn_loose *entry = &value->as.list.items[i];
        if (entry->kind == CAIRN_LOOSE_ABSENT) {
            continue;
        }
        status = read_entry(reader, layout, entry, value->kind == CAIRN_LOOSE_MAP, &entries.items);
        cairn_sorted_list_end_item(&entries);
        if (status != CAIRN_OK) {
            cairn_error_in_element(reader->error, i);
        }
    }
    size_t start = out->size;
    cairn_sorted_list_write(&entries, out);
    cairn_sorted_list_free(&entries);
    CAIRN_TRY(status);
    CAIRN_TRY(cairn_buffer_status(out, reader->error));
    return check_keys_differ(cairn_bytes_at(out->data + start, out->size - start), reader->error);
}

static cairn_status read_given(const cairn_loose_reader *reader, const cairn_layout *layout,
                               const cairn_loose *value, cairn_bytes base, cairn_buffer *out) {
    switch (layout->kind) {
    case CAIRN_KIND_STRUCT:
        return read_struct(reader, layout, value, base, out);
    case CAIRN_KIND_UNION:
        return read_union(reader, layout, value, out);
    case CAIRN_KIND_ARRAY:
    case CAIRN_KIND_VECTOR:
        return read_elements(reader, layout, value, out);
    case CAIRN_KIND_OPTION:
        return read_option(reader, layout, value, base, out);
    case CAIRN_KIND_MAP:
        return read_entries(reader, layout, value, out);
    case CAIRN_KIND_ANY:
    case CAIRN_KIND_CUSTOM:
        return read_any(reader, value, out);
    default:
        return cairn_loose_read_scalar(reader, layout, value, out);
    }
}

cairn_status cairn_loose_read(const cairn_loose_reader *reader, const cairn_layout *layout,
                              const cairn_loose *value, cairn_bytes base, cairn_buffer *out) {
    base = base.size ? base : layout->saved_default;
    /* A proxy's own layout is anonymous, and its members are renamed under the type's id. */
    cairn_layout saved = *cairn_layout_saved_as(layout);
    saved.id = layout->id;
    if (value->kind == CAIRN_LOOSE_SAVED) {
        cairn_buffer_append(out, value->as.text.data, value->as.text.size);
    } else if (value->kind != CAIRN_LOOSE_ABSENT) {
        CAIRN_TRY(read_given(reader, &saved, value, base, out));
    } else if (base.size) {
        cairn_cursor in = cairn_cursor_over(base, reader->error);
        copy_saved(&saved, &in, out);
        CAIRN_TRY(in.status);
    } else {
        CAIRN_TRY(write_zero(reader, &saved, out));
    }
    return cairn_buffer_status(out, reader->error);
}
