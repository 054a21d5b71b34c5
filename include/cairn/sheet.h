/* A world as one CSV file for a designer to edit in a spreadsheet, in libcairn-formats.
 * docs/spreadsheets.md describes the file.
 *
 * Each row remembers what it held when it was exported. Importing therefore applies only the cells
 * that were edited, and leaves what has changed in the world meanwhile. */
#ifndef CAIRN_SHEET_H
#define CAIRN_SHEET_H

#include "cairn/aurora.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cairn_sheet_export_desc {
    size_t struct_size;
    const cairn_selection *selection;
    const cairn_text_file *names; /* As for a manifest. */
    /* Paths of types, tags, relationships and members: "game.Health", "Position.x". The rows are
     * the entities that own any of them. With none, the sheet has every column and entity. */
    const char *const *columns;
    size_t column_count;
    char separator; /* ',' if zero; ';', which brings decimal commas; or '\t'. */
} cairn_sheet_export_desc;

/* Appends a sheet. `root`, that of the selection, may be NULL. */
CAIRN_API cairn_status cairn_sheet_export(const cairn_host *host,
                                          const cairn_sheet_export_desc *desc, cairn_buffer *sheet,
                                          cairn_cid *root, cairn_error *error);

typedef struct cairn_sheet_import_desc {
    size_t struct_size;
    const cairn_rule_desc *rules;
    const cairn_text_file *names;
    /* Told of each cell that was edited in both the sheet and the world, in ways that no merge rule
     * combines. The error names the row and column, and lasts for the call. It may only read the
     * world, which is then half way through the import. */
    cairn_finding_fn *on_conflict;
    cairn_finding_fn *on_warning;
    void *context;
    /* Leaves the world's values in those cells, and succeeds. Otherwise a conflict fails the call
     * with CAIRN_ERROR_STATE, naming the first. */
    bool apply_rest;
} cairn_sheet_import_desc;

/* Applies the edits in a sheet: all, or on failure none. Importing it again changes nothing, except
 * in members that merge as a Counter or as Text. */
CAIRN_API cairn_status cairn_sheet_import(const cairn_host *host, const cairn_text_file *sheet,
                                          const cairn_sheet_import_desc *desc, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
