/* What the text of a CSV cell means: JSON, or else a plain string, as people and spreadsheet
 * programs spell them. */
#ifndef CAIRN_FORMATS_TABLE_CELL_H
#define CAIRN_FORMATS_TABLE_CELL_H

#include "cairn/layout.h"
#include "formats/table/grid.h"

/* Typed in a cell of a sheet, this removes the component. */
#define CAIRN_CELL_REMOVE "cairn.remove"

/* Has the grid remember a number that shows which decimal mark it uses. */
void cairn_cell_note_decimal_mark(cairn_grid *grid, cairn_bytes text);

/* True for a cell of CSV that holds only spaces. */
bool cairn_cell_is_blank(const cairn_grid *grid, const cairn_loose *cell);

/* Gives a cell's value, which is null if it is blank. Where `layout`, which may be NULL, wants
 * text, "007" and "TRUE" are text. The value may point into `scratch`. */
cairn_status cairn_cell_read(const cairn_grid *grid, const cairn_loose *cell,
                             const cairn_layout *layout, cairn_arena *scratch, cairn_loose *value,
                             cairn_error *error);

typedef struct cairn_cell_style {
    bool for_spreadsheet; /* Numbers that one would round are text. */
    bool has_decimal_comma;
} cairn_cell_style;

/* Appends the text of the cell that holds a JSON value of the layout, which may be NULL. Text that
 * could be taken for anything else keeps its JSON quotes, which no spreadsheet program removes. */
void cairn_cell_spell(cairn_cell_style style, const cairn_layout *layout, cairn_bytes json,
                      cairn_buffer *out);

#endif
