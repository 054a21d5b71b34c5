/* Writing values as initialisers. It goes by their DAG-CBOR, in which proxies, serializers, map
 * order and dead references have been dealt with. */
#include "base/number.h"
#include "schema/any.h"
#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/scalar.h"
#include "script/write/writer.h"

typedef struct printer {
    cairn_script_writer *writer;
    uint32_t scope;
    /* A new value is zero, so a null string, for which Flecs has no word, can be left out. */
    bool omits_nulls;
} printer;

static void emit_typed(const printer *self, const cairn_layout *layout, cairn_cursor *in);

static void emit_separator(cairn_script_writer *writer, size_t index) {
    cairn_emit(writer, index ? ", " : "");
}

static void emit_entity(cairn_script_writer *writer, uint32_t scope, cairn_cursor *in,
                        cairn_reference_place place) {
    uint32_t target = cairn_model_find_id(&writer->model, cairn_cbor_read_id(in));
    cairn_emit_reference(writer, scope, target, place);
}

/* ---- The entries of maps ---- */

size_t cairn_writer_push_entries(cairn_script_writer *writer, cairn_cursor *in) {
    size_t first = writer->entries.count;
    for (size_t left = cairn_cbor_read_map(in); left; left--) {
        cairn_encoded_entry entry = {.key = cairn_cbor_read_text(in)};
        entry.value = cairn_cbor_read_value(in);
        (void)CAIRN_MODEL_PUSH(&writer->model, &writer->entries, entry);
    }
    return first;
}

cairn_bytes cairn_writer_find_entry(const cairn_script_writer *writer, size_t first,
                                    const char *key) {
    cairn_bytes wanted = cairn_text(key);
    for (size_t end = writer->entries.count; first < end;) {
        size_t middle = first + ((end - first) / 2);
        int order = cairn_cbor_compare_keys(wanted, writer->entries.items[middle].key);
        if (order == 0) {
            return writer->entries.items[middle].value;
        }
        first = order > 0 ? middle + 1 : first;
        end = order < 0 ? middle : end;
    }
    return (cairn_bytes){0};
}

/* Between braces, a key must be an identifier. Between brackets it is a string. */
static bool has_odd_key(const cairn_script_writer *writer, size_t first) {
    for (size_t i = first; i < writer->entries.count; i++) {
        if (!cairn_is_identifier(writer->entries.items[i].key)) {
            return true;
        }
    }
    return false;
}

static void emit_text(cairn_script_writer *writer, cairn_bytes text) {
    if (!text.size || !memchr(text.data, 0, text.size)) {
        cairn_emit_string(writer, text);
    } else {
        cairn_emit_hex(writer, "sync.HexText", text);
    }
}

static void emit_key(cairn_script_writer *writer, cairn_bytes key, bool is_quoted) {
    if (is_quoted) {
        emit_text(writer, key);
    } else {
        cairn_buffer_append(&writer->text, key.data, key.size);
    }
    cairn_emit(writer, ": ");
}

/* ---- Values of the kind any ---- */

static void emit_any_map(cairn_script_writer *writer, uint32_t scope, cairn_cursor *in) {
    size_t first = cairn_writer_push_entries(writer, in);
    bool is_odd = has_odd_key(writer, first);
    cairn_emit(writer, is_odd ? "[" : "{");
    for (size_t i = first; i < writer->entries.count; i++) {
        cairn_cursor value = cairn_cursor_over(writer->entries.items[i].value, NULL);
        emit_separator(writer, i - first);
        emit_key(writer, writer->entries.items[i].key, is_odd);
        cairn_emit_any(writer, scope, &value);
    }
    cairn_emit(writer, is_odd ? "]" : "}");
    writer->entries.count = first;
}

/* The value is -1 - `complement`, which a literal holds only as far as an i64 does. */
static void emit_negative(cairn_script_writer *writer, uint64_t complement) {
    bool fits = complement <= INT64_MAX;
    cairn_emit(writer, fits ? "" : "sync.Not(");
    cairn_emit_integer(writer, fits ? CAIRN_KIND_I64 : CAIRN_KIND_U64,
                       fits ? ~complement : complement);
    cairn_emit(writer, fits ? "" : ")");
}

static void emit_any_scalar(cairn_script_writer *writer, const cairn_item *item) {
    char text[CAIRN_NUMBER_TEXT_SIZE];
    switch (item->kind) {
    case CAIRN_ITEM_BOOL:
        cairn_emit(writer, item->as.boolean ? "true" : "false");
        break;
    case CAIRN_ITEM_UNSIGNED:
        cairn_emit_integer(writer, CAIRN_KIND_U64, item->as.integer);
        break;
    case CAIRN_ITEM_NEGATIVE:
        emit_negative(writer, item->as.integer);
        break;
    case CAIRN_ITEM_FLOAT:
        cairn_double_format(item->as.real, text);
        cairn_emit(writer, text);
        cairn_emit(writer, strpbrk(text, ".e") ? "" : ".0");
        break;
    case CAIRN_ITEM_TEXT:
        emit_text(writer, item->as.bytes);
        break;
    case CAIRN_ITEM_BYTES:
        cairn_emit_hex(writer, "sync.Hex", item->as.bytes);
        break;
    default:
        cairn_emit(writer, "sync.Null");
    }
}

