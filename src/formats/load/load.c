/* The state of a load, and its tables' columns sorted into topics and groups. */
#include "formats/load/load.h"

#include "base/descriptor.h"
#include "schema/scalar.h"

cairn_status cairn_load_open(cairn_load *self, const cairn_host *host, const cairn_rule_desc *rules,
                             const cairn_text_file *names) {
    CAIRN_TRY(cairn_host_open(host, &self->host, self->error));
    CAIRN_TRY(cairn_host_check_writable(&self->host, self->error));
    CAIRN_TRY(cairn_judge_init(&self->judge, &self->host, rules, self->error));
    self->arena.allocator = self->host.allocator;
    self->scratch.allocator = self->host.allocator;
    self->text.allocator = self->host.allocator;
    return cairn_names_read(&self->arena, names, &self->names, self->error);
}

void cairn_load_close(cairn_load *self) {
    const cairn_allocator *allocator = &self->host.allocator;
    void *arrays[] = {self->keys.items,   (void *)self->tables.items, (void *)self->rows.items,
                      self->parts.items,  self->named.items,          (void *)self->types.items,
                      self->held.items,   self->added.items,          self->writes.items,
                      self->removed.items};
    for (size_t i = 0; i < CAIRN_COUNT(arrays); i++) {
        cairn_deallocate(allocator, arrays[i]);
    }
    cairn_index_free(allocator, &self->keys_by_number);
    cairn_index_free(allocator, &self->rows_by_id);
    cairn_index_free(allocator, &self->parts_by_entity);
    cairn_index_free(allocator, &self->named_by_name);
    cairn_index_free(allocator, &self->types_by_entity);
    cairn_buffer_free(&self->text);
    cairn_arena_free(&self->scratch);
    cairn_arena_free(&self->arena);
}

cairn_load_table *cairn_load_new_table(cairn_load *self, cairn_segment *segment) {
    cairn_load_table *table = cairn_arena_allocate(&self->arena, 1, sizeof *table);
    if (table) {
        table->segment = segment;
        table->grid = (cairn_grid){.file = segment->file, .line = 1, .keeps_lines = true};
        *(segment->last_table ? &segment->last_table->next : &segment->first_table) = table;
        segment->last_table = table;
    }
    return table;
}

void cairn_load_start_run(cairn_load *self) {
    self->tables.count = 0;
    self->rows.count = 0;
    self->parts.count = 0;
    self->named.count = 0;
    self->types.count = 0;
    cairn_index_clear(&self->rows_by_id);
    cairn_index_clear(&self->parts_by_entity);
    cairn_index_clear(&self->named_by_name);
    cairn_index_clear(&self->types_by_entity);
}

void cairn_load_warn(const cairn_load *self, cairn_error *warning, const cairn_grid *grid,
                     size_t row, size_t column) {
    if (self->on_warning) {
        (void)cairn_error_in_grid(warning, warning->status, grid, row, column);
        self->on_warning(self->context, warning);
    }
}

cairn_status cairn_load_topic(cairn_load *self, const cairn_load_row *row, cairn_topic topic,
                              cairn_loose *value) {
    static const cairn_kind kinds[CAIRN_TOPIC_PART] = {
        [CAIRN_TOPIC_ID] = CAIRN_KIND_ENTITY,   [CAIRN_TOPIC_PARENT] = CAIRN_KIND_ENTITY,
        [CAIRN_TOPIC_NAME] = CAIRN_KIND_STRING, [CAIRN_TOPIC_ROLE] = CAIRN_KIND_STRING,
        [CAIRN_TOPIC_PATH] = CAIRN_KIND_STRING, [CAIRN_TOPIC_BASE] = CAIRN_KIND_STRING,
        [CAIRN_TOPIC_DELETE] = CAIRN_KIND_BOOL};
    const cairn_grid *grid = &row->table->grid;
    size_t column = row->table->topics[topic];
    *value = (cairn_loose){.kind = CAIRN_LOOSE_ABSENT};
    if (column == CAIRN_NOWHERE) {
        return CAIRN_OK;
    }
    cairn_status status =
        cairn_cell_read(grid, cairn_grid_cell(grid, row->index, column),
                        cairn_layout_of_kind(kinds[topic]), &self->scratch, value, self->error);
    if (status == CAIRN_OK && kinds[topic] == CAIRN_KIND_STRING && !cairn_loose_is_nothing(value) &&
        value->kind != CAIRN_LOOSE_TEXT) {
        status = cairn_loose_refuse(value, "text", self->error);
    }
    return cairn_error_in_row(self->error, status, row, column);
}

