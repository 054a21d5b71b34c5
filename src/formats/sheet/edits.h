/* Telling which cells of a sheet were edited, and merging each with what the world has now. */
#ifndef CAIRN_FORMATS_SHEET_EDITS_H
#define CAIRN_FORMATS_SHEET_EDITS_H

#include "cairn/sheet.h"
#include "formats/load/load.h"
#include "formats/sheet/base.h"

typedef struct cairn_importer {
    cairn_load load;
    cairn_sheet_import_desc desc;
    cairn_load_table *table;
    struct cairn_sheet_cell *cells; /* One for each column, about the row in hand. */

    const cairn_load_row *row;
    /* A row without a base replaces what the world has. A new row in a sheet with bases has an
     * empty one. */
    bool has_base;
    cairn_bytes entries;
} cairn_importer;

/* Readies `cells`, once the columns are bound. */
cairn_status cairn_edits_prepare(cairn_importer *self);

/* Takes a row in hand, with its base. */
cairn_status cairn_edits_take_row(cairn_importer *self, const cairn_load_row *row);

/* Sets the row's `is_placed` if its path is to stay as the world has it. */
cairn_status cairn_edits_judge_path(cairn_importer *self, cairn_load_row *row);

/* Clears the row's `is_deleted`, as a conflict, if the world has changed one of its cells. */
cairn_status cairn_edits_judge_deletion(cairn_importer *self, cairn_load_row *row);

/* Writes the edited cells of the row in hand. */
cairn_status cairn_edits_apply(cairn_importer *self);

/* Reports a conflict in the row in hand. It fails unless the rest is to be applied. */
cairn_status cairn_edits_conflict(const cairn_importer *self, size_t column, const char *cause);

/* Merges three saved values by a rule. It gives nothing if they conflict. */
cairn_status cairn_edits_merge(cairn_load *load, const cairn_load_column *column, cairn_bytes base,
                               cairn_bytes held, cairn_bytes wanted, cairn_bytes *merged);

#endif
