/* Putting a manifest around the tables that have been gathered. */
#include "base/descriptor.h"
#include "base/sort.h"
#include "base/utf8.h"
#include "cairn/json.h"
#include "formats/aurora/manifest.h"
#include "formats/aurora/writer.h"
#include "formats/loose/file.h"
#include "formats/loose/read.h"
#include "formats/table/numbers.h"

enum {
    MAX_TABLE_NAME_SIZE = 48
};

typedef struct table_name {
    cairn_bytes text;
    uint64_t namesakes; /* The later tables that would have had it, and so got a rank after it. */
} table_name;

/* A lack of memory is sticky, and what is built after it goes to `waste`. */
typedef struct builder {
    cairn_aurora_writer *writer;
    cairn_buffer text;
    cairn_loose waste;
    CAIRN_ARRAY(table_name) table_names;
    cairn_index tables_by_name;
} builder;

/* ---- The tree ---- */

static void make(builder *self, cairn_loose *value, cairn_loose_kind kind, size_t room) {
    value->kind = kind;
    value->as.list.count = 0;
    value->as.list.items = cairn_arena_allocate(&self->writer->view.arena, room, sizeof *value);
    self->text.failed |= !value->as.list.items;
}

static cairn_loose *add(builder *self, cairn_loose *holder, cairn_bytes key, cairn_loose value) {
    cairn_loose *added =
        self->text.failed ? &self->waste : &holder->as.list.items[holder->as.list.count++];
    *added = value;
    added->key = key;
    return added;
}

static cairn_loose *add_holder(builder *self, cairn_loose *holder, cairn_bytes key,
                               cairn_loose_kind kind, size_t room) {
    cairn_loose *added = add(self, holder, key, (cairn_loose){0});
    make(self, added, kind, room);
    return added;
}

static void add_text(builder *self, cairn_loose *holder, const char *key, cairn_bytes text) {
    (void)add(self, holder, cairn_text(key), cairn_loose_of_text(text));
}

/* A copy of what `text` holds, which is then emptied. */
static cairn_bytes keep(builder *self) {
    const char *copy = cairn_arena_copy(&self->writer->view.arena, cairn_buffer_bytes(&self->text));
    cairn_bytes kept = cairn_bytes_at(copy ? copy : "", copy ? self->text.size : 0);
    self->text.failed |= !copy;
    cairn_buffer_roll_back(&self->text, 0);
    return kept;
}

static cairn_bytes keep_id(builder *self, const cairn_id *id) {
    char digits[CAIRN_ID_TEXT_SIZE];
    cairn_buffer_append_text(&self->text, cairn_id_format(id, digits));
    return keep(self);
}

/* ---- Tables ---- */

typedef struct column {
    const char *storage;
    cairn_bytes header;
    cairn_bytes label;
} column;

/* Takes a column off the front of the rest of a signature. */
static column take_column(cairn_bytes *rest) {
    size_t size = (size_t)((const uint8_t *)memchr(rest->data, '\n', rest->size) - rest->data);
    column found = {.storage = rest->data[0] == 'S' ? "SparseSet" : "Table",
                    .header = cairn_bytes_at(rest->data + 1, size - 1)};
    const uint8_t *dot = memchr(found.header.data, '.', found.header.size);
    found.label = cairn_bytes_at(found.header.data,
                                 dot ? (size_t)(dot - found.header.data) : found.header.size);
    *rest = cairn_bytes_at(rest->data + size + 1, rest->size - size - 1);
    return found;
}

static cairn_bytes columns_of(const cairn_aurora_table *table) {
    return cairn_bytes_at(table->signature.data + 1, table->signature.size - 1);
}

static void append_text_of(builder *self, const cairn_buffer *text) {
    cairn_buffer_append(&self->text, text->data, text->size);
    self->text.failed |= text->failed;
}

