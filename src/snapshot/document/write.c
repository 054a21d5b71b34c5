/* Writing an image as a document. */
#include "base/sort.h"
#include "snapshot/document/document.h"
#include "snapshot/document/inheritance.h"

typedef struct document_writer {
    const cairn_snapshot *image;
    cairn_buffer *out;
    cairn_arena arena;
    cairn_buffer path;
    const cairn_inheritance *inheritance;
    uint32_t *order_starts; /* For each record that has an order, where it is in `ordered`. */
    /* The records in groups: one for the children of each selected entity, where group zero has the
     * top entities, then one for the definitions and one for the outside entities. */
    uint32_t *members;
    uint32_t *starts;
} document_writer;

const char *cairn_role_name(cairn_role role) {
    static const char names[][sizeof "definition"] = {"content", "definition", "outside"};
    return names[role];
}

static cairn_bytes path_of(document_writer *writer, uint32_t record) {
    cairn_image_path(writer->image, record, &writer->path);
    return cairn_buffer_bytes(&writer->path);
}

static void write_encoded(cairn_buffer *out, const char *key, cairn_bytes list) {
    cairn_cbor_write_key(out, key);
    if (list.size) {
        cairn_buffer_append(out, list.data, list.size);
    } else {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 0);
    }
}

/* Writes the key, and null unless the caller has a value for it. Returns `has_value`. */
static bool write_key_or_null(cairn_buffer *out, const char *key, bool has_value) {
    cairn_cbor_write_key(out, key);
    if (!has_value) {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
    }
    return has_value;
}

static void write_order(const document_writer *writer, uint32_t record) {
    const cairn_snapshot *image = writer->image;
    size_t first = writer->order_starts[record];
    size_t count = image->records.items[record].flags & CAIRN_RECORD_HAS_ORDER
                       ? cairn_image_order_size(image, first)
                       : 0;
    cairn_cbor_write_key(writer->out, "order");
    cairn_cbor_write_head(writer->out, CAIRN_CBOR_LIST, count);
    for (size_t i = first; i < first + count; i++) {
        cairn_cbor_write_id(writer->out, &image->records.items[image->ordered.items[i]].id);
    }
}

static void write_record(document_writer *writer, uint32_t record) {
    const cairn_record *entity = &writer->image->records.items[record];
    const cairn_inheritance *inheritance = &writer->inheritance[entity->shape];
    cairn_buffer *out = writer->out;
    cairn_entity_block block;
    cairn_image_block(writer->image, record, &block);

    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 15);
    cairn_cbor_write_key(out, "id");
    cairn_cbor_write_id(out, block.id);
    write_encoded(out, "isa", inheritance->isa);
    write_encoded(out, "off", block.sections[CAIRN_SECTION_OFF]);
    if (write_key_or_null(out, "name", block.name.size != 0)) {
        cairn_cbor_write_text(out, block.name);
    }
    cairn_cbor_write_key(out, "path");
    cairn_cbor_write_text(out, path_of(writer, record));
    cairn_cbor_write_key(out, "role");
    cairn_cbor_write_text(out, cairn_text(cairn_role_name((cairn_role)entity->role)));
    write_encoded(out, "tags", block.sections[CAIRN_SECTION_TAGS]);
    write_encoded(out, "bases", block.sections[CAIRN_SECTION_BASES]);
    write_order(writer, record);
    write_encoded(out, "pairs", block.sections[CAIRN_SECTION_PAIRS]);
    if (write_key_or_null(out, "layout", block.layout != NULL)) {
        cairn_cbor_write_link(out, block.layout);
    }
    if (write_key_or_null(out, "parent", entity->parent != 0)) {
        cairn_cbor_write_id(out, &writer->image->records.items[entity->parent].id);
    }
    write_encoded(out, "inherited", inheritance->inherited);
    write_encoded(out, "overrides", block.sections[CAIRN_SECTION_OVERRIDES]);
    write_encoded(out, "components", block.sections[CAIRN_SECTION_COMPONENTS]);
}

