/* Telling which cells of a sheet were edited, and merging each with what the world has now. */
#include "formats/sheet/edits.h"

#include "formats/loose/spell.h"
#include "host/path.h"
#include "schema/layout.h"
#include "schema/scalar.h"
#include "snapshot/document/parse.h"

/* Values are saved ones, and nothing stands for an empty cell or a part that is not there. */
typedef struct cairn_sheet_cell {
    uint32_t key;
    uint32_t key_of_rest;

    cairn_base_entry base;
    bool has_base;
    bool is_edited;
    cairn_bytes held;
    cairn_bytes wanted;
} cell;

cairn_status cairn_edits_prepare(cairn_importer *self) {
    const cairn_load_table *table = self->table;
    self->cells = cairn_arena_allocate(&self->load.arena, table->grid.column_count, sizeof(cell));
    if (!self->cells) {
        return CAIRN_FAIL_MEMORY(self->load.error);
    }
    for (size_t i = 0; i < table->group_count; i++) {
        const cairn_load_group *group = &table->groups[i];
        cairn_id id = cairn_host_describe(&self->load.host, group->entity).id;
        cairn_topic topic = group->is_relationship ? CAIRN_TOPIC_RELATIONSHIP : CAIRN_TOPIC_PART;
        if (group->whole && group->column_count > 1) {
            cairn_error_set(self->load.error, CAIRN_ERROR_FORMAT, "other columns hold its members");
            return cairn_error_in_grid(self->load.error, CAIRN_ERROR_FORMAT, &table->grid,
                                       CAIRN_NOWHERE, group->whole->index);
        }
        for (const cairn_load_column *column = group->first; column; column = column->next) {
            self->cells[column->index].key =
                cairn_base_key(&id, topic, column->steps, column->depth);
            self->cells[column->index].key_of_rest = cairn_base_key_of_rest(&id, topic);
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_edits_take_row(cairn_importer *self, const cairn_load_row *row) {
    cairn_load *load = &self->load;
    cairn_loose base;
    CAIRN_TRY(cairn_load_take_row(load, row));
    CAIRN_TRY(cairn_load_topic(load, row, CAIRN_TOPIC_BASE, &base));
    self->row = row;
    self->has_base =
        base.kind == CAIRN_LOOSE_TEXT || (base.kind == CAIRN_LOOSE_NULL && !row->has_key);
    self->entries = (cairn_bytes){0};
    if (!row->has_key || base.kind != CAIRN_LOOSE_TEXT) {
        return CAIRN_OK;
    }
    return cairn_error_in_row(load->error,
                              cairn_base_read(&load->scratch, &row->id,
                                              cairn_text_trim(base.as.text), &self->entries,
                                              load->error),
                              row, self->table->topics[CAIRN_TOPIC_BASE]);
}

static cairn_bytes text_at(const cairn_importer *self, size_t column) {
    return cairn_text_trim(cairn_grid_cell(&self->table->grid, self->row->index, column)->as.text);
}

/* ---- Conflicts ---- */

cairn_status cairn_edits_conflict(const cairn_importer *self, size_t column, const char *cause) {
    cairn_error conflict;
    cairn_error_set(&conflict, CAIRN_ERROR_STATE, "%s", cause);
    if (self->row->entity) {
        cairn_error_in_host_entity(&conflict, &self->load.host, self->row->entity);
    }
    (void)cairn_error_in_row(&conflict, CAIRN_ERROR_STATE, self->row, column);
    if (self->desc.on_conflict) {
        self->desc.on_conflict(self->desc.context, &conflict);
    }
    if (!self->desc.apply_rest && self->load.error) {
        *self->load.error = conflict;
    }
    return self->desc.apply_rest ? CAIRN_OK : CAIRN_ERROR_STATE;
}

static void spell_path(void *context, const cairn_id *id, cairn_buffer *out) {
    const cairn_load *load = context;
    cairn_buffer path = {.allocator = out->allocator};
    (void)cairn_path_write(&load->host, cairn_load_entity_of(load, id), &path, NULL);
    cairn_buffer_append(out, path.data, path.size);
    cairn_buffer_free(&path);
}

static cairn_bytes own_name(void *context, const cairn_layout *layout, cairn_bytes name) {
    (void)context;
    (void)layout;
    return name;
}

/* Gives the load's `text`, which then holds the value as a cell would. */
static cairn_buffer *spell_value(cairn_importer *self, const cairn_load_column *column,
                                 cairn_bytes value) {
    cairn_buffer *text = &self->load.text;
    cairn_cursor in = cairn_cursor_over(value, NULL);
    cairn_buffer_roll_back(text, 0);
    if (value.size && column->layout) {
        cairn_spell_saved(&(cairn_loose_speller){spell_path, own_name, &self->load}, column->layout,
                          &in, text);
    } else {
        cairn_buffer_append_text(text, value.size ? "something else" : "nothing");
    }
    return text;
}

/* Nothing tells a colleague's edit from this sheet's own, applied earlier, so the user must. */
static void report_merge(cairn_importer *self, const cairn_load_column *column) {
    cairn_buffer *text = spell_value(self, column, self->cells[column->index].wanted);
    cairn_error warning;
    cairn_error_set(&warning, CAIRN_ERROR_STATE,
                    "the world has changed this too, so '%.*s' is merged to %.*s; if that was an "
                    "earlier edit of this sheet, it now counts twice",
                    CAIRN_QUOTE(text_at(self, column->index)),
                    CAIRN_QUOTE(cairn_buffer_bytes(text)));
    cairn_buffer_roll_back(text, 0);
    cairn_load_warn(&self->load, &warning, &self->table->grid, self->row->index, column->index);
}

static cairn_status report_cell(cairn_importer *self, const cairn_load_column *column) {
    cairn_buffer *text = spell_value(self, column, self->cells[column->index].held);
    cairn_error cause;
    cairn_error_set(&cause, CAIRN_ERROR_STATE,
                    self->row->entity
                        ? "the sheet has '%.*s', but the world has had %.*s since the "
                          "export"
                        : "the sheet has '%.*s', but the entity has been deleted "
                          "since the export%.*s",
                    CAIRN_QUOTE(text_at(self, column->index)),
                    self->row->entity ? cairn_quoted_size(cairn_buffer_bytes(text)) : 0,
                    (const char *)text->data);
    cairn_buffer_roll_back(text, 0);
    return cairn_edits_conflict(self, column->index, cause.message);
}

/* ---- Cells ---- */

static cairn_status read_held(cairn_importer *self, const cairn_load_group *group) {
    cairn_bytes whole = {0};
    if (group->type) {
        CAIRN_TRY(cairn_load_held_value(&self->load, group->type, &whole));
    } else if (group->is_relationship) {
        CAIRN_TRY(cairn_load_held_pairs(&self->load, group->entity, &whole));
    } else if (cairn_load_held(&self->load, (cairn_part){group->entity, 0}, CAIRN_MARK_NONE)) {
        whole = cairn_text(CAIRN_BASE_TAG);
    }
    for (const cairn_load_column *column = group->first; column; column = column->next) {
        cell *next = &self->cells[column->index];
        next->held = whole;
        for (size_t i = 0; i < column->depth && next->held.size; i++) {
            next->held = cairn_document_value_under(next->held, column->steps[i]);
        }
        next->base = cairn_base_find(self->entries, next->key);
        next->has_base =
            self->has_base && (next->base.is_present ||
                               !cairn_base_find(self->entries, next->key_of_rest).is_present);
    }
    return CAIRN_OK;
}

static cairn_status read_wanted(cairn_importer *self, const cairn_load_group *group,
                                const cairn_load_column *column, cairn_bytes *wanted) {
    cairn_load *load = &self->load;
    const cairn_grid *grid = &self->table->grid;
    const cairn_layout *layout =
        group->type
            ? column->layout
            : cairn_layout_of_kind(group->is_relationship ? CAIRN_KIND_ENTITY : CAIRN_KIND_BOOL);
    cairn_loose value;
    CAIRN_TRY(cairn_cell_read(grid, cairn_grid_cell(grid, self->row->index, column->index), layout,
                              &load->scratch, &value, load->error));
    if (group->is_relationship) {
        return cairn_load_read_pairs(load, group->entity, &value, wanted);
    }
    CAIRN_TRY(cairn_load_read_value(load, layout, &value, (cairn_bytes){0}, wanted));
    wanted->size = group->type || wanted->data[0] == CAIRN_CBOR_TRUE ? wanted->size : 0;
    return CAIRN_OK;
}

static cairn_status read_cell(cairn_importer *self, const cairn_load_group *group,
                              const cairn_load_column *column) {
    cell *next = &self->cells[column->index];
    cairn_bytes text = text_at(self, column->index);
    next->wanted = (cairn_bytes){0};
    next->is_edited = false;
    if (cairn_base_has_text(&next->base, text) || (!text.size && !next->has_base)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(text.size ? read_wanted(self, group, column, &next->wanted) : CAIRN_OK);
    next->is_edited = !next->has_base || !cairn_base_has_value(&next->base, next->wanted);
    return CAIRN_OK;
}

/* Leaves `is_edited` set only if `wanted` is to be written. */
static cairn_status settle(cairn_importer *self, const cairn_load_column *column) {
    cell *next = &self->cells[column->index];
    bool is_gone = !self->row->entity;
    if (!next->is_edited) {
        return CAIRN_OK;
    }
    next->is_edited =
        is_gone ? next->wanted.size != 0 : !cairn_bytes_equal(next->held, next->wanted);
    if (!next->is_edited ||
        (!is_gone && (!next->has_base || cairn_base_has_value(&next->base, next->held)))) {
        return CAIRN_OK;
    }
    cairn_bytes merged = {0};
    if (next->base.value.size && next->held.size && next->wanted.size) {
        CAIRN_TRY(cairn_edits_merge(&self->load, column, next->base.value, next->held, next->wanted,
                                    &merged));
    }
    bool is_new = merged.size && !cairn_bytes_equal(merged, next->wanted) &&
                  !cairn_bytes_equal(merged, next->held);
    next->wanted = merged;
    next->is_edited = merged.size != 0;
    if (is_new) {
        report_merge(self, column);
    }
    return merged.size ? CAIRN_OK : report_cell(self, column);
}

/* ---- Components ---- */

static size_t count_leaves(const cairn_layout *layout) {
    layout = cairn_layout_saved_as(layout);
    size_t count = 0;
    for (size_t i = 0; layout->kind == CAIRN_KIND_STRUCT && i < layout->member_count; i++) {
        count += cairn_member_is_saved(&layout->members[i])
                     ? count_leaves(layout->members[i].layout)
                     : 0;
    }
    return count ? count : 1;
}

/* Clearing all of a component's cells removes it, unless it has one cell that can be empty. */
static bool is_cleared(const cairn_importer *self, const cairn_load_group *group) {
    bool is_edited = false;
    size_t leaves = 0;
    for (const cairn_load_column *column = group->first; column; column = column->next) {
        if (text_at(self, column->index).size) {
            return false;
        }
        is_edited |= self->cells[column->index].is_edited;
        leaves += count_leaves(column->layout);
    }
    return is_edited && leaves == count_leaves(group->type->layout) &&
           (group->column_count > 1 || !cairn_layout_holds_null(group->first->layout));
}

static bool asks_removal(const cairn_importer *self, const cairn_load_group *group) {
    bool asks = false;
    for (const cairn_load_column *column = group->first; column; column = column->next) {
        asks |= cairn_text_is_like(text_at(self, column->index), cairn_text(CAIRN_CELL_REMOVE));
    }
    return asks;
}

static cairn_status remove_component(cairn_importer *self, const cairn_load_group *group) {
    for (const cairn_load_column *column = group->first; column; column = column->next) {
        const cell *next = &self->cells[column->index];
        if (next->has_base && next->held.size && !cairn_base_has_value(&next->base, next->held)) {
            return report_cell(self, column);
        }
    }
    return cairn_load_stage_part(&self->load, (cairn_part){group->entity, 0}, CAIRN_MARK_NONE,
                                 false);
}

static cairn_status fill_cleared(cairn_importer *self, const cairn_load_column *column) {
    cell *next = &self->cells[column->index];
    if (!cairn_layout_holds_null(column->layout)) {
        return CAIRN_FAIL(self->load.error, CAIRN_ERROR_LAYOUT,
                          "the cell is empty; give it a value, or type " CAIRN_CELL_REMOVE
                          " to remove the component");
    }
    cairn_loose empty = cairn_layout_saved_as(column->layout)->kind == CAIRN_KIND_STRING
                            ? cairn_loose_of_text(cairn_text(""))
                            : (cairn_loose){.kind = CAIRN_LOOSE_NULL};
    CAIRN_TRY(cairn_load_read_value(&self->load, column->layout, &empty, (cairn_bytes){0},
                                    &next->wanted));
    next->is_edited = !cairn_base_has_value(&next->base, next->wanted);
    return CAIRN_OK;
}

static cairn_status apply_component(cairn_importer *self, cairn_load_group *group) {
    if (is_cleared(self, group)) {
        return remove_component(self, group);
    }
    bool is_edited = false;
    for (const cairn_load_column *column = group->first; column; column = column->next) {
        const cell *next = &self->cells[column->index];
        if (next->is_edited && !next->wanted.size) {
            CAIRN_TRY(cairn_error_in_row(self->load.error, fill_cleared(self, column), self->row,
                                         column->index));
        }
        CAIRN_TRY(settle(self, column));
        column->slot->kind = next->is_edited ? CAIRN_LOOSE_SAVED : CAIRN_LOOSE_ABSENT;
        column->slot->as.text = next->wanted;
        is_edited |= next->is_edited;
    }
    cairn_status status =
        is_edited ? cairn_load_stage_value(&self->load, group,
                                           group->whole ? &group->whole_value : &group->shape)
                  : CAIRN_OK;
    return status == CAIRN_OK
               ? CAIRN_OK
               : cairn_error_in_row(self->load.error, status, self->row,
                                    cairn_load_column_at_fault(group, self->load.error));
}

/* ---- Rows ---- */

static cairn_status apply_group(cairn_importer *self, cairn_load_group *group) {
    cairn_load *load = &self->load;
    CAIRN_TRY(read_held(self, group));
    if (group->type && asks_removal(self, group)) {
        return remove_component(self, group);
    }
    for (const cairn_load_column *column = group->first; column; column = column->next) {
        CAIRN_TRY(cairn_error_in_row(load->error, read_cell(self, group, column), self->row,
                                     column->index));
    }
    if (group->type) {
        return apply_component(self, group);
    }
    size_t index = cairn_load_column_at_fault(group, NULL);
    const cell *only = &self->cells[index];
    CAIRN_TRY(settle(self, group->whole));
    if (!only->is_edited) {
        return CAIRN_OK;
    }
    return cairn_error_in_row(load->error,
                              group->is_relationship
                                  ? cairn_load_stage_pairs(load, group, only->wanted, false)
                                  : cairn_load_stage_part(load, (cairn_part){group->entity, 0},
                                                          CAIRN_MARK_NONE, only->wanted.size != 0),
                              self->row, index);
}

cairn_status cairn_edits_apply(cairn_importer *self) {
    for (size_t i = 0; i < self->table->group_count; i++) {
        CAIRN_TRY(apply_group(self, &self->table->groups[i]));
    }
    return cairn_load_commit(&self->load, self->row);
}

cairn_status cairn_edits_judge_path(cairn_importer *self, cairn_load_row *row) {
    cairn_load *load = &self->load;
    size_t column = self->table->topics[CAIRN_TOPIC_PATH];
    cairn_base_entry base =
        cairn_base_find(self->entries, cairn_base_key(NULL, CAIRN_TOPIC_PATH, NULL, 0));
    if (!base.is_present || row->is_deleted) {
        return CAIRN_OK;
    }
    if (column == CAIRN_NOWHERE || cairn_base_has_text(&base, text_at(self, column))) {
        const size_t *topics = self->table->topics;
        row->is_placed |=
            cairn_smaller(topics[CAIRN_TOPIC_NAME], topics[CAIRN_TOPIC_PARENT]) == CAIRN_NOWHERE;
        return CAIRN_OK;
    }
    cairn_entity_info info = cairn_host_describe(&load->host, row->entity);
    cairn_id parent = cairn_host_describe(&load->host, info.parent).id;
    cairn_bytes place;
    cairn_loose path;
    cairn_entity there = 0;
    cairn_base_write_place(&parent, cairn_text(info.name), &load->text);
    CAIRN_TRY(cairn_load_keep_text(load, &place));
    CAIRN_TRY(cairn_load_topic(load, row, CAIRN_TOPIC_PATH, &path));
    if (path.kind != CAIRN_LOOSE_TEXT || (row->entity && cairn_base_has_value(&base, place))) {
        return CAIRN_OK;
    }
    row->is_placed = true;
    cairn_status status = cairn_load_find(load, &path, &there, NULL);
    if (status == CAIRN_ERROR_MEMORY) {
        return CAIRN_FAIL_MEMORY(load->error);
    }
    return status == CAIRN_OK && there == row->entity
               ? CAIRN_OK
               : cairn_edits_conflict(self, column,
                                      "the sheet changes the path, but the entity has been moved, "
                                      "renamed or deleted since the export");
}

cairn_status cairn_edits_judge_deletion(cairn_importer *self, cairn_load_row *row) {
    for (size_t i = 0; row->is_deleted && row->entity && i < self->table->group_count; i++) {
        const cairn_load_group *group = &self->table->groups[i];
        CAIRN_TRY(read_held(self, group));
        for (const cairn_load_column *column = group->first; column; column = column->next) {
            const cell *next = &self->cells[column->index];
            if (next->has_base && !cairn_base_has_value(&next->base, next->held)) {
                row->is_deleted = false;
                return cairn_edits_conflict(self, column->index,
                                            "the sheet deletes the entity, but the world has "
                                            "changed this since the export");
            }
        }
    }
    return CAIRN_OK;
}
