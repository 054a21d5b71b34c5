/* Taking apart the blocks of docs/format.md. */
#include "snapshot/block.h"

#include "base/utf8.h"
#include "ipld/sequence.h"

cairn_status cairn_version_check(cairn_bytes bytes, cairn_error *error) {
    cairn_cursor in = cairn_cursor_over(bytes, error);
    for (size_t left = cairn_cbor_read_map(&in); left && in.status == CAIRN_OK; left--) {
        if (!cairn_bytes_equal(cairn_cbor_read_text(&in), cairn_text("version"))) {
            (void)cairn_cbor_read_value(&in);
            continue;
        }
        uint64_t version = cairn_cbor_read_unsigned(&in);
        if (in.status != CAIRN_OK) {
            cairn_error_prefix(error, "version: ");
        } else if (version != CAIRN_FORMAT_VERSION) {
            cairn_cursor_fail(&in, CAIRN_ERROR_VERSION,
                              "unknown format version %llu; this release reads version %d",
                              (unsigned long long)version, CAIRN_FORMAT_VERSION);
        }
        return in.status;
    }
    cairn_cursor_fail(&in, CAIRN_ERROR_FORMAT, "not a Cairn snapshot: missing key 'version'");
    return in.status;
}

static void refuse_empty_list(cairn_cursor *in, const char *key) {
    if (cairn_cbor_peek(in) == CAIRN_CBOR_LIST) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "'%s' is empty, so it must be left out", key);
    }
}

/* The encoded value under `key`, or nothing if the map lacks it. */
CAIRN_INLINE cairn_bytes read_optional(cairn_fields *fields, const char *key) {
    if (!cairn_fields_has(fields, key)) {
        return (cairn_bytes){0};
    }
    refuse_empty_list(fields->in, key);
    return cairn_cbor_read_value(fields->in);
}

cairn_status cairn_root_block_read(cairn_bytes bytes, cairn_root_block *block, cairn_error *error) {
    CAIRN_TRY(cairn_version_check(bytes, error));
    cairn_cursor in = cairn_cursor_over(bytes, error);
    cairn_fields fields = cairn_fields_open(&in);
    cairn_fields_require(&fields, "outside");
    block->outside = cairn_cbor_read_link(&in);
    cairn_fields_require(&fields, "version");
    (void)cairn_cbor_read_unsigned(&in);
    block->children = read_optional(&fields, "children");
    cairn_fields_require(&fields, "definitions");
    block->definitions = cairn_cbor_read_link(&in);
    cairn_fields_close(&fields);
    return cairn_cbor_finish(&in);
}

static cairn_bytes read_name(cairn_cursor *in) {
    cairn_bytes name = cairn_cbor_read_text(in);
    if (in->status == CAIRN_OK) {
        in->status = cairn_name_check(name, CAIRN_ERROR_FORMAT, in->error);
        in->at = in->status == CAIRN_OK ? in->at : in->end;
    }
    return name;
}

/* When `components` is the last key, as it must be, its value is the rest of the block. Not
 * skipping it saves a pass over nearly all of a world's bytes. */
CAIRN_INLINE cairn_bytes read_components(cairn_fields *fields) {
    cairn_cursor *in = fields->in;
    if (!cairn_fields_has(fields, "components")) {
        return (cairn_bytes){0};
    }
    refuse_empty_list(in, "components");
    if (fields->left || in->at == in->end) {
        return cairn_cbor_read_value(in);
    }
    cairn_bytes rest = cairn_bytes_at(in->at, (size_t)(in->end - in->at));
    in->at = in->end;
    return rest;
}