static void write_csv(builder *self, const cairn_aurora_table *table) {
    cairn_buffer_append_text(&self->text, "id");
    for (cairn_bytes rest = columns_of(table); rest.size;) {
        cairn_buffer_append_byte(&self->text, ',');
        cairn_csv_write_field(take_column(&rest).header, &self->text);
    }
    cairn_buffer_append_byte(&self->text, '\n');
    append_text_of(self, table->texts);
}

static void write_json(builder *self, const cairn_aurora_table *table) {
    cairn_buffer *out = &self->text;
    for (int is_storage = 0; is_storage < 2; is_storage++) {
        cairn_buffer_append_text(out,
                                 is_storage ? "],\n\"storage_types\":[" : "{\"component_types\":[");
        for (cairn_bytes rest = columns_of(table); rest.size;) {
            column next = take_column(&rest);
            cairn_spell_text(is_storage ? cairn_text(next.storage) : next.header, out);
            cairn_buffer_append(out, ",", rest.size != 0);
        }
    }
    cairn_buffer_append_text(out, "],\n\"columns\":[");
    for (size_t i = 1; i <= table->column_count; i++) {
        cairn_buffer_append_text(out, "\n[");
        append_text_of(self, &table->texts[i]);
        cairn_buffer_append_text(out, i < table->column_count ? "]," : "]");
    }
    cairn_buffer_append_text(out, "],\n\"entities\":[");
    append_text_of(self, table->texts);
    cairn_buffer_append_text(out, "]}\n");
}

/* The name that is like what `text` holds, or NULL. */
static table_name *find_name(const builder *self) {
    cairn_bytes wanted = cairn_buffer_bytes(&self->text);
    cairn_index_search search =
        cairn_index_find(&self->tables_by_name, cairn_text_hash_alike(wanted));
    for (uint32_t item; cairn_index_next(&self->tables_by_name, &search, &item);) {
        if (cairn_text_is_like(self->table_names.items[item].text, wanted)) {
            return &self->table_names.items[item];
        }
    }
    return NULL;
}

static void append_word(cairn_buffer *name, cairn_bytes label) {
    for (size_t i = 0, size = 0; i < label.size && name->size < MAX_TABLE_NAME_SIZE; i++) {
        uint8_t byte = label.data[i];
        if ((byte | 0x20U) - 'a' < 26 || (byte >= '0' && byte <= '9')) {
            cairn_buffer_append(name, "_", name->size && !size++);
            cairn_buffer_append_byte(name, byte);
            size++;
        }
    }
}

/* After its components, so that it keeps its name while other tables come and go. */
static cairn_bytes name_table(builder *self, const cairn_loose *components) {
    for (size_t i = 0; i < components->as.list.count; i++) {
        cairn_bytes label = components->as.list.items[i].as.text;
        if (!cairn_bytes_equal(label, cairn_text("cairn"))) {
            append_word(&self->text, label);
        }
    }
    cairn_buffer_append_text(&self->text, self->text.size ? "" : "entities");
    size_t size = self->text.size;
    for (table_name *first = find_name(self); first && find_name(self) && !self->text.failed;) {
        self->text.size = size;
        cairn_buffer_append_byte(&self->text, '_');
        cairn_spell_unsigned(2 + first->namesakes++, &self->text);
    }
    cairn_bytes name = keep(self);
    self->text.failed |=
        !CAIRN_PUSH(&self->text.allocator, &self->table_names, (table_name){name, 0}) ||
        !cairn_index_add(&self->text.allocator, &self->tables_by_name, cairn_text_hash_alike(name),
                         (uint32_t)self->table_names.count - 1);
    return name;
}

