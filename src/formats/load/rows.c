/* Telling which entity each row stands for. */
#include "base/hash.h"
#include "formats/load/load.h"
#include "formats/loose/spell.h"
#include "formats/table/numbers.h"
#include "schema/layout.h"

cairn_load_row *cairn_load_row_of(const cairn_load *self, const cairn_id *id) {
    cairn_index_search search = cairn_index_find(&self->rows_by_id, cairn_hash_id(id));
    cairn_load_row *found = NULL;
    for (uint32_t item; cairn_index_next(&self->rows_by_id, &search, &item);) {
        cairn_load_row *row = self->rows.items[item];
        found = cairn_id_equal(&row->id, id) && (!found || row->is_content) ? row : found;
    }
    return found;
}

static cairn_status refuse_duplicate(const cairn_load *self, const cairn_load_row *row,
                                     const cairn_load_row *first) {
    const cairn_grid *grid = &first->table->grid;
    cairn_bytes place = cairn_bytes_at("", 0);
    if (first->table != row->table) {
        place = grid->name.size && grid->file == row->table->grid.file ? grid->name
                                                                       : cairn_text(grid->file);
    }
    return CAIRN_FAIL(self->error, CAIRN_ERROR_EXISTS, "duplicate id: row %zu%s%.*s has it too",
                      cairn_grid_row_number(grid, first->index), place.size ? " of " : "",
                      (int)place.size, (const char *)place.data);
}

/* Segments may each describe an entity that is outside them. */
static cairn_status enrol(cairn_load *self, cairn_load_row *row) {
    const cairn_allocator *allocator = &self->host.allocator;
    bool has_id = !cairn_id_is_none(&row->id);
    const cairn_load_row *first = has_id ? cairn_load_row_of(self, &row->id) : NULL;
    if (first &&
        ((first->is_content && row->is_content) || first->table->segment == row->table->segment)) {
        return refuse_duplicate(self, row, first);
    }
    if (!CAIRN_PUSH(allocator, &self->rows, row) ||
        (has_id && !cairn_index_add(allocator, &self->rows_by_id, cairn_hash_id(&row->id),
                                    (uint32_t)self->rows.count - 1))) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    row->entity = has_id ? cairn_load_entity_of(self, &row->id) : 0;
    if (row->entity && row->is_content && !row->table->segment->is_patch &&
        cairn_host_describe(&self->host, row->entity).origin == CAIRN_ORIGIN_CONTENT) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_EXISTS,
                          "duplicate id: the world has this entity already; to change it, apply "
                          "the manifest as a patch");
    }
    return CAIRN_OK;
}

static cairn_status identify_by_number(cairn_load *self, cairn_load_row *row, uint32_t number) {
    const cairn_segment *segment = row->table->segment;
    cairn_load_key *stated = cairn_load_find_key(self, segment, number);
    if (stated && stated->row) {
        return refuse_duplicate(self, row, stated->row);
    }
    if (stated) {
        stated->row = row;
        row->id = stated->id;
        bool must_exist = segment->adds.kind == CAIRN_LOOSE_LIST && !stated->is_added &&
                          row->is_content && !row->is_deleted;
        return must_exist && !cairn_load_entity_of(self, &row->id)
                   ? CAIRN_FAIL(self->error, CAIRN_ERROR_NOT_FOUND,
                                "the patch changes an entity that the world does not have")
                   : CAIRN_OK;
    }
    cairn_load_key key = {0};
    CAIRN_TRY(segment->is_patch ? cairn_load_borrow_key(self, segment, number, &key, self->error)
                                : CAIRN_OK);
    row->id = cairn_id_is_none(&key.id) ? cairn_id_import(&segment->namespace_id, number) : key.id;
    return cairn_load_add_key(self, (cairn_load_key){segment, number, row->id, row, false});
}

static cairn_status identify_by_key(cairn_load *self, cairn_load_row *row, const cairn_loose *key) {
    uint32_t number = 0;
    cairn_loose unquoted = *key;
    bool is_stable = key->kind == CAIRN_LOOSE_TEXT && cairn_text_to_id(key->as.text, &row->id);
    if (!is_stable && key->kind == CAIRN_LOOSE_TEXT) {
        (void)cairn_loose_parse_number(key->as.text, &unquoted);
    }
    if (!is_stable && !cairn_loose_to_number(&unquoted, &number)) {
        return cairn_loose_is_number(&unquoted)
                   ? CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT,
                                "the id is out of range: it is a whole number from 0 to 4294967295")
                   : cairn_loose_refuse(key, "an id, or an empty cell for a new entity",
                                        self->error);
    }
    CAIRN_TRY(is_stable ? CAIRN_OK : identify_by_number(self, row, number));
    CAIRN_TRY(enrol(self, row));
    row->is_placed = is_stable && !row->entity && row->table->segment->is_sheet;
    return CAIRN_OK;
}