CAIRN_INLINE cairn_status read_block(cairn_bytes bytes, bool is_reference,
                                     cairn_entity_block *block, cairn_error *error) {
    cairn_cursor in = cairn_cursor_over(bytes, error);
    cairn_fields fields = cairn_fields_open(&in);
    cairn_fields_require(&fields, "id");
    block->id = cairn_cbor_read_id(&in);
    block->sections[CAIRN_SECTION_OFF] = read_optional(&fields, "off");
    block->name = cairn_fields_has(&fields, "name") ? read_name(&in) : (cairn_bytes){0};
    block->path = (cairn_bytes){0};
    if (is_reference) {
        cairn_fields_require(&fields, "path");
        block->path = cairn_cbor_read_text(&in);
    }
    block->sections[CAIRN_SECTION_TAGS] = read_optional(&fields, "tags");
    block->sections[CAIRN_SECTION_BASES] = read_optional(&fields, "bases");
    block->order = read_optional(&fields, "order");
    block->sections[CAIRN_SECTION_PAIRS] = read_optional(&fields, "pairs");
    block->layout = cairn_fields_has(&fields, "layout") ? cairn_cbor_read_link(&in) : NULL;
    block->parent =
        is_reference && cairn_fields_has(&fields, "parent") ? cairn_cbor_read_id(&in) : NULL;
    block->children = is_reference ? (cairn_bytes){0} : read_optional(&fields, "children");
    block->sections[CAIRN_SECTION_OVERRIDES] = read_optional(&fields, "overrides");
    block->sections[CAIRN_SECTION_COMPONENTS] = read_components(&fields);
    cairn_fields_close(&fields);
    return cairn_cbor_finish(&in);
}

cairn_status cairn_entity_block_read(cairn_bytes bytes, cairn_entity_block *block,
                                     cairn_error *error) {
    return read_block(bytes, false, block, error);
}

cairn_status cairn_reference_block_read(cairn_bytes bytes, cairn_entity_block *block,
                                        cairn_error *error) {
    return read_block(bytes, true, block, error);
}

cairn_bytes cairn_block_name(cairn_bytes bytes) {
    cairn_cursor in = cairn_cursor_over(bytes, NULL);
    cairn_fields fields = cairn_fields_open(&in);
    cairn_fields_require(&fields, "id");
    (void)cairn_cbor_read_id(&in);
    (void)read_optional(&fields, "off");
    return cairn_fields_has(&fields, "name") ? cairn_cbor_read_text(&in) : (cairn_bytes){0};
}

const char *cairn_section_key(cairn_section section) {
    static const char keys[CAIRN_SECTION_COUNT][sizeof "components"] = {
        "off", "tags", "bases", "pairs", "overrides", "components"};
    return keys[section];
}

/* Reads the head of an entry that has one of two lengths, and says whether it is the longer. */
static bool read_entry_head(cairn_cursor *in, const char *what, size_t shorter, size_t longer) {
    size_t count = cairn_cbor_read_list(in);
    if (count != shorter && count != longer) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "%s cannot be a list of %zu", what, count);
    }
    return count == longer;
}

cairn_stored_part cairn_section_next(cairn_cursor *in, cairn_section section) {
    cairn_stored_part part = {0};
    if (section == CAIRN_SECTION_COMPONENTS) {
        (void)read_entry_head(in, "a component", 2, 2);
        part.layout = cairn_cbor_read_link(in);
    } else if (section == CAIRN_SECTION_TAGS) {
        part.first = cairn_cbor_read_id(in);
    } else if (section == CAIRN_SECTION_BASES) {
        part.second = cairn_cbor_read_id(in);
    } else if (section == CAIRN_SECTION_PAIRS) {
        bool has_value = read_entry_head(in, "a pair", 2, 4);
        part.first = cairn_cbor_read_id(in);
        part.second = cairn_cbor_read_id(in);
        part.layout = has_value ? cairn_cbor_read_link(in) : NULL;
    } else {
        bool is_pair = read_entry_head(in, "a part", 1, 2);
        part.first = cairn_cbor_read_id(in);
        part.second = is_pair ? cairn_cbor_read_id(in) : NULL;
    }
    return part;
}

static cairn_status refuse_form(cairn_error *error, const char *key, size_t count) {
    return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "'%s' has %zu entries, so it must be a %s", key,
                      count, count > CAIRN_MAX_INLINE ? "link" : "list");
}

typedef struct counting_visitor {
    cairn_mst_visit_fn *visit;
    void *context;
    size_t count;
} counting_visitor;

static cairn_status count_and_visit(void *context, cairn_mst_entry entry) {
    counting_visitor *visitor = context;
    visitor->count++;
    return visitor->visit(visitor->context, entry);
}

