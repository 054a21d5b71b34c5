/* The actions of `cairn git`. Their operands start after the action's name. */
#ifndef CAIRN_CLI_GIT_GIT_H
#define CAIRN_CLI_GIT_GIT_H

#include "arguments.h"
#include "report.h"

outcome git_setup(const arguments *given);

/* git runs these from the top of the work tree: as a merge driver, as an external diff, and to
 * convert a file to text. */
outcome git_merge(const arguments *given);
outcome git_diff(const arguments *given);
outcome git_text(const arguments *given);

/* And this as a merge tool. */
outcome git_mergetool(const arguments *given);

#endif
