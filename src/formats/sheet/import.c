/* Taking a sheet's rows through a load. */
#include "base/descriptor.h"
#include "formats/loose/file.h"
#include "formats/sheet/edits.h"
#include "formats/table/numbers.h"

static cairn_status read_table(cairn_importer *self, const cairn_text_file *sheet,
                               cairn_segment *segment) {
    static const cairn_topic foreign[] = {CAIRN_TOPIC_ROLE, CAIRN_TOPIC_ORDER,
                                          CAIRN_TOPIC_OVERRIDES, CAIRN_TOPIC_OFF,
                                          CAIRN_TOPIC_REMOVE};
    cairn_load *load = &self->load;
    cairn_bytes text;
    self->table = cairn_load_new_table(load, segment);
    if (!self->table) {
        return CAIRN_FAIL_MEMORY(load->error);
    }
    CAIRN_TRY(cairn_text_decode(&load->arena, segment->file, sheet->contents, &text, load->error));
    CAIRN_TRY(cairn_grid_read_csv(&load->arena, text, &self->table->grid, load->error));
    CAIRN_TRY(cairn_load_add_segment(load, segment));
    const size_t *topics = self->table->topics;
    for (size_t i = 0; i < CAIRN_COUNT(foreign); i++) {
        if (topics[foreign[i]] != CAIRN_NOWHERE) {
            cairn_error_set(load->error, CAIRN_ERROR_FORMAT,
                            "only a manifest's table has this column; load the manifest");
            return cairn_error_in_grid(load->error, CAIRN_ERROR_FORMAT, &self->table->grid,
                                       CAIRN_NOWHERE, topics[foreign[i]]);
        }
    }
    return CAIRN_OK;
}

static bool is_gone(const cairn_load_row *row) {
    return row->is_placed && !row->entity;
}

/* An entity may have been deleted since the export. If they all were, this is another world. */
static cairn_status check_entities(cairn_importer *self) {
    cairn_load *load = &self->load;
    const cairn_load_table *table = self->table;
    const cairn_load_row *first = NULL;
    size_t keyed = 0;
    size_t gone = 0;
    for (size_t i = 0; i < table->grid.row_count; i++) {
        const cairn_load_row *row = &table->rows[i];
        keyed += row->has_key;
        if (!is_gone(row)) {
            continue;
        }
        first = gone++ ? first : row;
        CAIRN_TRY(cairn_edits_take_row(self, row));
        if (!self->has_base && !row->is_deleted) {
            cairn_error_set(load->error, CAIRN_ERROR_NOT_FOUND,
                            "no entity has this id; leave it empty for a new one");
            return cairn_error_in_row(load->error, CAIRN_ERROR_NOT_FOUND, row,
                                      table->topics[CAIRN_TOPIC_ID]);
        }
    }
    if (gone && gone == keyed && !first->is_deleted) {
        cairn_error_set(
            load->error, CAIRN_ERROR_NOT_FOUND,
            "the world has none of the sheet's entities; a sheet holds edits, and needs "
            "the world that it was exported from");
        return cairn_error_in_row(load->error, CAIRN_ERROR_NOT_FOUND, first, CAIRN_NOWHERE);
    }
    return CAIRN_OK;
}

/* A child that the sheet does not delete, and may not know of, keeps its parent alive. */
static cairn_status spare_parent(cairn_importer *self, cairn_load_row *row, cairn_entity_list *list,
                                 bool *has_spared) {
    cairn_load *load = &self->load;
    list->count = 0;
    CAIRN_TRY(cairn_host_append_children(&load->host, row->entity, list, load->error));
    for (size_t i = 0; i < list->count; i++) {
        cairn_id id = cairn_host_describe(&load->host, list->items[i]).id;
        const cairn_load_row *child = cairn_load_row_of(load, &id);
        if (!child || (!child->is_deleted && child->is_placed)) {
            row->is_deleted = false;
            row->is_placed = true;
            self->row = row;
            *has_spared = true;
            return cairn_edits_conflict(self, self->table->topics[CAIRN_TOPIC_DELETE],
                                        "the sheet deletes the entity, but not all its children");
        }
    }
    return CAIRN_OK;
}

