/* Writing a world as one sheet, with a column for each member and a base for each row. */
#include "base/descriptor.h"
#include "base/sort.h"
#include "base/suggest.h"
#include "cairn/sheet.h"
#include "formats/loose/read.h"
#include "formats/sheet/base.h"
#include "formats/table/cell.h"
#include "formats/table/grid.h"
#include "formats/table/view.h"
#include "host/access.h"
#include "schema/layout.h"
#include "schema/scalar.h"
#include "snapshot/document/parse.h"

typedef struct column {
    cairn_view_part part; /* Without a value. */
    const cairn_layout *layout;
    const char **steps;
    size_t depth;
    cairn_merge_rule rule;
    uint32_t key;
    const char *header;
    bool is_chosen;
} column;

typedef struct exporter {
    cairn_view view; /* First, so that its speller's context is the exporter too. */
    cairn_sheet_export_desc desc;
    cairn_error *error;
    cairn_view_parts kinds; /* Every tag, type and relationship that can have columns. */
    CAIRN_ARRAY(column) columns;
    CAIRN_ARRAY(uint32_t) chosen;
    CAIRN_ARRAY(uint32_t) rows;

    cairn_view_parts parts;
    cairn_buffer json;
    cairn_buffer cell;
    cairn_buffer entries;
    cairn_buffer text;
    bool has_path; /* The cell in hand refers to an entity. */
} exporter;

static const cairn_allocator *allocator_of(const exporter *self) {
    return &self->view.arena.allocator;
}

/* ---- Columns. Each returns false when there is no memory. ---- */

static bool note_kinds(exporter *self, uint32_t record) {
    cairn_arena_reset(&self->view.scratch);
    bool ok = cairn_view_read(&self->view, self->view.images[0], record, &self->parts);
    for (size_t i = 0; ok && i < self->parts.count; i++) {
        ok = cairn_view_find(&self->kinds, &self->parts.items[i]) ||
             CAIRN_PUSH(allocator_of(self), &self->kinds, self->parts.items[i]);
    }
    return ok;
}

static bool list_kinds(exporter *self) {
    const cairn_snapshot *image = self->view.images[0];
    bool *is_seen = cairn_arena_allocate(&self->view.arena, image->shapes.count, sizeof *is_seen);
    bool ok = is_seen != NULL;
    for (uint32_t record = 1; ok && record < image->records.count; record++) {
        const cairn_record *entity = &image->records.items[record];
        if (entity->role == CAIRN_ROLE_CONTENT && !is_seen[entity->shape]) {
            is_seen[entity->shape] = true;
            ok = note_kinds(self, record);
        }
    }
    return ok;
}

/* `text` has the header so far. */
static bool add_columns(exporter *self, column next) {
    const cairn_layout *layout = next.layout;
    if (!layout || !cairn_layout_has_columns(layout)) {
        next.key = cairn_base_key(next.part.id, next.part.topic, next.steps, next.depth);
        next.header = cairn_arena_copy(&self->view.arena, cairn_buffer_bytes(&self->text));
        return next.header && CAIRN_PUSH(allocator_of(self), &self->columns, next);
    }
    size_t size = self->text.size;
    for (size_t i = 0; i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        column inner = next;
        inner.steps = (const char **)cairn_arena_allocate(&self->view.arena, next.depth + 1,
                                                          sizeof *inner.steps);
        if (!inner.steps) {
            return false;
        }
        for (size_t step = 0; step < next.depth; step++) {
            inner.steps[step] = next.steps[step];
        }
        inner.steps[inner.depth++] = member->name;
        inner.layout = member->layout;
        inner.rule = cairn_rule_of_member(next.rule, member);
        cairn_bytes name =
            cairn_names_member_in_file(&self->view.names, &layout->id, cairn_text(member->name));
        cairn_buffer_roll_back(&self->text, size);
        cairn_buffer_append_byte(&self->text, '.');
        cairn_buffer_append(&self->text, name.data, name.size);
        if (cairn_member_is_saved(member) && !add_columns(self, inner)) {
            return false;
        }
    }
    return true;
}

static cairn_bytes label_at(void *context, uint32_t kind) {
    return ((const exporter *)context)->kinds.items[kind].label;
}

