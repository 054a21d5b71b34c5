/* The table of --names, which holds for every manifest and sheet that a command reads or writes. */
#ifndef CAIRN_CLI_NAMES_H
#define CAIRN_CLI_NAMES_H

#include "arguments.h"

#include "cairn/aurora.h"

/* Reads the file, if one is given. Reports what is wrong and returns false. */
bool names_read(const arguments *given);

/* NULL if there is none. */
const cairn_text_file *names_table(void);

#endif