static cairn_status spare_parents(cairn_importer *self) {
    cairn_entity_list children = {0};
    cairn_status status = CAIRN_OK;
    for (bool has_spared = true; has_spared && status == CAIRN_OK;) {
        has_spared = false;
        for (size_t i = self->table->grid.row_count; status == CAIRN_OK && i-- > 0;) {
            cairn_load_row *row = &self->table->rows[i];
            if (row->is_deleted && row->entity) {
                status = spare_parent(self, row, &children, &has_spared);
            }
        }
    }
    cairn_deallocate(&self->load.host.allocator, children.items);
    return status;
}

/* A row that is not moved counts as placed from here on. */
static cairn_status judge_places(cairn_importer *self) {
    for (size_t i = 0; i < self->table->grid.row_count; i++) {
        cairn_load_row *row = &self->table->rows[i];
        CAIRN_TRY(cairn_edits_take_row(self, row));
        CAIRN_TRY(cairn_edits_judge_deletion(self, row));
        CAIRN_TRY(cairn_edits_judge_path(self, row));
    }
    return spare_parents(self);
}

static cairn_status import(cairn_importer *self) {
    cairn_load *load = &self->load;
    const cairn_load_table *table = self->table;
    CAIRN_TRY(cairn_load_identify(load));
    CAIRN_TRY(check_entities(self));
    CAIRN_TRY(cairn_load_declare_types(load));
    CAIRN_TRY(cairn_load_bind_columns(load));
    CAIRN_TRY(cairn_edits_prepare(self));
    CAIRN_TRY(judge_places(self));
    CAIRN_TRY(cairn_load_place(load));
    const cairn_load_row *unbased = NULL;
    for (size_t i = 0; i < table->grid.row_count; i++) {
        const cairn_load_row *row = &table->rows[i];
        if (!row->is_deleted) {
            CAIRN_TRY(cairn_edits_take_row(self, row));
            CAIRN_TRY(cairn_edits_apply(self));
            bool was_exported =
                row->has_key && !row->is_new && table->topics[CAIRN_TOPIC_PATH] != CAIRN_NOWHERE;
            unbased = !unbased && was_exported && !self->has_base ? row : unbased;
        }
    }
    if (unbased) {
        cairn_error warning;
        cairn_error_set(&warning, CAIRN_ERROR_STATE,
                        "without 'cairn.base' a row replaces the world's values, newer ones too");
        cairn_load_warn(load, &warning, &table->grid, unbased->index, CAIRN_NOWHERE);
    }
    return cairn_load_delete(load);
}

cairn_status cairn_sheet_import(const cairn_host *host, const cairn_text_file *sheet,
                                const cairn_sheet_import_desc *desc, cairn_error *error) {
    cairn_importer self = {.load.error = error};
    CAIRN_TRY(CAIRN_READ_DESC(desc, &self.desc, error));
    if (!sheet) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the sheet is NULL");
    }
    cairn_load *load = &self.load;
    cairn_segment segment = {.file = sheet->name ? sheet->name : "sheet",
                             .namespace_id = cairn_namespace_of((cairn_bytes){0}),
                             .is_patch = true,
                             .is_sheet = true};
    load->on_warning = self.desc.on_warning;
    load->context = self.desc.context;
    cairn_status status = cairn_load_open(load, host, self.desc.rules, self.desc.names);
    status = status == CAIRN_OK ? read_table(&self, sheet, &segment) : status;
    status = status == CAIRN_OK ? load->host.begin(load->host.world, error) : status;
    if (status == CAIRN_OK) {
        status = import(&self);
        load->host.end(load->host.world, status == CAIRN_OK);
    }
    cairn_load_close(load);
    return status;
}