cairn_status cairn_load_keep_text(cairn_load *self, cairn_bytes *kept) {
    CAIRN_TRY(cairn_buffer_status(&self->text, self->error));
    *kept = cairn_bytes_at(cairn_arena_copy(&self->scratch, cairn_buffer_bytes(&self->text)),
                           self->text.size);
    self->text.size = 0;
    return kept->data ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error);
}

/* ---- Sorting columns ---- */

/* Labels that differ only in case are one, unless the manifest lists both or Cairn wrote both. */
static cairn_load_group *group_for(cairn_load_table *table, cairn_bytes label, bool is_listed) {
    bool is_relationship = cairn_topic_of(label, false) == CAIRN_TOPIC_RELATIONSHIP;
    label =
        is_relationship ? cairn_text_trim(cairn_bytes_at(label.data + 1, label.size - 2)) : label;
    cairn_load_group *like = NULL;
    for (size_t i = 0; i < table->group_count; i++) {
        cairn_load_group *group = &table->groups[i];
        if (group->is_relationship == is_relationship && cairn_text_is_like(group->label, label)) {
            if (cairn_bytes_equal(group->label, label)) {
                return group;
            }
            like = group;
        }
    }
    if (like && !is_listed && !table->segment->is_sheet) {
        return like;
    }
    table->groups[table->group_count] =
        (cairn_load_group){.label = label, .is_relationship = is_relationship};
    return &table->groups[table->group_count++];
}

/* In a manifest's table that has the column "id", the label "Id" is a component's. */
static bool is_rival_of_id(const cairn_load_table *table, cairn_bytes header) {
    cairn_bytes id = cairn_text(cairn_topic_header(CAIRN_TOPIC_ID));
    if (table->segment->is_sheet || !cairn_text_is_like(header, id) ||
        cairn_bytes_equal(header, id)) {
        return false;
    }
    for (size_t i = 0; i < table->grid.column_count; i++) {
        if (cairn_bytes_equal(table->grid.headers[i], id)) {
            return true;
        }
    }
    return false;
}

static cairn_topic topic_of(const cairn_load *self, const cairn_load_table *table,
                            cairn_bytes header, cairn_bytes label) {
    const cairn_segment *segment = table->segment;
    if (is_rival_of_id(table, header)) {
        return CAIRN_TOPIC_PART;
    }
    bool is_parent = cairn_bytes_equal(cairn_names_own_type(&self->names, label),
                                       cairn_text(CAIRN_CHILD_OF_PATH)) ||
                     cairn_bytes_equal(cairn_names_own_type(&segment->names, label),
                                       cairn_text(CAIRN_CHILD_OF_PATH));
    return is_parent ? CAIRN_TOPIC_PARENT : cairn_topic_of(header, segment->is_sheet);
}

static cairn_status list_components(const cairn_load *self, cairn_load_table *table) {
    for (size_t i = 0; i < table->components.as.list.count; i++) {
        cairn_bytes label = table->components.as.list.items[i].as.text;
        /* A JSON table lists its headers, which in a patch may name members. */
        const uint8_t *dot = label.size ? memchr(label.data, '.', label.size) : NULL;
        if (dot && cairn_topic_of(label, false) != CAIRN_TOPIC_RELATIONSHIP) {
            label.size = (size_t)(dot - label.data);
        }
        if (topic_of(self, table, label, label) < CAIRN_TOPIC_PART ||
            cairn_text_is_like(label, cairn_text("cairn"))) {
            continue;
        }
        cairn_load_group *group = group_for(table, label, true);
        if (i < table->storage.as.list.count) {
            cairn_bytes storage = table->storage.as.list.items[i].as.text;
            group->is_sparse = cairn_text_is_like(storage, cairn_text("SparseSet"));
            if (!group->is_sparse && !cairn_text_is_like(storage, cairn_text("Table"))) {
                return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT,
                                  "unknown storage '%.*s'; use Table or SparseSet",
                                  CAIRN_QUOTE(storage));
            }
        }
    }
    return CAIRN_OK;
}

static cairn_status refuse_repeat(cairn_error *error) {
    return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "an earlier column holds the same");
}

