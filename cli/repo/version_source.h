/* REPO@REV as a source. */
#ifndef CAIRN_CLI_REPO_VERSION_SOURCE_H
#define CAIRN_CLI_REPO_VERSION_SOURCE_H

#include "input.h"

/* Makes an input of a word that repository_is_named accepts, or reports why not and returns false.
 * The repository stays open until the program ends, for the chunks of its blobs. */
bool version_source_open(input *file, const char *word);

#endif
