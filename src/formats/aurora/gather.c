/* Gathering a snapshot's entities into tables: whole, or only as far as they have changed. */
#include "base/hash.h"
#include "formats/aurora/writer.h"
#include "formats/table/cell.h"
#include "formats/table/grid.h"
#include "formats/table/numbers.h"
#include "schema/layout.h"
#include "snapshot/document/document.h"
#include "snapshot/document/parse.h"

typedef cairn_aurora_writer writer;

/* ---- Numbers ---- */

static uint32_t mention(writer *self, const cairn_id *id) {
    uint32_t record = cairn_image_find(self->view.images[0], id);
    size_t entry =
        record ? record - 1 : self->lost_entries[cairn_image_find(self->view.images[1], id)];
    self->entries.items[entry].is_mentioned = true;
    return self->numbers[entry];
}

void cairn_aurora_spell_entity(void *context, const cairn_id *id, cairn_buffer *out) {
    cairn_spell_unsigned(mention(context, id), out);
}

static bool list_entries(writer *self, size_t side) {
    const cairn_snapshot *image = self->view.images[side];
    size_t count = image->records.count;
    self->lost_entries = cairn_arena_allocate(&self->view.arena, count, sizeof(uint32_t));
    self->order_starts[side] = cairn_arena_allocate(&self->view.arena, count, sizeof(uint32_t));
    if (!self->lost_entries || !self->order_starts[side] ||
        !CAIRN_RESERVE(&self->view.arena.allocator, &self->entries, count)) {
        return false;
    }
    for (uint32_t record = 1; record < count; record++) {
        const cairn_id *id = &image->records.items[record].id;
        if (!side || !cairn_image_find(self->view.images[0], id)) {
            self->lost_entries[record] = (uint32_t)self->entries.count;
            self->entries.items[self->entries.count++] = (cairn_aurora_entry){.id = *id};
        }
    }
    for (size_t i = image->ordered.count; i-- > 0;) {
        self->order_starts[side][image->records.items[image->ordered.items[i]].parent] =
            (uint32_t)i;
    }
    return true;
}

static bool number_entities(writer *self) {
    if (!list_entries(self, 0) || (self->view.images[1] && !list_entries(self, 1))) {
        return false;
    }
    self->numbers = cairn_arena_allocate(&self->view.arena, self->entries.count, sizeof(uint32_t));
    return self->numbers &&
           cairn_numbers_assign(&self->view.arena.allocator, &self->entries.items->id,
                                sizeof *self->entries.items, self->entries.count, self->numbers);
}

/* ---- Cells. The caller appends each one's JSON after starting it. ---- */

static void end_header(writer *self, const cairn_layout *layout) {
    cairn_buffer_append_byte(&self->signature, '\n');
    self->json.failed |= !CAIRN_PUSH(&self->view.arena.allocator, &self->cells,
                                     (cairn_aurora_cell){self->json.size, layout});
}

static void start_topic(writer *self, cairn_topic topic) {
    cairn_bytes renamed =
        cairn_names_type_in_file(&self->view.names, cairn_text(CAIRN_CHILD_OF_PATH));
    cairn_bytes header = topic == CAIRN_TOPIC_PARENT && renamed.size
                             ? renamed
                             : cairn_text(cairn_topic_header(topic));
    cairn_buffer_append_byte(&self->signature, 'T');
    cairn_buffer_append(&self->signature, header.data, header.size);
    end_header(self, NULL);
}

static bool is_sparse(const cairn_snapshot *image, const cairn_id *id) {
    uint32_t record = cairn_image_find(image, id);
    const cairn_shape *shape = record ? cairn_image_shape(image, record) : NULL;
    for (size_t i = 0; shape && i < shape->part_count; i++) {
        const cairn_shape_part *part = &shape->parts[i];
        if (part->section != CAIRN_SECTION_TAGS) {
            continue;
        }
        cairn_bytes name = cairn_image_name(image, part->first);
        if ((cairn_bytes_equal(name, cairn_text("Sparse")) ||
             cairn_bytes_equal(name, cairn_text("DontFragment"))) &&
            image->records.items[part->first].role != CAIRN_ROLE_CONTENT) {
            return true;
        }
    }
    return false;
}

static void start_part(writer *self, const cairn_view_part *part, const cairn_member *member) {
    cairn_buffer *header = &self->signature;
    bool is_relationship = part->topic == CAIRN_TOPIC_RELATIONSHIP;
    cairn_buffer_append_byte(header, is_sparse(self->view.images[0], part->id) ? 'S' : 'T');
    cairn_buffer_append(header, "(", is_relationship);
    cairn_buffer_append(header, part->label.data, part->label.size);
    cairn_buffer_append(header, ")", is_relationship);
    if (member) {
        cairn_bytes name =
            cairn_names_member_in_file(&self->view.names, part->id, cairn_text(member->name));
        cairn_buffer_append_byte(header, '.');
        cairn_buffer_append(header, name.data, name.size);
    }
    end_header(self, member ? member->layout : part->layout);
}

