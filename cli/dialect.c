/* Holding scripts to the restricted dialect. */
#include "dialect.h"

void dialect_print(void *printer, const cairn_error *finding) {
    dialect_printer *self = printer;
    self->count++;
    text line = {0};
    report_add_error(&line, finding, NULL);
    fprintf(self->stream, "%s\n", text_string(&line));
    text_free(&line);
}

outcome dialect_check(input_list files, FILE *stream) {
    dialect_printer findings = {.stream = stream};
    bool failed = false;
    for (size_t i = 0; i < files.count; i++) {
        const input *file = &files.items[i];
        cairn_script_desc script =
            CAIRN_DESC(cairn_script_desc, .name = file->name, .code = file->contents.data,
                       .code_size = file->contents.size);
        cairn_error error;
        if (file->format == &script_format &&
            cairn_script_lint(&script, NULL, dialect_print, &findings, &error) != CAIRN_OK) {
            report_script_error(&error, file->name, input_bytes(file));
            failed = true;
        }
    }
    if (failed) {
        return OUTCOME_ERROR;
    }
    return findings.count ? OUTCOME_FOUND : OUTCOME_OK;
}
