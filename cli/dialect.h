/* Holding scripts to the restricted dialect. */
#ifndef CAIRN_CLI_DIALECT_H
#define CAIRN_CLI_DIALECT_H

#include "input.h"
#include "report.h"

#include "cairn/lint.h"

#include <stdio.h>

typedef struct dialect_printer {
    FILE *stream;
    size_t count;
} dialect_printer;

/* A cairn_finding_fn that prints a line for each, and counts them. */
void dialect_print(void *printer, const cairn_error *finding);

/* Prints the findings of each script among the files, and reports each syntax error. */
outcome dialect_check(input_list files, FILE *stream);

#endif