static cairn_status walk_listed_children(cairn_cursor *in, cairn_mst_visit_fn *visit,
                                         void *context) {
    size_t count = cairn_cbor_read_list(in);
    if (count > CAIRN_MAX_INLINE) {
        return refuse_form(in->error, "children", count);
    }
    cairn_mst_entry entry = {0};
    for (size_t i = 0; i < count; i++) {
        cairn_bytes previous = entry.key;
        (void)read_entry_head(in, "a child", 2, 2);
        entry.key = cairn_cbor_read_bytes(in);
        entry.value = cairn_cbor_read_link(in);
        if (cairn_bytes_compare(previous, entry.key) >= 0) {
            cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "the keys of 'children' do not ascend");
        }
        CAIRN_TRY(in->status);
        CAIRN_TRY(visit(context, entry));
    }
    return in->status;
}

cairn_status cairn_children_walk(cairn_block_reader *reader, const cairn_allocator *allocator,
                                 cairn_bytes children, cairn_mst_visit_fn *visit, void *context,
                                 cairn_error *error) {
    if (children.size == 0) {
        return CAIRN_OK;
    }
    cairn_cursor in = cairn_cursor_over(children, error);
    if (cairn_cbor_peek(&in) != CAIRN_CBOR_LINK) {
        return walk_listed_children(&in, visit, context);
    }
    const cairn_digest *tree = cairn_cbor_read_link(&in);
    CAIRN_TRY(in.status);
    counting_visitor visitor = {visit, context, 0};
    CAIRN_TRY(cairn_mst_walk(reader, allocator, tree, count_and_visit, &visitor, error));
    return visitor.count > CAIRN_MAX_INLINE ? CAIRN_OK
                                            : refuse_form(error, "children", visitor.count);
}

cairn_status cairn_order_read(cairn_block_reader *reader, cairn_bytes order, size_t max_count,
                              cairn_buffer *ids, cairn_error *error) {
    if (order.size == 0) {
        return CAIRN_OK;
    }
    cairn_cursor in = cairn_cursor_over(order, error);
    if (cairn_cbor_peek(&in) == CAIRN_CBOR_LINK) {
        const cairn_digest *chunks = cairn_cbor_read_link(&in);
        size_t start = ids->size;
        CAIRN_TRY(in.status);
        CAIRN_TRY(cairn_sequence_read(reader, chunks, max_count, ids, error));
        size_t count = (ids->size - start) / sizeof(cairn_id);
        return count > CAIRN_MAX_INLINE ? CAIRN_OK : refuse_form(error, "order", count);
    }
    size_t count = cairn_cbor_read_list(&in);
    if (count > CAIRN_MAX_INLINE) {
        return refuse_form(error, "order", count);
    }
    if (count > max_count) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT,
                          "'order' has more ids than there are children");
    }
    for (size_t i = 0; i < count; i++) {
        cairn_buffer_append(ids, cairn_cbor_read_id(&in), sizeof(cairn_id));
    }
    CAIRN_TRY(in.status);
    return cairn_buffer_status(ids, error);
}

cairn_status cairn_fail_repeated_id(cairn_error *error, const cairn_id *id) {
    char digits[CAIRN_ID_TEXT_SIZE];
    return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "the id %s is used twice",
                      cairn_id_format(id, digits));
}

cairn_status cairn_child_key_check(cairn_bytes key, const cairn_entity_block *block,
                                   cairn_id *parent, cairn_error *error) {
    const size_t marked_id_size = 1 + sizeof(cairn_id);
    bool fits = true;
    if (parent) {
        *parent = (cairn_id){{0}};
    }
    if (parent && key.size > marked_id_size && key.data[0] == CAIRN_KEY_UNDER_PARENT) {
        memcpy(parent, key.data + 1, sizeof *parent);
        key = cairn_bytes_at(key.data + marked_id_size, key.size - marked_id_size);
        fits = !cairn_id_is_none(parent);
    }
    if (block->name.size) {
        fits = fits && cairn_bytes_equal(key, block->name);
    } else {
        fits = fits && key.size == marked_id_size && key.data[0] == CAIRN_KEY_UNNAMED &&
               memcmp(key.data + 1, block->id, sizeof(cairn_id)) == 0;
    }
    return fits ? CAIRN_OK
                : CAIRN_FAIL(error, CAIRN_ERROR_FORMAT,
                             "an entity is listed under a key that is not its own");
}
