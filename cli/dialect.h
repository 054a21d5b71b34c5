/* Holding scripts to the restricted dialect. */
#ifndef CAIRN_CLI_DIALECT_H
#define CAIRN_CLI_DIALECT_H

#include "input.h"
#include "report.h"

#include "cairn/lint.h"

#include <stdio.h>

/* Findings that are printed to a stream, a line each. */
cairn_findings dialect_printer(FILE *stream);

/* Prints the findings of each script among the files, and reports each syntax error. */
outcome dialect_check(input_list files, FILE *stream);

#endif
