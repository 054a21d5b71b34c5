/* The ways of printing a world or a diff to standard output. docs/command.md describes each. */
#ifndef CAIRN_CLI_VIEW_VIEW_H
#define CAIRN_CLI_VIEW_VIEW_H

#include "text.h"

#include "cairn/diff.h"
#include "cairn/host.h"

/* Each returns false if it could not print all. */
bool view_print_tree(const cairn_host *host);
bool view_print_listing(const cairn_host *host);

void view_print_changes(const cairn_diff *diff, bool as_json);

/* Adds the lines that view_print_changes prints for one entity. `name` is room to work in. */
void view_add_change(text *out, const cairn_difference *change, text *name);

/* The same for an entity that a diff adds, as what it holds. Its conflicts are left out. */
void view_add_content(text *out, const cairn_difference *added, text *name);

#endif