static void spell(writer *self, const cairn_layout *layout, cairn_bytes value) {
    cairn_cursor in = cairn_cursor_over(value, NULL);
    cairn_spell_saved(&self->view.speller, layout, &in, &self->json);
}

/* `old` is nothing unless the entity had the component before. */
static void add_component(writer *self, const cairn_view_part *part, cairn_bytes old) {
    const cairn_layout *layout = part->layout;
    if (!cairn_layout_has_columns(layout) || (self->desc.has_json_tables && !old.size)) {
        start_part(self, part, NULL);
        spell(self, layout, part->value);
        return;
    }
    for (size_t i = 0; i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        cairn_bytes value = cairn_document_value_under(part->value, member->name);
        if (!cairn_bytes_equal(value,
                               old.size ? cairn_document_value_under(old, member->name) : old)) {
            start_part(self, part, member);
            spell(self, member->layout, value);
        }
    }
}

static bool add_resource(writer *self, const cairn_view_part *part) {
    size_t start = self->json.size;
    spell(self, part->layout, part->value);
    if (self->json.failed) {
        return false;
    }
    cairn_bytes text = cairn_bytes_at(self->json.data + start, self->json.size - start);
    text.data = (const uint8_t *)cairn_arena_copy(&self->view.arena, text);
    self->json.size = start;
    cairn_loose value;
    if (!text.data || cairn_loose_parse_json(&self->view.arena, text, &value, NULL) != CAIRN_OK) {
        return false;
    }
    value.key = part->label;
    return CAIRN_PUSH(&self->view.arena.allocator, &self->resources, value);
}

/* ---- Rows ---- */

static void add_parts(writer *self, const cairn_record *entity) {
    for (size_t i = 0; i < self->parts[0].count; i++) {
        const cairn_view_part *part = &self->parts[0].items[i];
        const cairn_view_part *old = cairn_view_find(&self->parts[1], part);
        if (old && cairn_bytes_equal(old->value, part->value)) {
            continue;
        }
        if (part->layout && entity->role == CAIRN_ROLE_CONTENT &&
            cairn_id_equal(part->id, &entity->id)) {
            self->json.failed |= !add_resource(self, part);
        } else if (part->layout) {
            add_component(self, part, old ? old->value : (cairn_bytes){0});
        } else if (part->topic == CAIRN_TOPIC_RELATIONSHIP) {
            start_part(self, part, NULL);
            cairn_view_spell_pairs(&self->view, part, &self->json);
        } else {
            start_part(self, part, NULL);
            cairn_buffer_append_text(&self->json, "null");
        }
    }
}

static void add_losses(writer *self) {
    size_t count = 0;
    for (size_t i = 0; i < self->parts[1].count; i++) {
        const cairn_view_part *old = &self->parts[1].items[i];
        if (old->topic == CAIRN_TOPIC_PART && !cairn_view_find(&self->parts[0], old)) {
            if (!count) {
                start_topic(self, CAIRN_TOPIC_REMOVE);
            }
            cairn_buffer_append_byte(&self->json, count++ ? ',' : '[');
            cairn_aurora_spell_entity(self, old->id, &self->json);
        }
    }
    cairn_buffer_append(&self->json, "]", count != 0);
    for (size_t i = 0; i < self->parts[1].count; i++) {
        const cairn_view_part *old = &self->parts[1].items[i];
        if (old->topic == CAIRN_TOPIC_RELATIONSHIP && !cairn_view_find(&self->parts[0], old)) {
            start_part(self, old, NULL);
            cairn_buffer_append_text(&self->json, "[]");
        }
    }
}

static void add_marks(writer *self, cairn_topic topic, cairn_bytes marks, cairn_bytes old) {
    static const cairn_layout part = {.kind = CAIRN_KIND_ID};
    static const cairn_layout parts = {.kind = CAIRN_KIND_VECTOR, .element = &part};
    if (!cairn_bytes_equal(marks, old)) {
        start_topic(self, topic);
        spell(self, &parts, marks.size ? marks : cairn_text("\x80"));
    }
}

static const cairn_id *child_at(const writer *self, size_t side, uint32_t parent, size_t index) {
    const cairn_snapshot *image = self->view.images[side];
    return &image->records.items[image->ordered.items[self->order_starts[side][parent] + index]].id;
}

