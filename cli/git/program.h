/* Running git. */
#ifndef CAIRN_CLI_GIT_PROGRAM_H
#define CAIRN_CLI_GIT_PROGRAM_H

#include "text.h"

#define GIT(...) ((const char *const[]){"git", __VA_ARGS__, NULL})

/* Appends what git prints, and returns its exit status, or -1 after a report. */
int git_run(const char *const *line, text *printed);

/* For a question that may have no answer: it reports nothing, and adds nothing on failure. */
bool git_ask(const char *const *line, text *printed);

/* Drops the end of the line from an answer. */
const char *git_answer(text *printed);

/* Gives git's merge by lines of the files `paths`, which are the base, ours and theirs. Returns the
 * number of clashes that it marked, or -1 after a report. */
int git_merge_lines(const char *const paths[3], const char *marker_size, text *merged);

#endif