static bool list_columns(exporter *self) {
    size_t count = self->kinds.count;
    uint32_t *order = cairn_arena_allocate(&self->view.arena, count, sizeof *order);
    bool ok = order && cairn_sort_numbers_by_key(allocator_of(self), order, count, label_at, self);
    for (size_t i = 0; ok && i < count; i++) {
        const cairn_view_part *part = &self->kinds.items[order[i]];
        bool is_relationship = part->topic == CAIRN_TOPIC_RELATIONSHIP;
        cairn_buffer_roll_back(&self->text, 0);
        cairn_buffer_append(&self->text, "(", is_relationship);
        cairn_buffer_append(&self->text, part->label.data, part->label.size);
        cairn_buffer_append(&self->text, ")", is_relationship);
        ok = add_columns(
            self, (column){.part = *part,
                           .layout = part->layout,
                           .rule = part->layout ? part->layout->merge : CAIRN_MERGE_UNSTATED});
    }
    cairn_buffer_roll_back(&self->text, 0);
    return ok && !self->text.failed;
}

/* Whether `wanted` is the whole of a dotted name, or its first names. */
static bool starts_name(const char *wanted, cairn_bytes name) {
    size_t size = strlen(wanted);
    return size && size <= name.size && memcmp(wanted, name.data, size) == 0 &&
           (size == name.size || name.data[size] == '.');
}

/* A column goes by its header, by its path, and by the end of that from its type's own name. */
static bool is_wanted(exporter *self, const column *candidate, const char *wanted) {
    const cairn_snapshot *image = self->view.images[0];
    uint32_t record = cairn_image_find(image, candidate->part.id);
    cairn_buffer *path = &self->view.path;
    if (starts_name(wanted, cairn_text(candidate->header)) ||
        cairn_bytes_equal(cairn_text(wanted), candidate->part.label)) {
        return true;
    }
    if (!record) {
        return strcmp(wanted, "flecs.core.IsA") == 0;
    }
    cairn_image_path(image, record, path);
    size_t own_size = path->size;
    size_t start = path->size - cairn_smaller(path->size, cairn_image_name(image, record).size);
    for (size_t i = 0; i < candidate->depth; i++) {
        cairn_buffer_append_byte(path, '.');
        cairn_buffer_append_text(path, candidate->steps[i]);
    }
    return !path->failed &&
           ((strlen(wanted) >= own_size && starts_name(wanted, cairn_buffer_bytes(path))) ||
            starts_name(wanted, cairn_bytes_at(path->data + start, path->size - start)));
}

/* NULL chooses them all. */
static cairn_status choose(exporter *self, const char *wanted) {
    cairn_suggestion nearest = {.typed = cairn_text(wanted)};
    bool is_found = !wanted;
    for (uint32_t i = 0; i < self->columns.count; i++) {
        column *candidate = &self->columns.items[i];
        if (wanted && !is_wanted(self, candidate, wanted)) {
            cairn_suggestion_offer(&nearest, candidate->header);
            cairn_suggestion_offer(&nearest, (const char *)candidate->part.label.data);
            continue;
        }
        if (!candidate->is_chosen && !CAIRN_PUSH(allocator_of(self), &self->chosen, i)) {
            return CAIRN_FAIL_MEMORY(self->error);
        }
        candidate->is_chosen = true;
        is_found = true;
    }
    CAIRN_TRY(cairn_buffer_status(&self->view.path, self->error));
    if (!is_found) {
        cairn_error_set(self->error, CAIRN_ERROR_NOT_FOUND, "no entity has a column '%.*s'",
                        CAIRN_QUOTE(nearest.typed));
        cairn_suggestion_add_to(&nearest, self->error);
    }
    return is_found ? CAIRN_OK : CAIRN_ERROR_NOT_FOUND;
}

/* ---- Cells ---- */

static void spell_path(exporter *self, uint32_t record, cairn_buffer *out) {
    cairn_image_path(self->view.images[0], record, &self->view.path);
    cairn_spell_text(cairn_buffer_bytes(&self->view.path), out);
}

static void spell_id(const cairn_id *id, cairn_buffer *out) {
    char digits[CAIRN_ID_TEXT_SIZE];
    cairn_buffer_append_byte(out, '#');
    cairn_buffer_append_text(out, cairn_id_format(id, digits));
}

static void spell_entity(void *context, const cairn_id *id, cairn_buffer *out) {
    exporter *self = context;
    uint32_t record = cairn_image_find(self->view.images[0], id);
    self->has_path = true;
    if (self->view.images[0]->records.items[record].flags & CAIRN_RECORD_NAMED) {
        spell_path(self, record, out);
    } else {
        cairn_buffer_append_byte(out, '"');
        spell_id(id, out);
        cairn_buffer_append_byte(out, '"');
    }
}