static void add_order(writer *self, uint32_t record) {
    size_t count = cairn_image_order_size(self->view.images[0], self->order_starts[0][record]);
    start_topic(self, CAIRN_TOPIC_ORDER);
    for (size_t i = 0; i < count; i++) {
        cairn_buffer_append_byte(&self->json, i ? ',' : '[');
        cairn_aurora_spell_entity(self, child_at(self, 0, record, i), &self->json);
    }
    cairn_buffer_append_byte(&self->json, ']');
}

static void add_place(writer *self, uint32_t record, uint32_t old) {
    const cairn_snapshot *image = self->view.images[0];
    const cairn_snapshot *before = self->view.images[1];
    const cairn_id *parent = &image->records.items[image->records.items[record].parent].id;
    cairn_bytes name = cairn_image_name(image, record);
    if (!cairn_bytes_equal(name, old ? cairn_image_name(before, old) : (cairn_bytes){0})) {
        start_topic(self, CAIRN_TOPIC_NAME);
        cairn_buffer_append_text(&self->json, name.size ? "" : "null");
        if (name.size) {
            cairn_spell_text(name, &self->json);
        }
    }
    if (old ? !cairn_id_equal(parent, &before->records.items[before->records.items[old].parent].id)
            : !cairn_id_is_none(parent)) {
        start_topic(self, CAIRN_TOPIC_PARENT);
        cairn_buffer_append_text(&self->json, cairn_id_is_none(parent) ? "null" : "");
        if (!cairn_id_is_none(parent)) {
            cairn_aurora_spell_entity(self, parent, &self->json);
        }
    }
}

static bool add_contents(writer *self, uint32_t record, uint32_t old) {
    const cairn_snapshot *image = self->view.images[0];
    cairn_entity_block blocks[2] = {{0}};
    cairn_image_block(image, record, &blocks[0]);
    self->parts[1].count = 0;
    if (old) {
        cairn_image_block(self->view.images[1], old, &blocks[1]);
    }
    if (!cairn_view_read(&self->view, image, record, &self->parts[0]) ||
        (old && !cairn_view_read(&self->view, self->view.images[1], old, &self->parts[1]))) {
        return false;
    }
    add_parts(self, &image->records.items[record]);
    add_losses(self);
    add_marks(self, CAIRN_TOPIC_OVERRIDES, blocks[0].sections[CAIRN_SECTION_OVERRIDES],
              blocks[1].sections[CAIRN_SECTION_OVERRIDES]);
    add_marks(self, CAIRN_TOPIC_OFF, blocks[0].sections[CAIRN_SECTION_OFF],
              blocks[1].sections[CAIRN_SECTION_OFF]);
    if (blocks[0].order.size && !cairn_bytes_equal(blocks[0].order, blocks[1].order)) {
        add_order(self, record);
    }
    return true;
}

/* ---- Tables ---- */

static cairn_aurora_table *find_table(writer *self) {
    const cairn_allocator *allocator = &self->view.arena.allocator;
    cairn_bytes signature = cairn_buffer_bytes(&self->signature);
    uint32_t hash = cairn_hash_bytes(0, signature);
    cairn_index_search search = cairn_index_find(&self->tables_by_signature, hash);
    for (uint32_t item; cairn_index_next(&self->tables_by_signature, &search, &item);) {
        if (cairn_bytes_equal(self->tables.items[item].signature, signature)) {
            return &self->tables.items[item];
        }
    }
    cairn_aurora_table table = {
        cairn_bytes_at(cairn_arena_copy(&self->view.arena, signature), signature.size),
        self->cells.count,
        cairn_arena_allocate(&self->view.arena, self->cells.count + 1, sizeof(cairn_buffer))};
    if (!table.signature.data || !table.texts || !CAIRN_PUSH(allocator, &self->tables, table) ||
        !cairn_index_add(allocator, &self->tables_by_signature, hash,
                         (uint32_t)self->tables.count - 1)) {
        return NULL;
    }
    for (size_t i = 0; i <= table.column_count; i++) {
        table.texts[i].allocator = *allocator;
    }
    return &self->tables.items[self->tables.count - 1];
}