static void list_components(builder *self, const cairn_aurora_table *table, cairn_loose *components,
                            cairn_loose *storage) {
    make(self, components, CAIRN_LOOSE_LIST, table->column_count);
    make(self, storage, CAIRN_LOOSE_LIST, table->column_count);
    bool has_own = false;
    cairn_bytes last = {0};
    for (cairn_bytes rest = columns_of(table); rest.size;) {
        column next = take_column(&rest);
        bool is_own = cairn_bytes_equal(next.label, cairn_text("cairn"));
        if (!cairn_bytes_equal(next.label, last) && !(is_own && has_own)) {
            add_text(self, components, NULL, next.label);
            add_text(self, storage, NULL, cairn_text(next.storage));
        }
        has_own |= is_own;
        last = next.label;
    }
}

static const char *format_of(const builder *self) {
    return self->writer->desc.has_json_tables ? "json" : "csv";
}

static cairn_bytes keep_table(builder *self, const cairn_aurora_table *table) {
    (self->writer->desc.has_json_tables ? write_json : write_csv)(self, table);
    return keep(self);
}

static cairn_loose *embed(builder *self, cairn_loose *holder, cairn_bytes name,
                          const cairn_aurora_table *table, const cairn_loose *components) {
    cairn_loose *blob = add_holder(self, holder, name, CAIRN_LOOSE_MAP, 3);
    if (components) {
        (void)add(self, blob, cairn_text("components"), *components);
    }
    add_text(self, blob, "format", cairn_text(format_of(self)));
    add_text(self, blob, "data", keep_table(self, table));
    return blob;
}

static cairn_status hand_over(builder *self, const char *name, const cairn_aurora_table *table) {
    const cairn_aurora_save_desc *desc = &self->writer->desc;
    cairn_bytes contents = keep_table(self, table);
    if (desc->for_spreadsheet && !desc->has_json_tables) {
        cairn_csv_write_mark(contents, &self->text);
        cairn_buffer_append(&self->text, contents.data, contents.size);
        contents = keep(self);
    }
    CAIRN_TRY(cairn_buffer_status(&self->text, self->writer->error));
    const char *fault = desc->write_file(desc->context, name, contents);
    return fault
               ? CAIRN_FAIL(self->writer->error, CAIRN_ERROR_IO, "cannot write %s: %s", name, fault)
               : CAIRN_OK;
}

typedef struct holders {
    cairn_loose *archetypes;
    cairn_loose *embedded;
    cairn_loose *definitions;
} holders;

static cairn_status add_table(builder *self, const holders *places,
                              const cairn_aurora_table *table) {
    static const char scheme[] = "file://";
    const cairn_aurora_save_desc *desc = &self->writer->desc;
    cairn_loose components = {0};
    cairn_loose storage = {0};
    list_components(self, table, &components, &storage);
    cairn_bytes name = name_table(self, &components);
    if (table->signature.data[0] == 'D') {
        (void)embed(self, places->definitions, name, table, &components);
        return CAIRN_OK;
    }
    cairn_buffer_append_text(&self->text, desc->write_file ? scheme : "embed://");
    cairn_buffer_append_text(&self->text,
                             desc->write_file && desc->file_prefix ? desc->file_prefix : "");
    cairn_buffer_append(&self->text, name.data, name.size);
    cairn_buffer_append_text(&self->text, desc->write_file ? "." : "");
    cairn_buffer_append_text(&self->text, desc->write_file ? format_of(self) : "");
    cairn_bytes source = keep(self);
    cairn_loose *archetype =
        add_holder(self, places->archetypes, (cairn_bytes){0}, CAIRN_LOOSE_MAP, 4);
    add_text(self, archetype, "name", name);
    (void)add(self, archetype, cairn_text("components"), components);
    (void)add(self, archetype, cairn_text("storage"), storage);
    add_text(self, archetype, "source", source);
    CAIRN_TRY(cairn_buffer_status(&self->text, self->writer->error));
    if (desc->write_file) {
        return hand_over(self, (const char *)source.data + sizeof scheme - 1, table);
    }
    (void)embed(self, places->embedded, name, table, NULL);
    return CAIRN_OK;
}

static cairn_bytes signature_of(void *writer, uint32_t table) {
    return ((const cairn_aurora_writer *)writer)->tables.items[table].signature;
}