static void separate(exporter *self) {
    cairn_buffer_append_byte(&self->text, (uint8_t)self->desc.separator);
}

/* Writes what `json` holds, and leaves the cell's text in `cell`. */
static void end_cell(exporter *self, const cairn_layout *layout) {
    cairn_cell_style style = {true, self->desc.separator == ';'};
    cairn_buffer_roll_back(&self->cell, 0);
    cairn_cell_spell(style, layout, cairn_buffer_bytes(&self->json), &self->cell);
    cairn_buffer_roll_back(&self->json, 0);
    cairn_bytes text = cairn_buffer_bytes(&self->cell);
    /* Quotes around a number would keep a spreadsheet program from seeing it as one. */
    if (text.size && (text.data[0] == '-' || (text.data[0] >= '0' && text.data[0] <= '9'))) {
        cairn_buffer_append(&self->text, text.data, text.size);
    } else {
        cairn_csv_write_field(text, &self->text);
    }
}

static void write_cell(exporter *self, const column *next) {
    const cairn_view_part *part = cairn_view_find(&self->parts, &next->part);
    separate(self);
    if (!part) {
        return;
    }
    cairn_bytes value = part->value;
    for (size_t i = 0; i < next->depth; i++) {
        value = cairn_document_value_under(value, next->steps[i]);
    }
    cairn_cursor in = cairn_cursor_over(value, NULL);
    self->has_path = false;
    if (next->layout) {
        cairn_spell_saved(&self->view.speller, next->layout, &in, &self->json);
    } else if (part->topic == CAIRN_TOPIC_RELATIONSHIP) {
        cairn_view_spell_pairs(&self->view, part, &self->json);
    } else {
        value = cairn_text(CAIRN_BASE_TAG);
        cairn_buffer_append_text(&self->json, "true");
    }
    end_cell(self, next->layout);
    cairn_base_add(&self->entries, next->key, value,
                   self->has_path ? cairn_buffer_bytes(&self->cell) : (cairn_bytes){0}, next->rule);
}

/* ---- Rows ---- */

static size_t count_columns(const exporter *self, const cairn_view_part *part, bool is_chosen) {
    size_t count = 0;
    for (size_t i = 0; i < self->columns.count; i++) {
        const column *next = &self->columns.items[i];
        count += next->is_chosen == is_chosen && next->part.topic == part->topic &&
                 cairn_id_equal(next->part.id, part->id);
    }
    return count;
}

static void write_path(exporter *self, uint32_t record) {
    const cairn_snapshot *image = self->view.images[0];
    separate(self);
    spell_path(self, record, &self->json);
    end_cell(self, NULL);
    cairn_base_write_place(&image->records.items[image->records.items[record].parent].id,
                           cairn_image_name(image, record), &self->json);
    cairn_base_add(&self->entries, cairn_base_key(NULL, CAIRN_TOPIC_PATH, NULL, 0),
                   cairn_buffer_bytes(&self->json), cairn_buffer_bytes(&self->cell),
                   CAIRN_MERGE_UNSTATED);
    cairn_buffer_roll_back(&self->json, 0);
}

static bool write_row(exporter *self, uint32_t record) {
    const cairn_id *id = &self->view.images[0]->records.items[record].id;
    cairn_arena_reset(&self->view.scratch);
    if (!cairn_view_read(&self->view, self->view.images[0], record, &self->parts)) {
        return false;
    }
    bool is_shown = !self->desc.column_count;
    for (size_t i = 0; !is_shown && i < self->parts.count; i++) {
        is_shown = count_columns(self, &self->parts.items[i], true) != 0;
    }
    if (!is_shown) {
        return true;
    }
    spell_id(id, &self->text);
    write_path(self, record);
    for (size_t i = 0; i < self->chosen.count; i++) {
        write_cell(self, &self->columns.items[self->chosen.items[i]]);
    }
    for (size_t i = 0; self->desc.column_count && i < self->parts.count; i++) {
        const cairn_view_part *part = &self->parts.items[i];
        if (count_columns(self, part, false)) {
            cairn_base_add(&self->entries, cairn_base_key_of_rest(part->id, part->topic),
                           (cairn_bytes){0}, (cairn_bytes){0}, CAIRN_MERGE_UNSTATED);
        }
    }
    separate(self);
    cairn_base_spell(id, &self->entries, &self->text);
    cairn_buffer_append_byte(&self->text, '\n');
    return true;
}

