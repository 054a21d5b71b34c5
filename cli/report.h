/* Telling the user what went wrong. */
#ifndef CAIRN_CLI_REPORT_H
#define CAIRN_CLI_REPORT_H

#include "text.h"

/* The exit statuses. */
typedef enum outcome {
    OUTCOME_OK,
    OUTCOME_FOUND, /* Differences or findings, which are on standard output. */
    OUTCOME_ERROR  /* It has been reported. */
} outcome;

/* Has each report added to `copy` as well, without colour, until this is given NULL. */
void report_copy_to(text *copy);

/* Writes "cairn: " and the message to standard error. */
void report(const char *format, ...) PRINTF_LIKE(1, 2);

/* Reports a name that is not known, with `nearest` as a hint or, if that is NULL, `otherwise`. */
void report_unknown(const char *what, const char *typed, const char *nearest,
                    const char *otherwise);

/* Adds an error as one line. `file`, which may be NULL, is its place unless it names another. */
void report_add_error(text *line, const cairn_error *error, const char *file);

/* Writes that line to standard error. */
void report_error(const cairn_error *error, const char *file);

/* The same after "cairn: warning: ", as a callback whose context is not used. */
void report_warning(void *context, const cairn_error *warning);

/* What report_error writes, followed by the line of `code` that the error points to, with a caret.
 */
void report_script_error(const cairn_error *error, const char *file, cairn_bytes code);

#endif
