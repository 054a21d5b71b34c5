/* Spreadsheets as formats of the command. One holds edits to a world, and not the world. */
#ifndef CAIRN_CLI_SHEET_FORMAT_H
#define CAIRN_CLI_SHEET_FORMAT_H

#include "input.h"
#include "report.h"

extern const format csv_format;
extern const format tsv_format;

bool format_is_sheet(const format *tested);

/* Reports each conflict, and applies the other edits. */
outcome sheet_apply(const cairn_host *host, const input *sheet);

#endif