static bool write_layouts(document_writer *writer) {
    const cairn_snapshot *image = writer->image;
    size_t count = image->types.count;
    uint32_t *types = cairn_arena_allocate(&writer->arena, count, sizeof *types);
    for (size_t i = 0; types && i < count; i++) {
        types[i] = image->types.items[i].record;
    }
    if (!types ||
        !cairn_image_sort_by_path(writer->image, &writer->arena.allocator, types, count)) {
        return false;
    }
    cairn_cbor_write_head(writer->out, CAIRN_CBOR_LIST, count);
    for (size_t i = 0; i < count; i++) {
        const cairn_stored_layout *layout = cairn_image_layout(image, types[i]);
        cairn_cbor_write_head(writer->out, CAIRN_CBOR_MAP, 3);
        cairn_cbor_write_key(writer->out, "hash");
        cairn_cbor_write_link(writer->out, &layout->hash);
        cairn_cbor_write_key(writer->out, "path");
        cairn_cbor_write_text(writer->out, path_of(writer, types[i]));
        write_encoded(writer->out, "layout", layout->record);
    }
    return true;
}

static void write_content(document_writer *writer) {
    struct {
        uint32_t next;
        uint32_t end;
    } open[CAIRN_MAX_HIERARCHY_DEPTH + 1] = {{writer->starts[0], writer->starts[1]}};
    for (size_t depth = 1; depth;) {
        if (open[depth - 1].next == open[depth - 1].end) {
            depth--;
            continue;
        }
        uint32_t record = writer->members[open[depth - 1].next++];
        write_record(writer, record);
        open[depth].next = writer->starts[record];
        open[depth++].end = writer->starts[record + 1];
    }
}

static bool group_records(document_writer *writer) {
    const cairn_snapshot *image = writer->image;
    const cairn_record *records = image->records.items;
    uint32_t count = (uint32_t)image->records.count;
    uint32_t *groups = cairn_arena_allocate(&writer->arena, count, sizeof *groups);
    writer->members = cairn_arena_allocate(&writer->arena, count, sizeof *groups);
    writer->starts = cairn_arena_allocate(&writer->arena, (size_t)count + 4, sizeof *groups);
    writer->order_starts = cairn_arena_allocate(&writer->arena, count, sizeof *groups);
    if (!groups || !writer->members || !writer->starts || !writer->order_starts) {
        return false;
    }
    groups[0] = count + 2;
    for (uint32_t record = 1; record < count; record++) {
        uint32_t parent = records[record].parent;
        if (records[record].role == CAIRN_ROLE_CONTENT) {
            groups[record] = records[parent].role == CAIRN_ROLE_CONTENT ? parent : 0;
        } else {
            groups[record] = count + (records[record].role == CAIRN_ROLE_OUTSIDE);
        }
    }
    cairn_sort_into_groups(groups, sizeof *groups, count, writer->members, writer->starts,
                           (size_t)count + 3);
    for (size_t i = image->ordered.count; i-- > 0;) {
        writer->order_starts[records[image->ordered.items[i]].parent] = (uint32_t)i;
    }
    return true;
}

static bool write_entities(document_writer *writer) {
    size_t count = writer->image->records.count;
    writer->inheritance = cairn_inheritance_find(writer->image, &writer->arena);
    if (!writer->inheritance || !group_records(writer)) {
        return false;
    }
    cairn_cbor_write_head(writer->out, CAIRN_CBOR_LIST, count - 1);
    write_content(writer);
    for (size_t group = count; group < count + 2; group++) {
        uint32_t *records = writer->members + writer->starts[group];
        size_t size = writer->starts[group + 1] - writer->starts[group];
        if (!cairn_image_sort_by_path(writer->image, &writer->arena.allocator, records, size)) {
            return false;
        }
        for (size_t i = 0; i < size; i++) {
            write_record(writer, records[i]);
        }
    }
    return true;
}

cairn_status cairn_document_write(const cairn_snapshot *image, cairn_buffer *out,
                                  cairn_error *error) {
    cairn_allocator allocator = image->arena.allocator;
    document_writer writer = {
        .image = image, .out = out, .arena.allocator = allocator, .path.allocator = allocator};
    size_t start = out->size;
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 3);
    cairn_cbor_write_key(out, "layouts");
    bool ok = write_layouts(&writer);
    cairn_cbor_write_key(out, "version");
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, CAIRN_FORMAT_VERSION);
    cairn_cbor_write_key(out, "entities");
    ok = ok && write_entities(&writer) && !writer.path.failed && !out->failed;
    cairn_buffer_free(&writer.path);
    cairn_arena_free(&writer.arena);
    if (!ok) {
        out->size = start;
        return CAIRN_FAIL_MEMORY(error);
    }
    return CAIRN_OK;
}
