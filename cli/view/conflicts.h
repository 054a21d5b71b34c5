/* Printing the conflicts of a merge. */
#ifndef CAIRN_CLI_VIEW_CONFLICTS_H
#define CAIRN_CLI_VIEW_CONFLICTS_H

#include "text.h"

#include "cairn/merge.h"

/* Adds "Title.text", "Route[2].x", "name" or, for a whole entity, nothing. */
void view_add_conflict_field(text *out, const cairn_conflict *conflict);

/* Adds "ship: Position.x: " and the cause, safe for a terminal. */
void view_add_conflict(text *out, const cairn_conflict *conflict);

/* A line for each on standard error. */
void view_report_conflicts(const cairn_conflicts *conflicts);

/* Numbered from 1, on standard output. */
void view_print_conflicts(const cairn_conflicts *conflicts, bool as_json);

#endif