static bool end_row(writer *self, const cairn_id *id) {
    cairn_aurora_table *table =
        self->signature.failed || self->json.failed ? NULL : find_table(self);
    if (!table) {
        return false;
    }
    bool is_json = self->desc.has_json_tables;
    bool is_first = !table->texts->size;
    cairn_buffer_append(table->texts, ",", is_json && !is_first);
    cairn_spell_unsigned(mention(self, id), table->texts);
    for (size_t i = 0; i < self->cells.count; i++) {
        const cairn_aurora_cell *cell = &self->cells.items[i];
        size_t end = i + 1 < self->cells.count ? cell[1].start : self->json.size;
        cairn_bytes json = cairn_bytes_at(self->json.data + cell->start, end - cell->start);
        cairn_buffer *text = &table->texts[is_json ? i + 1 : 0];
        cairn_buffer_append(text, ",", !is_json || !is_first);
        if (is_json) {
            cairn_buffer_append(text, json.data, json.size);
        } else if (!cairn_bytes_equal(json, cairn_text("null"))) {
            self->cell.size = 0;
            cairn_cell_spell((cairn_cell_style){.for_spreadsheet = self->desc.for_spreadsheet},
                             cell->layout, json, &self->cell);
            cairn_csv_write_field(cairn_buffer_bytes(&self->cell), text);
        }
    }
    cairn_buffer_append(table->texts, "\n", !is_json);
    return !self->cell.failed;
}

/* bevy_archive would make an entity of each row, so it is not shown those that describe types. */
static void start_row(writer *self, const cairn_snapshot *image, uint32_t record) {
    const cairn_record *records = image->records.items;
    bool is_definition = records[record].role != CAIRN_ROLE_CONTENT || records[record].type ||
                         records[records[record].parent].type;
    cairn_arena_reset(&self->view.scratch);
    self->signature.size = 0;
    self->json.size = 0;
    self->cells.count = 0;
    cairn_buffer_append_byte(&self->signature, is_definition ? 'D' : 'A');
}

static cairn_status check_layouts(const writer *self, uint32_t record, uint32_t old) {
    const cairn_snapshot *image = self->view.images[0];
    const cairn_stored_layout *layout = cairn_image_layout(image, record);
    const cairn_stored_layout *earlier = old ? cairn_image_layout(self->view.images[1], old) : NULL;
    self->entries.items[record - 1].needs_layout = layout && !earlier;
    if (!earlier || image->records.items[record].role == CAIRN_ROLE_OUTSIDE ||
        (layout && cairn_bytes_equal(layout->record, earlier->record))) {
        return CAIRN_OK;
    }
    cairn_error_set(self->error, CAIRN_ERROR_LAYOUT,
                    "its layout has changed, which an Aurora patch cannot say; migrate the earlier "
                    "world first, or make a binary patch");
    return cairn_error_in_type(self->error, CAIRN_ERROR_LAYOUT, image, record);
}

static cairn_status add_row(writer *self, uint32_t record) {
    const cairn_snapshot *image = self->view.images[0];
    const cairn_snapshot *before = self->view.images[1];
    const cairn_record *entity = &image->records.items[record];
    uint32_t old = before ? cairn_image_find(before, &entity->id) : 0;
    bool is_content = entity->role == CAIRN_ROLE_CONTENT;
    bool was_content = old && before->records.items[old].role == CAIRN_ROLE_CONTENT;
    CAIRN_TRY(check_layouts(self, record, old));
    self->entries.items[record - 1].is_added = is_content && !was_content;
    start_row(self, image, record);
    add_place(self, record, old);
    if (entity->role != CAIRN_ROLE_OUTSIDE && !add_contents(self, record, old)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    if (old && !self->cells.count && is_content == was_content && !self->json.failed &&
        !self->entries.items[record - 1].needs_layout) {
        return CAIRN_OK;
    }
    if (!is_content) {
        start_topic(self, CAIRN_TOPIC_ROLE);
        cairn_spell_text(cairn_text(was_content ? "unloaded" : cairn_role_name(entity->role)),
                         &self->json);
    }
    CAIRN_TRY(cairn_grid_check_width(1 + self->cells.count, self->error));
    return end_row(self, &entity->id) ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error);
}

cairn_status cairn_aurora_gather(writer *self) {
    const cairn_snapshot *image = self->view.images[0];
    const cairn_snapshot *before = self->view.images[1];
    if (!number_entities(self)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (uint32_t record = 1; record < image->records.count; record++) {
        CAIRN_TRY(add_row(self, record));
    }
    for (uint32_t record = 1; before && record < before->records.count; record++) {
        const cairn_record *lost = &before->records.items[record];
        if (lost->role != CAIRN_ROLE_CONTENT || cairn_image_find(image, &lost->id)) {
            continue;
        }
        start_row(self, before, record);
        start_topic(self, CAIRN_TOPIC_DELETE);
        cairn_buffer_append_text(&self->json, "true");
        if (!end_row(self, &lost->id)) {
            return CAIRN_FAIL_MEMORY(self->error);
        }
    }
    return CAIRN_OK;
}
