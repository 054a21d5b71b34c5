/* Grids from JSON, and the places in any grid. */
#include "formats/table/grid.h"

#include "base/bytes.h"
#include "base/error.h"
#include "schema/scalar.h"

enum {
    MAX_COLUMNS = 16384
};

cairn_status cairn_grid_check_width(size_t column_count, cairn_error *error) {
    if (column_count > MAX_COLUMNS) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "a table has at most %d columns, not %zu",
                          MAX_COLUMNS, column_count);
    }
    return CAIRN_OK;
}

cairn_status cairn_error_in_grid(cairn_error *error, cairn_status status, const cairn_grid *grid,
                                 size_t row, size_t column) {
    if (status == CAIRN_OK || status == CAIRN_ERROR_MEMORY || !error) {
        return status;
    }
    uint32_t line = grid->header_row;
    if (column != CAIRN_NOWHERE) {
        cairn_error_prefix(error, "column '%.*s': ", CAIRN_QUOTE(grid->headers[column]));
    }
    if (row != CAIRN_NOWHERE) {
        line = cairn_grid_cell(grid, row, column == CAIRN_NOWHERE ? 0 : column)->line;
    }
    if (row != CAIRN_NOWHERE || grid->header_row) {
        cairn_error_prefix(error, "row %zu%s",
                           row == CAIRN_NOWHERE ? grid->header_row
                                                : cairn_grid_row_number(grid, row),
                           column == CAIRN_NOWHERE ? ": " : ", ");
    }
    if (grid->name.size) {
        cairn_error_prefix(error, "%.*s, ", CAIRN_QUOTE(grid->name));
    }
    error->file[0] = '\0';
    error->line = 0;
    cairn_error_in_file(error, grid->file,
                        grid->keeps_lines && line ? grid->line + line - 1 : grid->line,
                        column == CAIRN_NOWHERE || !grid->separator ? 1 : (uint32_t)column + 1);
    return status;
}

static cairn_status copy_column(cairn_grid *grid, size_t column, const cairn_loose *values,
                                cairn_error *error) {
    if (values->kind != CAIRN_LOOSE_LIST || values->as.list.count != grid->row_count) {
        cairn_error_set(
            error, CAIRN_ERROR_FORMAT, "expected a list of %zu values, one for each row, found %zu",
            grid->row_count, values->kind == CAIRN_LOOSE_LIST ? values->as.list.count : 0);
        return cairn_error_in_grid(error, CAIRN_ERROR_FORMAT, grid, CAIRN_NOWHERE, column);
    }
    for (size_t row = 0; row < grid->row_count; row++) {
        grid->cells[(row * grid->column_count) + column] = values->as.list.items[row];
    }
    return CAIRN_OK;
}

cairn_status cairn_grid_read_json(cairn_arena *arena, const cairn_loose *table, cairn_grid *grid,
                                  cairn_error *error) {
    const cairn_loose *ids = cairn_loose_get(table, "entities");
    const cairn_loose *names = cairn_loose_get(table, "component_types");
    const cairn_loose *columns = cairn_loose_get(table, "columns");
    bool is_sound = ids->kind == CAIRN_LOOSE_LIST && names->kind == CAIRN_LOOSE_LIST &&
                    columns->kind == CAIRN_LOOSE_LIST &&
                    columns->as.list.count == names->as.list.count;
    /* Short columns are found before any memory is spent on the rows that they claim. */
    size_t longest = 0;
    for (size_t i = 0; is_sound && i < names->as.list.count; i++) {
        const cairn_loose *values = &columns->as.list.items[i];
        is_sound = names->as.list.items[i].kind == CAIRN_LOOSE_TEXT;
        bool is_whole =
            values->kind == CAIRN_LOOSE_LIST && values->as.list.count == ids->as.list.count;
        longest += is_whole && longest == i;
    }
    if (!is_sound) {
        cairn_error_set(error, CAIRN_ERROR_FORMAT,
                        "a JSON table needs the lists 'entities', 'component_types' and 'columns', "
                        "with a column for each type");
        return cairn_error_in_grid(error, CAIRN_ERROR_FORMAT, grid, CAIRN_NOWHERE, CAIRN_NOWHERE);
    }
    grid->column_count = 1 + longest + (longest < names->as.list.count);
    grid->row_count = ids->as.list.count;
    grid->headers = cairn_arena_allocate(arena, grid->column_count, sizeof *grid->headers);
    grid->cells =
        cairn_arena_allocate(arena, grid->row_count, grid->column_count * sizeof *grid->cells);
    if (!grid->headers || !grid->cells) {
        return CAIRN_FAIL_MEMORY(error);
    }
    grid->headers[0] = cairn_text("id");
    CAIRN_TRY(copy_column(grid, 0, ids, error));
    for (size_t i = 1; i < grid->column_count; i++) {
        grid->headers[i] = names->as.list.items[i - 1].as.text;
        CAIRN_TRY(copy_column(grid, i, &columns->as.list.items[i - 1], error));
    }
    return CAIRN_OK;
}