static cairn_status add_to_group(cairn_load *self, cairn_load_group *group, size_t index,
                                 cairn_bytes member) {
    cairn_load_column **end = &group->first;
    for (; *end; end = &(*end)->next) {
        if (cairn_bytes_equal((*end)->member, member)) {
            return refuse_repeat(self->error);
        }
    }
    *end = cairn_arena_allocate(&self->arena, 1, sizeof **end);
    if (!*end) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    **end = (cairn_load_column){.index = index, .member = member};
    group->whole = member.size ? group->whole : *end;
    group->column_count++;
    return CAIRN_OK;
}

static cairn_status check_unused(const cairn_load *self, const cairn_grid *grid, size_t column) {
    for (size_t row = 0; row < grid->row_count; row++) {
        if (!cairn_cell_is_blank(grid, cairn_grid_cell(grid, row, column))) {
            return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT,
                              "it has no header, and row %zu has a value in it",
                              cairn_grid_row_number(grid, row));
        }
    }
    return CAIRN_OK;
}

static cairn_status sort_column(cairn_load *self, cairn_load_table *table, size_t index) {
    cairn_bytes header = table->grid.headers[index];
    if (!header.size) {
        return check_unused(self, &table->grid, index);
    }
    const uint8_t *dot = table->is_resource ? NULL : memchr(header.data, '.', header.size);
    size_t size = dot ? (size_t)(dot - header.data) : header.size;
    cairn_bytes label = cairn_text_trim(cairn_bytes_at(header.data, size));
    cairn_topic topic =
        table->is_resource ? CAIRN_TOPIC_PART : topic_of(self, table, header, label);
    if (topic < CAIRN_TOPIC_PART) {
        bool is_repeated = table->topics[topic] != CAIRN_NOWHERE;
        table->topics[topic] = index;
        return is_repeated ? refuse_repeat(self->error) : CAIRN_OK;
    }
    if (topic == CAIRN_TOPIC_NOTE) {
        return CAIRN_OK;
    }
    if (topic == CAIRN_TOPIC_RELATIONSHIP || !dot) {
        return add_to_group(self, group_for(table, header, false), index, (cairn_bytes){0});
    }
    if (cairn_text_is_like(label, cairn_text("cairn"))) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "Cairn has no such column of its own");
    }
    return add_to_group(self, group_for(table, label, false), index,
                        cairn_text_trim(cairn_bytes_at(dot + 1, header.size - size - 1)));
}

static cairn_status add_table(cairn_load *self, cairn_load_table *table) {
    const cairn_grid *grid = &table->grid;
    size_t width = table->components.as.list.count;
    width = width > grid->column_count ? width : grid->column_count;
    CAIRN_TRY(cairn_error_in_grid(self->error, cairn_grid_check_width(width, self->error), grid,
                                  CAIRN_NOWHERE, CAIRN_NOWHERE));
    table->groups = cairn_arena_allocate(
        &self->arena, grid->column_count + table->components.as.list.count, sizeof *table->groups);
    table->rows = cairn_arena_allocate(&self->arena, grid->row_count, sizeof *table->rows);
    if (!table->groups || !table->rows ||
        !CAIRN_PUSH(&self->host.allocator, &self->tables, table)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < grid->row_count; i++) {
        table->rows[i] = (cairn_load_row){.table = table, .index = i, .is_content = true};
    }
    for (size_t topic = 0; topic < CAIRN_TOPIC_PART; topic++) {
        table->topics[topic] = CAIRN_NOWHERE;
    }
    CAIRN_TRY(cairn_error_in_grid(self->error, list_components(self, table), grid, CAIRN_NOWHERE,
                                  CAIRN_NOWHERE));
    for (size_t i = 0; i < grid->column_count; i++) {
        CAIRN_TRY(
            cairn_error_in_grid(self->error, sort_column(self, table, i), grid, CAIRN_NOWHERE, i));
    }
    if (table->topics[CAIRN_TOPIC_ID] == CAIRN_NOWHERE && !table->is_resource &&
        !table->segment->is_sheet) {
        cairn_error_set(self->error, CAIRN_ERROR_FORMAT, "the table has no column 'id'");
        return cairn_error_in_grid(self->error, CAIRN_ERROR_FORMAT, grid, CAIRN_NOWHERE,
                                   CAIRN_NOWHERE);
    }
    return CAIRN_OK;
}

cairn_status cairn_load_add_segment(cairn_load *self, cairn_segment *segment) {
    for (cairn_load_table *table = segment->first_table; table; table = table->next) {
        CAIRN_TRY(add_table(self, table));
    }
    return CAIRN_OK;
}