static void write_header(exporter *self) {
    cairn_buffer_append_text(&self->text, cairn_topic_header(CAIRN_TOPIC_ID));
    separate(self);
    cairn_buffer_append_text(&self->text, cairn_topic_header(CAIRN_TOPIC_PATH));
    for (size_t i = 0; i < self->chosen.count; i++) {
        separate(self);
        cairn_csv_write_field(cairn_text(self->columns.items[self->chosen.items[i]].header),
                              &self->text);
    }
    separate(self);
    cairn_buffer_append_text(&self->text, cairn_topic_header(CAIRN_TOPIC_BASE));
    cairn_buffer_append_byte(&self->text, '\n');
}

static bool write_rows(exporter *self) {
    const cairn_snapshot *image = self->view.images[0];
    bool ok = true;
    for (uint32_t record = 1; ok && record < image->records.count; record++) {
        ok = image->records.items[record].role != CAIRN_ROLE_CONTENT ||
             CAIRN_PUSH(allocator_of(self), &self->rows, record);
    }
    ok = ok &&
         cairn_image_sort_by_path(image, allocator_of(self), self->rows.items, self->rows.count);
    write_header(self);
    for (size_t i = 0; ok && i < self->rows.count; i++) {
        ok = write_row(self, self->rows.items[i]);
    }
    return ok && !self->text.failed && !self->json.failed && !self->cell.failed &&
           !self->view.path.failed;
}

static cairn_status write_sheet(exporter *self, cairn_buffer *sheet) {
    CAIRN_TRY(cairn_view_open(&self->view, self->desc.names, self->error));
    if (!list_kinds(self) || !list_columns(self)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    CAIRN_TRY(self->desc.column_count ? CAIRN_OK : choose(self, NULL));
    for (size_t i = 0; i < self->desc.column_count; i++) {
        CAIRN_TRY(choose(self, self->desc.columns[i] ? self->desc.columns[i] : ""));
    }
    CAIRN_TRY(cairn_grid_check_width(3 + self->chosen.count, self->error));
    if (!write_rows(self)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    size_t start = sheet->size;
    cairn_csv_write_mark(cairn_buffer_bytes(&self->text), sheet);
    cairn_buffer_append(sheet, self->text.data, self->text.size);
    sheet->size = sheet->failed ? start : sheet->size;
    return cairn_buffer_status(sheet, self->error);
}

static void free_exporter(exporter *self) {
    void *arrays[] = {self->kinds.items, self->columns.items, self->chosen.items, self->rows.items,
                      self->parts.items};
    cairn_buffer *buffers[] = {&self->json, &self->cell, &self->entries, &self->text};
    for (size_t i = 0; i < CAIRN_COUNT(arrays); i++) {
        cairn_deallocate(allocator_of(self), arrays[i]);
    }
    for (size_t i = 0; i < CAIRN_COUNT(buffers); i++) {
        cairn_buffer_free(buffers[i]);
    }
    cairn_view_close(&self->view);
}

cairn_status cairn_sheet_export(const cairn_host *host, const cairn_sheet_export_desc *desc,
                                cairn_buffer *sheet, cairn_cid *root, cairn_error *error) {
    cairn_host world;
    CAIRN_TRY(cairn_host_read_desc(host, &world, error));
    cairn_buffer empty = {.allocator = world.allocator};
    exporter self = {.view = {.is_sheet = true, .speller.spell_entity = spell_entity},
                     .error = error,
                     .json = empty,
                     .cell = empty,
                     .entries = empty,
                     .text = empty};
    CAIRN_TRY(CAIRN_READ_DESC(desc, &self.desc, error));
    if (!self.desc.separator) {
        self.desc.separator = ',';
    }
    if (!sheet || (self.desc.column_count && !self.desc.columns) ||
        !strchr(",;\t", self.desc.separator)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "the sheet or the columns are NULL, or the separator is not a comma, a "
                          "semicolon or a tab");
    }
    cairn_snapshot *image = NULL;
    CAIRN_TRY(cairn_image_of_host(&world, self.desc.selection, &image, error));
    self.view.images[0] = image;
    cairn_status status = write_sheet(&self, sheet);
    if (status == CAIRN_OK && root) {
        *root = image->root;
    }
    free_exporter(&self);
    cairn_snapshot_free(image);
    return status;
}