/* ---- Rows without an id ---- */

/* The same for any spelling of the header and the value. */
static cairn_status hash_cell(cairn_load *self, const cairn_load_row *row, size_t column,
                              uint64_t sums[2]) {
    const cairn_grid *grid = &row->table->grid;
    const cairn_loose *cell = cairn_grid_cell(grid, row->index, column);
    cairn_loose value = *cell;
    cairn_status status = CAIRN_OK;
    /* The column's type is not known yet, and a locale's spellings are read only for a type. */
    static const cairn_kind kinds[] = {CAIRN_KIND_BOOL, CAIRN_KIND_F64};
    for (size_t i = 0;
         i < CAIRN_COUNT(kinds) && value.kind == CAIRN_LOOSE_TEXT && status == CAIRN_OK; i++) {
        status = cairn_cell_read(grid, cell, cairn_layout_of_kind(kinds[i]), &self->scratch, &value,
                                 NULL);
    }
    if (status == CAIRN_ERROR_MEMORY) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    value = status == CAIRN_OK ? value : *cell;
    if (cairn_loose_is_nothing(&value)) {
        return CAIRN_OK;
    }
    cairn_buffer *text = &self->text;
    text->size = 0;
    for (size_t i = 0; i < grid->headers[column].size; i++) {
        cairn_buffer_append_byte(text, grid->headers[column].data[i] | 0x20);
    }
    cairn_spell_loose(&value, text);
    CAIRN_TRY(cairn_buffer_status(text, self->error));
    text->size -= text->size > 2 && memcmp(text->data + text->size - 2, ".0", 2) == 0 ? 2 : 0;
    cairn_cid hash = cairn_cid_of(CAIRN_CODEC_RAW, cairn_buffer_bytes(text));
    text->size = 0;
    sums[0] += cairn_load_big_endian(hash.digest);
    sums[1] += cairn_load_big_endian(hash.digest + sizeof *sums);
    return CAIRN_OK;
}

/* Equal rows are told apart by their rank. Ranks are taken in turn, so the next is found by
 * doubling and then halving. */
static cairn_id next_free_id(const cairn_load *self, const cairn_segment *segment,
                             const cairn_id *content) {
    cairn_id found = {{0}};
    uint64_t low = 0;
    for (uint64_t high = UINT64_MAX; low < high;) {
        uint64_t rank = high == UINT64_MAX ? 2 * low : low + ((high - low) / 2);
        cairn_id id =
            cairn_id_derive(&segment->namespace_id, cairn_bytes_at(content, sizeof *content), rank);
        if (cairn_load_row_of(self, &id)) {
            low = rank + 1;
        } else {
            high = rank;
            found = id;
        }
    }
    return found;
}

static cairn_status identify_by_content(cairn_load *self, cairn_load_row *row) {
    const cairn_load_table *table = row->table;
    uint64_t sums[2] = {0};
    for (size_t column = 0; column < table->grid.column_count; column++) {
        cairn_topic topic = cairn_topic_of(table->grid.headers[column], table->segment->is_sheet);
        CAIRN_TRY(topic == CAIRN_TOPIC_NOTE || topic == CAIRN_TOPIC_BASE
                      ? CAIRN_OK
                      : hash_cell(self, row, column, sums));
    }
    cairn_id content;
    cairn_store_big_endian(content.bytes, sums[0]);
    cairn_store_big_endian(content.bytes + sizeof *sums, sums[1]);
    row->id = next_free_id(self, table->segment, &content);
    return enrol(self, row);
}

/* A path that ends in a name is the entity there, unless that has a row of its own and so may be
 * about to move. Otherwise placing the row derives its id. */