static cairn_status add_tables(builder *self, const holders *places) {
    cairn_aurora_writer *writer = self->writer;
    size_t count = writer->tables.count;
    uint32_t *order = cairn_arena_allocate(&writer->view.arena, count, sizeof *order);
    if (!order ||
        !cairn_sort_numbers_by_key(&self->text.allocator, order, count, signature_of, writer)) {
        return CAIRN_FAIL_MEMORY(writer->error);
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(add_table(self, places, &writer->tables.items[order[i]]));
    }
    return CAIRN_OK;
}

/* ---- What Cairn adds ---- */

/* A patch lists even the ids that follow from their numbers, since it may meet any world. */
static void add_ids(builder *self, cairn_loose *own) {
    const cairn_aurora_writer *writer = self->writer;
    cairn_id space = cairn_namespace_of(cairn_text(writer->desc.name));
    cairn_buffer_append_text(&self->text, "id,stable\n");
    for (size_t i = 0; i < writer->entries.count; i++) {
        const cairn_aurora_entry *entry = &writer->entries.items[i];
        cairn_id imported = cairn_id_import(&space, writer->numbers[i]);
        char digits[CAIRN_ID_TEXT_SIZE];
        if (entry->is_mentioned &&
            (writer->view.images[1] || !cairn_id_equal(&entry->id, &imported))) {
            cairn_spell_unsigned(writer->numbers[i], &self->text);
            cairn_buffer_append_byte(&self->text, ',');
            cairn_buffer_append_text(&self->text, cairn_id_format(&entry->id, digits));
            cairn_buffer_append_byte(&self->text, '\n');
        }
    }
    add_text(self, own, "ids", keep(self));
}

static cairn_bytes label_at(void *view, uint32_t label) {
    return ((const cairn_view *)view)->labels.items[label].text;
}

static void add_labels(builder *self, cairn_loose *own) {
    cairn_view *view = &self->writer->view;
    size_t count = view->labels.count;
    cairn_loose *labels = add_holder(self, own, cairn_text("labels"), CAIRN_LOOSE_MAP, count);
    uint32_t *order = cairn_arena_allocate(&view->arena, count, sizeof *order);
    self->text.failed |=
        !order || !cairn_sort_numbers_by_key(&self->text.allocator, order, count, label_at, view);
    for (size_t i = 0; !self->text.failed && order && i < count; i++) {
        const cairn_view_label *label = &view->labels.items[order[i]];
        (void)add(self, labels, label->text, cairn_loose_of_text(keep_id(self, &label->id)));
    }
}

/* DAG-JSON, on one line. Its strings hold no raw newline, so only its layout does. */
static cairn_status write_layout(builder *self, cairn_bytes record) {
    cairn_buffer *text = &self->text;
    CAIRN_TRY(cairn_buffer_status(text, self->writer->error));
    CAIRN_TRY(cairn_json_from_cbor(record, text, self->writer->error));
    size_t size = 0;
    bool is_indent = false;
    for (size_t i = 0; i < text->size; i++) {
        is_indent = text->data[i] == '\n' || (is_indent && text->data[i] == ' ');
        text->data[size] = text->data[i];
        size += !is_indent;
    }
    text->size = size;
    return CAIRN_OK;
}

static cairn_status add_layouts(builder *self, cairn_loose *own) {
    const cairn_snapshot *image = self->writer->view.images[0];
    cairn_loose *layouts =
        add_holder(self, own, cairn_text("layouts"), CAIRN_LOOSE_MAP, image->types.count);
    for (size_t i = 0; i < image->types.count; i++) {
        const cairn_stored_type *type = &image->types.items[i];
        if (self->writer->entries.items[type->record - 1].needs_layout) {
            cairn_bytes key = keep_id(self, &image->records.items[type->record].id);
            CAIRN_TRY(cairn_error_in_type(self->writer->error,
                                          write_layout(self, type->layout->record), image,
                                          type->record));
            (void)add(self, layouts, key, cairn_loose_of_text(keep(self)));
        }
    }
    return CAIRN_OK;
}