void cairn_emit_any(cairn_script_writer *writer, uint32_t scope, cairn_cursor *in) {
    if (scope && cairn_any_accept_reference(in)) {
        emit_entity(writer, scope, in, CAIRN_IN_ANY);
    } else if (cairn_cbor_next_is(in, CAIRN_CBOR_MAP)) {
        emit_any_map(writer, scope, in);
    } else if (cairn_cbor_next_is(in, CAIRN_CBOR_LIST)) {
        cairn_emit(writer, "[");
        for (size_t i = 0, count = cairn_cbor_read_list(in); i < count; i++) {
            emit_separator(writer, i);
            cairn_emit_any(writer, scope, in);
        }
        cairn_emit(writer, "]");
    } else {
        cairn_item item = cairn_cbor_read_item(in);
        emit_any_scalar(writer, &item);
    }
}

/* ---- Structs and collections ---- */

/* A null string or reference to a part, or an array of nothing else. */
static bool is_all_null(const cairn_layout *layout, cairn_cursor *in) {
    layout = cairn_layout_saved_as(layout);
    if (layout->kind != CAIRN_KIND_ARRAY) {
        return (layout->kind == CAIRN_KIND_STRING || layout->kind == CAIRN_KIND_ID) &&
               cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL);
    }
    size_t left = cairn_cbor_read_list(in);
    while (left && is_all_null(layout->element, in)) {
        left--;
    }
    return !left;
}

static bool is_left_out(const printer *self, const cairn_layout *layout, cairn_cursor in) {
    return self->omits_nulls && is_all_null(layout, &in);
}

/* A union is a struct that has one of its members. */
static void emit_members(const printer *self, const cairn_layout *layout, cairn_cursor *in) {
    cairn_script_writer *writer = self->writer;
    size_t first = cairn_writer_push_entries(writer, in);
    bool is_odd = has_odd_key(writer, first);
    size_t written = 0;
    cairn_emit(writer, is_odd ? "[" : "{");
    for (size_t i = 0; i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        cairn_cursor value =
            cairn_cursor_over(cairn_writer_find_entry(writer, first, member->name), NULL);
        if (value.at &&
            (layout->kind == CAIRN_KIND_UNION || !is_left_out(self, member->layout, value))) {
            emit_separator(writer, written++);
            emit_key(writer, cairn_text(member->name), is_odd);
            emit_typed(self, member->layout, &value);
        }
    }
    cairn_emit(writer, is_odd ? "]" : "}");
    writer->entries.count = first;
}

/* How many elements of an array come before those that can be left out. */
static size_t count_written(const printer *self, const cairn_layout *array, cairn_cursor in) {
    size_t count = 0;
    for (size_t i = 0; i < array->count; i++) {
        count = is_left_out(self, array->element, in) ? count : i + 1;
        (void)cairn_cbor_read_value(&in);
    }
    return count;
}

static void emit_elements(const printer *self, const cairn_layout *layout, cairn_cursor *in) {
    size_t count = cairn_cbor_read_list(in);
    size_t written = layout->kind == CAIRN_KIND_ARRAY ? count_written(self, layout, *in) : count;
    cairn_emit(self->writer, "[");
    for (size_t i = 0; i < written; i++) {
        emit_separator(self->writer, i);
        if (layout->key) {
            (void)cairn_cbor_read_list(in);
            emit_typed(self, layout->key, in);
            cairn_emit(self->writer, ": ");
        }
        emit_typed(self, layout->element, in);
    }
    for (size_t i = written; i < count; i++) {
        (void)cairn_cbor_read_value(in);
    }
    cairn_emit(self->writer, "]");
}

/* ---- Scalars ---- */

/* Takes a constant's name or a number, and gives its bits. */
static uint64_t read_constant(const cairn_layout *layout, cairn_cursor *in) {
    if (!cairn_cbor_next_is(in, CAIRN_CBOR_TEXT)) {
        return cairn_integer_read(in, layout->base);
    }
    const cairn_constant *constant = cairn_layout_find_constant(layout, cairn_cbor_read_text(in));
    return constant ? (uint64_t)constant->value : 0;
}

static bool are_plain_names(cairn_cursor in, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!cairn_cbor_next_is(&in, CAIRN_CBOR_TEXT) ||
            !cairn_is_plain_name(cairn_cbor_read_text(&in))) {
            return false;
        }
    }
    return count != 0;
}

