/* Taking a document apart. */
#include "snapshot/document/parse.h"

#include "base/utf8.h"
#include "snapshot/document/document.h"

cairn_bytes cairn_document_value_under(cairn_bytes map, const char *key) {
    cairn_cursor in = cairn_cursor_over(map, NULL);
    for (size_t left = cairn_cbor_read_map(&in); left && in.status == CAIRN_OK; left--) {
        bool is_wanted = cairn_bytes_equal(cairn_cbor_read_text(&in), cairn_text(key));
        cairn_bytes value = cairn_cbor_read_value(&in);
        if (is_wanted) {
            return value;
        }
    }
    return (cairn_bytes){0};
}

cairn_bytes cairn_document_path_of(cairn_bytes map) {
    cairn_cursor in = cairn_cursor_over(cairn_document_value_under(map, "path"), NULL);
    return cairn_cbor_read_text(&in);
}

/* An entry of `entities` or `layouts`, while it is read. */
typedef struct entry_reader {
    cairn_fields fields;
    const char *key; /* Whose value is being read. NULL if a key is at fault. */
} entry_reader;

/* Reads the key, which may be NULL for the end of the entry, and gives the cursor at its value. */
CAIRN_INLINE cairn_cursor *enter(entry_reader *reader, const char *key) {
    cairn_cursor *in = reader->fields.in;
    if (in->status != CAIRN_OK) {
        return in;
    }
    if (key) {
        cairn_fields_require(&reader->fields, key);
    } else {
        cairn_fields_close(&reader->fields);
    }
    reader->key = in->status == CAIRN_OK ? key : NULL;
    return in;
}

/* Names the key at fault, and the entry: by its path if it has one, or else by its number. */
static cairn_status locate(const entry_reader *reader, const char *list, size_t index,
                           void (*in_path)(cairn_error *error, cairn_bytes path)) {
    const cairn_cursor *in = reader->fields.in;
    const uint8_t *start = reader->fields.start;
    cairn_bytes path = cairn_document_path_of(cairn_bytes_at(start, (size_t)(in->end - start)));
    if (reader->key) {
        cairn_error_prefix(in->error, "'%s': ", reader->key);
    }
    if (path.size) {
        in_path(in->error, path);
    } else {
        cairn_error_prefix(in->error, "%s[%zu]: ", list, index);
    }
    return in->status;
}

/* The encoded list under `key`, or nothing if it is empty. */
CAIRN_INLINE cairn_bytes read_list(entry_reader *reader, const char *key) {
    cairn_cursor *in = enter(reader, key);
    if (!cairn_cbor_next_is(in, CAIRN_CBOR_LIST)) {
        (void)cairn_cbor_read_list(in);
    }
    return cairn_cbor_accept_byte(in, CAIRN_CBOR_LIST) ? (cairn_bytes){0}
                                                       : cairn_cbor_read_value(in);
}

/* Reads the key, and says whether a value other than null follows. */
CAIRN_INLINE bool has_value(entry_reader *reader, const char *key) {
    return !cairn_cbor_accept_byte(enter(reader, key), CAIRN_CBOR_NULL);
}

static cairn_role read_role(cairn_cursor *in) {
    cairn_bytes text = cairn_cbor_read_text(in);
    for (int role = CAIRN_ROLE_CONTENT; role <= CAIRN_ROLE_OUTSIDE; role++) {
        if (cairn_bytes_equal(text, cairn_text(cairn_role_name((cairn_role)role)))) {
            return (cairn_role)role;
        }
    }
    cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "unknown role '%.*s'",
                      (int)cairn_smaller(text.size, 64), (const char *)text.data);
    return CAIRN_ROLE_OUTSIDE;
}

cairn_status cairn_document_record_read(cairn_cursor *in, size_t index,
                                        cairn_document_record *record) {
    cairn_entity_block *block = &record->block;
    *block = (cairn_entity_block){0};
    entry_reader reader = {cairn_fields_open(in), NULL};
    block->id = cairn_cbor_read_id(enter(&reader, "id"));
    (void)read_list(&reader, "isa");
    block->sections[CAIRN_SECTION_OFF] = read_list(&reader, "off");
    bool is_named = has_value(&reader, "name");
    block->name = is_named ? cairn_cbor_read_text(in) : block->name;
    block->path = cairn_cbor_read_text(enter(&reader, "path"));
    record->role = read_role(enter(&reader, "role"));
    block->sections[CAIRN_SECTION_TAGS] = read_list(&reader, "tags");
    block->sections[CAIRN_SECTION_BASES] = read_list(&reader, "bases");
    block->order = read_list(&reader, "order");
    block->sections[CAIRN_SECTION_PAIRS] = read_list(&reader, "pairs");
    block->layout = has_value(&reader, "layout") ? cairn_cbor_read_link(in) : NULL;
    block->parent = has_value(&reader, "parent") ? cairn_cbor_read_id(in) : NULL;
    (void)read_list(&reader, "inherited");
    block->sections[CAIRN_SECTION_OVERRIDES] = read_list(&reader, "overrides");
    block->sections[CAIRN_SECTION_COMPONENTS] = read_list(&reader, "components");
    if (enter(&reader, NULL)->status == CAIRN_OK && is_named) {
        in->status = cairn_name_check(block->name, CAIRN_ERROR_FORMAT, in->error);
    }
    return in->status == CAIRN_OK ? CAIRN_OK
                                  : locate(&reader, "entities", index, cairn_error_in_entity);
}

cairn_status cairn_document_layout_read(cairn_cursor *in, size_t index,
                                        cairn_document_layout *layout) {
    entry_reader reader = {cairn_fields_open(in), NULL};
    layout->hash = cairn_cbor_read_link(enter(&reader, "hash"));
    layout->path = cairn_cbor_read_text(enter(&reader, "path"));
    layout->record = cairn_cbor_read_value(enter(&reader, "layout"));
    return enter(&reader, NULL)->status == CAIRN_OK
               ? CAIRN_OK
               : locate(&reader, "layouts", index, cairn_error_in_component);
}