static void mark_as_patch(builder *self, cairn_loose *own) {
    const cairn_aurora_writer *writer = self->writer;
    (void)add(self, own, cairn_text("patch"),
              (cairn_loose){.kind = CAIRN_LOOSE_BOOL, .as.boolean = true});
    cairn_loose *adds =
        add_holder(self, own, cairn_text("adds"), CAIRN_LOOSE_LIST, writer->entries.count);
    for (size_t i = 0; i < writer->entries.count; i++) {
        if (writer->entries.items[i].is_added) {
            (void)add(
                self, adds, (cairn_bytes){0},
                (cairn_loose){.kind = CAIRN_LOOSE_UNSIGNED, .as.integer = writer->numbers[i]});
        }
    }
}

static void add_heading(builder *self, cairn_loose *own) {
    const cairn_aurora_writer *writer = self->writer;
    (void)add(self, own, cairn_text("version"),
              (cairn_loose){.kind = CAIRN_LOOSE_UNSIGNED, .as.integer = CAIRN_AURORA_VERSION});
    if (writer->view.images[1]) {
        mark_as_patch(self, own);
    }
    if (writer->desc.need_count) {
        cairn_loose *needs =
            add_holder(self, own, cairn_text("needs"), CAIRN_LOOSE_LIST, writer->desc.need_count);
        for (size_t i = 0; i < writer->desc.need_count; i++) {
            add_text(self, needs, NULL, cairn_text(writer->desc.needs[i]));
        }
    }
    if (writer->desc.names) {
        cairn_loose *names = add_holder(self, own, cairn_text("names"), CAIRN_LOOSE_MAP, 2);
        (void)add(self, names, cairn_text("types"), writer->view.names.types);
        (void)add(self, names, cairn_text("members"), writer->view.names.members);
    }
}

/* ---- The whole ---- */

static cairn_status build(builder *self, cairn_loose *top) {
    cairn_aurora_writer *writer = self->writer;
    size_t count = writer->tables.count;
    make(self, top, CAIRN_LOOSE_MAP, 2);
    cairn_loose *world = add_holder(self, top, cairn_text("world"), CAIRN_LOOSE_MAP, 5);
    cairn_loose *metadata = add_holder(self, top, cairn_text("metadata"), CAIRN_LOOSE_MAP, 1);
    cairn_loose *own = add_holder(self, metadata, cairn_text("cairn"), CAIRN_LOOSE_MAP, 9);
    add_text(self, world, "version", cairn_text("0.1"));
    if (writer->desc.name) {
        add_text(self, world, "name", cairn_text(writer->desc.name));
    }
    add_heading(self, own);
    add_ids(self, own);
    add_labels(self, own);
    CAIRN_TRY(add_layouts(self, own));
    holders places;
    places.archetypes = add_holder(self, world, cairn_text("archetypes"), CAIRN_LOOSE_LIST, count);
    places.embedded = add_holder(self, world, cairn_text("embed"), CAIRN_LOOSE_MAP, count);
    places.definitions = add_holder(self, own, cairn_text("definitions"), CAIRN_LOOSE_MAP, count);
    (void)add(self, world, cairn_text("resources"),
              (cairn_loose){.kind = CAIRN_LOOSE_MAP,
                            .as.list = {writer->resources.items, writer->resources.count}});
    CAIRN_TRY(add_tables(self, &places));
    return cairn_buffer_status(&self->text, writer->error);
}

