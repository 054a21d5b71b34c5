/* A grid: the headers and cells of one table, as its file has them. */
#ifndef CAIRN_FORMATS_TABLE_GRID_H
#define CAIRN_FORMATS_TABLE_GRID_H

#include "base/compiler.h"
#include "formats/loose/value.h"

/* For a row or column that is not known, or that a table lacks. */
#define CAIRN_NOWHERE SIZE_MAX

typedef struct cairn_grid {
    const char *file;
    cairn_bytes name;    /* What the file calls it, if it is not the whole file. */
    uint32_t line;       /* Of the file, at which it starts. */
    bool keeps_lines;    /* Its own lines are lines of the file, as an escaped string's are not. */
    uint32_t header_row; /* From 1, as a spreadsheet counts. */

    /* Zero unless it is CSV, whose cells are all text for cairn_cell_read to make sense of. */
    uint8_t separator;
    /* Some number in it can only be read with that decimal mark. */
    bool has_decimal_point;
    bool has_decimal_comma;

    cairn_bytes *headers;
    size_t column_count;
    cairn_loose *cells;
    uint32_t *row_numbers; /* NULL if they just count from 1. */
    size_t row_count;
} cairn_grid;

static inline const cairn_loose *cairn_grid_cell(const cairn_grid *grid, size_t row,
                                                 size_t column) {
    return &grid->cells[(row * grid->column_count) + column];
}

static inline size_t cairn_grid_row_number(const cairn_grid *grid, size_t row) {
    return grid->row_numbers ? grid->row_numbers[row] : row + 1;
}

/* Refuses more columns than a spreadsheet has. Each is compared with the others. */
cairn_status cairn_grid_check_width(size_t column_count, cairn_error *error);

/* Returns `status`, and if that is a failure names the file, row and column as the error's place.
 */
cairn_status cairn_error_in_grid(cairn_error *error, cairn_status status, const cairn_grid *grid,
                                 size_t row, size_t column);

/* Fills in a grid, whose place is given, from valid UTF-8. The header is a line that has a column
 * "id" or "path", and shows what the separator is. Empty rows are left out. */
cairn_status cairn_grid_read_csv(cairn_arena *arena, cairn_bytes text, cairn_grid *grid,
                                 cairn_error *error);

/* The same from what bevy_archive writes as JSON: `entities`, `component_types` and `columns`. */
cairn_status cairn_grid_read_json(cairn_arena *arena, const cairn_loose *table, cairn_grid *grid,
                                  cairn_error *error);

/* Appends one field of CSV, in quotes if it needs them. */
void cairn_csv_write_field(cairn_bytes text, cairn_buffer *out);

/* Appends a byte order mark if the text needs one for a spreadsheet program to see UTF-8. */
void cairn_csv_write_mark(cairn_bytes text, cairn_buffer *out);

#endif
