/* Taking a document apart. */
#include "snapshot/document/parse.h"

#include "base/utf8.h"
#include "snapshot/document/document.h"

/* The encoded list under `key`, or nothing if it is empty. */
CAIRN_INLINE cairn_bytes read_list(cairn_fields *fields, const char *key) {
    cairn_fields_require(fields, key);
    if (!cairn_cbor_next_is(fields->in, CAIRN_CBOR_LIST)) {
        (void)cairn_cbor_read_list(fields->in);
    }
    return cairn_cbor_accept_byte(fields->in, CAIRN_CBOR_LIST) ? (cairn_bytes){0}
                                                               : cairn_cbor_read_value(fields->in);
}

/* Reads the key, and says whether a value other than null follows. */
CAIRN_INLINE bool has_value(cairn_fields *fields, const char *key) {
    cairn_fields_require(fields, key);
    return !cairn_cbor_accept_byte(fields->in, CAIRN_CBOR_NULL);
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

cairn_status cairn_document_record_read(cairn_cursor *in, cairn_document_record *record) {
    cairn_entity_block *block = &record->block;
    *block = (cairn_entity_block){0};
    cairn_fields fields = cairn_fields_open(in);
    cairn_fields_require(&fields, "id");
    block->id = cairn_cbor_read_id(in);
    (void)read_list(&fields, "isa");
    block->sections[CAIRN_SECTION_OFF] = read_list(&fields, "off");
    bool is_named = has_value(&fields, "name");
    block->name = is_named ? cairn_cbor_read_text(in) : block->name;
    cairn_fields_require(&fields, "path");
    block->path = cairn_cbor_read_text(in);
    cairn_fields_require(&fields, "role");
    record->role = read_role(in);
    block->sections[CAIRN_SECTION_TAGS] = read_list(&fields, "tags");
    block->sections[CAIRN_SECTION_BASES] = read_list(&fields, "bases");
    block->order = read_list(&fields, "order");
    block->sections[CAIRN_SECTION_PAIRS] = read_list(&fields, "pairs");
    block->layout = has_value(&fields, "layout") ? cairn_cbor_read_link(in) : NULL;
    block->parent = has_value(&fields, "parent") ? cairn_cbor_read_id(in) : NULL;
    (void)read_list(&fields, "inherited");
    block->sections[CAIRN_SECTION_OVERRIDES] = read_list(&fields, "overrides");
    block->sections[CAIRN_SECTION_COMPONENTS] = read_list(&fields, "components");
    cairn_fields_close(&fields);

    cairn_status status = in->status;
    if (status == CAIRN_OK && is_named) {
        status = cairn_name_check(block->name, CAIRN_ERROR_FORMAT, in->error);
    }
    if (status != CAIRN_OK && block->path.size) {
        cairn_error_in_entity(in->error, block->path);
    }
    return status;
}

cairn_status cairn_document_layout_read(cairn_cursor *in, cairn_document_layout *layout) {
    cairn_fields fields = cairn_fields_open(in);
    cairn_fields_require(&fields, "hash");
    layout->hash = cairn_cbor_read_link(in);
    cairn_fields_require(&fields, "path");
    layout->path = cairn_cbor_read_text(in);
    cairn_fields_require(&fields, "layout");
    layout->record = cairn_cbor_read_value(in);
    cairn_fields_close(&fields);
    if (in->status != CAIRN_OK && layout->path.size) {
        cairn_error_in_component(in->error, layout->path);
    }
    return in->status;
}