static cairn_status write_manifest(cairn_aurora_writer *writer, cairn_buffer *manifest) {
    builder self = {.writer = writer, .text.allocator = writer->view.arena.allocator};
    cairn_loose top = {0};
    cairn_status status = build(&self, &top);
    if (status == CAIRN_OK) {
        size_t start = manifest->size;
        cairn_buffer_append_text(manifest, writer->desc.is_json ? "" : CAIRN_AURORA_HEADING);
        (writer->desc.is_json ? cairn_loose_write_json : cairn_loose_write_toml)(&top, manifest);
        status = cairn_buffer_status(manifest, writer->error);
        manifest->size = status == CAIRN_OK ? manifest->size : start;
    }
    cairn_deallocate(&self.text.allocator, self.table_names.items);
    cairn_index_free(&self.text.allocator, &self.tables_by_name);
    cairn_buffer_free(&self.text);
    return status;
}

static void free_writer(cairn_aurora_writer *self) {
    const cairn_allocator *allocator = &self->view.arena.allocator;
    for (size_t i = 0; i < self->tables.count; i++) {
        for (size_t text = 0; text <= self->tables.items[i].column_count; text++) {
            cairn_buffer_free(&self->tables.items[i].texts[text]);
        }
    }
    void *arrays[] = {self->entries.items,  self->tables.items,   self->resources.items,
                      self->parts[0].items, self->parts[1].items, self->cells.items};
    for (size_t i = 0; i < CAIRN_COUNT(arrays); i++) {
        cairn_deallocate(allocator, arrays[i]);
    }
    cairn_index_free(allocator, &self->tables_by_signature);
    cairn_buffer_free(&self->signature);
    cairn_buffer_free(&self->json);
    cairn_buffer_free(&self->cell);
    cairn_view_close(&self->view);
}

static cairn_status check_desc(const cairn_aurora_save_desc *desc, cairn_error *error) {
    bool is_sound = cairn_utf8_is_valid(cairn_text(desc->name)) &&
                    cairn_utf8_is_valid(cairn_text(desc->file_prefix)) &&
                    (desc->needs || !desc->need_count);
    for (size_t i = 0; is_sound && i < desc->need_count; i++) {
        is_sound = desc->needs[i] && cairn_utf8_is_valid(cairn_text(desc->needs[i]));
    }
    return is_sound ? CAIRN_OK
                    : CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                                 "a name or the files' prefix is NULL or is not UTF-8");
}

cairn_status cairn_aurora_write(const cairn_snapshot *snapshot, const cairn_snapshot *before,
                                const cairn_aurora_save_desc *desc, cairn_buffer *manifest,
                                cairn_error *error) {
    if (!snapshot || !manifest) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the snapshot or the manifest is NULL");
    }
    cairn_buffer empty = {.allocator = snapshot->arena.allocator};
    cairn_aurora_writer self = {
        .view = {.images = {snapshot, before}, .speller.spell_entity = cairn_aurora_spell_entity},
        .error = error,
        .signature = empty,
        .json = empty,
        .cell = empty};
    CAIRN_TRY(CAIRN_READ_DESC(desc, &self.desc, error));
    CAIRN_TRY(check_desc(&self.desc, error));
    cairn_status status = cairn_view_open(&self.view, self.desc.names, error);
    status = status == CAIRN_OK ? cairn_aurora_gather(&self) : status;
    status = status == CAIRN_OK ? write_manifest(&self, manifest) : status;
    free_writer(&self);
    return status;
}

cairn_status cairn_aurora_save(const cairn_host *host, const cairn_selection *selection,
                               const cairn_aurora_save_desc *desc, cairn_buffer *manifest,
                               cairn_cid *root, cairn_error *error) {
    cairn_host world;
    cairn_snapshot *snapshot = NULL;
    CAIRN_TRY(cairn_host_read_desc(host, &world, error));
    CAIRN_TRY(cairn_image_of_host(&world, selection, &snapshot, error));
    cairn_status status = cairn_aurora_write(snapshot, NULL, desc, manifest, error);
    if (status == CAIRN_OK && root) {
        *root = snapshot->root;
    }
    cairn_snapshot_free(snapshot);
    return status;
}