static void emit_constants(cairn_script_writer *writer, const cairn_layout *layout,
                           cairn_cursor *in) {
    size_t count = layout->kind == CAIRN_KIND_BITMASK ? cairn_cbor_read_list(in) : 1;
    if (are_plain_names(*in, count)) {
        for (size_t i = 0; i < count; i++) {
            cairn_bytes name = cairn_cbor_read_text(in);
            cairn_emit(writer, i ? " | " : "");
            cairn_buffer_append(&writer->text, name.data, name.size);
        }
        return;
    }
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits |= read_constant(layout, in);
    }
    cairn_emit_integer(writer, layout->base, bits);
}

static void emit_part_id(const printer *self, cairn_cursor *in) {
    bool is_pair = cairn_cbor_read_list(in) == 2;
    cairn_emit(self->writer, is_pair ? "[" : "");
    emit_entity(self->writer, self->scope, in, CAIRN_IN_VALUE);
    if (is_pair) {
        cairn_emit(self->writer, ", ");
        emit_entity(self->writer, self->scope, in, CAIRN_IN_VALUE);
        cairn_emit(self->writer, "]");
    }
}

static void emit_blob(cairn_script_writer *writer, cairn_cursor *in) {
    char text[CAIRN_CID_TEXT_SIZE];
    cairn_item item = cairn_cbor_read_item(in);
    cairn_emit_string(writer, cairn_text(cairn_cid_format(&item.as.link, text)));
}

/* ---- Any layout ---- */

/* Empty brackets or braces stand for a new value, which is not always an empty one. */
static bool emit_if_empty(const printer *self, const cairn_layout *given, cairn_cursor *in) {
    cairn_kind kind = cairn_layout_saved_as(given)->kind;
    bool is_list = kind == CAIRN_KIND_VECTOR || kind == CAIRN_KIND_MAP;
    bool is_any = kind == CAIRN_KIND_ANY || kind == CAIRN_KIND_CUSTOM;
    if (cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL)) {
        cairn_emit(self->writer,
                   kind == CAIRN_KIND_ENTITY || kind == CAIRN_KIND_ID ? "0" : "sync.Null");
    } else if (is_list && given->saved_default.size &&
               cairn_cbor_accept_byte(in, CAIRN_CBOR_LIST)) {
        cairn_emit(self->writer, "sync.Null");
    } else if (is_any && cairn_cbor_accept_byte(in, CAIRN_CBOR_MAP)) {
        cairn_emit(self->writer, "{{}}");
    } else {
        return false;
    }
    return true;
}

static void emit_typed(const printer *self, const cairn_layout *layout, cairn_cursor *in) {
    cairn_script_writer *writer = self->writer;
    if (emit_if_empty(self, layout, in)) {
        return;
    }
    layout = cairn_layout_saved_as(layout);
    if (cairn_kind_is_integer(layout->kind)) {
        cairn_emit_integer(writer, layout->kind, cairn_integer_read(in, layout->kind));
    } else if (cairn_kind_is_real(layout->kind)) {
        cairn_emit_real(writer, layout->kind, cairn_real_read(in, layout->kind));
    } else if (layout->kind == CAIRN_KIND_STRUCT || layout->kind == CAIRN_KIND_UNION) {
        emit_members(self, layout, in);
    } else if (layout->element) {
        emit_elements(self, layout, in);
    } else if (layout->kind == CAIRN_KIND_ENUM || layout->kind == CAIRN_KIND_BITMASK) {
        emit_constants(writer, layout, in);
    } else if (layout->kind == CAIRN_KIND_ENTITY) {
        emit_entity(writer, self->scope, in, CAIRN_IN_VALUE);
    } else if (layout->kind == CAIRN_KIND_ID) {
        emit_part_id(self, in);
    } else if (layout->kind == CAIRN_KIND_BLOB) {
        emit_blob(writer, in);
    } else {
        cairn_emit_any(writer, self->scope, in);
    }
}

/* Flecs wants braces around a component's value, unless it has its own or brackets. */
void cairn_emit_value(cairn_script_writer *writer, uint32_t owner, const cairn_model_part *part) {
    writer->encoded.size = 0;
    cairn_model_encode(&writer->model, owner, part, NULL, &writer->encoded);
    if (writer->model.status != CAIRN_OK) {
        return;
    }
    const cairn_layout *layout = cairn_writer_node(writer, part->type)->layout;
    cairn_kind kind = cairn_layout_saved_as(layout)->kind;
    printer self = {writer, owner,
                    !cairn_writer_is(writer, owner, CAIRN_PLAN_LITERAL) &&
                        !cairn_writer_is(writer, part->type, CAIRN_PLAN_HAS_DEFAULT)};
    cairn_cursor in = cairn_cursor_over(cairn_buffer_bytes(&writer->encoded), NULL);
    if (is_left_out(&self, layout, in)) {
        cairn_emit(writer, "{}");
        return;
    }
    bool is_scalar = kind < CAIRN_KIND_ANY || kind == CAIRN_KIND_ENUM || kind == CAIRN_KIND_BITMASK;
    cairn_emit(writer, is_scalar ? "{" : "");
    emit_typed(&self, layout, &in);
    cairn_emit(writer, is_scalar ? "}" : "");
}