static cairn_status identify_by_path(cairn_load *self, cairn_load_row *row, const cairn_loose *path,
                                     bool *is_done) {
    const cairn_bytes text = path->as.text;
    size_t step = CAIRN_ID_TEXT_SIZE;
    cairn_id id;
    bool is_unnamed = text.size >= step &&
                      cairn_text_to_id(cairn_bytes_at(text.data + text.size - step, step), &id);
    cairn_entity entity = 0;
    cairn_status status = cairn_load_find(self, path, &entity, NULL);
    if (status == CAIRN_ERROR_MEMORY) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    if (status == CAIRN_OK) {
        id = cairn_host_describe(&self->host, entity).id;
        bool is_copy = is_unnamed && row->table->topics[CAIRN_TOPIC_ID] != CAIRN_NOWHERE;
        row->id = is_copy || cairn_load_row_of(self, &id) ? row->id : id;
    }
    *is_done = !is_unnamed || !cairn_id_is_none(&row->id);
    return *is_done ? enrol(self, row) : CAIRN_OK;
}

/* ---- All rows ---- */

static cairn_status read_role(cairn_load *self, cairn_load_row *row) {
    static const char *const roles[] = {"content", "unloaded", "definition", "outside"};
    cairn_loose role;
    CAIRN_TRY(cairn_load_topic(self, row, CAIRN_TOPIC_ROLE, &role));
    for (size_t i = 0; i < CAIRN_COUNT(roles); i++) {
        if (cairn_loose_is_nothing(&role) ||
            cairn_bytes_equal(role.as.text, cairn_text(roles[i]))) {
            row->is_content = i == 0;
            row->is_unloaded = i == 1;
            return CAIRN_OK;
        }
    }
    return cairn_error_in_row(
        self->error, cairn_loose_refuse(&role, "content, definition or outside", self->error), row,
        row->table->topics[CAIRN_TOPIC_ROLE]);
}

static cairn_status read_deletion(cairn_load *self, cairn_load_row *row) {
    cairn_loose value;
    CAIRN_TRY(cairn_load_topic(self, row, CAIRN_TOPIC_DELETE, &value));
    cairn_status status = CAIRN_OK;
    row->is_deleted = value.kind == CAIRN_LOOSE_BOOL && value.as.boolean;
    if (!cairn_loose_is_nothing(&value) && value.kind != CAIRN_LOOSE_BOOL) {
        status = cairn_loose_refuse(&value, "true or false", self->error);
    } else if (row->is_deleted && !row->table->segment->is_patch) {
        status = CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "only a patch can delete an entity");
    }
    return cairn_error_in_row(self->error, status, row, row->table->topics[CAIRN_TOPIC_DELETE]);
}

static cairn_status identify_keyed(cairn_load *self, cairn_load_table *table) {
    for (size_t i = 0; i < table->grid.row_count; i++) {
        cairn_load_row *row = &table->rows[i];
        cairn_loose key;
        cairn_arena_reset(&self->scratch);
        CAIRN_TRY(read_role(self, row));
        CAIRN_TRY(read_deletion(self, row));
        CAIRN_TRY(cairn_load_topic(self, row, CAIRN_TOPIC_ID, &key));
        row->has_key = !cairn_loose_is_nothing(&key);
        CAIRN_TRY(cairn_error_in_row(self->error,
                                     row->has_key ? identify_by_key(self, row, &key) : CAIRN_OK,
                                     row, table->topics[CAIRN_TOPIC_ID]));
    }
    return CAIRN_OK;
}

static cairn_status identify_rest(cairn_load *self, cairn_load_table *table) {
    for (size_t i = 0; i < table->grid.row_count; i++) {
        cairn_load_row *row = &table->rows[i];
        if (row->has_key) {
            continue;
        }
        cairn_loose path;
        bool is_done = false;
        cairn_arena_reset(&self->scratch);
        CAIRN_TRY(cairn_load_topic(self, row, CAIRN_TOPIC_PATH, &path));
        cairn_status status =
            path.kind == CAIRN_LOOSE_TEXT ? identify_by_path(self, row, &path, &is_done) : CAIRN_OK;
        if (status == CAIRN_OK && !is_done) {
            status = identify_by_content(self, row);
        }
        CAIRN_TRY(cairn_error_in_row(self->error, status, row, CAIRN_NOWHERE));
    }
    return CAIRN_OK;
}

cairn_status cairn_load_identify(cairn_load *self) {
    for (int has_key = 1; has_key >= 0; has_key--) {
        for (size_t i = 0; i < self->tables.count; i++) {
            cairn_load_table *table = self->tables.items[i];
            self->segment = table->segment;
            if (!table->is_resource) {
                CAIRN_TRY(has_key ? identify_keyed(self, table) : identify_rest(self, table));
            }
        }
    }
    return CAIRN_OK;
}
