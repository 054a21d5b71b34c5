/* Spreadsheets as formats of the command. */
#include "sheet_format.h"

#include "names.h"
#include "recognise.h"

#include "cairn/sheet.h"

#include <stdio.h>
#include <string.h>

static cairn_status import(const cairn_host *host, const input *sheet,
                           cairn_sheet_import_desc *desc, cairn_error *error) {
    desc->names = names_table();
    desc->on_warning = report_warning;
    return cairn_sheet_import(host, &(cairn_text_file){sheet->name, input_bytes(sheet), NULL}, desc,
                              error);
}

static void count_conflict(void *count, const cairn_error *conflict) {
    (void)conflict;
    ++*(size_t *)count;
}

static void report_conflict(void *count, const cairn_error *conflict) {
    char message[CAIRN_ERROR_TEXT_SIZE];
    report("conflict at %s", cairn_error_format(conflict, message, sizeof message));
    count_conflict(count, conflict);
}

outcome sheet_apply(const cairn_host *host, const input *sheet) {
    size_t conflicts = 0;
    cairn_sheet_import_desc desc =
        CAIRN_DESC(cairn_sheet_import_desc, .apply_rest = true, .on_conflict = report_conflict,
                   .context = &conflicts);
    cairn_error error;
    if (import(host, sheet, &desc, &error) != CAIRN_OK) {
        report_error(&error, sheet->name);
        return OUTCOME_ERROR;
    }
    return conflicts ? OUTCOME_FOUND : OUTCOME_OK;
}

static cairn_status load_sheet(const load_request *request, cairn_error *error) {
    size_t conflicts = 0;
    cairn_sheet_import_desc desc = CAIRN_DESC(cairn_sheet_import_desc, .rules = request->rules,
                                              .on_conflict = count_conflict, .context = &conflicts);
    cairn_status status = import(request->host, request->inputs, &desc, error);
    if (conflicts) {
        size_t size = strlen(error->message);
        snprintf(error->message + size, sizeof error->message - size,
                 "; 'cairn apply' takes the other edits");
    }
    return status;
}

static cairn_status save_with(char separator, const cairn_host *host,
                              const cairn_selection *selection, cairn_buffer *file, cairn_cid *root,
                              cairn_error *error) {
    return cairn_sheet_export(host,
                              &CAIRN_DESC(cairn_sheet_export_desc, .selection = selection,
                                          .names = names_table(), .separator = separator),
                              file, root, error);
}

static cairn_status save_csv(const cairn_host *host, const cairn_selection *selection,
                             cairn_buffer *file, cairn_cid *root, cairn_error *error) {
    return save_with(',', host, selection, file, root, error);
}

static cairn_status save_tsv(const cairn_host *host, const cairn_selection *selection,
                             cairn_buffer *file, cairn_cid *root, cairn_error *error) {
    return save_with('\t', host, selection, file, root, error);
}

static bool always(cairn_bytes file) {
    (void)file;
    return true;
}

const format csv_format = {.name = "csv",
                           .extension = ".csv",
                           .recognise = recognise_sheet,
                           .save = save_csv,
                           .load = load_sheet,
                           .needs_types = always};

const format tsv_format = {.name = "tsv",
                           .extension = ".tsv",
                           .recognise = recognise_sheet,
                           .save = save_tsv,
                           .load = load_sheet,
                           .needs_types = always};

bool format_is_sheet(const format *tested) {
    return tested == &csv_format || tested == &tsv_format;
}
