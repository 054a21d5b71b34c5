/* Saving a world where -o says, for every command whose result is a root. */
#ifndef CAIRN_CLI_OUTPUT_H
#define CAIRN_CLI_OUTPUT_H

#include "arguments.h"
#include "format.h"

typedef struct output {
    const char *path; /* NULL if only the root is wanted. */
    const format *format;
    bool hides_root; /* Of a file, for a command that another program runs. */
} output;

/* Each reports what is wrong and returns false. */

/* Call it before the slow work, so that a mistake costs no time. */
bool output_choose(output *target, const arguments *given);

/* Writes the file, if there is one, and prints the root. */
bool output_save(const output *target, const cairn_host *host, const cairn_selection *selection);

typedef struct output_file {
    text path;
    text contents;
} output_file;

/* The same for bytes that are ready, with files that belong to them. None is put in its place until
 * all are on disk. */
bool output_write(const output *target, cairn_bytes contents, const cairn_cid *root,
                  output_file *others, size_t other_count);

/* The first two for a patch, whose file may have any name but a script's. It is binary unless that
 * name or --format is a manifest's. */
bool output_choose_patch(output *target, const arguments *given);
bool output_save_patch(const output *target, cairn_bytes patch);

bool output_is_standard(const output *target);

#endif
